"""Counts of hands and of tree nodes, and the values of small games."""

import itertools
from collections import Counter

import pyspiel
import pytest

from skull_spiel.api.replay import find_action
from skull_spiel.games.cards.sets import card_set
from skull_spiel.games.truco.counts import envido_count, flor_count, is_flor
from skull_spiel.games.truco.deck import CARD_NAMES, PIPS, SAME_SUIT, STRENGTH
from tests.games.truco.table import after, load, slow
from tests.support import census, cfr_plus_value

ONE_HAND = {"max_hands": 1, "payoff": "points"}
ONE_CARD = {**ONE_HAND, "cards": 1, "flor": False, "target": 6}
TRICKS_ONLY = {**ONE_HAND, "envido": False, "flor": False, "fold": False}

SIX_CARDS = {**ONE_CARD, "deck": "1e_7e_3e_3b_7c_4c"}
TEN_CARDS = {**ONE_CARD, "deck": "1e_1b_7e_7o_3e_3b_12c_7c_4c_4o"}
WHOLE_LADDER = {**TRICKS_ONLY, "deck": "1e_7o_3e_3b_12c_7c_4c"}
TINY = {**WHOLE_LADDER, "top_value": 2}
FLOR = {**ONE_HAND, "deck": "1e_7e_3e_3b_12c_7c_4c", "fold": False, "top_value": 1, "target": 6}
TEAMS_ENVIDO = {**ONE_CARD, "players": 4, "deck": "1e_3e_3b_7c_4c"}
TEAMS = {**TEAMS_ENVIDO, "envido": False, "target": 24}


@pytest.mark.native
@pytest.mark.parametrize(
    ("parameters", "nodes", "information_states", "uniform_return"),
    [
        (SIX_CARDS, (7, 16_710, 23_370), 10_653, 0.088308),
        slow(TEN_CARDS, (11, 50_130, 70_110), 29_207, 0.083563),
        (TINY, (231, 57_720, 38_660), 34_950, 0.032738),
        slow(WHOLE_LADDER, (231, 426_840, 312_800), 272_705, 0.025980),
        slow(FLOR, (231, 180_556, 97_856), 120_961, 0.162550),
        (TEAMS, (86, 11_040, 14_520), 6_265, -0.235456),
        slow(TEAMS_ENVIDO, (86, 328_920, 435_480), 210_745, -0.165361),
    ],
)
def test_small_games(parameters, nodes, information_states, uniform_return):
    found = census(load(**parameters))
    assert tuple(found.nodes[kind] for kind in ("chance", "decision", "terminal")) == nodes
    assert sum(map(len, found.information_states.values())) == information_states
    assert found.uniform_returns[0] == pytest.approx(uniform_return, abs=1e-6)


def test_tiny_truco_is_one_of_them():
    assert pyspiel.load_game("tiny_truco").get_parameters() == load(**TINY).get_parameters()


@pytest.mark.native
@pytest.mark.parametrize(
    ("parameters", "iterations", "expected", "tolerance"),
    [
        (SIX_CARDS, 30, 0.082850, 2e-2),
        slow(TINY, 300, -0.159524, 2e-4),
        slow(SIX_CARDS, 600, 0.082850, 1e-3),
        slow(TEN_CARDS, 400, 0.135963, 1e-3),
        slow(FLOR, 200, -0.131861, 1e-3),
    ],
)
def test_cfr_plus_reaches_the_value(parameters, iterations, expected, tolerance):
    value, nash_conv = cfr_plus_value(load(**parameters), iterations)
    assert abs(value - expected) < min(tolerance, nash_conv + 1e-6)


def test_kinds_of_hand():
    hands = list(itertools.combinations(range(len(CARD_NAMES)), 3))
    flors = [hand for hand in hands if is_flor(card_set(hand))]
    assert (len(hands), len(flors)) == (9880, 480)
    assert len({tuple(sorted(STRENGTH[list(hand)])) for hand in hands}) == 502
    assert len({tuple(sorted(PIPS[list(hand)])) for hand in flors}) == 64
    assert {flor_count(card_set(hand)) for hand in flors} == set(range(20, 39))
    assert {envido_count(card_set(hand)) for hand in hands} == {*range(8), *range(20, 34)}
    pairs = itertools.combinations(range(len(CARD_NAMES)), 2)
    suited = {(PIPS[low], PIPS[high]) for low, high in pairs if SAME_SUIT[low] == SAME_SUIT[high]}
    assert len(set(map(frozenset, suited))) + 1 == 30


def betting_points(**parameters):
    """Decisions of one hand with the cards erased: (moves, trick winners, cards played, player)."""
    points = set()
    # Player 1's first two cards lose, tie or win against player 0's.
    for first, second in itertools.product(("4b", "6b", "3b"), ("4o", "6o", "3o")):
        order = [["6e", "6c", "5e"], [first, second, "5c"]]
        waiting = [(after(order, max_hands=1, flor=False, **parameters), (), (0, 0))]
        while waiting:
            state, moves, played = waiting.pop()
            if state.is_terminal():
                continue
            player = state.current_player()
            cards = [(order[0][trick], order[1][trick]) for trick in range(min(played))]
            points.add((moves, trick_winners(strengths(cards)), played, player))
            for action in state.legal_actions():
                if action >= len(CARD_NAMES):
                    waiting.append((state.child(action), (*moves, action), played))
                elif action == find_action(state, order[player][played[player]]):
                    now = (played[0] + (player == 0), played[1] + (player == 1))
                    waiting.append((state.child(action), (*moves, "card"), now))
    return points


def strengths(tricks):
    return [[int(STRENGTH[CARD_NAMES.index(card)]) for card in trick] for trick in tricks]


def trick_winners(tricks):
    return tuple((ours > theirs) - (ours < theirs) for ours, theirs in tricks)


@pytest.mark.native
@pytest.mark.parametrize(
    ("parameters", "expected"),
    [({}, 12_632), ({"envido": False}, 601), ({"envido": False, "top_value": 2}, 85)],
)
def test_betting_points_of_a_full_hand(parameters, expected):
    assert len(betting_points(**parameters)) == expected


@pytest.mark.slow
@pytest.mark.native
def test_public_states_and_information_sets_with_equal_cards_merged():
    copies = Counter(STRENGTH.tolist())
    # By trick winners and cards played: the ways to fill in the table, and with a hand of n cards.
    ways = Counter()
    for size in range(6):
        for table in itertools.product(copies, repeat=size):
            left = [count - table.count(strength) for strength, count in copies.items()]
            if min(left) < 0:
                continue
            key = trick_winners(zip(table[::2], table[1::2], strict=False)), size
            one, two, three = (sum(count >= n for count in left) for n in (1, 2, 3))
            hands = (1, one, one * (one - 1) // 2 + two)
            hands += (one * (one - 1) * (one - 2) // 6 + two * (one - 1) + three,)
            for held, count in enumerate(hands):
                ways[*key, held] += count
    for top_value, public, private in ((4, 15_464_519, 174_700_202), (2, 1_708_775, 20_528_350)):
        points = betting_points(envido=False, top_value=top_value)
        keys = [(tricks, sum(played), 3 - played[player]) for _, tricks, played, player in points]
        assert sum(ways[tricks, size, 0] for tricks, size, _ in keys) == public
        assert sum(ways[key] for key in keys) == private
