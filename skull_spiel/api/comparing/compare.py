"""`compare` and `plot_comparison`."""

import math
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

import pandas as pd
import pyspiel

from skull_spiel.algorithms.arguments.specs import told_apart
from skull_spiel.algorithms.bots.entrants import EntrantLike
from skull_spiel.algorithms.game_access.compiled_game import ByName, teams_of
from skull_spiel.algorithms.game_access.game_strings import GameLike
from skull_spiel.algorithms.profiles.figures import Effort, figures
from skull_spiel.algorithms.reporting import plots
from skull_spiel.algorithms.reporting.dot_plot import plot_dots
from skull_spiel.algorithms.reporting.progress import LongCall
from skull_spiel.algorithms.reporting.tables import Table
from skull_spiel.algorithms.statistics.estimates import UNKNOWN, Estimate
from skull_spiel.algorithms.storage.exports import spread
from skull_spiel.algorithms.storage.files import Facts
from skull_spiel.api.comparing.profile import Profile, player_in, profile_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MEANINGS = {
    "players": "how many play",
    "actions": "distinct actions",
    "tensor_size": "entries in the information-state tensor",
    "observation_size": "entries in the observation tensor",
    "length": "decisions in a game",
    "branching": "legal actions at a decision",
    "chance_share": "share of moves that are chance's",
    "first_player_edge": "player 0's return less the mean",
    "hidden_bits": "log2 of the histories that the acting player cannot tell apart",
    "luck": "share of the return's variance that arises by chance",
    "skill": "score of ismcts against random",
    "peeking": "score of a search that sees hidden cards, against one that does not",
    "histories": "nodes in the tree; with no upper end, only a rough guess",
    "log10_histories": "the same as a power of ten, which never overflows",
    "information_states": "over all players",
    "uniform_exploitability": "of uniform random play, for one seat that deviates alone",
    "value": "player 0's, in an equilibrium",
}
BY_SEARCH = ("skill", "peeking")
WITH_INTERVALS = {
    "length",
    "branching",
    "chance_share",
    "first_player_edge",
    "hidden_bits",
    "luck",
    "value",
    *BY_SEARCH,
}
COUNTS = (
    "tensor_size",
    "observation_size",
    "histories",
    "histories_low",
    "histories_high",
    "information_states",
)
NOTE = (
    "Brackets are 95% intervals under play by {}, but a value's are proven bounds. "
    "A blank has no meaning in that game, or the game is too large for it."
)
PANELS = {
    "log10_histories": "log₁₀ histories",
    "length": "decisions",
    "hidden_bits": "hidden bits",
    "luck": "luck",
    "skill": "skill",
    "peeking": "peeking",
}


def compare(
    games: Iterable[GameLike],
    *,
    random_games: int | None = None,
    bot: EntrantLike = "random",
    search_games: int | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Profiles several games.

    Args:
        games: Games, or game strings.
        random_games: How many to sample of each; by default, as in `profile`.
        bot: Who plays them, in every seat of every game.
        search_games: How many to play for `skill`, and again for `peeking`. By default, none.
        seed: The same seed gives the same figures.

    Returns:
        A row for each game, and numbers for the figures of `Profile`, with NaN for None. An
        interval is three columns: `length`, `length_low` and `length_high`. Where `histories`
        passes a float's range it is infinite, so there is `log10_histories` too. After Ctrl-C the
        table has the games that were begun, and the column `stopped_by`.
    """
    if isinstance(games, str | pyspiel.Game):
        raise TypeError("compare takes a list of games; profile takes one")
    effort = Effort(random_games, search_games, seed).checked("random_games")
    if not (entrants := [player_in(game, bot) for game in games]):
        raise ValueError("there are no games to compare")
    found: list[Facts] = []
    with LongCall("compare", len(entrants), "games", can_be_empty=True) as call:
        for entrant in entrants:
            call.note = entrant.game.get_type().short_name
            found.append({})
            found[-1].update(figures(entrant, effort))
            call.update()
    profiles = [
        profile_of(entrant, facts, call.stopped_by if number == call.done else None)
        for number, (entrant, facts) in enumerate(zip(entrants, found, strict=False))
    ]
    names = [name for name in MEANINGS if effort.search_games or name not in BY_SEARCH]
    begun = [ByName(each.game) for each in entrants[: len(profiles)]]
    index = pd.Index(
        told_apart([each.game for each in profiles], [begun[begun.index(each)] for each in begun]),
        name="game",
    )
    table = Table([spread({name: _cell(each, name) for name in names}) for each in profiles], index)
    if effort.search_games:
        table["par"] = [1 / len({*teams_of(each.game)}) for each in entrants[: len(table)]]
    if call.stopped_by:
        table["stopped_by"] = [each.stopped_by for each in profiles]
    meanings = MEANINGS | {"par": "the score of an equal player, in skill and peeking"}
    table.attrs = {"meanings": meanings, "note": NOTE.format(entrants[0].name), "counts": COUNTS}
    return table


def _cell(profile: Profile, name: str) -> float | Estimate:
    if not name.endswith("histories"):
        figure = getattr(profile, name)
        return figure if figure is not None else UNKNOWN if name in WITH_INTERVALS else math.nan
    if (size := profile.histories) is None:
        return UNKNOWN
    counts = size.mean, size.low, size.high
    if name == "histories":
        return Estimate(
            *(float(each) if each < sys.float_info.max else math.inf for each in counts)
        )
    return Estimate(*(math.log10(max(each, 1)) for each in counts))


def plot_comparison(table: pd.DataFrame) -> "Figure":
    """Draws a row for each game, and a panel for each of size, length, hidden bits and luck.

    Args:
        table: From `compare`, with any of its rows, in any order. `skill` and `peeking` are drawn
            too if it has them.

    Returns:
        The Matplotlib figure, 7.2 inches wide. Its PDF has TrueType fonts.
    """
    if not isinstance(table, pd.DataFrame):
        raise TypeError(f"plot_comparison takes a table from compare, not a {type(table).__name__}")
    panels = {
        name: title for name, title in PANELS.items() if name in table and table[name].notna().any()
    }
    if not panels:
        raise ValueError(f"the table has nothing to plot: it needs one of {', '.join(PANELS)}")
    return plots.shown_once(plot_dots(table, panels))
