"""Parses a translated operator's C into one expression for each leaf of its result.

This is symbolic execution: variables hold expressions, and become conditional ones where branches
join. Loops are unrolled, so one whose length depends on the data is `Unreadable`, as is any
construct that is not known here.
"""

import operator
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from swath._types.dtypes import DType

from .datatypes import (
    BOOL,
    FLOAT32,
    FLOAT64,
    INT32,
    INT64,
    INT128,
    INTEGERS,
    UINT64,
    ComplexType,
    DataType,
    Scalar,
    array_of,
    from_dtype,
    leaves,
)
from .program import ATOMIC_ADD, SET


class Unreadable(Exception):
    """The operator has a construct that symbolic execution does not know, or is too large."""


class Term:
    """A node of an expression.

    `kind` is a C operator or function, "cast", "?", "constant", "operand" or "name". An operand's
    arguments are its position and its leaf's path, and a name is any other input. A function's type
    is None until it is assigned or cast.
    """

    __slots__ = ("arguments", "kind", "type")

    def __init__(self, kind: str, of: Scalar | None, *arguments: Any) -> None:
        self.kind, self.type, self.arguments = kind, of, arguments


_MAX_STEPS = 20_000
_SCALARS = {of.c: of for of in (BOOL, *INTEGERS, INT128, FLOAT32, FLOAT64)}
_COMPLEXES = {"sw_complex64": ComplexType(FLOAT32), "sw_complex128": ComplexType(FLOAT64)}
_TOKEN = re.compile(r"\d[\w.]*(?:(?<=[ep])[+-]\w+)?|\w+|[<>=!]=|<<|>>|&&|\|\||\S")
# Statements to skip. They meter work or report a fault, which cannot make a result silently wrong.
_CHANGES_NOTHING = re.compile(r"$|#pragma|(if \(.*\) )?sw_(require|spend|count_turn)\(")
_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {symbol: level for level, row in enumerate(_LEVELS) for symbol in row.split()}
COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ON_CONSTANTS = {"+": operator.add, "-": operator.sub, "*": operator.mul, **COMPARISONS}
TRUE, FALSE = Term("constant", BOOL, 1), Term("constant", BOOL, 0)


def cast(term: Term, to: Scalar) -> Term:
    if term.type is to:
        return term
    if term.type is None:
        return Term(term.kind, to, *term.arguments)
    if to is BOOL:
        return _binary("!=", term, Term("constant", term.type, 0))
    if term.kind == "constant" and not term.type.is_float:
        return Term("constant", to, (float if to.is_float else to.wrap)(term.arguments[0]))
    return Term("cast", to, term)


def _common_type(a: Term, b: Term) -> Scalar:
    """The type that C's usual arithmetic conversions give two operands."""
    known = [of for of in (a.type, b.type) if of is not None]
    if len(known) < 2:
        raise Unreadable
    return max(INT32, *known, key=lambda of: (of.is_float, of.bits, of.low == 0))


def _choice(condition: Term, yes: Term, no: Term) -> Term:
    condition = cast(condition, BOOL)
    if yes.type is not no.type:
        common = _common_type(yes, no)
        yes, no = cast(yes, common), cast(no, common)
    if condition.kind == "constant":
        return yes if condition.arguments[0] else no
    return yes if yes is no else Term("?", yes.type, condition, yes, no)


def _binary(symbol: str, a: Term, b: Term) -> Term:
    if symbol in ("&&", "||"):
        b = cast(b, BOOL)
        return _choice(a, b, FALSE) if symbol == "&&" else _choice(a, TRUE, b)
    common = _common_type(a, a if symbol in ("<<", ">>") else b)
    a, b = cast(a, common), cast(b, common)
    result = BOOL if symbol in COMPARISONS else common
    if a.kind == b.kind == "constant" and symbol in _ON_CONSTANTS and not common.is_float:
        return Term(
            "constant", result, result.wrap(_ON_CONSTANTS[symbol](*a.arguments, *b.arguments))
        )
    return Term(symbol, result, a, b)


def _literal(text: str) -> Term:
    if match := re.fullmatch(r"(\d+)(u?)(L?)", text):
        return Term("constant", UINT64 if match[2] else INT64 if match[3] else INT32, int(match[1]))
    if not re.fullmatch(r"[\d.]+(e[+-]?\d+)?f?", text):
        raise Unreadable
    return Term("constant", FLOAT32 if text[-1] == "f" else FLOAT64, float(text.rstrip("f")))


class _Expression:
    """Parses and evaluates the tokens of one statement, given each variable's term."""

    def __init__(self, tokens: list[str], variables: dict[str, Term]) -> None:
        self._tokens, self._variables, self._at = tokens, variables, 0

    def take(self, expected: str | None = None) -> str:
        token = self._tokens[self._at]
        if expected is not None and token != expected:
            raise Unreadable
        self._at += 1
        return token

    def _skips(self, token: str) -> bool:
        is_next = self._tokens[self._at] == token
        self._at += is_next
        return is_next

    def whole(self) -> Term:
        term = self._from_level(0)
        if not self._skips("?"):
            return term
        yes = self.whole()
        self.take(":")
        return _choice(term, yes, self.whole())

    def _from_level(self, least: int) -> Term:
        term = self._unary()
        while (level := _PRECEDENCE.get(self._tokens[self._at], -1)) >= least:
            term = _binary(self.take(), term, self._from_level(level + 1))
        return term

    def _unary(self) -> Term:
        token = self.take()
        if token == "(" and self._tokens[self._at] in _SCALARS:
            to = _SCALARS[self.take()]
            self.take(")")
            return cast(self._unary(), to)
        if token == "(":
            term = self.whole()
            self.take(")")
            return term
        if token == "!":
            return _choice(self._unary(), FALSE, TRUE)
        if token in ("-", "~"):
            return _binary("-", Term("constant", INT32, -(token == "~")), self._unary())
        if token[0].isdigit():
            return _literal(token)
        if token in ("true", "false"):
            return TRUE if token == "true" else FALSE
        if self._skips("("):
            return self._call(token)
        place = self.place(token)
        if place in self._variables:
            return self._variables[place]
        if not re.fullmatch(r"k\d+|bounds|[A-Z_]+", place):
            raise Unreadable
        return Term("name", {"SW_NAT": INT64, "INFINITY": FLOAT32}.get(place), place)

    def _call(self, name: str) -> Term:
        arguments = [self.whole()]
        while self._skips(","):
            arguments.append(self.whole())
        self.take(")")
        if name in (ATOMIC_ADD, SET):
            raise Unreadable
        return Term(f"{name}()", None, *arguments)

    def place(self, place: str) -> str:
        """Parses the members and indices that follow a variable. The indices must be constants."""
        while self._tokens[self._at] in (".", "["):
            if self.take() == ".":
                place += f".{self.take()}"
                continue
            index = self.whole()
            self.take("]")
            if index.kind != "constant":
                raise Unreadable
            place += f"[{index.arguments[0]}]"
        return place


def _parts_of(place: str, variables: dict[str, Term]) -> dict[str, Term]:
    """The leaves of a variable or of a part of one, by their paths from there."""
    starts = (f"{place}.", f"{place}[")
    return {k[len(place) :]: v for k, v in variables.items() if k == place or k.startswith(starts)}


class _Path(NamedTuple):
    """One execution path: the branch conditions that led here, and the variables' terms."""

    conditions: tuple[tuple[Term, bool], ...]
    variables: dict[str, Term]


def _joined(a: _Path, b: _Path) -> _Path:
    """Merges two paths. A variable that differs becomes a choice on their branch conditions."""
    shared = 0
    while (
        shared < min(len(a.conditions), len(b.conditions))
        and a.conditions[shared] == b.conditions[shared]
    ):
        shared += 1

    def was_taken(path: _Path) -> Term:
        taken = TRUE
        for condition, holds in reversed(path.conditions[shared:]):
            taken = _choice(condition, *((taken, FALSE) if holds else (FALSE, taken)))
        return taken

    came_by_a = was_taken(a)
    variables = b.variables
    for name, term in a.variables.items():
        other = variables.setdefault(name, term)
        if other is not term:
            variables[name] = _choice(came_by_a, term, other)
    are_siblings = (
        len(a.conditions) == len(b.conditions) == shared + 1
        and a.conditions[-1][0] is b.conditions[-1][0]
    )
    either = () if are_siblings else ((_choice(came_by_a, TRUE, was_taken(b)), True),)
    return _Path(a.conditions[:shared] + either, variables)


class _Function:
    """The operator's statements as tokens, with blocks and loops turned into jumps."""

    def __init__(self, source: str, records: Mapping[str, DType]) -> None:
        self._named: dict[str, DataType] = {name: from_dtype(of) for name, of in records.items()}
        self._named |= _SCALARS | _COMPLEXES
        self._types: dict[str, Scalar] = {}  # The type of every leaf of every variable.
        self._statements: list[list[str]] = []
        self._labels: dict[str, int] = {}
        self._blocks: list[list[str]] = []  # The statements that close each open block.
        function = re.sub(r"(?s)#ifdef.*?#endif", "", source.rpartition("py_operator(")[2])
        head, *lines, _ = function.splitlines()
        self._inputs: dict[str, Term] = {}
        for position, parameter in enumerate(head.removesuffix(") {").split(", ")):
            of, name = parameter.split()
            for code, number in leaves(self._named[of], name) if of in self._named else ():
                path = code.removeprefix(name)
                self._inputs[code] = (
                    Term("operand", number, position, path)
                    if name.startswith("a")
                    else Term("name", number, code)
                )
        for line in lines:
            self._add(line.strip())

    def _add(self, line: str) -> None:
        block = f"B{len(self._statements)}"
        first, _, rest = line.partition(" ")
        if first in self._named and " " not in rest:
            name, *lengths = rest.removesuffix(";").replace("]", "").split("[")
            self._types.update(leaves(array_of(self._named[first], (*map(int, lengths),)), name))
            return
        if line.endswith(":;") and not rest:
            self._labels[line.removesuffix(":;")] = len(self._statements)
            return
        if first == "if" and rest.endswith(") {"):
            self._blocks.append([f"{block}:;"])
            line = f"unless {block} {rest.removesuffix(' {')};"
        elif first == "for" and (match := re.fullmatch(r"\((.*;) (.*;) (\w+)\+\+\) \{", rest)):
            self._blocks.append([f"{match[3]} = {match[3]} + 1;", f"goto {block}a;", f"{block}:;"])
            self._add(match[1])
            self._add(f"{block}a:;")
            line = f"unless {block} {match[2]}"
        elif line == "}":
            for ending in self._blocks.pop():
                self._add(ending)
            return
        if not _CHANGES_NOTHING.match(line):
            self._statements.append([*_TOKEN.findall(line), ""])

    def run(self) -> dict[str, Term]:
        """Executes the statements, advancing the path furthest behind, so that paths merge."""
        waiting = {0: _Path((), self._inputs)}
        entered: dict[int, Any] = {}  # The conditions with which each statement was last reached.

        def go(to: int, path: _Path) -> None:
            waiting[to] = _joined(waiting[to], path) if to in waiting else path

        for _ in range(_MAX_STEPS):
            at = min(waiting)
            path = waiting.pop(at)
            entered[at] = path.conditions
            expression = _Expression(self._statements[at], path.variables)
            keyword = expression.take()
            if keyword == "return":
                if waiting:
                    break
                return _parts_of(expression.take(), path.variables)
            if keyword == "goto":
                to = self._labels[expression.take()]
                if to <= at and entered.get(to, path.conditions) != path.conditions:
                    break
                go(to, path)
            elif keyword == "unless":
                to = self._labels[expression.take()]
                condition = cast(expression.whole(), BOOL)
                if condition.kind == "constant":
                    go(at + 1 if condition.arguments[0] else to, path)
                else:
                    go(to, _Path((*path.conditions, (condition, False)), dict(path.variables)))
                    go(at + 1, _Path((*path.conditions, (condition, True)), path.variables))
            else:
                target = expression.place(keyword)
                expression.take("=")
                if target in self._types:
                    path.variables[target] = cast(expression.whole(), self._types[target])
                else:
                    parts = _parts_of(expression.place(expression.take()), path.variables)
                    path.variables.update({target + part: term for part, term in parts.items()})
                expression.take(";")
                go(at + 1, path)
        raise Unreadable


def results_of(source: str, records: Mapping[str, DType]) -> dict[str, Term]:
    """The term of each number that the operator returns, by its path, such as ".v[2]"."""
    return _Function(source, records).run()
