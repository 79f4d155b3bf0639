"""Turns a machine's tactic into a move."""

from collections.abc import Iterable, Sequence

from skull_spiel.algorithms.per_game.mini_tichu.evaluation import DECIMALS, TEN, TWO, Hand, is_bomb
from skull_spiel.algorithms.per_game.mini_tichu.machines import Tactic
from skull_spiel.games.mini_tichu.combinations import PASS
from skull_spiel.games.mini_tichu.deck import at_rank

# A player with this many cards or fewer has to be stopped.
NEARLY_OUT = 3
# What may still be played over the partner.
SMALL_LENGTH, SMALL_RANK, SMALL_RAISE = 4, TEN - TWO, 3


def choose_play(
    hand: Hand, tactic: Tactic, plays: Sequence[int], top: int, owner_holds: int
) -> int:
    """One of the legal `plays`, or `PASS`. Whoever played `top` has `owner_holds` cards left."""
    for play in plays:
        if hand.combinations[play].length == hand.cards.bit_count():
            return play
    match tactic:
        case Tactic.LEAD:
            return lead(hand)
        case Tactic.PASS:
            return defend(hand, [play for play in plays if _is_small_raise(hand, play, top)])
        case Tactic.AGGRESSIVE:
            return attack(hand, plays)
        case Tactic.PLAY if 0 < owner_holds <= NEARLY_OUT or hand.is_winning:
            return attack(hand, plays)
    return defend(hand, plays)


def lead(hand: Hand) -> int:
    parts = hand.plan.parts
    return _cheapest(hand, filter(hand.is_sure, parts) if hand.is_winning else parts)


def defend(hand: Hand, plays: Sequence[int]) -> int:
    """Spends only a part that is no better than the average, so that the average does not fall."""
    parts = hand.plan.parts
    mean = sum(map(hand.score, parts)) / len(parts)
    legal = (part for part in parts if part in plays)
    return _cheapest(
        hand, (part for part in legal if round(hand.score(part) - mean, DECIMALS) <= 0)
    )


def attack(hand: Hand, plays: Sequence[int]) -> int:
    """The likeliest to take the trick, even if it breaks up the plan."""

    def risk(play: int) -> tuple[int, bool]:
        return (0, True) if is_bomb(hand.combinations[play]) else (hand.rivals(play), False)

    least = min(map(risk, plays), default=None)
    safest = [play for play in plays if risk(play) == least]
    return max(safest, key=hand.value_after, default=PASS)


def choose_suits(hand: Hand, play: int, candidates: int, rank: int) -> int:
    """The suit mask to spend at this rank that allows the best hand afterwards."""
    sets = [cards for cards in hand.splitter.card_sets(hand.cards, play) if not cards & ~candidates]
    best = max(sets, key=lambda cards: (hand.value_without(cards), -at_rank(cards, rank)))
    return at_rank(best, rank)


def _cheapest(hand: Hand, plays: Iterable[int]) -> int:
    def cost(play: int) -> tuple[bool, float, int]:
        return is_bomb(hand.combinations[play]), round(hand.score(play), DECIMALS), play

    return min(plays, key=cost, default=PASS)


def _is_small_raise(hand: Hand, play: int, top: int) -> bool:
    own, partners = hand.combinations[play], hand.combinations[top]
    is_small = not is_bomb(own) and own.length <= SMALL_LENGTH and own.rank <= SMALL_RANK
    return is_small and own.rank - partners.rank <= SMALL_RAISE
