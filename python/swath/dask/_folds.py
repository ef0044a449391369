"""reduce and scan. A chunk's total is an array of one item, or of none if the chunk is empty."""

from __future__ import annotations

import functools
from typing import Any

import dask.array as da
import numpy as np

from swath import _core
from swath._algorithms import basic as local
from swath._algorithms.folding import prepare_fold
from swath._array.array import asarray, empty
from swath._core import begin
from swath._lowering.lazy import Node
from swath._operators.bindings import Binding
from swath._operators.kinds import Grouped, OperatorLike, add, builtin_for, multiply, ungrouped
from swath._types.dtypes import DType, as_dtype, has_kind
from swath._types.flags import as_flag
from swath._types.hints import ArrayLike, DTypeLike

from ._chunks import joined, stored
from ._graph import Graph, pinned, tree
from ._inputs import flat_inputs, stand_in


def bind_fold(x: Any, op: Any, init: Any, dtype: Any) -> tuple[Binding, Any]:
    """The binding and the pinned operator.

    Between chunks, values have the binding's `running` type, so that they are rounded once.
    """
    items = Node(_core.ITER_VALUE, as_dtype(x.dtype), ())
    binding, bound, _ = prepare_fold(begin(None, None), items, op, stand_in(init), dtype)
    return binding, pinned(op, bound)


def folds_apart(op: Any, running: DType) -> bool:
    """Whether chunks may be folded each on its own, given the pinned operator.

    Otherwise each must start from the fold before it: a check covers only the items of one call,
    and a chunk's own product could overflow.
    """
    builtin = builtin_for(ungrouped(op))
    if builtin is multiply and has_kind(running, "fc"):
        return False
    return not op.is_sequential if type(op) is Grouped else builtin is not None


def _new(beside: Any, shape: Any, dtype: DType) -> Any:
    return empty(shape, dtype, device=asarray(beside).device)


def total(*parts: Any, op: Any, running: DType, reverse: bool = False) -> Any:
    items = asarray(parts[0] if len(parts) == 1 else joined(parts))
    result = _new(items, min(items.size, 1), running)
    if items.size:
        local.reduce(items[::-1] if reverse else items, op, dtype=running, out=result)
    return stored(result)


def _in_order(chunk: Any, *, reverse: bool) -> Any:
    return stored(asarray(chunk)[::-1]) if reverse else chunk


def _finish(totals: Any, *, op: Any, init: Any, running: DType, result: DType) -> Any:
    return stored(local.reduce(totals, op, init, dtype=running, out=_new(totals, (), result)))


def _carry(before: Any, items: Any, *, op: Any, init: Any, running: DType) -> Any:
    """The fold up to a chunk's end, from its items or its total. None before any item."""
    if not items.size:
        return before
    start = init if before is None else before
    return stored(local.reduce(items, op, start, dtype=running, out=_new(items, 1, running)))


def _finish_carry(carry: Any, chunk: Any, *, result: DType, **fold: Any) -> Any:
    if carry is None:
        return _finish(chunk, result=result, **fold)
    return stored(asarray(carry)[0, ...].astype(result))


def reduce(
    x: da.Array, op: OperatorLike, init: ArrayLike | None = None, *, dtype: DTypeLike | None = None
) -> da.Array:
    """Folds the items into one value, in order, as `swath.reduce` does.

    Parameters
    ----------
    x : dask.array.Array
        The items, taken flat.
    op : operator
        Combines two values.
    init : scalar, tuple, Struct or Dask array, optional
        The first operand.
    dtype : dtype, optional
        The type of the accumulator and the result.

    Returns
    -------
    dask.array.Array
        An array of no dimensions.

    Examples
    --------
    >>> x = da.from_array(np.array([3, 1, 4, 1, 5]), chunks=2)
    >>> int(swd.reduce(x, sw.add).compute())
    14
    """
    (x,) = flat_inputs(x=x)
    binding, op = bind_fold(x, op, init, dtype)
    graph = Graph("reduce", x)
    settings, chunks = {"op": op, "init": init, "running": binding.running}, graph.chunks[0]
    if folds_apart(op, binding.running):
        fold = graph.step(total, op=op, running=binding.running)
        finish = graph.step(_finish, result=binding.result, **settings)
        return graph.scalar(finish(tree(fold, list(map(fold, chunks)))), binding.result)
    carry = functools.reduce(graph.step(_carry, **settings), chunks, None)
    finish = graph.step(_finish_carry, result=binding.result, **settings)
    return graph.scalar(finish(carry, chunks[-1]), binding.result)


def _scan(before: Any, chunk: Any, *, op: Any, init: Any, result: DType, **options: Any) -> Any:
    start = init if before is None else before
    return stored(local.scan(chunk, op, start, out=_new(chunk, chunk.size, result), **options))


def scan(
    x: da.Array,
    op: OperatorLike,
    init: ArrayLike | None = None,
    *,
    exclusive: bool = False,
    reverse: bool = False,
    dtype: DTypeLike | None = None,
) -> da.Array:
    """Computes the running fold of the items, as `swath.scan` does.

    Parameters
    ----------
    x : dask.array.Array
        The items, taken flat.
    op : operator
        Combines two values.
    init : scalar, tuple, Struct or Dask array, optional
        The first operand.
    exclusive : bool, default False
        Leaves each item out of its own result.
    reverse : bool, default False
        Flips the items, scans them, and flips the result.
    dtype : dtype, optional
        The type of the accumulator and the result.

    Returns
    -------
    dask.array.Array
        The folds, in the chunks of `x` taken flat.

    Examples
    --------
    >>> x = da.from_array(np.array([3, 1, 4, 1, 5]), chunks=2)
    >>> swd.scan(x, sw.add).compute()
    array([ 3,  4,  8,  9, 14])
    """
    (x,) = flat_inputs(x=x)
    binding, op = bind_fold(x, op, init, dtype)
    exclusive, reverse = as_flag("exclusive", exclusive), as_flag("reverse", reverse)
    graph = Graph("scan", x)
    running = binding.running
    if builtin_for(op) is add and running.kind in "fc":
        running = np.promote_types(running, np.float64)  # As within a call, so sums do not fall.
    if folds_apart(op, running):
        fold = graph.step(total, op=op, running=running, reverse=reverse)
    else:
        fold = graph.step(_in_order, reverse=reverse)
    carry = graph.step(_carry, op=op, init=init, running=running)
    options = {"exclusive": exclusive, "reverse": reverse, "dtype": running}
    scan_chunk = graph.step(_scan, op=op, init=init, result=binding.result, **options)
    direction, before, parts = -1 if reverse else 1, None, []
    # A chain of carries lets each chunk go as soon as those before it have been read.
    for chunk in graph.chunks[0][::direction]:
        parts.append(scan_chunk(before, chunk))
        before = carry(before, fold(chunk))
    return graph.array(parts[::direction], binding.result, x.chunks[0])
