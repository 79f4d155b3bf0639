"""What a pile of captured cards is worth in Koi-Koi."""

from skull_spiel.games.cards.flower_cards import (
    BLUE_RIBBONS,
    BOAR_DEER_BUTTERFLIES,
    FLOWER_VIEWING,
    MOON_VIEWING,
    POETRY_RIBBONS,
    RIBBONS,
    WHOLE_DECK,
    pictured,
)
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import count_bits

POET = pictured("poet")
BRIGHTS = pictured("crane", "curtain", "moon", "phoenix") | POET
ANIMALS = pictured(
    "warbler", "cuckoo", "bridge", "butterflies", "boar", "geese", "cup", "deer", "swallow"
)
PLAINS = WHOLE_DECK & ~(BRIGHTS | ANIMALS | RIBBONS) | pictured("cup")

# By the number of brights.
BRIGHTS_WITHOUT_POET = (0, 0, 0, 5, 8)
BRIGHTS_WITH_POET = (0, 0, 0, 0, 7, 10)
SET_OF_THREE_POINTS = 5
BOTH_RIBBON_SETS_POINTS = 10
VIEWING_POINTS, VIEWING_POINTS_AFTER_A_CALL = 1, 3
# This many of a class make a point, and each further card makes another.
ANIMALS_NEEDED, RIBBONS_NEEDED, PLAINS_NEEDED = 5, 5, 10
# Up to this many calls add a point each. One more doubles the yaku instead, the next triples them.
ADDING_CALLS = 3


@compiled
def total(pile: int, calls: int) -> int:
    """What a player with this pile wins by stopping, after so many calls of koi-koi."""
    points = yaku_points(pile, calls)
    return points + calls if calls <= ADDING_CALLS else points * (calls - ADDING_CALLS + 1)


@compiled
def yaku_points(pile: int, calls: int) -> int:
    brights = count_bits(pile & BRIGHTS)
    points = BRIGHTS_WITH_POET[brights] if pile & POET else BRIGHTS_WITHOUT_POET[brights]
    for cards in (BOAR_DEER_BUTTERFLIES, POETRY_RIBBONS, BLUE_RIBBONS):
        if has_all(pile, cards):
            points += SET_OF_THREE_POINTS
    if has_all(pile, POETRY_RIBBONS | BLUE_RIBBONS):
        points += BOTH_RIBBON_SETS_POINTS
    for cards in (FLOWER_VIEWING, MOON_VIEWING):
        if has_all(pile, cards):
            points += VIEWING_POINTS_AFTER_A_CALL if calls else VIEWING_POINTS
    points += max(0, count_bits(pile & ANIMALS) - ANIMALS_NEEDED + 1)
    points += max(0, count_bits(pile & RIBBONS) - RIBBONS_NEEDED + 1)
    return points + max(0, count_bits(pile & PLAINS) - PLAINS_NEEDED + 1)


@compiled
def has_all(pile: int, cards: int) -> bool:
    return pile & cards == cards
