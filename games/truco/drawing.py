"""Draws Truco."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any

from skull_spiel.games.core.contract import Position, Tables
from skull_spiel.games.core.guide import counted
from skull_spiel.games.drawing import svg
from skull_spiel.games.drawing.scene import PAGE_WIDTH, Card, Panel, card_back, lay_out, seat_title
from skull_spiel.games.truco import text
from skull_spiel.games.truco.counts import envido_count
from skull_spiel.games.truco.deck import CARD_NAMES, STRENGTH
from skull_spiel.games.truco.parameters import Match, Parameters
from skull_spiel.games.truco.position import CALL_NAMES, FIRST_CALL, TEAMS

WIDTH, HEIGHT = 46, 72
BACK = card_back(WIDTH, HEIGHT)
SUIT_WORDS = {"e": "swords", "b": "clubs", "o": "coins", "c": "cups"}
SUITS = {
    "e": ("#2f5fb3", "M0-16L3-11V6H8V9H2V15H-2V9H-8V6H-3V-11Z"),
    "b": ("#2e7d3a", "M-2 15L-6-9Q-6-16 0-16Q6-16 6-9L2 15Z"),
    "o": ("#b98500", "M0-12a12 12 0 1 0 .1 0M0-7a7 7 0 1 1-.1 0M0-4a4 4 0 1 0 .1 0"),
    "c": (svg.RED, "M-11-13H11Q11 1 2 3V10L8 14H-8L-2 10V3Q-11 1-11-13Z"),
}


def spoken(card: str) -> str:
    """`7 of coins`."""
    return f"{card[:-1]} of {SUIT_WORDS[card[-1]]}"


def call_name(call: int) -> str:
    return CALL_NAMES[call - FIRST_CALL].replace("_", " ").replace("4", " 4")


def ranking(parameters: Parameters) -> list[list[str]]:
    """The deck's cards from the strongest down, those that tie together."""
    cards = sorted(parameters.card_ids, key=STRENGTH.__getitem__, reverse=True)
    levels = itertools.groupby(cards, STRENGTH.__getitem__)
    return [[CARD_NAMES[card] for card in level] for _, level in levels]


@functools.lru_cache(maxsize=4)
def _faces(parameters: Parameters) -> dict[str, Card]:
    levels = enumerate(ranking(parameters), start=1)
    return {
        name: face(name, *SUITS[name[-1]], f"#{place}").as_spot(name)
        for place, level in levels
        for name in level
    }


def face(name: str, colour: str, outline: str, footnote: str, paper: str = svg.CHALK) -> Card:
    art = (
        svg.box(WIDTH, HEIGHT, paper),
        svg.label(name, 4, 15, 14, colour, font_weight="bold"),
        svg.at(WIDTH / 2, 37, svg.shape(outline, colour)),
        svg.centred(footnote, WIDTH / 2, HEIGHT - 5, 11, svg.INK),
    )
    return Card(name, WIDTH, HEIGHT, "".join(art))


def draw(
    parameters: Parameters, position: Position, tables: Tables, viewer: int | None
) -> svg.Drawing:
    facts = text.as_dict(position, tables)
    seats = [_seat(parameters, facts, position, seat, viewer) for seat in range(parameters.players)]
    notes = ["A card's # is its strength: #1 beats all others."]
    if bet := facts["pending"]:
        notes = [
            f"Player {bet['caller']} called {call_name(position.pending)}: "
            f"{bet['if_accepted']} if accepted, {bet['if_refused']} if refused"
        ]
    rows = [[Panel("Table", notes, {})], seats[:2], seats[2:][::-1]]  # so that play goes round
    return lay_out(headline(parameters, facts), rows, PAGE_WIDTH)


def headline(parameters: Match, facts: dict[str, Any]) -> str:
    played, score = facts["hands_played"], "{} to {}".format(*facts["score"])
    if facts["phase"] != "finished":
        worth = counted(facts["hand_value"], "point")
        return f"Hand {played + 1}, worth {worth}. Score {score}, playing to {parameters.target}"
    if max(facts["score"]) == parameters.target or played == parameters.max_hands:
        return f"The match is over. Score {score}"
    return f"Hand {played} is over. Score {score}, playing to {parameters.target}"


def by_trick(facts: dict[str, Any], team: int, played: Sequence[Card]) -> dict[str, Sequence[Card]]:
    """A player's cards, each captioned with how its trick went."""
    outcomes = {None: "trick", "tied": "tied", team: "won"}
    tricks = zip(("1st", "2nd", "3rd"), played, [*facts["trick_winners"], None], strict=False)
    return {f"{place} {outcomes.get(winner, 'lost')}": [card] for place, card, winner in tricks}


def _seat(
    parameters: Parameters, facts: dict[str, Any], position: Position, seat: int, viewer: int | None
) -> Panel:
    player, team, faces = facts["players"][seat], seat % TEAMS, _faces(parameters)
    is_shown = viewer in (None, seat)
    groups = {"hand": [faces[name] if is_shown else BACK for name in player["hand"]]}
    if facts["phase"] == "dealing" and viewer is not None:
        groups = {}  # a hand is picked up whole
    calls = enumerate(position.called_by.tolist(), start=FIRST_CALL)
    said = [call_name(call) for call, caller in calls if caller == seat]
    said += ["flor"] * (player["flor"] and "flor" not in said)
    if player["announced"] is not None:
        said.append(str(player["announced"]))
    note = counted(facts["score"][team], "point")
    if parameters.envido and is_shown and position.hand[seat] and not position.has_flor.any():
        note += f", envido count {envido_count(position.dealt[seat])}"
    in_team = f"team {team}" * (parameters.players > TEAMS)
    return Panel(
        seat_title(seat, viewer, in_team, "leads" * (seat == facts["mao"] and not position.trick)),
        [note, f"Said: {', '.join(said)}" * bool(said)],
        {**groups, **by_trick(facts, team, [faces[name] for name in player["played"]])},
        seat == position.to_act,
    )
