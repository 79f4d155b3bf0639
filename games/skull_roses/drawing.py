"""Draws Skull & Roses."""

import math
from typing import Any

from skull_spiel.games.core.contract import Position, Tables
from skull_spiel.games.drawing import svg
from skull_spiel.games.drawing.scene import Card, Panel, lay_out, seat_title
from skull_spiel.games.skull_roses import text
from skull_spiel.games.skull_roses.parameters import Parameters
from skull_spiel.games.skull_roses.position import KINDS

SIZE, PANEL_WIDTH = 38, 270
PETALS = 5


def _mat(name: str, fill: str, *art: str) -> Card:
    face = svg.disc(0, 0, SIZE / 2 - 1, fill, stroke=svg.CHALK, stroke_width=1.5)
    return Card(name, SIZE, SIZE, svg.at(SIZE / 2, SIZE / 2, face, *art))


_ANGLES = [2 * math.pi * petal / PETALS for petal in range(PETALS)]
MATS = {
    "rose": _mat(
        "rose",
        "#fbe3e6",
        *(svg.disc(7 * math.sin(angle), -7 * math.cos(angle), 6, svg.RED) for angle in _ANGLES),
        svg.disc(0, 0, 4, svg.GOLD),
    ),
    "skull": _mat(
        "skull",
        svg.INK,
        svg.disc(0, -3, 10, svg.CHALK),
        svg.shape("M-6 3h12v9h-12z", svg.CHALK),
        *(svg.disc(side, -2, 3, svg.INK) for side in (-4, 4)),
        svg.shape("M-2 8v4M2 8v4M0 2v3", "none", stroke=svg.INK, stroke_width=1.3),
    ),
}
BACK = _mat("?", "#33456b", svg.disc(0, 0, 10, "none", stroke="#8fa3c8"))


def draw(
    parameters: Parameters, position: Position, tables: Tables, viewer: int | None
) -> svg.Drawing:
    facts = text.as_dict(position, tables)
    panels = [
        _panel(parameters, facts, seat, viewer, seat == position.to_act)
        for seat in range(parameters.players)
    ]
    across = 2 if parameters.players in (2, 4) else 3
    rows = [panels[first : first + across] for first in range(0, len(panels), across)]
    return lay_out(text.headline(facts), rows, across * PANEL_WIDTH)


def _panel(
    parameters: Parameters, facts: dict[str, Any], seat: int, viewer: int | None, is_to_act: bool
) -> Panel:
    player = facts["players"][seat]
    pile, face_down = player["pile"], len(player["pile"]) - player["turned"]
    owned = player["roses"] + player["skulls"]
    hand = [kind for kind in KINDS for _ in range(player[f"{kind}s"] - pile.count(kind))]
    if facts["phase"] == "finished":
        # A last loss came out of hand and pile together, so the hand would show which it was.
        hand = []

    def shown(kinds: list[str]) -> list[Card]:
        return [MATS[kind] if viewer in (None, seat) else BACK for kind in kinds]

    said = "passed" if player["passed"] else "" if owned else "out"
    if seat == facts["challenger"]:
        said = f"bid {facts['bid']}"
    return Panel(
        seat_title(seat, viewer, said),
        [f"{player['wins']} of {parameters.wins} wins, owns {owned}"],
        {
            "hand": shown(hand),
            "pile, top first": shown(pile[:face_down][::-1]),
            "turned": [MATS[kind] for kind in pile[face_down:][::-1]],
        },
        is_to_act,
    )
