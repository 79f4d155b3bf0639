"""Writing SVG. Pictures have no ids, styles, scripts or links, so many can share a page."""

import textwrap
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

# Every picture brings its own background, and so reads the same on light and dark themes.
FELT = "#1f4d3f"
PANEL = "#2a5f4f"
CHALK = "#f4f1e8"
FAINT = "#b9d2c6"
GOLD = "#f2c14e"
INK = "#22252b"
RED = "#c2303c"

MARGIN = 12
# A letter's width over its height, generously, as the reader's font is unknown.
LETTER_WIDTH = 0.58


class Drawing(NamedTuple):
    """One view of a position, for a notebook and for a terminal."""

    svg: str
    text: str


def tag(name: str, *children: str, **attributes: object) -> str:
    """An element. `stroke_width=2` gives `stroke-width="2"`."""
    written = "".join(
        f" {key.replace('_', '-')}={_quoted(each)}" for key, each in attributes.items()
    )
    return f"<{name}{written}>{''.join(children)}</{name}>" if children else f"<{name}{written}/>"


def _quoted(value: object) -> str:
    return quoteattr(f"{value:g}" if isinstance(value, float) else str(value))


def label(
    words: object, x: float, y: float, size: float = 13, fill: str = CHALK, **more: object
) -> str:
    return tag("text", escape(str(words)), x=x, y=y, font_size=size, fill=fill, **more)


def centred(words: object, x: float, y: float, size: float, fill: str, **more: object) -> str:
    return label(words, x, y, size, fill, text_anchor="middle", **more)


def box(width: float, height: float, fill: str, rx: float = 5, **more: object) -> str:
    return tag("rect", width=width, height=height, rx=rx, fill=fill, **more)


def disc(x: float, y: float, radius: float, fill: str, **more: object) -> str:
    return tag("circle", cx=x, cy=y, r=radius, fill=fill, **more)


def shape(outline: str, fill: str, **more: object) -> str:
    return tag("path", d=outline, fill=fill, **more)


def spot(name: str, width: float, height: float, rx: float = 5) -> str:
    """An unseen box with a name. `play` lets a click on it choose a move, and can outline it."""
    return box(width, height, "none", rx, data_spot=name)


def at(x: float, y: float, *children: str) -> str:
    return tag("g", *children, transform=f"translate({x:g} {y:g})")


def document(width: float, height: float, title: str, *children: str) -> str:
    return tag(
        "svg",
        tag("title", escape(title)),
        box(width, height, FELT, rx=10),
        *children,
        xmlns="http://www.w3.org/2000/svg",
        width=width,
        height=height,
        viewBox=f"0 0 {width:g} {height:g}",
        font_family="sans-serif",
        role="img",
    )


def plain_text(text: str, columns: int = 80, size: int = 13) -> Drawing:
    """A picture of some lines of text, for a game that draws nothing itself."""
    lines = [part for line in text.splitlines() for part in textwrap.wrap(line, columns) or [""]]
    style = {"font_family": "monospace", "xml:space": "preserve"}
    step = size + size // 3
    labels = [
        label(line, MARGIN, MARGIN + size + row * step, size, CHALK, **style)
        for row, line in enumerate(lines)
    ]
    width = 2 * MARGIN + (max(map(len, lines), default=0) + 4) * size * LETTER_WIDTH
    return Drawing(document(width, 2 * MARGIN + len(lines) * step, text, *labels), text)
