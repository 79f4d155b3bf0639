"""Play: against OpenSpiel's own games and searches, and against the reference values."""

import functools

import numpy as np
import pyspiel
import pytest
from hypothesis import given
from hypothesis import strategies as st
from open_spiel.python.algorithms.minimax import alpha_beta_search

import skull_spiel
from skull_spiel.algorithms.trees.size import count_histories
from skull_spiel.games.piskvorky.geometry import Geometry
from skull_spiel.games.piskvorky.surfaces import SURFACES
from tests.games.piskvorky.boards import board_tokens
from tests.support import check_in_debug_mode, legal_names, random_states

DRAW = None
UNUSUAL = [
    "tiny_piskvorky(slip_percent=25)",
    "piskvorky(board=oooo_o.oo_oooo_b1S-d3E_a1W~c3S,line=4,players=3,slip_percent=99)",
    "piskvorky(board=o_a1N~a1S,line=2,slip_percent=1)",
    "piskvorky(surface=torus,rows=1,cols=2,line=2,slip_percent=50)",
]
LARGEST = [
    "piskvorky(rows=26,cols=26)",
    "piskvorky(surface=random,rows=26,cols=26,line=26,players=8,slip_percent=10)",
]


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("surface=plane,rows=3,cols=3,line=3", "mnk(m=3,n=3,k=3)"),
        ("surface=plane,rows=4,cols=7,line=4", "mnk(m=7,n=4,k=4)"),
        ("surface=plane,rows=6,cols=2,line=3", "mnk(m=2,n=6,k=3)"),
        ("surface=plane,rows=15,cols=15", "gomoku(size=15,connect=5)"),
        ("surface=torus,rows=4,cols=4,line=4", "gomoku(size=4,connect=4,wrap=true)"),
        ("surface=torus,rows=5,cols=5,line=3", "gomoku(size=5,connect=3,wrap=true)"),
        ("surface=torus", "gomoku(size=9,connect=5,wrap=true)"),
    ],
)
def test_agrees_with_openspiel_move_for_move(ours, theirs):
    ours, theirs = pyspiel.load_game(f"piskvorky({ours})"), pyspiel.load_game(theirs)
    for seed in range(60):
        peer = theirs.new_initial_state()
        for state in random_states(ours, seed):
            if state.move_number():
                peer.apply_action(state.history()[-1])
            assert state.current_player() == peer.current_player()
            assert state.legal_actions() == peer.legal_actions()
        assert state.returns() == peer.returns()


def test_a_line_cannot_count_a_cell_twice():
    state = skull_spiel.replay("piskvorky(surface=torus,rows=3,cols=3,line=4)", [0, 3, 1, 4, 2])
    assert not state.is_terminal()


def test_histories_of_the_tiny_game():
    assert count_histories(pyspiel.load_game("tiny_piskvorky"), 10**6) == 138_538


def perfect_play(game):
    """The stone with which player 0 wins and how many first moves win, by OpenSpiel's search."""

    def value(state, stones):
        depth = stones - state.move_number()
        return alpha_beta_search(game, state, lambda _: 0, depth, maximizing_player_id=0)[0]

    start, cells = game.new_initial_state(), game.max_game_length()
    stones = next((n for n in range(1, cells + 1, 2) if value(start, n) == 1), None)
    if stones is None:
        assert value(start, cells) == 0
        return DRAW
    # Short wins are much quicker to find, so look for them first.
    limits = range(stones, cells + 2, 2)
    openings = map(start.child, start.legal_actions())
    return stones, sum(any(value(state, n) == 1 for n in limits) for state in openings)


@pytest.mark.parametrize(
    ("parameters", "result"),
    [
        ("surface=plane", DRAW),
        ("surface=cylinder", (7, 9)),
        ("surface=mobius", (5, 9)),
        ("surface=torus", (7, 9)),
        ("surface=klein", (5, 9)),
        ("surface=projective", (5, 8)),
        ("surface=sphere", (5, 9)),
        ("surface=genus2", (5, 9)),
        ("surface=random,seed=1", (5, 9)),
        ("board=ooo_ooo_ooo_a1N-c2E", (7, 5)),
        ("board=ooo_ooo_ooo_a1N~c2E", (5, 3)),
        *(slow(f"surface={name},seed=1,rows=4,cols=4", (5, 16)) for name in SURFACES),
    ],
)
def test_three_in_a_row_solved_by_alpha_beta(parameters, result):
    assert perfect_play(pyspiel.load_game(f"tiny_piskvorky({parameters})")) == result


@pytest.mark.native
@pytest.mark.parametrize(
    ("surface", "expected"), [("plane", 10381 / 24576), ("torus", 368963 / 884736)]
)
def test_value_with_slips(surface, expected):
    known = {}

    def value(state):
        key = state.observation_string(0)
        if key not in known:
            if state.is_terminal():
                known[key] = state.returns()[0]
            elif state.is_chance_node():
                known[key] = sum(
                    p * value(state.child(cell)) for cell, p in state.chance_outcomes()
                )
            else:
                best = min if state.current_player() else max
                known[key] = best(value(state.child(cell)) for cell in state.legal_actions())
        return known[key]

    game = pyspiel.load_game(f"tiny_piskvorky(surface={surface},slip_percent=25)")
    assert value(game.new_initial_state()) == pytest.approx(expected, abs=1e-12)


def test_a_stone_slips_to_distinct_other_empty_cells():
    # a1 reaches b1 in three ways, and a2 reaches itself.
    game = "piskvorky(board=oo_o_a1N-b1N_a2S~a2W_a1W-b1E,slip_percent=50)"
    assert skull_spiel.replay(game, ["a1"]).chance_outcomes() == [(0, 0.5), (1, 0.25), (2, 0.25)]
    assert skull_spiel.replay(game, ["a2"]).chance_outcomes() == [(0, 0.5), (2, 0.5)]
    with pytest.raises(pyspiel.SpielError, match="Illegal action 1"):
        skull_spiel.replay(game, ["a2", 1])
    hemmed_in = skull_spiel.replay(game, ["a2", "a1", "a2"])
    assert (hemmed_in.current_player(), legal_names(hemmed_in)) == (0, ["b1"])


def test_only_slips_make_the_game_stochastic():
    modes = pyspiel.GameType.ChanceMode
    for percent, mode in ((0, modes.DETERMINISTIC), (1, modes.EXPLICIT_STOCHASTIC)):
        kind = pyspiel.load_game("piskvorky", {"slip_percent": percent}).get_type()
        assert kind.chance_mode == mode


def test_a_longer_line_wins_too():
    moves = ["a1", "a2", "b1", "b2", "d1", "d2", "c1"]
    assert skull_spiel.replay("piskvorky(board=oooo_oooo,line=3)", moves).returns() == [1, -1]


def test_the_winning_line_is_given_in_order_through_a_tunnel():
    state = skull_spiel.replay("piskvorky(board=oooo_oo_d1E-a1W,line=3)", [2, 4, 3, 5, 0])
    assert state.to_dict()["winning_line"] == ["a1", "d1", "c1"]
    assert str(state).splitlines()[:-1] == [
        "Player 0 has won with a1 d1 c1",
        "   a b c d",
        " 1 0 . 0 0",
        " 2 1 1 # #",
        "Tunnels: a1W-d1E",
    ]


@given(board_tokens(), st.integers(2, 4), st.integers(2, 8), st.sampled_from([0, 40]))
def test_a_game_ends_when_a_set_is_owned_or_the_board_is_full(tokens, line, players, slip):
    parameters = {"board": "_".join(tokens), "line": line, "players": players, "slip_percent": slip}
    game, geometry = pyspiel.load_game("piskvorky", parameters), Geometry.of(parameters)
    stones = []
    for state in random_states(game, line):
        if state.is_chance_node():
            continue
        stones += state.history()[-1:]
        seat = (len(stones) - 1) % players
        has_won = any(set(cells) <= set(stones[seat::players]) for cells in geometry.winning_sets)
        assert state.is_terminal() == (has_won or len(stones) == len(geometry.cells))
    payoffs = [1 if other == seat else -1 / (players - 1) for other in range(players)]
    assert state.returns() == (payoffs if has_won else [0] * players)


def test_the_observation_is_planes():
    moves = ["a1", "a1", "c2", "c1", "b2"]
    state = skull_spiel.replay("piskvorky(board=o.o_ooo,players=3,slip_percent=10)", moves)
    planes = np.reshape(state.observation_tensor(1), state.get_game().observation_tensor_shape())
    nothing, everywhere = [[0, 0, 0], [0, 0, 0]], [[1, 0, 1], [1, 1, 1]]
    assert planes.tolist() == [
        [[0, 0, 0], [1, 1, 1]],
        *([[1, 0, 0], [0, 0, 0]], [[0, 0, 1], [0, 0, 0]], nothing),
        *(nothing, nothing, everywhere),
        *(nothing, everywhere, nothing),
        [[0, 0, 0], [0, 1, 0]],
    ]
    assert state.observation_string(1) == "p1 turn=2 | 0 # 1 | . ? ."
    assert state.information_state_string(1) == "p1 a1 >a1 c2 >c1 b2"
    assert pyspiel.load_game("piskvorky").observation_tensor_shape() == [7, 9, 9]


@pytest.mark.parametrize("game", UNUSUAL + [slow(game) for game in LARGEST])
def test_unusual_games_keep_the_promises(game):
    report = skull_spiel.check(game, histories=1500 if game in LARGEST else 200)
    assert report.ok, report


@pytest.mark.slow
def test_unusual_games_stay_in_bounds():
    check_in_debug_mode([*UNUSUAL, *LARGEST], histories=100)


@pytest.mark.parametrize(
    ("surface", "result"),
    [
        slow("plane", DRAW),
        slow("torus", DRAW),
        slow("klein", (9, 16)),
        slow("genus2", (7, 14)),
        slow("random", (7, 16)),
    ],
)
def test_four_in_a_row_solved_from_the_winning_sets(surface, result):
    """These are too large for OpenSpiel's search, which remembers nothing."""
    geometry = Geometry.of({"surface": surface, "rows": 4, "cols": 4, "line": 4, "seed": 1})
    sets = [sum(1 << cell for cell in cells) for cells in geometry.winning_sets]
    cells = [1 << cell for cell in range(16)]

    def threats(own, other):
        return {gap for s in sets if not s & other and (gap := s & ~own).bit_count() == 1}

    @functools.cache
    def wins_within(mover, waiter, stones):
        """Whether player 0 wins by the game's stone of this number."""
        played = (mover | waiter).bit_count()
        is_first = played % 2 == 0
        if played >= stones:
            return False
        if threats(mover, waiter):
            return is_first
        moves = threats(waiter, mover) or [c for c in cells if not c & (mover | waiter)]
        return (any if is_first else all)(wins_within(waiter, mover | c, stones) for c in moves)

    openings = sum(wins_within(0, cell, 15) for cell in cells)
    found = openings and (next(n for n in range(7, 16, 2) if wins_within(0, 0, n)), openings)
    assert (found or DRAW) == result
