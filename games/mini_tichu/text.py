"""A Mini-Tichu position as text and as plain data, hidden cards included."""

from typing import Any

from skull_spiel.games.core.contract import GAME_OVER, Position, Tables
from skull_spiel.games.mini_tichu.combinations import KINDS, PASS
from skull_spiel.games.mini_tichu.deck import card_names
from skull_spiel.games.mini_tichu.position import NOBODY, TEAMS
from skull_spiel.games.mini_tichu.scoring import team_score


def as_dict(position: Position, tables: Tables) -> dict[str, Any]:
    hands = position.hand[: tables.players].tolist()
    top = {"kind": KINDS[tables.kinds[position.top]], "cards": card_names(position.top_cards)}
    unfinished = {
        "kind": KINDS[tables.kinds[position.unfinished]],
        "candidates": card_names(position.candidates),
    }
    is_over = position.to_act == GAME_OVER
    return {
        "phase": _phase(position),
        "turn": _seat(position.turn),
        "top": None if position.top == PASS else {**top, "owner": _seat(position.owner)},
        "unfinished": None if position.unfinished == PASS else unfinished,
        "trick_points": int(position.trick_points),
        "first_out": _seat(position.first_out),
        "played": card_names(position.played),
        "aside": card_names(tables.deck - position.undealt - position.played - sum(hands)),
        "players": [
            {"hand": card_names(hand), "points": int(position.points[seat])}
            for seat, hand in enumerate(hands)
        ],
        "scores": [team_score(position, tables, team) for team in range(TEAMS)]
        if is_over
        else None,
    }


def _seat(seat: int) -> int | None:
    return None if seat == NOBODY else int(seat)


def _phase(position: Position) -> str:
    if position.to_act == GAME_OVER:
        return "finished"
    if position.undealt:
        return "dealing"
    return "playing" if position.unfinished == PASS else "choosing suits"


def describe(position: Position, tables: Tables) -> str:
    facts = as_dict(position, tables)
    lines = [headline(facts)]
    for seat, player in enumerate(facts["players"]):
        lines.append(
            f"{'>' if seat == facts['turn'] else ' '} Player {seat}: points {player['points']}, "
            f"hand {' '.join(player['hand']) or 'empty'}"
            f"{', first out' if seat == facts['first_out'] else ''}"
        )
    if unfinished := facts["unfinished"]:
        lines.append(f"Choosing {unfinished['kind']} from {' '.join(unfinished['candidates'])}")
    if facts["aside"]:
        lines.append(f"Aside: {' '.join(facts['aside'])}")
    return "\n".join(lines)


def headline(facts: dict[str, Any]) -> str:
    if facts["phase"] == "finished":
        return "Team 0 scores {}, team 1 scores {}".format(*facts["scores"])
    if facts["phase"] == "dealing":
        return "Dealing"
    if (top := facts["top"]) is None:
        return f"Player {facts['turn']} leads"
    return (
        f"To beat: {' '.join(top['cards'])} from player {top['owner']}, "
        f"{facts['trick_points']} points in the trick"
    )
