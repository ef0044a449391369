"""Datetimes and timedeltas, with NumPy's arithmetic. Each is a place that holds its ticks."""

from typing import Any

import numpy as np

from swath._core import time_scale
from swath._types.dtypes import promoted
from swath._types.times import PYTHONS_TIMES, check_times_fit, fits, numpy_time

from . import arithmetic, captures, places
from .arithmetic import COMPARISONS, ZERO
from .datatypes import ANY_NAT, BOOL, FLOAT64, INT32, INT64, TimeType
from .diagnostics import Diagnostic, mistyped, unsupported
from .program import Program
from .scalars import as_c, constant, narrowed, static_integer
from .values import NONE, Host, Number, Place, Value


def is_time(value: Value) -> bool:
    return isinstance(value, Place) and isinstance(value.type, TimeType)


def _type(time: Value) -> TimeType:
    assert isinstance(time, Place) and isinstance(time.type, TimeType)
    return time.type


def ticks(time: Value) -> Number:
    assert isinstance(time, Place)
    return Number(time.code, INT64)


def _store(program: Program, target: Place, count: Number) -> None:
    program.emit(f"{target.code} = {as_c(count, INT64)};")


def _made(program: Program, of: TimeType, count: Number | str) -> Place:
    time = places.allocate(program, of, "a time")
    _store(program, time, program.let(INT64, count) if isinstance(count, str) else count)
    return time


def _scale(time: Value, unit: str) -> tuple[int, ...] | None:
    """The arguments of sw_convert_time(), or None if the ticks stay as they are."""
    if not is_time(time) or _type(time) is ANY_NAT or _type(time).unit == unit:
        return None
    given = _type(time)
    wanted = TimeType(given.kind, unit)
    if (scale := time_scale(given.dtype, wanted.dtype)) is None:
        raise mistyped(f"{given.name} does not convert to {wanted.name}")
    return scale


def _call(function: str, time: Value, scale: tuple[int, ...]) -> str:
    return f"{function}({ticks(time).code}, {', '.join(map(str, scale))})"


def _excess(program: Program, time: Value, unit: str) -> str | None:
    """C that gives 1 if the time overflows the unit, -1 if it underflows, else 0.

    None if it always fits.
    """
    scale = _scale(time, unit)
    if scale is None or (not scale[0] and scale[1] <= scale[2]):
        return None
    known = program.captured_times.get(ticks(time).code)
    wanted = TimeType(_type(time).kind, unit).dtype
    if known:
        test = f"{program.reader.hold(fits)}({{}}, {program.reader.hold(wanted)})"
        if captures.observe(program, known, test, fits(known.target, wanted)):
            return None
    return _call("sw_time_excess", time, scale[:3])


def _wrapped_in_unit(program: Program, value: Value, unit: str) -> Number:
    """A time's ticks in `unit`, with no overflow check. An integer is taken as ticks."""
    if isinstance(value, Number) and not value.type.is_float:
        return Number(as_c(narrowed(program, value), INT64), INT64)
    if not is_time(value):
        raise mistyped(f"expected a time or an integer, not {value}")
    scale = _scale(value, unit)
    return program.let(INT64, _call("sw_convert_time", value, scale)) if scale else ticks(value)


def _in_unit(program: Program, value: Value, unit: str) -> Number:
    if excess := _excess(program, value, unit):
        program.require(f"!{excess}", "SW_TIME_OVERFLOW")
    return _wrapped_in_unit(program, value, unit)


def _compare(program: Program, symbol: str, a: Value, b: Value, unit: str) -> Number:
    """Compares two times exactly, even if one does not fit their common unit."""
    scales = [_scale(each, unit) for each in (a, b)]
    test = "==" if symbol == "!=" else symbol
    if all(scales):
        x, y = (
            _call("sw_wide_time", each, (scale or ())[:2])
            for each, scale in zip((a, b), scales, strict=True)
        )
        holds = f"{x} {test} {y}"
    else:
        x, y = (_wrapped_in_unit(program, each, unit).code for each in (a, b))
        holds = f"{x} {test} {y}"
        for time, form in ((a, "{} {} 0"), (b, "0 {1} {0}")):
            if is_time(time) and (scale := _scale(time, unit)):
                excess = program.let(INT32, _call("sw_time_excess", time, scale[:3])).code
                holds = f"({excess} ? {form.format(excess, test)} : {holds})"
    known = [f"{ticks(each).code} != SW_NAT" for each in (a, b) if is_time(each)]
    holds = " && ".join([*known, holds])
    return program.let(BOOL, f"!({holds})" if symbol == "!=" else holds)


def write(program: Program, target: Place, value: Value) -> None:
    of = _type(target)
    if is_time(value) and _type(value) is not ANY_NAT and _type(value).kind != of.kind:
        raise mistyped(f"cannot put {value} into {of.name}")
    _store(program, target, _in_unit(program, value, of.unit))


def common_type(types: list[TimeType]) -> TimeType:
    types = [of for of in types if of is not ANY_NAT] or types
    dtype = types[0].dtype
    try:
        for other in types:
            dtype = promoted(dtype, other.dtype)
    except TypeError as error:
        raise mistyped(str(error)) from None
    return TimeType.of(dtype)


def _common_unit(a: Value, b: Value) -> str:
    types = [_type(each) for each in (a, b) if is_time(each)]
    types = [of for of in types if of is not ANY_NAT] or types
    dates = [of for of in types if of.kind == "M"]
    # A date in months may take days, but a date in days has no length for a month.
    if len(dates) == 1 and not dates[0].unit.endswith(("Y", "M")):
        common_type([TimeType("m", of.unit) for of in types])
    return common_type([TimeType("M", of.unit) for of in types] if dates else types).unit


def is_nat(program: Program, time: Value) -> Number:
    if not is_time(time):
        raise mistyped(f"isnat() takes a datetime or a timedelta, not {time}")
    return program.let(BOOL, f"{ticks(time).code} == SW_NAT")


def _scaled(program: Program, symbol: str, delta: Value, factor: Number) -> Place:
    count, of = ticks(delta).code, _type(delta)
    if factor.type.is_float:
        size = program.let(FLOAT64, f"(double){count} {symbol[0]} {as_c(factor, FLOAT64)}").code
        valid, result = f"fabs({size}) < 0x1p63", f"(int64_t){size}"
    elif symbol == "*":
        valid, result = "true", arithmetic.binary(program, "*", ticks(delta), factor).code
    else:
        valid, result = f"{factor.code} != 0", f"{count} / {as_c(factor, INT64)}"
    return _made(program, of, f"{count} != SW_NAT && {valid} ? (int64_t)({result}) : SW_NAT")


def _divided(program: Program, symbol: str, x: Number, y: Number, unit: str) -> Value:
    known = f"{x.code} != SW_NAT && {y.code} != SW_NAT"
    result = arithmetic.binary(program, symbol, x, y)
    if symbol == "%":
        valid = f"{known} && {y.code} != 0"
        return _made(program, TimeType("m", unit), f"{valid} ? {result.code} : SW_NAT")
    return program.let(result.type, f"{known} ? {result.code} : {'NAN' if symbol == '/' else 0}")


# The kind of the result, by the symbol and the operands' kinds. An integer is "i".
_SUMS = {
    **dict.fromkeys(("M+m", "m+M", "M+i", "i+M", "M-m", "M-i"), "M"),
    **dict.fromkeys(("m+m", "m+i", "i+m", "M-M", "m-m", "m-i", "i-m"), "m"),
}


def _kind(value: Value) -> str:
    if isinstance(value, Number):
        return "f" if value.type.is_float else "i"
    return _type(value).kind if is_time(value) else "?"


def binary(program: Program, symbol: str, a: Value, b: Value) -> Value:
    kinds = _kind(a) + _kind(b)
    if kinds[0] in "Mm" and kinds[1] in "Mm" and ANY_NAT in (_type(a), _type(b)):
        # NaT is of the other's kind, unless it is added to a datetime.
        other = kinds[_type(a) is ANY_NAT]
        kinds = "Mm" if (symbol, other) == ("+", "M") else other * 2
    if symbol == "*" and kinds in ("im", "fm"):
        return binary(program, symbol, b, a)
    if symbol in ("*", "/", "//") and kinds in ("mi", "mf"):
        assert isinstance(b, Number)
        return _scaled(program, symbol, a, b)
    compares = symbol in COMPARISONS and kinds in ("MM", "mm", "mi", "im")
    divides = symbol in ("/", "//", "%") and kinds == "mm"
    if not compares and not divides and symbol.join(kinds) not in _SUMS:
        raise mistyped(f"there is no '{symbol}' between {a} and {b}")
    unit = _common_unit(a, b)
    if compares:
        return _compare(program, symbol, a, b, unit)
    x, y = _in_unit(program, a, unit), _in_unit(program, b, unit)
    if divides:
        return _divided(program, symbol, x, y, unit)
    total = program.let(
        INT64, f"sw_time_{'add' if symbol == '+' else 'subtract'}({x.code}, {y.code})"
    )
    return _made(program, TimeType(_SUMS[symbol.join(kinds)], unit), total)


def unary(program: Program, symbol: str, delta: Value) -> Value:
    """Applies "+", "-" or "abs" to a timedelta. NaT is its own negative."""
    if _type(delta).kind != "m" or symbol == "~":
        raise mistyped(f"there is no '{symbol}' of {delta}")
    if symbol == "abs":
        return _made(program, _type(delta), arithmetic.absolute(program, ticks(delta)))
    return binary(program, symbol, ZERO, delta)


def _constant_time(program: Program, made: Any) -> Place:
    time = _made(program, TimeType.of(made.dtype), constant(int(made.view(np.int64))))
    program.captured_times[time.code] = Host(made)
    return time


def is_time_class(target: Any) -> bool:
    """Whether it is a date or timedelta class of `datetime` or pandas."""
    is_time = isinstance(target, type) and issubclass(target, PYTHONS_TIMES)
    return is_time and target.__module__.partition(".")[0] in ("datetime", "pandas")


def construct_on_host(make: Any, program: Program, *arguments: Value, **keywords: Value) -> Value:
    """Evaluates datetime(2020, 1, 1) and its kin now, specialising on their arguments."""

    def known(value: Value) -> Any:
        if isinstance(value, Host):
            return captures.setting(program, value)
        if isinstance(value, Number) and value.is_constant:
            return value.known
        return static_integer(program, value, f"an argument of {make.__name__}()")

    given, named = list(map(known, arguments)), {k: known(v) for k, v in keywords.items()}
    try:
        made = make(*given, **named)
        if getattr(made, "tzinfo", None) or {"now", "today"} & {*given, *named.values()}:
            raise unsupported("a time zone or the present time", "Capture a time with no zone.")
        return _constant_time(program, numpy_time(made))
    except (TypeError, ValueError, OverflowError) as error:
        raise Diagnostic(type(error), str(error)) from None


def construct(make: Any, program: Program, value: Value, unit: Value = NONE) -> Value:
    """np.datetime64() and np.timedelta64()."""
    if not isinstance(unit, Host):
        raise mistyped(f"a unit of time must be a string, not {unit}")
    named = captures.setting(program, unit)
    units = () if named is None else (named,)
    try:
        if isinstance(value, Host):
            made = make(captures.setting(program, value), *units)
            if units and isinstance(value.target, str):
                check_times_fit(value.target, made.dtype)
            return _constant_time(program, made)
        of = _type(value) if is_time(value) and not units else TimeType.of(make(0, *units).dtype)
    except (TypeError, ValueError) as error:
        raise Diagnostic(type(error), str(error)) from None
    time = places.allocate(program, of, "a time")
    write(program, time, value)
    if isinstance(value, Number) and value.is_constant and not value.type.is_float:
        program.captured_times[time.code] = Host(np.int64(INT64.wrap(value.known)).view(of.dtype))
    return time
