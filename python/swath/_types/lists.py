"""Python lists as NumPy arrays."""

from typing import Any

import numpy as np

from .times import times_array


def exact_array(values: Any) -> "np.ndarray[Any, Any]":
    """np.asarray(values), but integers and times keep their values, or it raises ValueError.

    NumPy takes 5 for an int64 and 2**63 for a uint64, and rounds both to float64 in one list.
    """
    array = np.asarray(values)
    if array.dtype.kind in "OMm" and isinstance(values, list | tuple):
        return times_array(values)
    if array.dtype != np.float64 or not array.size or not _are_integers(values):
        return array
    integers = [int(each) for each in np.array(values, object).flat]
    low, high = min(integers), max(integers)
    if low < 0 and high >= 2**63:
        raise ValueError(
            f"no 64-bit integer type holds both {low} and {high}. Make an array with a dtype."
        )
    return np.array(integers, np.uint64 if high >= 2**63 else np.int64).reshape(array.shape)


def _are_integers(values: Any) -> bool:
    if isinstance(values, list | tuple | range):
        return all(map(_are_integers, values))
    if isinstance(values, np.ndarray | np.generic):
        return values.dtype.kind in "biu"
    return isinstance(values, int)
