"""Depth-limited solving, against known values and brute force."""

import collections
import functools
import random
import runpy

import numpy as np
import pyspiel
import pytest
from open_spiel.python.games import kuhn_poker
from open_spiel.python.observation import make_observation

import skull_spiel
from skull_spiel.algorithms.solvers.cfr import SOLVERS
from tests.games.every_game import TINY
from tests.support import ROOT, random_states

PUBLIC = pyspiel.IIGObservationType(perfect_recall=True, private_info=pyspiel.PrivateInfoType.NONE)


def start_of(name):
    return pyspiel.load_game(name).new_initial_state()


def by_own_lookaheads(ahead, iterations):
    below = [skull_spiel.lookahead(leaf.state) for leaf in ahead.leaves]

    @functools.cache
    def solved(leaf, *ranges):
        return below[leaf].solve(ranges, iterations=iterations).values

    def leaf_values(ranges):
        values = np.full(ranges.shape, np.nan)  # the padding is ignored
        for leaf, each in enumerate(below):
            own = (ranges[p][leaf][: len(hands)] for p, hands in enumerate(each.hands))
            for player, found in enumerate(solved(leaf, *(tuple(r / r.sum()) for r in own))):
                values[player, leaf, : len(found)] = found
        return values

    return leaf_values


@pytest.mark.parametrize(
    ("iterations", "below", "error"),
    [(60, 50, 1e-2), pytest.param(1000, 200, 2e-3, marks=pytest.mark.slow)],
)
def test_leduc_poker_a_round_at_a_time_has_its_value(iterations, below, error):
    """The leaves' values have kinks, so the error falls only as fast as the exploitability."""
    ahead = skull_spiel.lookahead(start_of("leduc_poker"))
    assert len(ahead.leaves) == 5 and all(leaf.state.is_chance_node() for leaf in ahead.leaves)
    result = ahead.solve(leaf_values=by_own_lookaheads(ahead, below), iterations=iterations)
    assert result.values[0][0] == pytest.approx(-0.0856, abs=error)


def test_a_two_round_skull_has_its_value():
    game = "tiny_skull_roses(max_rounds=2)"
    ahead = skull_spiel.lookahead(start_of(game))
    result = ahead.solve(leaf_values=by_own_lookaheads(ahead, 30), iterations=80)
    assert result.value[0] == pytest.approx(skull_spiel.solve(game, "lp").value[0], abs=2e-3)


def histories_like(state):
    """Those at the same public moment, each with its chance, and all players' moves left out."""
    game = state.get_game()
    public = functools.partial(make_observation(game, PUBLIC).string_from, player=0)
    waiting, target = [(game.new_initial_state(), 1.0)], public(state)
    while waiting:
        now, chance = waiting.pop()
        if public(now) == target and now.is_player_node():
            yield now, chance
        elif target.startswith(public(now)) and not now.is_terminal():
            moves = (
                now.chance_outcomes()
                if now.is_chance_node()
                else dict.fromkeys(now.legal_actions(), 1).items()
            )
            waiting += [(now.child(action), chance * odds) for action, odds in moves]


def expected_returns(state, policy):
    if state.is_terminal():
        return np.array(state.returns())
    moves = (
        dict(state.chance_outcomes())
        if state.is_chance_node()
        else policy.action_probabilities(state)
    )
    return sum(
        odds * expected_returns(state.child(each), policy) for each, odds in moves.items() if odds
    )


@pytest.mark.parametrize("name", [*TINY, "tiny_skull_roses(players=3,max_rounds=1)"])
def test_each_hands_value_is_that_of_brute_force(name):
    game, rng = pyspiel.load_game(name), random.Random(0)
    games = (
        [each.clone() for each in random_states(game, seed) if each.is_player_node()]
        for seed in range(20)
    )
    # In Skull & Roses, the start of a round after a blind loss.
    line = next(
        each
        for each in games
        if "players" in name
        or "skull" not in name
        or "loses" in each[-1].information_state_string()
    )
    state = next(
        (each for each in line if "loses" in each.information_state_string()),
        line[min(2, len(line) - 1)],
    )
    ahead = skull_spiel.lookahead(state, depth=1000)
    ranges = [[rng.random() * (place != 1) for place in range(len(hands))] for hands in ahead.hands]
    result, seats = ahead.solve(ranges, iterations=5), range(game.num_players())
    roots = {}
    for history, chance in histories_like(state):
        hands = tuple(ahead.hands[p].index(history.observation_string(p)) for p in seats)
        # A blind loss is in the range, and a hand's pasts are one root.
        key, weight = (hands, 1) if "skull" in name else (history.history_str(), chance)
        roots[key] = history, hands, weight
    sums = collections.defaultdict(lambda: np.zeros(2))
    for history, hands, weight in roots.values():
        returns = expected_returns(history, result.policy)
        for p in seats:
            others = weight * np.prod([ranges[q][hands[q]] for q in seats if q != p])
            sums[p, hands[p]] += others * returns[p], others
    assert len(sums) == sum(map(len, ahead.hands))
    for (player, hand), (total, mass) in sums.items():
        assert result.values[player][hand] == pytest.approx(total / mass if mass else 0, abs=1e-9)


def test_a_hand_that_is_never_held_gets_its_best_responses_value():
    state = skull_spiel.replay("kuhn_poker", [0, 1])
    result = skull_spiel.lookahead(state).solve([[0, 1, 0], [1, 1, 1]], iterations=500)
    # Player 1 bets the king and a third of the jacks, so the queen loses a third.
    assert result.values[0][1] == pytest.approx(-1 / 3, abs=1e-3)
    assert result.values[0][2] >= 1
    king = skull_spiel.replay("kuhn_poker", [2, 0, 0, 1])
    assert result.policy.action_probabilities(king)[1] == 1


@pytest.mark.parametrize(
    ("name", "depth"),
    [
        ("small_skull_roses", None),
        ("small_skull_roses", 5),
        ("tiny_mini_tichu", None),
        ("tiny_mini_tichu", 1),
        ("tiny_truco(max_hands=2)", None),
        ("tiny_koi_koi", 1),
        ("leduc_poker", 1),
    ],
)
def test_a_leafs_hands_are_those_of_its_own_lookahead(name, depth):
    state, rng = start_of(name), random.Random(1)
    for _ in range(3):
        leaves = skull_spiel.lookahead(state, depth).leaves
        for leaf in rng.sample(leaves, min(4, len(leaves))):
            state = leaf.state
            assert leaf.hands == skull_spiel.lookahead(state, 1).hands
    assert state.history()


def test_a_leafs_ranges_are_the_reaches_with_the_blind_losses():
    ahead = skull_spiel.lookahead(start := start_of("skull_roses(roses=2,max_rounds=2)"))
    result = ahead.solve([[3], [0.5]], np.zeros_like, iterations=2)
    public = functools.partial(make_observation(start.get_game(), PUBLIC).string_from, player=0)
    leaves = {public(leaf.state): leaf for leaf in ahead.leaves}
    expected = np.zeros(result.leaf_ranges.shape)
    waiting, reaches = [(start, np.array([3, 0.5]))], {}
    while waiting:
        state, reach = waiting.pop()
        if leaf := leaves.get(public(state)):
            for p in range(2):
                slot = p, leaf.number, leaf.hands[p].index(state.observation_string(p))
                reaches[slot, state.information_state_string(p)] = reach[p]
        elif not state.is_terminal():
            if state.is_chance_node():
                mover, moves = state.to_dict()["challenger"], dict(state.chance_outcomes())
            else:
                mover, moves = state.current_player(), result.policy.action_probabilities(state)
            waiting += [
                (state.child(each), reach * odds ** (np.arange(2) == mover))
                for each, odds in moves.items()
            ]
    for (slot, _), reach in reaches.items():
        expected[slot] += reach
    is_reached = expected.any(axis=2)
    np.testing.assert_allclose(result.leaf_ranges[is_reached], expected[is_reached])
    assert (
        np.isin(result.leaf_ranges[~is_reached], [0, 1]).all()
        and result.leaf_ranges.any(axis=2).all()
    )


def test_a_late_round_of_skull_has_at_most_two_hands_a_player():
    for seed in range(4):
        states = [each.clone() for each in random_states(pyspiel.load_game("skull_roses"), seed)]
        state = [each for each in states if each.observation_string(0).endswith("|")][-1]
        assert max(map(len, skull_spiel.lookahead(state).hands)) <= 2


@pytest.mark.parametrize("name", ["truco(flor=false)", "truco_paulista"])
@pytest.mark.slow
def test_the_last_trick_of_a_real_hand(name):
    rng, played = random.Random(0), 0
    while played < 4:  # until the first two tricks are split
        state, played = start_of(name), 0
        while state.is_chance_node():
            state.apply_action(rng.choice(state.legal_actions()))
        while played < 4 and state.legal_actions()[0] < 40:
            state.apply_action(state.legal_actions()[0])
            played = played + 1 if state.is_player_node() else 0
            if not played:
                break
    ahead = skull_spiel.lookahead(state)
    assert min(map(len, ahead.hands)) > 20 and all(
        list(map(len, leaf.hands)) == [1, 1] for leaf in ahead.leaves
    )
    lead = np.array([np.subtract(*leaf.state.to_dict()["score"]) / 24 for leaf in ahead.leaves])
    result = ahead.solve(leaf_values=lambda ranges: [lead[:, None], -lead[:, None]], iterations=300)
    part = skull_spiel.subgame(
        state,
        leaf_value=lambda leaf: np.subtract(*leaf.to_dict()["score"]) / 24 * np.array([1, -1]),
    )
    assert result.value == pytest.approx(
        skull_spiel.solve(part, "dcfr", iterations=300).value, abs=1e-4
    )


@pytest.mark.parametrize("spec", [each.name for each in SOLVERS] + ["cfr(alternating=false)"])
def test_it_takes_the_steps_that_solve_does(spec):
    result = skull_spiel.lookahead(start_of("kuhn_poker(players=3)")).solve(None, None, spec, 7)
    assert result.value == pytest.approx(
        skull_spiel.solve("kuhn_poker(players=3)", spec, iterations=7).value
    )


def test_ctrl_c_keeps_the_iterations_so_far():
    calls = []

    def leaf_values(ranges):
        calls.append(1)
        if len(calls) == 7:
            raise KeyboardInterrupt
        return 0 * ranges

    with pytest.warns(RuntimeWarning, match="after 3 iterations"):
        result = skull_spiel.lookahead(start_of("leduc_poker")).solve(None, leaf_values)
    assert (result.iterations, result.stopped_by) == (3, "interrupt")


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"ranges": [[1], [1, 1]]}, r"ranges must have.*\[1, 1\] hands"),
        ({"ranges": [[1]]}, "ranges must have"),
        ({"ranges": [[1], [-1]]}, r"ranges\[1\]\[0\] is -1"),
        ({"ranges": [[np.nan], [1]]}, r"ranges\[0\]\[0\] is nan"),
        ({"ranges": 3}, "ranges must be 2 arrays"),
        ({"leaf_values": None}, "5 leaves, so it needs leaf_values"),
        ({"leaf_values": lambda ranges: ranges[0]}, r"leaf_values must give.*\(5, 6\)"),
        ({"leaf_values": lambda ranges: ranges * np.inf}, "leaf_values gave inf at leaf 0"),
        ({"leaf_values": lambda ranges: None}, "not this NoneType"),
        ({"algorithm": "lp"}, "takes cfr, "),
        ({"algorithm": "dcfr(threads=2)"}, "no option threads"),
        ({"iterations": 0}, "iterations"),
    ],
)
def test_bad_input_is_named(given, cause):
    with pytest.raises(ValueError, match=cause):
        skull_spiel.lookahead(start_of("leduc_poker")).solve(
            **{"leaf_values": np.zeros_like} | given
        )


@pytest.mark.parametrize(
    "name",
    [
        "truco",
        "hanafuda",
        pytest.param("skull_roses(players=6)", marks=pytest.mark.slow),
        "connect_four",
    ],
)
def test_one_that_is_too_large_is_refused_with_its_size(name):
    with pytest.raises(ValueError, match=r"an estimated .* histories.*smaller depth"):
        skull_spiel.lookahead(start_of(name))


@pytest.mark.slow
def test_the_first_round_of_skull_for_three():
    ahead = skull_spiel.lookahead(start_of("skull_roses(players=3)"))
    result = ahead.solve(leaf_values=lambda ranges: np.full(ranges.shape, 0.25), iterations=1)
    assert result.value == pytest.approx([0.25] * 3)


@pytest.mark.slow
def test_the_manuals_example_finds_the_proven_value():
    example = runpy.run_path(str(ROOT / "docs" / "examples" / "skull_by_beliefs.py"))
    assert example["first_score"]("skull_roses").values[0][0] == pytest.approx(0.04397, abs=2e-3)


@pytest.mark.slow
def test_the_examples_re_solving_has_nearly_the_right_value_and_is_exploitable():
    example = runpy.run_path(str(ROOT / "docs" / "examples" / "skull_by_beliefs.py"))
    policy = example["ReSolving"]("tiny_skull_roses", example["first_score"]("tiny_skull_roses"))
    value = expected_returns(start_of("tiny_skull_roses"), policy)[0]
    assert value == pytest.approx(19 / 194, abs=0.02)
    assert skull_spiel.exploitability("tiny_skull_roses", policy) > 0.1


def test_a_game_that_forgets_a_move_is_refused():
    class Forgetful(kuhn_poker.KuhnPokerObserver):
        def string_from(self, state, player):
            whole = super().string_from(state, player)
            return whole.removesuffix(" pb") if "private_card" in self.dict else whole

    class Game(kuhn_poker.KuhnPokerGame):
        def make_py_observer(self, kind=None, params=None):
            return Forgetful(kind or pyspiel.IIGObservationType(perfect_recall=False), params)

    game = Game()
    with pytest.raises(ValueError, match="lacks perfect recall"):
        skull_spiel.lookahead(game.new_initial_state().child(0).child(1))


def test_a_network_may_answer_with_its_gradient():
    torch, ahead = pytest.importorskip("torch"), skull_spiel.lookahead(start_of("leduc_poker"))

    def network(ranges):
        return torch.tensor(ranges, requires_grad=True)

    expected = ahead.solve(None, lambda ranges: ranges, iterations=5).value
    assert ahead.solve(None, network, iterations=5).value == expected
    assert ahead.solve(None, lambda ranges: list(network(ranges)), iterations=5).value == expected
