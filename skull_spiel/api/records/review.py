"""`review`: what each move of a game gave away."""

import textwrap
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyspiel

from skull_spiel.algorithms.arguments.checks import as_count, as_seat
from skull_spiel.algorithms.bots.entrants import Entrant, EntrantLike, label
from skull_spiel.algorithms.evaluation.action_analysis import Comparing, Searching, Simulating
from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.algorithms.game_access.requirements import require_playable
from skull_spiel.algorithms.reporting.progress import progress_bar
from skull_spiel.algorithms.reporting.results import Printable, pickled_by_name
from skull_spiel.algorithms.reporting.tables import WIDTH, Table
from skull_spiel.algorithms.statistics.estimates import Estimate
from skull_spiel.api.analysis import analyst, require_analysable
from skull_spiel.api.records.files import Recorded, as_record
from skull_spiel.system.stopping import INTERRUPT, until_interrupted, warn_stopped

COLUMNS = ("move", "player", "action", "best", "loss", "loss_low", "loss_high")
SEARCH = "a search"


@pickled_by_name
@dataclass(frozen=True, repr=False, eq=False)
class Review(Printable):
    """What `review` returns. It prints the moves with a clear loss.

    Attributes:
        game: The game.
        bot: The name of the bot that everyone was taken to play as afterwards.
        table: A DataFrame with a row for each decision, indexed by its place in the history.
            `player` played `action`, and `best` would have won `loss` more; `loss_low` and
            `loss_high` are its 95% interval. Where no action is clearly better, `best` is `action`
            and `loss` is 0, and `loss_high` is the most that its closest rival may be better by.
        stopped_by: `"interrupt"` if Ctrl-C cut it short.
    """

    game: pyspiel.Game
    bot: str
    table: pd.DataFrame
    stopped_by: str | None = None

    def to_dict(self) -> dict[str, object]:
        """Gives the facts, for JSON.

        Returns:
            Every field, with the game as its string and the table as records.
        """
        records = self.table.reset_index().to_dict("records")
        return {**vars(self), "game": str(self.game), "table": records}

    def __str__(self) -> str:
        losses = Table(self.table[self.table.loss > 0])
        title = (
            f"{short_name(self.game)}: {len(losses)} of {len(self.table)} decisions lost clearly"
        )
        method = (
            "the search's scores, with what it has not ruled out"
            if self.bot == SEARCH
            else f"returns if everyone then plays as {self.bot}, with 95% intervals"
        )
        note = f"Losses are in {method}. Each decision is judged by what its player knew."
        stopped = " Stopped by Ctrl-C." * bool(self.stopped_by)
        return "\n".join(
            [title, *[repr(losses)] * (not losses.empty), textwrap.fill(note + stopped, WIDTH)]
        )


def review(
    state: Recorded,
    player: int | None = None,
    bot: EntrantLike | None = None,
    simulations: int | None = None,
    seed: int = 0,
) -> Review:
    """Runs `analyse` at each past decision, and says what the move that was made gave away.

    The best of several noisy values is too high. So the move's strongest rival is picked first, and
    the two are then compared in fresh simulations. Ctrl-C returns the decisions so far.

    Args:
        state: The state after the moves, or a record from `read_games`.
        player: Only this seat's decisions. By default, everyone's.
        bot: As in `analyse`.
        simulations: As in `analyse`, for each of the two steps.
        seed: The same seed gives the same result.

    Returns:
        A `Review`.
    """
    state, seed = as_record(state).state, as_count("seed", seed, least=0)
    require_playable(game := state.get_game())
    player = None if player is None else as_seat(player, game.num_players())
    simulations = None if simulations is None else as_count("simulations", simulations)
    entrant, line, rows = analyst(game, bot), game.new_initial_state(), list[tuple[object, ...]]()
    name = label(entrant.name, entrant.trial) if entrant else SEARCH
    moves = state.full_history()
    wanted = [each.player >= 0 and player in (None, each.player) for each in moves]
    with until_interrupted() as stop, progress_bar("review", sum(wanted), " decisions") as bar:
        for number, move in enumerate(moves):
            if wanted[number]:
                require_analysable(line)
                seeds = np.random.SeedSequence([seed, number]).generate_state(2).tolist()
                best, loss = _judge(line, move.action, entrant, simulations, seeds)
                names = map(line.action_to_string, (move.action, best))
                rows.append((number, move.player, *names, loss.mean, loss.low, loss.high))
                bar.update()
            line.apply_action(move.action)
    if stop.was_interrupted:
        warn_stopped("review", INTERRUPT, f"{len(rows)} of {sum(wanted)} decisions")
    table = Table(rows, columns=list(COLUMNS)).set_index(COLUMNS[0])
    return Review(game, name, table, INTERRUPT if stop.was_interrupted else None)


def _judge(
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
    run = Simulating(state, entrant, seeds[0]) if entrant else Searching(state, seeds[0])
    run.until(simulations, None)
    found, own = run.found(), actions.index(played)
    _, values, lows, highs = found.columns
    rival = int(np.argmax(np.where(np.equal(actions, played), -np.inf, values)))
    if entrant:
        fresh = Comparing(state, entrant, seeds[1], [actions[rival], played])
        fresh.until(run.simulations, None)
        gain = fresh.gain()
        is_clear = gain.low > 0 and values[rival] > values[own]
    else:
        least = max(0.0, lows[rival] - highs[own])
        gain = Estimate(values[rival] - values[own], least, highs[rival] - lows[own])
        is_clear = not found.is_best[own]
    return (actions[rival], gain) if is_clear else (played, Estimate(0.0, 0.0, max(0.0, gain.high)))
