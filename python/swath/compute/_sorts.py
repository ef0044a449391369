"""The lowering functions of the sorts."""

from __future__ import annotations

import operator
from enum import Enum
from typing import Any

import numpy as np

from swath._core import View
from swath._interop.memory import layout_of, with_layout
from swath._lowering.lazy import Lowered, Members
from swath._operators.kinds import c_op
from swath._types.dtypes import DType
from swath._types.hints import ArrayLike

from ._arguments import ArrayResolver, LoweredCall, array, casting_output, read
from ._kinds import OpKind, is_real
from ._operators import BOOL, adapt
from ._segments import checked_segments

# Maps a float's bits to an integer in the floats' order. NaNs go to either end, and the zeros tie.
_RADIX_KEY = c_op("""Bits radix_key(Bits bits) {
    const Bits sign = (Bits)1 << (8 * sizeof bits - 1);
    return bits > sign ? (Bits)~bits : bits | sign;
}""").compiled


class SortOrder(Enum):
    """The direction of a radix or segmented sort.

    Examples
    --------
    >>> x = np.array([3, 1, 4])
    >>> cc.radix_sort(d_in_keys=x, d_out_keys=x, num_items=3, order=cc.SortOrder.DESCENDING)
    >>> x
    array([4, 3, 1])
    """

    ASCENDING = 0
    DESCENDING = 1


class DoubleBuffer:
    """Two arrays for a sort, which leaves its result in the current one.

    Parameters
    ----------
    d_current : array
        Has the items.
    d_alternate : array
        Another like it, which swath does not use.

    Examples
    --------
    >>> keys = cc.DoubleBuffer(np.array([3, 1, 4]), np.empty(3, np.int64))
    >>> cc.radix_sort(d_in_keys=keys, d_out_keys=None, num_items=3, order=cc.SortOrder.ASCENDING)
    >>> keys.current()
    array([1, 3, 4])
    """

    def __init__(self, d_current: ArrayLike, d_alternate: ArrayLike) -> None:
        self.d_buffers = [d_current, d_alternate]
        self.selector = 0

    def current(self) -> Any:
        """Gives the array that has the items.

        Returns
        -------
        array

        Examples
        --------
        >>> cc.DoubleBuffer(np.array([1]), np.array([2])).current()
        array([1])
        """
        return self.d_buffers[self.selector]

    def alternate(self) -> Any:
        """Gives the array that does not have the items.

        Returns
        -------
        array

        Examples
        --------
        >>> cc.DoubleBuffer(np.array([1]), np.array([2])).alternate()
        array([2])
        """
        return self.d_buffers[1 - self.selector]


def ordering_by(less: Any, item: DType) -> Members:
    """The plain orders of numbers need no operator, and so get the radix sort and search trees."""
    if (less is OpKind.LESS or less is OpKind.GREATER) and is_real(item):
        return {"descending": less is OpKind.GREATER}
    return {"less": adapt(less, (item, item), BOOL, "map")[0]}


def _check_values(d_in_values: Any, d_out_values: Any) -> None:
    if (d_in_values is None) != (d_out_values is None):
        raise ValueError("pass both 'd_in_values' and 'd_out_values', or neither")


def _output(call: ArrayResolver, out: Any, items: Lowered, argument: str) -> Lowered:
    target = array(call, out, items.size, argument, True)
    return casting_output(target, items.dtype, target.dtype)


def merge_sort(
    call: ArrayResolver,
    *,
    d_in_keys: Any,
    d_in_values: Any = None,
    d_out_keys: Any,
    d_out_values: Any = None,
    num_items: int,
    op: Any,
) -> LoweredCall:
    """Sorts keys stably by a comparison, with their values if there are any.

    Parameters
    ----------
    d_in_keys : array or iterator
        The keys.
    d_in_values : array or iterator, optional
        The values that move with them.
    d_out_keys, d_out_values : array
        Get the keys and any values in order. They may be the inputs.
    num_items : int
        How many keys to read.
    op : operator
        A strict order. ``OpKind.LESS`` and ``OpKind.GREATER`` are the fastest.
    stream : stream, optional
        An object with ``__cuda_stream__``; by default the default stream.

    Examples
    --------
    >>> x = np.array([3, 1, 4, 1, 5])
    >>> given = dict(d_in_keys=x, d_out_keys=x, op=cc.OpKind.LESS)
    >>> cc.merge_sort(**given, num_items=5)
    >>> x
    array([1, 1, 3, 4, 5])
    """
    _check_values(d_in_values, d_out_values)
    keys = read(call, d_in_keys, num_items, "d_in_keys")
    keys_out = _output(call, d_out_keys, keys, "d_out_keys")
    values = values_out = None
    if d_in_values is not None:
        values = read(call, d_in_values, num_items, "d_in_values")
        values_out = _output(call, d_out_values, values, "d_out_values")
    return "sort_by_key", keys, values, keys_out, values_out, ordering_by(op, keys.dtype)


def _buffers(source: Any, target: Any, name: str) -> tuple[Any, Any]:
    if not isinstance(source, DoubleBuffer):
        return source, target
    if target is not None:
        raise ValueError(f"'d_in_{name}' is a DoubleBuffer, so 'd_out_{name}' must be None")
    return source.current(), source.current()


def _columns(
    call: ArrayResolver, keys: tuple[Any, Any], values: tuple[Any, Any], count: int
) -> tuple[View, View | None, View, Lowered | None]:
    """The keys, the values and their outputs, from the pairs of an input and an output."""
    (d_in_keys, d_out_keys), values = _buffers(*keys, "keys"), _buffers(*values, "values")
    _check_values(*values)
    source = array(call, d_in_keys, operator.index(count), "d_in_keys")
    target = array(call, d_out_keys, count, "d_out_keys", True)
    if not is_real(source.dtype):
        raise TypeError(f"argument 'd_in_keys': expected numbers, got {source.dtype}")
    if source.dtype != target.dtype:
        raise TypeError(f"argument 'd_out_keys': expected {source.dtype}, got {target.dtype}")
    if values[0] is None:
        return source, None, target, None
    carried = array(call, values[0], count, "d_in_values")
    return source, carried, target, _output(call, values[1], carried, "d_out_values")


def _as_bits(keys: View) -> View:
    bits = np.dtype(f"{keys.dtype.byteorder}u{keys.dtype.itemsize}")
    return with_layout(keys, layout_of(keys).view(bits))


def _by_radix(columns: tuple[Any, ...], order: Any, takes_floats: bool) -> LoweredCall:
    """The columns and their ordering. Keys that the core does not take go as their bits."""
    keys, values, keys_out, values_out = columns
    kind, key = keys.dtype.kind, None
    if kind not in "iu" and not (takes_floats and keys.dtype.itemsize > 2):
        keys, keys_out = _as_bits(keys), _as_bits(keys_out)
        key = None if kind == "b" else _RADIX_KEY
    descending = SortOrder(order) is SortOrder.DESCENDING
    return keys, values, keys_out, values_out, {"key": key, "descending": descending}


def radix_sort(
    call: ArrayResolver,
    *,
    d_in_keys: Any,
    d_out_keys: Any,
    d_in_values: Any = None,
    d_out_values: Any = None,
    num_items: int,
    order: SortOrder,
    begin_bit: int | None = None,
    end_bit: int | None = None,
) -> LoweredCall:
    """Sorts numbers stably by their bits, with their values if there are any.

    Parameters
    ----------
    d_in_keys : array or DoubleBuffer
        The keys, which are numbers.
    d_out_keys : array or None
        Gets the keys in order. It is None for a `DoubleBuffer`, whose ``current()`` gets them.
    d_in_values, d_out_values : optional
        The values that move with the keys, given as the keys are.
    num_items : int
        How many keys there are.
    order : SortOrder
        Ascending or descending.
    begin_bit, end_bit : int, optional
        The range of each key's bits that counts; by default all of them.
    stream : stream, optional
        An object with ``__cuda_stream__``; by default the default stream.

    Examples
    --------
    >>> x = np.array([3, 1, 4, 1, 5])
    >>> given = dict(d_in_keys=x, d_out_keys=x, d_in_values=None, d_out_values=None)
    >>> cc.radix_sort(**given, num_items=5, order=cc.SortOrder.ASCENDING)
    >>> x
    array([1, 1, 3, 4, 5])
    """
    columns = _columns(call, (d_in_keys, d_out_keys), (d_in_values, d_out_values), num_items)
    width = 8 * columns[0].dtype.itemsize
    bits = operator.index(begin_bit or 0), width if end_bit is None else operator.index(end_bit)
    if not 0 <= bits[0] <= bits[1] <= width:
        raise ValueError(f"bits {bits[0]} to {bits[1]} are no range within a key of {width} bits")
    return "sort_by_bits", *_by_radix(columns, order, True), *bits


def segmented_sort(
    call: ArrayResolver,
    *,
    d_in_keys: Any,
    d_out_keys: Any = None,
    d_in_values: Any = None,
    d_out_values: Any = None,
    num_items: int,
    num_segments: int,
    start_offsets_in: Any,
    end_offsets_in: Any,
    order: SortOrder,
) -> LoweredCall:
    """Sorts each segment as `radix_sort` would, and writes nothing between the segments.

    Parameters
    ----------
    d_in_keys : array or DoubleBuffer
        The keys, which are numbers.
    d_out_keys : array or None
        Gets the keys in order. It is None for a `DoubleBuffer`, whose ``current()`` gets them.
    d_in_values, d_out_values : optional
        The values that move with the keys, given as the keys are.
    num_items : int
        How many keys there are.
    num_segments : int
        How many segments there are, fewer than 2**31.
    start_offsets_in, end_offsets_in : array
        Where each segment starts, and where it ends.
    order : SortOrder
        Ascending or descending.
    stream : stream, optional
        An object with ``__cuda_stream__``; by default the default stream.

    Examples
    --------
    >>> x, offsets = np.array([3, 1, 4, 1, 5]), np.array([0, 2, 5])
    >>> given = dict(d_in_keys=x, d_out_keys=x, d_in_values=None, d_out_values=None)
    >>> given |= dict(start_offsets_in=offsets[:-1], end_offsets_in=offsets[1:])
    >>> cc.segmented_sort(**given, num_items=5, num_segments=2, order=cc.SortOrder.ASCENDING)
    >>> x
    array([1, 3, 1, 4, 5])
    """
    count = checked_segments(num_segments)
    columns = _columns(call, (d_in_keys, d_out_keys), (d_in_values, d_out_values), num_items)
    starts = array(call, start_offsets_in, count, "start_offsets_in")
    ends = array(call, end_offsets_in, count, "end_offsets_in")
    keys, values, *outputs_and_order = _by_radix(columns, order, False)
    segments = {"starts": starts, "ends": ends, "leaves_gaps": True}
    return "segmented_sort", keys, values, segments, *outputs_and_order
