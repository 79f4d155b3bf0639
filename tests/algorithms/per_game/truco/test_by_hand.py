"""The table of what a strategy does with each hand."""

from collections import Counter, defaultdict
from importlib.resources import files

import numpy as np
import pandas as pd
import pyspiel
import pytest

import skull_spiel
from skull_spiel.algorithms.per_game.truco.by_hand import ANSWERS, COLUMNS, ROUNDING
from skull_spiel.games.truco.deck import CARD_NAMES, DECK_SIZE, STRENGTH
from skull_spiel.games.truco.position import TRUCO


def by_walking(policy):
    """By player, strengths dealt and column; and the chance of those strengths, as `dealt`."""
    sums, turns = Counter(), defaultdict(list)

    def hand_of(state, player):
        return player, *sorted(STRENGTH[state.history()[3 * player :][:3]].tolist())

    def face_up(state, reach):
        if state.is_terminal():
            return np.sign(state.returns()[0])
        if state.is_chance_node():
            return [face_up(state.child(card), reach * p) for card, p in state.chance_outcomes()]
        player, chances = state.current_player(), policy.action_probabilities(state)
        cards = [card for card in chances if card < DECK_SIZE]
        winner = (max, min)[player](face_up(state.child(c), reach * chances[c]) for c in cards)
        played, hand, call = state.move_number() - 6, hand_of(state, player), reach * chances[TRUCO]
        if not played:
            sums.update({(hand_of(state, each), "dealt"): reach for each in range(2)})
            for name, strength in zip(("worst", "middle", "best"), hand[1:], strict=True):
                equals = [chances[card] for card in cards if STRENGTH[card] == strength]
                sums[hand, f"leads_{name}"] += reach * np.mean(equals)
        sums[hand, f"calls_{1 + played // 2}"] += call
        lead = reach * (winner * (1 - 2 * player) + ROUNDING)
        turns[state.information_state_string(), hand, 1 + played // 2].append((lead, call))
        answers = policy.action_probabilities(state.child(TRUCO))
        for name, action in ANSWERS.items():
            sums[hand_of(state, 1 - player), name] += call * answers[action]
        return winner

    face_up(policy.game.new_initial_state(), 1.0)
    for (_, hand, trick), lines in turns.items():
        lead, call = np.sum(lines, axis=0)
        sums[hand, f"bluffs_{trick}"] += call * (lead < 0)
    return sums


@pytest.mark.parametrize(
    "deck", ["3e_3b_3o_7b_7c_4c", pytest.param("3e_3b_3o_7b_7c_4c_1e", marks=pytest.mark.slow)]
)
def test_the_table_is_that_of_a_walk_of_the_real_cards(deck):
    game = pyspiel.load_game(f"tiny_truco(deck={deck},top_value=3)")
    policy = skull_spiel.solve(game, "public_cfr", iterations=10).policy
    table, sums = policy.by_hand(), by_walking(policy)
    assert len(table) == sum(name == "dealt" for _, name in sums)
    for row in table.itertuples():
        cards = [CARD_NAMES.index(name) for name in (row.worst, row.middle, row.best)]
        hand = (row.player, *STRENGTH[cards].tolist())
        assert 2 * row.hands / table.hands.sum() == pytest.approx(sums[hand, "dealt"])
        expected = {name: sums[hand, name] / sums[hand, "dealt"] for name in COLUMNS}
        assert {name: getattr(row, name) for name in COLUMNS} == pytest.approx(expected, abs=1e-6)


def test_a_game_without_calls_has_no_table():
    with pytest.raises(ValueError, match="top_value=1 allows none"):
        skull_spiel.solve("tiny_truco(top_value=1)", "public_cfr", iterations=1).policy.by_hand()


def test_the_shipped_table_has_every_hand_and_answers_every_call():
    table = pd.read_csv(files("skull_spiel.algorithms.per_game.truco") / "one_hand.csv")
    first, second = (rows for _, rows in table.groupby("player"))
    assert (len(first), first.hands.sum(), second.hands.sum()) == (502, 9880, 9880)
    for callers, answerers in (first, second), (second, first):
        calls = callers.filter(like="calls_").sum(axis=1) @ callers.hands
        assert calls == pytest.approx(answerers[list(ANSWERS)].sum(axis=1) @ answerers.hands, abs=1)
