"""Draws Truco."""

from typing import Any

from skull_spiel.games.core.contract import Position, Tables
from skull_spiel.games.drawing import svg
from skull_spiel.games.drawing.scene import Card, Panel, card_back, lay_out, seat_title
from skull_spiel.games.truco import text
from skull_spiel.games.truco.parameters import Parameters

WIDTH, HEIGHT, PAGE_WIDTH = 46, 66, 600
BACK = card_back(WIDTH, HEIGHT)
# A sword, a club, a coin and a cup.
SUITS = {
    "e": ("#2f5fb3", "M0-16L3-11V6H8V9H2V15H-2V9H-8V6H-3V-11Z"),
    "b": ("#2e7d3a", "M-2 15L-6-9Q-6-16 0-16Q6-16 6-9L2 15Z"),
    "o": ("#b98500", "M0-12a12 12 0 1 0 .1 0M0-7a7 7 0 1 1-.1 0M0-4a4 4 0 1 0 .1 0"),
    "c": (svg.RED, "M-11-13H11Q11 1 2 3V10L8 14H-8L-2 10V3Q-11 1-11-13Z"),
}


def _card(name: str) -> Card:
    colour, outline = SUITS[name[-1]]
    corner = svg.label(name, 4, 16, 14, colour, font_weight="bold")
    emblem = svg.at(WIDTH / 2, 42, svg.shape(outline, colour))
    return Card(name, WIDTH, HEIGHT, svg.box(WIDTH, HEIGHT, svg.CHALK) + corner + emblem)


def draw(
    parameters: Parameters, position: Position, tables: Tables, viewer: int | None
) -> svg.Drawing:
    facts = text.as_dict(position, tables)
    seats = [
        _seat(facts, seat, viewer, seat == position.to_act) for seat in range(parameters.players)
    ]
    rows = [[Panel("Table", text.table_talk(facts), {})] if text.table_talk(facts) else []]
    rows += [seats[:2], seats[2:][::-1]]  # so that play goes round
    return lay_out(text.headline(facts, parameters.target), rows, PAGE_WIDTH)


def _seat(facts: dict[str, Any], seat: int, viewer: int | None, is_to_act: bool) -> Panel:
    player, team = facts["players"][seat], seat % len(facts["score"])
    hand = [_card(name) if viewer in (None, seat) else BACK for name in player["hand"]]
    if facts["phase"] == "dealing" and viewer is not None:
        hand = []  # a hand is picked up whole
    said = [call.replace("_", " ") for call, caller in facts["calls"].items() if caller == seat]
    said += ["flor"] * (player["flor"] and "flor" not in said)
    if player["announced"] is not None:
        said.append(str(player["announced"]))
    return Panel(
        seat_title(seat, viewer, "mão" * (seat == facts["mao"])),
        [f"Team {team}, score {facts['score'][team]}", f"Said: {', '.join(said)}" * bool(said)],
        {"hand": hand, "played": list(map(_card, player["played"]))},
        is_to_act,
    )
