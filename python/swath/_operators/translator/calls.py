"""Calls. A Python function is inlined: its body is translated again at each call site."""

import functools
import inspect
from collections.abc import Callable, Sequence
from types import CodeType, FunctionType, MethodType

from swath._struct import Struct

from . import atomics, captures, intrinsics, numba, times
from .bytecode import local_names
from .datatypes import RecordType
from .diagnostics import mistyped, unsupported
from .flow import Flow
from .instructions import Frame
from .program import Program
from .sequences import unpack
from .stores import copy
from .values import UNBOUND, Function, Generator, Host, Items, Keywords, Method, Value

_MAX_CALL_DEPTH = 24
_ASYNC = inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


def call(program: Program, callee: Value, arguments: Sequence[Value], keywords: Keywords) -> Value:
    if isinstance(callee, Function):
        return _call_inner(program, callee, arguments, keywords)
    if isinstance(callee, Method):
        given = [callee.owner, *arguments]
        return intrinsics.invoke(program, callee.name, callee.intrinsic, given, keywords)
    if not isinstance(callee, Host) or not callable(callee.target):
        raise mistyped(f"cannot call {callee}")
    target = callee.target
    intrinsic = intrinsics.find(target)
    if intrinsic:
        captures.same_object(program, callee)
        return intrinsics.invoke(program, target.__name__, intrinsic, arguments, keywords)
    if isinstance(target, FunctionType):
        return call_function(
            program, callee, captures.code_of(program, callee), arguments, keywords
        )
    if times.is_time_class(target):
        return times.construct_on_host(
            captures.same_object(program, callee), program, *arguments, **keywords
        )
    record = captures.struct_type(program, callee)
    if record:
        inherited = f"{{}}.__init__ is {program.reader.hold(Struct.__init__)}"
        if not captures.observe(program, callee, inherited, target.__init__ is Struct.__init__):
            raise unsupported(f"calling {callee}, which has its own __init__,", "Use a function.")
        return _construct(program, target.__name__, record, arguments, keywords)
    if type(target) is functools.partial:
        return _call_partial(program, callee, arguments, keywords)
    if isinstance(target, MethodType):
        captures.same_class(program, callee)
        owner = captures.attribute(program, callee, "__self__")
        function = captures.attribute(program, callee, "__func__")
        return call(program, function, [owner, *arguments], keywords)
    if numba.is_atomic_add(target):
        captures.same_object(program, callee)
        return intrinsics.invoke(program, "atomic.add", atomics.atomic_add, arguments, keywords)
    if numba.is_jitted(target):
        captures.same_class(program, callee)
        return call(program, captures.attribute(program, callee, "py_func"), arguments, keywords)
    if isinstance(inspect.getattr_static(type(target), "__call__", None), FunctionType):
        function = captures.reach(program, callee, type(target).__call__, "type({}).__call__")
        return call(program, function, [callee, *arguments], keywords)
    raise unsupported(f"calling {callee}", "See docs/python-operators.md for what can be called.")


def call_function(
    program: Program, function: Host, code: CodeType, arguments: Sequence[Value], keywords: Keywords
) -> Value:
    """Inlines a function from outside the operator. The caller has guarded its code object."""

    def part(name: str) -> Host:
        return captures.reach(program, function, getattr(function.target, name), f"{{}}.{name}")

    def default(key: int | str) -> Value | None:
        if isinstance(key, int):
            present = -key <= len(function.target.__defaults__ or ())
            return captures.item(program, part("__defaults__"), key) if present else None
        present = key in (function.target.__kwdefaults__ or {})
        return captures.item(program, part("__kwdefaults__"), key) if present else None

    if function.target.__globals__.get("__name__", "").startswith("numpy."):
        raise unsupported(f"calling NumPy's {function}")
    cells = [
        captures.reach(program, function, cell, f"{{}}.__closure__[{position}]")
        for position, cell in enumerate(function.target.__closure__ or ())
    ]
    return _run(program, code, function, _bind(code, arguments, keywords, default), cells)


def _call_inner(
    program: Program, function: Function, arguments: Sequence[Value], keywords: Keywords
) -> Value:
    defaults, cells = (
        unpack(program, function.parts.get(name, Items(()))) for name in ("defaults", "closure")
    )

    def default(key: int | str) -> Value | None:
        return defaults[key] if isinstance(key, int) and -key <= len(defaults) else None

    parameters = _bind(function.code, arguments, keywords, default)
    return _run(program, function.code, function.outer, parameters, cells)


def _call_partial(
    program: Program, partial: Host, arguments: Sequence[Value], keywords: Keywords
) -> Value:
    captures.same_class(program, partial)
    leading = unpack(program, captures.attribute(program, partial, "args"))
    preset = captures.reach(program, partial, partial.target.keywords, "{}.keywords")
    captures.observe(program, preset, f"len({{}}) == {len(preset.target)}")
    keywords = {name: captures.item(program, preset, name) for name in preset.target} | keywords
    function = captures.attribute(program, partial, "func")
    return call(program, function, [*leading, *arguments], keywords)


def _construct(
    program: Program, name: str, of: RecordType, arguments: Sequence[Value], keywords: Keywords
) -> Value:
    given = _match(name, of.names, arguments, keywords)
    missing = [field for field in of.names if field not in given]
    if missing:
        raise mistyped(f"{name}() lacks a value for {', '.join(map(repr, missing))}")
    return copy(program, Items([given[field] for field in of.names]), of)


def _match(
    name: str,
    positional: Sequence[str],
    arguments: Sequence[Value],
    keywords: Keywords,
    named: Sequence[str] | None = None,
) -> Keywords:
    """Maps arguments to names. `named` may be keywords; by default, all of `positional`."""
    named = positional if named is None else named
    if len(arguments) > len(positional):
        count = f"{len(positional)} argument{'s' * (len(positional) != 1)}"
        raise mistyped(f"{name}() takes {count} but is given {len(arguments)}")
    given = dict(zip(positional, arguments, strict=False))
    for keyword in keywords:
        if keyword not in named:
            raise mistyped(f"{name}() has no {keyword!r}; it takes {', '.join(map(repr, named))}")
        if keyword in given:
            raise mistyped(f"{name}() is given {keyword!r} twice")
    return given | keywords


def _bind(
    code: CodeType,
    arguments: Sequence[Value],
    keywords: Keywords,
    default: Callable[[int | str], Value | None],
) -> list[Value]:
    """Gives each parameter its value. `default` takes a position from the end, or a name."""
    if code.co_flags & (inspect.CO_VARKEYWORDS | _ASYNC):
        construct = "'async'" if code.co_flags & _ASYNC else "a '**' parameter"
        raise unsupported(construct).at(code, code.co_firstlineno)
    count = code.co_argcount
    names = code.co_varnames[: count + code.co_kwonlyargcount]
    starred = []
    if code.co_flags & inspect.CO_VARARGS:
        arguments, starred = arguments[:count], [Items(arguments[count:])]
    named = names[code.co_posonlyargcount :]
    given = _match(code.co_name, names[:count], arguments, keywords, named)
    values = []
    for position, name in enumerate(names):
        value = given.get(name) or default(position - count if position < count else name)
        if value is None:
            raise mistyped(
                f"{code.co_name}() is given {len(given)} of its arguments, and lacks {name!r}"
            )
        values.append(value)
    return [*values, *starred]


def _run(
    program: Program,
    code: CodeType,
    function: Host,
    parameters: list[Value],
    cells: Sequence[Value],
) -> Value:
    unbound = [UNBOUND] * (len(local_names(code)) - len(parameters) - len(cells))

    def run(receive: Callable[[Value], None] | None, unroll: bool) -> Value:
        if program.call_depth == _MAX_CALL_DEPTH:
            raise unsupported(
                f"recursion, or calls nested over {_MAX_CALL_DEPTH} deep,", "Use a loop."
            )
        frame = Frame(program, code, function, [*parameters, *unbound, *cells], receive)
        program.call_depth += 1
        result = Flow(program, frame, unroll).run()
        program.call_depth -= 1
        return result

    return (
        Generator(run, program.loop) if code.co_flags & inspect.CO_GENERATOR else run(None, False)
    )
