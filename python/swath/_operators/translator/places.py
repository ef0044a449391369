"""Places (lvalues): variables that hold records and arrays, and their fields and elements."""

from collections.abc import Callable

from .arithmetic import ZERO, binary
from .datatypes import (
    INT64,
    ArrayType,
    ComplexType,
    DataType,
    RecordType,
    Scalar,
    StringType,
    TimeType,
)
from .diagnostics import unsupported
from .program import Program
from .scalars import as_c, cast, constant, narrowed, select, within
from .values import CapturedArray, Complex, Number, Place, Traits, Value, Variable

# Work on a value of at most this many numbers is written out number by number, which lets a
# compiler keep it in registers. Larger ones get loops, which compile faster.
SMALL = 16

_MAX_LEAVES = 8192  # Bounds a local array or list, which lives on a thread's stack.


def check_size(count: int) -> None:
    if count > _MAX_LEAVES:
        raise unsupported(
            f"making a sequence of {count} items, which is over {_MAX_LEAVES},",
            "Make an array outside the function, and capture it.",
        )


def allocate(program: Program, of: DataType, read_only: str = "") -> Place:
    if isinstance(of, ArrayType):
        check_size(of.leaves)
    name = program.declare(of)
    return Place(name, of, Variable(name, program.next_id(), read_only))


def field(record: Place, position: int) -> Place:
    assert isinstance(record.type, RecordType)
    code = f"{record.code}.{record.type.members[position]}"
    return Place(code, record.type.fields[position], record.variable, record.fixed)


def element(array: Place, index: Number) -> Place:
    """The place of `array[index]`, for an index that is known to be in range."""
    assert isinstance(array.type, ArrayType)
    if index.is_constant:
        position = str(array.start + array.step * index.known)
    elif (array.start, array.step) == (0, 1):
        position = index.code
    else:
        position = f"{array.start} + {array.step} * {as_c(index, INT64)}"
    fixed = array.fixed and index.is_constant
    return Place(f"{array.code}[{position}]", array.type.item, array.variable, fixed)


def halves(number: Place) -> list[Place]:
    """The places of a complex number's real and imaginary parts."""
    assert isinstance(number.type, ComplexType)
    return [
        Place(f"{number.code}.{name}", number.type.part, number.variable, number.fixed)
        for name in ("real", "imag")
    ]


def _is_settled(place: Place) -> bool:
    """Whether the place's value cannot change, so that a read needs no copy."""
    return place.fixed and bool(place.variable.read_only)


def read(program: Program, place: Place, weak: Traits | None = None) -> Value:
    """Loads a number, string or time, as it is now. A record or an array stays a view."""
    if isinstance(place.type, StringType | TimeType) and not _is_settled(place):
        copy = allocate(program, place.type, "a string or a time")
        program.emit(f"{copy.code} = {place.code};")
        return copy
    if isinstance(place.type, ComplexType):
        return Complex(*(_read_real(program, half, weak) for half in halves(place)))
    return _read_real(program, place, weak) if isinstance(place.type, Scalar) else place


def _read_real(program: Program, place: Place, weak: Traits | None) -> Number:
    assert isinstance(place.type, Scalar)
    traits = weak or Traits(place.variable.nominal or place.type)
    stored = Number(place.code, place.type, weak is not None, None, traits)
    if _is_settled(place):
        return stored
    return program.let(place.type, place.code, stored.weak, None, traits)


def for_each(program: Program, count: int, rolled: bool, visit: Callable[[Number], None]) -> None:
    """Emits `visit` for each index below `count`: unrolled, or if `rolled`, as a C loop.

    In a loop, `visit` must not branch.
    """
    if not rolled:
        for index in range(count):
            visit(constant(index))
        return
    name = program.declare(INT64)
    before = program.work
    with program.braces(f"for ({name} = 0; {name} < {count}; {name}++)"):
        visit(Number(name, INT64, True, (0, max(count - 1, 0))))
    program.extra_work += (program.work - before) * max(count - 1, 0)


def from_start(program: Program, index: Number, length: Number) -> Number:
    """Adds `length` to a negative Python index. One that was out of range stays so."""
    index = narrowed(program, index)
    signed = cast(program, index, INT64)
    if index.low >= 0:
        return signed
    moved = binary(program, "+", signed, length)
    if index.high < 0:
        return moved
    result = select(program, binary(program, "<", signed, ZERO), moved, signed)
    return within(result, min(index.low + length.low, 0), max(index.high, length.high - 1))


def captured_part(program: Program, table: CapturedArray, index: Number) -> CapturedArray:
    """Indexes a captured array's first axis, without a load. With none left, `row` is flat."""
    length, *rest = table.shape
    row = from_start(program, index, length)
    if rest or table.row is not None:
        outer = table.row or ZERO
        valid = f"{outer.code} >= 0 && {row.code} >= 0 && {row.code} < {length.code}"
        row = program.let(INT64, f"{valid} ? {outer.code} * {length.code} + {row.code} : -1")
    return CapturedArray(table.code, table.item, rest, table.weak, None, row)


def captured_item(program: Program, table: CapturedArray, index: Number) -> Value:
    part = captured_part(program, table, index)
    assert part.row is not None
    return part if part.shape else fetch(program, table, part.row)


def fetch(program: Program, table: CapturedArray, flat_index: Number) -> Value:
    item = allocate(program, table.item, "an item of a captured array")
    program.emit(f"{item.code} = sw_at({table.code}, {flat_index.code});")
    return read(program, item, table.weak)
