"""A Koi-Koi pile's yaku by name, for people."""

from skull_spiel.games.cards import flower_cards as deck
from skull_spiel.games.core.guide import counted
from skull_spiel.games.koi_koi import scoring

# Each class, and how many of it make a yaku. The sake cup is in two.
COUNTED = {
    "animal": (scoring.ANIMALS, scoring.ANIMALS_NEEDED),
    "ribbon": (deck.RIBBONS, scoring.RIBBONS_NEEDED),
    "plain": (scoring.PLAINS, scoring.PLAINS_NEEDED),
}


def itemised(pile: int, calls: int) -> list[tuple[str, int]]:
    """What stopping would win, and for what. The points add up to `scoring.total`."""
    brights = (pile & scoring.BRIGHTS).bit_count()
    by_count = scoring.BRIGHTS_WITH_POET if pile & scoring.POET else scoring.BRIGHTS_WITHOUT_POET
    viewing = scoring.VIEWING_POINTS_AFTER_A_CALL if calls else scoring.VIEWING_POINTS
    sets = {
        "boar-deer-butterflies": (deck.BOAR_DEER_BUTTERFLIES, scoring.SET_OF_THREE_POINTS),
        "the red ribbons": (deck.POETRY_RIBBONS, scoring.SET_OF_THREE_POINTS),
        "the blue ribbons": (deck.BLUE_RIBBONS, scoring.SET_OF_THREE_POINTS),
        "both sets": (deck.POETRY_RIBBONS | deck.BLUE_RIBBONS, scoring.BOTH_RIBBON_SETS_POINTS),
        "the cup with the curtain": (deck.FLOWER_VIEWING, viewing),
        "the cup with the moon": (deck.MOON_VIEWING, viewing),
    }
    items = [(counted(brights, "bright"), by_count[brights])]
    items += [(name, points) for name, (cards, points) in sets.items() if pile & cards == cards]
    for kind, (cards, needed) in COUNTED.items():
        count = (pile & cards).bit_count()
        items.append((counted(count, kind), count - needed + 1))
    items = [(name, points) for name, points in items if points > 0]
    yaku = sum(points for _, points in items)
    for_calls = calls if calls <= scoring.ADDING_CALLS else yaku * (calls - scoring.ADDING_CALLS)
    return items + [(f"{counted(calls, 'call')} of koi-koi", for_calls)] * bool(calls)
