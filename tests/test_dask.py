"""swath.dask gives what swath gives for the whole array, however that is cut into chunks."""

import importlib

import dask
import dask.array as da
import numpy as np
import pytest
from dask.callbacks import Callback

import swath as sw
import swath.dask as swd
from outputs import host, skip_emulator
from processes import run_python
from samples import assert_same, rng

COUNT = 300
UNEVEN = (0, 0, 7, 1, 0, 200, 92, 0)
MANY = (4,) * 75  # More than one level of a tree, and than one stage of a shuffle.
AFFINE = np.dtype([("a", "u4"), ("b", "u4")])
ENTRY = np.dtype([("tag", "S3"), ("key", ">i2"), ("place", "i8")])


def then(f, g):
    return f.a * g.a, f.b * g.a + g.b


def affine_maps():
    return (rng(0).integers(0, 2**32, (COUNT, 2), np.uint32) | 1).view(AFFINE).ravel()


def entries(values=9):
    return np.array(
        [(b"abc", k, i) for i, k in enumerate(rng(1).integers(0, values, COUNT))], ENTRY
    )


def chunked(x, chunks=UNEVEN, device="cpu"):
    whole = da.from_array(x, chunks=(chunks,))
    return whole if device == "cpu" else whole.map_blocks(sw.asarray, device=device, meta=x[:0])


def computed(result):
    return host(dask.compute(result, scheduler="synchronous")[0])


def assert_as_whole(name, arrays, *arguments, chunks=UNEVEN, device="cpu", **options):
    lazy = getattr(swd, name)(*(chunked(x, chunks, device) for x in arrays), *arguments, **options)
    expected = getattr(sw, name)(*arrays, *arguments, **options)
    triples = [(lazy, computed(lazy), expected)]
    for each, result, wanted in zip(*triples[0], strict=True) if type(lazy) is tuple else triples:
        assert each.dtype == wanted.dtype
        assert_same(result, np.asarray(wanted))


@pytest.mark.parametrize("chunks", [UNEVEN, MANY, (COUNT,)])
@pytest.mark.parametrize(
    ("name", "init", "options"),
    [
        ("reduce", None, {}),
        ("reduce", (3, 5), {}),
        ("scan", None, {}),
        ("scan", (3, 5), {"exclusive": True}),
        ("scan", (3, 5), {"reverse": True}),
    ],
)
def test_folds_keep_the_order(backend, chunks, name, init, options):
    if options:
        skip_emulator(backend)
    maps = [affine_maps()]
    assert_as_whole(name, maps, then, init, chunks=chunks, device=backend.device, **options)


@pytest.mark.parametrize(
    ("dtype", "op", "init"),
    [
        ("u1", sw.add, None),
        (">i2", sw.maximum, 0.5),
        ("f2", sw.add, None),
        ("f4", sw.logical_and, None),
        ("u1,i2", sw.add, None),
    ],
)
def test_folds_have_the_same_types(dtype, op, init):
    x = rng(2).integers(1, 200, COUNT).astype(dtype)
    assert_as_whole("reduce", [x], op, init, chunks=MANY)
    assert_as_whole("scan", [x], op, init)


def test_no_items():
    none = np.empty(0, np.int64)
    for name, arguments in [("reduce", [sw.add]), ("scan", [sw.add]), ("sort", []), ("top_k", [0])]:
        assert_as_whole(name, [none], *arguments, chunks=(0, 0))
    assert_as_whole("histogram", [none], chunks=(0, 0))
    assert_as_whole("group_by", [none, none], sw.add, chunks=(0, 0))
    with pytest.raises(ValueError, match="init"):
        computed(swd.reduce(chunked(none, (0, 0)), sw.maximum))


def test_transform_broadcasts():
    grid, row = np.arange(12, dtype=np.uint8).reshape(3, 4), np.arange(4, dtype=np.uint8)
    result = swd.transform(lambda a, n, b: a * n + b, da.from_array(grid, (2, 3)), 3, row)
    assert result.dtype == np.int64
    assert_same(computed(result), grid * np.int64(3) + row)


def test_results_of_unknown_length_feed_the_others():
    x = rng(3).integers(0, 99, (20, 15))
    odd, expected = swd.select(da.from_array(x, (7, 4)), lambda n: n % 2 == 1), x[x % 2 == 1]
    assert_same(computed(odd), expected)
    assert_same(
        computed(swd.select(odd, swd.transform(lambda n: n > 9, odd))), expected[expected > 9]
    )
    assert_same(computed(swd.scan(swd.sort(odd), sw.add)), np.sort(expected).cumsum())
    assert_same(computed(swd.top_k(odd, 9)[1]), np.argsort(-expected, kind="stable")[:9])
    with pytest.raises(ValueError, match=f"expected 0 to {expected.size}"):
        computed(swd.top_k(odd, COUNT))


def test_chunks_of_unknown_length_pair_up_or_are_refused():
    x = da.arange(8, chunks=4)
    one_and_three, three_and_one = (
        swd.select(x, np.isin(range(8), [0, 4, a, a + 1])) for a in (5, 1)
    )
    with pytest.raises(ValueError, match="cut at the same places"):
        computed(swd.transform(sw.add, one_and_three, three_and_one))
    for other in (x, swd.sort(x, chunks=1)):
        with pytest.raises(ValueError, match="cut at the same places"):
            swd.transform(sw.add, one_and_three, other)
        with pytest.raises(ValueError, match="cut at the same places"):
            swd.select(other, one_and_three)
    assert computed(swd.transform(sw.add, one_and_three, [1])).tolist() == [1, 5, 6, 7]


@pytest.mark.parametrize(
    "chunks", [(), ((0, 1, 0),), ((0, 1), (1, 0)), ((2, 1), (0, 1)), ((0,), (2, 1)), ((2, 1), (0,))]
)
def test_axes_of_one_item_or_none(chunks):
    x = rng(8).integers(0, 9, tuple(map(sum, chunks)))
    lazy = da.from_array(x, chunks)
    assert_same(computed(swd.transform(sw.add, lazy, x)), np.asarray(x + x))
    assert_same(computed(swd.scan(lazy, sw.add)), x.cumsum())


def test_rows_of_unknown_count():
    x = np.arange(24).reshape(6, 4)
    lazy = da.from_array(x, (4, 3))
    assert_same(computed(swd.scan(lazy[lazy[:, 0] > 4], sw.add)), x[2:].cumsum())


def test_chunks_are_held_to_their_arrays_dtype():
    mislabelled = chunked(np.arange(COUNT)).map_blocks(np.copy, dtype=np.uint8)
    for result in (swd.reduce(mislabelled, sw.maximum), swd.transform(sw.add, mislabelled, 1)):
        with pytest.raises(TypeError, match="holds uint8, but has a chunk of int64"):
            computed(result)


def test_settings_may_be_dask_arrays_and_wait_for_the_graph():
    x = np.arange(COUNT)
    lazy = chunked(x)
    with dask.config.set(scheduler=lambda *_, **__: pytest.fail("computed at the call")):
        total = swd.reduce(lazy, sw.add)
        sums = swd.scan(lazy, sw.add, total)
        ranged = swd.histogram(lazy, 4, (0, total // COUNT))[0]
        edged = swd.histogram(lazy, lazy[::50])[0]
    assert_same(computed(sums), x.cumsum() + x.sum())
    assert_same(computed(ranged), np.histogram(x, 4, (0, x.sum() // COUNT))[0])
    assert_same(computed(edged), np.histogram(x, x[::50])[0])


def most_held(result, is_counted):
    counts = []

    def count(key, value, graph, state, worker):
        counts.append(sum(map(is_counted, state["cache"].values())))

    with Callback(posttask=count):
        computed(result)
    return max(counts)


def test_a_scan_lets_its_chunks_go():
    total = swd.reduce(swd.scan(da.arange(4000, chunks=100), sw.add), sw.add)
    assert 1 <= most_held(total, lambda value: getattr(value, "size", 0) == 100) <= 4


def test_a_shuffle_takes_one_parcel_apart_at_a_time():
    """One that waited would be spilled, and read back for each of its parts."""
    total = swd.reduce(swd.sort(da.arange(1600, chunks=40)), sw.add)
    assert most_held(total, lambda value: type(value) is list) == 1


def test_a_mask_may_be_cut_elsewhere():
    x = entries()
    assert_same(computed(swd.select(chunked(x), chunked(x["key"] > 4, MANY))), x[x["key"] > 4])


@pytest.mark.parametrize("bins", [(7,), (5, (0, 1)), ([-1, 0, 0.5, 9],)])
def test_histogram(backend, bins):
    skip_emulator(backend)
    x = rng(4).standard_normal(COUNT, np.float32)
    assert_as_whole("histogram", [x], *bins, device=backend.device)


@pytest.mark.parametrize("chunks", [UNEVEN, MANY])
def test_top_k_takes_the_first_of_equals(backend, chunks):
    skip_emulator(backend)
    assert_as_whole("top_k", [entries()], 40, key="key", chunks=chunks, device=backend.device)


@pytest.mark.parametrize("chunks", [UNEVEN, MANY])
@pytest.mark.parametrize(
    "options",
    [
        {"key": "key"},
        {"key": "key", "descending": True},
        {"less": lambda a, b: a.key % 3 < b.key % 3},
    ],
)
def test_sort_is_stable(backend, chunks, options):
    if chunks is MANY or list(options) != ["key"]:
        skip_emulator(backend)
    assert_as_whole("sort", [entries()], chunks=chunks, device=backend.device, **options)


@pytest.mark.parametrize("parts", [1, 12, 40])
@pytest.mark.parametrize("keys", [np.zeros(12000), np.arange(12000.0), rng(5).pareto(1, 12000)])
def test_sorted_chunks_have_like_sizes(keys, parts):
    chunks = computed(tuple(swd.sort(chunked(keys, 1000), chunks=parts).to_delayed()))
    assert len(chunks) == parts
    assert max(map(len, chunks)) <= 1.4 * len(keys) / parts
    assert_same(np.concatenate(chunks), np.sort(keys))


def test_an_inconsistent_comparator_loses_nothing():
    x = np.arange(COUNT)
    result = computed(swd.sort(chunked(x), less=lambda a, b: (a * 7 + b * 3) % 5 < 2))
    assert_same(np.sort(result), x)


def test_a_shuffles_tasks_grow_with_its_chunks_and_not_their_square():
    assert len(swd.sort(da.zeros(1024, chunks=1)).dask) < 100 * 1024


@pytest.mark.parametrize("chunks", [UNEVEN, MANY])
def test_group_by_folds_in_order(backend, chunks):
    skip_emulator(backend)
    keys = rng(6).choice([np.nan, -0.0, 0.0, *range(40)], COUNT)
    assert_as_whole("group_by", [keys, affine_maps()], then, chunks=chunks, device=backend.device)


def test_operators_are_taken_as_they_are_at_the_call():
    x, table, results = chunked(np.arange(COUNT)), np.zeros(1, np.int64), []
    add_first = sw.c_op("int64_t f(int64_t n, int64_t first) { return n + first; }", np.int64(4))
    for step in range(2):
        table[0] = 10 * step
        results.append(swd.transform(lambda n: n + step + table[0], x))  # noqa: B023
    results.append(swd.transform(add_first, x))
    assert [computed(result)[0] for result in results] == [0, 11, 4]


def test_bad_arguments_are_refused_at_the_call():
    x, tally = chunked(np.arange(COUNT)), np.zeros(1, np.int64)
    with pytest.raises(TypeError, match="expected a Dask array"):
        swd.sort(np.arange(3))
    with pytest.raises(ValueError, match="'keys' has 300 and 'values' has 299"):
        swd.group_by(x, x[1:], sw.add)
    with pytest.raises(ValueError, match="cannot update an array"):
        swd.transform(lambda n: sw.atomic_add(tally, 0, n), x)
    with pytest.raises(ValueError, match="argument 'k'"):
        swd.top_k(x, COUNT + 1)
    with pytest.raises(ValueError, match="argument 'chunks'"):
        swd.sort(x, chunks=0)


def test_cupy_chunks_give_cupy_results(real_gpu):
    cupy = pytest.importorskip("cupy")
    x = rng(7).integers(0, 50, COUNT)
    chunks = chunked(x).map_blocks(cupy.asarray, meta=cupy.empty(0, x.dtype))
    results = swd.reduce(chunks, sw.add), swd.sort(chunks), swd.transform(sw.add, chunks, 1)
    for result, expected in zip(dask.compute(*results), (x.sum(), np.sort(x), x + 1), strict=True):
        assert_same(result.get(), np.asarray(expected))


SETTINGS = """
SCALE, TABLE = 2, [10, 20]
class Limits:
    low = 1
def scaled(n, offset):
    return SCALE * n + offset
def is_high(n):
    return n > Limits.low
def looked_up(n):
    return TABLE[n % 2]
def add_modulo(a, b):
    return (a + b) % TABLE[0]
"""


def test_a_modules_operator_reads_its_globals_at_the_call(tmp_path, monkeypatch):
    (tmp_path / "dask_settings.py").write_text(SETTINGS)
    monkeypatch.syspath_prepend(tmp_path)
    module = importlib.import_module("dask_settings")
    x = da.from_array(np.array([5, 2, 1, 4]), chunks=3)
    results = [
        swd.transform(module.scaled, x, 100),
        swd.select(x, module.is_high),
        swd.sort(x, key=module.looked_up),
        swd.top_k(x, 1, key=module.looked_up)[0],
        swd.scan(x, module.add_modulo),
    ]
    module.SCALE, module.TABLE[0], module.Limits.low = 3, 99, 4
    found = [result.compute().tolist() for result in results]
    assert found == [[110, 104, 102, 108], [5, 2, 4], [2, 4, 5, 1], [5], [5, 7, 8, 2]]


def test_directions_and_nans_in_keys_across_chunks():
    rows = np.array([(i % 3, np.nan if i % 2 else i % 4) for i in range(COUNT)], "i2,f4")
    ordered = swd.sort(chunked(rows), descending=[True, False]).compute()
    assert ordered.tobytes() == rows[np.lexsort((rows["f1"], -rows["f0"]))].tobytes()
    _, counts = swd.group_by(chunked(rows), chunked(np.ones(COUNT, int)), sw.add)
    assert counts.compute().tolist() == [25, 25, 50] * 3


def test_a_bad_index_on_a_gpu_fails_its_task(gpu):
    table = np.arange(3)
    x = chunked(np.array([0, 7]), (2,), gpu.device)
    with pytest.raises(sw.BoundsError):
        swd.scan(x, lambda a, b: table[b]).compute()


def test_query_planning_is_refused():
    script = """
        import dask
        dask.config.set({"array.query-planning": True})
        import dask.array as da, swath.dask as swd
        for call in (lambda x: swd.reduce(x, sw.add), lambda x: swd.transform(abs, x)):
            try:
                call(da.ones(4, chunks=2))
            except NotImplementedError as error:
                print("query planning" in str(error))
    """
    assert run_python(script) == ["True", "True"]
