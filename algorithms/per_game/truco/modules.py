"""The four modules of Rossato, Silva and Assunção (2020): three for bets, and one for cards."""

import itertools
import random

import numpy as np

from skull_spiel.algorithms.per_game.truco.hands import all_hands
from skull_spiel.algorithms.per_game.truco.knowledge import Knowledge
from skull_spiel.games.core.contract import Array
from skull_spiel.games.truco.deck import STRENGTH
from skull_spiel.games.truco.parameters import MAX_CARDS

EVEN = 0.5
STRONGEST_AGAINST_WEAKEST = 0.95
LOWEST_CHANCE, HIGHEST_CHANCE = 0.01, 0.99

# An order of play lists places in the hand, where 0 is the weakest card.
ORDERS = tuple(itertools.permutations(range(MAX_CARDS)))
_PLACE_BY_TRICK = np.array(ORDERS).T


class BettingModule:
    """`matrix[own state, opposing state]` is the agent's confidence. States run weakest first."""

    def __init__(self, name: str) -> None:
        self.name = name
        states = np.arange(all_hands().count_states(name))
        lead = np.subtract.outer(states, states) / states[-1]
        self.matrix = EVEN + (STRONGEST_AGAINST_WEAKEST - EVEN) * lead

    def chance(self, known: Knowledge) -> float:
        """The mean over the hands that the opponent can still hold."""
        own, opposing = self._states(known)
        return float(self.matrix[own].take(opposing).mean())

    def learn(self, known: Knowledge, change: float, radius: int) -> None:
        """Scales the cells still possible by `1 + change`, and those within `radius` by less."""
        own, opposing = self._states(known)
        states = np.arange(len(self.matrix))
        rows = slice(max(own - radius, 0), own + radius + 1)
        distance = np.add.outer(abs(states[rows] - own), _distance_to(opposing, len(states)))
        closeness = np.maximum(0, 1 - distance / (radius + 1))
        self.matrix[rows] = _scaled(self.matrix[rows], change * closeness)

    def _states(self, known: Knowledge) -> tuple[int, Array]:
        hands = all_hands()
        return hands.state_of(self.name, known.dealt), hands.states[self.name][known.opposing_hands]


class CardModule:
    """`matrix[own order, opposing order]` says how well one order of play meets another."""

    def __init__(self) -> None:
        self.matrix = np.full((len(ORDERS), len(ORDERS)), EVEN)

    def choose(self, known: Knowledge, rng: random.Random) -> int:
        cards, weights = self._next_cards(known)
        return cards[0] if weights is None else rng.choices(cards, weights.tolist())[0]

    def chances(self, known: Knowledge) -> dict[int, float]:
        """Those by which `choose` draws."""
        cards, weights = self._next_cards(known)
        totals = np.bincount(cards, weights)
        return {card: totals[card] / totals.sum() for card in cards}

    def _next_cards(self, known: Knowledge) -> tuple[list[int], Array | None]:
        """Each fitting order's next card and weight, or the one card that a rule gives."""
        trick = len(known.played)
        if trick > 0 and not known.won_first_trick:
            return [_card_to_stay_in(known)], None
        orders = fitting_orders(known)
        cards = [known.dealt[ORDERS[order][trick]] for order in orders]
        return cards, self.matrix[orders] @ opposing_orders(known)

    def learn(self, known: Knowledge, change: float) -> None:
        if known.played:
            orders = fitting_orders(known)
            self.matrix[orders] = _scaled(self.matrix[orders], change * opposing_orders(known))


def fitting_orders(known: Knowledge) -> list[int]:
    """Own orders that begin with the cards already played."""
    places = tuple(map(known.dealt.index, known.played))
    return [number for number, order in enumerate(ORDERS) if order[: len(places)] == places]


def opposing_orders(known: Knowledge) -> Array:
    """The chance of each, from the places that the cards seen tend to have in a hand."""
    weights = np.ones(len(ORDERS))
    for card, places in zip(known.seen, _PLACE_BY_TRICK, strict=False):
        weights *= all_hands().places[STRENGTH[card], places]
    return weights / weights.sum()


def _card_to_stay_in(known: Knowledge) -> int:
    """The weakest card that beats the one led, or else the strongest."""
    is_following = len(known.seen) > len(known.played)
    for card in known.held:
        if is_following and STRENGTH[card] > STRENGTH[known.seen[-1]]:
            return card
    return known.held[-1]


def _scaled(chances: Array, change: Array) -> Array:
    return np.clip(chances * (1 + change), LOWEST_CHANCE, HIGHEST_CHANCE)


def _distance_to(marked: Array, size: int) -> Array:
    """For each of `size` states, how far away the nearest marked one is."""
    states = np.arange(size)
    stops = np.concatenate(([-size], np.flatnonzero(np.bincount(marked)), [2 * size]))
    following = stops.searchsorted(states)
    return np.minimum(stops[following] - states, states - stops[following - 1])
