"""Positions that one player cannot tell from the true one."""

from typing import NamedTuple

import numpy as np

from skull_spiel.games.core import dispatch, views
from skull_spiel.games.core.contract import Array, Record
from skull_spiel.games.core.snapshot import Snapshot
from skull_spiel.games.core.words import NEWS
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import copy_into, scratch


class Knowledge(NamedTuple):
    """All that a fair search is given."""

    player: int
    words: Array
    # The position if the game hides nothing, and otherwise zeros.
    public_position: Array
    # Room for a history.
    actions: Array


def knowledge_of(snapshot: Snapshot, player: int) -> Knowledge:
    engine = snapshot.engine
    position = engine.new_position() if engine.record["resample"] else snapshot.position
    actions = np.empty(engine.record["max_moves"], np.int64)
    return Knowledge(player, snapshot.words(player), position, actions)


@compiled
def determinize(engine: Record, known: Knowledge, random: Record, world: Array) -> None:
    if not engine.resample:
        copy_into(world, known.public_position)
        return
    news = scratch(NEWS)
    length = views.resample(engine, known.player, known.words, random, world, known.actions)
    dispatch.start(engine, world, news)
    for step in range(length):
        dispatch.apply(engine, world, known.actions[step], news)
