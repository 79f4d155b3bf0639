"""Draws Koi-Koi."""

from typing import Any

from skull_spiel.games.cards import flower_cards as deck
from skull_spiel.games.core.contract import Position, Tables
from skull_spiel.games.drawing import flower_art, svg
from skull_spiel.games.drawing.scene import Card, Panel, lay_out, seat_title
from skull_spiel.games.koi_koi import scoring, text
from skull_spiel.games.koi_koi.parameters import Parameters

# Each class, and how many of it make a yaku. The sake cup is in two.
CLASSES = {
    "bright": (scoring.BRIGHTS, "3 (4 with the poet)"),
    "animal": (scoring.ANIMALS, scoring.ANIMALS_NEEDED),
    "ribbon": (deck.RIBBONS, scoring.RIBBONS_NEEDED),
    "plain": (scoring.PLAINS, scoring.PLAINS_NEEDED),
}
SETS = {
    "boar-deer-butterflies": deck.BOAR_DEER_BUTTERFLIES,
    "flower viewing": deck.FLOWER_VIEWING,
    "moon viewing": deck.MOON_VIEWING,
    "red ribbons": deck.POETRY_RIBBONS,
    "blue ribbons": deck.BLUE_RIBBONS,
}


def _cards(names: list[str]) -> list[Card]:
    def caption(name: str) -> str:
        card = deck.CARD_NAMES.index(name)
        return "/".join(kind for kind, (cards, _) in CLASSES.items() if cards >> card & 1)

    return [flower_art.flower_card(n, scoring.BRIGHTS, scoring.ANIMALS, caption(n)) for n in names]


def draw(
    parameters: Parameters, position: Position, tables: Tables, viewer: int | None
) -> svg.Drawing:
    facts = text.as_dict(position, tables)
    if facts["phase"] == "dealing" and viewer is not None:
        points = [
            seat_title(seat, viewer, f"{each} points") for seat, each in enumerate(position.points)
        ]
        return lay_out(
            text.headline(facts),
            [[Panel(title, [], {}) for title in points]],
            flower_art.PAGE_WIDTH,
        )
    waiting = [facts["waiting"]] if facts["waiting"] else []
    table = Panel(
        "Table",
        [f"Cards of one month match. The stock holds {len(facts['stock'])}."],
        {"face up": _cards(facts["table"]), "capturing": _cards(waiting)},
    )
    first, second = (_seat(facts, position, seat, viewer) for seat in range(parameters.players))
    return lay_out(text.headline(facts), [[first], [table], [second]], flower_art.PAGE_WIDTH)


def _seat(facts: dict[str, Any], position: Position, seat: int, viewer: int | None) -> Panel:
    player, pile = facts["players"][seat], int(position.pile[seat])
    is_shown = viewer in (None, seat)
    hand = _cards(player["hand"]) if is_shown else [flower_art.BACK] * len(player["hand"])
    counts = [
        f"{kind}s {(pile & cards).bit_count()} of {need}" for kind, (cards, need) in CLASSES.items()
    ]
    sets = [
        f"{name} ({flower_art.spelled_combo(cards)})"
        for name, cards in SETS.items()
        if pile & cards == cards
    ]
    calls = f"koi-koi ×{player['calls']}" * bool(player["calls"])
    return Panel(
        seat_title(
            seat, viewer, f"{player['points']} points", f"yaku worth {player['total']}", calls
        ),
        [f"Towards yaku: {', '.join(counts)}", f"Sets: {'; '.join(sets)}" * bool(sets)],
        {"hand": hand, "captured": _cards(player["pile"])},
        seat == position.to_act,
    )
