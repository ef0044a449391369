"""top_k."""

from __future__ import annotations

import operator
from typing import Any, SupportsIndex

from swath._core import begin
from swath._types.dtypes import plain
from swath._types.flags import as_flag
from swath._types.hints import ArrayLike, DeviceLike, Result, StreamLike

from .ordering import KeyLike, bound_key
from .sizing import COUNT, outputs_of


def top_k(
    x: ArrayLike,
    k: SupportsIndex,
    *,
    key: KeyLike | None = None,
    largest: bool = True,
    out: tuple[Any, ...] | None = None,
    stream: StreamLike | None = None,
    device: DeviceLike | None = None,
) -> tuple[Result, Result]:
    """Finds the `k` largest or smallest items. NaN counts as the largest.

    Parameters
    ----------
    x : array_like
        The items, taken flat.
    k : int
        How many to find.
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
        Their flat int64 indices.

    Raises
    ------
    ValueError
        If `k` is negative, or more than the number of items.

    Examples
    --------
    >>> sw.top_k([3, 1, 4, 1, 5], 2)
    (array([5, 4]), array([4, 2]))
    """
    call = begin(stream, device)
    items = call.input(x, "x")
    k, largest = operator.index(k), as_flag("largest", largest)
    if not 0 <= k <= items.size:
        raise ValueError(f"top_k: argument 'k': expected 0 to {items.size}, got {k}")
    made, targets = outputs_of(call, out, (k,), [(plain(items.dtype), items), (COUNT, items)])
    call.run("top_k", items, k, *targets, bound_key(items.dtype, key)[0], largest)
    return call.result(made) if out is None else out
