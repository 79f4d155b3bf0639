"""The endgame search: its values, its limits, and that it does not peek."""

import functools
import itertools
import random

import pytest

import skull_spiel
from skull_spiel.algorithms.game_access.compiled_game import engine_of, snapshot_of
from skull_spiel.algorithms.per_game.mini_tichu.endgame import deals_to_search, hand_sizes
from skull_spiel.games.core import views
from skull_spiel.games.core.randomness import new_random
from tests.games.mini_tichu.table import dealt, load
from tests.support import random_states


def plain_value(state, player, engine, known):
    """Minimax through OpenSpiel: no pruning, and the mean of every chance outcome."""
    if state.is_terminal():
        return state.returns()[player]
    position = snapshot_of(state, engine).position.tobytes()
    if position not in known:
        values = [plain_value(state.child(a), player, engine, known) for a in state.legal_actions()]
        if state.is_chance_node():
            known[position] = sum(values) / len(values)
        else:
            known[position] = (max if (state.current_player() - player) % 2 == 0 else min)(values)
    return known[position]


def plain_values(state):
    search = state.current_player(), engine_of(state.get_game()), {}
    return {action: plain_value(state.child(action), *search) for action in state.legal_actions()}


def bot_at(state, seed=0, samples=20):
    spec = f"tichu_fsm(samples={samples})"
    return skull_spiel.make_bot(spec, state.get_game(), state.current_player(), seed)


@functools.cache
def random_game(size, seed):
    return list(random_states(load(*size), seed))


def endings(size, most, exact, count):
    """From each of some random games, the first choice with at most so many cards in all hands."""
    engine, found = engine_of(load(*size)), []

    def is_late(state):
        return state.is_chance_node() or sum(hand_sizes(snapshot_of(state, engine))) <= most

    for seed in range(100 * count):
        late = itertools.takewhile(is_late, reversed(random_game(size, seed)))
        choices = [each for each in late if each.is_player_node() and len(each.legal_actions()) > 1]
        if choices and (deals_to_search(snapshot_of(choices[-1], engine), 2) == 1) == exact:
            found.append(choices[-1])
        if len(found) == count:
            return found
    raise AssertionError("too few endings")


@pytest.mark.parametrize(
    ("size", "most"),
    [
        ((4, 13, 4, 13), 7),
        ((2, 2, 4, 4), 8),
        pytest.param((4, 13, 4, 13), 12, marks=pytest.mark.slow),
    ],
)
def test_with_two_players_left_it_is_exact(size, most):
    for state in endings(size, most, exact=True, count=5):
        bot, values = bot_at(state), plain_values(state)
        assert bot.endgame_values(state) == pytest.approx(values)
        assert values[bot.step(state)] == pytest.approx(max(values.values()))


def at_a_suit_step():
    """Seat 0 holds the clubs from ten to ace, and has to say which of two tens it leads."""
    return skull_spiel.replay(load(2, 6, 2, 6), [1, 1, 0, 0, 0, 1, 0, 1, 0, 1, 0, 1, "T"])


def test_it_searches_suit_steps():
    state = at_a_suit_step()
    breaks_the_flush, keeps_it = bot_at(state).endgame_values(state).values()
    assert breaks_the_flush < keeps_it


@pytest.mark.slow
def test_suit_steps_are_exact():
    state = at_a_suit_step()
    assert bot_at(state).endgame_values(state) == pytest.approx(plain_values(state))


@pytest.mark.parametrize("size", [(4, 13, 4, 13), (2, 13, 4, 3)])
def test_otherwise_it_averages_over_the_resamplers_deals(size):
    game, samples = load(*size), 3
    for state in endings(size, 6, exact=False, count=3):
        snapshot, player, stream = snapshot_of(state), state.current_player(), new_random(0)
        engine, totals = snapshot.engine, dict.fromkeys(state.legal_actions(), 0.0)
        history = snapshot.history.copy()
        history.resize(engine.record.max_moves)
        for _ in range(samples):
            words, position = snapshot.words(player), engine.new_position()
            length = views.resample(engine.record, player, words, stream, position, history)
            for action, value in plain_values(
                skull_spiel.replay(game, history[:length].tolist())
            ).items():
                totals[action] += value / samples
        assert bot_at(state, 0, samples).endgame_values(state) == pytest.approx(totals)


@pytest.mark.parametrize(
    ("size", "deals"),
    [
        ((2, 3, 4, 6), 1),
        ((2, 7, 2, 7), 0),
        ((2, 13, 4, 5), 20),
        ((2, 13, 4, 6), 0),
        ((4, 2, 4, 2), 20),
        ((4, 3, 4, 3), 0),
    ],
)
def test_when_the_endgame_begins(size, deals):
    first = next(state for state in random_states(load(*size), 0) if state.is_player_node())
    assert deals_to_search(snapshot_of(first), 20) == deals
    assert bool(bot_at(first).endgame_values(first)) == bool(deals)


def test_it_does_not_peek():
    sampler, different_truths = random.Random(0).random, 0
    for seed, state in enumerate(endings((4, 13, 4, 13), 10, exact=False, count=8)):
        twin = state.resample_from_infostate(state.current_player(), sampler)
        assert bot_at(state, seed).endgame_values(state) == bot_at(twin, seed).endgame_values(twin)
        assert bot_at(state, seed).step(state) == bot_at(twin, seed).step(twin)
        hands = (snapshot_of(each).fields["hand"].tolist() for each in (state, twin))
        different_truths += next(hands) != next(hands)
    assert different_truths >= 6


def test_the_search_overrules_the_machine_and_can_be_switched_off():
    # The opponent is down to one card, which can follow the three but not the pair.
    hands = "2c 2d 3c 6c 6d 8c 8d Jc Jd / 4c 4d 7c 7d 9c 9d Tc Td Qc"
    state = dealt(hands, "22, 44, 66, 77, pass, 99, pass, TT, JJ, pass")
    without = skull_spiel.make_bot("tichu_fsm(endgame=false)", state.get_game(), 0)
    moves = [state.action_to_string(bot.step(state)) for bot in (bot_at(state), without)]
    assert moves == ["88", "3"]
