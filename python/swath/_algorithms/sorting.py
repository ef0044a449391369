"""The sorts, merge and top_k. All are stable, and put NaN last.

`key` is a field name, a list of them, or a function that returns a number or a tuple. `order` is
NumPy's: fields to compare first, after which the others break ties. `less(a, b)` is a strict order
of the items, or of their keys. `descending` is one bool, or one for each field of the key.
"""

import operator
from typing import Any

from swath import _core
from swath._core import begin
from swath._sequences.constructors import as_columns
from swath._types.dtypes import Shape, plain, promoted
from swath._types.flags import as_flag

from .folding import along_axis, check_out_shape
from .ordering import Descending, bound_key, ordering
from .segmented import segments_of
from .sizing import COUNT, outputs_of


def _sort(
    of_indices: bool,
    x: Any,
    options: dict[str, Any],
    axis: int | None,
    out: Any,
    stream: Any,
    device: Any,
) -> Any:
    name = "argsort" if of_indices else "sort"
    call = begin(stream, device)
    items = call.input(x, "x")
    order = ordering(items.dtype, **options)
    shape: Shape = (items.size,) if axis is None else items.shape
    if axis is not None:
        axis = along_axis(name, shape, axis, None)[0]
    target = call.destination(out, shape, COUNT if of_indices else plain(items.dtype), items)
    if axis is None:
        call.run(_core.ARGSORT if of_indices else _core.SORT, items, target, *order)
    else:
        check_out_shape(name, target, shape)
        call.run(_core.ARGSORT_AXIS if of_indices else _core.SORT_AXIS, items, target, *order, axis)
    return call.finish()


def sort(
    x: Any,
    *,
    key: Any = None,
    order: Any = None,
    less: Any = None,
    descending: Descending = False,
    axis: int | None = None,
    out: Any = None,
    stream: Any = None,
    device: Any = None,
) -> Any:
    """The items in order, as one flat array; or with `axis`, each line along it in order."""
    options = {"key": key, "order": order, "less": less, "descending": descending}
    return _sort(False, x, options, axis, out, stream, device)


def argsort(
    x: Any,
    *,
    key: Any = None,
    order: Any = None,
    less: Any = None,
    descending: Descending = False,
    axis: int | None = None,
    out: Any = None,
    stream: Any = None,
    device: Any = None,
) -> Any:
    """Where each item of `sort(x)` comes from: its flat index, or its index along `axis`."""
    options = {"key": key, "order": order, "less": less, "descending": descending}
    return _sort(True, x, options, axis, out, stream, device)


def sort_by_key(
    keys: Any,
    values: Any,
    *,
    key: Any = None,
    order: Any = None,
    less: Any = None,
    descending: Descending = False,
    out: Any = None,
    stream: Any = None,
    device: Any = None,
) -> Any:
    """The keys in order, and the values in the order of their keys. `out` is a pair."""
    call = begin(stream, device)
    inputs = call.input(as_columns(keys), "keys"), call.input(as_columns(values), "values")
    parts = ordering(inputs[0].dtype, key=key, order=order, less=less, descending=descending)
    results = [(plain(each.dtype), each) for each in inputs]
    made, targets = outputs_of(call, out, (inputs[0].size,), results)
    call.run(_core.SORT_BY_KEY, *inputs, *targets, *parts)
    return call.result(made) if out is None else out


def segmented_sort(
    x: Any,
    offsets: Any,
    *,
    key: Any = None,
    order: Any = None,
    less: Any = None,
    descending: Descending = False,
    out: Any = None,
    stream: Any = None,
    device: Any = None,
) -> Any:
    """`x` with each segment in order. Segments may not overlap, and items in none stay in place."""
    call = begin(stream, device)
    items = call.input(x, "x")
    segments, _ = segments_of(call, offsets)
    parts = ordering(items.dtype, key=key, order=order, less=less, descending=descending)
    target = call.destination(out, (items.size,), plain(items.dtype), items)
    call.run(_core.SEGMENTED_SORT, items, segments, target, *parts)
    return call.finish()


def merge(
    a: Any,
    b: Any,
    *,
    key: Any = None,
    order: Any = None,
    less: Any = None,
    descending: Descending = False,
    out: Any = None,
    stream: Any = None,
    device: Any = None,
) -> Any:
    """The items of two sorted inputs, in order. Of equal items, those of `a` go first."""
    call = begin(stream, device)
    first, second = call.input(a, "a"), call.input(b, "b")
    dtype = first.dtype if first.dtype == second.dtype else promoted(first.dtype, second.dtype)
    parts = ordering(dtype, key=key, order=order, less=less, descending=descending)
    target = call.destination(out, (first.size + second.size,), plain(dtype), first)
    call.run(_core.MERGE, first, second, target, *parts)
    return call.finish()


def top_k(
    x: Any,
    k: int,
    *,
    key: Any = None,
    largest: bool = True,
    out: Any = None,
    stream: Any = None,
    device: Any = None,
) -> Any:
    """The `k` best items and their flat indices, best first; NaN is largest. `out` is a pair."""
    call = begin(stream, device)
    items = call.input(x, "x")
    k, largest = operator.index(k), as_flag("largest", largest)
    if not 0 <= k <= items.size:
        raise ValueError(f"top_k: argument 'k': expected 0 to {items.size}, got {k}")
    made, targets = outputs_of(call, out, (k,), [(plain(items.dtype), items), (COUNT, items)])
    call.run(_core.TOP_K, items, k, *targets, bound_key(items.dtype, key)[0], largest)
    return call.result(made) if out is None else out
