"""Updates of captured arrays, which are the only effects that an operator can have."""

from collections.abc import Iterator
from contextlib import contextmanager

from . import places, stores
from .arithmetic import unary
from .datatypes import Scalar
from .diagnostics import mistyped, unsupported
from .program import ATOMIC_ADD, SET, Program
from .scalars import as_c, cast, integer, real
from .values import CapturedArray, Increment, Items, Number, Value


def _captured(program: Program, array: Value, what: str) -> CapturedArray:
    if isinstance(array, CapturedArray) and array.code in program.arrays:
        return array
    given = "a list" if isinstance(array, CapturedArray) else array
    raise mistyped(
        f"{what} updates a captured array of one or more dimensions, not {given}",
        "Make an array outside the function.",
    )


def _flat_index(program: Program, array: CapturedArray, index: Value, what: str) -> str:
    keys = index.items if isinstance(index, Items) else (index,)
    if len(keys) != len(array.shape):
        raise mistyped(f"{what} is given {len(keys)} indices for {len(array.shape)} dimensions")
    for key in keys:
        array = places.captured_part(program, array, integer(key, "an index"))
    assert array.row is not None
    return array.row.code


def atomic_add(program: Program, array: Value, index: Value, value: Value) -> Number:
    array = _captured(program, array, "atomic_add()")
    of, amount = array.item, real(value, "the value of atomic_add()")
    if not isinstance(of, Scalar):
        raise mistyped(f"atomic_add() updates integers and floats, not {of.name}")
    if amount.type.is_float and not of.is_float:
        raise mistyped(f"atomic_add() cannot add {amount} to {of.name} without a cast")
    at = _flat_index(program, array, index, "atomic_add()")
    program.updates += 1
    return program.let(of, f"{ATOMIC_ADD}({array.code}, {at}, {as_c(amount, of)})")


def begin_update(program: Program, array: Value, index: Value) -> Increment | None:
    """Defers the read in `array[index] += ...`, if the statement could become an atomic add."""
    if not isinstance(array, CapturedArray) or array.code not in program.arrays:
        return None
    keys = index.items if isinstance(index, Items) else (index,)
    is_item = len(keys) == len(array.shape) and all(isinstance(key, Number) for key in keys)
    is_addable = isinstance(array.item, Scalar) and array.item.bits >= 32
    return Increment(array, index) if is_item and is_addable else None


def increment(program: Program, symbol: str, item: Increment, amount: Value) -> Increment | None:
    """Adds the right side of `+=` or `-=` to a deferred update. None if it cannot be atomic."""
    of = item.array.item
    assert isinstance(of, Scalar)
    if symbol not in ("+", "-") or not isinstance(amount, Number):
        return None
    if amount.type.is_float and not of.is_float:
        return None
    amount = cast(program, amount, of)
    return Increment(item.array, item.index, unary(program, symbol, amount))


def assign(program: Program, array: Value, index: Value, value: Value) -> None:
    """array[index] = value, for one whole item."""
    if isinstance(value, Increment):
        assert value.amount
        atomic_add(program, array, index, value.amount)
        program.incremented.add(value.array.code)
        return
    array = _captured(program, array, "an assignment")
    at = _flat_index(program, array, index, "an assignment")
    item = stores.copy(program, value, array.item)
    program.updates += 1
    program.emit(f"{SET}({array.code}, {at}, {item.code});")


@contextmanager
def without_updates(program: Program, where: str) -> Iterator[None]:
    """Refuses updates of captured arrays in code that runs more or less often than in Python."""
    before = program.updates
    yield
    if program.updates != before:
        raise unsupported(
            f"an assignment to a captured array or atomic_add() in {where}", "Use a 'for' loop."
        )
