"""CFR on the real games, `compare`, and recording: their speed, and the strength of Truco's CFR."""

import random
import runpy
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyspiel

import skull_spiel
from scripts.benchmarks.harness import Outcome, Row, Work, iterating, race
from scripts.benchmarks.learning import SCORING_SEED
from skull_spiel.games.core import registry
from skull_spiel.games.core.contract import Array, Record

SAMPLER = Path(__file__).parents[2] / "docs" / "examples" / "outcome_sampling.py"
EXPLORATION = 0.6


def rows() -> Iterator[Row]:
    for solver, name in ("external_mccfr", "tiny_truco"), ("outcome_mccfr", "skull_roses"):
        yield Row(f"abstraction against the observation in {solver}", partial(_keyed, solver, name))
    yield Row(
        "truco_buckets by default against truco_markov",
        partial(_wins, None, "truco_markov", 1000, 0.65),
    )
    yield Row(
        "truco_buckets after 15 minutes against network",
        partial(_wins, 900, "network", 20_000, 0.47),
    )
    yield Row("the manual's sampler against one over pyspiel states", _own_sampler)
    yield Row("subgame of a last trick of truco", partial(_within, _last_trick, 5))
    yield Row("compare of all the full games", partial(_within, _compare, 60))
    yield Row("recorded match of networks against a plain one", _recording)


def _last_words(view: Record, actions: Array) -> tuple[int, int]:
    key = 0
    for word in view.words[-12:]:
        key = key * 1009 + word
    return key, len(actions)


def _keyed(solver: str, name: str) -> Outcome:
    skull_spiel.register_abstraction("last_words", _last_words)
    game = pyspiel.load_game(name)
    ours, peer = (
        iterating(game, f"{solver}(key={key})", 10**6) for key in ("last_words", "observation")
    )
    return race(ours, peer, "iterations", 0.5)


def _wins(seconds: float | None, rival: str, count: int, share: float) -> Outcome:
    policy = skull_spiel.solve("truco", seconds=seconds).policy
    won = skull_spiel.match("truco", [policy, rival], games=count, seed=SCORING_SEED).win_rate
    return Outcome(
        f"wins {won:.1%} of {count:,} games, target {share:.0%}", won.mean, won.mean >= share
    )


def _own_sampler() -> Outcome:
    names = runpy.run_path(str(SAMPLER))
    env = skull_spiel.VectorEnv("skull_roses", 2048, key="observation", view=None)

    def ours() -> float:
        return names["outcome_sampling"](env, rounds=1, steps=200, room=100_000)[1]

    return race(ours, partial(_sample_states, env.game, {}, random.Random(0)), "steps", 10)


def _sample_states(game: pyspiel.Game, table: dict[str, Array], rng: random.Random) -> float:
    """One game of the same algorithm."""
    state, learner, reach, trail = game.new_initial_state(), rng.randrange(2), 1.0, []
    steps = 0
    while not state.is_terminal():
        if state.is_chance_node():
            state.apply_action(rng.choices(*zip(*state.chance_outcomes(), strict=True))[0])
            continue
        legal, key = state.legal_actions(), state.observation_string()
        if key not in table:
            table[key] = np.zeros((2, len(legal)))
        regrets, totals = table[key]
        weights = regrets.clip(min=0) + 1e-12
        chances, is_own = weights / weights.sum(), state.current_player() == learner
        sampled = EXPLORATION / len(legal) + (1 - EXPLORATION) * chances if is_own else chances
        (place,) = rng.choices(range(len(legal)), sampled.tolist())
        if is_own:
            trail.append((regrets, place, chances[place], sampled[place], reach))
            reach *= sampled[place]
        else:
            totals[place] += 1 / reach
        state.apply_action(legal[place])
        steps += 1
    value = state.returns()[learner]
    for regrets, place, chance, drawn, before in reversed(trail):
        regrets -= value * chance / drawn / before
        regrets[place] += value / drawn / before
        value *= chance / drawn
    return steps


def _within(work: Callable[[], str], most: float) -> Outcome:
    """The first call compiles."""
    work()
    began = time.process_time()
    what = work()
    seconds = time.process_time() - began
    return Outcome(
        f"{what} in {seconds:.1f} s, target {most} s", seconds, seconds < most, is_cost=True
    )


def _last_trick() -> str:
    deal = [f"deal {card}" for card in ("3e", "4c", "7o", "12b", "2o", "5e")]
    state = skull_spiel.replay("truco(flor=false)", [*deal, "3e", "5e", "4c", "12b"])

    def lead(leaf: pyspiel.State) -> tuple[float, float]:
        first, second = map(int, leaf.observation_string(0).split()[2:4])
        return (first - second) / 24, (second - first) / 24

    found = skull_spiel.solve(skull_spiel.subgame(state, leaf_value=lead), target=1e-3)
    return f"{found.exploitability:.1e}"


def _compare() -> str:
    names = [name for name in registry.listings() if name == registry.family(name)]
    return f"{len(skull_spiel.compare(names))} games"


def _recording() -> Outcome:
    def playing(path: Path | None) -> Work:
        return lambda: (
            skull_spiel.match("hanafuda", ["network"] * 2, games=4000, workers=1, record=path).games
        )

    with tempfile.TemporaryDirectory() as folder:
        return race(playing(Path(folder, "games.jsonl")), playing(None), "games", 0.8)
