"""The game-independent agents and matches: speed and strength."""

import itertools
import statistics
import time
import tracemalloc
from collections.abc import Iterator
from functools import partial

import pyspiel

import skull_spiel
from scripts.benchmarks import games
from scripts.benchmarks.harness import ROUNDS, Outcome, Row, Work, race
from skull_spiel.algorithms.profiles.play import random_play
from skull_spiel.system.cores import all_cores

HIDDEN_CARD_GAMES = ("skull_roses", "truco", "mini_tichu", "hanafuda", "koi_koi")
# The game, our bot, the paper's, and how many games they play. Hanafuda's simulations are short.
RIVALS = (
    ("hanafuda", "ismcts(simulations=50000)", "greedy", 1500),
    ("hanafuda", "ismcts", "cut_expectiminimax", 2000),
    ("mini_tichu", "ismcts", "tichu_fsm", 400),
    ("truco", "ismcts", "truco_markov", 400),
)
MOST_MILLISECONDS = 50
SIMULATIONS = 1000


def rows() -> Iterator[Row]:
    for name in HIDDEN_CARD_GAMES:
        yield Row(f"ismcts against ISMCTSBot on {name}", partial(_ismcts, name))
    for name in games.UNIFORM_PLAY:
        yield Row(f"compiled playouts against evaluate_bots on {name}", partial(_playouts, name))
    yield Row("two workers against one", _workers)
    yield Row("memory of a match ten times as long", _memory)
    for name, bot, rival, count in RIVALS:
        yield Row(f"strength of {bot} against {rival}", partial(_strength, name, bot, rival, count))


def _ismcts(name: str) -> Outcome:
    """At choices a quarter, a half and three quarters of the way through random games."""
    game = pyspiel.load_game(name)
    states = []
    for index, history in enumerate(games.random_histories(game, 6)):
        path = (games.state_after(game, history[:length]) for length in range(len(history)))
        choices = [at for at in path if at.is_player_node() and len(at.legal_actions()) > 1]
        states.append(choices[len(choices) * (1 + index % 3) // 4])
    spec, evaluator = f"ismcts(simulations={SIMULATIONS})", pyspiel.RandomRolloutEvaluator(1, 0)
    ours = [skull_spiel.make_bot(spec, game, state.current_player()) for state in states]
    peer = pyspiel.ISMCTSBot(0, evaluator, game.max_utility(), SIMULATIONS)

    def searching(bots: list[pyspiel.Bot]) -> Work:
        pairs = list(zip(bots, states, strict=True))
        return lambda: SIMULATIONS * len([bot.step(state) for bot, state in pairs])

    return race(searching(ours), searching([peer] * len(states)), "simulations", 5)


def _playouts(name: str) -> Outcome:
    game, seeds = pyspiel.load_game(name), itertools.count()
    return race(
        lambda: random_play(game, 10_000, next(seeds)).moves, games.uniform_play(name), "moves", 5
    )


def _workers() -> Outcome:
    """In wall time. A match of one deal for each worker measures the handover."""

    def seconds(workers: int, count: int) -> float:
        began = time.perf_counter()
        skull_spiel.match("skull_roses", ["ismcts", "random"], games=count, workers=workers)
        return time.perf_counter() - began

    if all_cores() < 2:
        return Outcome("this machine has one core")
    seconds(2, 4)  # starts the workers, which are then reused
    ratio = statistics.median(
        (seconds(1, 104) - seconds(1, 4)) / (seconds(2, 104) - seconds(2, 4)) for _ in range(ROUNDS)
    )
    return Outcome(f"{ratio:.2f}x, target 1.7x", ratio, ratio >= 1.7)


def _memory() -> Outcome:
    """The long match plays 250 deals at a time, the most that any match does."""

    def peak(count: int) -> int:
        tracemalloc.start()
        skull_spiel.match("kuhn_poker", ["random", "random"], games=count, workers=1)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(10)
    short, long = peak(64_000), peak(640_000)
    figures = f"{long / short:.2f}x ({long / 1000:,.0f} kB against {short / 1000:,.0f} kB)"
    return Outcome(figures, long / short, long < 1.2 * short, is_cost=True)


def _strength(name: str, bot: str, rival: str, count: int) -> Outcome:
    result = skull_spiel.match(name, [bot, rival], games=count)
    milliseconds = 1000 * result.seconds_per_move[0]
    return Outcome(
        f"wins {result.win_rate:.1%} of {count:,} games of {name}, mean return "
        f"{result.mean_return}, at {milliseconds:.0f} ms a move (under {MOST_MILLISECONDS})",
        result.win_rate.mean,
        result.win_rate.low > 0.5
        and result.mean_return.low > 0
        and milliseconds < MOST_MILLISECONDS,
    )
