"""The pictures of the match in docs/truco_solved.md: python -m scripts.paulista_pictures

It solves a few hands of the shipped table again, which takes some minutes.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from scripts.truco_pictures import ROOT, heat_map
from skull_spiel.algorithms.per_game.truco.equilibrium import shipped_policy
from skull_spiel.algorithms.per_game.truco.public.hands import HandIndex
from skull_spiel.algorithms.per_game.truco.public.infostates import Infostates, slots_of
from skull_spiel.algorithms.per_game.truco.public.passes import Passes
from skull_spiel.algorithms.per_game.truco.public_states import solved_tree
from skull_spiel.algorithms.per_game.truco.scores import Score
from skull_spiel.games.core.contract import GAME_OVER
from skull_spiel.system.cores import all_cores

# By strength, when the vira is a 4.
CARDS = [*"467QJKA23", "5o", "5e", "5c", "5p"]
AGAINST_ONZE, CALLING_SCORES = (0, 6, 9), (1, 4, 7, 10)
AXES = {"xlabel": "The other's score", "ylabel": "The mão's score"}


def solved(table, mao, other):
    """The tree and the strategy, when the vira is a 4."""
    _, strategy = next(filter(None, table.solve(Score(mao, other, 0), all_cores())))
    return solved_tree(table.parameters, (mao, other)), strategy


def chances(policy, images):
    figure, axes = plt.subplots(figsize=(6.4, 5.6), layout="constrained")
    grid = 50 * (1 + policy.by_score()["value"].unstack())
    heat_map(axes, grid.to_numpy(), grid.columns, grid.index)
    axes.set(title="The mão's chance of winning the match, %", **AXES)
    figure.savefig(images / "paulista_chances.png", dpi=90)


def onze(table, images):
    figure, panels = plt.subplots(1, len(AGAINST_ONZE), figsize=(13, 4.4), layout="constrained")
    hands, accept = HandIndex(len(CARDS), 3), table.rankings.accept
    held, cards = hands.counts[hands.of_size(3)].astype(np.int8), hands.cards[3]
    for score, axes in zip(AGAINST_ONZE, panels, strict=True):
        tree, strategy = solved(table, score, 11)
        slots = slots_of(tree, Infostates(held, np.empty((len(held), 0), np.int8)))
        accepts, refuses = strategy[slots[:, accept : accept + 2]].T.astype(float)
        dealt = tree.removal.deal_chances().sum(axis=0)
        plays = dealt * np.divide(accepts, accepts + refuses, where=dealt > 0, out=0 * dealt)
        sums = [
            pd.Series(each).groupby([cards[:, 1], cards[:, 2]]).sum() for each in (plays, dealt)
        ]
        heat_map(axes, 100 * (sums[0] / sums[1]).unstack().to_numpy()[:-1], CARDS, CARDS[:-1])
        title = f"At 11 against {score}: {plays.sum():.0%} of hands play"
        axes.set(title=title, xlabel="Best card", ylabel="Second-best card")
    figure.savefig(images / "paulista_onze.png", dpi=90)


def chance_of_calling(tree, strategy, player, truco):
    """The value of the hand that ends at its first call, and pays 1 if the player made it."""
    nodes, edges = tree.nodes.copy(), tree.edge_of[:, truco]
    answers, callers = tree.edges["child"][edges[edges >= 0]], tree.nodes["player"][edges >= 0]
    nodes["payoffs"], nodes["player"][answers] = 0, GAME_OVER
    nodes["payoffs"][answers[callers == player]] = 1
    return Passes(tree._replace(nodes=nodes), all_cores()).value(strategy)


def calls(table, images):
    grids = np.zeros((2, len(CALLING_SCORES), len(CALLING_SCORES)))
    for row, column in np.ndindex(grids.shape[1:]):
        tree, strategy = solved(table, CALLING_SCORES[row], CALLING_SCORES[column])
        for player, grid in enumerate(grids):
            grid[row, column] = chance_of_calling(tree, strategy, player, table.rankings.raises[0])
    figure, panels = plt.subplots(1, 2, figsize=(8, 3.9), layout="constrained")
    for name, grid, axes in zip(("The mão", "The other"), grids, panels, strict=True):
        heat_map(axes, 100 * grid, CALLING_SCORES, CALLING_SCORES, size=11)
        axes.set(title=f"{name} calls truco, % of hands", **AXES)
    figure.savefig(images / "paulista_calls.png", dpi=90)


if __name__ == "__main__":
    folder, shipped = ROOT / "docs" / "images", shipped_policy()
    chances(shipped, folder)
    onze(shipped.scores, folder)
    calls(shipped.scores, folder)
