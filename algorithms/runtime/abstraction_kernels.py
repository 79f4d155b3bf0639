"""Asking an abstraction about a state, in compiled code."""

from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.runtime.batch_kernels import Games
from skull_spiel.algorithms.runtime.keys import extend, seal
from skull_spiel.games.core import dispatch, views
from skull_spiel.games.core.contract import Array, Record, record_type
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.tensors import TENSOR
from skull_spiel.games.core.words import hears, word_of
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.failures import RulesError
from skull_spiel.games.jit.intrinsics import call, scratch

ANSWER = record_type(key=np.int64, kept=np.int64)
# Who the abstraction is being asked about, so that an error can name the state.
ASKING = record_type(is_under_way=np.int64, player=np.int64)
# What stands in `actions` past those that are kept.
NO_ACTION = -1


class View(NamedTuple):
    """An abstraction's address, and the memory in which it is shown a state."""

    address: int
    # It starts with the number of words, and holds the next two.
    memory: Array
    pieces: Array
    words: Array
    is_legal: Array
    asking: Array


NO_VIEW = View(0, *(np.zeros(0, kind) for kind in (np.int64, np.int8, np.int32, np.bool_, ASKING)))


@compiled
def abstract(engine: Record, view: View, position: Array, log: Array, options: Record) -> int:
    """The state's key. Of its legal actions, `options` is left with those kept, in their order."""
    if options.count == 1:
        return seal(0, 1)
    player, marked, answer = dispatch.to_act(position), scratch(TENSOR), scratch(ANSWER)
    marks = views.list_ones(engine, position, log[:0], player, True, marked.ones)
    if marks == views.MISFIT:
        raise RulesError("The game's tensor does not fit its pieces")
    for place in marked.ones[:marks]:
        view.pieces[place] = 1
    words = 0
    for entry in log:
        view.words[words] = engine.columns[word_of(entry)]
        words += hears(player, entry) & (view.words[words] >= 0)
    view.memory[0] = words
    for action in range(len(view.is_legal)):
        view.is_legal[action] = False
    for index in range(options.count):
        view.is_legal[options.actions[index]] = True

    view.asking[0].is_under_way, view.asking[0].player = True, player
    call(view.address, (view.memory, options.actions, options.count, answer))
    if not 0 < answer.kept <= options.count:
        raise RulesError("it must keep at least one action, and at most all the legal ones")
    options.count = answer.kept
    for action in options.actions[: options.count]:
        if not (0 <= action < len(view.is_legal) and view.is_legal[action]):
            raise RulesError("it kept an illegal action, or one action twice")
        view.is_legal[action] = False
    view.asking[0].is_under_way = False

    for place in marked.ones[:marks]:
        view.pieces[place] = 0
    return seal(extend(0, answer.key), answer.kept)


@compiled
def abstract_games(
    engine: Record, view: View, games: Games, rows: Array, keys: Array, actions: Array
) -> None:
    options = scratch(OPTIONS)
    for number, row in enumerate(rows):
        position, log = games.positions[row], games.logs[row][: games.statuses[row].log_end]
        dispatch.list_options(engine, position, options)
        keys[number] = abstract(engine, view, position, log, options)
        for place in range(options.count):
            actions[number, place] = options.actions[place]
