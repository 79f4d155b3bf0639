"""The deal, what players see of it, and the resampler."""

import itertools
import math
import random
from collections import Counter

import pyspiel
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import skull_spiel
from skull_spiel.games.cards.flower_cards import MONTHS
from skull_spiel.games.core import registry
from skull_spiel.games.core.contract import CHANCE
from skull_spiel.games.core.snapshot import Snapshot
from skull_spiel.games.koi_koi.parameters import Parameters
from tests.support import everything_seen, random_states

TO_0, TO_1, TO_TABLE, TO_STOCK = range(48, 52)
STOP = 97
# The smallest game in which a hand can hold a month.
SMALL_DECK, SMALL_HAND = 20, 4


def engine_of(deck, hand):
    months = "_".join(MONTHS[: deck // 4])
    return registry.engine_for(Parameters(months=months, hand_size=hand, table_size=hand))


def is_valid(deal):
    months = [set(deal[first : first + 4]) for first in range(0, len(deal), 4)]
    return all(len(places) > 1 or places == {TO_STOCK} for places in months)


def valid_deals(deck, hand):
    """By inclusion and exclusion over the months that each hand and the table hold whole."""

    def arrangements(*sizes):
        return math.factorial(sum(sizes)) // math.prod(map(math.factorial, sizes))

    return sum(
        (-1) ** sum(whole)
        * arrangements(*whole, deck // 4 - sum(whole))
        * arrangements(*(hand - 4 * months for months in whole), deck - 3 * hand)
        for whole in itertools.product(range(hand // 4 + 1), repeat=3)
    )


def chance_of(snapshot, moves):
    """Zero if they cannot be played."""
    chance = 1.0
    for move in moves:
        if not snapshot.is_legal(move):
            return 0.0
        if snapshot.to_act == CHANCE:
            chance *= dict(snapshot.chance_outcomes())[move]
        snapshot = snapshot.child(move)
    return chance


@pytest.mark.parametrize(("deck", "hand"), [(48, 8), (SMALL_DECK, SMALL_HAND)])
def test_a_deal_has_the_chance_that_redealing_gives(deck, hand):
    start = Snapshot.after(engine_of(deck, hand))
    deal = [TO_0, TO_1, TO_TABLE] * hand + [TO_STOCK] * (deck - 3 * hand)
    rng, deals, verdicts = random.Random(0), valid_deals(deck, hand), set()
    for attempt in range(150):
        rng.shuffle(deal)
        if attempt % 3 == 0:
            # Whole months are rare, so gather one place's cards.
            place, cut = rng.choice(deal), rng.randrange(deck)
            deal.sort(key=place.__eq__)
            deal = deal[cut:] + deal[:cut]
        assert chance_of(start, deal) * deals == pytest.approx(int(is_valid(deal)))
        verdicts.add(is_valid(deal))
    assert verdicts == {True, False}


def test_only_its_owner_sees_a_hand():
    def views(last_month):
        deal = [TO_0, TO_1, TO_TABLE, TO_STOCK] * 7 + [TO_STOCK] * 16 + last_month
        moves = [*deal, "play matsu-crane", "deal susuki-moon", "play ume-plain1"]
        states = [skull_spiel.replay("koi_koi", moves[:length]) for length in range(40, 52)]
        return [[everything_seen(state, player) for state in states] for player in (0, 1)]

    first = views([TO_0, TO_TABLE, TO_1, TO_STOCK])
    second = views([TO_0, TO_TABLE, TO_STOCK, TO_1])
    assert first[0] == second[0]
    assert all(a != b for a, b in zip(first[1][-1], second[1][-1], strict=True))


def fitting_deals(start, moves, opponent):
    """Tries every hand for the opponent in one round, and weighs those that allow the same play."""
    deal, play = moves[:SMALL_DECK], moves[SMALL_DECK:]
    free = [card for card, place in enumerate(deal) if place in (TO_0 + opponent, TO_STOCK)]
    weights = {}
    for hand in itertools.combinations(free, SMALL_HAND):
        places = dict.fromkeys(free, TO_STOCK) | dict.fromkeys(hand, TO_0 + opponent)
        other = (*(places.get(card, place) for card, place in enumerate(deal)), *play)
        if chance := chance_of(start, other):
            weights[other] = chance
    return weights


def test_resampled_hands_follow_enumeration_in_every_round():
    """Player 1 shows only fuji cards, so in neither round can they hold the rest of that month."""
    engine = engine_of(SMALL_DECK, SMALL_HAND)
    places = dict.fromkeys([3, 7, 11, 16], TO_0) | dict.fromkeys([12, 13, 14, 18], TO_1)
    places |= dict.fromkeys([2, 6, 10, 17], TO_TABLE)
    deal = [places.get(card, TO_STOCK) for card in range(SMALL_DECK)]
    # Player 0 takes the three poetry ribbons and stops.
    first_round = [*deal, 3, 0, 12, 1, 7, 4, 13, 5, 11, 8, STOP]
    second_round = [*deal, 3, 0, 12, 1]
    firsts = fitting_deals(Snapshot.after(engine), first_round, opponent=1)
    seconds = fitting_deals(Snapshot.after(engine, first_round), second_round, opponent=1)
    assert (len(firsts), len(seconds)) == (math.comb(5, 2) - 1, math.comb(9, 3) - 1)
    weights = {
        first + second: firsts[first] * seconds[second]
        for first, second in itertools.product(firsts, seconds)
    }

    snapshot, draws = Snapshot.after(engine, first_round + second_round), 20 * len(weights)
    drawn = Counter(tuple(snapshot.resampled_history(0, seed)) for seed in range(draws))
    assert drawn.keys() == weights.keys()
    scale = draws / sum(weights.values())
    expected = [scale * weights[history] for history in drawn]
    assert stats.chisquare(list(drawn.values()), expected).pvalue > 1e-4


@pytest.mark.native
@given(st.integers(1, 8), st.integers(1, 30), st.integers())
def test_resampling_keeps_every_view(rounds, points, seed):
    game = pyspiel.load_game("koi_koi", {"rounds": rounds, "points": points})
    sampler = random.Random(seed).random
    states = [state for state in random_states(game, seed) if not state.is_chance_node()]
    for state, player in zip(states[::-15], itertools.cycle((0, 1))):
        guess = state.resample_from_infostate(player, sampler)
        assert guess.information_state_string(player) == state.information_state_string(player)
        assert guess.observation_string(player) == state.observation_string(player)
