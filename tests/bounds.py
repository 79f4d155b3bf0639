"""Random play that calls the rules directly, for a process with NUMBA_BOUNDSCHECK=1.

Through a C entry point an IndexError would be swallowed. Usage: python -m tests.bounds GAME...
"""

import itertools
import random
import sys

import numpy as np
import pyspiel

from skull_spiel.games.core import registry
from skull_spiel.games.core.contract import CHANCE, GAME_OVER, new_record
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.randomness import new_random
from skull_spiel.games.core.tensors import TENSOR
from skull_spiel.games.core.words import NEWS, WORD_BITS


def define(game):
    values = pyspiel.game_parameters_from_string(game)
    parameters = registry.read_parameters(values.pop("name"), values)
    return registry.part(parameters, "definition").define(parameters)


def play(definition, seed):
    rules, tables, rng = definition.rules, definition.tables, random.Random(seed)
    position, news, log = new_record(rules.position), new_record(NEWS), []
    rules.start(position, tables, news)
    for moves in itertools.count():
        log += news.entries[: news.count].tolist()
        player = rng.randrange(definition.players)
        rules.summarise(position, tables, player, new_record(NEWS))
        rules.write_tensor(position, tables, player, new_record(TENSOR))
        if position.to_act == GAME_OVER:
            rules.returns(position, tables, np.zeros(definition.players))
            return
        is_chance, options = position.to_act == CHANCE, new_record(OPTIONS)
        (rules.chance_outcomes if is_chance else rules.legal_actions)(position, tables, options)
        legal = options.actions[: options.count].tolist()
        ids = range(len(definition.names_for(position.to_act, moves)))
        for action in legal + rng.sample(ids, min(len(ids), 30)):
            assert rules.is_legal(position, tables, action) == (action in legal)
        if rules.resample and not is_chance:
            heard = [entry % 2**WORD_BITS for entry in log if entry >> (WORD_BITS + player) & 1]
            actions = np.zeros(definition.max_decisions + definition.max_chance_nodes, np.int64)
            blank, words = new_record(rules.position), np.array(heard, np.int32)
            rules.resample(blank, tables, player, words, new_random(seed), actions)
        news.count = 0
        rules.apply(position, tables, rng.choice(legal), news)


if __name__ == "__main__":
    for game in sys.argv[1:]:
        for seed in range(3):
            play(define(game), seed)
