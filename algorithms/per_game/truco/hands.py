"""Every three-card hand, and the state that it has in each of the agent's modules."""

import functools
import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from skull_spiel.games.cards.sets import card_set
from skull_spiel.games.core.contract import Array
from skull_spiel.games.truco.counts import SUIT_BONUS, envido_count, is_flor
from skull_spiel.games.truco.deck import DECK_SIZE, PIPS, SAME_SUIT, STRENGTH
from skull_spiel.games.truco.parameters import MAX_CARDS

Cards = tuple[int, ...]
# Sorts a module's states from weakest to strongest. None is a hand that has no state there.
Key = tuple[int, ...] | None

NO_STATE = -1
_NO_PAIR = (0, 0)


def weakest_first(cards: Cards | list[int]) -> Cards:
    return tuple(sorted(cards, key=lambda card: (STRENGTH[card], card)))


def _by_sum(worths: list[int]) -> Key:
    return sum(worths), *sorted(worths, reverse=True)


def _truco_key(cards: Cards) -> Key:
    return _by_sum(STRENGTH.take(cards).tolist())


def _envido_key(cards: Cards) -> Key:
    hand = card_set(cards)
    count = envido_count(hand)
    if count < SUIT_BONUS:
        return _NO_PAIR
    return count, max(int(PIPS[card]) for card in cards if hand & SAME_SUIT[card] != 1 << card)


def _flor_key(cards: Cards) -> Key:
    return _by_sum(PIPS.take(cards).tolist()) if is_flor(card_set(cards)) else None


_KEYS: dict[str, Callable[[Cards], Key]] = {
    "truco": _truco_key,
    "envido": _envido_key,
    "flor": _flor_key,
}
BETTING_MODULES = tuple(_KEYS)


@dataclass(frozen=True, eq=False)
class Hands:
    """The arrays by hand are in one order, that of `sets`."""

    # Sets of cards, ascending.
    sets: Array
    # By module and hand: a state, or NO_STATE.
    states: dict[str, Array]
    # By strength: the chance that such a card is the lowest, middle or highest of its hand.
    places: Array

    def count_states(self, module: str) -> int:
        return int(self.states[module].max()) + 1

    def state_of(self, module: str, cards: Cards) -> int:
        return int(self.states[module][self.sets.searchsorted(card_set(cards))])

    def fitting(self, held: int, absent: int, flor: bool | None) -> Array:
        """The hands with all of one set of cards and none of another. `flor` may be unknown."""
        fits = self.sets & (held | absent) == held
        if flor is not None:
            fits &= (self.states["flor"] != NO_STATE) == flor
        return np.flatnonzero(fits)


@functools.cache
def all_hands() -> Hands:
    hands = sorted(itertools.combinations(range(DECK_SIZE), MAX_CARDS), key=card_set)
    states = {module: _number(list(map(key, hands))) for module, key in _KEYS.items()}
    tally = np.zeros((STRENGTH.max() + 1, MAX_CARDS))
    np.add.at(tally, (np.sort(STRENGTH[np.array(hands)]), np.arange(MAX_CARDS)), 1)
    sets = np.array(list(map(card_set, hands)))
    return Hands(sets, states, tally / tally.sum(axis=1, keepdims=True))


def _number(keys: list[Key]) -> Array:
    numbers: dict[Key, int] = {
        key: number for number, key in enumerate(sorted({key for key in keys if key is not None}))
    }
    return np.array([numbers.get(key, NO_STATE) for key in keys])
