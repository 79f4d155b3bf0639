"""`dataset`: recorded games as arrays."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyspiel
from scipy.sparse import csr_array, vstack

from skull_spiel.algorithms.arguments.specs import read_choice
from skull_spiel.algorithms.game_access.compiled_game import family_of
from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.algorithms.policies.tensor import read_view
from skull_spiel.algorithms.reporting.progress import Progress
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.runtime.batches import VIEWS
from skull_spiel.algorithms.runtime.state_batch import new_batch
from skull_spiel.api.records.files import Recorded, as_records, read_games
from skull_spiel.games.core.contract import Array
from skull_spiel.system import memory
from skull_spiel.system.atomic import PathLike


@pickled_by_name
@dataclass(frozen=True, repr=False, eq=False)
class Dataset:
    """Arrays with a row for each decision, forced ones too, in the order of play.

    Attributes:
        observation: The acting player's tensor, as float32. With `sparse=True` it is a SciPy CSR
            array.
        legal_action_mask: Booleans, by action.
        action: The id of the one that was played.
        current_player: Who played it.
        returns: Each player's at the end of that game, or NaN if it is unfinished.
        game: Which game it is from, counted from 0.
    """

    observation: Array | csr_array
    legal_action_mask: Array
    action: Array
    current_player: Array
    returns: Array
    game: Array

    def __len__(self) -> int:
        return len(self.action)

    def __repr__(self) -> str:
        return f"<{len(self):,} decisions, with tensors of {self.observation.shape[1]:,} entries>"


def dataset(
    games: PathLike | Recorded | Iterable[Recorded], view: str = "observation", sparse: bool = False
) -> Dataset:
    """Turns recorded games into arrays to learn from. One that would not fit in memory is refused.

    Args:
        games: A file of games, records from `read_games`, or states. They may differ in their
            parameters, but not in the shapes of their tensors.
        view: As in `VectorEnv`.
        sparse: Whether observations are a SciPy CSR array, which takes far less memory.

    Returns:
        A `Dataset`.
    """
    view, room = read_choice("view", view, VIEWS), memory.budget()
    records = read_games(games) if isinstance(games, str | os.PathLike) else as_records(games)
    parts, kinds, needed = [], dict[object, str](), 0
    with Progress("reading games", unit="games") as bar:
        for number, state in enumerate(record.state for record in records):
            game = state.get_game()
            tensors, legal = _decisions(state, view)
            family = family_of(game) or game.get_type().short_name
            kinds.setdefault(
                (family, tensors.shape[1], legal.shape[1], game.num_players()), str(game)
            )
            if len(kinds) > 1:
                first, other = map(short_name, kinds.values())
                raise ValueError(
                    f"game {number} is of {other}, whose tensors are not those of {first}"
                )
            needed += 2 * (tensors.data.nbytes + tensors.indices.nbytes + legal.nbytes)
            needed += 0 if sparse else tensors.dtype.itemsize * tensors.shape[1] * len(legal)
            if needed > room:
                raise ValueError(
                    f"there is memory for only {number:,} of these games: use fewer"
                    f"{'' if sparse else ', or sparse=True'}"
                )
            moves = [
                (each.action, each.player) for each in state.full_history() if each.player >= 0
            ]
            returns = state.returns() if state.is_terminal() else [np.nan] * game.num_players()
            rows = np.tile(np.array(returns, np.float32), (len(moves), 1))
            actions, players = np.array(moves, np.int64).reshape(-1, 2).T
            parts.append((tensors, legal, actions, players, rows, np.full(len(moves), number)))
            bar.update()
    if not parts:
        raise ValueError("there are no games to make a dataset of")
    observations, *others = zip(*parts, strict=True)
    observation = vstack(observations, "csr")
    return Dataset(observation if sparse else observation.toarray(), *map(np.concatenate, others))


def _decisions(state: pyspiel.State, view: str) -> tuple[csr_array, Array]:
    read_view(game := state.get_game(), view)
    batch = new_batch(game, len(history := state.history()) + 1)
    rows = batch.spread_decisions(history)
    return batch.observe(rows, view), batch.legal[rows]
