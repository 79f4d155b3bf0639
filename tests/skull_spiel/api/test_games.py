"""A game from outside has all that ours have. Each test's copy of it lies outside the checkout."""

import importlib.util
import json
import pickle
import sys
from pathlib import Path

import pyspiel
import pytest
from open_spiel.python.algorithms import minimax
from open_spiel.python.algorithms.expected_game_score import policy_value

import skull_spiel
from skull_spiel.algorithms.game_access.traversal import walk
from tests.support import ROOT, mostly_slow, run, run_code

KUHN = (ROOT / "docs/examples/kuhn.py").read_text()
SHOWDOWN = ["deal K", "deal J", "pass", "pass"]


@pytest.fixture(autouse=True)
def forget_the_copy(monkeypatch, work_in_a_scratch_folder):
    monkeypatch.setattr(sys, "path", [str(Path.cwd()), *sys.path])
    sys.modules.pop("kuhn", None)
    yield
    sys.modules.pop("kuhn", None)


def write(old="", new=""):
    assert old in KUHN
    Path("kuhn.py").write_text(KUHN.replace(old, new))
    return "kuhn.py"


def test_the_example_is_openspiels_kuhn_poker():
    assert skull_spiel.register_game(write()) == ["example_kuhn"]
    ours, theirs = map(pyspiel.load_game, ("example_kuhn", "kuhn_poker"))
    strings = set()
    for mine, other in zip(*(walk(g.new_initial_state()) for g in (ours, theirs)), strict=True):
        for fact in ("history", "current_player", "legal_actions", "returns"):
            assert getattr(mine, fact)() == getattr(other, fact)()
        if mine.is_chance_node():
            assert mine.chance_outcomes() == other.chance_outcomes()
        elif mine.is_player_node():
            strings.add((mine.information_state_string(), other.information_state_string()))
    assert [len(set(each)) for each in (strings, *zip(*strings, strict=True))] == [12, 12, 12]
    policy = skull_spiel.solve(ours, iterations=1000).policy
    assert skull_spiel.exploitability(ours, policy) < 1e-4
    assert policy_value(ours.new_initial_state(), [policy] * 2)[0] == pytest.approx(
        -1 / 18, abs=2e-4
    )
    report = skull_spiel.check(ours)
    assert (report.faults, report.not_offered, report.whole_tree) == ((), (), True)


def test_it_is_drawn_and_searched_without_writing_either():
    write()
    skull_spiel.register_game("kuhn")
    state = skull_spiel.replay("example_kuhn", ["deal K", "deal J", "bet"])
    picture = skull_spiel.render(state, 1)
    assert picture.text == "p1 J bet"
    assert picture.svg.startswith("<svg") and "p1 J bet" in picture.svg
    bot = skull_spiel.make_bot("ismcts(simulations=300)", state.get_game(), 1)
    assert state.action_to_string(bot.step(state)) == "pass"


@pytest.mark.parametrize("backend", ["native", pytest.param("python", marks=pytest.mark.slow)])
def test_another_process_opens_its_pickles_and_compiles_nothing(backend):
    skull_spiel.register_game(write())
    state = skull_spiel.replay("example_kuhn", SHOWDOWN)
    Path("saved").write_bytes(pickle.dumps((state, state.get_game())))
    code = "import pickle; s, game = pickle.load(open('saved', 'rb')); print(game, s.returns())"
    done = run_code(code, SKULL_SPIEL_BACKEND=backend)
    assert done.stdout == "example_kuhn(players=2) [1.0, -1.0]\n"
    assert "compiling kuhn" not in done.stderr


def test_registering_again_sees_an_edit_and_old_games_keep_their_rules():
    skull_spiel.register_game(write())
    old = skull_spiel.replay("example_kuhn", SHOWDOWN)
    skull_spiel.register_game(write("ANTE = 1", "ANTE = 2"))
    assert skull_spiel.replay("example_kuhn", SHOWDOWN).returns() == [2, -2]
    assert skull_spiel.replay(old.get_game(), SHOWDOWN).returns() == [1, -1]
    assert "stakes [1, 1]" in str(old)
    skull_spiel.register_game(write())
    assert skull_spiel.replay("example_kuhn", SHOWDOWN).returns() == [1, -1]


@pytest.mark.slow
def test_a_notebook_sees_a_changed_constant_and_its_workers_do_too():
    cells = """
import pickle, sys, multiprocessing, skull_spiel
from loky import get_reusable_executor
for ANTE in (1, 2):
    skull_spiel.register_game(__name__)
    state = skull_spiel.replay("example_kuhn", ["deal K", "deal J", "pass", "pass"])
    worker = get_reusable_executor(1)
    sent = worker.submit(lambda saved: pickle.loads(saved).returns(), pickle.dumps(state))
    print(state.returns(), sent.result())
"""
    expected = "[1.0, -1.0] [1.0, -1.0]\n[2.0, -2.0] [2.0, -2.0]\n"
    assert run("-c", KUHN + cells).stdout == expected


def test_a_module_outside_sys_modules_registers():
    spec = importlib.util.spec_from_file_location("unlisted", write())
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    skull_spiel.register_game(module)
    assert skull_spiel.replay("example_kuhn", SHOWDOWN).returns() == [1, -1]


def test_the_command_imports_a_game_and_a_bot():
    Path("bots.py").write_text(
        "import pyspiel, skull_spiel\n"
        "skull_spiel.register_bot('mine', lambda game, player, seed: "
        "pyspiel.make_uniform_random_bot(player, seed))"
    )
    done = run(
        "-I", "-c", COMMAND, str(ROOT), "--import", write(), "list", "--import=bots", "--json"
    )
    listed = json.loads(done.stdout)
    assert listed["games"][-1]["name"] == "example_kuhn"
    assert listed["bots"][-1]["name"] == "mine"
    Path("bots.py").write_text("\n1 / 0")
    failed = run("-m", "skull_spiel", "list", "--import", "bots", status=2).stderr
    assert "cannot import bots: ZeroDivisionError" in failed and "bots.py, line 2" in failed


# As the installed command runs: without the current folder on the path.
COMMAND = (
    "import sys; sys.path.insert(0, sys.argv.pop(1)); from skull_spiel.cli import main; main()"
)


@pytest.mark.slow
def test_a_match_on_workers_is_the_match_on_one_core():
    skull_spiel.register_game(write())
    alone, shared = (
        skull_spiel.match(
            "example_kuhn", ["ismcts(simulations=20)", "random"], games=40, workers=count
        )
        for count in (1, 2)
    )
    assert (alone.games, alone.mean_return) == (40, shared.mean_return)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"example_kuhn"', '"kuhn_poker"', "belongs to a game"),
        ('"example_kuhn"', '"tiny_truco"', "belongs to a game"),
        ('"example_kuhn"', '"My game"', "small letter"),
        ("frozen=True", "", "frozen dataclass"),
        ("players: int = PLAYERS", "players: int = 2\n    rake: float = 0.5", "rake=0.5"),
        ("def define", "def make", "needs LISTINGS.*define"),
    ],
)
def test_what_cannot_be_registered_is_refused(old, new, message):
    with pytest.raises((ValueError, TypeError), match=message):
        skull_spiel.register_game(write(old, new))
    assert pyspiel.load_game("kuhn_poker").get_type().long_name == "Kuhn Poker"


def test_a_definition_past_the_limits_is_refused_at_load():
    skull_spiel.register_game(write("action_names=ACTION_NAMES", "action_names=['a'] * 2000"))
    with pytest.raises(pyspiel.SpielError, match=r"example_kuhn: .*1024, not 2000"):
        pyspiel.load_game("example_kuhn")


def test_too_many_options_raise_in_openspiel_and_in_our_kernels():
    flood = "for _ in range(2000):\n        offer(options, BET)"
    skull_spiel.register_game(write("offer(options, BET)", flood))
    state = skull_spiel.replay("example_kuhn", SHOWDOWN[:2])
    for call in (state.legal_actions, lambda: skull_spiel.solve("example_kuhn", iterations=1)):
        with pytest.raises(RuntimeError, match=r"at most 1024 options\n.*kuhn.py.*\n +offer"):
            call()


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["native", pytest.param("python", marks=pytest.mark.slow)])
def test_both_backends_name_the_line_that_fails(backend):
    wrong = "position.stakes[player + 1] += action == BET"
    write("position.stakes[player] += action == BET", wrong)
    code = f"import skull_spiel as s; s.register_game('kuhn'); s.replay('example_kuhn', {SHOWDOWN})"
    errors = run_code(code, status=1, SKULL_SPIEL_BACKEND=backend).stderr
    line = Path("kuhn.py").read_text().splitlines().index(f"    {wrong}") + 1
    assert "failed with IndexError: index is out of bounds" in errors
    assert f'kuhn.py", line {line}, in apply\n    {wrong}' in errors


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("own(position.cards, player, NO_CARD)", "own(position.cards, player, position.cards[0])"),
        ("only(player), HOLDS", "only(player) | only(14), HOLDS"),
    ],
    ids=["tensor", "words"],
)
def test_check_catches_a_leak_to_the_public(old, new):
    skull_spiel.register_game(write(old, new))
    faults = skull_spiel.check("example_kuhn").faults
    assert any(fault.promise == 7 and "does not know" in fault.message for fault in faults)


@pytest.mark.parametrize("bot", ["minimax", "alpha_beta", "negascout", "scout", "proof_number"])
def test_the_searches_take_a_player_who_moves_twice_running(bot):
    skull_spiel.register_game("tests.skull_spiel.api.take_away")
    for margins in (False, True):
        game = pyspiel.load_game("take_away", {"margins": margins})
        for state in walk(game.new_initial_state()):
            if state.is_terminal():
                continue
            player = state.current_player()
            searcher = skull_spiel.make_bot(bot, game, player)
            best, chosen = (
                minimax.alpha_beta_search(game, each, maximizing_player_id=player)[0]
                for each in (state, state.child(searcher.step(state)))
            )
            assert (searcher.finding.value * 2, chosen) == (best, best)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    mostly_slow(
        [
            ("max_decisions=MOST_MOVES", "max_decisions=2", "3 decisions, but max_decisions is 2"),
            (
                "max_chance_nodes=PLAYERS",
                "max_chance_nodes=1",
                "2 chance moves, but max_chance_nodes",
            ),
            ("max_words=1 + ", "max_words=", "4 words told to player 0, but max_words is 3"),
            (
                "max_recent_words=1 + ",
                "max_recent_words=",
                "in a chapter, but max_recent_words is 3",
            ),
            ('"card": (CARDS,)', '"card": (4,)', "wrote 5 entries, but pieces has 6"),
            ("action_names=ACTION_NAMES", "action_names=['pass']", "action_names has 1 entries"),
            ("actions[player] = card", "actions[player] = 7", "resample wrote an illegal history"),
            (
                "position.stakes[player] += action == BET",
                "assert action != BET, 'no'",
                "AssertionError",
            ),
        ],
        quick=3,
    ),
)
def test_check_names_a_newcomers_mistake_and_where_it_shows(old, new, message):
    skull_spiel.register_game(write(old, new))
    report = skull_spiel.check("example_kuhn")
    assert message in report.faults[0].message
    assert report.faults[0].history or "pieces" in message


@pytest.mark.parametrize(
    ("old", "new"),
    mostly_slow(
        [
            ("max_decisions=MOST_MOVES", "max_decisions=2"),
            ("max_words=1 + MOST_MOVES", "max_words=1"),
        ],
        quick=1,
    ),
)
def test_a_game_that_outgrows_its_definition_is_refused_where_it_is_played(old, new):
    skull_spiel.register_game(write(old, new))
    env = skull_spiel.VectorEnv("example_kuhn", 2, view="information_state")
    with pytest.raises((RuntimeError, IndexError), match=new.partition("=")[0]):
        env.reset()
        for action in (0, 1, 1):
            env.step([action] * 2)
    if "max_decisions" in new:
        with pytest.raises(RuntimeError, match="max_decisions"):
            skull_spiel.solve("example_kuhn")


BAD_INDEXES = {
    "position.stakes[1 - winner]\n": "position.stakes[winner + 1]\n",
    "payoffs[1 - winner] =": "payoffs[winner + 1] =",
    "own(position.cards, player, NO_CARD)": "own(position.cards, player + 1, NO_CARD)",
}


@pytest.mark.parametrize("old", mostly_slow(BAD_INDEXES, quick=1))
def test_a_bad_index_is_an_error_with_its_line_by_default(old, monkeypatch):
    monkeypatch.delenv("NUMBA_BOUNDSCHECK", raising=False)
    write(old, BAD_INDEXES[old])
    code = "import skull_spiel as s; s.register_game('kuhn'); print(s.check('example_kuhn'))"
    report = run_code(code).stdout
    assert "FAILED" in report and "IndexError" in report
    assert BAD_INDEXES[old].strip() in report


def with_rule(name, body):
    rule = f"@compiled\ndef {name}(position, tables, random, drawn):\n    {body}\n\n\ndef define"
    text = KUHN.replace("def define", rule).replace("start=start,", f"start=start, {name}={name},")
    Path("kuhn.py").write_text(text)
    return "kuhn.py"


@pytest.mark.parametrize(
    ("name", "body", "faults"),
    [
        ("random_action", "offer(drawn, below(random, 2)); return 2", []),
        ("random_action", "offer(drawn, below(random, 5) % 2); return 2", ["does not draw by"]),
        pytest.param(
            "random_action",
            "offer(drawn, below(random, 2)); return 3",
            ["miscounts"],
            marks=pytest.mark.slow,
        ),
        (
            "random_outcomes",
            "card = below(random, 3)\n    if position.cards[0] < 0:\n"
            "        offer(drawn, card); offer(drawn, (card + 1) % 3)",
            ["does not draw by"],
        ),
    ],
)
def test_check_finds_a_rule_that_draws_unfairly(name, body, faults):
    skull_spiel.register_game(with_rule(name, body))
    found = skull_spiel.check("example_kuhn").faults
    assert len(found) == len(faults)
    assert all(f"{name} {text}" in each.message for text, each in zip(faults, found, strict=True))


def test_analyse_refuses_a_resampler_that_invents_moves_and_does_not_say():
    skull_spiel.register_game(write("words[1 + move] - SAYS", "below(random, 2)"))
    with pytest.raises(ValueError, match="call report_draw"):
        skull_spiel.analyse(skull_spiel.replay("example_kuhn", ["deal K", "deal J", "bet"]))
