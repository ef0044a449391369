"""reduce and scan along an axis."""

import numpy as np
import pytest

import swath as sw
from samples import Affine, assert_same, compose, random_affine, rng

# With small tiles: chunks of 3 to 8 rows, a 3-ary tree, CPU blocks of 5 columns, and a scan in one
# pass from 40 tasks on.
EDGES = [
    *((2, length, 3) for length in (1, 2, 3, 4, 8, 9, 10, 27, 28, 82)),
    *((1, 13, inner) for inner in (2, 5, 6, 31, 39, 40, 201)),
    (3, 5, 515),
    (1, 2100, 11),
    (2, 250, 40),
    (2, 2000, 1),
    (7, 10, 1),
    (1, 10, 1),
]


def affine(shape, seed=0):
    return random_affine(int(np.prod(shape)), seed).reshape(shape)


def serial_scan(maps, init):
    """Along axis 1, with `init` as the first row."""
    maps = np.concatenate([init[:, None], maps], axis=1)
    scale, shift = maps["scale"], maps["shift"]
    for row in range(1, maps.shape[1]):
        shift[:, row] += shift[:, row - 1] * scale[:, row]
        scale[:, row] *= scale[:, row - 1]
    return maps


def integers(*shape):
    return rng().integers(-99, 99, shape)


@pytest.mark.usefixtures("small_tiles")
def test_order_at_every_edge(backend):
    for shape in EDGES:
        maps = affine(shape)
        expected = serial_scan(maps[:, 1:], maps[:, 0])
        x = backend.put(maps)
        assert_same(backend.get(sw.reduce(x, compose, axis=1)), expected[:, -1])
        assert_same(backend.get(sw.scan(x, compose, axis=-2)), expected)


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize("reverse", [False, True])
def test_exclusive_scan_in_place_with_an_init_a_line(backend, reverse):
    flip = np.s_[:, :: -1 if reverse else 1]
    for shape in [(2, 1, 3), (2, 28, 3), (3, 13, 70), (7, 10, 1)]:
        maps, init = affine(shape), affine(shape[::2], 1)
        x = backend.put(maps)
        sw.scan(x, compose, backend.put(init), exclusive=True, reverse=reverse, axis=1, out=x)
        assert_same(backend.get(x), serial_scan(maps[flip], init)[:, :-1][flip])


@pytest.mark.usefixtures("small_tiles")
def test_init_broadcasts_to_the_lines(backend):
    maps, init = affine((2, 28, 3)), affine((3,), 1)
    total = sw.reduce(backend.put(maps), compose, backend.put(init), axis=1)
    assert_same(backend.get(total), serial_scan(maps, np.broadcast_to(init, (2, 3)))[:, -1])


def test_every_kind_of_init():
    maps = affine((2, 9, 3))
    expected = serial_scan(maps, np.full((2, 3), np.array((3, 4), Affine.dtype)))[:, 1:]
    for init in (3, 4), Affine(3, 4), np.array([(3, 4)], Affine.dtype):
        assert_same(sw.scan(maps, compose, init, axis=1), expected)
    x = integers(2, 9, 3)
    for init in 7, np.int64(7), sw.arange(3), integers(2, 1):
        assert_same(sw.reduce(x, sw.add, init, axis=1), x.sum(1) + np.asarray(init))


@pytest.mark.parametrize("axis", range(-4, 4))
def test_every_axis_of_a_strided_array(axis):
    x = integers(4, 6, 5, 3).astype(np.int8).transpose(2, 0, 3, 1)[::-1, :, :, ::2]
    assert_same(sw.reduce(x, sw.add, axis=axis), x.sum(axis))
    assert_same(sw.scan(x, sw.add, axis=axis), x.cumsum(axis))


def test_one_dimension_gives_a_scalar():
    total = sw.reduce(np.arange(5), sw.add, axis=0)
    assert isinstance(total, np.int64)
    assert total == 10


@pytest.mark.parametrize("shape", [(2, 0, 3), (2, 0, 1), (0, 4, 3), (2, 4, 0), (0, 4, 1)])
def test_no_items(backend, shape):
    x, init = backend.put(integers(*shape)), integers(*shape[::2])
    assert_same(backend.get(sw.reduce(x, sw.add, axis=1)), np.zeros(shape[::2], int))
    assert_same(backend.get(sw.reduce(x, sw.maximum, backend.put(init), axis=1)), init)
    assert backend.get(sw.scan(x, sw.add, axis=1)).shape == shape


def test_a_recurrence_over_a_zip(backend):
    def then(f, g):
        return f.a * g.a, f.b * g.a + g.b

    decay, b = rng().random(5), rng(1).random((2, 700, 5))
    steps = sw.zip(a=backend.put(decay), b=sw.map(lambda v: 2 * v, backend.put(b)))
    powers, h = backend.get(sw.scan(steps, then, axis=1))
    expected = 2 * b
    for t in range(1, 700):
        expected[:, t] += decay * expected[:, t - 1]
    np.testing.assert_allclose(h, expected, rtol=1e-12)
    np.testing.assert_allclose(powers[:, 9], [decay**10] * 2, rtol=1e-12)


def test_large_records(backend):
    numbers = integers(300, 3, 300)
    x = backend.put(numbers.view([("v", np.int64, 300)])[..., 0])
    assert_same(backend.get(sw.scan(x, sw.add, axis=0))["v"], numbers.cumsum(0))


def test_floats_are_accurate_and_repeat(backend):
    numbers = rng().random((200_000, 2), np.float32) + np.float32(0.1)
    exact = numbers.cumsum(0, np.float64)
    x, transposed = backend.put(numbers), backend.put(np.asfortranarray(numbers))
    for fold, expected in (sw.reduce, exact[-1]), (sw.scan, exact):
        result = backend.get(fold(x, sw.add, axis=0))
        np.testing.assert_allclose(result, expected, rtol=2e-6)
        assert_same(backend.get(fold(x, sw.add, axis=0)), result)
        np.testing.assert_allclose(
            backend.get(fold(transposed, sw.add, axis=0)), expected, rtol=2e-6
        )


@pytest.mark.usefixtures("small_tiles")
def test_a_scan_in_one_pass_keeps_small_floats(backend):
    numbers = np.ones((64, 200), np.float32)
    numbers[0] = 2**24
    result = backend.get(sw.scan(backend.put(numbers), sw.add, axis=0))
    np.testing.assert_allclose(result, numbers.cumsum(0, np.float64), rtol=0, atol=8)


def test_more_than_32_bits_of_items(real_gpu):
    rows, columns = 2**16 + 3, np.arange(2**16 + 1)
    x = sw.map(lambda r, c: r + c, sw.arange(rows)[:, None], real_gpu.put(columns))
    expected = rows * columns + rows * (rows - 1) // 2
    assert_same(real_gpu.get(sw.reduce(x, sw.add, axis=0)), expected)
    sums = sw.scan(x, sw.add, axis=0, out=sw.empty(x.shape, np.uint8, device="cuda"))
    assert_same(real_gpu.get(sums[-1]), expected.astype(np.uint8))


def test_outputs_that_overlap_or_discard():
    x = integers(300, 4)
    expected = x.sum(0)
    sw.scan(x, sw.add, axis=0, out=sw.discard())
    sw.reduce(x, sw.add, axis=0, out=x[5])
    assert_same(x[5], expected)


@pytest.mark.parametrize("fold", [sw.reduce, sw.scan])
@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"axis": 3}, ValueError, "axis 3 is out of bounds"),
        ({"axis": -4}, ValueError, "axis -4 is out of bounds"),
        ({"axis": 1.0}, TypeError, "'axis': expected .* integer"),
        ({"axis": True}, TypeError, "'axis': expected .* integer"),
        ({"axis": 1, "init": integers(4, 2)}, ValueError, r"does not broadcast to \(2, 4\)"),
        ({"axis": 1, "out": integers(4, 2)}, ValueError, "'out': expected shape"),
        ({"axis": 1, "out": integers(24)}, ValueError, "'out': expected shape"),
    ],
)
def test_bad_arguments(fold, arguments, error, message):
    with pytest.raises(error, match=message):
        fold(integers(2, 3, 4), sw.add, **arguments)


def test_empty_lines_need_an_init():
    with pytest.raises(ValueError, match="needs 'init'"):
        sw.reduce(integers(0, 3), sw.maximum, axis=0)
