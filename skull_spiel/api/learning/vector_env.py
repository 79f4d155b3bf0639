"""`VectorEnv`."""

import functools
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyspiel
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, vstack

from skull_spiel.algorithms.arguments.checks import as_count
from skull_spiel.algorithms.arguments.specs import read_choice
from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.game_access.game_strings import GameLike, as_game, short_name
from skull_spiel.algorithms.gpu.choice import gpu_named
from skull_spiel.algorithms.policies.abstract import table_by
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.policies.rows import Rows
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.runtime import batches
from skull_spiel.algorithms.runtime.abstraction_kernels import NO_ACTION
from skull_spiel.algorithms.runtime.abstractions import Abstraction, AnyKey
from skull_spiel.algorithms.runtime.numbering import Numbering
from skull_spiel.api.abstractions import key_named
from skull_spiel.games.core.contract import Array, require_range
from skull_spiel.system import memory
from skull_spiel.system.cores import MAX_THREADS

if TYPE_CHECKING:
    from skull_spiel.algorithms.gpu.batch import DeviceEnv
    from skull_spiel.algorithms.gpu.device import Device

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
            CSR array, and with `view=None` it has no columns.
        legal_action_mask: Games × actions, booleans.
        rewards: Games × players, float32: the returns of the games that the step ended, and
            otherwise zeros.
        terminated: For each game, whether the step ended it. It then started again, so the first
            three fields are the new game's.
        infostate: Only with `key`, and by name: for each game, the number of that player's key.
    """

    current_player: Array
    observation: Array | csr_array
    legal_action_mask: Array
    rewards: Array
    terminated: Array


@pickled_by_name
class KeyedBatch(Batch):
    """It still unpacks as five fields."""

    infostate: Array


class VectorEnv:
    """Many games that step together in compiled code. Chance is played inside.

    Args:
        game: One of our games or a registered one, or its game string.
        games: How many are played at once. A number that would not fit in memory is refused.
        seed: With the actions, it fixes the games, whatever the number of threads.
        view: `"observation"` or `"information_state"`, which equal OpenSpiel's tensors, or
            `"position"`: the observation without its piece `recent`. None skips the tensors.
        key: `"information_state"`, `"observation"` or an abstraction's name. Each batch then has
            `infostate`, which numbers the keys from 0 as they are first met. Under an abstraction,
            action n is the nth that it keeps: in the mask, in `step` and in `policy`.
        sparse: Whether observations are SciPy CSR arrays, which is much faster.
        threads: How many share the games.
        device: With `"cuda"`, the games are played on [the GPU](gpu.md), and a `Batch` holds
            PyTorch tensors there. It then takes no `key`, `sparse` or `threads`.

    Attributes:
        game: The `pyspiel.Game`.
        games: How many are played at once.
        observation_size: The number of entries in one observation.
    """

    _key: AnyKey | None = None
    # Under an abstraction, the action id for each game and place.
    _kept: Array | None = None
    _on_gpu: "DeviceEnv | None" = None

    def __init__(
        self,
        game: GameLike,
        games: int,
        *,
        seed: int = 0,
        view: str | None = "observation",
        key: str | None = None,
        sparse: bool = False,
        threads: int = 1,
        device: str = "cpu",
    ) -> None:
        self.game, self.games = as_game(game), as_count("games", games)
        self._view = None if view is None else read_choice("view", view, batches.VIEWS)
        self._key, self._sparse = None if key is None else key_named(key), bool(sparse and view)
        threads, seed = as_count("threads", threads), as_count("seed", seed, least=0)
        require_range("threads", threads, 1, MAX_THREADS)
        self._engine = compiled_game.engine_of(self.game)
        self.observation_size = batches.view_size(self._engine, self._view) if self._view else 0
        if (gpu := gpu_named(device)) and (key or sparse or threads > 1):
            raise ValueError("on a GPU, VectorEnv takes no key, sparse or threads")
        if not gpu:
            self._require_room()
        self._batch = (
            batches.GameBatch(self._engine, self.games) if not gpu else self._move_to(gpu, seed)
        )
        self._batch.seed(seed)
        self._shares = np.array_split(self._batch.rows, min(threads, self.games))
        self._has_started = False
        self._numbering = Numbering(self.game.num_distinct_actions())

    def _move_to(self, gpu: "Device", seed: int) -> batches.GameBatch:
        from skull_spiel.algorithms.gpu.batch import DeviceBatch, DeviceEnv, bytes_on_device

        needed = self.games * bytes_on_device(self._engine, self._view, 1 + BATCHES_HELD)
        gpu.require_room(needed, f"{self.games:,} games", "Use fewer, or view='position'.")
        (host := batches.GameBatch(self._engine, self.games)).seed(seed)
        self._on_gpu = DeviceEnv(DeviceBatch(gpu, host, self.game), self._view)
        return host

    @property
    def _legal(self) -> Array:
        """What `step` may be given."""
        return self._batch.legal if self._kept is None else self._kept != NO_ACTION

    @property
    def infostates(self) -> int:
        """How many keys have been numbered."""
        return len(self._numbering)

    def reset(self, seed: int | None = None) -> Batch:
        """Starts every game afresh.

        Args:
            seed: Takes the place of the environment's. Without it, the random numbers go on.

        Returns:
            The first `Batch`, with no rewards.
        """
        if seed is not None:
            self._batch.seed(as_count("seed", seed, least=0))
        self._has_started = True
        if self._on_gpu:
            self._on_gpu.require_sound()
            if seed is not None:
                self._on_gpu.batch.send(games_too=False)
            return Batch(*self._on_gpu.reset())
        self._batch.start(self._batch.rows)
        self._batch.restart_finished(self._batch.rows)
        return self._advance(None)

    def step(self, actions: ArrayLike) -> Batch:
        """Makes one move in every game.

        Args:
            actions: An action id for each game. If one is illegal, the error names its game, and
                no game moves.

        Returns:
            The next `Batch`.
        """
        self._require_started()
        if self._on_gpu:
            return Batch(*self._on_gpu.step(actions))
        chosen = self._checked(actions)
        if self._kept is not None:
            chosen = self._kept[self._batch.rows, chosen].astype(np.int64)
        return self._advance(chosen)

    def policy(self, probabilities: ArrayLike) -> BatchedPolicy:
        """Makes a policy of the game from a table over `batch.infostate`.

        Args:
            probabilities: A row for each number, and a column for each action. A row is scaled to
                sum to 1 over its legal actions. One of zeros is played uniformly, as is a key that
                has none. Spare rows are ignored.

        Returns:
            An OpenSpiel `Policy`, which can be saved and measured as a solver's can.
        """
        if self._key is None:
            raise ValueError("policy needs an environment that was made with key=")
        table, actions = np.asarray(probabilities, float), self.game.num_distinct_actions()
        if table.ndim != 2 or table.shape[1] != actions:
            raise ValueError(f"policy takes an array of infostates × {actions}, not {table.shape}")
        keys, legal = self._numbering.first(min(len(table), self.infostates))
        weights = np.where(legal, table[: len(keys)], 0)
        for row in np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)).all(axis=1))[:1]:
            raise ValueError(f"row {row} has a number that is negative or not finite")
        sizes, totals = legal.sum(axis=1), weights.sum(axis=1, keepdims=True)
        used = (sizes > 1) & (totals[:, 0] > 0)
        chances = (weights[used] / totals[used])[legal[used]]
        return table_by(self._key, self.game, Rows.joined(keys[used], sizes[used], [chances]))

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
        if self._on_gpu:
            self._on_gpu.require_sound()
        history = (self._on_gpu.batch if self._on_gpu else self._batch).history(index)
        return batches.state_after(self.game, history)

    def __repr__(self) -> str:
        view = f", on the {self._view} view" if self._view else ""
        return f"<{self.games:,} games of {short_name(self.game)}{view}>"

    def _advance(self, actions: Array | None) -> Batch:
        batch, terminated = self._batch, np.zeros(self.games, bool)
        dense = np.zeros((0 if self._sparse else self.games, self.observation_size), np.float32)

        def advance(rows: Array) -> csr_array | None:
            if actions is not None:
                batch.play(rows, actions[rows])
                terminated[batch.restart_finished(rows)] = True
            if self._view is None:
                return None
            tensors = batch.observe(rows, self._view)
            if not self._sparse:
                ones = np.repeat(rows, np.diff(tensors.indptr)), tensors.indices
                dense[ones] = 1
            return tensors

        each_share = _pool(len(self._shares)).map if self._shares[1:] else map
        parts = list(each_share(advance, self._shares))
        observation = (vstack(parts) if parts[1:] else parts[0]) if self._sparse else dense
        rewards = np.where(terminated[:, None], batch.returns, 0).astype(np.float32)
        if self._key is None:
            return Batch(batch.to_act.copy(), observation, self._legal.copy(), rewards, terminated)
        if isinstance(self._key, Abstraction):
            self._has_started = False  # if it fails, the games have moved on without their mask
            keys, self._kept = self._key.in_batch(batch, batch.rows)
            self._has_started = True
        else:
            keys = batch.keys(batch.rows, self._key)
        keyed = KeyedBatch(
            batch.to_act.copy(), observation, self._legal.copy(), rewards, terminated
        )
        keyed.infostate = self._numbering.numbers_of(keys, keyed.legal_action_mask)
        return keyed

    def _checked(self, actions: ArrayLike) -> Array:
        given, legal = np.asarray(actions), self._legal
        if given.shape != (self.games,) or given.dtype.kind not in "iuf":
            raise ValueError(
                f"step takes one action id for each of the games 0 to {self.games - 1}, which is "
                f"the shape ({self.games},); not {given.dtype} values of the shape {given.shape}"
            )
        chosen = np.where((given >= 0) & (given < legal.shape[1]), given, 0).astype(np.int64)
        is_legal = legal[self._batch.rows, chosen] & (chosen == given)
        if not is_legal.all():
            index = int(is_legal.argmin())
            raise batches.illegal_action(given[index], index, legal[index])
        return chosen

    def _require_started(self) -> None:
        if not self._has_started:
            raise RuntimeError("no game has started: call reset() first")

    def _require_room(self) -> None:
        ones = batches.most_ones(self._engine, self._view) if self._view else 1
        entry = np.dtype(np.float32).itemsize
        entries = ones + BATCHES_HELD * self.observation_size * (not self._sparse)
        each = batches.bytes_a_game(self._engine) + entry * entries
        most = min(memory.budget() // each, MAX_ENTRIES // ones)
        if self.games > most:
            raise ValueError(
                f"{self.games:,} games of {short_name(self.game)} could take "
                f"{self.games * each / 1e9:,.1f} GB of memory, and there is room for {most:,}. "
                "Use fewer games, sparse=True or view='position'."
            )
