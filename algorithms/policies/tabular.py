"""Policies as plain arrays."""

import functools
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyspiel
from open_spiel.python.policy import Policy, UniformRandomPolicy

from skull_spiel.algorithms.runtime.hash_table import NOT_FOUND
from skull_spiel.algorithms.runtime.keys import KEYS, key_of
from skull_spiel.algorithms.support import files
from skull_spiel.algorithms.support.compiled_game import ByName, is_ours
from skull_spiel.algorithms.support.game_strings import short_name
from skull_spiel.algorithms.trees import building
from skull_spiel.algorithms.trees.foreign_walk import ImperfectRecallError
from skull_spiel.algorithms.trees.size import histories_within, walk
from skull_spiel.games.core.contract import Array
from skull_spiel.games.jit.compiling import compiled, inlined

if TYPE_CHECKING:
    import pandas as pd

# The largest tree that is walked in Python, to list or to copy a policy.
MAX_TABULAR_HISTORIES = 5_000_000
# How far a policy's probabilities may be from summing to 1.
TOLERANCE = 1e-6
# Each guess at a key's place leaves about the square root of the distance to it.
GUESSES = 3
# Up to this size, by whether the game is ours, a file's rows are checked against the tree.
MAX_CHECKED_HISTORIES = {True: 1_000_000, False: 20_000}


class Rows(NamedTuple):
    """For each key, ascending, where its probabilities start. They follow the legal actions."""

    keys: Array
    starts: Array
    probabilities: Array

    @staticmethod
    def sorted(keys: Array, starts: Array, probabilities: Array) -> "Rows":
        order = np.argsort(keys)
        return Rows(keys[order], starts[order].astype(np.int64), probabilities)

    @staticmethod
    def joined(keys: Any, sizes: Any, probabilities: Iterable[Any]) -> "Rows":
        """From keys in any order, each with so many of the probabilities, which come in parts."""
        starts = np.cumsum(sizes, dtype=np.int64) - sizes
        return Rows.sorted(np.array(keys, np.int64), starts, np.concatenate([[], *probabilities]))


NO_ROWS = Rows(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))


@inlined
def _place_of(keys: Array, key: int) -> int:
    """Interpolation search. Keys are hashes, so they lie evenly, and a few guesses come close."""
    last = len(keys) - 1
    if last < 0:
        return NOT_FOUND
    place, density = 0, last / (float(keys[last]) - float(keys[0]) + 1)
    for _ in range(GUESSES):
        place = int(min(max(place + (float(key) - float(keys[place])) * density + 0.5, 0), last))
    while place > 0 and keys[place] > key:
        place -= 1
    while place < last and keys[place] < key:
        place += 1
    return place if keys[place] == key else NOT_FOUND


@compiled
def find_row(rows: Rows, key: int, actions: int) -> int:
    """Where this state's probabilities start, or `NOT_FOUND`."""
    place = _place_of(rows.keys, key)
    if place == NOT_FOUND:
        return NOT_FOUND
    start, total = rows.starts[place], 0.0
    for index in range(start, min(start + actions, len(rows.probabilities))):
        total += rows.probabilities[index]
    # A key does not reveal its number of actions, so in a large game a short row shows only here.
    if start + actions > len(rows.probabilities) or abs(total - 1) > TOLERANCE:
        raise ValueError("the policy is damaged: a row does not fit its state's legal actions")
    return start


class KeyedPolicy(Policy):
    """A table of probabilities by information state or by observation. The rest is uniform."""

    FORMAT, VERSION = "policy", 1

    def __init__(self, game: pyspiel.Game, rows: Rows = NO_ROWS, key: str = KEYS[0]) -> None:
        super().__init__(game, list(range(game.num_players())))
        self.rows, self.key = rows, key

    @property
    def perfect_recall(self) -> bool:
        return self.key == KEYS[0]

    def action_probabilities(
        self, state: pyspiel.State, player_id: int | None = None
    ) -> dict[int, float]:
        actions = state.legal_actions() if player_id is None else state.legal_actions(player_id)
        if len(actions) > 1 and not state.is_chance_node():
            require_state_of(self.game, state)
            start = find_row(self.rows, key_of(self._string(state), len(actions)), len(actions))
            if start != NOT_FOUND:
                chances = self.rows.probabilities[start : start + len(actions)].tolist()
                return dict(zip(actions, chances, strict=True))
        return {action: 1 / len(actions) for action in actions}

    def _string(self, state: pyspiel.State) -> str:
        return (
            state.information_state_string() if self.perfect_recall else state.observation_string()
        )

    def table(
        self, *, reach: bool = False, values: bool = False, depth: int | None = None
    ) -> "pd.DataFrame":
        """Lists the policy, in a game or an opening of up to 5 million histories.

        Args:
            reach: Add the column `reach`, the probability that play leads to the state if everyone
                follows the policy, and put the likeliest states first.
            values: Add a column `value of ACTION` for each action: the player's exact expected
                return after it, if everyone then follows the policy. It is NaN in a state that
                chance and the other players never lead to. The whole game must be small enough.
            depth: Only the states in the players' first so many moves. Chance's are not counted.

        Returns:
            A row for each state with a choice, and a column for each action; illegal ones are NaN.
        """
        from skull_spiel.algorithms.policies.listing import policy_table

        return policy_table(self.game, self, reach, values, depth)

    def __repr__(self) -> str:
        game = short_name(self.game)
        return f"<policy for {game}: {len(self.rows.keys):,} states, keyed by {self.key}>"

    def _repr_html_(self) -> str | None:
        """Only a table that is quick to make."""
        if histories_within(self.game, MAX_TABULAR_HISTORIES // 20) is None:
            return None
        return self.table().to_html(max_rows=20, na_rep="", float_format="{:.3f}".format)

    def save(self, path: files.PathLike) -> None:
        files.save(
            path, self.FORMAT, self.VERSION, self.game, self.rows._asdict(), {"key": self.key}
        )

    @staticmethod
    def read(saved: files.Saved) -> "KeyedPolicy":
        keys, chances = saved.array("keys", np.int64), saved.array("probabilities", np.float64)
        starts = saved.array("starts", np.int64, keys.shape)
        saved.require(saved.facts.get("key") in KEYS, "its key is unknown")
        saved.require((keys[1:] >= keys[:-1]).all(), "its keys are out of order")
        saved.require(((starts >= 0) & (starts < len(chances))).all(), "a row is out of range")
        sums = np.add.reduceat(chances, np.sort(starts)) if len(starts) else np.empty(0)
        is_sound = (chances >= 0).all() and (abs(sums - 1) < TOLERANCE).all()
        saved.require(is_sound, "its probabilities do not sum to 1")
        policy = KeyedPolicy(saved.game, Rows(keys, starts, chances), saved.facts["key"])
        saved.require(_rows_fit(policy), "a row does not fit its state's legal actions")
        return policy


def _rows_fit(policy: KeyedPolicy) -> bool:
    keys, starts, chances = policy.rows
    if not len(keys):
        return True
    order, lengths = np.argsort(starts), np.empty_like(starts)
    lengths[order] = np.diff(starts[order], append=len(chances))
    if lengths.min() < 2:  # a state without a choice has no row
        return False
    limit = MAX_CHECKED_HISTORIES[is_ours(policy.game)]
    try:
        tree = building.tree_within(policy.game, limit, policy.perfect_recall)
    except ImperfectRecallError:
        tree = None
    if tree is None:
        return True
    places = np.searchsorted(keys, tree.keys).clip(max=len(keys) - 1)
    return bool((lengths[places] == np.diff(tree.starts))[keys[places] == tree.keys].all())


def as_keyed(game: pyspiel.Game, policy: Any) -> KeyedPolicy | None:
    """The policy in our arrays, if that takes no walk. A subclass may play otherwise."""
    policy = getattr(policy, "python_policy", policy)  # see native.py
    if type(policy) in (UniformRandomPolicy, pyspiel.UniformPolicy):
        return KeyedPolicy(game)
    return policy if type(policy) is KeyedPolicy else None


def decisions(game: pyspiel.Game) -> Iterator[pyspiel.State]:
    """One state for each information state."""
    if histories_within(game, MAX_TABULAR_HISTORIES) is None:
        raise ValueError(
            f"{game} has over {MAX_TABULAR_HISTORIES:,} histories, too many to ask a policy about "
            "every state in Python, as a table needs, or an exact figure for a policy that `solve` "
            "did not make. Use action_probabilities(state), or exploitability_lower_bound."
        )
    seen = set()
    for state in walk(game.new_initial_state()):
        if state.is_player_node():
            string = state.information_state_string()
            if string not in seen:
                seen.add(string)
                yield state


def choices(game: pyspiel.Game) -> Iterator[pyspiel.State]:
    """One state for each information state with more than one action."""
    return (state for state in decisions(game) if len(state.legal_actions()) > 1)


def probabilities_at(policy: Any, state: pyspiel.State) -> list[float]:
    """What a Python or C++ policy gives each legal action, checked."""
    answer: Mapping[int, float] = policy.action_probabilities(state)
    legal = state.legal_actions()
    for action in answer.keys() - legal:
        if answer[action] != 0:
            raise ValueError(
                f"the policy gives {answer[action]} to the action {action!r}, which is illegal in "
                f"the state after {state.history()}; the legal actions are {legal}"
            )
    chances = [float(answer.get(action, 0)) for action in legal]
    if not (abs(sum(chances) - 1) < TOLERANCE and min(chances) >= 0):
        raise ValueError(
            f"the policy's probabilities for the legal actions {legal} must sum "
            f"to 1, but after {state.history()} it gave {dict(answer)}"
        )
    return chances


def tabulate(game: pyspiel.Game, policy: Any) -> KeyedPolicy:
    """Any policy of a small game, copied into our arrays."""
    keys, answers = [], []
    for state in choices(game):
        answers.append(probabilities_at(policy, state))
        keys.append(key_of(state.information_state_string(), len(answers[-1])))
    return KeyedPolicy(game, Rows.joined(keys, list(map(len, answers)), answers))


def require_state_of(game: pyspiel.Game, state: pyspiel.State) -> None:
    """Another game's states may have the same strings, and would get plausible answers."""
    found = state.get_game()
    if found is not game and not _is_same(ByName(game), ByName(found)):
        raise ValueError(f"this policy was made for {game}, not for {found}")


@functools.lru_cache(maxsize=16)
def _is_same(first: ByName, second: ByName) -> bool:
    return files.same_game(first.game, second.game)


def require_policy_for(game: pyspiel.Game, policy: Any) -> None:
    if not hasattr(policy, "action_probabilities"):
        raise TypeError(f"expected an OpenSpiel Policy, not {type(policy).__name__}")
    # Its game tells only where it is one of ours or in our arrays: others may be wrapped.
    made_for = getattr(policy, "game", None)
    can_tell = made_for is not None and (is_ours(made_for) or isinstance(policy, KeyedPolicy))
    if can_tell and not files.same_game(made_for, game):
        raise ValueError(f"this policy was made for {made_for}, not for {game}")
