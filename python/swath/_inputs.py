"""Arguments that are not arrays of a known library."""

from typing import Any

import numpy as np

from . import _core
from ._core import Call, View
from ._dtypes import BFLOAT16, DType, native
from ._libraries import CUDA_INTERFACE
from ._struct import Struct

# Python's own numbers are weak: they take the type of what they meet, if it is of their kind.
WEAK_KINDS: dict[type, str] = {bool: "b", int: "i", float: "f", complex: "c"}
_RANKS = {"b": 0, "i": 1, "u": 1, "f": 2, "c": 3}


def strong_type(number: type, other: DType) -> "DType | None":
    """The type that a Python number needs beside `other`, or None if `other` will do."""
    rank = _RANKS["f" if other == BFLOAT16 else other.kind]
    if _RANKS[WEAK_KINDS[number]] <= rank:
        return None
    return np.dtype(np.complex64 if rank == _RANKS["f"] else number)


def number_value(number: complex, dtype: DType, argument: str) -> View:
    try:
        return _core.value(number, native(dtype) if dtype.names else dtype)
    except OverflowError:
        raise ValueError(
            f"argument '{argument}': {number} is not a value of {dtype}. "
            "Pass it as a NumPy scalar of a type that holds it."
        ) from None


def any_view(x: Any, argument: str) -> View:
    """A view of an array, of one value, or of what NumPy can make an array of."""
    if (view := _core.view(x)) is not None:
        return view
    if isinstance(x, Struct):
        return x._value
    if isinstance(x, np.generic):
        return _core.value(x)
    if hasattr(x, "__cuda_array_interface__") and CUDA_INTERFACE.describe:
        return CUDA_INTERFACE.describe(x, CUDA_INTERFACE)
    if isinstance(x, list | tuple) and x and isinstance(x[0], Struct):
        x = np.stack([np.asarray(record) for record in x])
    try:
        return any_view(np.asarray(x), argument)
    except (TypeError, ValueError) as error:
        raise TypeError(
            f"argument '{argument}': expected an array, got {type(x).__name__}: {error}"
        ) from None


def other_input(call: Call, x: Any, argument: str) -> View:
    return call.input(any_view(x, argument), argument)


def other_output(call: Call, out: Any) -> View:
    if not hasattr(out, "__cuda_array_interface__"):
        raise TypeError(f"argument 'out': expected an array, got {type(out).__name__}")
    return call.output(any_view(out, "out"))
