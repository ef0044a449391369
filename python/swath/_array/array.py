"""sw.Array: items of any dtype on any device."""

import operator
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from swath import _core
from swath._core import CPU
from swath._interop.adapter import OWN
from swath._interop.devices import chosen_device, device_name, parse_device
from swath._interop.export import Exportable
from swath._interop.memory import HostArray, allocate, copy_to, download, layout_of, with_layout
from swath._lowering.inputs import any_view
from swath._lowering.lazy import Lazy
from swath._sequences import assigning
from swath._types.dtypes import DType, Shape, as_dtype, for_numpy, handle_of
from swath._types.flags import as_flag

from . import indexing


class Array(Exportable):
    """An array on the CPU or a GPU. It holds what CuPy and PyTorch cannot, such as any record.

    Memory that swath allocates is ordered on the legacy default stream. A view of another
    library's array follows that library's current stream.
    """

    __slots__ = ("__weakref__",)
    __array_priority__ = 100  # NumPy leaves `array == x` to this class.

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
        """One record has its fields for items, as NumPy's has."""
        return len(indexing.fields_by_place(self._view) or layout_of(self._view))

    def __getitem__(self, key: Any) -> "Array":
        """As in NumPy, but one item is an array of no dimensions."""
        return Array(indexing.item_at(self._view, key))

    def __setitem__(self, key: Any, value: Any) -> None:
        view = indexing.view_for(self._view, key)
        dtype = (self._view if view is None else view).dtype
        values = assigning.as_values(value, dtype)
        assigning.check_cast(assigning.type_of(values), dtype, assigning.UNSAFE, 1)
        if view is None:
            indexing.scatter(self._view, key, values)
        else:
            assigning.assign(view, values)

    def __iter__(self) -> Iterator["Array"]:
        return (self[index] for index in range(len(self)))

    def __contains__(self, value: object) -> bool:
        matches = (self == value).reshape(-1)
        return bool(matches[matches].size)

    def __eq__(self, other: object) -> Any:
        return Array(assigning.compare(self._view, other, assigning.EQUAL))

    def __ne__(self, other: object) -> Any:
        return Array(assigning.compare(self._view, other, assigning.NOT_EQUAL))

    def __format__(self, specification: str) -> str:
        return format(self.item(), specification) if specification else repr(self)

    def __complex__(self) -> complex:
        return complex(self.item())

    def view(self, dtype: Any) -> "Array":
        """The same bytes as another dtype, by the rules of NumPy's `view`."""
        return Array(with_layout(self._view, layout_of(self._view).view(as_dtype(dtype))))

    def reshape(self, *shape: Any) -> "Array":
        """A view where the strides allow one, and else a copy."""
        try:
            return Array(with_layout(self._view, layout_of(self._view).reshape(*shape, copy=False)))
        except ValueError:
            if layout_of(self._view).flags.c_contiguous:
                raise
        return self.copy().reshape(*shape)

    def copy(self) -> "Array":
        return Array(assigning.cast(self._view, self._view.dtype, _core.CAST_NO))

    def astype(self, dtype: Any, *, casting: str = "unsafe", copy: bool = True) -> "Array":
        """The items as another dtype. Records cast by position."""
        view, level = self._view, assigning.casting_level(casting)
        dtype = _completed(as_dtype(dtype), self.dtype)
        assigning.check_cast(view.dtype, dtype.base, level, 1)
        if not as_flag("copy", copy) and handle_of(dtype) == handle_of(view.dtype):
            return self
        if dtype.shape:
            layout = layout_of(view)[(..., *(None,) * dtype.ndim)]
            view = with_layout(view, np.broadcast_to(layout, view.shape + dtype.shape))
        return Array(assigning.cast(view, dtype.base, level))

    def get(self) -> HostArray:
        """A copy in a NumPy array. This waits for the GPU."""
        return download(self._view)

    def __copy__(self) -> "Array":
        return self.copy()

    def __deepcopy__(self, memo: Any) -> "Array":
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        """The items travel as bytes, since NumPy's pickles may change their byte order."""
        return _unpickled, (self.get().tobytes(), self.shape, self._view.dtype, self.device)

    def item(self) -> Any:
        return self.get().item()

    def tolist(self) -> Any:
        return self.get().tolist()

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

    def _shown(self) -> str:
        """Of a long array, only the ends and one item between them are fetched."""
        options = np.get_printoptions()
        style: Any = {"separator": ", ", "prefix": "sw.Array("}
        if self.size <= options["threshold"]:
            return np.array2string(self.get(), **style)
        edge = options["edgeitems"]
        ends = [
            range(n) if n <= 2 * edge else [*range(edge + 1), *range(-edge, 0)] for n in self.shape
        ]
        return np.array2string(self[np.ix_(*ends)].get(), threshold=0, **style)

    def __repr__(self) -> str:
        is_cut = self.size > np.get_printoptions()["threshold"]
        shape = f"shape={self.shape}, " if is_cut or (self.size == 0 and self.ndim > 1) else ""
        return f"sw.Array({self._shown()}, {shape}dtype={self.dtype}, device='{self.device}')"


def _unpickled(data: bytes, shape: Shape, dtype: DType, device: str) -> Array:
    return asarray(np.ndarray(shape, dtype, bytearray(data)), device=device)


def _completed(dtype: DType, *sources: DType) -> DType:
    """A string with no size, or a time with no unit, takes the one that NumPy gives the sources."""
    is_open = dtype.names is None and (dtype.itemsize == 0 or dtype.str.endswith(("M8", "m8")))
    if not is_open:
        return dtype
    completions = [np.empty(0, source).astype(dtype).dtype for source in sources]
    return completions[0] if len(set(completions)) == 1 else np.result_type(*completions)


def new_array(shape: Shape, dtype: DType, device: int, stream: int) -> Array:
    """An array that `stream` may write at once."""
    return Array(allocate(shape, dtype, device, stream))


def asarray(x: Any, *, device: Any = None) -> Array:
    """`x` as a sw.Array: a view of it, or a copy if it is lazy or is not on `device`."""
    if isinstance(x, Lazy):
        return asarray(Array(assigning.evaluate(x, device)), device=device)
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
        return asarray(download(view))
    return Array(copy_to(view, chosen_device(device), 0))


def empty(shape: Any, dtype: Any, *, device: Any = None) -> Array:
    """An array of unset items; by default on the GPU, if there is one."""
    lengths = tuple(map(operator.index, shape if np.iterable(shape) else (shape,)))
    dtype = as_dtype(dtype)
    if dtype.kind in "SU" and not dtype.itemsize:
        dtype = np.dtype((dtype, 1))  # As in NumPy.
    return new_array(lengths + dtype.shape, dtype.base, chosen_device(device), 0)


def zeros(shape: Any, dtype: Any, *, device: Any = None) -> Array:
    """An array whose bytes are all zero, padding too."""
    result = empty(shape, dtype, device=device)
    if result.nbytes:
        result.reshape(-1).view(np.uint8)[...] = 0
    return result


def concatenate(
    xs: Iterable[Any], axis: int | None = 0, *, dtype: Any = None, casting: str = "same_kind"
) -> Array:
    """The arrays, which are on one device, joined along `axis`; or flat, if that is None."""
    level = assigning.casting_level(casting)
    arrays = [asarray(x).reshape(-1) if axis is None else asarray(x) for x in xs]
    if not arrays or not all(array.ndim for array in arrays):
        raise ValueError("concatenate: expected at least one array, each with some dimension")
    first = arrays[0]
    axis = normalize_axis_index(axis or 0, first.ndim)
    before, after = first.shape[:axis], first.shape[axis + 1 :]
    call = _core.begin(None, None)
    for array in arrays:
        call.input(array, "xs")
        if array.ndim != first.ndim or (*before, array.shape[axis], *after) != array.shape:
            raise ValueError(
                f"concatenate: the shapes {first.shape} and {array.shape} differ off axis {axis}"
            )
    sources = [array.dtype for array in arrays]
    dtype = _completed(as_dtype(np.result_type(*sources) if dtype is None else dtype), *sources)
    for array in arrays:
        assigning.check_cast(array.dtype, dtype, level, 1)
    shape = (*before, sum(array.shape[axis] for array in arrays), *after)
    result, start = new_array(shape, dtype, call.device, call.stream), 0
    for array in arrays:
        part = result[(*(slice(None),) * axis, slice(start, start := start + array.shape[axis]))]
        assigning.assign(part._view.flagged(_core.OWNS_PADDING), array._view, level, is_new=True)
    return result
