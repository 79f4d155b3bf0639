"""Koi-Koi in words."""

from collections.abc import Iterator, Sequence

from skull_spiel.games.cards.flower_cards import CARD_NAMES, SAME_MONTH, names_of
from skull_spiel.games.core.contract import GAME_OVER, Position, Tables
from skull_spiel.games.core.guide import SCALES, Ending, Guide, Move, Result, Step, counted, listed
from skull_spiel.games.drawing.flower_art import spoken, spoken_set
from skull_spiel.games.koi_koi import scoring
from skull_spiel.games.koi_koi.parameters import PLAYERS, Parameters
from skull_spiel.games.koi_koi.position import (
    CALLING,
    DEALING,
    DRAWING,
    KOI_KOI,
    PLAYING,
    STOP,
    TAKE,
)
from skull_spiel.games.koi_koi.rules import CARDS_TO_PICK_FROM, DEALERS_PRIVILEGE
from skull_spiel.games.koi_koi.yaku import itemised


def guide(parameters: Parameters) -> Guide:
    aim = "whoever has more wins" if parameters.payoff == "win" else "you win your lead in points"
    three, four = scoring.BRIGHTS_WITHOUT_POET[-2:]
    rainy, five = scoring.BRIGHTS_WITH_POET[-2:]
    rules = (
        f"You each start with {counted(parameters.points, 'point')}, and win them from each other. "
        f"After {counted(parameters.rounds, 'round')}, or when one of you has none, {aim}.",
        "In a turn you play any card from your hand, and then the top card of the stock. Each "
        "captures the table's cards of its month, which is the number and colour at the top. Of "
        "exactly two, you pick one. With none, it stays on the table.",
        f"Captured cards make yaku. Brights (stars): {three} points for three without the poet, "
        f"{four} for four, or {rainy} with the poet, and {five} for all five. Boar, deer and "
        f"butterflies: {scoring.SET_OF_THREE_POINTS}. The three red ribbons with writing, or the "
        f"three blue: {scoring.SET_OF_THREE_POINTS}, and {scoring.BOTH_RIBBON_SETS_POINTS} more "
        f"for both sets. The cup with the curtain, or with the moon: {scoring.VIEWING_POINTS}, or "
        f"{scoring.VIEWING_POINTS_AFTER_A_CALL} once you have called koi-koi. Any "
        f"{scoring.ANIMALS_NEEDED} animals (paws), {scoring.RIBBONS_NEEDED} ribbons or "
        f"{scoring.PLAINS_NEEDED} plains (leaves, and the cup): 1, and 1 for each further card.",
        "When a turn improves your yaku, you may stop and win their points. Or you call koi-koi "
        "and play on for more, at the risk that the other stops first. Each call adds a point, up "
        f"to {scoring.ADDING_CALLS}; the next doubles the yaku instead, then triples them.",
        f"If nobody stops, the dealer wins {DEALERS_PRIVILEGE}. The winner deals and starts next.",
    )
    return Guide(
        rules=rules,
        sentences=_sentences,
        result=_result,
        move=_move,
        marks=_marks,
        draws_onlooker=True,
        scale=SCALES[parameters.payoff],
    )


def _end_of(step: Step) -> Position:
    """The position after the step, before any new round clears it."""
    is_round_over = step.after.rounds_played > step.before.rounds_played
    return step.after_with(rounds=step.after.rounds_played) if is_round_over else step.after


def _sentences(step: Step) -> Iterator[str | Ending]:
    before, end, who = step.before, _end_of(step), step.name(step.before.turn)
    if before.phase == DEALING:
        yield from _deal(step) if end.phase != DEALING else ()
    elif before.phase == CALLING:
        is_call = step.action == KOI_KOI
        yield f"{who} called koi-koi, to play on for more." if is_call else f"{who} stopped."
    else:
        yield _capture(step, end)
    if end.phase == CALLING:
        worth = counted(_total(end), "point")
        yield f"{step.whose(end.turn)} yaku became worth {worth}: {_yaku(end)}."
    if end.rounds_played > before.rounds_played:
        winner, points, why = _winnings(step)
        yield f"{step.name(winner)} won the round and {counted(points, 'point')} ({why})."
        scores = (f"{end.points[seat]} for {step.name(seat)}" for seat in range(PLAYERS))
        yield f"that made it {listed(scores)}."
        if step.after.to_act != GAME_OVER:
            yield Ending(end)


def _deal(step: Step) -> Iterator[str]:
    after = step.after
    yield f"{step.name(after.dealer)} dealt round {after.rounds_played + 1}."
    yield f"the table got {spoken_set(after.table)}."
    for seat in filter(step.sees, range(PLAYERS)):
        yield f"{step.name(seat)} got {spoken_set(after.hand[seat])}."


def _card_of(step: Step) -> int:
    """The one that meets the table."""
    return step.action if step.before.phase in (PLAYING, DRAWING) else int(step.before.waiting)


def _capture(step: Step, end: Position) -> str:
    before, card, who = step.before, _card_of(step), step.name(step.before.turn)
    taken = spoken_set(before.table & ~end.table)
    if before.phase not in (PLAYING, DRAWING):
        return f"{who} took {taken} with the {spoken(card)}."
    deed = f"{who} {'played' if before.phase == PLAYING else 'drew'} the {spoken(card)}"
    if end.waiting == card:
        return f"{deed}, with two cards to pick from."
    if end.table >> card & 1:
        return f"{deed}, which stayed on the table."
    return f"{deed} and took {taken}."


def _total(position: Position) -> int:
    return scoring.total(position.pile[position.turn], int(position.calls[position.turn]))


def _yaku(position: Position) -> str:
    items = itemised(int(position.pile[position.turn]), int(position.calls[position.turn]))
    return listed(f"{points} for {name}" for name, points in items)


def _winnings(step: Step) -> tuple[int, int, str]:
    """Of the step that ends a round: who won, how much and why."""
    gains = step.after.points - step.before.points
    why = _yaku(step.before) if step.before.phase == CALLING else "as dealer, since nobody stopped"
    return int(gains.argmax()), int(gains.max()), why


def _result(steps: Sequence[Step]) -> Result:
    step, start = steps[-1], int(steps[-1].tables.points)
    items = [[("at the start", start)] for _ in range(PLAYERS)]
    endings = (each for each in steps if each.after.rounds_played > each.before.rounds_played)
    for number, (winner, points, why) in enumerate(map(_winnings, endings), start=1):
        items[winner].append((f"round {number} ({why})", points))
        items[1 - winner].append((f"round {number}", -points))
    by_name = {step.name(seat): own for seat, own in enumerate(items)}
    low, high = sorted(step.after.points.tolist())
    winner, rounds = int(step.after.points.argmax()), counted(step.after.rounds_played, "round")
    if low == high:
        return Result(f"the match was drawn after {rounds}, at {low} each.", by_name)
    why = f"as {step.name(1 - winner)} ran out of points" if low <= 0 else f"after {rounds}"
    return Result(f"{step.name(winner)} won the match {why}: {high} to {low}.", by_name)


def _move(position: Position, tables: Tables, action: int) -> Move:
    if action == STOP:
        return Move(f"Stop, and win {counted(_total(position), 'point')}")
    if action == KOI_KOI:
        return Move("Call koi-koi, and play on")
    if action >= TAKE:
        return Move(f"Take the {spoken(action - TAKE)}", [CARD_NAMES[action - TAKE]])
    matches = int(position.table & SAME_MONTH[action]).bit_count()
    catch = "one of two" if matches == CARDS_TO_PICK_FROM else counted(matches, "card")
    label = f"Play the {spoken(action)}{f', taking {catch}' * bool(matches)}"
    return Move(label, [CARD_NAMES[action]])


def _marks(step: Step) -> list[str]:
    if step.before.phase in (DEALING, CALLING):
        return []
    return [CARD_NAMES[_card_of(step)], *names_of(step.before.table & ~_end_of(step).table)]
