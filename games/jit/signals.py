"""Ctrl-C for compiled code that cannot be cut into slices, such as a recursive search."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic


@intrinsic
def hear_signals(typing: Any) -> Any:
    """`hear_signals()`: runs Python's signal handlers, and raises what they raise.

    It waits for the GIL, so call it seldom. Never call it below an `entry_point`: that would
    report Ctrl-C as a fault of the rules.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        kind = ir.FunctionType(ir.IntType(32), [])
        check = cgutils.get_or_insert_function(builder.module, kind, "PyErr_CheckSignals")
        held = python.gil_ensure()
        status = builder.call(check, [])
        python.gil_release(held)
        with cgutils.if_unlikely(builder, cgutils.is_not_null(builder, status)):
            context.call_conv.return_exc(builder)
        return context.get_dummy_value()

    return types.none(), generate
