"""Decomposition, guarantees and evaluation."""

import itertools
from collections import Counter

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from skull_spiel.algorithms.per_game.mini_tichu.evaluation import base_of
from skull_spiel.algorithms.per_game.mini_tichu.study import study_hand
from skull_spiel.games.mini_tichu.combinations import combinations
from skull_spiel.games.mini_tichu.parameters import Parameters
from tests.games.mini_tichu.table import RANKS, SUITS

BASES = {play.name: base_of(play) for play in combinations(Parameters())[1:]}
DECK = [rank + suit for rank in RANKS for suit in SUITS]


def splits(cards, **sizes):
    return {"+".join(parts) for parts in study_hand(cards, **sizes).decompositions}


def test_the_papers_full_house_splits_three_ways_and_adjacent_ranks_add_stairs():
    assert splits("5c 5d 5h 9c 9d") == {"5+55+99", "99+555", "55599"}
    assert splits("5c 5d 5h 6c 6d") == {"5+55+66", "66+555", "55566", "5+5566"}


def test_a_split_has_to_find_suits_for_all_its_parts_at_once():
    # Either straight alone could take the odd seven, but not both.
    found = splits("3c 4c 5c 6c 7c 7d 8c 9c Tc Jc")
    assert {"34567+789TJ flush", "789TJ+34567 flush"} <= found
    assert not {"34567+789TJ", "34567 flush+789TJ flush"} & found


@pytest.mark.parametrize(
    ("cards", "leads", "decompositions", "bases", "value"),
    [
        ("5c 5d 5h 9c 9d", 6, 3, 12.5, 12.5064),
        ("3c 4d 5h 6s 7c 8d", 9, 3, 9.0, 9.0007),
        ("4h 5h 6h 7h 8h 8c Qd Qs", 10, 3, 168.6, 185.3545),
        ("2c 3d 4h 4s 5c 6d 9c 9d 9h Jc Qd Kh As", 15, 5, 32.3, 69.6744),
    ],
)
def test_reference_evaluations(cards, leads, decompositions, bases, value):
    study = study_hand(cards)
    assert (len(study.scores), len(study.decompositions)) == (leads, decompositions)
    assert max(sum(map(BASES.get, parts)) for parts in study.decompositions) == pytest.approx(bases)
    assert study.value == pytest.approx(value, abs=5e-5)


@pytest.mark.parametrize(("played", "rivals"), [("", 6), ("Ac Ad", 1), ("Ac Ad Ah", 0)])
def test_kings_are_trick_winning_once_three_aces_are_gone(played, rivals):
    assert study_hand("Kc Kd", played).rivals["KK"] == rivals


def test_own_cards_and_those_outside_the_deck_are_no_rivals():
    assert study_hand("Kc Kd Ac Ad").rivals["KK"] == 1
    assert study_hand("Kc Kd", players=2, suits=2).rivals == {"K": 2, "KK": 1}


@pytest.mark.parametrize(
    ("cards", "played", "is_winning"),
    [
        ("3c Kc Kd", "", False),
        ("3c Kc Kd", "Ac Ad Ah", True),
        ("3c 2c 2d 2h 2s", "", True),
        ("3c 5d Ac", "", False),
    ],
)
def test_a_winning_hand_has_at_most_one_doubtful_part(cards, played, is_winning):
    assert study_hand(cards, played).is_winning == is_winning


def classify(cards):
    """The kind, rank and name of a sorted card set, or None. It shares no code with the game."""
    ranks = "".join(card[0] for card in cards)
    copies = Counter(ranks)
    counts, is_run = sorted(copies.values()), "".join(copies) in RANKS
    if counts == [2, 3]:
        triple, pair = sorted(copies, key=copies.get, reverse=True)
        return "full house", RANKS.index(triple), triple * 3 + pair * 2
    if len(counts) == 1 or (is_run and set(counts) == {2}):
        return counts[0], RANKS.index(ranks[-1]), ranks
    if is_run and set(counts) == {1} and len(cards) >= 5:
        is_flush = len({card[1] for card in cards}) == 1
        return (
            "flush" if is_flush else "straight",
            RANKS.index(ranks[-1]),
            ranks + " flush" * is_flush,
        )
    return None


def partitions(cards):
    if not cards:
        yield ()
    for size in range(len(cards)):
        for others in itertools.combinations(cards[1:], size):
            if found := classify((cards[0], *others)):
                rest = [card for card in cards[1:] if card not in others]
                yield from ((found[2], *parts) for parts in partitions(rest))


def singles_are_loose(parts):
    singles = "".join(sorted((part for part in parts if len(part) == 1), key=RANKS.index))
    has_run = any(RANKS[low : low + 5] in singles for low in range(len(RANKS) - 4))
    return len(set(singles)) == len(singles) and not has_run


def hands_from(deck, most):
    drawn = st.lists(st.sampled_from(deck), min_size=5, max_size=most, unique=True)
    return drawn.map(lambda cards: sorted(cards, key=DECK.index))


# Two suits of few ranks make straight flushes common.
@given(hands_from(DECK[:24], 10) | hands_from([card for card in DECK[:28] if card[1] in "cd"], 11))
@example([rank + suit for rank in "23456" for suit in "cd"] + ["6h"])
def test_decompositions_match_a_search_of_all_partitions(cards):
    expected = {tuple(sorted(parts)) for parts in partitions(cards) if singles_are_loose(parts)}
    found = study_hand(" ".join(cards)).decompositions
    assert sorted(tuple(sorted(parts)) for parts in found) == sorted(expected)


@given(hands_from(DECK[-28:], 7), st.randoms(use_true_random=False))
@example(["8c", "8d", "9c", "Tc", "Jc", "Qc"], None)
def test_rivals_match_a_count_of_all_unseen_sets(cards, rng):
    others = [card for card in DECK[-28:] if card not in cards]
    unseen = sorted(rng.sample(others, 11), key=DECK.index) if rng else others[-15:]
    played = " ".join(card for card in others if card not in unseen)
    rivals = study_hand(" ".join(cards), played, players=2, ranks=7).rivals
    for size in range(1, len(cards) + 1):
        theirs = list(filter(None, map(classify, itertools.combinations(unseen, size))))
        for kind, rank, name in filter(None, map(classify, itertools.combinations(cards, size))):
            kinds = {kind, "flush"} if kind == "straight" else {kind}
            assert rivals[name] == sum(each in kinds and top > rank for each, top, _ in theirs)


@pytest.mark.parametrize(
    ("cards", "played", "cause"),
    [
        ("5x", "", "'5x' is not a card"),
        ("5c 5c", "", "5c is given twice"),
        ("5c", "5c", "both held and played"),
        ("", "", "1 to 13 cards, not 0"),
        (" ".join(DECK[:14]), "", "1 to 13 cards, not 14"),
    ],
)
def test_bad_hands_are_refused(cards, played, cause):
    with pytest.raises(ValueError, match=cause):
        study_hand(cards, played)
