"""Dtypes that NumPy calls equal, or changes in place, or that are both a number and a record."""

import numpy as np

import swath as sw

NESTED = [("a", "i4"), (("Title", "p"), [("x", "i4"), ("y", "i4")]), ("q", [("z", "i4")], (2,))]
UNION = np.dtype(("i4", [("lo", "i2"), ("hi", "i2")]))


def rename(dtype):
    dtype["p"].names, dtype["q"].base.names = ("u", "v"), ("w",)
    dtype.names = ("b", "c", "d")


def test_renaming_a_result_changes_nothing_else(backend):
    x = backend.put(np.ones(3, NESTED))
    for call in (
        lambda: sw.scan(x, sw.maximum),
        lambda: sw.scan(x, sw.maximum, dtype=np.dtype(NESTED)),
        lambda: backend.get(sw.reduce(x, sw.maximum)),
        lambda: sw.reverse(x),
        lambda: sw.asarray(x).get(),
    ):
        first, second = call(), call()
        rename(first.dtype)
        assert second.dtype == call().dtype == x.dtype == np.dtype(NESTED)


def test_renaming_the_records_of_a_zip_or_an_operator():
    x = np.arange(3)
    for call in (lambda: sw.asarray(sw.zip(x, x)).get(), lambda: sw.transform(lambda v: (v, v), x)):
        call().dtype.names = ("left", "right")
        assert call().dtype.names == ("f0", "f1")


def test_an_input_is_read_by_the_names_that_it_has_now():
    x = np.array([(1, (2, 3))], [("a", "i4"), ("p", [("x", "i4"), ("y", "i4")])])
    record, dtype = x[0], x.dtype

    def read():
        summed = sw.scan(x, sw.maximum, dtype=dtype)
        fields = sw.transform(lambda r: r["p"]["x"] * 10 + record["p"]["x"], x)
        return summed["p"]["x"].item(), fields.item()

    assert read() == (2, 22)
    dtype["p"].names = ("y", "x")
    assert read() == (3, 33)


def test_a_result_has_the_metadata_of_its_own_call():
    for metadata in ({"enum": {"A": 0}}, None, {"enum": {"B": 0}}, {"edges": np.arange(2)}, None):
        leaf = np.dtype("f4", metadata=metadata) if metadata else np.dtype("f4")
        x, records = np.ones(3, leaf), np.ones(3, [("a", leaf)])
        for dtype in (
            sw.scan(x, sw.maximum).dtype,
            sw.scan(np.ones(3, "f4"), sw.maximum, dtype=leaf).dtype,
            sw.transform(lambda v: v, x).dtype,
            sw.zip(x, x).dtype[0],
            sw.scan(records, sw.maximum).dtype["a"],
        ):
            assert dtype.metadata == leaf.metadata


def test_a_union_is_its_number():
    numbers = np.array([65536, 2, 1], "i4")
    x = numbers.view(UNION)
    assert sw.sort(x).tolist() == np.sort(x).tolist() == [1, 2, 65536]
    assert sw.reduce(x, sw.add) == 65539
    assert sw.sort(numbers.view([("key", UNION)])).tolist() == [(1,), (2,), (65536,)]
    assert sw.transform(lambda v: v - 1, numbers, dtype=UNION).tolist() == [65535, 1, 0]
