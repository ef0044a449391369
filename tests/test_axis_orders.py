"""Arrays whose axes are permuted, sliced or broadcast, in elementwise and flat algorithms."""

import numpy as np
import pytest

import swath as sw
from samples import assert_same, random_bytes

# No axis has length 1, so all of these shapes share their programs.
MATRICES = [(2, 9), (3, 700), (700, 9), (64, 64), (67, 131), (13, 40)]


def numbers(*shape, dtype=np.int32):
    return np.random.default_rng(shape).integers(100, size=shape).astype(dtype)


def random_view(rng, shape, dtype, broadcasts=True):
    """An array of this shape, with its axes in any order, and some of them sliced or broadcast."""
    cuts = [slice(None)] * 4 + [slice(1, -1), slice(None, None, 2), slice(None, None, -1)]
    index = [cuts[rng.integers(len(cuts))] for _ in shape]
    lengths = [
        n * abs(cut.step or 1) + 2 * bool(cut.start) for n, cut in zip(shape, index, strict=True)
    ]
    if broadcasts and rng.random() < 0.3:
        axis = rng.integers(len(shape))
        lengths[axis], index[axis] = 1, slice(None)
    order = rng.permutation(len(shape))
    stored = rng.integers(100, size=[lengths[axis] for axis in order]).astype(dtype)
    view = stored.transpose(np.argsort(order))[tuple(index)]
    return np.broadcast_to(view, shape) if broadcasts else view


def test_inputs_in_different_orders(backend, small_tiles):
    for rows, columns in MATRICES:
        a, b = numbers(columns, rows).T, numbers(rows, columns)
        assert_same(backend.get(sw.transform(sw.add, backend.put(a), backend.put(b))), a + b)


def test_a_transposed_lazy_input_into_columns(backend, small_tiles):
    for shape in (3, 70, 5), (66, 2, 70), (9, 9, 9):
        x = numbers(*shape, dtype=np.uint8).T
        places = sw.arange(x.shape[-1])
        outs = [backend.put(np.zeros(x.shape, dtype)) for dtype in ("u1", "i8")]
        pairs = sw.reverse(sw.zip(backend.put(x), places))
        sw.transform(lambda pair: pair, pairs, out=sw.zip(*outs))
        assert_same(backend.get(outs[0]), np.flip(x))
        assert_same(backend.get(outs[1]), np.flip(np.indices(x.shape)[-1]))


def test_outer_products_of_whole_and_broken_vectors(backend, small_tiles):
    for rows, columns in MATRICES:
        a, b = numbers(rows, 1), numbers(columns)
        assert_same(backend.get(sw.transform(sw.add, backend.put(a), backend.put(b))), a + b)


def test_a_result_has_numpys_order_of_axes():
    """It only allocates, since each layout would compile a program."""
    rng = np.random.default_rng(0)
    for _ in range(300):
        shape = tuple(rng.integers(1, 4, rng.integers(2, 6)))
        xs = [random_view(rng, shape, "i4") for _ in range(2)]
        call = sw._core.begin(None, None)
        call.order_like(tuple(call.input(x, "x") for x in xs))
        result, expected = call.empty(shape, np.dtype("i4"))[0], np.add(*xs)
        assert result.flags.owndata
        assert result.squeeze().strides == expected.squeeze().strides


def test_a_transposed_input_gives_a_transposed_result(backend):
    x = numbers(5, 7).T
    there = backend.put(x)
    for operand in there, sw.asarray(there), sw.reverse(sw.reverse(there)):
        result = sw.transform(sw.add, operand, operand)
        assert result.strides == x.strides
        assert result.tolist() == (x + x).tolist()


@pytest.mark.parametrize("name", ["torch", "cupy"])
def test_other_libraries_results_keep_the_order(real_gpu, name):
    library = pytest.importorskip(name)
    x = library.arange(24, **({"device": "cuda"} if name == "torch" else {})).reshape(4, 6).T
    result = sw.transform(sw.add, x, x)
    assert type(result) is type(x)
    assert sw.asarray(result).strides == (8, 48)
    assert (result == x + x).all()


def test_the_last_item_for_an_index_is_the_last_in_c_order(backend, small_tiles):
    indices, values = numbers(20, 30).T, np.arange(600, dtype=np.int32).reshape(20, 30).T
    expected, out = np.zeros(100, np.int32), backend.put(np.zeros(100, np.int32))
    expected[indices.ravel()] = values.ravel()
    sw.transform(lambda v: v, backend.put(values), out=sw.take(out, backend.put(indices)))
    assert_same(backend.get(out), expected)


def test_a_built_in_reduce_reads_in_memory_order(backend):
    x = np.random.default_rng(0).standard_normal((30, 20, 50), np.float32)
    expected = backend.get(sw.reduce(backend.put(x), sw.add))
    for view in x.T, x.transpose(1, 2, 0)[::-1]:
        assert_same(backend.get(sw.reduce(backend.put(view), sw.add)), expected)


def test_sums_and_scans_of_sliced_lines(backend, small_tiles):
    for rows, columns in MATRICES:
        x = numbers(rows, columns + 1, dtype=np.int64)[:, 1:]
        assert backend.get(sw.reduce(backend.put(x), sw.add, 5)) == x.sum() + 5
        out = backend.put(np.zeros_like(x.base)[:, 1:])
        sw.scan(backend.put(x), sw.add, out=out)
        assert_same(backend.get(out).ravel(), x.cumsum())


def test_ordered_algorithms_keep_c_order(backend, small_tiles):
    """With small tiles, these are large enough to be copied to scratch first."""
    x = numbers(70, 90, dtype=np.int64).T
    there = backend.put(x)
    assert_same(backend.get(sw.scan(there, sw.add)), x.cumsum())
    sw.scan(there, sw.add, out=there)
    assert_same(backend.get(there).ravel(), x.cumsum())


def check_random_views(backend, dtype, rounds, most_items):
    rng = np.random.default_rng(0)
    for _ in range(rounds):
        shares = rng.dirichlet([1] * rng.integers(2, 5))
        shape = tuple(max(2, int(most_items**share)) for share in shares)
        a, b = (random_view(rng, shape, dtype) for _ in range(2))
        x, y = backend.put(a), backend.put(b)
        out = backend.put(random_view(rng, shape, dtype, broadcasts=False))
        assert_same(backend.get(sw.transform(sw.add, x, y)), a + b)
        assert_same(backend.get(sw.transform(sw.add, x, y, out=out)), a + b)
        assert backend.get(sw.reduce(x, sw.maximum)) == a.max()
        assert_same(backend.get(sw.select(x, lambda v: v > 50)), a[a > 50])


@pytest.mark.parametrize("dtype", ["u1", "f2", "f4", "i8"])
def test_random_views_on_a_gpu(real_gpu, dtype):
    check_random_views(real_gpu, dtype, 6, 10**6)


@pytest.mark.parametrize("dtype", ["S3", "i4,u1", "c16", [("v", "f4", 3)], "V24", "V200"])
def test_transposes_of_any_item_size(real_gpu, dtype):
    for shape in (300, 411), (3, 5000), (5000, 9):
        x = random_bytes(shape[0] * shape[1], dtype).reshape(shape).T
        assert real_gpu.get(sw.asarray(real_gpu.put(x)).copy()).tobytes() == x.tobytes()
