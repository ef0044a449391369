"""Fixed-size strings. One from the data is a place, and any other a host object until used."""

import numpy as np

from swath._core import value as host_value

from . import captures, places
from .datatypes import BOOL, INT64, StringType
from .diagnostics import mistyped, unsupported
from .program import Program
from .values import Host, Items, Number, Place, Value


def is_stored(value: Value) -> bool:
    return isinstance(value, Place) and isinstance(value.type, StringType)


def is_string(value: Value) -> bool:
    return is_stored(value) or (isinstance(value, Host) and isinstance(value.target, str | bytes))


def type_of(program: Program, value: Value) -> StringType:
    if isinstance(value, Host):
        text = captures.setting(program, value)
        return StringType("U" if isinstance(text, str) else "S", max(len(text), 1))
    assert isinstance(value, Place) and isinstance(value.type, StringType)
    return value.type


def common_type(types: list[StringType]) -> StringType:
    for other in types:
        _check_alike(types[0], other.kind)
    return max(types, key=lambda of: of.length)


def _check_alike(of: StringType, kind: str) -> None:
    """Refuses to mix bytes and text. NumPy would call them unequal, which is never meant."""
    if (of.kind == "U") != (kind == "U"):
        wanted = "'text'" if of.kind == "U" else "b'bytes'"
        raise mistyped(f"bytes and text do not mix; {of.name} goes with {wanted}")


def _chars(program: Program, value: Value, beside: StringType) -> tuple[str, int]:
    """A C array of the characters, and its length. A captured string is read at each call."""
    if not is_string(value):
        raise mistyped(f"expected a string beside {beside.name}, not {value}")
    if isinstance(value, Place):
        of = type_of(program, value)
        _check_alike(beside, of.kind)
        return f"{value.code}.chars", of.length
    assert isinstance(value, Host)
    kind = "U" if isinstance(value.target, str) else "S"
    _check_alike(beside, kind)
    if not value.path:
        of = type_of(program, value)
        place = places.allocate(program, of, "a string")
        for i, code in enumerate(np.array([value.target], of.dtype).view(of.unit.dtype)):
            program.emit(f"{place.code}.chars[{i}] = {code};")
        return f"{place.code}.chars", of.length
    of, reader = StringType(kind, max(beside.length, len(value.target), 1)), program.reader
    captures.observe(
        program, value, f"isinstance({{}}, {reader.hold(str if kind == 'U' else bytes)})"
    )
    captures.observe(program, value, f"len({{}}) <= {of.length}")
    sent = f"{reader.hold(host_value)}({value.path}, {reader.hold(of.dtype)})"
    return f"{program.capture(program.type_name(of), sent)}.chars", of.length


def _copy_chars(program: Program, target: Place, chars: str, start: int, count: int) -> None:
    capacity = type_of(program, target).length

    def put(i: Number) -> None:
        given = f"{i.code} < {count} ? {chars}[{start} + {i.code}] : 0"
        if i.is_constant:
            given = f"{chars}[{start + i.known}]" if i.known < count else "0"
        program.emit(f"{target.code}.chars[{i.code}] = {given};")

    places.for_each(program, max(capacity, 1), capacity > 4 * places.SMALL, put)


def write(program: Program, target: Place, value: Value) -> None:
    """Stores a string, truncated or padded with zeros to the target's size."""
    of = type_of(program, target)
    chars, length = _chars(program, value, of)
    _copy_chars(program, target, chars, 0, min(length, of.length))


def compare(program: Program, symbol: str, a: Value, b: Value) -> Number:
    stored = type_of(program, a if is_stored(a) else b)
    both = ", ".join(_chars(program, each, stored)[0] for each in (a, b))
    if symbol in ("==", "!="):
        return program.let(BOOL, f"{'!' * (symbol == '!=')}sw_string_equal({both})")
    return program.let(BOOL, f"sw_string_compare({both}) {symbol} 0")


def length(program: Program, string: Place) -> Number:
    size = type_of(program, string).length
    return program.let(INT64, f"sw_string_length({string.code}.chars)", True, (0, size))


def search(test: str, program: Program, string: Value, part: Value) -> Number:
    """Emits a test from src/device/scalar/strings.h. Of a tuple of parts, any one may be found."""
    part = (
        captures.expand(program, part)
        if isinstance(part, Host) and captures.is_sequence(part)
        else part
    )
    of = type_of(program, string if is_stored(string) else part)
    whole = _chars(program, string, of)[0]
    parts = part.items if isinstance(part, Items) else (part,)
    found = [f"sw_string_{test}({whole}, {_chars(program, each, of)[0]})" for each in parts]
    return program.let(BOOL, " | ".join(found) or "false")


def cut(program: Program, string: Place, start: int | None, stop: int | None) -> Place:
    if min(start or 0, stop or 0) < 0:
        raise unsupported("counting from the end of a string", "Use endswith(), or len().")
    of = type_of(program, string)
    kept = range(of.length)[start:stop]
    part = places.allocate(program, StringType(of.kind, max(len(kept), 1)), "a string")
    _copy_chars(program, part, f"{string.code}.chars", kept.start, len(kept))
    return part


def character(program: Program, string: Place, position: Number) -> Value:
    """The character at a position. As in Python, bytes give a number and text gives a string."""
    of = type_of(program, string)
    code = f"{string.code}.chars[{position.code}]"
    if of.kind != "U":
        return program.let(INT64, code, True, (0, 255))
    one = places.allocate(program, StringType("U", 1), "a string")
    program.emit(f"{one.code}.chars[0] = {code};")
    return one
