"""An entry point that is compiled when compiled code first calls it, if it ever does."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

_WORD = ir.IntType(64)
_CODE, _OWNER = range(2)


class Deferred:
    """Compiled code passes `.address` to `resolve`, to get the entry point's own address."""

    def __init__(self, compile_entry: Callable[[], Any]) -> None:
        self._compile_entry, self._entries = compile_entry, list[Any]()
        self._cell = np.zeros(2, np.int64)
        self._cell[_OWNER] = id(self)
        self.address = self._cell.ctypes.data

    def __call__(self) -> None:
        # Two threads may both get here, and each one's code must stay alive.
        self._entries.append(self._compile_entry())
        self._cell[_CODE] = self._entries[0].address


@intrinsic
def resolve(typing: Any, address: Any) -> Any:
    """`resolve(address)`: see `Deferred`. It raises whatever compiling raises."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        cell = builder.inttoptr(arguments[0], _WORD.as_pointer())
        code, owner = (builder.gep(cell, [_WORD(index)]) for index in (_CODE, _OWNER))
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, builder.load(code))):
            python = context.get_python_api(builder)
            held = python.gil_ensure()
            deferred = builder.inttoptr(builder.load(owner), python.pyobj)
            done = python.call_function_objargs(deferred, [])
            python.decref(done)
            python.gil_release(held)
            with cgutils.if_unlikely(builder, cgutils.is_null(builder, done)):
                context.call_conv.return_exc(builder)
        return builder.load(code)

    return types.int64(types.int64), generate
