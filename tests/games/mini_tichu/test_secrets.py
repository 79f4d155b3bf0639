"""Hidden cards, hidden suit steps, and resampling."""

import random
from collections import Counter

import pyspiel
import pytest
from scipy import stats

import skull_spiel
from tests.games.mini_tichu.table import dealt, deck, load, then
from tests.support import everything_seen, legal_names, random_states

# Seat 0 holds a straight flush, a spare five and a pair of nines.
FLUSH_HAND = "3c 4c 5c 6c 7c 5d 9c 9d"
OTHER_HAND = "2h 2s 8h 8s Th Js Kh As"
HANDS = f"{FLUSH_HAND} / {OTHER_HAND}"


def test_the_player_picks_a_suit_only_where_a_straight_flush_is_at_stake():
    five, nine = dealt(HANDS, "5"), dealt(HANDS, "9")
    assert five.current_player() == 0
    assert nine.is_chance_node()
    assert legal_names(five) == legal_names(nine) == ["suits c", "suits d"]
    assert "34567 flush" in legal_names(then(five, "suits d, pass"))
    assert "34567 flush" not in legal_names(then(five, "suits c, pass"))


@pytest.mark.parametrize(
    ("play", "cards"),
    [("34567", "3c 4c 5d 6c 7c"), ("34567 flush", "3c 4c 5c 6c 7c"), ("55", "5c 5d")],
)
def test_one_card_set_needs_no_step(play, cards):
    assert dealt(HANDS, play).to_dict()["top"]["cards"] == cards.split()


def test_others_see_nothing_until_the_play_is_finished():
    # The threes are left to chance, and then the fours to the player.
    thinking = dealt(f"3d 3h 3s 4c 4d 4h 5c 6c 7c 8c / {OTHER_HAND} Qh Qs")
    by_chance = then(thinking, "3344")
    by_player = then(by_chance, "suits dh")
    assert (by_chance.is_chance_node(), by_player.current_player()) == (True, 0)
    assert by_player.information_state_string(0).endswith("| choosing:3344 suits:dh")
    for state in (by_chance, by_player):
        assert everything_seen(state, 1) == everything_seen(thinking, 1)
    own_views = [everything_seen(state, 0) for state in (thinking, by_chance, by_player)]
    for first, second, third in zip(*own_views, strict=True):
        assert first != second != third != first
    assert then(by_player, "suits cd").information_state_string(1).endswith("| 0:3344 3d 3h 4c 4d")


def test_others_cannot_tell_who_chose_a_suit_or_whether_there_was_a_choice():
    by_player = dealt(HANDS, "5, suits d")
    by_chance = dealt(HANDS.replace("3c", "3d"), "5, suits d")
    forced = dealt(HANDS.replace("5c", "Qc"), "5")
    views = [everything_seen(state, 1) for state in (by_player, by_chance, forced)]
    assert views[0] == views[1] == views[2]
    assert views[0] != everything_seen(dealt(HANDS, "5, suits c"), 1)


def test_nobody_sees_a_partners_hand_or_the_cards_aside():
    rest, moves = "3c Tc / 4c Kc / 5c Ac", "2, 3, 4, 5, pass"
    first, second = dealt(f"2c 9c / {rest}", moves), dealt(f"2c Td / {rest}", moves)
    for player in range(4):
        for one, other in zip(*(everything_seen(s, player) for s in (first, second)), strict=True):
            assert (one == other) == (player != 0)


def test_a_hand_is_learned_whole():
    game = pyspiel.load_game("tiny_mini_tichu")
    blank = everything_seen(game.new_initial_state(), 0)
    states = list(random_states(game, 0))
    assert all(everything_seen(state, 0) == blank for state in states[: len(deck(game))])
    assert everything_seen(states[len(deck(game))], 0) != blank


def test_without_straight_flushes_suits_are_not_shown_and_the_lowest_go_first():
    first, second = dealt("5d 5s 9c / 6c 7c 8c", "5"), dealt("5c 5h 9s / 6h 7d 8s", "5")
    assert first.to_dict()["top"]["cards"] == ["5d"]
    assert first.information_state_string(0) == "p0 5 5 9 | 0:5"
    for player in range(2):
        assert everything_seen(first, player) == everything_seen(second, player)


def test_resampling_rebuilds_own_steps_and_leaves_out_anothers_unfinished_play():
    thinking = dealt(HANDS, "9, suits d, pass")
    state, sampler = then(thinking, "5"), random.Random(0).random
    own = state.resample_from_infostate(0, sampler)
    assert own.history()[-4:] == state.history()[-4:]
    assert legal_names(own) == ["suits c", "suits d"]
    for _ in range(20):
        guess = state.resample_from_infostate(1, sampler)
        assert (guess.current_player(), guess.to_dict()["unfinished"]) == (0, None)
        assert everything_seen(guess, 1) == everything_seen(thinking, 1)


def deals_that_fit(state, player):
    """By trying every deal, and every history that keeps to the player's information state."""
    known = state.information_state_string(player).split()
    cards = len(deck(state.get_game()))
    deals, waiting = set(), [state.get_game().new_initial_state()]
    while waiting:
        node = waiting.pop()
        heard = node.information_state_string(player).split()
        if heard == known:
            deals.add(tuple(node.history()[:cards]))
        elif heard == known[: len(heard)]:
            waiting += map(node.child, node.legal_actions())
    return deals


@pytest.mark.native
@pytest.mark.parametrize(
    ("size", "deal", "moves", "player", "count"),
    [
        # Ranks only. Giving seat 0 a king and dealing the rest would favour hands of kings.
        ((2, 2, 4, 3), "0 0 1 2 0 1 1 2", "K", 1, 24 * 10),
        ((2, 3, 3, 3), "0 0 1 0 1 2 1 2 2", "Q, K, pass", 0, 9 * 16),
        ((4, 2, 4, 2), "0 1 2 3 0 1 2 3", "K, A, pass", 3, 16 * 63),
        # Suits shown, and seat 0 went through a hidden step.
        ((2, 6, 2, 5), "0 0 0 1 0 1 0 1 1 1 2 2", "9, suits d", 1, 15),
    ],
)
def test_resampling_matches_enumeration(size, deal, moves, player, count):
    game = load(*size)
    state = skull_spiel.replay(game, [*map(int, deal.split()), *moves.split(", ")])
    deals = deals_that_fit(state, player)
    assert len(deals) == count
    sampler = pyspiel.UniformProbabilitySampler(0, 0.0, 1.0)
    drawn = Counter(
        tuple(state.resample_from_infostate(player, sampler).history()[: len(deck(game))])
        for _ in range(100 * len(deals))
    )
    assert drawn.keys() == deals
    # Every whole deal has the same chance.
    assert stats.chisquare(list(drawn.values())).pvalue > 1e-4
