"""The Hanafuda deck: four cards for each of twelve months. Sets are bit masks, as in `sets.py`.

Parameters are checked against these names at import, so this module must not import Numba.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from skull_spiel.games.core.contract import require_choice

_PICTURES = {
    "matsu": ("crane", "plain1", "ribbon", "plain2"),
    "ume": ("warbler", "plain1", "ribbon", "plain2"),
    "sakura": ("curtain", "plain1", "ribbon", "plain2"),
    "fuji": ("cuckoo", "plain1", "ribbon", "plain2"),
    "shoubu": ("bridge", "plain1", "ribbon", "plain2"),
    "botan": ("butterflies", "plain1", "ribbon", "plain2"),
    "hagi": ("boar", "plain1", "ribbon", "plain2"),
    "susuki": ("moon", "plain1", "geese", "plain2"),
    "kiku": ("cup", "plain1", "ribbon", "plain2"),
    "momiji": ("deer", "plain1", "ribbon", "plain2"),
    "yanagi": ("poet", "swallow", "ribbon", "lightning"),
    "kiri": ("phoenix", "plain1", "yellow", "plain2"),
}

MONTHS = tuple(_PICTURES)
MONTH_SIZE = 4
# By id. A card's month is `id // MONTH_SIZE`.
CARD_NAMES = tuple(f"{month}-{picture}" for month in MONTHS for picture in _PICTURES[month])
DECK_SIZE = len(CARD_NAMES)
WHOLE_DECK = (1 << DECK_SIZE) - 1
NO_CARD = -1


def pictured(*pictures: str) -> int:
    """The set of the cards that show these pictures."""
    shown = [name.partition("-")[2] for name in CARD_NAMES]
    assert set(pictures) <= set(shown)
    return sum(1 << card for card in range(DECK_SIZE) if shown[card] in pictures)


def of_months(months: Iterable[str]) -> int:
    """The set of these months' cards."""
    first_month = (1 << MONTH_SIZE) - 1
    return sum(first_month << MONTH_SIZE * MONTHS.index(month) for month in set(months))


def of_names(names: Iterable[str]) -> int:
    return sum(1 << CARD_NAMES.index(name) for name in names if name)


def names_of(cards: int) -> list[str]:
    return [name for card, name in enumerate(CARD_NAMES) if int(cards) >> card & 1]


# For each card, the set of its month's four cards.
SAME_MONTH = np.repeat([of_months([month]) for month in MONTHS], MONTH_SIZE)

RIBBONS = pictured("ribbon")
POETRY_RIBBONS = RIBBONS & of_months(["matsu", "ume", "sakura"])
BLUE_RIBBONS = RIBBONS & of_months(["botan", "kiku", "momiji"])
BOAR_DEER_BUTTERFLIES = pictured("boar", "deer", "butterflies")
FLOWER_VIEWING = pictured("curtain", "cup")
MOON_VIEWING = pictured("moon", "cup")


def read_list(parameter: str, text: str, known: Sequence[str]) -> list[str]:
    """The names in a list joined by `_`, in the order of `known`."""
    names = [name.strip() for name in text.lower().split("_")] if text.strip() else []
    for name in names:
        require_choice(f"each name in {parameter}", name, known)
        if names.count(name) > 1:
            raise ValueError(f"{parameter} must not name {name} twice")
    return sorted(names, key=known.index)
