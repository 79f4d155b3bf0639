"""Sixteen float32 *lanes* that compiled code works on at once, as one value.

LLVM fits them to whichever vector registers the processor has. Nothing is reordered or fused, so
every processor gives the same bits. Lanes take `+ - * /`, with each other or with a number.
"""

import operator
from collections.abc import Callable

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.base import BaseContext
from numba.core.typing import Context, Signature
from numba.extending import intrinsic, models, overload, register_model
from numpy.typing import NDArray

LANES = 16
_FLOATS, _WORD, _INDEX = ir.VectorType(ir.FloatType(), LANES), ir.IntType(64), ir.IntType(32)
_FLOAT_BYTES = np.dtype(np.float32).itemsize
# An intrinsic's signature, and what writes its code.
Intrinsic = tuple[Signature, Callable[..., object]]


class Lanes(types.Type):
    """The type of such a value."""


_LANES = Lanes("lanes")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: object, kind: Lanes) -> None:
        super().__init__(manager, kind, _FLOATS)


def padded(count: int) -> int:
    """Rounded up to whole sets of lanes."""
    return -(-count // LANES) * LANES


def aligned_zeros(count: int) -> NDArray[np.float32]:
    """An array in which no set of lanes straddles two cache lines."""
    room = np.zeros(count + LANES, np.float32)
    return room[-room.ctypes.data // _FLOAT_BYTES % LANES :][:count]


class _Code:
    """Writes one call of an intrinsic. Its methods take the numbers of the call's arguments."""

    def __init__(
        self, context: BaseContext, builder: ir.IRBuilder, kinds: Signature, values: list[ir.Value]
    ) -> None:
        self.context, self.builder, self.kinds, self.values = context, builder, kinds.args, values

    def lanes(self, argument: int) -> ir.Value:
        """A number fills all the lanes."""
        value, kind = self.values[argument], self.kinds[argument]
        if kind == _LANES:
            return value
        number = self.context.cast(self.builder, value, kind, types.float32)
        return self.shuffle(self.builder.insert_element(_FLOATS(0), number, _INDEX(0)), [0] * LANES)

    def shuffle(self, lanes: ir.Value, sources: list[int]) -> ir.Value:
        """A source that is no lane gives zero."""
        sources = [source if source in range(LANES) else LANES for source in sources]
        return self.builder.shuffle_vector(lanes, _FLOATS(0), ir.VectorType(_INDEX, LANES)(sources))

    def pointer(self, array: int, offset: ir.Value | int = 0, count: int = 1) -> ir.Value:
        """To so many items, from `offset` past the index that is the next argument."""
        builder, kind = self.builder, self.kinds[array]
        assert kind.is_contig
        items = self.context.make_array(kind)(self.context, builder, self.values[array])
        index = self.context.cast(
            builder, self.values[array + 1], self.kinds[array + 1], types.intp
        )
        index = builder.add(index, _WORD(offset) if isinstance(offset, int) else offset)
        if count and self.context.enable_boundscheck:
            for end in index, builder.add(index, _WORD(count - 1)):
                cgutils.do_boundscheck(self.context, builder, end, items.nitems)
        return builder.gep(items.data, [index])

    def lanes_pointer(self, array: int) -> ir.Value:
        assert self.kinds[array].dtype == types.float32
        return self.builder.bitcast(self.pointer(array, count=LANES), _FLOATS.as_pointer())


def _written(signature: Signature, write: Callable[[_Code], object]) -> Intrinsic:
    return signature, lambda *call: write(_Code(*call))


@intrinsic
def load(typing: Context, array: types.Array, index: types.Integer) -> Intrinsic:
    """`load(array, index)`: the lanes that start there, as if the array were flat."""
    return _written(
        _LANES(array, index),
        lambda code: code.builder.load(code.lanes_pointer(0), align=_FLOAT_BYTES),
    )


@intrinsic
def store(typing: Context, array: types.Array, index: types.Integer, lanes: Lanes) -> Intrinsic:
    """`store(array, index, lanes)`."""

    def write(code: _Code) -> None:
        code.builder.store(code.lanes(2), code.lanes_pointer(0), align=_FLOAT_BYTES)

    return _written(types.none(array, index, lanes), write)


@intrinsic
def gather(
    typing: Context,
    array: types.Array,
    index: types.Integer,
    places: types.Array,
    first: types.Integer,
) -> Intrinsic:
    """`gather(array, index, places, first)`: each lane is `array[index + places[first + lane]]`."""

    def write(code: _Code) -> ir.Value:
        builder, lanes = code.builder, _FLOATS(0)
        for lane in range(LANES):
            place = builder.zext(builder.load(code.pointer(2, lane)), _WORD)
            lanes = builder.insert_element(
                lanes, builder.load(code.pointer(0, place)), _INDEX(lane)
            )
        return lanes

    return _written(_LANES(array, index, places, first), write)


@intrinsic
def prefetch(typing: Context, array: types.Array, index: types.Integer) -> Intrinsic:
    """`prefetch(array, index)`: starts to bring those lanes into the cache. It reads nothing."""

    def write(code: _Code) -> None:
        address = code.builder.bitcast(code.pointer(0, count=0), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[_INDEX] * 3])
        function = code.builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        to_read, every_level, as_data = map(_INDEX, (0, 3, 1))
        code.builder.call(function, [address, to_read, every_level, as_data])

    return _written(types.none(array, index), write)


@intrinsic
def spread(typing: Context, number: types.Number) -> Intrinsic:
    """`spread(number)`: it is in every lane."""
    return _written(_LANES(number), lambda code: code.lanes(0))


@intrinsic
def if_above(
    typing: Context, left: Lanes, right: Lanes, then: Lanes, otherwise: Lanes
) -> Intrinsic:
    """`if_above(left, right, then, otherwise)`, lane by lane. Any of them may be a number."""

    def write(code: _Code) -> ir.Value:
        is_above = code.builder.fcmp_ordered(">", code.lanes(0), code.lanes(1))
        return code.builder.select(is_above, code.lanes(2), code.lanes(3))

    return _written(_LANES(left, right, then, otherwise), write)


@intrinsic
def any_positive(typing: Context, lanes: Lanes) -> Intrinsic:
    """`any_positive(lanes)`."""

    def write(code: _Code) -> ir.Value:
        builder, bits = code.builder, ir.IntType(LANES)
        are_positive = builder.fcmp_ordered(">", code.lanes(0), _FLOATS(0))
        return builder.icmp_unsigned("!=", builder.bitcast(are_positive, bits), bits(0))

    return _written(types.boolean(lanes), write)


# Adding lanes that are these distances apart, in turn, takes in all of them.
_DISTANCES = (8, 4, 2, 1)


@intrinsic
def total(typing: Context, lanes: Lanes) -> Intrinsic:
    """`total(lanes)`: their sum, in every lane."""

    def write(code: _Code) -> ir.Value:
        sums = code.lanes(0)
        for distance in _DISTANCES:
            partners = [lane ^ distance for lane in range(LANES)]
            sums = code.builder.fadd(sums, code.shuffle(sums, partners))
        return sums

    return _written(_LANES(lanes), write)


def _sums_towards(code: _Code, direction: int) -> ir.Value:
    def shifted(lanes: ir.Value, distance: int) -> ir.Value:
        return code.shuffle(lanes, [lane + direction * distance for lane in range(LANES)])

    sums = shifted(code.lanes(0), 1)
    for distance in _DISTANCES:
        sums = code.builder.fadd(sums, shifted(sums, distance))
    return sums


@intrinsic
def sums_before(typing: Context, lanes: Lanes) -> Intrinsic:
    """`sums_before(lanes)`: in each, the sum of those before it."""
    return _written(_LANES(lanes), lambda code: _sums_towards(code, -1))


@intrinsic
def sums_after(typing: Context, lanes: Lanes) -> Intrinsic:
    """`sums_after(lanes)`: in each, the sum of those after it."""
    return _written(_LANES(lanes), lambda code: _sums_towards(code, 1))


def _define(instruction: str, *operators: Callable[..., object]) -> None:
    @intrinsic
    def apply(typing: Context, left: Lanes, right: Lanes) -> Intrinsic:
        return _written(
            _LANES(left, right),
            lambda code: getattr(code.builder, instruction)(code.lanes(0), code.lanes(1)),
        )

    def choose(left, right):  # type: ignore[no-untyped-def]  # Numba compares it with the lambda
        return (lambda left, right: apply(left, right)) if _LANES in (left, right) else None

    for each in operators:
        overload(each, jit_options={"forceinline": True})(choose)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub)
_define("fmul", operator.mul, operator.imul)
_define("fdiv", operator.truediv)
