"""Lays out a card game: a headline, then a panel for the table and for each player."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from skull_spiel.games.drawing import svg
from skull_spiel.games.drawing.svg import MARGIN, Drawing

GAP, GROUP_GAP, PADDING = 4, 16, 10
LINE, CAPTION = 17, 15
NOTE_SIZE = 12
TERMINAL_WIDTH = 96
# A picture this wide leaves room for the buttons beside it, in a small notebook.
PAGE_WIDTH = 504


class Card(NamedTuple):
    name: str
    width: int
    height: int
    art: str

    def as_spot(self, name: str, rx: float = 5) -> "Card":
        """The card under the name by which a guide's moves and marks know it."""
        return self._replace(art=self.art + svg.spot(name, self.width, self.height, rx))


class Panel(NamedTuple):
    title: str
    # Empty notes and groups are left out.
    notes: Sequence[str]
    groups: dict[str, Sequence[Card]]
    is_to_act: bool = False


def card_back(width: int, height: int) -> Card:
    border = svg.at(4, 4, svg.box(width - 8, height - 8, "none", rx=3, stroke="#8fa3c8"))
    return Card("?", width, height, svg.box(width, height, "#33456b", stroke=svg.CHALK) + border)


def seat_title(seat: int, viewer: int | None, *facts: object) -> str:
    name = f"Player {seat}{' (you)' if seat == viewer else ''}"
    return " · ".join([name, *(str(fact) for fact in facts if fact)])


def with_you(drawn: str, seat: int) -> str:
    """Marks a seat's title, in SVG or words that were drawn for nobody in particular."""
    return re.sub(rf"(?m)((?:>|^[> ] )Player {seat})(?= ·|<|$)", r"\1 (you)", drawn)


def lay_out(headline: str, rows: Iterable[Sequence[Panel]], width: int) -> Drawing:
    """The panels of a row stand side by side."""
    rows = [row for row in rows if row]
    parts, top = [svg.label(headline, MARGIN + 2, MARGIN + 14, 15, font_weight="bold")], MARGIN + 26
    for row in rows:
        each = (width - 2 * MARGIN - 2 * GAP * (len(row) - 1)) / len(row)
        contents, heights = zip(*(_fill(panel, each - 2 * PADDING) for panel in row), strict=True)
        height = max(heights) + 2 * PADDING
        for column, (panel, content) in enumerate(zip(row, contents, strict=True)):
            edge = svg.GOLD if panel.is_to_act else "none"
            frame = svg.box(each, height, svg.PANEL, rx=8, stroke=edge, stroke_width=2)
            left = MARGIN + column * (each + 2 * GAP)
            parts.append(svg.at(left, top, frame, svg.at(PADDING, PADDING, content)))
        top += height + 2 * GAP
    picture = svg.document(width, top + MARGIN - 2 * GAP, headline, *parts)
    return Drawing(picture, "\n".join([headline, *(_text(panel) for row in rows for panel in row)]))


def _fill(panel: Panel, width: float) -> tuple[str, int]:
    colour = svg.GOLD if panel.is_to_act else svg.CHALK
    parts, top = [svg.label(panel.title, 0, 11, 13, colour, font_weight="bold")], LINE
    for note in panel.notes:
        for line in textwrap.wrap(note, int(width / NOTE_SIZE / svg.LETTER_WIDTH)):
            parts.append(svg.label(line, 0, top + 11, NOTE_SIZE))
            top += LINE
    left, bottom = 0.0, top
    for caption, cards in panel.groups.items():
        if not cards:
            continue
        needed = max(sum(card.width + GAP for card in cards), len(caption) * 11 * svg.LETTER_WIDTH)
        if left and left + needed > width + GAP:
            left, top = 0, bottom + GAP
        if caption:
            parts.append(svg.label(caption, left, top + 10, 11, svg.FAINT))
        x, y = left, top + (CAPTION if caption else GAP)
        for card in cards:
            if x + card.width > width:
                x, y = 0, y + card.height + GAP
            parts.append(svg.at(x, y, card.art))
            x, bottom = x + card.width + GAP, max(bottom, y + card.height)
        left += needed + GROUP_GAP
    return "".join(parts), bottom


def _text(panel: Panel) -> str:
    groups = [
        f"{caption}{': ' * bool(caption)}{' '.join(card.name for card in cards)}"
        for caption, cards in panel.groups.items()
        if cards
    ]
    lines = [
        textwrap.fill(
            line,
            TERMINAL_WIDTH,
            initial_indent=" " * 4,
            subsequent_indent=" " * 6,
            break_on_hyphens=False,
        )
        for line in (*panel.notes, *groups)
        if line
    ]
    return "\n".join([f"{'>' if panel.is_to_act else ' '} {panel.title}", *lines])
