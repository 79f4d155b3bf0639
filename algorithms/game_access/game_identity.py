"""Whether two games are the same, also where a game's string does not tell all."""

import functools
import itertools
import random
import sys
from collections.abc import Iterator
from typing import NamedTuple

import pyspiel

from skull_spiel.algorithms.arguments.specs import Options
from skull_spiel.algorithms.game_access import limits
from skull_spiel.algorithms.game_access.compiled_game import (
    ByName,
    engine_if_ours,
    parameters_if_ours,
)
from skull_spiel.algorithms.game_access.parts import PartOfGame
from skull_spiel.algorithms.game_access.traversal import walk
from skull_spiel.games.core import registry
from skull_spiel.games.jit.cache import digest
from skull_spiel.games.jit.fingerprints import fingerprint, is_own

# These take their rules from a file or from text.
_READERS = ("efg_game", "nfg_game")
_PLAYED_STATES = 5_000


class Identity(NamedTuple):
    """What tells a game from another with its string. Both are None where the string does."""

    # A digest of some fixed random play, which can miss a rare history. A subgame needs none.
    play: str | None = None
    # How the rules were read, a colon, and a digest of them all.
    rules: str | None = None

    def fits(self, game: pyspiel.Game) -> bool:
        now = identity(game)
        return self.admits(now._replace(play=now.play or (self.play and play_digest(game))))

    def admits(self, now: "Identity") -> bool:
        """A file may lack either. Another version of Python has other code, so play decides."""
        before, after = (str(each.rules).partition(":")[0] for each in (self, now))
        return self.play in (None, now.play) and (before != after or self.rules == now.rules)


def identity(game: pyspiel.Game) -> Identity:
    """Every EFG game read from text is `efg_game()`, and a user may edit a game of their own."""
    described = set(pyspiel.registered_names()).difference(_READERS)
    if isinstance(game, PartOfGame):
        return Identity(None, f"roots:{game.digest()}")
    if code := list(_users_code(game)):
        return Identity(play_digest(game), f"{sys.implementation.cache_tag}:{digest(*code)}")
    if all(part["name"] in described for part in _parts(_parameters(game))):
        return Identity()
    return Identity(play_digest(game), f"tree:{_tree_digest(ByName(game))}")


def same_game(first: pyspiel.Game, second: pyspiel.Game, but_for_start: bool = False) -> bool:
    """Whatever the spelling: defaults may be left out, and a tiny name only sets defaults."""
    return first is second or _same_game(ByName(first), ByName(second), but_for_start)


@functools.lru_cache(maxsize=16)
def _same_game(one: ByName, other: ByName, but_for_start: bool) -> bool:
    first, second = one.game, other.game
    ours, theirs = parameters_if_ours(first), parameters_if_ours(second)
    if ours is not None and type(ours) is type(theirs):
        free = registry.listings()[first.get_type().short_name].start_parameters * but_for_start
        return all(vars(theirs)[n] == value for n, value in vars(ours).items() if n not in free)
    if first.get_type().short_name != second.get_type().short_name:
        return False
    found = identity(first)
    is_spelled_alike = _parameters(first) == _parameters(second)
    return found == identity(second) and (
        is_spelled_alike or str(found.rules).startswith(("tree", "roots"))
    )


def require_made_for(own: pyspiel.Game, game: pyspiel.Game) -> None:
    """Refuses a policy of the game `own` in any other."""
    if same_game(own, game):
        return
    if str(own) == str(game):
        raise ValueError(f"this policy was made for another game of the name {game}")
    raise ValueError(f"this policy was made for {own}, not for {game}")


def wraps(outer: pyspiel.Game, inner: pyspiel.Game) -> bool:
    games = _inner_games(outer)
    return any(same_game(each, inner) or wraps(each, inner) for each in games)


def rebuild(string: str) -> pyspiel.Game | None:
    """The game of this string, or None if it was built in code or is not registered here."""
    known = pyspiel.registered_names()
    try:
        # OpenSpiel prints each error before raising it, so the usual ones are foreseen.
        for part in _parts(pyspiel.game_parameters_from_string(string)):
            if part["name"] not in known or (part["name"] in _READERS and not part.get("filename")):
                return None
        return pyspiel.load_game(string)
    except (pyspiel.SpielError, KeyError):
        return None


def play_digest(game: pyspiel.Game) -> str:
    """Files hold it, so the recipe must never change."""
    rng, state, seen = random.Random(0), game.new_initial_state(), list[object]()
    for _ in range(_PLAYED_STATES):
        seen += _facts(state)
        # Of the generator's methods, only `random` is the same in every version of Python.
        if actions := state.legal_actions():
            state.apply_action(actions[int(rng.random() * len(actions))])
        else:
            state = game.new_initial_state()
    return digest(seen)


@functools.lru_cache(maxsize=8)
def _tree_digest(named: ByName) -> str:
    states = itertools.islice(walk(named.game.new_initial_state()), limits.QUICK)
    return digest(*map(_facts, states))


def _facts(state: pyspiel.State) -> list[object]:
    if not state.is_player_node():
        return [state.returns() if state.is_terminal() else state.chance_outcomes()]
    has_string = state.get_game().get_type().provides_information_state_string
    return [state.legal_actions(), *([state.information_state_string()] if has_string else [])]


def _users_code(game: pyspiel.Game) -> Iterator[str]:
    if engine := engine_if_ours(game):
        yield from filter(None, [engine.code])
    elif is_own(type(game).__module__):
        yield fingerprint(type(game)).digest
    for inner in _inner_games(game):
        yield from _users_code(inner)


def _inner_games(game: pyspiel.Game) -> Iterator[pyspiel.Game]:
    strings = map(pyspiel.game_parameters_to_string, _inner_parts(game.get_parameters()))
    return filter(None, map(rebuild, strings))


def _parameters(game: pyspiel.Game) -> Options:
    kind = game.get_type()
    return {**kind.parameter_specification, **game.get_parameters(), "name": kind.short_name}


def _inner_parts(parameters: Options) -> list[Options]:
    return [each for each in parameters.values() if isinstance(each, dict) and "name" in each]


def _parts(parameters: Options) -> Iterator[Options]:
    """A game's parameters, and those of each game that it wraps."""
    yield parameters
    for inner in _inner_parts(parameters):
        yield from _parts(inner)
