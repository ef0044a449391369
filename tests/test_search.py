"""searchsorted, beside NumPy's and Python's bisect."""

import bisect

import numpy as np
import pytest

import swath as sw
from outputs import Guarded, host, skip_emulator
from samples import Pixel, assert_same, edge_lengths, random_bytes, rng
from sizes import RECORDS

# With small tiles, these many needles take warps, threads and a tree on a GPU.
NEEDLE_COUNTS = [20, 100, 1500]


def check(backend, items, needles, side="left"):
    places = sw.searchsorted(backend.put(items), backend.put(needles), side)
    assert_same(host(places), np.searchsorted(items, needles, side))


def few_values(count, dtype, seed):
    """Many ties, and for floats all the odd values."""
    dtype = np.dtype(dtype)
    if dtype.names:
        records = np.zeros(count, dtype)
        for index, name in enumerate(dtype.names):
            records[name] = few_values(count, dtype[name], 10 * seed + index)
        return records
    if dtype.kind in "SU":
        return rng(seed).choice(["", "a", "a\0b", "ab", "b", "~~", "A"], count).astype(dtype)
    if dtype.kind in "Mm":
        return rng(seed).choice([-(2**63), -(2**63) + 1, -1, 0, 2**63 - 1], count).view(dtype)
    if dtype.kind == "c":
        return few_values(2 * count, f"f{dtype.itemsize // 2}", seed).view(dtype)
    if dtype.kind == "f":
        odd = [np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0, 1.5, -1.5, 2.0**-20]
        return rng(seed).choice(odd, count).astype(dtype)
    return rng(seed).choice([False, True] if dtype.kind == "b" else random_bytes(9, dtype), count)


@pytest.mark.parametrize("side", ["left", "right"])
def test_every_length(backend, small_tiles, side):
    for count in [0, *edge_lengths(256, 4200), 65537]:
        items = np.sort(rng(count).integers(0, 2 * count + 1, count, "i4"))
        for needle_count in [0, *NEEDLE_COUNTS]:
            needles = rng(1).integers(-1, 2 * count + 2, needle_count, "i4")
            needles[:2] = np.array([-1, 2 * count + 1])[:needle_count]
            check(backend, items, needles, side)
            check(backend, items, np.sort(needles), side)


def check_lines(backend, lines, count, needle_count, side="left"):
    items = np.sort(rng(count).integers(0, count + 1, (*lines, count), "i4"))
    needles = rng(1).integers(-1, count + 2, (*lines, needle_count), "i4")
    needles[..., :1, :] = np.sort(needles[..., :1, :])
    expected = np.empty(needles.shape, "i8")
    for line in np.ndindex(lines):
        expected[line] = np.searchsorted(items[line], needles[line], side)
    assert_same(host(sw.searchsorted(backend.put(items), backend.put(needles), side)), expected)


def test_line_by_line(backend, small_tiles):
    """On a GPU these many needles take threads, a heap, several heaps a line, and trees."""
    for count in (0, 1, 2, 31, 64, 65, 1000):
        for needle_count in (0, 1, 100, 256, 1500, 2100):
            check_lines(backend, (3,), count, needle_count)
    for lines in [(1,), (0,), (2, 1, 5), (300,)]:
        check_lines(backend, lines, 9, 7)


@pytest.mark.parametrize("side", ["left", "right"])
def test_lines_in_full_size_tiles(real_gpu, side):
    for shape in [(5000, 3, 200), (900, 4096, 4096), (40, 4097, 300), (7, 300_000, 70_001)]:
        check_lines(real_gpu, shape[:1], *shape[1:], side)
    check_lines(real_gpu, (3,), 2**18 + 1, 2**20 + 3, side)


@pytest.mark.parametrize("dtype", ["f2", "f8", "u1,>f8,c8"])
def test_lines_of_other_types_and_layouts(backend, dtype):
    if not backend.is_gpu and dtype != "f8":
        pytest.skip("one type stands for all on the CPU")
    skip_emulator(backend)
    items = np.sort(few_values(4 * 90, dtype, 0).reshape(4, 90))
    needles = few_values(4 * 700, dtype, 1).reshape(700, 4).T
    places = sw.searchsorted(backend.put(items), backend.put(needles), "right")
    assert_same(
        host(places), [np.searchsorted(*line, "right") for line in zip(items, needles, strict=True)]
    )


def test_many_needles_in_a_short_line(backend):
    for count in 0, 1, 2, 300, 4096:
        items = np.sort(rng().integers(0, 500, count, "i4"))
        check(backend, items, rng(1).integers(-1, 501, 2500, "i4"))


def test_full_size_tiles(backend):
    skip_emulator(backend)
    for count in (2, 5000, 2**14, 2**14 + 1, 2**22 + 1):
        items = np.sort(rng().integers(0, count, count, "i4"))
        needles = rng(1).integers(-1, count + 1, 2**20 + 3, "i4")
        for some in (needles[:3000], needles[:50000], needles, np.sort(needles)):
            check(backend, items, some)


@pytest.mark.parametrize(
    "dtype",
    [
        *["?", "i1", "u2", "i8", "u8", "f2", "f4", ">f8", "c8", "c16", "f4,i2", "u1,>f8,c8"],
        *["S3", "U3", ">U9", "V5", "M8[s]", "m8[D]", "S2,M8[D]"],
    ],
)
def test_numpys_order(backend, small_tiles, dtype):
    if dtype not in ("i1", "i8", "f4,i2", "U3"):
        skip_emulator(backend)
    items = np.sort(few_values(3000, dtype, 1))
    for count in NEEDLE_COUNTS:
        for side in ("left",) if backend.is_emulated else ("left", "right"):
            check(backend, items, few_values(count, dtype, 2), side)


@pytest.mark.parametrize("dtypes", [("u1", "i8"), ("i4", "f4"), ("f4", "f8"), ("f8", "i2")])
def test_needles_of_another_type_are_not_narrowed(backend, dtypes):
    skip_emulator(backend)
    items = np.sort((rng().random(500) * 255).astype(dtypes[0]))
    needles = np.concatenate([items + 1e-9, items - 1e-9, [-1, 256, 300]]).astype(dtypes[1])
    check(backend, items, needles)


def test_needles_from_python(backend):
    items = backend.put(np.array([1, 3, 3, 2**63, 2**63 + 1], "u8"))
    assert_same(backend.get(sw.searchsorted(items, 3, "right")), np.int64(3))
    assert host(sw.searchsorted(items, 2.5)) == 1
    assert host(sw.searchsorted(items, np.uint8(4))) == 3
    assert host(sw.searchsorted(items, -1)) == 0
    assert host(sw.searchsorted(items, [2**63 + 1, 0])).tolist() == [4, 0]
    assert host(sw.searchsorted(items, [[1, 2], [3, 4]])).tolist() == [[0, 1], [1, 3]]
    assert host(sw.searchsorted(items, [])).shape == (0,)
    pixels = np.array([(1, 2, 3), (1, 5, 0), (2, 0, 0)], Pixel.dtype)
    for needles, places in [
        (Pixel(1, 5, 0), 1),
        (pixels[2], 2),
        ((1, 2.5, 0), 1),
        ([(0, 0, 0), (2, 0, 1)], [0, 3]),
        ([Pixel(1, 9, 9)], [2]),
    ]:
        assert host(sw.searchsorted(backend.put(pixels), needles)).tolist() == places


def test_strings_and_times_of_other_lengths_and_units(backend):
    skip_emulator(backend)
    words = np.array(["ab", "b", "é"])
    for needles in ("abc", ["a", "b", "ba", "éa"]):
        assert_same(
            host(sw.searchsorted(backend.put(words), needles)), np.searchsorted(words, needles)
        )
    assert host(sw.searchsorted(backend.put(np.array([b"a", b"\xff"])), b"b")) == 1
    days = np.array(["2020-01-01", "2020-01-02", "NaT"], "M8[D]")
    check(backend, days, np.array(["2020-01-01T00", "2020-01-01T01", "2030", "NaT"], "M8[h]"))
    assert host(sw.searchsorted(backend.put(days), np.datetime64("2020-02"))) == 2


def brightness(p):
    return p["r"] + p["g"] + p["b"]


@pytest.mark.parametrize(
    ("options", "reference"),
    [
        ({"key": "g"}, lambda p: p[1]),
        ({"key": ["b", "r"]}, lambda p: (p[2], p[0])),
        ({"order": "g"}, lambda p: (p[1], p[0], p[2])),
        ({"key": brightness, "descending": True}, lambda p: -sum(p)),
        ({"less": lambda p, q: p.r - p.b > q.r - q.b}, lambda p: p[2] - p[0]),
        (
            {"key": "r", "less": lambda a, b: a % 4 < b % 4, "descending": True},
            lambda p: -(p[0] % 4),
        ),
        ({"less": sw.c_op("bool less(P p, P q) { return p.b < q.b; }")}, lambda p: p[2]),
    ],
)
def test_keys_and_comparisons(backend, small_tiles, options, reference):
    if len(options) < 3:
        skip_emulator(backend)
    items, needles = rng().integers(0, 9, (2, 3 * 700), "i4").view(Pixel.dtype).tolist()
    items.sort(key=reference)
    for count in (20, 100, 700):
        arrays = [backend.put(np.array(x, Pixel.dtype)) for x in (items, needles[:count])]
        expected = [
            bisect.bisect_right(items, reference(n), key=reference) for n in needles[:count]
        ]
        assert host(sw.searchsorted(*arrays, "right", **options)).tolist() == expected


def test_needles_that_are_keys(backend):
    pixels = backend.put(np.array([(9, 1, 0), (5, 3, 0), (0, 3, 1), (7, 8, 1)], Pixel.dtype))
    needles = backend.put(np.array([0.5, 3, 3.5]))
    assert host(sw.searchsorted(pixels, needles, key="g")).tolist() == [0, 1, 3]
    skip_emulator(backend)
    assert host(sw.searchsorted(pixels, 3, "right", key="g")) == 3
    assert host(sw.searchsorted(pixels, needles, key="g", less=np.less)).tolist() == [0, 1, 3]
    assert host(sw.searchsorted(pixels, [(1, 3), (1, 4)], key=["b", "g"])).tolist() == [2, 3]
    assert host(sw.searchsorted(pixels, (0, 8, 0), key="g")) == 3
    assert (
        host(sw.searchsorted(backend.put(np.array([(1,), (5,)], [("a", "i4")])), 2, key="a")) == 1
    )
    columns = sw.zip(backend.put(np.array([0, 1])), backend.put(np.array([9, 9])))
    assert host(sw.searchsorted(pixels, columns, key=["b", "g"])).tolist() == [2, 4]


def test_a_key_applies_to_needles_that_are_numbers_and_is_read_anew(backend):
    skip_emulator(backend)
    items = backend.put(np.array([0, 1, 2], "i2"))
    for table, places in [([10, 20, 30, 25], [2, 0]), ([1, 2, 3, 9], [3, 0])]:
        weights = backend.put(np.array(table))
        found = sw.searchsorted(items, backend.put(np.array([3, 0])), key=lambda i, w=weights: w[i])
        assert host(found).tolist() == places


@pytest.mark.parametrize(
    "items",
    [
        np.array([np.inf, 1, 0.0, -np.inf, np.nan]),
        np.array(["2021", "1900", "NaT"], "M8[Y]"),
        np.array([(2, 0), (1, 5), (1, 4), (3, np.nan), (0, np.nan), (np.nan, 9), (np.nan, 0)]).view(
            "c16"
        )[:, 0],
        np.array([(2, np.nan), (1, 3), (1, np.nan), (np.nan, 0)], "f4,f2"),
    ],
)
def test_nan_is_last_when_descending_too(backend, items):
    skip_emulator(backend)
    both, places = backend.put(items), np.arange(len(items))
    assert_same(host(sw.searchsorted(both, both, descending=True)), places)
    assert_same(host(sw.searchsorted(both, both, "right", descending=True)), places + 1)


@pytest.mark.parametrize("name", ["packed", "64 bytes", "4 KiB"])
def test_large_records(backend, small_tiles, name):
    skip_emulator(backend)
    items = np.zeros(300, RECORDS[name])
    items["tag"] = np.arange(300) // 2
    (items["inner"] if name == "packed" else items)["v"][1::2, -1] = 1
    for count in (20, 300):
        order = rng().permutation(300)[:count]
        arrays = backend.put(items), backend.put(items[order])
        assert_same(host(sw.searchsorted(*arrays)), order)
        assert_same(host(sw.searchsorted(*arrays, key="tag")), order // 2 * 2)


def test_views_and_lazy_sequences(backend, small_tiles):
    skip_emulator(backend)
    x = rng().integers(0, 5000, 3000)
    order, needles = np.argsort(x), rng(1).integers(0, 5000, (40, 30)).T[::-1]
    expected = np.searchsorted(x, needles, sorter=order)
    for items in (backend.put(x[order[::-1]][::-1]), sw.take(backend.put(x), backend.put(order))):
        assert_same(host(sw.searchsorted(items, backend.put(needles))), expected)


def test_places_past_32_bits(backend, small_tiles):
    needles = np.array([-1, 0, 3 * 2**32 + 1, 3 * 2**40 - 3, 3 * 2**40])
    places = sw.searchsorted(sw.arange(0, 3 * 2**40, 3), backend.put(needles))
    assert host(places).tolist() == [0, 0, 2**32 + 1, 2**40 - 1, 2**40]


def test_items_and_needles_past_32_bits(real_gpu):
    count = 2**32 + 1000
    places = sw.empty(count, np.uint8, device="cuda")
    out = sw.map_output(lambda place: np.uint8(place % 251), places)
    for items in (sw.arange(count), sw.arange(2**50)):
        sw.searchsorted(items, sw.reverse(sw.arange(count)), "right", out=out)
        right = sw.count(sw.zip(places, sw.arange(count)), lambda p: p[0] == (count - p[1]) % 251)
        assert host(right) == count
        sw.transform(lambda p: p + 1, places, out=places)


def test_items_out_of_order_give_places_in_range(backend, small_tiles):
    for count in (2, 17, 257, 3000):
        items = backend.put(random_bytes(count, "i4"))
        for needle_count in NEEDLE_COUNTS:
            needles = random_bytes(needle_count, "i4", 1)
            for some in (needles, np.sort(needles)):
                places = host(sw.searchsorted(items, backend.put(some)))
                assert 0 <= places.min() <= places.max() <= count


def test_outputs(backend, small_tiles):
    items = np.arange(0, 3000, 3)
    for count in NEEDLE_COUNTS:
        needles = rng().integers(0, 3000, count)
        in_place = backend.put(needles)
        assert sw.searchsorted(backend.put(items), in_place, out=in_place) is in_place
        assert_same(host(in_place), np.searchsorted(items, needles))
    both = backend.put(items)
    sw.searchsorted(both, backend.put(items[::-1].copy()), out=both)
    assert_same(host(both), np.arange(1000)[::-1])
    skip_emulator(backend)
    out = Guarded(backend, len(needles), "u2", step=-2)
    sw.searchsorted(backend.put(items), backend.put(needles), out=out.array)
    out.assert_filled_from(np.searchsorted(items, needles))


def test_refusals(backend):
    numbers, pixels = backend.put(np.arange(300)), backend.put(np.zeros(3, Pixel.dtype))
    grid = backend.put(np.arange(300).reshape(3, 100))
    for error, message, arguments, options in [
        (ValueError, "'side'", (numbers, 1, "middle"), {}),
        (TypeError, "'needles' does not compare", (pixels, numbers), {}),
        (TypeError, "'needles' does not compare", (numbers, pixels), {}),
        (TypeError, "fields", (pixels, (1, 2)), {}),
        (ValueError, "'q' is not among", (pixels, pixels), {"key": "q"}),
        (ValueError, "twice", (pixels, pixels), {"order": ["r", "r"]}),
        (ValueError, "names fields", (numbers, 1), {"key": "r"}),
        (TypeError, "not both", (pixels, pixels), {"key": "r", "order": "g"}),
        (TypeError, "true or false", (numbers, 1), {"less": sw.minimum}),
        (TypeError, "true or false", (numbers, 1), {"less": lambda a, b: a / b}),
        (ValueError, "shape", (numbers, [1, 2]), {"out": backend.put(np.zeros(3, "i8"))}),
        (ValueError, r"\(3, 100\).*\(\).*reshape", (grid, 1), {}),
        (ValueError, "all their axes but the last", (grid, [[1], [2]]), {}),
        (TypeError, "hold 300", (numbers, [1]), {"out": backend.put(np.zeros(1, "u1"))}),
    ]:
        with pytest.raises(error, match=message):
            sw.searchsorted(*arguments, **options)


def test_a_graph_replays_with_new_items(real_gpu):
    cupy = pytest.importorskip("cupy")
    needles = rng().random(2**20)
    items, sought, out = cupy.zeros(10**6), cupy.asarray(needles), cupy.zeros(2**20, "i8")
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        sw.searchsorted(items, sought, out=out)
        graph = stream.end_capture()
        for seed in (1, 2):
            values = np.sort(rng(seed).random(10**6))
            items.set(values)
            graph.launch(stream)
            assert_same(out.get(), np.searchsorted(values, needles))


@pytest.mark.parametrize(("items", "needles"), [("u8", "i8"), ("i8", "u8")])
def test_needles_of_the_other_sign_are_exact(backend, items, needles):
    values = [0, *range(2**62, 2**62 + 50), 2**64 - 1 if items == "u8" else 2**63 - 1]
    sought = [0, 2**62 + 7, 2**63 - 1, -1 if needles == "i8" else 2**63] * 100
    found = sw.searchsorted(
        *map(backend.put, (np.array(values, items), np.array(sought, needles))), "right"
    )
    assert backend.get(found).tolist() == [sum(v <= n for v in values) for n in sought]


def test_fields_of_the_other_sign_are_exact():
    items = np.zeros(50, [("name", "S2"), ("ids", "u8", 2)])
    items["ids"][:, 1] = 2**62 + np.arange(50)
    needles = np.array([(b"", [0, 2**62 + 7]), (b"", [-1, 0])], [("name", "S1"), ("ids", "i8", 2)])
    assert sw.searchsorted(items, needles).tolist() == [7, 0]
    assert sw.searchsorted(items["ids"][:, 1], np.int64(2**62 + 7)) == 7
    assert sw.searchsorted(items, np.int64([2**62 + 7]), key=lambda r: r.ids[1]).tolist() == [7]


def test_mixed_signs_are_refused_where_one_type_must_hold_both():
    unsigned, signed = np.uint64([1, 2]), np.int8([1])
    with pytest.raises(TypeError, match=r"'needles'.*mix uint64 with signed"):
        sw.searchsorted(unsigned, signed, less=lambda a, b: a < b)
    with pytest.raises(TypeError, match=r"'b'.*mix uint64 with signed"):
        sw.merge(unsigned, signed)
