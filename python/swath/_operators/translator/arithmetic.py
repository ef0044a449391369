"""Python's operators on real numbers, by the typing table in docs/python-operators.md.

Each integer carries an interval (value range analysis), which removes bounds checks and picks
cheaper C with the same result.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from .datatypes import BOOL, INT64, INT128, UINT64, Scalar
from .diagnostics import mistyped
from .helpers import helper
from .integers import (
    BITWISE,
    DIVISIONS,
    SHIFTS,
    exact_interval,
    grows_to_uint64,
    non_negative_result,
    wide_type,
)
from .program import Program
from .promotion import (
    Interval,
    are_grown,
    check_value_is_known,
    covering,
    exceeds_int64,
    float_type,
    interval,
    is_non_negative,
    nominal_type,
)
from .scalars import (
    as_c,
    cast,
    cheapest_type,
    check_width,
    constant,
    derive,
    rounded,
    select,
    settled,
    with_traits,
    within,
)
from .values import Number, Traits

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
_LIBM_CALL_WORK = 30  # The cost of a call to <math.h>, in statements.
_EXACT_IN_FLOAT64 = 1 << 53

ZERO, ONE, TRUE, FALSE = constant(0), constant(1), constant(True), constant(False)


def binary(program: Program, symbol: str, a: Number, b: Number) -> Number:
    if symbol in COMPARISONS:
        outcome = _compare(program, symbol, a, b)
        return with_traits(outcome, a.weak and b.weak, outcome.traits)
    if symbol in BITWISE and a.type is BOOL and b.type is BOOL:
        if a.is_constant and b.is_constant:
            return constant(ARITHMETIC[symbol](a.known, b.known), BOOL, a.weak and b.weak)
        return program.let(BOOL, f"{a.code} {symbol} {b.code}", a.weak and b.weak)
    in_floats = a.type.is_float or b.type.is_float or symbol == "/"
    if in_floats or (symbol == "**" and _is_negative(program, b)):
        return _float_binary(program, symbol, a, b)
    return _integer_binary(program, symbol, a, b)


def unary(program: Program, symbol: str, a: Number) -> Number:
    if symbol == "not":
        return cast(program, _compare(program, "==", a, ZERO), BOOL, True)
    if symbol == "~" and a.type is BOOL:
        if a.weak and not program.as_numba:
            raise mistyped("'~' of one of Python's bools gives -1 or -2", "Use 'not'.")
        return _compare(program, "==", a, ZERO)
    if symbol == "+":
        return a if a.type.is_float else binary(program, "+", a, ZERO)
    if symbol == "~":
        is_unsigned = a.type is a.traits.nominal is UINT64 and not a.weak
        wraps = is_unsigned or (a.type is UINT64 and a.traits.modular)
        return binary(program, "^", a, constant(UINT64.high, UINT64) if wraps else constant(-1))
    if not a.type.is_float:
        return binary(program, "-", ZERO, a)
    result = program.let(a.type, f"-{a.code}", a.weak, None, a.traits)
    if a.weak and a.sources:
        derive(program, result, operator.neg, a)
    return result


def absolute(program: Program, a: Number) -> Number:
    if a.type.is_float:
        return function(program, "fabs", a)
    if a.low >= 0:
        return unary(program, "+", a)
    result = select(program, _compare(program, "<", a, ZERO), unary(program, "-", a), a)
    if result.type is INT128 or a.low > INT64.low:
        return settled(program, within(result, 0, result.high))
    return with_traits(result, result.weak, result.traits._replace(non_negative_if=frozenset()))


def extreme(program: Program, symbol: str, a: Number, b: Number) -> Number:
    """Python's min(a, b) for "<", and max(a, b) for ">"."""
    result = select(program, _compare(program, symbol, b, a), b, a)
    if result.type.is_float or not result.type.holds(*interval(a, b)):
        return result
    pick = min if symbol == "<" else max
    result = settled(program, within(result, pick(a.low, b.low), pick(a.high, b.high)))
    if not result.is_constant:
        derive(program, result, pick, a, b)
    return result


def function(program: Program, name: str, *arguments: Number) -> Number:
    """Emits a call to a function of <math.h>, in the float type of its arguments."""
    of, weak = float_type(*arguments)
    call = f"{name}({', '.join(as_c(argument, of) for argument in arguments)})"
    program.extra_work += _LIBM_CALL_WORK
    return rounded(program, call, of, weak, *arguments)


def _is_negative(program: Program, exponent: Number) -> bool:
    """Whether the exponent is known to be negative. That decides a type, so it adds a guard."""
    if exponent.known is None:
        return False
    negative = bool(exponent.known < 0)
    if exponent.sources:
        program.reader.guard(f"{exponent.path} < 0", negative)
    return negative


def _float_binary(program: Program, symbol: str, a: Number, b: Number) -> Number:
    of, weak = float_type(a, b)
    x, y = as_c(a, of), as_c(b, of)
    if symbol in ("+", "-", "*", "/"):
        expression = f"{x} {symbol} {y}"
    elif symbol in DIVISIONS:
        expression = helper(program, f"real_{DIVISIONS[symbol]}", of, x, y)
    elif symbol == "**":
        expression = f"{x} * {x}" if b.is_constant and b.known == 2 else f"pow({x}, {y})"
    else:
        raise mistyped(f"bit operations take integers, not {a if a.type.is_float else b}")
    program.extra_work += _LIBM_CALL_WORK * (symbol in ("//", "%", "**"))
    result = rounded(program, expression, of, weak, a, b)
    if weak and symbol in ("+", "-", "*") and (a.sources or b.sources):
        derive(program, result, ARITHMETIC[symbol], a, b)
    return result


def _integer_binary(program: Program, symbol: str, a: Number, b: Number) -> Number:
    if symbol == "%" and b.is_constant and b.known == 1 << 64:
        return _integer_binary(program, "&", a, constant(UINT64.high))
    check_width(a, b)
    weak = a.weak and b.weak
    nominal, non_negative = nominal_type(a, b), non_negative_result(symbol, a, b)
    of, modular, grown = INT64, False, are_grown(a, b)
    if exceeds_int64(a, b) and program.as_numba:
        of = UINT64
    elif exceeds_int64(a, b):
        a, b = (_as_unsigned(program, number) for number in (a, b))
        of, modular = wide_type(symbol, a, b, wraps=nominal is UINT64 and not weak)
        nominal = nominal if of is UINT64 or weak else INT64
    elif grows_to_uint64(symbol, a, b) and not program.as_numba:
        of = UINT64
    if symbol == "**" and b.low < 0 and not program.as_numba:
        _check_exponent(program, a, b)
    # Division and shifts need their operands' values. The others need only the result's bits.
    work = of
    if symbol in (*DIVISIONS, ">>") and not program.as_numba:
        operands = (a,) if symbol == ">>" else (a, b)
        work = of if of.holds(*interval(*operands)) or not exceeds_int64(a, b) else INT128
    elif of is INT128 and modular:
        work = UINT64
    if symbol not in (*SHIFTS, "**") or program.as_numba:
        b = _held_in(program, b, work)
    result = _compute(program, symbol, _held_in(program, a, work), b, work)
    if of is INT128 and modular:
        result = program.let(INT128, result.code)
    elif work is not of:
        result = cast(program, result, of)
    if not weak:
        nominal = covering(nominal, result.low, result.high)
    modular = modular and (of is INT128 or result.high > INT64.high)
    non_negative = None if of is INT128 else non_negative
    large = result.is_constant and result.traits.large and not grown
    return with_traits(
        result, weak, Traits(nominal, non_negative, large, modular, grown and of is UINT64)
    )


def _held_in(program: Program, number: Number, of: Scalar) -> Number:
    return number if of.holds(number.low, number.high) else cast(program, number, of)


def _as_unsigned(program: Program, number: Number) -> Number:
    """Reinterprets a signed integer as a uint64, if it can be negative only by having wrapped."""
    if number.low >= 0 or not is_non_negative(program, number):
        return number
    unsigned = cast(program, number, UINT64)
    traits = number.traits._replace(grown=number.type is not INT128)
    if number.sources:
        unsigned.high = number.high
    return with_traits(unsigned, number.weak, traits)


def _check_exponent(program: Program, base: Number, exponent: Number) -> None:
    """Emits a check against negative integer exponents, for which NumPy raises too.

    A base of 1 or -1 needs none, since its powers are integers.
    """
    if not (base.is_constant and abs(base.known) == 1) and not is_non_negative(program, exponent):
        program.require(f"{exponent.code} >= 0", "SW_NEGATIVE_EXPONENT")


def _compute(program: Program, symbol: str, a: Number, b: Number, of: Scalar) -> Number:
    """Emits an integer operation that wraps in the type `of`, or folds it if it is constant."""
    if a.is_constant and b.is_constant:
        return constant(_fold(symbol, of, a.known, b.known), of)
    limits = exact_interval(symbol, a, b)
    if symbol in DIVISIONS:
        assert limits
        expression = _division(program, symbol, a, b, of, limits)
    elif symbol in SHIFTS:
        expression = _shift(symbol, a, b, of)
    elif symbol == "**":
        expression = _power(program, a, b, of)
    else:
        fits = symbol in BITWISE or of is INT128 or (limits and of.holds(*limits))
        work = of if fits else UINT64
        expression = f"{as_c(a, work)} {symbol} {as_c(b, work)}"
    result = program.let(of, expression, False, limits)
    derive(program, result, partial(_fold, symbol, of), a, b)
    return result


def _fold(symbol: str, of: Scalar, a: int, b: int) -> int:
    """Constant folding: the value that the C for an integer operation would compute."""
    a, b = int(a), int(b)
    if symbol in DIVISIONS and b == 0:
        return 0
    if symbol == "**":
        return of.wrap(pow(a, b, 1 << of.bits))
    if symbol in SHIFTS and not 0 <= b < of.bits:
        b = of.bits
    return of.wrap(ARITHMETIC[symbol](a, b))


def _division(
    program: Program, symbol: str, a: Number, b: Number, of: Scalar, limits: Interval
) -> str:
    if b.is_constant and b.low > 0 and b.low.bit_count() == 1:
        shortcut = f">> {b.low.bit_length() - 1}" if symbol == "//" else f"& {b.low - 1}L"
        return f"{as_c(a, of)} {shortcut}"
    work = cheapest_type(min(a.low, b.low, limits[0]), max(a.high, b.high, limits[1])) or of
    x, y = as_c(a, work), as_c(b, work)
    if a.low < 0 or b.low < 0:
        return helper(program, DIVISIONS[symbol], work, x, y)
    quotient = f"{x} {symbol[0]} {y}"
    return "0" if b.high == 0 else quotient if b.low else f"{y} ? {quotient} : 0"


def _shift(symbol: str, a: Number, b: Number, of: Scalar) -> str:
    if symbol == "<<" and of is INT128:
        return f"{as_c(a, of)} * (({of.c})1 << {b.code})"  # The intervals show that it fits.
    x = as_c(a, UINT64 if symbol == "<<" else of)
    count = f"(unsigned {INT128.c}){b.code}" if b.type is INT128 else as_c(b, UINT64)
    if b.low >= 0 and b.high < 64:
        return f"{x} {symbol} {count}"
    last = of.bits - 1
    emptied = f"{x} >> {last}" if symbol == ">>" and of.low < 0 else "0"
    return f"{count} < {of.bits} ? {x} {symbol} ({count} & {last}) : {emptied}"


def _power(program: Program, a: Number, b: Number, of: Scalar) -> str:
    if b.is_constant and 0 < b.known <= 4:
        return " * ".join([as_c(a, of if of is INT128 else UINT64)] * b.known)
    return helper(program, "power", of, as_c(a, of), as_c(b, of))


def _compare(program: Program, symbol: str, a: Number, b: Number) -> Number:
    apply = COMPARISONS[symbol]
    if a.type.is_float or b.type.is_float:
        return _compare_floats(program, symbol, a, b)
    check_value_is_known(a, b)
    if a.is_constant and b.is_constant:
        return TRUE if apply(a.known, b.known) else FALSE
    # A comparison that the intervals decide is not made a constant, so both of its branches are
    # still translated: the types at their join must not depend on the intervals.
    lowest, highest = a.low - b.high, a.high - b.low
    outcomes = {apply(gap, 0) for gap in (lowest, highest, min(max(lowest, 0), highest))}
    if len(outcomes) == 1:
        return program.let(BOOL, constant(outcomes.pop()).code)
    work = cheapest_type(*interval(a, b)) or (INT128 if INT128 in (a.type, b.type) else None)
    expression = f"{as_c(a, work or UINT64)} {symbol} {as_c(b, work or UINT64)}"
    if work is None:
        signed, if_negative = (a, apply(-1, 0)) if a.low < 0 else (b, apply(0, -1))
        expression = f"{signed.code} < 0 ? {constant(if_negative).code} : {expression}"
    return program.let(BOOL, expression)


def _compare_floats(program: Program, symbol: str, a: Number, b: Number) -> Number:
    of, weak = float_type(a, b)
    x, y = as_c(a, of), as_c(b, of)
    whole, real = (b, a) if a.type.is_float else (a, b)
    may_round = max(-whole.low, whole.high) > _EXACT_IN_FLOAT64 and whole.high < INT128.high
    may_tie = not real.is_constant or abs(real.known) >= _EXACT_IN_FLOAT64
    if not (weak and may_round and may_tie) or program.as_numba:
        return program.let(BOOL, f"{x} {symbol} {y}")
    # Python compares an int with a float exactly, so a tie after rounding is tried again.
    exact = [f"({INT128.c}){n.code}" if n is real else _wide_code(n) for n in (a, b)]
    return program.let(BOOL, f"{x} != {y} ? {x} {symbol} {y} : {exact[0]} {symbol} {exact[1]}")


def _wide_code(number: Number) -> str:
    return constant(number.known, INT128).code if number.is_constant else number.code
