"""`suite` and `suite_curves`."""

from pathlib import Path

import pandas as pd

from skull_spiel.algorithms.reporting.tables import Table

TABLE, CURVES = (Path(__file__).with_name(name) for name in ("table.csv", "curves.csv"))
MEANINGS = {
    "infostates": "those with a choice, for all players",
    "value": "player 0's, to the digits that are proven; in a team game, team_value's",
    "uniform": "the exploitability of uniform random play, for one seat that deviates alone",
    "difficulty": "dcfr's exploitability after 100 iterations, over uniform",
    "method": "the call that measures a policy",
}


def suite() -> pd.DataFrame:
    """Lists the standard games, which `pyspiel.load_game` takes by name. It computes nothing.

    Returns:
        A DataFrame indexed by name. It has `players`; `infostates`, those with a choice;
        `histories`; `value_low` and `value_high`, proven bounds on player 0's value, which in a
        team game is `team_value`'s; `uniform`, that policy's exploitability; `difficulty`, which is
        `dcfr`'s exploitability after 100 iterations over `uniform`; and `method`, the call that
        measures a policy. A figure that cannot be computed is NaN.
    """
    table = Table(pd.read_csv(TABLE, index_col="name"))
    table.attrs = {
        "meanings": MEANINGS,
        "counts": ["infostates", "histories"],
        "small": ["uniform", "difficulty"],
        "proven": ["value"],
    }
    return table


def suite_curves() -> pd.DataFrame:
    """Gives the shipped curves of the standard solvers on the suite's games.

    Returns:
        A DataFrame with the columns of an experiment's table. The seconds are those of one machine.
    """
    return pd.read_csv(CURVES, dtype={"error": object})
