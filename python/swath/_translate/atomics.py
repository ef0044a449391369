"""Updates of captured arrays, which are the only effects that an operator can have."""

from collections.abc import Iterator
from contextlib import contextmanager

from . import places
from .datatypes import Scalar
from .faults import mistyped, unsupported
from .program import ATOMIC_ADD, Program
from .scalars import integer, real, spell
from .values import Items, Number, Table, Value


def atomic_add(program: Program, array: Value, index: Value, value: Value) -> Number:
    if not isinstance(array, Table) or array.code not in program.arrays:
        given = "a list" if isinstance(array, Table) else array
        raise mistyped(
            f"atomic_add() updates a captured array of one or more dimensions, not {given}",
            "Make an array outside the function.",
        )
    of, amount = array.item, real(value, "the value of atomic_add()")
    if not isinstance(of, Scalar):
        raise mistyped(f"atomic_add() updates integers and floats, not {of.name}")
    if amount.type.is_float and not of.is_float:
        raise mistyped(f"atomic_add() cannot add {amount} to {of.name} without a cast")
    keys = index.items if isinstance(index, Items) else (index,)
    if len(keys) != len(array.shape):
        raise mistyped(
            f"atomic_add() is given {len(keys)} indices for {len(array.shape)} dimensions"
        )
    for key in keys:
        array = places.table_part(program, array, integer(key, "an index"))
    assert array.row is not None
    program.updates += 1
    return program.let(of, f"{ATOMIC_ADD}({array.code}, {array.row.code}, {spell(amount, of)})")


@contextmanager
def without_updates(program: Program, where: str) -> Iterator[None]:
    """For code that the translation runs more or less often than Python would."""
    before = program.updates
    yield
    if program.updates != before:
        raise unsupported(f"atomic_add() in {where}", "Use a 'for' loop.")
