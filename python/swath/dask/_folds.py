"""reduce and scan. A chunk's total is an array of one item, or of none if the chunk is empty."""

from typing import Any

from .. import _algorithms as local
from .._array import asarray, empty
from .._core import begin
from .._dtypes import DType, as_dtype
from .._flags import as_flag
from .._folds import prepare_fold
from .._plans import Plan
from ._chunks import joined, stored
from ._graph import Graph, pinned, tree
from ._inputs import flat_inputs, stand_in


def plan_fold(x: Any, op: Any, init: Any, dtype: Any) -> tuple[Plan, Any]:
    """The plan and the pinned operator.

    Between chunks, values have the plan's `running` type, so that they are rounded once.
    """
    plan, bound, _ = prepare_fold(begin(None, None), as_dtype(x.dtype), op, stand_in(init), dtype)
    return plan, pinned(op, bound)


def _new(beside: Any, shape: Any, dtype: DType) -> Any:
    return empty(shape, dtype, device=asarray(beside).device)


def total(*parts: Any, op: Any, running: DType, reverse: bool = False) -> Any:
    items = asarray(parts[0] if len(parts) == 1 else joined(parts))
    result = _new(items, min(items.size, 1), running)
    if items.size:
        local.reduce(items[::-1] if reverse else items, op, dtype=running, out=result)
    return stored(result)


def _finish(totals: Any, *, op: Any, init: Any, running: DType, result: DType) -> Any:
    return stored(local.reduce(totals, op, init, dtype=running, out=_new(totals, (), result)))


def reduce(x: Any, op: Any, init: Any = None, *, dtype: Any = None) -> Any:
    """The fold of `init` and the items of `x`, in order, as a Dask array of no dimensions."""
    (x,) = flat_inputs(x=x)
    plan, op = plan_fold(x, op, init, dtype)
    graph = Graph("reduce", x)
    fold = graph.step(total, op=op, running=plan.running)
    finish = graph.step(_finish, op=op, init=init, running=plan.running, result=plan.result)
    return graph.scalar(finish(tree(fold, list(map(fold, graph.chunks[0])))), plan.result)


def _carry(before: Any, totals: Any, *, op: Any, init: Any, running: DType) -> Any:
    """The fold up to a chunk's end. It is None until there has been an item."""
    if not totals.size:
        return before
    start = init if before is None else before
    return stored(local.reduce(totals, op, start, dtype=running, out=_new(totals, 1, running)))


def _scan(before: Any, chunk: Any, *, op: Any, init: Any, result: DType, **options: Any) -> Any:
    start = init if before is None else before
    return stored(local.scan(chunk, op, start, out=_new(chunk, chunk.size, result), **options))


def scan(
    x: Any,
    op: Any,
    init: Any = None,
    *,
    exclusive: bool = False,
    reverse: bool = False,
    dtype: Any = None,
) -> Any:
    """The fold of `init` and the items up to each item of `x`, in the same chunks."""
    (x,) = flat_inputs(x=x)
    plan, op = plan_fold(x, op, init, dtype)
    exclusive, reverse = as_flag("exclusive", exclusive), as_flag("reverse", reverse)
    graph = Graph("scan", x)
    fold = graph.step(total, op=op, running=plan.running, reverse=reverse)
    carry = graph.step(_carry, op=op, init=init, running=plan.running)
    options = {"exclusive": exclusive, "reverse": reverse, "dtype": plan.running}
    scan_chunk = graph.step(_scan, op=op, init=init, result=plan.result, **options)
    direction, before, parts = -1 if reverse else 1, None, []
    # A chain of carries lets each chunk go as soon as those before it have been read.
    for chunk in graph.chunks[0][::direction]:
        parts.append(scan_chunk(before, chunk))
        before = carry(before, fold(chunk))
    return graph.array(parts[::direction], plan.result, x.chunks[0])
