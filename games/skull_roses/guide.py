"""Skull & Roses in words."""

from collections.abc import Iterator, Sequence

from skull_spiel.games.core.contract import GAME_OVER, Position, Tables
from skull_spiel.games.core.guide import SCALES, Ending, Guide, Move, Result, Step, counted
from skull_spiel.games.skull_roses.drawing import hand_spot, pile_spot
from skull_spiel.games.skull_roses.parameters import Parameters
from skull_spiel.games.skull_roses.position import (
    BIDDING,
    DISCARD,
    DISCARDING,
    FLIP,
    KINDS,
    LOSING,
    NOBODY,
    PASS,
    ROSE,
    SKULL,
)


def guide(parameters: Parameters) -> Guide:
    cards = f"{counted(parameters.roses, 'rose')} and {counted(parameters.skulls, 'skull')}"
    cap = f" After {counted(parameters.max_rounds, 'round')} the game is drawn."
    rules = (
        f"You start with {cards}. The first to win {counted(parameters.wins, 'round')} wins the "
        f"game, and so does the last who owns a card.{cap * bool(parameters.max_rounds)}",
        "Everyone lays one card face down. Then, in turn, you lay another on your pile or open the "
        "bidding. A bid is a claim that you can turn that many cards and find only roses.",
        "Once someone has bid, nobody lays more: you bid higher or pass. The highest bidder turns "
        "their own pile first, from the top, and then the top cards of any others.",
        "Reaching the bid wins the round. Turning a skull costs a card for good: you choose it if "
        "the skull was yours, and otherwise it is picked blind. The others do not see which.",
    )
    return Guide(
        rules=rules,
        sentences=_sentences,
        result=_result,
        move=_move,
        marks=_marks,
        draws_onlooker=True,
        scale=SCALES["win"],
    )


def _sentences(step: Step) -> Iterator[str | Ending]:
    before, after, action = step.before, step.after, step.action
    if before.phase in (LOSING, DISCARDING):
        yield from _loss(step)
    elif action <= SKULL:
        card = KINDS[action] if step.sees(step.player) else "card"
        yield f"{step.name(step.player)} laid a {card}."
    elif action == PASS:
        yield f"{step.name(step.player)} passed."
    elif action > step.tables.bid_zero:
        yield f"{step.name(step.player)} bid {action - step.tables.bid_zero}."
    yield from _turning(step)
    if after.rounds_played > before.rounds_played and after.to_act != GAME_OVER:
        yield Ending(step.after_with(max_rounds=after.rounds_played))
        yield f"round {after.rounds_played + 1} began, with {step.name(after.starter)} to start."


def _turned(step: Step) -> list[tuple[int, str]]:
    """The owner and the kind of each card that the step turned."""
    shown = (word.partition(":shows-") for word in step.words)
    return [(int(owner), kind) for owner, _, kind in shown if kind]


def _turning(step: Step) -> Iterator[str]:
    is_bid = step.action > step.tables.bid_zero
    challenger = step.player if is_bid else int(step.before.challenger)
    who = step.name(challenger)
    for owner, kind in _turned(step):
        own = "your own" if who == "you" else "their own"
        card = f"{own if owner == challenger else step.whose(owner)} {kind}"
        if kind == KINDS[ROSE]:
            yield f"{who} turned {card}."
        elif owner == challenger:
            yield f"{who} turned {card}, which costs a card."
        else:
            yield f"{who} turned {card} and lost a card."
    if (wins := step.after.wins[challenger]) > step.before.wins[challenger]:
        bid = step.action - step.tables.bid_zero if is_bid else step.before.bid
        yield f"{who} made the bid of {bid} and won the round: win {wins} of {step.tables.wins}."


def _loss(step: Step) -> Iterator[str]:
    loser, is_blind = int(step.before.challenger), step.before.phase == LOSING
    who, left = step.name(loser), int(step.after.owned[loser].sum())
    kind = KINDS[step.action if is_blind else step.action - DISCARD]
    if not is_blind:
        yield f"{who} gave up a {kind if step.sees(loser) else 'card'}."
    elif step.sees(loser):
        yield f"the lost card, picked blind, was a {kind}."
    outcome = f"kept {counted(left, 'card')}" if left else "went out of the game"
    yield f"{who} lost the round, and {outcome}."


def _result(steps: Sequence[Step]) -> Result:
    step = steps[-1]
    winner = int(step.after.winner)
    if winner == NOBODY:
        return Result(f"the game was drawn after {counted(step.after.rounds_played, 'round')}.")
    if step.after.wins[winner] == step.tables.wins:
        return Result(
            f"{step.name(winner)} won the game, by winning {counted(step.tables.wins, 'round')}."
        )
    return Result(f"{step.name(winner)} won the game, as the last player with cards.")


def _move(position: Position, tables: Tables, action: int) -> Move:
    seat = int(position.to_act)
    if action <= SKULL:
        return Move(f"Lay a {KINDS[action]}", [hand_spot(seat, KINDS[action])])
    if action == PASS:
        return Move("Pass")
    if action < FLIP:
        kind = action - DISCARD
        heights = range(position.pile_size[seat])
        spots = [hand_spot(seat, KINDS[kind])] if position.hand[seat, kind] else []
        spots += [pile_spot(seat, n) for n in heights if position.pile[seat] >> n & 1 == kind]
        return Move(f"Give up a {KINDS[kind]}", spots)
    if action <= tables.bid_zero:
        owner = action - FLIP
        top = pile_spot(owner, position.face_down[owner] - 1)
        return Move(f"Turn player {owner}'s top card", [top])
    verb = "Raise to" if position.phase == BIDDING else "Bid"
    return Move(f"{verb} {action - tables.bid_zero}")


def _marks(step: Step) -> list[str]:
    before = step.before
    if before.phase != LOSING and step.action <= SKULL:
        return [pile_spot(step.player, before.pile_size[step.player])]
    # One step turns cards of one pile only.
    turned = enumerate(_turned(step), start=1)
    return [pile_spot(owner, before.face_down[owner] - depth) for depth, (owner, _) in turned]
