"""Random trees of iterators, each built twice: lazily with swath, and eagerly with NumPy.

A tree is a tuple: the name of a method of `Inputs` or `Outputs`, then that method's arguments.
"""

import numpy as np
from hypothesis import strategies as st

import swath as sw
from outputs import Guarded, host
from samples import rng


def _node(name, *arguments):
    return st.tuples(st.just(name), *arguments)


_STEPS = st.sampled_from([1, -1, 2, -3])
_SMALL = st.integers(-9, 9)


def _inputs_over(part):
    return st.one_of(
        _node("fields", part, part),
        _node("take", part, part),
        _node("reverse", part),
        _node("slice", part, st.integers(0, 3), _STEPS),
        _node("scale", part, _SMALL),
        _node("combine", part, part, part),
        _node("look_up", part),
        _node("broadcast", part, part),
    )


def _outputs_over(part):
    return st.one_of(
        _node("split", part, part | _node("discard")),
        _node("scatter", part),
        _node("reverse", part),
        _node("offset", part, _SMALL),
    )


_ARRAYS = _node("array", st.sampled_from(["i4", "u1", "i8", ">i2"]), _STEPS, st.integers(0, 3))
_INPUT_TERMINALS = st.one_of(
    _ARRAYS,
    _node("streaming", _ARRAYS),
    _node("arange", _SMALL, _STEPS),
    _node("shuffled"),
    _node("repeat", _SMALL),
)
_OUTPUT_TERMINALS = _node("array", st.sampled_from(["i8", "i4", "u1", ">i2"]), _STEPS)

INPUTS = _inputs_over(st.recursive(_INPUT_TERMINALS, _inputs_over, max_leaves=3))
OUTPUTS = _outputs_over(st.recursive(_OUTPUT_TERMINALS, _outputs_over, max_leaves=3))


class _Builder:
    def __init__(self, backend):
        self._backend = backend
        self._random = rng()

    def build(self, tree, length):
        name, *arguments = tree
        return getattr(self, name)(length, *arguments)


class Inputs(_Builder):
    """Each method gives a sequence of integers, and the same as an int64 array."""

    def array(self, length, dtype, step, start):
        whole = self._random.integers(-99, 99, start + length * abs(step)).astype(dtype)
        items = whole[start:][::step]
        return self._backend.put(items), items.astype(np.int64)

    def arange(self, length, start, step):
        bounds = start, start + length * step, step
        return sw.arange(*bounds), np.arange(*bounds)

    def shuffled(self, length):
        lazy = sw.shuffled(length, seed=int(self._random.integers(99)))
        return lazy, host(sw.asarray(lazy, device="cpu"))

    def repeat(self, length, value):
        return sw.repeat(np.int8(value), length), np.full(length, value)

    def streaming(self, length, tree):
        lazy, items = self.build(tree, length)
        return sw.streaming(lazy), items

    def reverse(self, length, tree):
        lazy, items = self.build(tree, length)
        return sw.reverse(lazy), items[::-1]

    def slice(self, length, tree, start, step):
        lazy, items = self.build(tree, start + length * abs(step))
        lazy = sw.map(int, lazy) if isinstance(lazy, sw.Array) else lazy
        return lazy[start:][::step], items[start:][::step]

    def scale(self, length, tree, factor):
        lazy, items = self.build(tree, length)
        return sw.map(lambda x: x * factor + 1, lazy), items * factor + 1

    def look_up(self, length, tree):
        lazy, items = self.build(tree, length)
        numbers = self._random.integers(-99, 99, 7)
        table = self._backend.put(numbers)
        return sw.map(lambda x: table[x % len(table)], lazy), numbers[items % 7]

    def combine(self, length, *trees):
        def op(a, b, c):
            return 3 * a - b ^ c

        lazies, columns = zip(*(self.build(tree, length) for tree in trees), strict=True)
        return sw.map(op, *lazies), op(*columns)

    def fields(self, length, first, second):
        (a, left), (b, right) = self.build(first, length), self.build(second, length)
        pairs = sw.reverse(sw.zip(a=a, b=b))
        return sw.map(lambda p: 2 * p.a - p.b, pairs), (2 * left - right)[::-1]

    def broadcast(self, length, first, second):
        (a, left), (b, right) = self.build(first, length), self.build(second, 1)
        return sw.map(lambda x, y: x + y, a, b), left + right

    def take(self, length, source, indices):
        size = length // 2 + 1
        (x, items), (i, numbers) = self.build(source, size), self.build(indices, length)
        signed = sw.map(lambda n: n % (2 * size) - size, i)
        return sw.take(x, signed), items[numbers % (2 * size) - size]


class Outputs(_Builder):
    """Each method gives an output, and a function that expects values at positions in it."""

    def __init__(self, backend):
        super().__init__(backend)
        self._arrays = []

    def check(self):
        for each in self._arrays:
            each.check()

    def array(self, length, dtype, step):
        out = Guarded(self._backend, length, dtype, step)
        self._arrays.append(out)
        return out.array, out.expected.__setitem__

    def discard(self, length):
        return sw.discard(), lambda at, values: None

    def reverse(self, length, tree):
        out, expect = self.build(tree, length)
        return sw.reverse(out), lambda at, values: expect(length - 1 - at, values)

    def offset(self, length, tree, amount):
        out, expect = self.build(tree, length)
        return sw.map_output(lambda v: v + amount, out), lambda at, v: expect(at, v + amount)

    def scatter(self, length, tree):
        out, expect = self.build(tree, length + 2)
        places = self._random.permutation(length + 2)[:length]
        signed = places - (length + 2) * self._random.integers(0, 2, length)
        return sw.take(out, self._backend.put(signed)), lambda at, v: expect(places[at], v)

    def split(self, length, first, second):
        (a, expect_a), (b, expect_b) = self.build(first, length), self.build(second, length)

        def expect(at, values):
            expect_a(at, values >> 1)
            expect_b(at, ~values)

        return sw.map_output(lambda v: (v >> 1, ~v), sw.zip(a, b)), expect
