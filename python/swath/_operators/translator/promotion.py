"""Type promotion, such that each result has the value that Python or NumPy's scalars would give.

Integers compute in 64 bits, so a result's C type does not tell how NumPy would promote it. Its
`Traits` do. docs/python-operators.md has the rules as a table.
"""

import math
from collections.abc import Iterable, Sequence
from functools import reduce

from .datatypes import (
    BOOL,
    BRAIN_FLOAT16,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    INT64,
    INT128,
    INTEGERS,
    UINT64,
    Scalar,
    promote,
)
from .diagnostics import mistyped
from .program import Program
from .values import Conditions, Number, Traits

Interval = tuple[int, int]

# Each float type holds every integer up to the first size, and no finite number past the second.
_FLOAT_SIZES = {
    FLOAT16: (1 << 11, 65504.0),
    BRAIN_FLOAT16: (1 << 8, float.fromhex("0x1.fep127")),
    FLOAT32: (1 << 24, float.fromhex("0x1.fffffep127")),
}


def interval(*numbers: Number) -> Interval:
    return min(number.low for number in numbers), max(number.high for number in numbers)


def exceeds_int64(*numbers: Number) -> bool:
    return any(number.type in (UINT64, INT128) for number in numbers)


def are_grown(*numbers: Number) -> bool:
    """Whether the numbers exceed int64 only as a product or shift of narrower ones."""
    return all(number.traits.grown for number in numbers if exceeds_int64(number))


def is_bits_only(number: Number) -> bool:
    """Whether only the number's low 64 bits are known, and so neither its value nor its sign."""
    return number.type is INT128 and number.traits.modular


def check_value_is_known(*numbers: Number) -> None:
    if any(map(is_bits_only, numbers)):
        raise mistyped(
            "a product or a shift of both uint64 and signed integers may wrap, and has no sign",
            "Cast it, or its operands, with np.uint64(), np.int64() or float().",
        )


def non_negative_if(*numbers: Number) -> Conditions | None:
    """The guards under which none of the integers is negative in Python; None if none do."""
    conditions: Conditions = frozenset()
    for number in numbers:
        if number.low < 0:
            if number.traits.non_negative_if is None:
                return None
            conditions |= number.traits.non_negative_if
    return conditions


def is_non_negative(program: Program, number: Number) -> bool:
    """Whether Python's integer cannot be negative. This adds the guards that the answer needs."""
    conditions = non_negative_if(number)
    if number.low < 0 and number.sources:
        conditions = frozenset({(f"{number.path} >= 0", number.known >= 0)})
    if conditions is None:
        return False
    for condition, holds in sorted(conditions):
        program.reader.guard(condition, holds)
    return all(holds for _, holds in conditions)


def _common(types: Iterable[Scalar]) -> Scalar:
    """NumPy's promotion, with int64 standing for the float64 that it makes of two integers."""
    given = list(types)
    of = reduce(promote, given, BOOL)
    return INT64 if of is UINT64 and any(each.low < 0 for each in given) else of


def nominal_type(*numbers: Number) -> Scalar:
    """The type that NumPy would give integer arithmetic on the numbers."""
    strong = [number for number in numbers if not number.weak]
    of = _common(number.traits.nominal for number in strong or numbers)
    meets_int = any(number.weak and number.type is not BOOL for number in numbers)
    return INT64 if of is BOOL and strong and meets_int else of


def covering(nominal: Scalar, low: int, high: int) -> Scalar:
    """Widens `nominal` until the float that it promotes to holds every integer in the interval."""
    for bits, real in ((16, FLOAT16), (32, FLOAT32)):
        if nominal.bits < bits and max(-low, high) > _FLOAT_SIZES[real][0]:
            nominal = next(
                of for of in INTEGERS if of.bits == bits and (of.low < 0) == (nominal.low < 0)
            )
    return nominal


def float_type(*numbers: Number) -> tuple[Scalar, bool]:
    """The type of float arithmetic on the numbers, and whether it is weak."""
    strong = [number for number in numbers if not number.weak]
    if floats := [number.type for number in strong if number.type.is_float]:
        return reduce(promote, floats + [number.traits.nominal for number in strong]), False
    return FLOAT64, not strong


def float_traits(of: Scalar, weak: bool, *numbers: Number) -> Traits:
    return Traits(nominal_type(*numbers) if weak else of)


def joined_type(program: Program, numbers: Sequence[Number]) -> tuple[Scalar, bool]:
    """The type of a value that is one of the numbers, and whether it is weak."""
    strong = [number for number in numbers if not number.weak]
    weak = [number for number in numbers if number.weak]
    of = reduce(promote, [number.type for number in strong], BOOL)
    is_weak = of is BOOL and any(number.type is not BOOL for number in weak)
    if program.as_numba:
        return reduce(promote, [number.type for number in weak], of), is_weak
    if of.is_float:
        of = float_type(*strong)[0]
        holds = of is FLOAT64 or all(_float_holds(program, of, number) for number in weak)
        return of if holds else FLOAT64, False
    if any(number.type.is_float for number in weak):
        return FLOAT64, is_weak
    if all(number.type is BOOL for number in numbers):
        return BOOL, not strong
    if exceeds_int64(*numbers):
        if all(n.type is not INT128 and is_non_negative(program, n) for n in numbers):
            return UINT64, is_weak
        return INT64 if INT64.holds(*interval(*numbers)) else INT128, is_weak
    fits = not is_weak and all(_is_within(program, number, of.low, of.high) for number in weak)
    return of if fits else INT64, is_weak


def joined_traits(of: Scalar, weak: bool, numbers: Sequence[Number]) -> Traits:
    """The traits of a value that is one of the numbers, given its `joined_type`."""
    if of.is_float or of is BOOL:
        return float_traits(of, weak, *numbers)
    nominal = nominal_type(*numbers)
    if not weak and of.bits < 64:
        nominal = of
    elif not weak:
        nominal = INT64 if of is INT128 else covering(nominal, *interval(*numbers))
    modular = any(
        is_bits_only(number) if of is INT128 else number.traits.modular for number in numbers
    )
    large = of is UINT64 and any(number.traits.large for number in numbers)
    return Traits(
        nominal, non_negative_if(*numbers), large, modular, of is UINT64 and are_grown(*numbers)
    )


def fills(field: Scalar, number: Number) -> bool:
    """Whether the field holds the integer, or wraps it only as NumPy's scalar would have."""
    if field.is_float or number.type.is_float:
        return False
    is_numpys = (
        not number.weak and field is not BOOL and _common((field, number.traits.nominal)) is field
    )
    return field.holds(number.low, number.high) or (is_numpys and number.type is not INT128)


def _is_within(program: Program, number: Number, low: float, high: float) -> bool:
    if low <= number.low and number.high <= high:
        return True
    if not number.sources:
        return False
    fits = bool(low <= number.known <= high)
    program.reader.guard(f"{low} <= {number.path} <= {high}", fits)
    return fits


def _float_holds(program: Program, of: Scalar, weak: Number) -> bool:
    """Whether a weak number may take the float type `of`.

    An integer must stay exact. A float may round, but not overflow or lose digits of the data.
    """
    exact, largest = _FLOAT_SIZES[of]
    if not weak.type.is_float:
        if weak.is_constant and abs(weak.known) <= largest:
            return bool(abs(weak.known) <= exact * (weak.known & -weak.known))
        return _is_within(program, weak, -exact, exact)
    if weak.known is None:
        return promote(of, weak.traits.nominal) is of
    overflows = bool(largest < abs(weak.known) < math.inf)
    if weak.sources:
        infinity = program.reader.hold(math.inf)
        program.reader.guard(f"{largest} < abs({weak.path}) < {infinity}", overflows)
    return not overflows
