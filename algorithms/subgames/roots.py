"""A subgame's roots, with how likely a policy is to lead to each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyspiel

from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.game_access.traversal import after
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.reporting.progress import Progress
from skull_spiel.algorithms.runtime.batch_kernels import NO_MOVE, Games
from skull_spiel.algorithms.runtime.batches import AnyBatch, GameBatch, games_a_batch
from skull_spiel.algorithms.runtime.keys import UNSEALED, extend, key_of
from skull_spiel.algorithms.runtime.worlds import choices_made
from skull_spiel.algorithms.subgames.listing import list_roots
from skull_spiel.algorithms.trees.enumerator import every_branch
from skull_spiel.games.core.contract import Array
from skull_spiel.games.core.engine import Engine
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
        return after(self.game, self.history(root))

    def strings(self, player: int) -> list[str]:
        """The player's information states, by number."""
        firsts = np.unique(self.infostates[:, player], return_index=True)[1]
        return [self.state(root).information_state_string(player) for root in firsts]

    def range_of(self, player: int) -> Array:
        return np.bincount(self.infostates[:, player], self.chances)


def roots_of(state: pyspiel.State, policy: BatchedPolicy, players: list[int]) -> Roots:
    """Weighted by chance and by these players' moves. Those that never come up are left out."""

    def branches(state: pyspiel.State) -> Sequence[tuple[int, float]]:
        if state.current_player() not in players:
            return every_branch(state)
        return [each for each in policy.action_probabilities(state).items() if each[1]]

    game, (prefix, nodes) = state.get_game(), list_roots(state, branches)
    positions, chances, seats = nodes.positions, nodes.chances, range(game.num_players())
    if engine := compiled_game.engine_if_ours(game):
        keys, reaches = _weigh(engine, prefix, nodes.moves, policy)
        chances = chances * reaches[:, players].prod(axis=1)
    else:
        keys = np.array(
            [
                [key_of(each.information_state_string(seat), UNSEALED) for seat in seats]
                for each in positions
            ]
        )
        positions = np.empty((len(positions), 0))
    if not (kept := chances > 0).any():
        raise ValueError(
            "the policy never leads to this public state, so it gives the roots no probabilities. "
            "Use one that plays every action sometimes"
        )
    numbers = [np.unique(own, return_inverse=True)[1] for own in keys[kept].T]
    shares = chances[kept] / chances.sum()
    return Roots(game, prefix, nodes.moves[kept], positions[kept], shares, np.transpose(numbers))


def _weigh(
    engine: Engine, prefix: list[int], moves: Array, policy: BatchedPolicy
) -> tuple[Array, Array]:
    """By root and player: the key of their information state, and their reach."""
    shape, answer = (len(moves), engine.definition.players), policy.for_search()
    keys, reaches = np.empty(shape, np.int64), np.ones(shape)
    start, batch = GameBatch(engine, 1), GameBatch(engine, min(len(moves), games_a_batch(engine)))
    start.replay(0, prefix)

    def ask(batch: AnyBatch, rows: Array) -> Array:
        _, firsts, places = np.unique(batch.keys(rows), return_index=True, return_inverse=True)
        return answer(batch, rows[firsts])[places]

    with Progress("weighing roots", len(moves), "roots") as bar:
        for first in range(0, len(moves), len(batch.rows)):
            part = moves[first : first + len(batch.rows)]
            batch.copy_from(start, np.zeros(len(part), np.int64))
            batch.games.histories[: len(part), len(prefix) :][:, : part.shape[1]] = part
            for rows, likelihoods in choices_made(
                batch, len(prefix) + (part != NO_MOVE).sum(axis=1), ask
            ):
                reaches[first + rows, batch.to_act[rows]] *= likelihoods
            _write_keys(batch.games, start.statuses["log_end"][0], keys[first : first + len(part)])
            bar.update(len(part))
    return keys, reaches


@compiled
def _write_keys(games: Games, since: int, keys: Array) -> None:
    for row in range(len(keys)):
        for player in range(keys.shape[1]):
            key = 0
            for entry in games.logs[row][since : games.statuses[row].log_end]:
                if hears(player, entry):
                    key = extend(key, word_of(entry) + 1)
            keys[row, player] = key
