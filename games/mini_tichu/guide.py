"""Mini-Tichu in words."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from skull_spiel.games.cards.sets import cards_in
from skull_spiel.games.core.contract import Array, Position, Tables
from skull_spiel.games.core.guide import (
    SCALES,
    Ending,
    Guide,
    Move,
    Result,
    Step,
    capitalised,
    counted,
    listed,
)
from skull_spiel.games.mini_tichu import combinations as kinds
from skull_spiel.games.mini_tichu.combinations import PASS, Combination, combinations
from skull_spiel.games.mini_tichu.deck import RANK_NAMES, SUIT_NAMES, card_names, points_in
from skull_spiel.games.mini_tichu.drawing import TOP_SPOT
from skull_spiel.games.mini_tichu.parameters import MAX_PLAYERS, Parameters
from skull_spiel.games.mini_tichu.position import NOBODY, TEAMS
from skull_spiel.games.mini_tichu.suits import open_rank

RANKS = (*map(str, range(2, 11)), "jack", "queen", "king", "ace")
# In words, as `6s` is the six of spades.
PLURALS = (
    *("twos", "threes", "fours", "fives", "sixes", "sevens", "eights", "nines", "tens"),
    *("jacks", "queens", "kings", "aces"),
)
SUIT_WORDS = ("clubs", "diamonds", "hearts", "spades")
_SPELLINGS = {"10": "T", "ten": "T", "jack": "J", "queen": "Q", "king": "K", "ace": "A"}
_BY_RANK = "You choose ranks, as no suit beats another."
_BY_SUIT = (
    " Of equal cards, one is picked at random. You are asked which only if that could break a "
    "straight in one suit."
)
_KINDS = {
    kinds.SINGLE: "a single card",
    kinds.PAIR: "a pair",
    kinds.TRIPLE: "a triple",
    kinds.STAIRS: "stairs (pairs of consecutive ranks)",
    kinds.FULL_HOUSE: "a full house (a triple, which ranks it, and a pair)",
    kinds.STRAIGHT: "a straight of five or more",
}
_BOMBS = {kinds.FOUR: "four of a rank", kinds.STRAIGHT_FLUSH: "a straight all in one suit"}


def guide(parameters: Parameters) -> Guide:
    plays = combinations(parameters)
    return Guide(
        rules=list(_rules(parameters, {play.kind for play in plays})),
        sentences=partial(_sentences, plays),
        result=_result,
        move=partial(_move, plays),
        marks=lambda step: [TOP_SPOT] * bool(step.after.played != step.before.played),
        draws_onlooker=True,
        scale=SCALES["points"],
        spellings=_SPELLINGS,
    )


def _rules(parameters: Parameters, possible: set[int]) -> Iterator[str]:
    has_teams = parameters.players == MAX_PLAYERS
    yield (
        f"{'Players 0 and 2 are a team against 1 and 3. ' * has_teams}Try to get rid of your "
        f"{counted(parameters.hand_size, 'card')}. Ranks run from "
        f"{RANKS[parameters.kept_ranks[0]]} up to the ace."
    )
    leads = ", or ".join(words for kind, words in _KINDS.items() if kind in possible)
    bombs = " or ".join(words for kind, words in _BOMBS.items() if kind in possible)
    bombing = f" A bomb, {bombs}, beats all but a longer or higher bomb." * bool(bombs)
    yield (
        f"The leader plays {leads}. In turn, the others pass or play the same kind and length in a "
        f"higher rank.{bombing} When nobody beats a play, its player takes the trick and leads."
    )
    last = "Of the last player's cards, the hand counts for the other side"
    yield (
        f"The deal ends when {'both of a team are' if has_teams else 'a player is'} out. Going out "
        f"first scores {parameters.first_bonus}. In the tricks, a 5 scores 5, and a 10 or a king "
        f"10. {last}{', and the tricks for whoever went out first' * has_teams}."
    )
    if has_teams:
        yield (
            "If partners go out first and second, that is a double victory. They score "
            f"{parameters.double_victory} more, and no cards count."
        )
    if parameters.suits_matter:
        yield _BY_RANK + _BY_SUIT


def _spoken(play: Combination) -> str:
    low, rank, many = RANKS[play.ranks[0]], RANKS[play.rank], PLURALS[play.rank]
    return {
        kinds.SINGLE: f"{'an' if rank in ('8', 'ace') else 'a'} {rank}",
        kinds.PAIR: f"a pair of {many}",
        kinds.TRIPLE: f"three {many}",
        kinds.STAIRS: f"stairs from {PLURALS[play.ranks[0]]} to {many}",
        kinds.FULL_HOUSE: f"three {many} with two {PLURALS[play.ranks[-1]]}",
        kinds.STRAIGHT: f"a straight from {low} to {rank}",
        kinds.FOUR: f"a bomb of four {many}",
        kinds.STRAIGHT_FLUSH: f"a bomb from {low} to {rank} in one suit",
    }[play.kind]


def _cards(step: Step, cards: int) -> str:
    """Where suits cannot matter, players are not told them."""
    names = (name if step.tables.suits_matter else name[0] for name in card_names(cards))
    return " ".join(names).replace("T", "10")


def _sentences(plays: list[Combination], step: Step) -> Iterator[str | Ending]:
    before, after = step.before, step.after
    if before.undealt:
        if not after.undealt:
            yield f"the cards were dealt, with {step.name(after.turn)} to lead."
            for seat in filter(step.sees, range(step.tables.players)):
                yield f"{step.name(seat)} got {_cards(step, after.hand[seat])}."
    elif after.played != before.played:
        yield from _play(plays, step)
    elif step.action == PASS:
        yield f"{step.name(before.turn)} passed."
        if after.top == PASS:
            yield _taking(step, before.owner)
            yield _ending(before, points=after.points)
            if after.turn != before.owner:
                yield f"the lead passed to {step.name(after.turn)}, as the next with cards."


def _ending(position: Position, **changes: int | Array) -> Ending:
    """The winning play lies on the table, and it is nobody's turn."""
    taken = np.array([position])[0]
    for name, value in {"turn": NOBODY, **changes}.items():
        taken[name] = value
    return Ending(taken)


def _play(plays: list[Combination], step: Step) -> Iterator[str | Ending]:
    """Only the finished play is told: its suit steps are secret."""
    before, after, who = step.before, step.after, step.name(step.before.turn)
    play, cards = before.unfinished or step.action, after.played ^ before.played
    suits = f" ({_cards(step, cards)})" * bool(step.tables.suits_matter)
    yield f"{who} {'led' if before.top == PASS else 'played'} {_spoken(plays[play])}{suits}."
    if not after.hand[before.turn]:
        yield f"{who} went out{' first' * int(before.first_out == NOBODY)}."
    if after.top == PASS:
        yield _taking(step, before.turn)
        points = after.points[before.turn] - before.points[before.turn]
        yield _ending(after, top=play, top_cards=cards, owner=before.turn, trick_points=points)


def _taking(step: Step, seat: int) -> str:
    points = step.after.points[seat] - step.before.points[seat]
    return f"{step.name(seat)} took the trick, worth {counted(points, 'point')}."


def _result(steps: Sequence[Step]) -> Result:
    step, tables, end = steps[-1], steps[-1].tables, steps[-1].after
    first, still_in = int(end.first_out), np.flatnonzero(end.hand).tolist()
    items: list[list[tuple[str, int]]] = [[], []]
    items[first % TEAMS].append((f"{step.name(first)} went out first", int(tables.first_bonus)))
    if len(still_in) > 1:
        items[first % TEAMS].append(("double victory", int(tables.double_victory)))
        why = " It was a double victory: both partners were out before either opponent."
    else:
        (last,), why = still_in, ""
        if tables.deck != end.played | end.hand[last] and not step.sees(last):
            # With cards set aside, those that were played do not tell what is left in this hand.
            return Result(f"the deal ended, with {step.whose(last)} cards unplayed and unseen.")
        for seat in range(tables.players):
            forfeits = seat == last and tables.players == MAX_PLAYERS
            tricks = f"{step.whose(seat)} tricks{', forfeited for being last' * bool(forfeits)}"
            items[(first if forfeits else seat) % TEAMS].append((tricks, int(end.points[seat])))
        hand = f"left in {step.whose(last)} hand ({_cards(step, end.hand[last])})"
        items[(last + 1) % TEAMS].append((hand, points_in(end.hand[last])))
    scores = [sum(points for _, points in own) for own in items]
    by_side = {step.side(team): own for team, own in enumerate(items)}
    if scores[0] == scores[1]:
        return Result(f"the deal was drawn, at {scores[0]} each.{why}", by_side)
    winner = step.side(scores.index(max(scores)))
    return Result(f"{winner} won, {max(scores)} points to {min(scores)}.{why}", by_side)


def _move(plays: list[Combination], position: Position, tables: Tables, action: int) -> Move:
    if action == PASS:
        return Move("Pass")
    if action < len(plays):
        words = _spoken(plays[action]).removeprefix("a ").removeprefix("an ")
        words = f"single {words}" if plays[action].kind == kinds.SINGLE else words
        spots = [RANK_NAMES[rank] for rank in plays[action].ranks]
        return Move(capitalised(words), spots, _BY_RANK + _BY_SUIT * bool(tables.suits_matter))
    rank = open_rank(position, tables)
    suits = cards_in(action - len(plays) + 1)
    return Move(
        f"Use the {RANKS[rank]} of {listed(SUIT_WORDS[suit] for suit in suits)}",
        [RANK_NAMES[rank] + SUIT_NAMES[suit] for suit in suits],
    )
