"""The named tuples that hold a result's columns."""

import collections
import functools
from typing import Any


class Columns:
    """The base of these tuples' classes."""

    __slots__ = ()


@functools.lru_cache(maxsize=1024)
def _class_for(names: tuple[str, ...]) -> type[tuple[Any, ...]]:
    named_tuple: Any = collections.namedtuple  # A type checker would ask for literal names.
    members = {"__slots__": (), "__reduce__": lambda self: (named_columns, (names, tuple(self)))}
    return type("Columns", (named_tuple("Columns", names, rename=True), Columns), members)


def named_columns(names: tuple[str, ...], columns: tuple[Any, ...]) -> tuple[Any, ...]:
    """A named tuple, which is pickled as a call of this function, since no module has its class.

    A name that cannot be an attribute gives way to the column's place, as in ``_1``.
    """
    return tuple.__new__(_class_for(names), columns)
