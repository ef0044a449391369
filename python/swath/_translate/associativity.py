"""Finds folds' operators that plainly are not associative, by looking for counterexamples.

`_Replay` follows the recorded arithmetic of any type. Whatever went through a branch, a comparison,
rounding or a function is unknown to it. What remains is a rational function, for which a few
samples decide.

`_Piecewise` runs the whole of an operator on plain numbers. Such a one may be associative on just
the numbers that it is meant for, so it is refused only if no likely domain suits it.
"""

import functools
import itertools
import math
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from .arithmetic import ARITHMETIC, COMPARISONS
from .datatypes import BOOL, Scalar, from_dtype, leaves
from .faults import Fault
from .program import Program
from .values import Place

Sample = list[float | None]  # An operand's numbers, in order.

_RATIONAL = ("+", "-", "*", "/")
_PLAINLY_WRONG = ("//", "%", "**", "<<", ">>")  # Between the two operands themselves.
_TOLERANCE = 1e-6  # Coefficients such as 0.1 * 10 may be meant as exact.


def check(program: Program, operands: Sequence[Place], result: Place) -> None:
    """Raises if there is a counterexample with the captured numbers as they are now."""
    if len(operands) != 2 or any(each.type.leaves != result.type.leaves for each in operands):
        return
    replay = _Replay(program, operands, result)
    routine = _Routine.of(program, operands, result)
    mentioned = replay.mentioned | (routine.names if routine else set())

    def counterexample(values: dict[str, Any]) -> str | None:
        found = replay.counterexample(values)
        if found is None and routine and _Piecewise(routine, values).suits_no_domain():
            return result.code
        return found

    captured = [number for number in program.captured_numbers if number.code in mentioned]
    fault = counterexample({number.code: number.known for number in captured})
    if fault is not None:
        where = f" in the field {fault.partition('.')[2]}" if "." in fault else ""
        raise Fault(
            ValueError,
            f"a fold's operator must be associative, but op(op(a, b), c) differs from "
            f"op(a, op(b, c)){where}",
            "Map the items first if the operator also transforms them, as in a + b * b or "
            "a + abs(b); for a + (b > 1), use sw.count. For a recurrence such as "
            "0.9 * h + 0.1 * x, fold affine records (scale, offset) by "
            "(p.scale * q.scale, p.offset * q.scale + q.offset).",
        )
    others = {number.code: 3 + 2 * position for position, number in enumerate(captured)}
    if captured and counterexample(others) is not None:
        for number in captured:
            is_nan = number.known != number.known
            other = number.path if is_nan else program.reader.hold(number.known)
            program.reader.require(f"{number.path} == {other}", not is_nan)


class _Replay:
    def __init__(self, program: Program, operands: Sequence[Place], result: Place) -> None:
        self._steps = [
            step
            for step in program.steps
            if step[0].partition(".")[0].partition("[")[0] not in program.opaque
        ]
        self.mentioned = {name for step in self._steps for name in (step[0], *step[2])}
        self._operands = {operand.code for operand in operands}
        columns = zip(*(leaves(each.type, each.code) for each in (*operands, result)), strict=True)
        self._leaves: list[tuple[str, str, str, Scalar]] = [
            (left, right, out, of)
            for (left, of), (right, _), (out, _) in columns
            if not self.mentioned.isdisjoint((left, right, out))
        ]
        # Integers that differ modulo the narrowest type differ however they were wrapped.
        types = [step[3] for step in self._steps] + [leaf[3] for leaf in self._leaves]
        self._modulus = 1 << min((of.bits for of in types if _is_integer(of)), default=64)

    def counterexample(self, captured: dict[str, float | None]) -> str | None:
        """The C expression of a number in the result that depends on the grouping."""
        for trial in range(2):
            a, b, c = (self._sample(3 * trial + operand) for operand in range(3))
            left = self._apply(self._apply(a, b, captured), c, captured)
            right = self._apply(a, self._apply(b, c, captured), captured)
            for (_, _, code, _), x, y in zip(self._leaves, left, right, strict=True):
                if x is not None and y is not None and self._differ(x, y):
                    return code
        return None

    def _sample(self, seed: int) -> Sample:
        sample: Sample = []
        for position, (*_, of) in enumerate(self._leaves):
            whole = (13, 4, 3, 11, 2, 5)[seed] + pow(3, position + seed, 7) * (position > 0)
            sample.append(None if of is BOOL else whole + 0.375 if of.is_float else whole)
        return sample

    def _apply(self, a: Sample, b: Sample, captured: dict[str, float | None]) -> Sample:
        known = dict(captured)
        for leaf, x, y in zip(self._leaves, a, b, strict=True):
            known[leaf[0]], known[leaf[1]] = x, y
        for target, symbol, arguments, _ in self._steps:
            values = [known.get(each) if isinstance(each, str) else each for each in arguments]
            known[target] = None if None in values else self._compute(symbol, arguments, values)
        return [known.get(leaf[2]) for leaf in self._leaves]

    def _compute(self, symbol: str, arguments: list[str | float], values: Sample) -> float | None:
        if symbol == "=":
            return values[0]
        small_power = symbol == "**" and arguments[1] in (2, 3, 4)
        plain = symbol in _PLAINLY_WRONG and set(arguments) == self._operands
        if not (symbol in _RATIONAL or small_power or plain):
            return None
        if plain and symbol in ("**", "<<") and abs(values[1] or 0) > 1000:
            return None
        try:
            result: float = ARITHMETIC[symbol](*values)
        except (ArithmeticError, TypeError):
            return None
        return result if plain or abs(result) < 2.0**63 else None

    def _differ(self, x: float, y: float) -> bool:
        if isinstance(x, int) and isinstance(y, int):
            return (x - y) % self._modulus != 0
        return abs(x - y) > _TOLERANCE * max(abs(x), abs(y), 1)


def _is_integer(of: Scalar) -> bool:
    return not of.is_float and of is not BOOL


Exact = int | Fraction  # Floats do not round here, which would move them across thresholds.
Variables = dict[str, Exact]
Expression = Callable[[Variables], Exact]

_MOST_LINES = 200
_MOST_CONSTANTS = 8
_NUMBER_TYPES = {
    of.c: of
    for of in (from_dtype(np.dtype(code)) for code in "?bhiqBHIQfd")
    if isinstance(of, Scalar)
}
_FUNCTIONS: dict[str, Callable[..., Exact]] = {"fabs": abs, "fmin": min, "fmax": max}
_LITERAL = re.compile(r"\(?(-?\d+)u?L?\)?|\(?(-?\d[\d.e+-]*)\)?")


class _Routine:
    """The operator's C, if it has no loop and only does what can be followed exactly.

    The translator writes one operation a statement, and branches by forward gotos.
    """

    @classmethod
    def of(cls, program: Program, operands: Sequence[Place], result: Place) -> "_Routine | None":
        item = operands[0].type
        if not isinstance(item, Scalar) or not isinstance(result.type, Scalar) or program.updates:
            return None
        source = program.finish(result.type, [])[0].rpartition("py_operator(")[2]
        source = re.sub(r"sw_round_b?float16\((\S+)\)", r"(float)\1", source)
        lines = [line.strip() for line in source.splitlines()[1:-1]]
        if len(lines) > _MOST_LINES or (result.type.is_float and not item.is_float):
            return None
        try:
            return cls(lines, item, [operand.code for operand in operands], result.code)
        except NotImplementedError:
            return None

    def __init__(self, lines: list[str], item: Scalar, operands: list[str], result: str) -> None:
        self.item = item
        self.names: set[str] = set()
        self.constants: set[Exact] = set()
        self._operands, self._result = operands, result
        self._types: dict[str, Scalar] = {}
        self._assignments: dict[int, tuple[str, Expression]] = {}  # By line.
        self._jumps: dict[int, tuple[int, Expression]] = {}  # Where to, unless something holds.
        self._length = len(lines)
        for number, line in enumerate(lines):
            self._parse(number, line, lines)

    def _parse(self, number: int, line: str, lines: list[str]) -> None:
        if match := re.fullmatch(r"(t\d+) = (.*);", line):
            self._assignments[number] = match[1], self._expression(match[2])
        elif (match := re.fullmatch(r"(\w+) (t\d+);", line)) and match[1] in _NUMBER_TYPES:
            self._types[match[2]] = _NUMBER_TYPES[match[1]]
        elif match := re.fullmatch(r"if \((.*)\) \{", line):
            end = lines.index("}", number)
            if any(inner.endswith("{") for inner in lines[number + 1 : end]):
                raise NotImplementedError
            self._jumps[number] = end, self._expression(match[1])
        elif (match := re.fullmatch(r"goto (\w+);", line)) and f"{match[1]}:;" in lines[number:]:
            self._jumps[number] = lines.index(f"{match[1]}:;"), lambda _: 0
        elif not re.fullmatch(r"\}|L\d+:;|return t\d+;", line):
            raise NotImplementedError

    def _expression(self, text: str) -> Expression:
        if match := re.fullmatch(r"(\w+)\((.*)\)", text):
            return self._call(match[1], match[2].split(", "))
        match re.sub(r"^\((\S+ != 0)\)$", r"\1", text).split():
            case [single]:
                return self._atom(single)
            case [a, "?", b, ":", c]:
                condition, yes, no = map(self._atom, (a, b, c))
                return lambda known: yes(known) if condition(known) else no(known)
            case [a, symbol, b]:
                return self._binary(symbol, a, b)
            case [_, "?", a, "/" | "%" as symbol, b, ":", "0"]:  # Dividing by zero is unknown.
                return self._binary(symbol, a, b)
        raise NotImplementedError

    def _call(self, name: str, arguments: list[str]) -> Expression:
        if match := re.match(r"py_(?:real_)?(modulo|floor_divide)_", name):
            return self._binary("%" if match[1] == "modulo" else "//", *arguments)
        if name not in _FUNCTIONS:
            raise NotImplementedError
        atoms = [self._atom(argument) for argument in arguments]
        return lambda known: _FUNCTIONS[name](*(atom(known) for atom in atoms))

    def _binary(self, symbol: str, a: str, b: str) -> Expression:
        apply = COMPARISONS.get(symbol) or ARITHMETIC.get(symbol)
        by_data = symbol in ("/", "//", "%", "<<", ">>") and re.search(r"\b[at]\d", b)
        if apply is None or by_data:
            raise NotImplementedError
        x, y = self._atom(a), self._atom(b)
        if symbol == "/":
            return lambda known: _divide(x(known), y(known))
        return lambda known: apply(x(known), y(known))

    def _atom(self, text: str) -> Expression:
        if re.fullmatch(r"[atk]\d+", text):
            self.names.add(text)
            return lambda known: known[text]
        if text in ("true", "false"):
            return lambda _: int(text == "true")
        if match := _LITERAL.fullmatch(text):
            value = int(match[1]) if match[1] else Fraction(match[2])
            self.constants.add(value)
            return lambda _: value
        if text.startswith("-"):
            negated = self._atom(text[1:])
            return lambda known: -negated(known)
        match = re.fullmatch(r"\((\w+)\)(.+)", text) or re.fullmatch(r"\(\((\w+)\)(.+)\)", text)
        if not match or match[1] not in _NUMBER_TYPES:
            raise NotImplementedError
        of, inner = _NUMBER_TYPES[match[1]], self._atom(match[2])
        # Signed arithmetic is spelled as unsigned. If it overflows, the assignment finds out.
        if of.is_float or of.bits == 64:
            return (lambda known: Fraction(inner(known))) if of.is_float else inner
        return lambda known: of.wrap(int(inner(known)))

    def run(self, a: Exact, b: Exact, captured: Variables) -> Exact | None:
        """None if a number overflows, or is captured and not finite."""
        known = captured | {
            name: Fraction(value) if self.item.is_float else value
            for name, value in zip(self._operands, (a, b), strict=True)
        }
        number = 0
        try:
            while number < self._length:
                if number in self._assignments:
                    name, expression = self._assignments[number]
                    known[name] = _stored(expression(known), self._types[name])
                elif number in self._jumps and not self._jumps[number][1](known):
                    number = self._jumps[number][0]
                number += 1
            return _stored(known[self._result], self.item)
        except (ArithmeticError, KeyError):
            return None


def _divide(a: Exact, b: Exact) -> Exact:
    """The translator leaves integers to C's division only if neither is negative."""
    return a // b if isinstance(a, int) and isinstance(b, int) else Fraction(a) / b


def _fits(value: Exact, of: Scalar) -> bool:
    return -1e38 < value < 1e38 if of.is_float else value % 1 == 0 and of.low <= value <= of.high


def _stored(value: Exact, of: Scalar) -> Exact:
    if not _fits(value, of):
        raise OverflowError
    return Fraction(value) if of.is_float else int(value)


class _Piecewise:
    """The operator with given captured numbers, and the domains on which to try it."""

    def __init__(self, routine: _Routine, captured: dict[str, Any]) -> None:
        known: Variables = {
            name: int(value) if isinstance(value, int | np.integer) else Fraction(float(value))
            for name, value in captured.items()
            if math.isfinite(value)
        }
        self._item = routine.item
        self._constants = {max(k, -k) for k in (*routine.constants, *known.values())}
        self._apply = functools.cache(lambda a, b: routine.run(a, b, known))

    def suits_no_domain(self) -> bool:
        if self._mishandles_signs():
            return True
        wide = self._domain(0, 1, 2, 3, 7, *(k + step for k in self._constants for step in (0, 1)))
        return (
            len(self._constants) <= _MOST_CONSTANTS
            and not any(map(self._suits, self._likely_domains(wide)))
            and self._fails(wide)
        )

    def _likely_domains(self, wide: Collection[Exact]) -> Iterator[Collection[Exact]]:
        """Counts and codes; what lies below a constant, as residues do; and its own results.

        0 and 1 alone count only as its results: on those, abs(a - b) is associative too.
        """
        yield self._domain(0, 1, 2)
        yield self._domain(1, 2, 3)
        if self._item.is_float:
            yield self._domain(*(Fraction(n, 4) for n in range(5)))
        for k in self._constants:
            if k > 2 or self._item.is_float:
                inner = [Fraction(k) * n / 4 if self._item.is_float else k * n // 4 for n in (1, 3)]
                yield self._domain(0, min(k, 1), *inner, k)
        results = {self._apply(a, b) for a in wide for b in wide}
        ordered = sorted(result for result in results if result is not None)
        yield ordered[:: len(ordered) // 16 + 1]

    def _mishandles_signs(self) -> bool:
        """Whether it is like a + abs(b), which is associative on numbers that are not negative.

        That is no likely domain if only a negative number makes it tell its operands apart: it was
        written for those. It must fail both with -1, which may mark a missing number, and with a
        far lower one, whose sign may be a flag.
        """
        lowest = -1024 if self._item.is_float else self._item.low // 2
        return (
            lowest < 0
            and self._commutes((0, 1, 2))
            and all(
                not self._commutes(signed) and self._fails(signed)
                for signed in ((-1, 0, 1, 2), (lowest, 0, 1, 2))
            )
        )

    def _domain(self, *numbers: Exact) -> list[Exact]:
        item = self._item
        return sorted({_stored(number, item) for number in numbers if _fits(number, item)})

    def _commutes(self, domain: Collection[Exact]) -> bool:
        pairs = itertools.combinations(domain, 2)
        return not any(_disagree(self._apply(a, b), self._apply(b, a)) for a, b in pairs)

    def _suits(self, domain: Collection[Exact]) -> bool:
        """Nobody means a domain on which it ignores an operand, as a + (b > 9) does below 9."""
        rows = [tuple(self._apply(a, b) for b in domain) for a in domain]
        is_unknown = any(None in row for row in rows)
        uses_both = len(set(rows)) > 1 and any(len(set(row)) > 1 for row in rows)
        return (uses_both or is_unknown) and not self._fails(domain)

    def _fails(self, domain: Collection[Exact]) -> bool:
        for a, b, c in itertools.product(domain, repeat=3):
            ab, bc = self._apply(a, b), self._apply(b, c)
            if None not in (ab, bc) and _disagree(self._apply(ab, c), self._apply(a, bc)):
                return True
        return False


def _disagree(x: Exact | None, y: Exact | None) -> bool:
    if x is None or y is None or x == y:
        return False
    return isinstance(x, int) or not math.isclose(x, y, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE)
