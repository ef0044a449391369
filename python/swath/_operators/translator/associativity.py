"""Proves a fold's operator associative, so that the kernel need not check it on the items.

op(op(a, b), c) and op(a, op(b, c)) are evaluated symbolically and normalised to polynomials:
exactly modulo their width for integers, and ignoring rounding for floats. Any other function is
uninterpreted: a symbol for each tuple of arguments. A comparison splits the proof into cases, and
those that contradict the order found so far are pruned. That covers sums, products, polynomial
maps, bit operations, minima and choices by key. Failing to find a proof says nothing about the
operator.
"""

import math
from collections.abc import Hashable, Mapping
from typing import Any, TypeAlias

from swath._core import ASSOCIATIVE, CHECKED, CHECKED_FOR_NAN
from swath._types.dtypes import DType

from .dataflow import COMPARISONS, Term, Unreadable, cast, results_of
from .datatypes import BOOL, DataType, Scalar, leaves

# A set of monomials, each the sorted numbers of its symbols and a coefficient.
Polynomial: TypeAlias = frozenset[tuple[tuple[int, ...], Any]]
# What a case assumes: ("nan", p), ("true", p) or ("less", p, q), and whether it holds.
Facts: TypeAlias = dict[tuple[Any, ...], bool]
# An operand: a, b or c by its number, or the operator's result on two operands.
Operand: TypeAlias = "int | tuple[Operand, Operand]"

_MAX_WORK = 100_000  # Terms evaluated and monomials multiplied; about a tenth of a second.


def _constant(value: Any) -> Polynomial:
    return frozenset([((), value)] if value else [])


def _value_of(p: Polynomial) -> Any:
    """The value of a constant polynomial, and None for any other."""
    return None if any(symbols for symbols, _ in p) else sum(value for _, value in p)


def _collected(monomials: Any, modulus: int | None = None) -> Polynomial:
    sums: dict[tuple[int, ...], Any] = {}
    for symbols, coefficient in monomials:
        sums[symbols] = sums.get(symbols, 0) + coefficient
    reduced = ((symbols, c % modulus if modulus else c) for symbols, c in sums.items())
    return frozenset(monomial for monomial in reduced if monomial[1])


class _Undecided(Exception):
    """Raised to split the current case on a fact, which is the exception's argument."""


class _Algebra:
    """Arithmetic on polynomials, and the symbols that they are made of."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        self._symbols: list[tuple[tuple[Any, ...], int, int]] = []  # Each one's meaning and range.
        self._work = 0

    def spend(self, work: int) -> None:
        self._work += work
        if self._work > _MAX_WORK:
            raise Unreadable

    def symbol(self, meaning: tuple[Any, ...], low: int = 0, high: int = 0) -> Polynomial:
        number = self._numbers.setdefault(meaning, len(self._symbols))
        if number == len(self._symbols):
            self._symbols.append((meaning, low, high))
        return frozenset([((number,), 1)])

    def _as_symbol(self, p: Polynomial) -> tuple[tuple[Any, ...], int, int] | None:
        if len(p) == 1:
            ((symbols, coefficient),) = p
            if len(symbols) == 1 and coefficient == 1:
                return self._symbols[symbols[0]]
        return None

    def product(self, p: Polynomial, q: Polynomial) -> Polynomial:
        self.spend(len(p) * len(q))
        return _collected((tuple(sorted(x + y)), c * d) for x, c in p for y, d in q)

    def wrapped(self, p: Polynomial, of: Scalar) -> Polynomial:
        """Wraps an integer polynomial into the type `of`, as a constant or a single symbol."""
        if not self._fits(p, of):
            p = self._modulo(p, of.bits)
        if (value := _value_of(p)) is not None:
            return _constant(of.wrap(value))
        return p if self._fits(p, of) else self.symbol(("wrap", of, p), of.low, of.high)

    def _modulo(self, p: Polynomial, bits: int) -> Polynomial:
        """Reduces modulo 2^bits. That undoes any inner wrap to at least so many bits."""
        monomials: list[Any] = []
        for symbols, coefficient in p:
            monomial = _constant(coefficient)
            for number in symbols:
                meaning, factor = self._symbols[number][0], frozenset([((number,), 1)])
                is_wrapped = meaning[0] == "wrap" and meaning[1].bits >= bits
                monomial = self.product(
                    monomial, self._modulo(meaning[2], bits) if is_wrapped else factor
                )
            monomials += monomial
        return _collected(monomials, 1 << bits)

    def _fits(self, p: Polynomial, of: Scalar) -> bool:
        symbol = self._as_symbol(p)
        return symbol is not None and of.holds(*symbol[1:])

    def bitwise(self, kind: str, p: Polynomial, q: Polynomial) -> Polynomial:
        """Normalises a chain of one bit operation to a symbol for the set of its operands."""
        x, y = _value_of(p), _value_of(q)
        if x is not None and y is not None:
            return _constant(x & y if kind == "&" else x | y if kind == "|" else x ^ y)
        operands: set[Polynomial] = set()
        ends: list[int] = []
        for each, value in ((p, x), (q, y)):
            meaning, low, high = self._as_symbol(each) or (("constant",), value, value)
            parts = meaning[1] if meaning[0] == kind else {each}
            operands = operands ^ parts if kind == "^" else operands | parts
            ends += (low, high)
        reach = 1 << max(~end if end < 0 else end for end in ends).bit_length()
        return self.symbol((kind, frozenset(operands)), -reach if min(ends) < 0 else 0, reach - 1)


class _Case:
    """Evaluates terms under some facts, and raises `_Undecided` where it needs another."""

    def __init__(
        self, algebra: _Algebra, results: Mapping[str, Term], facts: Facts, has_nan: bool
    ) -> None:
        self._algebra, self._results, self._facts, self._has_nan = algebra, results, facts, has_nan
        self._known: dict[tuple[Term, Operand], Polynomial] = {}

    def groupings_agree(self, path: str) -> bool:
        left, right = (self._number(each, path, None) for each in (((0, 1), 2), (0, (1, 2))))
        return (
            left == right
            or all(self._facts.get(("nan", each)) for each in (left, right))
            or (self._rise(left, right) is not None and self._rise(right, left) is not None)
        )

    def _number(self, operand: Operand, path: str, of: Scalar | None) -> Polynomial:
        if isinstance(operand, tuple):
            return self._value(self._results[path], operand)
        assert of is not None
        return self._unknown(("operand", operand, path), of)

    def _unknown(self, meaning: tuple[Any, ...], of: Scalar | None) -> Polynomial:
        if of is None:
            return self._algebra.symbol(meaning)
        symbol = self._algebra.symbol((*meaning, of), of.low, of.high)
        return _constant(int(self._holds("true", symbol))) if of is BOOL else symbol

    def _holds(self, *fact: Any) -> bool:
        if fact not in self._facts:
            raise _Undecided(fact)
        return self._facts[fact]

    def _value(self, term: Term, operands: "tuple[Operand, Operand]") -> Polynomial:
        if (term, operands) not in self._known:
            self._algebra.spend(1)
            self._known[term, operands] = self._evaluate(term, operands)
        return self._known[term, operands]

    def _evaluate(self, term: Term, operands: "tuple[Operand, Operand]") -> Polynomial:
        kind, of, arguments = term.kind, term.type, term.arguments
        if kind == "operand":
            return self._number(operands[arguments[0]], arguments[1], of)
        if kind == "constant" and math.isfinite(arguments[0]):
            return _constant(arguments[0])
        if kind in ("constant", "name"):
            return self._unknown(("name", *arguments), of)
        if kind == "?":
            return self._value(arguments[1 if self._value(arguments[0], operands) else 2], operands)
        values = [self._value(argument, operands) for argument in arguments]
        if kind in COMPARISONS:
            return _constant(int(self._compare(kind, values[0], values[1], arguments[0].type)))
        result = None if of is None else self._calculate(kind, of, values, arguments[0].type)
        return self._unknown((kind, *values), of) if result is None else result

    def _calculate(
        self, kind: str, of: Scalar, values: list[Polynomial], source: Scalar
    ) -> Polynomial | None:
        if kind in ("&", "|", "^"):
            return self._algebra.bitwise(kind, *values)
        if kind == "cast" and (of.is_float or not source.is_float):
            result = values[0]
        elif kind == "*":
            result = self._algebra.product(*values)
        elif kind in ("+", "-"):
            sign = 1 if kind == "+" else -1
            result = _collected([*values[0], *((x, sign * c) for x, c in values[1])])
        else:
            return None
        if not of.is_float:
            return self._algebra.wrapped(result, of)
        # x - x and 0 * x are not 0 where x is not finite, which is how an operator may test that.
        has_vanished = _value_of(result) is not None and None in map(_value_of, values)
        return None if has_vanished else result

    def _compare(self, kind: str, p: Polynomial, q: Polynomial, of: Scalar) -> bool:
        if of.is_float and self._has_nan:
            for each in (p, q):
                if _value_of(each) is None and self._holds("nan", each):
                    return kind == "!="
        if kind in ("==", "!="):
            return (self._is_less(p, q) or self._is_less(q, p)) == (kind == "!=")
        return self._is_less(*((p, q) if kind in ("<", ">=") else (q, p))) == ("=" not in kind)

    def _is_less(self, p: Polynomial, q: Polynomial) -> bool:
        x, y = _value_of(p), _value_of(q)
        if x is not None and y is not None:
            return bool(x < y)
        if self._rise(q, p) is not None:
            return False
        return self._rise(p, q) or self._holds("less", p, q)

    def _rise(self, p: Polynomial, q: Polynomial) -> bool | None:
        """True if the facts give p < q, False if only p <= q, and None if not even that."""
        reached, frontier = {p: False}, [p]
        while frontier:
            here = frontier.pop()
            for (kind, *pair), is_less in self._facts.items():
                if kind == "less" and pair[not is_less] == here:
                    there, is_strict = pair[is_less], is_less or reached[here]
                    if there not in reached or is_strict > reached[there]:
                        reached[there] = is_strict
                        frontier.append(there)
        return reached.get(q)


def _is_associative(algebra: _Algebra, results: Mapping[str, Term], path: str, nan: bool) -> bool:
    cases: list[Facts] = [{}]
    while cases:
        facts = cases.pop()
        try:
            if not _Case(algebra, results, facts, nan).groupings_agree(path):
                return False
        except _Undecided as undecided:
            cases += ({**facts, undecided.args[0]: holds} for holds in (True, False))
    return True


def _tests_for_nan(term: Term, seen: set[Term]) -> bool:
    seen.add(term)
    if term.kind in ("==", "!=") and term.arguments[0] is term.arguments[1]:
        return True
    parts = (part for part in term.arguments if isinstance(part, Term))
    return any(part not in seen and _tests_for_nan(part, seen) for part in parts)


def _distinct_paths(results: Mapping[str, Term]) -> list[str]:
    """The result's leaves that need a proof. Independent ones with the same formula share one."""
    forms: dict[Hashable, int] = {}
    used_by_others: set[str] = set()

    def form(term: Term, own: str, known: dict[Term, int]) -> int:
        if term not in known:
            parts = [form(a, own, known) if isinstance(a, Term) else a for a in term.arguments]
            if term.kind == "operand" and parts[1] == own:
                parts[1] = None
            elif term.kind == "operand":
                used_by_others.add(term.arguments[1])
            known[term] = forms.setdefault((term.kind, term.type, *parts), len(forms))
        return known[term]

    found = {path: form(term, path, {}) for path, term in results.items()}
    return list({path if path in used_by_others else f: path for path, f in found.items()}.values())


def grouping_of(
    source: str, records: Mapping[str, DType], operand: DataType, result: DataType
) -> int:
    """The sw_grouping that can be proved of the operator that the translator wrote as `source`."""
    if operand.leaves != result.leaves:
        return CHECKED
    algebra, grouping = _Algebra(), ASSOCIATIVE
    try:
        returned = results_of(source, records)
        # The fold stores the result in the operands' type, by position.
        pairs = zip(leaves(operand, ""), leaves(result, ""), strict=True)
        results = {path: cast(returned[other], of) for (path, of), (other, _) in pairs}
        for path in _distinct_paths(results):
            if grouping == ASSOCIATIVE and _is_associative(algebra, results, path, True):
                continue
            # An operator that tests for NaN expects some, so its call waits for the check.
            if _tests_for_nan(results[path], set()) or not _is_associative(
                algebra, results, path, False
            ):
                return CHECKED
            grouping = CHECKED_FOR_NAN
    except (Unreadable, RecursionError, KeyError):  # KeyError: a leaf was never assigned.
        return CHECKED
    return grouping
