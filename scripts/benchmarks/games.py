"""Our games inside OpenSpiel's own tools, against OpenSpiel's C++ games."""

import itertools
import random
import statistics
import time
from collections.abc import Iterator
from functools import partial

import pyspiel

from scripts.benchmarks.harness import ROUNDS, Outcome, Row, Work, compare_rates, race, rate
from skull_spiel.algorithms.trees.size import count_histories

# Each game's least multiple of the moves a second of `hearts`.
UNIFORM_PLAY = {
    "skull_roses": 2,
    "truco": 2,
    "mini_tichu": 2,
    "hanafuda": 2,
    "koi_koi": 2,
    "piskvorky": None,
}
TINY_CARD_GAMES = ("tiny_skull_roses", "tiny_truco", "tiny_mini_tichu", "tiny_hanafuda")
# The most replays that one resampling may cost: half again the aim of ten, or fifty.
RESAMPLING = {
    "skull_roses": 15,
    "truco": 15,
    "truco(players=4)": 75,
    "mini_tichu": 15,
    "hanafuda": 15,
    "koi_koi": 15,
}
LONG_GAMES = ("skull_roses(players=12)", "truco")
# A late move may seem this much slower than an early one before it counts.
TIMING_NOISE = 0.8


def rows() -> Iterator[Row]:
    for name, target in UNIFORM_PLAY.items():
        yield Row(f"evaluate_bots on {name} against hearts", partial(_uniform_play, name, target))
    for name in TINY_CARD_GAMES:
        yield Row(f"CFRPlusSolver on {name} against leduc_poker", partial(_cfr_plus, name))
    yield Row("MCTSBot on 15x15 plane piskvorky against gomoku", _mcts)
    for name, replays in RESAMPLING.items():
        yield Row(f"resampling {name}, in replays", partial(_resampling, name, replays))
    for name in LONG_GAMES:
        yield Row(f"late moves against early moves in {name}", partial(_late_moves, name))


def uniform_play(name: str) -> Work:
    """Counts moves, chance moves too."""
    game, seeds = pyspiel.load_game(name), itertools.count()
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(game.num_players())]

    def play() -> int:
        moves = 0
        for seed in itertools.islice(seeds, 50):
            state = game.new_initial_state()
            pyspiel.evaluate_bots(state, bots, seed)
            moves += state.move_number()
        return moves

    return play


def cfr_plus(name: str) -> Work:
    """Counts histories."""
    game = pyspiel.load_game(name)
    solver, histories = pyspiel.CFRPlusSolver(game), count_histories(game, 10**7) or 0

    def iterate() -> int:
        solver.evaluate_and_update_policy()
        return histories

    return iterate


def mcts(name: str, simulations: int = 500) -> Work:
    """Counts simulations."""
    game = pyspiel.load_game(name)
    evaluator = pyspiel.RandomRolloutEvaluator(1, 0)
    bot = pyspiel.MCTSBot(game, evaluator, 2, simulations, 1000, False, 0, False)

    def search() -> int:
        bot.step(game.new_initial_state())
        return simulations

    return search


def random_histories(game: pyspiel.Game, count: int) -> Iterator[list[int]]:
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(game.num_players())]
    for seed in range(count):
        state = game.new_initial_state()
        pyspiel.evaluate_bots(state, bots, seed)
        yield state.history()


def state_after(game: pyspiel.Game, actions: list[int]) -> pyspiel.State:
    return game.deserialize_state("\n".join(map(str, actions)))


def _uniform_play(name: str, target: float | None) -> Outcome:
    return race(uniform_play(name), uniform_play("hearts"), "moves", target)


def _cfr_plus(name: str) -> Outcome:
    target = 1.5 if name == "tiny_hanafuda" else 1
    return race(cfr_plus(name), cfr_plus("leduc_poker"), "histories", target)


def _mcts() -> Outcome:
    ours = mcts("piskvorky(surface=plane,rows=15,cols=15)")
    return race(ours, mcts("gomoku(size=15,connect=5)"), "simulations", 2)


def _resampling(name: str, most_replays: int) -> Outcome:
    """A replay is OpenSpiel's own `deserialize_state`, which applies the history in C++."""
    game, rng = pyspiel.load_game(name), random.Random(0)
    cuts = [
        state_after(game, history[: rng.randrange(len(history))])
        for history in random_histories(game, 600)
    ]
    states = [state for state in cuts if state.is_player_node()]
    texts = [state.serialize() for state in states]
    sampler = pyspiel.UniformProbabilitySampler(0, 0.0, 1.0)

    def resample() -> int:
        for state in states:
            state.resample_from_infostate(state.current_player(), sampler)
        return len(states)

    def replay() -> int:
        return len([game.deserialize_state(text) for text in texts])

    cost = statistics.median(rate(replay) / rate(resample) for _ in range(ROUNDS))
    figures = f"{cost:.2f} replays, at most {most_replays}"
    return Outcome(figures, cost, cost <= most_replays, is_cost=True)


def _late_moves(name: str) -> Outcome:
    """The last fifth of random games against the first fifth, by `apply_action`."""
    game = pyspiel.load_game(name)
    histories = list(random_histories(game, 300))

    def fifth_rate(fifth: int) -> float:
        spent, moves = 0.0, 0
        for history in histories:
            size = len(history) // 5
            state = state_after(game, history[: fifth * size])
            actions = history[fifth * size : (fifth + 1) * size]
            began = time.process_time()
            for action in actions:
                state.apply_action(action)
            spent, moves = spent + time.process_time() - began, moves + size
        return moves / spent

    return compare_rates(
        [(fifth_rate(4), fifth_rate(0)) for _ in range(ROUNDS)], "moves", TIMING_NOISE
    )
