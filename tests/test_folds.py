"""reduce and scan: order, init, options, and lengths around every edge."""

import operator

import numpy as np
import pytest

import swath as sw
from outputs import skip_emulator
from samples import (
    Affine,
    Pixel,
    assert_same,
    compose,
    edge_lengths,
    greener,
    random_affine,
    random_bytes,
    rng,
    scan_affine,
)

AFFINE_TILE = 128


def test_the_greenest_pixel(backend):
    rgb = np.array(
        [
            *[(21, 73, 65), (216, 238, 89), (154, 113, 147), (167, 229, 60), (53, 23, 222)],
            *[(92, 162, 231), (255, 87, 126), (64, 254, 241), (207, 50, 79), (41, 166, 206)],
        ],
        np.int32,
    )
    greenest = sw.reduce(backend.put(rgb.view(Pixel.dtype)), greener, Pixel(0, 0, 0))
    assert backend.get(greenest).item() == (64, 254, 241)


def test_operands_keep_their_order(backend):
    maps = backend.put(np.array([(2, 1), (3, 0), (1, 5)], Affine.dtype))
    assert backend.get(sw.scan(maps, compose)).tolist() == [(2, 1), (6, 3), (6, 8)]
    assert backend.get(sw.scan(maps, compose, reverse=True))[0].item() == (6, 31)
    many = np.zeros(100003, Affine.dtype)
    many["scale"], many["shift"] = 3, np.arange(100003)
    total = sw.reduce(backend.put(many), compose, (1, 0))
    assert backend.get(total).item() == (2464865691, 3837391893)


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize("init", [None, "host", "device"])
def test_reduce_at_every_edge(backend, init):
    for length in edge_lengths(AFFINE_TILE, 20000):
        maps = random_affine(length + 1, length)
        start = {None: None, "host": maps[0], "device": backend.put(maps[:1])}[init]
        total = sw.reduce(backend.put(maps[1:] if init else maps), compose, start)
        assert backend.get(total) == scan_affine(maps)[-1], length


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize(
    ("init", "exclusive", "reverse"),
    [(None, False, False), (None, False, True), ("host", False, False), ("device", True, True)],
)
def test_scan_at_every_edge(backend, init, exclusive, reverse):
    flip = slice(None, None, -1 if reverse else 1)
    for length in edge_lengths(AFFINE_TILE, 20000):
        maps = random_affine(length + bool(init), length)
        start = {None: None, "host": maps[0], "device": backend.put(maps[:1])}[init]
        items = backend.put(maps[bool(init) :][flip].copy())
        expected = scan_affine(maps)[:-1] if exclusive else scan_affine(maps)[bool(init) :]
        result = sw.scan(items, compose, start, exclusive=exclusive, reverse=reverse)
        assert_same(backend.get(result), expected[flip])


@pytest.mark.parametrize("init", [False, True])
def test_short_reduces_keep_their_order(backend, init):
    """On a GPU their length picks the kernel's path, the blocks and each thread's share."""
    maps = random_affine(30_000 if backend.is_emulated else 800_000)
    expected, items = scan_affine(maps), backend.put(maps)
    for length in {*range(2, 9), *np.geomspace(9, len(maps), 80).astype(int).tolist()}:
        total = sw.reduce(sw.asarray(items)[init:length], compose, maps[0] if init else None)
        assert backend.get(total) == expected[length - 1], length


def test_folds_at_the_edges_of_full_size_tiles(backend):
    """Tiles are whole warps of an odd number of runs, so some of these lengths are their edges."""
    maps = random_affine(1 << (18 if backend.is_emulated else 24))
    expected, items = scan_affine(maps), backend.put(maps)
    edges = [tile * count for tile in (512 * 13, 768 * 11) for count in (1, 132, 385, 1024)]
    for length in [len(maps), *(n + d for n in edges for d in (-1, 0, 1) if n < len(maps))]:
        part = items if length == len(maps) else backend.put(maps[:length])
        assert backend.get(sw.reduce(part, compose)) == expected[length - 1], length
        assert backend.get(sw.scan(part, compose)).tobytes() == expected[:length].tobytes(), length


@pytest.mark.parametrize("key", ["i4", "u1"])
def test_records_of_many_narrow_numbers(backend, key):
    """A GPU keeps them in words, if the key's alignment allows it."""
    if key == "u1":
        skip_emulator(backend)
    dtype = np.dtype([("key", key), ("name", "S43"), ("next", key), ("v", "u1", 21)], align=True)
    records = random_bytes(3000, dtype, 0)
    items, later = backend.put(records), lambda a, b: b if b.key > a.key else a
    best = [
        records[start : start + 100][records["key"][start : start + 100].argmax()]
        for start in range(0, 3000, 100)
    ]
    result = sw.segmented_reduce(items, backend.put(np.arange(0, 3001, 100)), later)
    assert (backend.get(result) == np.array(best, dtype)).all()
    rebuild = sw.c_op("T f(T x) { T y = {x.key, x.name, 7, {x.v[20], 9}}; return y; }")
    rebuilt = backend.get(sw.transform(rebuild, items))
    records["next"], records["v"][:, 0], records["v"][:, 1], records["v"][:, 2:] = (
        7,
        records["v"][:, 20].copy(),
        9,
        0,
    )
    assert (rebuilt == records).all()


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize("size", [1, 2, 3, 5, 12, 17, 32, 64, 100, 128, 255, 257, 1000, 4096])
def test_records_of_any_size(backend, size):
    word = "u4" if size % 4 == 0 else "u1"
    dtype = np.dtype([("v", word, (size // np.dtype(word).itemsize,))])
    reverse = sw.c_op(
        "T flip(T x) { T y; int n = sizeof x.v / sizeof *x.v;"
        " for (int i = 0; i < n; i++) y.v[i] = x.v[n - 1 - i]; return y; }"
    )
    tile = 64 * {1: 16, 2: 8, 3: 16, 5: 8, 12: 4, 17: 4}.get(size, 3)
    for length in edge_lengths(tile, 6000 if size < 256 else 300):
        records = random_bytes(length, dtype, length)
        items = backend.put(records)
        expected = np.bitwise_xor.accumulate(records["v"])
        assert_same(backend.get(sw.scan(items, sw.bitwise_xor))["v"], expected)
        assert_same(backend.get(sw.reduce(items, sw.bitwise_xor))["v"], expected[-1])
        assert_same(backend.get(sw.transform(reverse, items))["v"], records["v"][:, ::-1])


def test_a_4_kib_record_as_init_of_a_python_operator(backend):
    dtype = np.dtype([("k", "i4"), ("v", "f4", (1023,))])
    records = np.zeros(200, dtype)
    records["k"] = rng().permutation(200)
    records["v"] = records["k"][:, None]
    best = sw.scan(backend.put(records[1:]), lambda a, b: a if a.k > b.k else b, records[0])
    expected = np.maximum.accumulate(records["k"])[1:]
    assert_same(backend.get(best), records[np.argsort(records["k"])[expected]])


@pytest.mark.usefixtures("small_tiles")
def test_a_scan_in_place(backend):
    maps = random_affine(9000)
    items = backend.put(maps)
    assert sw.scan(items, compose, out=items) is items
    assert_same(backend.get(items), scan_affine(maps))


def test_no_items(backend):
    nothing = backend.put(np.zeros(0, np.int64))
    out = backend.put(np.array([99]))
    sw.reduce(nothing, sw.add, 7, out=out)
    assert backend.get(out).tolist() == [7]
    assert backend.get(sw.reduce(nothing, sw.add)) == 0
    assert backend.get(sw.reduce(nothing, sw.multiply)) == 1
    assert_same(backend.get(sw.scan(nothing, sw.add)), np.zeros(0, np.int64))
    with pytest.raises(ValueError, match="no items needs 'init'"):
        sw.reduce(nothing, sw.maximum)


def test_an_exclusive_scan_without_init(backend):
    items = backend.put(np.array([2, 3, 4]))
    assert backend.get(sw.scan(items, sw.multiply, exclusive=True)).tolist() == [1, 2, 6]
    with pytest.raises(ValueError, match="exclusive scan needs 'init'"):
        sw.scan(items, sw.maximum, exclusive=True)


@pytest.mark.usefixtures("small_tiles")
def test_operators_see_no_filler(backend):
    """A stray index would raise, and the fill makes stale memory a stray index."""
    weights = backend.put(np.arange(1001)[::-1])
    indices = backend.put(np.arange(1001) + 5000)

    def lighter(i, j):
        return i if weights[i - 5000] < weights[j - 5000] else j

    sw.reduce(backend.put(np.full(20000, -1)), sw.minimum)
    assert backend.get(sw.reduce(indices, lighter)) == 6000
    assert_same(backend.get(sw.scan(indices, lighter)), np.arange(1001) + 5000)


def test_no_identity_leaks_and_nan_propagates(backend):
    infinities = backend.put(np.array([np.inf, np.inf], np.float32))
    assert backend.get(sw.reduce(infinities, sw.minimum)) == np.inf
    assert backend.get(sw.argmin(infinities)) == 0
    for place in (0, 1, 2, 777, 9999):
        values = np.arange(10000, dtype=np.float32)
        values[place] = np.nan
        assert np.isnan(backend.get(sw.reduce(backend.put(values), sw.maximum)))
        assert np.isnan(backend.get(sw.reduce(backend.put(values), sw.minimum)))


@pytest.mark.parametrize("is_short", [False, True])
def test_floats_repeat_bit_for_bit(backend, option, is_short):
    values = rng().standard_normal(1 << (17 if backend.is_emulated else 22) - 3 * is_short, "f4")
    wide = np.zeros((len(values), 3), "f4")
    wide[:, 1] = values
    layouts = [
        values,
        np.concatenate([values[:1], values])[1:],
        wide[:, 1],
        values[::-1].copy()[::-1],
    ]
    layouts = [backend.put(layout) for layout in layouts]
    seen = set()
    for turn in range(4 if backend.is_emulated else 100):
        option("threads", 1 + turn % 5)
        items = layouts[turn % len(layouts)]
        seen.add((*(backend.get(fold(items, sw.add)).tobytes() for fold in (sw.reduce, sw.scan)),))
    assert len(seen) == 1


@pytest.mark.parametrize("op", [sw.add, lambda a, b: a + b], ids=["builtin", "python"])
def test_long_float_sums_stay_accurate(backend, op):
    count = 1 << (21 if backend.is_emulated else 25)
    tenths = backend.put(np.full(count, 0.1, np.float32))
    exact = pytest.approx(count * float(np.float32(0.1)), rel=1e-4)
    assert backend.get(sw.reduce(tenths, op)) == exact
    assert backend.get(sw.scan(tenths, op))[-1] == exact


BUILTINS = "add multiply minimum maximum bitwise_and bitwise_or bitwise_xor logical_and logical_or"


@pytest.mark.parametrize("name", BUILTINS.split())
def test_builtins_match_numpy_in_every_field(backend, name):
    kinds = "? i1 i2 i4 i8 u1 u2 u4 u8" + ("" if "bitwise" in name else " f2 f4 f8 c8 c16")
    records = np.zeros(40, [(kind, kind) for kind in kinds.split()])
    for kind in records.dtype.names:
        values = rng(1).choice([1, 1, 1, 2, -1], 40) * (np.arange(40) != 30)
        records[kind] = values * 1j ** np.arange(40) if "c" in kind else values
    result = backend.get(sw.scan(backend.put(records), getattr(sw, name)))
    for kind in records.dtype.names:
        assert_same(result[kind], getattr(np, name).accumulate(records[kind]))


@pytest.mark.parametrize("op", [np.add, operator.add, np.maximum, max, operator.xor])
def test_other_spellings_of_builtins(op):
    values = rng().integers(0, 1000, 50)
    expected = values[0]
    for value in values[1:]:
        expected = op(expected, value)
    assert sw.reduce(values, op) == expected


def test_more_than_2_to_the_32_items(backend):
    if backend.is_emulated:
        pytest.skip("the emulator crosses launches with small tiles instead")
    rows = 2**16 + 1
    steps = backend.put(np.broadcast_to(np.arange(2**16, dtype=np.uint16), (rows, 2**16)))
    assert backend.get(sw.reduce(steps, sw.add)) == rows * (2**16 - 1) * 2**15


@pytest.mark.parametrize("seed", range(24))
def test_random_records_on_the_cpu(seed):
    """The C compiler's vectoriser sees each shape of record anew."""
    random = rng(seed)
    kinds = random.choice(["i1", "u2", "i4", "i8", "f4", "f8"], 1 + seed % 2 * 2)
    fields = [(f"a{i}", random.choice(kinds)) for i in range(random.integers(1, 13))]
    dtype = np.dtype(
        [(f"a{i}", "i8") for i in range(9)] if seed == 0 else fields, align=seed % 3 > 0
    )
    op, ufunc = [(sw.add, np.add), (sw.maximum, np.maximum)][seed % 4 == 3]
    for length in (5, 77, 20000):
        records = np.zeros(length, dtype)
        for name in dtype.names:
            records[name] = random.integers(0, 100, length)
        total, running = sw.reduce(records, op), sw.scan(records, op)
        pairs = sw.transform(op, records, records[::-1])
        for name in dtype.names:
            assert total[name] == ufunc.reduce(records[name])
            assert_same(running[name], ufunc.accumulate(records[name]))
            assert_same(pairs[name], ufunc(records[name], records[name][::-1]))
