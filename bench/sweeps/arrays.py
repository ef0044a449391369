"""Everyday calls on arrays of numbers in any layout, beside PyTorch or NumPy.

Both sides get the same view, and make a new result.
"""

import math
from functools import partial

import swath as sw
from harness.rows import expect
from sweeps.case import Case, log_uniform, pick
from sweeps.layouts import Layout, draw_shape
from sweeps.libraries import NumPy, Torch

LARGEST_K = 1000
# Integers lie below a power of two, from 2^8 up to these. Sums of them are then exact in float64.
INTEGER_BITS = {"uint8": 8, "int16": 14, "int32": 24, "int64": 24}
EPSILONS = {"float16": 2**-10, "bfloat16": 2**-7, "float32": 2**-23, "float64": 2**-52}


class Draw:
    """An array and an axis. Each method in ALGORITHMS draws the rest of a call on them."""

    def __init__(self, rng, device, most_items):
        self.rng = rng
        self.library = NumPy() if device == "cpu" else Torch(device)
        self.shape = draw_shape(rng, most_items)
        self.dtype = pick(rng, self.library.dtypes)
        bits = INTEGER_BITS.get(self.dtype)
        self.below = 2 ** int(rng.integers(8, bits + 1)) if bits else None
        self.axis = pick(rng, [None, *range(len(self.shape))])
        self.length = math.prod(self.shape) if self.axis is None else self.shape[self.axis]
        self.layout = Layout.draw(rng, self.shape)
        self.x = self.layout.view(self.library, self.random)

    def random(self, shape):
        return self.library.random(int(self.rng.integers(2**31)), shape, self.dtype, self.below)

    def case(self, arguments, ours, peers, check=None):
        """By default, swath's result must equal that of the first peer."""
        call = f"{self.dtype} {'x'.join(map(str, self.shape))} {self.layout} {arguments}"
        check = check or (lambda result: self.expect_near(result, peers[0]()))
        return Case(call.strip(), ours, peers, check)

    def expect_near(self, result, expected, error=0):
        result, expected = map(self.library.widened, (result, expected))
        expect(result.shape == expected.shape and (abs(result - expected) <= error).all())

    def sums_check(self, peers_of):
        """The check of sums, against those of float64. Integers must be exact.

        A float may be off by its own rounding, and by one of float32 for each item.
        """

        def check(result):
            exact = peers_of(self.library.widened(self.x))[0]()
            if self.dtype == "float16":  # Sums of many equal items overflow.
                result, exact = (self.library.widened(s).clip(-6e4, 6e4) for s in (result, exact))
            error = 2 * EPSILONS.get(self.dtype, 0) * abs(exact) + EPSILONS["float32"] * self.length
            self.expect_near(result, exact, 0 if self.below else error)

        return check

    def widened_check(self, peers_of):
        """The check of sorted items, against those of float64.

        With AVX-512, NumPy 2.6 leaves some long arrays of float16 out of order.
        """
        return lambda result: self.expect_near(result, peers_of(self.library.widened(self.x))[0]())

    def along(self, function, *arguments, **options):
        return partial(function, self.x, *arguments, axis=self.axis, **options)

    def reduce(self):
        name = pick(self.rng, ["add", "maximum"])
        peers_of = partial(self.library.reduce, axis=self.axis, name=name)
        check = self.sums_check(peers_of) if name == "add" else None
        ours = self.along(sw.reduce, getattr(sw, name))
        return self.case(f"{name} axis={self.axis}", ours, peers_of(self.x), check)

    def scan(self):
        peers_of = partial(self.library.scan, axis=self.axis)
        ours = self.along(sw.scan, sw.add)
        return self.case(f"axis={self.axis}", ours, peers_of(self.x), self.sums_check(peers_of))

    def transform(self):
        x = self.x
        if self.rng.random() < 1 / 2:
            ours = partial(sw.transform, lambda a: a * 3, x, dtype=x.dtype)
            return self.case("times 3", ours, [lambda: x * 3])
        layout = Layout.draw(self.rng, self.shape)
        y = layout.view(self.library, self.random)
        return self.case(f"plus {layout}", partial(sw.transform, sw.add, x, y), [lambda: x + y])

    def argmax(self):
        peers = [partial(self.x.argmax, self.axis)]
        return self.case(f"axis={self.axis}", self.along(sw.argmax), peers)

    def select(self):
        x = self.x
        if self.below:
            bound = int(self.rng.integers(self.below - 1))
        else:  # Every type of float holds these exactly.
            bound = int(self.rng.integers(-8, 9)) / 4
        ours = partial(sw.select, x, lambda a: a > bound)
        return self.case(f"over {bound}", ours, [lambda: x[x > bound]])

    def sort(self):
        peers_of = partial(self.library.sort, axis=self.axis)
        check = self.widened_check(peers_of)
        return self.case(f"axis={self.axis}", self.along(sw.sort), peers_of(self.x), check)

    def argsort(self):
        peers = self.library.argsort(self.x, self.axis)
        return self.case(f"axis={self.axis}", self.along(sw.argsort), peers)

    def top_k(self):
        library, x, axis = self.library, self.x, self.axis
        k = log_uniform(self.rng, 1, min(self.length, LARGEST_K))

        def check(result):
            order = library.argsort(x, axis, descending=True)[0]()
            best = order[(slice(None),) * (axis or 0) + (slice(k),)]
            self.expect_near(result[0], library.take(x, best, axis))
            self.expect_near(result[1], best)

        ours = self.along(sw.top_k, k)
        return self.case(f"k={k} axis={axis}", ours, library.top_k(x, axis, k), check)

    def quantile(self):
        q = pick(self.rng, [0.5, int(self.rng.integers(1, 100)) / 100])
        method = pick(self.rng, ["linear", "lower"])
        peers_of = partial(self.library.quantile, axis=self.axis, q=q, method=method)

        def check(result):
            """An interpolation rounds by the size of its neighbours, and so does its weight."""
            exact = peers_of(self.library.widened(self.x))[0]()
            error = 1e-6 * self.below if self.below else 16 * max(EPSILONS[self.dtype], 1e-9)
            self.expect_near(result, exact, 0 if method == "lower" else error)

        ours = self.along(sw.quantile, q, method=method)
        return self.case(f"q={q} {method} axis={self.axis}", ours, peers_of(self.x), check)

    def unique(self):
        def peers_of(x):
            return [partial(self.library.module.unique, x)]

        check = self.widened_check(peers_of)
        return self.case("", partial(sw.unique, self.x), peers_of(self.x), check)

    def histogram(self):
        """Every type holds these edges exactly, so that no rounding decides a bin."""
        bins = 2 ** int(self.rng.integers(3, 9))
        span = (0, self.below) if self.below else (-4, 4)

        def check(result):
            exact = self.library.histogram(self.library.widened(self.x), bins, span)[0]()
            self.expect_near(result[0], exact)

        ours = partial(sw.histogram, self.x, bins, span)
        return self.case(f"{bins} bins", ours, self.library.histogram(self.x, bins, span), check)

    def searchsorted(self):
        """The array is the needles. With an axis, each of its last lines has its own items."""
        if self.axis is None:
            shape = (log_uniform(self.rng, 10, self.length),)
        else:
            shape = (*self.shape[:-1], log_uniform(self.rng, 2, self.shape[-1]))
        ordered = self.library.sort(self.random(shape), len(shape) - 1)[0]()
        peers = self.library.searchsorted(ordered, self.x)
        return self.case(
            f"in {shape[-1]}" + " by line" * (len(shape) > 1),
            partial(sw.searchsorted, ordered, self.x),
            peers,
        )


ALGORITHMS = (
    *("reduce", "scan", "transform", "argmax", "select", "sort", "argsort", "top_k", "quantile"),
    *("unique", "histogram", "searchsorted"),
)


def draw(rng, algorithm, device, most_items):
    return getattr(Draw(rng, device, most_items), algorithm)()
