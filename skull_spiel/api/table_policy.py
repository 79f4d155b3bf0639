"""`table_policy`."""

import math
from collections.abc import Callable, Mapping

import numpy as np
import pyspiel

from skull_spiel.algorithms.game_access import compiled_game, limits
from skull_spiel.algorithms.game_access.game_strings import GameLike, as_game
from skull_spiel.algorithms.game_access.requirements import require_sequential
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.policies.listed import ListedPolicy, no_such_state
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.policies.tensor import TOLERANCE
from skull_spiel.algorithms.policies.typed_states import StateReader
from skull_spiel.algorithms.runtime.keys import UNSEALED, Key, key_of
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.games.core.engine import Engine


def table_policy(
    game: GameLike, rows: Mapping[str, Mapping[int, float]], key: str = "information_state"
) -> BatchedPolicy:
    """Makes a policy of your own table, which then plays in batches, saves and can be measured.

    Args:
        game: A game, or a game string.
        rows: By a state's string, each action's probability. An action is its id or, in our games,
            its name, and one that is left out is never played. States that it lacks are played
            uniformly. A string that is no state is refused: in a game of over 200,000 histories,
            where [a search or a later walk](measuring.md#your-own-table-or-learner) shows that.
        key: What the strings are: `"information_state"`, or `"observation"`, with which
            `certificate` takes the policy in Skull & Roses.

    Returns:
        An OpenSpiel `Policy`.
    """
    game, kind = as_game(game), Key.named(key)
    require_sequential(game)
    if not isinstance(rows, Mapping):
        raise TypeError(f"rows must be a dict by state string, not a {type(rows).__name__}")
    engine, is_small = compiled_game.engine_if_ours(game), histories_within(game, limits.QUICK)
    read_state: Callable[[str], str | None] = StateReader(engine, kind) if engine else str
    ids, table = _action_ids(game, engine), dict[str, dict[int, float]]()
    for typed, row in rows.items():
        string = read_state(typed) if isinstance(typed, str) else None
        if string is None:
            raise no_such_state(game, kind, typed)
        if string in table:
            raise ValueError(f"the state {string!r} is given twice")
        table[string] = _read_row(string, row, ids)
    arrays = {
        "keys": np.array([key_of(string, UNSEALED) for string in table], np.int64),
        "starts": np.cumsum([0, *map(len, table.values())], dtype=np.int64),
        "actions": np.array([action for row in table.values() for action in row], np.int64),
        "probabilities": np.array([each for row in table.values() for each in row.values()], float),
    }
    policy = ListedPolicy(game, kind.name, arrays, list(table))
    return KeyedPolicy(game, policy.tabulate(), kind) if is_small else policy


def _action_ids(game: pyspiel.Game, engine: Engine | None) -> dict[str, int]:
    """By how it may be written. JSON turns an id into text."""
    names = engine.definition.action_names if engine else ()
    ids = {name.casefold(): action for action, name in enumerate(names)}
    return ids | {str(action): action for action in range(game.num_distinct_actions())}


def _read_row(string: str, row: Mapping[int, float], ids: dict[str, int]) -> dict[int, float]:
    try:
        given = {" ".join(str(each).split()).casefold(): float(p) for each, p in dict(row).items()}
    except (TypeError, ValueError):
        raise TypeError(f"the row of {string!r} must be a dict of action to probability") from None
    for unknown in given.keys() - ids.keys():
        raise ValueError(f"the row of {string!r} has {unknown!r}, which is not an action")
    chances = {ids[each]: chance for each, chance in given.items()}
    total = math.fsum(given.values())
    if len(chances) < len(row):
        raise ValueError(f"the row of {string!r} gives an action twice")
    if not (abs(total - 1) < TOLERANCE and min(chances.values()) >= 0):
        raise ValueError(f"the row of {string!r} must sum to 1, with none negative, and is {row}")
    return {action: chance / total for action, chance in chances.items()}
