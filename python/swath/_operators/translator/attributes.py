"""Attributes and methods of values."""

from collections.abc import Callable
from functools import partial, reduce

from . import access, arrays, captures, maths, places, strings
from .arithmetic import ONE
from .datatypes import RecordType
from .diagnostics import mistyped, unsupported
from .operations import binary
from .program import Program
from .scalars import constant
from .sequences import new_list, unpack
from .stores import (
    is_listed,
    item_type,
    shape_of,
    writable_list,
)
from .values import (
    NONE,
    CapturedArray,
    Complex,
    Host,
    Items,
    Method,
    Number,
    Place,
    Value,
)


def get(program: Program, owner: Value, name: str) -> Value:
    if isinstance(owner, Place) and isinstance(owner.type, RecordType):
        is_field = name in owner.type.names or name not in ("copy", "dtype")
        if is_field:
            return places.read(program, access.named_field(owner, name))
    if strings.is_stored(owner) and name in _STRING_METHODS:
        return Method(name, partial(strings.search, _STRING_METHODS[name]), owner)
    if is_listed(owner) and name in _LIST_METHODS:
        return Method(name, _LIST_METHODS[name], owner)
    if isinstance(owner, Host):
        return captures.attribute(program, owner, name)
    if isinstance(owner, Number | Complex | Place | CapturedArray):
        if name in _PROPERTIES:
            return _PROPERTIES[name](program, owner)
        if name in _METHODS:
            return Method(name, _METHODS[name], owner)
    if isinstance(owner, Number | Complex):
        raise mistyped(f"{owner} has no field {name!r}")
    raise unsupported(f"the attribute {name!r} of {owner}")


def extend(program: Program, owner: Value, items: Value) -> Value:
    grown = Items([*unpack(program, owner), *unpack(program, items)])
    program.heap[writable_list(owner)] = grown
    return NONE


def append(program: Program, owner: Value, item: Value) -> Value:
    return extend(program, owner, Items([item]))


def _shape(program: Program, owner: Value) -> Items:
    if isinstance(owner, CapturedArray):
        return Items(owner.shape)
    return Items([constant(length) for length in shape_of(program, owner)])


def _size(program: Program, owner: Value) -> Value:
    start: Value = ONE
    return reduce(partial(binary, program, "*"), _shape(program, owner).items, start)


_STRING_METHODS = {"startswith": "starts_with", "endswith": "ends_with"}

_LIST_METHODS: dict[str, Callable[..., Value]] = {
    "append": append,
    "extend": extend,
    "copy": lambda program, owner: new_list(program, unpack(program, owner)),
}

_PROPERTIES: dict[str, Callable[[Program, Value], Value]] = {
    "shape": _shape,
    "size": _size,
    "ndim": lambda program, owner: constant(len(_shape(program, owner).items)),
    "dtype": lambda program, owner: Host(item_type(program, owner).dtype),
    "real": maths.NUMPY["real"],
    "imag": maths.NUMPY["imag"],
}

_METHODS: dict[str, Callable[..., Value]] = {
    "copy": lambda program, owner: arrays.array(program, owner),
    "astype": arrays.array,
    "conj": maths.NUMPY["conjugate"],
    "conjugate": maths.NUMPY["conjugate"],
    "bit_count": maths.bit_count,
    "bit_length": maths.bit_length,
    **{name: arrays.NUMPY[name] for name in ("sum", "prod", "min", "max", "any", "all", "dot")},
}
