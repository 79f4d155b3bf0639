"""Amê Hanafuda in words."""

from collections.abc import Iterator, Sequence

from skull_spiel.games.cards.flower_cards import (
    CARD_NAMES,
    MONTH_SIZE,
    MONTHS,
    NO_CARD,
    RIBBONS,
    of_months,
)
from skull_spiel.games.core.contract import Position, Tables
from skull_spiel.games.core.guide import SCALES, Guide, Move, Result, Step, counted, listed
from skull_spiel.games.drawing.flower_art import spelled_combo, spoken, spoken_set
from skull_spiel.games.hanafuda import scoring
from skull_spiel.games.hanafuda.matching import MOVES, WILD_CARD
from skull_spiel.games.hanafuda.parameters import PLAYERS, Parameters
from skull_spiel.games.hanafuda.position import DEALING, DRAWING, HAND_STEP, NOBODY

_CLASSES = {
    "star": (scoring.KO, scoring.KO_POINTS),
    "paw": (scoring.TANE, scoring.TANE_OR_RIBBON_POINTS),
    "ribbon": (RIBBONS, scoring.TANE_OR_RIBBON_POINTS),
}
# These win on the spot.
SHIKO, NANATAN = "Shiko", "Nanatan"


def guide(parameters: Parameters) -> Guide:
    return Guide(
        rules=list(_rules(parameters)),
        sentences=_sentences,
        result=_result,
        move=_move,
        marks=_marks,
        draws_onlooker=True,
        scale=SCALES[parameters.payoff],
    )


def _rules(parameters: Parameters) -> Iterator[str]:
    wild = " The yanagi poet is wild: it also matches any card that scores."
    yield (
        "Capture cards from the table by matching their month, which is the number and colour at "
        f"the top.{wild * bool(parameters.deck >> WILD_CARD & 1)}"
    )
    yield (
        "In a turn you play a card from your hand, and then one drawn from the stock. If you can "
        "capture, you must: both cards go to your pile. Otherwise the card stays on the table."
    )
    yield (
        f"A card with a star (kô) scores {scoring.KO_POINTS}, one with a paw (tane) or a ribbon "
        f"(tan) {scoring.TANE_OR_RIBBON_POINTS}, and one with a leaf (kasu) nothing. All four of "
        f"a month score {scoring.MONTH_POINTS} more."
    )
    combos = _combos(parameters.deck)
    if combos:
        each = (f"{name} ({cards}) {points}" for name, (cards, points) in combos.items())
        yield f"Combos add to that: {'; '.join(each)}."
    sudden = " or ".join(name for name in (SHIKO, NANATAN) if name in combos)
    aim = "the higher score wins" if parameters.payoff == "win" else "you win your lead in points"
    yield (
        f"After {counted(parameters.hand_size, 'turn')} each, {aim}."
        + f" {sudden} ends the game on the spot{' and wins it' * (parameters.payoff == 'win')}."
        * bool(sudden and parameters.instant_win)
    )
    if parameters.ending == "benchmark":
        yield (
            "At the end, player 1 plays player 0's last stock card, and must then lay their own "
            "last card even if it matches. Nothing is drawn after it."
        )


def _combos(pile: int) -> dict[str, tuple[str, int]]:
    """Those in the pile: their cards in words, and their points."""
    combos = {
        name: (spelled_combo(cards), points)
        for name, (cards, points) in scoring.COMBOS.items()
        if pile & cards == cards
    }
    if (pile & RIBBONS).bit_count() >= scoring.NANATAN_RIBBONS:
        combos[NANATAN] = f"any {scoring.NANATAN_RIBBONS} ribbons", scoring.NANATAN_POINTS
    return combos


def _bonuses(pile: int) -> list[tuple[str, int]]:
    whole = (month for month in MONTHS if pile & of_months([month]) == of_months([month]))
    return [
        *((f"all four of {month}", scoring.MONTH_POINTS) for month in whole),
        *((f"{name} ({cards})", points) for name, (cards, points) in _combos(pile).items()),
    ]


def itemised(pile: int) -> list[tuple[str, int]]:
    """What a pile scores for. The points add up to `scoring.score`."""
    counts = ((kind, (pile & cards).bit_count(), each) for kind, (cards, each) in _CLASSES.items())
    cards = [(counted(n, f"{kind} card"), n * each) for kind, n, each in counts if n]
    return cards + _bonuses(pile)


def _sentences(step: Step) -> Iterator[str]:
    before, after = step.before, step.after
    if before.phase == DRAWING:
        yield f"{step.name(after.to_act)} drew the {spoken(step.action)}."
    elif before.phase != DEALING:
        yield from _play(step)
    elif after.phase != DEALING:
        yield f"the table was dealt {spoken_set(after.table)}."
        for seat in filter(step.sees, range(PLAYERS)):
            yield f"{step.name(seat)} got {spoken_set(after.hand[seat])}."


def _play(step: Step) -> Iterator[str]:
    (card, taken), who = MOVES[step.action], step.name(step.player)
    old, new = int(step.before.pile[step.player]), int(step.after.pile[step.player])
    if taken == NO_CARD:
        yield f"{who} laid the {spoken(card)} on the table."
        return
    means = f"played the {spoken(card)} and " * int(step.before.phase == HAND_STEP)
    gain = counted(scoring.score(new) - scoring.score(old), "point")
    yield f"{who} {means}took the {spoken(taken)}{' with it' * (not means)}, for {gain}."
    if made := [bonus for bonus in _bonuses(new) if bonus not in _bonuses(old)]:
        yield f"that included {listed(f'{points} for {name}' for name, points in made)}."


def _result(steps: Sequence[Step]) -> Result:
    step, piles = steps[-1], steps[-1].after.pile.tolist()
    items = {step.name(seat): itemised(pile) for seat, pile in enumerate(piles)}
    scores, winner = list(map(scoring.score, piles)), int(step.after.winner)
    sudden = [name for name in (SHIKO, NANATAN) if name in _combos(piles[step.player])]
    why = ""
    if sudden and step.tables.instant_win:
        if not step.tables.pays_points:
            return Result(f"{step.name(winner)} won on the spot, with {listed(sudden)}.", items)
        why = f" {listed(sudden)} ended it on the spot."
        winner = NOBODY if scores[0] == scores[1] else scores.index(max(scores))
    if winner == NOBODY:
        return Result(f"the game was drawn, at {scores[0]} each.{why}", items)
    return Result(f"{step.name(winner)} won, {max(scores)} points to {min(scores)}.{why}", items)


def _move(position: Position, tables: Tables, action: int) -> Move:
    card, taken = MOVES[action]
    if taken == NO_CARD:
        return Move(f"Lay the {spoken(card)}", [CARD_NAMES[card]])
    spots = [CARD_NAMES[card], CARD_NAMES[taken]]
    own = spoken(card).replace(f"{MONTHS[taken // MONTH_SIZE]} ", "")
    return Move(f"Take the {spoken(taken)} with the {own}", spots)


def _marks(step: Step) -> list[str]:
    if step.before.phase == DEALING:
        return []
    cards = [step.action] if step.before.phase == DRAWING else MOVES[step.action]
    return [CARD_NAMES[card] for card in cards if card != NO_CARD]
