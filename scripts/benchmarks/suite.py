"""The suite's games: peers' CFR+, measuring again, whole calls, and looking ahead."""

import contextlib
import importlib
import importlib.util
import io
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from unittest import mock

import numpy as np
import pyspiel

import skull_spiel
from scripts.benchmarks.harness import (
    ROUNDS,
    Outcome,
    Row,
    Work,
    compare_rates,
    iterating,
    race,
    solver_for,
    timed,
)
from skull_spiel.algorithms.game_access.compiled_game import engine_of
from skull_spiel.algorithms.runtime.batches import view_size
from skull_spiel.games.core.contract import Array

# The peers walk a game in Python, which on larger ones takes too long.
PEER_GAMES = "leduc_poker", "small_skull_roses", "small_truco"
LAST_TRICK = [
    *(f"deal {card}" for card in ("3e", "4c", "7o", "12b", "2o", "5e")),
    "3e",
    "5e",
    "4c",
    "12b",
]


def rows() -> Iterator[Row]:
    for library, make in ("LiteEFG", _lite_efg), ("noregret", _noregret):
        for name in PEER_GAMES:
            yield Row(
                f"suite cfr_plus against {library} on {name}", partial(_peer, library, make, name)
            )
    yield Row("suite a linear policy measured again on medium_skull_roses", measured_again)
    for name in "tiny_mini_tichu", "medium_skull_roses":
        for call in skull_spiel.solve, skull_spiel.experiment:
            yield Row(
                f"suite {call.__name__} against bare iterations on {name}",
                partial(_whole_call, call, name),
            )
    yield Row("lookahead's iterations against dcfr's", _lookahead_iterations)
    yield Row("lookahead on the first round of skull_roses", _first_round)


def _peer(library: str, make: Callable[[pyspiel.Game], Work], name: str) -> Outcome:
    if not importlib.util.find_spec(library):
        return Outcome(f"{library} is not installed")
    game, works = pyspiel.load_game(name), list[Work]()
    walks = (
        timed(lambda: works.append(iterating(game, "cfr_plus"))),
        timed(lambda: works.append(make(game))),
    )
    outcome = race(works[0], works[1], "iterations")
    return replace(
        outcome, figures="{}; walks of {:.1f} and {:.1f} s".format(outcome.figures, *walks)
    )


def _lite_efg(game: pyspiel.Game) -> Work:
    """Its walk writes a file to the home folder, and would keep tensors that it never reads."""
    with (
        contextlib.redirect_stdout(io.StringIO()),
        tempfile.TemporaryDirectory() as home,
        mock.patch.dict(os.environ, HOME=home),
        mock.patch.object(pyspiel.State, "information_state_tensor", lambda *_: []),
    ):
        world = importlib.import_module("LiteEFG").OpenSpielEnv(
            game, traverse_type="Enumerate", regenerate=True
        )
        graph = importlib.import_module("LiteEFG.baselines.CFRplus").graph()
        world.set_graph(graph)

    def iterate() -> int:
        graph.update_graph(world)
        world.update_strategy(graph.current_strategy())
        return 1

    return iterate


def _noregret(game: pyspiel.Game) -> Work:
    library = importlib.import_module("noregret")
    kernel = library.FPKer()
    form = library.to_efg(kernel, library.OpenSpielGame(kernel, str(game)))
    learners = [
        library.CFR_plus(kernel, each)
        for each in (form.row_sequence_form_polytope, form.column_sequence_form_polytope)
    ]
    strategies = [each.output() for each in learners]

    def iterate() -> int:
        for player, learner in enumerate(learners):
            learner.observe(form.utility(player, strategies[1 - player]))
            strategies[player] = learner.output()
        return 1

    return iterate


def measured_again() -> Outcome:
    game, view, spent = pyspiel.load_game("medium_skull_roses"), "information_state", list[float]()
    shape = view_size(engine_of(game), view), game.num_distinct_actions()
    weights = np.random.default_rng(0).normal(size=shape).astype(np.float32)

    def linear(tensors: Array, legal: Array) -> Array:
        began, odds = time.process_time(), np.exp(tensors @ weights) * legal
        odds /= odds.sum(axis=1, keepdims=True)
        spent.append(time.process_time() - began)
        return odds

    measure = partial(
        skull_spiel.exploitability, game, skull_spiel.TensorPolicy(game, linear, view, sparse=True)
    )
    first = timed(measure)
    spent.clear()
    second = timed(measure)
    figures = f"{second:.1f} s, of which {sum(spent):.1f} s in the function, after {first:.1f} s"
    return Outcome(f"{figures}; target a quarter", second / first, second < first / 4, is_cost=True)


def _whole_call(call: Callable[..., object], name: str) -> Outcome:
    """With its walk, its curve and its result. 200 iterations are a short run."""
    game, count = pyspiel.load_game(name), 200
    call("tiny_truco", "dcfr", iterations=1)
    whole, solver = timed(lambda: call(game, "dcfr", iterations=count)), solver_for(game, "dcfr")
    bare = timed(lambda: [solver.advance(1) for _ in range(count)])
    return Outcome(f"{whole:.3g} s against {bare:.3g} s", whole / bare, is_cost=True)


def _lookahead_iterations() -> Outcome:
    """On the last trick of Truco, where a point of lead is worth a twenty-fourth."""

    def worth(leaf: pyspiel.State) -> tuple[float, float]:
        lead = np.subtract(*leaf.to_dict()["score"]) / 24
        return lead, -lead

    state = skull_spiel.replay("truco", LAST_TRICK)
    ahead, part = skull_spiel.lookahead(state), skull_spiel.subgame(state, leaf_value=worth)
    values = np.array([worth(leaf.state) for leaf in ahead.leaves]).T[:, :, None].copy()

    def peer() -> int:
        solver = solver_for(part, "dcfr")
        seconds.append(timed(lambda: solver.advance(200)))
        return solver.iterations

    seconds = list[float]()
    rounds = [
        (200 / timed(lambda: ahead.solve(None, lambda ranges: values)), peer() / seconds[-1])
        for _ in range(ROUNDS + 1)
    ]
    return compare_rates(rounds[1:], "iterations", 0.5)


def _first_round() -> Outcome:
    ahead = skull_spiel.lookahead(skull_spiel.replay("skull_roses", []))
    values = np.random.default_rng(0).uniform(
        -1, 1, ahead.solve(None, np.zeros_like).leaf_ranges.shape
    )
    seconds = min(timed(lambda: ahead.solve(None, lambda ranges: values)) for _ in range(5))
    return Outcome(
        f"200 iterations in {seconds:.3f} s, target 0.1 s", seconds, seconds < 0.1, is_cost=True
    )
