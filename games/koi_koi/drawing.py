"""Draws Koi-Koi."""

from typing import Any

from skull_spiel.games.cards import flower_cards as deck
from skull_spiel.games.core.contract import Position, Tables
from skull_spiel.games.core.guide import counted
from skull_spiel.games.drawing import flower_art, svg
from skull_spiel.games.drawing.scene import PAGE_WIDTH, Card, Panel, lay_out, seat_title
from skull_spiel.games.koi_koi import scoring, text
from skull_spiel.games.koi_koi.parameters import Parameters
from skull_spiel.games.koi_koi.yaku import COUNTED, itemised

CLASSES = {"bright": (scoring.BRIGHTS, 3), **COUNTED}
_DOING = {
    "dealing": "dealing",
    "playing": "play a card from the hand",
    "picking for the hand card": "pick one of two cards",
    "drawing": "draw a card from the stock",
    "picking for the stock card": "pick one of two cards",
    "calling": "stop, or call koi-koi",
}


def _cards(names: list[str], is_small: bool = False) -> list[Card]:
    def caption(name: str) -> str:
        card = deck.CARD_NAMES.index(name)
        return "/".join(kind for kind, (cards, _) in CLASSES.items() if cards >> card & 1)

    return [
        flower_art.flower_card(n, scoring.BRIGHTS, scoring.ANIMALS, "" if is_small else caption(n))
        for n in names
    ]


def draw(
    parameters: Parameters, position: Position, tables: Tables, viewer: int | None
) -> svg.Drawing:
    facts = text.as_dict(position, tables)
    if facts["phase"] == "dealing" and viewer is not None:
        points = [
            seat_title(seat, viewer, counted(each, "point"))
            for seat, each in enumerate(position.points)
        ]
        return lay_out(
            _headline(parameters, facts),
            [[Panel(title, [], {}) for title in points]],
            PAGE_WIDTH,
        )
    waiting = [facts["waiting"]] if facts["waiting"] else []
    table = Panel(
        "Table",
        [f"Cards of one month match. The stock holds {len(facts['stock'])}."],
        {"face up": _cards(facts["table"]), "capturing": _cards(waiting)},
    )
    first, second = (_seat(facts, position, seat, viewer) for seat in range(parameters.players))
    return lay_out(_headline(parameters, facts), [[first], [table], [second]], PAGE_WIDTH)


def _headline(parameters: Parameters, facts: dict[str, Any]) -> str:
    played = facts["rounds_played"]
    if facts["phase"] != "finished":
        return f"Round {played + 1} of {parameters.rounds}: {_DOING[facts['phase']]}"
    is_last = played == parameters.rounds or any(each["points"] <= 0 for each in facts["players"])
    return text.headline(facts) if is_last else f"Round {played} is over"


def _seat(facts: dict[str, Any], position: Position, seat: int, viewer: int | None) -> Panel:
    player, pile = facts["players"][seat], int(position.pile[seat])
    is_shown = viewer in (None, seat)
    hand = _cards(player["hand"]) if is_shown else [flower_art.BACK] * len(player["hand"])
    counts = [
        # With the poet, it takes one more bright.
        f"{kind}s {(pile & cards).bit_count()}/{need + bool(pile & cards & scoring.POET)}"
        for kind, (cards, need) in CLASSES.items()
    ]
    yaku = [f"{points} for {name}" for name, points in itemised(pile, player["calls"])]
    calls = f"koi-koi ×{player['calls']}" * bool(player["calls"])
    return Panel(
        seat_title(
            seat,
            viewer,
            "dealer" * (seat == facts["dealer"]),
            counted(player["points"], "point"),
            f"yaku worth {player['total']}",
            calls,
        ),
        [f"For yaku: {', '.join(counts)}", f"Yaku: {', '.join(yaku)}" * bool(yaku)],
        {"hand": hand, "captured": _cards(player["pile"], is_small=True)},
        seat == position.to_act,
    )
