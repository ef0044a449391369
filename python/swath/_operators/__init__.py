"""Operators: their kinds, the translator of Python functions, and the cache of bindings.

Pickles name the objects below by this package; see docs/records.md.
"""

from .kinds import (
    Builtin,
    CSource,
    Grouped,
    add,
    bitwise_and,
    bitwise_or,
    bitwise_xor,
    logical_and,
    logical_or,
    maximum,
    minimum,
    multiply,
)

__all__ = [
    "CSource",
    "Grouped",
    "add",
    "bitwise_and",
    "bitwise_or",
    "bitwise_xor",
    "logical_and",
    "logical_or",
    "maximum",
    "minimum",
    "multiply",
]

Builtin.__module__ = CSource.__module__ = Grouped.__module__ = __name__
