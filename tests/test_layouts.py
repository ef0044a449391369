"""Memory as users hold it: padded, packed, swapped, strided, misaligned and overlapping."""

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import swath as sw
from samples import assert_same, random_bytes, rng

PADDED = np.dtype({"names": ["a", "b"], "formats": ["i4", "f4"], "offsets": [0, 8], "itemsize": 16})
PACKED = np.dtype([("t", "u1"), ("p", [("v", "f8", (2,))])])
SAME = sw.c_op("T same(T x) { return x; }")


def test_padding_does_not_affect_a_result(backend):
    records = np.full(48, 0xFF, np.uint8).view(PADDED)
    records["a"], records["b"] = [1, 2, 3], [0.5, 1.5, 2.5]
    assert backend.get(sw.reduce(backend.put(records), sw.add)).item() == (6, 4.5)


def test_packed_nested_records(backend):
    records = np.array([(1, ([1, 2],)), (2, ([3, 4],))], PACKED)
    total = backend.get(sw.reduce(backend.put(records), sw.add))
    assert (total["t"], total["p"]["v"].tolist()) == (3, [4, 6])


@pytest.mark.usefixtures("small_tiles")
def test_swapped_fields_out_of_order(backend):
    names, formats = ["a", "b", "c", "d"], [">i4", ">f8", (">u2", (3,)), ">c8"]
    dtype = np.dtype({"names": names, "formats": formats, "offsets": [23, 15, 1, 7]})
    records = np.zeros(700, dtype)
    for name in names:
        records[name] = rng(1).integers(0, 1000, records[name].shape).cumsum(0) % 5000
    records["d"] *= 1 + 2j
    result = backend.get(sw.scan(backend.put(records), sw.maximum))
    assert result.dtype == dtype
    for name in names:
        np.testing.assert_array_equal(result[name], np.maximum.accumulate(records[name]))


def test_strided_views(backend):
    x = np.arange(10)
    assert backend.get(sw.scan(backend.put(x[1::3]), sw.add)).tolist() == [1, 5, 12]
    assert backend.get(sw.scan(backend.put(x[::-4]), sw.add)).tolist() == [9, 14, 15]
    packed = np.array([(1, 10), (2, 20)], "i4,i8")
    assert backend.get(sw.reduce(backend.put(packed["f1"]), sw.add)) == 30


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize("reverse", [False, True])
def test_every_alignment_of_input_and_output(backend, reverse):
    flip = slice(None, None, -1 if reverse else 1)
    sw.scan(backend.put(np.ones(2, "u1")), sw.add, dtype="u1", reverse=reverse)
    compiles = sw.cache_info().compiles + sw.cache_info().disk_hits
    for start in range(16):
        for length in (1, 7, 17, 1024, 2100 + start):
            items = random_bytes(start + length, "u1", length)[start:]
            padded = np.full(length + 48, 0xEE, "u1")
            place = slice(16 + start * 7 % 16, 16 + start * 7 % 16 + length)
            whole, out = backend.put_views(padded, padded[place])
            sw.scan(backend.put(items), sw.add, dtype="u1", reverse=reverse, out=out)
            padded[place] = items[flip].cumsum(dtype="u1")[flip]
            assert_same(backend.get(whole), padded)
    assert sw.cache_info().compiles + sw.cache_info().disk_hits == compiles


@st.composite
def views(draw, shape):
    """A function that cuts a view of `shape` from a flat array."""
    order = draw(st.permutations(range(len(shape))))
    steps = [draw(st.sampled_from([1, 1, -1, 2])) for _ in shape]
    outer = [shape[axis] * abs(steps[axis]) for axis in order]
    cuts = tuple(slice(None, None, step) for step in steps)
    return lambda flat: flat[: np.prod(outer)].reshape(outer).transpose(np.argsort(order))[cuts]


@pytest.mark.usefixtures("small_tiles")
@settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(data=st.data(), shape=st.tuples(st.integers(1, 9), st.integers(1, 9), st.integers(2, 9)))
def test_random_views_in_and_out(backend, data, shape):
    items = data.draw(views(shape))(random_bytes(6000, "i4"))
    cut = data.draw(views(shape))
    padded = np.zeros(6000, "i4")
    whole, out = backend.put_views(padded, cut(padded))
    sw.scan(backend.put(items), sw.add, out=out)
    cut(padded)[...] = items.cumsum(dtype="i4").reshape(shape)
    assert_same(backend.get(whole), padded)


@pytest.mark.usefixtures("small_tiles")
def test_the_gaps_of_an_output_are_left_alone(backend):
    table = random_bytes(1000, [("a", "i4"), ("keep", "u2"), ("b", "i8"), ("also", "u1")])
    whole, some = backend.put_views(table, table[["a", "b"]])
    sw.scan(some, sw.bitwise_xor, out=some)
    for name in "ab":
        table[name] = np.bitwise_xor.accumulate(table[name])
    assert_same(backend.get(whole), table)


def test_the_padding_of_a_new_array_is_zero(backend):
    result = sw.transform(SAME, backend.put(np.full(16000, 0x11, "u1").view(PADDED)))
    assert backend.get(result).view("u4").tolist() == [0x11111111, 0] * 2000


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize(
    ("source", "target"),
    [(np.s_[:-1], np.s_[1:]), (np.s_[1:], np.s_[:-1]), (np.s_[:], np.s_[::-1])],
    ids=["ahead", "behind", "flipped"],
)
def test_overlap_is_as_if_the_input_were_copied(backend, source, target):
    values = rng().integers(0, 100, 5000)
    whole, x, out = backend.put_views(values, values[source], values[target])
    sw.scan(x, sw.add, out=out)
    values[target] = values[source].cumsum()
    assert_same(backend.get(whole), values)


def test_an_output_may_overlap_init_and_captures(backend):
    values = np.arange(30000)
    whole, last = backend.put_views(values, values[-1:])
    sw.scan(whole, sw.add, last, out=whole)
    values = values.cumsum() + values[-1]
    assert_same(backend.get(whole), values)
    sw.transform(lambda i: whole[-1 - i], backend.put(np.arange(30000)), out=whole)
    assert_same(backend.get(whole), values[::-1])
    sw.reduce(whole, sw.add, last, out=last)
    assert backend.get(last).item() == values.sum() + values[0]


def test_an_output_whose_items_overlap_is_refused(backend):
    out = np.lib.stride_tricks.as_strided(np.zeros(4), (4,), (0,))
    with pytest.raises(ValueError, match="'out' has items that share memory"):
        sw.scan(backend.put(np.ones(4)), sw.add, out=backend.put(out))


def test_field_names_stay_text(backend):
    names = ["class", "x; #error", "é", "", "sw_make", "NAN", "min", "a\nb*/", "sw_field_class"]
    names[3] = "1st"
    records = np.ones(5, {"names": names, "formats": ["i8"] * len(names)})
    assert backend.get(sw.reduce(backend.put(records), sw.add)).item() == (5,) * len(names)
    records["x; #error"][3] = 2
    assert backend.get(sw.argmax(backend.put(records), key=names)) == 3
