"""Python's built-in functions."""

from functools import partial, reduce

from . import arithmetic, captures, complexes, maths, strings
from .arithmetic import FALSE, ONE, TRUE, ZERO
from .atomics import without_updates
from .datatypes import COMPLEX128, FLOAT64
from .diagnostics import Diagnostic
from .joins import choose
from .maths import Intrinsic
from .operations import binary, elementwise, identical, truth
from .program import Program
from .scalars import constant, static_integer, within
from .sequences import (
    SHORT,
    accumulate,
    counting,
    fixed_length,
    new_list,
    series,
    unpack,
)
from .stores import is_array
from .values import NONE, Complex, Host, Items, Number, Place, Series, Value

_EMPTY = Items(())


def _float(program: Program, x: Value) -> Value:
    if isinstance(x, Host) and isinstance(x.target, str):
        try:
            return constant(float(captures.setting(program, x)))
        except ValueError as error:
            raise Diagnostic(ValueError, str(error)) from None
    return maths.convert(program, x, FLOAT64, True)


def _complex(program: Program, real: Value = ZERO, imag: Value | None = None) -> Value:
    if imag is None:
        return maths.convert(program, real, COMPLEX128, True)
    return Complex(*(complexes.parts(_float(program, part))[0] for part in (real, imag)))


def _round(program: Program, number: Value, ndigits: Value | None = None) -> Value:
    if ndigits is None:
        return maths.to_int(program, maths.whole("rint", program, number))
    return maths.round_to(program, number, ndigits)


def _len(program: Program, items: Value) -> Value:
    if isinstance(items, Host) and items.path and captures.is_sequence(items):
        return captures.length(program, items)
    if isinstance(items, Place) and strings.is_stored(items):
        return strings.length(program, items)
    return series(program, items).length()


def _extreme(symbol: str, program: Program, first: Value, *rest: Value, key: Value = NONE) -> Value:
    keyed = not identical(program, key, NONE).known

    def rank(item: Value) -> Value:
        with without_updates(program, "the key of min() or max()"):
            return program.call(key, item) if keyed else item

    def better(best: Value, item: Value) -> Value:
        if not keyed and isinstance(best, Number) and isinstance(item, Number):
            return arithmetic.extreme(program, symbol, best, item)
        wins = truth(program, binary(program, symbol, rank(item), rank(best)))
        return choose(program, wins, (best, item))

    if not rest and is_array(first) and series(program, first).length().high > SHORT:
        return accumulate(program, first, series(program, first).item(ZERO), better)
    items = [first, *rest] if rest else unpack(program, first)
    if not items:
        raise Diagnostic(ValueError, "min() and max() need at least one item")
    if len(items) == 1:
        rank(items[0])  # Python calls the key even so.
    return reduce(better, items)


def _sum(program: Program, items: Value, /, start: Value = ZERO) -> Value:
    return accumulate(program, items, start, partial(binary, program, "+"))


def product(program: Program, items: Value, /, *, start: Value = ONE) -> Value:
    return accumulate(program, items, start, partial(binary, program, "*"))


def _test(symbol: str, start: Value, program: Program, items: Value) -> Value:
    def step(so_far: Value, item: Value) -> Value:
        return binary(program, symbol, so_far, truth(program, item))

    with without_updates(program, "a generator given to any() or all()"):
        return accumulate(program, items, start, step)


def _iterator(program: Program, items: Series) -> Series:
    items.loop = program.loop
    return items


def _zip(program: Program, first: Value, *rest: Value, strict: Value = FALSE) -> Value:
    columns = [series(program, each) for each in (first, *rest)]
    if static_integer(program, truth(program, strict), "'strict'"):
        lengths = [fixed_length(program, column) for column in columns]
        if len(set(lengths)) > 1:
            raise Diagnostic(ValueError, f"zip() is given unequal lengths: {lengths}")
    shorter = partial(arithmetic.extreme, program, "<")
    zipped = Series(
        lambda: reduce(shorter, [column.length() for column in columns]),
        lambda index: Items([column.item(index) for column in columns]),
        all(column.uniform for column in columns),
    )
    return _iterator(program, zipped)


def _enumerate(program: Program, iterable: Value, start: Value = ZERO) -> Value:
    items = series(program, iterable)

    def item(index: Number) -> Value:
        return Items([binary(program, "+", start, index), items.item(index)])

    return _iterator(program, Series(items.length, item, items.uniform))


def _reversed(program: Program, sequence: Value) -> Value:
    items = series(program, sequence)
    length = items.length()

    def item(index: Number) -> Value:
        last = arithmetic.binary(program, "-", length, ONE)
        return items.item(within(arithmetic.binary(program, "-", last, index), 0, last.high))

    return _iterator(program, Series(lambda: length, item, items.uniform))


BUILTINS: dict[str, Intrinsic] = {
    "abs": lambda program, x: elementwise(program, partial(maths.absolute, program), x),
    "all": partial(_test, "&", TRUE),
    "any": partial(_test, "|", FALSE),
    "bool": truth,
    "complex": _complex,
    "divmod": maths.divide_with_rest,
    "enumerate": _enumerate,
    "float": _float,
    "int": maths.to_int,
    "len": _len,
    "list": lambda program, items=_EMPTY: new_list(program, unpack(program, items)),
    "max": partial(_extreme, ">"),
    "min": partial(_extreme, "<"),
    "pow": maths.infix("**"),
    "range": counting,
    "reversed": _reversed,
    "round": _round,
    "sum": _sum,
    "tuple": lambda program, items=_EMPTY: Items(unpack(program, items)),
    "zip": _zip,
}
