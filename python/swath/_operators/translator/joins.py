"""Phi nodes: where paths meet, one value stands for those that the paths bring."""

from collections.abc import Hashable, Sequence
from functools import reduce

from . import complexes, places, strings
from .arithmetic import ZERO, binary
from .datatypes import INT64, UINT64, ArrayType, DataType, RecordType, Scalar, array_of, record_of
from .diagnostics import Diagnostic, mistyped, unsupported
from .program import Program
from .promotion import covering, fills, interval, joined_traits, joined_type
from .scalars import as_c, cheapest_type, constant
from .sequences import listed, unpack
from .stores import (
    common_leaf,
    freeze,
    is_array,
    is_list,
    is_listed,
    item_type,
    shape_of,
    write,
)
from .values import (
    ChosenList,
    Complex,
    Cursor,
    Heap,
    Host,
    Items,
    Number,
    Place,
    Unusable,
    Value,
)

_CHOSEN = "a value that a branch or a loop has chosen from several"


def _facts(number: Number) -> Hashable:
    return number.type, number.weak, number.low, number.high, number.traits


def same(a: Value, b: Value) -> bool:
    if a is b:
        return True
    if isinstance(a, Number) and isinstance(b, Number):
        return a.code == b.code and _facts(a) == _facts(b)
    if isinstance(a, Place) and isinstance(b, Place):
        return (a.code, a.type.key, a.start, a.step) == (b.code, b.type.key, b.start, b.step)
    if isinstance(a, Host) and isinstance(b, Host):
        return a.target is b.target and a.path == b.path
    return False


class _Joined(Number):
    """A phi variable, declared in 32 bits if its interval allows.

    C compilers do not narrow a variable that is carried round a loop.
    """

    def __init__(
        self, program: Program, of: Scalar, weak: bool, limits: tuple[int, int] | None
    ) -> None:
        super().__init__("", of, weak, limits)
        narrow = cheapest_type(self.low, self.high) if of in (INT64, UINT64) else None
        self.held_as = narrow if narrow and narrow.bits == 32 else of
        self.variable = program.declare(self.held_as)
        self.code = self.variable if self.held_as is of else f"({of.c}){self.variable}"


class Joiner:
    """Makes a phi variable for each value that differs between paths, for them to copy into.

    In Python a joined record or array would alias its source, but here it is a copy that stores
    would not reach. So both become read-only.
    """

    def __init__(self, program: Program) -> None:
        self._program = program
        self._made: set[str] = set()
        self.widen = False  # Widening: an interval that grows becomes its whole type's.

    def join(self, values: Sequence[Value], heaps: Sequence[Heap]) -> Value:
        """As `join_now`, but a type clash is reported only if the result is read."""
        try:
            return self.join_now(values, heaps)
        except Diagnostic as diagnostic:
            return Unusable(diagnostic)

    def join_now(self, values: Sequence[Value], heaps: Sequence[Heap]) -> Value:
        """Joins one value from each path. `heaps` has each path's lists."""
        first = values[0]
        if all(same(first, value) for value in values):
            return first
        for value in values:
            if isinstance(value, Unusable):
                return value
        if all(isinstance(value, Number | Complex) for value in values):
            real, imag = zip(*map(complexes.parts, values), strict=True)
            if all(isinstance(value, Number) for value in values):
                return self._number(real)
            return self._complex(real + imag)
        cursors = [value for value in values if isinstance(value, Cursor)]
        if cursors and all(cursor.series is cursors[0].series for cursor in cursors):
            return Cursor(cursors[0].series, self._number([each.position for each in cursors]))
        if all(strings.is_string(value) for value in values):
            return self._place(item_type(self._program, *values))
        if all(isinstance(value, Place) or is_listed(value) for value in values):
            return self._compound(values, heaps)
        raise _clash(values)

    def _number(self, numbers: Sequence[Number]) -> Number:
        first = numbers[0]
        if all(same(first, number) for number in numbers):
            return first
        of, weak = joined_type(self._program, numbers)
        limits = interval(*numbers)
        outgrown = self.widen and limits != interval(first)
        joined = _Joined(self._program, of, weak, None if outgrown else limits)
        joined.traits = joined_traits(of, weak, numbers)
        if not weak and not of.is_float:
            nominal = covering(joined.traits.nominal, joined.low, joined.high)
            joined.traits = joined.traits._replace(nominal=nominal)
        self._made.add(joined.code)
        return joined

    def _complex(self, parts: Sequence[Number]) -> Complex:
        part, weak = joined_type(self._program, parts)
        part = complexes.type_with(part).part
        real, imag = (_Joined(self._program, part, weak, None) for _ in range(2))
        self._made.update((real.code, imag.code))
        return Complex(real, imag)

    def _compound(self, values: Sequence[Value], heaps: Sequence[Heap]) -> Value:
        program = self._program
        heap = program.heap
        rows = []
        for value, program.heap in zip(values, heaps, strict=True):
            freeze(program, value)
            rows.append(listed(program, value))
        program.heap = heap
        given = [value for value in values if isinstance(value, Place)]
        if given:
            of = self._place_type(given)
            for value, program.heap in zip(values, heaps, strict=True):
                of = of if program.as_numba else self._widened_for(of, value)
            program.heap = heap
            return self._place(of)
        if len({len(row or ()) for row in rows}) > 1:
            raise unsupported(
                "a list or tuple whose length depends on the data", "Give it a fixed length."
            )
        columns = zip(*(row or () for row in rows), strict=True)
        kind = ChosenList if any(map(is_list, values)) else Items
        return kind([self.join_now(column, heaps) for column in columns])

    def _place(self, of: DataType) -> Place:
        place = places.allocate(self._program, of, _CHOSEN)
        self._made.add(place.code)
        return place

    def _place_type(self, given: Sequence[Place]) -> DataType:
        if len({place.type.key for place in given}) == 1:
            return given[0].type
        records = [place.type for place in given if isinstance(place.type, RecordType)]
        are_alike = len(records) == len(given) and len(set(map(_structure, records))) == 1
        if are_alike and not self._program.as_numba:
            return records[0]
        if common := common_leaf([place.type for place in given]):
            return common
        shapes = {shape_of(self._program, place) for place in given}
        if len(shapes) > 1 or not is_array(given[0]):
            raise _clash(given)
        return array_of(item_type(self._program, *given), shapes.pop())

    def _widened_for(self, of: DataType, value: Value) -> DataType:
        """`of`, with wider fields or items wherever those of `value` would not fit."""
        program = self._program
        if isinstance(of, Scalar) and isinstance(value, Number):
            return of if fills(of, value) else item_type(program, Number("", of), value)
        if isinstance(value, Place) and value.type.key == of.key:
            return of
        if isinstance(of, ArrayType) and isinstance(value, Place) and is_array(value):
            items: Sequence[Value] | None = [_described(places.element(value, ZERO))]
        elif isinstance(value, Place) and isinstance(value.type, RecordType):
            items = [_described(places.field(value, i)) for i in range(len(value.type.fields))]
        else:
            items = listed(program, value)
        if isinstance(of, ArrayType) and items:
            return ArrayType(reduce(self._widened_for, items, of.item), of.length)
        if isinstance(of, RecordType) and items and len(items) == len(of.fields):
            fields = list(map(self._widened_for, of.fields, items))
            if any(new.key != old.key for new, old in zip(fields, of.fields, strict=True)):
                return record_of(fields, of.names)
        return of

    def outline(self, value: Value) -> Hashable:
        """Equal for two joined values if they differ only in the names of their new variables."""
        if isinstance(value, Number) and value.code in self._made:
            return _facts(value)
        if isinstance(value, Place) and value.code in self._made:
            return value.type.key
        if isinstance(value, Complex):
            return self.outline(value.real), self.outline(value.imag)
        if isinstance(value, Cursor):
            return value.series, self.outline(value.position)
        if isinstance(value, Items):
            return tuple(map(self.outline, value.items))
        return None if isinstance(value, Unusable) else value


def _structure(of: DataType) -> Hashable:
    """Equal for types that differ only in the types of their real numbers."""
    if isinstance(of, RecordType):
        return of.names, tuple(map(_structure, of.fields))
    if isinstance(of, ArrayType):
        return _structure(of.item), of.length
    return None if isinstance(of, Scalar) else of.key


def _described(place: Place) -> Value:
    """A placeholder of the place's type, for type inference. It emits no load."""
    return Number("", place.type) if isinstance(place.type, Scalar) else place


def _clash(values: Sequence[Value]) -> Diagnostic:
    kinds = list(dict.fromkeys(map(str, values)))
    if len(kinds) == 1 or not any(
        isinstance(value, Number | Complex | Place | Items) for value in values
    ):
        return unsupported(
            f"letting the data choose between {' and '.join(kinds * (3 - len(kinds)) or kinds)}",
            "Use each in its own branch.",
        )
    return mistyped(f"one path gives {kinds[0]} and another {kinds[1]}", "Give them one type.")


def transfer(program: Program, joined: Value, value: Value) -> None:
    """Emits the phi copies from one path's value, whose lists are in `program.heap`."""
    if same(joined, value):
        return
    if isinstance(joined, _Joined):
        assert isinstance(value, Number)
        program.emit(f"{joined.variable} = {as_c(value, joined.held_as)};")
    elif isinstance(joined, Complex):
        for half, part in zip(complexes.parts(joined), complexes.parts(value), strict=True):
            transfer(program, half, part)
    elif isinstance(joined, Cursor):
        assert isinstance(value, Cursor)
        transfer(program, joined.position, value.position)
    elif isinstance(joined, Items):
        for target, item in zip(joined.items, unpack(program, value), strict=True):
            transfer(program, target, item)
    elif isinstance(joined, Place):
        write(program, joined, value, cast_floats=False)


def choose(program: Program, index: Number, options: Sequence[Value]) -> Value:
    """Emits options[index], for a bool or an integer that is in range."""
    if index.is_constant:
        return options[int(index.known)]
    joined = Joiner(program).join_now(options, [program.heap] * len(options))
    transfer(program, joined, options[0])
    for position, option in enumerate(options[1:], 1):
        with program.braces(f"if ({binary(program, '==', index, constant(position)).code})"):
            transfer(program, joined, option)
    return joined
