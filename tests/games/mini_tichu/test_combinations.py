import itertools

import pyspiel
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skull_spiel.games.cards.sets import card_set
from skull_spiel.games.core import registry
from skull_spiel.games.core.contract import CHANCE
from skull_spiel.games.core.snapshot import Snapshot
from skull_spiel.games.mini_tichu.combinations import KINDS, PASS, combinations
from skull_spiel.games.mini_tichu.deck import CARD_NAMES, card_names
from skull_spiel.games.mini_tichu.parameters import Parameters
from tests.games.mini_tichu.table import RANKS, dealt, load
from tests.support import legal_names, random_states, recorded

PLAYS = combinations(Parameters())


def as_recorded(play):
    """The records count ranks from 2."""
    pair = [play.ranks[-1] + 2] if KINDS[play.kind] == "full_house" else []
    return [KINDS[play.kind], play.rank + 2, play.length, *pair]


RECORDED_FORMS = [as_recorded(play) for play in PLAYS]


def facing(hand, top):
    """Seat 0 to play from a hand of any size. The others hold a card, so the deal goes on."""
    snapshot = Snapshot.after(registry.engine_for(Parameters()))
    fields = snapshot.fields
    fields.to_act = fields.turn = fields.undealt = 0
    fields.hand = [card_set(map(CARD_NAMES.index, hand)), 1, 1, 1]
    fields.top, fields.owner = top, 3
    return snapshot


def card_sets(snapshot):
    """The cards that end on the table, for each way through the suit steps."""
    if snapshot.fields.unfinished == PASS:
        return [tuple(card_names(snapshot.fields.played))]
    actions = snapshot.legal_actions()
    assert len(actions) > 1
    if snapshot.to_act == CHANCE:
        assert snapshot.chance_outcomes() == [(action, 1 / len(actions)) for action in actions]
    return [cards for action in actions for cards in card_sets(snapshot.child(action))]


def test_the_legal_plays_are_those_of_an_independent_engine():
    cases = recorded("tichu_plays.jsonl")
    assert len(cases) == 200
    for case in cases:
        top = RECORDED_FORMS.index(case["beat"]) if case["beat"] else PASS
        snapshot = facing(case["hand"].split(), top)
        legal = snapshot.legal_actions()
        assert legal == [action for action in range(363) if snapshot.is_legal(action)], case
        assert (PASS in legal) == (top != PASS)
        plays = [action for action in legal if action != PASS]
        assert [RECORDED_FORMS[action] for action in plays] == case["plays"], case
        found = [cards for action in plays for cards in card_sets(snapshot.child(action))]
        assert len(found) == len(set(found)) == case["card_sets"], case


def name_of(cards):
    """The action that plays exactly these cards, if any, worked out from the rulebook."""
    ranks = "".join(card[0] for card in cards)
    distinct = "".join(dict.fromkeys(ranks))
    counts = [ranks.count(rank) for rank in distinct]
    if len(distinct) == 1 or counts == [3, 2] or (distinct in RANKS and set(counts) == {2}):
        return ranks
    if counts == [2, 3]:
        return ranks[::-1]
    if len(ranks) >= 5 and ranks in RANKS:
        return ranks + (" flush" if len({card[1] for card in cards}) == 1 else "")
    return None


# Few ranks and mostly clubs, so that straights and flushes overlap.
@given(st.sets(st.integers(0, 27), max_size=5), st.sets(st.integers(0, 6), max_size=2))
def test_suit_steps_reach_every_card_set_once(others, gaps):
    clubs = {4 * rank for rank in range(7) if rank not in gaps}
    hand = [CARD_NAMES[card] for card in sorted(clubs | others)]
    subsets = (
        cards for size in range(1, len(hand) + 1) for cards in itertools.combinations(hand, size)
    )
    expected = [(name_of(cards), cards) for cards in subsets if name_of(cards)]
    lead = facing(hand, PASS)
    found = [
        (PLAYS[action].name, cards)
        for action in lead.legal_actions()
        for cards in card_sets(lead.child(action))
    ]
    assert sorted(found) == sorted(expected)


def test_action_ids():
    game = pyspiel.load_game("mini_tichu")
    names = [game.action_to_string(0, action) for action in range(game.num_distinct_actions())]
    assert len(names) == len(set(names)) == 363
    landmarks = {
        0: "pass",
        1: "2",
        13: "A",
        14: "22",
        25: "KK",
        27: "222",
        40: "2233",
        89: "99TTJJQQKKAA",
        90: "22233",
        132: "55599",
        245: "AAAKK",
        246: "23456",
        290: RANKS,
        291: "2222",
        304: "23456 flush",
        348: f"{RANKS} flush",
        349: "suits c",
        351: "suits cd",
        362: "suits dhs",
    }
    assert {action: names[action] for action in landmarks} == landmarks
    assert game.max_chance_outcomes() == 15
    start, *_, end = random_states(game, 0)
    deal = [start.action_to_string(CHANCE, action) for action in range(5)]
    assert deal == ["to 0", "to 1", "to 2", "to 3", "aside"]
    assert [end.action_to_string(CHANCE, mask) for mask in range(1, 15)] == names[349:]


def test_one_suit_has_no_plain_straight():
    game = load(2, 10, 1, 5)
    names = [game.action_to_string(0, action) for action in range(game.num_distinct_actions())]
    assert "TJQKA flush" in names
    assert "TJQKA" not in names


@pytest.mark.parametrize(
    ("hands", "moves", "answers"),
    [
        # Bombs beat any kind, not only singles.
        ("3c 4d 5c 6c 7c Ac / 2c 2d 2h 2s 9d 9h", "34567", ["2222"]),
        ("Ac Ad Ah As 2c 2d / 3d 4d 5d 6d 7d 9s", "AAAA", ["34567 flush"]),
        ("3c 4c 5c 6c 7c Ac / 3d 4d 5d 6d 7d 8d", "34567 flush", ["45678 flush", "345678 flush"]),
        ("3c 4c 5c 6c 7c 2h / Ac Ad Ah As 2c 2d", "34567 flush", []),
        # Only the triple ranks a full house.
        ("5c 5d 5h Ac Ad 3c / 6c 6d 6h 2c 2d 3d", "555AA", ["66622"]),
        ("5c 5d 5h 3c 3d 7c / 4c 4d 4h Ac Ad 7d", "55533", []),
        # Stairs need adjacent pairs, and an ace is only high.
        ("2c 2d 3c 3d 9c 9d / 5c 5d 7c 7d 8c 8d", "2233", ["7788"]),
        ("2c 3d 4c 5c 6c 9d / Ad 2d 3h 4d 5d Kd", "23456", []),
    ],
)
def test_what_beats_what(hands, moves, answers):
    assert legal_names(dealt(hands, moves)) == ["pass", *answers]
