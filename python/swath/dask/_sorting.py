"""sort and group_by: each chunk alone, a shuffle by ranges of keys, and each range again."""

from __future__ import annotations

import operator
from typing import Any, SupportsIndex

import dask.array as da

from swath._algorithms import grouping, sorting
from swath._algorithms.ordering import Descending, FieldNames, KeyLike, ordering
from swath._array.array import asarray
from swath._operators.kinds import OperatorLike
from swath._types.dtypes import DType, as_dtype, plain
from swath._types.hints import ArrayLike, DTypeLike

from ._chunks import stored
from ._folds import bind_fold, folds_apart
from ._graph import Graph, pinned
from ._inputs import flat_inputs
from ._shuffle import Run, shuffle


def _part_count(chunks: SupportsIndex | None, x: Any) -> int:
    count = x.npartitions if chunks is None else operator.index(chunks)
    if count < 1:
        raise ValueError(f"argument 'chunks': expected at least 1, got {count}")
    return count


def _columns(*chunks: Any) -> Run:
    return chunks


def _sort(columns: Run, **order: Any) -> Run:
    return (stored(sorting.sort(columns[0], **order)),)


def sort(
    x: da.Array,
    *,
    key: KeyLike | None = None,
    order: FieldNames | None = None,
    less: OperatorLike | None = None,
    descending: Descending = False,
    chunks: SupportsIndex | None = None,
) -> da.Array:
    """Sorts the items stably, as `swath.sort` does.

    Parameters
    ----------
    x : dask.array.Array
        The items, taken flat.
    key : str, list of str or operator, optional
        Compares the items by these fields, or by what this function returns for them.
    order : str or list of str, optional
        Compares records by these fields first, and then by the others. Not with `key`.
    less : operator, optional
        A strict order ``less(a, b)`` of the items, or of their keys. It is slower than `key`.
    descending : bool or list of bool, default False
        Reverses the order, but not that of ties. A list has one for each field of the key.
    chunks : int, optional
        The number of chunks in the result; by default as many as the input has.

    Returns
    -------
    dask.array.Array
        The items in order, in chunks of similar but unknown lengths.

    Examples
    --------
    >>> x = da.from_array(np.array([3, 1, 4, 1, 5]), chunks=2)
    >>> swd.sort(x).compute()
    array([1, 1, 3, 4, 5])
    """
    (x,) = flat_inputs(x=x)
    options: dict[str, Any] = {"key": key, "order": order, "less": less, "descending": descending}
    bound, graph = ordering(as_dtype(x.dtype), **options), Graph("sort", x)
    options.update(key=pinned(key, bound["key"]), less=pinned(less, bound["less"]))
    arrange = graph.step(_sort, **options)
    runs = [arrange(graph.add(_columns, chunk)) for chunk in graph.chunks[0]]
    ranges = shuffle(graph, runs, _part_count(chunks, x), splits_ties=True, **options)
    return graph.array([graph.add(operator.getitem, arrange(r), 0) for r in ranges], plain(x.dtype))


def _sort_by_key(columns: Run) -> Run:
    return tuple(map(stored, sorting.sort_by_key(columns[0], columns[1])))


def _group(columns: Run, *, op: Any, running: DType, result: DType, init: Any = None) -> Run:
    keys, folds = grouping.group_by(columns[0], columns[1], op, init, dtype=running)
    return stored(keys), stored(asarray(folds).astype(result, copy=False))


def group_by(
    keys: da.Array,
    values: da.Array,
    op: OperatorLike,
    init: ArrayLike | None = None,
    *,
    dtype: DTypeLike | None = None,
    chunks: SupportsIndex | None = None,
) -> tuple[da.Array, da.Array]:
    """Folds the values of each distinct key, in order, as `swath.group_by` does.

    Parameters
    ----------
    keys, values : dask.array.Array
        Of one length, taken flat.
    op : operator
        Combines two values.
    init : scalar, tuple, Struct or Dask array, optional
        The first operand.
    dtype : dtype, optional
        The type of the accumulator and the result.
    chunks : int, optional
        The number of chunks in the result; by default as many as the input has.

    Returns
    -------
    keys, folds : dask.array.Array
        The distinct keys in sorted order, and their folds, in chunks of unknown lengths.

    Examples
    --------
    >>> x = da.from_array(np.array([3, 1, 4, 1, 5]), chunks=2)
    >>> da.compute(*swd.group_by(x % 2, x, sw.add))
    (array([0, 1]), array([ 4, 10]))
    """
    keys, values = flat_inputs(keys=keys, values=values)
    binding, op = bind_fold(values, op, init, dtype)
    graph = Graph("group_by", keys, values)
    if folds_apart(op, binding.running):
        start = graph.step(_group, op=op, running=binding.running, result=binding.running)
    else:
        start = graph.step(_sort_by_key)
    finish = graph.step(_group, op=op, init=init, running=binding.running, result=binding.result)
    runs = [start(graph.add(_columns, *pair)) for pair in zip(*graph.chunks, strict=True)]
    groups = list(map(finish, shuffle(graph, runs, _part_count(chunks, keys), splits_ties=False)))
    distinct, folds = ([graph.add(operator.getitem, g, place) for g in groups] for place in (0, 1))
    return graph.array(distinct, plain(keys.dtype)), graph.array(folds, binding.result)
