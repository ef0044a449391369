"""What each instruction of `bytecode` does to a call's stack and variables."""

from collections.abc import Callable, Sequence
from types import CodeType
from typing import Any

from . import access, atomics, attributes, captures, library, numba, operations
from .arithmetic import ZERO
from .bytecode import local_names
from .diagnostics import Diagnostic, unsupported
from .program import Program
from .sequences import new_list, series, unpack, usable
from .values import (
    NONE,
    NULL,
    UNBOUND,
    Cell,
    Cursor,
    Function,
    Host,
    Increment,
    Items,
    Slice,
    Value,
)


class Frame:
    """One inlined call's stack and locals, with a method for each instruction.

    `function` supplies the globals. A generator's frame gives its items to `receive`.
    """

    def __init__(
        self,
        program: Program,
        code: CodeType,
        function: Host,
        variables: list[Value],
        receive: Callable[[Value], None] | None = None,
    ) -> None:
        self.program = program
        self.code = code
        self.function = function
        self.locals = variables
        self.receive = receive
        self.stack: list[Value] = []
        self.line = code.co_firstlineno
        self.names = local_names(code)

    def blame(self, diagnostic: Diagnostic) -> Diagnostic:
        """Adds the current line to the error, unless it is in swath's own `library`."""
        ours = self.code.co_filename == library.each.__code__.co_filename
        return diagnostic if ours else diagnostic.at(self.code, self.line)

    def _pop(self, count: int) -> list[Value]:
        split = len(self.stack) - count
        popped = self.stack[split:]
        del self.stack[split:]
        return popped

    def constant(self, value: Any) -> None:
        self.stack.append(captures.lift(self.program, value))

    def push_null(self, _: None) -> None:
        self.stack.append(NULL)

    def discard(self, _: None) -> None:
        self.stack.pop()

    def copy(self, depth: int) -> None:
        self.stack.append(self.stack[-depth])

    def swap(self, depth: int) -> None:
        self.stack[-1], self.stack[-depth] = self.stack[-depth], self.stack[-1]

    def load(self, slot: int) -> None:
        self.stack.append(usable(self.locals[slot], self.names[slot]))

    def load_raw(self, slot: int) -> None:
        self.stack.append(self.locals[slot])

    def store(self, slot: int) -> None:
        self.locals[slot] = self.stack.pop()

    def unbind(self, slot: int) -> None:
        self.locals[slot] = UNBOUND

    def load_global(self, name: str) -> None:
        self.stack.append(captures.global_named(self.program, self.function, name))

    def make_cell(self, slot: int) -> None:
        cell = Cell()
        self.program.heap[cell] = self.locals[slot]
        self.locals[slot] = cell

    def load_cell(self, slot: int) -> None:
        cell = self.locals[slot]
        if isinstance(cell, Host):
            self.stack.append(captures.attribute(self.program, cell, "cell_contents"))
        else:
            self.stack.append(usable(self.program.heap[cell], self.names[slot]))

    def store_cell(self, slot: int) -> None:
        cell = self.locals[slot]
        if isinstance(cell, Host):
            raise unsupported(
                f"assigning to the captured '{self.names[slot]}'", "Return the value instead."
            )
        self.program.heap[cell] = self.stack.pop()

    def unary(self, symbol: str) -> None:
        self.stack.append(operations.unary(self.program, symbol, self.stack.pop()))

    def binary(self, symbol: str) -> None:
        a, b = self._pop(2)
        if self.program.as_numba:
            a, b = numba.widened(self.program, symbol, a, b)
        self.stack.append(operations.binary(self.program, symbol, a, b))

    def in_place(self, symbol: str) -> None:
        a, b = self._pop(2)
        if isinstance(a, Increment):
            if increment := atomics.increment(self.program, symbol, a, b):
                self.stack.append(increment)
                return
            a = access.get_item(self.program, a.array, a.index)
        self.stack.append(operations.in_place(self.program, symbol, a, b))

    def identical(self, negated: int) -> None:
        self.stack.append(operations.identical(self.program, *self._pop(2)))
        if negated:
            self.unary("not")

    def contains(self, negated: int) -> None:
        value, container = self._pop(2)
        self.stack.append(operations.contains(self.program, container, value))
        if negated:
            self.unary("not")

    def get_item(self, _: None) -> None:
        self.stack.append(access.get_item(self.program, *self._pop(2)))

    def get_item_to_update(self, _: None) -> None:
        owner, key = self._pop(2)
        pending = atomics.begin_update(self.program, owner, key)
        self.stack.append(pending or access.get_item(self.program, owner, key))

    def set_item(self, _: None) -> None:
        value, owner, key = self._pop(3)
        access.set_item(self.program, owner, key, value)

    def get_attribute(self, name: str) -> None:
        self.stack.append(attributes.get(self.program, self.stack.pop(), name))

    def set_attribute(self, name: str) -> None:
        value, owner = self._pop(2)
        access.set_attribute(self.program, owner, name, value)

    def build_tuple(self, count: int) -> None:
        self.stack.append(Items(self._pop(count)))

    def build_list(self, count: int) -> None:
        self.stack.append(new_list(self.program, self._pop(count)))

    def build_slice(self, count: int) -> None:
        self.stack.append(Slice(self._pop(count)))

    def list_append(self, depth: int) -> None:
        item = self.stack.pop()
        attributes.append(self.program, self.stack[-depth], item)

    def list_extend(self, depth: int) -> None:
        items = self.stack.pop()
        attributes.extend(self.program, self.stack[-depth], items)

    def list_to_tuple(self, _: None) -> None:
        self.stack.append(Items(unpack(self.program, self.stack.pop())))

    def unpack(self, count: int) -> None:
        items = unpack(self.program, self.stack.pop())
        if len(items) != count:
            raise Diagnostic(TypeError, f"cannot unpack {len(items)} values into {count} names")
        self.stack += reversed(items)

    def unpack_starred(self, counts: tuple[int, int]) -> None:
        items = unpack(self.program, self.stack.pop())
        first, end = counts[0], len(items) - counts[1]
        if end < first:
            raise Diagnostic(
                TypeError, f"cannot unpack {len(items)} values into {sum(counts)} names"
            )
        rest = new_list(self.program, items[first:end])
        self.stack += reversed([*items[:first], rest, *items[end:]])

    def start_iterating(self, _: None) -> None:
        if not isinstance(self.stack[-1], Cursor):
            self.stack.append(Cursor(series(self.program, self.stack.pop()), ZERO))

    def yield_item(self, _: None) -> None:
        assert self.receive
        self.receive(self.stack.pop())
        self.stack.append(NONE)

    def make_function(self, _: None) -> None:
        code = self.stack.pop()
        assert isinstance(code, Host)
        self.stack.append(Function(code.target, self.function))

    def attach(self, part: str) -> None:
        value, function = self._pop(2)
        assert isinstance(function, Function)
        function.parts[part] = value
        self.stack.append(function)

    def call(self, count: int) -> None:
        names = unpack(self.program, self.stack.pop())
        self._call(self._pop(count), [name.target for name in names if isinstance(name, Host)])

    def call_starred(self, _: None) -> None:
        self._call(unpack(self.program, self.stack.pop()), [])

    def _call(self, given: Sequence[Value], names: list[str]) -> None:
        callee, *arguments = (value for value in (*self._pop(2), *given) if value is not NULL)
        split = len(arguments) - len(names)
        keywords = dict(zip(names, arguments[split:], strict=True))
        self.stack.append(self.program.call(callee, *arguments[:split], **keywords))
