"""`review`: what each move of a game gave away."""

import textwrap
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyspiel

from skull_spiel.algorithms.arguments.checks import as_count, as_seat
from skull_spiel.algorithms.bots.entrants import EntrantLike, label
from skull_spiel.algorithms.evaluation.action_analysis import judge
from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.algorithms.game_access.requirements import require_playable
from skull_spiel.algorithms.reporting.progress import LongCall
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.reporting.tables import WIDTH, Table
from skull_spiel.algorithms.statistics.estimates import Estimate
from skull_spiel.algorithms.storage.exports import Exportable
from skull_spiel.api.analysis import analyst, require_analysable
from skull_spiel.api.narrate import moves_of
from skull_spiel.api.records.files import Recorded, as_record

COLUMNS = ("move", "player", "action", "best", "loss", "loss_low", "loss_high")
IN_WORDS = ("verdict", "played", "better")
LOST, SOUND, UNJUDGED = "lost", "sound", "unjudged"
# A move is sound if it is shown to lose less than this share of the payoff range.
SMALL_LOSS = 0.05
SEARCH = "a search"


@pickled_by_name
@dataclass(frozen=True, repr=False, eq=False)
class Review(Exportable):
    """What `review` returns. It prints the moves with a clear loss.

    Attributes:
        game: The game.
        bot: The name of the bot that everyone was taken to play as afterwards.
        table: A DataFrame with a row for each decision, indexed by its place in the history.
            `player` played `action`, and `best` would have won `loss` more; `loss_low` and
            `loss_high` are its 95% interval. Where no action is clearly better, `best` is `action`
            and `loss` is 0, and `loss_high` is the most that its closest rival may be better by.
            `verdict` is `"lost"`; `"sound"`, if that is under 5% of the payoff range; or else
            `"unjudged"`. `played` and `better` are the two actions in words.
        stopped_by: `"interrupt"` if Ctrl-C cut it short.
        state: The state after the moves. `play(review)` opens the game at its costliest one.
    """

    game: pyspiel.Game
    bot: str
    table: pd.DataFrame
    stopped_by: str | None = None
    state: pyspiel.State | None = None
    UNWRITTEN = ("state",)

    def __str__(self) -> str:
        table = self.table
        if "verdict" not in table:  # that of a stored pickle
            table = table.assign(verdict="", played=table.action, better=table.best)
        losses, unjudged = table[table.loss > 0], table.verdict.eq(UNJUDGED).sum()
        title = f"{short_name(self.game)}: {len(losses)} of {len(table)} decisions lost clearly"
        lines = [
            f"Move {row.Index}: player {row.player} chose “{row.played}”, and “{row.better}” would "
            f"have won {Estimate(row.loss, row.loss_low, row.loss_high)} more."
            for row in losses.itertuples()
        ]
        method = (
            "what a search has proven"
            if self.bot == SEARCH
            else f"returns if everyone then plays as {self.bot}, with 95% intervals"
        )
        note = f"Losses are in {method}. Each decision is judged by what its player knew."
        note += " More simulations would judge more of them." * bool(unjudged)
        note += " Stopped by Ctrl-C." * bool(self.stopped_by)
        title += f", and {unjudged} could not be judged" * bool(unjudged)
        return "\n".join(textwrap.fill(line, WIDTH) for line in (title, *lines, note))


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
    name = label(entrant.name, entrant.trial, entrant.game) if entrant else SEARCH
    moves, small = state.full_history(), SMALL_LOSS * (game.max_utility() - game.min_utility())
    wanted = [each.player >= 0 and player in (None, each.player) for each in moves]
    with LongCall("review", sum(wanted), "decisions", can_be_empty=True) as call:
        for number, move in enumerate(moves):
            if wanted[number]:
                require_analysable(line)
                seeds = np.random.SeedSequence([seed, number]).generate_state(2).tolist()
                best, loss = judge(line, move.action, entrant, simulations, seeds)
                names = map(line.action_to_string, (move.action, best))
                words = (moves_of(line)[action].label for action in (move.action, best))
                verdict = LOST if loss.mean else SOUND if loss.high <= small else UNJUDGED
                rows.append((number, move.player, *names, *vars(loss).values(), verdict, *words))
                call.update()
            line.apply_action(move.action)
    table = Table(pd.DataFrame(rows, columns=[*COLUMNS, *IN_WORDS]).set_index(COLUMNS[0]))
    return Review(game, name, table, call.stopped_by, state.clone())
