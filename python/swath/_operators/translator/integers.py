"""The interval, sign and type of the result of an operator on two integers.

A result that may be negative and may be 2^63 or more is held in 128 bits, until a later step
narrows its interval again. All others wrap in 64 bits.
"""

import operator

from .datatypes import INT64, INT128, UINT32, UINT64, Scalar
from .promotion import (
    Interval,
    are_grown,
    check_value_is_known,
    exceeds_int64,
    interval,
    is_bits_only,
    non_negative_if,
)
from .values import Conditions, Number

DIVISIONS = {"//": "floor_divide", "%": "modulo"}
BITWISE = ("&", "|", "^")
SHIFTS = ("<<", ">>")
_MONOTONIC = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "<<": operator.lshift,
    ">>": operator.rshift,
}


def exact_interval(symbol: str, a: Number, b: Number) -> Interval | None:
    """The interval of Python's unbounded result, or None if it is too large to compute."""
    if symbol == "%":
        return min(b.low + 1, 0), max(b.high - 1, 0)
    if symbol == "//" and b.low <= 0:
        size = max(-a.low, a.high)
        return (0 if min(a.low, b.low) >= 0 else -size), size
    if symbol in BITWISE:
        return _bitwise_interval(symbol, a, b)
    is_small = b.low >= 0 and b.high < 64
    if symbol == ">>" and not is_small:
        return min(a.low, 0), max(a.high, 0)
    if symbol == "**":
        size = max(-a.low, a.high, 1) ** b.high if is_small else 0
        return (0 if a.low >= 0 else -size, size) if is_small else None
    return None if symbol == "<<" and not is_small else _corners(symbol, a, b)


def _corners(symbol: str, a: Number, b: Number) -> Interval:
    """The interval of an operation that is monotonic in each operand, from its four corners."""
    apply = _MONOTONIC[symbol]
    ends = apply(a.low, b.low), apply(a.low, b.high), apply(a.high, b.low), apply(a.high, b.high)
    return min(ends), max(ends)


def _bitwise_interval(symbol: str, a: Number, b: Number) -> Interval:
    highs = [number.high for number in (a, b) if number.low >= 0]
    if symbol == "&" and highs:
        return 0, min(highs)
    low, high = interval(a, b)
    size = 1 << max(~low, high).bit_length()
    return (0 if low >= 0 else -size), size - 1


def non_negative_result(symbol: str, a: Number, b: Number) -> Conditions | None:
    """The conditions under which Python's result is not negative."""
    if symbol == "-":
        return None
    if (symbol == "*" and a.code == b.code) or (
        symbol == "**" and b.is_constant and b.known % 2 == 0
    ):
        return frozenset()
    if symbol == "&":
        return min(
            (c for n in (a, b) if (c := non_negative_if(n)) is not None), key=len, default=None
        )
    return non_negative_if(
        *((b,) if symbol == "%" else (a,) if symbol in (*SHIFTS, "**") else (a, b))
    )


def grows_to_uint64(symbol: str, a: Number, b: Number) -> bool:
    """Whether a product or shift of up to 32 bits by as many needs uint64, as `high << 32` does."""
    if symbol not in ("*", "<<", "**") or not UINT32.holds(*interval(a, b)):
        return False
    limits = exact_interval(symbol, a, b)
    return limits is not None and UINT64.holds(*limits) and not INT64.holds(*limits)


def wide_type(symbol: str, a: Number, b: Number, wraps: bool) -> tuple[Scalar, bool]:
    """The type of arithmetic on a uint64 or an int128, and whether its result is modular.

    `wraps` says that NumPy would compute it in uint64.
    """
    limits = exact_interval(symbol, a, b)
    left_decides = symbol in (*SHIFTS, "**")
    sources = (a,) if left_decides else (a, b)
    if symbol in (*DIVISIONS, ">>"):
        is_mask = symbol == "%" and b.is_constant and b.low > 0 and b.low.bit_count() == 1
        check_value_is_known(*(() if is_mask else (a, b)))
    elif left_decides:
        check_value_is_known(b)
    is_non_negative = non_negative_result(symbol, a, b) == frozenset() or (
        limits and limits[0] >= 0
    )
    # Hash-style arithmetic overflows 64 bits on purpose, so it and all that is mixed into it stay
    # uint64 and wrap. It is known by a modular operand, or by a constant of 2^63 or more.
    is_hash = any(n.type is UINT64 and n.traits.modular for n in sources)
    if any(n.traits.large for n in sources):
        overflows = symbol == "+" and is_non_negative and not (limits and UINT64.holds(*limits))
        is_hash = is_hash or symbol in ("*", "^") or bool(overflows)
    if (
        is_non_negative
        or (is_hash and symbol not in DIVISIONS)
        or (wraps and interval(*sources)[0] >= 0)
    ):
        return UINT64, is_hash
    wraps_as_int64 = are_grown(*sources) and symbol not in (*DIVISIONS, ">>")
    if wraps_as_int64 or not exceeds_int64(*sources) or (limits and INT64.holds(*limits)):
        return INT64, False
    # Adding 64-bit steps cannot overflow 128 bits, even where a loop has widened the interval.
    is_step = symbol in ("+", "-") and any(n.high - n.low < 1 << 72 for n in (a, b))
    is_exact = is_step or (limits is not None and INT128.holds(*limits))
    return INT128, not is_exact or any(map(is_bits_only, sources))
