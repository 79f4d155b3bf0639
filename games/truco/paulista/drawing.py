"""Draws Truco Paulista."""

import functools
from typing import Any

from skull_spiel.games.core.contract import Position, Tables
from skull_spiel.games.core.guide import counted
from skull_spiel.games.drawing import svg
from skull_spiel.games.drawing.scene import PAGE_WIDTH, Card, Panel, lay_out, seat_title
from skull_spiel.games.drawing.suits import CLUB, DIAMOND, HEART, SPADE
from skull_spiel.games.truco.drawing import BACK, by_trick, face, headline
from skull_spiel.games.truco.paulista import text
from skull_spiel.games.truco.paulista.deck import (
    CARD_NAMES,
    RANKS,
    STRENGTH,
    WEAKEST_MANILHA,
    manilha_rank,
)
from skull_spiel.games.truco.paulista.parameters import PLAYERS, Parameters
from skull_spiel.games.truco.paulista.position import HIDE, MAO_DE_ONZE
from skull_spiel.games.truco.position import NO_CARD

SUITS = {
    "o": (svg.RED, DIAMOND),
    "e": (svg.INK, SPADE),
    "c": (svg.RED, HEART),
    "p": (svg.INK, CLUB),
}
MANILHA_PAPER, HIDDEN_PAPER = "#fbe3a1", "#b4bfd6"


def played_spot(trick: int, seat: int) -> str:
    """Named by its place, as the card's own name may be a secret."""
    return f"trick {trick} player {seat}"


@functools.lru_cache(maxsize=len(CARD_NAMES))
def _faces(parameters: Parameters, vira: int) -> dict[str, Card]:
    """Each shows its place among the cards in play, once there is a vira to say."""
    names = {card: CARD_NAMES[card] for card in parameters.card_ids}
    if vira == NO_CARD:
        return {name: face(name, *SUITS[name[-1]], "") for name in names.values()}
    strengths = {name: STRENGTH[vira, card] for card, name in names.items() if card != vira}
    levels = sorted(set(strengths.values()), reverse=True)
    faces = {names[vira]: face(names[vira], *SUITS[names[vira][-1]], "")}
    for name, strength in strengths.items():
        paper = MANILHA_PAPER if strength >= WEAKEST_MANILHA else svg.CHALK
        faces[name] = face(name, *SUITS[name[-1]], f"#{levels.index(strength) + 1}", paper)
    return faces


def draw(
    parameters: Parameters, position: Position, tables: Tables, viewer: int | None
) -> svg.Drawing:
    facts, faces = text.as_dict(position, tables), _faces(parameters, int(position.vira))
    table = Panel("Table", ["The cards are being dealt."], {})
    if vira := facts["vira"]:
        table = Panel("Table", _notes(parameters, facts, position), {"vira": [faces[vira]]})
    seats = [_seat(facts, faces, position, seat, viewer) for seat in range(PLAYERS)]
    return lay_out(headline(parameters, facts), [[table], seats], PAGE_WIDTH)


def _notes(parameters: Parameters, facts: dict[str, Any], position: Position) -> list[str]:
    rank = RANKS[manilha_rank(position.vira)]
    notes = [f"Any {rank} is a manilha. A card's # is its strength: #1 is best."]
    if bet := facts["pending"]:
        is_onze = position.pending == MAO_DE_ONZE
        what = "Mão de onze" if is_onze else f"Player {bet['caller']} called {bet['call']}"
        notes.append(f"{what}: {bet['if_accepted']} if accepted, {bet['if_refused']} if refused")
    elif min(facts["score"]) == parameters.target - 1 and facts["phase"] != "finished":
        notes.append("Mão de ferro: this hand decides the match")
    return notes


def _seat(
    facts: dict[str, Any], faces: dict[str, Card], position: Position, seat: int, viewer: int | None
) -> Panel:
    is_shown = viewer in (None, seat)
    hand = [
        faces[name].as_spot(name) if is_shown else BACK for name in facts["players"][seat]["hand"]
    ]
    if facts["phase"] == "dealing" and viewer is not None:
        hand = []  # a hand is picked up whole
    played = [
        _played(faces, action, is_shown).as_spot(played_spot(trick, seat))
        for trick, action in enumerate(position.played[:, seat].tolist())
        if action != NO_CARD
    ]
    said = [call for call, caller in facts["calls"].items() if caller == seat]
    return Panel(
        seat_title(seat, viewer, "leads" * (seat == facts["mao"] and not position.trick)),
        [counted(facts["score"][seat], "point"), f"Said: {', '.join(said)}" * bool(said)],
        {"hand": hand, **by_trick(facts, seat, played)},
        seat == position.to_act,
    )


def _played(faces: dict[str, Card], action: int, is_shown: bool) -> Card:
    if action < HIDE:
        return faces[CARD_NAMES[action]]
    if not is_shown:
        return BACK
    name = CARD_NAMES[action - HIDE]
    return face(name, *SUITS[name[-1]], "hidden", HIDDEN_PAPER)._replace(name=f"{name} (hidden)")
