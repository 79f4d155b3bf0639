"""What each action is worth in one state: by a search, or by simulations until they are enough."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyspiel

from skull_spiel.algorithms.bots.entrants import Entrant, label
from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.reporting.progress import progress_bar
from skull_spiel.algorithms.search.action_values import ActionValues
from skull_spiel.algorithms.search.foreign_lookahead import ForeignLookAhead
from skull_spiel.algorithms.search.lookahead import LookAhead, Simulations, Simulator
from skull_spiel.algorithms.search.scores import better_scores
from skull_spiel.algorithms.statistics.estimates import Estimate
from skull_spiel.games.core.contract import Array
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

    def until(self, simulations: int | None, seconds: float | None) -> str:
        deadline = time.perf_counter() + (seconds or math.inf)
        for scores in self._better:
            self._scores = scores
            if self.simulations >= (simulations or (math.inf if seconds else DEFAULT_SIMULATIONS)):
                return "simulations"
            if time.perf_counter() >= deadline:
                return "seconds"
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
        self._game = game = state.get_game()
        self._name, policy = label(entrant.name, entrant.trial), entrant.as_policy(seed)
        is_bot = policy.is_sampled
        self.actions, self.values, self._policy = state.legal_actions(), ActionValues(), policy
        # The bot's probabilities, each time that it was asked.
        self.choices: list[dict[int, float]] = []
        self._choices_wanted = BOT_SAMPLES if is_bot else 1
        self._default_nodes = BOT_NODES if is_bot else PYTHON_NODES
        self._most_work = MOST_BOT_WORK if is_bot else MOST_WORK
        self._simulator: Simulator
        if compiled_game.is_ours(game):
            self._simulator = LookAhead(policy, compiled_game.snapshot_of(state), seed)
            self._default_nodes = QUICK_NODES if policy.is_quick else self._default_nodes
        else:
            self._simulator = ForeignLookAhead(state, policy, seed)

    @property
    def simulations(self) -> int:
        return self.values.simulations

    def found(self) -> Values:
        values = self.values.estimate(self._game.min_utility(), self._game.max_utility())
        mean, low, high = np.array([values.mean, values.low, values.high])
        is_best = high >= low[mean.argmax()]
        columns = [np.mean([[*each.values()] for each in self.choices], axis=0), mean, low, high]
        return Values(self._name, columns, is_best, self.values.effective_simulations)

    def until(self, simulations: int | None, seconds: float | None) -> str:
        """Returns the name of the limit that it reached."""
        self._simulate(1)
        if simulations or seconds:
            return self._go_on(simulations, seconds, lambda: False)
        stopped_by = self._go_on(DEFAULT_SIMULATIONS, None, lambda: self._work >= 1)
        if not self._has_enough():
            self._go_on(None, None, lambda: self._has_enough() or self._work >= self._most_work)
            return "simulations" if self._has_enough() else "work"
        return stopped_by

    @property
    def _work(self) -> float:
        return self._simulator.nodes / self._default_nodes

    def _has_enough(self) -> bool:
        return not are_few(self.simulations, self.values.effective_simulations, ENOUGH_SIMULATIONS)

    def _go_on(
        self, simulations: int | None, seconds: float | None, is_done: Callable[[], bool]
    ) -> str:
        # The clock starts only now, as the first simulation may have had to compile the rules.
        began = before = time.perf_counter()
        count = 0
        with progress_bar("analyse", simulations, " simulations", seconds) as bar:
            bar.update(self.simulations)
            while (done := self.simulations) != simulations:
                now = time.perf_counter()
                if (left := began + (seconds or math.inf) - now) <= 0:
                    return "seconds"
                if is_done():
                    return "work"
                by_work = BATCH_SHARE * done / self._work
                by_time = left * count / (now - before) if count and now > before else math.inf
                wanted = min(GROWTH * count, by_work, by_time, (simulations or math.inf) - done)
                before, count = now, self._simulate(max(1, int(wanted)))
                bar.update(count)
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
