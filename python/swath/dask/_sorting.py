"""sort and group_by: each chunk alone, a shuffle by ranges of keys, and each range again."""

import operator
from typing import Any

from swath._algorithms import grouping, sorting
from swath._algorithms.ordering import Descending, ordering
from swath._array.array import asarray
from swath._types.dtypes import DType, as_dtype, plain

from ._chunks import stored
from ._folds import bind_fold, folds_apart
from ._graph import Graph, pinned
from ._inputs import flat_inputs
from ._shuffle import Run, shuffle


def _part_count(chunks: int | None, x: Any) -> int:
    count = x.npartitions if chunks is None else operator.index(chunks)
    if count < 1:
        raise ValueError(f"argument 'chunks': expected at least 1, got {count}")
    return count


def _columns(*chunks: Any) -> Run:
    return chunks


def _sort(columns: Run, **order: Any) -> Run:
    return (stored(sorting.sort(columns[0], **order)),)


def sort(
    x: Any,
    *,
    key: Any = None,
    order: Any = None,
    less: Any = None,
    descending: Descending = False,
    chunks: int | None = None,
) -> Any:
    """The items in a stable order, in so many `chunks` of like sizes; by default as many as `x`."""
    (x,) = flat_inputs(x=x)
    options = {"key": key, "order": order, "less": less, "descending": descending}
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
    keys: Any,
    values: Any,
    op: Any,
    init: Any = None,
    *,
    dtype: Any = None,
    chunks: int | None = None,
) -> tuple[Any, Any]:
    """The distinct keys in order, and for each the fold of `init` and its values as they came.

    Both come in so many `chunks`; by default as many as the input has.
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
