"""Plays all of a task's games at once, so that a network is called in batches."""

import time

import numpy as np

from skull_spiel.algorithms.bots.batched import BatchedEntrant
from skull_spiel.algorithms.bots.entrants import SEED_BITS
from skull_spiel.algorithms.game_access.compiled_game import engine_of
from skull_spiel.algorithms.matches.series import MatchSetup, PlayedGame, result_for
from skull_spiel.algorithms.runtime.batches import GameBatch
from skull_spiel.games.core.contract import GAME_OVER
from skull_spiel.system.stopping import is_interrupt

_STREAM_BITS = 64


def play_deals_at_once(setup: MatchSetup, deals: range, count: int, first: int) -> list[PlayedGame]:
    """One task, as `play_deals` is."""
    engine = engine_of(setup.game)
    teams = np.array(engine.definition.teams)
    games = [(deal, side) for deal in deals[first : first + count] for side in sorted(set(teams))]
    sides, rng = np.array(games)[:, 1], setup.random_for("bots", first)
    batch = GameBatch(engine, len(games))
    shuffles = [setup.random_for("deal", deal).getrandbits(_STREAM_BITS) for deal, _ in games]
    draws = [rng.getrandbits(_STREAM_BITS) for _ in games]
    batch.set_streams(np.array(shuffles, np.uint64), np.array(draws, np.uint64))
    batch.start(batch.rows)
    players = [BatchedEntrant(each, rng.getrandbits(SEED_BITS)) for each in setup.entrants]
    # By entrant and game. A batch's time is shared evenly among its games.
    moves, seconds = np.zeros((2, len(games)), int), np.zeros((2, len(games)))
    playing = batch.rows
    while len(playing := playing[batch.to_act[playing] != GAME_OVER]):
        owners = teams[batch.to_act[playing]] != sides[playing]
        for entrant in set(owners.astype(int).tolist()):
            rows, began = playing[owners == entrant], time.perf_counter()
            try:
                actions = players[entrant](batch, rows)
            except Exception as error:
                if is_interrupt(error):
                    raise KeyboardInterrupt from None
                row = players[entrant].failing_row(batch, rows)
                where = int(batch.to_act[row]), games[row][0], batch.history(row).tolist()
                raise setup.failure(entrant, *where, error) from error
            seconds[entrant, rows] += (time.perf_counter() - began) / len(rows)
            moves[entrant, rows] += 1
            batch.play(rows, actions)
    figures = zip(
        games, batch.games.returns.tolist(), moves.T.tolist(), seconds.T.tolist(), strict=True
    )
    return [
        PlayedGame(
            deal, int(side), *result_for(side, engine.definition.teams, returns), *made, *spent
        )
        for (deal, side), returns, made, spent in figures
    ]
