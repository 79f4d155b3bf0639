"""The piškvorky++ searches against OpenSpiel's alpha-beta."""

from collections.abc import Iterator
from functools import partial

import pyspiel
from open_spiel.python.algorithms.minimax import alpha_beta_search

import skull_spiel
from scripts.benchmarks.harness import Outcome, Row, race

# One solution is over too soon for the cost of reading the clock to be ignored.
BATCH = 100


def rows() -> Iterator[Row]:
    name = "against alpha_beta_search on tiny_piskvorky"
    # OpenSpiel's is one search to the end of the game, and so is this.
    yield Row(f"alpha_beta {name}", partial(_solving, "alpha_beta(depth=9,deepen=false)", 100))
    # This one does more: it evaluates every depth on the way, and finds a shortest win.
    yield Row(f"alpha_beta with deepening {name}", partial(_solving, "alpha_beta", None))


def _solving(spec: str, at_least: float | None) -> Outcome:
    """Whole calls from Python. The bot remembers nothing from one step to the next."""
    game = pyspiel.load_game("tiny_piskvorky")
    bot, start = skull_spiel.make_bot(spec, game, 0), game.new_initial_state()
    value, _ = alpha_beta_search(game)

    def ours() -> float:
        for _ in range(BATCH):
            bot.step(start)
            assert bot.finding.is_exact and bot.finding.value == value
        return BATCH

    def peer() -> float:
        alpha_beta_search(game, start)
        return 1

    return race(ours, peer, "solutions", at_least)
