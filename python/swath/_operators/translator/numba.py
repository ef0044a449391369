"""Support for operators written for Numba: its typing rules, `cuda.jit` and `cuda.atomic.add`.

Numba is never imported. There, Python's numbers are int64 and float64, and are not weakly typed.
"""

from typing import Any

from . import complexes
from .arithmetic import COMPARISONS
from .datatypes import BOOL, INT64, UINT64, promote
from .program import Program
from .scalars import cast
from .values import Complex, Number, Value


def is_atomic_add(target: Any) -> bool:
    return getattr(target, "__qualname__", "") == "atomic.add" and _is_numbas(target)


def is_jitted(target: Any) -> bool:
    return _is_numbas(type(target)) and hasattr(target, "py_func")


def _is_numbas(definition: Any) -> bool:
    return str(definition.__module__).startswith("numba")


def widened(program: Program, symbol: str, a: Value, b: Value) -> tuple[Value, Value]:
    """The operands of a binary operator, in types for which swath's rules give Numba's result."""
    if not (isinstance(a, Number | Complex) and isinstance(b, Number | Complex)):
        return a, b
    x, y = complexes.parts(a)[0], complexes.parts(b)[0]
    if x.type.is_float or y.type.is_float:
        if symbol == "**" and not y.type.is_float:
            return a, cast(program, y, y.type, weak=True)
        of = promote(x.type, y.type)
        if of.is_half or (x.weak and y.weak):
            return a, b
    elif symbol in COMPARISONS or symbol == "/" or x.type is y.type is BOOL:
        return a, b
    else:
        deciding = (x,) if symbol in ("<<", ">>") else (x, y)
        of = UINT64 if all(n.type.name.startswith("uint") for n in deciding) else INT64
        if of is INT64 and UINT64 not in (x.type, y.type):
            return a, b

    def widen(value: Number | Complex) -> Value:
        if isinstance(value, Number):
            return cast(program, value, of)
        return Complex(cast(program, value.real, of), cast(program, value.imag, of))

    return widen(a), widen(b)
