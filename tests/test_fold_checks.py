"""A fold gives the answer of the left-to-right loop, or raises."""

import math

import numpy as np
import pytest

import swath as sw
from folding import FOLDS, KERNELS, loop, looped, run
from outputs import skip_emulator
from samples import assert_same, rng

REFUSAL = r"(?s)not associative.*sw\.sequential\(op\).*sw\.associative\(op\)"
TABLE = np.arange(10, 20)
WEIGHT = np.array([0.25])


def skips_nan(a, x):
    return a if math.isnan(x) else a + x


def skips_sentinel(a, x):
    return a + x if x != -9999 else a


def clipped(a, x):
    return max(a + x, 0)


def larger(a, x):
    return max(a, x)


def moments(p, q):
    count, delta = p[0] + q[0], q[1] - p[1]
    return count, p[1] + delta * q[0] / count, p[2] + q[2] + delta * delta * p[0] * q[0] / count


def log_sum_exp(a, b):
    top = max(a, b)
    return top + np.log(np.exp(a - top) + np.exp(b - top))


def best_subarray(p, q):
    """Of (total, best prefix, best suffix, best, where that ends, where the prefix ends)."""
    best, end = p[3], p[4]
    if p[2] + q[1] > best:
        best, end = p[2] + q[1], q[5]
    if q[3] > best or (q[3] == best and q[4] < end):
        best, end = q[3], q[4]
    prefix, prefix_end = (p[0] + q[1], q[5]) if p[0] + q[1] > p[1] else (p[1], p[5])
    return p[0] + q[0], prefix, max(q[2], p[2] + q[0]), best, end, prefix_end


def longest_run(p, q):
    """Of (length, leading ones, trailing ones, most ones together)."""
    leading = p[0] + q[1] if p[1] == p[0] else p[1]
    trailing = q[0] + p[2] if q[2] == q[0] else q[2]
    return p[0] + q[0], leading, trailing, max(p[3], q[3], p[2] + q[1])


def records(dtype, *columns):
    return np.rec.fromarrays(np.broadcast_arrays(*columns), dtype=dtype).view(np.ndarray)


def is_refused_or_right(backend, name, lines, op, init, reference=None):
    """True if it was refused."""
    try:
        result = run(backend, name, lines, op, init)
    except ValueError as error:
        assert error.args[0].count("sw.sequential(op)") == 1
        return True
    expected = looped(name, lines, reference or op, init, result.dtype)
    for field in result.dtype.names or [...]:
        np.testing.assert_allclose(result[field], expected[field], rtol=1e-4)
    return False


@pytest.mark.parametrize(
    ("op", "items", "expected"),
    [
        (skips_nan, [np.nan] + [1.0] * 7, 7),
        (larger, [*np.arange(8.0), np.nan, 99, *range(10, 16)], 99),
        (lambda a, x: a + math.sqrt(x), [4.0] * 8, 16),
        (lambda a, x: a + x if x < 100 else a, [60] * 8, 480),
        (skips_sentinel, [1, -9999, 1, 1, -9999, 1, 1, 1], 6),
        (lambda a, x: a | (1 << x), range(8), 255),
        (lambda a, x: a + TABLE[x % 10], range(8), 108),
        (lambda a, x: (a[0] + (x[1] > 0), a[1] + x[1]), records("i8,f8", 1, np.ones(8)), (8, 8)),
        (sw.c_op("long count(long a, long b) { return a + (b > 0); }"), [1] * 8, 8),
        (clipped, [1] * 6 + [-9, 1, 1], 2),
        (lambda a, x: math.tanh(0.5 * a + x), [0.5] * 40, 0.687894),
        (lambda a, x: a + WEIGHT[0] * (x - a), [4.0] * 8, 4 - 4 * 0.75**8),
    ],
)
def test_folds_as_written_for_functools_reduce(backend, op, items, expected):
    if op not in (skips_nan, larger, clipped):
        skip_emulator(backend)
    items = np.array(items)
    init = (0, 0) if items.dtype.names else 0
    total = backend.get(sw.reduce(backend.put(items), sw.sequential(op), init)).item()
    assert total == pytest.approx(expected, rel=1e-4)
    for name in ("reduce", "scan"):
        for copies in (1, 3000):
            lines = np.tile(items, copies)[None]
            reference = op if callable(op) else lambda a, b: a + (b > 0)
            with np.errstate(all="ignore"):
                is_refused_or_right(backend, name, lines, op, init, reference)


def spoiled(random, lines, value):
    """With `value` once, in a stretch, or here and there."""
    for line in lines:
        at, kind = random.integers(len(line)), random.integers(3)
        end = at + 1 + (random.integers(len(line) // 3 + 1) if kind == 1 else 0)
        line[random.integers(len(line), size=3) if kind == 2 else slice(at, end)] = value
    return lines


def counts(random, shape, dtype):
    return random.integers(1, 9, shape).astype(dtype)


RARELY_WRONG = {
    "clipped": (clipped, lambda r, s: spoiled(r, counts(r, s, "i8"), -40)),
    "skips_nan": (skips_nan, lambda r, s: spoiled(r, counts(r, s, "f4"), np.nan)),
    "larger": (
        larger,
        lambda r, s: spoiled(r, np.arange(s[1]) * (r.random(s) < 0.1) * 1.0, np.nan),
    ),
    "sentinel": (skips_sentinel, lambda r, s: spoiled(r, counts(r, s, "f8"), -9999)),
    "fill_value": (
        lambda a, x: a + x if x < 1e30 else a,
        lambda r, s: spoiled(r, counts(r, s, "f4"), 9.97e36),
    ),
    "threshold": (lambda a, x: a + x if x < 100 else a, lambda r, s: np.ones(s, "f4")),
    "decay": (lambda a, x: 0.999 * a + x, lambda r, s: r.random(s, "f4")),
    "slow_decay": (lambda a, x: 0.99999 * a + x, lambda r, s: r.random(s, "f4")),
    "whole_numbers": (lambda a, x: np.floor(a + x), lambda r, s: 5 * r.random(s, "f4")),
    "exponentials": (lambda a, x: a + np.exp(x), lambda r, s: np.full(s, 10.0)),
    "logarithms": (lambda a, x: a + np.log(x), lambda r, s: 1e10 + 1e10 * r.random(s, "f4")),
    "restart_at_zero": (
        lambda a, x: 0 if x < 0 else a + x,
        lambda r, s: spoiled(r, r.random(s), -1),
    ),
    "restart_at_one": (
        lambda a, x: 1 if x < 1 else a + x,
        lambda r, s: spoiled(r, 1 + r.random(s), 0),
    ),
    "small_squares": (lambda a, x: a + x * x, lambda r, s: r.random(s, "f4") / 10_000),
    "dead_band": (
        lambda a, x: a if abs(a - x) < 1 else x,
        lambda r, s: r.normal(size=s).cumsum(1) / 4,
    ),
}


def cases(table, everywhere):
    """The first operators in every family, and the others in the scans of items and columns."""
    return [
        (key, name)
        for place, key in enumerate(table)
        for name in (KERNELS if place < everywhere else ["scan", "scan_columns"])
    ]


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize(("key", "name"), cases(RARELY_WRONG, 3))
def test_a_wrong_grouping_never_passes(backend, key, name):
    if key not in ("clipped", "skips_nan"):
        skip_emulator(backend)
    op, make = RARELY_WRONG[key]
    random = rng(len(name))
    lengths = [1, 2, 9, 80, 260, 700, 1500] * 3
    refusals = [is_refused_or_right(backend, name, make(random, (2, n)), op, 0) for n in lengths]
    assert any(refusals)
    assert not refusals[0]


@pytest.mark.parametrize("name", FOLDS)
def test_one_sentinel_anywhere_in_a_long_input(backend, name):
    """Tiles and chunks have their real sizes here."""
    skip_emulator(backend)
    random, length = rng(), 3_000_000 if backend.is_gpu else 100_000
    places = [0, 1, 8192, 3 * 8192, *random.integers(length, size=12)]
    for place in places:
        lines = np.ones((2, length), np.int32)
        lines[1, place] = -9999
        try:
            totals = run(backend, name, lines, skips_sentinel, 0)[:, -1]
        except ValueError as error:
            assert "not associative" in str(error)
        else:
            assert totals.tolist() == [length, length - 1]


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize("name", KERNELS)
def test_a_skipped_item_is_found_across_zeros(backend, name):
    random = rng(len(name))
    for _ in range(40):
        rain = np.where(random.random((2, 900)) < 0.01, counts(random, (2, 900), "f4"), 0)
        rain[random.random(rain.shape) < 0.01] = np.nan
        is_refused_or_right(backend, name, rain, skips_nan, 0)


def cancelling(random, shape):
    items = random.normal(size=shape)
    items[:, random.integers(shape[1], size=4)] = [1e25, -1e25, 1e12, -1e12]
    return items.astype("f4")


def of_any_size(random, shape, digits):
    sizes = 10.0 ** random.integers(-digits, digits, shape)
    return (random.choice([-1, 1], shape) * sizes).astype("f4")


def log_probabilities(random, shape):
    scores = 8 * random.normal(size=shape)
    return (scores - np.logaddexp.reduce(scores, 1, keepdims=True)).astype("f4")


def near_ties(random, shape):
    items, places = random.choice([0.1, -0.1, 0.2, -0.2, 0.3, -0.3], shape), np.arange(shape[1])
    return records("f4,f4,f4,f4,i4,i4", items, items, items, items, places, places)


def rotations(random, shape):
    angles = random.choice([0, 0.3, -0.3, np.pi / 2], shape)
    return records("f4,f4,f4,f4", np.cos(angles), -np.sin(angles), np.sin(angles), np.cos(angles))


C_SUM = sw.c_op("T add(T a, T b) { return a + b; }")
C_AFFINE = sw.c_op("T then(T f, T g) { return sw_make(T, f.f0 * g.f0, f.f1 * g.f0 + g.f1); }")
C_MATRICES = sw.c_op("""T times(T a, T b) {
    return sw_make(T, a.f0 * b.f0 + a.f1 * b.f2, a.f0 * b.f1 + a.f1 * b.f3,
                   a.f2 * b.f0 + a.f3 * b.f2, a.f2 * b.f1 + a.f3 * b.f3);
}""")
ROUNDED = {
    "cancellation": (C_SUM, cancelling, 0),
    "sorted_keys": (
        lambda a, b: (b[0], a[1] + b[1]) if a[0] == b[0] else b,
        lambda r, s: records("i4,f4", np.sort(r.integers(0, 4, s)), cancelling(r, s)),
        None,
    ),
    "overflowing_sum": (C_SUM, lambda r, s: of_any_size(r, s, 39), 0),
    "overflowing_product": (
        sw.c_op("T times(T a, T b) { return a * b; }"),
        lambda r, s: of_any_size(r, s, 30),
        None,
    ),
    "moments": (moments, lambda r, s: records("f4,f4,f4", 1, r.normal(1e6, 1, s), 0), (0, 0, 0)),
    "moments_of_equals": (moments, lambda r, s: records("i8,f8,f8", 1, np.full(s, 0.1), 0), None),
    "log_sum_exp": (log_sum_exp, log_probabilities, -np.inf),
    "cold_log_sum_exp": (
        lambda a, b: max(a, b) + np.log(1 + np.exp(-1000 * abs(a - b))) / 1000,
        lambda r, s: log_probabilities(r, s) / 1000,
        None,
    ),
    "best_subarray": (best_subarray, near_ties, None),
    "rotations": (C_MATRICES, rotations, None),
    "affine": (
        C_AFFINE,
        lambda r, s: records("f4,f4", of_any_size(r, s, 6), of_any_size(r, s, 6)),
        None,
    ),
    "either": (
        sw.c_op("T either(T a, T b) { return 1 - (1 - a) * (1 - b); }"),
        lambda r, s: r.random(s, "f4") / 1000,
        None,
    ),
}


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize(("key", "name"), cases(ROUNDED, 2))
def test_rounding_cancellation_and_overflow_are_no_failures(backend, key, name):
    if key != "cancellation" or name not in ("reduce", "segmented_scan"):
        skip_emulator(backend)
    op, make, init = ROUNDED[key]
    random = rng(len(name))
    for length in [9, 80, 260, 700, 2500] * 3:
        lines = make(random, (2, length))
        assert len(run(backend, name, lines, op, init)[0]) == (length if "scan" in name else 1)


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize("name", FOLDS)
@pytest.mark.parametrize("has_init", [False, True])
def test_a_checked_fold_keeps_the_order_at_every_length(backend, name, has_init):
    if has_init or name not in KERNELS:
        skip_emulator(backend)
    init = (3, 5) if has_init else None
    for lines, length in [(3, 1), (70, 5), (5, 64), (4, 129), (3, 700), (2, 9001)]:
        maps = records("u4,u4", *rng(length).integers(2**32, size=(2, lines, length)) | 1)
        start = None if init is None else np.array(init, maps.dtype)[()]
        expected = looped(
            name, maps, lambda f, g: (f[0] * g[0], f[1] * g[0] + g[1]), start, "u4,u4"
        )
        assert_same(run(backend, name, maps, C_AFFINE, init), expected)


@pytest.mark.parametrize(
    ("op", "items"),
    [
        (math.gcd, 360 * rng().integers(1, 50, 20000)),
        (lambda a, b: a * b % 1_000_003, rng().integers(1, 1_000_003, 20000)),
        (lambda a, b: min(a + b, 255), (rng().random(20000) < 0.02).astype(int)),
        (lambda a, b: a if math.isnan(b) else b, spoiled(rng(), rng().random((9, 2000)), np.nan)),
        (longest_run, records("i8,i8,i8,i8", 1, *[rng().integers(0, 9, 20000) > 0] * 3)),
        (larger, rng().random(20000)),
        (lambda a, b: a - b, np.zeros(20000)),
    ],
)
def test_what_is_associative_on_the_items_is_accepted(backend, op, items):
    skip_emulator(backend)
    for name in ("reduce", "scan"):
        assert not is_refused_or_right(backend, name, items.reshape(1, -1), op, None)


@pytest.mark.usefixtures("small_tiles")
def test_the_refusal_names_both_remedies_and_they_work(backend):
    items = backend.put(np.full(1000, 4.0))

    def add_root(a, x):
        return a + math.sqrt(x)

    with pytest.raises(ValueError, match=REFUSAL):
        sw.scan(items, add_root, 0)
    assert backend.get(sw.reduce(items, sw.sequential(add_root), 0)) == 2000
    assert backend.get(sw.reduce(items, sw.associative(add_root), 0)) < 1000


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize("name", ["flat", "columns", "keyed"])
def test_a_refused_scan_in_place_leaves_its_items(backend, name):
    if name != "flat":
        skip_emulator(backend)
    values = spoiled(rng(), np.ones((40, 30), "f4"), np.nan).ravel()
    items = backend.put(values.reshape(-1, 2) if name == "columns" else values)
    with pytest.raises(ValueError, match="not associative"):
        if name == "keyed":
            sw.scan_by_key(sw.repeat(0, len(values)), items, skips_nan, 0, out=items)
        else:
            sw.scan(items, skips_nan, 0, axis=0, out=items)
        sw.synchronize()
    assert_same(backend.get(items).ravel(), values)


@pytest.mark.usefixtures("small_tiles")
def test_a_checked_reduce_may_store_over_an_item(backend):
    items = sw.asarray(backend.put(np.arange(5000)))
    for _ in range(1 if backend.is_gpu else 20):
        items[100] = 100
        sw.reduce(items, C_SUM, out=items[100:101])
        sw.synchronize()
        assert int(items[100]) == 5000 * 4999 // 2


def test_only_an_operator_that_may_fail_on_any_items_makes_a_call_wait(gpu, driver):
    items = gpu.put(np.where(np.arange(800) % 7, np.arange(800), np.nan)[1:])
    operators = sw.associative(skips_nan), lambda a, b: a + b, larger
    for op in operators:
        sw.scan(gpu.put(np.ones(800)), op)
    stream = driver.stream()
    stream.stall()
    for op in operators:
        sw.scan(items, op, stream=stream)
    assert stream.is_busy()
    with pytest.raises(ValueError, match=REFUSAL):
        sw.synchronize()
    with pytest.raises(ValueError, match=REFUSAL):
        sw.scan(gpu.put(np.ones(800)), lambda a, x: 0.5 * a + x)


@pytest.mark.usefixtures("small_tiles")
def test_large_records_are_checked_too(backend):
    items = np.zeros(400, [("v", "f4", 100)])
    items["v"] = rng().normal(size=(400, 100))
    items["v"][[7, 300], 0] = 1e20, -1e20
    source = "T f(T a, T b) { for (int i = 0; i < 100; i++) a.v[i] += %s; return a; }"
    total = backend.get(sw.reduce(backend.put(items), sw.c_op(source % "b.v[i]")))
    np.testing.assert_allclose(total["v"][1:], items["v"].sum(0)[1:], atol=1e-3)
    skip_emulator(backend)
    with pytest.raises(ValueError, match="not associative"):
        sw.reduce(backend.put(items), sw.c_op(source % "i < 99 ? b.v[i] : b.v[i] * b.v[i]"))


def test_fields_of_tuples_widen_and_those_of_records_do_not():
    def add_both(a, b):
        return a[0] + b[0], a[1] + b[1]

    levels = np.full(5, 100, np.uint8)
    pairs = sw.zip(levels, np.ones(5, int))
    assert sw.reduce(pairs, add_both) == (500, 5)
    assert sw.reduce(pairs, add_both, (300, 0)) == (800, 5)
    assert sw.reduce(sw.take(pairs, [0, 1, 2]), add_both).item() == (300, 3)
    assert sw.reduce(sw.map(lambda x: (x, x > 0), levels), add_both).item() == (500, 5)
    assert sw.scan(sw.zip(x=levels, y=levels), add_both)[1].tolist() == loop(
        int.__add__, [100] * 5, 0
    )
    assert sw.group_by([0] * 5, pairs, add_both)[1][0].tolist() == [500]
    assert sw.reduce(records("u1,i8", levels, 1), add_both).item() == (244, 5)
    assert sw.scan(pairs, lambda a, b: a if a[0] > b[0] else b)[0].dtype == np.uint8
    odd = sw.zip(np.full(3, 2**62 + 1))
    assert sw.reduce(odd, lambda a, b: (np.uint64(a[0]) + np.uint64(b[0]),)) == (3 * 2**62 + 3,)
