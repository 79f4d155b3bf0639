"""The rules that draw a move without listing the options keep to the listed probabilities."""

import itertools
from collections import Counter

import numpy as np
import pyspiel
import pytest
from scipy import stats

from skull_spiel.algorithms.game_access.compiled_game import engine_of
from skull_spiel.games.cards.flower_cards import MONTH_SIZE
from skull_spiel.games.cards.sets import cards_in, nth_lowest
from skull_spiel.games.core import dispatch
from skull_spiel.games.core.contract import new_record
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.randomness import new_random
from skull_spiel.games.core.snapshot import Snapshot
from tests.games.every_game import ALL_SIZES
from tests.support import random_states

# Deals that are often void, and cards that are set aside.
GAMES = [
    *ALL_SIZES,
    "hanafuda(months=susuki_yanagi_kiri,hand_size=1,table_size=5)",
    "mini_tichu(players=2,ranks=4,suits=2,hand_size=2)",
]
# Each game makes a few dozen seeded tests.
SIGNIFICANCE = 1e-6
DRAWS = 300


def spread_over_a_game(game, is_wanted, count):
    states = [state for state in random_states(game, 0) if is_wanted(state)]
    return states[:: max(1, len(states) // count)]


def drawer(rule, state, random):
    """Gives the rule's answer and the moves that it drew."""
    now, drawn = Snapshot.after(engine_of(state.get_game()), state.history()), new_record(OPTIONS)

    def draw():
        answer = rule(now.engine.record, now.position, random, drawn)
        return answer, tuple(drawn["actions"][: drawn["count"]].tolist())

    return draw


def quantiles(state, outcomes, rng):
    """Where each outcome falls in its listed distribution: independent and uniform, if fair."""
    state = state.clone()
    for outcome in outcomes:
        listed = dict(state.chance_outcomes())
        below = sum(chance for other, chance in listed.items() if other < outcome)
        yield below + listed[outcome] * rng.random()
        state.apply_action(outcome)


@pytest.mark.parametrize("name", GAMES)
def test_drawn_outcomes_follow_the_listed_chances(name):
    game, random, rng = pyspiel.load_game(name), new_random(0), np.random.default_rng(0)
    has_rule = engine_of(game).definition.rules.random_outcomes is not None
    runs = []
    for state in spread_over_a_game(game, lambda state: state.is_chance_node(), 4):
        draw = drawer(dispatch.draw_outcomes, state, random)
        drawn = [outcomes for is_drawn, outcomes in (draw() for _ in range(DRAWS)) if is_drawn]
        assert bool(drawn) == has_rule
        if drawn:
            runs.append(np.array([list(quantiles(state, outcomes, rng)) for outcomes in drawn]))
    assert bool(runs) == has_rule
    for run in runs:
        for sample in (run[:, 0], run[:, -1], run.ravel()):
            assert stats.kstest(sample, "uniform").pvalue > SIGNIFICANCE


@pytest.mark.parametrize(
    ("name", "moves_before"),
    [("tiny_truco", 0), ("tiny_mini_tichu", 0), (GAMES[-2], 0), (GAMES[-2], 1), (GAMES[-1], 1)],
)
def test_whole_deals_come_up_by_their_chances(name, moves_before):
    state = next(itertools.islice(random_states(pyspiel.load_game(name), 0), moves_before, None))
    draw = drawer(dispatch.draw_outcomes, state, new_random(0))
    counts = Counter(draw()[1] for _ in range(10_000))
    counts.pop((), None)

    def deals(state, length):
        if length == 0:
            return {(): 1}
        return {
            (outcome, *rest): chance * later
            for outcome, chance in state.chance_outcomes()
            for rest, later in deals(state.child(outcome), length - 1).items()
        }

    chances = deals(state, len(next(iter(counts))))
    assert counts.keys() <= chances.keys()
    expected = [chance * counts.total() for chance in chances.values()]
    assert stats.chisquare([counts[deal] for deal in chances], expected).pvalue > SIGNIFICANCE


@pytest.mark.parametrize("name", GAMES)
def test_drawn_actions_are_uniform_among_the_legal_ones(name):
    game, random, tested = pyspiel.load_game(name), new_random(0), 0
    for state in spread_over_a_game(game, lambda state: state.is_player_node(), 8):
        draw, legal = drawer(dispatch.draw_action, state, random), state.legal_actions()
        if draw() == (0, ()):
            continue
        counts = Counter(draw() for _ in range(30 * len(legal)))
        assert counts.keys() == {(len(legal), (action,)) for action in legal}
        assert len(legal) == 1 or stats.chisquare(list(counts.values())).pvalue > SIGNIFICANCE
        tested += 1
    assert bool(tested) == (engine_of(game).definition.rules.random_action is not None)


@pytest.mark.parametrize("name", GAMES)
def test_every_drawn_action_is_legal_and_rightly_counted(name):
    game, random = pyspiel.load_game(name), new_random(0)
    states = (state for seed in range(20) for state in random_states(game, seed))
    for state in itertools.islice(filter(pyspiel.State.is_player_node, states), 500):
        count, drawn = drawer(dispatch.draw_action, state, random)()
        legal = state.legal_actions()
        assert (count, drawn) == (0, ()) or (count == len(legal) and drawn[0] in legal)


def test_koi_koi_never_draws_a_whole_month_into_a_hand():
    state = pyspiel.load_game("koi_koi").new_initial_state()
    to_first_hand = state.legal_actions()[0]
    for _ in range(MONTH_SIZE - 1):
        state.apply_action(to_first_hand)
    draw = drawer(dispatch.draw_outcomes, state, new_random(0))
    firsts = {outcome for _ in range(DRAWS) for outcome in draw()[1][:1]}
    assert firsts == set(state.legal_actions())
    assert to_first_hand not in firsts


def test_nth_lowest_counts_through_any_set():
    sets = np.random.default_rng(0).integers(1, 2**63, (50, 2))
    for cards in (1, 1 << 62, 2**63 - 1, *(sets[:, 0] & sets[:, 1]).tolist()):
        assert [nth_lowest(cards, place) for place in range(cards.bit_count())] == cards_in(cards)
