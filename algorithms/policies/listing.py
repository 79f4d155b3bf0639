"""A policy, or a solver's regrets, as a DataFrame with a row for each state."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyspiel

from skull_spiel.algorithms.policies.tabular import (
    MAX_TABULAR_HISTORIES,
    KeyedPolicy,
    Rows,
    probabilities_at,
)
from skull_spiel.algorithms.runtime.keys import KEYS, key_of
from skull_spiel.algorithms.support.progress import progress_bar
from skull_spiel.algorithms.support.results import as_count
from skull_spiel.algorithms.support.tables import ActionTable
from skull_spiel.algorithms.trees.size import histories_within

# So many random openings estimate the size of all of them.
PROBES = 200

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


def policy_table(
    game: pyspiel.Game, policy: Any, reach: bool, values: bool, depth: int | None
) -> pd.DataFrame:
    key = policy.key if isinstance(policy, KeyedPolicy) else KEYS[0]
    return _table(game, key, lambda state: probabilities_at(policy, state), reach, values, depth)


def rows_table(game: pyspiel.Game, rows: Rows, key: str, depth: int | None) -> pd.DataFrame:
    """Rows that need not be probabilities. A state that has none shows zeros."""

    def numbers_at(state: pyspiel.State) -> list[float]:
        actions = len(state.legal_actions())
        wanted = key_of(_string(state, key), actions)
        place = np.searchsorted(rows.keys, wanted)
        if place == len(rows.keys) or rows.keys[place] != wanted:
            return [0.0] * actions
        return rows.probabilities[rows.starts[place] :][:actions].tolist()

    return _table(game, key, numbers_at, reach=False, values=False, depth=depth)


def _string(state: pyspiel.State, key: str) -> str:
    return state.information_state_string() if key == KEYS[0] else state.observation_string()


def _table(
    game: pyspiel.Game,
    key: str,
    numbers_at: NumbersAt,
    reach: bool,
    values: bool,
    depth: int | None,
) -> pd.DataFrame:
    depth = None if depth is None else as_count("depth", depth)
    _require_listable(game, values, depth)
    rows = _survey(game, key, numbers_at, reach or values, values, depth or np.inf)
    ids = {name: action for row in rows.values() for name, action in row.actions.items()}
    names = sorted(ids, key=ids.__getitem__)
    index = pd.MultiIndex.from_tuples(list(rows), names=["player", key])

    def by_action(numbers_of: Callable[[_Row], Sequence[float]]) -> pd.DataFrame:
        records = [dict(zip(row.actions, numbers_of(row), strict=True)) for row in rows.values()]
        return pd.DataFrame(records, index, names)

    table = by_action(lambda row: row.numbers)
    if values:
        table = pd.concat([table, by_action(_Row.values).add_prefix("value of ")], axis=1)
    if not reach:
        return ActionTable(table.sort_index())
    reached = pd.DataFrame({"reach": [row.reach[0] for row in rows.values()]}, index)
    table = pd.concat([reached, table], axis=1).sort_index()
    return ActionTable(table.iloc[np.argsort(-table.iloc[:, 0].to_numpy(), kind="stable")])


def _survey(
    game: pyspiel.Game, key: str, numbers_at: NumbersAt, weigh: bool, values: bool, depth: float
) -> dict[tuple[int, str], _Row]:
    """The states with a choice in the players' first `depth` moves. Values walk on past them."""
    listed, seen = {}, {}  # type: dict[tuple[int, str], _Row], dict[tuple[int, str], _Row]
    # A history, its players' moves, each player's and then chance's share of its probability, and
    # the earlier actions to which it owes a return: their sums, their player, and two weights.
    waiting: list[Any] = [(game.new_initial_state(), 0, [1.0] * (game.num_players() + 1), [])]
    with progress_bar("listing states", unit=" histories") as bar:
        while waiting:
            state, moves, shares, debts = waiting.pop()
            bar.update()
            if state.is_terminal():
                for sums, player, reach, others in debts:
                    sums[0] += reach * state.player_return(player)
                    sums[1] += others * state.player_return(player)
                continue
            mover, actions, row = state.current_player(), state.legal_actions(), None
            chances: Sequence[float] = [1.0]
            if state.is_chance_node():
                actions, chances = zip(*state.chance_outcomes(), strict=True)
            elif len(actions) > 1:
                name = mover, _string(state, key)
                if name not in seen:
                    ids = {state.action_to_string(action): action for action in actions}
                    seen[name] = _Row(ids, numbers_at(state), [0, 0], [[0, 0] for _ in actions])
                chances = seen[name].numbers
                if moves < depth:
                    row = listed[name] = seen[name]
                    others = math.prod(shares[:mover] + shares[mover + 1 :]) if weigh else 0.0
                    weights = others * shares[mover], others
                    row.reach = [row.reach[0] + weights[0], row.reach[1] + weights[1]]
            moves += not state.is_chance_node()
            for index, (action, chance) in enumerate(zip(actions, chances, strict=True)):
                owed = [
                    (*to, reach * chance, rest * chance) for *to, reach, rest in debts if chance
                ]
                if row and values:
                    owed.append((row.returns[index], mover, *weights))
                if moves < depth or owed:
                    after = shares.copy()
                    after[mover] *= chance  # chance is player -1
                    waiting.append((state.child(action), moves, after, owed))
    return listed


def _require_listable(game: pyspiel.Game, values: bool, depth: int | None) -> None:
    limit = f"over {MAX_TABULAR_HISTORIES:,} histories"
    if depth is not None and not values:
        if _estimate_opening(game, depth) > MAX_TABULAR_HISTORIES:
            instead = "a smaller depth, or " * (depth > 1)
            raise ValueError(
                f"{game} has {limit} up to depth={depth}, too many for a table. "
                f"Use {instead}action_probabilities(state)."
            )
    elif histories_within(game, MAX_TABULAR_HISTORIES) is None:
        raise ValueError(
            f"{game} has {limit}, too many for a table of all its states, or for exact values. "
            f"Use depth= {'without values, ' * values}for its opening, or "
            "action_probabilities(state)."
        )


def _estimate_opening(game: pyspiel.Game, depth: int) -> float:
    """Knuth's estimate of the histories before the players have made `depth` moves."""
    rng, total = random.Random(0), 0
    for _ in range(PROBES):
        state, moves, width = game.new_initial_state(), 0, 1
        while moves < depth and not state.is_terminal():
            total += width
            if total > PROBES * MAX_TABULAR_HISTORIES:
                return math.inf
            actions = state.legal_actions()
            moves, width = moves + (not state.is_chance_node()), width * len(actions)
            state.apply_action(rng.choice(actions))
    return total / PROBES
