"""Complex arithmetic, as real arithmetic on the two parts."""

from functools import partial

from . import arithmetic
from .arithmetic import ONE, ZERO
from .datatypes import COMPLEX64, COMPLEX128, FLOAT32, FLOAT64, ComplexType, Scalar
from .diagnostics import mistyped, unsupported
from .program import Program
from .promotion import float_type
from .scalars import cast, select
from .values import Complex, Number, Value

_MAX_EXPONENT = 100


def parts(value: Value) -> tuple[Number, Number]:
    if isinstance(value, Complex):
        return value.real, value.imag
    if isinstance(value, Number):
        return value, ZERO
    raise mistyped(f"expected a number, not {value}")


def make(program: Program, real: Number, imag: Number) -> Complex:
    of, weak = float_type(real, imag)
    of = FLOAT32 if of.is_half else of
    return Complex(cast(program, real, of, weak), cast(program, imag, of, weak))


def type_with(part: Scalar) -> ComplexType:
    return COMPLEX128 if part is FLOAT64 else COMPLEX64


def binary(program: Program, symbol: str, left: Value, right: Value) -> Value:
    apply = partial(arithmetic.binary, program)
    if symbol == "**":
        return _power(program, make(program, *parts(left)), right)
    given = parts(left) + parts(right)
    of, weak = float_type(*given)
    a, b, c, d = (cast(program, part, FLOAT32 if of.is_half else of, weak) for part in given)
    if symbol in ("==", "!="):
        return apply("&" if symbol == "==" else "|", apply(symbol, a, c), apply(symbol, b, d))
    if symbol in ("+", "-"):
        return Complex(apply(symbol, a, c), apply(symbol, b, d))
    if symbol == "*":
        return Complex(
            apply("-", apply("*", a, c), apply("*", b, d)),
            apply("+", apply("*", a, d), apply("*", b, c)),
        )
    if symbol == "/":
        return _divide(program, a, b, c, d)
    raise mistyped(f"complex numbers have no '{symbol}'")


def _divide(program: Program, a: Number, b: Number, c: Number, d: Number) -> Complex:
    """Smith's method, which scales by the divisor's larger part so that no square overflows."""
    apply = partial(arithmetic.binary, program)
    real_is_larger = apply(">=", arithmetic.absolute(program, c), arithmetic.absolute(program, d))
    pick = partial(select, program, real_is_larger)
    large, small, p, q = pick(c, d), pick(d, c), pick(a, b), pick(b, a)
    ratio = select(program, apply("==", small, ZERO), small, apply("/", small, large))
    scale = apply("+", large, apply("*", small, ratio))
    scaled = apply("*", p, ratio)
    real = apply("+", p, apply("*", q, ratio))
    imag = pick(apply("-", q, scaled), apply("-", scaled, q))
    return Complex(apply("/", real, scale), apply("/", imag, scale))


def _power(program: Program, base: Complex, exponent: Value) -> Value:
    if not (
        isinstance(exponent, Number)
        and exponent.is_constant
        and exponent.known in range(-_MAX_EXPONENT, _MAX_EXPONENT + 1)
    ):
        raise unsupported("a complex power", "The exponent must be a small constant integer.")
    if exponent.known == 0:
        return Complex(*(cast(program, n, base.real.type, base.real.weak) for n in (ONE, ZERO)))
    result: Value = base
    for bit in f"{abs(int(exponent.known)):b}"[1:]:
        result = binary(program, "*", result, result)
        if bit == "1":
            result = binary(program, "*", result, base)
    return result if exponent.known > 0 else binary(program, "/", ONE, result)
