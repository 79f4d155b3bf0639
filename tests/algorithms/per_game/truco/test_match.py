"""A match, score by score: its figures against the real game's tree, and its runs and files."""

import functools
import os
import pickle
import signal

import numpy as np
import pyspiel
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import skull_spiel
from skull_spiel.algorithms.per_game.truco import match_policy, scores
from skull_spiel.algorithms.per_game.truco.public import passes
from skull_spiel.algorithms.per_game.truco.scores import Score, Worth
from skull_spiel.algorithms.storage import files
from tests.algorithms.per_game.truco.test_public_cfr import by_openspiel
from tests.exact import measure_on_tree
from tests.support import ROOT, random_states

SIX = "1e_7o_3e_3b_12c_7c"
SHORT = "tiny_truco_paulista(max_hands=0,payoff=win,target=3,top_value=3)"


@functools.cache
def solved(game, target=0.01):
    return skull_spiel.solve(game, "public_cfr", target=target)


def slow(name):
    return pytest.param(name, marks=pytest.mark.slow)


@pytest.mark.native
@pytest.mark.parametrize(
    "name",
    [
        "tiny_truco_paulista",
        slow(f"tiny_truco(deck={SIX},score0=22,score1=22,top_value=3,fold=true)"),
        # The first call is kept, though it gains the caller nothing.
        slow(f"tiny_truco(deck={SIX},score0=23,score1=20,top_value=4)"),
        slow("tiny_truco_paulista(score1=11)"),
        slow("tiny_truco_paulista(score0=9,score1=3,top_value=6)"),
        # With a card left in the deck, the one that is hidden tells on the opponent's.
        slow("tiny_truco_paulista(deck=4o_4p_5e_Ko_Kc_2o_3o_3e)"),
        slow(f"tiny_truco(deck={SIX},top_value=1,max_hands=0,payoff=win,target=2,score1=1)"),
    ],
)
def test_the_figures_are_openspiels_in_the_real_game(name):
    solution = solved(name)
    assert by_openspiel(solution.game, solution.policy) == pytest.approx(
        solution.exploitability, abs=1e-6
    )
    low, high = solution.bounds
    assert low - 1e-6 <= solution.value[0] <= high + 1e-6
    assert (high - low) / 2 == pytest.approx(solution.exploitability)


@settings(max_examples=2)
@given(st.integers(20, 23), st.integers(22, 23), st.sampled_from(["points", "win"]))
@pytest.mark.slow
def test_the_value_and_exploitability_are_those_of_the_real_tree(score0, score1, payoff):
    solution = solved(
        f"tiny_truco(deck={SIX},score0={score0},score1={score1},payoff={payoff},top_value=3)"
    )
    walked = measure_on_tree(solution.game, solution.policy)
    assert solution.value == pytest.approx(walked.value, abs=1e-6)
    assert solution.exploitability == pytest.approx(walked.exploitability, abs=1e-6)


class RealMatch:
    """Best responses in the real game, with every move, a hand at a time."""

    def __init__(self, policy):
        self.policy, self.worth = policy, functools.cache(self._worth)

    def _worth(self, mao, other, responder):
        """The mão's return."""
        game = self.policy.game
        given = {**game.get_parameters(), "score0": mao, "score1": other}
        game = pyspiel.load_game(game.get_type().short_name, given)
        deals = [(game.new_initial_state(), 1.0)]
        while deals[0][0].is_chance_node():
            deals = [(s.child(a), w * p) for s, w in deals for a, p in s.chance_outcomes()]
        return self._total(deals, self.policy.for_game(game), responder)

    def _total(self, worlds, policy, responder):
        """All are at the same point of play, as far as the responder knows."""
        first = worlds[0][0]
        if first.is_terminal() or first.is_chance_node():
            mao, other = first.to_dict()["score"]
            worth = (
                first.returns()[0]
                if first.is_terminal()
                else -self.worth(other, mao, 1 - responder)
            )
            return worth * sum(weight for _, weight in worlds)
        groups = {}
        if first.current_player() == responder:
            for state, weight in worlds:
                groups.setdefault(state.information_state_string(), []).append((state, weight))
            return sum(
                (min if responder else max)(
                    self._total([(s.child(action), w) for s, w in group], policy, responder)
                    for action in group[0][0].legal_actions()
                )
                for group in groups.values()
            )
        for state, weight in worlds:
            for action, chance in policy.action_probabilities(state).items():
                if chance:
                    child = state.child(action)
                    seen = child.information_state_string(responder)
                    groups.setdefault(seen, []).append((child, weight * chance))
        return sum(self._total(group, policy, responder) for group in groups.values())


@pytest.mark.slow
def test_a_match_with_calls_has_the_bounds_of_best_responses_in_the_real_game():
    solution = solved(
        f"tiny_truco(deck={SIX},max_hands=0,payoff=win,target=3,top_value=3,fold=true)"
    )
    real = RealMatch(solution.policy)
    assert solution.bounds == pytest.approx((real.worth(0, 0, 1), real.worth(0, 0, 0)), abs=1e-6)
    for (mao, other), row in solution.policy.by_score().iterrows():
        assert row.high == pytest.approx(real.worth(mao, other, 0), abs=1e-6)


def test_a_bound_is_loosened_where_more_points_would_hurt():
    table = scores.ScoreTable(solved(SHORT).policy.scores.parameters)
    table.solved = dict(solved(SHORT).policy.scores.solved)
    # Now a point for the mão leads to a score that is lost, as three for the other do.
    table.solved[Score(0, 1, 0)] = [
        hand._replace(worth=Worth(1, 1, 1)) for hand in table.solved[Score(0, 1, 0)]
    ]
    payoffs = table.payoffs(Score(0, 0, 0))
    assert payoffs[1].value == pytest.approx(-1)
    assert payoffs[1].high == payoffs[-1].high > -1
    assert payoffs[-1].low == payoffs[1].low


@pytest.mark.parametrize("target", [0.02, 1e-3])
def test_the_whole_match_meets_its_target(target):
    solution = solved(SHORT, target)
    table = solution.policy.by_score()
    assert solution.stopped_by == "target"
    assert solution.exploitability <= target
    assert list(table.index.names) == ["mao", "other"]
    assert len(table) == solution.iterations == 9
    assert tuple(table.loc[0, 0][["low", "high"]]) == solution.bounds
    assert skull_spiel.certificate(SHORT, solution.policy).high == solution.exploitability
    assert "at most" in str(solution)


def test_a_cap_on_hands_is_part_of_the_score():
    table = solved(f"tiny_truco(deck={SIX},max_hands=2)").policy.by_score()
    assert table.index.names == ["mao", "other", "hands"]
    assert table.loc[0, 0, 2].value == pytest.approx(0, abs=0.01), "each is the mão once"


@pytest.mark.slow
def test_any_number_of_threads_gives_the_same_table(monkeypatch):
    monkeypatch.setattr(passes, "WORTH_THREADS", 0)
    game = f"tiny_truco(deck={SIX},max_hands=0,target=2)"
    one, three = (skull_spiel.solve(game, f"public_cfr(threads={n})", target=0.02) for n in (1, 3))
    assert one.policy.scores.solved == three.policy.scores.solved


def test_a_stopped_run_keeps_its_scores_and_resumes(monkeypatch):
    solve = scores.ScoreTable.solve

    def interrupted(table, score, *rest):
        if len(table.solved) == 3:
            os.kill(os.getpid(), signal.SIGINT)
        return solve(table, score, *rest)

    monkeypatch.setattr(scores.ScoreTable, "solve", interrupted)
    with pytest.warns(RuntimeWarning, match="stopped by interrupt"):
        part = skull_spiel.solve(SHORT, "public_cfr(threads=1)", target=0.01, checkpoint="run.npz")
    monkeypatch.setattr(scores.ScoreTable, "solve", solve)
    assert part.value is part.exploitability is part.bounds is None
    assert f"{len(part.policy.by_score())} of the match's 9 scores are solved" in str(part)
    with pytest.raises(skull_spiel.BotError, match="the hand at 0-0 is not solved"):
        skull_spiel.match(SHORT, [part.policy, "random"], games=2, workers=1)
    resumed = skull_spiel.solve(SHORT, target=0.01, checkpoint="run.npz")
    assert resumed.policy.scores.solved == solved(SHORT).policy.scores.solved


@pytest.mark.slow
def test_a_finer_target_solves_a_checkpoints_rough_scores_again():
    rough = skull_spiel.solve(SHORT, "public_cfr", target=0.02, checkpoint="run.npz")
    fine = skull_spiel.solve(SHORT, target=rough.exploitability / 3, checkpoint="run.npz")
    assert fine.exploitability <= rough.exploitability / 3


@pytest.mark.slow
def test_the_policy_is_saved_pickled_and_played_from_any_score():
    solution = solved(SHORT)
    solution.save("match.npz")
    states = [s for s in random_states(solution.game, 1) if s.is_player_node()]
    for copy in (skull_spiel.load_policy("match.npz"), pickle.loads(pickle.dumps(solution.policy))):
        assert np.array_equal(copy.at_states(states), solution.policy.at_states(states))
    later = SHORT.replace("target=3", "target=3,score0=2,score1=1")
    assert skull_spiel.exploitability(later, copy) < solution.exploitability
    with pytest.raises(ValueError, match="this policy was made for"):
        skull_spiel.exploitability(SHORT.replace("target=3", "target=4"), copy)
    result = skull_spiel.match(SHORT, ["policy(path=match.npz)", "random"], games=300, workers=1)
    assert result.mean_return.low > 0


def test_files_of_format_1_still_open():
    policy = skull_spiel.load_policy(ROOT / "tests/fixtures/strategy_by_score_v1.npz")
    ((score, hands),) = policy.scores.solved.items()
    again = [step[0].worth for step in policy.scores.solve(score, 1) if step]
    assert np.allclose(again, [hand.worth for hand in hands], rtol=0, atol=1e-7)
    with open(ROOT / "tests/fixtures/strategy_by_score_v1.pickle", "rb") as file:
        assert pickle.load(file).scores.solved == policy.scores.solved


def test_a_hand_that_is_solved_again_goes_on_until_it_keeps_the_stored_bounds():
    solution = solved("tiny_truco_paulista")
    table = scores.ScoreTable(solution.policy.scores.parameters)
    ((score, hands),) = solution.policy.scores.solved.items()
    table.solved[score] = [hands[0]._replace(iterations=hands[0].iterations // 2), *hands[1:]]
    again = next(step for step in table.solve(score, 1) if step)[0]
    assert again.iterations > hands[0].iterations // 2
    assert again.worth.high <= hands[0].worth.high + 1e-7
    table.solved[score][0] = hands[0]._replace(worth=Worth(0.5, 0.5, 0.5), iterations=2)
    with pytest.raises(ValueError, match=r"its table promises from 0\.5"):
        list(table.solve(score, 1))


def test_the_cache_of_hands_is_bounded(monkeypatch):
    policy, kept = pickle.loads(pickle.dumps(solved(SHORT).policy)), solved(SHORT).policy
    monkeypatch.setattr(match_policy, "CACHE_BYTES", 1)
    states = [s for s in random_states(policy.game, 2) if s.is_player_node()]
    found = policy.at_states(states)
    assert len(policy._strategies._kept) == 1
    assert np.array_equal(found, kept.at_states(states))


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda arrays: arrays | {"scores": arrays["scores"] + 5}, "a score is out of range"),
        (lambda arrays: arrays | {"worths": arrays["worths"][1:]}, "worths is misshapen"),
        (lambda arrays: arrays | {"scores": 0 * arrays["scores"]}, "a later score is missing"),
    ],
)
def test_a_damaged_file_is_refused(change, fault):
    policy = solved(SHORT).policy
    files.save("bad.npz", "strategy by score", 1, policy.game, change(policy.scores.arrays()))
    with pytest.raises(ValueError, match=f"is damaged: {fault}"):
        skull_spiel.load_policy("bad.npz")


def test_too_little_memory_and_too_many_scores_are_refused():
    with pytest.raises(ValueError, match="MB for this game, and memory_mb allows 10"):
        skull_spiel.solve("truco_paulista(score0=10,score1=10)", "public_cfr", memory_mb=10)
    with pytest.raises(ValueError, match="a match of up to 20,000 scores"):
        skull_spiel.solve("truco_paulista(target=100,max_hands=90)", "public_cfr")
    with pytest.raises(ValueError, match="a table ships only for truco_paulista"):
        skull_spiel.solve(SHORT, "public_cfr(shipped=true)")
