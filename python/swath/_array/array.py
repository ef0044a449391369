"""sw.Array: items of any dtype on any device."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, SupportsIndex

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from swath import _core
from swath._core import CPU
from swath._interop.adapter import OWN
from swath._interop.devices import chosen_device, device_name, parse_device
from swath._interop.export import Exportable
from swath._interop.memory import (
    HostArray,
    allocate,
    copy_to,
    download,
    in_bytes,
    layout_of,
    with_layout,
)
from swath._lowering.inputs import any_view
from swath._lowering.lazy import Lazy
from swath._sequences import assigning
from swath._types.dtypes import DType, Shape, as_dtype, for_numpy, handle_of
from swath._types.flags import as_flag
from swath._types.hints import (
    ArrayLike,
    DeviceLike,
    DTypeLike,
    Integer,
    ShapeLike,
)

from . import indexing


class Array(Exportable):
    """An array of any dtype on the CPU or a GPU, including records that CuPy and PyTorch lack.

    It has NumPy's indexing, assignment, casts and ``==``, and no arithmetic. Other libraries read
    it through DLPack and the CUDA Array Interface; see :doc:`/docs/records`.

    Memory that swath allocates is ordered on the legacy default stream. A view of another
    library's array follows that library's current stream.

    Parameters
    ----------
    view
        Internal. Make an array with `asarray`, `empty` or `zeros`.

    Examples
    --------
    >>> x = sw.asarray([3, 1, 4])
    >>> x[1:] = [5, 9]
    >>> x
    sw.Array([3, 5, 9], dtype=int64, device='cpu')
    """

    __slots__ = ("__weakref__",)
    __array_priority__ = 100  # Makes NumPy defer `array == x` to this class.

    @property
    def shape(self) -> Shape:
        """The length of each axis."""
        return self._view.shape

    @property
    def strides(self) -> Shape:
        """The bytes from one item to the next along each axis."""
        return self._view.strides

    @property
    def dtype(self) -> DType:
        """The items' type."""
        return for_numpy(self._view.dtype)

    @property
    def device(self) -> str:
        """Where the items are, such as ``"cpu"`` or ``"cuda:0"``."""
        return device_name(self._view.device)

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of items."""
        return self._view.size

    @property
    def nbytes(self) -> int:
        """The number of bytes in the items, without any gaps between them."""
        return self.size * self._view.dtype.itemsize

    def __len__(self) -> int:
        """The length of the first axis; or for one record, as in NumPy, its number of fields."""
        return len(indexing.fields_by_place(self._view) or layout_of(self._view))

    def __getitem__(self, key: Any) -> Array:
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

    def __iter__(self) -> Iterator[Array]:
        return (self[index] for index in range(len(self)))

    def __contains__(self, value: object) -> bool:
        matches = (self == value).reshape(-1)
        return bool(matches[matches].size)

    def __eq__(self, other: object) -> Array:  # type: ignore[override]
        return Array(assigning.compare(self._view, other, assigning.EQUAL))

    def __ne__(self, other: object) -> Array:  # type: ignore[override]
        return Array(assigning.compare(self._view, other, assigning.NOT_EQUAL))

    def __format__(self, specification: str) -> str:
        return format(self.item(), specification) if specification else repr(self)

    def __complex__(self) -> complex:
        return complex(self.item())

    def view(self, dtype: DTypeLike) -> Array:
        """Sees the same bytes as another dtype, by the rules of `numpy.ndarray.view`.

        Parameters
        ----------
        dtype : dtype
            The new type. If its size differs, the last axis must be contiguous, and changes length.

        Returns
        -------
        Array

        Examples
        --------
        >>> sw.asarray([1, 8, 5, 2]).view("i8,i8").tolist()
        [(1, 8), (5, 2)]
        """
        return Array(with_layout(self._view, layout_of(self._view).view(as_dtype(dtype))))

    def reshape(self, *shape: SupportsIndex | Sequence[SupportsIndex]) -> Array:
        """Gives the items another shape, in C order.

        Parameters
        ----------
        *shape : int, or one tuple of int
            The new lengths. One may be -1, for whatever remains.

        Returns
        -------
        Array
            A view where the strides allow one, and otherwise a copy.

        Examples
        --------
        >>> sw.asarray([1, 2, 3, 4]).reshape(2, -1).tolist()
        [[1, 2], [3, 4]]
        """
        try:
            return Array(with_layout(self._view, layout_of(self._view).reshape(*shape, copy=False)))
        except ValueError:
            if layout_of(self._view).flags.c_contiguous:
                raise
        return self.copy().reshape(*shape)

    def copy(self) -> Array:
        """Copies the items into new, contiguous memory on the same device.

        Returns
        -------
        Array

        Examples
        --------
        >>> x = sw.asarray([3, 1, 4])
        >>> kept = x.copy()
        >>> x[1:] = [5, 9]
        >>> kept.tolist()
        [3, 1, 4]
        """
        return Array(assigning.cast(self._view, self._view.dtype, _core.CAST_NO))

    def astype(self, dtype: DTypeLike, *, casting: str = "unsafe", copy: bool = True) -> Array:
        """Casts the items to another dtype. Records cast by position; see :doc:`/docs/records`.

        Parameters
        ----------
        dtype : dtype
            The new type.
        casting : {"no", "equiv", "safe", "same_kind", "unsafe"}, default "unsafe"
            Which casts are allowed, as in NumPy.
        copy : bool, default True
            If false, an array that has the type already is returned itself.

        Returns
        -------
        Array

        Raises
        ------
        TypeError
            If `casting` does not allow the cast.
        ValueError
            If an item does not convert, such as text that is no number.

        Examples
        --------
        >>> sw.asarray([3, 1, 4]).astype(np.float64)
        sw.Array([3., 1., 4.], dtype=float64, device='cpu')
        """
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
        """Copies the items to the host, and waits for the GPU to do so.

        Returns
        -------
        numpy.ndarray

        Examples
        --------
        >>> sw.asarray([3, 1, 4]).get()
        array([3, 1, 4])
        """
        return download(self._view)

    def __copy__(self) -> Array:
        return self.copy()

    def __deepcopy__(self, memo: Any) -> Array:
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        """The items travel as bytes, since NumPy's pickles may change their byte order."""
        return _unpickled, (self.get().tobytes(), self.shape, self._view.dtype, self.device)

    def item(self) -> Any:
        """Copies the array's only item to the host, and waits for the GPU to do so.

        Returns
        -------
        object
            A Python value, as from `numpy.ndarray.item`.

        Raises
        ------
        ValueError
            If the array does not have exactly one item.

        Examples
        --------
        >>> sw.asarray([3, 1, 4])[2].item()
        4
        """
        return self.get().item()

    def tolist(self) -> Any:
        """Copies the items to the host as nested lists, and waits for the GPU to do so.

        Returns
        -------
        list
            Python's values, with tuples for records. An array of no dimensions gives its one value.

        Examples
        --------
        >>> sw.asarray([3, 1, 4]).tolist()
        [3, 1, 4]
        """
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
        """Formats the items. Of a long array, it fetches only the ends and one item between."""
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
    """Gives a string with no size, or a time with no unit, the one that NumPy gives the sources."""
    is_open = dtype.names is None and (dtype.itemsize == 0 or dtype.str.endswith(("M8", "m8")))
    if not is_open:
        return dtype
    completions = [np.empty(0, source).astype(dtype).dtype for source in sources]
    return completions[0] if len(set(completions)) == 1 else np.result_type(*completions)


def new_array(
    shape: Shape, dtype: DType, device: int, stream: int, strides: Shape | None = None
) -> Array:
    """An array that `stream` may write at once. `strides` count items, and leave no gaps."""
    view = allocate(shape, dtype, device, stream)
    if strides:
        steps = in_bytes(strides, dtype)
        view = _core.view_at(view.owner, OWN, view.address, shape, steps, dtype, device, False, 0)
    return Array(view)


def asarray(x: ArrayLike, *, device: DeviceLike | None = None) -> Array:
    """Views an array of any library as an `Array`, or copies it to another device.

    Parameters
    ----------
    x : array_like
        The items. A lazy sequence is computed.
    device : str, optional
        "cpu", "cuda" or "cuda:1". By default the items stay where they are, and a lazy sequence
        with no array in it goes to the first GPU, if there is one.

    Returns
    -------
    Array
        A view of `x`, or a copy if `x` is lazy, is no array or is not on `device`.

    Examples
    --------
    >>> sw.asarray(sw.arange(3), device="cpu")
    sw.Array([0, 1, 2], dtype=int64, device='cpu')
    """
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


def empty(shape: ShapeLike, dtype: DTypeLike, *, device: DeviceLike | None = None) -> Array:
    """Allocates an `Array` whose items are not set.

    Parameters
    ----------
    shape : int or tuple of int
        The length of each axis.
    dtype : dtype
        The items' type.
    device : str, optional
        "cpu", "cuda" or "cuda:1"; by default the first GPU, or else the CPU.

    Returns
    -------
    Array

    Examples
    --------
    >>> sw.empty((2, 3), "u1,f4").nbytes
    30
    """
    lengths = tuple(map(operator.index, shape if np.iterable(shape) else (shape,)))
    dtype = as_dtype(dtype)
    if dtype.kind in "SU" and not dtype.itemsize:
        dtype = np.dtype((dtype, 1))  # As in NumPy.
    return new_array(lengths + dtype.shape, dtype.base, chosen_device(device), 0)


def zeros(shape: ShapeLike, dtype: DTypeLike, *, device: DeviceLike | None = None) -> Array:
    """Allocates an `Array` whose bytes are all zero, padding too.

    Parameters
    ----------
    shape : int or tuple of int
        The length of each axis.
    dtype : dtype
        The items' type.
    device : str, optional
        "cpu", "cuda" or "cuda:1"; by default the first GPU, or else the CPU.

    Returns
    -------
    Array

    Examples
    --------
    >>> sw.zeros(2, "u1,f4").tolist()
    [(0, 0.0), (0, 0.0)]
    """
    result = empty(shape, dtype, device=device)
    if result.nbytes:
        result.reshape(-1).view(np.uint8)[...] = 0
    return result


def concatenate(
    xs: Iterable[ArrayLike],
    axis: Integer | None = 0,
    *,
    dtype: DTypeLike | None = None,
    casting: str = "same_kind",
) -> Array:
    """Joins arrays that are on one device, as `numpy.concatenate` does.

    Parameters
    ----------
    xs : iterable of array_like
        The arrays, whose shapes may differ only along `axis`.
    axis : int or None, default 0
        The axis to join along. With None, the arrays are taken flat.
    dtype : dtype, optional
        The result's type; by default the one that the arrays promote to.
    casting : {"no", "equiv", "safe", "same_kind", "unsafe"}, default "same_kind"
        Which casts to `dtype` are allowed, as in NumPy.

    Returns
    -------
    Array

    Examples
    --------
    >>> sw.concatenate([[3, 1], [4]]).tolist()
    [3, 1, 4]
    """
    level = assigning.casting_level(casting)
    arrays = [asarray(x).reshape(-1) if axis is None else asarray(x) for x in xs]
    if not arrays or not all(array.ndim for array in arrays):
        raise ValueError("concatenate: expected at least one array, each with some dimension")
    first = arrays[0]
    axis = normalize_axis_index(operator.index(axis or 0), first.ndim)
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
