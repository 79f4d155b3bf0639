"""The latest game's tree and tensors, kept so that a network is measured again without a walk."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyspiel
from scipy.sparse import csr_array

from skull_spiel.algorithms.game_access import limits
from skull_spiel.algorithms.game_access.compiled_game import ByName, engine_of
from skull_spiel.algorithms.reporting.progress import Progress
from skull_spiel.algorithms.runtime.batches import GameBatch, view_size
from skull_spiel.algorithms.runtime.keys import BY_INFORMATION_STATE
from skull_spiel.algorithms.trees.arrays import INDEX, arrange
from skull_spiel.algorithms.trees.building import most_histories, tree_within
from skull_spiel.algorithms.trees.compiled_walk import EXAMPLES, Walker
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.games.core.contract import Array
from skull_spiel.system import memory

if TYPE_CHECKING:
    from skull_spiel.algorithms.gpu.device import Device
    from skull_spiel.algorithms.gpu.tensors import DeviceTensors

# They are kept only if they take at most this share of the free memory.
KEPT_SHARE = 0.25
# On a GPU, padded rows of wider numbers take up to so many times the room.
GPU_GROWTH = 6


class Questions(NamedTuple):
    """Some tensors, by the places of their ones, with who acts there and what is legal."""

    ones: Array
    starts: Array
    players: Array
    legal: Array


class _NoRoomError(Exception):
    pass


class WalkedGame:
    """Information states that look alike in the view share one question."""

    def __init__(self, game: pyspiel.Game, view: str, histories: int) -> None:
        engine, self._view = engine_of(game), view
        self._size, self._room = view_size(engine, view), KEPT_SHARE * memory.available_bytes()
        count = self._size + game.num_distinct_actions() + game.num_players()
        self._codes = np.random.default_rng(0).integers(2**63, size=count)
        self._numbers, self._asked = dict[int, int](), list[Array]()
        self._questions = list[Questions]()
        self._on_the_gpu: list[tuple[DeviceTensors, Array, Array]] | None = None
        walker = Walker(engine, histories, BY_INFORMATION_STATE, visit=self._note)
        with Progress("walking the tree", histories, "histories") as bar:
            for bar.done in walker.walk():
                pass
        found = walker.result()[0]
        self.tree = tree = tree_within(game, limits.KEPT) or arrange(found)
        sizes = np.concatenate([[0], *(each.legal.sum(axis=1) for each in self._questions)])
        asked = np.concatenate([[], *self._asked]).astype(int)[found.owners.argsort(kind="stable")]
        shifts = np.repeat(1 + sizes.cumsum()[asked] - tree.starts[:-1], np.diff(tree.starts))
        # By sequence, its place among a 1 and then the answers' probabilities of legal actions.
        self.places = (np.arange(tree.sequences) + np.append(0, shifts)).astype(INDEX)
        self.is_kept = sum(each.nbytes for each in tree) < self._room
        del self._numbers, self._asked

    def _note(self, batch: GameBatch, rows: Array) -> None:
        (ones, starts), legal = batch.ones(rows, self._view), batch.legal[rows]
        hashes = np.diff(np.append(0, self._codes[ones].cumsum())[starts])
        hashes += legal @ self._codes[self._size :][: legal.shape[1]]
        hashes += self._codes[-1 - batch.to_act[rows]]
        known, numbers = len(self._numbers), self._numbers
        asked = np.array([numbers.setdefault(each, len(numbers)) for each in hashes.tolist()])
        self._asked.append(asked)
        distinct, firsts = np.unique(asked, return_index=True)
        if len(new := rows[firsts[distinct >= known]]) < len(rows):
            ones, starts = batch.ones(new, self._view)
        small = ones.astype(np.min_scalar_type(self._size))
        questions = Questions(small, starts, batch.to_act[new].astype(np.int8), batch.legal[new])
        self._room -= sum(each.nbytes for each in questions)
        if self._room < 0:
            raise _NoRoomError
        if self._questions and len(self._questions[-1].legal) + len(new) <= EXAMPLES:
            last = self._questions.pop()
            questions = questions._replace(starts=starts[1:] + last.starts[-1])
            questions = Questions(*map(np.concatenate, zip(last, questions, strict=True)))
        self._questions.append(questions)

    def questions(self, gpu: "Device | None") -> Iterable[tuple[csr_array, Array, Array]]:
        if not gpu:
            return self._on_the_host()
        if self._on_the_gpu is None:
            needed = GPU_GROWTH * sum(each.ones.nbytes for each in self._questions)
            gpu.require_room(needed, "this game's tensors", "Leave out device.")
            self._on_the_gpu = [
                (gpu.sparse(tensors), players, legal)
                for tensors, players, legal in self._on_the_host()
            ]
        return self._on_the_gpu

    def _on_the_host(self) -> Iterator[tuple[csr_array, Array, Array]]:
        """Tensors, who acts and the masks. The tensors are new, so their reader may change them."""
        for ones, starts, players, legal in self._questions:
            parts = np.ones(len(ones), np.float32), ones.astype(np.int32), starts.copy()
            yield csr_array(parts, (len(legal), self._size)), players, legal


_latest: dict[tuple[ByName, str], WalkedGame | None] = {}


def walked(game: pyspiel.Game, view: str) -> WalkedGame | None:
    """For one of our games. None if it has no room."""
    if (key := (ByName(game), view)) in _latest:
        return _latest[key]
    _latest.clear()
    found = None
    if histories := histories_within(game, most_histories(game, memory.budget())):
        with contextlib.suppress(_NoRoomError):
            found = WalkedGame(game, view, histories)
        _latest[key] = found if found and found.is_kept else None
    return found
