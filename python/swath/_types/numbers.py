"""Python's numbers, which are weakly typed as in NumPy: they take the type of what they meet."""

import numpy as np

from swath import _core
from swath._core import View

from .dtypes import BFLOAT16, DType, promoted

# NumPy's kind for each of Python's number types.
WEAK_KINDS: dict[type, str] = {bool: "b", int: "i", float: "f", complex: "c"}
_RANKS = {"b": 0, "i": 1, "u": 1, "m": 1, "f": 2, "c": 3}


def strong_type(number: type, other: DType) -> "DType | None":
    """The type that a Python number needs beside `other`, or None if `other` will do."""
    rank = _RANKS.get("f" if other == BFLOAT16 else other.kind)
    if rank is None:
        raise TypeError(f"a Python {number.__name__} does not go with values of {other}")
    if _RANKS[WEAK_KINDS[number]] <= rank:
        return None
    return promoted(other, np.dtype(np.complex64)) if rank == _RANKS["f"] else np.dtype(number)


def number_value(number: complex, dtype: DType, argument: str) -> View:
    try:
        if dtype.names and dtype == BFLOAT16:
            bits = int(np.array(number, np.float32).view(np.uint32))
            return _core.value(((bits + 0x7FFF + (bits >> 16 & 1)) >> 16,), dtype)
        return _core.value(number, dtype)
    except OverflowError:
        raise ValueError(
            f"argument '{argument}': {number} is not a value of {dtype}. "
            "Pass it as a NumPy scalar of a type that holds it."
        ) from None
