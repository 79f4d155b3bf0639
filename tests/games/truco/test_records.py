"""Hands that people and other programs played."""

import skull_spiel
from skull_spiel.api.replay import find_action
from skull_spiel.games.truco.counts import envido_count, flor_count, is_flor
from tests.games.truco.table import after, deal, hand_of, load, score
from tests.support import legal_names, recorded

TARGET = 24


def test_every_recorded_hand_replays():
    rows = recorded("truco_hands.jsonl")
    assert len(rows) == 512
    for row in rows:
        score0, score1 = row["score"]
        state = after(row["hands"], score0=score0, score1=score1, flor=row["flor"], max_hands=1)
        awards = []
        for step in row["actions"]:
            seat, name = step.split(":")
            assert state.current_player() == int(seat), row
            facts = state.to_dict()
            state.apply_action(find_action(state, name))
            bet = facts["pending"]
            if bet and "envido" in bet["call"] and name in ("accept", "refuse"):
                winner = int(score(state)[1] > facts["score"][1])
                awards.append([winner, bet["if_accepted" if name == "accept" else "if_refused"]])
                assert score(state)[winner] == min(facts["score"][winner] + awards[0][1], TARGET)
        assert state.is_terminal(), row
        assert score(state) == row["after"], row
        assert awards == ([row["envido"]] if row["envido"] else []), row
        winner, points = row["hand"]
        assert state.to_dict()["hand_value"] == points, row
        assert score(state)[winner] == min(facts["score"][winner] + points, TARGET), row
        if row["id"] is not None:
            tricks = [-1 if team == "tied" else team for team in state.to_dict()["trick_winners"]]
            assert tricks == row["tricks"], row
            hands = map(hand_of, row["hands"])
            counts = [flor_count(hand) if is_flor(hand) else envido_count(hand) for hand in hands]
            assert counts == row["counts"], row


def follow(state, row, mao):
    for seat, name, legal in row["steps"]:
        assert state.current_player() == (seat + mao) % state.num_players(), row
        assert sorted(legal_names(state)) == sorted(legal.split()), row
        state.apply_action(find_action(state, name))
    assert state.is_terminal(), row


def test_every_random_hand_replays_with_the_same_legal_actions():
    rows = recorded("truco_random_hands.jsonl")
    assert len(rows) == 240
    for row in rows:
        (score0, score1), players = row["score"], len(row["hands"])
        state = after(row["hands"], players=players, score0=score0, score1=score1, max_hands=1)
        follow(state, row, mao=0)
        assert score(state) == row["after"], row


def test_the_random_hands_replay_with_player_1_as_mao():
    """Player 0 folds a first hand, which brings player 1's team up to the recorded score."""
    rows = [row for row in recorded("truco_random_hands.jsonl") if row["score"][0] > 0]
    assert len(rows) > 150
    for row in rows:
        (score1, score0), players = row["score"], len(row["hands"])
        game = load(players=players, score0=score0, score1=score1 - 1, max_hands=2)
        first = [[f"{rank}{suit}" for suit in "ebo"] for rank in range(1, players + 1)]
        state = skull_spiel.replay(game, [*deal(first), "fold", *deal(row["hands"])])
        follow(state, row, mao=1)
        assert score(state) == row["after"][::-1], row
