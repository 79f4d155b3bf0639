"""Bots and solvers by name. Ours and a user's come in by the same door."""

import functools
import inspect
import re
from collections.abc import Callable, Collection
from typing import Any, TypeAlias

from skull_spiel.algorithms.support import specs

Factory: TypeAlias = Callable[..., Any]


class Registry(dict[str, Factory]):
    """Factories that take fixed `arguments`, and then the options of a spec."""

    def __init__(self, kind: str, arguments: tuple[str, ...], taken: Collection[str] = ()) -> None:
        """`taken` holds OpenSpiel's own names."""
        super().__init__()
        self._kind, self._arguments, self._taken = kind, arguments, set(taken)

    def register(self, name: str, factory: Factory) -> None:
        if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
            raise ValueError(f"a name is a letter, then letters, digits or _; {name!r} is not")
        if name.lower() in self._taken:
            raise ValueError(f"the {self._kind} {name} ships with skull_spiel or with OpenSpiel")
        try:
            inspect.signature(factory).bind(*self._arguments)
        except TypeError as error:
            raise TypeError(
                f"the factory of {name} must take ({', '.join(self._arguments)}), and give any "
                f"further parameter a default: {error}"
            ) from None
        self[name.lower()] = factory

    def protect(self) -> None:
        """The names registered so far are the package's own, and cannot be replaced."""
        self._taken |= self.keys()

    def options(self, name: str) -> dict[str, Any]:
        """Each parameter after the fixed ones that has a default."""
        return _options(self[name], len(self._arguments))

    def read(self, spec: str) -> tuple[str, dict[str, Any]]:
        """A spec's name, and the options that it gives."""
        name = specs.read_name(spec, self._kind, self)
        return name, specs.read_options(spec, self.options(name))

    def factory_for(self, spec: str) -> "functools.partial[Any]":
        """It needs no registry, so it also works in a process that never saw the name."""
        name, options = self.read(spec)
        return functools.partial(self[name], **options)


def _options(factory: Factory, fixed: int) -> dict[str, Any]:
    parameters = list(inspect.signature(factory).parameters.values())
    return {
        each.name: each.default
        for place, each in enumerate(parameters)
        if each.default is not each.empty and (place >= fixed or each.kind is each.KEYWORD_ONLY)
    }
