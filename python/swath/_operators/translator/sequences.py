"""Iteration: what `for`, unpacking and functions such as sum() see in a value."""

from collections.abc import Callable, Sequence

from . import captures, library, places
from .arithmetic import ONE, ZERO, binary, extreme, unary
from .datatypes import INT64, ArrayType, RecordType
from .diagnostics import Diagnostic, mistyped, unsupported
from .program import Program
from .scalars import cast, constant, integer, specialise_on, static_integer, within
from .values import (
    CapturedArray,
    Cell,
    Generator,
    Host,
    Items,
    ItemSource,
    List,
    Number,
    Place,
    Series,
    Unusable,
    Value,
)

# Loops up to this length are unrolled.
SHORT = 32


def new_list(program: Program, items: Sequence[Value]) -> List:
    made = List(program.next_id())
    program.heap[made] = Items(items)
    return made


def usable(value: Value, name: str) -> Value:
    if isinstance(value, Unusable):
        raise value.diagnostic or unsupported(
            f"reading '{name}' where it may not have been assigned", "Give it a value first."
        )
    return value


def listed(program: Program, value: Value) -> tuple[Value, ...] | None:
    """The items of a tuple or a list, and None for anything else."""
    if isinstance(value, List):
        value = usable(program.heap[value], "a list")
    elif isinstance(value, Host) and captures.is_sequence(value):
        value = captures.expand(program, value)
    return value.items if isinstance(value, Items) else None


def series(program: Program, value: Value) -> Series:
    """Sees an iterable value as items by position."""
    if isinstance(value, Series):
        _consume(program, value)
        return value
    if isinstance(value, Place) and isinstance(value.type, RecordType | ArrayType):
        return _series_of_place(program, value)
    if isinstance(value, Host) and isinstance(value.target, range):
        steps = captures.setting(program, value)
        return counting(program, *map(constant, (steps.start, steps.stop, steps.step)))
    if isinstance(value, Host) and captures.is_sequence(value):
        table = captures.as_captured_array(program, value) if len(value.target) > SHORT else None
        value = table or captures.expand(program, value)
    if isinstance(value, CapturedArray) and value.shape:
        array = value
        return Series(
            lambda: array.shape[0], lambda i: places.captured_item(program, array, i), True
        )
    if isinstance(value, Items | List):
        # A loop sees changes to its list, as in Python.
        def items() -> tuple[Value, ...]:
            return listed(program, value) or ()

        return Series(
            lambda: constant(len(items())),
            lambda i: items()[static_integer(program, i, "a position in a list")],
            False,
        )
    if isinstance(value, Generator):
        raise unsupported("looping over a generator", "Make it a list first.")
    raise mistyped(f"cannot iterate over {value}")


def _series_of_place(program: Program, place: Place) -> Series:
    if isinstance(place.type, RecordType):
        length, uniform = constant(len(place.type.fields)), False
    else:
        assert isinstance(place.type, ArrayType)
        length, uniform = constant(place.type.length), True

    def item(index: Number) -> Value:
        if uniform:
            return places.read(program, places.element(place, index))
        position = static_integer(program, index, "a position in a record")
        return places.read(program, places.field(place, position))

    return Series(lambda: length, item, uniform)


def _consume(program: Program, source: ItemSource) -> None:
    """Marks a one-shot iterator as used, and refuses a second use or one from another loop."""
    if source.loop is not None:
        if source.consumed or source.loop != program.loop:
            raise unsupported("going through an iterator twice", "Make it a list first.")
        source.consumed = True


def counting(program: Program, *arguments: Value) -> Series:
    """range(). It specialises on captured integers among its arguments, but not on lengths."""
    numbers = [integer(argument, "an argument of range()") for argument in arguments]
    if not 1 <= len(numbers) <= 3:
        raise mistyped(f"range() takes 1 to 3 arguments, not {len(numbers)}")
    for number in numbers:
        if number.sources and not any(source.is_length for source in number.sources):
            specialise_on(program, number)
    numbers = [cast(program, number, INT64, True) for number in numbers]
    start, stop, step = (ZERO, *numbers, ONE) if len(numbers) == 1 else (*numbers, ONE)[:3]
    if step.low == step.high == 0:
        raise Diagnostic(ValueError, "the step of range() must not be zero")
    if step.low == step.high == 1:
        count = binary(program, "-", stop, start)
    else:
        count = unary(program, "-", binary(program, "//", binary(program, "-", start, stop), step))
    length = extreme(program, ">", count, ZERO)

    def item(index: Number) -> Value:
        value = index if step is ONE else binary(program, "*", index, step)
        value = value if start is ZERO else binary(program, "+", start, value)
        if step.low > 0:
            return within(value, start.low, stop.high - 1)
        return within(value, stop.low + 1, start.high) if step.high < 0 else value

    return Series(lambda: length, item, True)


def fixed_length(program: Program, items: Series) -> int:
    return static_integer(program, items.length(), "a number of items")


def unpack(program: Program, value: Value) -> Sequence[Value]:
    found = listed(program, value)
    if found is not None:
        return found
    if isinstance(value, Generator):

        def append(collected: Value, item: Value) -> Value:
            return Items([*unpack(program, collected), item])

        return unpack(program, accumulate(program, value, Items(()), append, unroll=True))
    items = series(program, value)
    count = fixed_length(program, items)
    places.check_size(count)
    return [items.item(constant(index)) for index in range(count)]


def accumulate(
    program: Program,
    source: Value,
    start: Value,
    step: Callable[[Value, Value], Value],
    unroll: bool = False,
) -> Value:
    """Folds the items of `source` from the left, in a loop if there are many."""
    generator = source if isinstance(source, Generator) else program.call(_EACH, source)
    assert isinstance(generator, Generator)
    _consume(program, generator)
    total = Cell()
    program.heap[total] = start

    def receive(item: Value) -> None:
        after = step(usable(program.heap[total], "the total"), item)
        program.heap[total] = after

    generator.run(receive, unroll)
    return usable(program.heap.pop(total), "the total")


_EACH = Host(library.each)
