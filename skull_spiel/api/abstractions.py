"""`register_abstraction`, and every key by its name."""

import inspect

import pyspiel

from skull_spiel.algorithms.arguments.registry import require_name
from skull_spiel.algorithms.arguments.specs import read_choice
from skull_spiel.algorithms.policies.abstract import AbstractPolicy
from skull_spiel.algorithms.runtime.abstractions import Abstraction, AnyKey, Function
from skull_spiel.algorithms.runtime.keys import KEYS
from skull_spiel.algorithms.storage.files import Saved
from skull_spiel.api.per_game import PER_GAME

_SHIPPED = {function: suits for game in PER_GAME for function, suits in game.abstractions.items()}
_OURS: dict[str, AnyKey] = KEYS | {
    each.__name__: Abstraction(each.__name__, each) for each in _SHIPPED
}
_registered: dict[str, Abstraction] = {}


def register_abstraction(name: str, function: Function) -> None:
    """Adds a `key` for the sampling solvers and `VectorEnv`, under which states share a strategy.

    The function is plain Python that Numba can compile, as may be the functions that it calls. It
    is compiled when a game first needs it, with the values that its variables have now.

    Args:
        name: Letters, digits and `_`. A name that ships with skull_spiel is refused. One of your
            own may be registered again.
        function: `(view, actions)`, which returns a key and a count. `view` has each piece of the
            acting player's tensor as a read-only array of 0 and 1, such as `view.hand`; and
            `view.words`, their information state as columns of the piece `history`. `actions` holds
            the legal actions, and may be reordered: the first `count` are played. The key is any
            int64. States with the same key and count share one strategy, place by place.
    """
    require_name(name)
    if (name := name.lower()) in _OURS:
        raise ValueError(f"the key {name} ships with skull_spiel")
    source = getattr(function, "py_func", function)
    if not inspect.isfunction(source) or source.__code__.co_argcount != 2:
        raise TypeError(f"the abstraction {name} must be a plain function of (view, actions)")
    _registered[name] = Abstraction(name, function)


def key_named(name: str | Abstraction) -> AnyKey:
    if isinstance(name, Abstraction):
        return name
    known = _OURS | Abstraction.received | _registered
    return known[read_choice("key", name, list(known))]


def default_abstraction(game: pyspiel.Game) -> str | None:
    return next((each.__name__ for each, suits in _SHIPPED.items() if suits(game)), None)


class StoredAbstractPolicy:
    """Its file names an abstraction, which is looked up here."""

    FORMAT, VERSION = AbstractPolicy.FORMAT, AbstractPolicy.VERSION

    def read(self, saved: Saved) -> AbstractPolicy:
        name = str(saved.facts.get("key"))
        abstraction = (_OURS | Abstraction.received | _registered).get(name)
        if not isinstance(abstraction, Abstraction):
            raise ValueError(
                f"{saved.path} was made under the abstraction {name}: "
                "call register_abstraction with it first"
            )
        return AbstractPolicy.read_under(saved, abstraction)
