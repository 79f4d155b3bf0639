"""Card removal, against counting the deals one by one."""

import itertools
from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from skull_spiel.algorithms.per_game.truco.public.hands import HandIndex, removal_of


@given(st.lists(st.integers(1, 4), min_size=2, max_size=4).filter(lambda deck: 6 <= sum(deck) <= 9))
def test_two_hands_weigh_as_many_as_the_ways_to_deal_them(deck):
    strengths, deals = np.repeat(range(len(deck)), deck).tolist(), Counter()
    for first in itertools.combinations(range(len(strengths)), 3):
        for second in itertools.combinations(sorted({*range(len(strengths))} - {*first}), 3):
            deals[tuple(tuple(strengths[card] for card in hand) for hand in (first, second))] += 1
    removal = removal_of(tuple(deck), 3)
    hands = list(map(tuple, HandIndex(len(deck), 3).cards[3].tolist()))
    weights = removal.deal_chances() * removal.deals
    assert np.allclose(weights, [[deals[first, second] for second in hands] for first in hands])
    assert removal.deals == deals.total()
