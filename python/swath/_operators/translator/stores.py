"""Writing values into records and arrays."""

from . import complexes, places, strings, times
from .arithmetic import ZERO
from .captures import is_sequence
from .datatypes import (
    FLOAT64,
    INT64,
    INT128,
    UINT64,
    ArrayType,
    ComplexType,
    DataType,
    RecordType,
    Scalar,
    StringType,
    TimeType,
    array_of,
    record_of,
)
from .diagnostics import mistyped, unsupported
from .program import Program
from .promotion import joined_type
from .scalars import as_c, narrowed, real, static_integer
from .sequences import fixed_length, listed, series, unpack
from .values import (
    CapturedArray,
    ChosenList,
    Complex,
    Host,
    Items,
    List,
    Mutable,
    Number,
    Place,
    Value,
)

_SMALL_RECORD = 64  # A record with more leaves is copied by one struct assignment.


def check_writable(target: Mutable) -> None:
    if target.read_only:
        raise unsupported(f"changing {target.read_only}", "Change a .copy() of it.")


def freeze(program: Program, value: Value) -> None:
    """Makes a value read-only, because a copy now stands in for what Python would alias."""
    original = value.variable if isinstance(value, Place) else value
    if isinstance(original, Mutable) and not original.read_only:
        original.read_only = "a value that another name may or may not refer to"
        program.frozen.append(original)


def writable_list(value: Value) -> List:
    if not isinstance(value, List):
        raise unsupported(f"changing {value}", "Change a list() of it.")
    check_writable(value)
    return value


def is_array(value: Value) -> bool:
    return isinstance(value, CapturedArray) or (
        isinstance(value, Place) and isinstance(value.type, ArrayType)
    )


def is_listed(value: Value) -> bool:
    """Whether it is a tuple or a list."""
    return isinstance(value, Items | List) or is_sequence(value)


def is_list(value: Value) -> bool:
    target = value.target if isinstance(value, Host) else value
    return isinstance(target, list | List | ChosenList)


def shape_of(program: Program, value: Value) -> tuple[int, ...]:
    """The shape that NumPy would see. This specialises on the shape of a captured array."""
    if isinstance(value, Place):
        return value.type.shape if isinstance(value.type, ArrayType) else ()
    if isinstance(value, CapturedArray):
        return tuple(static_integer(program, length, "a length") for length in value.shape)
    items = listed(program, value)
    if items is None:
        return ()
    shapes = {shape_of(program, item) for item in items} or {()}
    if len(shapes) > 1:
        raise mistyped(f"the items of an array must have one shape, not {sorted(shapes)}")
    return (len(items), *shapes.pop())


def type_of(program: Program, value: Value) -> DataType:
    """The type that holds the value. A tuple or a list is a record."""
    if isinstance(value, Number | Place):
        return INT64 if value.type is INT128 else value.type
    if isinstance(value, Complex):
        return complexes.type_with(value.real.type)
    if isinstance(value, CapturedArray):
        return array_of(value.item, shape_of(program, value))
    if strings.is_string(value):
        return strings.type_of(program, value)
    items = listed(program, value)
    if items is None:
        raise mistyped(f"expected a number, a record, an array or a tuple of them, not {value}")
    return record_of([type_of(program, item) for item in items])


def common_leaf(types: list[DataType]) -> DataType | None:
    """The type that holds them all, if they are strings or are times."""
    if len(texts := [of for of in types if isinstance(of, StringType)]) == len(types) > 0:
        return strings.common_type(texts)
    if len(time_types := [of for of in types if isinstance(of, TimeType)]) == len(types) > 0:
        return times.common_type(time_types)
    return None


def item_type(program: Program, *values: Value) -> DataType:
    """The type of the items of an array made from `values`."""
    numbers: list[Number] = []
    others: list[DataType] = []
    pending = list(values)
    while pending:
        value = pending.pop()
        items = listed(program, value)
        if items is not None:
            pending += items
            continue
        if isinstance(value, Number | Complex):
            numbers.append(complexes.parts(value)[0])
        of = value.item if isinstance(value, CapturedArray) else type_of(program, value)
        of = of.base if isinstance(of, ArrayType) else of
        if not isinstance(of, Scalar):
            others.append(of)
        if is_array(value) and isinstance(of, Scalar | ComplexType):
            numbers.append(Number("", of if isinstance(of, Scalar) else of.part))
    if not numbers and (common := common_leaf(others)):
        return common
    records = {of.key: of for of in others if not isinstance(of, ComplexType)}
    if records:
        if len(records) > 1 or numbers:
            raise mistyped("the items of an array must all be numbers, or records of one type")
        return records.popitem()[1]
    part = joined_type(program, numbers)[0] if numbers else FLOAT64
    if part is INT128 and not others:
        if any(number.type is UINT64 and number.high > INT64.high for number in numbers):
            raise mistyped(
                "no array holds both uint64 and signed integers", "Cast them to one type."
            )
        return INT64
    return complexes.type_with(part) if others else part


def copy(program: Program, value: Value, of: DataType) -> Place:
    target = places.allocate(program, of)
    write(program, target, value)
    return target


def overwrite(program: Program, target: Place, value: Value, cast_floats: bool = True) -> None:
    """Emits a user's store into an existing value, through a temporary if the source aliases it."""
    check_writable(target.variable)
    target.variable.nominal = None
    if _mentions(program, value, target):
        value = copy(program, value, target.type)
    write(program, target, value, cast_floats)


def _mentions(program: Program, value: Value, target: Place) -> bool:
    if isinstance(value, Place):
        return value.variable is target.variable
    items = listed(program, value) if isinstance(value, Items | List) else None
    return any(_mentions(program, item, target) for item in items or ())


def write(program: Program, target: Place, value: Value, cast_floats: bool = True) -> None:
    """Fills records by position, broadcasts into arrays, and narrows numbers."""
    of = target.type
    if isinstance(of, Scalar):
        value = times.ticks(value) if cast_floats and times.is_time(value) else value
        number = real(value, f"a value for a field or item of type {of.name}")
        if number.type.is_float and not of.is_float and not cast_floats:
            raise mistyped(f"cannot put {number} into {of.name} without a cast")
        number = narrowed(program, number) if of is INT64 else number
        program.emit(f"{target.code} = {as_c(number, of)};")
    elif isinstance(of, ComplexType):
        for half, part in zip(places.halves(target), complexes.parts(value), strict=True):
            write(program, half, part)
    elif isinstance(of, StringType):
        strings.write(program, target, value)
    elif isinstance(of, TimeType):
        times.write(program, target, value)
    elif isinstance(of, ArrayType):
        _write_array(program, target, of, value, cast_floats)
    elif isinstance(of, RecordType):
        _write_record(program, target, of, value, cast_floats)


def _write_array(
    program: Program, target: Place, of: ArrayType, value: Value, cast_floats: bool
) -> None:
    rolled = of.leaves > places.SMALL
    tuples_are_items = isinstance(of.base, RecordType) and is_listed(value)
    if not tuples_are_items and len(shape_of(program, value)) < len(of.shape):
        places.for_each(
            program,
            of.length,
            rolled,
            lambda i: write(program, places.element(target, i), value, cast_floats),
        )
        return
    items = series(program, value)
    length = fixed_length(program, items)
    if length not in (of.length, 1):
        raise mistyped(f"cannot put {length} items into {of.name}")

    def write_item(index: Number) -> None:
        item = items.item(index if length > 1 else ZERO)
        write(program, places.element(target, index), item, cast_floats)

    places.for_each(program, of.length, rolled and items.uniform, write_item)


def _write_record(
    program: Program, target: Place, of: RecordType, value: Value, cast_floats: bool
) -> None:
    if isinstance(value, Place) and isinstance(value.type, RecordType):
        has_loop = any(isinstance(f, ArrayType) and f.leaves > places.SMALL for f in of.fields)
        if value.type.key == of.key and (has_loop or of.leaves > _SMALL_RECORD):
            program.emit(f"{target.code} = {value.code};")
            return
        reorders = value.type.names != of.names and sorted(value.type.names) == sorted(of.names)
        if reorders and not program.as_numba:
            raise mistyped(f"{value.type.name} has the fields of {of.name} in another order")
    parts = [value] * len(of.fields) if isinstance(value, Number) else unpack(program, value)
    if len(parts) != len(of.fields):
        raise mistyped(f"cannot put {len(parts)} values into {of.name}")
    for position, part in enumerate(parts):
        write(program, places.field(target, position), part, cast_floats)
