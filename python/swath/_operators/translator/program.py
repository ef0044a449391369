"""The C function being written, and the state that all parts of a translation share."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from swath._types.dtypes import DType

from .datatypes import ArrayType, DataType, RecordType, Scalar, StringType, TimeType
from .diagnostics import unsupported
from .metering import metered
from .reader import Reader
from .values import Heap, Host, Keywords, Mutable, Number, Traits, Value

Caller = Callable[["Program", Value, Sequence[Value], Keywords], Value]

BOUNDS = "bounds"
ATOMIC_ADD = "sw_atomic_add"
SET = "sw_set"


class Program:
    """The one C function into which every call is inlined. It declares all its variables first."""

    def __init__(self, caller: Caller, as_numba: bool) -> None:
        self._caller = caller
        self.as_numba = as_numba  # Whether values get their types by the rules in `numba`.
        self._last_id = 0
        self._declarations: dict[str, str] = {}
        self._record_names: dict[DType, str] = {}
        self._captures: dict[str, tuple[str, str]] = {}
        self.body: list[str | list[str]] = []  # A list is a hole, backpatched later.
        self.helpers: dict[str, str] = {}
        self.reader = Reader()
        self.lifted: dict[str, Value] = {}  # Each capture's value, by its path.
        self.captured_times: dict[str, Host] = {}  # Times that the host knows, by their C names.
        self.arrays: dict[str, Host] = {}  # The captures that are the user's arrays, not copies.
        self.updates = 0  # How many changes of captured arrays have been translated.
        self.incremented: set[str] = set()  # The captures that `+=` adds to, atomically.
        self.heap: Heap = {}  # The contents of lists and cells, on the path being translated.
        self.frozen: list[Mutable] = []

        self.call_depth = 0
        self.instructions_run = 0
        self.loop = 0  # Identifies the innermost run-time loop.
        self.copies = 1  # How many times unrolled loops repeat the code being translated.
        self.has_branched = False
        self.extra_work = 0  # The work that `body` does beyond one for each statement.

    def call(self, callee: Value, /, *arguments: Value, **keywords: Value) -> Value:
        return self._caller(self, callee, arguments, keywords)

    def next_id(self) -> int:
        self._last_id += 1
        return self._last_id

    def emit(self, statement: str) -> None:
        self.body.append(statement)

    @property
    def work(self) -> int:
        return len(self.body) + self.extra_work

    def hole(self) -> list[str]:
        """Reserves a position in the body, for `filling` to backpatch."""
        hole: list[str] = []
        self.body.append(hole)
        return hole

    @contextmanager
    def filling(self, hole: list[str]) -> Iterator[None]:
        body, self.body = self.body, []
        yield
        hole[:] = _flatten(self.body)
        self.body = body

    @contextmanager
    def braces(self, opening: str) -> Iterator[None]:
        self.emit(f"{opening} {{")
        yield
        self.emit("}")

    def type_name(self, of: DataType, in_signature: bool = False) -> str:
        if isinstance(of, RecordType | StringType | TimeType):
            return self._record_names.setdefault(of.dtype, f"Record{len(self._record_names)}")
        if isinstance(of, Scalar) and not (of.is_half and in_signature):
            return of.c
        return f"sw_{of.name}"

    def declare(self, of: DataType, constants: Sequence[str] = ()) -> str:
        """Declares a variable, or a static table if it has `constants`, and returns its name."""
        name = f"t{self.next_id()}"
        base, shape = (of.base, of.shape) if isinstance(of, ArrayType) else (of, ())
        text = f"{self.type_name(base)} {name}" + "".join(f"[{max(n, 1)}]" for n in shape)
        if constants:
            text = f"static const {text} = {{{', '.join(constants)}}}"
        self._declarations[name] = f"{text};"
        return name

    def let(
        self,
        of: Scalar,
        expression: str,
        weak: bool = False,
        interval: tuple[int, int] | None = None,
        traits: Traits | None = None,
    ) -> Number:
        """Assigns the expression to a new variable, and returns that as a number."""
        name = self.declare(of)
        self.body.append(f"{name} = {expression};")
        return Number(name, of, weak, interval, traits)

    def require(self, condition: str, fault: str) -> None:
        """Unless the C condition holds, the call fails by a fault of src/device/faults.h."""
        self.emit(f"sw_require({BOUNDS}, {condition}, {fault});")

    def capture(self, type_name: str, expression: str) -> str:
        """Adds a parameter, whose argument the reader computes by `expression`, and names it."""
        name = f"k{len(self._captures)}"
        self._captures[name] = (type_name, expression)
        return name

    def finish(
        self, result: DataType | None, operands: list[str]
    ) -> tuple[str, dict[str, DType], list[str], tuple[int, ...]]:
        """The source, the records it names, its captures' expressions, and which it updates."""
        body = _indent(metered(_flatten(self.body), self.work))
        used = set(re.findall(r"(?<![.\w])\w+", body))
        variables = [text for name, text in self._declarations.items() if name in used]
        captures = {name: capture for name, capture in self._captures.items() if name in used}
        parameters = operands + [f"{of} {name}" for name, (of, _) in captures.items()]
        if BOUNDS in used:
            parameters.append(f"sw_bounds {BOUNDS}")
        returned = "void" if result is None else self.type_name(result, True)
        head = f"{returned} py_operator({', '.join(parameters)}) {{\n"
        head += _indent(variables)
        helpers = "".join(text for name, text in self.helpers.items() if name in used)
        named = set(re.findall(r"Record\d+", head))
        types = {name: dtype for dtype, name in self._record_names.items() if name in named}
        reads = [read for _, read in captures.values()]
        return f"{helpers}{head}{body}}}\n", types, reads, self._updated(list(captures), body)

    def _updated(self, captures: list[str], body: str) -> tuple[int, ...]:
        """The positions of the captures that the operator updates.

        An array that is reached in two ways is two captures. If one is updated, both count, or else
        the other would be read from a copy.
        """
        arrays = {i: self.arrays[name] for i, name in enumerate(captures) if name in self.arrays}
        named = {i for i in arrays if re.search(rf"({ATOMIC_ADD}|{SET})\({captures[i]},", body)}
        updated = set(named)
        for i, j in itertools.product(named, arrays.keys() - named):
            same = arrays[i].target is arrays[j].target
            self.reader.guard(f"{arrays[i].path} is {arrays[j].path}", same)
            if same:
                updated.add(j)
        if not self.as_numba:
            self._check_races({captures[i]: arrays[i].target for i in updated}, body)
        return tuple(sorted(updated))

    def _check_races(self, updated: dict[str, object], body: str) -> None:
        """Refuses an array that is both read and assigned to, since items run concurrently."""
        read = {id(array) for name, array in updated.items() if f"sw_at({name}," in body}
        for name, array in updated.items():
            if id(array) in read and (name in self.incremented or f"{SET}({name}," in body):
                raise unsupported(
                    "reading a captured array that is also assigned to",
                    "Items run at the same time, so updates would be lost. To add, write "
                    "array[index] += value on 32- or 64-bit numbers, or use sw.atomic_add. "
                    "For other updates use sw.group_by, or pass the array as an input and as out=.",
                )


def _flatten(body: list[str | list[str]]) -> list[str]:
    lines: list[str] = []
    for entry in body:
        if isinstance(entry, str):
            lines.append(entry)
        else:
            lines += entry
    return lines


def _indent(lines: list[str]) -> str:
    depth, text = 1, []
    for line in lines:
        depth -= line == "}"
        text.append(f"{'    ' * depth}{line}\n")
        depth += line.endswith("{")
    return "".join(text)
