"""The lazy sequences. Each nests in any other, and serves as any argument that it suits."""

import math
import operator
from dataclasses import dataclass, replace
from typing import Any, Self
from weakref import WeakValueDictionary

import numpy as np
from numpy.lib.stride_tricks import as_strided

from swath import _core
from swath._core import Call, View
from swath._interop.memory import layout_of, with_layout
from swath._lowering import lazy
from swath._lowering.inputs import any_view
from swath._lowering.lazy import Cut, Lazy, Lowered, Node, Shape
from swath._lowering.sharing import once_a_walk
from swath._operators.kinds import c_op
from swath._operators.operands import without_numbers
from swath._operators.signatures import map_plan, plan_for
from swath._types.dtypes import DType, as_dtype, is_record, native, zip_dtype
from swath._types.flags import as_flag


@dataclass(eq=False, repr=False)
class Stored(Lazy):
    """An array, or one value, within a lazy sequence."""

    view: View
    made_from: str | None = None  # The class of what the array is a copy of.

    def __post_init__(self) -> None:
        self.shape = self.view.shape

    def item_type(self) -> DType:
        return self.view.dtype

    def read(self, call: Call, argument: str) -> Lowered:
        return call.input(self.view, argument)

    def write(self, call: Call, given: DType) -> Lowered:
        if self.made_from:
            raise TypeError(
                f"argument 'out': expected arrays, got a {self.made_from} among its parts, which "
                "would stay unchanged. Make it an array first."
            )
        return call.output(self.view, given)

    def cut(self, cut: Cut, shape: Shape) -> Lazy:
        if self.view.device == _core.ANY_DEVICE:
            return Repeat(self.view, shape)
        cut_view = with_layout(self.view, cut(layout_of(self.view)))
        return Stored(
            _core.streaming(cut_view) if self.view.is_streaming else cut_view, self.made_from
        )


@dataclass(eq=False, repr=False)
class Repeat(Lazy):
    value: View
    shape: Shape

    def item_type(self) -> DType:
        return self.value.dtype

    def read(self, call: Call, argument: str) -> Lowered:
        return Node(lazy.VALUE, self.value.dtype, self.shape, (self.value,))

    def cut(self, cut: Cut, shape: Shape) -> Lazy:
        return Repeat(self.value, shape)


@dataclass(eq=False, repr=False)
class Arange(Lazy):
    """start + step * position, where an item's position follows from `first` and `strides`."""

    integer: DType
    start: int
    step: int
    shape: Shape
    first: int = 0
    strides: Shape = (1,)

    def item_type(self) -> DType:
        return self.integer

    def _node(self, kind: int, limit: int = 0, seed: int = 0) -> Node:
        strides = tuple(wrapped(self.step * stride) for stride in self.strides)
        start = wrapped(self.start + self.step * self.first)
        return Node(kind, self.integer, self.shape, counter=(start, strides, limit, seed))

    def read(self, call: Call, argument: str) -> Lowered:
        return self._node(lazy.COUNTING)

    def cut(self, cut: Cut, shape: Shape) -> Self:
        whole = as_strided(np.zeros(1, np.uint8), self.shape, self.strides)
        part = cut(whole)
        moved = wrapped(part.ctypes.data - whole.ctypes.data) if part.size else 0
        return replace(self, shape=part.shape, first=self.first + moved, strides=part.strides)


@dataclass(eq=False, repr=False)
class Shuffled(Arange):
    limit: int = 0
    seed: int = 0

    def read(self, call: Call, argument: str) -> Lowered:
        return self._node(lazy.SHUFFLED, self.limit, wrapped(self.seed))


class Compound(Lazy):
    """A sequence made of others. Equal cuts of one are one object, so a call computes that once."""

    # For a cut: the uncut sequence, and the positions of the items in that.
    _origin: "tuple[Compound, Arange] | None" = None

    def cut_parts(self, cut: Cut, shape: Shape) -> "Compound":
        raise NotImplementedError

    def cut(self, cut: Cut, shape: Shape) -> Lazy:
        whole, positions = self._origin or (self, _positions(self.shape))
        positions = positions.cut(cut, shape)
        key = (id(whole), shape, positions.shape, positions.first, positions.strides)
        if (part := _cuts.get(key)) is None:
            part = self.cut_parts(cut, shape)
            part._origin = whole, positions
            _cuts[key] = part
        return part


_cuts: WeakValueDictionary[tuple[Any, ...], Compound] = WeakValueDictionary()


def _positions(shape: Shape) -> Arange:
    strides = tuple(wrapped(math.prod(shape[d + 1 :])) for d in range(len(shape)))
    return Arange(np.dtype(np.int64), 0, 1, shape, 0, strides)


@dataclass(eq=False, repr=False)
class Map(Compound):
    op: Any
    parts: tuple[Lazy, ...]
    shape: Shape

    @once_a_walk
    def item_type(self) -> DType:
        types = tuple(part.item_type() for part in self.parts)
        result: DType = plan_for(map_plan, self.op, types, True)[0].result
        return result

    @once_a_walk
    def read(self, call: Call, argument: str) -> Lowered:
        parts = tuple([part.read(call, argument) for part in self.parts])
        plan, bound = plan_for(map_plan, self.op, tuple([part.dtype for part in parts]), True)
        return Node(lazy.MAP, plan.result, self.shape, parts, bound)

    def cut_parts(self, cut: Cut, shape: Shape) -> Compound:
        return Map(self.op, tuple(part.cut(cut, shape) for part in self.parts), shape)


@dataclass(eq=False, repr=False)
class Zip(Compound):
    parts: tuple[Lazy, ...]
    names: tuple[str, ...] | None

    def __post_init__(self) -> None:
        self.shape = _common_shape(self.parts)
        self.is_open = all(part.is_open for part in self.parts)

    @once_a_walk
    def item_type(self) -> DType:
        return zip_dtype(self.names, tuple(part.item_type() for part in self.parts))

    @once_a_walk
    def read(self, call: Call, argument: str) -> Lowered:
        parts = tuple([part.read(call, argument) for part in self.parts])
        dtype = zip_dtype(self.names, tuple([part.dtype for part in parts]))
        return Node(lazy.ZIP, dtype, self.shape, parts, names=self.names)

    def write(self, call: Call, given: DType) -> Lowered:
        fields: Any = [None] * len(self.parts) if given is None else given
        if given is not None and not (
            is_record(given) and len(given.names or ()) == len(self.parts)
        ):
            raise TypeError(f"argument 'out' is a zip of {len(self.parts)}, but gets {given}")
        parts = tuple([part.write(call, fields[i]) for i, part in enumerate(self.parts)])
        return Node(lazy.ZIP, None, self.shape, parts, names=self.names)

    def needs_type(self) -> bool:
        return any(part.needs_type() for part in self.parts)

    def cut_parts(self, cut: Cut, shape: Shape) -> Compound:
        return Zip(tuple(part.cut(cut, shape) for part in self.parts), self.names)


@dataclass(eq=False, repr=False)
class Take(Compound):
    source: Lazy
    indices: Lazy
    flags: int = 0

    def __post_init__(self) -> None:
        self.shape = self.indices.shape

    @once_a_walk
    def item_type(self) -> DType:
        return self.source.item_type()

    @once_a_walk
    def read(self, call: Call, argument: str) -> Lowered:
        source = self.source.read(call, argument)
        indices = self.indices.read(call, "indices")
        return Node(lazy.TAKE, source.dtype, self.shape, (indices, source), self.flags)

    def write(self, call: Call, given: DType) -> Lowered:
        source = self.source.write(call, given)
        indices = self.indices.read(call, "indices")
        return Node(lazy.TAKE, None, self.shape, (indices, source), self.flags)

    def needs_type(self) -> bool:
        return self.source.needs_type()

    def cut_parts(self, cut: Cut, shape: Shape) -> Compound:
        return Take(self.source, self.indices.cut(cut, shape), self.flags)


class Discard(Lazy):
    shape = ()
    is_open = True

    def write(self, call: Call, given: DType) -> Lowered:
        return Node(lazy.DISCARD, None, ())

    def cut(self, cut: Cut, shape: Shape) -> Lazy:
        return self


@dataclass(eq=False, repr=False)
class MapOutput(Lazy):
    op: Any
    out: Lazy

    def __post_init__(self) -> None:
        self.shape, self.is_open = self.out.shape, self.out.is_open

    def write(self, call: Call, given: DType) -> Lowered:
        plan, bound = plan_for(map_plan, self.op, (given,), self.out.needs_type())
        return Node(lazy.MAP_OUTPUT, None, self.shape, (self.out.write(call, plan.result),), bound)

    def needs_type(self) -> bool:
        return True

    def cut(self, cut: Cut, shape: Shape) -> Lazy:
        return MapOutput(self.op, self.out.cut(cut, shape))


def wrapped(number: int) -> int:
    return (number + 2**63) % 2**64 - 2**63


def _as_lazy(x: Any, argument: str) -> Lazy:
    return x if isinstance(x, Lazy) else _stored(x, argument)


def _stored(x: Any, argument: str) -> Stored:
    view = any_view(x, argument)
    return Stored(view, None if view.owner is x or _core.view(x) else type(x).__name__)


def _as_parts(xs: tuple[Any, ...]) -> tuple[Lazy, ...]:
    """A Python number is a value for any device, and not an array on the CPU."""
    return tuple(_as_lazy(np.asarray(x)[()] if np.isscalar(x) else x, "xs") for x in xs)


def _common_shape(parts: tuple[Lazy, ...]) -> Shape:
    if not parts:
        raise TypeError("expected at least one sequence")
    return _core.broadcast_shape(tuple([part.shape for part in parts]))


def checked_count(count: Any) -> int:
    if not 0 <= operator.index(count) < 2**63:
        raise ValueError(f"argument 'count': expected 0 to 2**63 - 1, got {count}")
    return operator.index(count)


_FLOAT_RANGE = "T at(int64_t i, T first, T gap) { return %s(first + (%s)i * gap); }"


def arange(start: Any, stop: Any = None, step: Any = 1, *, dtype: Any = None) -> Lazy:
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


def repeat(value: Any, count: int) -> Lazy:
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


def shuffled(count: int, seed: int = 0) -> Lazy:
    """The numbers below `count`, in an order that `count` and `seed` decide on every device."""
    count = checked_count(count)
    return Shuffled(np.dtype(np.int64), 0, 1, (count,), limit=count, seed=operator.index(seed))


def map(op: Any, *xs: Any) -> Lazy:
    """`op(*items)` for the items of `xs`, which broadcast together."""
    op, parts = without_numbers(op, xs, lambda x: _as_lazy(x, "xs"), lambda p: p.item_type())
    mapped = Map(op, parts, _common_shape(parts))
    mapped.item_type()  # So that a faulty operator is reported where it is given.
    return mapped


def zip(*xs: Any, **named: Any) -> Lazy:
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


def take(x: Any, indices: Any, *, distinct: bool = False) -> Lazy:
    """`x[indices]`, with `x` taken flat.

    As an output it scatters, and of the items for one index the last stays. `distinct` promises
    that no item of `x` is named twice, which saves the time and scratch for that.
    """
    flags = lazy.DISTINCT if as_flag("distinct", distinct) else 0
    taken = Take(_as_lazy(x, "x"), _as_lazy(indices, "indices"), flags)
    if (kind := taken.indices.item_type()).kind not in "iu":
        raise TypeError(
            f"take: the indices must be integers, got {kind}. For a mask, use sw.select."
        )
    return taken


def reverse(x: Any) -> Lazy:
    """The items of `x` from last to first: every axis is flipped."""
    forward = _as_lazy(x, "x")
    flipped: Lazy = forward[(slice(None, None, -1),) * forward.ndim] if forward.shape else forward
    return flipped


def streaming(x: Any) -> Lazy:
    """An array, with a hint that it is read once and should not push other data out of caches."""
    if isinstance(x, Lazy):
        raise TypeError("streaming: expected an array. Give the hint to the arrays inside instead.")
    stored = _stored(x, "x")
    return replace(stored, view=_core.streaming(stored.view))


def discard() -> Lazy:
    """An output that takes any number of items. What only it would get is never computed."""
    return Discard()


def map_output(op: Any, out: Any) -> Lazy:
    """An output that stores `op(item)` in `out`."""
    return MapOutput(op, _as_lazy(out, "out"))
