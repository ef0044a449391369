"""top_k, segmented_top_k and quantile, which find the items of some ranks without a sort."""

from __future__ import annotations

import operator
import struct
from typing import Any, Literal, SupportsIndex

import numpy as np

from swath import _core
from swath._core import begin
from swath._interop.memory import download
from swath._lowering.inputs import any_view
from swath._lowering.lazy import Lowered
from swath._types.dtypes import BFLOAT16, DType, Shape, plain, promoted
from swath._types.flags import as_flag
from swath._types.hints import ArrayLike, DeviceLike, Integer, Result, StreamLike

from .folding import check_out_shape, lines_across, lines_along
from .ordering import KeyLike, key_reader
from .segmented import segments_of
from .sizing import COUNT, UNKNOWN, compact, given_outputs, outputs_of

Method = Literal["linear", "lower", "higher", "nearest", "midpoint"]
_METHODS = {
    "linear": _core.QUANTILE_LINEAR,
    "lower": _core.QUANTILE_LOWER,
    "higher": _core.QUANTILE_HIGHER,
    "nearest": _core.QUANTILE_NEAREST,
    "midpoint": _core.QUANTILE_MIDPOINT,
}
_FLOAT64 = np.dtype(np.float64)
_pack_double = struct.Struct("d").pack


def _as_count(name: str, k: SupportsIndex) -> int:
    try:
        return operator.index(k)
    except TypeError:
        raise TypeError(f"{name}: argument 'k': expected an integer, got {k!r}") from None


def top_k(
    x: ArrayLike,
    k: SupportsIndex,
    *,
    axis: Integer | None = None,
    key: KeyLike | None = None,
    largest: bool = True,
    out: tuple[Any, ...] | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> tuple[Result, Result]:
    """Finds the `k` largest or smallest items; see :doc:`/docs/order-statistics`.

    Parameters
    ----------
    x : array_like
        The items, taken flat unless there is an `axis`. NaN counts as the largest.
    k : int
        How many to find.
    axis : int, optional
        Finds them in each line along this axis, which has length `k` in the results.
    key : str, list of str or operator, optional
        Compares the items by these fields, or by what this function returns for them.
    largest : bool, default True
        Finds the largest, and otherwise the smallest.
    out : pair of arrays or lazy outputs, optional
        Get the results, and are returned.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    items : array
        The best first. Equal items keep their order.
    indices : array
        Their int64 indices: flat, or along `axis`.

    Raises
    ------
    ValueError
        If `k` is negative, or more than the number of items in a line.

    Examples
    --------
    >>> sw.top_k([3, 1, 4, 1, 5], 2)
    (array([5, 4]), array([4, 2]))
    >>> sw.top_k([[3, 1, 4], [1, 5, 9]], 1, axis=1)[1].tolist()
    [[2], [2]]
    """
    call = begin(stream, device)
    items = call.input(x, "x")
    k, largest = _as_count("top_k", k), as_flag("largest", largest)
    shape: Shape = (k,)
    length = items.size
    if axis is not None:
        lines_along("top_k", shape := items.shape, axis)
        lengths = [*shape]
        length, lengths[axis] = lengths[axis], k
        shape = tuple(lengths)
    if not 0 <= k <= length:
        limit = "number of items" if axis is None else "length of the axis"
        raise ValueError(f"top_k: argument 'k': expected 0 to {length}, the {limit}, got {k}")
    made, targets = outputs_of(call, out, shape, [(plain(items.dtype), items), (COUNT, items)])
    reader = key_reader(items, key)
    if axis is None:
        call.run("top_k", items, k, *targets, reader, largest)
    else:
        for target in () if out is None else targets:
            check_out_shape("top_k", target, shape)
        call.run("top_k_axis", items, axis, k, *targets, reader, largest)
    return call.result(made) if out is None else out


def segmented_top_k(
    x: ArrayLike,
    offsets: ArrayLike,
    k: SupportsIndex,
    *,
    key: KeyLike | None = None,
    largest: bool = True,
    out: tuple[Any, ...] | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> Result:
    """Finds the `k` largest or smallest items of each segment; see :doc:`/docs/order-statistics`.

    Parameters
    ----------
    x : array_like
        The items, in one dimension. NaN counts as the largest.
    offsets : array_like, or a pair of them
        The boundaries, one more than there are segments, or ``(starts, ends)``.
    k : int
        How many to find. A shorter segment gives all its items.
    key : str, list of str or operator, optional
        Compares the items by these fields, or by what this function returns for them.
    largest : bool, default True
        Finds the largest, and otherwise the smallest.
    out : three arrays or lazy outputs, optional
        Get as many items and indices as fit, and the boundaries. The call then returns the full
        count.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    three arrays
        The items, one segment after another, each with its best first and equal ones in order;
        their int64 indices within their segments; and the int64 boundaries between the segments'
        results, from 0. Or with `out`, the number of items found.

    Raises
    ------
    BoundsError
        If a segment runs backwards or outside `x`.

    Examples
    --------
    >>> sw.segmented_top_k([3, 1, 4, 1, 5], [0, 1, 1, 5], 2)
    (array([3, 5, 4]), array([0, 3, 1]), array([0, 1, 1, 3]))
    """
    name = "segmented_top_k"
    call = begin(stream, device)
    items = call.input(x, "x")
    segments, count = segments_of(call, offsets)
    k, largest = min(_as_count(name, k), items.size), as_flag("largest", largest)
    if k < 0:
        raise ValueError(f"{name}: argument 'k': expected 0 or more, got {k}")
    reader = key_reader(items, key)
    if out is None:
        boundaries, target = call.empty((count + 1,), COUNT)
        bounds: Lowered = target
    else:
        bounds = call.output(given_outputs(out, 3)[2], COUNT)

    def run(outputs: tuple[Lowered, ...], total: Lowered) -> None:
        call.run(name, items, segments, k, *outputs, bounds, total, reader, largest)

    # Only ranges can overlap, and so give more items than there are.
    capacity = min(count * k, items.size)
    if "ends" in segments and capacity < count * k:
        capacity = UNKNOWN
    results = [(plain(items.dtype), items), (COUNT, items)]
    found = compact(call, run, results, out and out[:2], (), capacity=capacity)
    return (*found, call.deliver(boundaries)) if out is None else found


def _fractions(q: Any) -> tuple[bytes, Shape, DType | None]:
    """The float64 bytes of `q`, its shape, and its dtype unless it is a Python number."""
    if type(q) is float or (type(q) is int and q in (0, 1)):
        return _pack_double(q), (), None
    view = any_view(q, "q")
    if view.dtype.kind not in "biuf":
        raise TypeError(f"quantile: argument 'q': expected numbers from 0 to 1, got {view.dtype}")
    values = np.asarray(q) if isinstance(q, np.generic) else download(view)
    return values.astype(_FLOAT64).tobytes(), view.shape, plain(view.dtype)


def _between_dtype(item: DType, q: DType | None) -> DType:
    """NumPy's dtype for values between two items."""
    is_integer = item.kind in "iu"
    if not is_integer and item.kind != "f" and item != BFLOAT16:
        return item
    if q is None:
        return _FLOAT64 if is_integer else item
    return promoted(item, q if q.kind == "f" else _FLOAT64)


def quantile(
    x: ArrayLike,
    q: ArrayLike,
    *,
    axis: Integer | tuple[Integer, ...] | None = None,
    method: Method = "linear",
    keepdims: bool = False,
    key: KeyLike | None = None,
    out: ArrayLike | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> Result:
    """Finds quantiles, as `numpy.quantile` does; see :doc:`/docs/order-statistics`.

    Parameters
    ----------
    x : array_like
        The items, taken flat unless there is an `axis`. A NaN or NaT makes its line's result one.
    q : float or array_like
        From 0 for the least item to 1 for the greatest. It is read on the host.
    axis : int or tuple of int, optional
        Finds the quantiles of each line along these axes.
    method : {"linear", "lower", "higher", "nearest", "midpoint"}, default "linear"
        What a quantile is where it falls between two items. The middle three give an item, and so
        serve any type.
    keepdims : bool, default False
        Keeps those axes in the result, with length 1.
    key : str, list of str or operator, optional
        Compares the items by these fields, or by what this function returns for them.
    out : array or lazy output, optional
        Gets the result, and is returned.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    array
        With the axes of `q`, and then the other axes of `x`. It has the items' dtype, except that
        values between integers are float64, and an array `q` of floats may widen them.

    Raises
    ------
    ValueError
        If `q` is outside 0 to 1, or the lines are empty.

    Examples
    --------
    >>> sw.quantile([3, 1, 4, 1, 5, 9], [0.25, 0.5])
    array([1.5, 3.5])
    >>> sw.quantile([[3, 1, 4], [1, 5, 9]], 0.5, axis=1, method="lower")
    array([3, 5])
    """
    call = begin(stream, device)
    items = call.input(x, "x")
    if not isinstance(method, str) or method not in _METHODS:
        raise ValueError(
            f"quantile: argument 'method': expected one of {', '.join(map(repr, _METHODS))}, "
            f"got {method!r}"
        )
    fractions, q_shape, q_dtype = _fractions(q)
    if method == "linear" and (type(q) is int if q_dtype is None else q_dtype.kind != "f"):
        method = "lower"  # A q of 0 or 1 falls on an item, and NumPy keeps its dtype.
    axes, shape = lines_across("quantile", items.shape, axis, keepdims)
    dtype, shape = plain(items.dtype), q_shape + shape
    asked = {"q": fractions, "count": len(fractions) // 8, "method": _METHODS[method]}
    if key is not None:
        asked["key"] = key_reader(items, key)
    if method in ("linear", "midpoint"):
        asked["type"] = dtype = _between_dtype(dtype, q_dtype)
    target = call.destination(out, shape, dtype, items)
    if out is not None:
        check_out_shape("quantile", target, shape)
    call.run("quantile_axes", items, axes, asked, target)
    return call.finish()
