"""What each action is worth in one state: by a search, or by simulations until they are enough."""

import math
import random
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyspiel

from skull_spiel.algorithms.bots.entrants import Entrant, label
from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.reporting.progress import Progress
from skull_spiel.algorithms.search.lookahead import ActionValues, Simulations, look_ahead
from skull_spiel.algorithms.search.scores import better_scores
from skull_spiel.algorithms.statistics.estimates import Estimate
from skull_spiel.games.core.contract import Array
from skull_spiel.games.core.engine import reports_draws
from skull_spiel.system.interrupts import interrupt_deferred

# With no limit given, the run ends after so many simulations, or once it has asked for so many
# moves: of a table or a network, of another policy, or of a bot.
DEFAULT_SIMULATIONS = 2000
QUICK_NODES, PYTHON_NODES, BOT_NODES = 500_000, 50_000, 5_000
# It goes on until the simulations are worth this many, for up to so many times that work.
ENOUGH_SIMULATIONS, MOST_WORK, MOST_BOT_WORK = 100, 50, 5
# A batch does about this share of that work, so that limits and Ctrl-C are heard soon.
BATCH_SHARE = 0.1
# Each batch is at most so many times the one before.
GROWTH = 4
# They are few if they are worth less than this many, and less than this share of those made.
FEW_SIMULATIONS, FEW_SHARE = 50, 1 / 3
# A bot that searches at random is asked for its choice this often, at most.
BOT_SAMPLES = 100
# A search's scores are too close to call within this share of the best return.
CLOSE_SCORES = 0.005
# So many resampled worlds show whether a rule invents moves.
TRIAL_WORLDS = 200


def are_few(simulations: int, effective: float, least: int) -> bool:
    return effective < min(least, FEW_SHARE * simulations)


class Values(NamedTuple):
    bot: str
    # Those of the table.
    columns: list[Array]
    is_best: Array
    effective_simulations: float


class Searching:
    """Where nothing is hidden and no policy ships, playing at random would miss a plain threat."""

    def __init__(self, state: pyspiel.State, seed: int) -> None:
        self._game = state.get_game()
        self._better = better_scores(self._game, compiled_game.snapshot_of(state), seed)
        self._scores = next(self._better)

    @property
    def simulations(self) -> int:
        return self._scores.simulations

    def until(self, limit: Progress) -> str:
        enough = limit.total or (math.inf if limit.seconds else DEFAULT_SIMULATIONS)
        limit.done = self.simulations
        for self._scores in self._better:  # noqa: B020
            limit.done = self.simulations
            if limit.done >= enough or limit.seconds_left <= 0:
                return "simulations" if limit.done >= enough else "seconds"
        return "proof" if self._scores.is_proven.all() else "work"

    def found(self) -> Values:
        name, simulations, values, is_proven, is_chosen = self._scores
        least, most = self._game.min_utility(), self._game.max_utility()
        ends = (np.where(is_proven, values, end) for end in (least, most))
        is_best = values >= values[is_chosen].min() - CLOSE_SCORES * most
        return Values(name, [is_chosen / is_chosen.sum(), values, *ends], is_best, simulations)


class Simulating:
    """Simulates in batches. Their sizes depend on the time only as a time limit nears."""

    def __init__(self, state: pyspiel.State, entrant: Entrant, seed: int) -> None:
        self._game = state.get_game()
        self._name = label(entrant.name, entrant.trial, entrant.game)
        policy = entrant.as_policy(seed)
        is_bot = policy.is_sampled
        self.actions, self.values, self._policy = state.legal_actions(), ActionValues(), policy
        # The bot's probabilities, each time that it was asked.
        self.choices: list[dict[int, float]] = []
        self._choices_wanted = BOT_SAMPLES if is_bot else 1
        self._default_nodes = BOT_NODES if is_bot else PYTHON_NODES
        self._most_work = MOST_BOT_WORK if is_bot else MOST_WORK
        self._default_nodes = QUICK_NODES if policy.is_compiled else self._default_nodes
        self._simulator = look_ahead(policy, state, seed)

    @property
    def simulations(self) -> int:
        return self.values.simulations

    def found(self) -> Values:
        values = self.values.estimate(self._game.min_utility(), self._game.max_utility())
        mean, low, high = np.array([values.mean, values.low, values.high])
        is_best = high >= low[mean.argmax()]
        columns = [np.mean([[*each.values()] for each in self.choices], axis=0), mean, low, high]
        return Values(self._name, columns, is_best, self.values.effective_simulations)

    def until(self, limit: Progress) -> str:
        """Returns the name of the limit that it reached."""
        limit.update(self._simulate(1))
        # The clock starts only now, as the first simulation may have had to compile the rules.
        limit.start_clock()
        if limit.total or limit.seconds:
            return self._go_on(limit, limit.total, lambda: False)
        stopped_by = self._go_on(limit, DEFAULT_SIMULATIONS, lambda: self._work >= 1)
        if not self._has_enough():
            self._go_on(limit, None, lambda: self._has_enough() or self._work >= self._most_work)
            return "simulations" if self._has_enough() else "work"
        return stopped_by

    @property
    def _work(self) -> float:
        return self._simulator.nodes / self._default_nodes

    def _has_enough(self) -> bool:
        return not are_few(self.simulations, self.values.effective_simulations, ENOUGH_SIMULATIONS)

    def _go_on(self, limit: Progress, simulations: int | None, is_done: Callable[[], bool]) -> str:
        count, before = 0, math.inf
        while (done := self.simulations) != simulations:
            if (left := limit.seconds_left) <= 0:
                return "seconds"
            if is_done():
                return "work"
            by_work = BATCH_SHARE * done / self._work
            by_time = left * count / (before - left) if count and before > left else math.inf
            wanted = min(GROWTH * count, by_work, by_time, (simulations or math.inf) - done)
            before, count = left, self._simulate(max(1, int(wanted)))
            limit.update(count)
        return "simulations"

    def _simulate(self, count: int) -> int:
        batch = self._simulator.simulate(self.actions, count)
        # Even here the bot is shown a sampled world, and never the true one.
        for world in range(min(len(batch.returns), self._choices_wanted - len(self.choices))):
            self.choices.append(self._policy.action_probabilities(self._simulator.state(world)))
        with interrupt_deferred():
            self.values.add(self._tallied(batch))
        return len(batch.returns)

    def _tallied(self, batch: Simulations) -> Simulations:
        return batch


def start_analysis(
    state: pyspiel.State, entrant: Entrant | None, seed: int
) -> Searching | Simulating:
    return Simulating(state, entrant, seed) if entrant else Searching(state, seed)


class Comparing(Simulating):
    """Measures how much better one action is than another, in the same worlds."""

    def __init__(
        self, state: pyspiel.State, entrant: Entrant, seed: int, actions: list[int]
    ) -> None:
        super().__init__(state, entrant, seed)
        self.actions, self._choices_wanted = actions, 0

    def _tallied(self, batch: Simulations) -> Simulations:
        return batch._replace(returns=batch.returns[:, :1] - batch.returns[:, 1:])

    def gain(self) -> Estimate:
        span = self._game.max_utility() - self._game.min_utility()
        found = self.values.estimate(-span, span)
        return Estimate(*np.ravel([found.mean, found.low, found.high]).tolist())


def require_weighable(state: pyspiel.State) -> None:
    """Unreported, the moves that a resampler invents most often would count for too much."""
    engine = compiled_game.engine_if_ours(state.get_game())
    if not (engine and engine.code and engine.record.resample) or reports_draws(
        engine.definition.rules
    ):
        return
    sampler, player = random.Random(0).random, state.current_player()
    worlds = (state.resample_from_infostate(player, sampler) for _ in range(TRIAL_WORLDS))
    plays = {tuple(m.action for m in each.full_history() if m.player >= 0) for each in worlds}
    if len(plays) > 1:
        raise ValueError(
            "this game's rule resample invents other players' moves, so analyse must know how "
            "likely each was: give the rule the argument draws, and call report_draw"
        )


def judge(
    state: pyspiel.State,
    played: int,
    entrant: Entrant | None,
    simulations: int | None,
    seeds: list[int],
) -> tuple[int, Estimate]:
    """The best action, and what it would have gained."""
    actions = state.legal_actions()
    if len(actions) == 1:
        return played, Estimate(0.0, 0.0, 0.0)
    run = start_analysis(state, entrant, seeds[0])
    run.until(Progress("analyse", simulations))
    found, own = run.found(), actions.index(played)
    _, values, lows, highs = found.columns
    rival = int(np.argmax(np.where(np.equal(actions, played), -np.inf, values)))
    if entrant:
        fresh = Comparing(state, entrant, seeds[1], [actions[rival], played])
        fresh.until(Progress("compare", run.simulations))
        gain = fresh.gain()
        is_clear = gain.low > 0 and values[rival] > values[own]
    else:
        # Only what is proven counts: a search's guess is no evidence of a loss.
        rival = max(
            (each for each in range(len(actions)) if each != own),
            key=lambda each: (lows[each], values[each]),
        )
        least, most = lows[rival] - highs[own], np.delete(highs, own).max() - lows[own]
        gain, is_clear = Estimate(max(least, values[rival] - values[own]), least, most), least > 0
    return (actions[rival], gain) if is_clear else (played, Estimate(0.0, 0.0, max(0.0, gain.high)))
