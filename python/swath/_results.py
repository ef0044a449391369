"""New arrays for results. Records with the fields of a zipped input come apart into its columns."""

from typing import Any

from ._core import Call
from ._dtypes import DType
from ._lazy import ZIP, Lowered, Node, Shape


def new_result(call: Call, shape: Shape, dtype: DType, like: Lowered) -> tuple[Any, Lowered]:
    """An array or nested tuples of them, and the output that fills it. `like` is the input."""
    if type(like) is not Node or like.kind != ZIP or dtype.names != like.dtype.names:
        return call.empty(shape, dtype)
    if any(dtype[index].subdtype for index in range(len(like.parts))):
        return call.empty(shape, dtype)
    columns = [new_result(call, shape, dtype[i], part) for i, part in enumerate(like.parts)]
    arrays, outputs = zip(*columns, strict=True)
    return arrays, Node(ZIP, None, shape, outputs)
