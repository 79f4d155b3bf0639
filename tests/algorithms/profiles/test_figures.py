import functools
import math
from collections import Counter

import numpy as np
import pyspiel
import pytest

import skull_spiel
from skull_spiel.algorithms.game_access.compiled_game import engine_of, snapshot_of
from skull_spiel.algorithms.game_access.traversal import walk
from skull_spiel.algorithms.policies.foreign import as_policy
from skull_spiel.algorithms.profiles.hidden import sizes_in
from skull_spiel.algorithms.profiles.luck import luck_of
from skull_spiel.algorithms.profiles.play import Play
from skull_spiel.algorithms.trees.merged_count import count_by_merging
from skull_spiel.algorithms.trees.size import count_histories
from tests.support import random_states

slow = pytest.mark.slow


def exact_luck(game, policy):
    def moments(state):
        """Player 0's mean return, its variance, and the part of that from chance."""
        if state.is_terminal():
            return state.returns()[0], 0, 0
        is_chance = state.is_chance_node()
        moves = dict(state.chance_outcomes() if is_chance else policy.action_probabilities(state))
        chances = np.array([*moves.values()])
        below = np.array([moments(state.child(action)) for action in moves])
        mean, variance, luck = chances @ below
        spread = chances @ (below[:, 0] - mean) ** 2
        return mean, variance + spread, luck + spread * is_chance

    _, variance, luck = moments(game.new_initial_state())
    return luck / variance


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "luck", "bits"), [("leduc_poker", 0.3085, 2.198), ("kuhn_poker", 0.4741, 1)]
)
def test_the_reference_values(name, luck, bits):
    game, found = pyspiel.load_game(name), skull_spiel.profile(name)
    assert exact_luck(game, as_policy(game, pyspiel.UniformPolicy())) == pytest.approx(
        luck, abs=1e-4
    )
    # One 95% interval in twenty misses, so three are asked.
    intervals = [found.luck, *(skull_spiel.profile(name, seed=seed).luck for seed in (1, 2))]
    assert sum(each.low < luck < each.high < each.low + 0.08 for each in intervals) >= 2
    assert found.hidden_bits.low <= bits <= found.hidden_bits.high < found.hidden_bits.low + 0.05


@pytest.mark.parametrize(
    ("name", "iterations", "games"),
    [
        ("tiny_skull_roses", 0, 500),
        pytest.param("tiny_skull_roses", 3, 500, marks=slow),
        pytest.param("kuhn_poker", 3, 500, marks=slow),
        # Its luck is 0.93, so with fewer games many estimates are cut off at 1.
        pytest.param("tiny_hanafuda", 0, 5000, marks=slow),
    ],
)
@pytest.mark.slow
def test_luck_is_unbiased_and_its_intervals_cover(name, iterations, games):
    game = pyspiel.load_game(name)
    policy = as_policy(
        game,
        skull_spiel.solve(game, iterations=iterations).policy
        if iterations
        else pyspiel.UniformPolicy(),
    )
    truth = exact_luck(game, policy)
    found = [luck_of(Play(policy, seed), 8 * games, games, seed) for seed in range(100)]
    means = [each.mean for each in found]
    assert abs(np.mean(means) - truth) <= 3 * np.std(means) / len(means) ** 0.5
    assert sum(each.low <= truth <= each.high for each in found) >= 88


@pytest.mark.parametrize(
    "name",
    [
        "tiny_skull_roses",
        "tiny_truco(deck=1e_7e_3e_4c_5c,cards=1,envido=true)",
        "tiny_truco(players=2,deck=1e_7e_3e_4c_5c_6c_2e,envido=true,flor=true,top_value=1,fold=false)",
        "truco(players=4,deck=1e_7e_3e_4c_5c,cards=1,max_hands=1,top_value=1,fold=false)",
        "mini_tichu(players=2,ranks=3,suits=2,hand_size=2)",
        pytest.param("mini_tichu(ranks=3,suits=2,hand_size=1)", marks=slow),
        pytest.param("mini_tichu(players=2,ranks=6,suits=2,hand_size=1)", marks=slow),
        pytest.param("skull_roses(roses=1)", marks=slow),
        pytest.param("skull_roses(players=3,roses=1,wins=1,max_rounds=1)", marks=slow),
        pytest.param("tiny_truco_paulista", marks=slow),
        pytest.param("tiny_mini_tichu", marks=slow),
        pytest.param("tiny_hanafuda", marks=slow),
    ],
)
def test_the_counts_of_hidden_histories_are_those_of_a_walk(name):
    game = pyspiel.load_game(name)
    decisions = (each for each in walk(game.new_initial_state()) if each.is_player_node())
    walked = Counter(each.information_state_string() for each in decisions)
    for seed in range(60):
        *states, last = random_states(game, seed)
        expected = [
            walked[each.information_state_string()] for each in states if each.is_player_node()
        ]
        assert list(sizes_in(game)(last)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "deals"),
    [
        ("hanafuda", math.comb(32, 8)),
        ("truco(flor=false)", math.comb(37, 3)),
        ("truco_paulista", math.comb(36, 3)),
        ("mini_tichu", math.factorial(39) // math.factorial(13) ** 3),
    ],
)
def test_the_first_decision_of_a_full_game(name, deals):
    *_, last = random_states(game := pyspiel.load_game(name), 0)
    sizes = list(sizes_in(game)(last))
    assert sizes[0] == pytest.approx(deals) and max(sizes) == sizes[0]


@pytest.mark.parametrize("name", ["koi_koi", "mini_tichu", "hanafuda", "truco_paulista"])
def test_late_counts_are_those_of_a_subgames_roots(name):
    """The roots are listed by the rules, with no formula."""
    game = pyspiel.load_game(name)
    *states, last = random_states(game, 1)
    decisions = zip(
        (each for each in states if each.is_player_node()), sizes_in(game)(last), strict=True
    )
    state, size = min(
        (
            (each, size)
            for each, size in decisions
            if size > 25 and "suits" not in str(each.action_to_string(each.legal_actions()[0]))
        ),
        key=lambda pair: pair[1],
    )
    roots, player = skull_spiel.subgame(state).forest.roots, state.current_player()
    number = roots.strings(player).index(state.information_state_string())
    assert (roots.infostates[:, player] == number).sum() == size


def test_merging_counts_exactly():
    for name in "tiny_skull_roses", "skull_roses(roses=1)", "tiny_truco":
        game = pyspiel.load_game(name)
        assert count_by_merging(engine_of(game)) == count_histories(game, 10**6)
    assert count_by_merging(engine_of(pyspiel.load_game("truco"))) is None


@slow
def test_skulls_count_in_pythons_own_integers():
    now = {}

    @functools.cache
    def below(position):
        children = map(now[position].child, now[position].legal_actions())
        return 1 + sum(map(count, children))

    def count(snapshot):
        now.setdefault(position := snapshot.position.tobytes(), snapshot)
        return below(position)

    game = pyspiel.load_game("skull_roses")
    assert count_by_merging(engine_of(game)) == count(snapshot_of(game.new_initial_state()))


@pytest.mark.slow
def test_luck_goes_on_until_its_interval_is_narrow():
    luck = skull_spiel.profile("koi_koi").luck
    assert luck.high - luck.low < 0.15 and 0.5 < luck.mean < 0.75
