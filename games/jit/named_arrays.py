"""A pointer that compiled code reads as an object, whose attributes are read-only arrays."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, lower_getattr_generic, models, register_model

_WORD = ir.IntType(64)


class NamedArrays(types.Type):
    """The arrays are a record's fields. Its first field, an int64, is the length of its last."""

    def __init__(self, layout: np.dtype) -> None:
        self.fields: dict[str, Any] = dict(list((layout.fields or {}).items())[1:])
        super().__init__(f"view({', '.join(f'{n}{k.shape}' for n, (k, _) in self.fields.items())})")

    def array_type(self, name: str) -> Any:
        kind, _ = self.fields[name]
        return types.Array(numba.from_dtype(kind.base), len(kind.shape), "C", readonly=True)


register_model(NamedArrays)(models.OpaqueModel)


@infer_getattr
class _Attributes(AttributeTemplate):
    key = NamedArrays

    def generic_resolve(self, arrays: NamedArrays, name: str) -> Any:
        return arrays.array_type(name) if name in arrays.fields else None


@lower_getattr_generic(NamedArrays)
def _array(context: Any, builder: Any, arrays: NamedArrays, pointer: Any, name: str) -> Any:
    kind, offset = arrays.fields[name]
    shape = list(map(_WORD, kind.shape))
    if name == list(arrays.fields)[-1]:
        shape = [builder.load(builder.bitcast(pointer, _WORD.as_pointer()))]
    array = context.make_array(arrays.array_type(name))(context, builder)
    context.populate_array(
        array,
        data=cgutils.pointer_add(builder, pointer, offset, array.data.type),
        shape=shape,
        strides=list(map(_WORD, np.empty(kind.shape, kind.base).strides)),
        itemsize=_WORD(kind.base.itemsize),
        meminfo=None,
    )
    return array._getvalue()
