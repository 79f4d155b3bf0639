"""OpenSpiel's own tools run on every game. `test_backends.py` runs this on the fallback too."""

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
SMALLEST_FIRST = [
    name if name == "tiny_skull_roses" else pytest.param(name, marks=pytest.mark.slow)
    for name in TINY
]
WALKABLE = TINY if IS_NATIVE else SMALLEST_FIRST


def last_decision(game):
    """Searches from here are short."""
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
    "solver_class", [pyspiel.ExternalSamplingMCCFRSolver, pyspiel.OutcomeSamplingMCCFRSolver]
)
@pytest.mark.parametrize("name", WALKABLE)
def test_cpp_mccfr(name, solver_class):
    game = pyspiel.load_game(name)
    solver = solver_class(game, seed=1)
    iterations = 50_000 if solver_class is pyspiel.OutcomeSamplingMCCFRSolver else 2000
    for _ in range(iterations if IS_NATIVE else 100):
        solver.run_iteration()
    learned = pyspiel.nash_conv(game, solver.average_policy(), True)
    if IS_NATIVE:
        assert learned < pyspiel.nash_conv(game, pyspiel.UniformRandomPolicy(game))
    assert 0 < learned < 2 * (game.max_utility() - game.min_utility())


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
def test_cpp_mcts_and_evaluate_bots(name):
    game = pyspiel.load_game(name)
    state = last_decision(game)
    bot = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1, 0), 2, 10, 10, False, 0, False)
    assert bot.step(state) in state.legal_actions()
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(game.num_players())]
    assert sum(pyspiel.evaluate_bots(game.new_initial_state(), bots, 0)) == pytest.approx(0)


@pytest.mark.parametrize("name", HIDDEN)
def test_cpp_ismcts_plays_or_says_why_not(name):
    state = last_decision(pyspiel.load_game(name))
    bot = pyspiel.ISMCTSBot(0, pyspiel.RandomRolloutEvaluator(1, 0), 2, 20)
    if IS_NATIVE:
        assert bot.step(state) in state.legal_actions()
    else:
        with pytest.raises(pyspiel.SpielError, match="Use the native backend"):
            bot.step(state)


@pytest.mark.parametrize("name", FULL_SIZE)
def test_python_mcts(name):
    game = pyspiel.load_game(name)
    rng = np.random.RandomState(0)
    bot = mcts.MCTSBot(game, 2, 3, mcts.RandomRolloutEvaluator(1, rng), random_state=rng)
    bot.restart_at = lambda state: None
    returns = evaluate_bots.evaluate_bots(last_decision(game), [bot] * game.num_players(), rng)
    assert sum(returns) == pytest.approx(0)


@pytest.mark.parametrize("name", HIDDEN)
def test_python_ismcts(name):
    game = pyspiel.load_game(name)
    state, rng, sampler = last_decision(game), np.random.RandomState(0), random.Random(0).random
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, rng), 2, 5, random_state=rng)
    bot.set_resampler(lambda state, player: state.resample_from_infostate(player, sampler))
    assert bot.step(state) in state.legal_actions()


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
    for private in (pyspiel.PrivateInfoType.ALL_PLAYERS, pyspiel.PrivateInfoType.NONE):
        kind = pyspiel.IIGObservationType(perfect_recall=True, private_info=private)
        assert observation.make_observation(pyspiel.load_game(name), kind) is None


@pytest.mark.parametrize("name", FULL_SIZE)
def test_rl_environment(name):
    kind = rl_environment.ObservationType.OBSERVATION
    world, rng = rl_environment.Environment(name, observation_type=kind), random.Random(0)
    world.seed(0)
    step = world.reset()
    while not step.last():
        seen = step.observations
        step = world.step([rng.choice(seen["legal_actions"][seen["current_player"]])])
    assert sum(step.rewards) == pytest.approx(0)
    assert len(step.observations["info_state"][0]) == world.game.observation_tensor_size()
