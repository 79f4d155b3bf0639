import pickle
import random
from collections import defaultdict

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy as policies
from open_spiel.python.algorithms import best_response, cfr, expected_game_score
from open_spiel.python.algorithms import exploitability as openspiel
from open_spiel.python.observation import make_observation

import skull_spiel
from skull_spiel.algorithms.game_access.compiled_game import snapshot_of
from skull_spiel.algorithms.subgames import listing
from skull_spiel.algorithms.trees import building, foreign_walk
from skull_spiel.algorithms.trees.arrays import arrange
from skull_spiel.algorithms.trees.size import histories_within
from tests.support import random_states

PUBLIC = pyspiel.IIGObservationType(perfect_recall=True, private_info=pyspiel.PrivateInfoType.NONE)
slow = pytest.mark.slow


def first_state(name, holds, seed=0):
    game = pyspiel.load_game(name)
    states = (each for n in range(seed, seed + 5000) for each in random_states(game, n))
    return next(
        each for each in states if each.is_player_node() and holds(snapshot_of(each).fields)
    )


def lead(state):
    first, second = snapshot_of(state).fields.score
    return (first - second) / 24, (second - first) / 24


def roots_in(subgame):
    start = subgame.new_initial_state()
    return {
        tuple(start.child(root).inner.history()): chance for root, chance in start.chance_outcomes()
    }


def brute_force(game, policy):
    """By public state: the first decisions in it, each with its probability and its state."""
    observer, found = make_observation(game, PUBLIC), defaultdict(dict)
    waiting = [(game.new_initial_state(), 1.0, None)]
    while waiting:
        state, reach, above = waiting.pop()
        if state.is_chance_node():
            waiting += [
                (state.child(each), reach * odds, above) for each, odds in state.chance_outcomes()
            ]
        elif not state.is_terminal():
            if (seen := observer.string_from(state, 0)) != above:
                found[seen][tuple(state.history())] = reach, state
            moves = policy.action_probabilities(state).items()
            waiting += [(state.child(each), reach * odds, seen) for each, odds in moves]
    return found


@pytest.mark.parametrize(
    "name",
    [
        "leduc_poker",
        "tiny_skull_roses",
        "tiny_truco(deck=1e_7e_3e_4c_5c,cards=1,envido=true)",
        "mini_tichu(players=2,ranks=3,suits=2,hand_size=2)",
        pytest.param("tiny_truco", marks=slow),
        pytest.param("tiny_truco_paulista", marks=slow),
        pytest.param("tiny_mini_tichu", marks=slow),
        pytest.param("tiny_hanafuda", marks=slow),
        pytest.param("tiny_piskvorky", marks=slow),
    ],
)
def test_roots_and_their_weights_are_those_of_brute_force(name):
    game = pyspiel.load_game(name)
    policy = skull_spiel.solve(game, "cfr", iterations=3).policy
    public_states = list(brute_force(game, policy).values())
    for histories in random.Random(0).sample(public_states, min(25, len(public_states))):
        total, (_, state) = sum(reach for reach, _ in histories.values()), [*histories.values()][-1]
        subgame = skull_spiel.subgame(state, policy)
        expected = {history: reach / total for history, (reach, _) in histories.items()}
        assert roots_in(subgame) == pytest.approx(expected, rel=1e-9)
        ranges = defaultdict(float)
        for reach, each in histories.values():
            ranges[each.information_state_string(1)] += reach / total
        assert subgame.ranges(1).to_dict() == pytest.approx(ranges)


ENDGAMES = {
    "truco": lambda now: now.trick == 2 and now.hands_played > 1,
    "truco_paulista": lambda now: now.trick == 2 and now.hands_played > 1,
    "hanafuda": lambda now: now.steps_done == 28,
    "koi_koi": lambda now: int(now.hand.sum()).bit_count() == 2 and now.rounds_played == 1,
    "mini_tichu": lambda now: all(int(hand).bit_count() == 2 for hand in now.hand),
}


@pytest.mark.parametrize("name", ENDGAMES)
def test_an_endgames_roots_hold_every_world_that_a_player_can_imagine(name):
    state = first_state(name, ENDGAMES[name])
    subgame, player = skull_spiel.subgame(state), state.current_player()
    observer, roots = make_observation(state.get_game(), PUBLIC), subgame.forest.roots
    seen = {observer.string_from(roots.state(root), 0) for root in range(0, len(roots), 7)}
    assert seen == {observer.string_from(state, 0)}
    listed, rng = {history[len(roots.prefix) :] for history in roots_in(subgame)}, random.Random(0)
    assert len(listed) == len(roots) and bool(roots.prefix) == ("truco" in name or "koi" in name)
    for _ in range(50):  # each step changes what the last one's player holds too
        player = (player + 1) % state.num_players()
        state = state.resample_from_infostate(player, rng.random)
        assert tuple(state.history()[len(roots.prefix) :]) in listed


def test_counts_of_roots():
    deal = [f"deal {card}" for card in ("3e", "4c", "7o", "12b", "2o", "5e")]
    state = skull_spiel.replay("truco(flor=false)", [*deal, "3e", "5e", "4c", "12b"])
    assert len(roots_in(skull_spiel.subgame(state))) == 36 * 35
    tichu = skull_spiel.subgame(first_state("mini_tichu", ENDGAMES["mini_tichu"]))
    assert len(roots_in(tichu)) == 28 * 15 * 6


@pytest.mark.parametrize("safe_for", [None, 1])
def test_the_compiled_walk_is_that_of_the_pyspiel_game(safe_for):
    name = "truco(deck=1e_7o_3e_3b_12c_7c_4c_5b,top_value=2)"
    state = first_state(name, ENDGAMES["truco"])
    subgame = skull_spiel.subgame(state, leaf_value=lead, safe_for=safe_for)
    pyspiel.random_sim_test(subgame, num_sims=3, serialize=False, verbose=False)
    histories = histories_within(subgame, 10**5)
    ours = building.tree_within(subgame, histories)
    theirs = arrange(foreign_walk.walk_foreign(subgame, histories))
    assert sorted(ours.keys) == sorted(theirs.keys)
    solution = skull_spiel.solve(subgame, iterations=5)
    assert solution.exploitability == pytest.approx(
        openspiel.exploitability(subgame, solution.policy)
    )
    assert skull_spiel.solve(subgame, "lp").exploitability < 1e-8
    solver = cfr.CFRPlusSolver(subgame)
    for _ in range(20):
        solver.evaluate_and_update_policy()
    assert skull_spiel.exploitability(subgame, solver.average_policy()) < solution.exploitability


def test_a_whole_games_policy_plays_in_it():
    state = first_state("truco(deck=1e_7o_3e_3b_12c_7c_4c_5b,top_value=2)", ENDGAMES["truco"])
    policy = skull_spiel.solve(
        state.get_game(), "outcome_mccfr", key="observation", iterations=2000
    ).policy
    subgame = skull_spiel.subgame(state, leaf_value=lead)
    ours = skull_spiel.exploitability(subgame, policy)
    assert ours == pytest.approx(openspiel.exploitability(subgame, policy)) and ours > 0
    inside = subgame.new_initial_state().child(0)
    assert inside.information_state_tensor() == inside.inner.information_state_tensor()
    assert inside.legal_actions() == inside.inner.legal_actions()
    again = pickle.loads(pickle.dumps(inside))
    assert str(again) == str(inside) and roots_in(again.get_game()) == roots_in(subgame)


def won_against(game, policy, player):
    """By OpenSpiel's best response to this player."""
    answer = best_response.BestResponsePolicy(game, 1 - player, policy)
    return answer.value(game.new_initial_state())


@pytest.mark.parametrize("name", [pytest.param("leduc_poker", marks=slow), "tiny_skull_roses"])
def test_safe_re_solving_never_helps_a_best_response(name):
    game = pyspiel.load_game(name)
    policy, gains = skull_spiel.solve(game, "cfr", iterations=10).policy, []
    states = [
        each for seed in range(3) for each in random_states(game, seed) if each.is_player_node()
    ]
    for number, state in enumerate(states[1::2]):
        player = number % 2
        gadget = skull_spiel.subgame(state, policy, safe_for=player)
        grafted = gadget.graft(skull_spiel.solve(gadget, "lp").policy)
        before, after = (
            [skull_spiel.best_response(game, each, seat).value for seat in (1 - player, player)]
            for each in (policy, grafted)
        )
        gains.append(after[0] - before[0])
        assert after[1] == pytest.approx(before[1])  # the opponent's part is as it was
    assert min(gains) < -1e-4 and max(gains) < 1e-7
    assert won_against(game, grafted, player) == pytest.approx(after[0])


@pytest.mark.parametrize("safe_for", [None, 1])
def test_a_subgame_keeps_the_promises_of_a_game(safe_for):
    state = skull_spiel.replay("leduc_poker", [0, 2, "Raise", "Call", 4])
    report = skull_spiel.check(skull_spiel.subgame(state, safe_for=safe_for))
    assert report.ok and report.whole_tree and "loading from a string" in report.not_offered


def test_one_subgames_policy_and_checkpoint_are_refused_by_another(tmp_path):
    state = skull_spiel.replay("leduc_poker", [0, 2, "Raise", "Call", 4])
    trained = skull_spiel.solve("leduc_poker", iterations=5).policy
    first, second = skull_spiel.subgame(state), skull_spiel.subgame(state, trained)
    policy = skull_spiel.solve(first, iterations=5, checkpoint=tmp_path / "run.npz").policy
    with pytest.raises(ValueError, match="made for another game of the name subgame_of_leduc"):
        skull_spiel.exploitability(second, policy)
    with pytest.raises(ValueError, match="whose rules are not those"):
        skull_spiel.solve(second, iterations=10, checkpoint=tmp_path / "run.npz")


def test_unsafe_re_solving_can_spoil_an_equilibrium():
    game = pyspiel.load_game("leduc_poker")
    policy = skull_spiel.solve(game, "cfr_plus", iterations=2000).policy
    state, spoiled = skull_spiel.replay(game, [0, 2, "Raise"]), {}
    for safe_for in None, 1:
        subgame = skull_spiel.subgame(state, policy, safe_for=safe_for)
        grafted = subgame.graft(skull_spiel.solve(subgame, "lp").policy, unsafe=safe_for is None)
        spoiled[safe_for] = won_against(game, grafted, 1) - won_against(game, policy, 1)
    assert spoiled[None] > 0.01 and spoiled[1] < 1e-7


def test_leaves_end_a_round_of_leduc():
    game = pyspiel.load_game("leduc_poker")
    subgame = skull_spiel.subgame(skull_spiel.replay(game, [0, 2]), leaf_value=lambda _: (1, -1))
    calls = policies.tabular_policy_from_callable(subgame, lambda state: {1: 1.0})
    assert expected_game_score.policy_value(subgame.new_initial_state(), [calls] * 2)[
        0
    ] == pytest.approx(1)


@slow
@pytest.mark.parametrize("name", ENDGAMES)
def test_the_full_games_endgames_are_solved(name):
    state = first_state(name, ENDGAMES[name], seed=100)
    leaf_value = lead if "truco" in name else (lambda _: (0, 0)) if name == "koi_koi" else None
    subgame = skull_spiel.subgame(state, "network", leaf_value=leaf_value)
    solution = skull_spiel.solve(subgame, iterations=300)
    assert solution.exploitability <= min(
        solution.curve.exploitability.iloc[0], 2e-3 * subgame.max_utility()
    )
    grafted = subgame.graft(solution.policy, unsafe=True)
    root = subgame.new_initial_state().child(0)
    assert grafted.action_probabilities(root.inner) == solution.policy.action_probabilities(root)
    assert skull_spiel.match(state.get_game(), [grafted, "random"], games=20).games == 20


@slow
def test_a_first_round_of_skull_for_three():
    def by_cards(state):
        cards = [int(count) for count in state.observation_string(0).split()[4:7]]
        return [(count - sum(cards) / 3) / 2 for count in cards]

    state = skull_spiel.replay("skull_roses(players=3)", ["rose", "skull", "rose", "rose", "rose"])
    subgame = skull_spiel.subgame(state, leaf_value=by_cards)
    assert len(roots_in(subgame)) == 2 * 3 * 3
    solution = skull_spiel.solve(subgame, iterations=200)
    assert solution.exploitability < solution.curve.exploitability.iloc[0] / 20


def test_too_many_roots_are_refused_with_an_estimate(monkeypatch):
    with pytest.raises(
        ValueError, match=r"an estimated [78]\.\de7 roots, and the limit is 2,000,000"
    ):
        skull_spiel.subgame(first_state("truco(flor=false)", lambda now: True))
    monkeypatch.setattr(listing, "MAX_ROOTS", 19)
    with pytest.raises(ValueError, match="20 roots"):
        skull_spiel.subgame(skull_spiel.replay("leduc_poker", [0, 2, "Raise", "Call", 4]))


def test_the_rest_of_a_match_needs_leaf_values():
    with pytest.raises(ValueError, match="Use a later state or leaf_value"):
        skull_spiel.solve(skull_spiel.subgame(first_state("truco", ENDGAMES["truco"])))


def test_bad_arguments():
    state = skull_spiel.replay("skull_roses(roses=1)", ["skull", "rose"])
    rows = {state.get_game().new_initial_state().information_state_string(): {"rose": 1}}
    passes = skull_spiel.table_policy("leduc_poker", {})
    for options, message in [
        ({"safe_for": 2}, "player must be"),
        ({"policy": "ismcts"}, "no policy"),
        ({"policy": passes}, "was made for"),
    ]:
        with pytest.raises(ValueError, match=message):
            skull_spiel.subgame(state, **options)
    assert (
        len(roots_in(skull_spiel.subgame(state, skull_spiel.table_policy(state.get_game(), rows))))
        == 2
    )
    calls = policies.tabular_policy_from_callable(passes.game, lambda state: {1: 1.0})
    with pytest.raises(ValueError, match="never leads"):
        skull_spiel.subgame(skull_spiel.replay("leduc_poker", [0, 2, "Raise"]), calls)
    for answer in (1, 1), (2, -2), (0,), (np.nan, 0), None:
        with pytest.raises(
            ValueError, match=r"leaf_value must give 2 returns .* sum to 0, but after"
        ):
            skull_spiel.solve(
                skull_spiel.subgame(state, leaf_value=lambda _, answer=answer: answer)
            )


def test_a_graft_that_could_spoil_its_policy_must_be_asked_for():
    exact = skull_spiel.solve("tiny_skull_roses", "lp").policy
    part = skull_spiel.subgame(
        skull_spiel.replay("tiny_skull_roses", ["rose", "rose", "bid 1"]), exact
    )
    solved = skull_spiel.solve(part).policy
    with pytest.raises(ValueError, match="safe_for"):
        part.graft(solved)
    assert skull_spiel.exploitability("tiny_skull_roses", part.graft(solved, unsafe=True)) > 0.1


@pytest.mark.parametrize("outer_safe_for", [None, 1])
def test_a_subgame_of_a_subgame_is_solved_safely(outer_safe_for):
    outer = skull_spiel.subgame(
        skull_spiel.replay("leduc_poker", [0, 3, 1, 1, 4]), safe_for=outer_safe_for
    )
    rough = skull_spiel.solve(outer, iterations=3).policy
    later = outer.state_after([0, *[0] * (outer_safe_for is not None), 2])
    inner = skull_spiel.subgame(later, rough, safe_for=1)
    grafted = inner.graft(skull_spiel.solve(inner, "lp").policy)
    before, after = (skull_spiel.best_response(outer, each, 0).value for each in (rough, grafted))
    # In a gadget, the opponent can still opt out and get as much as before.
    assert after < before + (1e-9 if outer_safe_for else -1e-3)


def test_a_graft_on_a_network_and_a_subgames_solution_are_saved():
    deal = [f"deal {card}" for card in ("3e", "4c", "7o", "12b", "2o", "5e")]
    state = skull_spiel.replay("truco", [*deal, "3e", "5e", "4c", "12b", "2o"])

    def ending(value):
        return skull_spiel.subgame(
            state,
            "network",
            leaf_value=lambda state: (value, -value),
            safe_for=state.current_player(),
        )

    part = ending(0)
    skull_spiel.solve(part, iterations=5).save("part.npz")
    grafted = part.graft(skull_spiel.load_policy("part.npz", ending(0)))
    grafted.save("whole.npz")
    again = skull_spiel.load_policy("whole.npz")
    for each in state, skull_spiel.replay("truco", deal):
        assert again.action_probabilities(each) == pytest.approx(grafted.action_probabilities(each))
    with pytest.raises(ValueError, match="whose rules are not"):
        skull_spiel.load_policy("part.npz", ending(0.5))
