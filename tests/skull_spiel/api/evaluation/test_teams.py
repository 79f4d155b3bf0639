"""Team games, against brute force and the reference values."""

import collections
import itertools
import random

import numpy as np
import pyspiel
import pytest
from open_spiel.python.policy import Policy

import skull_spiel
from skull_spiel.algorithms.evaluation import team
from tests.support import run

HAND = "players=4,cards=1,envido=false,max_hands=1,payoff=points"
TRUCO = f"truco({HAND},top_value=2,fold=false,deck=1e_7o_3e_12c_7c_4c)"
LARGER_TRUCO = f"truco({HAND},deck=1e_3e_3b_7c_4c)"
TICHU = "mini_tichu(players=4,ranks=2,suits=4,hand_size=2)"
SMALLEST = "mini_tichu(players=4,ranks=3,suits=2,hand_size=1)"
UNIFORM = pyspiel.UniformPolicy()


class Skewed(Policy):
    def __init__(self, game, seed):
        super().__init__(game, list(range(4)))
        self.seed = seed

    def action_probabilities(self, state, player_id=None):
        rng = random.Random(f"{self.seed} {state.information_state_string()}")
        weights = {action: rng.random() ** 3 for action in state.legal_actions()}
        return {action: each / sum(weights.values()) for action, each in weights.items()}


def endings(state, policy, seats, knows, chance=1.0, own=1.0, choices=()):
    """For each: the team's return times the others' reach, its own reach, and its choices."""
    if state.is_terminal():
        yield chance * state.returns()[seats[0]], own, choices
        return
    is_chance, mover = state.is_chance_node(), state.current_player()
    moves = dict(state.chance_outcomes()) if is_chance else policy.action_probabilities(state)
    for place, (action, odds) in enumerate(moves.items()):
        if mover not in seats:
            after = chance * odds, own, choices
        else:
            after = chance, own * odds, (*choices, (mover, knows(state), place, len(moves)))
        yield from endings(state.child(action), policy, seats, knows, *after)


def by_brute_force(game, policy, seats):
    """The gain of the best of all pairs of pure plans."""
    knows = pyspiel.State.information_state_string
    paid, own, choices = zip(*endings(game.new_initial_state(), policy, seats, knows), strict=True)
    allowed = []
    for seat in seats:
        sizes = {seen: size for each in choices for who, seen, _, size in each if who == seat}
        plans = np.array(list(itertools.product(*map(range, sizes.values()))))
        picks = dict(zip(sizes, plans.T, strict=True))
        fits = np.ones((len(paid), len(plans)))
        for row, each in zip(fits, choices, strict=True):
            for who, seen, place, _ in each:
                row *= who != seat or picks[seen] == place
        allowed.append(fits)
    return ((allowed[0].T * paid) @ allowed[1]).max() - np.dot(paid, own)


@pytest.mark.parametrize("seed", range(3))
def test_it_is_the_best_of_all_pure_plans(seed):
    policy = Skewed(game := pyspiel.load_game(SMALLEST), seed)
    truth = np.mean([by_brute_force(game, policy, seats) for seats in ((0, 2), (1, 3))])
    found = skull_spiel.team_exploitability(game, policy)
    assert found.low == found.high == pytest.approx(truth, abs=1e-9)


def test_partners_do_not_see_each_others_cards():
    game = pyspiel.load_game(f"truco({HAND},top_value=2,fold=false,deck=1e_3e_7c_4c)")
    policy = Skewed(game, 0)

    def best(ends, depth=0):
        """For one player who makes both partners' choices, with all that both know."""
        by_choice = collections.defaultdict(lambda: collections.defaultdict(list))
        for end in ends:
            if end[2][depth:]:
                by_choice[end[2][depth][1]][end[2][depth][2]].append(end)
        done = sum(end[0] for end in ends if not end[2][depth:])
        options = (each.values() for each in by_choice.values())
        return done + sum(max(best(some, depth + 1) for some in each) for each in options)

    gains = []
    for seats in (0, 2), (1, 3):

        def knows(state, seats=seats):
            return tuple(map(state.information_state_string, seats))

        ends = list(endings(game.new_initial_state(), policy, seats, knows))
        gains.append(best(ends) - sum(paid * own for paid, own, _ in ends))
    found = skull_spiel.team_exploitability(game, policy)
    assert skull_spiel.exploitability(game, policy) < found.low == found.high
    assert found.high < np.mean(gains) - 0.01


@pytest.mark.parametrize(
    ("game", "least", "most", "value"),
    [
        (TRUCO, -0.270833333, 0.541666667, 0.1194907),
        (TICHU, -0.785714286, 193.642857143, 141.142857),
    ],
)
def test_the_reference_values(game, least, most, value):
    uniform = skull_spiel.team_exploitability(game, UNIFORM)
    assert uniform.low == uniform.high == pytest.approx((most - least) / 2, abs=1e-8)
    found = skull_spiel.team_value(game)
    assert found.low == found.high == pytest.approx(value, abs=1e-6)


def test_without_time_the_ends_still_hold():
    policy = Skewed(game := pyspiel.load_game(TRUCO), 1)
    truth = skull_spiel.team_exploitability(game, policy).low
    hurried = skull_spiel.team_exploitability(game, policy, seconds=1e-6)
    assert skull_spiel.exploitability(game, policy) <= hurried.low <= truth + 1e-12 < hurried.high
    value = skull_spiel.team_value(game, seconds=1e-6)
    assert value.low < 0.1194907 < value.high


def test_ctrl_c_keeps_the_proven_ends(monkeypatch):
    def interrupt(*unused):
        raise KeyboardInterrupt

    monkeypatch.setattr(team.TeamProgram, "maximise", interrupt)
    with pytest.warns(RuntimeWarning, match="stopped by interrupt"):
        found = skull_spiel.team_exploitability(TRUCO, UNIFORM)
    assert 0.3 < found.low <= 0.40625 + 1e-12 < found.high


def test_no_result_reads_as_solved():
    solution = skull_spiel.solve(TRUCO, "dcfr", target=1e-6)
    assert solution.team_exploitability.low == pytest.approx(0.118, abs=1e-3)
    assert "for one seat" in str(solution) and "for a whole team (exact)" in str(solution)
    assert "one seat" in solution.plot().get_ylabel()
    solution.save("policy.npz")
    assert "for a whole team" in run("-m", "skull_spiel", "evaluate", "policy.npz").stdout
    swept = skull_spiel.experiment([TRUCO, "kuhn_poker"], "cfr", iterations=2, workers=1)
    assert swept.team_games == (TRUCO,) and "one seat's" in str(swept)
    assert "for one seat" in repr(skull_spiel.compare([TICHU], random_games=20))
    assert "team" not in str(skull_spiel.solve("kuhn_poker", iterations=2))


def test_a_teams_sampled_bound_is_under_the_truth_and_over_one_seats():
    exact = skull_spiel.exploitability_lower_bound(TRUCO, "random")
    assert exact.teams and exact.low == exact.high == pytest.approx(0.40625)
    alone = skull_spiel.exploitability_lower_bound(TRUCO, "random", teams=False)
    assert not alone.teams and alone.low == skull_spiel.exploitability(TRUCO, UNIFORM)
    sampled = skull_spiel.exploitability_lower_bound(
        TRUCO, "random", iterations=10, response="tabular"
    )
    assert alone.low < sampled.low < exact.low
    assert "team exploitability" in str(sampled) and "team 1 wins" in str(sampled)


@pytest.mark.parametrize(
    ("game", "cure"),
    [
        ("tiny_truco", "no teams.*use"),
        ("kuhn_poker(players=3)", "no teams"),
        ("tiny_bridge_4p", "declares no teams"),
        ("mini_tichu", "too large.*Use team_mini_tichu"),
        ("truco(players=4)", "too large.*Use team_truco"),
    ],
)
def test_other_games_are_refused_with_a_call_that_works(game, cure):
    with pytest.raises(ValueError, match=cure):
        skull_spiel.team_exploitability(game, UNIFORM)
    with pytest.raises(ValueError, match=cure):
        skull_spiel.team_value(game)


@pytest.mark.slow
def test_larger_games_are_exact_in_the_default_time():
    policy = skull_spiel.solve(LARGER_TRUCO, "dcfr", target=1e-4).policy
    found = skull_spiel.team_exploitability(LARGER_TRUCO, policy)
    assert found.low == found.high == pytest.approx(0.067, abs=2e-3)
    found = skull_spiel.team_exploitability("mini_tichu(ranks=4,suits=2,hand_size=2)", UNIFORM)
    assert found.low == found.high


def test_a_small_exact_figure_is_not_shown_as_zero():
    assert str(skull_spiel.Estimate(4e-5, 4e-5, 4e-5)) == "4e-05 [4e-05, 4e-05]"
