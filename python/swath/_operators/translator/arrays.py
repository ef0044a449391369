"""NumPy's functions that make small arrays, or fold them."""

import math
from functools import partial

import numpy as np

from . import captures, maths, places
from .arithmetic import FALSE, ONE, TRUE, ZERO
from .datatypes import FLOAT64, DataType, array_of, from_dtype
from .diagnostics import Diagnostic, mistyped
from .maths import Intrinsic
from .operations import to_array
from .program import Program
from .scalars import constant, static_integer
from .sequences import accumulate, listed, series
from .stores import copy, is_array, is_listed, item_type, shape_of, write
from .values import NONE, Host, Number, Value


def named_type(program: Program, dtype: Value) -> DataType | None:
    """The type that a `dtype` argument names, or None for None."""
    if not isinstance(dtype, Host):
        raise mistyped(f"{dtype} is not a dtype")
    record = captures.struct_type(program, dtype)
    if record:
        return record
    name = captures.setting(program, dtype)
    try:
        return None if name is None else from_dtype(np.dtype(name))
    except TypeError:
        raise mistyped(f"{name!r} is not a dtype") from None


def array(program: Program, values: Value, dtype: Value = NONE) -> Value:
    return to_array(program, values, named_type(program, dtype))


def _as_array(program: Program, a: Value, dtype: Value = NONE) -> Value:
    of = named_type(program, dtype)
    unchanged = is_array(a) and (of is None or of.key == item_type(program, a).key)
    return a if unchanged else to_array(program, a, of)


def _full(program: Program, shape: Value, fill_value: Value, dtype: Value = NONE) -> Value:
    parts = listed(program, shape)
    lengths = [
        static_integer(program, n, "a length") for n in ([shape] if parts is None else parts)
    ]
    if any(length < 0 for length in lengths):
        raise Diagnostic(ValueError, f"the shape {tuple(lengths)} has a negative length")
    places.check_size(math.prod(lengths))
    item = named_type(program, dtype) or item_type(program, fill_value)
    return places.read(program, copy(program, fill_value, array_of(item, tuple(lengths))))


def _full_like(program: Program, a: Value, fill_value: Value, dtype: Value = NONE) -> Value:
    of = array_of(named_type(program, dtype) or item_type(program, a), shape_of(program, a))
    return places.read(program, copy(program, fill_value, of))


def _filled(fill_value: Number) -> Intrinsic:
    return lambda program, shape, dtype=NONE: _full(program, shape, fill_value, dtype)


def _filled_like(fill_value: Number) -> Intrinsic:
    return lambda program, a, dtype=NONE: _full_like(program, a, fill_value, dtype)


def _eye(program: Program, n: Value, *, dtype: Value = NONE) -> Value:
    size = static_integer(program, n, "a length")
    matrix = copy(program, ZERO, array_of(named_type(program, dtype) or FLOAT64, (size, size)))

    def set_one(index: Number) -> None:
        write(program, places.element(places.element(matrix, index), index), ONE)

    places.for_each(program, size, size > places.SMALL, set_one)
    return matrix


def _fold(name: str, start: Number | None, program: Program, a: Value) -> Value:
    """Reduces all items by NumPy's function `name`.

    With no `start`, the first item is used twice, so the function must be idempotent.
    """

    def step(total: Value, item: Value) -> Value:
        if is_array(item):
            return accumulate(program, item, total, step)
        return maths.NUMPY[name](program, total, item)

    a = first = to_array(program, a) if is_listed(a) else a
    if start is not None:
        return step(start, a)
    while is_array(first):
        items = series(program, first)
        if items.length().high == 0:
            raise Diagnostic(ValueError, f"an empty array has no {name}")
        first = items.item(ZERO)
    return step(first, a)


NUMPY: dict[str, Intrinsic] = {
    "array": array,
    "asarray": _as_array,
    "full": _full,
    "full_like": _full_like,
    "empty": _filled(constant(0.0)),
    "zeros": _filled(constant(0.0)),
    "ones": _filled(constant(1.0)),
    "empty_like": _filled_like(ZERO),
    "zeros_like": _filled_like(ZERO),
    "ones_like": _filled_like(ONE),
    "eye": _eye,
    "dot": maths.infix("@"),
    "matmul": maths.infix("@"),
    "sum": partial(_fold, "add", ZERO),
    "prod": partial(_fold, "multiply", ONE),
    "any": partial(_fold, "logical_or", FALSE),
    "all": partial(_fold, "logical_and", TRUE),
    "min": partial(_fold, "minimum", None),
    "max": partial(_fold, "maximum", None),
}
