"""The sorts and merge."""

from __future__ import annotations

from typing import Any

from swath._core import begin
from swath._operators.kinds import OperatorLike
from swath._sequences.constructors import as_columns
from swath._types.dtypes import Shape, plain, promoted
from swath._types.hints import ArrayLike, DeviceLike, Integer, Result, StreamLike

from .folding import check_out_shape, lines_along
from .ordering import Descending, FieldNames, KeyLike, order_of, ordering
from .segmented import segments_of
from .sizing import COUNT, outputs_of


def _sort(
    of_indices: bool,
    x: Any,
    options: tuple[Any, Any, Any, Descending],
    axis: Integer | None,
    out: Any,
    stream: Any,
    device: Any,
) -> Any:
    name = "argsort" if of_indices else "sort"
    call = begin(stream, device)
    items = call.input(x, "x")
    order = order_of(items, *options)
    shape: Shape = (items.size,)
    if axis is not None:
        shape = items.shape if out is not None else call.order_like((items,))
        lines_along(name, shape, axis)
    dtype, like = (COUNT, None) if of_indices else (plain(items.dtype), items)
    target = call.destination(out, shape, dtype, like)
    if axis is None:
        call.run(name, items, target, order)
    else:
        if out is not None:
            check_out_shape(name, target, shape)
        call.run("argsort_axis" if of_indices else "sort_axis", items, axis, target, order)
    return call.finish()


def sort(
    x: ArrayLike,
    *,
    key: KeyLike | None = None,
    order: FieldNames | None = None,
    less: OperatorLike | None = None,
    descending: Descending = False,
    axis: Integer | None = None,
    out: ArrayLike | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> Result:
    """Sorts the items stably, with NaN and NaT last; see :doc:`/docs/sorting`.

    Parameters
    ----------
    x : array_like
        The items, taken flat unless there is an `axis`. Records compare field by field.
    key : str, list of str or operator, optional
        Compares the items by these fields, or by what this function returns for them.
    order : str or list of str, optional
        Compares records by these fields first, and then by the others. Not with `key`.
    less : operator, optional
        A strict order ``less(a, b)`` of the items, or of their keys. It is slower than `key`.
    descending : bool or list of bool, default False
        Reverses the order, but not that of ties. A list has one for each field of the key.
    axis : int, optional
        Sorts each line along this axis.
    out : array or lazy output, optional
        Gets the result, and is returned. ``out=x`` sorts in place.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    array
        The items in order: flat, or with `axis` in the shape of `x`.

    Examples
    --------
    >>> sw.sort([3, 1, 4, 1, 5])
    array([1, 1, 3, 4, 5])
    >>> sw.sort([3, 1, 4, 1, 5], descending=True)
    array([5, 4, 3, 1, 1])
    """
    return _sort(False, x, (key, order, less, descending), axis, out, stream, device)


def argsort(
    x: ArrayLike,
    *,
    key: KeyLike | None = None,
    order: FieldNames | None = None,
    less: OperatorLike | None = None,
    descending: Descending = False,
    axis: Integer | None = None,
    out: ArrayLike | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> Result:
    """Finds the indices that sort the items stably; see :doc:`/docs/sorting`.

    Parameters
    ----------
    x : array_like
        The items, taken flat unless there is an `axis`. Records compare field by field.
    key : str, list of str or operator, optional
        Compares the items by these fields, or by what this function returns for them.
    order : str or list of str, optional
        Compares records by these fields first, and then by the others. Not with `key`.
    less : operator, optional
        A strict order ``less(a, b)`` of the items, or of their keys. It is slower than `key`.
    descending : bool or list of bool, default False
        Reverses the order, but not that of ties. A list has one for each field of the key.
    axis : int, optional
        Sorts each line along this axis.
    out : array or lazy output, optional
        Gets the result, and is returned.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    array
        The int64 index that each item of ``sort(x)`` comes from: flat, or along `axis`.

    Examples
    --------
    >>> sw.argsort([3, 1, 4, 1, 5])
    array([1, 3, 0, 2, 4])
    """
    return _sort(True, x, (key, order, less, descending), axis, out, stream, device)


def sort_by_key(
    keys: ArrayLike,
    values: ArrayLike,
    *,
    key: KeyLike | None = None,
    order: FieldNames | None = None,
    less: OperatorLike | None = None,
    descending: Descending = False,
    axis: Integer | None = None,
    out: tuple[Any, ...] | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> tuple[Result, Result]:
    """Sorts keys stably, and moves each one's value with it; see :doc:`/docs/sorting`.

    Parameters
    ----------
    keys, values : array_like
        Of one length, or with `axis` of one shape. A tuple of arrays is their `zip`.
    key : str, list of str or operator, optional
        Compares the items by these fields, or by what this function returns for them.
    order : str or list of str, optional
        Compares records by these fields first, and then by the others. Not with `key`.
    less : operator, optional
        A strict order ``less(a, b)`` of the items, or of their keys. It is slower than `key`.
    descending : bool or list of bool, default False
        Reverses the order, but not that of ties. A list has one for each field of the key.
    axis : int, optional
        Sorts each line along this axis.
    out : pair of arrays or lazy outputs, optional
        Get the results, and are returned.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    keys, values : array
        Both in the order of the keys: flat, or with `axis` in their shape.

    Examples
    --------
    >>> sw.sort_by_key([7, 7, 2, 7], [10, 20, 30, 40])
    (array([2, 7, 7, 7]), array([30, 10, 20, 40]))
    """
    call = begin(stream, device)
    inputs = call.input(as_columns(keys), "keys"), call.input(as_columns(values), "values")
    parts = order_of(inputs[0], key, order, less, descending)
    results = [(plain(each.dtype), each) for each in inputs]
    if axis is None:
        made, targets = outputs_of(call, out, (inputs[0].size,), results)
        call.run("sort_by_key", *inputs, *targets, parts)
    else:
        lines_along("sort_by_key", inputs[0].shape, axis)
        call.order_like(inputs[:1])
        made, targets = outputs_of(call, out, inputs[0].shape, results)
        for target in () if out is None else targets:
            check_out_shape("sort_by_key", target, inputs[0].shape)
        call.run("sort_by_key_axis", *inputs, axis, *targets, parts)
    return call.result(made) if out is None else out


def segmented_sort(
    x: ArrayLike,
    offsets: ArrayLike,
    *,
    key: KeyLike | None = None,
    order: FieldNames | None = None,
    less: OperatorLike | None = None,
    descending: Descending = False,
    out: ArrayLike | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> Result:
    """Sorts each segment of the items stably; see :doc:`/docs/sorting`.

    Parameters
    ----------
    x : array_like
        The items, in one dimension.
    offsets : array_like, or a pair of them
        The boundaries, one more than there are segments, or ``(starts, ends)``.
    key : str, list of str or operator, optional
        Compares the items by these fields, or by what this function returns for them.
    order : str or list of str, optional
        Compares records by these fields first, and then by the others. Not with `key`.
    less : operator, optional
        A strict order ``less(a, b)`` of the items, or of their keys. It is slower than `key`.
    descending : bool or list of bool, default False
        Reverses the order, but not that of ties. A list has one for each field of the key.
    out : array or lazy output, optional
        Gets the result, and is returned.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    array
        The items, with each segment in order. Those in no segment stay where they are.

    Raises
    ------
    BoundsError
        If a segment runs backwards, outside `x` or over another.

    Examples
    --------
    >>> sw.segmented_sort([3, 1, 4, 1, 5], [0, 2, 2, 5])
    array([1, 3, 1, 4, 5])
    """
    call = begin(stream, device)
    items = call.input(x, "x")
    segments, _ = segments_of(call, offsets)
    parts = order_of(items, key, order, less, descending)
    target = call.destination(out, (items.size,), plain(items.dtype), items)
    call.run("segmented_sort", items, None, segments, target, None, parts)
    return call.finish()


def segmented_argsort(
    x: ArrayLike,
    offsets: ArrayLike,
    *,
    key: KeyLike | None = None,
    order: FieldNames | None = None,
    less: OperatorLike | None = None,
    descending: Descending = False,
    out: ArrayLike | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> Result:
    """Finds the indices that sort each segment stably; see :doc:`/docs/sorting`.

    Parameters
    ----------
    x : array_like
        The items, in one dimension.
    offsets : array_like, or a pair of them
        The boundaries, one more than there are segments, or ``(starts, ends)``.
    key : str, list of str or operator, optional
        Compares the items by these fields, or by what this function returns for them.
    order : str or list of str, optional
        Compares records by these fields first, and then by the others. Not with `key`.
    less : operator, optional
        A strict order ``less(a, b)`` of the items, or of their keys. It is slower than `key`.
    descending : bool or list of bool, default False
        Reverses the order, but not that of ties. A list has one for each field of the key.
    out : array or lazy output, optional
        Gets the result, and is returned.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    array
        For each item of ``segmented_sort(x, offsets)``, the int64 index that it comes from, counted
        from its segment's start. An item in no segment gets 0.

    Raises
    ------
    BoundsError
        If a segment runs backwards, outside `x` or over another.

    Examples
    --------
    >>> sw.segmented_argsort([3, 1, 4, 1, 5], [0, 2, 2, 5])
    array([1, 0, 1, 0, 2])
    """
    call = begin(stream, device)
    items = call.input(x, "x")
    segments, _ = segments_of(call, offsets)
    parts = order_of(items, key, order, less, descending)
    target = call.destination(out, (items.size,), COUNT)
    call.run("segmented_argsort", items, segments, target, parts)
    return call.finish()


def merge(
    a: ArrayLike,
    b: ArrayLike,
    *,
    key: KeyLike | None = None,
    order: FieldNames | None = None,
    less: OperatorLike | None = None,
    descending: Descending = False,
    out: ArrayLike | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> Result:
    """Merges two sorted inputs stably; see :doc:`/docs/sorting`.

    Parameters
    ----------
    a, b : array_like
        The items, each already in the given order. Of equal items, those of `a` go first.
    key : str, list of str or operator, optional
        Compares the items by these fields, or by what this function returns for them.
    order : str or list of str, optional
        Compares records by these fields first, and then by the others. Not with `key`.
    less : operator, optional
        A strict order ``less(a, b)`` of the items, or of their keys. It is slower than `key`.
    descending : bool or list of bool, default False
        Reverses the order, but not that of ties. A list has one for each field of the key.
    out : array or lazy output, optional
        Gets the result, and is returned.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    array
        All the items in order, in the type that holds both inputs.

    Examples
    --------
    >>> sw.merge([1, 4, 5], [1, 3])
    array([1, 1, 3, 4, 5])
    """
    call = begin(stream, device)
    first, second = call.input(a, "a"), call.input(b, "b")
    dtype = first.dtype if first.dtype == second.dtype else promoted(first.dtype, second.dtype)
    parts = ordering(dtype, key, order, less, descending)
    target = call.destination(out, (first.size + second.size,), plain(dtype), first)
    call.run("merge", first, second, target, parts)
    return call.finish()
