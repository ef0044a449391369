"""Python's operators on values of any kind."""

import math
from collections.abc import Callable, Sequence
from functools import partial, reduce

import numpy as np

from . import arithmetic, captures, complexes, library, places, strings, times
from .arithmetic import COMPARISONS, FALSE, ZERO
from .atomics import without_updates
from .datatypes import BOOL, INT64, DataType, RecordType, array_of
from .diagnostics import mistyped, unsupported
from .program import Program
from .scalars import cast, constant, real, select, static_integer
from .sequences import accumulate, listed, new_list, series, unpack
from .stores import (
    copy,
    is_array,
    is_list,
    is_listed,
    item_type,
    overwrite,
    shape_of,
    type_of,
    writable_list,
    write,
)
from .values import CapturedArray, Complex, Host, Items, Number, Place, Series, Value


def to_array(program: Program, value: Value, item: DataType | None = None) -> Value:
    """np.array(value, item)."""
    if isinstance(item, RecordType) and is_list(value):
        shape: tuple[int, ...] = (len(unpack(program, value)),)
    else:
        value = Items(unpack(program, value)) if isinstance(value, Series) else value
        shape = (
            () if isinstance(item, RecordType) and is_listed(value) else shape_of(program, value)
        )
    of = array_of(item or item_type(program, value), shape)
    return places.read(program, copy(program, value, of))


def elementwise(program: Program, apply: Callable[..., Value], *operands: Value) -> Value:
    """Applies a function of numbers, which must not branch, to arrays as NumPy would."""
    if all(isinstance(operand, Number | Complex) for operand in operands):
        return apply(*operands)
    arrays = [to_array(program, each) if is_listed(each) else each for each in operands]
    shapes = [shape_of(program, array) for array in arrays]
    if not any(shapes):
        return apply(*arrays)
    try:
        shape = np.broadcast_shapes(*shapes)
    except ValueError:
        raise mistyped(f"shapes {' and '.join(map(str, shapes))} do not broadcast") from None
    if 0 in shape:
        raise unsupported("arithmetic on an empty array")
    rolled = math.prod(shape) > places.SMALL
    result: list[Place] = []

    def visit(indices: tuple[Number, ...]) -> None:
        if len(indices) < len(shape):
            places.for_each(program, shape[len(indices)], rolled, lambda i: visit((*indices, i)))
            return
        items = []
        for item, own in zip(arrays, shapes, strict=True):
            for length, index in zip(own, indices[len(shape) - len(own) :], strict=True):
                item = series(program, item).item(index if length > 1 else ZERO)
            items.append(item)
        value = apply(*items)
        if not result:
            result.append(places.allocate(program, array_of(type_of(program, value), shape)))
            if isinstance(value, Number) and value.type is INT64 and not value.weak:
                result[0].variable.nominal = value.traits.nominal
        write(program, reduce(places.element, indices, result[0]), value)

    visit(())
    return result[0]


def truth(program: Program, value: Value) -> Number:
    if isinstance(value, Number):
        return cast(program, value, BOOL, True)
    if isinstance(value, Complex):
        return truth(program, complexes.binary(program, "!=", value, ZERO))
    if isinstance(value, Place) and strings.is_stored(value):
        return truth(program, strings.length(program, value))
    if times.is_time(value):
        return truth(program, times.ticks(value))
    items = listed(program, value)
    if items is not None:
        return constant(bool(items))
    if isinstance(value, Host):
        return constant(captures.observe(program, value, "{}", bool(value.target)))
    raise mistyped(f"{value} is neither true nor false", "Compare a field, or use any() or all().")


def unary(program: Program, symbol: str, value: Value) -> Value:
    if symbol == "bool":
        return truth(program, value)
    if symbol == "not":
        return arithmetic.unary(program, symbol, truth(program, value))
    if is_array(value):
        return elementwise(program, partial(unary, program, symbol), value)
    if times.is_time(value):
        return times.unary(program, symbol, value)
    if isinstance(value, Complex):
        return Complex(*(arithmetic.unary(program, symbol, n) for n in complexes.parts(value)))
    return arithmetic.unary(program, symbol, real(value, f"the operand of '{symbol}'"))


def binary(program: Program, symbol: str, a: Value, b: Value) -> Value:
    if symbol == "@":
        return _matrix_product(program, a, b)
    if isinstance(a, Number) and isinstance(b, Number):
        return arithmetic.binary(program, symbol, a, b)
    if is_array(a) or is_array(b):
        return elementwise(program, partial(binary, program, symbol), a, b)
    if isinstance(a, Number | Complex) and isinstance(b, Number | Complex):
        return complexes.binary(program, symbol, a, b)
    if times.is_time(a) or times.is_time(b):
        return times.binary(program, symbol, a, b)
    if strings.is_stored(a) or strings.is_stored(b):
        if symbol not in COMPARISONS:
            raise unsupported(f"'{symbol}' on a string")
        return strings.compare(program, symbol, a, b)
    if symbol in COMPARISONS:
        return _compare(program, symbol, a, b)
    if is_listed(b) and symbol == "*":
        a, b = b, a
    if is_listed(a) and symbol == "+" and is_listed(b):
        return like(program, a, [*unpack(program, a), *unpack(program, b)])
    if is_listed(a) and symbol == "*" and isinstance(b, Number) and b.weak:
        items, count = unpack(program, a), static_integer(program, b, "a count")
        places.check_size(len(items) * count)
        return like(program, a, [*items] * count)
    fix = "Work on its fields." if isinstance(a, Place) or isinstance(b, Place) else ""
    raise mistyped(f"there is no '{symbol}' between {a} and {b}", fix)


def like(program: Program, original: Value, items: Sequence[Value]) -> Value:
    """A list if `original` is one, else a tuple."""
    return new_list(program, items) if is_list(original) else Items(items)


def in_place(program: Program, symbol: str, a: Value, b: Value) -> Value:
    if isinstance(a, CapturedArray):
        raise unsupported(f"changing {a}", "Change a .copy() of it.")
    result = binary(program, symbol, a, b)
    if isinstance(a, Place) and not times.is_time(a):
        overwrite(program, a, result, cast_floats=False)
    elif is_list(a):
        program.heap[writable_list(a)] = Items(unpack(program, result))
    else:
        return result
    return a


def _matrix_product(program: Program, a: Value, b: Value) -> Value:
    a, b = (to_array(program, each) if is_listed(each) else each for each in (a, b))
    left, right = shape_of(program, a), shape_of(program, b)
    if {len(left), len(right)} - {1, 2} or left[-1] != right[0]:
        raise mistyped(f"there is no matrix product of shapes {left} and {right}")
    product = library.vector_times if len(left) == 1 else library.matrix_times
    return program.call(Host(product), a, b)


def _compare(program: Program, symbol: str, a: Value, b: Value) -> Number:
    if all(isinstance(each, Place) or is_listed(each) for each in (a, b)):
        return _compare_in_order(program, symbol, unpack(program, a), unpack(program, b))
    if isinstance(a, Host) and isinstance(b, Host):
        settings = captures.setting(program, a), captures.setting(program, b)
        try:
            return constant(bool(COMPARISONS[symbol](*settings)))
        except TypeError:
            pass
    raise mistyped(f"there is no '{symbol}' between {a} and {b}")


def _compare_in_order(
    program: Program, symbol: str, left: Sequence[Value], right: Sequence[Value]
) -> Number:
    """Lexicographic comparison, as a chain of selects with no branch."""
    result = constant(COMPARISONS[symbol](len(left), len(right)))
    for a, b in reversed(list(zip(left, right, strict=False))):
        if is_array(a) or is_array(b):
            equal = _compare(program, "==", a, b)
            outcome = _compare(program, symbol, a, b)
        else:
            equal = truth(program, binary(program, "==", a, b))
            outcome = truth(program, binary(program, symbol, a, b))
        result = select(program, equal, result, outcome)
    return result


def identical(program: Program, a: Value, b: Value) -> Number:
    """`a is b`, where one of them is None or both are host objects. It is decided by a guard."""
    if isinstance(a, Host) and isinstance(b, Host):
        if b.path:
            a, b = b, a
        other = b.path or program.reader.hold(b.target)
        return constant(captures.observe(program, a, f"{other} is {{}}", a.target is b.target))
    if any(
        isinstance(each, Host)
        and captures.observe(program, each, "{} is None", each.target is None)
        for each in (a, b)
    ):
        return FALSE
    raise unsupported(f"'is' between {a} and {b}", "Use '=='.")


def contains(program: Program, container: Value, value: Value) -> Value:
    if strings.is_stored(container) or (strings.is_string(container) and strings.is_stored(value)):
        return strings.search("contains", program, container, value)
    if isinstance(container, Host) and isinstance(container.target, set | frozenset):
        members = captures.reach(program, container, tuple(container.target), "tuple({})")
        container = captures.lift(program, members.target, members.path)

    def look(found: Value, item: Value) -> Value:
        return binary(program, "|", found, truth(program, binary(program, "==", item, value)))

    with without_updates(program, "a generator after 'in'"):
        return accumulate(program, container, FALSE, look)
