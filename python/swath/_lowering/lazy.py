"""What all lazy sequences share, and how they reach the core."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from swath._core import Call, View
from swath._types.dtypes import BFLOAT16, DType, for_numpy

Shape = tuple[int, ...]
Layout = np.ndarray[Any, Any]
# Broadcasts and indexes a leaf's layout, without touching its items.
Cut: TypeAlias = Callable[[Layout], Layout]

# In the order of sw_iter_kind.
VALUE, COUNTING, SHUFFLED, DISCARD, MAP, ZIP, TAKE, _, MAP_OUTPUT, GENERATE = range(2, 12)
# Flags of a take, as in swath.h.
IN_RANGE, DISTINCT = 32, 128


class Node(NamedTuple):
    """A lazy sequence as one call sees it. The extension reads the fields by position."""

    kind: int
    dtype: Any
    shape: Shape
    parts: tuple["Lowered", ...] = ()  # A take's are its indices, then its source.
    op: Any = None  # A take has its flags here.
    names: tuple[str, ...] | None = None
    counter: tuple[int, Shape, int, int] | None = None  # Start, strides, limit and seed.

    @property
    def size(self) -> int:
        return math.prod(self.shape)


Lowered: TypeAlias = View | Node


class Lazy:
    """A sequence that is never stored: its items are computed inside the kernel that uses them."""

    shape: Shape
    is_open = False  # It only discards, so it takes any number of items.

    def item_type(self) -> DType:
        raise TypeError(f"{self!r} is only an output, and has no items")

    def read(self, call: Call, argument: str) -> Lowered:
        raise TypeError(f"argument '{argument}': {self!r} can only be an output")

    def write(self, call: Call, given: DType) -> Lowered:
        raise TypeError(f"argument 'out': {self!r} can only be an input")

    def needs_type(self) -> bool:
        """Whether writing to it depends on the type of what it gets. If not, that may be None."""
        return False

    def cut(self, cut: Cut, shape: Shape) -> "Lazy":
        """The sequence of `shape` that applying `cut` to each of its leaves gives."""
        raise NotImplementedError

    @property
    def dtype(self) -> DType:
        return for_numpy(self.item_type())

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError(f"{self!r} has no length")
        return self.shape[0]

    def _part(self, key: Any) -> "Lazy":
        keys = key if isinstance(key, tuple) else (key,)
        if not all(k is None or k is ... or isinstance(k, slice | int | np.integer) for k in keys):
            raise TypeError(
                "a lazy sequence takes slices and integers; for more, use sw.take or sw.map"
            )
        keys = keys if any(k is ... for k in keys) else (*keys, ...)

        def cut(layout: Layout) -> Layout:
            fitted = layout if layout.shape == self.shape else np.broadcast_to(layout, self.shape)
            return fitted[keys]

        return self.cut(cut, cut(np.zeros((), np.uint8)).shape)

    def __setitem__(self, key: Any, value: Any) -> None:
        """Assigns as to a sw.Array. Through a zip, that takes records apart into columns."""
        from swath._sequences import assigning

        part = self._part(key)
        values = assigning.as_values(value, part.item_type())
        assigning.check_cast(values.item_type(), part.item_type(), assigning.UNSAFE, 1)
        assigning.assign(part, values)

    def __getitem__(self, key: Any) -> Any:
        """A lazy slice; or for a single item, its value."""
        if self.is_open:
            return self
        part = self._part(key)
        if part.shape:
            return part
        item = np.asarray(part)
        if item.dtype == BFLOAT16:  # NumPy has no such number, and a float32 holds it exactly.
            return (item.view(np.uint16).astype(np.uint32) << 16).view(np.float32)
        return item[()]

    def __bool__(self) -> bool:
        raise TypeError("a lazy sequence has no truth value; reduce it with sw.logical_or")

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Layout:
        from swath._array.array import asarray  # That module builds on this one.

        return np.asarray(asarray(self).get(), dtype)

    def __eq__(self, other: object) -> bool:
        raise TypeError("lazy sequences do not compare; use sw.map, or np.asarray for their items")

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        name = type(self).__name__.replace("Output", "_output").lower()
        return f"sw.{name}(...)" if self.is_open else f"<sw.{name} of shape {self.shape}>"
