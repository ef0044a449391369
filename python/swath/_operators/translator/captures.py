"""Turns the objects that an operator captures, from its globals and closure, into values.

Numbers, records and arrays become parameters of the C function. Every other fact that the
translation uses about such an object is read here, and adds a guard to the reader.
"""

import keyword
import math
from collections.abc import Callable
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from swath._core import dtype_tags, kept_view, view
from swath._interop.unwrapping import unwrapped
from swath._struct import Struct
from swath._types.dtypes import as_dtype
from swath._types.lists import exact_array
from swath._types.times import PYTHONS_TIMES, is_pandas_nat, numpy_time

from . import places
from .arithmetic import ZERO
from .datatypes import ANY_NAT, BOOL, FLOAT32, INT64, UINT64, RecordType, Scalar, from_dtype
from .diagnostics import Diagnostic, mistyped, unsupported
from .program import Program
from .scalars import constant, python_type
from .values import (
    CapturedArray,
    CapturedNumber,
    Complex,
    Host,
    Items,
    Number,
    Place,
    Slice,
    Traits,
    Value,
    Variable,
)

_COMPILED_IN = (math.pi, math.e, math.tau, math.inf, math.nan, np.pi, np.e, np.inf, np.nan)
_PLAIN = (str, bytes, type(None))


def lift(program: Program, target: Any, path: str | None = None) -> Value:
    """The symbolic value of a Python object: a constant, or if it has a `path`, a capture."""
    if path is None:
        return _lift_constant(target)
    if path not in program.lifted:
        program.lifted[path] = _lift_captured(program, target, path)
    return program.lifted[path]


def _lift_constant(target: Any) -> Value:
    if isinstance(target, np.number | np.bool_):
        of = from_dtype(target.dtype)
        if isinstance(of, Scalar):
            return constant(target.item(), of)
    elif isinstance(target, int | float):
        return constant(target)
    elif isinstance(target, complex):
        return Complex(constant(target.real), constant(target.imag))
    elif isinstance(target, tuple | frozenset):
        return Items([_lift_constant(item) for item in target])
    elif isinstance(target, slice):
        return Slice([_lift_constant(part) for part in (target.start, target.stop, target.step)])
    return Host(target)


def _lift_captured(program: Program, target: Any, path: str) -> Value:
    reader = program.reader
    if isinstance(target, float) and any(target is known for known in _COMPILED_IN):
        reader.guard(f"{path} is {reader.hold(target)}")
        return constant(target)
    if isinstance(target, np.void | Struct | np.datetime64 | np.timedelta64):
        return _capture_record(program, target, path)
    if is_pandas_nat(target):
        reader.guard(f"{path} is {reader.hold(target)}")
        return Place("SW_NAT", ANY_NAT, Variable("SW_NAT", 0, "a time"))
    if isinstance(target, PYTHONS_TIMES) and getattr(target, "tzinfo", None) is None:
        reader.guard(f"type({path}) is {reader.hold(type(target))}")
        reader.guard(f"getattr({path}, 'tzinfo', None) is None")
        converted = reader.read(f"{reader.hold(numpy_time)}({path})")
        return _capture_record(program, numpy_time(target), converted)
    if isinstance(target, int | float | complex | np.generic) and not isinstance(target, _PLAIN):
        reader.guard(f"type({path}) is {reader.hold(type(target))}")
        if isinstance(target, complex | np.complexfloating):
            real, imag = (
                _capture_real(program, getattr(target, name), f"{path}.{name}")
                for name in ("real", "imag")
            )
            return Complex(real, imag)
        return _capture_real(program, target, path)
    host = Host(target, path)
    if callable(target) or kept_view(target, "op") is None:
        return host
    table = _capture_array(program, host, None)
    program.arrays[table.code] = host
    return table


def _capture_real(program: Program, target: Any, path: str) -> Number:
    reader = program.reader
    known: Any
    if isinstance(target, np.generic):
        of, known, weak = from_dtype(target.dtype), target.item(), False
        assert isinstance(of, Scalar)
    else:
        of, weak = python_type(target), True
        known = next(kind(target) for kind in (bool, int, float) if isinstance(target, kind))
        if not of.is_float and not of.holds(known, known):
            reader.guard(f"{path} == {known}")
            return constant(known)
        if of is UINT64:
            reader.guard(f"{path} > {INT64.high}")
    sent = FLOAT32 if of.is_half else of
    # An int that no longer fits needs no guard: NumPy's constructor raises, which fails the reader.
    same = type(target) is sent.dtype.type
    code = program.capture(sent.c, path if same else f"{reader.hold(sent.dtype.type)}({path})")
    # Guards see a NumPy integer as a Python int, whose arithmetic cannot overflow.
    return CapturedNumber(code, of, weak, path if weak or of.is_float else f"int({path})", known)


def _same_dtype(program: Program, path: str, dtype: np.dtype[Any]) -> None:
    """Guards a dtype. Equality ignores declared alignments, so a record's tag is compared too."""
    reader = program.reader
    reader.guard(f"{path} == {reader.hold(dtype)}")
    if dtype.names:
        declared = reader.hold(dtype_tags((dtype,)))
        reader.guard(f"{reader.hold(dtype_tags)}(({path},)) == {declared}")


def _capture_record(program: Program, target: Any, path: str) -> Place:
    reader = program.reader
    if isinstance(target, Struct):
        reader.guard(f"isinstance({path}, {reader.hold(Struct)})")
        argument = f"{reader.hold(np.asarray)}({path})[()]"
    else:
        reader.guard(f"type({path}) is {reader.hold(type(target))}")
        argument = path
    _same_dtype(program, f"{path}.dtype", target.dtype)
    of = from_dtype(as_dtype(target.dtype))
    code = program.capture(program.type_name(of), argument)
    if isinstance(target, np.datetime64 | np.timedelta64):
        program.captured_times[code] = Host(target, path)
    return Place(code, of, Variable(code, 0, "a captured record"))


def _capture_array(program: Program, host: Host, weak: Traits | None) -> CapturedArray:
    reader = program.reader
    seen = view(host.target)
    assert seen is not None
    path = reader.read(f"{reader.hold(view)}({host.path})")
    shape = reader.read(f"{path}.shape")
    _same_dtype(program, f"{path}.dtype", seen.dtype)
    reader.guard(f"len({shape}) == {len(seen.shape)}")
    code = program.capture(f"Array{program.next_id()}", f"{host.path}")
    lengths = []
    for axis, length in enumerate(seen.shape):
        name = f"sw_len({code})"
        if len(seen.shape) > 1:
            name = program.capture(INT64.c, f"{reader.hold(np.int64)}({shape}[{axis}])")
        lengths.append(
            CapturedNumber(name, INT64, True, f"{shape}[{axis}]", length, is_length=True)
        )
    return CapturedArray(code, from_dtype(seen.dtype), lengths, weak, host)


def scalar_of(program: Program, value: Value) -> Value:
    """The item of a 0-d captured array, and any other value as it is."""
    if isinstance(value, CapturedArray) and not value.shape:
        return places.fetch(program, value, ZERO)
    return value


def reach(program: Program, host: Host, target: Any, template: str) -> Host:
    """Wraps `target` with the path that the Python expression `template` gives it from `host`.

    The first {} in `template` stands for the host.
    """
    path = host.path and program.reader.read(template.replace("{}", host.path, 1))
    return Host(target, path)


def follow(program: Program, host: Host, get: Callable[[Any], Any], template: str) -> Value:
    """As `reach`, for a read that may fail, and whose result is lifted."""
    try:
        found = reach(program, host, get(host.target), template)
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise mistyped(f"reading from {host} gave {type(error).__name__}: {error}") from None
    return scalar_of(program, lift(program, found.target, found.path))


def attribute(program: Program, host: Host, name: str) -> Value:
    plain = name.isascii() and name.isidentifier() and not keyword.iskeyword(name)
    template = f"{{}}.{name}" if plain else f"getattr({{}}, {name!r})"
    return follow(program, host, lambda target: getattr(target, name), template)


def item(program: Program, host: Host, key: Any, key_path: str | None = None) -> Value:
    if key_path and not host.path:
        host = Host(host.target, program.reader.hold(host.target))
    key_path = key_path or (repr(key) if type(key) in (int, str) else program.reader.hold(key))
    return follow(program, host, lambda target: target[key], f"{{}}[{key_path}]")


def global_named(program: Program, function: Host, name: str) -> Value:
    names = reach(program, function, function.target.__globals__, "{}.__globals__")
    if name in names.target:
        return item(program, names, name)
    if name not in function.target.__builtins__:
        raise Diagnostic(NameError, f"name {name!r} is not defined")
    observe(program, names, f"{name!r} in {{}}", False)
    builtins = reach(program, function, function.target.__builtins__, "{}.__builtins__")
    return item(program, builtins, name)


def observe(program: Program, host: Host, template: str, holds: bool = True) -> bool:
    """Guards that the condition `template` is `holds`, and returns that. The last {} is `host`."""
    if host.path:
        program.reader.guard(host.path.join(template.rsplit("{}", 1)), holds)
    return holds


def same_object(program: Program, host: Host) -> Any:
    """Guards the object's identity. That keeps it alive, so it must not be one that holds data."""
    if host.path:
        observe(program, host, f"{{}} is {program.reader.hold(host.target)}")
    return host.target


def same_class(program: Program, host: Host) -> None:
    observe(program, host, f"type({{}}) is {program.reader.hold(type(host.target))}")


def setting(program: Program, host: Host) -> Any:
    """Specialises on a string, a dtype or the like: guards its value, and returns it."""
    target = host.target
    if not isinstance(target, (*_PLAIN, np.dtype, range)):
        if isinstance(target, type) or hasattr(type(target), "__members__"):
            return same_object(program, host)
        raise unsupported(f"this use of {host}")
    if host.path:
        same_class(program, host)
        observe(program, host, f"{{}} == {program.reader.hold(target)}")
    return target


def code_of(program: Program, function: Host) -> CodeType:
    """A function's code object, guarded by equality.

    Code objects are equal only if their constants also agree in type and in the sign of zero.
    """
    code: CodeType = function.target.__code__
    if function.path:
        held = program.reader.hold(code)
        observe(program, function, f"type({{}}) is {program.reader.hold(FunctionType)}")
        path = program.reader.read(f"{function.path}.__code__")
        program.reader.guard(f"{path} is {held} or {path} == {held}")
    return code


def struct_type(program: Program, host: Host) -> RecordType | None:
    """The record type of a struct class, or None. The guard admits any class with that dtype."""
    if not (isinstance(host.target, type) and issubclass(host.target, Struct)):
        return None
    dtype = host.target.dtype
    observe(program, host, f"issubclass({{}}, {program.reader.hold(Struct)})")
    if host.path:
        _same_dtype(program, f"{host.path}.dtype", dtype)
    of = from_dtype(dtype)
    assert isinstance(of, RecordType)
    return of


def is_sequence(value: Value) -> bool:
    return isinstance(value, Host) and isinstance(value.target, tuple | list)


def length(program: Program, host: Host) -> Number:
    reader = program.reader
    path, known = f"len({host.path})", len(host.target)
    if path not in program.lifted:
        same_class(program, host)
        code = program.capture(INT64.c, f"{reader.hold(np.int64)}({path})")
        program.lifted[path] = CapturedNumber(code, INT64, True, path, known, is_length=True)
    count = program.lifted[path]
    assert isinstance(count, Number)
    return count


def expand(program: Program, host: Host) -> Items:
    """The items of a captured list or tuple, with a guard on its length."""
    same_class(program, host)
    observe(program, host, f"len({{}}) == {len(host.target)}")
    return Items([item(program, host, index) for index in range(len(host.target))])


def as_captured_array(program: Program, host: Host) -> Value | None:
    """A captured list or tuple as an array, if it is a rectangle of numbers."""
    kind = _innermost_class(host.target)
    if not issubclass(kind, int | float | complex | np.number | np.bool_):
        return None
    try:
        array = _table_of(host.target)
    except ValueError:
        return None
    if array.dtype.kind not in "biufc":
        return None
    reader = program.reader
    same_class(program, host)
    observe(program, host, f"{reader.hold(_innermost_class)}({{}}) is {reader.hold(kind)}")

    copy = reach(program, host, array, f"{reader.hold(_table_of)}({{}})")
    assert copy.path
    if copy.path not in program.lifted:
        weak = None
        if not issubclass(kind, np.generic) and array.dtype.kind != "b":
            non_negative = (
                f"{copy.path}.min() >= 0",
                array.dtype.kind == "i" and bool(array.min() >= 0),
            )
            weak = Traits(BOOL, frozenset({non_negative}), large=array.dtype.kind == "u")
        program.lifted[copy.path] = _capture_array(program, copy, weak)
    return program.lifted[copy.path]


def _table_of(items: Any) -> np.ndarray[Any, Any]:
    return exact_array(unwrapped(items, "op"))


def _innermost_class(target: Any) -> type:
    while isinstance(target, tuple | list) and target:
        target = target[0]
    return type(target)
