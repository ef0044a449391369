"""What swath needs of an array library: to read its arrays, know its stream, and make more."""

from collections.abc import Callable
from typing import Any, NamedTuple

from swath._core import View
from swath._types.dtypes import DType, Shape


class Library(NamedTuple):
    """An array library's adapter. The extension reads these fields by position."""

    describe: Callable[[Any, "Library"], View] | None  # None: NumPy, which the extension reads.
    stream: Callable[[int], int] | None = None  # Gives a device's current stream.
    # Gives None for a dtype it lacks. The strides count items, and are None for C order.
    empty: Callable[[View, Shape, DType, Shape | None], Any] | None = None
    exchange: Any = None  # DLPack's C table, which also gives the current stream.
    owns_order: bool = False  # Its allocator is stream-ordered, so a call need not hold its arrays.
    written: Callable[[Any], Any] | None = None  # Is called with each array that is an output.
    owns_graphs: bool = False  # Its allocator keeps a CUDA graph's memory from other use.
    finish: Callable[[Any], Any] | None = None  # Makes a result of what `empty` gave, once filled.
    keep: Callable[[View], View] | None = None  # Holds memory that the array itself may let go.
    check: Callable[[], None] | None = None  # Raises if a kept view's memory has moved.


def _describe_own(array: Any, _: Library) -> View:
    view: View = array.__swath_view__()
    return view


OWN = Library(_describe_own, owns_order=True)
