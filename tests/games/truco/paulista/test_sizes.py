"""Counts and values, against a second account of the rules and against outside figures."""

import itertools
import math
from collections import Counter

import numpy as np
import pyspiel
import pytest

import skull_spiel
from skull_spiel.games.truco.paulista.deck import CARD_NAMES, DECK_SIZE, STRENGTH
from tests.games.truco.paulista.table import after
from tests.support import census, cfr_plus_value

TINY = "tiny_truco_paulista"
TINY_HISTORIES, TINY_VALUE = 70_303, -6 / 35
RANKS, SUITS = "4567QJKA23", "oecp"
# In which a hand can be played.
ORDERS = math.factorial(3)


def copies_by_strength(vira):
    strengths = np.delete(STRENGTH[CARD_NAMES.index(vira), :DECK_SIZE], CARD_NAMES.index(vira))
    return tuple(np.unique(strengths, return_counts=True)[1].tolist())


def test_the_ten_ranks_of_vira_give_nine_games():
    decks = {rank: copies_by_strength(rank + "o") for rank in RANKS}
    assert len(set(decks.values())) == 9 and decks["2"] == decks["3"]
    for copies in decks.values():
        assert Counter(copies) == {4: 8, 3: 1, 1: 4}
        triples = itertools.combinations_with_replacement(range(len(copies)), 3)
        hands = np.array([np.bincount(triple, minlength=len(copies)) for triple in triples])
        hands = hands[(hands <= copies).all(axis=1)]
        assert len(hands) == 403
        assert (hands[:, None] + hands <= copies).all(axis=2).sum() == 140_118


def strength(card, vira):
    if RANKS.index(card[0]) == (RANKS.index(vira[0]) + 1) % len(RANKS):
        return len(RANKS) + SUITS.index(card[1])
    return RANKS.index(card[0])


def hand_result(tricks):
    """1 if the mão has won, -1 if the other has, or else 0. Each trick is given likewise."""
    if len(tricks) == 3:
        return tricks[2] or tricks[0] or 1
    return np.sign(sum(tricks)) if len(tricks) == 2 else 0


def walk(hands, tricks=(), player=0, led=None):
    """With no calls: the histories from here, and the mão's return by uniform and by open play."""
    if result := hand_result(tricks):
        return 1, result, result
    children = []
    for place, held in enumerate(hands[player]):
        left = list(hands)
        left[player] = hands[player][:place] + hands[player][place + 1 :]
        for played in (held, -1) if tricks else (held,):
            if led is None:
                children.append(walk(left, tricks, 1 - player, played))
            else:
                trick = np.sign(played - led) * (1 - 2 * player)
                children.append(walk(left, (*tricks, trick), player ^ (played <= led)))
    histories, uniform, best = zip(*children, strict=True)
    return 1 + sum(histories), sum(uniform) / len(uniform), (max, min)[player](best)


def test_the_tiny_game_agrees_with_a_second_account_of_the_rules():
    """With seven cards the vira gives both hands away, so the value is that of open play."""
    game = pyspiel.load_game(TINY)
    deck, walks = game.get_parameters()["deck"].split("_"), []
    for vira in deck:
        rest = [card for card in deck if card != vira]
        for mao in itertools.combinations(rest, 3):
            hands = mao, [card for card in rest if card not in mao]
            walks.append(walk([[strength(card, vira) for card in hand] for hand in hands]))
    histories, uniform, best = np.array(walks).T
    found = census(game)
    assert found.nodes.total() == TINY_HISTORIES == found.nodes["chance"] + histories.sum()
    assert found.uniform_returns[0] == pytest.approx(uniform.mean())
    assert best.mean() == pytest.approx(TINY_VALUE)
    assert sum(map(len, found.information_states.values())) == 24_296


@pytest.mark.slow
@pytest.mark.native
def test_openspiels_cfr_finds_the_tiny_games_value():
    value, nash_conv = cfr_plus_value(pyspiel.load_game(TINY), 100)
    assert abs(value - TINY_VALUE) <= nash_conv < 1e-3


@pytest.mark.slow
@pytest.mark.native
def test_our_solution_of_the_tiny_game_passes_openspiels_measure():
    game = pyspiel.load_game(TINY)
    solution = skull_spiel.solve(game, "cfr_plus", iterations=100)
    theirs = pyspiel.TabularPolicy(solution.policy.to_tabular().to_dict())
    assert pyspiel.exploitability(game, theirs) == pytest.approx(solution.exploitability)
    assert abs(solution.value[0] - TINY_VALUE) <= 2 * solution.exploitability < 1e-3


def over_first(each):
    return each + each.swapaxes(0, 1) + each.swapaxes(0, 2)


def over_second(each):
    return each + each.swapaxes(1, 2)


class Seat:
    """CFR+ for one player of a hand without calls or hiding, by strength.

    The axes are the player's cards in the order of play, and then the opponent's first two.
    Whoever leads a trick has not seen the opponent's card, so their values are pooled over it.
    """

    def __init__(self, payoffs, is_mao):
        self.payoffs, self.is_mao = payoffs, is_mao
        self.leads_second = np.tri(len(payoffs), k=is_mao - 1, dtype=bool)[:, None, None, :, None]
        self.first, self.second = np.zeros(payoffs.shape[:4]), np.zeros(payoffs.shape[:5])

    def strategy(self):
        # Rounding must not let the order of the later cards bear on the first.
        first, second = over_second(self.first) + 1e-30, self.second + 1e-30
        return first / over_first(first), second / over_second(second)

    def reach(self):
        first, second = self.strategy()
        return first[..., None] * second

    def second_values(self, opposing_reach):
        values = np.einsum("abcxyz,xyzab->abcxy", self.payoffs, opposing_reach)
        return np.where(self.leads_second, values.mean(axis=4, keepdims=True), values)

    def first_values(self, later):
        values = later.sum(axis=4)
        return np.where(self.is_mao, values.mean(axis=3, keepdims=True), values)

    def learn(self, opposing_reach):
        (first, second), values = self.strategy(), self.second_values(opposing_reach)
        expected = over_second(second * values)
        self.second = np.maximum(self.second + values - expected, 0)
        values = self.first_values(expected)
        self.first = np.maximum(self.first + values - over_first(first * values), 0)

    def best_value(self, opposing_reach):
        values = self.second_values(opposing_reach)
        values = self.first_values(np.maximum(values, values.swapaxes(1, 2)))
        return np.max([values, values.swapaxes(0, 1), values.swapaxes(0, 2)], axis=0).sum() / ORDERS


def result_by_the_rules(tricks):
    """The mão's return, where each trick goes to the other (0), is tied (1) or is won (2)."""
    theirs = "6o", "Jo", "2o"
    mine = [
        RANKS[RANKS.index(card[0]) + won - 1] + "e"
        for card, won in zip(theirs, tricks, strict=True)
    ]
    state = after("", f"{' '.join(mine)}, {' '.join(theirs)}, 3c", score0=11, score1=11)
    cards = [iter(mine), iter(theirs)]
    while not state.is_terminal():
        state.apply_action(state.string_to_action(next(cards[state.current_player()])))
    return state.returns()[0]


@pytest.mark.slow
def test_the_mao_de_ferro_has_the_value_that_truco_solver_found():
    """It gives 0.1080 for the player who is not the mão, when the vira is a 4."""
    copies = np.array(copies_by_strength("4o"))
    cards = np.ix_(*[range(len(copies))] * 6)
    deals = math.prod(
        np.maximum(copies[card] - sum(card == earlier for earlier in cards[:place]), 0)
        for place, card in enumerate(cards)
    )
    results = np.reshape([*map(result_by_the_rules, np.ndindex(3, 3, 3))], (3, 3, 3))
    tricks = tuple(np.sign(cards[trick] - cards[trick + 3]) + 1 for trick in range(3))
    payoffs = results[tricks] * deals / deals.sum() * ORDERS**2
    mao, other = Seat(payoffs, True), Seat(-payoffs.transpose(3, 4, 5, 0, 1, 2), False)

    iterations, sums = range(1, 201), [0, 0]
    for weight in iterations:
        mao.learn(other.reach())
        sums[0] += weight * mao.reach()
        other.learn(mao.reach())
        sums[1] += weight * other.reach()
    low = -mao.best_value(sums[1] / sum(iterations))
    high = other.best_value(sums[0] / sum(iterations))
    assert 0.1080 - 1e-4 < low <= high < 0.1080 + 1e-4
