"""The lowering functions of the transforms, and of the algorithms that keep some of the items."""

from typing import Any

import numpy as np

from swath._lowering.lazy import Lowered
from swath._types.dtypes import DType

from ._arguments import (
    ArrayResolver,
    LoweredCall,
    Span,
    array,
    as_iterator,
    capacity,
    read,
    shared,
    write,
)
from ._operators import BOOL, adapt

_COUNT: DType = np.dtype(np.int64)


def _transform(
    call: ArrayResolver, inputs: tuple[Lowered, ...], d_out: Any, op: Any, count: int
) -> LoweredCall:
    operands = tuple([each.dtype for each in inputs])
    if items := call.items(d_out, "d_out", True, count):
        return "transform", inputs, len(inputs), items, adapt(op, operands, items.dtype, "map")[0]
    out = as_iterator(d_out, "d_out")
    bound, result = adapt(op, operands, out._stored(), "map")
    return "transform", inputs, len(inputs), Span(call, "d_out", count).write(out, result), bound


def unary_transform(
    call: ArrayResolver, *, d_in: Any, d_out: Any, op: Any, num_items: int
) -> LoweredCall:
    """Stores ``op(d_in[i])`` for each i.

    Parameters
    ----------
    d_in : array or iterator
        The items.
    d_out : array or iterator
        Gets the results, cast to its type.
    op : operator
        Takes one item.
    num_items : int
        How many items to read.
    stream : stream, optional
        An object with ``__cuda_stream__``; by default the default stream.

    Examples
    --------
    >>> x = np.array([3, 1, 4, 1, 5])
    >>> out = np.empty(5, np.int64)
    >>> given = dict(d_in=x, d_out=out, op=lambda n: n * n)
    >>> cc.unary_transform(**given, num_items=5)
    >>> out
    array([ 9,  1, 16,  1, 25])
    """
    return _transform(call, (read(call, d_in, num_items, "d_in"),), d_out, op, num_items)


def binary_transform(
    call: ArrayResolver, *, d_in1: Any, d_in2: Any, d_out: Any, op: Any, num_items: int
) -> LoweredCall:
    """Stores ``op(d_in1[i], d_in2[i])`` for each i.

    Parameters
    ----------
    d_in1, d_in2 : array or iterator
        The operands.
    d_out : array or iterator
        Gets the results, cast to its type.
    op : operator
        Takes one item of each input.
    num_items : int
        How many items to read.
    stream : stream, optional
        An object with ``__cuda_stream__``; by default the default stream.

    Examples
    --------
    >>> x = np.array([3, 1, 4, 1, 5])
    >>> out = np.empty(4, np.int64)
    >>> given = dict(d_in1=x[1:], d_in2=x, d_out=out, op=cc.OpKind.MINUS)
    >>> cc.binary_transform(**given, num_items=4)
    >>> out
    array([-2,  3, -3,  4])
    """
    inputs = read(call, d_in1, num_items, "d_in1"), read(call, d_in2, num_items, "d_in2")
    return _transform(call, inputs, d_out, op, num_items)


def _part(call: ArrayResolver, out: Any, items: Lowered, argument: str) -> Lowered:
    """An output for a compaction, which may be shorter than the input."""
    return write(call, out, min(items.size, capacity(call, out, argument)), argument, items.dtype)


def select(
    call: ArrayResolver,
    *,
    d_in: Any,
    d_out: Any,
    d_num_selected_out: Any,
    cond: Any,
    num_items: int,
) -> LoweredCall:
    """Keeps the items that satisfy a predicate, in order.

    Parameters
    ----------
    d_in : array or iterator
        The items.
    d_out : array or iterator
        Gets as many of the items kept as it holds.
    d_num_selected_out : array or iterator
        Gets their full number as its first item.
    cond : operator
        The predicate.
    num_items : int
        How many items to read.
    stream : stream, optional
        An object with ``__cuda_stream__``; by default the default stream.

    Examples
    --------
    >>> x = np.array([3, 1, 4, 1, 5])
    >>> out, count = np.empty(5, np.int64), np.empty(1, np.int64)
    >>> given = dict(d_in=x, d_out=out, d_num_selected_out=count, cond=lambda n: n > 2)
    >>> cc.select(**given, num_items=5)
    >>> out[: count[0]]
    array([3, 4, 5])
    """
    items = read(call, d_in, num_items, "d_in")
    out = _part(call, d_out, items, "d_out")
    count = write(call, d_num_selected_out, 1, "d_num_selected_out", _COUNT)
    return "select", items, out, count, adapt(cond, (items.dtype,), BOOL, "map")[0]


def three_way_partition(
    call: ArrayResolver,
    *,
    d_in: Any,
    d_first_part_out: Any,
    d_second_part_out: Any,
    d_unselected_out: Any,
    d_num_selected_out: Any,
    select_first_part_op: Any,
    select_second_part_op: Any,
    num_items: int,
) -> LoweredCall:
    """Splits the items into three parts, each in the input's order.

    Parameters
    ----------
    d_in : array or iterator
        The items.
    d_first_part_out, d_second_part_out, d_unselected_out : array or iterator
        Get the parts.
    d_num_selected_out : array or iterator
        Gets the lengths of the first two.
    select_first_part_op : operator
        Chooses the items of the first part.
    select_second_part_op : operator
        Chooses those of the second, from the others.
    num_items : int
        How many items to read.
    stream : stream, optional
        An object with ``__cuda_stream__``; by default the default stream.

    Examples
    --------
    >>> x = np.array([3, 1, 4, 1, 5])
    >>> parts, counts = np.zeros((3, 2), np.int64), np.empty(2, np.int64)
    >>> given = dict(d_in=x, d_first_part_out=parts[0], d_second_part_out=parts[1])
    >>> given |= dict(d_unselected_out=parts[2], d_num_selected_out=counts)
    >>> given |= dict(select_first_part_op=lambda n: n > 3)
    >>> given |= dict(select_second_part_op=lambda n: n > 2)
    >>> cc.three_way_partition(**given, num_items=5)
    >>> parts.tolist(), counts.tolist()
    ([[4, 5], [3, 0], [1, 1]], [2, 1])
    """
    items = read(call, d_in, num_items, "d_in")
    outs = (
        shared(_part(call, d_first_part_out, items, "d_first_part_out")),
        shared(_part(call, d_second_part_out, items, "d_second_part_out")),
        shared(_part(call, d_unselected_out, items, "d_unselected_out")),
    )
    counts = write(call, d_num_selected_out, 2, "d_num_selected_out", _COUNT)
    first, _ = adapt(select_first_part_op, (items.dtype,), BOOL, "map")
    second, _ = adapt(select_second_part_op, (items.dtype,), BOOL, "map")
    return "partition", items, outs, counts, [first, second], 3


def unique_by_key(
    call: ArrayResolver,
    *,
    d_in_keys: Any,
    d_in_items: Any,
    d_out_keys: Any,
    d_out_items: Any,
    d_out_num_selected: Any,
    op: Any,
    num_items: int,
) -> LoweredCall:
    """Keeps the first key and item of each run of consecutive equal keys.

    Parameters
    ----------
    d_in_keys, d_in_items : array or iterator
        The keys, and an item for each.
    d_out_keys, d_out_items : array or iterator
        Get those that are kept.
    d_out_num_selected : array
        Gets their number as its first item.
    op : operator
        Whether two neighbouring keys are equal.
    num_items : int
        How many keys to read.
    stream : stream, optional
        An object with ``__cuda_stream__``; by default the default stream.

    Examples
    --------
    >>> keys, items = np.array([7, 7, 2]), np.array([10, 20, 30])
    >>> out, count = np.empty((2, 2), np.int64), np.empty(1, np.int64)
    >>> given = dict(d_in_keys=keys, d_in_items=items, op=cc.OpKind.EQUAL_TO)
    >>> given |= dict(d_out_keys=out[0], d_out_items=out[1], d_out_num_selected=count)
    >>> cc.unique_by_key(**given, num_items=3)
    >>> out.tolist(), count.tolist()
    ([[7, 2], [10, 30]], [2])
    """
    keys = read(call, d_in_keys, num_items, "d_in_keys")
    items = read(call, d_in_items, num_items, "d_in_items")
    keys_out = _part(call, d_out_keys, keys, "d_out_keys")
    items_out = _part(call, d_out_items, items, "d_out_items")
    count = array(call, d_out_num_selected, 1, "d_out_num_selected", True)
    equal, _ = adapt(op, (keys.dtype, keys.dtype), BOOL, "map")
    return "unique_by_key", keys, items, keys_out, items_out, count, equal
