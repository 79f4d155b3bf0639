"""`make_solver`, callbacks, and reading a solution."""

import pickle

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import cfr

import skull_spiel

SMALL = "skull_roses(roses=1,wins=1,max_rounds=1)"


def stepped(solver, iterations):
    for _ in range(iterations):
        solver.evaluate_and_update_policy()
    return solver


def test_it_stands_in_for_openspiels_solver():
    game = pyspiel.load_game("kuhn_poker")
    ours = stepped(skull_spiel.make_solver("cfr_plus", game), 9)
    theirs, root = stepped(pyspiel.CFRPlusSolver(game), 9), game.new_initial_state()
    for method in "average_policy", "tabular_average_policy", "current_policy":
        policy, expected = getattr(ours, method)(), getattr(theirs, method)()
        for ask in (
            lambda each: pyspiel.exploitability(game, each),
            lambda each: pyspiel.nash_conv(game, each),
            lambda each: skull_spiel.exploitability(game, each),
            lambda each: pyspiel.expected_returns(root, each, -1, True),
            lambda each: each.action_probabilities("1pb"),
            lambda each: each.action_probabilities(root.child(0).child(1)),
        ):
            assert ask(pickle.loads(pickle.dumps(policy))) == pytest.approx(ask(expected))


@pytest.mark.parametrize(
    "spec", ["outcome_mccfr(key=observation)", "external_mccfr", "lp", "belief", "openspiel_cfr"]
)
def test_every_kind_of_solver_steps_as_it_solves(spec):
    solver = stepped(skull_spiel.make_solver(spec, SMALL, seed=3), 4)
    expected = skull_spiel.solve(SMALL, spec, iterations=4, seed=3).exploitability
    policy = solver.average_policy()
    assert solver.iterations == 4
    assert pyspiel.exploitability(solver.game, policy) == pytest.approx(expected, abs=1e-6)
    policy.save("policy.npz")
    loaded = skull_spiel.load_policy("policy.npz")
    assert skull_spiel.exploitability(SMALL, loaded) == pytest.approx(expected, abs=1e-6)
    assert skull_spiel.match(SMALL, [policy, "random"], games=4).games == 4


def test_regrets_are_openspiels():
    game = pyspiel.load_game("kuhn_poker")
    table = stepped(skull_spiel.make_solver("cfr", game), 5).regrets().droplevel("player")
    nodes = stepped(cfr.CFRSolver(game), 5)._info_state_nodes
    assert sorted(table.index) == sorted(nodes)
    for string, node in nodes.items():
        assert list(table.loc[string]) == pytest.approx([node.cumulative_regret[a] for a in (0, 1)])
    with pytest.raises(ValueError, match="lp has no regrets"):
        skull_spiel.make_solver("lp", game).regrets()


@pytest.mark.parametrize(
    ("game", "spec"), [(SMALL, "dcfr"), (SMALL, "external_mccfr"), ("skull_roses", "outcome_mccfr")]
)
def test_the_current_policy_matches_the_regrets(game, spec):
    solver = stepped(skull_spiel.make_solver(spec, game), 100)
    gains = solver.regrets(depth=3).clip(lower=0)
    assert gains.max().max() > 0
    gains = gains.add(gains.sum(axis=1) == 0, axis=0)
    expected = gains.div(gains.sum(axis=1), axis=0).to_numpy(float)
    assert solver.current_policy().table(depth=3).to_numpy() == pytest.approx(expected, nan_ok=True)


def test_a_callback_sees_each_point_and_may_stop_the_run():
    seen = []

    def watch(point):
        again = skull_spiel.exploitability("kuhn_poker", point.solver.average_policy())
        seen.append((point.iterations, point.seconds, again))

    solution = skull_spiel.solve("kuhn_poker", iterations=30, callback=watch)
    assert seen == list(solution.curve.itertuples(index=False, name=None))

    def stop(point):
        if point.iterations >= 4:
            raise StopIteration

    solution = skull_spiel.solve("kuhn_poker", iterations=30, callback=stop)
    assert (solution.iterations, solution.stopped_by) == (4, "callback")


def test_a_callback_that_fails_or_would_never_be_called_is_an_error():
    with pytest.raises(ZeroDivisionError):
        skull_spiel.solve("kuhn_poker", callback=lambda at: 1 / (3 - at.iterations), checkpoint="a")
    assert np.load("a")["iterations"] == [3]
    with pytest.raises(ValueError, match="no points for a callback"):
        skull_spiel.solve("skull_roses", "outcome_mccfr", callback=print)


def test_a_table_gives_the_opening_of_a_large_game_by_reach():
    policy = skull_spiel.make_bot("skull_equilibrium", "skull_roses", 0).policy
    table, root = policy.table(reach=True, depth=3), policy.game.new_initial_state()
    assert len(table) == 1 + 1 + 2
    assert table.reach.is_monotonic_decreasing
    rose = policy.action_probabilities(root)[0]
    assert table.reach[0, "p0 | 0:rose 1:card"] == pytest.approx(rose)
    for options, cause in [
        ({}, "Use depth="),
        ({"depth": 2, "values": True}, "without values"),
        ({"depth": 40}, "a smaller depth"),
        ({"depth": 0}, "depth must be"),
    ]:
        with pytest.raises(ValueError, match=cause):
            policy.table(**options)


def test_a_depth_cuts_rows_and_not_values():
    policy = skull_spiel.solve("kuhn_poker", "lp").policy
    whole, opening = (policy.table(reach=True, values=True, depth=each) for each in (None, 1))
    assert opening.equals(whole.loc[opening.index])
    best = opening[["value of Pass", "value of Bet"]].max(axis=1)
    assert (opening.reach * best).sum() == pytest.approx(-1 / 18)


@pytest.mark.parametrize(
    ("game", "named"),
    [
        ("skull_roses", {"belief", "skull_equilibrium", "ppo"}),
        ("skull_roses(roses=2)", {"belief", "ppo"}),
        ("skull_roses(players=3)", {"ppo"}),
    ],
)
def test_a_weak_sampler_names_what_does_better(game, named):
    words = str(skull_spiel.solve(game, key="observation", iterations=10)).split()
    assert {"belief", "skull_equilibrium", "ppo"}.intersection(words) == named
