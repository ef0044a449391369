"""The lowering functions of the transforms, and of the algorithms that keep some of the items."""

from typing import Any

import numpy as np

from swath._lowering.lazy import Lowered
from swath._types.dtypes import DType

from ._arguments import LoweredCall, Pass, Span, array, as_iterator, capacity, read, shared, write
from ._operators import BOOL, adapt

_COUNT: DType = np.dtype(np.int64)


def _transform(
    call: Pass, inputs: tuple[Lowered, ...], d_out: Any, op: Any, count: int
) -> LoweredCall:
    operands = tuple([each.dtype for each in inputs])
    if items := call.items(d_out, "d_out", True, count):
        return "transform", inputs, len(inputs), items, adapt(op, operands, items.dtype, "map")[0]
    out = as_iterator(d_out, "d_out")
    bound, result = adapt(op, operands, out._stored(), "map")
    return "transform", inputs, len(inputs), Span(call, "d_out", count).write(out, result), bound


def unary_transform(call: Pass, *, d_in: Any, d_out: Any, op: Any, num_items: int) -> LoweredCall:
    """Stores `op(d_in[i])`, cast to the output's type."""
    return _transform(call, (read(call, d_in, num_items, "d_in"),), d_out, op, num_items)


def binary_transform(
    call: Pass, *, d_in1: Any, d_in2: Any, d_out: Any, op: Any, num_items: int
) -> LoweredCall:
    """Stores `op(d_in1[i], d_in2[i])`, cast to the output's type."""
    inputs = read(call, d_in1, num_items, "d_in1"), read(call, d_in2, num_items, "d_in2")
    return _transform(call, inputs, d_out, op, num_items)


def _part(call: Pass, out: Any, items: Lowered, argument: str) -> Lowered:
    """An output for some of the items, which may be shorter than they are."""
    return write(call, out, min(items.size, capacity(call, out, argument)), argument, items.dtype)


def select(
    call: Pass, *, d_in: Any, d_out: Any, d_num_selected_out: Any, cond: Any, num_items: int
) -> LoweredCall:
    """Keeps the items that satisfy `cond`, in order, and stores their number."""
    items = read(call, d_in, num_items, "d_in")
    out = _part(call, d_out, items, "d_out")
    count = write(call, d_num_selected_out, 1, "d_num_selected_out", _COUNT)
    return "select", items, out, count, adapt(cond, (items.dtype,), BOOL, "map")[0]


def three_way_partition(
    call: Pass,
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
    """Splits the items in order, and stores the lengths of the first two parts."""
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
    call: Pass,
    *,
    d_in_keys: Any,
    d_in_items: Any,
    d_out_keys: Any,
    d_out_items: Any,
    d_out_num_selected: Any,
    op: Any,
    num_items: int,
) -> LoweredCall:
    """Keeps the first key and item of each run of keys that are equal under `op`."""
    keys = read(call, d_in_keys, num_items, "d_in_keys")
    items = read(call, d_in_items, num_items, "d_in_items")
    keys_out = _part(call, d_out_keys, keys, "d_out_keys")
    items_out = _part(call, d_out_items, items, "d_out_items")
    count = array(call, d_out_num_selected, 1, "d_out_num_selected", True)
    equal, _ = adapt(op, (keys.dtype, keys.dtype), BOOL, "map")
    return "unique_by_key", keys, items, keys_out, items_out, count, equal
