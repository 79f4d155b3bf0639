"""The exact searches, against OpenSpiel, the solved boards and one another."""

import itertools
import random
from collections import Counter

import pyspiel
import pytest
from hypothesis import given
from hypothesis import strategies as st
from open_spiel.python.algorithms.minimax import alpha_beta_search

import skull_spiel
from skull_spiel.algorithms.bots import searchers
from skull_spiel.algorithms.game_access.compiled_game import engine_of
from skull_spiel.algorithms.search import variation
from tests.support import random_states, run_code

PRUNING = ("alpha_beta", "aspiration", "scout", "negascout")
DEEPENING = ("minimax", "negamax", *PRUNING)
EXACT = (*DEEPENING, "proof_number")
SURFACES = "plane", "cylinder", "mobius", "torus", "klein", "projective", "sphere", "genus2"
PLANE = "tiny_piskvorky(surface=plane)"


def search(spec, state, seed=0):
    bot = skull_spiel.make_bot(spec, state.get_game(), state.current_player(), seed)
    assert bot.step(state) == bot.finding.action
    return bot.finding


def start(game):
    return skull_spiel.replay(game, [])


def unfinished(game, seed, stones):
    states = list(random_states(pyspiel.load_game(game), seed))[:-1]
    return states[min(stones, len(states) - 1)]


def line_evaluation(game, player):
    """In plain Python, from the history."""
    tables = engine_of(game).definition.tables
    sets = [set(cells) for cells in tables.set_cells[: tables.line, : tables.sets].T.tolist()]
    scale = 4 ** int(tables.line - 1)

    def score(own, enemy):
        return sum(4 ** len(cells & own) for cells in sets if not cells & enemy)

    def evaluate(state):
        own, enemy = (set(state.history()[seat::2]) for seat in (player, 1 - player))
        lead = score(own, enemy) - score(enemy, own)
        return lead / (abs(lead) + scale)

    return evaluate


def value_by_openspiel(state, player, depth=30):
    game = state.get_game()
    return alpha_beta_search(game, state, line_evaluation(game, player), depth, player)[0]


@given(st.sampled_from(SURFACES), st.integers(0, 999), st.integers(2, 8))
def test_solutions_agree_with_openspiel(surface, seed, stones):
    state = unfinished(f"tiny_piskvorky(surface={surface})", seed, stones)
    player = state.current_player()
    value = value_by_openspiel(state, player)
    for spec in (*EXACT, "alpha_beta(depth=9,deepen=false)", "scout(depth=9,deepen=false)"):
        found = search(spec, state, seed)
        assert (found.value, found.is_exact) == (value, True), spec
        assert value_by_openspiel(state.child(found.action), player) == value, spec


@given(st.sampled_from(SURFACES), st.integers(0, 999), st.integers(0, 12), st.integers(1, 3))
def test_guesses_agree_with_openspiel(surface, seed, stones, depth):
    state = unfinished(f"piskvorky(surface={surface},rows=4,cols=4,line=4)", seed, stones)
    player = state.current_player()
    value = value_by_openspiel(state, player, depth)
    for name in DEEPENING:
        found = search(f"{name}(depth={depth})", state, seed)
        assert found.value == value, name
    assert value_by_openspiel(state.child(found.action), player, depth - 1) == value


@given(st.integers(0, 999), st.integers(3, 9), st.sampled_from([1e-30, 0.01, 0.3, 5]))
def test_deeper_searches_make_the_same_move_for_the_same_reason(seed, stones, window):
    state = unfinished("piskvorky(rows=4,cols=4,line=4)", seed, stones)
    specs = [*(f"{name}(depth=4)" for name in DEEPENING), f"aspiration(depth=4,window={window})"]
    assert len({search(spec, state, seed)._replace(nodes=0) for spec in specs}) == 1


# The stone with which player 0 wins, and how many first moves win.
@pytest.mark.parametrize(
    ("parameters", "stone", "openings"),
    [
        ("surface=cylinder", 7, 9),
        ("surface=mobius", 5, 9),
        ("surface=torus", 7, 9),
        ("surface=klein", 5, 9),
        ("surface=projective", 5, 8),
        ("surface=sphere", 5, 9),
        ("surface=genus2", 5, 9),
        ("surface=random,seed=1", 5, 9),
        ("board=ooo_ooo_ooo_a1N-c2E", 7, 5),
        ("board=ooo_ooo_ooo_a1N~c2E", 5, 3),
        ("surface=plane,rows=4,cols=4", 5, 16),
    ],
)
def test_solved_boards(parameters, stone, openings):
    state = start(f"tiny_piskvorky({parameters})")
    assert {search(name, state)[1:4] for name in DEEPENING} == {(1, True, stone)}
    replies = [search("proof_number", state.child(action)) for action in state.legal_actions()]
    assert sum(reply.value == -1 for reply in replies) == openings


def test_noughts_and_crosses_is_a_draw():
    assert {search(f"{name}(depth=9)", start(PLANE))[1:3] for name in EXACT} == {(0, True)}


@pytest.mark.parametrize(
    ("surface", "stone"),
    [
        ("genus2", 7),
        pytest.param("random,seed=1", 7, marks=pytest.mark.slow),
        pytest.param("klein", 9, marks=pytest.mark.slow),
    ],
)
def test_won_boards_of_four_in_a_row(surface, stone):
    state = start(f"piskvorky(surface={surface},rows=4,cols=4,line=4)")
    assert {search(f"{name}(depth=16)", state)[1:4] for name in PRUNING} == {(1, True, stone)}
    assert search("proof_number(depth=1,nodes=20000000)", state)[1:3] == (1, True)


@pytest.mark.slow
@pytest.mark.parametrize("surface", ["plane", "torus"])
@pytest.mark.parametrize("name", ["alpha_beta", "scout", "negascout"])
def test_drawn_boards_of_four_in_a_row(surface, name):
    state = start(f"piskvorky(surface={surface},rows=4,cols=4,line=4)")
    assert search(f"{name}(depth=16,deepen=false)", state)[1:3] == (0, True)


def test_minimax_visits_the_whole_tree_and_the_others_far_less():
    state, whole_tree = start(PLANE), 549_946
    for name in ("minimax", "negamax"):
        assert search(f"{name}(depth=9,deepen=false)", state).nodes == whole_tree - 1
    for name in (*PRUNING, "proof_number"):
        assert search(name, state).nodes < whole_tree / 5, name


def test_the_pick_is_even_among_the_best_moves():
    state = skull_spiel.replay(PLANE, ["b2"])
    bot = skull_spiel.make_bot("alpha_beta", PLANE, 1)
    picks = Counter(state.action_to_string(bot.step(state)) for _ in range(200))
    assert picks.keys() == {"a1", "c1", "a3", "c3"}
    assert min(picks.values()) > 30


@pytest.mark.parametrize("seed", range(10))
def test_the_winner_hurries_and_the_loser_delays(seed):
    state = start("tiny_piskvorky(surface=torus)")
    bots = [skull_spiel.make_bot("alpha_beta", state.get_game(), seat, seed) for seat in (0, 1)]
    assert pyspiel.evaluate_bots(state, bots, 0) == [1, -1]
    assert len(state.history()) == 7


@pytest.mark.parametrize("name", EXACT)
def test_a_spent_budget_gives_the_last_whole_depth(name):
    state = skull_spiel.replay("piskvorky", random.Random(0).sample(range(81), 4))
    found = search(f"{name}(nodes=3000)", state)
    assert (found.nodes, found.is_exact) == (3000, False)
    assert found[:4] == search(f"alpha_beta(depth={found.depth})", state)[:4]
    assert search(f"{name}(nodes=1)", state).depth == 1


def test_a_depth_is_not_cut_short_by_the_default_budget():
    found = search("minimax(depth=9)", start(PLANE))
    assert found.nodes > 1_000_000
    assert found.depth == 9


def test_a_game_without_an_evaluation_guesses_a_draw(monkeypatch):
    monkeypatch.setattr(variation.Engine, "estimator", property(lambda engine: None))
    monkeypatch.setattr(searchers, "_variation_for", searchers._variation_for.__wrapped__)
    assert search("alpha_beta(depth=3)", start("tiny_piskvorky"))[1:3] == (0, False)
    assert search("alpha_beta", start("tiny_piskvorky"))[1:4] == (1, True, 5)


@pytest.mark.parametrize(
    ("spec", "game", "cause"),
    [
        *itertools.product(
            ["alpha_beta"],
            ["piskvorky(players=3)", "piskvorky(slip_percent=5)", "skull_roses", "tic_tac_toe"],
            ["two-player games without chance or hidden cards"],
        ),
        ("minimax(depth=-1)", PLANE, "depth must be from 0"),
        ("scout(nodes=-1)", PLANE, "nodes must be from 0"),
        ("scout(deepen=false)", PLANE, "needs depth"),
        ("scout(depth=3,nodes=9,deepen=false)", PLANE, "cannot keep to nodes"),
        ("aspiration(window=0)", PLANE, "window must be a positive"),
        ("line_mcts(nodes=10000000)", "piskvorky", "nodes must be from 1 to 370370"),
    ],
)
def test_refusals(spec, game, cause):
    with pytest.raises(ValueError, match=cause):
        skull_spiel.make_bot(spec, game, 0)


def test_another_games_state_is_refused():
    with pytest.raises(pyspiel.SpielError, match="was made for"):
        skull_spiel.make_bot("alpha_beta", PLANE, 0).step(start("piskvorky"))


def test_recursion_and_ctrl_c_work_from_the_compile_cache():
    for name in (*EXACT, "line_mcts"):
        search(name, start("tiny_piskvorky"))
    done = run_code(f"""
        import signal, threading, skull_spiel
        signal.signal(signal.SIGINT, signal.default_int_handler)
        tiny, full = (skull_spiel.replay(game, []) for game in ("tiny_piskvorky", "piskvorky"))
        for name in {EXACT}:
            bot = skull_spiel.make_bot(name, tiny.get_game(), 0)
            bot.step(tiny)
            assert bot.finding.value == 1
        for spec in "scout(depth=30,deepen=false)", "minimax(depth=30)":
            bot = skull_spiel.make_bot(spec, full.get_game(), 0)
            threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
            try:
                bot.step(full)
            except KeyboardInterrupt:
                print("stopped")
    """)
    assert done.stdout.split() == ["stopped"] * 2
    assert "compiling" not in done.stderr
