"""The nodes that describe a lazy sequence to the core, and the interface that makes them."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from swath._core import ITER_ROWS, ITER_TAKE, Call, View
from swath._types.dtypes import DType, Shape

Layout = np.ndarray[Any, Any]
# A cut broadcasts or slices a sequence. It is applied to each array's layout, and reads no item.
Cut: TypeAlias = Callable[[Layout], Layout]


class Node(NamedTuple):
    """A lazy sequence as one call sees it. The extension reads the fields by position."""

    kind: int  # An sw_iter_kind.
    dtype: Any
    shape: Shape
    parts: tuple["Lowered", ...] = ()  # A take's are its indices, then its source.
    op: Any = None
    names: tuple[str, ...] | None = None
    counter: tuple[int, Shape, int, int] | None = None  # Start, strides, limit and seed.
    flags: int = 0

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def flagged(self, flags: int) -> "Node":
        return self._replace(flags=self.flags | flags)


Lowered: TypeAlias = View | Node
# A struct of swath.h, as `Call.run` takes one: its members by name. Those left out are zero.
Members: TypeAlias = dict[str, Any]


def elements_of(items: Lowered) -> Lowered | None:
    """What `sw.rows` was given, if the items are rows."""
    while type(items) is Node and items.kind == ITER_TAKE:
        items = items.parts[1]
    return items.parts[0] if type(items) is Node and items.kind == ITER_ROWS else None


class Lazy:
    """How a lazy sequence is lowered. `LazySequence`, in `_sequences`, adds what users see."""

    shape: Shape
    is_open = False  # Whether it only discards, and so takes any number of items.

    @property
    def row_shape(self) -> Shape | None:
        """The shape of each item, if the items are rows. `item_type` is then their elements'."""
        return None

    def item_type(self) -> DType:
        raise TypeError(f"{self!r} is only an output, and has no items")

    def read(self, call: Call, argument: str) -> Lowered:
        raise TypeError(f"argument '{argument}': {self!r} can only be an output")

    def write(self, call: Call, given: DType) -> Lowered:
        raise TypeError(f"argument 'out': {self!r} can only be an input")

    def needs_type(self) -> bool:
        """Whether `write` needs the type of what it gets. If not, `given` may be None."""
        return False

    def stored_view(self) -> View | None:
        """The array behind the sequence, if it is nothing but an array."""
        return None

    def cut(self, cut: Cut, shape: Shape) -> "Lazy":
        """The sequence of `shape` that results from applying `cut` to each array within."""
        raise NotImplementedError

    @property
    def stored_shape(self) -> Shape:
        """The shape of an array of the items."""
        return self.shape + (self.row_shape or ())

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)


def refuse_rows(x: Any, argument: str) -> None:
    """Refuses rows before an operator is bound, which would fail for their elements' type."""
    if isinstance(x, Lazy) and x.row_shape is not None:
        raise TypeError(
            f"argument '{argument}' has rows, from sw.rows(), which are not taken here. Pass the "
            "array itself: a map or zip goes inside sw.rows(), as in sw.rows(sw.map(op, x))."
        )
