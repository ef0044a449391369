"""Folds along several axes; argmin, argmax and count along an axis; and any order of axes."""

import itertools

import numpy as np
import pytest

import swath as sw
from samples import assert_same, compose, random_affine, rng, scan_affine

# Rows: several to a thread, a few threads each, several blocks each. Then narrow and wide columns.
SHAPES = [
    *((count, length, 1) for count, length in [(700, 1), (500, 4), (90, 17), (40, 32), (3, 5000)]),
    *((outer, length, 3) for outer, length in [(300, 2), (9, 16), (2, 1700)]),
    *((outer, length, 70) for outer, length in [(5, 3), (3, 10), (2, 300)]),
]


def integers(shape, seed=0):
    return rng(seed).integers(-9, 9, shape)


def permutations(x):
    return [x.transpose(order) for order in itertools.permutations(range(x.ndim))]


def subsets(ndim):
    return [axes for size in range(ndim + 1) for axes in itertools.combinations(range(ndim), size)]


@pytest.mark.usefixtures("small_tiles")
def test_sums_of_every_shape(backend):
    for shape in SHAPES:
        x = integers(shape)
        assert_same(backend.get(sw.reduce(backend.put(x), sw.add, axis=1)), x.sum(1))
    for x in permutations(integers((2, 37, 41))):
        assert_same(backend.get(sw.reduce(backend.put(x), sw.add, axis=(0, 2))), x.sum((0, 2)))


def test_every_set_of_axes_in_every_order():
    for x, axes in itertools.product(permutations(integers((3, 20, 5))), subsets(3)):
        assert_same(sw.reduce(x, sw.add, axis=axes, keepdims=True), x.sum(axes, keepdims=True))
        assert_same(sw.reduce(x, sw.add, axis=[a - 3 for a in axes[::-1]]), x.sum(axes))


def test_several_axes_are_folded_in_c_order(backend):
    maps = random_affine(4 * 3 * 50).reshape(4, 50, 3).transpose(2, 0, 1)
    expected = np.array([scan_affine(maps[:, k].ravel())[-1] for k in range(4)])
    assert_same(backend.get(sw.reduce(backend.put(maps), compose, axis=(2, 0))), expected)


def test_inits_and_outputs_follow_a_permuted_input():
    x = integers((4, 5, 6)).transpose(2, 0, 1)
    for init in integers((6, 5), 1), integers(5, 2), integers((6, 1, 1), 3):
        start = init if init.ndim < 3 else init[:, 0]
        assert_same(sw.reduce(x, sw.add, init, axis=1), x.sum(1) + start)
        running = x.cumsum(1) + np.broadcast_to(start, (6, 5))[:, None]
        assert_same(sw.scan(x, sw.add, init, axis=1), running)
    last = np.zeros(2, int)
    sw.reduce(x, sw.add, axis=1, out=sw.take(last, np.arange(30).reshape(6, 5) // 7 % 2))
    assert_same(last, x.sum(1).ravel()[[29, 27]])


@pytest.mark.usefixtures("small_tiles")
def test_columns_are_reduced_into_strided_outputs():
    for x in permutations(integers((3, 4, 7, 13))):
        assert_same(sw.reduce(x, sw.add, axis=1), x.sum(1))
    for x in integers((3, 4, 7, 13)), integers((3, 13, 7, 4)).swapaxes(1, 3)[:0]:
        init = integers((4, 7, 13), 1)
        for where in np.s_[:4, :7, :13], np.s_[::2, 1:8, 1:14], np.s_[:4, 7:0:-1, ::-2]:
            actual, expected = np.zeros((2, 8, 9, 26), int)
            sw.reduce(x, sw.add, init, axis=0, out=actual[where])
            expected[where] = x.sum(0) + init
            assert_same(actual, expected)


def test_a_scan_keeps_its_input_s_order_of_axes():
    for x in permutations(integers((3, 4, 5))):
        result = sw.scan(x, sw.add, axis=1)
        assert_same(result, x.cumsum(1))
        assert result.strides == x.strides


@pytest.mark.usefixtures("small_tiles")
def test_argmax_finds_the_first_of_each_line(backend):
    for shape in SHAPES:
        x = integers(shape).astype(np.float32)
        x[rng(1).random(shape) < 0.3 / shape[1]] = np.nan
        assert_same(backend.get(sw.argmax(backend.put(x), axis=1)), x.argmax(1))


def test_argmax_of_a_permuted_input_counts_in_c_order(backend):
    for seed in range(8):
        x = integers((70, 30), seed).astype(np.float32).T
        x[rng(seed).random(x.shape) < 0.002 * (seed % 2)] = np.nan
        assert backend.get(sw.argmax(backend.put(x))) == x.argmax()


def test_extremes_along_a_broadcast_axis(backend):
    x = np.broadcast_to(integers((7, 1, 5)), (7, 3, 5))
    assert_same(backend.get(sw.argmax(backend.put(x))), x.argmax())
    assert_same(backend.get(sw.argmax(backend.put(x), axis=1)), x.argmax(1))


def test_only_idempotent_operators_skip_repeated_items():
    x = np.broadcast_to(integers((7, 1, 5)), (7, 4, 5))
    for name, axis in itertools.product(["minimum", "add", "bitwise_xor"], [None, (0, 1)]):
        assert_same(sw.reduce(x, getattr(sw, name), axis=axis), getattr(np, name).reduce(x, axis))
    assert sw.argmin(np.broadcast_to(x[:1, :1, :1], x.shape)) == 0


def test_repeated_lines_are_folded_once(backend):
    x = np.broadcast_to(integers((3, 1, 2000)), (3, 900, 2000))
    assert_same(backend.get(sw.reduce(backend.put(x), sw.add, axis=2)), x.sum(2))
    assert_same(backend.get(sw.argmax(backend.put(x), axis=-1)), x.argmax(2))


def test_repeated_lines_are_sorted_once():
    x = np.broadcast_to(integers((3, 1, 200)), (3, 90, 200))
    assert_same(sw.sort(x, axis=-1), np.sort(x, -1))
    assert_same(sw.argsort(x, axis=0), np.argsort(x, 0, kind="stable"))


def test_repeated_lines_with_inits_and_outputs():
    x = np.broadcast_to(integers((3, 1, 2000)), (3, 90, 2000))
    for init in 5, integers((3, 90)):
        for out in np.zeros((3, 90), "i8"), np.zeros((90, 3), "i8").T:
            sw.reduce(x, sw.add, init, axis=2, out=out)
            assert_same(out, x.sum(2) + init)


def test_argmin_with_a_key_and_kept_axes():
    x = integers((40, 6)).T
    assert sw.argmin(x) == x.argmin()
    assert_same(sw.argmin(x, keepdims=True), x.argmin(keepdims=True))
    found = sw.argmin(x, axis=-1, keepdims=True, key=lambda v: abs(v))
    assert_same(found, abs(x).argmin(-1, keepdims=True))
    assert sw.argmin(x[0], axis=0) == x[0].argmin()
    assert sw.argmin(x[:0], axis=1).shape == (0,)


def test_count_takes_any_result_but_zero_as_true(backend):
    x = integers((5, 7, 9))
    for axis in 2, (1, 2):
        counts = sw.count(backend.put(x), lambda v: v % 3 / 4, axis=axis, keepdims=True)
        assert_same(backend.get(counts), np.count_nonzero(x % 3, axis, keepdims=True))


@pytest.mark.usefixtures("small_tiles")
def test_counted_offsets_give_what_stored_ones_do(backend):
    x = integers(3000)
    for start, stop, step in (0, 3001, 4), (0, 2000, 33), (8, 3000, 700):
        offsets = np.arange(start, stop, step)
        sums = sw.segmented_reduce(backend.put(x), sw.arange(start, stop, step), sw.add)
        assert_same(backend.get(sums), np.add.reduceat(x[: offsets[-1]], offsets[:-1]))


@pytest.mark.parametrize("reverse", [False, True])
def test_sequential_scans_of_many_long_rows(backend, reverse):
    step, flip = sw.sequential(lambda state, v: v - state), np.s_[:, :: -1 if reverse else 1]
    for shape in (32, 16), (45, 37):
        x = integers(shape)
        signs = (-1) ** np.arange(shape[1])
        result = sw.scan(backend.put(x), step, axis=1, reverse=reverse)
        assert_same(backend.get(result), ((x[flip] * signs).cumsum(1) * signs)[flip])


@pytest.mark.parametrize("dtype", [np.int8, np.float16, np.float32, np.float64])
def test_random_layouts(real_gpu, dtype):
    random = rng()
    for _ in range(40):
        shares = random.dirichlet([0.7] * 3)
        shape = np.ceil((10 ** random.uniform(3, 6.7)) ** shares).astype(int)
        x = random.integers(-1, 2, shape).astype(dtype)[..., :: random.choice([1, 1, -2])]
        x, axis = x.transpose(random.permutation(3)), int(random.integers(3))
        items, exact = real_gpu.put(x), x.astype(np.int64)
        for result, expected in [
            (sw.reduce(items, sw.add, axis=axis), exact.sum(axis)),
            (sw.reduce(items, sw.add, axis=(0, 2)), exact.sum((0, 2))),
            (sw.scan(items, sw.add, axis=axis), exact.cumsum(axis)),
            (sw.argmax(items, axis=axis), x.argmax(axis)),
        ]:
            assert_same(real_gpu.get(result), expected.astype(result.dtype))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: sw.reduce(x, sw.add, axis=(0, -3)), ValueError, "names an axis twice"),
        (lambda x: sw.reduce(x, sw.add, axis=(0, 3)), np.exceptions.AxisError, "axis 3 is out"),
        (lambda x: sw.reduce(x, sw.add, axis=0, keepdims="no"), TypeError, "keepdims"),
        (lambda x: sw.scan(x, sw.add, axis=(0, 1)), TypeError, "expected one integer"),
        (lambda x: sw.argmax(x, axis=(0, 1)), TypeError, "expected one integer"),
        (lambda x: sw.argmax(x[:, :0], axis=1), ValueError, "argmax: .* empty along axis 1"),
        (lambda x: sw.argmin(x, axis=1, out=x[0]), ValueError, "'out': expected shape"),
        (lambda x: sw.argmin(x, axis=2, out=np.empty((2, 3), np.int8)), TypeError, "hold 199"),
        (lambda x: sw.count(x, bool, axis=2, out=np.empty((2, 3), np.int8)), TypeError, "hold 200"),
    ],
)
def test_bad_arguments(call, error, message):
    with pytest.raises(error, match=message):
        call(integers((2, 3, 200)))
