"""Draws the manual's pictures: .venv/bin/python -m scripts.pictures"""

import random
import re
from pathlib import Path

import matplotlib.pyplot as plt
import pyspiel

import skull_spiel
from scripts import truco_pictures
from skull_spiel.algorithms.game_access.traversal import random_action
from skull_spiel.games.drawing import svg

IMAGES = Path(__file__).parent.parent / "docs" / "images"
WIDTH, GAP = 1000, 8


def after_random_moves(name: str, moves: int, seed: int) -> pyspiel.State:
    state, rng = pyspiel.load_game(name).new_initial_state(), random.Random(seed)
    while not state.is_terminal() and (state.move_number() < moves or state.is_chance_node()):
        state.apply_action(random_action(state, rng))
    return state


def games() -> None:
    """Columns of pictures, each column scaled to the same height."""
    board = "piskvorky(surface=klein,rows=7,cols=7)"
    moves = ["f2", "d4", "g3", "c5", "a4", "d5", "b3", "e5", "c2"]
    columns = [
        [(after_random_moves("skull_roses", 16, 4), 0), (after_random_moves("truco", 10, 3), 1)],
        [(after_random_moves("mini_tichu", 64, 1), 0)],
        [(after_random_moves("hanafuda", 32, 2), 0)],
        [(skull_spiel.replay(board, moves), 0)],
    ]
    rows, top = [], 0.0
    for pair in (columns[::3], columns[1:3]):
        stacks = [_stack([skull_spiel.render(*each).svg for each in column]) for column in pair]
        height = (WIDTH - GAP) / sum(shape for _, shape in stacks)
        left = 0.0
        for content, shape in stacks:
            rows.append(
                svg.at(left, top, svg.tag("g", content, transform=f"scale({height * shape:g})"))
            )
            left += height * shape + GAP
        top += height + GAP
    size = {"width": WIDTH, "height": round(top - GAP), "viewBox": f"0 0 {WIDTH} {top - GAP:g}"}
    picture = svg.tag("svg", *rows, xmlns="http://www.w3.org/2000/svg", **size)
    (IMAGES / "games.svg").write_text(picture, encoding="utf-8")


def _stack(pictures: list[str]) -> tuple[str, float]:
    """The pictures one under another, one unit wide, and the stack's width over its height."""
    parts, top = [], 0.0
    for picture in pictures:
        width, height = map(float, re.findall(r'viewBox="0 0 (\S+) (\S+)"', picture)[0])
        parts.append(svg.at(0, top, svg.tag("g", picture, transform=f"scale({1 / width:g})")))
        top += (height + GAP) / width
    return "".join(parts), 1 / (top - GAP / width)


def convergence() -> None:
    figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
    names = ("skull_roses", "truco", "mini_tichu", "hanafuda", "piskvorky")
    by_game = [skull_spiel.solve(f"tiny_{name}", "cfr_plus", iterations=10_000) for name in names]
    skull_spiel.plot_convergence(by_game, axes=left)
    solvers = [
        "cfr",
        "cfr_plus",
        "dcfr",
        "pcfr_plus",
        "external_mccfr",
        "outcome_mccfr",
        "openspiel_cfr_plus",
    ]
    by_solver = [skull_spiel.solve("tiny_truco", solver, seconds=5) for solver in solvers]
    skull_spiel.plot_convergence(by_solver, by="seconds", axes=right)
    figure.savefig(IMAGES / "convergence.png", dpi=90)


def suite() -> None:
    games = [
        "tiny_skull_roses",
        "medium_skull_roses",
        "small_truco",
        "medium_truco_paulista",
        "medium_mini_tichu",
        "tiny_koi_koi",
    ]
    solvers = [
        "cfr",
        "cfr_plus",
        "dcfr",
        "pcfr_plus",
        "hs_pcfr_plus",
        "external_mccfr",
        "outcome_mccfr",
        "ppo",
    ]
    curves = skull_spiel.suite_curves()
    curves = curves[curves.game.isin(games) & curves.algorithm.isin(solvers)]
    skull_spiel.ExperimentResult(curves).plot().savefig(IMAGES / "suite.png", dpi=110)


if __name__ == "__main__":
    games()
    convergence()
    suite()
    truco_pictures.draw(IMAGES)
