"""What a match's figures mean: its scores, its deals, its seats and its bots."""

import hashlib
import itertools
from pathlib import Path

import loky
import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import mcts

import skull_spiel


def always(action):
    strings = (card + bets for card in "012" for bets in ("", "p", "b", "pb"))
    return skull_spiel.table_policy("kuhn_poker", {string: {action: 1} for string in strings})


class First(pyspiel.Bot):
    def __init__(self, game, player, seed):
        super().__init__()

    def step(self, state):
        return state.legal_actions()[0]


def test_a_bot_that_takes_more_pots_and_loses_money_is_rated_lower():
    bots = {"solved": skull_spiel.solve("kuhn_poker", "lp").policy, "bets": always(1)}
    result = skull_spiel.tournament("kuhn_poker", bots, games=20_000)
    assert result.matches[0].win_rate.high < 0.5 < result.matches[0].score.low
    assert result.ratings.rating_low["solved"] > result.ratings.rating_high["bets"]


@pytest.mark.parametrize("game", ["leduc_poker", "tiny_truco", "mini_tichu(hand_size=3)"])
def test_a_score_is_the_share_of_the_stakes(game):
    result = skull_spiel.match(game, [First, "random"], games=300, rows=True)
    won = result.rows["return"]
    assert result.score.mean == pytest.approx(0.5 + won.sum() / (2 * won.abs().sum()))


@pytest.mark.parametrize("game", ["tic_tac_toe", "skull_roses(players=3)"])
def test_without_stakes_a_draw_is_half_a_win(game):
    result = skull_spiel.match(game, ["random", "random"], games=300)
    assert result.score.mean == pytest.approx((result.wins + result.draws / 2) / result.games)


def test_equal_players_score_par_among_three():
    score = skull_spiel.match("kuhn_poker(players=3)", ["random", "random"], games=6000).score
    assert score.low < 1 / 3 < score.high < score.low + 0.04


def test_copies_of_a_bot_at_a_mixed_table_do_alike():
    bots = {"weak": "random", "one": "network", "other": "network"}
    table = skull_spiel.match("skull_roses(players=3)", bots, games=6000, workers=1).by_bot
    assert abs(table.win_rate["one"] - table.win_rate["other"]) < 0.04


def deals_of(game, bots):
    """By game and chapter, the first cards that were dealt."""
    skull_spiel.match(game, bots, games=8, record="games.jsonl", workers=1)
    for record in skull_spiel.read_games("games.jsonl"):
        runs = itertools.groupby(record.state.full_history(), lambda move: move.player < 0)
        runs = ([move.action for move in moves] for is_chance, moves in runs if is_chance)
        yield [run[-6:] for run in runs if len(run) >= 6]


@pytest.mark.parametrize("game", ["koi_koi", "truco"])
def test_each_chapter_of_a_deal_is_the_same_whoever_plays(game):
    pairs = ["network", "network"], ["random", "random"], [First, "random"], ["network", First]
    played = [list(deals_of(game, bots)) for bots in pairs]
    for deal in range(0, 8, 2):
        replays = [each for games in played for each in games[deal : deal + 2]]
        assert sorted(map(len, replays))[-2] > 1
        chapters = (filter(None, each) for each in itertools.zip_longest(*replays))
        assert all(len({*map(tuple, chapter)}) == 1 for chapter in chapters)
    assert played[0][0][0] != played[0][2][0]


def test_a_seed_deals_the_same_cards_in_openspiels_games():
    def cards(bots):
        skull_spiel.match("kuhn_poker", bots, games=40, record="games.jsonl")
        return [each.state.history()[:2] for each in skull_spiel.read_games("games.jsonl")]

    assert cards(["random", "random"]) == cards([First, "random"])


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_a_policys_file_is_read_once(workers):
    class Saves(First):
        def step(self, state):
            bets.save("live.npz")
            return 1

    bets = always(1)
    always(0).save("live.npz")
    first = hashlib.sha256(Path("live.npz").read_bytes()).hexdigest()
    result = skull_spiel.match(
        "kuhn_poker", ["policy(path=live.npz)", Saves], games=20, workers=workers
    )
    assert (result.mean_return.mean, result.policy_files[0]["sha256"]) == (-1, first)


def test_a_guide_is_read_once_too():
    skull_spiel.solve("tiny_skull_roses", iterations=5).save("prior.npz")
    bot = skull_spiel.make_bot(
        "ismcts(simulations=8,prior=policy(path=prior.npz))", "tiny_skull_roses", 0
    )
    Path("prior.npz").unlink()
    assert bot.step(bot.game.new_initial_state()) in (0, 1)


def in_cpp(game, player, seed):
    return pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1, 0), 2.0, 5, 10, True, 0, False)


def in_python(game, player, seed):
    return mcts.MCTSBot(game, 2, 5, mcts.RandomRolloutEvaluator(1, np.random.RandomState(0)))


@pytest.mark.parametrize("factory", [in_cpp, in_python])
@pytest.mark.parametrize(("game", "hides"), [("kuhn_poker", True), ("tic_tac_toe", False)])
def test_openspiels_mcts_is_said_to_see_hidden_cards(factory, game, hides):
    assert ("sees hidden" in str(skull_spiel.match(game, [factory, "random"], games=2))) == hides


def test_different_things_have_different_names():
    assert skull_spiel.match("kuhn_poker", [always(0), always(1)], games=2).bots == (
        "policy",
        "policy #2",
    )
    parts = [skull_spiel.subgame(skull_spiel.replay("kuhn_poker", [0, 1, bet])) for bet in (0, 1)]
    assert skull_spiel.compare(parts, random_games=10).index.is_unique


@pytest.mark.slow
def test_the_users_own_executor_is_left_alone():
    mine = loky.get_reusable_executor(max_workers=1)
    skull_spiel.match("kuhn_poker", [First, "random"], games=200, workers=2)
    assert mine.submit(abs, -2).result() == 2
