"""The algorithms that keep some items, or work on runs of equal keys.

Without `out=`, a result has exactly the right size, which takes one wait for the device. With
`out=`, which is a tuple where there are several results, nothing waits: the call returns the full
count, on the device, and fills no more than `out` holds.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _core
from ._core import Call, begin
from ._dtypes import DType, plain
from ._folds import prepare_fold
from ._lazy import COUNTING, DISCARD, TAKE, Lowered, Node
from ._operators import Bound, CSource
from ._plans import map_plan, plan_for
from ._results import new_result

_COUNT = np.dtype(np.int64)
_DISCARD = Node(DISCARD, None, ())

# Runs the algorithm into these outputs and this count.
Run = Callable[[tuple[Lowered, ...], Lowered], None]


def _test(op: Any, *operands: DType) -> Bound | None:
    return None if op is None else plan_for(map_plan, op, operands, False)[1]


def _updates(described: Any) -> bool:
    """Whether any operator in these sequences and bound operators changes a captured array."""
    if isinstance(described, _core.Operator):
        return described.updates
    return isinstance(described, tuple) and any(map(_updates, described))


def _counted(call: Call, run: Run, outputs: tuple[Lowered, ...], ways: int) -> Any:
    counts, target = call.empty((ways,) if ways > 1 else (), _COUNT)
    run(outputs, target)
    return counts


def _first_items(call: Call, output: Lowered, dtype: DType, like: Lowered, count: int) -> Any:
    """A new result from the start of one that was filled through `output`."""
    result, target = new_result(call, (count,), dtype, like)
    positions = Node(COUNTING, _COUNT, (count,), counter=(0, (1,), 0, 0))
    call.run(_core.COPY, Node(TAKE, dtype, (count,), (positions, output)), target)
    return result


def _compact(
    call: Call,
    run: Run,
    results: Sequence[tuple[DType, Lowered]],
    out: Any,
    used: tuple[Any, ...],
    ways: int = 1,
) -> Any:
    """`results` has each output's dtype and its input. `used` has all inputs and operators."""
    if out is not None:
        outs = (out,) if len(results) == 1 else out
        if not isinstance(outs, tuple | list) or len(outs) != len(results):
            raise TypeError(f"argument 'out': expected a tuple of {len(results)} outputs")
        outputs = (call.output(each, results[i][0]) for i, each in enumerate(outs))
        return _counted_scalar(_counted(call, run, tuple(outputs), ways))

    # Counting first needs no spare memory, but would repeat an operator's updates.
    once = _updates(used)
    spare = tuple(
        new_result(call, (like.size,), dtype, like)[1] if once else _DISCARD
        for dtype, like in results
    )
    counts = call.download(_counted(call, run, spare, ways)) * (len(results) // ways)
    if once:
        made = [_first_items(call, spare[i], *results[i], counts[i]) for i in range(len(results))]
    else:
        pairs = [new_result(call, (counts[i],), *results[i]) for i in range(len(results))]
        run(tuple(output for _, output in pairs), _DISCARD)
        made = [result for result, _ in pairs]
    return call.result(made[0] if len(made) == 1 else tuple(made))


def _counted_scalar(counts: Any) -> Any:
    return counts[()] if isinstance(counts, np.ndarray) else counts


def count(x: Any, pred: Any, *, out: Any = None, stream: Any = None, device: Any = None) -> Any:
    """How many items of `x` satisfy `pred`."""
    call = begin(stream, device)
    items = call.input(x, "x")
    test = _test(pred, items.dtype)
    result, target = call.empty((), _COUNT) if out is None else (out, call.output(out, _COUNT))
    call.run(_core.COUNT, items, target, test)
    return call.result(result) if out is None else out


def select(
    x: Any, pred_or_mask: Any, *, out: Any = None, stream: Any = None, device: Any = None
) -> Any:
    """The items of `x`, in order, that satisfy a predicate or where a mask is not zero."""
    call = begin(stream, device)
    items = call.input(x, "x")
    is_predicate = callable(pred_or_mask) or isinstance(pred_or_mask, CSource)
    rule = _test(pred_or_mask, items.dtype) if is_predicate else call.input(pred_or_mask, "mask")
    algorithm = _core.SELECT if is_predicate else _core.SELECT_MASKED

    def run(outputs: tuple[Lowered, ...], counted: Lowered) -> None:
        call.run(algorithm, items, rule, outputs[0], counted)

    return _compact(call, run, [(plain(items.dtype), items)], out, (items, rule))


def partition(
    x: Any,
    pred: Any,
    pred2: Any = None,
    *,
    out: Any = None,
    stream: Any = None,
    device: Any = None,
) -> Any:
    """The items that satisfy `pred`; those of the others that satisfy `pred2`, if given; the rest.

    Each part keeps the input's order. With `out=`, the result has a count for each part.
    """
    call = begin(stream, device)
    items = call.input(x, "x")
    tests = _test(pred, items.dtype), _test(pred2, items.dtype)
    ways = 2 if pred2 is None else 3

    def run(outputs: tuple[Lowered, ...], counted: Lowered) -> None:
        call.run(_core.PARTITION, items, outputs, counted, *tests)

    return _compact(call, run, [(plain(items.dtype), items)] * ways, out, (items, tests), ways)


def unique_by_key(
    keys: Any,
    values: Any = None,
    *,
    equal: Any = None,
    out: Any = None,
    stream: Any = None,
    device: Any = None,
) -> Any:
    """The first key of each run, or that and its value.

    A run goes on while `equal(previous, current)` holds, by default `==` field by field.
    """
    call = begin(stream, device)
    inputs = [call.input(keys, "keys")]
    if values is not None:
        inputs.append(call.input(values, "values"))
    test = _test(equal, inputs[0].dtype, inputs[0].dtype)

    def run(outputs: tuple[Lowered, ...], counted: Lowered) -> None:
        call.run(_core.UNIQUE_BY_KEY, *[*inputs, None][:2], *[*outputs, None][:2], counted, test)

    results = [(plain(each.dtype), each) for each in inputs]
    return _compact(call, run, results, out, (*inputs, test))


def run_lengths(
    x: Any, *, equal: Any = None, out: Any = None, stream: Any = None, device: Any = None
) -> Any:
    """The first item of each run, and the run's length."""
    call = begin(stream, device)
    items = call.input(x, "x")
    test = _test(equal, items.dtype, items.dtype)

    def run(outputs: tuple[Lowered, ...], counted: Lowered) -> None:
        call.run(_core.RUN_LENGTHS, items, *outputs, counted, test)

    return _compact(call, run, [(plain(items.dtype), items), (_COUNT, items)], out, (items, test))


def run_ids(
    x: Any, *, equal: Any = None, out: Any = None, stream: Any = None, device: Any = None
) -> Any:
    """For each item, the number of its run, from 0."""
    call = begin(stream, device)
    items = call.input(x, "x")
    test = _test(equal, items.dtype, items.dtype)
    shape = (items.size,)
    result, target = call.empty(shape, _COUNT) if out is None else (out, call.output(out, _COUNT))
    call.run(_core.RUN_IDS, items, target, test)
    return call.result(result) if out is None else out


def reduce_by_key(
    keys: Any,
    values: Any,
    op: Any,
    *,
    equal: Any = None,
    dtype: Any = None,
    out: Any = None,
    stream: Any = None,
    device: Any = None,
) -> Any:
    """The first key of each run, and the fold of the run's values."""
    call = begin(stream, device)
    runs, items = call.input(keys, "keys"), call.input(values, "values")
    test = _test(equal, runs.dtype, runs.dtype)
    plan, bound, _ = prepare_fold(call, items.dtype, op, None, dtype)

    def run(outputs: tuple[Lowered, ...], counted: Lowered) -> None:
        call.run(_core.REDUCE_BY_KEY, runs, items, *outputs, counted, bound, test, plan.accumulator)

    results = [(plain(runs.dtype), runs), (plan.result if out is None else plan.running, items)]
    return _compact(call, run, results, out, (runs, items, bound, test))


def scan_by_key(
    keys: Any,
    values: Any,
    op: Any,
    init: Any = None,
    *,
    exclusive: bool = False,
    equal: Any = None,
    dtype: Any = None,
    out: Any = None,
    stream: Any = None,
    device: Any = None,
) -> Any:
    """A scan of `values` that starts again, from `init`, with each run of keys."""
    call = begin(stream, device)
    runs, items = call.input(keys, "keys"), call.input(values, "values")
    test = _test(equal, runs.dtype, runs.dtype)
    plan, bound, start = prepare_fold(call, items.dtype, op, init, dtype)
    if out is None:
        result, target = new_result(call, (items.size,), plan.result, items)
    else:
        target = call.output(out, plan.running)
    call.run(
        _core.SCAN_BY_KEY, runs, items, target, bound, test, start, plan.accumulator, exclusive
    )
    return call.result(result) if out is None else out
