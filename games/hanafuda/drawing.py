"""Draws Amê."""

from typing import Any

from skull_spiel.games.cards.flower_cards import CARD_NAMES, RIBBONS
from skull_spiel.games.core.contract import Position, Tables
from skull_spiel.games.drawing import flower_art, svg
from skull_spiel.games.drawing.scene import PAGE_WIDTH, Card, Panel, lay_out, seat_title
from skull_spiel.games.hanafuda import scoring, text
from skull_spiel.games.hanafuda.matching import WILD_CARD
from skull_spiel.games.hanafuda.parameters import STEPS_A_TURN, Parameters

_RULE = "Cards of one month match, and a match must be taken. The poet matches any that scores."


def _cards(names: list[str], is_small: bool = False) -> list[Card]:
    return [
        flower_art.flower_card(name, scoring.KO, scoring.TANE, "" if is_small else _caption(name))
        for name in names
    ]


def _caption(name: str) -> str:
    card = CARD_NAMES.index(name)
    classes = {"kô": scoring.KO, "tane": scoring.TANE, "tan": RIBBONS}
    kind = next((kind for kind, cards in classes.items() if cards >> card & 1), "kasu")
    return f"{kind} {scoring.score(1 << card)}{' wild' * (card == WILD_CARD)}"


def draw(
    parameters: Parameters, position: Position, tables: Tables, viewer: int | None
) -> svg.Drawing:
    facts = text.as_dict(position, tables)
    if facts["phase"] == "dealing" and viewer is not None:
        return lay_out("Dealing", [], PAGE_WIDTH)
    drawn = [facts["drawn"]] if facts["drawn"] else []
    note = f"{_RULE} Stock: {len(facts['stock'])}."
    table = Panel("Table", [note], {"face up": _cards(facts["table"]), "drawn": _cards(drawn)})
    first, second = (_seat(facts, position, seat, viewer) for seat in range(parameters.players))
    return lay_out(_headline(parameters, facts), [[first], [table], [second]], PAGE_WIDTH)


def _headline(parameters: Parameters, facts: dict[str, Any]) -> str:
    if facts["phase"] == "finished" and parameters.payoff == "points":
        return "The game is over"  # a sudden win may still lose points
    if facts["phase"] == "finished":
        return text.headline(facts)
    if facts["phase"] == "dealing":
        return "Dealing"
    doing = {
        "hand step": "play a card from the hand",
        "drawing": "draw a card from the stock",
        "stock step": "play the drawn card",
    }
    turn = facts["steps_done"] // (STEPS_A_TURN * parameters.players) + 1
    return f"Turn {turn} of {parameters.hand_size}: {doing[facts['phase']]}"


def _seat(facts: dict[str, Any], position: Position, seat: int, viewer: int | None) -> Panel:
    player, is_shown = facts["players"][seat], viewer in (None, seat)
    hand = _cards(player["hand"]) if is_shown else [flower_art.BACK] * len(player["hand"])
    return Panel(
        seat_title(seat, viewer, f"{player['score']} points"),
        _combos(int(position.pile[seat]), int(position.pile[1 - seat])),
        {"hand": hand, "captured": _cards(player["pile"], is_small=True)},
        seat == position.to_act,
    )


def _combos(pile: int, lost: int) -> list[str]:
    held, near = [], []
    for name, (cards, points) in scoring.COMBOS.items():
        missing = cards & ~pile
        if not missing:
            held.append(f"{name} {points} ({flower_art.spelled_combo(cards)})")
        elif missing.bit_count() == 1 and not missing & lost:
            near.append(f"{name} {points} (needs {flower_art.spelled_combo(missing)})")
    short = scoring.NANATAN_RIBBONS - (pile & RIBBONS).bit_count()
    if short <= 1:
        how = "needs a ribbon" if short == 1 else f"{scoring.NANATAN_RIBBONS} ribbons"
        (near if short == 1 else held).append(f"Nanatan {scoring.NANATAN_POINTS} ({how})")
    lists = {"Combos": held, "One card short": near}
    return [f"{title}: {'; '.join(combos)}" for title, combos in lists.items() if combos]
