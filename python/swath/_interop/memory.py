"""Views as NumPy layouts, new memory, and copies between devices."""

import math
from types import SimpleNamespace
from typing import Any

import numpy as np

from swath import _core
from swath._core import CPU, View
from swath._types.dtypes import DType, Shape, declared_alignment, for_numpy

from .adapter import OWN, Library
from .proxies import proxy_view

HostArray = np.ndarray[Any, Any]


def layout_of(view: View) -> HostArray:
    """A NumPy array with the view's address and layout. Only on the CPU may its items be read."""
    if view.library and view.library.check:
        view.library.check()
    interface = {
        "version": 3,
        "data": (view.address or 1, view.read_only),
        "shape": view.shape,
        "strides": view.strides,
        "typestr": f"|V{view.dtype.itemsize}",
    }
    holder = SimpleNamespace(__array_interface__=interface, view=view)
    return np.asarray(holder).view(for_numpy(view.dtype))


def with_layout(view: View, layout: HostArray, library: Library | None = None) -> View:
    """The same memory, seen as a NumPy view derived from layout_of(view) sees it."""
    return _core.view_at(
        view.owner,
        library or view.library,
        _core.address_of(layout) if layout.nbytes else 0,
        layout.shape,
        layout.strides,
        layout.dtype,
        view.device,
        not layout.flags.writeable,
        view.stream,
    )


def in_bytes(strides: Shape | None, dtype: DType) -> Shape | None:
    """Strides that count items, as bytes."""
    return strides and tuple([stride * dtype.itemsize for stride in strides])


def allocate(
    shape: Shape,
    dtype: DType,
    device: int,
    stream: int,
    freeing_stream: int = 0,
    alignment: int = 0,
) -> View:
    """Allocates a dense array that `stream` may write at once. It is freed on `freeing_stream`."""
    if dtype.subdtype:
        raise TypeError(f"expected numbers or records, got {dtype}")
    if shape and min(shape) < 0:
        raise ValueError(f"the shape {shape} is negative")
    size = math.prod(shape) * dtype.itemsize
    if size >= 2**62:
        raise MemoryError(f"an array of shape {shape} would take {size} bytes")
    if dtype.metadata:
        alignment = max(alignment, declared_alignment(dtype))
    return _core.allocate(OWN, shape, dtype, size, device, stream, freeing_stream, alignment)


def download(view: View) -> HostArray:
    """A copy in a NumPy array. This waits for the GPU."""
    if view.device == CPU:
        return layout_of(view).copy()
    if not layout_of(view).flags.c_contiguous:
        view = copy_to(view, view.device, view.stream)
    host = np.ndarray(view.shape, for_numpy(view.dtype))
    _core.transfer(
        view.device, view.stream, _core.address_of(host), view.address, host.nbytes, True
    )
    return host


def copy_to(view: View, device: int, stream: int, freeing_stream: int = 0) -> View:
    """A dense copy, made on `stream`."""
    copy = allocate(view.shape, view.dtype, device, stream, freeing_stream)
    if view.device == device:
        call = _core.begin(None if device == CPU else stream, None)
        call.run(
            "copy", call.input(view, "x"), call.output(copy.flagged(_core.OWNS_PADDING), copy.dtype)
        )
    else:
        host = np.asarray(layout_of(view), order="C") if view.device == CPU else download(view)
        _core.transfer(device, stream, copy.address, _core.address_of(host), host.nbytes, False)
    return copy


def temporary_copy(view: View, device: int, stream: int) -> View:
    """A dense copy for one call on `stream`, which must drop it before the stream can end."""
    if not _core.is_building():
        return copy_to(view, device, stream, stream)
    copy = proxy_view(view.shape, view.dtype, device)
    if view.device != CPU:
        _core.begin(None, f"cuda:{device}").run("copy", view, copy.flagged(_core.OWNS_PADDING))
    return copy
