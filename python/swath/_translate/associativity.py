"""Finds folds' operators that plainly are not associative.

It replays the recorded arithmetic on sample numbers and looks for a counterexample. Whatever went
through a branch, a comparison, rounding or a function is unknown and proves nothing. What remains
is a rational function, for which a few samples decide.
"""

from collections.abc import Sequence

from .arithmetic import ARITHMETIC
from .datatypes import BOOL, Scalar, leaves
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
    captured = [number for number in program.captured_numbers if number.code in replay.mentioned]
    fault = replay.counterexample({number.code: number.known for number in captured})
    if fault is not None:
        where = f" in the field {fault.partition('.')[2]}" if "." in fault else ""
        raise Fault(
            ValueError,
            f"a fold's operator must be associative, but op(op(a, b), c) differs from "
            f"op(a, op(b, c)){where}",
            "Map the items first if the operator also transforms them, as in a + b * b. For a "
            "recurrence such as 0.9 * h + 0.1 * x, fold affine records (scale, offset) by "
            "(p.scale * q.scale, p.offset * q.scale + q.offset).",
        )
    others = {number.code: 3 + 2 * position for position, number in enumerate(captured)}
    if captured and replay.counterexample(dict(others)) is not None:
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
