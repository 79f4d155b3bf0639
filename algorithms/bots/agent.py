"""What all our agents share."""

import copy
from collections.abc import Mapping
from typing import ClassVar, Self

import pyspiel

from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.game_access.requirements import require_sequential
from skull_spiel.games.core.engine import Engine
from skull_spiel.games.core.snapshot import Snapshot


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
    # Of the bots that fit a game, `play` takes the one of highest rank, and `analyse` the one that
    # is a policy. Rank 0 is never a default.
    rank: ClassVar[int] = 0

    def __init__(self, game: pyspiel.Game, player: int, seed: int) -> None:
        super().__init__()
        require_sequential(game)
        if not self.fits(game):
            raise ValueError(f"{self.name} plays {self.games}, not {game}")
        self.game, self.player = game, player

    @classmethod
    def fits(cls, game: pyspiel.Game) -> bool:
        return True

    @classmethod
    def is_default_for(cls, game: pyspiel.Game) -> bool:
        return cls.rank > 0 and cls.fits(game)

    def choose(self, state: pyspiel.State) -> int:
        """The action at a state where it is this agent's turn."""
        raise NotImplementedError

    def choose_with_policy(self, state: pyspiel.State) -> tuple[Mapping[int, float], int]:
        """The same action, after the probabilities that it was drawn by. Zeros may be left out.

        By default the action is certain, as that of a search is once the search has run.
        """
        action = self.choose(state)
        return {action: 1.0}, action

    def step(self, state: pyspiel.State) -> int:
        self._require_turn(state)
        return int(self.choose(state))

    def step_with_policy(self, state: pyspiel.State) -> tuple[list[tuple[int, float]], int]:
        """Each legal action with its probability, and the action that `step` would have taken."""
        self._require_turn(state)
        chances, action = self.choose_with_policy(state)
        return [(each, float(chances.get(each, 0))) for each in state.legal_actions()], int(action)

    def provides_policy(self) -> bool:
        return True

    def get_policy(self, state: pyspiel.State) -> list[tuple[int, float]]:
        """What `step_with_policy` would give. Asking changes none of the bot's later moves."""
        return self.clone().step_with_policy(state)[0]

    def _require_turn(self, state: pyspiel.State) -> None:
        if state.current_player() != self.player:
            raise pyspiel.SpielError(f"{self.name} is player {self.player}, and it is not its turn")

    def player_id(self) -> int:
        return self.player

    def restart(self) -> None:
        pass

    def restart_at(self, state: pyspiel.State) -> None:
        self.restart()

    def is_clonable(self) -> bool:
        return True

    def clone(self) -> Self:
        """A bot that would play on exactly as this one would, and shares nothing that changes."""
        # Games and policies never change, and a policy may be large.
        shared = self.game, getattr(self, "policy", None)
        return copy.deepcopy(self, {id(each): each for each in shared})

    def __reduce__(self) -> tuple[object, ...]:
        return _blank, (type(self),), vars(self)

    def __repr__(self) -> str:
        return f"<bot {self.name}, player {self.player}{', sees hidden cards' * self.peeks}>"


def _blank(kind: type[Agent]) -> Agent:
    """An agent without attributes, whose C++ half is made."""
    agent = kind.__new__(kind)
    pyspiel.Bot.__init__(agent)
    return agent


class CompiledAgent(Agent):
    """An agent that works on the compiled rules of one of our games."""

    games = "any skull_spiel game"

    def __init__(self, game: pyspiel.Game, player: int, seed: int) -> None:
        super().__init__(game, player, seed)
        self.engine = compiled_game.engine_of(game)
        self._parameters = self.engine.parameters

    @classmethod
    def fits(cls, game: pyspiel.Game) -> bool:
        return compiled_game.is_ours(game)

    def snapshot(self, state: pyspiel.State) -> Snapshot:
        return snapshot_for(self, self.engine, state)


def snapshot_for(agent: Agent, engine: Engine, state: pyspiel.State) -> Snapshot:
    """The whole truth, hidden cards too: a fair agent reads only its own part."""
    game = state.get_game()
    # The rules trust their caller, so another game's moves must never reach them.
    if game is not agent.game and compiled_game.parameters_of(game) != engine.parameters:
        raise pyspiel.SpielError(f"{agent.name} was made for {agent.game}, not for {game}")
    return compiled_game.snapshot_of(state, engine)
