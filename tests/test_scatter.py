"""Of the items that a written take sends to one place, the last stays, and stays whole."""

import numpy as np
import pytest

import swath as sw


def assigned(out, indices, values):
    expected = out.copy()
    for index, value in zip(indices, values, strict=True):
        expected[index] = value
    return expected


@pytest.mark.parametrize("length", [1, 50, 100_000])
def test_records_with_repeated_indices(backend, length):
    """The longest output has far more items than there are indices, so their table is hashed."""
    count, rng = 3000 if backend.is_emulated else 40_000, np.random.default_rng(length)
    indices = rng.choice(rng.integers(-length, length, 200), count)
    values = np.repeat(np.arange(count), 5).view("i8,i8,i8,i8,i8")
    start = np.zeros(length, values.dtype)
    out = backend.put(start)
    sw.transform(lambda r: r, backend.put(values), out=sw.take(out, backend.put(indices)))
    assert np.array_equal(backend.get(out), assigned(start, indices, values))


X = np.array([4, 9, 2, 7, 5, 8])
INDICES = np.array([0, 1, 0, -2, 2, 0])
ROWS = X.reshape(2, 3)
ALGORITHMS = {
    "scan": lambda **out: sw.scan(X, sw.add, **out),
    "reverse": lambda **out: sw.scan(X, sw.add, reverse=True, **out),
    "rows": lambda **out: sw.scan(ROWS, sw.add, axis=1, reverse=True, **out),
    "columns": lambda **out: sw.scan(ROWS, sw.add, axis=0, reverse=True, **out),
    "sort": lambda **out: sw.sort(ROWS, axis=0, **out),
}


@pytest.mark.parametrize("name", ALGORITHMS)
def test_the_order_is_that_of_the_results(name):
    results, out = ALGORITHMS[name](), np.zeros(3, int)
    indices = np.array([0, 1, 2, 1, 2, 0])
    expected = assigned(out, indices, results.ravel())
    ALGORITHMS[name](out=sw.take(out, indices.reshape(results.shape)))
    assert out.tolist() == expected.tolist()


def test_indices_past_a_selections_count_claim_nothing():
    out = np.zeros(3, int)
    assert sw.select(X, lambda n: n > 4, out=sw.take(out, INDICES)) == 4
    assert out.tolist() == [5, 8, 0]


@pytest.mark.parametrize("distinct", [False, True])
def test_a_take_of_a_take(distinct):
    out, outer = np.zeros(3, int), np.array([5, 3, 4, 2, 1, 0])
    sw.transform(abs, X, out=sw.take(sw.take(out, INDICES), outer, distinct=distinct))
    assert out.tolist() == assigned(np.zeros(3, int), INDICES[outer], X).tolist()


def test_assigning_large_records_to_a_take():
    values = np.repeat(X, 100).view([("v", "i8", 100)])
    out = np.zeros(3, values.dtype)
    sw.take(out, INDICES)[...] = values
    assert np.array_equal(out, assigned(np.zeros_like(out), INDICES, values))
