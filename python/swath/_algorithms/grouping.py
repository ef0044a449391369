"""unique and group_by, which bring equal keys together by sorting them."""

from __future__ import annotations

from swath._core import begin
from swath._lowering.lazy import Lowered, Node
from swath._operators.kinds import OperatorLike
from swath._sequences.constructors import as_columns
from swath._types.dtypes import plain
from swath._types.flags import as_flag
from swath._types.hints import ArrayLike, DeviceLike, DTypeLike, Result, StreamLike

from .folding import prepare_fold
from .sizing import COUNT, Results, compact, given_outputs


def unique(
    x: ArrayLike,
    *,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    out: ArrayLike | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> Result:
    """Finds the distinct items, in sorted order, as `numpy.unique` does.

    Parameters
    ----------
    x : array_like
        The items, taken flat. A NaN equals any NaN here.
    return_index : bool, default False
        Also returns the flat index at which each distinct item first occurs.
    return_inverse : bool, default False
        Also returns, in the shape of `x`, each item's index among the distinct ones.
    return_counts : bool, default False
        Also returns how often each distinct item occurs.
    out : array or lazy output, or a tuple with one for each result, optional
        Gets as much of the result as it holds. The call then returns the number of distinct items.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    array or tuple of arrays
        The distinct items, and then what was asked for, in the order above.

    Examples
    --------
    >>> sw.unique([7, 7, 2, 7], return_counts=True)
    (array([2, 7]), array([1, 3]))
    """
    call = begin(stream, device)
    items = call.input(x, "x")
    return_index = as_flag("return_index", return_index)
    return_inverse = as_flag("return_inverse", return_inverse)
    return_counts = as_flag("return_counts", return_counts)
    results: Results = [(plain(items.dtype), items)]
    results += [(COUNT, None) for is_asked in (return_index, return_counts) if is_asked]
    inverse, place = None, 2 if return_index else 1
    inverse_target: Lowered | None = None
    if return_inverse and out is None:
        inverse, inverse_target = call.empty(items.shape, COUNT)
    elif return_inverse:
        outs = list(given_outputs(out, len(results) + 1))
        inverse_target = call.output(outs.pop(place), COUNT)
        out = outs if len(outs) > 1 else outs[0]

    def run(outputs: tuple[Lowered, ...], count: Lowered) -> None:
        indices = outputs[1] if return_index else None
        counts = outputs[-1] if return_counts else None
        extras = {"indices": indices, "inverse": inverse_target, "counts": counts}
        call.run("unique", items, outputs[0], count, extras)

    # A narrow type bounds the result's length. A lazy sequence may be of rows, which it does not.
    is_narrow = type(items) is not Node and items.dtype.itemsize <= 2
    capacity = min(items.size, 256**items.dtype.itemsize) if is_narrow else None
    found = compact(call, run, results, out, (items,), capacity=capacity)
    if inverse is None:
        return found
    found = found if len(results) > 1 else (found,)
    return (*found[:place], call.deliver(inverse), *found[place:])


def group_by(
    keys: ArrayLike,
    values: ArrayLike,
    op: OperatorLike,
    init: ArrayLike | None = None,
    *,
    dtype: DTypeLike | None = None,
    out: ArrayLike | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> Result:
    """Folds the values of each distinct key, in the order in which they come.

    Parameters
    ----------
    keys, values : array_like
        Of one length. A tuple of arrays is their `zip`.
    op : operator
        Combines two values. It must be associative on these items, or be wrapped in `sequential`.
    init : scalar, tuple or Struct, optional
        The first operand of each group's fold.
    dtype : dtype, optional
        The type of the accumulator and the result. See :doc:`/docs/guide` for the default.
    out : tuple of arrays or lazy outputs, optional
        Get as much of the results as they hold. The call then returns the full count.
    stream, device : optional
        Where the call runs; see :doc:`/docs/guide`.

    Returns
    -------
    pair of arrays
        The distinct keys in sorted order, and their folds; or with `out`, the number of groups.

    Examples
    --------
    >>> sw.group_by([7, 7, 2, 7], [10, 20, 30, 40], sw.add)
    (array([2, 7]), array([30, 70]))
    """
    call = begin(stream, device)
    groups, items = call.input(as_columns(keys), "keys"), call.input(as_columns(values), "values")
    binding, bound, fold = prepare_fold(call, items, op, init, dtype)

    def run(outputs: tuple[Lowered, ...], count: Lowered) -> None:
        call.run("group_by", groups, items, *outputs, count, bound, fold)

    results = [
        (plain(groups.dtype), groups),
        (binding.result if out is None else binding.running, items),
    ]
    return compact(call, run, results, out, (groups, items, bound))
