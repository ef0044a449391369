"""OpKind, and what its members mean: what they do in C++."""

import operator
from collections.abc import Callable
from enum import IntEnum
from typing import Any

import numpy as np

from swath._types.dtypes import BFLOAT16, DType, plain


class OpKind(IntEnum):
    """The well-known operators on real numbers, which mean what they do in C++.

    ``STATELESS`` and ``STATEFUL`` are not operators.

    Examples
    --------
    >>> x, out = np.array([3, 1, 4]), np.empty(1, np.int64)
    >>> cc.reduce_into(d_in=x, d_out=out, op=cc.OpKind.PLUS, num_items=3)
    >>> out
    array([8])
    """

    STATELESS = 0
    STATEFUL = 1
    PLUS = 2
    MINUS = 3
    MULTIPLIES = 4
    DIVIDES = 5
    MODULUS = 6
    EQUAL_TO = 7
    NOT_EQUAL_TO = 8
    GREATER = 9
    LESS = 10
    GREATER_EQUAL = 11
    LESS_EQUAL = 12
    LOGICAL_AND = 13
    LOGICAL_OR = 14
    LOGICAL_NOT = 15
    BIT_AND = 16
    BIT_OR = 17
    BIT_XOR = 18
    BIT_NOT = 19
    IDENTITY = 20
    NEGATE = 21
    MINIMUM = 22
    MAXIMUM = 23


def identity(x: Any) -> Any:
    return x


def _truncating_divide(a: Any, b: Any) -> Any:
    return a // b + ((a % b != 0) & ((a < 0) != (b < 0)))


def _truncating_modulus(a: Any, b: Any) -> Any:
    return a % b - b * ((a % b != 0) & ((a < 0) != (b < 0)))


# These are never run, only translated.
_ARITHMETIC: dict[OpKind, Callable[..., Any]] = {
    OpKind.PLUS: operator.add,
    OpKind.MINUS: operator.sub,
    OpKind.MULTIPLIES: operator.mul,
    OpKind.DIVIDES: _truncating_divide,
    OpKind.MODULUS: _truncating_modulus,
    OpKind.BIT_AND: operator.and_,
    OpKind.BIT_OR: operator.or_,
    OpKind.BIT_XOR: operator.xor,
    OpKind.BIT_NOT: operator.invert,
    OpKind.NEGATE: operator.neg,
    OpKind.MINIMUM: min,
    OpKind.MAXIMUM: max,
}
_ON_FLOATS: dict[OpKind, Callable[..., Any]] = {
    OpKind.DIVIDES: operator.truediv,
    OpKind.MODULUS: np.fmod,
}
_TESTS: dict[OpKind, Callable[..., Any]] = {
    OpKind.EQUAL_TO: operator.eq,
    OpKind.NOT_EQUAL_TO: operator.ne,
    OpKind.GREATER: operator.gt,
    OpKind.LESS: operator.lt,
    OpKind.GREATER_EQUAL: operator.ge,
    OpKind.LESS_EQUAL: operator.le,
    OpKind.LOGICAL_AND: np.logical_and,
    OpKind.LOGICAL_OR: np.logical_or,
    OpKind.LOGICAL_NOT: np.logical_not,
}
_UNARY = (OpKind.LOGICAL_NOT, OpKind.BIT_NOT, OpKind.IDENTITY, OpKind.NEGATE)


def is_real(dtype: DType) -> bool:
    return dtype.kind in "biuf" or dtype == BFLOAT16


def common_type(*numbers: DType) -> DType:
    """What C's usual arithmetic conversions give. For bfloat16 that is float32."""
    floats = [np.dtype("f4") if n == BFLOAT16 else n for n in numbers if n.kind not in "biu"]
    widest = max(floats or [np.dtype("i4"), *numbers], key=lambda n: (n.itemsize, n.kind == "u"))
    return plain(widest)


def check_is_operator(kind: OpKind) -> None:
    if kind in (OpKind.STATELESS, OpKind.STATEFUL):
        raise ValueError(f"OpKind.{kind.name} is not an operator. Pass a function or a RawOp.")


def check_operands(kind: OpKind, operands: tuple[DType, ...]) -> None:
    check_is_operator(kind)
    if len(operands) != (count := 1 if kind in _UNARY else 2):
        raise TypeError(f"OpKind.{kind.name} takes {count} operands, but gets {len(operands)}")
    for operand in operands:
        if not is_real(operand):
            raise TypeError(
                f"OpKind.{kind.name} takes real numbers, got {operand}. Pass a Python function."
            )


def function_for(kind: OpKind, operands: tuple[DType, ...]) -> Callable[..., Any]:
    """A function that means the same on such operands, under swath's own typing rules."""
    common = common_type(*operands)
    apply = (_ARITHMETIC | _TESTS | (_ON_FLOATS if common.kind == "f" else {}))[kind]
    convert: Any = common.type
    narrow = identity if kind in _TESTS else convert
    return lambda *values: narrow(apply(*[convert(value) for value in values]))
