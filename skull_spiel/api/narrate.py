"""`narrate`, and the story of a game that `play` shows."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import pyspiel

from skull_spiel.algorithms.arguments.checks import as_seat
from skull_spiel.algorithms.game_access import compiled_game, requirements
from skull_spiel.algorithms.game_access.compiled_game import hides_nothing
from skull_spiel.algorithms.game_access.traversal import line_of
from skull_spiel.games.core.contract import CHANCE, Position
from skull_spiel.games.core.engine import Engine
from skull_spiel.games.core.guide import (
    Ending,
    Guide,
    Move,
    Reader,
    Result,
    Step,
    capitalised,
    listed,
)
from skull_spiel.games.core.snapshot import Snapshot
from skull_spiel.games.core.words import EVERYONE, ONLOOKER, WORD_BITS


class Event(NamedTuple):
    """Something that the reader learns.

    Attributes:
        moves: How many moves, chance's included, have been made by then.
        sentences: What is learnt.
        marks: The spots of the picture where it happened.
        ending: The position to draw, if it ends a round that the game has already cleared away.
    """

    moves: int
    sentences: Sequence[str]
    marks: Sequence[str] = ()
    ending: Position | None = None


class Story(NamedTuple):
    events: list[Event]
    # That of a finished game, if the reader can know it.
    result: Result | None


def narrate(state: pyspiel.State, player: int | None = None) -> list[str]:
    """Tells the game so far, in sentences.

    A game that gives no sentences tells a player its words, or for one of OpenSpiel's their own
    moves and what is new in their information state. Without a player, it names every move.

    Args:
        state: A state of any sequential game.
        player: The seat that is called "you". Only what it knows is told. With None, hidden cards
            are told too.

    Returns:
        A list of sentences. Those of a finished game end with who won, and the points itemised.
    """
    if not isinstance(state, pyspiel.State):
        raise TypeError(f"narrate takes a state, not a {type(state).__name__}")
    requirements.require_sequential(state.get_game())
    seat = None if player is None else as_seat(player, state.num_players())
    events, result = story_of(state, Reader(seat, sees_all=seat is None))
    sentences = [sentence for event in events for sentence in event.sentences]
    return sentences + (in_sentences(result) if result else [])


def in_sentences(result: Result) -> list[str]:
    sentences = [result.sentence]
    for side, items in result.points.items():
        parts = "; ".join(f"{name} = {points}" for name, points in items)
        total = sum(points for _, points in items)
        sentences.append(f"{side} scored {total}{': ' * bool(items)}{parts}.")
    return list(map(capitalised, sentences))


def story_of(
    state: pyspiel.State, reader: Reader, states: Sequence[pyspiel.State] | None = None
) -> Story:
    """Pass the `states` that led here, if they are at hand: not every game can be replayed."""
    game, result = state.get_game(), None
    if engine := compiled_game.engine_if_ours(game):
        guide, start = guide_of(game), Snapshot.after(engine)
        steps = list(_steps(start, state.history(), reader))
        events = list(_our_events(guide, start, steps, reader))
        if state.is_terminal() and guide.result and steps:
            result = guide.result(steps)
    else:
        events = list(_foreign_events(states or _replayed(state), reader))
    if state.is_terminal() and not result and (reader.sees_all or hides_nothing(game)):
        result = _by_returns(state.returns(), reader)
    return Story(events, result)


def guide_of(game: pyspiel.Game) -> Guide:
    engine = compiled_game.engine_if_ours(game)
    return (engine.definition.guide if engine else None) or Guide()


def moves_of(state: pyspiel.State) -> dict[int, Move]:
    """By legal action."""
    move, actions = guide_of(state.get_game()).move, state.legal_actions()
    if move is None:
        return {action: Move(state.action_to_string(action)) for action in actions}
    snapshot = compiled_game.snapshot_of(state)
    tables = snapshot.engine.definition.tables
    return {action: move(snapshot.fields, tables, action) for action in actions}


def _steps(before: Snapshot, history: Iterable[int], reader: Reader) -> Iterator[Step]:
    engine = before.engine
    game = engine.definition.tables, engine.definition.teams, engine.record
    for action in history:
        after = before.child(action)
        words = _heard(engine, after.log[len(before.log) :].tolist(), reader)
        yield Step(before.fields, after.fields, before.to_act, action, words, reader, *game)
        before = after


def _heard(engine: Engine, entries: Iterable[int], reader: Reader) -> list[str]:
    ears = EVERYONE if reader.sees_all else 1 << (ONLOOKER if reader.seat is None else reader.seat)
    mask = (1 << WORD_BITS) - 1
    return [engine.words[entry & mask] for entry in entries if entry >> WORD_BITS & ears]


def _our_events(
    guide: Guide, start: Snapshot, steps: Sequence[Step], reader: Reader
) -> Iterator[Event]:
    gives_words = guide.sentences is None and not reader.sees_all
    if gives_words and (words := _heard(start.engine, start.log.tolist(), reader)):
        yield Event(0, words)
    for moves, step in enumerate(steps, start=1):
        if guide.sentences:
            told = [
                each if isinstance(each, Ending) else capitalised(each)
                for each in guide.sentences(step)
            ]
        elif gives_words:
            # One by one, as even which words came together may be a secret.
            told = list(step.words)
        else:
            name = start.engine.definition.names_for(step.player, moves - 1)[step.action]
            told = [_move(step.player, name, reader)]
        marks = list(guide.marks(step)) if told and guide.marks else []
        sentences: list[str] = []
        for each in told:
            if isinstance(each, Ending):
                yield Event(moves, sentences, marks, each.position)
                marks, sentences = [], []
            else:
                sentences.append(each)
        if sentences:
            yield Event(moves, sentences, marks)


def _move(mover: int, name: str, reader: Reader) -> str:
    who = "Chance" if mover == CHANCE else "You" if mover == reader.seat else f"Player {mover}"
    return f"{who}: {name}."


def _replayed(state: pyspiel.State) -> list[pyspiel.State]:
    requirements.require_explicit_chance(state.get_game())
    requirements.require_replayable(state)
    return list(line_of(state.get_game(), state.history()))


def _foreign_events(states: Sequence[pyspiel.State], reader: Reader) -> Iterator[Event]:
    """Another game does not say which of its moves are public, but only what a player knows."""
    sees_all, known = reader.sees_all or hides_nothing(states[0].get_game()), ""
    for moves, (before, after) in enumerate(itertools.pairwise(states), start=1):
        mover, sentences = before.current_player(), []
        if sees_all or mover == reader.seat:
            sentences.append(_move(mover, before.action_to_string(after.history()[-1]), reader))
        if not (sees_all or reader.seat is None or after.is_chance_node()):
            now = _knowledge(after, reader.seat)
            if news := " ".join(now.removeprefix(known).split()):
                sentences.append(f"You see: {news}.")
            known = now
        if sentences:
            yield Event(moves, sentences)


def _knowledge(state: pyspiel.State, player: int) -> str:
    kind = state.get_game().get_type()
    if kind.provides_information_state_string:
        return state.information_state_string(player)
    return state.observation_string(player) if kind.provides_observation_string else ""


def _by_returns(returns: Sequence[float], reader: Reader) -> Result:
    best = [seat for seat, won in enumerate(returns) if won == max(returns)]
    if len(best) == len(returns):
        return Result(f"the game ended, with a return of {returns[0]:zg} each.")
    names = ("you" if seat == reader.seat else f"player {seat}" for seat in best)
    return Result(f"{listed(names)} won, with a return of {max(returns):zg}.")
