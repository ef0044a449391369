"""sw.Array: items of any dtype on any device."""

import math
import operator
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from . import _core
from ._core import CPU, View
from ._devices import device_name, parse_device
from ._dtypes import DType, as_dtype, for_numpy, handle_of, plain
from ._inputs import any_view
from ._lazy import Lazy
from ._libraries import OWN, Library, Shape

HostArray = np.ndarray[Any, Any]
_BASIC = (int, slice, type(None), type(...))


def layout_of(view: View) -> HostArray:
    """A NumPy array with the view's address and layout. Only on the CPU may its items be read."""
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
    address = layout.__array_interface__["data"][0]
    return _core.view_at(
        view.owner,
        library or view.library,
        address if layout.size else 0,
        layout.shape,
        layout.strides,
        layout.dtype,
        view.device,
        not layout.flags.writeable,
        view.stream,
    )


class Array:
    """An array on the CPU or a GPU. It holds what CuPy and PyTorch cannot, such as any record.

    Memory that swath allocates is ordered on the legacy default stream. A view of another
    library's array follows that library's current stream.
    """

    __slots__ = ("__weakref__", "_view")

    def __init__(self, view: View) -> None:
        self._view = view

    def __swath_view__(self) -> View:
        return self._view

    @property
    def shape(self) -> Shape:
        return self._view.shape

    @property
    def strides(self) -> Shape:
        return self._view.strides

    @property
    def dtype(self) -> DType:
        return for_numpy(self._view.dtype)

    @property
    def device(self) -> str:
        return device_name(self._view.device)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return self._view.size

    @property
    def nbytes(self) -> int:
        return self.size * self._view.dtype.itemsize

    def __len__(self) -> int:
        return len(layout_of(self._view))

    def __getitem__(self, key: Any) -> "Array":
        """A view of fields, or of integers and slices. One item is an array of no dimensions."""
        keys = key if isinstance(key, tuple) else (key,)
        is_field = isinstance(key, str) or (isinstance(key, list) and {*map(type, key)} == {str})
        if not is_field and not all(type(k) in _BASIC or isinstance(k, np.integer) for k in keys):
            raise TypeError(
                "a sw.Array takes fields, integers and slices; use sw.take or sw.select"
            )
        key = key if is_field or any(k is ... for k in keys) else (*keys, ...)
        return Array(with_layout(self._view, layout_of(self._view)[key]))

    def __iter__(self) -> Iterator["Array"]:
        return (self[index] for index in range(len(self)))

    def __eq__(self, other: object) -> Any:
        """One item compares as its value does, and this waits for it."""
        if self.size != 1:
            raise TypeError("only a sw.Array of one item compares; use sw.transform or .get()")
        return self.get()[()] == (other.get() if isinstance(other, Array) else other)

    def __ne__(self, other: object) -> Any:
        return np.logical_not(self == other)

    def __format__(self, specification: str) -> str:
        return format(self.item(), specification) if specification else repr(self)

    def __complex__(self) -> complex:
        return complex(self.item())

    def view(self, dtype: Any) -> "Array":
        """The same bytes as another dtype, by the rules of NumPy's `view`."""
        return Array(with_layout(self._view, layout_of(self._view).view(as_dtype(dtype))))

    def reshape(self, *shape: Any) -> "Array":
        """A view if the items are in C order, and else a copy."""
        dense = self._view if layout_of(self._view).flags.c_contiguous else self.copy()._view
        return Array(with_layout(dense, layout_of(dense).reshape(*shape)))

    def copy(self) -> "Array":
        call = _core.begin(None, None)
        source = call.input(self._view, "x")
        result = new_array(self.shape, source.dtype, call.device, call.stream)
        call.run(_core.COPY, source, call.output(result, source.dtype))
        return result

    def get(self) -> HostArray:
        """A copy in a NumPy array. This waits for the GPU."""
        view = self._view
        if view.device == CPU:
            return layout_of(view).copy()
        if not layout_of(view).flags.c_contiguous:
            return self.copy().get()
        host = np.empty(self.shape, self.dtype)
        _core.transfer(view.device, view.stream, host.ctypes.data, view.address, host.nbytes, True)
        return host

    def item(self) -> Any:
        return self.get().item()

    def __bool__(self) -> bool:
        return bool(self.get())

    def __int__(self) -> int:
        return int(self.item())

    def __index__(self) -> int:
        return operator.index(self.get())

    def __float__(self) -> float:
        return float(self.item())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> HostArray:
        if self._view.device != CPU:
            raise TypeError(f"the array is on {self.device}. Copy it to the host with .get().")
        array = np.asarray(layout_of(self._view), dtype)
        return array.copy() if copy else array

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        view = self._view
        if view.device == CPU:
            raise AttributeError("the array is on the CPU")
        interface = dict(layout_of(view).__array_interface__)
        interface.update(data=(view.address, view.read_only), stream=view.stream or 1)
        return interface

    def __repr__(self) -> str:
        if self.size > np.get_printoptions()["threshold"]:
            return f"sw.Array(shape={self.shape}, dtype={self.dtype}, device='{self.device}')"
        items = np.array2string(self.get(), separator=", ", prefix="sw.Array(")
        return f"sw.Array({items}, dtype={self.dtype}, device='{self.device}')"


def _allocate(shape: Shape, dtype: DType, device: int, stream: int, freeing_stream: int) -> View:
    handle_of(dtype)
    if min(shape, default=0) < 0:
        raise ValueError(f"the shape {shape} is negative")
    size = math.prod(shape) * dtype.itemsize
    if size >= 2**63:
        raise MemoryError(f"an array of shape {shape} would take {size} bytes")
    memory, address = _core.allocate(device, stream, freeing_stream, size)
    return _core.view_at(memory, OWN, address, shape, None, dtype, device, False, freeing_stream)


def new_array(shape: Shape, dtype: DType, device: int, stream: int) -> Array:
    """An array that `stream` may write at once."""
    return Array(_allocate(shape, dtype, device, stream, 0))


def _copy_to(view: View, device: int, stream: int, freeing_stream: int) -> View:
    copy = _allocate(view.shape, view.dtype, device, stream, freeing_stream)
    if view.device == device:
        call = _core.begin(None if device == CPU else stream, None)
        call.run(_core.COPY, call.input(view, "x"), call.output(copy, copy.dtype))
    else:
        host = layout_of(view) if view.device == CPU else Array(view).get()
        host = np.ascontiguousarray(host)
        _core.transfer(device, stream, copy.address, host.ctypes.data, host.nbytes, False)
    return copy


def temporary_copy(view: View, device: int, stream: int) -> View:
    """A dense copy for one call on `stream`, which must drop it before the stream can end."""
    return _copy_to(view, device, stream, stream)


def _chosen_device(device: Any) -> int:
    if device is None:
        return 0 if _core.gpu_count() else CPU
    ordinal = parse_device(device)
    return 0 if ordinal == _core.SOME_GPU else ordinal


def _computed(sequence: Lazy, device: Any) -> Array:
    """Its arrays decide where; `device` does only if it has none."""
    call = _core.begin(None, None)
    items = sequence.read(call, "x")
    if call.device == _core.ANY_DEVICE:
        call = _core.begin(None, device_name(_chosen_device(device)))
    result = new_array(items.shape, plain(items.dtype), call.device, call.stream)
    target = call.output(result, items.dtype)
    call.run(_core.COPY, items, target)
    call.result(result)
    return result


def asarray(x: Any, *, device: Any = None) -> Array:
    """`x` as a sw.Array: a view of it, or a copy if it is lazy or is not on `device`."""
    if isinstance(x, Lazy):
        return asarray(_computed(x, device), device=device)
    view = any_view(x, "x")
    if view.device == _core.ANY_DEVICE:
        view = any_view(np.array(view.owner), "x")
    wanted = parse_device(device)
    if wanted in (_core.ANY_DEVICE, view.device) or (wanted == _core.SOME_GPU and view.device >= 0):
        if isinstance(x, Array):
            return x
        library = view.library._replace(describe=OWN.describe, empty=None)
        return Array(with_layout(view, layout_of(view), library))
    if wanted == CPU:
        return asarray(Array(view).get())
    return Array(_copy_to(view, _chosen_device(device), 0, 0))


def empty(shape: Any, dtype: Any, *, device: Any = None) -> Array:
    """An array of unset items; by default on the GPU, if there is one."""
    lengths = tuple(map(operator.index, shape if np.iterable(shape) else (shape,)))
    dtype = as_dtype(dtype)
    return new_array(lengths + dtype.shape, dtype.base, _chosen_device(device), 0)


def zeros(shape: Any, dtype: Any, *, device: Any = None) -> Array:
    """An array whose bytes are all zero, padding too."""
    result = empty(shape, dtype, device=device)
    call = _core.begin(None, None)
    zero = _core.value(np.uint8(0))
    call.run(_core.COPY, zero, call.output(result.reshape(-1).view(np.uint8), zero.dtype))
    return result
