"""`analyse`, as a hint for the person who is to move."""

import warnings
from typing import NamedTuple

import pyspiel

from skull_spiel.api.analysis import analyse, notes_of, rows_of


class Hint(NamedTuple):
    """A table, whose first row is its heading, and what to know about it."""

    rows: list[list[str]]
    # For each row after the heading.
    actions: list[int]
    notes: list[str]


def hint(state: pyspiel.State) -> Hint:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # the notes say the same
        found = analyse(state.clone())
    rows = rows_of(found)
    actions = state.legal_actions()
    cells = [list(rows.columns), *rows.to_numpy().tolist()]
    return Hint(cells, [actions[place] for place in rows.index], notes_of(found))
