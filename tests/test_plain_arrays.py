"""What carries a mask, nulls, units or a conversion is read rightly or refused, in every place."""

import array
import collections
import io
from types import SimpleNamespace

import numpy as np
import pytest

import swath as sw
from samples import assert_same
from swath import compute

ITEMS = np.array([1, 2, 3])
MASKED = np.ma.array(ITEMS, mask=[0, 1, 0])
IDS = [2**53, 2**53 + 1]
Triple = sw.struct({"values": ("i8", (3,))})


def need(module):
    return pytest.importorskip(module)


class Behind:
    def __init__(self, items):
        self.items = items

    def __array__(self, dtype=None, copy=None):
        return self.items


class Labelled(np.ndarray):
    label = "mass"


class Scaled(np.ndarray):
    def __getitem__(self, key):
        return 10 * np.asarray(self)[key]


class ArrowStream(Behind):
    __arrow_c_stream__ = None


def assigned(x):
    target = sw.zeros(3, "i8", device="cpu")
    target[...] = x
    return target


def scattered(x):
    target = np.zeros(3, "i8")
    sw.take(target, [0, 1, 2])[...] = x
    return target


LOOKUP = "int64_t at(int64_t i, Table table) { return sw_at(table, i); }"
# Each gives [1, 2, 3] for those items, and has the name that a refusal must give.
PLACES = [
    ("x", lambda x: sw.scan(x, sw.maximum)),
    ("x", sw.asarray),
    ("xs", lambda x: np.asarray(sw.zip(x, x))["f1"]),
    ("init", lambda x: sw.reduce(np.zeros((3, 1), "i8"), sw.add, x, axis=1)),
    ("needles", lambda x: sw.searchsorted(np.arange(5), x)),
    ("indices", lambda x: sw.take(np.arange(5), x)),
    ("bins", lambda x: sw.histogram(ITEMS, x)[1]),
    ("offsets", lambda x: np.r_[1, sw.segmented_reduce(np.arange(1, 5), x, sw.add)]),
    ("captures", lambda x: sw.transform(sw.c_op(LOOKUP, x), np.arange(3))),
    ("value", assigned),
    ("value", scattered),
    ("other", lambda x: ITEMS * (sw.asarray(ITEMS) == x).get()),
    (None, lambda x: Triple(x).values),
]

PLAIN = {
    "unmasked": lambda: np.ma.array(ITEMS, mask=[0, 0, 0]),
    "no mask": lambda: np.ma.array(ITEMS),
    "behind": lambda: Behind(np.ma.array(ITEMS)),
    "subclass": lambda: ITEMS.view(Labelled),
    "listed arrays": lambda: [np.array(1), np.ma.array(2), 3],
    "range": lambda: range(1, 4),
    "deque": lambda: collections.deque([1, 2, 3]),
    "array": lambda: array.array("q", [1, 2, 3]),
    "memoryview": lambda: memoryview(ITEMS),
    "interface": lambda: SimpleNamespace(__array_interface__=ITEMS.__array_interface__, units="m"),
    "pandas": lambda: need("pandas").Series(ITEMS, index=["unit", "mask", "units"]),
    "pandas nullable": lambda: need("pandas").Series(ITEMS, dtype="Int64"),
    "pandas index": lambda: need("pandas").RangeIndex(1, 4),
    "polars": lambda: need("polars").Series(ITEMS),
    "arrow": lambda: need("pyarrow").array(ITEMS),
    "arrow chunks": lambda: need("pyarrow").chunked_array([[1], [2, 3]]),
    "astropy column": lambda: need("astropy.table").MaskedColumn(ITEMS),
    "astropy unmasked": lambda: need("astropy.utils.masked").Masked(ITEMS),
    "awkward": lambda: need("awkward").Array([1, 2, 3]),
    "xarray": lambda: need("xarray").DataArray(ITEMS, attrs={"units": "m"}),
    "dask": lambda: need("dask.array").from_array(ITEMS, 2),
}

REFUSED = {
    "masked": ("masked items", lambda: MASKED),
    "behind": ("masked items", lambda: Behind(MASKED)),
    "listed": ("masked items", lambda: [1, np.ma.masked, 3]),
    "deque": ("masked items", lambda: collections.deque(MASKED)),
    "dask": ("masked items", lambda: need("dask.array").from_array(MASKED, 2)),
    "astropy": ("masked items", lambda: need("astropy.utils.masked").Masked(ITEMS, MASKED.mask)),
    "astropy column": ("masked items", lambda: need("astropy.table").MaskedColumn(MASKED)),
    "astropy table": ("column 'a'.*masked", lambda: need("astropy.table").Table({"a": MASKED})),
    "astropy row": ("column 'a'.*masked", lambda: need("astropy.table").Table({"a": MASKED})[1]),
    "quantity": ("unit 'km'", lambda: ITEMS * need("astropy.units").km),
    "listed quantities": ("unit '%'", lambda: list(ITEMS * need("astropy.units").percent)),
    "masked quantity": ("unit 'km'", lambda: np.ma.array(ITEMS * need("astropy.units").km)),
    "column with a unit": ("unit 'km'", lambda: need("astropy.table").Column(ITEMS, unit="km")),
    "pint": ("unit 'kilometer'", lambda: need("pint").Quantity(ITEMS, "km")),
    "pint in xarray": (
        "unit 'kilometer'",
        lambda: need("xarray").DataArray(need("pint").Quantity(ITEMS, "km")),
    ),
    "unyt": ("unit 'km'", lambda: need("unyt").unyt_array(ITEMS, "km")),
    "pandas": ("nulls", lambda: need("pandas").Series([*IDS, None], dtype="Int64")),
    "pandas array": ("nulls", lambda: need("pandas").array([*IDS, None])),
    "pandas categories": ("nulls", lambda: need("pandas").Categorical([*IDS, None])),
    "pandas order": ("order", lambda: need("pandas").Categorical(ITEMS, [3, 2, 1], ordered=True)),
    "polars": ("nulls", lambda: need("polars").Series([*IDS, None])),
    "polars arrays": ("nulls", lambda: need("polars").Series([*IDS, None]).reshape((3, 1))),
    "polars table": ("column 'a'.*nulls", lambda: need("polars").DataFrame({"a": [*IDS, None]})),
    "polars wide": ("Int128", lambda: need("polars").Series(ITEMS).cast(need("polars").Int128)),
    "arrow": ("nulls", lambda: need("pyarrow").array([*IDS, None])),
    "arrow chunks": ("nulls", lambda: need("pyarrow").chunked_array([IDS, [None]], "int64")),
    "arrow struct": ("nulls", lambda: need("pyarrow").chunked_array([[{"a": 1}, {"a": None}]])),
    "arrow dictionary": (
        "encoded",
        lambda: need("pyarrow").chunked_array([[*IDS, None]]).dictionary_encode("encode"),
    ),
    "arrow stream": ("may hold nulls", lambda: ArrowStream(ITEMS)),
    "awkward": ("None", lambda: need("awkward").Array([1, None, 3])),
    "subclass": ("its own indexing", lambda: ITEMS.view(Scaled)),
}


@pytest.mark.parametrize("kind", PLAIN)
def test_what_means_a_plain_array_is_read_in_every_place(kind):
    x = PLAIN[kind]()
    for _, use in PLACES:
        assert np.asarray(use(x)).tolist() == [1, 2, 3]


@pytest.mark.parametrize("kind", REFUSED)
def test_what_means_more_is_refused_in_every_place(kind):
    cause, make = REFUSED[kind]
    x = make()
    for argument, use in PLACES:
        named = f"argument '{argument}'" if argument else ""
        with pytest.raises(TypeError, match=f"(?s){named}.*{cause}"):
            use(x)


def test_an_operator_reads_a_mask_anew_at_each_call():
    for table in (np.ma.array(ITEMS.copy()), [1, 2, 3]):

        def lookup(i):
            return table[i]  # noqa: B023

        assert sw.transform(lookup, np.arange(3)).tolist() == [1, 2, 3]
        table[1] = np.ma.masked
        with pytest.raises(TypeError, match=r"argument 'op'.*masked items"):
            sw.transform(lookup, np.arange(3))


def test_masks_in_outputs_records_and_objects():
    out = np.ma.array([0, 0, 0])
    assert sw.scan(ITEMS, sw.add, out=out) is out and out.tolist() == [1, 3, 6]
    with pytest.raises(TypeError, match=r"argument 'out'.*masked items"):
        sw.scan(ITEMS, sw.add, out=MASKED)
    records = np.ma.array([(1, 2), (3, 4)], "i4,i4")
    assert sw.reduce(records, sw.add).item() == (4, 6)
    records["f1"][0] = np.ma.masked
    for refused in (
        lambda: sw.reduce(records, sw.add),
        lambda: sw.reduce(records.data, sw.add, (0, np.ma.masked)),
        lambda: sw.reduce([[ITEMS], [MASKED]], sw.add),
        lambda: sw.map(sw.add, ITEMS, np.ma.masked),
        lambda: assigned(np.array([1, np.ma.masked, 3], object)),
    ):
        with pytest.raises(TypeError, match="masked items"):
            refused()


def test_swath_compute_refuses_a_masked_value():
    hidden, out = np.ma.array([5], mask=True), np.zeros(1, "i8")
    with pytest.raises(TypeError, match="masked items"):
        compute.reduce_into(d_in=ITEMS, d_out=out, op=sw.add, num_items=3, h_init=hidden)
    with pytest.raises(TypeError, match="masked items"):
        compute.ConstantIterator(hidden)


def test_swath_dask_refuses_masked_chunks():
    da, swd = need("dask.array"), need("swath.dask")
    x, masked = da.from_array(ITEMS, 2), da.from_array(MASKED, 2)
    assert swd.reduce(da.from_array(np.ma.array(ITEMS), 2), sw.add).compute() == 6
    for refused in (
        lambda: swd.reduce(masked, sw.add),
        lambda: swd.sort(masked),
        lambda: swd.transform(sw.add, x, masked),
        lambda: swd.transform(sw.add, x, [1, np.ma.masked, 3]),
        lambda: swd.select(x, MASKED),
    ):
        with pytest.raises(TypeError, match="masked items"):
            refused().compute(scheduler="sync")


def fits_table(*columns):
    fits, file = need("astropy.io.fits"), io.BytesIO()
    fits.BinTableHDU.from_columns([fits.Column(**each) for each in columns]).writeto(file)
    return fits.HDUList.fromstring(file.getvalue())[1].data


def test_a_fits_table_has_the_values_that_astropy_shows():
    table = fits_table(
        {"name": "mask", "format": "L", "array": [True, False, False]},
        {"name": "count", "format": "I", "bzero": 32768, "array": np.array([40000, 1, 2], "u2")},
        {"name": "flux", "format": "E", "bscale": 2, "bzero": 1.5, "array": [3.7, 0, 1]},
        {"name": "name", "format": "4A", "array": ["b ", "a", "c"]},
    )
    assert sw.count(table, lambda row: row["mask"]) == 1
    assert sw.sort(table, key="count")[-1].item() == (True, 40000, pytest.approx(3.7), "b")
    assert sw.sort(table["name"]).tolist() == ["a", "b", "c"]
    with pytest.raises(ValueError, match="read-only"):
        sw.asarray(table)["count"] = 0


def test_a_fits_table_with_nothing_to_convert_is_read_in_place():
    column = {"name": "id", "format": "J", "null": -1}
    table = fits_table({**column, "array": [3, 1, 2]})
    assert np.shares_memory(np.asarray(sw.asarray(table)), table)
    assert sw.sort(table).tolist() == [(1,), (2,), (3,)]
    with pytest.raises(TypeError, match=r"column 'id'.*nulls"):
        sw.sort(fits_table({**column, "array": [3, -1, 2]}))


def test_a_chararray_loses_its_trailing_spaces():
    text = need("astropy.io.fits").FITS_rec.from_columns(np.array([("a ",), ("a",)], [("s", "U2")]))
    assert sw.unique(text["s"]).tolist() == ["a"]


TABLES = {
    "pandas": lambda columns: need("pandas").DataFrame(columns),
    "polars": lambda columns: need("polars").DataFrame(columns),
    "polars struct": lambda columns: need("polars").DataFrame(columns).to_struct(),
    "arrow": lambda columns: need("pyarrow").table(columns),
    "arrow batch": lambda columns: need("pyarrow").record_batch(columns),
    "astropy": lambda columns: need("astropy.table").Table(columns),
}


@pytest.mark.parametrize("kind", TABLES)
def test_a_table_gives_records(kind):
    dtype = np.dtype([("id", "i8"), ("unit", "f4"), ("mask", "?"), ("t", "M8[us]")], align=True)
    rows = np.array([(IDS[1], np.nan, True, 5), (IDS[0], 0.5, False, 7)], dtype)
    table = TABLES[kind]({name: rows[name].copy() for name in dtype.names})
    assert_same(sw.sort(table, key="id"), rows[::-1])
    assert sw.asarray(table[:0]).dtype == dtype
    with pytest.raises(TypeError, match="argument 'out'"):
        sw.sort(rows, out=table)


def test_arrow_arrays_that_dlpack_cannot_carry():
    arrow, times = need("pyarrow"), np.array([7, 5], "M8[us]")
    assert_same(sw.sort(arrow.array(times)), times[::-1])
    assert sw.sort(arrow.array([{"a": 2}, {"a": 1}])).tolist() == [(1,), (2,)]
    truths = arrow.array([True, False])
    assert sw.select([7, 5], truths).tolist() == [7]
    with pytest.raises(ValueError, match="read-only"):
        sw.sort(truths, out=truths)


def test_a_column_of_objects_is_refused_by_name():
    with pytest.raises(TypeError, match="column 'city': it holds Python objects"):
        sw.sort(need("pandas").DataFrame({"id": [1], "city": ["Oslo"]}))


def test_nullable_ids_with_no_null_stay_distinct():
    assert sw.unique(need("pandas").Series(IDS, dtype="Int64")).tolist() == IDS


def test_a_gpu_array_with_a_unit_is_refused(gpu):
    x = gpu.put(ITEMS)
    quantity = SimpleNamespace(__cuda_array_interface__=x.__cuda_array_interface__, unit=object())
    with pytest.raises(TypeError, match=r"argument 'x'.*has the unit"):
        sw.reduce(quantity, sw.add)


def test_an_awkward_array_on_a_gpu_is_read_there(gpu, monkeypatch):
    """Awkward needs CuPy for a GPU, so under the emulator a sw.Array stands for its buffer."""
    awkward = need("awkward")
    x = awkward.Array([1, 2, 3])
    if gpu.is_emulated:
        monkeypatch.setattr(awkward, "backend", lambda _: "cuda")
        monkeypatch.setattr(awkward, "to_cupy", lambda _: gpu.put(ITEMS))
    else:
        need("cupy")
        x = awkward.to_backend(x, "cuda")
    there = sw.asarray(x)
    assert there.device == "cuda:0" and there.tolist() == [1, 2, 3]
