"""Determinization: sampling a world that one player cannot tell from the true one."""

from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.runtime.position_stack import PositionStack, replay
from skull_spiel.games.core import views
from skull_spiel.games.core.contract import Array, Record
from skull_spiel.games.core.snapshot import Snapshot
from skull_spiel.games.jit.compiling import compiled


class InformationState(NamedTuple):
    """All that a fair search is given."""

    player: int
    words: Array
    # The true history if the game hides nothing, and otherwise room for a sampled one.
    history: Array


def information_state_of(snapshot: Snapshot, player: int) -> InformationState:
    record = snapshot.engine.record
    history = np.empty(record["max_moves"], np.int64) if record["resample"] else snapshot.history
    return InformationState(player, snapshot.words(player), history)


@compiled
def sample_history(
    engine: Record, known: InformationState, position: Array, random: Record, draws: Array
) -> int:
    """Fills the start of `known.history` and of `draws`, and returns the history's length.

    The position is scratch. If nothing is hidden, `draws` is left as it is.
    """
    if not engine.resample:
        return len(known.history)
    player, words, history = known
    return views.resample_with_draws(engine, player, words, random, position, history, draws)


@compiled
def determinize(
    engine: Record, known: InformationState, stack: PositionStack, random: Record
) -> None:
    """Puts a sampled world on level 0."""
    length, position = len(known.history), stack.positions[0]
    if engine.resample:
        length = views.resample(engine, known.player, known.words, random, position, known.history)
    replay(engine, stack, known.history[:length])
