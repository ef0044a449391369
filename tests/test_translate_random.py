"""Random functions, against Python's integers and NumPy's floats."""

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from oracles import FLOATS, INTEGERS, check_expressions, compiled, on_python, records

COMPARISONS = ["<", "<=", ">", ">=", "==", "!="]
# What each variable is assigned through, which keeps it within 64 bits.
VARIABLES = {
    "i": "{} % 2**40 - 2**39",
    "j": "{} % 2001 - 1000",
    "u": "{} % 2**64",
    "b": "{} & 255",
}
# As a NumPy scalar, a uint64 would wrap below zero.
FIELDS = [f"x.{name}_a" for name in INTEGERS[1:-1]] + ["int(x.uint64_a)", "int(x.uint64_b)"]
LITERALS = ["0", "1", "3", "4", "-5", "63", "255", "1000003", "0x7E3779B97F4A7C15"]


def within_64_bits(step, operand):
    """The oracle gives up on an item where the compiled function may wrap."""
    result = step(operand)
    if not -(2**63) <= result < 2 ** (64 if operand >= 2**63 else 63):
        raise OverflowError
    return result


class Writer:
    """Draws source text."""

    def __init__(self, random):
        self.pick = random.choice
        self.counters = []

    def whole(self, depth):
        if depth == 0:
            return self.pick([*VARIABLES, *FIELDS, *self.counters * 3])
        a = self.whole(depth - 1)
        b = self.pick([self.whole(depth - 1), self.pick(LITERALS)])
        match self.pick(range(11)):
            case 0:
                return f"({a} if {self.condition(depth - 1)} else {b})"
            case 1:
                return f"{self.pick(['min', 'max'])}({a}, {b})"
            case 2:
                return f"checked(lambda v: {self.pick(['-', '~', 'abs'])}(v), {a})"
            case 3:
                return f"checked(lambda v: v {self.pick(['*', '//'])} ({b} % 7 * 2 - 7), {a})"
            case 4:
                return f"({a} % ({b} | 1))"
            case 5:
                return f"({a} >> ({b} & 127))"
            case 6:
                return f"(({a} % 2001 - 1000) << ({b} & 31))"
            case 7:
                return f"({b} {self.pick('&|^')} {a})"
        return f"checked(lambda v: v {self.pick('+-')} {b}, {a})"

    def real(self, depth, name):
        if depth == 0:
            return f"x.{name}_{self.pick('ab')}"
        a, b = self.real(depth - 1, name), self.real(depth - 1, name)
        match self.pick(range(6)):
            case 0:
                return f"({a} if x.{name}_a {self.pick(COMPARISONS)} x.int32_a else {b})"
            case 1:
                return f"{self.pick(['min', 'max'])}({b}, -abs({a}))"
            case 2 | 3:
                b = self.pick(["0.3", "-2.0", "7", "x.uint8_a", "x.int8_b", "x.bool_a"])
        return f"({a} {self.pick(['+', '-', '*', '/', '//', '%'])} {b})"

    def comparison(self, depth):
        terms = [self.whole(depth), *(self.whole(0) for _ in range(self.pick([1, 1, 2])))]
        terms[-1] = self.pick([terms[-1], "2"])
        return "".join(f"{term} {self.pick(COMPARISONS)} " for term in terms[:-1]) + terms[-1]

    def condition(self, depth):
        a, b = self.comparison(depth), self.comparison(0)
        return self.pick(
            [a, a, f"not {a}", f"({a} and {b})", f"({a} or {b})", f"{self.whole(0)} & 1"]
        )

    def value_for(self, name):
        return VARIABLES[name].format(self.whole(self.pick([1, 2, 3])))

    def block(self, depth, in_loop=False):
        lines = []
        for _ in range(self.pick([1, 2, 3])):
            lines += self.statement(depth, in_loop)
        return [f"    {line}" for line in lines]

    def statement(self, depth, in_loop):
        a, b = self.pick(list(VARIABLES)), self.pick(list(VARIABLES))
        match self.pick(range(8 if depth else 3)):
            case 0:
                return [f"{a}, {b} = {VARIABLES[a].format(b)}, {self.value_for(b)}"]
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
        starts = [
            f"    {name} = {form.format(self.pick(FIELDS))}" for name, form in VARIABLES.items()
        ]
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


def check_on_integers(source, data):
    actual = compiled(source, data, checked=lambda step, operand: step(operand))
    names = {"checked": within_64_bits}
    exec(source, names)
    judged = 0
    for record, result in zip(data, actual.tolist(), strict=True):
        try:
            wanted = names["op"](on_python(record))
        except OverflowError:
            continue
        judged += 1
        assert result == wanted, f"{source}\nfor {on_python(record)}"
    return judged


def test_integer_functions():
    judged = []

    @settings(SEEDED, max_examples=20)
    @given(RANDOMS.map(Writer))
    def run(writer):
        judged.append(check_on_integers(writer.function(), records(60)))

    run()
    assert sum(judged) > 20 * 30


@pytest.mark.parametrize("name", FLOATS)
@settings(SEEDED, max_examples=1)
@given(RANDOMS.map(Writer))
def test_float_expressions(name, writer):
    reals = [writer.real(3, name) for _ in range(20)]
    mixed = [f"{real} + x.{writer.pick(INTEGERS)}_b" for real in reals[:10]]
    check_expressions(reals + mixed, records(40))
