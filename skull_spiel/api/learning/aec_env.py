"""An OpenSpiel game behind PettingZoo's agent-environment cycle."""

import random

import numpy as np
import pyspiel
from gymnasium import spaces
from pettingzoo import AECEnv

from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.game_access.traversal import sample_chance
from skull_spiel.algorithms.runtime.batch_kernels import MAX_DEALS
from skull_spiel.algorithms.runtime.batches import view_size
from skull_spiel.games.core.contract import Array, require_choice

RENDER_MODES = ["ansi"]


class AecEnv(AECEnv):
    def __init__(self, game: pyspiel.Game, view: str, render_mode: str | None) -> None:
        super().__init__()
        require_choice("render_mode", render_mode, [None, *RENDER_MODES])
        name = game.get_type().short_name
        self.metadata = {"name": name, "render_modes": RENDER_MODES, "is_parallelizable": False}
        self.game, self.render_mode, self._rng = game, render_mode, random.Random()
        # The position is the start of the observation.
        self._tensor = "observation_tensor" if view == "position" else f"{view}_tensor"
        if engine := compiled_game.engine_if_ours(game):
            self._size, low, high = view_size(engine, view), 0.0, 1.0
        else:
            self._size, low, high = getattr(game, f"{self._tensor}_size")(), -np.inf, np.inf
        actions = game.num_distinct_actions()
        self.possible_agents = [f"player_{seat}" for seat in range(game.num_players())]
        self.action_spaces = {agent: spaces.Discrete(actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(low, high, (self._size,), np.float32),
                action_mask=spaces.Box(0, 1, (actions,), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: object = None) -> None:
        if seed is not None:
            self._rng.seed(int(seed))
        self.game_state = self._first_decision()
        self.agents = list(self.possible_agents)
        self.agent_selection = self.agents[0]
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, object]] = {agent: {} for agent in self.agents}
        self._paid = np.zeros(len(self.agents))
        self._play_on()

    def step(self, action: int | None) -> None:
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        self.game_state.apply_action_with_legality_check(action)
        self._cumulative_rewards[self.agent_selection] = 0.0
        self._play_on()

    def observe(self, agent: str) -> dict[str, Array]:
        state, seat = self.game_state, self.possible_agents.index(agent)
        mask = np.zeros(self.game.num_distinct_actions(), np.int8)
        mask[state.legal_actions(seat)] = 1
        tensor = np.array(getattr(state, self._tensor)(seat)[: self._size], np.float32)
        return {"observation": tensor, "action_mask": mask}

    def render(self) -> str | None:
        return str(self.game_state) if self.render_mode else None

    def close(self) -> None:
        pass

    def _first_decision(self) -> pyspiel.State:
        """PettingZoo has no episode that is over at its start, so such a game is dealt again."""
        for _ in range(MAX_DEALS):
            if not (state := self._after_chance(self.game.new_initial_state())).is_terminal():
                return state
        raise ValueError(f"nobody acts in {self.game}: {MAX_DEALS:,} games running were all chance")

    def _after_chance(self, state: pyspiel.State) -> pyspiel.State:
        while state.is_chance_node():
            state.apply_action(sample_chance(state, self._rng))
        return state

    def _play_on(self) -> None:
        state = self._after_chance(self.game_state)
        earlier, self._paid = self._paid, np.array(state.returns())
        self.rewards = dict(zip(self.agents, (self._paid - earlier).tolist(), strict=True))
        self.terminations = dict.fromkeys(self.agents, state.is_terminal())
        self._accumulate_rewards()
        if not state.is_terminal():
            self.agent_selection = self.possible_agents[state.current_player()]
