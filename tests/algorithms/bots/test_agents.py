"""What holds for every agent, in every game that it plays."""

import itertools
import pickle
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pyspiel
import pytest
from open_spiel.python.algorithms.minimax import alpha_beta_search
from scipy.stats import binomtest

import skull_spiel
from skull_spiel.api.bots import BOTS
from tests.games.every_game import FULL_SIZE
from tests.support import random_states

# Small budgets for those that have one.
BUDGETS = {"simulations": 60, "nodes": 300, "samples": 2}
NEEDS_A_FILE, SOLVES_AS_IT_PLAYS = {"policy"}, {"paulista_equilibrium"}
# Its other games take too long, and have a slow test.
ONLY_IN = {
    "network_search": ["hanafuda"],
    "paulista_equilibrium": ["truco_paulista(score0=11,score1=11)"],
}


def spec_of(name):
    budgets = [f"{option}={BUDGETS[option]}" for option in BOTS.options(name) if option in BUDGETS]
    return f"{name}({','.join(budgets + ['peek=true'] * (name == 'mcts'))})"


def games_of(name):
    names = ONLY_IN.get(name, FULL_SIZE)
    games = [game for game in map(pyspiel.load_game, names) if BOTS[name].fits(game)]
    assert games
    return games


every_agent = pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.slow] * (name in SOLVES_AS_IT_PLAYS))
        for name in sorted(BOTS.keys() - NEEDS_A_FILE)
    ],
)


@every_agent
def test_plays_in_evaluate_bots_and_repeats_with_its_seed(name):
    def history(game):
        state, seats = game.new_initial_state(), range(game.num_players())
        bots = [skull_spiel.make_bot(spec_of(name), game, seat, 5 + seat) for seat in seats]
        pyspiel.evaluate_bots(state, bots, 1)
        return state.history()

    for game in games_of(name):
        assert history(game) == history(game)


def peeks(spec, game):
    """Whether it ever acts differently in two states that it cannot tell apart."""
    sampler, compared = random.Random(0).random, 0
    for seed in range(100):
        states = [s for s in random_states(game, seed) if s.is_player_node()]
        for state in [s for s in states if len(s.legal_actions()) > 1][seed % 3 :: 3][:6]:
            player = state.current_player()
            twin = state.resample_from_infostate(player, sampler)
            first, second = (skull_spiel.make_bot(spec, game, player, seed) for _ in range(2))
            if first.step(state) != second.step(twin):
                return True
            compared += twin.history() != state.history()
            if compared == 25:
                return False
    raise AssertionError("too few states to compare")


@every_agent
def test_peeks_only_if_it_says_so(name):
    for game in games_of(name):
        if game.get_type().information != pyspiel.GameType.Information.PERFECT_INFORMATION:
            bot = skull_spiel.make_bot(spec_of(name), game, 0)
            assert peeks(spec_of(name), game) == bot.peeks, game


@pytest.mark.parametrize(
    "name",
    [
        "truco",
        *(
            pytest.param(name, marks=pytest.mark.slow)
            for name in ("koi_koi", "mini_tichu", "skull_roses(players=3)")
        ),
    ],
)
def test_network_search_never_peeks(name):
    assert not peeks("network_search(simulations=16)", pyspiel.load_game(name))


@pytest.mark.parametrize("name", ["truco", "leduc_poker"])
def test_ismcts_peeks_only_when_asked(name):
    game = pyspiel.load_game(name)
    assert peeks("ismcts(simulations=60,peek=true)", game)
    assert not peeks("ismcts(simulations=60)", game)


def test_ismcts_does_not_pass_into_a_likely_loss():
    """It has two roses down, and passing hands the game to any opponent who laid a rose."""
    game = "skull_roses(wins=1)"
    state = skull_spiel.replay(game, ["rose", "rose", "rose", "bid 1"])
    assert state.action_to_string(skull_spiel.make_bot("ismcts", game, 0).step(state)) != "pass"


def test_ismcts_beats_random():
    result = skull_spiel.match("skull_roses", ["ismcts(simulations=200)", "random"], games=60)
    assert result.win_rate.low > 0.6


def test_specs_read_as_people_type_them():
    bot = skull_spiel.make_bot(" ISMCTS ( Simulations = 7 , exploration=2, ) ", "skull_roses", 0)
    assert bot._budget == (7, 2.0)


@pytest.mark.parametrize(
    ("spec", "game", "cause"),
    [
        ("ismcst", "skull_roses", "Did you mean ismcts"),
        ("ismcts(depth=3)", "skull_roses", "its options are simulations="),
        ("ismcts(simulations=many)", "skull_roses", "simulations must be a whole number"),
        ("ismcts(simulations=0)", "skull_roses", "simulations must be from 1"),
        ("ismcts(simulations=1,simulations=2)", "skull_roses", "twice"),
        ("ismcts(", "skull_roses", "no bot spec"),
        ("ismcts", "liars_dice", "plays any skull_spiel game"),
    ],
)
def test_bad_specs_are_refused_by_name(spec, game, cause):
    with pytest.raises(ValueError, match=cause):
        skull_spiel.make_bot(spec, game, 0)


def test_a_bot_refuses_another_game_or_turn():
    bot = skull_spiel.make_bot("ismcts", "tiny_skull_roses", 0)
    with pytest.raises(pyspiel.SpielError, match="was made for"):
        bot.step(skull_spiel.replay("skull_roses(players=12)", []))
    with pytest.raises(pyspiel.SpielError, match="not its turn"):
        bot.step(skull_spiel.replay("tiny_skull_roses", ["rose"]))


@every_agent
def test_a_clone_and_a_pickle_play_on_as_the_bot_would(name):
    game = games_of(name)[0]
    turns = [state for state in random_states(game, 1) if state.current_player() == 0][:4]
    bot = skull_spiel.make_bot(spec_of(name), game, 0, 3)
    bot.step(turns[0])
    copies = bot.clone(), pickle.loads(pickle.dumps(bot))
    expected = [bot.step(state) for state in turns[1:]]
    assert bot.is_clonable()
    for copy in copies:
        assert [copy.step(state) for state in turns[1:]] == expected


@every_agent
def test_step_with_policy_takes_the_action_that_step_would(name):
    game = games_of(name)[0]
    turns = [state for state in random_states(game, 1) if state.current_player() == 0][:5]
    plain, telling = (skull_spiel.make_bot(spec_of(name), game, 0, 3) for _ in range(2))
    assert telling.provides_policy()
    for state in turns:
        asked = telling.get_policy(state)
        policy, action = telling.step_with_policy(state)
        assert (policy, action) == (asked, plain.step(state))
        assert [each for each, _ in policy] == state.legal_actions()
        assert sum(dict(policy).values()) == pytest.approx(1)
        assert dict(policy)[action] > 0


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        ("random", "truco"),
        ("network", "truco"),
        ("truco_markov(learn=false)", "truco"),
        ("greedy", "hanafuda"),
        ("skull_equilibrium", "skull_roses"),
    ],
)
def test_a_bots_policy_is_how_often_it_steps(spec, name):
    game, steps, mixed = pyspiel.load_game(name), 100, 0
    states = (state for seed in range(9) for state in random_states(game, seed))
    bot = skull_spiel.make_bot(spec, game, 0)
    for state in itertools.islice((each for each in states if each.current_player() == 0), 12):
        made = Counter(bot.step(state) for _ in range(steps))
        for action, chance in bot.step_with_policy(state)[0]:
            assert binomtest(made[action], steps, chance).pvalue > 1e-4
            mixed += 0 < chance < 1
    assert mixed


def test_one_searching_bot_serves_several_threads():
    game = pyspiel.load_game("tiny_piskvorky(surface=plane)")
    turns = [s for seed in range(20) for s in random_states(game, seed) if s.current_player() == 0]
    bot = skull_spiel.make_bot("alpha_beta(depth=9)", game, 0)

    with ThreadPoolExecutor(4) as pool:
        actions = list(pool.map(bot.step, turns))
    for state, action in zip(turns, actions, strict=True):
        assert action in state.legal_actions()
        if state.move_number() >= 4:
            value, _ = alpha_beta_search(game, state.child(action), maximizing_player_id=0)
            assert value == alpha_beta_search(game, state, maximizing_player_id=0)[0]
