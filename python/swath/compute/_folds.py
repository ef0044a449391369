"""The lowering functions of reduces and scans; see `_objects.Spec`."""

import functools
from typing import Any

import numpy as np

from swath import _core
from swath._core import View
from swath._lowering.lazy import Lowered
from swath._struct import Struct
from swath._types.dtypes import DType, native

from ._arguments import (
    ArrayResolver,
    LoweredCall,
    array,
    capacity,
    cast_input,
    host_value,
    read,
    write,
)
from ._operators import adapt
from ._segments import checked_segments, offsets
from .determinism import Determinism


def check_determinism(keywords: dict[str, Any]) -> None:
    if Determinism(keywords.get("determinism", 1)) is Determinism.GPU_TO_GPU:
        raise NotImplementedError(
            "Determinism.GPU_TO_GPU is not supported: the grouping of floats depends on the GPU"
        )


@functools.lru_cache(maxsize=256)
def _differ(a: DType, b: DType) -> bool:
    """Whether two types differ in more than their layout, since the core reads any layout."""
    return native(a) != native(b)


def _check_struct(side: str, x: Any, kind: DType) -> None:
    if (view := _core.view(x)) and _differ(view.dtype, kind):
        raise TypeError(
            f"reduce_into dtype mismatch: {side} dtype {view.dtype} is not that of h_init, {kind}. "
            "Convert with a TransformIterator or a TransformOutputIterator."
        )


def reduce_into(
    call: ArrayResolver, *, d_in: Any, d_out: Any, num_items: int, op: Any, h_init: Any = None
) -> LoweredCall:
    """Folds the items into one value, in order.

    Parameters
    ----------
    d_in : array or iterator
        The items.
    d_out : array or iterator
        Gets the result as its first item. With no items and no `h_init`, nothing is stored.
    num_items : int
        How many items to read.
    op : operator
        Combines two values. It must be associative on these items.
    h_init : NumPy array of one item or struct, optional
        The first operand. The fold works in its type, or else in the items'.
    stream : stream, optional
        An object with ``__cuda_stream__``; by default the default stream.
    **kwargs
        ``determinism``, a `Determinism`.

    Examples
    --------
    >>> x = np.array([3, 1, 4, 1, 5])
    >>> out = np.empty(1, np.int64)
    >>> given = dict(d_in=x, d_out=out, op=cc.OpKind.PLUS)
    >>> cc.reduce_into(**given, num_items=5)
    >>> out
    array([14])
    """
    init = None if h_init is None else host_value(h_init, "h_init")
    items = read(call, d_in, num_items, "d_in")
    kind = (init or items).dtype
    if init is None and items.size == 0:
        return "copy", items, write(call, d_out, 0, "d_out", kind)
    if items.dtype is not kind and items.dtype != kind:
        if isinstance(h_init, Struct):
            _check_struct("input", d_in, kind)
        items = cast_input(items, kind)
    out: Lowered | None = call.items(d_out, "d_out", True, 1)
    if out is None or (out.dtype is not kind and out.dtype != kind):
        if isinstance(h_init, Struct):
            _check_struct("output", d_out, kind)
        out = write(call, d_out, 1, "d_out", kind)
    return (
        "reduce",
        items,
        out,
        adapt(op, (kind, kind), kind, "fold")[0],
        {"init": init, "accumulator": kind},
    )


def segmented_reduce(
    call: ArrayResolver,
    *,
    d_in: Any,
    d_out: Any,
    num_segments: int,
    start_offsets_in: Any,
    end_offsets_in: Any,
    op: Any,
    h_init: Any,
    max_segment_size: int | None = None,
) -> LoweredCall:
    """Folds each segment of the items, in order.

    Parameters
    ----------
    d_in : array or iterator
        The items.
    d_out : array or iterator
        Gets each segment's result.
    num_segments : int
        How many segments there are, fewer than 2**31.
    start_offsets_in, end_offsets_in : array or iterator
        Where each segment starts, and where it ends.
    op : operator
        Combines two values. It must be associative on these items.
    h_init : NumPy array of one item or struct
        The first operand of each fold, which works in its type.
    max_segment_size : int, optional
        Ignored: segments of any lengths are balanced.
    stream : stream, optional
        An object with ``__cuda_stream__``; by default the default stream.

    Examples
    --------
    >>> x = np.array([3, 1, 4, 1, 5])
    >>> offsets, out = np.array([0, 2, 5]), np.empty(2, np.int64)
    >>> given = dict(d_in=x, d_out=out, op=cc.OpKind.PLUS, h_init=np.array(0))
    >>> given |= dict(start_offsets_in=offsets[:-1], end_offsets_in=offsets[1:])
    >>> cc.segmented_reduce(**given, num_segments=2)
    >>> out
    array([ 4, 10])
    """
    count = checked_segments(num_segments)
    init = host_value(h_init, "h_init")
    kind = init.dtype
    items = cast_input(read(call, d_in, capacity(call, d_in, "d_in"), "d_in"), kind)
    segments = offsets(call, start_offsets_in, end_offsets_in, count)
    out = write(call, d_out, count, "d_out", kind)
    bound, _ = adapt(op, (kind, kind), kind, "fold")
    return "segmented_reduce", items, segments, out, bound, {"init": init, "accumulator": kind}


def _scan(
    call: ArrayResolver,
    d_in: Any,
    d_out: Any,
    op: Any,
    init_value: Any,
    count: int,
    exclusive: bool,
) -> LoweredCall:
    items = read(call, d_in, count, "d_in")
    init: View | None = None
    if isinstance(init_value, np.ndarray | Struct | np.generic | int | float | complex):
        init = host_value(init_value, "init_value")
    elif init_value is not None:
        init = array(call, init_value, 1, "init_value")
    elif exclusive:
        raise ValueError("exclusive_scan: argument 'init_value' is None, but must be a value")
    kind = (init or items).dtype
    out = write(call, d_out, count, "d_out", kind)
    bound, _ = adapt(op, (kind, kind), kind, "fold")
    fold = {"init": init, "accumulator": kind, "exclusive": exclusive}
    return "scan", cast_input(items, kind), out, bound, fold


def exclusive_scan(
    call: ArrayResolver, *, d_in: Any, d_out: Any, op: Any, init_value: Any, num_items: int
) -> LoweredCall:
    """Stores the fold of the items before each item.

    Parameters
    ----------
    d_in : array or iterator
        The items.
    d_out : array or iterator
        Gets the results.
    op : operator
        Combines two values. It must be associative on these items.
    init_value : array of one item, on the host or the device, or struct
        The first operand. The fold works in its type.
    num_items : int
        How many items to read.
    stream : stream, optional
        An object with ``__cuda_stream__``; by default the default stream.

    Examples
    --------
    >>> x = np.array([3, 1, 4, 1, 5])
    >>> out = np.empty(5, np.int64)
    >>> given = dict(d_in=x, d_out=out, op=cc.OpKind.PLUS, init_value=np.array(0))
    >>> cc.exclusive_scan(**given, num_items=5)
    >>> out
    array([0, 3, 4, 8, 9])
    """
    return _scan(call, d_in, d_out, op, init_value, num_items, True)


def inclusive_scan(
    call: ArrayResolver, *, d_in: Any, d_out: Any, op: Any, init_value: Any = None, num_items: int
) -> LoweredCall:
    """Stores the fold of the items up to and including each item.

    Parameters
    ----------
    d_in : array or iterator
        The items.
    d_out : array or iterator
        Gets the results.
    op : operator
        Combines two values. It must be associative on these items.
    init_value : array of one item, on the host or the device, or struct, optional
        The first operand. The fold works in its type, or else in the items'.
    num_items : int
        How many items to read.
    stream : stream, optional
        An object with ``__cuda_stream__``; by default the default stream.

    Examples
    --------
    >>> x = np.array([3, 1, 4, 1, 5])
    >>> out = np.empty(5, np.int64)
    >>> given = dict(d_in=x, d_out=out, op=cc.OpKind.PLUS)
    >>> cc.inclusive_scan(**given, num_items=5)
    >>> out
    array([ 3,  4,  8,  9, 14])
    """
    return _scan(call, d_in, d_out, op, init_value, num_items, False)
