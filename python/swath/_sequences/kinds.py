"""The classes of lazy sequences. Pickles hold their attributes by name."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self
from weakref import WeakValueDictionary

import numpy as np
from numpy.lib.stride_tricks import as_strided

from swath import _core
from swath._core import Call, View
from swath._interop.memory import layout_of, with_layout
from swath._lowering.lazy import Cut, Lowered, Node
from swath._lowering.sharing import memoized_per_traversal
from swath._operators.bindings import binding_for, map_binding
from swath._types.dtypes import DType, Shape, is_record, zip_dtype

from .base import LazySequence


@dataclass(eq=False, repr=False)
class Stored(LazySequence):
    """An array, or one value, within a lazy sequence."""

    view: View
    made_from: str | None = None  # If the array is a converted copy, the original's class.

    def __post_init__(self) -> None:
        self.shape = self.view.shape

    def item_type(self) -> DType:
        return self.view.dtype

    def stored_view(self) -> View:
        return self.view

    def read(self, call: Call, argument: str) -> Lowered:
        return call.input(self.view, argument)

    def write(self, call: Call, given: DType) -> Lowered:
        if self.made_from:
            raise TypeError(
                f"argument 'out': expected arrays, got a {self.made_from} among its parts, which "
                "would stay unchanged. Make it an array first."
            )
        return call.output(self.view, given)

    def cut(self, cut: Cut, shape: Shape) -> LazySequence:
        if self.view.device == _core.ANY_DEVICE:
            return Repeat(self.view, shape)
        cut_view = with_layout(self.view, cut(layout_of(self.view)))
        return Stored(
            cut_view.flagged(_core.STREAMING) if self.view.is_streaming else cut_view,
            self.made_from,
        )


@dataclass(eq=False, repr=False)
class Repeat(LazySequence):
    value: View
    shape: Shape

    def item_type(self) -> DType:
        return self.value.dtype

    def read(self, call: Call, argument: str) -> Lowered:
        return Node(_core.ITER_VALUE, self.value.dtype, self.shape, (self.value,))

    def cut(self, cut: Cut, shape: Shape) -> LazySequence:
        return Repeat(self.value, shape)


@dataclass(eq=False, repr=False)
class Arange(LazySequence):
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
        return self._node(_core.ITER_COUNTING)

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
        return self._node(_core.ITER_SHUFFLED, self.limit, wrapped(self.seed))


class Compound(LazySequence):
    """A sequence made of others. Equal cuts of one are interned, so a call computes that once."""

    # For a cut: the uncut sequence, and the positions of the items in that.
    _origin: "tuple[Compound, Arange] | None" = None

    def cut_parts(self, cut: Cut, shape: Shape) -> "Compound":
        raise NotImplementedError

    def cut(self, cut: Cut, shape: Shape) -> LazySequence:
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
    parts: tuple[LazySequence, ...]
    shape: Shape

    @memoized_per_traversal
    def item_type(self) -> DType:
        types = tuple(part.item_type() for part in self.parts)
        result: DType = binding_for(map_binding, self.op, types, True)[0].result
        return result

    @memoized_per_traversal
    def read(self, call: Call, argument: str) -> Lowered:
        parts = tuple([part.read(call, argument) for part in self.parts])
        binding, bound = binding_for(
            map_binding, self.op, tuple([part.dtype for part in parts]), True
        )
        return Node(_core.ITER_MAP, binding.result, self.shape, parts, bound)

    def cut_parts(self, cut: Cut, shape: Shape) -> Compound:
        return Map(self.op, tuple(part.cut(cut, shape) for part in self.parts), shape)


@dataclass(eq=False, repr=False)
class Zip(Compound):
    parts: tuple[LazySequence, ...]
    names: tuple[str, ...] | None

    def __post_init__(self) -> None:
        self.shape = common_shape(self.parts)
        self.is_open = all(part.is_open for part in self.parts)

    @memoized_per_traversal
    def item_type(self) -> DType:
        return zip_dtype(self.names, tuple(part.item_type() for part in self.parts))

    @memoized_per_traversal
    def read(self, call: Call, argument: str) -> Lowered:
        parts = tuple([part.read(call, argument) for part in self.parts])
        dtype = zip_dtype(self.names, tuple([part.dtype for part in parts]))
        return Node(_core.ITER_ZIP, dtype, self.shape, parts, names=self.names)

    def write(self, call: Call, given: DType) -> Lowered:
        fields: Any = [None] * len(self.parts) if given is None else given
        if given is not None and not (
            is_record(given) and len(given.names or ()) == len(self.parts)
        ):
            raise TypeError(f"argument 'out' is a zip of {len(self.parts)}, but gets {given}")
        parts = tuple([part.write(call, fields[i]) for i, part in enumerate(self.parts)])
        return Node(_core.ITER_ZIP, None, self.shape, parts, names=self.names)

    def needs_type(self) -> bool:
        return any(part.needs_type() for part in self.parts)

    def cut_parts(self, cut: Cut, shape: Shape) -> Compound:
        return Zip(tuple(part.cut(cut, shape) for part in self.parts), self.names)


@dataclass(eq=False, repr=False)
class Take(Compound):
    source: LazySequence
    indices: LazySequence
    flags: int = 0

    def __post_init__(self) -> None:
        self.shape = self.indices.shape

    @property
    def row_shape(self) -> Shape | None:
        return self.source.row_shape

    @memoized_per_traversal
    def item_type(self) -> DType:
        return self.source.item_type()

    @memoized_per_traversal
    def read(self, call: Call, argument: str) -> Lowered:
        source = self.source.read(call, argument)
        indices = self.indices.read(call, "indices")
        return Node(_core.ITER_TAKE, source.dtype, self.shape, (indices, source), flags=self.flags)

    def write(self, call: Call, given: DType) -> Lowered:
        source = self.source.write(call, given)
        indices = self.indices.read(call, "indices")
        return Node(_core.ITER_TAKE, None, self.shape, (indices, source), flags=self.flags)

    def needs_type(self) -> bool:
        return self.source.needs_type()

    def cut_parts(self, cut: Cut, shape: Shape) -> Compound:
        return Take(self.source, self.indices.cut(cut, shape), self.flags)


@dataclass(eq=False, repr=False)
class Rows(LazySequence):
    elements: LazySequence

    def __post_init__(self) -> None:
        self.shape = self.elements.shape[:1]

    @property
    def row_shape(self) -> Shape:
        return self.elements.shape[1:]

    def item_type(self) -> DType:
        return self.elements.item_type()

    def read(self, call: Call, argument: str) -> Lowered:
        elements = self.elements.read(call, argument)
        return Node(_core.ITER_ROWS, elements.dtype, self.shape, (elements,))

    def write(self, call: Call, given: DType) -> Lowered:
        return Node(_core.ITER_ROWS, None, self.shape, (self.elements.write(call, given),))

    def needs_type(self) -> bool:
        return self.elements.needs_type()

    def cut(self, cut: Cut, shape: Shape) -> LazySequence:
        places = _positions(self.shape).cut(cut, shape)
        return Take(self, places, _core.IN_RANGE | _core.DISTINCT)


class Discard(LazySequence):
    shape = ()
    is_open = True

    def write(self, call: Call, given: DType) -> Lowered:
        return Node(_core.ITER_DISCARD, None, ())

    def cut(self, cut: Cut, shape: Shape) -> LazySequence:
        return self


@dataclass(eq=False, repr=False)
class MapOutput(LazySequence):
    op: Any
    out: LazySequence

    def __post_init__(self) -> None:
        self.shape, self.is_open = self.out.shape, self.out.is_open

    def write(self, call: Call, given: DType) -> Lowered:
        binding, bound = binding_for(map_binding, self.op, (given,), self.out.needs_type())
        return Node(
            _core.ITER_MAP_OUTPUT, None, self.shape, (self.out.write(call, binding.result),), bound
        )

    def needs_type(self) -> bool:
        return True

    def cut(self, cut: Cut, shape: Shape) -> LazySequence:
        return MapOutput(self.op, self.out.cut(cut, shape))


def wrapped(number: int) -> int:
    """Wraps an integer to int64."""
    return (number + 2**63) % 2**64 - 2**63


def common_shape(parts: tuple[LazySequence, ...]) -> Shape:
    if not parts:
        raise TypeError("expected at least one sequence")
    return _core.common_shape(parts)
