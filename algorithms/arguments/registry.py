"""Bots and solvers by name. Ours and a user's come in by the same door."""

import functools
import inspect
import re
from collections.abc import Callable, Collection, Mapping
from typing import TypeVar

from skull_spiel.algorithms.arguments import specs
from skull_spiel.algorithms.arguments.specs import Options

Made = TypeVar("Made")


def require_name(name: str) -> None:
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
        raise ValueError(f"a name is a letter, then letters, digits or _; {name!r} is not")


class Registry(dict[str, Callable[..., Made]]):
    """Factories that take fixed `arguments`, and then the options of a spec."""

    def __init__(
        self,
        kind: str,
        arguments: tuple[str, ...],
        shipped: Mapping[str, Callable[..., Made]],
        taken: Collection[str] = (),
    ) -> None:
        """`taken` holds OpenSpiel's own names."""
        super().__init__(shipped)
        self._kind, self._arguments, self._taken = kind, arguments, {*shipped, *taken}

    def register(self, name: str, factory: Callable[..., Made]) -> None:
        require_name(name)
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

    def options(self, name: str) -> Options:
        """Each parameter after the fixed ones that has a default; first, any that `**` takes."""
        keywords: Options = getattr(self[name], "keyword_options", dict)()
        fixed, parameters = len(self._arguments), inspect.signature(self[name]).parameters
        return keywords | {
            each.name: each.default
            for place, each in enumerate(parameters.values())
            if each.default is not each.empty and (place >= fixed or each.kind is each.KEYWORD_ONLY)
        }

    def read(self, spec: str) -> tuple[str, Options]:
        """A spec's name, and the options that it gives."""
        name = specs.read_name(spec, self._kind, self)
        return name, specs.read_options(spec, self.options(name))

    def factory_for(self, spec: str, /, **more: object) -> Callable[..., Made]:
        """It needs no registry, so it also works in a process that never saw the name."""
        name, options = self.read(spec)
        for option in more:
            if option in options:
                raise ValueError(f"{name}: {option} is given twice")
            if option not in (known := self.options(name)):
                listed = ", ".join(known) or "none"
                raise ValueError(f"{name} has no option {option!r}; its options are {listed}")
        return functools.partial(self[name], **options, **more)
