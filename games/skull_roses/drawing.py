"""Draws Skull & Roses."""

import math
from typing import Any

from skull_spiel.games.core.contract import Position, Tables
from skull_spiel.games.core.guide import counted
from skull_spiel.games.drawing import svg
from skull_spiel.games.drawing.scene import PAGE_WIDTH, Card, Panel, lay_out, seat_title
from skull_spiel.games.skull_roses import text
from skull_spiel.games.skull_roses.parameters import Parameters
from skull_spiel.games.skull_roses.position import KINDS

SIZE, ACROSS = 38, 2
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
    seats = range(parameters.players)
    panels = [_panel(parameters, facts, position, seat, viewer) for seat in seats]
    rows = [panels[first : first + ACROSS] for first in range(0, len(panels), ACROSS)]
    return lay_out(_headline(parameters, facts), rows, PAGE_WIDTH)


def hand_spot(seat: int, kind: str) -> str:
    return f"hand {seat} {kind}"


def pile_spot(seat: int, height: int) -> str:
    return f"pile {seat} {height}"


def _headline(parameters: Parameters, facts: dict[str, Any]) -> str:
    played, who, bid = facts["rounds_played"], f"player {facts['challenger']}", facts["bid"]
    if facts["phase"] == "finished":
        is_game_over = facts["winner"] is not None or played == parameters.max_rounds
        return text.headline(facts) if is_game_over else f"Round {played} is over"
    doing = {
        "first cards": "everyone lays a card",
        "adding": "lay another card, or bid",
        "bidding": f"outbid {who}'s {bid}, or pass",
        "flipping": f"{who} turns cards, to find {counted(bid, 'rose')}",
        "discarding": f"{who} gives up a card",
        "losing": f"{who} loses a card",
    }
    return f"Round {played + 1}: {doing[facts['phase']]}"


def _panel(
    parameters: Parameters, facts: dict[str, Any], position: Position, seat: int, viewer: int | None
) -> Panel:
    player, is_shown = facts["players"][seat], viewer in (None, seat)
    face_down, owned = len(player["pile"]) - player["turned"], player["roses"] + player["skulls"]
    held = dict(zip(KINDS, position.hand[seat].tolist(), strict=True))
    hand = [
        MATS[kind].as_spot(hand_spot(seat, kind), SIZE / 2) if is_shown else BACK
        for kind in KINDS
        for _ in range(held[kind])
    ]
    pile = [
        (MATS[kind] if is_shown or height >= face_down else BACK).as_spot(
            pile_spot(seat, height), SIZE / 2
        )
        for height, kind in enumerate(player["pile"])
    ]
    # At an ending the lost card is still drawn, as its place would show which it was.
    lost = [kind for kind in KINDS if held[kind] + player["pile"].count(kind) > player[f"{kind}s"]]
    owns = f"Owns {counted(owned, 'card')}"
    if lost:
        owns = f"Had these {owned + 1}, lost a {lost[0] if is_shown else 'card'}, kept {owned}"
    said = "passed" if player["passed"] else "" if owned else "out"
    if seat == facts["challenger"]:
        said = f"bid {facts['bid']}"
    caption = "pile, top first" if face_down > 1 else "pile"
    return Panel(
        seat_title(seat, viewer, said),
        [f"{player['wins']} of {counted(parameters.wins, 'win')}", owns],
        {"hand": hand, caption: pile[:face_down][::-1], "turned": pile[face_down:][::-1]},
        seat == position.to_act,
    )
