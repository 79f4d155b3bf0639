"""An Amê position as text and as plain data, hidden cards included."""

from typing import Any

from skull_spiel.games.cards.flower_cards import CARD_NAMES, NO_CARD, names_of
from skull_spiel.games.core.contract import Position, Tables
from skull_spiel.games.drawing.flower_art import table_lines
from skull_spiel.games.hanafuda.parameters import PLAYERS
from skull_spiel.games.hanafuda.position import DEALING, NOBODY, PHASES, TABLE
from skull_spiel.games.hanafuda.scoring import score


def as_dict(position: Position, tables: Tables) -> dict[str, Any]:
    is_dealing = position.phase == DEALING
    hands = position.dealt if is_dealing else position.hand
    return {
        "phase": PHASES[position.phase],
        "steps_done": int(position.steps_done),
        "table": names_of(position.dealt[TABLE] if is_dealing else position.table),
        "stock": names_of(position.stock),
        "drawn": None if position.drawn == NO_CARD else CARD_NAMES[position.drawn],
        "winner": None if position.winner == NOBODY else int(position.winner),
        "players": [
            {
                "hand": names_of(hands[seat]),
                "pile": names_of(position.pile[seat]),
                "score": score(position.pile[seat]),
            }
            for seat in range(PLAYERS)
        ],
    }


def describe(position: Position, tables: Tables) -> str:
    facts = as_dict(position, tables)
    return "\n".join([headline(facts), *table_lines(facts, position.to_act, "score {score}")])


def headline(facts: dict[str, Any]) -> str:
    if facts["phase"] == "finished":
        return "Drawn" if facts["winner"] is None else f"Player {facts['winner']} has won"
    drawn = f" with {facts['drawn']}" if facts["drawn"] else ""
    return f"Step {facts['steps_done'] + 1}, {facts['phase']}{drawn}, stock {len(facts['stock'])}"
