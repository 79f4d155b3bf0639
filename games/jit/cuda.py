"""Compiles our compiled functions again for CUDA, from the same source.

A function is copied with its globals replaced by their own copies. A call through the engine's
pointers becomes a direct call of the game's rule.
"""

import dis
import functools
from collections.abc import Callable, Mapping
from types import CellType, FunctionType, ModuleType
from typing import TypeAlias

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.core.base import BaseContext

from skull_spiel.games.jit import intrinsics
from skull_spiel.games.jit.hooks import Compiled

Function: TypeAlias = Callable[..., object]
Decorator: TypeAlias = Callable[[Function], Function]

# An engine's pointers are all 0 on a device, but for this one, which says which rule is meant.
CHANCE_RULE = "chance_outcomes"
_INTRINSICS = "blank", "scratch", "copy_into", "count_bits", "lowest_bit"


@functools.cache
def cuda() -> ModuleType:
    """`numba.cuda`, set up for rules."""
    from numba import cuda
    from numba.cuda.core import config
    from numba.cuda.cudadrv import nvvm

    # Each use of a global array is a copy, and constant memory holds only 64 kB of them.
    nvvm.ADDRSPACE_CONSTANT = nvvm.ADDRSPACE_GLOBAL
    # The top levels of any tree have few infostates.
    config.CUDA_LOW_OCCUPANCY_WARNINGS = False
    return cuda


def _as_record(typing: object, place: types.Type, dtype: types.DType) -> tuple[object, Function]:
    """`as_record(place, DTYPE)`: the record at an address, or at an array's start."""

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: object, values: list[ir.Value]
    ) -> ir.Value:
        kind = context.get_value_type(dtype.dtype)
        if isinstance(place, types.Integer):
            return builder.inttoptr(values[0], kind)
        return builder.bitcast(context.make_array(place)(context, builder, values[0]).data, kind)

    return dtype.dtype(place, dtype), generate


class Transplant:
    """The copies for one game, or for code that calls no rules."""

    def __init__(
        self,
        rules: object = None,
        constants: Mapping[tuple[str, str], object] | None = None,
        records: Mapping[np.dtype, np.dtype] | None = None,
    ) -> None:
        """`constants`, by module and name, and `records` take the place of the CPU's."""
        self._rules, self._constants, self._records = rules, constants or {}, records or {}
        self._copies: dict[object, Function] = {
            (own := getattr(intrinsics, name)): self.intrinsic(own._defn) for name in _INTRINSICS
        }

    def intrinsic(self, definition: Function) -> Function:
        cuda()
        from numba.cuda.extending import intrinsic

        return intrinsic(definition)

    def jit(self, function: Function) -> Function:
        return cuda().jit(device=True)(function)

    def kernel(self, body: Function) -> Function:
        """It takes a count and a tuple, and calls `body(index, *tuple)` on a thread for each."""
        run, grid = self.copy(body), cuda().grid

        def kernel(count: int, arguments: tuple[object, ...]) -> None:
            index = grid(1)
            if index < count:
                run(index, *arguments)

        return cuda().jit(kernel)

    def copy(self, compiled: Function) -> Function:
        if compiled not in self._copies:
            self._copies[compiled] = self.jit(self._with_new_globals(compiled.py_func))  # type: ignore[attr-defined]
        return self._copies[compiled]

    def _with_new_globals(self, function: FunctionType) -> FunctionType:
        code, scope = function.__code__, function.__globals__
        loads = (step for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
        names = {
            name: self._constants.get((function.__module__, name))
            or self._moved(scope[name], function)
            for name in {step.argval for step in loads} & scope.keys()
        }
        names |= {"__builtins__": __builtins__, "__name__": function.__module__}
        cells = (
            CellType(self._moved(cell.cell_contents, function))
            for cell in function.__closure__ or ()
        )
        return FunctionType(code, names, function.__name__, function.__defaults__, tuple(cells))

    def _moved(self, value: object, user: FunctionType) -> object:
        names = user.__code__.co_names
        if value is intrinsics.call:
            return self._direct_call(
                [name for name in names if hasattr(self._rules, name) and name != "tables"]
            )
        if isinstance(value, ModuleType):
            # Only what this function may name, as the rest could lead back to it.
            own = {name: vars(value)[name] for name in names if name in vars(value)}
            if not any(isinstance(each, Compiled) for each in own.values()):
                return value
            twin = ModuleType(value.__name__)
            vars(twin).update({name: self._moved(each, user) for name, each in own.items()})
            return twin
        if isinstance(value, np.dtype):
            return self._records.get(value, value)
        is_code = isinstance(value, Compiled) or any(value is each for each in self._copies)
        return self.copy(value) if is_code and callable(value) else value

    def _direct_call(self, names: list[str]) -> Function:
        """For a function that calls one rule through the engine, or else that one and chance's."""
        (name,), as_record = {*names} - {CHANCE_RULE}, self.intrinsic(_as_record)
        position_type, tables_type = self._rules.position, self._rules.tables  # type: ignore[attr-defined]
        if name == "random_outcomes":  # a batch lists chance's outcomes, as seeds depend on that
            return self.jit(lambda address, arguments: None)
        rule = self.copy(getattr(self._rules, name))
        chance = getattr(self._rules, CHANCE_RULE) if CHANCE_RULE in names else None
        chance_rule = self.copy(chance) if chance else rule

        def call(address: int, arguments: tuple[object, ...]) -> None:
            position = as_record(arguments[0], position_type)
            tables = as_record(arguments[1], tables_type)
            if address:
                chance_rule(position, tables, *arguments[2:])
            else:
                rule(position, tables, *arguments[2:])

        return self.jit(call)
