import random
import re

import pyspiel
import pytest
from hypothesis import given
from hypothesis import strategies as st

import skull_spiel
from skull_spiel.api.narrate import story_of
from skull_spiel.games.cards.flower_cards import WHOLE_DECK
from skull_spiel.games.core.guide import Reader
from skull_spiel.games.hanafuda import guide as hanafuda
from skull_spiel.games.hanafuda.scoring import score
from skull_spiel.games.koi_koi import yaku
from skull_spiel.games.koi_koi.scoring import total
from tests.games.every_game import TINY
from tests.support import ROOT, random_states

HIDING = [
    *(name for name in TINY if "piskvorky" not in name),
    *("skull_roses", "skull_roses(players=3)", "truco", "truco(players=4)", "mini_tichu"),
    *("mini_tichu(hand_size=6)", "mini_tichu(hand_size=3)", "hanafuda", "koi_koi(rounds=2)"),
    "truco_paulista",
]
ALL = Reader(None, sees_all=True)


def finished(name, seed):
    *_, state = random_states(pyspiel.load_game(name), seed)
    return state


def assert_twins_are_told_alike(name, seeds, states_a_game):
    sampler, truths_differ = random.Random(0).random, False
    for seed in seeds:
        states = [s for s in random_states(pyspiel.load_game(name), seed) if not s.is_chance_node()]
        for state in states[:: -max(1, len(states) // states_a_game)]:
            for player in range(state.num_players()):
                twin = state.resample_from_infostate(player, sampler)
                assert skull_spiel.narrate(twin, player) == skull_spiel.narrate(state, player)
                truths_differ |= skull_spiel.narrate(twin) != skull_spiel.narrate(state)
    assert truths_differ


@pytest.mark.parametrize("name", HIDING)
def test_a_player_is_told_the_same_of_a_resampled_twin(name):
    assert_twins_are_told_alike(name, range(2), 3)


@pytest.mark.slow
@pytest.mark.parametrize("name", HIDING)
def test_twins_are_told_alike_all_through_many_games(name):
    assert_twins_are_told_alike(name, range(2, 10), 12)


@pytest.mark.parametrize(
    "name", ["mini_tichu", "truco", "truco_paulista", "skull_roses", "koi_koi(rounds=1)"]
)
def test_a_step_that_tells_a_player_no_word_tells_them_no_sentence(name):
    """Deals and suit steps would otherwise show in the number of sentences."""
    told = {}
    for state in list(random_states(pyspiel.load_game(name), 1))[:90]:
        sentences = skull_spiel.narrate(state, 1)
        assert told.setdefault(state.information_state_string(1), sentences) == sentences


def test_a_round_of_skull_from_each_side():
    state = skull_spiel.replay("skull_roses", ["rose", "skull", "bid 2", "flip 1", "lose rose"])
    assert skull_spiel.narrate(state, 0) == [
        "You laid a rose.",
        "Player 1 laid a card.",
        "You bid 2.",
        "You turned your own rose.",
        "You turned player 1's skull and lost a card.",
        "The lost card, picked blind, was a rose.",
        "You lost the round, and kept 3 cards.",
        "Round 2 began, with you to start.",
    ]
    other = skull_spiel.narrate(state, 1)
    assert other[:2] == ["Player 0 laid a card.", "You laid a skull."]
    assert other[4:6] == [
        "Player 0 turned your skull and lost a card.",
        "Player 0 lost the round, and kept 3 cards.",
    ]
    assert skull_spiel.narrate(state)[:2] == ["Player 0 laid a rose.", "Player 1 laid a skull."]


def test_a_hand_of_truco_with_an_envido_and_a_tie():
    deal = [f"deal {card}" for card in ("7o", "6o", "3e", "3b", "4c", "5c")]
    moves = ["envido", "accept", "3e", "3b", "truco", "accept", "7o", "4c"]
    assert skull_spiel.narrate(skull_spiel.replay("truco", deal + moves), 0)[2:] == [
        "You called envido: 2 points at stake if accepted, and 1 if refused.",
        "Player 1 accepted the envido.",
        "You had a count of 33.",
        "Player 1 could not beat that.",
        "You won the envido and 2 points.",
        "That made it 2 for you and 0 for player 1.",
        "You played the 3 of swords.",
        "Player 1 played the 3 of clubs.",
        "Trick 1 was tied.",
        "You called truco: 2 points at stake if accepted, and 1 if refused.",
        "Player 1 accepted, so the hand became worth 2.",
        "You played the 7 of coins.",
        "Player 1 played the 4 of cups.",
        "You won trick 2.",
        "After a tie, the first trick that was won takes the hand.",
        "You won the hand and 2 points.",
        "That made it 4 for you and 0 for player 1.",
    ]


def test_a_double_victory_is_explained():
    deal = [f"to {seat}" for seat in (0, 1, 2, 3)]
    state = skull_spiel.replay("mini_tichu(ranks=4,suits=1,hand_size=1)", deal)
    for name in ("J", "pass", "K"):
        state.apply_action(state.string_to_action(name))
    assert skull_spiel.narrate(state, 1)[-3:] == [
        "Team 0 won, 300 points to 0. It was a double victory: both partners were out before "
        "either opponent.",
        "Team 0 scored 300: player 0 went out first = 100; double victory = 200.",
        "Your team scored 0.",
    ]


@pytest.mark.parametrize(
    "name",
    [
        *("mini_tichu", "mini_tichu(players=2)", "tiny_mini_tichu", "tiny_truco"),
        *("truco(payoff=points)", "truco(players=4,payoff=points,max_hands=3)"),
        *("hanafuda(payoff=points)", "koi_koi(payoff=points,rounds=3,points=6)"),
        "truco_paulista(payoff=points)",
    ],
)
def test_the_itemised_points_add_up_to_the_return(name):
    for seed in range(8):
        state = finished(name, seed)
        first, second = story_of(state, ALL).result.points.values()
        assert sum(n for _, n in first) - sum(n for _, n in second) == state.returns()[0]


@pytest.mark.parametrize(
    "name",
    [
        *TINY,
        *("skull_roses(players=3,max_rounds=4)", "truco(players=4)", "mini_tichu", "hanafuda"),
        *("truco(payoff=points,score0=3,max_hands=2)", "hanafuda(payoff=points)"),
        *("koi_koi(rounds=2)", "tic_tac_toe"),
    ],
)
def test_the_result_names_the_winner(name):
    for seed in range(6):
        state = finished(name, seed)
        sentence, won = story_of(state, Reader(0, True)).result.sentence, state.returns()[0]
        is_drawn = bool(re.search("drawn| each", sentence))
        assert (sentence.startswith("you"), is_drawn) == (won > 0, won == 0), sentence


def test_a_sudden_win_in_hanafuda_is_explained():
    game = "hanafuda(months=matsu_sakura_susuki_kiri,hand_size=3,table_size=4)"
    results = (story_of(finished(game, seed), ALL).result for seed in range(60))
    result = next(result for result in results if "on the spot" in result.sentence)
    winner = result.sentence.partition(" won")[0]
    assert result.sentence.endswith("with Shiko.")
    assert ("Shiko (crane, curtain, moon, phoenix)", 600) in result.points[winner]


@given(st.integers(0, WHOLE_DECK), st.integers(0, WHOLE_DECK), st.integers(0, 7))
def test_a_piles_items_add_up_to_its_score(some, others, calls):
    for pile in (some, some | others, WHOLE_DECK & ~(some & others)):
        assert sum(points for _, points in hanafuda.itemised(pile)) == score(pile)
        assert sum(points for _, points in yaku.itemised(pile, calls)) == total(pile, calls)


def test_a_game_without_sentences_gets_its_words():
    skull_spiel.register_game(ROOT / "docs" / "examples" / "kuhn.py")
    state = skull_spiel.replay("example_kuhn", ["deal K", "deal J", "bet", "pass"])
    assert skull_spiel.narrate(state, 1) == ["J", "bet", "pass"]
    assert skull_spiel.narrate(state) == [
        *("Chance: deal K.", "Chance: deal J.", "Player 0: bet.", "Player 1: pass."),
        "Player 0 won, with a return of 1.",
    ]


@pytest.mark.slow
def test_the_manuals_guide_gives_an_outside_game_its_sentences(tmp_path):
    page = (ROOT / "docs" / "looking.md").read_text(encoding="utf-8")
    (guide,) = [code for code in re.findall(r"```python\n(.*?)```", page, re.S) if "Guide(" in code]
    source = (ROOT / "docs" / "examples" / "kuhn.py").read_text(encoding="utf-8")
    source = source.replace("example_kuhn", "told_kuhn").replace(
        "  pieces=", "  guide=GUIDE, pieces="
    )
    (tmp_path / "told_kuhn.py").write_text(source + guide, encoding="utf-8")
    skull_spiel.register_game(tmp_path / "told_kuhn.py")
    state = skull_spiel.replay("told_kuhn", ["deal K", "deal J", "bet"])
    assert skull_spiel.narrate(state, 1) == ["You got the jack.", "Player 0 bet a chip."]
    view = skull_spiel.play("told_kuhn", ["human", "human"]).view
    assert (view["picture"], view["log"]) == ("<pre>The cards are hidden.</pre>", [])
    assert view["rules"] == ["Bet or pass. The higher card takes the pot."]


@pytest.mark.parametrize("name", ["kuhn_poker", "leduc_poker"])
def test_openspiels_games_are_told_without_leaks(name):
    sampler, truths_differ = pyspiel.UniformProbabilitySampler(0, 0.0, 1.0), False
    for seed in range(6):
        for state in filter(
            pyspiel.State.is_player_node, random_states(pyspiel.load_game(name), seed)
        ):
            twin = state.resample_from_infostate(1, sampler)
            assert skull_spiel.narrate(twin, 1) == skull_spiel.narrate(state, 1) != []
            truths_differ |= skull_spiel.narrate(twin) != skull_spiel.narrate(state)
    assert truths_differ


def test_an_open_game_names_every_move_to_a_player():
    state = skull_spiel.replay("tic_tac_toe", [4, 0])
    assert skull_spiel.narrate(state, 1) == ["Player 0: x(1,1).", "You: o(0,0)."]


def test_bad_requests_are_refused():
    with pytest.raises(TypeError, match="takes a state, not a str"):
        skull_spiel.narrate("truco")
    with pytest.raises(ValueError, match="player must be from 0 to 1"):
        skull_spiel.narrate(skull_spiel.replay("truco", []), 2)
    with pytest.raises(ValueError, match="not a sequential game"):
        skull_spiel.narrate(skull_spiel.replay("goofspiel", []))
    with pytest.raises(ValueError, match="do not lead to it"):
        skull_spiel.narrate(
            pyspiel.load_game("chess").new_initial_state("k7/8/8/8/8/8/8/KR6 w - - 0 1")
        )
