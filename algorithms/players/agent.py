"""What all our agents share."""

import inspect
from typing import Any, ClassVar

import pyspiel

from skull_spiel.algorithms import compiled_game
from skull_spiel.games.situation import Situation


class Agent(pyspiel.Bot):
    """A seeded bot. Its options are the keyword-only arguments of `__init__`, with defaults.

    The first line of a subclass's docstring is what `skull-spiel list` shows.
    """

    name: ClassVar[str]
    # The games that `fits` accepts, in words.
    games: ClassVar[str] = "any sequential game"
    # Whether it looks at hidden cards. Matches then say so beside its name.
    peeks = False
    # Whether one game changes how it plays the next. A match then keeps one instance, moves it
    # from seat to seat by setting `player`, and plays the games in order.
    learns = False

    def __init__(self, game: pyspiel.Game, player: int, seed: int) -> None:
        super().__init__()
        self.game, self.player = game, player

    @classmethod
    def fits(cls, game: pyspiel.Game) -> bool:
        return True

    @classmethod
    def options(cls) -> dict[str, Any]:
        arguments = inspect.signature(cls.__init__).parameters.values()
        return {each.name: each.default for each in arguments if each.kind is each.KEYWORD_ONLY}

    def choose(self, state: pyspiel.State) -> int:
        """The action at a state where it is this agent's turn."""
        raise NotImplementedError

    def step(self, state: pyspiel.State) -> int:
        if state.current_player() != self.player:
            raise pyspiel.SpielError(f"{self.name} is player {self.player}, and it is not its turn")
        return int(self.choose(state))

    def player_id(self) -> int:
        return self.player

    def restart(self) -> None:
        pass

    def restart_at(self, state: pyspiel.State) -> None:
        self.restart()

    def __repr__(self) -> str:
        return f"<bot {self.name}, player {self.player}{', sees hidden cards' * self.peeks}>"


class CompiledAgent(Agent):
    """An agent that works on the compiled rules of one of our games."""

    games = "any skull_spiel game"

    def __init__(self, game: pyspiel.Game, player: int, seed: int) -> None:
        super().__init__(game, player, seed)
        self.engine = compiled_game.engine_of(game)
        self._parameters = compiled_game.parameters_of(game)

    @classmethod
    def fits(cls, game: pyspiel.Game) -> bool:
        return compiled_game.is_ours(game)

    def situation(self, state: pyspiel.State) -> Situation:
        """The whole truth, hidden cards too: a fair agent reads only its own part."""
        game = state.get_game()
        # The rules trust their caller, so another game's moves must never reach them.
        if game is not self.game and compiled_game.parameters_of(game) != self._parameters:
            raise pyspiel.SpielError(f"{self.name} was made for {self.game}, not for {game}")
        return compiled_game.situation_of(state, self.engine)


def family_of(game: pyspiel.Game) -> str:
    """The game's name without `tiny_`, or "" if it is not one of ours."""
    return game.get_type().short_name.removeprefix("tiny_") if compiled_game.is_ours(game) else ""
