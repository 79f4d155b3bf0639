"""Hanafuda cards for someone who has never seen the deck: month, class and picture, spelled out."""

from collections.abc import Iterator, Sequence
from typing import Any

from skull_spiel.games.cards.flower_cards import (
    BLUE_RIBBONS,
    CARD_NAMES,
    MONTH_SIZE,
    POETRY_RIBBONS,
    RIBBONS,
    names_of,
)
from skull_spiel.games.cards.sets import cards_in
from skull_spiel.games.core.guide import listed
from skull_spiel.games.drawing import svg
from skull_spiel.games.drawing.scene import Card, card_back

# Eight cards fit in a row. Captured cards and backs are small, so that the hand stays in sight.
WIDTH, HEIGHT = 54, 70
SMALL_WIDTH, SMALL_HEIGHT = 26, 42
BACK = card_back(14, SMALL_HEIGHT)
_PLAINS = {"plain1": "first", "plain2": "second"}

_MONTH_COLOURS = (
    *("#2e6b34", "#b3264f", "#c2558f", "#6a4bb0", "#2f5fb3", "#8c2a8c"),
    *("#8a5a2b", "#565c66", "#9a7400", "#c4491f", "#0f7a80", "#5d7016"),
)
_STAR = "M0-11L3-4L11-3L5 2L7 10L0 6L-7 10L-5 2L-11-3L-3-4Z"
_TOES = "M-10-4a3 3 0 1 0 .1 0M-4-10a3 3 0 1 0 .1 0M4-10a3 3 0 1 0 .1 0M10-4a3 3 0 1 0 .1 0"
_PAW = "M-7 8Q-7-1 0-1Q7-1 7 8Z" + _TOES
_RIBBON = "M-2-11H7L3 11L-1 6L-6 9Z"
_LEAF = "M-7 8Q-9-7 8-8Q9 7-7 8Z"


def flower_card(name: str, brights: int, animals: int, caption: str) -> Card:
    """Each game passes its own classes, as they differ. Without a caption, the card is small."""
    card = CARD_NAMES.index(name)
    month, picture = name.split("-")
    if brights >> card & 1:
        emblem = svg.shape(_STAR, "#e0a100")
    elif animals >> card & 1:
        emblem = svg.shape(_PAW, "#8a5a2b")
    elif RIBBONS >> card & 1:
        emblem = svg.shape(_RIBBON, "#2f5fb3" if BLUE_RIBBONS >> card & 1 else svg.RED)
        if POETRY_RIBBONS >> card & 1:
            emblem += svg.shape("M2-8l-2 11", "none", stroke=svg.CHALK, stroke_dasharray="2 1.5")
    else:
        emblem = svg.shape(_LEAF, "#9dbb9a")
    width, height = (WIDTH, HEIGHT) if caption else (SMALL_WIDTH, SMALL_HEIGHT)
    number, middle = card // MONTH_SIZE + 1, width / 2
    heading = f"{number} {month}" if caption else number
    art = [
        svg.box(width, height, svg.CHALK),
        svg.box(width, 17, _MONTH_COLOURS[card // MONTH_SIZE]),
        svg.centred(heading, middle, 12, 10, "#fff", font_weight="bold"),
        svg.at(middle, 30, emblem),
    ]
    if caption:
        picture = picture.replace("plain1", "1st plain").replace("plain2", "2nd plain")
        art.append(svg.centred(picture, middle, 54, 10, svg.INK))
        art.append(svg.centred(caption, middle, 65, 9, "#666b73"))
    return Card(name, width, height, "".join(art)).as_spot(name)


def spoken(card: int) -> str:
    """`susuki moon`, or `first susuki plain`."""
    month, picture = CARD_NAMES[card].split("-")
    return f"{_PLAINS[picture]} {month} plain" if picture in _PLAINS else f"{month} {picture}"


def spoken_set(cards: int) -> str:
    return listed(f"the {spoken(card)}" for card in cards_in(cards))


def spelled_combo(cards: int) -> str:
    """A combo's cards, as briefly as tells them apart."""
    pairs: Sequence[list[str]] = [name.split("-") for name in names_of(cards)]
    return ", ".join(
        f"{month} ribbon" if picture == "ribbon" else picture for month, picture in pairs
    )


def table_lines(facts: dict[str, Any], to_act: int, standing: str) -> Iterator[str]:
    """A game's `as_dict` as text. `standing` formats a player's facts, as `score {score}` does."""
    yield f"  Table: {_spelled(facts['table'])}"
    for seat, player in enumerate(facts["players"]):
        yield f"{'>' if seat == to_act else ' '} Player {seat}: {standing.format(**player)}"
        yield f"    hand {_spelled(player['hand'])}"
        yield f"    pile {_spelled(player['pile'])}"


def _spelled(names: list[str]) -> str:
    return " ".join(names) or "empty"
