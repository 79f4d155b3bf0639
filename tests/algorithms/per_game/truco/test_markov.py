"""truco_markov, against reference figures and a naive reading of its description."""

import itertools
import random
from collections import Counter

import numpy as np
import pyspiel
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import skull_spiel
from skull_spiel.algorithms.game_access.compiled_game import snapshot_of
from skull_spiel.algorithms.per_game.truco import markov
from skull_spiel.algorithms.per_game.truco.hands import NO_STATE, all_hands
from skull_spiel.algorithms.per_game.truco.knowledge import Knowledge
from skull_spiel.algorithms.per_game.truco.modules import ORDERS, BettingModule, opposing_orders
from skull_spiel.algorithms.storage import files
from skull_spiel.games.truco.deck import CARD_NAMES, STRENGTH
from tests.support import ROOT, random_states

FIXTURE = ROOT / "tests" / "fixtures" / "truco_markov_v1.npz"
# Each counts 33.
MINE, THEIRS = "7e 6e 4c", "7o 6o 1b"


def cards(names):
    return tuple(map(CARD_NAMES.index, names.split()))


def state_of(module, names):
    return all_hands().state_of(module, cards(names))


def table(moves="", mine=MINE, theirs=THEIRS, game="truco"):
    deal = [*sorted(cards(mine)), *sorted(cards(theirs))]
    return skull_spiel.replay(game, [*deal, *moves.split()])


def known(state, player=0):
    return Knowledge.of(snapshot_of(state), player)


def possible(mine, seen="", flor=False, deck=CARD_NAMES):
    """The opponent's hands, by brute force."""
    rest = [name for name in deck if name not in [*mine.split(), *seen.split()]]
    hands = [(*seen.split(), *more) for more in itertools.combinations(rest, 3 - len(seen.split()))]
    suits = [len({name[-1] for name in hand}) for hand in hands]
    return [" ".join(h) for h, n in zip(hands, suits, strict=True) if flor in (None, n == 1)]


def new_bot(options="", game="truco", player=0, seed=0):
    return skull_spiel.make_bot(f"truco_markov({options})", game, player, seed)


def same_memory(first, second):
    return all(np.array_equal(first.matrices[name], got) for name, got in second.matrices.items())


def sit_through(bot, final):
    """Tells it of the opponent's moves and the deals, and makes it play its own."""
    bot.restart()
    state = final.get_game().new_initial_state()
    for action in final.history():
        if state.current_player() == bot.player:
            bot._decide = lambda _, action=action: action
            bot.step(state)
            del bot._decide
        else:
            bot.inform_action(state, state.current_player(), action)
        state.apply_action(action)
    return bot


def lessons(final, options="", player=0):
    """The factor by which each probability changed, for the modules where any did."""
    bot = new_bot(options, final.get_game(), player)
    start = {name: matrix.copy() for name, matrix in bot.matrices.items()}
    factors = {name: got / start[name] for name, got in sit_through(bot, final).matrices.items()}
    return {name: factor for name, factor in factors.items() if (factor != 1).any()}


def assert_lesson(factors, module, mine, hands, factor):
    start, expected = BettingModule(module).matrix, np.ones_like(factors)
    expected[state_of(module, mine), [state_of(module, hand) for hand in hands]] = factor
    assert np.allclose(factors * start, np.clip(expected * start, 0.01, 0.99))


def shares(state, tries=400, **fixed):
    """How often it takes each action, with some modules' matrices set."""
    bot = new_bot("learn=false", state.get_game(), state.current_player())
    for name, value in fixed.items():
        bot.matrices[name][:] = value
    counts = Counter(state.action_to_string(bot.step(state)) for _ in range(tries))
    return {name: count / tries for name, count in counts.items()}


def test_state_counts():
    hands = all_hands()
    assert len(hands.sets) == 9880
    assert (hands.states["flor"] != NO_STATE).sum() == 480
    assert [hands.count_states(name) for name in ("truco", "envido", "flor")] == [502, 30, 64]


@pytest.mark.parametrize(
    ("module", "ascending"),
    [
        ("truco", ["4e 4b 4o", "5e 5b 6o", "4e 6b 6o", "4e 5b 7c", "4e 4b 10o", "1e 1b 7e"]),
        ("envido", ["7e 6b 5o", "10e 11e 7b", "3e 4e 7b", "2e 5e 1b", "7e 12e 1b", "7e 6e 4c"]),
        ("flor", ["10e 11e 12e", "2o 3o 4o", "1o 3o 5o", "4b 5b 10b", "1c 2c 6c", "5e 6e 7e"]),
    ],
)
def test_states_run_from_weakest_to_strongest(module, ascending):
    states = [state_of(module, hand) for hand in ascending]
    assert states == sorted(set(states))
    assert (states[0], states[-1]) == (0, all_hands().count_states(module) - 1)


@pytest.mark.parametrize(
    ("card", "places"),
    [("1e", (0, 0, 1)), ("6c", (0.5682, 0.3765, 0.0553)), ("2c", (0.0553, 0.3765, 0.5682))],
)
def test_the_place_of_a_card_in_its_hand(card, places):
    assert all_hands().places[STRENGTH[cards(card)[0]]] == pytest.approx(places, abs=5e-5)


def test_starting_matrices():
    matrices = new_bot().matrices
    assert np.array_equal(matrices.pop("play_card"), np.full((6, 6), 0.5))
    for matrix in matrices.values():
        assert np.allclose(matrix + matrix.T, 1)
        assert (matrix[-1, 0], matrix[0, -1]) == pytest.approx((0.95, 0.05))
        assert np.allclose(np.diff(matrix, axis=0), 0.45 / (len(matrix) - 1))


@pytest.mark.parametrize(
    ("module", "state", "hands"),
    [
        ("envido", {}, {}),
        ("envido", {"game": "truco(flor=false)"}, {"flor": None}),
        ("truco", {"moves": "envido accept 4c 6o 7o"}, {"seen": "6o 7o"}),
        ("truco", {"moves": "4c 6o", "theirs": "7o 6o 1o"}, {"seen": "6o", "flor": True}),
        (
            "truco",
            {"game": "truco(deck=7e_6e_4c_7o_6o_1b_1e_3c)"},
            {"deck": ["7o", "6o", "1b", "1e", "3c"]},
        ),
    ],
)
def test_the_chance_is_the_mean_over_the_hands_still_possible(module, state, hands):
    betting = BettingModule(module)
    betting.matrix = np.random.default_rng(0).random(betting.matrix.shape)
    row = betting.matrix[state_of(module, MINE)]
    expected = np.mean([row[state_of(module, hand)] for hand in possible(MINE, **hands)])
    assert betting.chance(known(table(**state))) == pytest.approx(expected)


def test_facing_a_bet_it_refuses_raises_one_step_or_accepts():
    expected = {"refuse": 0.3, "real_envido": 0.7**3, "accept": 0.7 - 0.7**3}
    assert shares(table("envido"), 1500, envido=0.7) == pytest.approx(expected, abs=0.04)
    assert shares(table("falta_envido"), 5, envido=1) == {"accept": 1}
    assert shares(table("", "7e 6e 5e", "10o 11o 12o"), 5, flor=1) == {"contra_flor": 1}


def test_it_tries_envido_then_truco_then_a_card_and_never_folds():
    found = shares(table(), 1000, envido=0.4, truco=0.5)
    assert found.keys() == {"envido", "truco", *MINE.split()}
    assert (found["envido"], found["truco"]) == pytest.approx((0.4, 0.3), abs=0.05)
    assert shares(table("truco"), 5, envido=1, truco=0) == {"envido": 1}


def test_with_the_last_card_it_knows_the_result():
    winning, losing = "3e 6o 4c 1b 7o", "7e 6o 4c 7o 1b"
    assert shares(table(winning, "3e 4c 7e"), 5, truco=0) == {"truco": 1}
    assert shares(table(f"{winning} truco retruco", "3e 4c 7e"), 5, truco=0) == {"vale4": 1}
    assert shares(table(losing), truco=0.3) == pytest.approx({"truco": 0.3, "6e": 0.7}, abs=0.07)
    assert shares(table(f"{losing} truco retruco"), 5, truco=1) == {"refuse": 1}


@pytest.mark.parametrize(
    ("mine", "moves", "card"),
    [
        ("4e 4b 1e", "4e 7o 6o", "1e"),
        ("4e 2b 1e", "4e 7o 6o", "2b"),
        ("4e 2b 3e", "4e 6o 7o", "3e"),
        ("6e 4b 3e", "6e 6o", "3e"),
    ],
)
def test_after_a_lost_or_tied_first_trick_it_tries_to_stay_in(mine, moves, card):
    assert shares(table(moves, mine), 10, truco=0) == {card: 1}


def test_it_draws_an_order_of_play_by_the_opponents_likely_order():
    """The ace of espadas is its hand's highest card, so two opposing orders remain."""
    state = table("1e", "1e 4b 5c")
    highest_first = [order[0] == 2 for order in ORDERS]
    assert opposing_orders(known(state, 1)) == pytest.approx(np.array(highest_first) / 2)
    matrix = np.ones((6, 6))
    matrix[:, highest_first] = [[(0.3, 0.1, 0)[order[0]]] for order in ORDERS]
    found = shares(state, truco=0, envido=0, play_card=matrix)
    assert found == pytest.approx({"6o": 0.75, "7o": 0.25}, abs=0.07)


@pytest.mark.parametrize(
    ("moves", "seen", "expected"),
    [
        ("truco refuse", "", {"truco": 1.1}),
        ("truco retruco refuse", "", {"truco": 0.9}),
        ("truco accept fold", "", {"truco": 0.9}),
        ("envido accept 4c 6o 7o fold", "6o 7o", {"envido": 1.1}),
        ("envido real_envido refuse 4c fold", "", {"envido": 0.9}),
        ("truco envido accept accept 4c 6o 7o 7e 6e 1b", THEIRS, {"envido": 1.1, "truco": 0.9}),
        ("4c 6o 7o 6e", "6o 7o", {}),
        ("envido accept", "", {}),
    ],
)
def test_a_hand_teaches_each_module_that_had_a_bet(moves, seen, expected):
    found = lessons(table(moves))
    assert found.keys() - {"play_card"} == expected.keys()
    for module, factor in expected.items():
        assert_lesson(found[module], module, MINE, possible(MINE, seen), factor)


def test_flor_teaches_only_when_both_have_one():
    mine, theirs = "7e 6e 5e", "10o 11o 12o"
    final = table("accept fold", mine, theirs)
    assert_lesson(lessons(final)["flor"], "flor", mine, possible(mine, flor=True), 1.1)
    found = lessons(final, "rate=0.25", player=1)
    assert_lesson(found["flor"], "flor", theirs, possible(theirs, flor=True), 0.75)
    assert not lessons(table("fold", mine))


def test_a_match_won_by_envido_teaches_nothing_of_the_unanswered_truco():
    final = table("truco envido accept", game="truco(score0=22,score1=23)")
    assert final.is_terminal()
    assert lessons(final).keys() == {"envido"}


def test_a_hand_teaches_the_orders_that_fit_the_cards_played():
    assert "play_card" not in lessons(table("truco refuse"))
    # The 6e is its middle card. A 6 is lowest, middle or highest with these chances.
    places = (0.5682, 0.3765, 0.0553)
    lost = [1 - 0.1 * places[order[0]] / 2 for order in ORDERS]
    expected = [lost if order[0] == 1 else [1] * 6 for order in ORDERS]
    assert np.allclose(lessons(table("6e 6o fold"))["play_card"], expected, atol=1e-5)
    won = lessons(table("6e fold"))["play_card"]
    assert np.allclose(won, [[1 + 0.1 / 6 * (order[0] == 1)] * 6 for order in ORDERS])


def test_probabilities_stop_short_of_certainty():
    bot, row = new_bot("rate=0.9"), state_of("truco", MINE)
    for _ in range(3):
        sit_through(bot, table("truco refuse"))
    assert bot.matrices["truco"][row].max() == 0.99
    for _ in range(3):
        sit_through(bot, table("truco retruco refuse"))
    assert bot.matrices["truco"][row].min() == 0.01


@settings(max_examples=20)
@given(st.permutations(CARD_NAMES), st.integers(0, 35), st.sampled_from([0.1, -0.3]))
def test_propagation_fades_with_distance(deck, radius, change):
    mine, theirs = " ".join(deck[:3]), " ".join(deck[3:6])
    state = table(f"{deck[0]} {deck[3]}", mine, theirs, "truco(flor=false)")
    betting, own = BettingModule("envido"), state_of("envido", mine)
    columns = {state_of("envido", hand) for hand in possible(mine, deck[3], None)}
    gaps = [min(abs(column - each) for each in columns) for column in range(30)]
    closeness = [
        [max(0, 1 - (abs(row - own) + gap) / (radius + 1)) for gap in gaps] for row in range(30)
    ]
    expected = np.clip(betting.matrix * (1 + change * np.array(closeness)), 0.01, 0.99)
    betting.learn(known(state), change, radius)
    assert np.allclose(betting.matrix, expected)


def test_the_radius_option_reaches_neighbouring_hands():
    factors, own = lessons(table("truco refuse"), "radius=3")["truco"], state_of("truco", MINE)
    assert factors[own - 4 : own + 5].max(axis=1) == pytest.approx(
        [1, 1.025, 1.05, 1.075, 1.1, 1.075, 1.05, 1.025, 1]
    )


def play(bot, seed):
    opponent = skull_spiel.make_bot("random", bot.game, 1 - bot.player, seed)
    state = bot.game.new_initial_state()
    pyspiel.evaluate_bots(state, sorted([bot, opponent], key=lambda each: each.player), seed)
    return state


@pytest.mark.parametrize("game", ["truco(max_hands=1)", "tiny_truco"])
def test_evaluate_bots_teaches_it_the_last_hand_whoever_ends_it(game):
    enders = set()
    for seed in range(12):
        bot = new_bot(game=game, seed=seed)
        final = play(bot, seed)
        assert same_memory(bot, sit_through(new_bot(game=game), final))
        if not same_memory(bot, new_bot(game=game)):
            enders.add(final.full_history()[-1].player)
    assert enders == {0, 1}


def test_it_catches_up_on_moves_that_nobody_told_it_of():
    bot, state, rng = new_bot(), table(), random.Random(0)
    while not state.is_terminal():
        if state.current_player() == 0:
            state.apply_action(bot.step(state))
            followed = state.clone()
        else:
            state.apply_action(rng.choice(state.legal_actions()))
    assert not same_memory(bot, new_bot())
    assert same_memory(bot, sit_through(new_bot(), followed))


@pytest.mark.parametrize("player", [0, 1])
def test_hidden_cards_change_neither_its_lessons_nor_its_play(player):
    game, sampler = pyspiel.load_game("truco(target=100)"), random.Random(0).random
    bots = [new_bot("radius=2", game, player) for _ in range(2)]
    for seed in range(4):
        state = [each for each in random_states(game, seed) if each.current_player() == player][-1]
        twin = state.resample_from_infostate(player, sampler)
        assert twin.history() != state.history()
        assert same_memory(sit_through(bots[0], state), sit_through(bots[1], twin))
    assert not same_memory(bots[0], new_bot())
    assert bots[0].step(state) == bots[1].step(twin)


def test_learning_can_be_switched_off():
    bot = new_bot("learn=false")
    play(bot, 0)
    assert same_memory(bot, new_bot())
    assert not bot.learns and new_bot().learns


def test_a_saved_bot_carries_on_in_any_game_of_truco():
    bot = new_bot()
    play(bot, 0)
    bot.save("memory.npz")
    assert not same_memory(bot, new_bot())
    assert same_memory(bot, new_bot("path=memory.npz", "tiny_truco", player=1))


def test_version_1_still_loads():
    taught = sit_through(new_bot(), table("truco envido accept accept 4c 6o 7o 7e 6e 1b"))
    for name, matrix in new_bot(f"path={FIXTURE}").matrices.items():
        assert np.allclose(matrix, taught.matrices[name])


@pytest.mark.parametrize(
    ("version", "flor", "cause"),
    [
        (2, np.full((64, 64), 0.5), "newer"),
        (1, np.full((64, 63), 0.5), "flor is misshapen"),
        (1, np.full((64, 64), 1.5), "flor is not between"),
    ],
)
def test_a_bad_file_is_refused(version, flor, cause):
    bot = new_bot()
    files.save("bad.npz", markov.FORMAT, version, bot.game, {**bot.matrices, "flor": flor})
    with pytest.raises(ValueError, match=cause):
        new_bot("path=bad.npz")


@pytest.mark.parametrize(
    ("options", "game", "cause"),
    [
        ("rate=1", "truco", "rate must be"),
        ("rate=nan", "truco", "rate must be"),
        ("radius=-1", "truco", "radius must be"),
        ("", "truco(players=4)", "two players with three cards"),
        ("", "truco(cards=1)", "two players with three cards"),
        ("", "kuhn_poker", "two players with three cards"),
    ],
)
def test_bad_options_and_games_are_refused(options, game, cause):
    with pytest.raises(ValueError, match=cause):
        new_bot(options, game)


def test_news_of_an_illegal_move_is_refused():
    with pytest.raises(pyspiel.SpielError, match="state before the move"):
        new_bot().inform_action(table("4c 6o"), 1, cards("6o")[0])


def test_it_beats_random():
    assert skull_spiel.match("truco", ["truco_markov", "random"], games=50).win_rate.low > 0.5


@pytest.mark.slow
def test_its_record_agrees_with_a_separate_implementation():
    """That won 353 of 400. The margin is three standard errors of the difference."""
    assert abs(skull_spiel.match("truco", ["truco_markov", "random"], games=400).wins - 353) < 27
