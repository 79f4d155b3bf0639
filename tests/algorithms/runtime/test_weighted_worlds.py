"""The weighted samples of each game's resampler, against exact posteriors."""

from collections import Counter

import numpy as np
import pyspiel
import pytest

import skull_spiel
from skull_spiel.algorithms.game_access.compiled_game import snapshot_of
from skull_spiel.algorithms.policies.foreign import as_policy
from skull_spiel.algorithms.runtime.batches import GameBatch
from skull_spiel.algorithms.runtime.worlds import (
    LEAST_LIKELIHOOD,
    information_state_of,
    sample_worlds,
)
from tests import exact
from tests.support import random_states

SUITED_TICHU = "mini_tichu(players=2,ranks=5,suits=3,hand_size=5)"


def sample(state, policy, count):
    snapshot, ask = snapshot_of(state), as_policy(state.get_game(), policy).for_search()
    batch = GameBatch(snapshot.engine, count)
    known = information_state_of(snapshot, snapshot.to_act)
    log_weights, _ = sample_worlds(batch, count, known, ask, np.random.default_rng(0))
    return [tuple(batch.history(row).tolist()) for row in batch.rows], np.exp(log_weights)


def assert_exact(state, count=4000):
    """Within each history the weights are equal, so only the number of its draws is noisy."""
    game = state.get_game()
    policy, totals = exact.Quirky(game), Counter()
    histories, weights = sample(state, policy, count)
    for history, weight in zip(histories, weights, strict=True):
        totals[history] += weight
    draws = Counter(histories)
    assert len(draws) > 1
    reaches = np.array([exact.reach(game, history, policy) for history in draws])
    each = np.array([totals[history] / draws[history] for history in draws])
    # If the weights are right, the resampler draws each history in proportion to this.
    expected = reaches / each * count / (reaches / each).sum()
    misfit = ((list(draws.values()) - expected) ** 2 / expected).sum()
    assert misfit < len(draws) + 5 * (2 * len(draws)) ** 0.5
    return set(draws)


def choices_in(name, seed):
    states = random_states(pyspiel.load_game(name), seed)
    return [state for state in states if state.is_player_node()]


@pytest.mark.parametrize(
    ("game", "actions"),
    [
        ("skull_roses", ["rose", "rose", "rose", "skull"]),
        ("skull_roses(players=3)", ["rose", "rose", "skull", "rose", "bid 1"]),
        # Player 1 loses a card blind, and then lays two.
        ("skull_roses", ["skull", "rose", "bid 1", "bid 2", "flip 0", 0, "rose", "rose", "rose"]),
        # Player 1 discards one.
        (
            "skull_roses",
            ["rose", "skull", "bid 1", "bid 2", "discard rose", "rose", "rose", "rose"],
        ),
    ],
)
def test_skulls_hidden_and_lost_cards(game, actions):
    state = skull_spiel.replay(game, actions)
    assert assert_exact(state) == {tuple(each.history()) for each in exact.lookalikes(state)}


@pytest.mark.parametrize(
    ("name", "turn"), [("tiny_truco", 2), ("tiny_hanafuda", 1), ("tiny_mini_tichu", 2)]
)
def test_the_tiny_card_games(name, turn):
    state = choices_in(name, 1)[turn]
    assert assert_exact(state) == {tuple(each.history()) for each in exact.lookalikes(state)}


@pytest.mark.parametrize("seed", [0, 2])
def test_mini_tichus_suit_steps(seed):
    """The histories differ in length, as a hand with one card of a rank has no step to make."""
    state = [each for each in choices_in(SUITED_TICHU, seed) if each.current_player() == 1][1]
    assert len(set(map(len, assert_exact(state)))) > 1


def test_hanafuda_with_cards_to_choose_from():
    assert_exact(choices_in("tiny_hanafuda(months=susuki_yanagi_kiri,hand_size=2)", 1)[2])


def test_paulistas_hidden_card():
    deal = [*(f"deal {card}" for card in ("4o", "5p", "3e", "5o", "Kc", "2p")), "vira 4c"]
    game = "truco_paulista(deck=4o_4c_5o_5p_7e_Kc_2p_3e)"
    state = skull_spiel.replay(game, [*deal, "3e", "Kc", "hide 4o"])
    assert len(assert_exact(state)) == 6
    # With equal chances for the two cards that could be hidden, the draw doubles each weight.
    _, weights = sample(state, pyspiel.UniformPolicy(), 10)
    assert weights == pytest.approx(2 * (1 / 4) * (1 / 5))


def test_koi_koi():
    assert_exact(choices_in("koi_koi(rounds=1)", 3)[-3], 2000)


def test_only_the_present_hand_counts_where_no_secret_outlives_it():
    """Player 1 opens the second hand, so nobody has done anything in it."""
    states = choices_in("truco(flor=false,envido=false)", 0)
    state = next(each for each in states if each.to_dict()["hands_played"] == 1)
    histories, weights = sample(state, exact.Quirky(state.get_game()), 20)
    assert len(set(histories)) == 20
    assert (weights == 1).all()


def test_a_move_that_the_policy_never_makes_rules_out_no_world():
    class First(exact.Quirky):
        def action_probabilities(self, state, player_id=None):
            return {state.legal_actions()[0]: 1.0}

    state = skull_spiel.replay("skull_roses", ["rose", "rose", "bid 1"])
    histories, weights = sample(state, First(state.get_game()), 50)
    by_card = {history[0]: weight for history, weight in zip(histories, weights, strict=True)}
    assert by_card == pytest.approx({0: LEAST_LIKELIHOOD / 0.75, 1: LEAST_LIKELIHOOD**2 / 0.25})
