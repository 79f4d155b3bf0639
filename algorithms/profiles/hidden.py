"""How much a game hides: log₂ of the histories that the acting player cannot tell apart."""

import functools
import math
from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np
import pyspiel

from skull_spiel.algorithms.game_access import compiled_game, limits
from skull_spiel.algorithms.game_access.traversal import walk
from skull_spiel.algorithms.profiles.play import Play
from skull_spiel.algorithms.reporting.progress import Progress
from skull_spiel.algorithms.runtime.batches import GameBatch, has_fresh_hands
from skull_spiel.algorithms.statistics.estimates import Estimate, RatioTally
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.games.core import views
from skull_spiel.games.core.contract import Array
from skull_spiel.games.core.engine import Engine
from skull_spiel.games.core.words import CHAPTER_MARK

# For a finished game, the size of the information state at each decision.
Sizes = Callable[[pyspiel.State], Iterator[float]]


def hidden_bits(play: Play, games: int) -> tuple[Estimate, Array] | None:
    """The mean over all decisions, and that of each game's first, second and so on."""
    if (sizes := sizes_in(play.game)) is None:
        return None
    tally, by_game = RatioTally(), []
    with Progress("hidden information", games, "games") as bar:
        for state in play.games(games):
            by_game.append(bits := [math.log2(size) for size in sizes(state)])
            tally.add(sum(bits), len(bits))
            bar.update()
    by_move = np.full((games, max(map(len, by_game))), np.nan)
    for row, bits in zip(by_move, by_game, strict=True):
        row[: len(bits)] = bits
    most = np.nanmax(by_move, initial=0)
    mean = Estimate(0.0, 0.0, 0.0) if sizes is _ones else tally.estimate_within(0, most)
    return mean, np.nanmean(by_move, axis=0)


def sizes_in(game: pyspiel.Game) -> Sizes | None:
    if compiled_game.hides_nothing(game):
        return _ones
    engine = compiled_game.engine_if_ours(game)
    if engine and engine.definition.count_worlds:
        return functools.partial(_counted, engine)
    can_walk = game.get_type().provides_information_state_string and histories_within(
        game, limits.SMALL
    )
    if not can_walk or (engine and has_fresh_hands(engine)):
        return None
    decisions = (state for state in walk(game.new_initial_state()) if state.is_player_node())
    return functools.partial(_looked_up, Counter(map(_information_state, decisions)))


def _ones(state: pyspiel.State) -> Iterator[float]:
    return (1 for move in state.full_history() if move.player >= 0)


def _counted(engine: Engine, state: pyspiel.State) -> Iterator[float]:
    definition, batch = engine.definition, GameBatch(engine, len(state.history()) + 1)
    assert definition.count_worlds
    for row in batch.spread_decisions(state.history()):
        log = batch.games.logs[row, : batch.games.statuses["log_end"][row]]
        player = int(batch.to_act[row])
        if not definition.secrets_outlive_chapters:
            log = log[np.flatnonzero(log == CHAPTER_MARK).max(initial=0) :]
        words = np.empty_like(log)
        yield definition.count_worlds(
            definition.tables, player, words[: views.recall(log, player, words)]
        )


def _looked_up(sizes: Counter[tuple[int, str]], state: pyspiel.State) -> Iterator[float]:
    line = state.get_game().new_initial_state()
    for action in state.history():
        if line.is_player_node():
            yield sizes[_information_state(line)]
        line.apply_action(action)


def _information_state(state: pyspiel.State) -> tuple[int, str]:
    return state.current_player(), state.information_state_string()
