"""Python's operators on real numbers, by the typing table in docs/python-operators.md.

Integers carry a range. It proves indices safe, and picks cheaper C with the same result.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from .datatypes import BOOL, INT64, UINT64, Scalar
from .faults import mistyped
from .helpers import helper
from .program import Program
from .scalars import (
    carrier,
    cast,
    constant,
    derive,
    float_type,
    rounded,
    select,
    span,
    spell,
    within,
)
from .values import Number

Span = tuple[int, int]

ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": operator.lshift,
    ">>": operator.rshift,
}
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_DIVISIONS = {"//": "floor_divide", "%": "modulo"}
_BITWISE = ("&", "|", "^")

ZERO, ONE, TRUE, FALSE = constant(0), constant(1), constant(True), constant(False)


def binary(program: Program, symbol: str, a: Number, b: Number) -> Number:
    if symbol in COMPARISONS:
        return _compare(program, symbol, a, b)
    if symbol in _BITWISE and a.type is BOOL and b.type is BOOL:
        if a.is_constant and b.is_constant:
            return constant(ARITHMETIC[symbol](a.known, b.known))
        return program.let(BOOL, f"{a.code} {symbol} {b.code}")
    in_floats = a.type.is_float or b.type.is_float or symbol == "/"
    if in_floats or (symbol == "**" and _is_negative(program, b)):
        result = _float_binary(program, symbol, a, b)
    else:
        result = _integer_binary(program, symbol, a, b)
    if not result.is_constant:
        program.record(result.code, result.type, symbol, a, b)
    return result


def unary(program: Program, symbol: str, a: Number) -> Number:
    if symbol == "not" or (symbol == "~" and a.type is BOOL):
        return _compare(program, "==", a, ZERO)
    if symbol == "+":
        return a if a.type.is_float else binary(program, "+", a, ZERO)
    if symbol == "~":
        return binary(program, "^", a, constant(-1))
    if not a.type.is_float:
        return binary(program, "-", ZERO, a)
    result = program.let(a.type, f"-{a.code}", a.weak)
    program.record(result.code, a.type, "-", ZERO, a)
    return result


def absolute(program: Program, a: Number) -> Number:
    if a.type.is_float:
        return function(program, "fabs", a)
    if a.low >= 0:
        return unary(program, "+", a)
    result = select(program, _compare(program, "<", a, ZERO), unary(program, "-", a), a)
    return within(result, 0, INT64.high) if a.low > INT64.low else result


def extreme(program: Program, symbol: str, a: Number, b: Number) -> Number:
    """Python's min(a, b) for "<", and max(a, b) for ">"."""
    result = select(program, _compare(program, symbol, b, a), b, a)
    if result.type.is_float or not result.type.holds(*span(a, b)):
        return result
    pick = min if symbol == "<" else max
    result = within(result, pick(a.low, b.low), pick(a.high, b.high))
    if not result.is_constant:
        derive(program, result, pick, a, b)
    return result


def function(program: Program, name: str, *arguments: Number) -> Number:
    """A function of <math.h>."""
    of, weak = float_type(*arguments)
    call = f"{name}({', '.join(spell(argument, of) for argument in arguments)})"
    return rounded(program, call, of, weak)


def _is_negative(program: Program, exponent: Number) -> bool:
    """Whether the host can tell so. The answer decides a type, so it must not change unseen."""
    if exponent.known is None:
        return False
    negative = bool(exponent.known < 0)
    if exponent.sources:
        program.reader.require(f"{exponent.path} < 0", negative)
    return negative


def _float_binary(program: Program, symbol: str, a: Number, b: Number) -> Number:
    of, weak = float_type(a, b)
    x, y = spell(a, of), spell(b, of)
    if symbol in ("+", "-", "*", "/"):
        expression = f"{x} {symbol} {y}"
    elif symbol in _DIVISIONS:
        expression = helper(program, f"real_{_DIVISIONS[symbol]}", of, x, y)
    elif symbol == "**":
        expression = f"{x} * {x}" if b.is_constant and b.known == 2 else f"pow({x}, {y})"
    else:
        raise mistyped(f"bit operations take integers, not {a if a.type.is_float else b}")
    return rounded(program, expression, of, weak)


def _integer_binary(program: Program, symbol: str, a: Number, b: Number) -> Number:
    of = UINT64 if UINT64 in (a.type, b.type) else INT64
    weak = all(number.weak or number.type is BOOL for number in (a, b)) and (a.weak or b.weak)
    a, b = (n if of.holds(n.low, n.high) else cast(program, n, of) for n in (a, b))
    if a.is_constant and b.is_constant:
        return constant(_fold(symbol, of, a.known, b.known), of, weak)
    if symbol in _DIVISIONS:
        expression, limits = _division(program, symbol, a, b, of)
    elif symbol in ("<<", ">>"):
        expression, limits = _shift(symbol, a, b, of)
    elif symbol == "**":
        expression, limits = _power(program, a, b, of), None
    else:
        limits = _bitwise_span(symbol, a, b) if symbol in _BITWISE else _corners(symbol, a, b)
        work = of if symbol in _BITWISE or (limits and of.holds(*limits)) else UINT64
        expression = f"{spell(a, work)} {symbol} {spell(b, work)}"
    result = program.let(of, expression, weak, limits)
    derive(program, result, partial(_fold, symbol, of), a, b)
    return result


def _fold(symbol: str, of: Scalar, a: int, b: int) -> int:
    """What the C for an integer operation computes."""
    a, b = int(a), int(b)
    if symbol in _DIVISIONS and b == 0:
        return 0
    if symbol == "**":
        return of.wrap(pow(a, b, 1 << 64))
    if symbol in ("<<", ">>") and not 0 <= b < 64:
        b = 64
    return of.wrap(ARITHMETIC[symbol](a, b))


def _corners(symbol: str, a: Number, b: Number) -> Span:
    """The range of an operation that is monotonic in each operand."""
    apply = ARITHMETIC[symbol]
    ends = apply(a.low, b.low), apply(a.low, b.high), apply(a.high, b.low), apply(a.high, b.high)
    return min(ends), max(ends)


def _bitwise_span(symbol: str, a: Number, b: Number) -> Span | None:
    highs = [number.high for number in (a, b) if number.low >= 0]
    if symbol == "&" and highs:
        return 0, min(highs)
    return (0, (1 << max(highs).bit_length()) - 1) if len(highs) == 2 else None


def _division(
    program: Program, symbol: str, a: Number, b: Number, of: Scalar
) -> tuple[str, Span | None]:
    if symbol == "%":
        limits = min(b.low + 1, 0), max(b.high - 1, 0)
    elif b.low > 0:
        limits = _corners("//", a, b)
    else:
        size = max(-a.low, a.high)
        limits = (0 if min(a.low, b.low) >= 0 else -size), size
    if b.is_constant and b.low > 0 and b.low.bit_count() == 1:
        shortcut = f">> {b.low.bit_length() - 1}" if symbol == "//" else f"& {b.low - 1}L"
        return f"{spell(a, of)} {shortcut}", limits
    work = carrier(min(a.low, b.low, limits[0]), max(a.high, b.high, limits[1])) or of
    x, y = spell(a, work), spell(b, work)
    if a.low < 0 or b.low < 0:
        return helper(program, _DIVISIONS[symbol], work, x, y), limits
    quotient = f"{x} {symbol[0]} {y}"
    return "0" if b.high == 0 else quotient if b.low else f"{y} ? {quotient} : 0", limits


def _shift(symbol: str, a: Number, b: Number, of: Scalar) -> tuple[str, Span | None]:
    x, count = spell(a, UINT64 if symbol == "<<" else of), spell(b, UINT64)
    if b.low >= 0 and b.high < 64:
        return f"{x} {symbol} {count}", _corners(symbol, a, b)
    emptied = f"{x} >> 63" if symbol == ">>" and of is INT64 else "0"
    limits = span(a, ZERO) if symbol == ">>" else None
    return f"{count} < 64 ? {x} {symbol} ({count} & 63) : {emptied}", limits


def _power(program: Program, a: Number, b: Number, of: Scalar) -> str:
    if b.is_constant and 0 < b.known <= 4:
        return " * ".join([spell(a, UINT64)] * b.known)
    return helper(program, "power", of, spell(a, of), spell(b, of))


def _compare(program: Program, symbol: str, a: Number, b: Number) -> Number:
    apply = COMPARISONS[symbol]
    if a.type.is_float or b.type.is_float:
        of, _ = float_type(a, b)
        return program.let(BOOL, f"{spell(a, of)} {symbol} {spell(b, of)}")
    if a.is_constant and b.is_constant:
        return TRUE if apply(a.known, b.known) else FALSE
    # Even if the ranges decide, both branches stay: they count towards the types.
    lowest, highest = a.low - b.high, a.high - b.low
    outcomes = {apply(gap, 0) for gap in (lowest, highest, min(max(lowest, 0), highest))}
    if len(outcomes) == 1:
        return program.let(BOOL, constant(outcomes.pop()).code)
    work = carrier(*span(a, b))
    expression = f"{spell(a, work or UINT64)} {symbol} {spell(b, work or UINT64)}"
    if work is None:
        signed, if_negative = (a, apply(-1, 0)) if a.low < 0 else (b, apply(0, -1))
        expression = f"{signed.code} < 0 ? {constant(if_negative).code} : {expression}"
    return program.let(BOOL, expression)
