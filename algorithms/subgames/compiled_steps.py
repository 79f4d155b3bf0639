"""The way down to a public state in one of our games, by the words that the onlooker hears."""

from typing import NamedTuple

import numpy as np
import pyspiel

from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.subgames.nodes import CHUNK, Nodes, Step, joined
from skull_spiel.games.core import dispatch
from skull_spiel.games.core.contract import CHANCE, GAME_OVER, Array, Record
from skull_spiel.games.core.options import MAX_OPTIONS, OPTIONS
from skull_spiel.games.core.snapshot import Snapshot
from skull_spiel.games.core.words import CHAPTER_MARK, NEWS, ONLOOKER, hears, word_of
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import ask, copy_into, scratch


def compiled_steps(state: pyspiel.State) -> tuple[list[int], Array, Step]:
    """The roots' common prefix, a row for the position after it, and the step."""
    engine = compiled_game.engine_of(state.get_game())
    line = [Snapshot.after(engine)]
    for action in state.history():
        after = line[-1].child(action)
        is_new = CHAPTER_MARK in after.log[len(line[-1].log) :]
        line = (
            [after] if is_new and not engine.definition.secrets_outlive_chapters else [*line, after]
        )
    words = line[-1].words(ONLOOKER)[len(line[0].words(ONLOOKER)) :]
    deal_length = next((step for step, each in enumerate(line) if each.to_act != CHANCE), 0)
    evidence = Evidence(words, 0, line[deal_length].position, line[-1].position)
    least_mover = CHANCE if state.is_chance_node() else 0

    def step(nodes: Nodes) -> tuple[Nodes, Nodes]:
        movers = nodes.positions[:, 0]
        is_root = (nodes.heard == len(words)) & (movers >= least_mover)
        deal_filter = engine.deal_filter if nodes.moves.shape[1] < deal_length else None
        known = evidence._replace(deal_filter=deal_filter.address if deal_filter else 0)
        parents, parts = nodes.take(~is_root), [nodes.take(slice(0))]
        while len(parents.heard):
            size = CHUNK + MAX_OPTIONS
            children = Nodes(*(np.empty((size, *each.shape[1:]), each.dtype) for each in parents))
            children = children._replace(
                moves=np.empty((size, parents.moves.shape[1] + 1), np.int16)
            )
            used, count = _expand(engine.record, known, parents, children)
            parents = parents.take(slice(used, None))
            parts.append(children.take(slice(count)))
        return nodes.take(is_root), joined(parts)

    return line[0].history.tolist(), line[0].position[None], step


class Evidence(NamedTuple):
    words: Array
    # The address of the game's `could_be_dealt`, or 0, and the last two of its arguments.
    deal_filter: int
    dealt: Array
    now: Array


@compiled
def _expand(engine: Record, known: Evidence, parents: Nodes, children: Nodes) -> tuple[int, int]:
    """Goes on while there is room. Returns the parents that it used, and their children."""
    options, news = scratch(OPTIONS), scratch(NEWS)
    parent = count = 0
    while parent < len(parents.heard) and count < CHUNK:
        is_chance = dispatch.to_act(parents.positions[parent]) == CHANCE
        dispatch.list_options(engine, parents.positions[parent], options)
        for index in range(options.count):
            child, heard = children.positions[count], parents.heard[parent]
            copy_into(child, parents.positions[parent])
            dispatch.apply(engine, child, options.actions[index], news)
            fits = dispatch.to_act(child) != GAME_OVER
            for entry in news.entries[: news.count]:
                if fits and hears(ONLOOKER, entry):
                    fits = heard < len(known.words) and known.words[heard] == word_of(entry)
                    heard += 1
            if fits and known.deal_filter:
                fits = ask(known.deal_filter, (child, engine.tables, known.dealt, known.now)) != 0
            if fits:
                copy_into(children.moves[count], parents.moves[parent])
                children.moves[count, -1], children.heard[count] = options.actions[index], heard
                chance = options.chances[index] if is_chance else 1.0
                children.chances[count] = parents.chances[parent] * chance
                count += 1
        parent += 1
    return parent, count
