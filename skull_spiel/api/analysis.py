"""`analyse`: what each action is worth to the player who must choose."""

import html
import math
import time
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyspiel

from skull_spiel.algorithms.bots import entrants
from skull_spiel.algorithms.bots.as_policy import BotPolicy, as_policy
from skull_spiel.algorithms.bots.entrants import Entrant
from skull_spiel.algorithms.policies.batched import asker_of, is_quick, is_uniform
from skull_spiel.algorithms.policies.tabular import probabilities_at
from skull_spiel.algorithms.search.action_values import ActionValues
from skull_spiel.algorithms.search.foreign_lookahead import ForeignLookAhead
from skull_spiel.algorithms.search.lookahead import LookAhead, Simulator
from skull_spiel.algorithms.support import compiled_game, stopping
from skull_spiel.algorithms.support.game_strings import short_name
from skull_spiel.algorithms.support.progress import progress_bar
from skull_spiel.algorithms.support.results import Printable, as_count, require_positive
from skull_spiel.api.bots import first_to_play
from skull_spiel.games.jit.interrupts import interrupt_deferred

# The first of these that plays the game is the default.
SHIPPED_POLICIES = ("skull_equilibrium", "network")
UNIFORM = "random"

# With no limit given, the run ends after so many simulations, or once it has asked for so many
# moves: of a table or a network, of another policy, or of a bot.
DEFAULT_SIMULATIONS = 2000
QUICK_NODES, PYTHON_NODES, BOT_NODES = 500_000, 50_000, 5_000
# A batch does about this share of that work, so that limits and Ctrl-C are heard soon.
BATCH_SHARE = 0.1
# Each batch is at most so many times the one before.
GROWTH = 4
# It warns if the simulations are worth less than this many, and less than this share of them.
FEW_SIMULATIONS, FEW_SHARE = 50, 1 / 3
# A bot that searches at random is asked for its choice this often, at most.
BOT_SAMPLES = 100


@dataclass(frozen=True, repr=False, eq=False)
class Analysis(Printable):
    """What each legal action is worth, as far as the acting player can know.

    Attributes:
        game: The game.
        player: The acting player.
        bot: The name of the bot that everyone was taken to play as.
        table: A DataFrame with a row for each legal action, indexed by name. `probability` is the
            bot's. `value` is the player's mean return after the action, if everyone then plays as
            the bot does; `value_low` and `value_high` are its 95% interval.
        simulations: How many were made for each action.
        effective_simulations: How many of equal weight would say as much. It is lower where few
            of the sampled deals explain the other players' moves.
        seconds: The time that they took, with any compiling.
        stopped_by: `"simulations"`, `"seconds"`, `"interrupt"`, or `"work"` where no limit was
            given and the simulations were long.
    """

    game: pyspiel.Game
    player: int
    bot: str
    table: pd.DataFrame
    simulations: int
    effective_simulations: float
    seconds: float
    stopped_by: str

    def to_dict(self) -> dict[str, Any]:
        """Gives the facts, for JSON.

        Returns:
            Every field, with the game as its string and the table as records.
        """
        records = self.table.reset_index().to_dict("records")
        return {**vars(self), "game": str(self.game), "table": records}

    def __str__(self) -> str:
        table = self.table.rename_axis(None).to_string(float_format="{:z.3f}".format)
        return "\n".join([self._title(), table, *self._notes()])

    def _repr_html_(self) -> str:
        title, notes = html.escape(self._title()), "<br>".join(map(html.escape, self._notes()))
        return f"<p>{title}</p>{self.table.to_html(float_format='{:z.3f}'.format)}<p>{notes}</p>"

    def _title(self) -> str:
        bot = f"{UNIFORM} (uniform)" if self.bot == UNIFORM else self.bot
        return f"{short_name(self.game)}: player {self.player} to act, and all play as {bot}"

    def _notes(self) -> list[str]:
        notes = [f"{self.simulations:,} simulations of each action"]
        if round(self.effective_simulations) < self.simulations:
            notes[0] += f", worth {self.effective_simulations:,.0f} of equal weight"
        notes[0] += "; the intervals are 95%."
        if self.stopped_by == stopping.INTERRUPT:
            notes.append("Stopped by Ctrl-C.")
        return [*notes, *filter(None, [self._warning()])]

    def _warning(self) -> str:
        if self.effective_simulations >= min(FEW_SIMULATIONS, FEW_SHARE * self.simulations):
            return ""
        return (
            "Few samples carry the weight, as few of the sampled deals explain the other players' "
            "moves. The values may lie outside their intervals: ask for more simulations."
        )


def analyse(
    state: pyspiel.State,
    bot: Entrant | None = None,
    simulations: int | None = None,
    seconds: float | None = None,
    seed: int = 0,
) -> Analysis:
    """Estimates each legal action's value, from the acting player's information state alone.

    It samples the hidden cards, and plays each action out to the end of the game. A sample counts
    for more if the bot would more likely have made the other players' moves with those cards.
    Ctrl-C returns the result so far.

    Args:
        state: A state at which a player is to act, such as one from `replay`. In OpenSpiel's own
            games with hidden information, the histories that fit it must be few enough to list.
        bot: How everyone plays, before this move and after it: a spec, a policy, or a function
            that makes bots. The default is `skull_equilibrium` or `network` where one of them
            plays the game, and otherwise `random`.
        simulations: How many times to play out each action. With neither limit, it makes 2,000,
            or fewer where they are long.
        seconds: A time limit, counted from the end of the first simulation.
        seed: The same seed gives the same result, unless `seconds` ends the run.

    Returns:
        An `Analysis`.
    """
    _require_decision(state)
    game, seed = state.get_game(), as_count("seed", seed, least=0)
    if simulations is not None:
        simulations = as_count("simulations", simulations)
    if seconds is not None:
        require_positive("seconds", seconds)
    if bot is None:
        bot = first_to_play(game, [*SHIPPED_POLICIES, UNIFORM])
    name = entrants.label(entrants.name_of(bot), entrants.seat(bot, game, 0, 0))

    run = _Run(state, as_policy(game, bot, seed), seed)
    with stopping.until_interrupted() as stop:
        stopped_by = run.until(simulations, seconds)
    if stop.was_interrupted:
        if not run.values.simulations:
            raise KeyboardInterrupt
        stopped_by = stopping.INTERRUPT
        stopping.warn_stopped("analyse", stopped_by, f"{run.values.simulations:,} simulations")
    values = run.values.estimate(game.min_utility(), game.max_utility())
    columns = {"value": values.mean, "value_low": values.low, "value_high": values.high}
    names = pd.Index([state.action_to_string(action) for action in run.actions], name="action")
    result = Analysis(
        game=game,
        player=state.current_player(),
        bot=name,
        table=pd.DataFrame({"probability": np.mean(run.choices, axis=0), **columns}, names),
        simulations=run.values.simulations,
        effective_simulations=run.values.effective_simulations,
        seconds=time.perf_counter() - run.began,
        stopped_by=stopped_by,
    )
    if warning := result._warning():
        warnings.warn(warning, RuntimeWarning, stacklevel=2)
    return result


def _require_decision(state: Any) -> None:
    if not isinstance(state, pyspiel.State):
        raise TypeError(
            f"analyse takes a state, not a {type(state).__name__}: replay(game, actions) makes one"
        )
    compiled_game.require_sequential(state.get_game())
    compiled_game.require_explicit_chance(state.get_game())
    if state.is_terminal():
        raise ValueError("there is nothing to analyse: the game is over")
    if state.is_chance_node():
        names = [state.action_to_string(outcome) for outcome, _ in state.chance_outcomes()]
        raise ValueError(
            f"no player is to act: chance is, so add its moves. Next may be {', '.join(names)}"
        )


class _Run:
    """Simulates in batches. Their sizes depend on the time only as a time limit nears."""

    def __init__(self, state: pyspiel.State, policy: Any, seed: int) -> None:
        game, is_bot = state.get_game(), isinstance(policy, BotPolicy)
        self.actions, self.values, self._policy = state.legal_actions(), ActionValues(), policy
        # The bot's probabilities, each time that it was asked.
        self.choices: list[list[float]] = []
        self._choices_wanted, self.began = BOT_SAMPLES if is_bot else 1, time.perf_counter()
        self._default_nodes = BOT_NODES if is_bot else PYTHON_NODES
        self._simulator: Simulator
        if compiled_game.is_ours(game):
            snapshot, ask = compiled_game.snapshot_of(state), asker_of(game, policy, not is_bot)
            self._simulator = LookAhead(game, snapshot, ask, seed, is_uniform=is_uniform(policy))
            self._default_nodes = QUICK_NODES if is_quick(policy) else self._default_nodes
        else:
            self._simulator = ForeignLookAhead(state, policy, seed)

    def until(self, simulations: int | None, seconds: float | None) -> str:
        """Returns the name of the limit that it reached."""
        nodes = math.inf
        if simulations is None and seconds is None:
            simulations, nodes = DEFAULT_SIMULATIONS, self._default_nodes
        self._simulate(1)
        # The clock starts only now, as the first simulation may have had to compile the rules.
        began = before = time.perf_counter()
        count = 0
        with progress_bar("analyse", simulations, " simulations", seconds) as bar:
            bar.update(1)
            while (done := self.values.simulations) != simulations:
                now = time.perf_counter()
                if (left := began + (seconds or math.inf) - now) <= 0:
                    return "seconds"
                if self._simulator.nodes >= nodes:
                    return "work"
                by_work = BATCH_SHARE * self._default_nodes * done / self._simulator.nodes
                by_time = left * count / (now - before) if count and now > before else math.inf
                wanted = min(GROWTH * count, by_work, by_time, (simulations or math.inf) - done)
                before, count = now, self._simulate(max(1, int(wanted)))
                bar.update(count)
        return "simulations"

    def _simulate(self, count: int) -> int:
        batch = self._simulator.simulate(self.actions, count)
        # Even here the bot is shown a sampled world, and never the true one.
        for world in range(min(len(batch.returns), self._choices_wanted - len(self.choices))):
            self.choices.append(probabilities_at(self._policy, self._simulator.state(world)))
        with interrupt_deferred():
            self.values.add(batch)
        return len(batch.returns)
