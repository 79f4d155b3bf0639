import itertools
import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import skull_spiel
from skull_spiel.games.truco.deck import CARD_NAMES
from tests.games.truco.table import deal, load, slow
from tests.support import everything_seen, random_states

pytestmark = pytest.mark.native

DRAWS_A_DEAL = 60


def fitting_deals(state, player, own_seat, deck, first):
    """By brute force: each deal, made at step `first`, that leaves the player knowing the same."""
    players, history = state.num_players(), state.history()
    end = first + 3 * players
    own = tuple(history[first + 3 * own_seat :][:3])

    def deals(seat, left):
        if seat == players:
            yield ()
            return
        for hand in [own] if seat == own_seat else itertools.combinations(sorted(left), 3):
            yield from (hand + rest for rest in deals(seat + 1, left - set(hand)))

    def fits(cards):
        other = state.get_game().new_initial_state()
        for action in (*history[:first], *cards, *history[end:]):
            if action not in other.legal_actions():
                return False
            other.apply_action(action)
        return other.information_state_string(player) == state.information_state_string(player)

    return list(filter(fits, deals(0, set(map(CARD_NAMES.index, deck)) - set(own))))


@pytest.mark.parametrize(
    ("hands", "spare", "moves", "seat", "hand_number"),
    [
        ("7e 6e 4c, 7o 3o 1b", "5o 6o 2b 5b 7c 10c", "envido accept", 0, 0),
        ("5e 2e 4c, 7o 3o 1b", "6o 4o 7b 3b 5c 10o", "envido accept", 0, 1),
        ("5e 2e 4c, 7o 3o 1b", "6o 4o 7b 3c 10b 1o", "envido accept 4c 1b", 1, 0),
        ("7e 6e 4c, 7o 3o 1o", "5o 6o 2b 5b 7b 10c", "4c", 0, 0),
        ("7e 3e 2e, 7o 3o 1o", "5o 6o 2b 5b 7b 10b", "accept", 0, 1),
        ("7e 3e 2e, 7o 3o 1o", "5o 6o 2b 5b 7b 10b", "contra_flor refuse", 1, 0),
        ("1e 2e 4c, 7o 1o 3b, 5e 2b 6c, 7b 2o 3c", "", "envido accept 4c 3b", 0, 0),
        # Dealing seat by seat is far from uniform here.
        ("3e 11b 10b, 10e 11o 12o, 11e 2b 12e, 6o 10o 4e", "", "envido accept", 0, 0),
        slow("1e 2b 4c, 7o 1o 3o, 5e 2e 6e, 7b 2o 3e", "", "refuse", 0, 1),
        slow("1e 2e 4c, 7o 1o 3b, 5e 2b 6c, 7b 2o 3c", "", "envido accept", 0, 1),
        slow("1e 2e 4c, 7o 1o 3b, 5e 2b 6c, 7b 2o 3c", "4b", "envido accept 4c 3b", 3, 1),
        slow("1e 2b 4c, 7o 1o 3o, 5e 2e 6e, 7b 2o 3e", "4o", "refuse", 0, 0),
    ],
)
def test_deals_come_up_equally_often(hands, spare, moves, seat, hand_number):
    """The hand is played twice over, so the first is resampled as an earlier hand."""
    deck, players = f"{hands.replace(',', '')} {spare}".split(), hands.count(",") + 1
    steps = deal(hands) + moves.split()
    state = skull_spiel.replay(load(players=players, deck="_".join(deck)), [*steps, "fold", *steps])
    player, first = (seat + hand_number) % players, hand_number * (len(steps) + 1)
    expected = fitting_deals(state, player, seat, deck, first)
    assert len(expected) > 2

    sampler = random.Random(0).random
    drawn = Counter(
        tuple(state.resample_from_infostate(player, sampler).history()[first:][: 3 * players])
        for _ in range(DRAWS_A_DEAL * len(expected))
    )
    assert drawn.keys() == set(expected)
    assert stats.chisquare(list(drawn.values())).pvalue > 1e-4


@given(
    st.sampled_from([2, 4]),
    st.sampled_from([1, 3]),
    st.integers(12, 40),
    st.booleans(),
    st.integers(),
)
def test_resampling_keeps_every_view(players, cards, deck_size, flor, seed):
    rng = random.Random(seed)
    deck = "_".join(rng.sample(CARD_NAMES[: max(deck_size, 20)], deck_size))
    game = load(players=players, cards=cards, deck=deck, flor=flor)
    states = [state for state in random_states(game, seed) if not state.is_chance_node()]
    for state, player in zip(states[::-15], itertools.cycle(range(players))):
        guess = state.resample_from_infostate(player, rng.random)
        assert everything_seen(guess, player) == everything_seen(state, player)
