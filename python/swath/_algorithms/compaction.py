"""Stream compaction, and the algorithms on runs of consecutive equal keys."""

from __future__ import annotations

from collections.abc import Sequence

from swath._core import begin
from swath._lowering.lazy import Lowered
from swath._operators.kinds import OperatorLike
from swath._sequences.constructors import as_columns
from swath._types.dtypes import plain
from swath._types.flags import as_flag
from swath._types.hints import ArrayLike, DeviceLike, DTypeLike, Integer, Result, StreamLike

from .folding import check_out_shape, lines_across, prepare_fold
from .ordering import bound_relation, compared_type
from .sizing import COUNT, bound_predicate, compact, is_predicate


def count(
    x: ArrayLike,
    pred: OperatorLike,
    *,
    axis: Integer | Sequence[Integer] | None = None,
    keepdims: bool = False,
    out: ArrayLike | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> Result:
    """Counts the items that satisfy a predicate.

    Parameters
    ----------
    x : array_like
        The items, taken flat unless there is an `axis`.
    pred : operator
        Takes an item, and returns true or false.
    axis : int or tuple of int, optional
        Counts in each line along these axes.
    keepdims : bool, default False
        Keeps the counted axes with a length of 1, so that the result broadcasts against `x`.
    out : array or lazy output, optional
        Gets the result, and is returned.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    scalar or array
        The count, an int64; or with `axis`, one for each line.

    Examples
    --------
    >>> sw.count([3, 1, 4, 1, 5], lambda n: n > 2)
    np.int64(3)
    >>> sw.count([[3, 1], [4, 5]], lambda n: n > 2, axis=1)
    array([1, 2])
    """
    call = begin(stream, device)
    items = call.input(x, "x")
    test = bound_predicate(pred, items)
    is_flat = axis is None and keepdims is False
    axes, lines = (0, ()) if is_flat else lines_across("count", items.shape, axis, keepdims)
    target = call.destination(out, lines, COUNT)
    if is_flat:
        call.run("count", items, target, test)
    else:
        if out is not None:
            check_out_shape("count", target, lines)
        call.run("count_axes", items, axes, target, test)
    return call.finish()


def select(
    x: ArrayLike,
    pred_or_mask: OperatorLike | ArrayLike,
    *,
    out: ArrayLike | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> Result:
    """Keeps some of the items, in order (stream compaction).

    Parameters
    ----------
    x : array_like
        The items, taken flat.
    pred_or_mask : operator or array_like
        Keeps the items that satisfy this predicate, or those where this mask is not zero.
    out : array or lazy output, optional
        Gets as much of the result as it holds. The call then returns the full count.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    array
        The items kept; or with `out`, their number.

    Examples
    --------
    >>> sw.select([3, 1, 4, 1, 5], lambda n: n > 2)
    array([3, 4, 5])
    >>> first_two = np.empty(2, np.int64)
    >>> sw.select([3, 1, 4, 1, 5], lambda n: n > 2, out=first_two), first_two
    (np.int64(3), array([3, 4]))
    """
    call = begin(stream, device)
    items = call.input(x, "x")
    is_masked = not is_predicate(pred_or_mask)
    rule = call.input(pred_or_mask, "mask") if is_masked else bound_predicate(pred_or_mask, items)

    def run(outputs: tuple[Lowered, ...], counted: Lowered) -> None:
        if is_masked:
            call.run("select_masked", items, rule, outputs[0], counted)
        else:
            call.run("select", items, outputs[0], counted, rule)

    return compact(call, run, [(plain(items.dtype), items)], out, (items, rule))


def partition(
    x: ArrayLike,
    pred: OperatorLike,
    pred2: OperatorLike | None = None,
    *,
    out: ArrayLike | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> Result:
    """Splits the items into two or three parts, each in the input's order.

    Parameters
    ----------
    x : array_like
        The items, taken flat.
    pred : operator
        Chooses the items of the first part.
    pred2 : operator, optional
        Chooses those of a second part, from the others.
    out : tuple of arrays or lazy outputs, optional
        Get as much of the parts as they hold. The call then returns each part's full count.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    tuple of arrays
        The parts, of which the last has the items that no predicate chose; or with `out`, an array
        of their counts.

    Examples
    --------
    >>> sw.partition([3, 1, 4, 1, 5], lambda n: n > 2)
    (array([3, 4, 5]), array([1, 1]))
    """
    call = begin(stream, device)
    items = call.input(x, "x")
    tests = bound_predicate(pred, items), None if pred2 is None else bound_predicate(pred2, items)
    partitions = 2 if pred2 is None else 3

    def run(outputs: tuple[Lowered, ...], counted: Lowered) -> None:
        call.run("partition", items, outputs, counted, list(tests[: partitions - 1]), partitions)

    return compact(
        call, run, [(plain(items.dtype), items)] * partitions, out, (items, tests), partitions
    )


def unique_by_key(
    keys: ArrayLike,
    values: ArrayLike | None = None,
    *,
    equal: OperatorLike | None = None,
    out: ArrayLike | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> Result:
    """Keeps the first of each run of consecutive equal keys.

    Parameters
    ----------
    keys : array_like
        The keys, taken flat. A tuple of arrays is their `zip`.
    values : array_like, optional
        A value for each key, kept with it.
    equal : operator, optional
        A run goes on while ``equal(previous, current)`` holds; by default ``==``.
    out : array or lazy output, or with `values` a pair of them, optional
        Gets as much of the result as it holds. The call then returns the number of runs.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    array or pair of arrays
        The keys kept, or those and their values; or with `out`, their number.

    See Also
    --------
    unique : Drops equal items wherever they are.

    Examples
    --------
    >>> sw.unique_by_key([7, 7, 2, 7], [10, 20, 30, 40])
    (array([7, 2, 7]), array([10, 30, 40]))
    """
    call = begin(stream, device)
    inputs = [call.input(as_columns(keys), "keys")]
    if values is not None:
        inputs.append(call.input(as_columns(values), "values"))
    test = bound_relation("equal", compared_type(inputs[0], equal), equal)

    def run(outputs: tuple[Lowered, ...], counted: Lowered) -> None:
        call.run("unique_by_key", *[*inputs, None][:2], *[*outputs, None][:2], counted, test)

    results = [(plain(each.dtype), each) for each in inputs]
    return compact(call, run, results, out, (*inputs, test))


def run_lengths(
    x: ArrayLike,
    *,
    equal: OperatorLike | None = None,
    out: ArrayLike | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> Result:
    """Encodes the items as runs of consecutive equal ones (run-length encoding).

    Parameters
    ----------
    x : array_like
        The items, taken flat. A tuple of arrays is their `zip`.
    equal : operator, optional
        A run goes on while ``equal(previous, current)`` holds; by default ``==``.
    out : tuple of arrays or lazy outputs, optional
        Get as much of the results as they hold. The call then returns the full count.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    pair of arrays
        Each run's first item, and its int64 length; or with `out`, the number of runs.

    Examples
    --------
    >>> sw.run_lengths([7, 7, 2, 7])
    (array([7, 2, 7]), array([2, 1, 1]))
    """
    call = begin(stream, device)
    items = call.input(as_columns(x), "x")
    test = bound_relation("equal", compared_type(items, equal), equal)

    def run(outputs: tuple[Lowered, ...], counted: Lowered) -> None:
        call.run("run_lengths", items, *outputs, counted, test)

    return compact(call, run, [(plain(items.dtype), items), (COUNT, None)], out, (items, test))


def run_ids(
    x: ArrayLike,
    *,
    equal: OperatorLike | None = None,
    out: ArrayLike | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> Result:
    """Numbers the runs of consecutive equal items.

    Parameters
    ----------
    x : array_like
        The items, taken flat. A tuple of arrays is their `zip`.
    equal : operator, optional
        A run goes on while ``equal(previous, current)`` holds; by default ``==``.
    out : array or lazy output, optional
        Gets the result, and is returned.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    array
        For each item, the int64 number of its run, from 0.

    Examples
    --------
    >>> sw.run_ids([7, 7, 2, 7])
    array([0, 0, 1, 2])
    """
    call = begin(stream, device)
    items = call.input(as_columns(x), "x")
    test = bound_relation("equal", compared_type(items, equal), equal)
    shape = (items.size,)
    target = call.destination(out, shape, COUNT)
    call.run("run_ids", items, target, test)
    return call.finish()


def reduce_by_key(
    keys: ArrayLike,
    values: ArrayLike,
    op: OperatorLike,
    init: ArrayLike | None = None,
    *,
    equal: OperatorLike | None = None,
    dtype: DTypeLike | None = None,
    out: ArrayLike | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> Result:
    """Folds the values of each run of consecutive equal keys.

    Parameters
    ----------
    keys, values : array_like
        Of one length. A tuple of arrays is their `zip`.
    op : operator
        Combines two values. It must be associative on these items, or be wrapped in `sequential`.
    init : scalar, tuple or Struct, optional
        The first operand of each run's fold.
    equal : operator, optional
        A run goes on while ``equal(previous, current)`` holds; by default ``==``.
    dtype : dtype, optional
        The type of the accumulator and the result. See :doc:`/docs/guide` for the default.
    out : tuple of arrays or lazy outputs, optional
        Get as much of the results as they hold. The call then returns the full count.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    pair of arrays
        Each run's first key, and its fold; or with `out`, the number of runs.

    See Also
    --------
    group_by : Folds the values of equal keys wherever they are.

    Examples
    --------
    >>> sw.reduce_by_key([7, 7, 2, 7], [10, 20, 30, 40], sw.add)
    (array([7, 2, 7]), array([30, 30, 40]))
    """
    call = begin(stream, device)
    runs, items = call.input(as_columns(keys), "keys"), call.input(as_columns(values), "values")
    test = bound_relation("equal", compared_type(runs, equal), equal)
    binding, bound, fold = prepare_fold(call, items, op, init, dtype)

    def run(outputs: tuple[Lowered, ...], counted: Lowered) -> None:
        call.run("reduce_by_key", runs, items, *outputs, counted, bound, test, fold)

    results = [
        (plain(runs.dtype), runs),
        (binding.result if out is None else binding.running, items),
    ]
    return compact(call, run, results, out, (runs, items, bound, test))


def scan_by_key(
    keys: ArrayLike,
    values: ArrayLike,
    op: OperatorLike,
    init: ArrayLike | None = None,
    *,
    exclusive: bool = False,
    reverse: bool = False,
    equal: OperatorLike | None = None,
    dtype: DTypeLike | None = None,
    out: ArrayLike | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> Result:
    """Scans the values, starting again with each run of consecutive equal keys.

    Parameters
    ----------
    keys, values : array_like
        Of one length. A tuple of arrays is their `zip`.
    op : operator
        Combines two values. It must be associative on these items, or be wrapped in `sequential`.
    init : scalar, tuple or Struct, optional
        The first operand of each run's scan.
    exclusive : bool, default False
        Leaves each item out of its own result.
    reverse : bool, default False
        Scans each run from its last value to its first. The runs are the same.
    equal : operator, optional
        A run goes on while ``equal(previous, current)`` holds; by default ``==``.
    dtype : dtype, optional
        The type of the accumulator and the result. See :doc:`/docs/guide` for the default.
    out : array or lazy output, optional
        Gets the result, and is returned.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    array
        For each value, the fold of its run up to there.

    Examples
    --------
    >>> sw.scan_by_key([7, 7, 2, 7], [10, 20, 30, 40], sw.add)
    array([10, 30, 30, 40])
    """
    call = begin(stream, device)
    options = {"exclusive": as_flag("exclusive", exclusive), "reverse": as_flag("reverse", reverse)}
    runs, items = call.input(as_columns(keys), "keys"), call.input(as_columns(values), "values")
    test = bound_relation("equal", compared_type(runs, equal), equal)
    binding, bound, fold = prepare_fold(call, items, op, init, dtype)
    target = call.destination(out, (items.size,), binding.result, items, binding.running)
    call.run("scan_by_key", runs, items, target, bound, test, fold | options)
    return call.finish()
