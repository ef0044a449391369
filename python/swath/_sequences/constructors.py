"""The functions that make lazy sequences. Each nests in any other, as an input or an output."""

from __future__ import annotations

import math
import operator
from dataclasses import replace
from typing import Any, SupportsIndex

import numpy as np

from swath import _core
from swath._interop.memory import layout_of
from swath._lowering.inputs import any_view
from swath._lowering.lazy import refuse_rows
from swath._operators.kinds import OperatorLike, c_op
from swath._operators.operands import without_numbers
from swath._types.dtypes import as_dtype, native
from swath._types.flags import as_flag
from swath._types.hints import (
    ArrayLike,
    DTypeLike,
    Real,
)

from .base import LazySequence
from .kinds import Arange, Discard, Map, MapOutput, Rows, Shuffled, Stored, Take, Zip, common_shape


def _as_lazy(x: Any, argument: str) -> LazySequence:
    return x if isinstance(x, LazySequence) else _stored(x, argument)


def _as_part(x: Any, argument: str) -> LazySequence:
    """A sequence for a map, zip or index, none of which takes rows."""
    part = _as_lazy(x, argument)
    refuse_rows(part, argument)
    return part


def _stored(x: Any, argument: str) -> Stored:
    if (view := _core.kept_view(x, argument)) is not None:
        return Stored(view)
    view = any_view(x, argument)
    return Stored(view, None if view.owner is x else type(x).__name__)


def _as_parts(xs: tuple[Any, ...]) -> tuple[LazySequence, ...]:
    """Converts inputs to sequences. A Python number becomes a value that suits any device."""
    return tuple(_as_part(np.asarray(x)[()] if np.isscalar(x) else x, "xs") for x in xs)


def checked_count(count: Any) -> int:
    if not 0 <= operator.index(count) < 2**63:
        raise ValueError(f"argument 'count': expected 0 to 2**63 - 1, got {count}")
    return operator.index(count)


_FLOAT_RANGE = "T at(int64_t i, T first, T gap) { return %s(first + (%s)i * gap); }"


def arange(
    start: Real, stop: Real | None = None, step: Real = 1, *, dtype: DTypeLike | None = None
) -> LazySequence:
    """Makes a lazy sequence of evenly spaced numbers, as `numpy.arange` gives them.

    Parameters
    ----------
    start : int or float
        The first number; or if there is no `stop`, the end of a sequence from 0.
    stop : int or float, optional
        The end, which is left out.
    step : int or float, default 1
        The difference between neighbours.
    dtype : dtype, optional
        An integer or float type; by default int64, or float64 if any argument is a float.

    Returns
    -------
    lazy sequence
        See :doc:`/docs/sequences`.

    Raises
    ------
    ValueError
        If `step` is 0, or if the integers do not all fit `dtype`.

    Examples
    --------
    >>> np.asarray(sw.arange(2, 11, 3))
    array([2, 5, 8])
    >>> len(sw.arange(10**12))
    1000000000000
    """
    start, stop = (0, start) if stop is None else (start, stop)
    if step == 0:
        raise ValueError("arange: the step is 0")
    whole = all(isinstance(number, int | np.integer) for number in (start, stop, step))
    kind: Any = np.dtype(int if whole else float) if dtype is None else as_dtype(dtype)
    if kind.kind in "iu" and whole:
        start, stop, step = int(start), int(stop), int(step)
        count = checked_count(max(0, -((start - stop) // step)))
        limits = np.iinfo(kind)
        if count and not all(
            limits.min <= n <= limits.max for n in (start, start + step * (count - 1))
        ):
            raise ValueError(f"arange: the numbers from {start} to {stop} do not all fit {kind}")
        return Arange(native(kind), start, step, (count,))
    if kind.kind != "f":
        raise TypeError(f"arange: cannot count in {kind} from {start!r} to {stop!r} by {step!r}")
    first = kind.type(start)
    gap = kind.type(start + step) - first if kind.itemsize > 2 else kind.type(step)
    is_half, real = kind.itemsize == 2, "double" if kind.itemsize == 8 else "float"
    op = c_op(_FLOAT_RANGE % ("sw_round_float16" if is_half else "", real), first, gap)
    return map(op, arange(max(0, math.ceil((stop - start) / step))))


def repeat(value: ArrayLike, count: SupportsIndex) -> LazySequence:
    """Makes a lazy sequence whose items are all one value.

    Parameters
    ----------
    value : scalar, tuple, Struct or array of one item
        The item. A value on the host is copied now.
    count : int
        The length.

    Returns
    -------
    lazy sequence
        See :doc:`/docs/sequences`.

    Examples
    --------
    >>> np.asarray(sw.repeat(7, 3))
    array([7, 7, 7])
    """
    if isinstance(value, tuple):
        return zip(*(repeat(field, count) for field in value))
    (part,) = _as_parts((value,))
    if part.size != 1:
        raise ValueError(f"repeat: expected one value, got {part.size}")
    if isinstance(part, Stored) and part.view.device == _core.CPU:
        part = Stored(_core.value(layout_of(part.view).copy()))
    shape = (checked_count(count),)
    return part.cut(lambda layout: np.broadcast_to(layout.reshape(()), shape), shape)


def shuffled(count: SupportsIndex, seed: SupportsIndex = 0) -> LazySequence:
    """Makes a lazy pseudo-random permutation of the int64 numbers below `count`.

    Parameters
    ----------
    count : int
        The length.
    seed : int, default 0
        With `count`, it decides the order, which is the same on every device.

    Returns
    -------
    lazy sequence
        See :doc:`/docs/sequences`.

    Examples
    --------
    >>> np.asarray(sw.shuffled(5, seed=3))
    array([4, 0, 3, 2, 1])
    """
    count = checked_count(count)
    return Shuffled(np.dtype(np.int64), 0, 1, (count,), limit=count, seed=operator.index(seed))


def map(op: OperatorLike, *xs: ArrayLike) -> LazySequence:
    """Makes a lazy sequence of an operator's results.

    An item is computed as often as it is needed. Use `transform` to compute each once.

    Parameters
    ----------
    op : operator
        Takes one item of each input. A tuple that it returns becomes a record.
    *xs : array_like
        The inputs, which broadcast together.

    Returns
    -------
    lazy sequence
        See :doc:`/docs/sequences`.

    Raises
    ------
    CompileError
        If `op` cannot be translated.

    Examples
    --------
    >>> squares = sw.map(lambda n: n * n, sw.arange(4))
    >>> np.asarray(squares)
    array([0, 1, 4, 9])
    """
    op, parts = without_numbers(op, xs, lambda x: _as_part(x, "xs"), lambda p: p.item_type())
    mapped = Map(op, parts, common_shape(parts))
    mapped.item_type()  # So that a faulty operator is reported where it is given.
    return mapped


def zip(*xs: ArrayLike, **named: ArrayLike) -> LazySequence:
    """Makes a lazy sequence of records from columns, which broadcast together.

    As an output, it stores each field in its own column. Where an algorithm's input is a zip, a
    result with the same fields comes as a tuple of columns.

    Parameters
    ----------
    *xs : array_like
        The columns for the fields ``f0``, ``f1`` and so on.
    **named : array_like
        The columns for further fields, with these names.

    Returns
    -------
    lazy sequence
        See :doc:`/docs/sequences`.

    Examples
    --------
    >>> table = sw.zip(price=[5, 9, 2], stock=[0, 3, 8])
    >>> sw.select(table, lambda row: row.stock > 0)
    Columns(price=array([9, 2]), stock=array([3, 8]))
    """
    names = (*(f"f{i}" for i in range(len(xs))), *named)
    if len(set(names)) < len(names):
        raise ValueError(f"zip: two fields have one name, among {names}")
    return Zip(_as_parts((*xs, *named.values())), names if named else None)


def as_columns(x: Any) -> Any:
    """A tuple of sequences as their zip, and anything else as it is."""
    if not (isinstance(x, tuple) and _is_column(x)):
        return x
    return Zip(_as_parts(tuple(as_columns(part) for part in x)), getattr(x, "_fields", None))


def _is_column(x: Any) -> bool:
    if isinstance(x, tuple):
        return bool(x) and all(_is_column(part) for part in x)
    return isinstance(x, list | range) or len(getattr(x, "shape", ())) > 0


def take(x: ArrayLike, indices: ArrayLike, *, distinct: bool = False) -> LazySequence:
    """Makes the lazy sequence ``x[indices]``: a gather, or as an output a scatter.

    Of the items that a scatter gets for one index, the last stays. An index out of range is a
    `BoundsError` from the call that uses the sequence.

    Parameters
    ----------
    x : array_like
        The source or target, taken flat.
    indices : array_like
        Integers, which give the result its shape. Negative ones count from the end.
    distinct : bool, default False
        Promises that no place is named twice, which saves a scatter time and scratch.

    Returns
    -------
    lazy sequence
        See :doc:`/docs/sequences`.

    Examples
    --------
    >>> np.asarray(sw.take([10, 20, 30], [2, 0, -1]))
    array([30, 10, 30])
    """
    flags = _core.DISTINCT if as_flag("distinct", distinct) else 0
    taken = Take(_as_lazy(x, "x"), _as_part(indices, "indices"), flags)
    if (kind := taken.indices.item_type()).kind not in "iu":
        raise TypeError(
            f"take: the indices must be integers, got {kind}. For a mask, use sw.select."
        )
    return taken


def rows(x: ArrayLike) -> LazySequence:
    """Makes a lazy sequence, for input or output, whose items are the rows of an array.

    Operators go element by element, and results are arrays with a row for each item. The rows'
    width is not compiled in. See :doc:`/docs/rows` for the algorithms that take rows.

    Parameters
    ----------
    x : array_like
        Of the shape ``(n, ...)``, with any strides.

    Returns
    -------
    lazy sequence
        Of n items. A `take`, slice or `reverse` of it is rows too.

    Raises
    ------
    ValueError
        If `x` has no axis.

    Examples
    --------
    >>> table = np.array([[1, 2], [10, 20], [100, 200]])
    >>> sw.select(sw.rows(table), [True, False, True])
    array([[  1,   2],
           [100, 200]])
    >>> sw.segmented_reduce(sw.take(sw.rows(table), [0, 1, 1, 2]), [0, 3, 4], sw.add)
    array([[ 21,  42],
           [100, 200]])
    """
    elements = _as_lazy(x, "x")
    if elements.row_shape is not None:
        return elements
    if not elements.shape:
        raise ValueError("rows: argument 'x' has no axis. Pass an array of the shape (n, ...).")
    return Rows(elements)


def reverse(x: ArrayLike) -> LazySequence:
    """Makes a lazy sequence, for input or output, of the items from last to first.

    Parameters
    ----------
    x : array_like
        The items. Every axis is flipped.

    Returns
    -------
    lazy sequence
        See :doc:`/docs/sequences`.

    Examples
    --------
    >>> np.asarray(sw.reverse(sw.arange(3)))
    array([2, 1, 0])
    """
    forward = _as_lazy(x, "x")
    flipped: LazySequence = (
        forward[(slice(None, None, -1),) * forward.ndim] if forward.shape else forward
    )
    return flipped


def streaming(x: ArrayLike) -> LazySequence:
    """Marks an array as read once, so that it does not push other data out of the caches.

    Parameters
    ----------
    x : array_like
        An array, and not a lazy sequence.

    Returns
    -------
    lazy sequence
        See :doc:`/docs/sequences`.

    Examples
    --------
    >>> sw.reduce(sw.streaming([3, 1, 4]), sw.add)
    np.int64(8)
    """
    if isinstance(x, LazySequence):
        raise TypeError("streaming: expected an array. Give the hint to the arrays inside instead.")
    stored = _stored(x, "x")
    return replace(stored, view=stored.view.flagged(_core.STREAMING))


def discard() -> LazySequence:
    """Makes an output that drops any number of items. What only it would get is never computed.

    Returns
    -------
    lazy output
        For ``out=``; see :doc:`/docs/sequences`.

    Examples
    --------
    >>> sw.run_lengths([7, 7, 2, 7], out=(sw.discard(), sw.discard()))
    np.int64(3)
    """
    return Discard()


def map_output(op: OperatorLike, out: ArrayLike) -> LazySequence:
    """Makes an output that applies an operator to each item before storing it.

    Parameters
    ----------
    op : operator
        Takes an item, and returns what to store.
    out : array or lazy output
        Gets what `op` returns.

    Returns
    -------
    lazy output
        For ``out=``; see :doc:`/docs/sequences`.

    Examples
    --------
    >>> total = np.empty(1, np.int64)
    >>> _ = sw.reduce([3, 1, 4], sw.add, out=sw.map_output(lambda n: n * n, total))
    >>> total
    array([64])
    """
    return MapOutput(op, _as_part(out, "out"))
