"""The algorithms that keep some items, or work on runs of equal keys.

Without `out=`, a result has exactly the right size, which takes one wait for the device. With
`out=`, which is a tuple where there are several results, nothing waits: the call returns the full
count, on the device, and fills no more than `out` holds.
"""

from typing import Any

from swath import _core
from swath._core import begin
from swath._lowering.lazy import Lowered
from swath._sequences.constructors import as_columns
from swath._types.dtypes import plain
from swath._types.flags import as_flag

from .folding import prepare_fold
from .ordering import bound_relation
from .sizing import COUNT, bound_predicate, bound_test, compact, is_predicate


def count(x: Any, pred: Any, *, out: Any = None, stream: Any = None, device: Any = None) -> Any:
    """How many items of `x` satisfy `pred`."""
    call = begin(stream, device)
    items = call.input(x, "x")
    test = bound_predicate(pred, items.dtype)
    target = call.destination(out, (), COUNT)
    call.run(_core.COUNT, items, target, test)
    return call.finish()


def select(
    x: Any, pred_or_mask: Any, *, out: Any = None, stream: Any = None, device: Any = None
) -> Any:
    """The items of `x`, in order, that satisfy a predicate or where a mask is not zero."""
    call = begin(stream, device)
    items = call.input(x, "x")
    rule: Any
    if is_predicate(pred_or_mask):
        algorithm, rule = _core.SELECT, bound_predicate(pred_or_mask, items.dtype)
    else:
        algorithm, rule = _core.SELECT_MASKED, call.input(pred_or_mask, "mask")

    def run(outputs: tuple[Lowered, ...], counted: Lowered) -> None:
        call.run(algorithm, items, rule, outputs[0], counted)

    return compact(call, run, [(plain(items.dtype), items)], out, (items, rule))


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
    tests = bound_predicate(pred, items.dtype), bound_test(pred2, items.dtype)
    partitions = 2 if pred2 is None else 3

    def run(outputs: tuple[Lowered, ...], counted: Lowered) -> None:
        call.run(_core.PARTITION, items, outputs, counted, *tests)

    return compact(
        call, run, [(plain(items.dtype), items)] * partitions, out, (items, tests), partitions
    )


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
    inputs = [call.input(as_columns(keys), "keys")]
    if values is not None:
        inputs.append(call.input(as_columns(values), "values"))
    test = bound_relation("equal", inputs[0].dtype, equal)

    def run(outputs: tuple[Lowered, ...], counted: Lowered) -> None:
        call.run(_core.UNIQUE_BY_KEY, *[*inputs, None][:2], *[*outputs, None][:2], counted, test)

    results = [(plain(each.dtype), each) for each in inputs]
    return compact(call, run, results, out, (*inputs, test))


def run_lengths(
    x: Any, *, equal: Any = None, out: Any = None, stream: Any = None, device: Any = None
) -> Any:
    """The first item of each run, and the run's length."""
    call = begin(stream, device)
    items = call.input(as_columns(x), "x")
    test = bound_relation("equal", items.dtype, equal)

    def run(outputs: tuple[Lowered, ...], counted: Lowered) -> None:
        call.run(_core.RUN_LENGTHS, items, *outputs, counted, test)

    return compact(call, run, [(plain(items.dtype), items), (COUNT, items)], out, (items, test))


def run_ids(
    x: Any, *, equal: Any = None, out: Any = None, stream: Any = None, device: Any = None
) -> Any:
    """For each item, the number of its run, from 0."""
    call = begin(stream, device)
    items = call.input(as_columns(x), "x")
    test = bound_relation("equal", items.dtype, equal)
    shape = (items.size,)
    target = call.destination(out, shape, COUNT)
    call.run(_core.RUN_IDS, items, target, test)
    return call.finish()


def reduce_by_key(
    keys: Any,
    values: Any,
    op: Any,
    init: Any = None,
    *,
    equal: Any = None,
    dtype: Any = None,
    out: Any = None,
    stream: Any = None,
    device: Any = None,
) -> Any:
    """The first key of each run, and the fold of `init` and the run's values."""
    call = begin(stream, device)
    runs, items = call.input(as_columns(keys), "keys"), call.input(as_columns(values), "values")
    test = bound_relation("equal", runs.dtype, equal)
    binding, bound, start = prepare_fold(call, items, op, init, dtype)

    def run(outputs: tuple[Lowered, ...], counted: Lowered) -> None:
        call.run(
            _core.REDUCE_BY_KEY,
            runs,
            items,
            *outputs,
            counted,
            bound,
            test,
            start,
            binding.accumulator,
        )

    results = [
        (plain(runs.dtype), runs),
        (binding.result if out is None else binding.running, items),
    ]
    return compact(call, run, results, out, (runs, items, bound, test))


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
    call, exclusive = begin(stream, device), as_flag("exclusive", exclusive)
    runs, items = call.input(as_columns(keys), "keys"), call.input(as_columns(values), "values")
    test = bound_relation("equal", runs.dtype, equal)
    binding, bound, start = prepare_fold(call, items, op, init, dtype)
    target = call.destination(out, (items.size,), binding.result, items, binding.running)
    call.run(
        _core.SCAN_BY_KEY, runs, items, target, bound, test, start, binding.accumulator, exclusive
    )
    return call.finish()
