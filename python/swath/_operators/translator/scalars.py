"""Constants, casts and choices of real numbers: how each gets its type and its C."""

import math
from collections.abc import Callable
from typing import Any

from .datatypes import BOOL, FLOAT32, FLOAT64, INT32, INT64, INT128, UINT32, UINT64, Scalar
from .diagnostics import mistyped, unsupported
from .program import Program
from .promotion import check_value_is_known, float_traits, interval, joined_traits, joined_type
from .values import Number, Traits, Value

_SUFFIXES = {UINT32: "u", INT64: "L", UINT64: "uL"}
_MAX_PATH_LENGTH = 500  # Paths nest, and Python's parser has a limit.


def python_type(value: float) -> Scalar:
    if isinstance(value, bool):
        return BOOL
    if isinstance(value, int):
        return UINT64 if value > INT64.high else INT64
    return FLOAT64


def constant(value: Any, of: Scalar | None = None, weak: bool = False) -> Number:
    """A weak Python number, or one of type `of`. An int may be too large for all but floats."""
    if of is None:
        of, weak = python_type(value), True
    number = Number("", of, weak)
    _make_constant(number, value)
    return number


def _make_constant(number: Number, value: Any) -> None:
    number.code = _literal(value, number.type)
    number.known = value
    number.sources = ()
    if not number.type.is_float:
        number.low = number.high = int(value)
        number.traits = number.traits._replace(non_negative_if=None, large=value > INT64.high)


def _literal(value: Any, of: Scalar) -> str:
    if of is BOOL:
        return "true" if value else "false"
    if of is INT128:
        high, low = _literal(value >> 64, INT64), _literal(value, UINT64)
        return f"({high} * (({of.c})1 << 64) + {low})"
    if not of.is_float:
        value = of.wrap(value)
        suffix = _SUFFIXES.get(of, "")
        if value < 0 and value == of.low:
            return f"({value + 1}{suffix} - 1)"
        return f"({value}{suffix})" if value < 0 else f"{value}{suffix}"
    text = repr(float(value)).replace("inf", "INFINITY").replace("nan", "NAN")
    if of is not FLOAT64 or not math.isfinite(value):
        return f"(({of.c}){text})"
    return f"({text})" if text[0] == "-" else text


def derive(program: Program, result: Number, compute: Callable[..., Any], *inputs: Number) -> None:
    """Constant propagation: if the host knows the inputs, records how it computes `result`."""
    if any(number.known is None for number in inputs):
        return
    paths = [number.path if number.sources else _python(number.known) for number in inputs]
    if sum(map(len, paths)) < _MAX_PATH_LENGTH:
        result.known = compute(*(number.known for number in inputs))
        result.path = f"{program.reader.hold(compute)}({', '.join(paths)})"
        result.sources = tuple({source: None for n in inputs for source in n.sources})


def _python(value: float) -> str:
    return f"float('{value}')" if isinstance(value, float) else repr(value)


def specialise_on(program: Program, number: Number) -> int:
    """Turns an integer that the host knows into a constant, with guards on its captures."""
    for source in number.sources:
        program.reader.guard(f"{source.path} == {source.known!r}")
        _make_constant(source, source.known)
    _make_constant(number, number.known)
    return int(number.known)


def real(value: Value, role: str) -> Number:
    if not isinstance(value, Number):
        raise mistyped(f"{role} must be a real number, not {value}")
    return value


def integer(value: Value, role: str) -> Number:
    if not isinstance(value, Number) or value.type.is_float:
        raise mistyped(f"{role} must be an integer, not {value}")
    return value


def static_integer(program: Program, value: Value, role: str) -> int:
    number = integer(value, role)
    if number.known is None:
        raise unsupported(f"{role} that depends on the data", "Use a constant or captured integer.")
    return specialise_on(program, number)


def within(number: Number, low: int, high: int) -> Number:
    """The same integer, which the caller knows to lie in [low, high]."""
    if number.is_constant:
        return number
    low, high = max(low, number.low), min(high, number.high)
    return Number(number.code, number.type, number.weak, (low, max(low, high)), number.traits)


def settled(program: Program, number: Number) -> Number:
    """Narrows an int128 to 64 bits, if its interval now allows. A non-negative one may wrap."""
    if number.type is not INT128 or (number.low < 0 and not INT64.holds(number.low, number.high)):
        return number
    of = INT64 if number.low < 0 else UINT64
    return with_traits(cast(program, number, of, number.weak), number.weak, number.traits)


def narrowed(program: Program, number: Number) -> Number:
    """Narrows an int128 to a type that can be stored, with a run-time check that it fits."""
    if number.type is not INT128:
        return number
    check_value_is_known(number)
    result = cast(program, number, INT64, number.weak)
    program.require(f"{result.code} == {number.code}", "SW_INTEGER_OVERFLOW")
    return result


def with_traits(number: Number, weak: bool, traits: Traits) -> Number:
    if (number.weak, number.traits) == (weak, traits):
        return number
    other = Number(number.code, number.type, weak, (number.low, number.high), traits)
    other.known, other.path, other.sources = number.known, number.path, number.sources
    return other


def strong(number: Number) -> Number:
    """Converts a weakly typed Python number to the NumPy scalar that it would become."""
    nominal = INT64 if number.type is INT128 else number.type
    return (
        with_traits(number, False, number.traits._replace(nominal=nominal))
        if number.weak
        else number
    )


def cheapest_type(low: int, high: int) -> Scalar | None:
    """The cheapest C type in which to work on integers in [low, high]."""
    return next((of for of in (INT32, UINT32, INT64, UINT64) if of.holds(low, high)), None)


def rounded(program: Program, expression: str, of: Scalar, weak: bool, *operands: Number) -> Number:
    """Emits a float operation. One on 16-bit floats is computed in float32, and then rounded."""
    if of.is_half:
        return cast(program, program.let(FLOAT32, expression), of)
    return program.let(of, expression, weak, None, float_traits(of, weak, *operands))


def check_width(*integers: Number) -> None:
    for number in integers:
        if number.type is not INT128 and not INT64.low <= number.low <= UINT64.high:
            raise unsupported(
                f"the integer {number.known}, which needs more than 64 bits,",
                "Integers wrap by themselves; np.uint64(x) is x modulo 2**64.",
            )


def as_c(number: Number, of: Scalar) -> str:
    """C for the number in type `of`. Integers wrap, and floats saturate to integers."""
    code, source = number.code, number.type
    if of.is_float or of is BOOL:
        check_value_is_known(number)
    if number.is_constant and not source.is_float:
        if not of.is_float:
            check_width(number)
        if not of.is_half:
            return _literal(number.known, of)
        code = _literal(number.known, FLOAT64)
    elif source is INT128 and of.is_half:
        code = f"(double){code}"
    if source is of:
        return code
    if of is BOOL:
        return f"({code} != 0)"
    if of.is_half:
        return f"sw_round_{of.name}({code})"
    if source.is_float and not of.is_float:
        floor, ceiling = (_literal(limit, source) for limit in (of.low, of.high + 1))
        low, high = _literal(of.low, of), _literal(of.high, of)
        return (
            f"(({of.c})({code} >= {ceiling} ? {high} : {code} > {floor} ? ({of.c}){code}"
            f" : {code} == {code} ? {low} : 0))"
        )
    if of.is_float and source in (INT64, UINT64) and INT32.holds(number.low, number.high):
        code = f"(int32_t){code}"
    return f"({of.c}){code}"


def cast(program: Program, number: Number, of: Scalar, weak: bool = False) -> Number:
    source = number.type
    expression = as_c(number, of)
    exact = not source.is_float and not of.is_float
    traits = Traits(number.traits.nominal if weak else of)
    if weak and exact and (source is of or of.holds(number.low, number.high)):
        traits = number.traits
    elif of is UINT64 and number.traits.large:
        traits = traits._replace(large=True)
    if source is of and (number.weak == weak or of is BOOL):
        return with_traits(number, weak, traits)
    convert: Callable[[int], int] = bool if of is BOOL else of.wrap
    if number.is_constant and (exact or of is FLOAT64):
        return constant(convert(number.known) if exact else float(number.known), of, weak)
    result = program.let(of, expression, weak, interval(number) if exact else None, traits)
    if exact:
        derive(program, result, convert, number)
    return result


def select(program: Program, condition: Number, yes: Number, no: Number) -> Number:
    of, weak = joined_type(program, (yes, no))
    traits = joined_traits(of, weak, (yes, no))
    if condition.is_constant:
        return with_traits(cast(program, yes if condition.known else no, of, weak), weak, traits)
    expression = f"{condition.code} ? {as_c(yes, of)} : {as_c(no, of)}"
    return program.let(of, expression, weak, interval(yes, no), traits)
