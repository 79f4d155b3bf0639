"""`public_cfr` on the whole deck, beside `cfr_plus` on the largest deck that it can walk."""

import statistics
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import pyspiel

from scripts.benchmarks.harness import (
    ROUNDS,
    Outcome,
    Row,
    compare_rates,
    rate,
    solver_for,
    with_same_bits,
)
from skull_spiel.algorithms.per_game.truco.public.packing import packed_size
from skull_spiel.algorithms.per_game.truco.public.passes import Passes
from skull_spiel.algorithms.per_game.truco.public.vector_cfr import VectorCfr
from skull_spiel.algorithms.per_game.truco.public_states import public_tree
from skull_spiel.algorithms.solvers.solver import Solver
from skull_spiel.games.truco.paulista.parameters import Parameters

HAND = "truco(max_hands=1,payoff=points,envido=false,flor=false,fold=false,top_value={})"
EIGHT_CARDS = "tiny_truco(deck=1e_7o_3e_3b_12c_7c_4c_4e,top_value={})"
# By top_value: the information states of the whole deck, and the iterations that take it to 1e-3.
WHOLE_DECK = {2: (20_528_350, 172), 4: (174_700_202, 269)}
# By top_value: the seconds in which two cores must get there.
ALLOWED = {2: 3 * 60, 4: 30 * 60}
# A third of what a walk without vector registers takes.
PAULISTA_RATIO = 31


def rows() -> Iterator[Row]:
    for top_value in WHOLE_DECK:
        name = f"solver public_cfr iteration beside cfr_plus on eight cards, top_value={top_value}"
        yield Row(name, partial(_iteration, top_value))
    yield Row("solver public_cfr slot of a Paulista hand beside cfr_plus", _paulista_slot)
    yield Row("solver public_cfr two threads against one on the whole hand", _two_threads)


def _iterate(solver: Solver) -> int:
    solver.evaluate_and_update_policy()
    return 1


def _iteration(top_value: int) -> Outcome:
    """The first iterations are the slowest, as they skip the least."""
    whole, eight = (pyspiel.load_game(name.format(top_value)) for name in (HAND, EIGHT_CARDS))
    solvers = solver_for(whole, "public_cfr(threads=1)"), solver_for(eight, "public_cfr(threads=1)")
    works = [partial(_iterate, solver) for solver in (*solvers, solver_for(eight, "cfr_plus"))]
    rounds = [[1 / rate(work, seconds=1) for work in works] for _ in range(ROUNDS)]
    ours, small, peer = map(statistics.median, zip(*rounds, strict=True))
    states, iterations = WHOLE_DECK[top_value]
    allowed = ALLOWED[top_value] / iterations
    return Outcome(
        f"{ours:.3f} s for the {states:,} information states of 40 cards (at most {allowed:.1f}); "
        f"on eight cards {1000 * small:.1f} ms, against {1000 * peer:.1f} ms for cfr_plus",
        ours / peer,
        ours <= allowed,
        is_cost=True,
    )


def _paulista_slot() -> Outcome:
    """The hand at 0-0, with every call and without hiding. A slot is a hand and a move."""
    tree = public_tree(Parameters(face_down=False))
    passes, cfr, slots = Passes(tree, threads=1), VectorCfr(tree.size), packed_size(tree)

    def iterate() -> int:
        cfr.iterate(passes)
        return 1

    iterate()
    peer = partial(_iterate, solver_for(pyspiel.load_game(EIGHT_CARDS.format(4)), "cfr_plus"))
    rounds = [[1 / rate(work, seconds=1) for work in (iterate, peer)] for _ in range(ROUNDS)]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    return Outcome(
        f"{1e9 * ours / slots:.1f} ns for each of {slots:,} slots; an iteration takes "
        f"{ours / theirs:.0f} of cfr_plus's on eight cards (at most {PAULISTA_RATIO})",
        ours / theirs,
        ours / theirs <= PAULISTA_RATIO,
        is_cost=True,
    )


def _two_threads() -> Outcome:
    """In wall time, so it needs two idle cores."""
    game = pyspiel.load_game(HAND.format(4))
    two, one = (solver_for(game, f"public_cfr(threads={threads})") for threads in (2, 1))

    def pace(solver: Solver) -> float:
        began = time.perf_counter()
        return 60 * _iterate(solver) / (time.perf_counter() - began)

    outcome = compare_rates([(pace(two), pace(one)) for _ in range(ROUNDS)], "iterations", 1.6)
    return with_same_bits(
        replace(outcome, figures=outcome.figures.replace("/s", " a minute")), two, one
    )
