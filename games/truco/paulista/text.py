"""A Paulista position as text and as plain data, hidden cards included."""

from typing import Any

from skull_spiel.games.cards.sets import cards_in
from skull_spiel.games.core.contract import Position, Tables
from skull_spiel.games.truco.paulista.deck import CARD_NAMES, DECK_SIZE
from skull_spiel.games.truco.paulista.parameters import ONZE_VALUE, PLAYERS
from skull_spiel.games.truco.paulista.position import (
    ACTION_NAMES,
    CALL_NAMES,
    FIRST_CALL,
    MAO_DE_ONZE,
)
from skull_spiel.games.truco.position import NO_CARD
from skull_spiel.games.truco.text import headline, open_facts, seat_lines, table_talk


def as_dict(position: Position, tables: Tables) -> dict[str, Any]:
    return {
        **open_facts(position, dict(enumerate(CALL_NAMES, FIRST_CALL))),
        "vira": None if position.vira == NO_CARD else CARD_NAMES[position.vira],
        "players": [_player(position, player) for player in range(PLAYERS)],
    }


def _player(position: Position, player: int) -> dict[str, list[str]]:
    played = [action for action in position.played[:, player] if action != NO_CARD]
    gone = [action % DECK_SIZE for action in played]
    return {
        "hand": [CARD_NAMES[card] for card in cards_in(position.dealt[player]) if card not in gone],
        "played": [ACTION_NAMES[action] for action in played],
    }


def describe(position: Position, tables: Tables) -> str:
    facts = as_dict(position, tables)
    lines = [headline(facts, int(tables.target))]
    lines += [f"Vira: {facts['vira']}"] * bool(facts["vira"])
    lines += seat_lines(facts, position.to_act)
    if position.pending == MAO_DE_ONZE:
        return "\n".join([*lines, f"Mao de onze: {ONZE_VALUE} if accepted, 1 if refused"])
    return "\n".join(lines + table_talk(facts))
