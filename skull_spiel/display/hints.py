"""`analyse`, as a hint for the person who is to move."""

import warnings
from typing import NamedTuple

from skull_spiel.algorithms.support.estimates import Estimate
from skull_spiel.api.analysis import analyse
from skull_spiel.display.interactive_game import InteractiveGame


class Hint(NamedTuple):
    """A table, whose first row is its heading, and what to know about it."""

    rows: list[tuple[str, ...]]
    notes: list[str]


def hint(playing: InteractiveGame) -> Hint:
    """The bot's favourite moves come first, and of those the most valuable."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", RuntimeWarning)
        found = analyse(playing.state.clone(), seed=playing.seed)
    # Both go by legal action.
    table = found.table.assign(label=[move.label for move in playing.moves().values()])
    table = table.assign(percent=(100 * table.probability).round())
    rows = [
        (row.label, f"{row.percent:.0f}%", str(Estimate(row.value, row.value_low, row.value_high)))
        for row in table.sort_values(["percent", "value"], ascending=False).itertuples()
    ]
    note = (
        f"Chosen is how often the bot {found.bot} makes the move. Value is your mean return after "
        f"it if everyone then plays as that bot, with a 95% interval from {found.simulations:,} "
        "games. It uses only what you know."
    )
    cautions = [str(each.message) for each in caught if each.category is RuntimeWarning]
    return Hint([("Move", "Chosen", "Value"), *rows], [note, *cautions])
