"""Each update rule, against OpenSpiel's version or the linear program's value."""

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import (
    cfr,
    discounted_cfr,
    exploitability,
    fictitious_play,
    mmd_dilated,
)

import skull_spiel
from skull_spiel.algorithms.solvers import linear_program, passes
from skull_spiel.algorithms.trees import blocks


def stepped(solver, iterations, method="evaluate_and_update_policy"):
    for _ in range(iterations):
        getattr(solver, method)()
    return solver


def assert_same(game, ours, theirs):
    form = skull_spiel.sequence_form(game)
    found, expected = (np.concatenate(form.strategies(each)) for each in (ours, theirs))
    assert found == pytest.approx(expected, abs=1e-9)


def simultaneous(plus):
    return lambda game: cfr._CFRSolver(
        game, alternating_updates=False, linear_averaging=plus, regret_matching_plus=plus
    )


@pytest.mark.parametrize("name", ["kuhn_poker", "kuhn_poker(players=3)"])
@pytest.mark.parametrize(
    ("spec", "peer"),
    [
        ("linear_cfr", discounted_cfr.LCFRSolver),
        ("cfr(alternating=false)", simultaneous(plus=False)),
        ("cfr_plus(alternating=false)", simultaneous(plus=True)),
    ],
)
def test_regret_rules_follow_openspiels(name, spec, peer):
    game = pyspiel.load_game(name)
    ours, theirs = stepped(skull_spiel.make_solver(spec, game), 7), stepped(peer(game), 7)
    assert_same(game, ours.average_policy(), theirs.average_policy())
    assert_same(game, ours.current_policy(), theirs.current_policy())


@pytest.mark.parametrize(
    ("spec", "alpha", "gamma", "prediction"), [("dcfr_plus", 1.5, 4, 0), ("pdcfr_plus", 2.3, 5, 1)]
)
def test_the_discounted_plus_rules_are_the_papers_formulas(spec, alpha, gamma, prediction):
    form = skull_spiel.sequence_form("leduc_poker")
    regrets, totals = ([np.zeros(size) for size in form.sizes] for _ in range(2))
    strategies = [form.strategy(p, regrets[p]) for p in range(2)]
    for t in range(1, 6):
        before, after = (each**alpha / (each**alpha + 1) for each in (t - 1, t))
        for p in range(2):
            totals[p] = totals[p] * ((t - 1) / t) ** gamma + form.reach(p, strategies[p])
            immediate = form.regrets(p, strategies).round(14)
            regrets[p] = np.maximum(regrets[p] * before + immediate, 0)
            strategies[p] = form.strategy(p, regrets[p] * after + prediction * immediate)
    expected = form.exploitability([form.strategy(p, totals[p]) for p in range(2)])
    found = skull_spiel.solve(form.game, spec, iterations=5).exploitability
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("spec", ["sapcfr_plus", "hs_dcfr(horizon=5)", "hs_pcfr_plus(horizon=5)"])
def test_the_recent_rules_are_the_papers_formulas(spec):
    form = skull_spiel.sequence_form("leduc_poker")
    regrets, totals = ([np.zeros(size) for size in form.sizes] for _ in range(2))
    strategies = [form.strategy(p, regrets[p]) for p in range(2)]
    for t in range(1, 9):
        share = min(t / 5, 1)
        alpha, beta, gamma = 1 + 3 * share, -1 - 2 * share, 30 - 5 * share
        gamma, prediction = (2, 1 / 3) if spec == "sapcfr_plus" else (gamma, 1)
        for p in range(2):
            totals[p] = (totals[p] + form.reach(p, strategies[p])) * (t / (t + 1)) ** gamma
            immediate = form.regrets(p, strategies).round(14)
            regrets[p] += immediate
            if spec.startswith("hs_dcfr"):
                power = float(t) ** np.where(regrets[p] > 0, alpha, beta)
                regrets[p] *= power / (power + 1)
                strategies[p] = form.strategy(p, regrets[p])
            else:
                regrets[p] = np.maximum(regrets[p], 0)
                strategies[p] = form.strategy(p, regrets[p] + prediction * immediate)
    expected = form.exploitability([form.strategy(p, totals[p]) for p in range(2)])
    found = skull_spiel.solve(form.game, spec, iterations=8).exploitability
    assert found == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("kuhn_poker", {"alpha": 0.1}),
        ("kuhn_poker", {"alpha": 0, "stepsize": 2}),
        ("skull_roses(roses=1,wins=1,max_rounds=1)", {"alpha": 0.05, "stepsize": 0.5}),
    ],
)
def test_mmd_follows_openspiels(name, options):
    game, settings = pyspiel.load_game(name), ",".join(f"{k}={v}" for k, v in options.items())
    theirs = stepped(mmd_dilated.MMDDilatedEnt(game, **options), 6, "update_sequences")
    ours = stepped(skull_spiel.make_solver(f"mmd({settings})", game), 6)
    assert_same(game, ours.average_policy(), theirs.get_avg_policies())
    assert_same(game, ours.current_policy(), theirs.get_policies())
    last = skull_spiel.solve(game, f"mmd({settings},last_iterate=true)", iterations=6)
    assert_same(game, last.policy, theirs.get_policies())


def random_matrix_game():
    payoffs = np.random.default_rng(0).random((5, 6))
    return pyspiel.convert_to_turn_based(pyspiel.create_matrix_game(payoffs, -payoffs))


# In two-player Kuhn poker the best responses tie, and rounding errors choose among them.
@pytest.mark.parametrize("game", [random_matrix_game(), pyspiel.load_game("kuhn_poker(players=3)")])
def test_fictitious_play_follows_openspiels(game):
    theirs = stepped(fictitious_play.XFPSolver(game), 4, "iteration")
    ours = skull_spiel.solve(game, "fictitious_play", iterations=4)
    assert_same(game, ours.policy, theirs.average_policy())


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("kuhn_poker", -1 / 18),
        ("leduc_poker", -0.085606424),
        ("tiny_skull_roses", 19 / 194),
        ("tiny_mini_tichu", 416 / 7),
        ("turn_based_simultaneous_game(game=matrix_rps())", 0),
    ],
)
def test_the_linear_program_is_exact(name, value):
    solution = skull_spiel.solve(name, "lp", iterations=5)
    assert (solution.stopped_by, solution.iterations) == ("finished", 1)
    assert solution.value[0] == pytest.approx(value, abs=1e-8)
    assert solution.exploitability < 1e-9


def test_the_linear_program_keeps_to_its_limits(monkeypatch):
    with pytest.raises(ValueError, match=r"lp did not solve .* in 0\.05 seconds"):
        skull_spiel.solve("tiny_truco", "lp", seconds=0.05)
    for name in ("kuhn_poker(players=3)", "tiny_hanabi"):
        with pytest.raises(ValueError, match="two-player zero-sum"):
            skull_spiel.solve(name, "lp")
    monkeypatch.setattr(linear_program, "MAX_SEQUENCES", 10)
    with pytest.raises(ValueError, match="too large for lp"):
        skull_spiel.solve("kuhn_poker", "lp")


@pytest.mark.parametrize("name", ["kuhn_poker", "tiny_hanafuda"])
@pytest.mark.parametrize(
    "spec", ["dcfr_plus", "pdcfr_plus", "pdcfr_plus(alternating=false)", "fictitious_play", "mmd"]
)
def test_they_approach_the_linear_programs_value(name, spec):
    solution = skull_spiel.solve(name, spec, target=0.01, iterations=20_000)
    assert solution.stopped_by == "target"
    assert solution.value[0] == pytest.approx(skull_spiel.solve(name, "lp").value[0], abs=0.02)


@pytest.mark.parametrize("spec", ["pdcfr_plus", "mmd(alpha=0.1)", "fictitious_play"])
def test_a_resumed_run_equals_an_unbroken_one(spec):
    skull_spiel.solve("leduc_poker", spec, iterations=5, checkpoint="run.npz")
    resumed = skull_spiel.solve("leduc_poker", iterations=9, checkpoint="run.npz")
    unbroken = skull_spiel.solve("leduc_poker", spec, iterations=9)
    assert np.array_equal(resumed.policy.rows.probabilities, unbroken.policy.rows.probabilities)


@pytest.mark.parametrize("alternating", ["true", "false"])
@pytest.mark.parametrize("name", ["leduc_poker", "tiny_skull_roses", "kuhn_poker(players=3)"])
def test_parts_change_only_the_rounding_and_threads_not_a_bit(name, alternating, monkeypatch):
    def solved(threads):
        spec = f"cfr_plus(alternating={alternating},threads={threads})"
        return skull_spiel.solve(name, spec, iterations=6)

    whole = solved(1)
    monkeypatch.setattr(blocks, "PART_SEQUENCES", 5)
    monkeypatch.setattr(blocks, "MAX_WIDTH", 2)
    monkeypatch.setattr(passes, "WORTH_THREADS", 0)
    one, three = solved(1), solved(3)
    assert one.policy.rows.probabilities == pytest.approx(whole.policy.rows.probabilities)
    assert np.array_equal(three.policy.rows.probabilities, one.policy.rows.probabilities)
    assert list(three.curve.exploitability) == list(one.curve.exploitability)


@pytest.mark.parametrize("name", ["tiny_skull_roses", "tiny_mini_tichu"])
def test_no_two_parts_below_the_trunk_write_to_one_place(name, monkeypatch):
    monkeypatch.setattr(blocks, "PART_SEQUENCES", 20)
    layout = blocks.lay_out(skull_spiel.sequence_form(name)._tree)
    arrays, written = layout.blocks, []
    for part in (part for own in layout.parts for part in own[:-1]):
        first, last = arrays.first_payoff[arrays.first_run[part : part + 2]]
        places = set(arrays.sequences[0, first:last].tolist())
        shapes = arrays.shapes[arrays.first_block[part] : arrays.first_block[part + 1]]
        for start, infostate, width, actions in shapes.tolist():
            places |= set(range(start, start + width * actions))
            places |= set(arrays.parents[infostate : infostate + width].tolist())
        written += places - {0}
    assert min(map(len, layout.parts)) > 10
    assert len(written) == len(set(written))


@pytest.mark.parametrize("spec", ["cfr_plus", "mmd", "fictitious_play"])
@pytest.mark.parametrize(
    "name",
    [
        "cliff_walking(height=3,width=3,horizon=3)",  # one player
        "nim(pile_sizes=1)",  # no choice at all
        "nim(pile_sizes=2)",  # none for the second player
    ],
)
def test_odd_trees(name, spec):
    solution = skull_spiel.solve(name, spec, iterations=300)
    game, tabular = solution.game, solution.policy.to_tabular()
    expected = exploitability.nash_conv(game, tabular) / game.num_players()
    assert solution.exploitability == pytest.approx(expected)
    assert expected <= skull_spiel.exploitability(game, pyspiel.UniformPolicy()) / 20


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("cfr_plus(threads=0)", "threads must be from 1"),
        ("pdcfr_plus(gamma=nan)", "gamma must be from 0"),
        ("hs_dcfr(gamma=2)", "gamma must be from 5"),
        ("mmd(alpha=0)", "unless it is 0 with a stepsize"),
        ("mmd(alpha=-1,stepsize=1)", "must be a positive number"),
        ("mmd(stepsize=big)", "stepsize must be a positive number"),
    ],
)
def test_bad_options_are_refused(spec, cause):
    with pytest.raises(ValueError, match=cause):
        skull_spiel.make_solver(spec, "kuhn_poker")
