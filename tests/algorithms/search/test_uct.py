import pytest

import skull_spiel

PLANE = "piskvorky(surface=plane)"


def step(spec, game, moves, seed=0):
    state = skull_spiel.replay(game, moves.split())
    bot = skull_spiel.make_bot(spec, game, state.current_player(), seed)
    return state.action_to_string(bot.step(state)), bot.finding


@pytest.mark.parametrize("nodes", [1, 10, 1000])
def test_takes_a_win(nodes):
    move, found = step(f"line_mcts(nodes={nodes})", PLANE, "a1 a9 b1 b9 c1 c9 d1 d9")
    assert (move, found.value, found.nodes) == ("e1", 1, nodes)


@pytest.mark.parametrize("seed", range(3))
def test_blocks_a_loss(seed):
    assert step("line_mcts(nodes=200)", PLANE, "a1 d5 b1 e5 c1 f6 d1", seed)[0] == "e1"


def test_one_expansion_is_a_search_one_move_deep():
    _, grown = step("line_mcts(nodes=1)", "piskvorky", "a1 e5 c3")
    _, searched = step("minimax(depth=1)", "piskvorky", "a1 e5 c3")
    assert grown.value == searched.value


def test_holds_the_draw_against_perfect_play():
    bots = ["line_mcts(nodes=3000)", "alpha_beta"]
    assert skull_spiel.match("tiny_piskvorky(surface=plane)", bots, games=20, workers=1).draws == 20
