"""Truco Paulista in words."""

from collections.abc import Iterator

from skull_spiel.games.core.contract import Position, Tables
from skull_spiel.games.core.guide import SCALES, Ending, Guide, Move, Step
from skull_spiel.games.truco import sentences
from skull_spiel.games.truco.paulista.deck import CARD_NAMES, DECK_SIZE, RANKS, manilha_rank
from skull_spiel.games.truco.paulista.drawing import played_spot
from skull_spiel.games.truco.paulista.parameters import HAND_VALUES, ONZE_VALUE, Parameters
from skull_spiel.games.truco.paulista.position import (
    ACCEPT,
    ACTION_NAMES,
    CALL_NAMES,
    HIDE,
    MAO_DE_ONZE,
    REFUSE,
    TRUCO,
)
from skull_spiel.games.truco.position import DEALING, NO_CALL

RANK_WORDS = {"Q": "queen", "J": "jack", "K": "king", "A": "ace"}
SUIT_WORDS = {"o": "diamonds", "e": "spades", "c": "hearts", "p": "clubs"}


def guide(parameters: Parameters) -> Guide:
    return Guide(
        rules=list(_rules(parameters)),
        sentences=_sentences,
        result=sentences.result,
        move=_move,
        marks=_marks,
        draws_onlooker=True,
        scale=SCALES[parameters.payoff],
        needless=_needless,
    )


def _spoken(card: int) -> str:
    """`queen of clubs`."""
    rank, suit = CARD_NAMES[card][0], CARD_NAMES[card][1]
    return f"{RANK_WORDS.get(rank, rank)} of {SUIT_WORDS[suit]}"


def _rules(parameters: Parameters) -> Iterator[str]:
    yield sentences.match_rule(parameters)
    yield sentences.TRICKS_RULE
    suits = (f"{word} ({suit})" for suit, word in SUIT_WORDS.items())
    yield (
        f"The ranks, from the weakest, are {' '.join(RANKS)}. One card, the vira, is turned up. "
        "The cards of the next rank (after 3 comes 4) are the manilhas, and beat all others. Only "
        f"they go by suit, from the weakest: {', '.join(suits)}."
    )
    if parameters.face_down:
        yield (
            "After the first trick you may hide a card, by playing it face down. It is never "
            "shown, loses to any card that is face up, and ties with another hidden one."
        )
    calls = range(parameters.calls)
    ladder = [f"{CALL_NAMES[call]} ({HAND_VALUES[call + 1]})" for call in calls]
    yield sentences.raising_rule(ladder) + " You may not make two calls running." * (len(calls) > 1)
    yield (
        f"A player who alone has {parameters.target - 1} points sees their cards, and accepts to "
        f"play for {ONZE_VALUE} or refuses and loses 1: the mão de onze. If both have, the hand "
        "decides the match: the mão de ferro. Nobody may call in either."
    )


def _sentences(step: Step) -> Iterator[str | Ending]:
    before, after, action, who = step.before, step.after, step.action, step.name(step.player)
    if before.phase == DEALING:
        yield from _deal(step) if after.phase != DEALING else ()
    elif action < HIDE:
        yield f"{who} played the {_spoken(action)}."
    elif action < ACCEPT:
        card = f"the {_spoken(action - HIDE)}" if step.sees(step.player) else "a card"
        yield f"{who} played {card} face down."
    elif action == ACCEPT:
        yield f"{who} accepted, so the hand became worth {after.hand_value}."
    elif action == REFUSE:
        bet = "mão de onze" if before.pending == MAO_DE_ONZE else ACTION_NAMES[before.pending]
        yield f"{who} refused the {bet}."
    else:
        yield f"{who} called {ACTION_NAMES[action]}: {sentences.stakes(after)}."
    yield from sentences.trick_result(step)
    yield from sentences.scoring(step)


def _deal(step: Step) -> Iterator[str]:
    after, rank = step.after, RANKS[manilha_rank(step.after.vira)]
    yield from sentences.deal(step, _spoken)
    manilhas = RANK_WORDS.get(rank, rank)
    yield f"the vira was the {_spoken(after.vira)}, so any {manilhas} was a manilha."
    if after.pending == MAO_DE_ONZE:
        yield f"it was {step.whose(after.to_act)} mão de onze: {sentences.stakes(after)}."
    elif after.score.min() == step.tables.target - 1:
        yield "it was the mão de ferro, which decides the match."


def _move(position: Position, tables: Tables, action: int) -> Move:
    if action < ACCEPT:
        card = action % DECK_SIZE
        return Move(
            f"{'Play' if action < HIDE else 'Hide'} the {_spoken(card)}", [CARD_NAMES[card]]
        )
    if action in (ACCEPT, REFUSE):
        return sentences.answer(position, action == ACCEPT)
    verb = "Call" if position.pending == NO_CALL else "Raise to"
    return Move(f"{verb} {ACTION_NAMES[action]}, for {HAND_VALUES[position.calls + 1]} points")


def _needless(position: Position, tables: Tables) -> list[int]:
    """Hiding can pay only as a bluff, by the winner of the first trick as they lead the second.

    A call gains nothing where the hand is already worth the match to the caller.
    """
    player = position.to_act
    may_bluff = position.trick == 1 and player == position.leader[1] == position.trick_winner[0]
    value = max(position.hand_value, position.if_accepted)
    is_worth_match = position.score[player] + value >= tables.target
    return [*range(HIDE, ACCEPT)] * (not may_bluff) + [TRUCO + position.calls] * bool(
        is_worth_match
    )


def _marks(step: Step) -> list[str]:
    is_card = step.before.phase != DEALING and step.action < ACCEPT
    return [played_spot(step.before.trick, step.player)] if is_card else []
