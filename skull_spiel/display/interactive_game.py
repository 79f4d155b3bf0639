"""A game between people and bots, whatever shows it."""

import itertools
import random
from collections.abc import Sequence
from typing import Any

import pyspiel

from skull_spiel.algorithms.bots import entrants
from skull_spiel.algorithms.bots.seated import SeatedBots
from skull_spiel.algorithms.support import compiled_game
from skull_spiel.algorithms.support.random_moves import sample_chance
from skull_spiel.algorithms.support.results import as_count, as_seat
from skull_spiel.api.bots import make_bot
from skull_spiel.api.render import Picture, view_of

HUMAN = "human"


class InteractiveGame:
    """Bots and chance move at once, so it always waits for a person or has ended."""

    def __init__(self, game: pyspiel.Game, bots: Any, player: int, seed: int | None) -> None:
        compiled_game.require_sequential(game)
        self.seed = random.randrange(10**6) if seed is None else seed
        self.seed = as_count("seed", self.seed, least=0)
        self.game, self.states = game, [game.new_initial_state()]
        self._bots: dict[int, pyspiel.Bot] = {}
        self.names = []
        for seat, entrant in enumerate(_seating(game, bots, player)):
            if entrant is None:
                self.names.append(HUMAN)
                continue
            is_made = isinstance(entrant, pyspiel.Bot)
            bot = entrant if is_made else make_bot(entrant, game, seat, self.seed + seat)
            self._bots[seat] = bot
            self.names.append(entrants.label(entrants.name_of(entrant), bot))
        self._seated = SeatedBots(self._bots)
        self._seated.restart()
        self._play_on()

    @property
    def state(self) -> pyspiel.State:
        return self.states[-1]

    @property
    def viewer(self) -> int | None:
        """Whose eyes to use. When the game is over, nothing is hidden."""
        return None if self.state.is_terminal() else self.state.current_player()

    def picture(self, step: int = -1) -> Picture:
        return view_of(self.states[step], self.viewer)

    def move(self, action: int) -> None:
        """If a bot then fails, the move is taken back."""
        self.state.clone().apply_action_with_legality_check(action)
        length = len(self.states)
        try:
            self._play_on(action)
        except BaseException:
            self._rewind(length)
            raise

    def last_human_step(self) -> int | None:
        steps = reversed(range(len(self.states) - 1))
        return next((step for step in steps if self._is_humans_turn(self.states[step])), None)

    def undo(self) -> bool:
        """Takes back a person's last move and all that followed. False if there is none."""
        step = self.last_human_step()
        if step is not None:
            self._rewind(step + 1)
        return step is not None

    def log(self, first: int = 0, last: int | None = None) -> list[str]:
        """The steps between these states, as far as the viewer knows them."""
        states, viewer = self.states[first : None if last is None else last + 1], self.viewer
        lines = (self._told(before, after, viewer) for before, after in itertools.pairwise(states))
        return [line for line in lines if line]

    def result(self) -> str:
        paid = enumerate(zip(self.names, self.state.returns(), strict=True))
        return "Returns: " + ", ".join(
            f"player {seat} ({name}) {won:+.4g}" for seat, (name, won) in paid
        )

    def _told(self, before: pyspiel.State, after: pyspiel.State, viewer: int | None) -> str:
        mover, kinds = before.current_player(), pyspiel.GameType.Information
        if viewer is not None and self.game.get_type().information != kinds.PERFECT_INFORMATION:
            if compiled_game.is_ours(self.game):
                known = len(before.information_state_string(viewer))
                return after.information_state_string(viewer)[known:].strip()
            if mover != viewer:
                return ""  # another game does not say which of its moves are public
        name = before.action_to_string(after.history()[-1])
        return f"{'chance' if mover < 0 else f'player {mover}'}: {name}"

    def _is_humans_turn(self, state: pyspiel.State) -> bool:
        return state.is_player_node() and state.current_player() not in self._bots

    def _play_on(self, chosen: int | None = None) -> None:
        """Makes the person's move, if one is given, and then those of the bots and of chance."""
        state, earlier = self.state.clone(), self.states[:-1]
        step = len(earlier)

        def others(state: pyspiel.State) -> int | None:
            if state.is_chance_node():
                # The same draw for the same step, so that undoing does not reshuffle.
                return sample_chance(state, random.Random(repr((self.seed, len(earlier) + 1))))
            return chosen if len(earlier) == step else None

        self._seated.play(state, others, lambda before, _: earlier.append(before.clone()))
        self.states = [*earlier, state]

    def _rewind(self, length: int) -> None:
        del self.states[length:]
        for bot in self._bots.values():
            entrants.restart_at(bot, self.state.clone())


def _seating(game: pyspiel.Game, bots: Any, player: int) -> list[Any]:
    """An entrant for each seat, with None for a person."""
    seats = game.num_players()
    player = as_seat(player, seats)
    if bots is None:
        bots = "ismcts" if compiled_game.is_ours(game) else "random"
    given = list(bots) if isinstance(bots, Sequence) and not isinstance(bots, str) else [bots]
    given = [
        None if isinstance(each, str) and each.strip().lower() == HUMAN else each for each in given
    ]
    if len(given) == 1:
        given *= seats - 1
    if len(given) == seats - 1:
        given.insert(player, None)
    if len(given) != seats:
        raise ValueError(
            f"give one bot, {seats - 1} opponents or all {seats} seats, not {len(given)}"
        )
    return given
