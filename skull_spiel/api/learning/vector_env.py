"""`VectorEnv`."""

import functools
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pyspiel
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, vstack

from skull_spiel.algorithms.arguments.checks import as_count
from skull_spiel.algorithms.arguments.specs import read_choice
from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.game_access.game_strings import GameLike, as_game, short_name
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.runtime import batches
from skull_spiel.games.core.contract import Array, require_range
from skull_spiel.system import memory
from skull_spiel.system.cores import MAX_THREADS

# A sparse array counts its entries in 32 bits.
MAX_ENTRIES = 2**31 - 1
# The caller still holds one batch while the next is made.
BATCHES_HELD = 2


# Shared, so that an environment holds nothing that cannot be copied.
_pool = functools.cache(ThreadPoolExecutor)


@pickled_by_name
class Batch(NamedTuple):
    """Where a `VectorEnv`'s games stand. Later steps do not change it.

    Attributes:
        current_player: For each game, the player who must act.
        observation: Games × size, float32: that player's tensor. With `sparse=True` it is a SciPy
            CSR array.
        legal_action_mask: Games × actions, booleans.
        rewards: Games × players, float32: the returns of the games that the step ended, and
            otherwise zeros.
        terminated: For each game, whether the step ended it. It then started again, so the first
            three fields are the new game's.
    """

    current_player: Array
    observation: Array | csr_array
    legal_action_mask: Array
    rewards: Array
    terminated: Array


class VectorEnv:
    """Many games that step together in compiled code. Chance is played inside.

    Args:
        game: One of our games or a registered one, or its game string.
        games: How many are played at once. A number that would not fit in memory is refused.
        seed: With the actions, it fixes the games, whatever the number of threads.
        view: `"observation"` or `"information_state"`, which equal OpenSpiel's tensors, or
            `"position"`: the observation without its piece `recent`.
        sparse: Whether observations are SciPy CSR arrays, which is much faster.
        threads: How many share the games.

    Attributes:
        game: The `pyspiel.Game`.
        games: How many are played at once.
        observation_size: The number of entries in one observation.
    """

    def __init__(
        self,
        game: GameLike,
        games: int,
        *,
        seed: int = 0,
        view: str = "observation",
        sparse: bool = False,
        threads: int = 1,
    ) -> None:
        self.game, self.games = as_game(game), as_count("games", games)
        self._view, self._sparse = read_choice("view", view, batches.VIEWS), bool(sparse)
        threads, seed = as_count("threads", threads), as_count("seed", seed, least=0)
        require_range("threads", threads, 1, MAX_THREADS)
        self._engine = compiled_game.engine_of(self.game)
        self.observation_size = batches.view_size(self._engine, self._view)
        self._require_room()
        self._batch = batches.GameBatch(self._engine, self.games)
        self._batch.seed(seed)
        self._shares = np.array_split(self._batch.rows, min(threads, self.games))
        self._has_started = False

    def reset(self, seed: int | None = None) -> Batch:
        """Starts every game afresh.

        Args:
            seed: Takes the place of the environment's. Without it, the random numbers go on.

        Returns:
            The first `Batch`, with no rewards.
        """
        if seed is not None:
            self._batch.seed(as_count("seed", seed, least=0))
        self._batch.start(self._batch.rows)
        self._batch.restart_finished(self._batch.rows)
        self._has_started = True
        return self._advance(None)

    def step(self, actions: ArrayLike) -> Batch:
        """Makes one move in every game.

        Args:
            actions: An action id for each game. If one is illegal, the error names its game, and
                no game moves.

        Returns:
            The next `Batch`.
        """
        return self._advance(self._checked(actions))

    def state(self, index: int) -> pyspiel.State:
        """One game as it stands, hidden cards included.

        Args:
            index: The game's place in the batch.

        Returns:
            A `pyspiel.State` of its own, which later steps do not change.
        """
        self._require_started()
        index = as_count("index", index, least=0)
        require_range("index", index, 0, self.games - 1)
        return batches.state_after(self.game, self._batch.history(index))

    def __repr__(self) -> str:
        return f"<{self.games:,} games of {short_name(self.game)}, on the {self._view} view>"

    def _advance(self, actions: Array | None) -> Batch:
        batch, terminated = self._batch, np.zeros(self.games, bool)
        dense = np.zeros((0 if self._sparse else self.games, self.observation_size), np.float32)

        def advance(rows: Array) -> csr_array:
            if actions is not None:
                batch.play(rows, actions[rows])
                terminated[batch.restart_finished(rows)] = True
            tensors = batch.observe(rows, self._view)
            if not self._sparse:
                ones = np.repeat(rows, np.diff(tensors.indptr)), tensors.indices
                dense[ones] = 1
            return tensors

        each_share = _pool(len(self._shares)).map if self._shares[1:] else map
        parts = list(each_share(advance, self._shares))
        observation = (vstack(parts) if parts[1:] else parts[0]) if self._sparse else dense
        rewards = np.where(terminated[:, None], batch.games.returns, 0).astype(np.float32)
        return Batch(
            batch.to_act.copy(), observation, batch.games.legal.copy(), rewards, terminated
        )

    def _checked(self, actions: ArrayLike) -> Array:
        self._require_started()
        given, legal = np.asarray(actions), self._batch.games.legal
        if given.shape != (self.games,) or given.dtype.kind not in "iuf":
            raise ValueError(
                f"step takes one action id for each of the games 0 to {self.games - 1}, which is "
                f"the shape ({self.games},); not {given.dtype} values of the shape {given.shape}"
            )
        chosen = np.where((given >= 0) & (given < legal.shape[1]), given, 0).astype(np.int64)
        is_legal = legal[self._batch.rows, chosen] & (chosen == given)
        if not is_legal.all():
            index = int(is_legal.argmin())
            raise pyspiel.SpielError(
                f"Illegal action {given[index]} in game {index}; the legal actions are "
                f"{np.flatnonzero(legal[index]).tolist()}"
            )
        return chosen

    def _require_started(self) -> None:
        if not self._has_started:
            raise RuntimeError("no game has started: call reset() first")

    def _require_room(self) -> None:
        ones, entry = batches.most_ones(self._engine, self._view), np.dtype(np.float32).itemsize
        entries = ones + BATCHES_HELD * self.observation_size * (not self._sparse)
        each = batches.bytes_a_game(self._engine) + entry * entries
        most = min(memory.budget() // each, MAX_ENTRIES // ones)
        if self.games > most:
            raise ValueError(
                f"{self.games:,} games of {short_name(self.game)} could take "
                f"{self.games * each / 1e9:,.1f} GB of memory, and there is room for {most:,}. "
                "Use fewer games, sparse=True or view='position'."
            )
