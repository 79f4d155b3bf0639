"""The one loop that plays bots, for matches, for games with people and for responses."""

import inspect
import time
from collections.abc import Callable, Mapping

import pyspiel

from skull_spiel.algorithms.bots.agent import Agent
from skull_spiel.games.core.contract import GAME_OVER


class SeatedBots:
    """Bots in some or all of a game's seats.

    Attributes:
        moves: By seat, the moves that its bot has made.
        seconds: By seat, the wall time that those took.
        last_called: The seat whose bot was called last: after an error, the culprit.
    """

    def __init__(self, bots: Mapping[int, pyspiel.Bot]) -> None:
        self._bots = bots
        self._listeners = [seat for seat, bot in bots.items() if listens(bot)]
        self.moves, self.seconds = dict.fromkeys(bots, 0), dict.fromkeys(bots, 0.0)
        self.last_called = 0

    def restart(self) -> None:
        for self.last_called, bot in self._bots.items():  # noqa: B020
            bot.restart()

    def play(
        self,
        state: pyspiel.State,
        others: Callable[[pyspiel.State], int | None],
        watch: Callable[[pyspiel.State, int], object] | None = None,
    ) -> None:
        """Plays on in place, to the end of the game.

        Args:
            state: Bots only get copies of it, so that a careless one cannot change the game.
            others: Gives the move of chance or of a seat without a bot, or None to stop there.
            watch: Sees each state and its move, before the move is made.
        """
        bots = self._bots
        while (mover := state.current_player()) != GAME_OVER:
            action = self._step(mover, state) if mover in bots else others(state)
            if action is None:
                return
            for seat in self._listeners:
                if seat != mover:
                    self.last_called = seat
                    bots[seat].inform_action(state.clone(), mover, action)
            if watch is not None:
                watch(state, action)
            state.apply_action(action)

    def follow(self, state: pyspiel.State, history: list[int]) -> list[int]:
        """Catches up with a game that is played elsewhere. Returns the bots' moves from there."""
        self.play(
            state, lambda state: history[n] if (n := state.move_number()) < len(history) else None
        )
        return state.history()[len(history) :]

    def _step(self, seat: int, state: pyspiel.State) -> int:
        self.last_called, began = seat, time.perf_counter()
        action = self._bots[seat].step(state.clone())
        self.seconds[seat] += time.perf_counter() - began
        self.moves[seat] += 1
        legal = state.legal_actions()
        if not hasattr(action, "__index__") or action not in legal:
            raise ValueError(f"illegal action {action!r}; the legal ones are {legal}")
        return int(action)


def listens(bot: pyspiel.Bot) -> bool:
    """Most of our agents need no news of each move, which saves many calls."""
    return not isinstance(bot, Agent) or inspect.isfunction(type(bot).inform_action)
