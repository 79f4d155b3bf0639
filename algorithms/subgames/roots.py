"""A subgame's roots, with how likely a policy is to lead to each."""

from dataclasses import dataclass

import numpy as np
import pyspiel
from tqdm import tqdm

from skull_spiel.algorithms.game_access.compiled_game import engine_of, is_ours
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.reporting.progress import progress_bar
from skull_spiel.algorithms.runtime.batch_kernels import Games
from skull_spiel.algorithms.runtime.batches import GameBatch, games_a_batch
from skull_spiel.algorithms.runtime.keys import UNSEALED, extend, key_of
from skull_spiel.algorithms.runtime.weighted_worlds import choices_made
from skull_spiel.algorithms.subgames.listing import list_roots
from skull_spiel.algorithms.subgames.nodes import NO_MOVE
from skull_spiel.games.core.contract import Array
from skull_spiel.games.core.words import hears, word_of
from skull_spiel.games.jit.compiling import compiled


@dataclass(frozen=True, eq=False)
class Roots:
    game: pyspiel.Game
    prefix: list[int]
    # A row for each root. Positions are there only in our games.
    moves: Array
    positions: Array
    chances: Array
    # By root and player: the number of their information state, counted from 0.
    infostates: Array

    def __len__(self) -> int:
        return len(self.chances)

    def history(self, root: int) -> list[int]:
        return self.prefix + self.moves[root][self.moves[root] != NO_MOVE].tolist()

    def state(self, root: int) -> pyspiel.State:
        state = self.game.new_initial_state()
        for action in self.history(root):
            state.apply_action(action)
        return state

    def strings(self, player: int) -> list[str]:
        """The player's information states, by number."""
        firsts = np.unique(self.infostates[:, player], return_index=True)[1]
        return [self.state(root).information_state_string(player) for root in firsts]

    def range_of(self, player: int) -> Array:
        return np.bincount(self.infostates[:, player], self.chances)


def roots_of(state: pyspiel.State, policy: BatchedPolicy, players: list[int]) -> Roots:
    """Weighted by chance and by these players' moves. Those that never come up are left out."""
    game, (prefix, nodes) = state.get_game(), list_roots(state)
    count, seats = len(nodes.chances), game.num_players()
    positions = nodes.positions if is_ours(game) else np.empty((count, 0))
    listed = Roots(
        game, prefix, nodes.moves, positions, nodes.chances, np.empty((count, seats), np.int64)
    )
    reaches = np.ones((count, seats))
    with progress_bar("weighing roots", count, " roots") as bar:
        (_weigh_in_batches if is_ours(game) else _weigh_in_python)(listed, policy, reaches, bar)
    chances = nodes.chances * reaches[:, players].prod(axis=1)
    if not (kept := chances > 0).any():
        raise ValueError(
            "the policy never leads to this public state, so it gives the roots no probabilities. "
            "Use one that plays every action sometimes"
        )
    numbers = [np.unique(keys, return_inverse=True)[1] for keys in listed.infostates[kept].T]
    shares = chances[kept] / chances.sum()
    return Roots(game, prefix, nodes.moves[kept], positions[kept], shares, np.transpose(numbers))


def _weigh_in_batches(roots: Roots, policy: BatchedPolicy, reaches: Array, bar: tqdm) -> None:
    """Fills in each player's reach, and the key of their information state."""
    engine, answer = engine_of(roots.game), policy.for_search()
    start, batch = GameBatch(engine, 1), GameBatch(engine, min(len(roots), games_a_batch(engine)))
    start.replay(0, roots.prefix)

    def ask(batch: GameBatch, rows: Array) -> Array:
        _, firsts, places = np.unique(batch.keys(rows), return_index=True, return_inverse=True)
        return answer(batch, rows[firsts])[places]

    for first in range(0, len(roots), len(batch.rows)):
        moves = roots.moves[first : first + len(batch.rows)]
        batch.copy_from(start, np.zeros(len(moves), np.int64))
        batch.games.histories[: len(moves), len(roots.prefix) :][:, : moves.shape[1]] = moves
        lengths = len(roots.prefix) + (moves != NO_MOVE).sum(axis=1)
        for rows, likelihoods in choices_made(batch, lengths, ask):
            reaches[first + rows, batch.to_act[rows]] *= likelihoods
        since = start.games.statuses["log_end"][0]
        _write_keys(batch.games, since, roots.infostates[first : first + len(moves)])
        bar.update(len(moves))


@compiled
def _write_keys(games: Games, since: int, keys: Array) -> None:
    for row in range(len(keys)):
        for player in range(keys.shape[1]):
            key = 0
            for entry in games.logs[row][since : games.statuses[row].log_end]:
                if hears(player, entry):
                    key = extend(key, word_of(entry) + 1)
            keys[row, player] = key


def _weigh_in_python(roots: Roots, policy: BatchedPolicy, reaches: Array, bar: tqdm) -> None:
    for root in range(len(roots)):
        state = roots.game.new_initial_state()
        for step, action in enumerate(roots.history(root)):
            if step >= len(roots.prefix) and state.is_player_node():
                reaches[root, state.current_player()] *= policy.action_probabilities(state)[action]
            state.apply_action(action)
        strings = map(state.information_state_string, range(reaches.shape[1]))
        roots.infostates[root] = [key_of(string, UNSEALED) for string in strings]
        bar.update()
