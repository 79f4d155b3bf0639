import hashlib
import importlib.metadata
import json
from collections import Counter
from pathlib import Path

import numpy as np
import pyspiel
import pytest
from hypothesis import given
from hypothesis import strategies as st

import skull_spiel
from skull_spiel.algorithms.bots.network import FILES
from skull_spiel.display.interactive_game import InteractiveGame
from skull_spiel.display.screen import Screen
from tests.games.koi_koi.test_rules import replay_round
from tests.games.truco.table import after
from tests.support import ROOT, random_states, recorded, run

LINE = '{"game": "skull_roses", "actions": ["rose", "skull", "bid 2", "flip 1"]}'
THREE = "skull_roses(players=3)"


def histories_in(path):
    return [record.state.history() for record in skull_spiel.read_games(path)]


def finished(name, seed=0):
    return list(random_states(pyspiel.load_game(name), seed))[-1]


@pytest.mark.parametrize(("name", "bot"), [("hanafuda", "network"), ("kuhn_poker", "random")])
def test_a_match_records_the_games_that_it_scored(name, bot):
    bots = {"mine": bot, "theirs": "random"}
    result = skull_spiel.match(name, bots, games=60, rows=True, record="games.jsonl")
    records = list(skull_spiel.read_games("games.jsonl"))
    won = [each.state.returns()[each.players.index("mine")] for each in records]
    assert won == result.rows["return"].tolist()
    assert result == skull_spiel.match(name, bots, games=60)


@pytest.mark.slow
def test_the_file_is_the_same_on_any_number_of_workers():
    for workers in 1, 2:
        bots = {"first": "network", "second": "random", "third": "random"}
        skull_spiel.tournament(
            "truco", bots, games=2200, workers=workers, record=f"{workers}.jsonl"
        )
    assert Path("1.jsonl").read_bytes() == Path("2.jsonl").read_bytes()
    assert len(histories_in("1.jsonl")) == 6600


def test_a_failed_match_leaves_the_old_file():
    skull_spiel.match("kuhn_poker", ["random"] * 2, games=2, record="games.jsonl")
    before = Path("games.jsonl").read_text()
    with pytest.raises(ValueError, match="games must be"):
        skull_spiel.match("kuhn_poker", ["random"] * 2, games=0, record="games.jsonl")
    with pytest.raises(ValueError, match="2 names"):
        skull_spiel.write_games("games.jsonl", [finished("kuhn_poker")], ["one"])
    assert Path("games.jsonl").read_text() == before


@given(
    st.sampled_from(["truco", "mini_tichu", "leduc_poker"]),
    st.integers(0, 99),
    st.text(),
    st.data(),
)
def test_any_state_and_name_come_back(tmp_path_factory, name, seed, text, data):
    state = data.draw(st.sampled_from(list(random_states(pyspiel.load_game(name), seed))))
    path, players = tmp_path_factory.getbasetemp() / "any.jsonl", [text] * state.num_players()
    skull_spiel.write_games(path, [state], players)
    (record,) = skull_spiel.read_games(path)
    assert (str(record.state), record.players) == (str(state), players)


def test_the_stored_file_still_opens():
    records = list(skull_spiel.read_games(ROOT / "tests" / "fixtures" / "games_v1.jsonl"))
    assert [each.players for each in records] == [["network", "random"], ["random", "network"]]
    assert all(each.state.is_terminal() for each in records)


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeff{LINE}",
        f"\r\n{LINE}\r\n\r\n",
        f" \r{LINE}\r",
        LINE.upper(),
        LINE.replace("bid 2", "Bid2"),
    ],
)
def test_a_file_as_people_save_it(text):
    Path("games.jsonl").write_bytes(text.encode())
    assert histories_in("games.jsonl") == [skull_spiel.replay(**json.loads(LINE)).history()]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (
            LINE.replace("bid 2", "bid 3"),
            "Step 3: Illegal action 'bid 3'; the legal actions are .*bid 2",
        ),
        ('{"game": "skull_roses", "actions": [0, 99]}', "Step 2: Illegal action 99; .* 0 .rose"),
        ('{"game": "skull_roses", "actions": [-1]}', "Step 1: Illegal action -1"),
        ('{"game": "skull_roses", "actions": [99999999999999999999]}', "Step 1: Illegal action 9"),
        (
            '{"game": "kuhn_poker", "actions": [0, 0]}',
            "Step 2: Illegal action 0; the legal actions are 1",
        ),
        ('{"game": "skull_roses", "actions": [true]}', "true or false"),
        ('{"game": "skul_roses", "actions": []}', "skull_roses"),
        ('{"game": "skull_roses"}', "one object"),
        (LINE[:-3], "not JSON"),
        (LINE[:-1] + ', "version": 2}', "version is 2"),
        (LINE[:-1] + ', "rules_version": 7}', "version 7"),
        (LINE[:-1] + ', "returns": [1, -1]}', "its actions lead to"),
        (LINE[:-1] + ', "players": "ab"}', "2 names"),
    ],
)
def test_a_bad_line_is_named(line, message):
    Path("games.jsonl").write_text(f"{LINE}\n\n{line}")
    records = skull_spiel.read_games("games.jsonl")
    assert next(records).players is None
    with pytest.raises(ValueError, match=f"games.jsonl, line 3: .*{message}"):
        next(records)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "latin-1"])
def test_another_encoding_is_named(encoding):
    Path("games.jsonl").write_bytes((LINE[:-1] + ', "players": ["João", "b"]}').encode(encoding))
    with pytest.raises(ValueError, match="line 1: it is not UTF-8"):
        histories_in("games.jsonl")


def test_after_a_kill_every_whole_line_is_read():
    skull_spiel.write_games("games.jsonl", [finished("kuhn_poker", seed) for seed in range(2)])
    whole, text = histories_in("games.jsonl"), Path("games.jsonl").read_text()
    for length in range(text.index("\n") + 2, len(text) - 1):
        Path("cut.jsonl").write_text(text[:length])
        with pytest.warns(RuntimeWarning, match="line 2 was cut short"):
            assert histories_in("cut.jsonl") == whole[:1]


def assert_rows_are_openspiels(states, view):
    data, row = skull_spiel.dataset(states, view, sparse=True), 0
    for number, state in enumerate(states):
        line = state.get_game().new_initial_state()
        for action in state.history():
            if line.is_player_node():
                assert np.array_equal(
                    data.observation[[row]].toarray()[0], getattr(line, f"{view}_tensor")()
                )
                assert data.legal_action_mask[row].tolist() == line.legal_actions_mask()
                facts = (
                    data.action[row],
                    data.current_player[row],
                    data.game[row],
                    *data.returns[row],
                )
                assert facts == (action, line.current_player(), number, *state.returns())
                row += 1
            line.apply_action(action)
    assert len(data) == row > 0


@pytest.mark.parametrize("view", ["observation", "information_state"])
@pytest.mark.parametrize("name", ["leduc_poker", THREE])
def test_a_dataset_has_openspiels_tensors(name, view):
    assert_rows_are_openspiels([finished(name, seed) for seed in range(3)], view)


def test_a_datasets_limits(monkeypatch):
    assert np.isnan(skull_spiel.dataset(skull_spiel.replay("skull_roses", ["rose"])).returns).all()
    with pytest.raises(
        ValueError, match="game 1 is of truco, whose tensors are not those of hanafuda"
    ):
        skull_spiel.dataset([finished("hanafuda"), finished("truco")])
    with pytest.raises(ValueError, match="no games"):
        skull_spiel.dataset([])
    monkeypatch.setattr("skull_spiel.system.memory.budget", lambda: 100_000)
    with pytest.raises(ValueError, match="sparse=True"):
        skull_spiel.dataset([finished("truco")] * 10)


def truco_hands(**parameters):
    for row in recorded("truco_hands.jsonl"):
        moves = " ".join(step.split(":")[1] for step in row["actions"])
        score = dict(zip(("score0", "score1"), row["score"], strict=True))
        if row["flor"]:
            yield after(row["hands"], moves, **score, **parameters)


def koi_koi_match():
    match, state = recorded("koikoi_matches.jsonl")[0], skull_spiel.replay("koi_koi", [])
    for record in match["rounds"]:
        replay_round(state, record, (1, 0) if match["rounds"][0]["dealer"] else (0, 1), Counter())
    return state


def test_the_recorded_games_as_a_dataset():
    hands = [hand for hand, _ in zip(truco_hands(max_hands=1), range(30), strict=False)]
    assert_rows_are_openspiels(hands, "observation")
    assert_rows_are_openspiels([koi_koi_match()], "observation")


@pytest.mark.slow
def test_the_recorded_games_are_reviewed():
    hands = [hand for hand, _ in zip(truco_hands(), range(20), strict=False)]
    for state in [*hands, koi_koi_match()]:
        table = skull_spiel.review(state, player=0, simulations=60).table
        own = [n for n, move in enumerate(state.full_history()) if move.player == 0]
        assert list(table.index) == own
        assert ((table.loss_low <= table.loss) & (table.loss <= table.loss_high)).all()
        assert ((table.loss > 0) == (table.best != table.action)).all()


def test_a_review_finds_a_blunder_and_its_size():
    """Folding the king loses 1, where calling wins 2."""
    found = skull_spiel.review(skull_spiel.replay("kuhn_poker", [0, 2, "Bet", "Pass"]), player=1)
    (row,) = found.table.itertuples()
    assert (row.Index, row.action, row.best, row.loss) == (3, "Pass", "Bet", pytest.approx(3))
    assert "1 of 1 decisions lost clearly" in str(found)


@pytest.mark.slow
def test_a_review_by_search_finds_a_missed_block():
    game = pyspiel.load_game("tiny_piskvorky(surface=plane)")
    table = skull_spiel.review(skull_spiel.replay(game, [0, 4, 1, 8, 2])).table
    assert table.loss.tolist() == [0, 0, 0, 1, 0]


def test_noise_alone_is_no_loss():
    """Every first move is as good as another, and chance then decides."""
    lines = ['EFG 2 R "" { "0" "1" } ""', 'p "" 1 1 "" { "a" "b" "c" "d" "e" "f" } 0']
    for n in range(6):
        sides = ['t "" 1 "" { 1, -1 }', 't "" 2 "" { -1, 1 }']
        lines += [f'c "" {n + 1} "" {{ "h" 0.5 "t" 0.5 }} 0', *(sides[::-1] if n % 2 else sides)]
    state = pyspiel.load_efg_game("\n".join(lines)).new_initial_state().child(0)
    losses = [
        skull_spiel.review(state, simulations=40, seed=seed).table.loss[0] for seed in range(60)
    ]
    assert np.count_nonzero(losses) <= 2


def test_play_steps_through_a_record_and_plays_on_from_a_state():
    state = finished("skull_roses")
    screen = Screen(InteractiveGame(skull_spiel.GameRecord(state, ["ann", "bo"]), None, 0, None))
    view = screen.view()
    assert (view["frame"], view["moves"], view["wait"]) == (0, [], None) and "0: ann" in view[
        "seats"
    ]
    screen.handle({"do": "show", "value": view["last"], "position": view["position"]})
    assert "(bo)" in screen.view()["seats"] and screen.playing.state.history() == state.history()
    begun = InteractiveGame(skull_spiel.replay("skull_roses", ["skull"]), "random", 0, 0)
    assert begun.state.history()[0] == 1 and Screen(begun).view()["moves"]


def test_a_mixed_table_rotates_its_bots_and_scores_each():
    bots = {"net": "network", "first": "random", "second": "random"}
    result = skull_spiel.match(THREE, bots, games=90, record="games.jsonl")
    records = list(skull_spiel.read_games("games.jsonl"))
    names = records[0].players
    rotations = [names, names[2:] + names[:2], names[1:] + names[:1]]
    assert [each.players for each in records[:3]] == rotations
    assert len({tuple(each.players) for each in records}) == 6
    for name, row in result.by_bot.iterrows():
        won = [each.state.returns()[each.players.index(name)] for each in records]
        assert (row.mean_return, row.wins) == (pytest.approx(np.mean(won)), won.count(1))
    assert result.mean_return.mean == result.by_bot.mean_return["net"] and "second" in str(result)
    result.to_csv("table.csv")
    assert len(Path("table.csv").read_text().splitlines()) == 4
    with pytest.raises(ValueError, match="or 3 for a mixed table"):
        skull_spiel.match(THREE, ["random"] * 4)


def test_a_bot_at_a_mixed_table_has_its_teams_returns_with_every_partner():
    bots = dict.fromkeys("abcd", "random")
    table = skull_spiel.match(
        "mini_tichu(hand_size=3)", bots, games=80, record="games.jsonl"
    ).by_bot
    records = list(skull_spiel.read_games("games.jsonl"))
    assert {each.players[each.players.index("a") - 2] for each in records} == set("bcd")
    won = [[each.state.returns()[each.players.index(name)] for each in records] for name in bots]
    assert table.mean_return.tolist() == pytest.approx(np.mean(won, axis=1))


@pytest.mark.slow
def test_the_json_names_what_a_result_rests_on():
    skull_spiel.solve("truco(score0=5)", iterations=1).save("mine.npz")
    result = skull_spiel.match("truco(score0=5)", ["policy(path=mine.npz)", "network"], games=2)
    result.to_json("match.json")
    facts = json.loads(Path("match.json").read_text())
    assert (facts["package_version"], facts["rules_version"]) == (
        importlib.metadata.version("skull_spiel"),
        1,
    )
    assert facts["policy_files"] == [
        {"file": path.name, "sha256": hashlib.sha256(path.read_bytes()).hexdigest()}
        for path in (Path("mine.npz"), FILES["truco"])
    ]


@pytest.mark.slow
def test_the_commands():
    command = "-m", "skull_spiel"
    table = "match", THREE, "network", "random", "random", "--mixed", "--games=3"
    assert "3 games" in run(*command, *table, "--record=games.jsonl").stdout
    review = *command, "review", "games.jsonl", "--simulations=20", "--player=0"
    assert run(*review).stdout.count("decisions lost clearly") == 3
    assert len(json.loads(run(*review, "--number=2", "--json").stdout)) == 1
    assert "has 3 games" in run(*review, "--number=4", status=2).stderr
    assert "Returns: player 0 (network)" in run(*command, "play", "games.jsonl").stdout


def test_a_searchs_guess_is_no_clear_loss():
    found = skull_spiel.review(
        skull_spiel.replay("piskvorky", ["h8", "a1", "h9", "a3"]), simulations=20
    )
    assert set(found.table.verdict) == {"unjudged"} and not found.table.loss.any()
    assert "0 of 4 decisions lost clearly, and 4 could not be judged" in " ".join(
        str(found).split()
    )


def test_a_review_is_in_words_and_opens_the_widget_at_its_costliest_move():
    state = skull_spiel.replay(
        "tiny_piskvorky(surface=plane)", ["b2", "a2", "a1", "c3", "a3", "c1", "c2", "b3", "b1"]
    )
    found = skull_spiel.review(state)
    worst = found.table.loss.idxmax()
    assert found.table.verdict[worst] == "lost" and f"Move {worst}: player" in str(found)
    screen = skull_spiel.play(found)._screen
    screen.handle({"do": "hint", "position": screen.view()["position"]})
    assert screen.view()["move"] == worst and found.table.better[worst] in str(
        screen.view()["hint"]["rows"]
    )
