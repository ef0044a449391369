"""Reading and assigning items and attributes."""

import math
from collections.abc import Sequence

from . import atomics, captures, places, strings
from .arithmetic import binary
from .datatypes import INT64, ArrayType, RecordType, StringType
from .diagnostics import Diagnostic, mistyped, unsupported
from .joins import choose
from .operations import like
from .program import BOUNDS, Program
from .promotion import interval, joined_traits, joined_type
from .scalars import (
    as_c,
    constant,
    integer,
    specialise_on,
    static_integer,
)
from .sequences import SHORT, listed, unpack
from .stores import copy, is_listed, overwrite, type_of, writable_list
from .values import CapturedArray, Host, Items, Number, Place, Slice, Value


def get_item(program: Program, owner: Value, key: Value) -> Value:
    if isinstance(owner, Place) and isinstance(owner.type, StringType):
        return _string_item(program, owner, key)
    if isinstance(owner, Place):
        return places.read(program, _locate(program, owner, key, reading=True))
    if isinstance(owner, CapturedArray):
        return _table_item(program, owner, key)
    if isinstance(owner, Host) and not isinstance(owner.target, range):
        return _host_item(program, owner, key)
    items = listed(program, owner)
    if items is None:
        raise mistyped(f"cannot index {owner}")
    if isinstance(key, Slice):
        return like(program, owner, items[_static_slice(program, key)])
    return _pick(program, items, _position(program, key, len(items)))


def set_item(program: Program, owner: Value, key: Value, value: Value) -> None:
    if isinstance(owner, Place):
        overwrite(program, _locate(program, owner, key), value)
    elif isinstance(owner, CapturedArray):
        atomics.assign(program, owner, key, value)
    elif is_listed(owner):
        owner = writable_list(owner)
        items = list(unpack(program, owner))
        if isinstance(key, Slice):
            replaced = _static_slice(program, key)
            if replaced.step not in (None, 1):
                raise unsupported("assigning to a list's slice that has a step")
            items[replaced] = unpack(program, value)
        else:
            index = _position(program, key, len(items))
            for position in range(index.low, index.high + 1):
                hit = binary(program, "==", index, constant(position))
                items[position] = choose(program, hit, (items[position], value))
        program.heap[owner] = Items(items)
    else:
        raise unsupported(f"changing {owner}", "Return the value instead.")


def set_attribute(program: Program, owner: Value, name: str, value: Value) -> None:
    if not isinstance(owner, Place):
        raise unsupported(f"changing {owner}", "Return the value instead.")
    overwrite(program, named_field(owner, name), value)


def named_field(record: Place, name: str) -> Place:
    if not isinstance(record.type, RecordType):
        raise mistyped(f"{record} has no field {name!r}")
    name = record.type.titles.get(name, name)
    if name not in record.type.names:
        fields = ", ".join(map(repr, record.type.names))
        raise mistyped(f"the record has no field {name!r}; its fields are {fields}")
    return places.field(record, record.type.names.index(name))


def _locate(program: Program, place: Place, key: Value, reading: bool = False) -> Place:
    """The part of a variable that `key` indexes, as an lvalue."""
    keys = key.items if isinstance(key, Items) else (key,)
    for count, part in enumerate(keys, 1):
        of = place.type
        if isinstance(part, Host) and isinstance(part.target, str):
            place = named_field(place, captures.setting(program, part))
        elif isinstance(of, RecordType):
            index = _position(program, part, len(of.fields))
            if index.is_constant:
                place = places.field(place, index.known)
            elif reading:
                chosen = choose(program, index, unpack(program, place))
                place = copy(program, chosen, type_of(program, chosen))
                place.variable.read_only = "a field that the data chose"
            else:
                raise unsupported("assigning to a field that the data chooses", "Use a subarray.")
        elif not isinstance(of, ArrayType):
            raise mistyped(f"{len(keys)} indices are too many")
        elif not isinstance(part, Slice):
            place = places.element(place, _position(program, part, of.length))
        elif count < len(keys):
            raise unsupported("an index after a slice", "Use a comprehension.")
        else:
            kept = range(of.length)[_static_slice(program, part)]
            start, step = place.start + place.step * kept.start, place.step * kept.step
            of = ArrayType(of.item, len(kept))
            place = Place(place.code, of, place.variable, place.fixed, start, step)
    return place


def _string_item(program: Program, string: Place, key: Value) -> Value:
    if isinstance(key, Slice):
        part = _static_slice(program, key)
        if part.step not in (None, 1):
            raise unsupported("a step in the slice of a string")
        return strings.cut(program, string, part.start, part.stop)
    length = strings.length(program, string)
    position = places.from_start(program, integer(key, "an index"), length)
    checked = f"sw_index({BOUNDS}, {position.code}, {length.code})"
    return strings.character(program, string, program.let(INT64, checked))


def _static_slice(program: Program, key: Slice) -> "slice[int | None, int | None, int | None]":
    parts = [
        None
        if isinstance(part, Host) and captures.setting(program, part) is None
        else static_integer(program, part, "a slice")
        for part in key.parts
    ]
    if parts[2:] == [0]:
        raise Diagnostic(ValueError, "the step of a slice must not be zero")
    return slice(*parts)


def _position(program: Program, key: Value, length: int) -> Number:
    """Normalises a Python index to [0, length), with a run-time check unless its range is safe."""
    index = integer(key, "an index")
    if index.sources:
        specialise_on(program, index)
    position = places.from_start(program, index, constant(length))
    if position.low >= 0 and position.high < length:
        return position
    # A bad constant index after a branch is checked at run time, since the data may never reach it.
    if length == 0 or (index.is_constant and not program.has_branched):
        shown = index.known if index.is_constant else "the index"
        raise Diagnostic(IndexError, f"{shown} is out of range for {length} items")
    checked = f"sw_index({BOUNDS}, {position.code}, {length})"
    return program.let(INT64, checked, True, (0, length - 1))


def _pick(program: Program, items: Sequence[Value], index: Number) -> Value:
    """items[index]. A run-time index into many constants reads a static table; others branch."""
    numbers = [item for item in items if isinstance(item, Number) and item.is_constant]
    # Infinity and NaN are not constant expressions in CUDA.
    tabular = len(numbers) == len(items) > 4 and all(math.isfinite(n.known) for n in numbers)
    if tabular and not index.is_constant:
        of, weak = joined_type(program, numbers)
        if not of.is_half:
            table = program.declare(ArrayType(of, len(items)), [as_c(n, of) for n in numbers])
            traits = joined_traits(of, weak, numbers)
            return program.let(of, f"{table}[{index.code}]", weak, interval(*numbers), traits)
    return choose(program, index, items)


def _table_item(program: Program, table: CapturedArray, key: Value) -> Value:
    if table.whole and isinstance(key, Host):
        return _host_item(program, table.whole, key)
    keys = key.items if isinstance(key, Items) else (key,)
    if any(isinstance(part, Slice) for part in keys):
        raise unsupported("slicing a captured array", "Slice it outside the function.")
    if len(keys) > len(table.shape):
        raise mistyped(f"{len(keys)} indices are too many for {len(table.shape)} dimensions")
    item: Value = table
    for part in keys:
        assert isinstance(item, CapturedArray)
        item = places.captured_item(program, item, integer(part, "an index"))
    return item


def _host_item(program: Program, owner: Host, key: Value) -> Value:
    if isinstance(key, Host):
        return captures.item(program, owner, key.target, key.path)
    if isinstance(key, Number) and key.known is not None:
        guarded = captures.is_sequence(owner) and program.has_branched
        if not guarded or -len(owner.target) <= key.known < len(owner.target):
            return captures.item(program, owner, key.known, key.path if key.sources else None)
    if not captures.is_sequence(owner):
        raise unsupported(f"looking up {key} in {owner}", "Capture an array instead.")
    changes_length = isinstance(owner.target, list) or len(owner.target) > SHORT
    table = (
        captures.as_captured_array(program, owner)
        if changes_length and isinstance(key, Number)
        else None
    )
    if isinstance(key, Slice):
        return like(program, owner, unpack(program, owner)[_static_slice(program, key)])
    return get_item(program, table or captures.expand(program, owner), key)
