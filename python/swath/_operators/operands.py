"""Python's numbers and times among the inputs of a map."""

import functools
import itertools
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

from swath._types.dtypes import BFLOAT16, DType, promoted
from swath._types.numbers import WEAK_KINDS, number_value, strong_type
from swath._types.times import PYTHONS_TIMES, numpy_time

from .kinds import CSource, builtin_for, key_of

Operand = TypeVar("Operand")


@functools.lru_cache(maxsize=256)
def _closure_maker(is_number: tuple[bool, ...], _operator_key: Hashable) -> Any:
    """Makes a function that wraps `op` in a closure over the numbers among its operands.

    Each operator gets a code object of its own, since bindings are cached by code object.
    """
    names = [f"{'n' if number else 'x'}{i}" for i, number in enumerate(is_number)]
    numbers, items = (", ".join(name for name in names if name[0] == kind) for kind in "nx")
    return eval(f"lambda op, {numbers}: lambda {items}: op({', '.join(names)})", {})


@functools.lru_cache(maxsize=256)
def _common_number(dtypes: tuple[DType, ...]) -> DType:
    """What those of the dtypes that go with Python's numbers promote to."""
    numbers = [dtype for dtype in dtypes if dtype.kind in "biufcm" or dtype == BFLOAT16]
    return functools.reduce(promoted, numbers, np.dtype(bool))


def without_numbers(
    op: Any,
    xs: tuple[Any, ...],
    convert: Callable[[Any], Operand],
    dtype_of: Callable[[Operand], DType],
) -> tuple[Any, tuple[Operand, ...]]:
    """An operator and converted inputs, in which Python's numbers keep their weak types.

    A Python operator captures them. For the others they take the type that the arrays promote to.
    """
    is_number = tuple([type(x) in WEAK_KINDS or isinstance(x, PYTHONS_TIMES) for x in xs])
    if not any(is_number):
        return op, tuple([convert(x) for x in xs])
    arrays = [convert(x) for x, number in zip(xs, is_number, strict=True) if not number]
    if arrays and not builtin_for(op) and not isinstance(op, CSource):
        numbers = itertools.compress(xs, is_number)
        return _closure_maker(is_number, key_of(op))(op, *numbers), tuple(arrays)

    common = _common_number(tuple([dtype_of(array) for array in arrays]))

    def typed(number: Any) -> Operand:
        if isinstance(number, PYTHONS_TIMES):
            times = (dtype for dtype in map(dtype_of, arrays) if dtype.kind in "Mm")
            return convert(numpy_time(number, next(times, None)))
        wider = strong_type(type(number), common)
        return convert(number_value(number, common if wider is None else wider, "xs"))

    others = iter(arrays)
    return op, tuple(
        typed(x) if number else next(others) for x, number in zip(xs, is_number, strict=True)
    )
