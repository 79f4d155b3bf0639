from collections import Counter

import pyspiel
import pytest

import skull_spiel
from skull_spiel.games.cards.flower_cards import CARD_NAMES
from skull_spiel.games.cards.sets import card_set
from skull_spiel.games.hanafuda.scoring import score
from tests.support import census, cfr_plus_value, legal_names, random_states, recorded

EMPTY_TABLE = "hanafuda(months=susuki_yanagi,hand_size=2,table_size=0"
FIXED_TABLE = (
    "hanafuda(months=susuki_kiku_yanagi,hand_size=2,"
    "table=susuki-moon_susuki-plain1_kiku-ribbon_yanagi-lightning"
)
TINY = "tiny_hanafuda(players=2"


def slow(*row):
    return pytest.param(*row, marks=pytest.mark.slow)


def move_name(card, taken):
    if taken is None:
        return f"lay {CARD_NAMES[card]}"
    return f"{CARD_NAMES[card]} takes {CARD_NAMES[taken]}"


def replay_record(record, steps, **parameters):
    """Checks who moves, every legal option and every score on the way."""
    game = pyspiel.load_game("hanafuda", {"ending": record["ending"], **parameters})
    deal = [card for cards in (record["table"], *record["hands"]) for card in sorted(cards)]
    state = skull_spiel.replay(game, deal)
    for step in steps:
        if step["from"] == "stock":
            state.apply_action(step["card"])
        assert state.current_player() == step["p"]
        names = legal_names(state)
        assert sorted(names) == sorted(move_name(*option) for option in step["legal"])
        played = names.index(move_name(step["card"], step["take"]))
        state.apply_action(state.legal_actions()[played])
        assert scores(state)[step["p"]] == step["score"]
    assert state.is_terminal()
    return state


def scores(state):
    return [player["score"] for player in state.to_dict()["players"]]


def win_for(lead):
    sign = (lead > 0) - (lead < 0)
    return [sign, -sign]


def test_the_authors_games_replay_to_the_end():
    records = recorded("ame_games.jsonl")
    assert Counter(record["ending"] for record in records) == {"full": 240, "benchmark": 60}
    for record in records:
        state = replay_record(record, record["steps"], instant_win=False, payoff="points")
        lead = record["scores"][0] - record["scores"][1]
        assert scores(state) == record["scores"]
        assert state.returns() == [lead, -lead]
        piles = [player["pile"] for player in state.to_dict()["players"]]
        assert piles == [[CARD_NAMES[card] for card in sorted(pile)] for pile in record["earned"]]
        if record["instant_win"] is None:
            by_default = f"hanafuda(ending={record['ending']})"
            assert skull_spiel.replay(by_default, state.history()).returns() == win_for(lead)


def test_the_authors_games_stop_at_an_instant_win():
    records = [record for record in recorded("ame_games.jsonl") if record["instant_win"]]
    assert len(records) == 16
    for record in records:
        win = record["instant_win"]
        state = replay_record(record, record["steps"][: win["steps"]])
        assert scores(state) == win["scores"]
        assert state.returns()[win["p"]] == 1


@pytest.mark.parametrize(
    ("cards", "points"),
    [
        ([8, 28, 32], 110 + 300),
        ([40, 41, 42, 43], 70 + 50 + 300),
        ([0, 8, 28, 44], 200 + 150 + 600),
        ([2, 6, 14, 18, 22, 34], 60),
        ([2, 6, 14, 18, 22, 34, 42], 70 + 600),
        (range(48), 490 + 12 * 50 + 2900),
    ],
)
def test_cards_months_and_combos_stack(cards, points):
    assert score(card_set(cards)) == points


def test_an_instant_win_counts_even_from_behind():
    """Player 0 gathers seven ribbons while player 1 takes the richer cards."""
    ribbons, prizes = [2, 6, 14, 18, 22, 34, 42], [8, 20, 24, 28, 32, 36]
    # Each is taken by the next card of its month. Player 1 also wins the stock's cards.
    moves = [card + 1 for card in (*ribbons, *prizes, 38)]
    for ribbon, prize, drawn in zip(ribbons, prizes, [44, 46, 4, 12, 16, 10], strict=False):
        moves += [move_name(ribbon + 1, ribbon), drawn, move_name(drawn, None)]
        moves += [move_name(prize + 1, prize), drawn + 1, move_name(drawn + 1, drawn)]
    table = "_".join(CARD_NAMES[card] for card in ribbons + prizes)
    state = skull_spiel.replay(f"hanafuda(hand_size=7,table={table})", [*moves, move_name(43, 42)])
    assert scores(state)[0] < scores(state)[1]
    assert state.returns() == [1, -1]


@pytest.mark.parametrize(
    ("name", "nodes", "terminals", "choices"),
    [
        (TINY, 46_313, 15_516, [138, 874]),
        slow(EMPTY_TABLE, 310_164, 46_896, [340, 3144]),
        slow(FIXED_TABLE, 610_616, 94_936, [3850, 5799]),
    ],
)
def test_reference_sizes(name, nodes, terminals, choices):
    found = census(pyspiel.load_game(f"{name})"))
    assert found.nodes.total() == nodes
    assert found.nodes["terminal"] == terminals
    assert found.states_with_a_choice() == choices


@pytest.mark.native
@pytest.mark.parametrize(
    ("name", "payoff", "value", "uniform_nash_conv"),
    [
        (TINY, "win", 0.336310, 0.104167),
        slow(TINY, "points", 24.384921, 6.705357),
        slow(EMPTY_TABLE, "win", -0.359276, 0.185317),
        slow(EMPTY_TABLE, "points", -156.538492, 55.652778),
        slow(FIXED_TABLE, "win", 0.195238, 0.507572),
        slow(FIXED_TABLE, "points", 17.672194, 100.386965),
    ],
)
def test_reference_values(name, payoff, value, uniform_nash_conv):
    game = pyspiel.load_game(f"{name},payoff={payoff})")
    uniform = pyspiel.UniformRandomPolicy(game)
    assert pyspiel.nash_conv(game, uniform) == pytest.approx(uniform_nash_conv, abs=1e-6)
    found, error = cfr_plus_value(game, 15 if name == TINY else 60)
    assert error < uniform_nash_conv / 100
    assert found == pytest.approx(value, abs=error + 1e-6)


@pytest.mark.slow
@pytest.mark.native
def test_uniform_play_matches_the_reference_rates():
    game, games = pyspiel.load_game("hanafuda"), 100_000
    bots = [pyspiel.make_uniform_random_bot(seat, 10**6 + seat) for seat in range(2)]
    results = Counter()
    for seed in range(games):
        state = game.new_initial_state()
        results[pyspiel.evaluate_bots(state, bots, seed)[0]] += 1
        for player in state.to_dict()["players"]:
            pile = set(player["pile"])
            results["shiko"] += pile >= {CARD_NAMES[card] for card in (0, 8, 28, 44)}
            results["nanatan"] += sum(name.endswith("ribbon") for name in pile) >= 7
    assert results[1] / (results[1] + results[-1]) == pytest.approx(0.483, abs=0.007)
    assert results["shiko"] / games == pytest.approx(0.027, abs=0.003)
    assert results["nanatan"] / games == pytest.approx(0.033, abs=0.003)


@pytest.mark.parametrize(
    "parameters",
    [
        "hand_size=12,table_size=0,instant_win=false",
        "hand_size=6,table_size=24,ending=benchmark,payoff=points",
        "months=yanagi,hand_size=1,table_size=0,ending=benchmark",
        "months=kiri_matsu,hand_size=1,table=kiri-phoenix_matsu-crane,payoff=points",
        "months=matsu_sakura_susuki_kiri,hand_size=2,table_size=8",
    ],
)
def test_odd_games_keep_the_promises(parameters):
    histories = 300 if skull_spiel.backend() == "native" else 60
    report = skull_spiel.check(f"hanafuda({parameters})", histories=histories)
    assert report.ok, report


def test_lists_are_tidied():
    typed = {"months": "Yanagi_susuki", "table": "yanagi-poet_Susuki-moon", "table_size": 1}
    kept = pyspiel.load_game("tiny_hanafuda", typed).get_parameters()
    assert (kept["months"], kept["table"]) == ("susuki_yanagi", "susuki-moon_yanagi-poet")
    assert kept["table_size"] == 2


def test_the_tiny_game_can_have_every_month():
    game = pyspiel.load_game(str(pyspiel.load_game("tiny_hanafuda", {"months": ""})))
    *_, state = random_states(game, 0)
    assert len(state.to_dict()["stock"]) == 48 - 6


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ("months=susuki_june", "months must be one of matsu, .*not 'june'"),
        ("months=7_10", "months must be one of .*not '7'"),
        ("months=ume_ume", "months must not name ume twice"),
        ("months=ume_", "months must be one of .*not ''"),
        ("table=susuki-sun", "table must be one of .*not 'susuki-sun'"),
        ("months=ume_kiku,hand_size=1,table=susuki-moon", "table must be .*not 'susuki-moon'"),
        ("table=kiku-cup_kiku-cup", "table must not name kiku-cup twice"),
        ("table=kiku-cup_kiku-ribbon_kiku-plain1", "table must hold at most 2 .*3 of kiku"),
        ("months=ume_kiku_kiri,hand_size=1,table_size=7", "table_size must be from 0 to 6"),
        ("table_size=-1", "table_size must be from 0 to 24"),
        ("hand_size=0", "hand_size must be from 1 to 12"),
        ("hand_size=11", "hand_size=11 and table_size=8 need 52 cards .*months hold 48"),
        ("ending=early", "ending must be one of full, benchmark"),
        ("payoff=money", "payoff must be one of win, points"),
    ],
)
def test_bad_parameters_are_refused_by_name(parameters, message):
    with pytest.raises(pyspiel.SpielError, match=message):
        pyspiel.load_game(f"hanafuda({parameters})")
