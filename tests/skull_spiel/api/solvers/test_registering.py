"""A user's own solver, and specs."""

import gc
import os

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import cfr, discounted_cfr, exploitability

import skull_spiel
from skull_spiel.api.shipped import SOLVERS
from skull_spiel.system import memory
from tests.support import run_code

pytestmark = pytest.mark.usefixtures("forget_solvers")


class Drifting:
    """Moves from the uniform policy towards the first action. It has every optional part."""

    def __init__(self, game, seed, rate=0.1, label="", device="cpu"):
        self.policy, self.rate = cfr.CFRSolver(game).average_policy(), rate

    def evaluate_and_update_policy(self):
        table = self.policy.action_probability_array
        table += self.rate * (np.array([1, 0]) - table)

    def average_policy(self):
        return self.policy

    def arrays(self):
        return {"table": self.policy.action_probability_array}

    def restore(self, saved):
        self.policy.action_probability_array = saved["table"]

    def bounds(self):
        return -2, 2


@pytest.mark.parametrize("peer", [pyspiel.CFRPlusSolver, cfr.CFRPlusSolver])
def test_openspiels_solvers_join_as_they_are(peer):
    skull_spiel.register_solver("mine", lambda game, seed: peer(game))
    mine, ours = (skull_spiel.solve("kuhn_poker", name, target=0.01) for name in ("mine", None))
    gc.collect()
    assert (mine.algorithm, mine.stopped_by, mine.iterations) == ("mine", "target", ours.iterations)
    assert list(mine.curve.exploitability) == pytest.approx(list(ours.curve.exploitability))
    mine.save("mine.npz")
    loaded = skull_spiel.load_policy("mine.npz")
    assert skull_spiel.exploitability("kuhn_poker", loaded) == pytest.approx(ours.exploitability)
    with pytest.raises(ValueError, match=r"takes no checkpoint.*arrays\(\)"):
        skull_spiel.solve("kuhn_poker", "mine", checkpoint="run.npz")


def test_a_checkpoint_remembers_the_spec():
    skull_spiel.register_solver("drift", Drifting)
    spec = 'drift(rate=0.25,label="a,b=c")'
    typed = "Drift(label='a,b=c', rate=.25)"
    skull_spiel.solve("kuhn_poker", typed, iterations=2, checkpoint="run.npz")
    resumed = skull_spiel.solve("kuhn_poker", iterations=3, checkpoint="run.npz")
    assert (resumed.algorithm, resumed.bounds) == (spec, (-2, 2))
    opening = skull_spiel.replay("kuhn_poker", [0, 1])
    assert resumed.policy.action_probabilities(opening)[1] == 0.5 * 0.75**3
    elsewhere = spec.replace(")", ",device=cuda)")
    assert skull_spiel.solve("kuhn_poker", elsewhere, iterations=4, checkpoint="run.npz").bounds
    with pytest.raises(ValueError, match=r"checkpoint of .*rate=0\.25"):
        skull_spiel.solve("kuhn_poker", "drift", iterations=5, checkpoint="run.npz")


def test_a_policy_of_the_solvers_own_kind_is_kept_and_sampled():
    class OwnKind(Drifting):
        can_measure = False

        def average_policy(self):
            self.policy.save = os.mkdir
            return self.policy

    skull_spiel.register_solver("own", OwnKind)
    solution = skull_spiel.solve("kuhn_poker", "own(rate=0)", iterations=1)
    assert solution.exploitability is None
    assert solution.value[0] == pytest.approx(1 / 8, abs=0.04)  # that of uniform play
    solution.save("there")
    assert os.listdir() == ["there"]


def test_a_solver_that_knows_no_memory_limit_is_held_to_one(monkeypatch):
    class Hoarding(Drifting):
        def evaluate_and_update_policy(self):
            hoard.append(40_000_000)

    hoard = [300_000_000]
    monkeypatch.setattr(memory, "used_bytes", lambda: sum(hoard))
    skull_spiel.register_solver("hoard", Hoarding)
    with pytest.warns(RuntimeWarning, match="stopped by memory"):
        solution = skull_spiel.solve("kuhn_poker", "hoard", iterations=20, memory_mb=60)
    assert (solution.iterations, solution.exploitability) == (2, pytest.approx(11 / 24))


def test_bad_solvers_are_refused():
    with pytest.raises(ValueError, match="ships with"):
        skull_spiel.register_solver("cfr_plus", Drifting)
    with pytest.raises(TypeError, match=r"must take \(game, seed\)"):
        skull_spiel.register_solver("mine", cfr.CFRSolver)
    skull_spiel.register_solver("mine", lambda game, seed: game)
    with pytest.raises(TypeError, match="needs evaluate_and_update_policy"):
        skull_spiel.solve("kuhn_poker", "mine")


@pytest.mark.parametrize(
    ("spec", "more", "cause"),
    [
        ("dcfr(alfa=2)", {}, r"Did you mean dcfr\(alpha=2\)"),
        ("dcfr(gamma=1000)", {}, "gamma must be from 0 to 30"),
        ("dcfr(beta=nan)", {}, "must be numbers"),
        ("cfr(memory_mb=lots)", {}, "memory_mb must be a positive number"),
        ("cfr(memory_mb=50)", {"memory_mb": 60}, "memory_mb is given twice"),
        ("outcome_mccfr(key=hunch)", {}, "key must be one of"),
    ],
)
def test_bad_options_are_refused_by_name(spec, more, cause):
    with pytest.raises(ValueError, match=cause):
        skull_spiel.solve("tiny_skull_roses", spec, **more)


def test_dcfr_follows_openspiels_with_other_exponents():
    game = pyspiel.load_game("kuhn_poker")
    peer = discounted_cfr.DCFRSolver(game, alpha=2, beta=0.5, gamma=3)
    for _ in range(20):
        peer.evaluate_and_update_policy()
    found = skull_spiel.solve(game, "dcfr(gamma=3,alpha=2,beta=0.5)", iterations=2e1)
    assert found.algorithm == "dcfr(alpha=2.0,beta=0.5,gamma=3.0)"
    expected = exploitability.exploitability(game, peer.average_policy())
    assert found.exploitability == pytest.approx(expected)


@pytest.mark.parametrize("name", ["cfr_plus", "outcome_mccfr", "belief", "openspiel_cfr"])
def test_our_solvers_have_openspiels_methods(name):
    game = pyspiel.load_game("skull_roses(roses=1,wins=1,max_rounds=1)")
    solver = SOLVERS[name](game, 0)
    for _ in range(3):
        solver.evaluate_and_update_policy()
    expected = skull_spiel.solve(game, name, iterations=3).exploitability
    found = skull_spiel.exploitability(game, solver.average_policy())
    assert found == pytest.approx(expected, abs=1e-6)


def test_solve_imports_no_slow_library():
    code = """
        import sys, skull_spiel
        skull_spiel.solve("tiny_skull_roses", iterations=1)
        print(*sys.modules)
    """
    imported = set(run_code(code).stdout.split())
    assert "skull_spiel.algorithms.solvers.cfr" in imported
    slow = {"torch", "matplotlib", "scipy.optimize", "scipy.stats", "ipywidgets"}
    assert not imported & slow
