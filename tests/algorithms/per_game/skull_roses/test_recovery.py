"""How a strategy from `belief` plays on after a move that none of its plans makes."""

import itertools
import random

import numpy as np
import pyspiel
import pytest

import skull_spiel
from skull_spiel.algorithms.per_game.skull_roses import policy as belief_policy
from skull_spiel.algorithms.per_game.skull_roses.equilibrium import shipped_policy
from skull_spiel.algorithms.per_game.skull_roses.guarantees import floors_of
from skull_spiel.algorithms.per_game.skull_roses.rounds import rounds_of
from skull_spiel.algorithms.policies.listing import choices

SMALL = [
    "tiny_skull_roses",
    "skull_roses(roses=1,wins=2,max_rounds=2)",
    pytest.param("skull_roses(roses=1,wins=2,max_rounds=3)", marks=pytest.mark.slow),
]


def returns_after_random_moves(game):
    """A seat's first moves are random. It then plays the strategy, a best response or at random.

    These are its exact returns against the strategy, averaged over seats and one to four moves.
    """
    policy = skull_spiel.solve(game, "belief").policy
    uniform = pyspiel.UniformRandomPolicy(game).policy_table()
    solved, earlier, returns = dict(uniform), [{}, {}], []
    for state in choices(game):
        player, known = state.current_player(), state.information_state_string()
        solved[known] = list(policy.action_probabilities(state).items())
        earlier[player][known] = sum(move.player == player for move in state.full_history())
    for seat, count in itertools.product(range(2), range(1, 5)):
        best = pyspiel.TabularBestResponse(game, seat, solved).get_best_response_policy()
        for later in (solved, best.policy_table(), uniform):
            own = {
                known: (uniform if moves < count else later)[known]
                for known, moves in earlier[seat].items()
            }
            both = pyspiel.TabularPolicy(solved | own)
            returns.append(pyspiel.expected_returns(game.new_initial_state(), both, -1, True)[seat])
    return np.reshape(returns, (-1, 3)).mean(axis=0)


@pytest.mark.parametrize("name", SMALL)
def test_play_after_random_moves_is_close_to_a_best_response(name):
    own, best, at_random = returns_after_random_moves(pyspiel.load_game(name))
    assert best - own < (best - at_random) / 10


def chances_after(moves):
    return shipped_policy().action_probabilities(skull_spiel.replay("skull_roses", moves))


def is_on_plan(moves):
    lines = [skull_spiel.replay("skull_roses", moves[:count]) for count in range(len(moves) + 1)]
    return all(
        shipped_policy().action_probabilities(before)[after.history()[-1]]
        for before, after in itertools.pairwise(lines)
    )


@pytest.mark.parametrize(
    "stray",
    [
        ["rose", "rose", "rose", "rose", "rose", "rose", "bid 1", "pass"],
        ["skull", "rose", "rose", "skull", "bid 1", "pass"],
    ],
)
def test_where_nothing_is_secret_both_take_up_the_certified_plan(stray):
    usual = ["rose", "skull", "bid 1", "pass"]
    assert is_on_plan(usual)
    assert not is_on_plan(stray)
    for later in ([], ["rose"], ["skull", "rose"], ["rose", "rose", "bid 1"]):
        assert chances_after(stray + later) == pytest.approx(chances_after(usual + later))


def test_it_remembers_that_the_opponents_last_card_is_the_skull():
    stray = ["rose", "skull", "rose", "bid 2", "pass", "discard rose"]
    bluff = ["skull", "rose", "bid 2", "discard rose"]
    shown = ["skull", "rose", "bid 1", "bid 2", "flip 1", "lose rose"]
    state = skull_spiel.replay("skull_roses", [*stray, *bluff, *bluff, *shown, "rose", "skull"])
    assert not is_on_plan(stray[:3])
    assert shipped_policy().action_probabilities(state)[state.string_to_action("bid 2")] == 0


def test_a_second_card_leaves_a_later_position_its_worth():
    usual = ["rose", "skull", "bid 1", "bid 2", "discard rose", "rose"]
    stray = ["rose", "skull", "rose", "bid 2", "pass", "discard rose", "rose"]
    found = [
        skull_spiel.analyse(skull_spiel.replay("skull_roses", moves), simulations=2000)
        for moves in (usual, stray)
    ]
    assert found[1].table.value.max() == pytest.approx(found[0].table.value.max(), abs=0.1)


def test_after_random_play_it_sees_only_its_own_cards():
    policy, rng = shipped_policy(), random.Random(0)
    for _ in range(20):
        state = policy.game.new_initial_state()
        while not state.is_terminal():
            if not state.is_chance_node():
                twin = state.resample_from_infostate(state.current_player(), rng.random)
                assert policy.action_probabilities(twin) == policy.action_probabilities(state)
            state.apply_action(rng.choice(state.legal_actions()))


def test_its_plans_alone_answer_whatever_the_opponent_does(monkeypatch):
    monkeypatch.setattr(belief_policy, "Recovery", None)
    policy = belief_policy.BeliefPolicy(shipped_policy().game, shipped_policy().strategies)
    assert skull_spiel.match(policy.game, [policy, "random"], games=200).win_rate.low > 0.6


def test_the_first_plans_floors_bracket_the_value():
    policy = shipped_policy()
    first, second = (
        floors_of(rounds_of(policy.game), player, plans)[0, 1]
        for player, plans in enumerate(policy.strategies)
    )
    assert np.allclose([first, -second], 0.04397, atol=2e-5)
