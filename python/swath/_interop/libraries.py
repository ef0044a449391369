"""Picks the adapter for a class of arrays. Those for NumPy, CuPy and the protocols are here."""

import functools
import math
import sys
from typing import Any

import numpy as np

from swath import _core
from swath._core import View, view_at
from swath._types.dtypes import BFLOAT16, DType, Shape, for_numpy

from .adapter import OWN, Library
from .memory import in_bytes
from .unwrapping import check_plain, reader_for, refusal, unwrapped

NUMPY = Library(None)


def empty_numpy(shape: Shape, dtype: DType, strides: Shape | None) -> np.ndarray[Any, Any] | None:
    dtype = for_numpy(dtype)
    return None if dtype == BFLOAT16 else np.ndarray(shape, dtype, strides=in_bytes(strides, dtype))


def _describe_unwrapped(array: Any, _: Library) -> View:
    view = _core.view(unwrapped(array))
    assert view is not None
    return view


@functools.cache
def _cupy() -> Library:
    cupy = sys.modules["cupy"]
    ndarray, current_device = cupy.ndarray, cupy.cuda.runtime.getDevice
    current_stream = cupy.cuda.get_current_stream

    def describe(a: Any, library: Library) -> View:
        data = a.data
        return view_at(a, library, data.ptr, a.shape, a.strides, a.dtype, data.device_id, False, 0)

    def empty(like: View, shape: Shape, dtype: DType, strides: Shape | None) -> Any:
        if current_device() != like.device:
            with cupy.cuda.Device(like.device):
                return empty(like, shape, dtype, strides)
        if dtype.itemsize == 2 and dtype == BFLOAT16 and (dtype := for_numpy(dtype)) == BFLOAT16:
            return None
        try:
            if strides is None:
                return ndarray(shape, _core.copy_dtype(dtype))
            memory = cupy.cuda.alloc(math.prod(shape) * dtype.itemsize)
            return ndarray(shape, _core.copy_dtype(dtype), memory, in_bytes(strides, dtype))
        except (TypeError, ValueError):
            return None

    return Library(describe, lambda device: current_stream(device).ptr, empty, owns_order=True)


def _record_from_descr(descr: list[Any], size: int | None = None) -> DType:
    """Parses an array interface's `descr`. np.dtype() would turn its unnamed gaps into fields."""
    layout: dict[str, Any] = {"names": [], "formats": [], "offsets": [], "titles": []}
    end = 0
    for name, kind, *shape in descr:
        kind, metadata = kind if isinstance(kind, tuple) else (kind, None)
        part = _record_from_descr(kind) if isinstance(kind, list) else np.dtype(kind)
        part = np.dtype(part, metadata=metadata) if metadata else part
        part = np.dtype((part, shape[0])) if shape else part
        if name:
            title, name = (None, name) if isinstance(name, str) else name
            for column, entry in zip(layout.values(), (name, part, end, title), strict=True):
                column.append(entry)
        end += part.itemsize
    layout["itemsize"] = size or end
    return np.dtype(layout)  # type: ignore[call-overload, no-any-return]


def _own_dtype(array: Any, typed: DType) -> DType:
    """The array's `dtype` attribute if it is usable, since it may differ from its interface's."""
    try:
        own: DType = np.dtype(getattr(array, "dtype", None) or typed)
    except (TypeError, ValueError):
        return typed
    # NumPy makes objects of any class that it does not know, and subarrays of vector types.
    return typed if own.hasobject or own.subdtype or not own.itemsize else own


def _resized(shape: Shape, strides: Shape | None, old: int, new: int) -> tuple[Shape, Shape | None]:
    """The same bytes as items of another size, which divide the last axis as in `ndarray.view`."""
    *outer, last = shape or (1,)
    if last * old % new or (strides and last > 1 and strides[-1] != old):
        raise TypeError(
            f"the array's dtype has items of {new} bytes, which do not fit the last axis of its "
            f"__cuda_array_interface__: {last} items of {old} bytes"
        )
    return (*outer, last * old // new), strides and (*strides[:-1], new)


def _check_plain(array: Any) -> None:
    try:
        check_plain(array)
    except TypeError as error:
        raise refusal(array, error) from None


def _describe_cuda_interface(array: Any, library: Library) -> View:
    facts = array.__cuda_array_interface__
    if facts.get("mask") is not None:
        raise refusal(array, "it has a mask. Fill its masked items, or drop them.")
    _check_plain(array)
    typed = np.dtype(facts["typestr"])
    dtype = _own_dtype(array, typed)
    if dtype.kind == "V":
        own = getattr(array, "dtype", None)
        descr = facts.get("descr", [])
        if isinstance(own, np.dtype):
            dtype = own
        elif facts["typestr"] == "<V2":  # Raw bytes have no order, and are "|V2".
            dtype = BFLOAT16
        elif any(name for name, *_ in descr):
            dtype = _record_from_descr(descr, dtype.itemsize)
    address, read_only = facts["data"]
    device = _core.locate(address)
    if device == _core.CPU:
        raise ValueError("the array's __cuda_array_interface__ points to host memory")
    shape, strides = tuple(facts["shape"]), facts.get("strides")
    stream = facts.get("stream") or 0
    strides = (strides and tuple(strides)) or None
    if typed.itemsize not in (0, dtype.itemsize):
        shape, strides = _resized(shape, strides, typed.itemsize, dtype.itemsize)
    return view_at(array, library, address, shape, strides, dtype, device, read_only, stream)


def _describe_dlpack(array: Any, library: Library) -> View:
    """Views an array through DLPack, whose producer orders it before the legacy default stream."""
    _check_plain(array)
    try:
        try:
            capsule = array.__dlpack__(max_version=(1, 0))
        except TypeError as error:
            if type(error) is not TypeError:  # The library's own refusal, not an unknown keyword.
                raise
            capsule = array.__dlpack__()
    except (BufferError, TypeError, ValueError) as error:
        if hasattr(array, "__cuda_array_interface__"):
            return _describe_cuda_interface(array, library)
        if reader_for(type(array)):  # Such as Arrow's bools, times and structs.
            return _describe_unwrapped(array, library).flagged(_core.READ_ONLY)
        raise refusal(array, error) from None
    return _core.view_of_capsule((array, capsule), library, capsule)


CUDA_INTERFACE = Library(_describe_cuda_interface)


def library_for(kind: type) -> Library | None:
    """The library of arrays of this class, or None if its instances are not known to be arrays."""
    if issubclass(kind, np.generic):  # A value, though from NumPy 2.6 it has __dlpack__.
        return None
    if issubclass(kind, np.ndarray):
        return (
            NUMPY if kind in (np.ndarray, np.memmap, np.recarray) else Library(_describe_unwrapped)
        )
    if hasattr(kind, "__swath_view__"):
        return OWN
    if issubclass(kind, getattr(sys.modules.get("cupy"), "ndarray", ())):
        return _cupy()
    if issubclass(kind, getattr(sys.modules.get("torch"), "Tensor", ())):
        from . import torch  # noqa: PLC0415 (PyTorch is optional.)

        return torch.library_for(kind)
    if (jax := sys.modules.get("jax")) and issubclass(kind, jax.Array | jax.core.Tracer):
        from .jax import JAX  # noqa: PLC0415 (JAX is optional.)

        return JAX
    if hasattr(kind, "__dlpack__"):
        return Library(_describe_dlpack)
    return CUDA_INTERFACE if hasattr(kind, "__cuda_array_interface__") else None
