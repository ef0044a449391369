"""Compiled functions against the same source run on the numbers of typing_table.py."""

import itertools

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

import swath as sw
from typing_table import NAMES, limits, model

INTEGERS = [name for name in NAMES if "float" not in name]
FLOATS = [name for name in NAMES if "float" in name]
ARITHMETIC = ["+", "-", "*", "/", "//", "%"]
BITWISE = ["&", "|", "^", "<<", ">>"]
COMPARISONS = ["<", "<=", ">", ">=", "==", "!="]


def awkward(name):
    if name in FLOATS:
        sizes = [0.0, 0.1, 0.5, 1, 2.5, 3, 127.5, 256, 65504, 2.0**31, 2.0**63, 2.0**64, np.inf]
        return [np.nan, *sizes, *(-size for size in sizes)]
    low, high = limits(np.dtype(name))
    values = [low, low + 1, -64, -7, -2, -1, 0, 1, 2, 3, 7, 63, 64, 100, high // 2 + 1, high]
    return [value for value in values if low <= value <= high]


def records(count):
    """Two fields of each type, such as `int8_a` and `int8_b`."""
    rng = np.random.default_rng(0)
    data = np.zeros(count, [(f"{name}_{side}", name) for name in NAMES for side in "ab"])
    with np.errstate(over="ignore"):
        for name, side in itertools.product(NAMES, "ab"):
            data[f"{name}_{side}"] = rng.choice(np.array(awkward(name), name), count)
    return data


def check(source, data, labels=None, backend=None):
    """With `labels`, one for each result, the results' types must be the model's too."""
    names = {"np": np}
    exec(source, names)
    if backend:
        actual = backend.get(sw.transform(names["op"], backend.put(data)))
    else:
        actual = sw.transform(names["op"], data)
    run = model(source)
    for record, results in zip(data, actual.tolist(), strict=True):
        for position, (result, wanted) in enumerate(zip(results, run(record), strict=True)):
            label = labels[position] if labels else f"result {position} of\n{source}"
            if labels:
                assert actual.dtype[position] == wanted.dtype, label
            assert repr(result) == repr(wanted.value), f"{label} for {record!r}"


def check_expressions(expressions, count=150, backend=None):
    source = f"def op(x):\n    return ({', '.join(expressions)},)"
    check(source, records(count), expressions, backend)


def pairs(names):
    return [(f"x.{a}_a", f"x.{b}_b") for a, b in itertools.product(names, repeat=2)]


@pytest.mark.parametrize("symbol", [*ARITHMETIC, "<", ">=", "=="])
def test_every_pair_of_types(symbol):
    check_expressions([f"{a} {symbol} {b}" for a, b in pairs(NAMES)], 100)


@pytest.mark.parametrize("symbol", [*BITWISE, "**"])
def test_every_pair_of_integers(symbol):
    check_expressions([f"{a} {symbol} {b}" for a, b in pairs(INTEGERS)])


def test_every_cast():
    casts = [f"np.{name}" for name in NAMES] + ["int", "float", "bool", "round"]
    check_expressions([f"{cast}(x.{name}_a)" for cast in casts for name in NAMES], 100)


def test_every_join():
    check_expressions([f"({a} if x.bool_a else {b})" for a, b in pairs(NAMES)], 30)


def test_literals_are_weak():
    forms = ["{} + {}", "{} // {}", "{} % {}", "({} > {})", "({} if x.bool_b else {})"]
    literals = ["0", "8", "-3", "300", "0.1", "0xFFFFFFFFFFFFFFFF"]
    names = ["bool", "uint8", "int32", "uint64", "float16", "float32"]
    cases = itertools.product(forms, names, literals)
    check_expressions([form.format(f"x.{name}_a", text) for form, name, text in cases], 60)


def test_one_operand():
    forms = ["-{}", "+{}", "abs({})", "(not {})", "{} ** 2"]
    expressions = [form.format(f"x.{name}_a") for form in forms for name in NAMES]
    check_expressions(expressions + [f"~x.{name}_a" for name in INTEGERS], 60)


def test_integers_on_each_back_end(backend):
    operands = pairs(["int64", "uint64"]) + pairs(["int8"]) + pairs(["uint32"]) + pairs(["bool"])
    symbols = [*ARITHMETIC, *BITWISE, "**", "<"]
    check_expressions([f"{a} {s} {b}" for a, b in operands for s in symbols], 200, backend)


def test_floats_on_each_back_end(backend):
    expressions = [f"x.{name}_a {s} x.{name}_b" for name in FLOATS for s in [*ARITHMETIC, "<"]]
    expressions += [f"np.{to}(x.{name}_a)" for to in NAMES for name in FLOATS]
    expressions += [f"x.{name}_a * x.{name}_b + 0.1" for name in FLOATS]  # Not fused.
    check_expressions(expressions, 200, backend)


# Random programs. A variable's name gives its type, since every assignment casts.

VARIABLES = {
    "i": "int64",
    "j": "int16",
    "u": "uint64",
    "b": "uint8",
    "f": "float32",
    "d": "float64",
}
WHOLE_LEAVES = ["i", "j", "u", "b", *(f"x.{name}_a" for name in INTEGERS)]
REAL_LEAVES = ["f", "d", *(f"x.{name}_a" for name in FLOATS)]
WHOLE_LITERALS = ["0", "1", "3", "4", "-5", "63", "255", "1000003", "0x9E3779B97F4A7C15"]


class Writer:
    """Draws source text. No operation has two literals, which CPython would fold in its own way."""

    def __init__(self, random):
        self.pick = random.choice
        self.counters = []

    def whole(self, depth):
        if depth == 0:
            return self.pick(WHOLE_LEAVES + self.counters * 3)
        a = self.whole(depth - 1)
        b = self.pick([self.whole(depth - 1), self.pick(WHOLE_LITERALS)])
        symbol = self.pick(["+", "-", "*", "//", "%", *BITWISE])
        match self.pick(range(9)):
            case 0:
                return f"({a} if {self.data_condition(depth - 1)} else {b})"
            case 1:
                return f"{self.pick(['min', 'max'])}({a}, {b})"
            case 2:
                return f"{self.pick(['-', '~', 'abs'])}({a})"
            case 3:
                return f"np.{self.pick(INTEGERS)}({self.pick([a, self.real(depth - 1)])})"
            case 4:
                return f"({b} {symbol} {a})"
        return f"({a} {symbol} {b})"

    def real(self, depth):
        if depth == 0:
            return self.pick(REAL_LEAVES)
        a = self.real(depth - 1)
        b = self.pick([self.real(depth - 1), "0.75", "-2.0"])
        match self.pick(range(7)):
            case 0:
                return f"({a} if {self.data_condition(depth - 1)} else {b})"
            case 1:
                return f"{self.pick(['min', 'max'])}({b}, -abs({a}))"
            case 2:
                b = self.whole(depth - 1)
            case 3:
                b = "0.3"
        return f"({a} {self.pick(ARITHMETIC)} {b})"

    def comparison(self, depth):
        side = self.pick([self.whole, self.whole, self.real])
        terms = [side(depth), *(self.pick([side(0), "2"]) for _ in range(self.pick([1, 1, 2])))]
        terms[1] = side(0) if len(terms) == 3 else terms[1]
        return "".join(f"{term} {self.pick(COMPARISONS)} " for term in terms[:-1]) + terms[-1]

    def condition(self, depth):
        a, b = self.comparison(depth), self.comparison(0)
        return self.pick(
            [a, a, f"not {a}", f"({a} and {b})", f"({a} or {b})", f"{self.whole(0)} & 1"]
        )

    def data_condition(self, depth):
        """Never a constant, which would keep the other branch out of the result's type."""
        counters, self.counters = self.counters, []
        condition = self.condition(depth)
        self.counters = counters
        return condition

    def value_for(self, name):
        side = self.real if name in "fd" else self.whole
        return f"np.{VARIABLES[name]}({side(self.pick([1, 2, 3]))})"

    def block(self, depth, in_loop=False):
        lines = []
        for _ in range(self.pick([1, 2, 3])):
            lines += self.statement(depth, in_loop)
        return [f"    {line}" for line in lines]

    def statement(self, depth, in_loop):
        a, b = self.pick(list(VARIABLES)), self.pick(list(VARIABLES))
        match self.pick(range(8 if depth else 3)):
            case 0:
                return [f"{a}, {b} = np.{VARIABLES[a]}({b}), {self.value_for(b)}"]
            case 1 if in_loop:
                leave = self.pick(["break", "continue", "continue", self.result()])
                return [f"if {self.condition(1)}:", f"    {leave}"]
            case 3 | 4:
                lines = [f"if {self.condition(1)}:", *self.block(depth - 1, in_loop)]
                return lines + self.pick([[], ["else:", *self.block(depth - 1, in_loop)]])
            case 5 | 6:
                ends = self.pick(["3", "40", "5, 0, -2", f"{self.whole(0)} & 3", "x.int8_b % 4, 3"])
                return self.loop([f"for n{depth} in range({ends}):"], depth)
            case 7:
                test = self.pick([f"n{depth} < 3", f"n{depth} < 4 and {self.condition(0)}"])
                return self.loop([f"n{depth} = 0", f"while {test}:", f"    n{depth} += 1"], depth)
        return [f"{a} = {self.value_for(a)}"]

    def loop(self, head, depth):
        self.counters.append(f"n{depth}")
        body = self.block(depth - 1, True)
        self.counters.pop()
        return head + body + self.pick([[], [], ["else:", *self.block(0)]])

    def result(self):
        return f"return {', '.join(VARIABLES)}"

    def function(self):
        starts = [f"    {name} = x.{kind}_b" for name, kind in VARIABLES.items()]
        return "\n".join(
            ["def op(x):", *starts, *self.block(3), *self.block(2), f"    {self.result()}"]
        )


SEEDED = settings(
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],  # Shrinking would compile hundreds of kernels.
    suppress_health_check=list(HealthCheck),
)
RANDOMS = st.randoms(use_true_random=True)


@settings(SEEDED, max_examples=12)
@given(RANDOMS.map(Writer))
def test_random_expressions(writer):
    starts = "".join(f"    {name} = x.{kind}_b\n" for name, kind in VARIABLES.items())
    results = [f"{writer.whole(3)} + 0" for _ in range(20)] + [writer.real(3) for _ in range(10)]
    check(f"def op(x):\n{starts}    return {', '.join(results)}", records(40))


@settings(SEEDED, max_examples=30)
@given(RANDOMS.map(Writer))
def test_random_programs(writer):
    check(writer.function(), records(12))
