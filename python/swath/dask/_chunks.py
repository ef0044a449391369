"""A task's view of a chunk: a sw.Array while it works, and what Dask holds best between tasks."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from dask.array.dispatch import concatenate_lookup
from dask.sizeof import sizeof

from swath._array.array import Array, asarray, concatenate
from swath._core import begin
from swath._types.dtypes import DType, for_numpy


def stored(x: Any) -> Any:
    """Converts a task's result for Dask: on the CPU to NumPy, which it sends without a copy."""
    array = asarray(x)
    if array.device == "cpu":
        return np.asarray(array)
    # A fault in the call that filled it must fail this task, and not the thread's next one.
    call = begin(None, None)
    call.input(array, "x")
    call.result(None)
    return array


def as_declared(chunk: Any, dtype: DType) -> Any:
    """Casts a chunk to its array's dtype. Bindings go by that, and Dask does not enforce it."""
    if getattr(chunk, "dtype", None) is dtype or (array := asarray(chunk)).dtype == dtype:
        return chunk
    if not np.can_cast(array.dtype, dtype):
        raise TypeError(
            f"a Dask array says that it holds {dtype}, but has a chunk of {array.dtype}"
        )
    return stored(array.astype(dtype))


def joined(parts: Iterable[Any], axis: int = 0) -> Any:
    """Concatenates chunks. Unlike in NumPy's concatenation, records keep their layout."""
    arrays = list(parts)
    return stored(concatenate(arrays, axis, dtype=arrays[0].dtype))


concatenate_lookup.register(Array, joined)
sizeof.register(Array, lambda array: array.nbytes)


def meta_like(meta: Any, dtype: DType, ndim: int) -> Any:
    """An empty array of the kind that results have. Only numbers stay in a GPU library's arrays."""
    keeps_library = hasattr(meta, "__array_function__") and dtype.kind in "biufc"
    return np.empty((0,) * ndim, for_numpy(dtype), like=meta if keeps_library else None)


def exported(chunk: Any, meta: Any) -> Any:
    """A result's chunk, in the library of its `meta_like`."""
    return stored(chunk) if isinstance(meta, np.ndarray) else np.asarray(chunk, like=meta)
