"""Runs an algorithm whose results have a length that the data decide."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from swath import _core
from swath._core import Call
from swath._interop.adapter import OWN
from swath._lowering.lazy import Lowered, Node
from swath._lowering.sharing import memoized_per_traversal
from swath._operators.bindings import Bound, binding_for, map_binding
from swath._operators.kinds import CSource
from swath._types.dtypes import DType, Shape

COUNT = np.dtype(np.int64)
NOWHERE = Node(_core.ITER_DISCARD, None, ())

# Runs the algorithm into these outputs and this count.
Run = Callable[[tuple[Lowered, ...], Lowered], None]


def bound_test(op: Any, *operands: DType) -> Bound | None:
    return None if op is None else binding_for(map_binding, op, operands, False)[1]


def is_predicate(rule: Any) -> bool:
    return callable(rule) or isinstance(rule, CSource)


def bound_predicate(pred: Any, item: DType) -> Bound:
    if not is_predicate(pred):
        raise TypeError(
            f"argument 'pred': expected a function or sw.c_op, got {type(pred).__name__}"
        )
    return binding_for(map_binding, pred, (item,), False)[1]


@memoized_per_traversal
def _updates(described: tuple[Any, ...]) -> bool:
    """Whether any operator in these sequences and bound operators changes a captured array."""
    for part in described:
        if isinstance(part, _core.Operator) and part.updates:
            return True
        if isinstance(part, tuple) and _updates(part):
            return True
    return False


def given_outputs(out: Any, count: int) -> Sequence[Any]:
    outs = (out,) if count == 1 else out
    if not isinstance(outs, tuple | list) or len(outs) != count:
        raise TypeError(f"argument 'out': expected a tuple of {count} outputs")
    return outs


def outputs_of(
    call: Call, out: Any, shape: Shape, results: Sequence[tuple[DType, Lowered]]
) -> tuple[Any, tuple[Lowered, ...]]:
    """`out` or new results, and what fills them. `results` has each one's dtype and its input."""
    if out is None:
        made, targets = zip(*[call.empty(shape, *result) for result in results], strict=True)
        return made, targets
    outs = given_outputs(out, len(results))
    return out, tuple([call.output(each, results[i][0]) for i, each in enumerate(outs)])


def counted(call: Call, run: Run, outputs: tuple[Lowered, ...], partitions: int) -> Any:
    counts, target = call.empty((partitions,) if partitions > 1 else (), COUNT)
    run(outputs, target)
    return counts


def _head(filled: Lowered, count: int) -> Lowered:
    """The first items of a new array, or of a zip of such."""
    if isinstance(filled, Node):
        return filled._replace(shape=(count,), parts=tuple(_head(p, count) for p in filled.parts))
    return _core.view_at(
        filled, OWN, filled.address, (count,), None, filled.dtype, filled.device, False, 0
    )


def _first_items(call: Call, output: Lowered, dtype: DType, like: Lowered, count: int) -> Any:
    """A new result from the start of one that was filled through `output`."""
    result, target = call.empty((count,), dtype, like)
    call.run("copy", _head(output, count), target)
    return result


def compact(
    call: Call,
    run: Run,
    results: Sequence[tuple[DType, Lowered]],
    out: Any,
    used: tuple[Any, ...],
    partitions: int = 1,
    most: Callable[[], int] | None = None,
    once: bool = False,
) -> Any:
    """`results` has each output's dtype and its input. `used` has all inputs and operators.

    `most` gives a bound on a result's length, where that is not its input's. `once` says that the
    algorithm takes too long to be run twice.
    """
    if out is not None:
        return call.deliver(counted(call, run, outputs_of(call, out, (), results)[1], partitions))

    # Counting first needs no spare memory, but would repeat an operator's updates.
    once = once or _updates(used)
    spare = tuple(
        call.empty((most() if most else like.size,), dtype, like)[1] if once else NOWHERE
        for dtype, like in results
    )
    counts = call.download(counted(call, run, spare, partitions)) * (len(results) // partitions)
    if once:
        made = [_first_items(call, spare[i], *results[i], counts[i]) for i in range(len(results))]
    else:
        pairs = [call.empty((counts[i],), *results[i]) for i in range(len(results))]
        run(tuple(output for _, output in pairs), NOWHERE)
        made = [result for result, _ in pairs]
    return call.result(made[0] if len(made) == 1 else tuple(made))
