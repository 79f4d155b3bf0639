"""What a pile of captured cards is worth in Amê."""

import numpy as np

from skull_spiel.games.cards.flower_cards import (
    BLUE_RIBBONS,
    BOAR_DEER_BUTTERFLIES,
    DECK_SIZE,
    FLOWER_VIEWING,
    MONTH_SIZE,
    MOON_VIEWING,
    POETRY_RIBBONS,
    RIBBONS,
    SAME_MONTH,
    of_months,
    pictured,
)
from skull_spiel.games.core.contract import Position
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import count_bits

KO = pictured("crane", "warbler", "curtain", "moon", "poet", "phoenix")
TANE = pictured(
    "cuckoo", "bridge", "butterflies", "boar", "geese", "cup", "deer", "swallow", "yellow"
)
VALUED = KO | TANE | RIBBONS

KO_POINTS = 50
TANE_OR_RIBBON_POINTS = 10
MONTH_POINTS = 50

SHIKO = pictured("crane", "curtain", "moon", "phoenix")
# Nanatan is any seven ribbons, so it is the one combo that is not a set of cards.
NANATAN_RIBBONS = 7
NANATAN_POINTS = 600
COMBOS = {
    "Matsu-Kiri-Bozu": (pictured("crane", "moon", "phoenix"), 150),
    "Oozan": (pictured("crane", "warbler", "curtain"), 100),
    "Aotan": (BLUE_RIBBONS, 200),
    "Acatan": (RIBBONS & of_months(["fuji", "shoubu", "hagi"]), 200),
    "Cosan": (POETRY_RIBBONS, 150),
    "Ino-Shika-Cho": (BOAR_DEER_BUTTERFLIES, 300),
    "Tepo": (FLOWER_VIEWING | MOON_VIEWING, 100),
    "Hanami": (FLOWER_VIEWING, 100),
    "Tsukimi": (MOON_VIEWING, 100),
    "Nizoro": (of_months(["yanagi"]), 300),
    "Shiko": (SHIKO, 600),
}
_COMBO_CARDS, _COMBO_POINTS = map(np.array, zip(*COMBOS.values(), strict=True))


@compiled
def score(pile: int) -> int:
    """Cards, whole months and combos, which all add up."""
    points = KO_POINTS * count_bits(pile & KO)
    points += TANE_OR_RIBBON_POINTS * count_bits(pile & (TANE | RIBBONS))
    for card in range(0, DECK_SIZE, MONTH_SIZE):
        if pile & SAME_MONTH[card] == SAME_MONTH[card]:
            points += MONTH_POINTS
    for combo in range(len(_COMBO_CARDS)):
        if pile & _COMBO_CARDS[combo] == _COMBO_CARDS[combo]:
            points += _COMBO_POINTS[combo]
    if count_bits(pile & RIBBONS) >= NANATAN_RIBBONS:
        points += NANATAN_POINTS
    return points


@compiled
def lead_of(position: Position, seat: int) -> int:
    return score(position.pile[seat]) - score(position.pile[1 - seat])


@compiled
def wins_instantly(pile: int) -> bool:
    """Whether the pile holds Shiko or Nanatan."""
    return pile & SHIKO == SHIKO or count_bits(pile & RIBBONS) >= NANATAN_RIBBONS
