"""Runs an algorithm whose results have a length that the data decide."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from swath import _core
from swath._core import Call, Operator
from swath._interop.export import Exportable
from swath._lowering.lazy import Lowered, Node, elements_of
from swath._lowering.sharing import memoized_per_traversal
from swath._operators.bindings import Bound, binding_for, map_binding
from swath._operators.kinds import CSource
from swath._types.dtypes import DType, Shape

COUNT = np.dtype(np.int64)
UNKNOWN = -1  # As a capacity.
NOWHERE = Node(_core.ITER_DISCARD, None, ())

# Runs the algorithm into these outputs and this count.
Run = Callable[[tuple[Lowered, ...], Lowered], None]
# Each result's dtype, and the input that its items come from, if any.
Results = list[tuple[DType, Any]]


def is_predicate(rule: Any) -> bool:
    return callable(rule) or isinstance(rule, CSource)


def _of_field(pred: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda row: pred(row.v)


def bound_predicate(pred: Any, items: Lowered) -> Bound:
    """The core gives a predicate each row as a record, whose field a Python function gets."""
    if not is_predicate(pred):
        raise TypeError(
            f"argument 'pred': expected a function or sw.c_op, got {type(pred).__name__}"
        )
    item = items.dtype
    if type(items) is Node and (elements := elements_of(items)) is not None:
        shape = elements.shape[1:]
        if not 0 < item.itemsize * math.prod(shape) <= _core.MAX_TYPE_BYTES:
            raise TypeError(
                "argument 'x': a predicate needs rows of 1 byte to 64 KiB. Select by a mask."
            )
        item, pred = np.dtype([("v", item, shape)]), _of_field(pred) if callable(pred) else pred
    return binding_for(map_binding, pred, (item,), False)[1]


def updates(described: tuple[Any, ...]) -> bool:
    """Whether any operator in these sequences and bound operators changes a captured array."""
    for part in described:
        kind = type(part)
        if (
            (kind is Operator and part.updates)
            or (kind is tuple and updates(part))
            or (kind is Node and _node_updates(part))
        ):
            return True
    return False


_node_updates = memoized_per_traversal(updates)


def given_outputs(out: Any, count: int) -> Sequence[Any]:
    outs = (out,) if count == 1 else out
    if not isinstance(outs, tuple | list) or len(outs) != count:
        raise TypeError(f"argument 'out': expected a tuple of {count} outputs")
    return outs


def outputs_of(
    call: Call, out: Any, shape: Shape, results: Results
) -> tuple[Any, tuple[Lowered, ...]]:
    """`out` or new results, and what fills them. `results` has each one's dtype and its input."""
    if out is None:
        made: tuple[Any, ...] = ()
        targets: tuple[Lowered, ...] = ()
        for dtype, like in results:
            array, target = call.empty(shape, dtype, like)
            made += (array,)
            targets += (target,)
        return made, targets
    outs = given_outputs(out, len(results))
    return out, tuple([call.output(each, results[i][0]) for i, each in enumerate(outs)])


def _first_items(result: Any, length: int) -> Any:
    """A view of the start of a new array, or of each column of a zip."""
    if isinstance(result, tuple):
        return tuple.__new__(type(result), [_first_items(column, length) for column in result])
    return result._first_items(length) if isinstance(result, Exportable) else result[:length]


def compact(
    call: Call,
    run: Run,
    results: Results,
    out: Any,
    used: tuple[Any, ...],
    partitions: int = 1,
    capacity: int | None = None,
) -> Any:
    """The counts of what `run` stores in `out`; or without `out`, new results of their lengths.

    `results` has each output's dtype and its input. `used` has all inputs and operators.
    `capacity` bounds a result's length, and is by default the length of the first input.
    """
    if out is not None:
        outputs = outputs_of(call, out, (), results)[1]
        counts, target = call.empty((partitions,) if partitions > 1 else (), COUNT)
        run(outputs, target)
        return call.deliver(counts)

    fitted = call.fit(
        run,
        lambda index, length: call.empty((length,), *results[index]),
        NOWHERE,
        len(results),
        results[0][1].size if capacity is None else capacity,
        partitions > 1,
        updates(used),
    )
    made = [_first_items(array, length) if cuts else array for array, length, cuts in fitted]
    return call.result(made[0] if len(made) == 1 else tuple(made))
