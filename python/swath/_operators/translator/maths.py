"""Functions of numbers, under the names that `math` and NumPy give them."""

import math
from collections.abc import Callable
from functools import partial, reduce, wraps

from . import arithmetic, complexes, library, times
from .arithmetic import ONE, ZERO, function
from .datatypes import BOOL, FLOAT32, INT64, INT128, UINT64, ComplexType, DataType, Scalar
from .diagnostics import mistyped, unsupported
from .helpers import helper
from .joins import choose
from .operations import binary, elementwise, truth, unary
from .program import Program
from .promotion import exceeds_int64, float_type
from .scalars import (
    as_c,
    cast,
    constant,
    integer,
    real,
    select,
    static_integer,
    strong,
)
from .stores import freeze, type_of
from .values import Complex, Host, Items, Number, Value

Intrinsic = Callable[..., Value]

_ONE_ARGUMENT = (
    "acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp2 expm1 fabs lgamma log log10 "
    "log1p log2 sin sinh sqrt tan tanh"
)
_TWO_ARGUMENTS = "atan2 copysign fmod hypot nextafter pow remainder"
_MAX_EXACT_DIGITS = 22  # 10^22 is the largest power of ten that float64 holds exactly.
_INFINITY = constant(math.inf)


def convert(program: Program, value: Value, of: DataType, weak: bool = False) -> Value:
    if isinstance(of, ComplexType):
        return Complex(*(cast(program, part, of.part, weak) for part in complexes.parts(value)))
    assert isinstance(of, Scalar)
    value = times.ticks(value) if times.is_time(value) else value
    return cast(program, real(value, f"what becomes {of.name}"), of, weak)


def to_int(program: Program, x: Value) -> Value:
    number = real(x, "the argument of int()")
    return cast(program, number, number.type if number.type in (UINT64, INT128) else INT64, True)


def absolute(program: Program, x: Value) -> Value:
    if times.is_time(x):
        return times.unary(program, "abs", x)
    if isinstance(x, Complex):
        return function(program, "hypot", x.real, x.imag)
    return arithmetic.absolute(program, real(x, "the argument of abs()"))


def whole(name: str, program: Program, x: Value) -> Number:
    """Rounds a float to a whole number by the C function `name`, keeping its type."""
    number = real(x, "what is rounded")
    return function(program, name, number) if number.type.is_float else number


def round_to(program: Program, x: Value, digits: Value = ZERO) -> Value:
    """Rounds to decimal digits: a NumPy float by scaling, as NumPy does, and Python's exactly."""
    count = static_integer(program, digits, "a number of digits")
    number = real(x, "what is rounded")
    if count == 0 or (count > 0 and not number.type.is_float):
        return whole("rint", program, number)
    if not number.type.is_float:
        return program.call(Host(library.round_integer), number, constant(10 ** min(-count, 19)))
    if number.weak and 0 < count <= _MAX_EXACT_DIGITS and not program.as_numba:
        rounded = program.call(Host(library.round_float), number, constant(10.0**count))
        return convert(program, rounded, number.type, True)
    scale, (there, back) = constant(10.0 ** min(abs(count), 308)), "*/" if count > 0 else "/*"
    scaled = whole("rint", program, arithmetic.binary(program, there, number, scale))
    return cast(program, arithmetic.binary(program, back, scaled, scale), number.type, number.weak)


def divide_with_rest(program: Program, a: Value, b: Value) -> Value:
    return Items([binary(program, "//", a, b), binary(program, "%", a, b)])


def _bits(name: str, program: Program, x: Value) -> Value:
    size = as_c(arithmetic.absolute(program, integer(x, f"the argument of {name}()")), UINT64)
    return program.let(INT64, helper(program, name, UINT64, size), True, (0, 64))


bit_count, bit_length = partial(_bits, "bit_count"), partial(_bits, "bit_length")


def _of_reals(name: str, count: int) -> Intrinsic:
    def intrinsic(program: Program, *arguments: Value) -> Value:
        if len(arguments) != count:
            raise mistyped(f"{name}() takes {count} arguments, not {len(arguments)}")
        numbers = [real(x, f"an argument of {name}()") for x in arguments]
        if name == "nextafter" and float_type(*numbers)[0].is_half:
            raise unsupported("nextafter() of 16-bit floats")
        return function(program, name, *numbers)

    return intrinsic


fused = _of_reals("fma", 3)


def _is_nan(program: Program, x: Value) -> Value:
    return binary(program, "!=", x, x)


def _size_test(symbol: str, combine: str, program: Program, x: Value) -> Value:
    parts = complexes.parts(x)[: 1 + isinstance(x, Complex)]
    tests = [binary(program, symbol, absolute(program, part), _INFINITY) for part in parts]
    return reduce(partial(binary, program, combine), tests)


def _log(program: Program, x: Value, base: Value | None = None) -> Value:
    if base is None:
        return _C["log"](program, x)
    of, weak = float_type(real(x, "the argument of log()"), real(base, "the base of log()"))
    logs = [_log(program, convert(program, each, of, weak)) for each in (x, base)]
    return binary(program, "/", *logs)


def _hypot(program: Program, first: Value, *rest: Value) -> Value:
    return reduce(partial(_C["hypot"], program), rest, _C["fabs"](program, first))


def _gcd(program: Program, a: Value, b: Value) -> Value:
    numbers = [integer(each, "an argument of gcd()") for each in (a, b)]
    of = UINT64 if exceeds_int64(*numbers) else INT64
    return convert(program, program.call(Host(library.gcd), *numbers), of, True)


def _scaled(factor: float) -> Intrinsic:
    return lambda program, x: binary(program, "*", x, constant(factor))


def _to_whole(name: str) -> Intrinsic:
    return lambda program, x: to_int(program, whole(name, program, x))


def _extreme(symbol: str, nan_wins: bool, program: Program, a: Value, b: Value) -> Value:
    if times.is_time(a) and times.is_time(b):
        missing = times.is_nat(program, b if nan_wins else a)
        wins = binary(program, "|", binary(program, symbol, b, a), missing)
        return choose(program, truth(program, wins), (a, b))
    x, y = (real(each, "what is compared") for each in (a, b))
    result = arithmetic.extreme(program, symbol, x, y)
    if not result.type.is_float:
        return result
    # Python's rule keeps x if either is NaN.
    return select(program, truth(program, _is_nan(program, y if nan_wins else x)), y, result)


def _clip(program: Program, x: Value, low: Value, high: Value) -> Value:
    return _extreme("<", True, program, _extreme(">", True, program, x, low), high)


def _sign(program: Program, x: Value) -> Value:
    number = real(x, "the argument of sign()")
    above, below = (arithmetic.binary(program, symbol, number, ZERO) for symbol in "><")
    sign = arithmetic.binary(program, "-", above, below)
    if not number.type.is_float:
        return cast(program, sign, INT64)
    sign = cast(program, sign, number.type)
    return select(program, truth(program, _is_nan(program, number)), number, sign)


def _where(program: Program, condition: Value, yes: Value, no: Value) -> Value:
    pick = partial(select, program, truth(program, condition))
    if isinstance(yes, Number) and isinstance(no, Number):
        return pick(yes, no)
    if not all(isinstance(each, Number | Complex) for each in (yes, no)):
        return choose(program, truth(program, condition), (no, yes))
    return complexes.make(program, *map(pick, complexes.parts(yes), complexes.parts(no)))


def _exp(program: Program, x: Value) -> Value:
    if not isinstance(x, Complex):
        return _C["exp"](program, x)
    size = function(program, "exp", x.real)
    turn = (function(program, name, x.imag) for name in ("cos", "sin"))
    return Complex(*(arithmetic.binary(program, "*", size, part) for part in turn))


def _log_add_exp(program: Program, a: Value, b: Value) -> Value:
    # Equal infinities would give NaN as their difference.
    gap = _where(program, binary(program, "==", a, b), ZERO, binary(program, "-", a, b))
    small = _C["exp"](program, unary(program, "-", _C["fabs"](program, gap)))
    return binary(program, "+", _extreme(">", True, program, a, b), _C["log1p"](program, small))


def _truncated_rest(program: Program, a: Value, b: Value) -> Value:
    if any(real(each, "an argument of fmod()").type.is_float for each in (a, b)):
        return _C["fmod"](program, a, b)
    rest = binary(program, "%", a, b)
    signs_differ = binary(program, "!=", *(binary(program, "<", each, ZERO) for each in (a, b)))
    floored = binary(program, "&", signs_differ, truth(program, rest))
    return _where(program, floored, binary(program, "-", rest, b), rest)


def _conjugate(program: Program, x: Value) -> Value:
    return Complex(x.real, arithmetic.unary(program, "-", x.imag)) if isinstance(x, Complex) else x


def _part(position: int, program: Program, x: Value) -> Value:
    """The real or imaginary part. NumPy gives a view of an array's, so both become read-only."""

    def part_of(number: Value) -> Value:
        parts = complexes.parts(number)
        return cast(program, parts[position], parts[0].type, parts[0].weak)

    part = elementwise(program, part_of, x)
    freeze(program, x)
    freeze(program, part)
    return part


def _logical(symbol: str) -> Intrinsic:
    return lambda program, a, b: binary(program, symbol, truth(program, a), truth(program, b))


def infix(symbol: str) -> Intrinsic:
    return lambda program, a, b: binary(program, symbol, a, b)


def prefix(symbol: str) -> Intrinsic:
    return lambda program, x: unary(program, symbol, x)


def universal(intrinsic: Intrinsic) -> Intrinsic:
    """Makes an intrinsic a NumPy ufunc: it takes arrays too, and its result is strongly typed."""

    def on_numbers(program: Program, *numbers: Value) -> Value:
        result = intrinsic(program, *numbers)
        if isinstance(result, Complex):
            return convert(program, result, type_of(program, result))
        return strong(result) if isinstance(result, Number) else result

    def applied(program: Program, *arguments: Value) -> Value:
        return elementwise(program, partial(on_numbers, program), *arguments)

    return wraps(intrinsic)(applied)


def _of_math(intrinsic: Intrinsic) -> Intrinsic:
    """Makes an intrinsic a function of `math`: it gives Python's bools, and no 16-bit float."""

    def widened(program: Program, x: Value) -> Value:
        is_half = isinstance(x, Number) and x.type.is_half and not program.as_numba
        return convert(program, x, FLOAT32) if is_half else x

    def applied(program: Program, *arguments: Value) -> Value:
        result = intrinsic(program, *(widened(program, x) for x in arguments))
        is_bool = isinstance(result, Number) and result.type is BOOL
        return truth(program, result) if is_bool else result

    return wraps(intrinsic)(applied)


def _round_items(program: Program, x: Value, decimals: Value = ZERO) -> Value:
    return universal(round_to)(program, x, decimals)


_C = {name: _of_reals(name, 1) for name in _ONE_ARGUMENT.split()}
_C |= {name: _of_reals(name, 2) for name in _TWO_ARGUMENTS.split()}
_COMMON: dict[str, Intrinsic] = _C | {
    "degrees": _scaled(180 / math.pi),
    "radians": _scaled(math.pi / 180),
    "isnan": _is_nan,
    "isinf": partial(_size_test, "==", "|"),
    "isfinite": partial(_size_test, "<", "&"),
}

_MATH: dict[str, Intrinsic] = _COMMON | {
    "ceil": _to_whole("ceil"),
    "floor": _to_whole("floor"),
    "trunc": _to_whole("trunc"),
    "fma": fused,
    "gamma": _of_reals("tgamma", 1),
    "gcd": _gcd,
    "hypot": _hypot,
    "isqrt": lambda program, n: program.call(Host(library.isqrt), integer(n, "isqrt()'s argument")),
    "log": _log,
}
MATH = {name: _of_math(each) for name, each in _MATH.items()}

_NUMPY_INFIX = {
    "add": "+",
    "subtract": "-",
    "multiply": "*",
    "divide": "/",
    "floor_divide": "//",
    "remainder": "%",
    "power": "**",
    "bitwise_and": "&",
    "bitwise_or": "|",
    "bitwise_xor": "^",
    "left_shift": "<<",
    "right_shift": ">>",
    "less": "<",
    "less_equal": "<=",
    "greater": ">",
    "greater_equal": ">=",
    "equal": "==",
    "not_equal": "!=",
}
_NUMPY_PREFIX = {"negative": "-", "positive": "+", "invert": "~", "logical_not": "not"}

_NUMPY: dict[str, Intrinsic] = {
    **{f"arc{name[1:]}" if name[0] == "a" else name: f for name, f in _COMMON.items()},
    **{name: infix(symbol) for name, symbol in _NUMPY_INFIX.items()},
    **{name: prefix(symbol) for name, symbol in _NUMPY_PREFIX.items()},
    **{name: partial(whole, name) for name in ("ceil", "floor", "trunc", "rint")},
    "absolute": absolute,
    "angle": lambda program, x: function(program, "atan2", *reversed(complexes.parts(x))),
    "bitwise_count": bit_count,
    "clip": _clip,
    "conjugate": _conjugate,
    "deg2rad": _COMMON["radians"],
    "rad2deg": _COMMON["degrees"],
    "exp": _exp,
    "fmax": partial(_extreme, ">", False),
    "fmin": partial(_extreme, "<", False),
    "fmod": _truncated_rest,
    "isnat": times.is_nat,
    "logical_and": _logical("&"),
    "logical_or": _logical("|"),
    "logical_xor": _logical("^"),
    "logaddexp": _log_add_exp,
    "maximum": partial(_extreme, ">", True),
    "minimum": partial(_extreme, "<", True),
    "sign": _sign,
    "signbit": lambda program, x: binary(program, "<", _C["copysign"](program, ONE, x), ZERO),
    "square": lambda program, x: binary(program, "*", x, x),
    "where": _where,
}
del _NUMPY["pow"]  # NumPy's is `power` by another name.

NUMPY: dict[str, Intrinsic] = {name: universal(each) for name, each in _NUMPY.items()} | {
    "divmod": divide_with_rest,
    "gcd": _gcd,
    "imag": partial(_part, 1),
    "real": partial(_part, 0),
    "round": _round_items,
}
