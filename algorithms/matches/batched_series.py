"""Plays all of a task's games at once, so that a network is called in batches."""

import time

import numpy as np

from skull_spiel.algorithms.bots.batched import BatchedEntrant
from skull_spiel.algorithms.bots.entrants import SEED_BITS
from skull_spiel.algorithms.game_access.compiled_game import engine_of
from skull_spiel.algorithms.matches.series import Ending, MatchSetup, Played
from skull_spiel.algorithms.runtime.batches import GameBatch
from skull_spiel.games.core.contract import GAME_OVER
from skull_spiel.system.stopping import is_interrupt

_STREAM_BITS = 64


def play_deals_at_once(setup: MatchSetup, deals: range, count: int, first: int) -> Played:
    """One task, as `play_deals` is."""
    engine = engine_of(setup.game)
    games = [(deal, side) for deal in deals[first : first + count] for side in setup.seatings]
    seatings, rng = (
        np.array([setup.seatings[side] for _, side in games]),
        setup.random_for("bots", first),
    )
    batch = GameBatch(engine, len(games))
    shuffles = [setup.random_for("deal", deal).getrandbits(_STREAM_BITS) for deal, _ in games]
    draws = [rng.getrandbits(_STREAM_BITS) for _ in games]
    batch.set_streams(np.array(shuffles, np.uint64), np.array(draws, np.uint64))
    batch.start(batch.rows)
    players = [BatchedEntrant(each, rng.getrandbits(SEED_BITS)) for each in setup.entrants]
    # By entrant and game. A batch's time is shared evenly among its games.
    seconds = np.zeros((len(players), len(games)))
    moves = seconds.astype(int)
    playing = batch.rows
    while len(playing := playing[batch.to_act[playing] != GAME_OVER]):
        owners = seatings[playing, batch.to_act[playing]]
        for entrant in set(owners.tolist()):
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
    endings = []
    figures = batch.games.returns.tolist(), moves.T.tolist(), seconds.T.tolist()
    for row, ((deal, side), returns, made, spent) in enumerate(zip(games, *figures, strict=True)):
        history = batch.history(row).tolist() if setup.is_recorded else list[int]()
        endings.append(Ending(deal, side, returns, made, spent, history))
    return setup.played(endings)
