"""Arguments that are not arrays of a known library."""

from typing import Any

import numpy as np

from swath import _core
from swath._core import Call, View
from swath._interop.libraries import CUDA_INTERFACE
from swath._interop.unwrapping import unwrapped
from swath._struct import Struct
from swath._types.dtypes import DType
from swath._types.lists import exact_array
from swath._types.times import PYTHONS_TIMES, numpy_time

from .lazy import Lazy, Lowered


def view_by_interface(x: Any) -> View:
    assert CUDA_INTERFACE.describe
    return CUDA_INTERFACE.describe(x, CUDA_INTERFACE)


def any_view(x: Any, argument: str) -> View:
    """A view of an array, of one value, or of what means the same as a NumPy array."""
    if (view := _core.kept_view(x, argument)) is not None:
        return view
    if isinstance(x, Struct):
        return x._value
    if isinstance(x, Lazy):
        raise TypeError(f"argument '{argument}': expected an array. sw.asarray(x) computes one.")
    if isinstance(x, np.generic):
        return _core.value(x)
    if isinstance(x, PYTHONS_TIMES):
        return _core.value(numpy_time(x))
    items = unwrapped(x, argument)
    if isinstance(items, list | tuple) and items and isinstance(items[0], Struct):
        items = np.stack([np.asarray(record) for record in items])
    try:
        if not isinstance(items, np.ndarray) and (view := _core.kept_view(items, argument)):
            return view
        array = exact_array(items)
        if array.dtype.hasobject:
            raise TypeError("NumPy finds no number type for it")
        return any_view(array, argument)
    except (TypeError, ValueError) as error:
        raise TypeError(
            f"argument '{argument}': expected an array, got {type(x).__name__}: {error}"
        ) from None


def other_input(call: Call, x: Any, argument: str) -> Lowered:
    if isinstance(x, Lazy):
        return x.read(call, argument)
    return call.input(any_view(x, argument), argument)


def other_output(call: Call, out: Any, given: DType) -> Lowered:
    if isinstance(out, Lazy):
        return out.write(call, given)
    hint = ". For columns, use sw.zip(*out)" if isinstance(out, tuple) else ""
    raise TypeError(f"argument 'out': expected an array, got {type(out).__name__}{hint}")


def lazy_capture(call: Call | None, capture: Any) -> Lowered:
    """Lowers a lazy sequence that an operator captures. With no call, only its types are wanted."""
    return other_input(call or _core.begin(None, None), capture, "captures")
