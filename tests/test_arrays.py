"""sw.Array, case by case. test_like_numpy.py has the random ones."""

import copy
import datetime
import gc
import pickle
import weakref
from types import SimpleNamespace

import numpy as np
import pytest

import swath as sw
from dtypes import assert_same_values
from outputs import host, skip_emulator
from samples import Pixel, random_bytes, rng

ROW = np.dtype([("id", "u1"), ("mass", ">f8"), ("code", "S3"), ("v", "i2", (2,))])


def rows(count=500):
    table = np.zeros(count, ROW)
    table["id"], table["mass"] = np.arange(count) % 256, rng().integers(0, 99, count)
    table["code"], table["v"] = (
        rng(1).choice([b"a", b"bc", b"JFK"], count),
        rng(2).integers(9, size=2),
    )
    return table


def held(backend, array):
    return sw.asarray(np.array(array), device=backend.device)


def test_a_multi_field_assignment_swaps_and_spares_the_rest(backend):
    table = random_bytes(3000, [("a", "i4"), ("keep", "u2"), ("b", "i4")])
    x = held(backend, table)
    x[["a", "b"]] = x[["b", "a"]]
    x[1:] = x[:-1]
    table[["a", "b"]] = table[["b", "a"]]
    table[1:] = table[:-1]
    assert_same_values(x.get(), table)


def test_one_item_writes_through(backend):
    x = sw.zeros(3, Pixel, device=backend.device)
    x[0] = Pixel(1, 2, 3)
    x[1:] = [Pixel(4, 5, 6), (7, 8, 9)]
    x[2]["g"], x[0][2] = -1, -2
    assert x.get().tolist() == [(1, 2, -2), (4, 5, 6), (7, -1, 9)]
    assert x[1] == Pixel(4, 5, 6)
    assert [int(field) for field in x[1]] == [4, 5, 6] == [x[1][k].item() for k in np.arange(3)]
    x[:2] = [x[1], (x[0]["r"], 0, 0)]
    assert x.tolist() == [(4, 5, 6), (1, 0, 0), (7, -1, 9)]
    with pytest.raises(OverflowError):
        x["r"] = 2**40
    with pytest.raises(ValueError, match="tuple of length 2"):
        x[0] = (1, 2)
    with pytest.raises(TypeError, match="only with a record"):
        x == 1  # noqa: B015


@pytest.mark.parametrize("length", [50, 100_000], ids=["direct", "hashed"])
def test_the_last_value_for_an_index_stays(backend, length):
    indices = rng().integers(-25, 25, 20_000 if length == 50 else 3000) * (length // 50)
    values = random_bytes(len(indices), Pixel.dtype)
    expected, x = np.zeros(length, Pixel.dtype), sw.zeros(length, Pixel, device=backend.device)
    x[indices] = expected[indices] = values
    assert_same_values(x.get(), expected)
    indices[-1] = length
    with pytest.raises(IndexError):
        x[indices] = values[::-1]
    assert_same_values(x.get(), expected)


def test_columns_to_records_and_back(backend):
    table = rows()[["id", "mass", "code"]]
    columns = [backend.put(table[name].copy()) for name in table.dtype.names]
    x = sw.empty(len(table), "i2,>f4,U3", device=backend.device)
    x[...] = sw.zip(*columns)
    assert_same_values(x.get(), table.astype(x.dtype))
    sw.zip(*columns)[:] = x[::-1]
    for name, column in zip(table.dtype.names, columns, strict=True):
        assert_same_values(host(column), table[name][::-1])


def test_a_subarray_is_a_column_of_records(backend):
    skip_emulator(backend)
    table = rows()[["id", "v"]]
    ids, vectors = held(backend, table["id"]), held(backend, table["v"])
    x = sw.empty(len(table), [("id", "i8"), ("v", "f4", (2,))], device=backend.device)
    columns = sw.zip(ids, vectors.view([("v", "i2", (2,))])[:, 0])
    x[...] = columns
    assert_same_values(x.get(), table.astype(x.dtype))
    x["v"] = 5
    columns[...] = x
    assert (vectors.get() == 5).all()


def test_a_title_names_its_field(backend):
    skip_emulator(backend)
    table = np.array([(1, 2), (3, 4)], [(("Mass in kg", "m"), "i4"), ("n", "i4")])
    x = held(backend, table)
    assert x["Mass in kg"].get().tolist() == [1, 3]
    kept = host(sw.select(x, lambda r: r["Mass in kg"] > 1))
    assert_same_values(kept, table[1:])


def test_large_records_cast_and_compare(backend):
    def dtype(*kinds):
        return np.dtype([("k", kinds[0]), ("v", kinds[1], (70,)), ("s", kinds[2]), ("t", kinds[3])])

    table = np.zeros(90, dtype("u1", "f4", "S70", "U2"))
    table["k"], table["v"] = np.arange(90), rng().integers(0, 99, (90, 70))
    table["s"], table["t"] = b"x" * 69, "é"
    other = dtype(">i2", ">f8", "S70", "U3")
    x = held(backend, table)
    y = x.astype(other)
    assert_same_values(y.get(), table.astype(other))
    y["v"][3, 69], y["s"][5], y["t"][8] = -1, b"x" * 70, "éé"
    assert (x != y).get().nonzero()[0].tolist() == [3, 5, 8]
    skip_emulator(backend)
    shorter = np.dtype([("k", "u1"), ("v", "f4", (66,)), ("s", "S3"), ("t", "U2")])
    assert_same_values(x.astype(shorter).get(), table.astype(shorter))
    order = rng().integers(0, 90, 90)
    x[order] = x[::-1]
    table[order] = table[::-1].copy()
    assert_same_values(x.get(), table)


def test_an_open_dtype_is_completed_as_in_numpy():
    assert sw.empty(2, str, device="cpu").dtype == np.empty(2, str).dtype
    for parts, dtype in (
        ([[b"abc"], [b"defg"]], "U"),
        ([[1, -22]], "S"),
        ([[np.datetime64(1, u)] for u in "Ds"], "M8"),
    ):
        assert_same_values(
            sw.concatenate(parts, dtype=dtype).get(), np.concatenate(parts, dtype=dtype)
        )


def test_pythons_and_pandas_objects_as_values():
    stamp = pytest.importorskip("pandas").Timestamp("2020-01-01 00:00:00.000000001")
    times = sw.asarray(np.array(["2020-01-01", stamp.to_numpy()], "M8[ns]"))
    assert (times == stamp).tolist() == [False, True]
    assert (times == [datetime.date(2020, 1, 1)]).tolist() == [True, False]
    assert (times != None).tolist() == [True, True]  # noqa: E711
    assert sw.searchsorted(times, stamp) == 1
    codes = sw.zeros((2, 2), "S3", device="cpu")
    codes[1] = np.array(["JFK", "LGA"], object)
    assert (b"LGA" in codes, b"EWR" in codes) == (True, False)
    codes = codes.reshape(-1)
    assert sw.searchsorted(codes, ["JFK", "JFKX"]).tolist() == [2, 3]
    assert sw.searchsorted(codes, []).shape == (0,)


def test_concatenate(backend):
    parts = [rows(12).reshape(3, 4), rows(6).reshape(3, 2)[::-1]]
    given = [backend.put(part) for part in parts]
    assert_same_values(sw.concatenate(given, axis=1).get(), np.concatenate(parts, axis=1))
    if not backend.is_emulated:
        assert_same_values(sw.concatenate(given, None).get(), np.concatenate(parts, axis=None))
    with pytest.raises(ValueError, match="differ off axis 0"):
        sw.concatenate(given)
    with pytest.raises(TypeError):
        sw.concatenate([given[0]["id"], given[0]["mass"]], dtype="i4")


def test_repr_pickles_and_copies(backend):
    long = held(backend, np.arange(6000, dtype=">i2").reshape(2, 3000))
    assert repr(long) == (
        "sw.Array([[   0,    1,    2, ..., 2997, 2998, 2999],\n"
        "          [3000, 3001, 3002, ..., 5997, 5998, 5999]], "
        f"shape=(2, 3000), dtype=>i2, device='{long.device}')"
    )
    for twin in (pickle.loads(pickle.dumps(long)), copy.deepcopy(long)):
        assert twin.device == long.device
        assert_same_values(twin.get(), long.get())
    strided = long[:, ::2].reshape(2, 3, 500)
    assert strided.strides == (6000, 2000, 4)


def test_integers_to_text_and_back(backend):
    numbers = np.array([(-128, 2**64 - 1, True), (7, 0, False), (0, 12345, True)], "i1,u8,?")
    words = held(backend, numbers).astype("S3,U20,S5")
    assert_same_values(words.get(), numbers.astype("S3,U20,S5"))
    texts = np.array([(b" -7 ", "+1_000", b""), (b"127", str(2**64 - 1), b"0")], "S4,U20,S1")
    assert_same_values(held(backend, texts).astype("i1,u8,?").get(), texts.astype("i1,u8,?"))
    for bad in ((b"128", "1"), (b"", "1"), (b"1 1", "1"), (b"1", "-1"), (b"1", str(2**64))):
        texts[1] = (*bad, b"")
        with pytest.raises(ValueError, match="not an integer"):
            held(backend, texts).astype("i1,u8,?")


def test_casts_that_fail(backend):
    with pytest.raises(ValueError, match="not ASCII"):
        held(backend, ["é"]).astype("S")
    with pytest.raises(TypeError, match="Opaque bytes cast only to bytes"):
        held(backend, np.zeros(1, "V4")).astype("i4")
    with pytest.raises(TypeError, match="Give the new type a unit"):
        held(backend, ["2020"]).astype("M8")
    with pytest.raises(TypeError, match="under the rule 'safe'; it needs 'same_kind'"):
        held(backend, [1.5]).astype("f4", casting="safe")


def test_a_nested_cast_warns_of_complex_numbers():
    x = sw.asarray(np.ones(2, [("a", [("z", "c8", (2,))])]))
    with pytest.warns(np.exceptions.ComplexWarning) as caught:
        x.astype([("a", [("z", "f4", (2,))])])
    assert caught[0].filename == __file__


def test_comparisons_are_exact_where_numpys_are(backend):
    skip_emulator(backend)
    a = np.array([(-1, 2**53 + 1), (2**62 + 1, 0), (5, 1)], "i8,i8")
    b = np.array([(2**64 - 1, 2.0**53), (2**62, 0), (5, 1)], "u8,f8")
    assert (held(backend, a) == b).get().tolist() == [False, False, True]
    assert (b[["f1"]] == held(backend, a)[["f1"]]).get().tolist() == [True, True, True]
    assert (held(backend, np.float32([0.1])) == 0.1).get().tolist() == [True]
    assert (held(backend, np.array([0, 1], "M8[D]")) == datetime.date(1970, 1, 2))[1]
    assert (held(backend, np.uint8([255])) != -1).get().tolist() == [True]


def test_fields_that_overlap_keep_each_others_bits(backend):
    union = {"names": ["bits", "half", "truth"], "formats": ["u2", "f2", "?"], "offsets": [0, 0, 1]}
    items = np.arange(2**16, dtype="u2").view(union)
    assert host(sw.select(backend.put(items), lambda x: True)).tobytes() == items.tobytes()


@pytest.mark.parametrize("size", [16, 300, 1001, 4096])
def test_opaque_items_at_every_alignment(backend, size):
    if backend.is_emulated and size not in (16, 300):
        pytest.skip("two sizes are enough on the emulator")
    order = rng().permutation(70)
    for start in (0, 1) if backend.is_emulated else (0, 1, 2, 4, 8):
        items = random_bytes(70 * size + start, "u1")[start:].view(f"V{size}")
        x = sw.asarray(backend.put(items))
        taken = x[order]
        assert taken.get().tobytes() == items[order].tobytes()
        if not backend.is_emulated or size == 300:
            x[order < 30] = taken[:30]
            items[order < 30] = items[order][:30]
            assert x.get().tobytes() == items.tobytes()


@pytest.mark.parametrize(
    "dtype", [[], [("a", "S0"), ("b", "i4", (0,))], {"names": [], "formats": [], "itemsize": 3}]
)
def test_records_that_hold_nothing(backend, dtype):
    skip_emulator(backend)
    x = sw.zeros(5, dtype, device=backend.device)
    x[1:] = x[:-1]
    assert (x == x).get().all()
    assert x[np.arange(5) > 2].get().shape == (2,)
    assert host(sw.scan(x, sw.maximum)).dtype.names == x.dtype.names
    assert host(sw.run_lengths(x))[1].tolist() == [5]


def test_every_algorithm_takes_strings_and_times(backend):
    table = np.zeros(400, [("key", "S3"), ("name", ">U2"), ("when", "M8[D]"), ("wait", ">m8[s]")])
    table["key"], table["name"] = np.sort(rows(400)["code"]), rng().choice(["é", "z", "zé"], 400)
    table["when"], table["wait"] = rng().integers(-99, 99, (2, 400))
    table["when"][[7, 9]] = np.datetime64("NaT", "D")
    x = sw.asarray(backend.put(table))
    keys, totals = host(sw.reduce_by_key(x["key"], x["wait"], sw.add))
    assert keys.tolist() == [b"JFK", b"a", b"bc"]
    assert list(totals) == [table["wait"][table["key"] == key].sum() for key in keys]
    most = host(sw.scan(x, sw.maximum))
    assert most[-1].item()[:2] == (b"bc", "é")
    np.testing.assert_array_equal(most["when"], np.maximum.accumulate(table["when"]))
    skip_emulator(backend)
    assert sw.argmin(x["when"]) == 7
    assert sw.argmax(x, key=["name", "wait"]) == max(
        range(400), key=lambda i: table[i].item()[1::2]
    )
    assert host(sw.reduce(x["key"], lambda a, b: max(a, b), b"b")) == b"bc"
    assert (
        host(sw.segmented_reduce(x["wait"], backend.put([0, 9, 9]), sw.add, 0))[0]
        == table["wait"][:9].sum()
    )
    kept = host(sw.select(x, lambda r: r.name == "z" and r.when > np.datetime64("1970")))
    assert_same_values(
        kept, table[(table["name"] == "z") & (table["when"] > np.datetime64("1970"))]
    )
    with pytest.raises(TypeError, match="S3 takes only minimum and maximum"):
        sw.reduce(x, sw.add)


def test_two_thousand_fields(backend):
    kinds = ["i4", "f8", "u1", ">i2", "S3"]
    dtype = np.dtype([(f"field {i}", kinds[i % 5]) for i in range(2000)])
    wider = np.dtype([(name, "S4" if dtype[name].kind == "S" else "f8") for name in dtype.names])
    table = np.zeros(70, dtype)
    for i, name in enumerate(dtype.names):
        table[name] = (np.arange(70) * i) % 101
    x = held(backend, table)
    cast = x.astype(wider)
    assert cast.get().tobytes() == table.astype(wider).tobytes()
    skip_emulator(backend)
    cast["field 1998"][3] = -1
    assert (x != cast).get().nonzero()[0].tolist() == [3]
    alike = np.zeros(3, dtype)
    alike["field 1001"], alike["field 1995"], alike["field 1999"] = [1, 2, 2], [9, 3, 4], b"a"
    assert sw.argmax(backend.put(alike)) == 2
    kept = host(sw.select(x, lambda r: r["field 1001"] > 50))
    assert kept.tobytes() == table[table["field 1001"] > 50].tobytes()


def test_two_thousand_fields_of_which_two_overlap(backend):
    skip_emulator(backend)
    names, offsets = [f"f{i}" for i in range(2000)], [*range(0, 7996, 4), 2]
    dtype = np.dtype({"names": names, "formats": ["i4", "u2"] * 1000, "offsets": offsets})
    table = random_bytes(9, [(name, "i2") for name in names])
    assert_same_values(held(backend, table).astype(dtype).get(), table.astype(dtype))


def test_types_past_the_limits_are_refused_quickly():
    deep = np.dtype("i4")
    for _ in range(2000):
        deep = np.dtype([("a", deep)])
    for dtype, words in [
        (deep, "32 deep"),
        ("V70000", "65536 bytes"),
        ("i4,O", "'f1'.*cannot work"),
    ]:
        with pytest.raises(TypeError, match=words):
            sw.empty(1, dtype, device="cpu")


@pytest.mark.parametrize(
    "dtype",
    [
        ROW,
        np.dtype(
            [("a", "f8"), (("Title", "in"), [("b", "u1"), ("c", "U2")], (2,)), ("z", "?")],
            align=True,
        ),
        sw.make_aligned_dtype(
            [("t", "M8[s]"), ("v", np.dtype("f4", metadata={"__cuda_alignment__": 16}))]
        ),
        np.dtype("V7"),
    ],
)
def test_records_cross_the_cuda_array_interface(gpu, dtype):
    items = random_bytes(6, dtype)
    x = sw.asarray(items, device="cuda")[::2]
    back = sw.asarray(SimpleNamespace(__cuda_array_interface__=x.__cuda_array_interface__))
    assert (back.dtype, back.shape, back.strides) == (dtype, x.shape, x.strides)
    assert back[1].get().tobytes() == items.tobytes()[2 * dtype.itemsize : 3 * dtype.itemsize]


def test_a_misaligned_field_is_not_handed_over(gpu):
    field = sw.zeros(4, "u1,f4", device="cuda")["f1"]
    with pytest.raises(ValueError, match="misaligned"):
        field.__cuda_array_interface__  # noqa: B018
    with pytest.raises(BufferError, match="misaligned"):
        field.__dlpack__()


def test_dlpack_on_the_cpu():
    owner = np.arange(12, dtype="i4").view(Pixel.dtype).copy()
    x, alive = sw.asarray(owner), weakref.ref(owner)
    green = np.from_dlpack(x["g"][::-1])
    owner["g"][3] = -1
    assert green.tolist() == [-1, 7, 4, 1]
    # Older NumPy makes whatever comes by DLPack read-only.
    assert green.flags.writeable == np.from_dlpack(np.arange(1)).flags.writeable
    assert not np.shares_memory(np.from_dlpack(x["g"], copy=True), owner)
    with pytest.raises(BufferError, match="no type"):
        x.__dlpack__()
    x["r"].__dlpack__()  # A capsule that nobody takes.
    del x, owner
    assert alive() is not None
    del green
    gc.collect()
    assert alive() is None
    assert not np.from_dlpack(sw.asarray(np.broadcast_to(1.0, 3))).flags.writeable


def test_dlpack_from_a_gpu(gpu):
    x = sw.asarray(np.arange(6.0), device="cuda")
    assert x.__dlpack_device__() == (2, 0)
    assert np.from_dlpack(x, device="cpu").tolist() == list(range(6))


def test_fields_go_to_other_libraries_without_a_copy(real_gpu):
    cupy, torch = pytest.importorskip("cupy"), pytest.importorskip("torch")
    x = sw.zeros(1 << 24, np.dtype("i4,f4,f8", align=True), device="cuda")
    x["f1"] = 2
    with torch.cuda.stream(torch.cuda.Stream()):
        assert torch.from_dlpack(x["f1"]).mul_(2).min().item() == 4
    cupy.asarray(x["f0"])[...] = 1
    cupy.from_dlpack(x["f2"])[...] = 3
    assert x[-1].item() == (1, 4, 3)
    assert sw.asarray(cupy.asarray(x))[5].item() == (1, 4, 3)
