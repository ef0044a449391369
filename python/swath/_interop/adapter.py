"""What swath needs of an array library: to read its arrays, know its stream, and make more."""

from collections.abc import Callable
from typing import Any, NamedTuple

from swath._core import View
from swath._types.dtypes import DType, Shape


class Library(NamedTuple):
    """The extension reads these by position."""

    describe: Callable[[Any, "Library"], View] | None  # None: NumPy, which the extension reads.
    stream: Callable[[int], int] | None = None  # The current one of a device.
    empty: Callable[[View, Shape, DType], Any] | None = None  # Gives None for a dtype it lacks.
    exchange: Any = None  # DLPack's C table, which also gives the current stream.
    owns_order: bool = False  # Memory that is dropped is reused only in the order of its stream.
    written: Callable[[Any], Any] | None = None  # To be told of an array that is an output.
    empty_vector: Callable[[Any, int], Any] | None = None  # Of an array's dtype; a quicker `empty`.
    owns_graphs: bool = False  # Its allocator keeps a CUDA graph's memory from other use.
    finish: Callable[[Any], Any] | None = None  # Makes a result of what `empty` gave, once filled.
    keep: Callable[[View], View] | None = None  # Holds memory that the array itself may let go.
    check: Callable[[], None] | None = None  # Of a kept view; raises if its memory has moved.


def _describe_own(array: Any, _: Library) -> View:
    view: View = array.__swath_view__()
    return view


OWN = Library(_describe_own, owns_order=True)
