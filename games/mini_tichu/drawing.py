"""Draws Mini-Tichu."""

from typing import Any

from skull_spiel.games.core.contract import Position, Tables
from skull_spiel.games.drawing import svg
from skull_spiel.games.drawing.scene import PAGE_WIDTH, Card, Panel, card_back, lay_out, seat_title
from skull_spiel.games.drawing.suits import CLUB, DIAMOND, HEART, SPADE
from skull_spiel.games.mini_tichu import text
from skull_spiel.games.mini_tichu.parameters import Parameters
from skull_spiel.games.mini_tichu.position import TEAMS

# Fourteen cards fit in a row.
WIDTH, HEIGHT = 29, 46
BACK = card_back(22, 32)
# The cards to beat. A card in a hand is a spot by its rank, as a play names ranks alone.
TOP_SPOT = "top"
SUITS = {
    "c": ("#2e7d3a", CLUB),
    "d": ("#2f5fb3", DIAMOND),
    "h": (svg.RED, HEART),
    "s": (svg.INK, SPADE),
}


def _cards(names: list[str], with_suits: bool) -> list[Card]:
    return [_card(name if with_suits else name[0]) for name in names]


def _card(name: str) -> Card:
    rank, suit = name[0].replace("T", "10"), name[1:]
    if suit:
        colour, outline = SUITS[suit]
        art = svg.centred(rank, WIDTH / 2, 17, 16, colour, font_weight="bold")
        art += svg.at(WIDTH / 2, 32, svg.shape(outline, colour))
    else:
        art = svg.centred(rank, WIDTH / 2, 30, 20, svg.INK, font_weight="bold")
    return Card(name, WIDTH, HEIGHT, svg.box(WIDTH, HEIGHT, svg.CHALK) + art)


def draw(
    parameters: Parameters, position: Position, tables: Tables, viewer: int | None
) -> svg.Drawing:
    facts = text.as_dict(position, tables)
    if facts["phase"] == "dealing" and viewer is not None:
        return lay_out("Dealing", [], PAGE_WIDTH)
    # Where suits cannot matter, players are not told them.
    with_suits = viewer is None or parameters.suits_matter
    table = {}
    if facts["top"]:
        cards = [card.as_spot(TOP_SPOT) for card in _cards(facts["top"]["cards"], with_suits)]
        table["won the trick" if facts["turn"] is None else "to beat"] = cards
    if facts["unfinished"] and viewer in (None, facts["turn"]):
        cards = _cards(facts["unfinished"]["candidates"], with_suits)
        table["choosing suits from"] = [card.as_spot(card.name) for card in cards]
    if viewer is None:
        table["set aside"] = _cards(facts["aside"], with_suits)
    note = f"Points in the trick: {facts['trick_points']}. Cards played: {len(facts['played'])}."
    seats = [[_seat(facts, seat, viewer, with_suits)] for seat in range(parameters.players)]
    return lay_out(
        _headline(facts, viewer), [[Panel("Table", [note], {**table})], *seats], PAGE_WIDTH
    )


def _headline(facts: dict[str, Any], viewer: int | None) -> str:
    if facts["phase"] == "finished" and facts["aside"] and viewer is not None:
        return "The deal is over"  # the scores would tell of cards that were never shown
    if top := facts["top"]:
        if facts["turn"] is None:
            return f"Player {top['owner']} takes the trick"
        kind = top["kind"].replace("_", " ").replace("four", "bomb of four")
        return f"Player {facts['turn']} is to beat player {top['owner']}'s {kind}"
    return text.headline(facts)


def _seat(facts: dict[str, Any], seat: int, viewer: int | None, with_suits: bool) -> Panel:
    hand, points = (facts["players"][seat][name] for name in ("hand", "points"))
    cards = [card.as_spot(card.name[0]) for card in _cards(hand, with_suits)]
    first = "first out" * (seat == facts["first_out"])
    return Panel(
        seat_title(
            seat,
            viewer,
            f"team {seat % TEAMS}",
            f"holds {len(hand)}",
            f"took {points} points",
            first,
        ),
        [],
        {"": cards if viewer in (None, seat) else [BACK] * len(hand)},
        seat == facts["turn"],
    )
