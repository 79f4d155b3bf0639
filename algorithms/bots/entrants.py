"""Whatever can take a seat: a policy, or a function that makes bots. `api/bots.py` reads specs."""

import functools
import inspect
import random
from collections.abc import Callable
from typing import TypeAlias, cast

import pyspiel
from open_spiel.python.algorithms import mcts

from skull_spiel.algorithms.arguments.checks import as_count, as_seat
from skull_spiel.algorithms.bots.basic import PolicyAgent
from skull_spiel.algorithms.game_access.compiled_game import hides_nothing
from skull_spiel.algorithms.policies.base import AnyPolicy, BatchedPolicy, by_legal_action
from skull_spiel.algorithms.policies.foreign import as_policy, is_policy
from skull_spiel.algorithms.storage.files import already_read

BotFactory: TypeAlias = Callable[[pyspiel.Game, int, int], pyspiel.Bot]
EntrantLike: TypeAlias = str | AnyPolicy | BotFactory

PEEKING = " [sees hidden cards]"
SEED_BITS = 31


class Entrant:
    """It makes a bot for any seat. What it is like is read off a trial bot."""

    def __init__(self, game: pyspiel.Game, source: AnyPolicy | BotFactory, name: str = "") -> None:
        self.game, self.source = game, source
        # One that another entrant's bot makes shares that entrant's files.
        self._files = {} if (outer := already_read.get()) is None else outer
        named = getattr(source, "func", source)  # a `functools.partial` hides the name
        self.name = name or getattr(named, "__name__", type(named).__name__)
        # A function, unlike a class, may give each seat another policy.
        self._is_one_policy = is_policy(source) or isinstance(getattr(source, "func", None), type)
        self._make: BotFactory
        if is_policy(source):
            self.name, policy = name or "policy", as_policy(game, cast(AnyPolicy, source))
            self._make = functools.partial(PolicyAgent, policy=policy)
        elif callable(source):
            self._make = source
        else:
            raise TypeError(
                "a bot is entered as a spec, a Policy, or a function (game, player, seed) that "
                f"makes one for any seat; not as a {type(source).__name__}"
            )

    def bot(self, player: int, seed: int) -> pyspiel.Bot:
        seed = as_count("seed", seed, least=0)
        token = already_read.set(self._files)
        try:
            bot = self._make(self.game, as_seat(player, self.game.num_players()), seed)
        finally:
            already_read.reset(token)
        if not isinstance(bot, pyspiel.Bot):
            raise TypeError(f"{self.name} made a {type(bot).__name__}, not a pyspiel.Bot")
        return bot

    @functools.cached_property
    def trial(self) -> pyspiel.Bot:
        return self.bot(0, 0)

    @property
    def policy(self) -> BatchedPolicy | None:
        """The one that it plays in every seat, if there is one."""
        trial = self.trial
        return trial.policy if self._is_one_policy and isinstance(trial, PolicyAgent) else None

    def as_policy(self, seed: int) -> BatchedPolicy:
        """It can be asked about any state, in any order."""
        return self.policy or BotPolicy(self, seed)

    def __reduce__(self) -> tuple[object, ...]:
        return Entrant, (self.game, self.source, self.name), {"_files": self._files}


class BotPolicy(BatchedPolicy):
    is_sampled = True

    def __init__(self, entrant: Entrant, seed: int) -> None:
        rng, seats = random.Random(seed), range(entrant.game.num_players())
        super().__init__(entrant.game)
        self._bots = [entrant.bot(seat, rng.getrandbits(SEED_BITS)) for seat in seats]
        for bot in self._bots:
            if getattr(bot, "learns", False):
                bot.learns = False  # these games are only imagined

    def at_state(self, state: pyspiel.State) -> list[float]:
        bot = self._bots[state.current_player()]
        restart_at(bot, state.clone())
        if inspect.isfunction(type(bot).step_with_policy) or bot.provides_policy():
            return by_legal_action(dict(bot.step_with_policy(state.clone())[0]), state)
        return by_legal_action({bot.step(state.clone()): 1.0}, state)


def peeks(bot: pyspiel.Bot, game: pyspiel.Game) -> bool:
    """OpenSpiel's MCTS searches the true state, in C++ and in Python, and does not say so."""
    is_mcts = isinstance(bot, pyspiel.MCTSBot | mcts.MCTSBot)
    return bool(getattr(bot, "peeks", is_mcts and not hides_nothing(game)))


def label(name: str, bot: pyspiel.Bot, game: pyspiel.Game) -> str:
    return name + PEEKING if peeks(bot, game) and not name.endswith(PEEKING) else name


def require_restartable(bot: pyspiel.Bot) -> None:
    """Telling it the history would not do, as a bot learns of its own moves only by making them."""
    kind = type(bot)
    if inspect.isfunction(kind.inform_action) and not inspect.isfunction(kind.restart_at):
        raise ValueError(
            f"{kind.__name__} follows the game by inform_action, so it can be asked about another "
            "state only if it has the method restart_at(state)"
        )


def restart_at(bot: pyspiel.Bot, state: pyspiel.State) -> None:
    """OpenSpiel's default raises an error, though a bot that keeps no state needs nothing done."""
    require_restartable(bot)
    try:
        bot.restart_at(state)
    except pyspiel.SpielError as error:
        if "not implemented" not in str(error):
            raise
        bot.restart()
