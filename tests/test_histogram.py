"""histogram, beside NumPy's. Each type of sample, edge and range is a kernel, so the emulator runs
a few of them."""

import ml_dtypes
import numpy as np
import pytest

import swath as sw
from outputs import Guarded, assert_results, host, skip_emulator
from samples import assert_same, random_bytes, rng

INTEGERS = ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]
FLOATS = ["f2", "f4", "f8"]
MOST_SHORT_SAMPLES = 2**22  # A GPU counts more by other kernels.


def near(edges, dtype):
    """The samples on and around each edge, and the type's extremes."""
    dtype = np.dtype(dtype)
    if dtype.kind == "f":
        with np.errstate(over="ignore"):
            rows = [np.asarray(edges).astype(dtype)]
            for _ in range(2):
                rows = [np.nextafter(rows[0], -np.inf), *rows, np.nextafter(rows[-1], np.inf)]
        limits = np.finfo(dtype)
        odd = [np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0, limits.min, limits.max]
        return np.concatenate([*rows, np.array(odd, dtype)])
    limits = np.iinfo(dtype)
    wide = [1 << bits for bits in range(5, 12)] if dtype.itemsize == 8 else []
    steps = {sign * step + nudge for step in (1, *wide) for sign in (-1, 1) for nudge in (-1, 0, 1)}
    values = [int(edge) + step for edge in edges if np.isfinite(edge) for step in steps]
    inside = [value for value in values if limits.min <= value <= limits.max]
    return np.array([*inside, limits.min, limits.max], dtype)


def check(backend, x, bins, ends=None):
    given = backend.put(bins) if isinstance(bins, np.ndarray) else bins
    assert_results(sw.histogram(backend.put(x), given, ends), *np.histogram(x, bins, ends))
    if backend.is_gpu and not backend.is_emulated and 0 < len(x) <= MOST_SHORT_SAMPLES:
        long = np.tile(x, MOST_SHORT_SAMPLES // len(x) + 1)
        counts = np.histogram(x, bins, ends)[0] * (len(long) // len(x))
        assert_same(host(sw.histogram(backend.put(long), given, ends)[0]), counts)


def ranges_for(dtype):
    """Python's numbers, all of one type, so that they share a kernel."""
    if dtype == "f2":
        return [(0.0, 1.0, 10), (-3.3, 7.1, 37), (100.0, 1000.0, 7), (2.0, 2.0, 3)]
    ranges = [(0.0, 1.0, 1), (0.0, 256.0, 256), (-3.3, 7.1, 1000), (0.0, 1000.0, 100)]
    ranges += [(-1000.0, 70000.0, 77), (5.0, 5.0, 4), (1e6, 2e6, 3), (-2e6, -1e6, 3)]
    if dtype in FLOATS:
        return [*ranges, (-1e-30, 3e-30, 11), (-1e30, 3e30, 501), (1000.0, 1000.1, 400)]
    limits = np.iinfo(dtype)
    return [*ranges, (float(limits.min), float(limits.max), 97)]


def test_integers_do_not_overflow_or_truncate(backend):
    counts, _ = sw.histogram(backend.put(np.array([-128, -1, 0, 126], "i1")), 4, (-128, 127))
    assert_same(host(counts), np.array([1, 1, 1, 1]))
    counts, edges = sw.histogram(backend.put(np.arange(10)), 4, (0, 10))
    assert_results((counts, edges), np.array([3, 2, 3, 2]), np.array([0, 2.5, 5, 7.5, 10]))


def test_rounding_moves_no_sample(backend):
    counts, _ = sw.histogram(backend.put(np.arange(97, dtype="f4")), 97, (0.0, 97.0))
    assert_same(host(counts), np.ones(97, np.int64))
    x = np.array([1 - 2**-24, np.nan, -1e-30], "f4")
    assert_same(host(sw.histogram(backend.put(x), 2, (-1.0, 1.0))[0]), np.array([1, 1]))


@pytest.mark.parametrize("dtype", INTEGERS + FLOATS)
def test_samples_near_even_edges(backend, dtype):
    if dtype not in ("f4", "u2"):
        skip_emulator(backend)
    for low, high, bins in ranges_for(dtype):
        edges = np.histogram_bin_edges(np.empty(0, dtype), bins, (low, high))
        check(backend, near(edges, dtype), bins, (low, high))


@pytest.mark.parametrize("dtype", INTEGERS + FLOATS)
def test_samples_near_the_edges_of_a_found_range(backend, dtype):
    if dtype != "f4":
        skip_emulator(backend)
    for seed in range(20):
        x = random_bytes(2, dtype, seed) if dtype in INTEGERS else rng(seed).normal(0, 50, 2)
        x, bins = x.astype(dtype), 1 + seed * (1 if dtype == "f2" else 41)
        samples = near(np.histogram_bin_edges(x, bins), dtype)
        check(backend, np.append(x, samples[(samples >= x.min()) & (samples <= x.max())]), bins)
    check(backend, np.full(5, 7, dtype), 3)
    check(backend, np.empty(0, dtype), 3)


@pytest.mark.parametrize(
    ("dtype", "ends"),
    [
        ("i8", (1_700_000_000_000_000_077, 1_700_000_086_400_000_033)),
        ("u8", (2**61 + 700, 2**63 - 700)),
        ("u8", (-5, 2**62)),
        ("f4", (np.float32(0.1), np.float32(0.9))),
        ("f4", (np.float64(0.1), np.float64(0.9))),
        ("f4", (np.float32(0.1), 0.9)),
        ("f8", (np.float32(0.1), np.float32(0.9))),
        ("f2", (np.float16(0.1), np.float16(0.9))),
        ("i1", (np.float32(-0.1), np.float32(99.9))),
        ("u1", (np.uint8(3), np.uint8(200))),
        ("f4", (0, 10)),
    ],
)
def test_the_range_has_numpys_types(backend, dtype, ends):
    skip_emulator(backend)
    edges = np.histogram_bin_edges(np.empty(0, dtype), 37, ends)
    check(backend, np.append(near(edges, dtype), near(ends, dtype)), 37, ends)


@pytest.mark.parametrize(
    ("dtype", "edge_type"),
    [
        *[("f4", "f8"), ("f8", "f4"), ("f2", "i4"), ("i8", "i8")],
        *[("i8", "f8"), ("u8", "i8"), ("i1", "u4"), ("u2", "f4")],
    ],
)
def test_samples_near_given_edges(backend, dtype, edge_type):
    if dtype != "f4":
        skip_emulator(backend)
    rows = [
        [0, 1],
        [3, 3],
        [0, 5, 5, 5, 90, 90],
        np.geomspace(1, 1e9, 300),
        np.linspace(0, 999, 71),
    ]
    if edge_type in FLOATS:
        rows += [[-np.inf, -0.0, 0.1, np.inf], [np.inf, np.inf], [-3e38, 0, 3e38]]
    else:
        rows += [np.sort(random_bytes(200, edge_type))]
    for row in rows:
        edges = np.array(row).astype(edge_type)
        x = near(edges, dtype)
    if {x.dtype.kind, edges.dtype.kind} == {"i", "u"}:  # NumPy may round both to float64.
        counts = np.histogram(x.astype(object), edges.astype(object))[0]
        assert_results(sw.histogram(backend.put(x), backend.put(edges)), counts, edges)
    else:
        check(backend, x, edges)


def test_bool_and_bfloat16(backend):
    skip_emulator(backend)
    flags = random_bytes(5000, "u1") % 3
    assert_results(
        sw.histogram(backend.put(flags.view(bool)), 4), *np.histogram(flags.clip(0, 1), 4)
    )
    x = rng().normal(size=5000).astype(ml_dtypes.bfloat16)
    assert_results(sw.histogram(backend.put(x), 300), *np.histogram(x.astype("f4"), 300))


@pytest.mark.parametrize("dtype", ["f4", "u1"])
def test_every_length_and_alignment(backend, small_tiles, dtype):
    x = (rng().random(70000) * 256).astype(dtype)
    for start, count in enumerate([0, 1, 3, 15, 17, 1023, 1024, 1030, 2049, 16384, 16390, 69000]):
        check(backend, x[start : start + count], 50, (3.0, 250.0))


@pytest.mark.parametrize("bins", [8192, 8193, 65536, 65537, 10**6])
def test_many_bins_and_skewed_samples(backend, bins):
    """A popular bin overflows a 16-bit counter several times, and so does its neighbour."""
    edges = np.histogram_bin_edges(np.empty(0, "f4"), bins, (0.0, 1.0))
    popular = np.repeat(edges[[6, 7, -1]], 150_000)
    x = np.concatenate([near(edges[:: 1 + bins // 20000], "f4"), popular])
    check(backend, x, bins, (0.0, 1.0))
    check(backend, rng().permutation(x), bins, (0.0, 1.0))


def test_threads_share_tables(option):
    x = rng().normal(size=2**21)
    for threads, bins in [(7, 100), (7, 400_000), (1, 100)]:
        option("threads", threads)
        assert_results(sw.histogram(x, bins), *np.histogram(x, bins))


@pytest.mark.parametrize("layout", ["strided", "swapped", "packed", "lazy"])
def test_any_layout(backend, layout):
    if layout != "strided":
        skip_emulator(backend)
    x = rng().normal(size=(300, 200))
    packed = np.zeros(x.shape, "u1,f8")
    packed["f1"] = x
    views = {"strided": x.T[::-1], "swapped": x.astype(">f8"), "packed": packed["f1"]}
    lazy = sw.map(lambda v: v / 2, backend.put(2 * x))
    samples = backend.put(views[layout]) if layout in views else lazy
    assert_results(sw.histogram(samples, 30), *np.histogram(x, 30))


def test_a_broadcast_sample_counts_each_time(backend):
    x = np.broadcast_to(rng().random((5000, 1), "f4"), (3, 5000, 7))
    for bins in (50, 2000, 9000):
        assert_results(
            sw.histogram(backend.put(x), bins, (0.0, 1.0)), *np.histogram(x, bins, (0.0, 1.0))
        )


def test_edges_and_ranges_from_anywhere(backend):
    x = rng().normal(size=1000).astype("f4")
    edges = [-1.0, 0.0, 0.5, 2.0]
    for given in (edges, tuple(edges), np.array(edges)):
        assert_results(sw.histogram(backend.put(x), given), *np.histogram(x, edges))
    skip_emulator(backend)
    on_device = backend.put(x)
    ends = sw.reduce(on_device, sw.minimum), sw.reduce(on_device, sw.maximum)
    assert_results(sw.histogram(on_device, np.int8(9), ends), *np.histogram(x, 9))
    for lazy in (sw.arange(-3, 4), range(-3, 4)):
        assert_results(sw.histogram(on_device, lazy), *np.histogram(x, np.arange(-3, 4)))


def test_edges_decide_the_device_of_lazy_samples():
    counts, _ = sw.histogram(sw.arange(10), np.array([0, 3, 20]))
    assert isinstance(counts, np.ndarray)
    assert counts.tolist() == [3, 7]


def test_outputs(backend):
    x = rng().random(5000, "f4")
    expected = np.histogram(x, 20, (0.0, 1.0))
    counts, edges = Guarded(backend, 20, "i4", step=-2), Guarded(backend, 21, "f4")
    out = counts.array, edges.array
    assert sw.histogram(backend.put(x), 20, (0.0, 1.0), out=out) is out
    counts.assert_filled_from(expected[0])
    edges.assert_filled_from(expected[1])
    samples, *out = backend.put_views(x, x.view("i8")[:20], x[100:121])
    assert_results(sw.histogram(samples, 20, (0.0, 1.0), out=tuple(out)), *expected)


def test_what_the_host_refuses(backend):
    x = backend.put(np.arange(300, dtype="f4"))
    counts = Guarded(backend, 4, "i1")
    for error, message, bins, options in [
        (ValueError, "1 to 2", 0, {}),
        (ValueError, "1 to 2", 2**40, {}),
        (TypeError, "count or edges", "auto", {}),
        (TypeError, "count or edges", 2.5, {}),
        (ValueError, "at least 2 edges", [1], {}),
        (ValueError, "at least 2 edges", [[1, 2], [3, 4]], {}),
        (TypeError, "integers or floats", [1j, 2j], {}),
        (ValueError, "backwards", 4, {"range": (1, 0)}),
        (ValueError, "finite", 4, {"range": (0, np.inf)}),
        (ValueError, "finite", 4, {"range": (np.nan, 1)}),
        (ValueError, "low, high", 4, {"range": 3}),
        (TypeError, "tuple of 2", 4, {"out": counts.array}),
        (ValueError, "expected 5 items", 5, {"out": (counts.array, sw.discard())}),
        (TypeError, "hold 300", 4, {"out": (counts.array, sw.discard())}),
    ]:
        with pytest.raises(error, match=message):
            sw.histogram(x, bins, **options)
    counts.check()
    for dtype in ("c8", "i4,i4"):
        with pytest.raises(TypeError, match="'x': expected integers or floats"):
            sw.histogram(backend.put(np.zeros(3, dtype)), 4, (np.float32(0), 1))


def test_what_only_the_device_can_refuse(backend):
    for message, samples, *arguments in [
        ("not finite", [1, np.nan, 2], 4),
        ("not finite", [1, -np.inf], 4),
        ("not finite", [-3e38, 3e38], 4),
        ("too many bins", [1, 1 + 2**-22], 4),
        ("too many bins", [1], 100, (1e6, 1e6 + 1)),
        ("edges decreased", [1, 2, 3], [0.0, 3.0, 2.0, 4.0]),
        ("NaN", [1, 2, 3], [0.0, np.nan, 4.0]),
    ]:
        with pytest.raises(ValueError, match=message):
            sw.histogram(backend.put(np.array(samples, "f4")), *arguments)
    check(backend, np.array([1, 2], "f4"), 4)


def test_counts_past_32_bits(real_gpu):
    count = 2**32 + 1000
    x = sw.map(lambda i: np.float32(i >= count - 7), sw.arange(count))
    for bins in (2, 60000, 10**5):
        counts = host(sw.histogram(x, bins, device="cuda")[0])
        assert (counts[0], counts[-1], counts.sum()) == (count - 7, 7, count)
    stored = sw.transform(np.uint8, x, device="cuda")
    assert host(sw.histogram(stored, 2)[0]).tolist() == [count - 7, 7]


def test_a_graph_replays_with_new_samples(real_gpu):
    cupy = pytest.importorskip("cupy")
    x, out = cupy.zeros(10**6, "f4"), (cupy.zeros(50, "i8"), cupy.zeros(51, "f4"))
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        sw.histogram(x, 50, out=out)
        graph = stream.end_capture()
        for seed in range(3):
            samples = rng(seed).normal(seed, 1, len(x)).astype("f4")
            x.set(samples)
            graph.launch(stream)
            assert_results((out[0].get(), out[1].get()), *np.histogram(samples, 50))


@pytest.mark.parametrize(("samples", "edges"), [("u8", "i8"), ("i8", "u8")])
def test_edges_of_the_other_sign_are_exact(backend, samples, edges):
    x = (2**62 + np.arange(50)).astype(samples)
    bins = np.array([-(edges == "i8"), 2**62 + 7, 2**62 + 9, 2**62 + 20], edges)
    assert backend.get(sw.histogram(backend.put(x), bins)[0]).tolist() == [7, 2, 12]
