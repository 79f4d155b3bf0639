import itertools
import json
import random
import re
import sys
import warnings

import numpy as np
import pandas as pd
import pyspiel
import pytest
from open_spiel.python.policy import UniformRandomPolicy

import skull_spiel
from skull_spiel.algorithms.reporting.results import as_json
from tests import exact
from tests.support import ROOT, random_states

COLUMNS = ["probability", "value", "value_low", "value_high"]
BID = "tiny_skull_roses", ["rose", "rose", "bid 1"]


def choice_in(name, number):
    """Counted from 0, through a few random games."""
    game = pyspiel.load_game(name)
    states = (state for seed in range(1, 9) for state in random_states(game, seed))
    choices = (each for each in states if each.is_player_node() and len(each.legal_actions()) > 1)
    return next(itertools.islice(choices, number, None))


def assert_exact(state, bot, policy, simulations=4000):
    """Twice the interval's half-width is four standard errors."""
    table = skull_spiel.analyse(state, bot, simulations).table
    chances = policy.action_probabilities(state)
    assert list(table.columns) == COLUMNS
    assert list(table.index) == list(map(state.action_to_string, state.legal_actions()))
    assert list(table.probability) == pytest.approx([chances[a] for a in state.legal_actions()])
    width = table.value_high - table.value_low
    assert (abs(table.value - exact.action_values(state, policy)) < width).all(), table
    game = state.get_game()
    assert width.max() < (game.max_utility() - game.min_utility()) * 4 / simulations**0.5


@pytest.mark.parametrize(
    ("name", "choice"),
    [
        ("tiny_skull_roses", 2),
        ("tiny_skull_roses(players=3,max_rounds=1)", 4),
        ("tiny_truco", 2),
        ("tiny_mini_tichu", 1),
        ("tiny_hanafuda", 0),
        ("tiny_piskvorky", 4),
        ("kuhn_poker(players=3)", 2),
        ("leduc_poker", 1),
    ],
)
def test_values_are_the_exact_ones(name, choice):
    state = choice_in(name, choice)
    policy = exact.Quirky(state.get_game())
    assert_exact(state, policy, policy, 1000 if "poker" in name else 4000)


def test_a_bet_tells_it_something():
    """Player 0 bids only on a rose, so outbidding them wins, and passing loses."""

    class Honest(UniformRandomPolicy):
        def action_probabilities(self, state, player_id=None):
            if state.information_state_string() == "p0 | 0:skull 1:card":
                return {state.string_to_action("rose"): 1.0}
            return super().action_probabilities(state)

    state = skull_spiel.replay(*BID)
    table = skull_spiel.analyse(state, Honest(state.get_game())).table
    assert table.value["bid 2"] > 0.95
    assert table.value["pass"] < -0.95


def test_a_table_a_spec_and_the_default():
    state = skull_spiel.replay(*BID)
    game = state.get_game()
    table = skull_spiel.solve(game, "cfr", iterations=3).policy
    table.save("table.npz")
    assert_exact(state, table, table)
    assert_exact(state, "policy(path=table.npz)", table)
    assert_exact(state, None, UniformRandomPolicy(game))


def test_a_function_of_tensors():
    state = choice_in("tiny_truco", 2)
    game = state.get_game()
    shape = game.observation_tensor_size(), game.num_distinct_actions()
    weights = np.random.default_rng(0).normal(size=shape) / 4

    def function(observation, legal):
        odds = np.exp(observation @ weights) * legal
        return odds / odds.sum(axis=1, keepdims=True)

    policy = skull_spiel.TensorPolicy(game, function)
    assert_exact(state, policy, policy)


def test_a_bot_that_only_steps():
    class Dice(pyspiel.Bot):
        def __init__(self, game, player, seed):
            super().__init__()
            self.policy, self.rng = exact.Quirky(game), random.Random(seed)

        def step(self, state):
            actions, chances = zip(*self.policy.action_probabilities(state).items(), strict=True)
            return self.rng.choices(actions, chances)[0]

    state = skull_spiel.replay(*BID)
    result, policy = skull_spiel.analyse(state, Dice, 500), exact.Quirky(state.get_game())
    table = result.table
    assert result.bot == "Dice"
    assert (abs(table.value - exact.action_values(state, policy)) < 0.2).all()
    expected = list(policy.action_probabilities(state).values())
    assert list(table.probability) == pytest.approx(expected, abs=0.15)


def test_a_game_whose_resampler_reports_nothing(monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    skull_spiel.register_game(str(ROOT / "docs" / "examples" / "kuhn.py"))
    del sys.modules["kuhn"]
    state = skull_spiel.replay("example_kuhn", ["deal J", "deal Q", "bet"])
    assert_exact(state, exact.Quirky(state.get_game()), exact.Quirky(state.get_game()))


@pytest.mark.filterwarnings("ignore:Few samples")
@pytest.mark.parametrize(
    ("name", "bot", "expected"),
    [
        ("skull_roses", None, "skull_equilibrium"),
        ("skull_roses(players=3)", None, "network"),
        ("truco", None, "network"),
        ("truco", "truco_markov", "truco_markov"),
        ("truco(players=4)", None, "random"),
        ("mini_tichu", None, "network"),
        ("hanafuda", None, "network"),
        ("hanafuda", "greedy", "greedy"),
        (
            "tiny_truco",
            "mcts(simulations=5,peek=true)",
            "mcts(simulations=5,peek=true) [sees hidden cards]",
        ),
        ("koi_koi", None, "network"),
        ("leduc_poker", None, "random"),
    ],
)
def test_hidden_cards_never_change_the_answer(name, bot, expected):
    state, sampler = choice_in(name, 2), random.Random(0).random
    twins = (state.resample_from_infostate(state.current_player(), sampler) for _ in range(100))
    twin = next(each for each in twins if each.history() != state.history())
    first, second = (skull_spiel.analyse(each, bot, 3, seed=5) for each in (state, twin))
    pd.testing.assert_frame_equal(first.table, second.table, check_exact=True)
    assert first.bot == expected
    assert expected in str(first)
    assert first.table.probability.sum() == pytest.approx(1)


def test_it_warns_when_few_samples_carry_the_weight():
    with pytest.warns(RuntimeWarning, match="Few samples carry the weight"):
        late = skull_spiel.analyse(choice_in("mini_tichu", 25), simulations=100)
    assert late.effective_simulations < 30
    assert "Few samples" in str(late)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert skull_spiel.analyse(choice_in("mini_tichu", 0), None, 5).effective_simulations == 5


@pytest.mark.slow
def test_by_default_it_goes_on_until_the_simulations_are_enough():
    rounds = "0 0 0 10 6 7 0 0 0 9 2 10 6 5 0 1 1 9 10 4 0 0 1 0 11 7 0 1 0 0 8 2 2 3 0 1 0 10 7 1"
    moves = f"{rounds} 0 1 0 10 7 0 1 0 9 3 0 0 1 9 10 3"
    state = skull_spiel.replay("skull_roses(players=3)", map(int, moves.split()))
    found = skull_spiel.analyse(state)
    assert found.effective_simulations >= 100 and found.simulations > 10_000


@pytest.mark.slow
def test_going_on_has_a_limit(monkeypatch):
    monkeypatch.setattr("skull_spiel.algorithms.evaluation.action_analysis.QUICK_NODES", 5000)
    state = choice_in("mini_tichu", 8)
    enough = skull_spiel.analyse(state)
    assert (enough.stopped_by, enough.effective_simulations >= 100) == ("simulations", True)
    monkeypatch.setattr("skull_spiel.algorithms.evaluation.action_analysis.MOST_WORK", 2)
    with pytest.warns(RuntimeWarning, match="Few samples"):
        assert skull_spiel.analyse(state).stopped_by == "work"


@pytest.mark.parametrize(
    ("game", "moves", "block"),
    [
        ("piskvorky", "e5 i9 a9 b8 c8 h8 b6 g7", "f6"),
        ("piskvorky(surface=plane,rows=5,cols=5,line=3,players=3)", "e5 a1 c4 e2 b1 a4", "c1"),
    ],
)
def test_where_nothing_is_hidden_a_search_sees_the_block(game, moves, block):
    found = skull_spiel.analyse(skull_spiel.replay(game, moves.split()), simulations=500)
    assert found.best == [block] and found.table.probability[block] == 1


def test_a_search_proves_the_values_of_a_small_game():
    state = skull_spiel.replay("tiny_piskvorky(surface=plane)", ["a1"])
    found = skull_spiel.analyse(state)
    assert (found.stopped_by, found.best) == ("proof", ["b2"])
    assert found.table.value.drop("b2").tolist() == [-1] * 7
    assert found.table.loc["b2"].tolist() == [1, 0, 0, 0]


def test_a_search_keeps_to_its_time():
    state = skull_spiel.replay("piskvorky", ["e5"])
    assert skull_spiel.analyse(state, seconds=0.05).stopped_by == "seconds"


def test_close_moves_are_marked_and_zero_has_no_sign():
    found = skull_spiel.analyse(skull_spiel.replay(*BID), simulations=3)
    assert found.best == ["pass", "bid 2"] and "too close to call" in str(found)
    found.table.loc[:, COLUMNS[1:]] = -1e-4
    assert "0.00" in str(found) and not re.search(r"-0\.0", str(found) + found._repr_html_())
    sure = skull_spiel.analyse(skull_spiel.replay("kuhn_poker", [0, 2, 1]))
    assert sure.best == ["Bet"] and "too close" not in str(sure)


def test_a_bot_that_follows_the_game_needs_restart_at():
    class Follower(pyspiel.Bot):
        def __init__(self, game, player, seed):
            super().__init__()

        def inform_action(self, state, player, action):
            pass

    class Restarter(Follower):
        def restart_at(self, state):
            self.history = state.history()

        def step(self, state):
            return int(self.history == state.history())

    state = skull_spiel.replay("kuhn_poker", [0, 1, 0])
    with pytest.raises(ValueError, match="Follower follows the game by inform_action"):
        skull_spiel.analyse(state, Follower)
    assert skull_spiel.analyse(state, Restarter, 5).table.probability.tolist() == [0, 1]


@pytest.mark.parametrize("bot", ["ismcts", "network_search"])
def test_no_search_sees_the_cards_that_start_at_fixes(bot):
    history = ";".join(map(str, choice_in("truco", 0).history()))
    with pytest.raises(ValueError, match=f"{bot} plays .*not start_at"):
        skull_spiel.make_bot(bot, f"start_at(game=truco(),history={history})", 0)


def test_limits_and_seeds():
    state = skull_spiel.replay(*BID)
    counted = skull_spiel.analyse(state, simulations=1e2, seconds=1000)
    assert (counted.simulations, counted.stopped_by) == (100, "simulations")
    assert counted.table.equals(skull_spiel.analyse(state, simulations=100).table)
    assert not counted.table.equals(skull_spiel.analyse(state, simulations=100, seed=1).table)
    assert skull_spiel.analyse(state, seconds=0.01).stopped_by == "seconds"


def test_ctrl_c_keeps_the_work():
    state, calls = skull_spiel.replay(*BID), []

    def function(observation, legal):
        calls.append(len(legal))
        if sum(calls) > 500:
            raise KeyboardInterrupt
        return legal / legal.sum(axis=1, keepdims=True)

    with pytest.warns(RuntimeWarning, match="analyse was stopped"):
        result = skull_spiel.analyse(state, skull_spiel.TensorPolicy(BID[0], function), 10**6)
    assert result.stopped_by == "interrupt"
    assert 1 < result.simulations < 500


def test_the_result_shows_itself():
    def hostile(game, player, seed):
        return skull_spiel.make_bot("random", game, player, seed)

    hostile.__name__ = "<b>"
    state = skull_spiel.replay(*BID)
    assert "&lt;b&gt;" in skull_spiel.analyse(state, hostile, 2)._repr_html_()
    result = skull_spiel.analyse(state, simulations=2)
    assert "player 1 to act, and all play as random" in repr(result)
    assert json.loads(as_json(result.to_dict()))["table"][0]["action"] == "pass"


@pytest.mark.parametrize(
    ("game", "actions", "options", "cause"),
    [
        ("truco", [], {}, "chance is, so add its moves"),
        ("kuhn_poker", [0, 1, 0, 0], {}, "the game is over"),
        ("start_at(game=kuhn_poker(),history=1;0;0;1)", [], {}, "fixes the hidden cards"),
        ("misere(game=start_at(game=kuhn_poker(),history=1;0))", [], {}, "fixes the hidden cards"),
        ("matrix_rps", [], {}, "not a sequential game"),
        (*BID, {"simulations": 0}, "simulations must be a whole number"),
        (*BID, {"seconds": -1}, "seconds must be a positive number"),
        (*BID, {"bot": "netwrok"}, "Did you mean network"),
        (*BID, {"bot": "greedy"}, "greedy plays hanafuda"),
    ],
)
def test_mistakes_are_named(game, actions, options, cause):
    with pytest.raises(ValueError, match=cause):
        skull_spiel.analyse(skull_spiel.replay(game, actions), **options)


def test_it_takes_only_a_state():
    with pytest.raises(TypeError, match="replay"):
        skull_spiel.analyse("truco")


def test_a_large_game_of_openspiels_is_refused(monkeypatch):
    monkeypatch.setattr("skull_spiel.algorithms.game_access.limits.QUICK", 2000)
    with pytest.raises(ValueError, match="listing every history that fits"):
        skull_spiel.analyse(choice_in("hearts", 0))


@pytest.mark.parametrize(
    ("game", "hides"),
    [
        ("start_at(game=kuhn_poker(),history=0;1)", True),
        ("misere(game=start_at(game=kuhn_poker(),history=0;1))", True),
        ("start_at(game=tic_tac_toe(),history=0;1;2;3;4)", False),
        ("kuhn_poker", False),
    ],
)
def test_solving_from_a_state_says_that_its_secrets_are_known(game, hides):
    solution = skull_spiel.solve(game, iterations=1)
    assert ("as known to every player" in str(solution)) == hides
    assert ("use subgame(state)" in solution.to_dict().get("note", "")) == hides
