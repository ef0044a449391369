"""histogram and top_k, whose chunks' small results combine in a tree."""

from __future__ import annotations

import operator
from functools import partial
from typing import Any, NamedTuple, SupportsIndex

import dask.array as da
import numpy as np

from swath._algorithms import histograms, order_statistics
from swath._algorithms.basic import transform
from swath._algorithms.ordering import KeyLike, bound_key
from swath._algorithms.sizing import COUNT
from swath._array.array import asarray
from swath._core import begin
from swath._operators.kinds import add, maximum, minimum
from swath._types.dtypes import as_dtype, plain
from swath._types.flags import as_flag
from swath._types.hints import ArrayLike

from ._chunks import joined, stored
from ._folds import total
from ._graph import Graph, pinned, tree
from ._inputs import flat_inputs, is_deferred, stand_in


def _extremes(*parts: Any) -> Any:
    """The least and the greatest item, or neither."""
    return joined(total(*parts, op=op, running=plain(parts[0].dtype)) for op in (minimum, maximum))


def _count(chunk: Any, extremes: Any, *, bins: Any, ends: Any) -> tuple[Any, ...]:
    if extremes is not None and extremes.size:
        ends = tuple(asarray(extremes))
    return tuple(map(stored, histograms.histogram(chunk, bins, ends)))


def _add_counts(*parts: tuple[Any, Any]) -> tuple[Any, Any]:
    counts, edges = parts[0]
    for more, _ in parts[1:]:
        counts = transform(add, counts, more)
    return stored(counts), edges


def histogram(
    x: da.Array, bins: ArrayLike = 10, range: ArrayLike | None = None
) -> tuple[da.Array, da.Array]:
    """Counts the samples in each bin, as `swath.histogram` does.

    Parameters
    ----------
    x : dask.array.Array
        The samples, taken flat.
    bins : int or array_like, default 10
        The number of even bins, or the edges, which may be a Dask array.
    range : pair of numbers or Dask arrays, optional
        The ends of even bins; by default the least and the greatest sample, which reads `x` twice.

    Returns
    -------
    counts, edges : dask.array.Array
        Each in one chunk.

    Examples
    --------
    >>> x = da.from_array(np.array([3, 1, 4, 1, 5]), chunks=2)
    >>> da.compute(*swd.histogram(x, 2, (0, 6)))
    (array([2, 3]), array([0., 3., 6.]))
    """
    (x,) = flat_inputs(x=x)
    if isinstance(bins, da.Array) and not bins.ndim:
        raise TypeError("histogram: argument 'bins': a count must be known, and not a Dask array")
    graph, extremes = Graph("histogram", x), None
    if (length := histograms.bin_count(bins)) is None:
        model = asarray(stand_in(bins))
        length, edge_type = model.size - 1, plain(model.dtype)
        bins = bins if is_deferred(bins) else model.get()
    else:
        edge_type = histograms.even_bins(begin(None, None), as_dtype(x.dtype), stand_in(range))[2]
        if range is None:
            find = partial(graph.add, _extremes)
            extremes = tree(find, list(map(find, graph.chunks[0])))
    count = graph.step(_count, bins=bins, ends=range)
    both = tree(partial(graph.add, _add_counts), [count(c, extremes) for c in graph.chunks[0]])
    counts, edges = (graph.add(operator.getitem, both, place) for place in (0, 1))
    return graph.array([counts], COUNT, [length]), graph.array([edges], edge_type, [length + 1])


class _Best(NamedTuple):
    """The best of `among` neighbouring items, with indices from the first of those."""

    items: Any
    indices: Any
    among: int


def _best_of_chunk(chunk: Any, *, k: int, **options: Any) -> _Best:
    items, indices = order_statistics.top_k(chunk, min(k, chunk.size), **options)
    return _Best(stored(items), stored(indices), chunk.size)


def _best_of_best(*parts: _Best, k: int, **options: Any) -> _Best:
    starts = np.cumsum([0, *(part.among for part in parts)])
    indices = joined(
        transform(add, p.indices, start) for p, start in zip(parts, starts, strict=False)
    )
    best = _best_of_chunk(joined(part.items for part in parts), k=k, **options)
    return _Best(best.items, stored(asarray(indices)[best.indices]), int(starts[-1]))


def _check_k(k: int, size: float) -> None:
    if k < 0 or k > size:
        raise ValueError(f"top_k: argument 'k': expected 0 to {size}, got {k}")


def _column(best: _Best, name: str, k: int) -> Any:
    _check_k(k, best.among)
    return getattr(best, name)


def top_k(
    x: da.Array, k: SupportsIndex, *, key: KeyLike | None = None, largest: bool = True
) -> tuple[da.Array, da.Array]:
    """Finds the `k` largest or smallest items, as `swath.top_k` does.

    Parameters
    ----------
    x : dask.array.Array
        The items, taken flat.
    k : int
        How many to find.
    key : str, list of str or operator, optional
        Compares the items by these fields, or by what this function returns for them.
    largest : bool, default True
        Finds the largest, and otherwise the smallest.

    Returns
    -------
    items, indices : dask.array.Array
        The best first, and their flat int64 indices, each in one chunk.

    Examples
    --------
    >>> x = da.from_array(np.array([3, 1, 4, 1, 5]), chunks=2)
    >>> da.compute(*swd.top_k(x, 2))
    (array([5, 4]), array([4, 2]))
    """
    (x,) = flat_inputs(x=x)
    _check_k(k := operator.index(k), x.size)
    key, largest = pinned(key, bound_key(as_dtype(x.dtype), key)[0]), as_flag("largest", largest)
    graph, options = Graph("top_k", x), {"k": k, "key": key, "largest": largest}
    of_chunk = graph.step(_best_of_chunk, **options)
    best = tree(graph.step(_best_of_best, **options), list(map(of_chunk, graph.chunks[0])))
    items, indices = (graph.add(_column, best, name, k) for name in ("items", "indices"))
    return graph.array([items], plain(x.dtype), [k]), graph.array([indices], COUNT, [k])
