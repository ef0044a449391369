"""sort, argsort and sort_by_key, by radix."""

import numpy as np
import pytest
from ml_dtypes import bfloat16

import swath as sw
from orders import DISTRIBUTIONS, assert_same_bits, keys_of, not_emulated, stable_order
from processes import run_python
from samples import Pixel, assert_same, random_bytes, rng

# Around the small buckets and chunks of `small_tiles`; the last has 64-bit places on a GPU.
SMALL_LENGTHS = [0, 1, 2, 25, 64, 201, 359, 360, 361, 720, 3000, 14000]
LONG = 20001


def large_lengths(backend):
    if backend.is_emulated:
        return [4000, 30011]
    return [1000, 4800, 4801, 6720, 6721, 8640, 8641, 70001, 1_500_003, 12_000_000]


def check_sort(backend, keys, **options):
    expected = keys[stable_order(keys, options.get("descending", False))]
    assert_same_bits(backend.get(sw.sort(backend.put(keys), **options)), expected)


@pytest.mark.parametrize("dtype", ["u4", "f8"])
@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_keys_alone(backend, small_tiles, distribution, dtype):
    for count in SMALL_LENGTHS:
        keys = keys_of(distribution, count, dtype)
        assert_same_bits(backend.get(sw.sort(backend.put(keys))), np.sort(keys, kind="stable"))


@pytest.mark.parametrize("dtype", ["i4", "u8"])
@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_ties_keep_their_order(backend, small_tiles, distribution, dtype):
    for count in SMALL_LENGTHS:
        keys = keys_of(distribution, count, dtype)
        assert_same(backend.get(sw.argsort(backend.put(keys))), np.argsort(keys, kind="stable"))


@pytest.mark.parametrize("distribution", ["uniform", "few bits"])
def test_64_bit_places(backend, small_tiles, distribution):
    check_sort(backend, keys_of(distribution, LONG, "u4"))


@pytest.mark.parametrize("dtype", ["u4", "f4", "i8", "f8"])
@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_full_size_tiles(backend, distribution, dtype):
    if dtype != "f4" or distribution not in ("uniform", "normal", "few bits"):
        not_emulated(backend)
    for count in large_lengths(backend)[: None if backend.is_gpu else -1]:
        keys = keys_of(distribution, count, dtype)
        on_device = backend.put(keys)
        order = np.argsort(keys, kind="stable")
        assert_same_bits(backend.get(sw.sort(on_device)), keys[order])
        if not backend.is_emulated:
            assert_same(backend.get(sw.argsort(on_device)), order)


@pytest.mark.parametrize(("dtype", "descending"), [("i1", True), ("u2", False)])
def test_short_keys_are_written_from_their_counts(backend, dtype, descending):
    """A GPU does that for a bucket of fewer values than digits, at the first level or later."""
    count = 30011 if backend.is_emulated else 3_000_001
    least, greatest = np.iinfo(dtype).min, np.iinfo(dtype).max
    ends = [least, least + 1, least + 2, greatest - 1, greatest]
    for keys in [
        *(keys_of(name, count, dtype) for name in ("uniform", "zipf", "all equal", "few bits")),
        rng().choice(ends, count),
        greatest - rng().integers(0, 256, count),
        np.where(np.arange(count) == count // 3, least, rng().integers(100, 120, count)),
    ]:
        x = backend.put(keys.astype(dtype))
        sw.sort(x, descending=descending, out=x)
        assert_same(backend.get(x), np.sort(keys).astype(dtype)[:: -1 if descending else 1])


NUMBERS = ["?", "i1", "u1", "i2", "u2", "i4", "i8", "f2", "f4", "f8", "c8", "c16", ">i4", ">f8"]
OTHERS = ["M8[s]", "m8[ms]", "S1", "S3", "S8", "S21", "U1", "U5", ">U2", "V6"]


def special_keys(dtype, count):
    """Random keys with many ties, among them zeros, NaNs and NaTs of every sort."""
    dtype = np.dtype(dtype)
    if dtype.kind in "SUV":
        unit = np.dtype(f"{dtype.str[0]}u4") if dtype.kind == "U" else np.dtype("u1")
        letters = rng().choice([0, 97, 98, 200], (count, dtype.itemsize // unit.itemsize))
        return letters.astype(unit).view(dtype).ravel()
    if dtype.kind == "b":
        return rng().random(count) < 0.4
    pool = random_bytes(count // 4, dtype)
    if dtype.kind in "fc":
        parts = pool.view(pool.real.dtype)
        parts[:48] = rng().choice([0.0, -0.0, np.nan, -np.nan, np.inf, -np.inf, 1], 48)
    if dtype.kind in "mM":
        pool[:2] = "NaT"
    return pool[(rng(1).random(count) ** 3 * len(pool)).astype(int)]


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("dtype", NUMBERS + OTHERS)
def test_every_type_of_key(backend, small_tiles, dtype, descending):
    if (dtype, descending) not in [("S21", False), ("f4", True)]:
        not_emulated(backend)
    keys = special_keys(dtype, 5000)
    expected = keys[stable_order(keys, descending)]
    result = backend.get(sw.sort(backend.put(keys), descending=descending))
    assert_same_bits(result, expected.astype(result.dtype))
    assert result.dtype == keys.dtype.newbyteorder("=")
    if not descending:
        np.testing.assert_array_equal(result.astype(keys.dtype), np.sort(keys, kind="stable"))


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("half", [np.float16, bfloat16])
def test_every_16_bit_float(backend, half, descending):
    if half is bfloat16 or descending:
        not_emulated(backend)
    keys = rng().permutation(2**16).astype("u2").view(half)
    with np.errstate(invalid="ignore"):
        order = stable_order(keys.astype("f4"), descending)
    x = backend.put(keys)
    assert_same_bits(backend.get(sw.sort(x, descending=descending)), keys[order])
    assert_same(backend.get(sw.argsort(x, descending=descending)), order)


def test_a_key_of_16_bits_is_rounded_in_every_order(backend):
    not_emulated(backend)
    key = sw.c_op("sw_float16 key(float x) { return x; }")
    items = rng().uniform(1, 1.01, 500).astype("f4")
    expected = items[np.argsort(items.astype("f2"), kind="stable")]
    x = backend.put(items)
    assert_same(backend.get(sw.sort(x, key=key)), expected)
    assert_same(backend.get(sw.sort(x, key=key, less=lambda a, b: a < b)), expected)
    assert_same(
        backend.get(sw.merge(*(sw.sort(p, key=key) for p in (x[:99], x[99:])), key=key)), expected
    )
    assert backend.get(sw.argmin(x, key=key)) == items.astype("f2").argmin()
    places = np.searchsorted(expected.astype("f2"), items.astype("f2"))
    assert_same(backend.get(sw.searchsorted(backend.put(expected), x, key=key)), places)


def test_zeros_tie_and_every_nan_is_last(backend):
    not_emulated(backend)
    keys = np.array([0.0, -np.nan, 1, -0.0, np.nan, -np.inf], "f4")
    for copies in (1, 40_000):
        many, indices = np.tile(keys, copies), np.arange(6 * copies)
        in_order, order = backend.get(sw.sort_by_key(backend.put(many), backend.put(indices)))
        assert_same(order, np.argsort(many, kind="stable"))
        assert_same_bits(in_order, many[order])
        assert_same_bits(backend.get(sw.sort(backend.put(many))), many[order])
        assert copies > 1 or order.tolist() == [5, 0, 3, 2, 1, 4]


def test_a_key_leaves_ties_alone_and_an_order_breaks_them(backend, small_tiles):
    not_emulated(backend)
    records = np.array([(1, 9), (0, 5), (1, 2)], [("k", "i4"), ("v", "i4")])
    assert backend.get(sw.sort(backend.put(records), key="k")).tolist() == [(0, 5), (1, 9), (1, 2)]
    many = rng().integers(0, 7, (9000, 3), "i4").view(Pixel.dtype).ravel()
    by_green = many[np.argsort(many["g"], kind="stable")]
    assert_same(backend.get(sw.sort(backend.put(many), key="g")), by_green)
    assert_same(backend.get(sw.sort(backend.put(many), order="g")), np.sort(many, order="g"))
    assert_same(backend.get(sw.sort(backend.put(many))), np.sort(many))
    by_two = many[np.lexsort((many["r"], many["b"]))]
    assert_same(backend.get(sw.sort(backend.put(many), key=["b", "r"])), by_two)


def test_a_key_function_may_capture_and_return_a_tuple(backend, small_tiles):
    keys = random_bytes(4000, "u2")
    for modulus in (10, 999):
        result = sw.sort(backend.put(keys), key=lambda x: (np.uint16(x % modulus), x > 30000))
        assert_same(backend.get(result), keys[np.lexsort((keys > 30000, keys % modulus))])


RECORDS = {
    "3 bytes": [("k", "u1"), ("v", "u1", 2)],
    "7 bytes": [("v", "u1", 3), ("k", "i4")],
    "14 bytes": [("k", "i2"), ("v", "u2", 6)],
    "padded": np.dtype([("v", "u1"), ("k", "f8")], align=True),
    "packed": [("v", "u1"), ("k", ">i4"), ("w", "f8")],
    "24 bytes": [("v", "f8", 2), ("k", "i8")],
    "100 bytes": [("k", "S4"), ("v", "u4", 24)],
    "1 KiB": [("k", "i4"), ("v", "f4", 255)],
}


@pytest.mark.parametrize("name", RECORDS)
def test_records_of_any_size_move_with_their_keys(backend, small_tiles, name):
    if name not in ("7 bytes", "24 bytes"):
        not_emulated(backend)
    records = random_bytes(3000, RECORDS[name])
    records["k"] = records["k"][rng().integers(0, 500, len(records))]
    order = stable_order(records["k"])
    assert_same_bits(backend.get(sw.sort(backend.put(records), key="k")), records[order])
    if backend.is_emulated:
        return
    assert_same_bits(backend.get(sw.sort(backend.put(records))), records[stable_order(records)])
    keys = keys_of("few values", len(records), "u4")
    _, values = backend.get(sw.sort_by_key(backend.put(keys), backend.put(records)))
    assert_same_bits(values, records[np.argsort(keys, kind="stable")])


def test_long_keys_that_differ_late_or_never(backend, small_tiles):
    letters = np.full((6000, 21), ord("a"), "u1")
    letters[:, -1] += rng().integers(0, 3, 6000).astype("u1")
    letters[::7, 9] = rng(1).integers(1, 255, len(letters[::7]))
    keys = letters.view("S21").ravel()
    for count in (300, 6000):
        order = backend.get(sw.argsort(backend.put(keys[:count])))
        assert_same(order, np.argsort(keys[:count], kind="stable"))


@pytest.mark.parametrize("width", [2, 40])
def test_whole_records_compare_in_the_order_of_their_numbers(backend, small_tiles, width):
    not_emulated(backend)
    inner = [("flag", "?"), ("z", ">c8"), ("half", "f2")]
    records = np.zeros(2000, [("rows", inner, width), ("day", "M8[D]")])
    for name, dtype in inner:
        records["rows"][name][:, -2:] = special_keys(dtype, 4000)[:7][rng().choice(7, (2000, 2))]
    records["day"] = special_keys("M8[D]", 2000)
    assert_same(backend.get(sw.argsort(backend.put(records))), stable_order(records))


def test_items_without_bytes(backend):
    not_emulated(backend)
    assert_same(backend.get(sw.argsort(backend.put(np.zeros(5, np.dtype([]))))), np.arange(5))


def test_lazy_and_strided_arguments(backend, small_tiles):
    keys, tags = keys_of("zipf", 9000, "i4"), random_bytes(4500, "u2")
    order = np.argsort(-keys[::2], kind="stable")
    wide, tags_out = backend.put(np.zeros(9000, "i8")), backend.put(np.zeros(4500, "u2"))
    negated = sw.map(lambda x: np.int32(-x), backend.put(keys)[::2])
    sw.sort_by_key(
        negated, sw.reverse(backend.put(tags[::-1])), out=(wide[1::2], sw.reverse(tags_out))
    )
    assert_same(backend.get(wide)[1::2], -keys[::2][order].astype("i8"))
    assert not backend.get(wide)[::2].any()
    assert_same(backend.get(tags_out)[::-1], tags[order])


def test_a_zip_sorts_into_its_columns(backend):
    not_emulated(backend)
    major, minor = keys_of("few values", 20000, "u2"), keys_of("normal", 20000, "f4")
    order = np.lexsort((minor, major))
    columns = backend.get(sw.sort(sw.zip(backend.put(major), backend.put(minor))))
    assert_same(columns[0], major[order])
    assert_same(columns[1], minor[order])


def test_misaligned_arrays_and_views_of_fields(backend, small_tiles):
    not_emulated(backend)
    records = random_bytes(3000, [("tag", "u1"), ("a", "u4"), ("other", "u2"), ("b", "u2")])
    expected = records.copy()
    expected[["a", "b"]] = np.sort(records[["a", "b"]])
    on_device = backend.put(records)
    assert_same(backend.get(sw.sort(on_device["a"])), np.sort(records["a"]))
    sw.sort(on_device[["a", "b"]], out=on_device[["a", "b"]])
    for name in ("a", "b"):
        assert_same(backend.get(on_device)[name], expected[name])
    assert_same(backend.get(on_device)[["tag", "other"]], records[["tag", "other"]])


def test_outputs_may_overlap_inputs(backend):
    count = 30011 if backend.is_emulated else 2_000_000
    shuffled = (np.arange(count) * 7919 % count).astype("f4")
    x = backend.put(shuffled)
    sw.sort(x, out=x)
    assert_same(backend.get(x), np.arange(count, dtype="f4"))
    x = backend.put(shuffled)
    sw.sort(x[:-4], out=x[4:])
    assert_same(backend.get(x)[4:], np.sort(shuffled[:-4]))


def test_large_records_and_values_sort_in_place(backend, small_tiles):
    not_emulated(backend)
    records = random_bytes(2000, RECORDS["24 bytes"])
    order = np.argsort(records["k"], kind="stable")
    x = backend.put(records)
    sw.sort(x, key="k", out=x)
    assert_same_bits(backend.get(x), records[order])
    x = backend.put(records)
    sw.sort_by_key(x["k"], x, out=(x["k"], sw.discard()))
    assert_same(backend.get(x)["k"], records["k"][order])


def test_bad_arguments_name_their_cause_and_write_nothing(backend):
    x, out = backend.put(np.array([3, 1, 2], "u4")), backend.put(np.zeros(4, "u4"))
    pixels, tally = backend.put(np.zeros(3, Pixel.dtype)), backend.put(np.zeros(1, "i4"))

    def counted(item):
        sw.atomic_add(tally, 0, 1)
        return item

    def widened(item):
        return counted(item), item, item, item, item

    for call, error, message in [
        (lambda: sw.sort(x, out=out), ValueError, "sort: argument 'out': expected 3 items, got 4"),
        (lambda: sw.argsort(x, out=out), ValueError, "expected 3 items, got 4"),
        (lambda: sw.sort_by_key(x, out), ValueError, "3 keys, but 4 values"),
        (lambda: sw.sort_by_key(x, x, out=x), TypeError, "a tuple of 2"),
        (lambda: sw.sort(pixels, key="alpha"), ValueError, "alpha"),
        (lambda: sw.sort(pixels, order="g", out=out[:3]), TypeError, "out"),
        (lambda: sw.sort(x, order="g"), ValueError, "names fields"),
        (lambda: sw.sort(x, key=counted), TypeError, "may not update"),
        (lambda: sw.sort(x, key=widened), TypeError, "may not update"),
        (lambda: sw.top_k(x, 1, key=widened), TypeError, "may not update"),
        (lambda: sw.sort(sw.map(widened, x)), TypeError, "'x' has an operator that updates"),
        (lambda: sw.sort(x, less=lambda a, b: a - b), TypeError, "true or false, got int64"),
        (lambda: sw.sort(x, axis=1), np.exceptions.AxisError, "axis 1"),
        (
            lambda: sw.argsort(sw.arange(300), out=backend.put(np.zeros(300, "u1"))),
            TypeError,
            "299",
        ),
    ]:
        with pytest.raises(error, match=message):
            call()
    assert not backend.get(out).any() and not backend.get(tally).any()


def test_no_read_passes_the_end_of_an_array(gpu):
    """Such a read would harm nothing within 16 bytes, but compute-sanitizer refuses it."""
    script = """
        sw.set_option("small_tiles", 1)
        for count in (1, 5, 2003):
            keys = np.arange(count, dtype="i4")[::-1].copy()
            pair = sw.sort_by_key(*(sw.asarray(keys.astype(t), device="cuda") for t in "iH"))
            print(all(np.array_equal(column.get(), keys[::-1]) for column in pair))
    """
    assert run_python(script, SWATH_EMULATOR_EXACT=1) == ["True"] * 3
