"""The functions that make lazy sequences. Each nests in any other, as an input or an output."""

import math
import operator
from dataclasses import replace
from typing import Any

import numpy as np

from swath import _core
from swath._interop.memory import layout_of
from swath._lowering.inputs import any_view
from swath._operators.kinds import c_op
from swath._operators.operands import without_numbers
from swath._types.dtypes import as_dtype, native
from swath._types.flags import as_flag

from .base import LazySequence
from .kinds import Arange, Discard, Map, MapOutput, Shuffled, Stored, Take, Zip, common_shape


def _as_lazy(x: Any, argument: str) -> LazySequence:
    return x if isinstance(x, LazySequence) else _stored(x, argument)


def _stored(x: Any, argument: str) -> Stored:
    view = any_view(x, argument)
    return Stored(view, None if view.owner is x or _core.view(x) else type(x).__name__)


def _as_parts(xs: tuple[Any, ...]) -> tuple[LazySequence, ...]:
    """A Python number is a value for any device, and not an array on the CPU."""
    return tuple(_as_lazy(np.asarray(x)[()] if np.isscalar(x) else x, "xs") for x in xs)


def checked_count(count: Any) -> int:
    if not 0 <= operator.index(count) < 2**63:
        raise ValueError(f"argument 'count': expected 0 to 2**63 - 1, got {count}")
    return operator.index(count)


_FLOAT_RANGE = "T at(int64_t i, T first, T gap) { return %s(first + (%s)i * gap); }"


def arange(start: Any, stop: Any = None, step: Any = 1, *, dtype: Any = None) -> LazySequence:
    """The numbers that np.arange gives, int64 or float64 by default."""
    start, stop = (0, start) if stop is None else (start, stop)
    if step == 0:
        raise ValueError("arange: the step is 0")
    whole = all(isinstance(number, int | np.integer) for number in (start, stop, step))
    kind: Any = np.dtype(int if whole else float) if dtype is None else as_dtype(dtype)
    if kind.kind in "iu" and whole:
        start, stop, step = int(start), int(stop), int(step)
        count = checked_count(max(0, -((start - stop) // step)))
        limits = np.iinfo(kind)
        if count and not all(
            limits.min <= n <= limits.max for n in (start, start + step * (count - 1))
        ):
            raise ValueError(f"arange: the numbers from {start} to {stop} do not all fit {kind}")
        return Arange(native(kind), start, step, (count,))
    if kind.kind != "f":
        raise TypeError(f"arange: cannot count in {kind} from {start!r} to {stop!r} by {step!r}")
    first = kind.type(start)
    gap = kind.type(start + step) - first if kind.itemsize > 2 else kind.type(step)
    is_half, real = kind.itemsize == 2, "double" if kind.itemsize == 8 else "float"
    op = c_op(_FLOAT_RANGE % ("sw_round_float16" if is_half else "", real), first, gap)
    return map(op, arange(max(0, math.ceil((stop - start) / step))))


def repeat(value: Any, count: int) -> LazySequence:
    """`value`, `count` times. It is a number, a tuple, a struct, or an array of one item."""
    if isinstance(value, tuple):
        return zip(*(repeat(field, count) for field in value))
    (part,) = _as_parts((value,))
    if part.size != 1:
        raise ValueError(f"repeat: expected one value, got {part.size}")
    if isinstance(part, Stored) and part.view.device == _core.CPU:
        part = Stored(_core.value(layout_of(part.view).copy()))
    shape = (checked_count(count),)
    return part.cut(lambda layout: np.broadcast_to(layout.reshape(()), shape), shape)


def shuffled(count: int, seed: int = 0) -> LazySequence:
    """The numbers below `count`, in an order that `count` and `seed` decide on every device."""
    count = checked_count(count)
    return Shuffled(np.dtype(np.int64), 0, 1, (count,), limit=count, seed=operator.index(seed))


def map(op: Any, *xs: Any) -> LazySequence:
    """`op(*items)` for the items of `xs`, which broadcast together."""
    op, parts = without_numbers(op, xs, lambda x: _as_lazy(x, "xs"), lambda p: p.item_type())
    mapped = Map(op, parts, common_shape(parts))
    mapped.item_type()  # So that a faulty operator is reported where it is given.
    return mapped


def zip(*xs: Any, **named: Any) -> LazySequence:
    """Records of the sequences' items, with fields f0, f1, ... and then the given names."""
    names = (*(f"f{i}" for i in range(len(xs))), *named)
    if len(set(names)) < len(names):
        raise ValueError(f"zip: two fields have one name, among {names}")
    return Zip(_as_parts((*xs, *named.values())), names if named else None)


def as_columns(x: Any) -> Any:
    """A tuple of sequences as their zip, and anything else as it is."""
    if not (isinstance(x, tuple) and _is_column(x)):
        return x
    return Zip(_as_parts(tuple(as_columns(part) for part in x)), getattr(x, "_fields", None))


def _is_column(x: Any) -> bool:
    if isinstance(x, tuple):
        return bool(x) and all(_is_column(part) for part in x)
    return isinstance(x, list | range) or len(getattr(x, "shape", ())) > 0


def take(x: Any, indices: Any, *, distinct: bool = False) -> LazySequence:
    """`x[indices]`, with `x` taken flat.

    As an output it scatters, and of the items for one index the last stays. `distinct` promises
    that no item of `x` is named twice, which saves the time and scratch for that.
    """
    flags = _core.DISTINCT if as_flag("distinct", distinct) else 0
    taken = Take(_as_lazy(x, "x"), _as_lazy(indices, "indices"), flags)
    if (kind := taken.indices.item_type()).kind not in "iu":
        raise TypeError(
            f"take: the indices must be integers, got {kind}. For a mask, use sw.select."
        )
    return taken


def reverse(x: Any) -> LazySequence:
    """The items of `x` from last to first: every axis is flipped."""
    forward = _as_lazy(x, "x")
    flipped: LazySequence = (
        forward[(slice(None, None, -1),) * forward.ndim] if forward.shape else forward
    )
    return flipped


def streaming(x: Any) -> LazySequence:
    """An array, with a hint that it is read once and should not push other data out of caches."""
    if isinstance(x, LazySequence):
        raise TypeError("streaming: expected an array. Give the hint to the arrays inside instead.")
    stored = _stored(x, "x")
    return replace(stored, view=stored.view.flagged(_core.STREAMING))


def discard() -> LazySequence:
    """An output that takes any number of items. What only it would get is never computed."""
    return Discard()


def map_output(op: Any, out: Any) -> LazySequence:
    """An output that stores `op(item)` in `out`."""
    return MapOutput(op, _as_lazy(out, "out"))
