"""`analyse`: what each action is worth to the player who must choose."""

import html
import math
import textwrap
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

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
from skull_spiel.algorithms.search.scores import better_scores
from skull_spiel.algorithms.support import compiled_game, stopping
from skull_spiel.algorithms.support.game_strings import short_name
from skull_spiel.algorithms.support.progress import progress_bar
from skull_spiel.algorithms.support.results import Printable, as_count, require_positive
from skull_spiel.api.bots import first_to_play
from skull_spiel.api.narrate import guide_of, hides_nothing, moves_of
from skull_spiel.games.core.contract import Array

# The first of these that plays the game is the default.
SHIPPED_POLICIES = ("skull_equilibrium", "network")
UNIFORM = "random"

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

_VALUES = ["value", "value_low", "value_high"]
_WIDTH, _LARGE_RETURN = 96, 50
_FEW = (
    "Few samples carry the weight, as few of the sampled deals explain the other players' moves. "
    "So the intervals are wide: more simulations would narrow them."
)


@dataclass(frozen=True, repr=False, eq=False)
class Analysis(Printable):
    """What each legal action is worth, as far as the acting player can know.

    Attributes:
        game: The game.
        player: The acting player.
        bot: The name of the bot that everyone was taken to play as, or of the search.
        table: A DataFrame with a row for each legal action, indexed by name. `probability` is the
            bot's. `value` is the player's mean return after the action, if everyone then plays as
            the bot does; `value_low` and `value_high` are its 95% interval. After a search, `value`
            is its score, and the interval is all the returns that it has not ruled out.
        best: The names of the actions that may be the best. If they are several, it is too close
            to call.
        labels: For each row, the words on its button in `play`.
        is_search: Whether a search scored the actions, in place of playing them out.
        simulations: How many were made for each action.
        effective_simulations: How many of equal weight would say as much. It is lower where few
            of the sampled deals explain the other players' moves.
        seconds: The time that they took, with any compiling.
        stopped_by: `"simulations"`, `"seconds"`, `"interrupt"`, `"proof"` where a search saw every
            ending, or `"work"` where no limit was given and the simulations were long.
    """

    game: pyspiel.Game
    player: int
    bot: str
    table: pd.DataFrame
    best: list[str]
    labels: list[str]
    is_search: bool
    simulations: int
    effective_simulations: float
    seconds: float
    stopped_by: str

    def to_dict(self) -> dict[str, object]:
        """Gives the facts, for JSON.

        Returns:
            Every field, with the game as its string and the table as records.
        """
        records = self.table.reset_index().to_dict("records")
        return {**vars(self), "game": str(self.game), "table": records}

    def __str__(self) -> str:
        notes = [textwrap.fill(note, _WIDTH) for note in self._notes()]
        return "\n".join([self._title(), self._rows().to_string(index=False), *notes])

    def _repr_html_(self) -> str:
        title, *notes = (f"<p>{html.escape(each)}</p>" for each in (self._title(), *self._notes()))
        return "".join([title, self._rows().to_html(index=False), *notes])

    def _rows(self) -> pd.DataFrame:
        rows = rows_of(self)
        return rows.assign(action=self.table.index[rows.index])

    def _notes(self) -> list[str]:
        return [*notes_of(self), "Action is the move's name in .table and in replay."]

    def _title(self) -> str:
        return f"{short_name(self.game)}: player {self.player} to act, and all play as {self.bot}"


def rows_of(found: Analysis) -> pd.DataFrame:
    """The table in words, as a hint shows it too: the advice first, indexed by place in `table`."""
    table, is_best = found.table.reset_index(), found.table.index.isin(found.best)
    digits = 2 if found.game.max_utility() < _LARGE_RETURN else 1
    value, low, high = (table[name].map(f"{{:z.{digits}f}}".format) for name in _VALUES)
    is_proven = table.value_low == table.value_high
    doubt = (
        np.where(is_proven, "proven", "guess") if found.is_search else "[" + low + ", " + high + "]"
    )
    rows = {
        "move": np.char.add(np.where(is_best, "* ", ""), found.labels),
        "probability": table.probability.map("{:.0%}".format),
        "value": value,
        "basis" if found.is_search else "interval": doubt,
    }
    order = np.lexsort((-table.value, -table.probability.round(2) * is_best, ~is_best))
    return pd.DataFrame(rows).iloc[order]


def notes_of(found: Analysis) -> list[str]:
    """What the rows mean."""
    game, effective = found.game, round(found.effective_simulations)
    worth = f", worth {effective:,} of equal weight" * (effective < found.simulations)
    value = (
        "its score for the player; the basis says if that is proven, or a guess at the return"
        if found.is_search
        else "the player's mean return if everyone then plays so, with a 95% interval from "
        f"{found.simulations:,} simulations{worth}"
    )
    notes = [
        "* These are too close to call."
        if len(found.best) > 1
        else "* This is the best move found.",
        f"Probability is how often the bot {found.bot} makes the move. Value is {value}. Returns "
        f"run from {game.min_utility():+zg} to {game.max_utility():+zg} ({guide_of(game).scale}).",
        "No trained bot plays this game, and random play is a poor guide." * (found.bot == UNIFORM),
        "Stopped by Ctrl-C." * (found.stopped_by == stopping.INTERRUPT),
        _FEW * _are_few(found.simulations, found.effective_simulations, FEW_SIMULATIONS),
    ]
    return list(filter(None, notes))


def _are_few(simulations: int, effective: float, least: int) -> bool:
    return effective < min(least, FEW_SHARE * simulations)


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
            plays the game; a search, in one of our games that hides nothing; or else `random`.
        simulations: How many times to play out each action. With neither limit, it makes 2,000,
            or fewer where they are long; and it goes on until they are worth 100 of equal weight,
            for up to 50 times that work, or 5 times with a bot that has no policy.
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
    began, is_open = time.perf_counter(), compiled_game.is_ours(game) and hides_nothing(game)
    run = _Search(state, seed) if bot is None and is_open else _Run(state, bot, seed)
    with stopping.until_interrupted() as stop:
        stopped_by = run.until(simulations, seconds)
    if stop.was_interrupted:
        if not run.simulations:
            raise KeyboardInterrupt
        stopped_by = stopping.INTERRUPT
        stopping.warn_stopped("analyse", "Ctrl-C", f"{run.simulations:,} simulations")
    found = run.found()
    names = pd.Index(map(state.action_to_string, state.legal_actions()), name="action")
    if _are_few(run.simulations, found.effective_simulations, FEW_SIMULATIONS):
        warnings.warn(_FEW, RuntimeWarning, stacklevel=2)
    return Analysis(
        game=game,
        player=state.current_player(),
        bot=found.bot,
        table=pd.DataFrame(np.transpose(found.columns), names, ["probability", *_VALUES]),
        best=names[found.is_best].tolist(),
        labels=[move.label for move in moves_of(state).values()],
        is_search=isinstance(run, _Search),
        simulations=run.simulations,
        effective_simulations=found.effective_simulations,
        seconds=time.perf_counter() - began,
        stopped_by=stopped_by,
    )


def _require_decision(state: pyspiel.State) -> None:
    if not isinstance(state, pyspiel.State):
        raise TypeError(
            f"analyse takes a state, not a {type(state).__name__}: replay(game, actions) makes one"
        )
    compiled_game.require_sequential(state.get_game())
    compiled_game.require_explicit_chance(state.get_game())
    if compiled_game.starts_with_secrets(state.get_game()):
        raise ValueError(
            "start_at fixes the hidden cards, so analyse would see them. Make the state with "
            "replay(game, actions) in the game itself"
        )
    if state.is_terminal():
        raise ValueError("there is nothing to analyse: the game is over")
    if state.is_chance_node():
        names = [state.action_to_string(outcome) for outcome, _ in state.chance_outcomes()]
        raise ValueError(
            f"no player is to act: chance is, so add its moves. Next may be {', '.join(names)}"
        )


class _Found(NamedTuple):
    bot: str
    # Those of the table.
    columns: list[Array]
    is_best: Array
    effective_simulations: float


class _Search:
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

    def found(self) -> _Found:
        name, simulations, values, is_proven, is_chosen = self._scores
        least, most = self._game.min_utility(), self._game.max_utility()
        ends = (np.where(is_proven, values, end) for end in (least, most))
        is_best = values >= values[is_chosen].min() - CLOSE_SCORES * most
        return _Found(name, [is_chosen / is_chosen.sum(), values, *ends], is_best, simulations)


class _Run:
    """Simulates in batches. Their sizes depend on the time only as a time limit nears."""

    def __init__(self, state: pyspiel.State, bot: Entrant | None, seed: int) -> None:
        self._game = game = state.get_game()
        if bot is None:
            bot = first_to_play(game, [*SHIPPED_POLICIES, UNIFORM])
        self._name = entrants.label(entrants.name_of(bot), entrants.seat(bot, game, 0, 0))
        policy = as_policy(game, bot, seed)
        is_bot = isinstance(policy, BotPolicy)
        self.actions, self.values, self._policy = state.legal_actions(), ActionValues(), policy
        # The bot's probabilities, each time that it was asked.
        self.choices: list[list[float]] = []
        self._choices_wanted = BOT_SAMPLES if is_bot else 1
        self._default_nodes = BOT_NODES if is_bot else PYTHON_NODES
        self._most_work = MOST_BOT_WORK if is_bot else MOST_WORK
        self._simulator: Simulator
        if compiled_game.is_ours(game):
            snapshot, ask = compiled_game.snapshot_of(state), asker_of(game, policy, not is_bot)
            self._simulator = LookAhead(game, snapshot, ask, seed, is_uniform=is_uniform(policy))
            self._default_nodes = QUICK_NODES if is_quick(policy) else self._default_nodes
        else:
            self._simulator = ForeignLookAhead(state, policy, seed)

    @property
    def simulations(self) -> int:
        return self.values.simulations

    def found(self) -> _Found:
        values = self.values.estimate(self._game.min_utility(), self._game.max_utility())
        mean, low, high = np.array([values.mean, values.low, values.high])
        is_best = high >= low[mean.argmax()]
        columns = [np.mean(self.choices, axis=0), mean, low, high]
        return _Found(self._name, columns, is_best, self.values.effective_simulations)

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
        return not _are_few(self.simulations, self.values.effective_simulations, ENOUGH_SIMULATIONS)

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
            self.choices.append(probabilities_at(self._policy, self._simulator.state(world)))
        with stopping.interrupt_deferred():
            self.values.add(batch)
        return len(batch.returns)
