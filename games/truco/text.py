"""A Truco position as text and as plain data, hidden cards included."""

from collections.abc import Iterator
from typing import Any

from skull_spiel.games.cards.sets import cards_in
from skull_spiel.games.core.contract import Position, Tables
from skull_spiel.games.truco.deck import CARD_NAMES
from skull_spiel.games.truco.position import (
    CALL_NAMES,
    CANNOT_BEAT,
    FIRST_CALL,
    NO_CALL,
    NO_CARD,
    NOBODY,
    PHASES,
    SILENT,
    TIED,
)

_ANNOUNCEMENTS = {SILENT: None, CANNOT_BEAT: "cannot beat"}


def as_dict(position: Position, tables: Tables) -> dict[str, Any]:
    players = [_player(position, tables, player) for player in range(tables.players)]
    return {**open_facts(position, dict(enumerate(CALL_NAMES, FIRST_CALL))), "players": players}


def open_facts(position: Position, calls: dict[int, str]) -> dict[str, Any]:
    """The score, the bets and the tricks, in either Truco. `calls` names each call."""
    callers = zip(calls.values(), position.called_by.tolist(), strict=True)
    winners = position.trick_winner[: position.trick].tolist()
    return {
        "phase": PHASES[position.phase],
        "score": position.score.tolist(),
        "hands_played": int(position.hands_played),
        "mao": int(position.mao),
        "turn": int(position.turn),
        "hand_value": int(position.hand_value),
        "calls": {call: player for call, player in callers if player != NOBODY},
        "pending": _pending(position, calls),
        "trick_winners": ["tied" if team == TIED else team for team in winners],
    }


def _pending(position: Position, calls: dict[int, str]) -> dict[str, Any] | None:
    if position.pending == NO_CALL:
        return None
    return {
        "call": calls[position.pending],
        "caller": int(position.caller),
        "if_accepted": int(position.if_accepted),
        "if_refused": int(position.if_refused),
    }


def _player(position: Position, tables: Tables, player: int) -> dict[str, Any]:
    played = [card for card in position.played[: tables.cards, player] if card != NO_CARD]
    held = [card for card in cards_in(position.dealt[player]) if card not in played]
    announced = int(position.announced[player])
    return {
        "hand": [CARD_NAMES[card] for card in held],
        "played": [CARD_NAMES[card] for card in played],
        "flor": bool(position.has_flor[player]),
        "announced": _ANNOUNCEMENTS.get(announced, announced),
    }


def describe(position: Position, tables: Tables) -> str:
    facts = as_dict(position, tables)
    lines = [headline(facts, int(tables.target)), *seat_lines(facts, position.to_act)]
    return "\n".join(lines + table_talk(facts))


def seat_lines(facts: dict[str, Any], to_act: int) -> Iterator[str]:
    for number, player in enumerate(facts["players"]):
        parts = [f"holds {' '.join(player['hand']) or 'nothing'}"]
        if player["played"]:
            parts.append(f"played {' '.join(player['played'])}")
        if player.get("flor"):
            parts.append("flor")
        if player.get("announced") is not None:
            parts.append(f"count: {player['announced']}")
        pointer = ">" if number == to_act else " "
        title = f"Player {number}{' (mao)' if number == facts['mao'] else ''}"
        yield f"{pointer} {title}: {', '.join(parts)}"


def table_talk(facts: dict[str, Any]) -> list[str]:
    """The finished tricks, and the bet that waits for an answer."""
    lines = []
    if facts["trick_winners"]:
        results = [team if team == "tied" else f"team {team}" for team in facts["trick_winners"]]
        lines.append(f"Tricks: {', '.join(results)}")
    if bet := facts["pending"]:
        lines.append(
            f"Player {bet['caller']} called {bet['call']}: "
            f"{bet['if_accepted']} if accepted, {bet['if_refused']} if refused"
        )
    return lines


def headline(facts: dict[str, Any], target: int) -> str:
    score = "-".join(map(str, facts["score"]))
    if facts["phase"] == "finished":
        return f"Finished at {score}"
    return (
        f"Hand {facts['hands_played'] + 1}, {facts['phase']}, worth {facts['hand_value']}, "
        f"score {score}, target {target}"
    )
