"""A game from outside with no secrets, in which a player can move twice running.

Players take one or two counters from a pile, and whoever takes two moves again if an odd number
is left. Whoever takes the last wins 2, or just 1 with `margins` if they took two.
"""

from dataclasses import dataclass

import numpy as np

from skull_spiel.games import core


@dataclass(frozen=True)
class Parameters:
    players: int = 2
    counters: int = 9
    margins: bool = False


LISTINGS = [core.Listing("take_away", "Take away", Parameters(), 2, 2, True, True)]
POSITION = core.position_type(left=np.int64, winner=np.int64, prize=np.int64)
TABLES = core.record_type(counters=np.int64, margins=np.int64)


@core.compiled
def start(position, tables, news):
    position.left = tables.counters


@core.compiled
def legal_actions(position, tables, options):
    for action in range(min(2, position.left)):
        core.offer(options, action)


@core.compiled
def apply(position, tables, action, news):
    core.tell(news, core.EVERYONE, action)
    position.left -= action + 1
    if position.left == 0:
        position.winner, position.to_act = position.to_act, core.GAME_OVER
        position.prize = 2 - action * tables.margins
    elif action == 0 or position.left % 2 == 0:
        position.to_act = 1 - position.to_act


@core.compiled
def returns(position, tables, payoffs):
    payoffs[position.winner], payoffs[1 - position.winner] = position.prize, -position.prize


@core.compiled
def summarise(position, tables, player, summary):
    core.show(summary, 2 + position.left)


@core.compiled
def write_tensor(position, tables, player, tensor):
    core.one_hot_viewer(tensor, player, 2)
    core.one_hot(tensor, position.left, tables.counters + 1)


def define(parameters):
    counters = parameters.counters
    rules = start, legal_actions, apply, returns, summarise, write_tensor
    return core.Definition(
        rules=core.Rules(position=POSITION, tables=TABLES, **{r.__name__: r for r in rules}),
        tables=core.new_record(TABLES, counters=counters, margins=parameters.margins),
        action_names=["one", "two"],
        told_words={0: "one", 1: "two"},
        shown_words={2 + left: f"left={left}" for left in range(counters + 1)},
        pieces={"player": (2,), "left": (counters + 1,)},
        max_decisions=counters,
        max_words=counters,
        min_return=-2,
        max_return=2,
    )
