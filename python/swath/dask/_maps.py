"""transform and select, in which chunks do not meet."""

from __future__ import annotations

import uuid
from typing import Any

import dask.array as da
import numpy as np

from swath._algorithms import basic, compaction
from swath._interop.unwrapping import unwrapped
from swath._operators.bindings import binding_for, map_binding
from swath._operators.kinds import OperatorLike
from swath._operators.operands import without_numbers
from swath._types.dtypes import DType, as_dtype, plain
from swath._types.hints import ArrayLike, DTypeLike
from swath._types.numbers import WEAK_KINDS

from ._chunks import as_declared, exported, meta_like, stored
from ._graph import Graph, apply, frozen, pinned
from ._inputs import (
    UNLIKE_CUTS,
    as_dask,
    check_cuts,
    check_no_query_planning,
    flat_inputs,
    is_array,
    tidy,
)


def _paired_axes(arrays: list[Any]) -> list[tuple[int, list[int]]]:
    """Each axis of unknown chunks, counted from the last, with the arrays that are so cut."""
    paired = []
    for axis in range(-max(x.ndim for x in arrays), 0):
        along = [i for i, x in enumerate(arrays) if x.ndim >= -axis and x.shape[axis] != 1]
        check_cuts([arrays[i].chunks[axis] for i in along])
        if along and np.isnan(arrays[along[0]].shape[axis]):
            paired.append((axis, along))
    np.broadcast_shapes(*([1 if np.isnan(n) else n for n in x.shape] for x in arrays))
    return paired


def _transform(
    *chunks: Any,
    op: Any,
    declared: list[DType],
    paired: list[tuple[int, list[int]]],
    values: dict[int, Any],
    dtype: DType,
    meta: Any,
) -> Any:
    # A chunk that happens to have one item must not broadcast.
    if any(len({chunks[i].shape[axis] for i in along}) > 1 for axis, along in paired):
        raise ValueError(UNLIKE_CUTS)
    operands = list(map(as_declared, chunks, declared))
    for place, value in values.items():
        operands.insert(place, value)
    return exported(basic.transform(op, *operands, dtype=dtype), meta)


def transform(op: OperatorLike, *xs: ArrayLike, dtype: DTypeLike | None = None) -> da.Array:
    """Applies an operator to the items at each position, as `swath.transform` does.

    Parameters
    ----------
    op : operator
        Takes one item of each input.
    *xs : array_like
        The inputs, which broadcast together. At least one is a Dask array.
    dtype : dtype, optional
        The result's type; by default what `op` returns.

    Returns
    -------
    dask.array.Array
        The results, in the inputs' shape and chunks.

    Examples
    --------
    >>> x = da.from_array(np.array([3, 1, 4, 1, 5]), chunks=2)
    >>> swd.transform(lambda n: n * n, x).compute()
    array([ 9,  1, 16,  1, 25])
    """
    check_no_query_planning()
    if not any(isinstance(x, da.Array) for x in xs):
        raise TypeError("transform: expected the operator, then at least one Dask array")
    xs = tuple(tidy(as_dask(x, "xs")) if is_array(x) else unwrapped(x, "xs") for x in xs)
    arrays = [x for x in xs if isinstance(x, da.Array)]
    typed_op, types = without_numbers(op, xs, lambda x: as_dtype(x.dtype), lambda kind: kind)
    binding, bound = binding_for(map_binding, typed_op, types, dtype is None)
    result = binding.result if dtype is None else as_dtype(dtype)
    axes = range(max(x.ndim for x in arrays))
    meta = meta_like(arrays[0]._meta, result, len(axes))
    inputs = {"declared": [x.dtype for x in arrays], "paired": _paired_axes(arrays)}
    if len(types) < len(xs):  # The operator has captured the Python numbers.
        xs = tuple(x for x in xs if type(x) not in WEAK_KINDS)
    values = {place: x for place, x in enumerate(xs) if not isinstance(x, da.Array)}
    op = pinned(typed_op, bound)
    step = frozen(_transform, op=op, values=values, dtype=result, meta=meta, **inputs)
    indexed = [each for x in arrays for each in (x, tuple(axes[len(axes) - x.ndim :]))]
    name = f"transform-{uuid.uuid4().hex}"
    return da.blockwise(apply, tuple(axes), step, None, *indexed, name=name, meta=meta)


def _select(chunk: Any, mask: Any = None, *, pred: Any = None) -> Any:
    return stored(compaction.select(chunk, mask if pred is None else pred))


def select(x: da.Array, pred_or_mask: OperatorLike | ArrayLike) -> da.Array:
    """Keeps some of the items, in order, as `swath.select` does.

    Parameters
    ----------
    x : dask.array.Array
        The items, taken flat.
    pred_or_mask : operator or array_like
        Keeps the items that satisfy this predicate, or those where this mask is not zero.

    Returns
    -------
    dask.array.Array
        The items kept, in a chunk of unknown length for each chunk of `x`.

    Examples
    --------
    >>> x = da.from_array(np.array([3, 1, 4, 1, 5]), chunks=2)
    >>> swd.select(x, lambda n: n > 2).compute()
    array([3, 4, 5])
    """
    if hasattr(pred_or_mask, "shape") or is_array(pred_or_mask):
        graph = Graph("select", *flat_inputs(x=x, mask=as_dask(pred_or_mask, "mask")))
        keep = graph.step(_select)
    else:
        graph = Graph("select", *flat_inputs(x=x))
        bound = binding_for(map_binding, pred_or_mask, (as_dtype(x.dtype),), False)[1]
        keep = graph.step(_select, pred=pinned(pred_or_mask, bound))
    return graph.array(list(map(keep, *graph.chunks)), plain(x.dtype))
