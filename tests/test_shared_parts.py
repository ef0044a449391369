"""A lazy sequence that occurs many times within another costs no more than if it occurred once.

Each of these has 2**40 paths from its top to its array, so no stage may follow them all.
"""

import numpy as np

import swath as sw
import swath.compute as sc

LEVELS = 40


def doubled(x):
    for _ in range(LEVELS):
        x = sw.map(sw.add, x, x)
    return x


def test_a_sum_of_a_sequence_with_itself(backend):
    items = np.arange(1000)
    x = doubled(backend.put(items))
    assert np.array_equal(np.asarray(x[::-3]), items[::-3] << LEVELS)


def test_algorithms_over_it():
    items = np.array([3, 1, 2])
    x = doubled(items)
    assert sw.select(x, lambda n: n > 2**LEVELS).tolist() == [3 << LEVELS, 2 << LEVELS]
    assert sw.argsort(x).tolist() == [1, 2, 0]
    assert sw.reduce(sw.take(x, [0, 0]), sw.add) == 6 << LEVELS


def test_paths_through_other_maps_and_through_reversals():
    x = expected = np.array([3, 1, 2])
    for _ in range(LEVELS):
        x = sw.map(sw.add, sw.map(sw.bitwise_xor, x, 5), sw.reverse(x))
        expected = (expected ^ 5) + expected[::-1]
    assert np.asarray(x).tolist() == expected.tolist()


def test_a_stencil_has_a_part_for_each_shift():
    x = expected = np.arange(30) ** 2
    for _ in range(20):
        x, expected = sw.map(sw.add, x[1:], x[:-1]), expected[1:] + expected[:-1]
    assert np.asarray(x).tolist() == expected.tolist()


def test_a_part_that_one_output_discards_still_serves_the_other(backend):
    x = sw.map(sw.add, backend.put([1, 2]), 10)
    out = backend.put([0, 0])
    sw.scan(sw.zip(x, x), sw.add, out=sw.zip(sw.discard(), out))
    assert backend.get(out).tolist() == [11, 23]


def test_sharing_is_part_of_a_programs_identity():
    a, b = (sw.map(sw.add, np.array([n]), np.array([n])) for n in (1, 10))
    sums = [np.asarray(sw.map(lambda p, q, r: p + q + r, a, b, last)) for last in (a, b)]
    assert [total.item() for total in sums] == [24, 42]


def test_iterators():
    items, out = np.arange(3), np.zeros(3, int)
    x = items
    for _ in range(LEVELS):
        x = sc.TransformIterator(sc.ZipIterator(x, x), lambda pair: pair[0] + pair[1])
    arguments = {"d_in": x, "d_out": out, "op": sc.OpKind.IDENTITY}
    sc.make_unary_transform(**arguments)(**arguments, num_items=3)
    assert np.array_equal(out, items << LEVELS)
