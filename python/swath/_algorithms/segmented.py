"""The algorithms over segments: ranges of the items, of any lengths."""

from __future__ import annotations

from typing import Any

from swath._core import Call, begin
from swath._lowering.lazy import Lowered, Members
from swath._operators.kinds import OperatorLike
from swath._types.dtypes import plain
from swath._types.flags import as_flag
from swath._types.hints import ArrayLike, DeviceLike, DTypeLike, Result, StreamLike

from .folding import prepare_fold
from .ordering import KeyLike, key_reader
from .sizing import COUNT, NOWHERE, UNKNOWN, Run, bound_predicate, compact, updates


def segments_of(call: Call, offsets: Any) -> tuple[Members, int]:
    """The sw_segments, and how many segments there are."""
    if not isinstance(offsets, tuple):
        boundaries = call.input(offsets, "offsets")
        return {"starts": boundaries}, max(boundaries.size - 1, 0)
    if len(offsets) != 2 or any(isinstance(side, int) for side in offsets):
        raise TypeError("argument 'offsets': a tuple must be two sequences, (starts, ends)")
    starts, ends = (call.input(side, "offsets") for side in offsets)
    return {"starts": starts, "ends": ends}, starts.size


def segmented_reduce(
    x: ArrayLike,
    offsets: ArrayLike,
    op: OperatorLike,
    init: ArrayLike | None = None,
    *,
    dtype: DTypeLike | None = None,
    out: ArrayLike | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> Result:
    """Folds each segment of the items; see :doc:`/docs/segments`.

    Parameters
    ----------
    x : array_like
        The items, in one dimension.
    offsets : array_like, or a pair of them
        The boundaries, one more than there are segments, or ``(starts, ends)``.
    op : operator
        Combines two values. It must be associative on these items, or be wrapped in `sequential`.
    init : scalar, tuple, Struct or array_like, optional
        The first operand: one for all segments, or one for each.
    dtype : dtype, optional
        The type of the accumulator and the result. See :doc:`/docs/guide` for the default.
    out : array or lazy output, optional
        Gets the result, and is returned.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    array
        Each segment's fold.

    Raises
    ------
    BoundsError
        If a segment runs backwards or outside `x`.
    ValueError
        If a segment is empty and there is no `init`, except that a sum is then 0 and a product 1.

    Examples
    --------
    >>> sw.segmented_reduce([3, 1, 4, 1, 5], [0, 2, 2, 5], sw.add)
    array([ 4,  0, 10])
    """
    call = begin(stream, device)
    items = call.input(x, "x")
    segments, count = segments_of(call, offsets)
    binding, bound, fold = prepare_fold(call, items, op, init, dtype)
    target = call.destination(out, (count,), binding.result, items, binding.running)
    call.run("segmented_reduce", items, segments, target, bound, fold)
    return call.finish()


def segmented_scan(
    x: ArrayLike,
    offsets: ArrayLike,
    op: OperatorLike,
    init: ArrayLike | None = None,
    *,
    exclusive: bool = False,
    reverse: bool = False,
    dtype: DTypeLike | None = None,
    out: ArrayLike | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> Result:
    """Scans the items, starting again with each segment; see :doc:`/docs/segments`.

    Parameters
    ----------
    x : array_like
        The items, in one dimension.
    offsets : array_like, or a pair of them
        The boundaries, one more than there are segments, or ``(starts, ends)``.
    op : operator
        Combines two values. It must be associative on these items, or be wrapped in `sequential`.
    init : scalar, tuple or Struct, optional
        The first operand of each segment's scan.
    exclusive : bool, default False
        Leaves each item out of its own result.
    reverse : bool, default False
        Scans each segment from its last item to its first.
    dtype : dtype, optional
        The type of the accumulator and the result. See :doc:`/docs/guide` for the default.
    out : array or lazy output, optional
        Gets the result, and is returned.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    array
        A result for each item. Outside the segments, a new array has zeros and `out` is unchanged.

    Raises
    ------
    BoundsError
        If a segment runs backwards, outside `x` or over another.

    Examples
    --------
    >>> sw.segmented_scan([3, 1, 4, 1, 5], [0, 2, 2, 5], sw.add)
    array([ 3,  4,  4,  5, 10])
    """
    call = begin(stream, device)
    items = call.input(x, "x")
    segments, _ = segments_of(call, offsets)
    binding, bound, fold = prepare_fold(call, items, op, init, dtype)
    target = call.destination(out, (items.size,), binding.result, items, binding.running)
    fold.update(exclusive=as_flag("exclusive", exclusive), zero_gaps=out is None)
    fold["reverse"] = as_flag("reverse", reverse)
    call.run("segmented_scan", items, segments, target, bound, fold)
    return call.finish()


def _find(algorithm: str, call: Call, x: Any, offsets: Any, key: Any, out: Any) -> Any:
    items = call.input(x, "x")
    segments, count = segments_of(call, offsets)
    bound = key_reader(items, key)
    target = call.destination(out, (count,), COUNT)
    call.run(algorithm, items, segments, target, bound)
    return call.finish()


def segmented_argmin(
    x: ArrayLike,
    offsets: ArrayLike,
    *,
    key: KeyLike | None = None,
    out: ArrayLike | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> Result:
    """Finds the first smallest item of each segment, as `argmin` does.

    Parameters
    ----------
    x : array_like
        The items, in one dimension.
    offsets : array_like, or a pair of them
        The boundaries, one more than there are segments, or ``(starts, ends)``.
    key : str, list of str or operator, optional
        Compares the items by these fields, or by what this function returns for them.
    out : array or lazy output, optional
        Gets the result, and is returned.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    array
        The int64 index from each segment's start, or -1 for an empty segment.

    Raises
    ------
    BoundsError
        If a segment runs backwards or outside `x`.

    Examples
    --------
    >>> sw.segmented_argmin([3, 1, 4, 1, 5], [0, 2, 2, 5])
    array([ 1, -1,  1])
    """
    return _find("segmented_argmin", begin(stream, device), x, offsets, key, out)


def segmented_argmax(
    x: ArrayLike,
    offsets: ArrayLike,
    *,
    key: KeyLike | None = None,
    out: ArrayLike | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> Result:
    """Finds the first largest item of each segment, as `argmax` does.

    Parameters
    ----------
    x : array_like
        The items, in one dimension.
    offsets : array_like, or a pair of them
        The boundaries, one more than there are segments, or ``(starts, ends)``.
    key : str, list of str or operator, optional
        Compares the items by these fields, or by what this function returns for them.
    out : array or lazy output, optional
        Gets the result, and is returned.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    array
        The int64 index from each segment's start, or -1 for an empty segment.

    Raises
    ------
    BoundsError
        If a segment runs backwards or outside `x`.

    Examples
    --------
    >>> sw.segmented_argmax([3, 1, 4, 1, 5], [0, 2, 2, 5])
    array([ 0, -1,  2])
    """
    return _find("segmented_argmax", begin(stream, device), x, offsets, key, out)


def _numbering(call: Call, segments: Members) -> Run:
    return lambda outputs, count: call.run("segment_ids", segments, outputs[0], count)


def _total_length(call: Call, segments: Members) -> int:
    """The count of `segment_ids`, which needs no memory for its result."""
    fitted = call.fit(
        lambda _, count: call.run("segment_ids", segments, NOWHERE, count),
        lambda index, length: (None, NOWHERE),
        NOWHERE,
        1,
        UNKNOWN,
        False,
        False,
    )
    return fitted[0][1]


def segmented_select(
    x: ArrayLike,
    offsets: ArrayLike,
    pred: OperatorLike,
    *,
    out: ArrayLike | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> Result:
    """Keeps the items of each segment that satisfy a predicate; see :doc:`/docs/segments`.

    Parameters
    ----------
    x : array_like
        The items, in one dimension.
    offsets : array_like, or a pair of them
        The boundaries, one more than there are segments, or ``(starts, ends)``.
    pred : operator
        Takes an item, and returns true or false.
    out : pair of arrays or lazy outputs, optional
        Get as many items as fit, and the boundaries. The call then returns the full count.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    pair of arrays
        The items kept, one segment after another, and their int64 boundaries from 0; or with
        `out`, the number of items kept.

    Raises
    ------
    BoundsError
        If a segment runs backwards or outside `x`.

    Examples
    --------
    >>> sw.segmented_select([3, 1, 4, 1, 5], [0, 2, 2, 5], lambda n: n > 2)
    (array([3, 4, 5]), array([0, 1, 1, 3]))
    """
    call = begin(stream, device)
    items = call.input(x, "x")
    segments, count = segments_of(call, offsets)
    test = bound_predicate(pred, items)
    if out is None:
        boundaries, target = call.empty((count + 1,), COUNT)
        bounds: Lowered = target
    elif isinstance(out, tuple | list) and len(out) == 2:
        bounds = call.output(out[1], COUNT)
    else:
        raise TypeError("argument 'out': expected a tuple of 2 outputs")

    def run(outputs: tuple[Lowered, ...], total: Lowered) -> None:
        call.run("segmented_select", items, segments, outputs[0], bounds, total, test)

    # Segments between boundaries cannot overlap, so the items' number bounds the result's.
    results, used = [(plain(items.dtype), items)], (items, test)
    capacity = items.size
    if out is None and "ends" in segments:
        capacity = _total_length(call, segments) if updates(used) else UNKNOWN
    kept = compact(call, run, results, out and out[0], used, capacity=capacity)
    return (kept, call.deliver(boundaries)) if out is None else kept


def segment_ids(
    offsets: ArrayLike,
    *,
    out: ArrayLike | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> Result:
    """Repeats each segment's number as often as the segment has items.

    Parameters
    ----------
    offsets : array_like, or a pair of them
        The boundaries, one more than there are segments, or ``(starts, ends)``.
    out : array or lazy output, optional
        Gets as much of the result as it holds. The call then returns the full count.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    array
        The int64 numbers; or with `out`, their count.

    Raises
    ------
    BoundsError
        If a segment runs backwards.

    Examples
    --------
    >>> sw.segment_ids([0, 2, 2, 5])
    array([0, 0, 2, 2, 2])
    """
    call = begin(stream, device)
    segments, _ = segments_of(call, offsets)
    return compact(
        call, _numbering(call, segments), [(COUNT, segments["starts"])], out, (), capacity=UNKNOWN
    )
