"""A policy, or a solver's regrets, as a DataFrame with a row for each state."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
import pyspiel

from skull_spiel.algorithms.arguments.checks import as_count
from skull_spiel.algorithms.game_access import limits
from skull_spiel.algorithms.game_access.traversal import walk
from skull_spiel.algorithms.policies.rows import Rows, place_of
from skull_spiel.algorithms.reporting.progress import Progress
from skull_spiel.algorithms.reporting.tables import VALUE_OF, Table
from skull_spiel.algorithms.runtime.abstractions import AnyKey
from skull_spiel.algorithms.runtime.hash_table import NOT_FOUND
from skull_spiel.algorithms.runtime.keys import Key
from skull_spiel.algorithms.trees import building
from skull_spiel.algorithms.trees.enumerator import every_branch
from skull_spiel.algorithms.trees.size import estimate_part, histories_within

NumbersAt: TypeAlias = Callable[[pyspiel.State], Sequence[float]]


@dataclass
class _Row:
    actions: dict[str, int]
    numbers: Sequence[float]
    # Each of these is summed over the state's histories twice: by the probability that play leads
    # there, and by that of chance and the others alone, for a state that its own player avoids.
    reach: list[float]
    returns: list[list[float]]

    def values(self) -> list[float]:
        kind = 0 if self.reach[0] else 1
        return [each[kind] / (self.reach[kind] or np.nan) for each in self.returns]


class _Ancestor(NamedTuple):
    """An action on the way to a history, to whose value that history's return counts."""

    returns: list[float]
    player: int
    weights: tuple[float, float]


def decisions(game: pyspiel.Game) -> Iterator[pyspiel.State]:
    """One state for each information state."""
    if histories_within(game, limits.LISTED) is None:
        raise ValueError(
            f"{game} has over {limits.LISTED:,} histories, too many to ask a policy about every "
            "state in Python, as it takes to save it or to measure it exactly. Use "
            f"{building.smaller_game(game, limits.LISTED)}, action_probabilities(state) or, in one "
            "of our games, exploitability_lower_bound."
        )
    seen = set()
    for state in walk(game.new_initial_state()):
        if state.is_player_node() and (string := state.information_state_string()) not in seen:
            seen.add(string)
            yield state


def choices(game: pyspiel.Game, players: Collection[int] | None = None) -> Iterator[pyspiel.State]:
    """Those with more than one action, at which one of these players acts."""
    for state in decisions(game):
        if len(state.legal_actions()) > 1 and (
            players is None or state.current_player() in players
        ):
            yield state


def reader_of(rows: Rows, key: AnyKey, missing: float | None = None) -> NumbersAt:
    """A state that has no row gets `missing` for each action, or else equal shares.

    An action that an abstraction leaves out gets NaN.
    """

    def numbers_at(state: pyspiel.State) -> list[float]:
        found, kept = key.choice_at(state)
        numbers = [1 / len(kept) if missing is None else missing] * len(kept)
        if (place := place_of(rows.keys, found)) != NOT_FOUND:
            numbers = rows.probabilities[rows.starts[place] :][: len(kept)].tolist()
        by_action = dict(zip(kept, numbers, strict=True))
        return [by_action.get(action, math.nan) for action in state.legal_actions()]

    return numbers_at


def table(
    game: pyspiel.Game,
    key: Key,
    numbers_at: NumbersAt,
    figure: str,
    reach: bool = False,
    values: bool = False,
    depth: int | None = None,
) -> Table:
    """`figure` says what the numbers are."""
    depth = None if depth is None else as_count("depth", depth)
    _require_listable(game, values, depth)
    rows = _survey(game, key, numbers_at, reach or values, values, depth or np.inf)
    ids = {name: action for row in rows.values() for name, action in row.actions.items()}
    names = sorted(ids, key=ids.__getitem__)
    index = pd.MultiIndex.from_tuples(list(rows), names=["player", key.name])

    def by_action(numbers_of: Callable[[_Row], Sequence[float]]) -> pd.DataFrame:
        records = [dict(zip(row.actions, numbers_of(row), strict=True)) for row in rows.values()]
        return pd.DataFrame(records, index, names)

    found = by_action(lambda row: row.numbers)
    if values:
        found = pd.concat([found, by_action(_Row.values).add_prefix(VALUE_OF)], axis=1)
    if reach:
        found.insert(0, "reach", [row.reach[0] for row in rows.values()], allow_duplicates=True)
    found = found.sort_index()
    listed = Table(
        found.iloc[np.argsort(-found.iloc[:, 0].to_numpy(), kind="stable")] if reach else found
    )
    listed.attrs = {"note": f"Under each action stands its {figure}."}
    return listed


def _names(state: pyspiel.State) -> dict[str, int]:
    """Actions that share a name get their ids too."""
    names = {action: state.action_to_string(action) for action in state.legal_actions()}
    uses = Counter(names.values())
    return {f"{name} ({id})" if uses[name] > 1 else name: id for id, name in names.items()}


def _survey(
    game: pyspiel.Game, key: Key, numbers_at: NumbersAt, weigh: bool, values: bool, depth: float
) -> dict[tuple[int, str], _Row]:
    """The states with a choice in the players' first `depth` moves. Values walk on past them."""
    listed, seen = dict[tuple[int, str], _Row](), dict[tuple[int, str], _Row]()
    # A history, its players' moves, and each player's and then chance's share of its probability.
    waiting = [(game.new_initial_state(), 0, [1.0] * (game.num_players() + 1), list[_Ancestor]())]
    with Progress("listing states", unit="histories") as bar:
        while waiting:
            state, moves, shares, ancestors = waiting.pop()
            bar.update()
            if state.is_terminal():
                for returns, player, weights in ancestors:
                    for kind, weight in enumerate(weights):
                        returns[kind] += weight * state.player_return(player)
                continue
            mover, actions, row = state.current_player(), state.legal_actions(), None
            chances: Sequence[float] = [1.0]
            if state.is_chance_node():
                actions, chances = zip(*state.chance_outcomes(), strict=True)
            elif len(actions) > 1:
                if (name := (mover, key.string(state))) not in seen:
                    sums = [[0.0, 0.0] for _ in actions]
                    seen[name] = _Row(_names(state), numbers_at(state), [0, 0], sums)
                chances = seen[name].numbers
                if moves < depth:
                    row = listed[name] = seen[name]
                    others = math.prod(shares[:mover] + shares[mover + 1 :]) if weigh else 0.0
                    weights = others * shares[mover], others
                    row.reach = [row.reach[0] + weights[0], row.reach[1] + weights[1]]
            moves += not state.is_chance_node()
            for index, (action, chance) in enumerate(zip(actions, chances, strict=True)):
                onward = [
                    _Ancestor(returns, player, (own * chance, rest * chance))
                    for returns, player, (own, rest) in ancestors
                    if chance
                ]
                if row and values:
                    onward.append(_Ancestor(row.returns[index], mover, weights))
                if moves < depth or onward:
                    after = shares.copy()
                    after[mover] *= chance  # chance is player -1
                    waiting.append((state.child(action), moves, after, onward))
    return listed


def _require_listable(game: pyspiel.Game, values: bool, depth: int | None) -> None:
    limit = f"over {limits.LISTED:,} histories"
    if depth is not None and not values:

        def opening(state: pyspiel.State) -> Sequence[tuple[int, float]]:
            is_last = (
                sum(move.player >= 0 for move in state.full_history()) + state.is_player_node()
                >= depth
            )
            return () if is_last else every_branch(state)

        if estimate_part(game, opening) > limits.LISTED:
            instead = "a smaller depth, or " * (depth > 1)
            raise ValueError(
                f"{game} has {limit} up to depth={depth}, too many for a table. "
                f"Use {instead}action_probabilities(state)."
            )
    elif histories_within(game, limits.LISTED) is None:
        raise ValueError(
            f"{game} has {limit}, too many for a table of all its states, or for exact values. "
            f"Use depth= {'without values, ' * values}for its opening, or "
            "action_probabilities(state)."
        )
