"""OpenSpiel's own tools run on every game. `test_backends.py` runs this on the fallback too."""

import functools
import random

import numpy as np
import pyspiel
import pytest
from open_spiel.python import observation, policy, rl_environment
from open_spiel.python.algorithms import cfr, evaluate_bots, exploitability, ismcts, mcts

import skull_spiel
from tests.games.every_game import FULL_SIZE, TINY
from tests.support import random_states

IS_NATIVE = skull_spiel.backend() == "native"
HIDDEN = [
    name
    for name in FULL_SIZE
    if next(kind for kind in pyspiel.registered_games() if kind.short_name == name).information
    == pyspiel.GameType.Information.IMPERFECT_INFORMATION
]
# Whole-tree tools that call into Python at every node take a while on the larger tiny games.
ONE_ROUND = "tiny_skull_roses(max_rounds=1)"
SMALLEST_FIRST = [ONE_ROUND, *(pytest.param(name, marks=pytest.mark.slow) for name in TINY)]
WALKABLE = [
    name if IS_NATIVE and name == "tiny_mini_tichu" else pytest.param(name, marks=pytest.mark.slow)
    for name in TINY
] + [ONE_ROUND]
# Short games of each family, in which the last moves matter.
SHORT = {
    "skull_roses": "skull_roses(wins=1,max_rounds=1)",
    "truco": "truco(max_hands=1,payoff=points)",
    "truco_paulista": "truco_paulista(max_hands=1)",
    "mini_tichu": "tiny_mini_tichu",
    "hanafuda": "hanafuda(hand_size=2,payoff=points)",
    "koi_koi": "koi_koi(rounds=1,payoff=points)",
    "piskvorky": "tiny_piskvorky(surface=plane)",
}


def last_decision(game):
    return [state for state in random_states(game, 2) if state.is_player_node()][-3]


@pytest.mark.parametrize("solver_class", [pyspiel.CFRSolver, pyspiel.CFRPlusSolver])
@pytest.mark.parametrize("name", WALKABLE)
def test_cpp_cfr_and_exploitability(name, solver_class):
    game = pyspiel.load_game(name)
    solver = solver_class(game)
    solver.evaluate_and_update_policy()
    # The first average is the uniform policy.
    uniform = pyspiel.nash_conv(game, pyspiel.UniformRandomPolicy(game)) / 2
    assert pyspiel.exploitability(game, solver.average_policy()) == pytest.approx(uniform)
    if IS_NATIVE:
        for _ in range(15):
            solver.evaluate_and_update_policy()
        assert 0 < pyspiel.exploitability(game, solver.average_policy()) < uniform


@pytest.mark.parametrize(
    ("solver_class", "iterations"),
    [(pyspiel.ExternalSamplingMCCFRSolver, 2000), (pyspiel.OutcomeSamplingMCCFRSolver, 50_000)],
)
@pytest.mark.parametrize("name", SMALLEST_FIRST)
def test_cpp_mccfr_beats_the_uniform_policy(name, solver_class, iterations):
    if name != ONE_ROUND and not IS_NATIVE:
        pytest.skip("too slow for the Python backend")
    game = pyspiel.load_game(name)
    solver = solver_class(game, seed=1)
    for _ in range(iterations // 20 if name == ONE_ROUND else iterations):
        solver.run_iteration()
    learned = pyspiel.nash_conv(game, solver.average_policy(), True)
    assert 0 < learned < pyspiel.nash_conv(game, pyspiel.UniformRandomPolicy(game))


@pytest.mark.parametrize("name", SMALLEST_FIRST)
def test_python_cfr_and_exploitability_agree_with_cpp(name):
    game = pyspiel.load_game(name)
    solver, peer = cfr.CFRSolver(game), pyspiel.CFRSolver(game)
    solver.evaluate_and_update_policy()
    peer.evaluate_and_update_policy()
    learned = solver.average_policy()
    converted = policy.python_policy_to_pyspiel_policy(learned)
    expected = pyspiel.exploitability(game, peer.average_policy())
    assert exploitability.exploitability(game, learned) == pytest.approx(expected)
    assert pyspiel.exploitability(game, converted) == pytest.approx(expected)


@pytest.mark.parametrize("name", FULL_SIZE)
def test_cpp_evaluate_bots_gives_the_returns_of_the_game_that_it_played(name):
    game = pyspiel.load_game(name)
    state = game.new_initial_state()
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(game.num_players())]
    returns = pyspiel.evaluate_bots(state, bots, 0)
    replayed = skull_spiel.replay(game, state.history())
    assert replayed.is_terminal()
    assert returns == replayed.returns()


def certain_value(state, player, depth=3):
    """The player's return, if it is the same however the game goes on, and it ends that soon."""
    if state.is_terminal() or depth == 0:
        return state.returns()[player] if state.is_terminal() else None
    values = set()
    for action in state.legal_actions():
        values.add(certain_value(state.child(action), player, depth - 1))
        if None in values or len(values) > 1:
            return None
    return values.pop()


def best_moves(state):
    """The moves of the best value, where each move's is certain."""
    player, actions = state.current_player(), state.legal_actions()
    values = [certain_value(state.child(action), player) for action in actions]
    if None not in values:
        return {a for a, value in zip(actions, values, strict=True) if value == max(values)}
    return set()


@functools.cache
def puzzle(name):
    """A late state with a right answer, which is no worse in any world that its mover imagines.

    It must also be better in a third of them, so that a short search can tell.
    """
    game, sampler = pyspiel.load_game(SHORT.get(name, name)), random.Random(0).random
    for seed in range(1000):
        for state in list(random_states(game, seed))[-4:]:
            best = state.is_player_node() and best_moves(state)
            if best and best < set(state.legal_actions()):
                player = state.current_player()
                worlds = (state.resample_from_infostate(player, sampler) for _ in range(20))
                answers = list(map(best_moves, worlds))
                if all(answer >= best for answer in answers) and answers.count(best) >= 7:
                    return state, best
    raise AssertionError(f"{name} has no puzzle")


@pytest.mark.parametrize("name", FULL_SIZE)
def test_mcts_solves_an_ending(name):
    state, best = puzzle(name)
    game, rng = state.get_game(), np.random.RandomState(0)
    cpp = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1, 0), 2, 50, 10, False, 0, False)
    assert cpp.step(state) in best
    bot = mcts.MCTSBot(game, 2, 50, mcts.RandomRolloutEvaluator(1, rng), random_state=rng)
    bot.restart_at = lambda state: None
    returns = evaluate_bots.evaluate_bots(state.clone(), [bot] * game.num_players(), rng)
    player = state.current_player()
    assert returns[player] == certain_value(state.child(min(best)), player)


@pytest.mark.parametrize("name", HIDDEN)
def test_ismcts_solves_an_ending(name):
    state, best = puzzle(name)
    rng, sampler = np.random.RandomState(0), random.Random(0).random
    evaluator = mcts.RandomRolloutEvaluator(1, rng)
    bot = ismcts.ISMCTSBot(state.get_game(), evaluator, 2, 50, random_state=rng)
    bot.set_resampler(lambda state, player: state.resample_from_infostate(player, sampler))
    assert bot.step(state) in best
    # It does not seed its resampling, so it gets enough simulations to be sure.
    most_visited = pyspiel.ISMCTSFinalPolicyType.MAX_VISIT_COUNT
    cpp = pyspiel.ISMCTSBot(0, pyspiel.RandomRolloutEvaluator(1, 0), 10, 2000, -1, most_visited)
    if IS_NATIVE:
        assert cpp.step(state) in best
    else:
        with pytest.raises(pyspiel.SpielError, match="Use the native backend"):
            cpp.step(state)


@pytest.mark.parametrize("name", FULL_SIZE)
def test_make_observation(name):
    game = pyspiel.load_game(name)
    state = last_decision(game)
    for kind, string, tensor in (
        (None, state.observation_string, state.observation_tensor),
        (
            observation.INFO_STATE_OBS_TYPE,
            state.information_state_string,
            state.information_state_tensor,
        ),
    ):
        observer = observation.make_observation(game, kind)
        observer.set_from(state, 1)
        assert observer.string_from(state, 1) == string(1)
        assert observer.tensor.tolist() == tensor(1)
        assert sum(piece.size for piece in observer.dict.values()) == observer.tensor.size
    assert "history" in observer.dict


@pytest.mark.parametrize("name", HIDDEN)
def test_views_that_are_not_offered_are_refused(name):
    everything = pyspiel.PrivateInfoType.ALL_PLAYERS
    kind = pyspiel.IIGObservationType(perfect_recall=True, private_info=everything)
    assert observation.make_observation(pyspiel.load_game(name), kind) is None


@pytest.mark.parametrize("name", FULL_SIZE)
def test_rl_environment(name):
    kind = rl_environment.ObservationType.OBSERVATION
    name = SHORT[name]
    world, rng = rl_environment.Environment(name, observation_type=kind), random.Random(0)
    world.seed(0)
    step = world.reset()
    while not step.last():
        seen = step.observations
        step = world.step([rng.choice(seen["legal_actions"][seen["current_player"]])])
    end = skull_spiel.replay(name, world.get_state.history())
    assert end.is_terminal()
    assert step.rewards == end.returns()
    assert list(step.observations["info_state"][1]) == end.observation_tensor(1)
