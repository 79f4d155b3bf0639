"""Positions that one player cannot tell from the true one."""

from typing import NamedTuple

import numpy as np

from skull_spiel.games import engine as rules
from skull_spiel.games import views
from skull_spiel.games.compiling import compiled
from skull_spiel.games.contract import Array, Record
from skull_spiel.games.machine import copy_into, scratch
from skull_spiel.games.situation import Situation
from skull_spiel.games.words import NEWS


class Knowledge(NamedTuple):
    """All that a fair search is given."""

    player: int
    words: Array
    # The position if the game hides nothing, and otherwise zeros.
    public_position: Array
    # Room for a history.
    actions: Array


def knowledge_of(situation: Situation, player: int) -> Knowledge:
    engine = situation.engine
    position = engine.new_position() if engine.record["resample"] else situation.position
    actions = np.empty(engine.record["max_moves"], np.int64)
    return Knowledge(player, situation.words(player), position, actions)


@compiled
def imagine_world(engine: Record, known: Knowledge, random: Record, world: Array) -> None:
    if not engine.resample:
        copy_into(world, known.public_position)
        return
    news = scratch(NEWS)
    length = views.resample(engine, known.player, known.words, random, world, known.actions)
    rules.start(engine, world, news)
    for step in range(length):
        rules.apply(engine, world, known.actions[step], news)
