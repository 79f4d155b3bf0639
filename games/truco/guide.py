"""Truco in words."""

from collections.abc import Iterator, Sequence
from functools import partial

from skull_spiel.games.core.contract import Position, Tables
from skull_spiel.games.core.guide import SCALES, Ending, Guide, Move, Step
from skull_spiel.games.truco import sentences
from skull_spiel.games.truco.bets import ENVIDO_POINTS, FLOR_POINTS, REAL_ENVIDO_POINTS
from skull_spiel.games.truco.counts import SUIT_BONUS
from skull_spiel.games.truco.deck import CARD_NAMES
from skull_spiel.games.truco.drawing import call_name, ranking, spoken
from skull_spiel.games.truco.parameters import Parameters
from skull_spiel.games.truco.position import (
    ACCEPT,
    CANNOT_BEAT,
    CONTRA_FLOR,
    DEALING,
    ENVIDO,
    FOLD,
    NO_CALL,
    REFUSE,
    SILENT,
    TRUCO,
)
from skull_spiel.games.truco.sentences import HANDS, seats, stakes

# What points are won for, besides hands.
ENVIDOS, FLORS = "envido", "flor"


def guide(parameters: Parameters) -> Guide:
    return Guide(
        rules=list(_rules(parameters)),
        sentences=_sentences,
        result=partial(sentences.result, won_for=_won_for),
        move=_move,
        marks=_marks,
        draws_onlooker=True,
        scale=SCALES[parameters.payoff],
        needless=_needless,
    )


def _rules(parameters: Parameters) -> Iterator[str]:
    yield sentences.match_rule(parameters)
    if parameters.cards == 1:
        yield "Each player gets one card. The strongest takes the hand, and a tie goes to the lead."
    else:
        yield sentences.TRICKS_RULE
    places = (f"#{place} {_level(cards)}" for place, cards in enumerate(ranking(parameters), 1))
    yield f"From the strongest down, as each card shows: {', '.join(places)}."
    ladder = [f"{call_name(TRUCO + n)} ({n + 2})" for n in range(parameters.top_value - 1)]
    folding = " Folding gives up the hand at its present value." * parameters.fold
    yield sentences.raising_rule(ladder) + folding
    if parameters.envido:
        yield (
            f"Envido is a side bet on the best count: {SUIT_BONUS} plus two cards of one suit, or "
            "else your highest card, where 10, 11 and 12 count nothing. Call it before you play a "
            f"card. Envido stakes {ENVIDO_POINTS}, real envido {REAL_ENVIDO_POINTS} more, and "
            "falta envido all that the leader still needs. Refusing costs the stake so far, or 1. "
            "Of equal counts, the first from the player who leads the hand wins."
        )
    if parameters.flor_is_possible:
        yield (
            f"Three cards of one suit are a flor, which is declared for you and scores "
            f"{FLOR_POINTS}. It cancels envido. If both sides have one, they bet on the higher: "
            f"{SUIT_BONUS} plus its three cards. A tie goes to the first from the lead."
        )


def _level(cards: Sequence[str]) -> str:
    """Cards of one strength, which share a rank."""
    rank = cards[0][:-1]
    if len(cards) == len("eboc"):
        return f"any {rank}"
    return f"the {rank} of {' or '.join(spoken(card).partition(' of ')[2] for card in cards)}"


def _sentences(step: Step) -> Iterator[str | Ending]:
    before, after, action, who = step.before, step.after, step.action, step.name(step.player)
    if before.phase == DEALING:
        yield from _deal(step) if after.phase != DEALING else ()
    elif action < FOLD:
        yield f"{who} played the {spoken(CARD_NAMES[action])}."
        yield from sentences.trick_result(step)
    elif action == FOLD:
        yield f"{who} folded."
    elif action > REFUSE:
        yield f"{who} called {call_name(action)}: {stakes(after)}."
    elif action == ACCEPT and _bet_of(before.pending) == HANDS:
        yield f"{who} accepted, so the hand became worth {after.hand_value}."
    else:
        answer = "accepted" if action == ACCEPT else "refused"
        yield f"{who} {answer} the {call_name(before.pending)}."
        yield from _showdown(step) if action == ACCEPT else ()
    yield from sentences.scoring(step, _won_for(step))


def _deal(step: Step) -> Iterator[str]:
    after = step.after
    yield from sentences.deal(step, lambda card: spoken(CARD_NAMES[card]))
    for seat in seats(step):
        if after.has_flor[seat]:
            yield f"{step.name(seat)} declared a flor: three cards of one suit."
    if after.pending != NO_CALL:
        yield f"with a flor on each side, that was a bet: {stakes(after)}."


def _showdown(step: Step) -> Iterator[str]:
    for seat in seats(step):
        if (count := step.after.announced[seat]) == CANNOT_BEAT:
            yield f"{step.name(seat)} could not beat that."
        elif count != SILENT:
            yield f"{step.name(seat)} had a count of {count}."


def _bet_of(call: int) -> str:
    return FLORS if call >= CONTRA_FLOR else ENVIDOS if call >= ENVIDO else HANDS


def _won_for(step: Step) -> str:
    return FLORS if step.before.phase == DEALING else _bet_of(step.before.pending)


def _move(position: Position, tables: Tables, action: int) -> Move:
    if action < FOLD:
        return Move(f"Play the {spoken(CARD_NAMES[action])}", [CARD_NAMES[action]])
    if action == FOLD:
        return Move(f"Fold, and lose {position.hand_value}")
    if action in (ACCEPT, REFUSE):
        return sentences.answer(position, action == ACCEPT)
    is_raise = position.pending != NO_CALL and _bet_of(position.pending) == _bet_of(action)
    worth = f", for {action - TRUCO + 2} points" if _bet_of(action) == HANDS else " (side bet)"
    return Move(f"{'Raise to' if is_raise else 'Call'} {call_name(action)}{worth}")


def _needless(position: Position, tables: Tables) -> list[int]:
    """Playing on and refusing every raise costs what a fold does, unless envido may yet come."""
    is_open = position.envido_is_open and position.hand_value == 1 and not position.trick
    return [] if is_open and tables.actions >> ENVIDO & 1 else [FOLD]


def _marks(step: Step) -> list[str]:
    is_card = step.before.phase != DEALING and step.action < FOLD
    return [CARD_NAMES[step.action]] if is_card else []
