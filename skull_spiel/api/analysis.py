"""`analyse`: what each action is worth to the player who must choose."""

import html
import textwrap
import time
import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyspiel

from skull_spiel.algorithms.arguments.checks import as_count, require_positive
from skull_spiel.algorithms.bots.basic import PolicyAgent
from skull_spiel.algorithms.bots.entrants import Entrant, EntrantLike
from skull_spiel.algorithms.evaluation.action_analysis import (
    FEW_SIMULATIONS,
    are_few,
    require_weighable,
    start_analysis,
)
from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.algorithms.game_access.requirements import require_playable, require_replayable
from skull_spiel.algorithms.reporting.progress import LongCall
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.storage.exports import Exportable
from skull_spiel.api.bots import default_bot, enter
from skull_spiel.api.narrate import guide_of, moves_of
from skull_spiel.system import stopping

UNIFORM = "random"

_VALUES = ["value", "value_low", "value_high"]
_WIDTH, _LARGE_RETURN = 96, 50
_FEW = (
    "Few samples carry the weight, as few of the sampled deals explain the other players' moves. "
    "So the intervals are wide: more simulations would narrow them."
)


@pickled_by_name
@dataclass(frozen=True, repr=False, eq=False)
class Analysis(Exportable):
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

    def __setstate__(self, state: dict[str, object]) -> None:
        """Stored pickles may lack the fields that follow from the table."""
        table: pd.DataFrame = state["table"]
        best = table.index[table.value_high >= table.value_low.iloc[table.value.argmax()]]
        vars(self).update({"best": [*best], "labels": [*table.index], "is_search": False, **state})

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
        _FEW * are_few(found.simulations, found.effective_simulations, FEW_SIMULATIONS),
    ]
    return list(filter(None, notes))


def analyse(
    state: pyspiel.State,
    bot: EntrantLike | None = None,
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
    require_analysable(state)
    game, seed = state.get_game(), as_count("seed", seed, least=0)
    if simulations is not None:
        simulations = as_count("simulations", simulations)
    if seconds is not None:
        require_positive("seconds", seconds)
    began, entrant = time.perf_counter(), analyst(game, bot)
    with LongCall("analyse", simulations, "simulations", seconds) as call:
        run = start_analysis(state, entrant, seed)
        reached = run.until(call)
    found = run.found()
    names = pd.Index(map(state.action_to_string, state.legal_actions()), name="action")
    if are_few(run.simulations, found.effective_simulations, FEW_SIMULATIONS):
        warnings.warn(_FEW, RuntimeWarning, stacklevel=2)
    return Analysis(
        game=game,
        player=state.current_player(),
        bot=found.bot,
        table=pd.DataFrame(np.transpose(found.columns), names, ["probability", *_VALUES]),
        best=names[found.is_best].tolist(),
        labels=[move.label for move in moves_of(state).values()],
        is_search=entrant is None,
        simulations=run.simulations,
        effective_simulations=found.effective_simulations,
        seconds=time.perf_counter() - began,
        stopped_by=call.stopped_by or reached,
    )


def analyst(game: pyspiel.Game, bot: EntrantLike | None) -> Entrant | None:
    """How everyone is taken to play, or None where a search scores the actions."""
    if bot is None and compiled_game.hides_nothing(game) and compiled_game.is_ours(game):
        return None
    return enter(game, default_bot(game, PolicyAgent) if bot is None else bot)


def require_analysable(state: pyspiel.State) -> None:
    if not isinstance(state, pyspiel.State):
        raise TypeError(
            f"analyse takes a state, not a {type(state).__name__}: replay(game, actions) makes one"
        )
    require_playable(state.get_game())
    if compiled_game.starts_with_secrets(state.get_game()):
        raise ValueError(
            "start_at fixes the hidden cards, so analyse would see them. Make the state with "
            "replay(game, actions) in the game itself; subgame(state) solves the rest of a game"
        )
    if state.is_terminal():
        raise ValueError("there is nothing to analyse: the game is over")
    if state.is_chance_node():
        names = [state.action_to_string(outcome) for outcome, _ in state.chance_outcomes()]
        raise ValueError(
            f"no player is to act: chance is, so add its moves. Next may be {', '.join(names)}"
        )
    if not compiled_game.hides_nothing(state.get_game()):
        require_replayable(state)
    require_weighable(state)
