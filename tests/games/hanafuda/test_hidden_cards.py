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
from tests.support import everything_seen, random_states


def deals(state, cards, chance=1.0):
    """Every way to deal so many more cards, with its chance."""
    if cards == 0:
        yield tuple(state.history()), chance
        return
    for card, odds in state.chance_outcomes():
        yield from deals(state.child(card), cards - 1, chance * odds)


def is_valid(table):
    return max(Counter(card // 4 for card in table).values()) <= 2


@pytest.mark.parametrize("size", range(1, 7))
def test_every_valid_table_is_equally_likely(size):
    game = pyspiel.load_game(f"hanafuda(months=ume_hagi_kiri,hand_size=1,table_size={size})")
    deck = [card for card in range(48) if card // 4 in (1, 6, 11)]
    valid = list(filter(is_valid, itertools.combinations(deck, size)))
    found = dict(deals(game.new_initial_state(), size))
    assert found == pytest.approx(dict.fromkeys(valid, 1 / len(valid)))


def test_every_small_deal_is_equally_likely():
    chances = [chance for _, chance in deals(skull_spiel.replay("tiny_hanafuda", []), 4)]
    assert chances == pytest.approx([1 / 840] * 840)


def test_a_full_deal_has_the_chance_that_redealing_gives():
    tables = sum(
        math.comb(12, pairs)
        * 6**pairs
        * math.comb(12 - pairs, 8 - 2 * pairs)
        * 4 ** (8 - 2 * pairs)
        for pairs in range(5)
    )
    assert 1 - tables / math.comb(48, 8) == pytest.approx(0.1402, abs=5e-5)
    rng = random.Random(0)
    for _ in range(200):
        deck = rng.sample(range(48), 24)
        deal = [card for first in (0, 8, 16) for card in sorted(deck[first : first + 8])]
        if not is_valid(deal[:8]):
            with pytest.raises(pyspiel.SpielError, match="Illegal action"):
                skull_spiel.replay("hanafuda", deal)
            continue
        state, chance = skull_spiel.replay("hanafuda", []), 1.0
        for card in deal:
            chance *= dict(state.chance_outcomes())[card]
            state.apply_action(card)
        assert chance * tables * math.comb(40, 8) * math.comb(32, 8) == pytest.approx(1)


def test_only_its_owner_sees_a_hand():
    def views(hidden):
        moves = [
            28,
            40,
            29,
            30,
            *hidden,
            "susuki-plain1 takes susuki-moon",
            32,
            "kiku-cup takes yanagi-poet",
        ]
        game = "hanafuda(hand_size=2,table_size=2)"
        states = [skull_spiel.replay(game, moves[:length]) for length in range(len(moves) + 1)]
        return [[everything_seen(state, player) for state in states] for player in (0, 1)]

    first, second = views([0, 1]), views([20, 47])
    assert first[0] == second[0]
    assert all(a != b for a, b in zip(first[1][-1], second[1][-1], strict=True))


def fitting_deals(state, player, hand_size, table_size):
    """Tries every hand for the opponent, and weighs those with which the same play is legal."""
    history = state.history()
    first = table_size + (1 - player) * hand_size
    deck = set(range(28, 44))
    others = history[:first] + history[first + hand_size : table_size + 2 * hand_size]
    weights = {}
    for hand in itertools.combinations(sorted(deck - set(others)), hand_size):
        moves = (*history[:first], *hand, *history[first + hand_size :])
        other, chance = state.get_game().new_initial_state(), 1.0
        for move in moves:
            if move not in other.legal_actions():
                break
            chance *= dict(other.chance_outcomes())[move] if other.is_chance_node() else 1
            other.apply_action(move)
        else:
            weights[moves] = chance
    return weights


@pytest.mark.native
@pytest.mark.parametrize("ending", ["full", "benchmark"])
def test_resampled_hands_follow_enumeration(ending):
    game = pyspiel.load_game(
        f"hanafuda(months=susuki_kiku_momiji_yanagi,hand_size=3,table_size=2,ending={ending})"
    )
    sampler, narrowed = random.Random(0).random, 0
    for seed in range(12):
        states = [state for state in random_states(game, seed) if not state.is_chance_node()]
        for state, player in zip(states[1::2], itertools.cycle((1, 0, 0, 1))):
            weights = fitting_deals(state, player, hand_size=3, table_size=2)
            draws = 30 * len(weights)
            drawn = Counter(
                tuple(state.resample_from_infostate(player, sampler).history())
                for _ in range(draws)
            )
            assert drawn.keys() == weights.keys()
            expected = [draws * weights[deal] / sum(weights.values()) for deal in drawn]
            if len(drawn) > 1:
                assert stats.chisquare(list(drawn.values()), expected).pvalue > 1e-5
            facts = state.to_dict()
            held = len(facts["players"][1 - player]["hand"])
            narrowed += len(weights) < math.comb(held + len(facts["stock"]), held)
    assert narrowed >= 5, "forced capture must rule out some hands"


@pytest.mark.native
@given(st.integers(1, 8), st.integers(0, 16), st.sampled_from(["full", "benchmark"]), st.integers())
def test_resampling_keeps_every_view(hand_size, table_size, ending, seed):
    parameters = {"hand_size": hand_size, "table_size": table_size, "ending": ending}
    game, sampler = pyspiel.load_game("hanafuda", parameters), random.Random(seed).random
    states = [state for state in random_states(game, seed) if not state.is_chance_node()]
    for state, player in itertools.product(states[::-5], (0, 1)):
        guess = state.resample_from_infostate(player, sampler)
        assert guess.information_state_string(player) == state.information_state_string(player)
        assert guess.observation_tensor(player) == state.observation_tensor(player)
