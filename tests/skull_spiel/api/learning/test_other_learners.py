"""PettingZoo's and OpenSpiel's own learners and tests, on our games."""

import numpy as np
import pyspiel
import pytest
from pettingzoo.test import api_test, seed_test

import skull_spiel
from tests.games.every_game import NAMES
from tests.support import needs_torch


@pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")
@pytest.mark.parametrize("name", [*NAMES, "skull_roses(players=4)", "leduc_poker"])
def test_passes_pettingzoos_tests(name):
    api_test(skull_spiel.pettingzoo_env(name), num_cycles=30)
    view = "position" if name in NAMES else "information_state"
    seed_test(lambda: skull_spiel.pettingzoo_env(name, view), num_cycles=30)


@pytest.mark.parametrize("name", ["hanafuda", "mini_tichu", "skull_roses(players=3)"])
def test_each_agent_is_paid_its_return_once(name):
    env, paid = skull_spiel.pettingzoo_env(name, "position"), {}
    env.reset(seed=3)
    for agent in env.agent_iter():
        seen, reward, terminated, truncated, _ = env.last()
        paid[agent] = paid.get(agent, 0) + reward
        assert not truncated
        env.step(None if terminated else np.flatnonzero(seen["action_mask"])[-1])
    assert env.game_state.is_terminal() and any(env.game_state.returns())
    assert [paid[agent] for agent in env.possible_agents] == env.game_state.returns()


@pytest.mark.slow
@needs_torch
def test_openspiels_dqn_learns_to_beat_random_play():
    import torch
    from open_spiel.python import rl_environment
    from open_spiel.python.algorithms.random_agent import RandomAgent
    from open_spiel.python.pytorch.dqn import DQN

    torch.set_num_threads(1)
    game = pyspiel.load_game("tiny_skull_roses")
    view = rl_environment.ObservationType.OBSERVATION
    env = rl_environment.Environment(game, observation_type=view)
    actions = game.num_distinct_actions()
    env.seed(0)
    np.random.seed(0)
    options = {"hidden_layers_sizes": [32], "epsilon_decay_duration": 5000, "learn_every": 4}
    learner = DQN(0, game.observation_tensor_size(), actions, optimizer_str="adam", **options)
    agents = [learner, RandomAgent(1, actions)]

    def play(is_evaluation):
        step = env.reset()
        while not step.last():
            agent = agents[step.observations["current_player"]]
            step = env.step([agent.step(step, is_evaluation=is_evaluation).action])
        learner.step(step, is_evaluation=is_evaluation)
        return step.rewards[0]

    for _ in range(3000):
        play(is_evaluation=False)
    # Random play earns 0.056 in this seat.
    assert np.mean([play(is_evaluation=True) for _ in range(1000)]) > 0.3


def test_a_game_that_a_flor_ends_at_once_is_dealt_again():
    env = skull_spiel.pettingzoo_env("truco(players=4,target=3)")
    for seed in range(60):
        env.reset(seed=seed)
        assert env.last()[1] == 0 and not any(env.terminations.values())
