"""New arrays for results: columns for the records of a zipped input, and more axes for rows."""

from typing import Any

from swath import _core
from swath._core import Call
from swath._lowering.lazy import Lowered, Node, elements_of
from swath._types.columns import named_columns
from swath._types.dtypes import DType, Shape


def empty_for_node(call: Call, shape: Shape, dtype: DType, like: Node) -> tuple[Any, Lowered]:
    """Allocates a result for the input `like`: the array or tuple of columns, and its output."""
    if (elements := elements_of(like)) is not None:
        return call.empty(shape + elements.shape[1:], dtype, elements)
    if like.kind != _core.ITER_ZIP or dtype.names != like.dtype.names:
        return call.empty(shape, dtype)
    if any(dtype[index].subdtype for index in range(len(like.parts))):
        return call.empty(shape, dtype)
    columns = [call.empty(shape, dtype[i], part) for i, part in enumerate(like.parts)]
    arrays, outputs = zip(*columns, strict=True)
    if like.names is not None:
        arrays = named_columns(like.names, arrays)
    return arrays, Node(_core.ITER_ZIP, None, shape, outputs)
