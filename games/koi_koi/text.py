"""A Koi-Koi position as text and as plain data, hidden cards included."""

from typing import Any

from skull_spiel.games.cards.flower_cards import CARD_NAMES, NO_CARD, names_of
from skull_spiel.games.core.contract import Position, Tables
from skull_spiel.games.drawing.flower_art import table_lines
from skull_spiel.games.koi_koi.parameters import PLAYERS
from skull_spiel.games.koi_koi.position import DEALING, PHASES, STOCK, TABLE
from skull_spiel.games.koi_koi.scoring import total


def as_dict(position: Position, tables: Tables) -> dict[str, Any]:
    is_dealing = position.phase == DEALING
    places = position.dealt if is_dealing else [*position.hand, position.table, position.stock]
    return {
        "phase": PHASES[position.phase],
        "rounds_played": int(position.rounds_played),
        "dealer": int(position.dealer),
        "table": names_of(places[TABLE]),
        "stock": names_of(places[STOCK]),
        "waiting": None if position.waiting == NO_CARD else CARD_NAMES[position.waiting],
        "players": [
            {
                "hand": names_of(places[seat]),
                "pile": names_of(position.pile[seat]),
                "calls": int(position.calls[seat]),
                "total": total(position.pile[seat], int(position.calls[seat])),
                "points": int(position.points[seat]),
            }
            for seat in range(PLAYERS)
        ],
    }


def describe(position: Position, tables: Tables) -> str:
    facts = as_dict(position, tables)
    standing = "points {points}, calls {calls}, total {total}"
    return "\n".join([headline(facts), *table_lines(facts, position.to_act, standing)])


def headline(facts: dict[str, Any]) -> str:
    if facts["phase"] == "finished":
        first, second = (player["points"] for player in facts["players"])
        return "Drawn" if first == second else f"Player {int(second > first)} has won"
    waiting = f" {facts['waiting']}" if facts["waiting"] else ""
    return (
        f"Round {facts['rounds_played'] + 1}, dealer {facts['dealer']}, {facts['phase']}{waiting}"
    )
