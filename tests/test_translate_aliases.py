"""Random programs that share and change arrays and lists: Python's answer, or a refusal."""

import numpy as np
from hypothesis import given, settings

import swath as sw
from test_translate_random import RANDOMS, SEEDED

START = """def op(n):
    a, b, m = np.array([1, 2, n]), np.zeros(3, np.int64), np.full((3, 3), n)
    p, q = [n, 5, 6], [7, n, 9]
    s = t = n
    def poke(v, k):
        nonlocal t
        t += v[k]
        v[k] = t
        return v
"""
STATEMENTS = [
    "{x}[{i}] = {e}",
    "{x}[{i}] += {e}",
    "{x}[{i}], {y}[{j}] = {y}[{j}], {x}[{i}]",
    "m[{i}][{j}] = {e}",
    "m[{i}] = {x}",
    "s = {e}",
    "s, t = t, {e}",
    "s += poke({x}, {i})[{j}]",
    "a += b",
    "b[:] = a[::-1]",
    "a[1:] = b[:2]",
    "b = a.copy()",
    "a = b + m[{i}]",
    "p = [v + s for v in q]",
    "s = sum(v for v in {x} if v & 1)",
    "b = a",
    "a = m[{i}]",
    "a, b = b, a",
    "q = p",
]
BLOCKS = [
    "if {e} & 1:",
    "for k in range(2):",
    "for k in range(n % 4):",
    "for k in {x}:",
]


def block(pick, depth):
    def fill(form):
        x, y = pick("abpq"), pick("abpq")
        i, j = (pick(["0", "-1", "n % 3", "s % 3"]) for _ in range(2))
        e = pick([f"{y}[{j}]", f"s + {x}[{j}]", f"m[{j}, {i}] - t", "n"])
        return form.format(x=x, y=y, i=i, j=j, e=e)

    lines = []
    for _ in range(pick([1, 2, 3]) + depth):
        if depth and pick([False, False, True]):
            lines += [fill(pick(BLOCKS)), "    s += 1", *block(pick, depth - 1)]
        else:
            lines.append(fill(pick(STATEMENTS)))
    return [f"    {line}" for line in lines]


def test_random_stores():
    compiled = []

    @settings(SEEDED, max_examples=50)
    @given(RANDOMS)
    def check(random):
        source = START + "\n".join(
            [*block(random.choice, 2), "    return *a, *b, *p, *q, *m[1], s, t"]
        )
        names = {"np": np}
        exec(source, names)
        try:
            results = sw.transform(names["op"], np.arange(12)).tolist()
        except sw.CompileError as error:
            assert str(error).startswith("changing"), source
            return
        with np.errstate(over="ignore"):
            assert results == [names["op"](n) for n in np.arange(12)], source
        compiled.append(source)

    check()
    assert len(compiled) >= 20
