"""How `compare`'s table is shown: a few columns at a time, each with its meaning."""

import html
import textwrap
from collections.abc import Iterable, Iterator

import pandas as pd

from skull_spiel.algorithms.support.tables import footnote

MEANINGS = {
    "players": "how many play",
    "actions": "distinct actions",
    "tensor_size": "entries in the information-state tensor",
    "observation_size": "entries in the observation tensor",
    "length": "decisions in a random game",
    "branching": "legal actions at a decision",
    "chance_share": "share of moves that are chance's",
    "first_player_edge": "player 0's return less the mean",
    "histories": "nodes in the tree",
    "information_states": "over all players",
    "uniform_exploitability": "of uniform random play",
    "value": "player 0's, in an equilibrium",
}
NOTE = (
    "Brackets are 95% intervals under random play, but a value's are proven bounds. "
    "A blank has no meaning in that game, or the game is too large for it."
)
BLOCK_COLUMNS, TEXT_WIDTH = 4, 100


class Comparison(pd.DataFrame):
    """A DataFrame like any other, but for how it is shown."""

    @property
    def _constructor(self) -> type["Comparison"]:
        return Comparison

    def __repr__(self) -> str:
        if not self._is_of_games():
            return super().__repr__()
        cells = pd.DataFrame(self).map(shown)
        blocks = [block.to_string(index_names=False) for block in _fitting(cells)]
        return "\n\n".join([*blocks, legend(self.columns)])

    def _repr_html_(self) -> str | None:
        if not self._is_of_games():
            return super()._repr_html_()  # type: ignore[misc]
        starts = range(0, len(self.columns), BLOCK_COLUMNS)
        blocks = (self.iloc[:, first : first + BLOCK_COLUMNS] for first in starts)
        return "".join(map(_html, blocks)) + footnote(NOTE)

    def _is_of_games(self) -> bool:
        """False once it is turned or summarised, or has grown too long to show whole."""
        is_short = len(self) <= (pd.get_option("display.max_rows") or len(self))
        is_known = any(name in MEANINGS for name in self.columns)
        return self.index.name == "game" and is_known and is_short and not self.empty


def legend(columns: Iterable[str]) -> str:
    meanings = [f"{name}: {MEANINGS[name]}" for name in columns if name in MEANINGS]
    return "\n".join([*meanings, textwrap.fill(NOTE, TEXT_WIDTH)])


def shown(figure: object) -> str:
    if isinstance(figure, float):
        return "" if pd.isna(figure) else f"{figure:.6g}"
    return f"{figure:,}" if isinstance(figure, int) else "" if figure is None else str(figure)


def _fitting(cells: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Blocks of columns that fit a terminal."""
    while not cells.empty:
        for count in range(BLOCK_COLUMNS, 0, -1):
            block = cells.iloc[:, :count]
            if len(block.to_string().partition("\n")[0]) <= TEXT_WIDTH:
                break
        yield block
        cells = cells.iloc[:, count:]


def _html(block: pd.DataFrame) -> str:
    def cell(tag: str, first: object, second: str) -> str:
        under = f'<br><small style="font-weight:normal;opacity:.8">{html.escape(second)}</small>'
        over = html.escape(str(first))
        return f'<{tag} style="vertical-align:top">{over}{under * bool(second)}</{tag}>'

    def figure(value: object) -> str:
        number, bracket, interval = shown(value).partition("[")
        return cell("td", number.strip(), bracket + interval)

    head = "".join(cell("th", name, MEANINGS.get(name, "")) for name in ("", *block.columns))
    rows = (
        f"<tr>{cell('th', game, '')}{''.join(map(figure, figures))}</tr>"
        for game, *figures in block.itertuples(name=None)
    )
    style = "width:100%;max-width:70em;table-layout:fixed;margin-left:0;overflow-wrap:anywhere"
    parts = f"<thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody>"
    return f'<table class="dataframe" style="{style}">{parts}</table>'
