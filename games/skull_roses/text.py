"""A Skull & Roses position as text and as plain data, hidden cards included."""

from typing import Any

from skull_spiel.games.core.contract import Position, Tables
from skull_spiel.games.skull_roses.position import KINDS, NOBODY, PHASES, ROSE, SKULL


def as_dict(position: Position, tables: Tables) -> dict[str, Any]:
    return {
        "phase": PHASES[position.phase],
        "rounds_played": int(position.rounds_played),
        "starter": int(position.starter),
        "bid": int(position.bid),
        "challenger": None if position.challenger == NOBODY else int(position.challenger),
        "winner": None if position.winner == NOBODY else int(position.winner),
        "players": [_seat(position, seat) for seat in range(tables.players)],
    }


def _seat(position: Position, seat: int) -> dict[str, Any]:
    size = int(position.pile_size[seat])
    return {
        "roses": int(position.owned[seat, ROSE]),
        "skulls": int(position.owned[seat, SKULL]),
        "pile": [KINDS[position.pile[seat] >> height & 1] for height in range(size)],
        "turned": size - int(position.face_down[seat]),
        "passed": bool(position.passed[seat]),
        "wins": int(position.wins[seat]),
    }


def describe(position: Position, tables: Tables) -> str:
    facts = as_dict(position, tables)
    lines = [headline(facts)]
    for seat, player in enumerate(facts["players"]):
        face_down = len(player["pile"]) - player["turned"]
        pile = [
            f"[{card}]" if height < face_down else card
            for height, card in enumerate(player["pile"])
        ]
        lines.append(
            f"{'>' if seat == position.to_act else ' '} Player {seat}: "
            f"roses {player['roses']}, skulls {player['skulls']}, wins {player['wins']}, "
            f"pile {' '.join(pile) or 'empty'}{', passed' if player['passed'] else ''}"
        )
    return "\n".join(lines)


def headline(facts: dict[str, Any]) -> str:
    if facts["phase"] == "finished":
        return "Drawn" if facts["winner"] is None else f"Player {facts['winner']} has won"
    bid = f", player {facts['challenger']} bid {facts['bid']}" if facts["bid"] else ""
    return f"Round {facts['rounds_played'] + 1}, {facts['phase']}{bid}"
