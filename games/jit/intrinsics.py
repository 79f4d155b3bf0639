"""What compiled code needs and Numba lacks. These can be called from compiled code only."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from skull_spiel.games.jit.failures import FAILED

_WORD = ir.IntType(64)
_WORD_BYTES = 8


def _address(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """A pointer to a record, or to a contiguous array's first item."""
    if isinstance(kind, types.Array):
        assert kind.is_contig
        value = context.make_array(kind)(context, builder, value).data
    return builder.bitcast(value, cgutils.voidptr_t)


def _stack_record(dtype: Any, zeroed: bool) -> tuple[Any, Callable[..., Any]]:
    record = dtype.dtype

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        with builder.goto_block(builder.function.entry_basic_block):
            builder.position_at_start(builder.function.entry_basic_block)
            memory = builder.alloca(ir.ArrayType(_WORD, -(-record.size // _WORD_BYTES)))
        if zeroed:
            cgutils.memset(builder, memory, _WORD(record.size), 0)
        return builder.bitcast(memory, context.get_value_type(record))

    return record(dtype), generate


@intrinsic
def blank(typing: Any, dtype: Any) -> Any:
    """`blank(DTYPE)`: a zeroed record on the stack. It dies when the calling function returns."""
    return _stack_record(dtype, zeroed=True)


@intrinsic
def scratch(typing: Any, dtype: Any) -> Any:
    """`scratch(DTYPE)`: like `blank`, but holding rubbish."""
    return _stack_record(dtype, zeroed=False)


@intrinsic
def copy_into(typing: Any, target: Any, source: Any) -> Any:
    """`copy_into(target, source)`: copies a whole record or contiguous array over its like."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        if isinstance(source, types.Array):
            array = context.make_array(source)(context, builder, arguments[1])
            size = builder.mul(array.nitems, array.itemsize)
        else:
            size = _WORD(source.size)
        to = _address(context, builder, target, arguments[0])
        origin = _address(context, builder, source, arguments[1])
        cgutils.raw_memmove(builder, to, origin, size, 1)

    return types.none(target, source), generate


@intrinsic
def count_bits(typing: Any, bits: Any) -> Any:
    """`count_bits(bits)`: the size of a set that is held as a bit mask."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), generate


@intrinsic
def lowest_bit(typing: Any, bits: Any) -> Any:
    """`lowest_bit(bits)`: the smallest member of such a set, or 64 if it is empty."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return types.int64(types.int64), generate


def _foreign_call(arguments: Any, result: Any) -> tuple[Any, Callable[..., Any]]:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        passed = [
            context.cast(builder, value, kind, types.int64)
            if isinstance(kind, types.Integer)
            else _address(context, builder, kind, value)
            for kind, value in zip(arguments, cgutils.unpack_tuple(builder, values[1]), strict=True)
        ]
        callee = ir.FunctionType(_WORD, [value.type for value in passed])
        answer = builder.call(builder.inttoptr(values[0], callee.as_pointer()), passed)
        with cgutils.if_unlikely(builder, builder.icmp_signed("==", answer, _WORD(FAILED))):
            context.call_conv.return_exc(builder)
        return context.get_dummy_value() if result is types.none else answer

    return result(types.int64, arguments), generate


@intrinsic
def call(typing: Any, address: Any, arguments: Any) -> Any:
    """`call(address, (...))`: calls an `entry_point`. Records and arrays go as pointers."""
    return _foreign_call(arguments, types.none)


@intrinsic
def ask(typing: Any, address: Any, arguments: Any) -> Any:
    """`ask(address, (...))`: like `call`, for a function that returns an integer."""
    return _foreign_call(arguments, types.int64)
