"""Every algorithm, over random nestings of input and output iterators, against NumPy."""

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

import swath as sw
from nestings import INPUTS, OUTPUTS, Inputs, Outputs
from outputs import host
from runs import heads_of, lasts_of, lengths_of, scan_runs
from samples import Affine, compose, scan_affine


class Trial:
    """Two inputs `x` and `y`, with their items `xs` and `ys`, and outputs made on demand."""

    def __init__(self, backend, length, input_trees, output_trees, capacity):
        inputs = Inputs(backend)
        (self.x, self.xs), (self.y, self.ys) = (inputs.build(t, length) for t in input_trees)
        self.outputs = Outputs(backend)
        self._trees = iter(output_trees)
        self._capacity = capacity
        self.device = backend.device

    def exact(self, items, capacity=None):
        """An output that is to get these items."""
        capacity = len(items) if capacity is None else capacity
        out, expect = self.outputs.build(next(self._trees), capacity)
        items = np.asarray(items, np.int64)[:capacity]
        expect(np.arange(len(items)), items)
        return out

    def loose(self, items):
        """An output that may be too short or too long for them."""
        return self.exact(items, int(len(items) * self._capacity))

    def run(self, algorithm, *arguments, **options):
        return algorithm(*arguments, device=self.device, **options)


def narrowed(out):
    """Indices and counts go into a narrow output only through an operator."""
    return sw.map_output(lambda number: number, out)


def close(a, b):
    """Neither transitive nor symmetric."""
    return (a + 2 * b) % 5 != 0


def transform(t):
    t.run(sw.transform, lambda a, b: a * 3 - b, t.x, t.y, out=t.exact(t.xs * 3 - t.ys))


def reduce(t):
    maps = np.empty(len(t.xs), Affine.dtype)
    maps["scale"], maps["shift"] = t.xs | 1, t.ys
    out = sw.map_output(lambda f: f.shift, t.exact(scan_affine(maps)["shift"][-1:]))
    t.run(sw.reduce, sw.map(lambda a, b: Affine(a | 1, b), t.x, t.y), compose, out=out)


def scan(t):
    t.run(sw.scan, t.x, sw.add, dtype=np.int64, out=t.exact(t.xs.cumsum()))


def scan_backwards(t):
    out = t.exact(7 + t.xs[::-1].cumsum()[::-1] - t.xs)
    t.run(sw.scan, t.x, sw.add, np.int64(7), exclusive=True, reverse=True, out=out)


def argmin(t):
    t.run(sw.argmin, sw.zip(t.x, t.y), out=narrowed(t.exact(np.lexsort([t.ys, t.xs])[:1])))


def argmax(t):
    t.run(sw.argmax, t.x, key=lambda v: v % 50, out=narrowed(t.exact([(t.xs % 50).argmax()])))


def count(t):
    t.run(sw.count, t.x, lambda v: v % 3, out=narrowed(t.exact([np.count_nonzero(t.xs % 3)])))


def select(t):
    kept = t.xs[t.xs % 3 != 0]
    assert host(t.run(sw.select, t.x, lambda v: v % 3, out=t.loose(kept))) == len(kept)


def select_by_mask(t):
    kept = t.xs[t.ys & 1 == 0]
    mask = sw.map(lambda v: v & 1 == 0, t.y)
    assert host(t.run(sw.select, t.x, mask, out=t.loose(kept))) == len(kept)


def partition(t):
    parts = [t.xs[t.xs % 3 == rest] for rest in range(3)]
    out = tuple(map(t.loose, parts))
    counts = t.run(sw.partition, t.x, lambda v: v % 3 == 0, lambda v: v % 3 < 2, out=out)
    assert host(counts).tolist() == [len(part) for part in parts]


def unique_by_key(t):
    heads = heads_of(t.xs, close)
    out = t.loose(t.xs[heads]), t.loose(t.ys[heads])
    assert host(t.run(sw.unique_by_key, t.x, t.y, equal=close, out=out)) == heads.sum()


def run_lengths(t):
    heads = heads_of(t.xs)
    out = t.loose(t.xs[heads]), narrowed(t.loose(lengths_of(heads)))
    assert host(t.run(sw.run_lengths, t.x, out=out)) == heads.sum()


def run_ids(t):
    t.run(sw.run_ids, t.x, equal=close, out=narrowed(t.exact(heads_of(t.xs, close).cumsum() - 1)))


def reduce_by_key(t):
    heads = heads_of(t.xs, close)
    out = t.loose(t.xs[heads]), t.loose(scan_runs(t.ys, heads, np.add)[lasts_of(heads)])
    runs = t.run(sw.reduce_by_key, t.x, t.y, sw.add, dtype=np.int64, equal=close, out=out)
    assert host(runs) == heads.sum()


def scan_by_key(t):
    out = t.exact(scan_runs(t.ys, heads_of(t.xs, close), np.add))
    t.run(sw.scan_by_key, t.x, t.y, sw.add, dtype=np.int64, equal=close, out=out)


ALGORITHMS = [
    *(transform, reduce, scan, scan_backwards, argmin, argmax, count, select, select_by_mask),
    *(partition, unique_by_key, run_lengths, run_ids, reduce_by_key, scan_by_key),
]


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_random_nestings(backend, algorithm):
    # Each example compiles a kernel, which then runs at several lengths.
    examples = 2 if backend.is_emulated else 25 if backend.is_gpu else 8

    @seed(ALGORITHMS.index(algorithm) + 100 * backend.is_gpu)
    @settings(
        max_examples=examples,
        phases=[Phase.generate] if backend.is_gpu else [Phase.generate, Phase.shrink],
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(
        st.tuples(INPUTS, INPUTS),
        st.tuples(OUTPUTS, OUTPUTS, OUTPUTS),
        st.integers(1, 300),
        st.sampled_from([1.5, 1, 0.5, 0]),
    )
    def check(input_trees, output_trees, short, capacity):
        for length in (short + 1, 9000 + short):
            trial = Trial(backend, length, input_trees, output_trees, capacity)
            algorithm(trial)
            sw.synchronize()
            trial.outputs.check()

    check()
