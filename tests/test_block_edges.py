"""The block library at its edges: odd keys, comparators that are no order, counters that fill."""

import numpy as np
import pytest

from block_kernels import Kernels

THREADS, TILE = 96, 384
VALID = [TILE] * 5 + [TILE - 1, 200, 129, 3, 1, 0]


def pytest_generate_tests(metafunc):
    """The emulator always runs the portable fallbacks of PTX. A GPU runs both."""
    variants = {"gpu": []}
    if metafunc.config.option.gpu == "cuda":
        variants["gpu-portable"] = ["-DSW_PORTABLE"]
    metafunc.parametrize("kernels", variants.values(), ids=variants, indirect=True, scope="module")


@pytest.fixture(scope="module")
def kernels(request):
    return Kernels("edges.cu", request.param, request.config.option.gpu == "emulator")


def run_on_tiles(kernels, name, keys):
    out = kernels.run(name, THREADS, keys, VALID, np.zeros(keys.shape, np.uint32))
    return [(row, got[:count]) for row, got, count in zip(keys, out, VALID, strict=True)]


@pytest.mark.parametrize(
    "name",
    [
        "ascending_float32",
        "descending_float64",
        "ascending_int8",
        "descending_int64",
        "ascending_bool",
    ],
)
def test_radix_sort_orders_numbers_as_numpy_does(kernels, name):
    way, dtype = name.split("_")
    rng = np.random.default_rng(1)
    if "float" in dtype:
        odd = np.array([0, np.nan, np.inf, np.finfo(dtype).smallest_subnormal, *rng.random(30)])
        choices = np.concatenate([odd, -odd]).astype(dtype)
    else:
        choices = rng.integers(-(2**63), 2**63, 60).astype(dtype)
        choices[:2] = (0, 1) if dtype == "bool" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    for keys, places in run_on_tiles(kernels, name, rng.choice(choices, (len(VALID), TILE))):
        ranks = np.unique(keys[: len(places)], return_inverse=True)[1]
        assert (
            places.tolist()
            == np.argsort(ranks if way == "ascending" else -ranks, kind="stable").tolist()
        )


@pytest.mark.parametrize("share", [0, 0.004, 0.03, 1])
@pytest.mark.parametrize("name", ["sort_erratically", "merge_erratically"])
def test_no_comparator_loses_an_item(kernels, name, share):
    rng = np.random.default_rng(2)
    for _ in range(5):
        keys = 2 * rng.integers(0, 200, (len(VALID), TILE), np.uint32)
        starts = [TILE - count if name == "merge_erratically" else 0 for count in VALID]
        if name == "merge_erratically":
            for row, start, count in zip(keys, starts, VALID, strict=True):
                row[start : start + count // 3].sort()
                row[start + count // 3 :].sort()
        keys |= rng.random(keys.shape) < share
        for (row, got), start in zip(run_on_tiles(kernels, name, keys), starts, strict=True):
            given, places = row[start : start + len(got)], got % 512
            assert sorted(places) == list(range(len(got)))
            assert np.array_equal(got // 512, given[places])
            assert share or np.array_equal(places, given.argsort(kind="stable"))


def test_threads_merge_different_runs_in_one_call(kernels):
    keys = np.random.default_rng(7).integers(0, 99, TILE, np.uint32)
    expected = np.zeros(TILE, np.uint32)
    for first, middle, end in (0, 50, 130), (132, 300, 379):
        keys[first:middle].sort()
        keys[middle:end].sort()
        expected[first:end] = first + keys[first:end].argsort(kind="stable")
    assert np.array_equal(
        kernels.run("merge_two_pairs", THREADS, keys, [0], 0 * expected), expected
    )


def test_serial_merge(kernels):
    keys = np.array([9, 2, 5, 5, 0, 0, 1, 5, 6, 7], np.uint32)
    for count, expected in (7, [6, 1, 2, 3, 7, 8, 9, 0, 4]), (2, [6, 1, 0, 0, 0, 0, 0, 0, 2]):
        out = kernels.run("merge_serially", THREADS, keys, [count], np.zeros(9, np.uint32))
        assert out.tolist() == expected


def test_merge_path_counts_in_64_bits(kernels):
    # Below 6n lie 3n multiples of 2 and 2n of 3, and the tie at 6n goes to the left.
    n = np.random.default_rng(3).integers(0, 2**38, THREADS)
    out = kernels.run("search_far", THREADS, 5 * n + 1, [0], np.zeros(THREADS, np.int64))
    assert np.array_equal(out, 3 * n + 1)


def test_16_bit_counters_spill_in_time(kernels):
    bins = np.random.default_rng(4).integers(0, 7, 400_000, np.uint32)
    bins[1:140_000], bins[140_000:280_000] = 0, 1
    out = kernels.run("count_in_16_bits", THREADS, bins, [len(bins)], np.zeros(5, np.uint32))
    assert np.array_equal(out, np.bincount(bins)[:5] + np.array([0, 0, 90_000, 0, 0]))


def test_votes_and_warp_reductions(kernels):
    x = np.random.default_rng(5).integers(0, 2**32, THREADS, np.uint32) & 0xFFF0FFFF | 0x1000
    out = kernels.run("warp_wide", THREADS, x, [0], np.zeros((THREADS, 14), np.uint32))
    for thread, own in enumerate(x):
        warp = x[thread // 32 * 32 :][:32]
        votes = [warp & 1, *(warp % size == own % size for size in (8, 4, 16, 128))]
        expected = [
            *(vote @ 2 ** np.arange(32) for vote in votes),
            *(warp.sum(), warp.min(), warp.max(), warp.view("i4").min(), warp.view("i4").max()),
            *(np.bitwise_and.reduce(warp), np.bitwise_or.reduce(warp), warp[:7].sum()),
            warp[: thread % 32 + 1].sum(),
        ]
        assert out[thread].tolist() == [int(value) % 2**32 for value in expected]


@pytest.mark.parametrize("name", ["sum_by_warps", "sum_by_threads"])
def test_a_sum_carries_from_tile_to_tile(kernels, name):
    x = np.random.default_rng(8).integers(0, 2**32, 2 * TILE + 131, np.uint32)
    out = kernels.run(name, THREADS, x, [len(x)], np.zeros(len(x) + 2, np.uint32))
    assert np.array_equal(out[:-1], np.cumsum([7, *x], dtype=np.uint32))
    assert out[-1] == x[:TILE].sum(dtype=np.uint32)


@pytest.mark.parametrize("dtype", ["int32", "uint32", "int64", "uint64"])
def test_atomics_in_shared_and_global_memory(kernels, dtype):
    x = np.random.default_rng(6).integers(-(2**63), 2**63, THREADS).astype(dtype) >> 4 << 4 | 2
    start = np.array([[0, 127, 1, x[0], x[0], 0, 0, 0]] * 2, dtype)
    for out in kernels.run(f"update_{dtype}", THREADS, x, [0], start):
        total, either = x.sum(dtype=dtype), np.bitwise_or.reduce(x)
        assert out[:5].tolist() == [total, 2, either | 1, x.min(), x.max()]
        assert out[6] in x
        assert out[5:7].sum(dtype=dtype) == total
        assert out[7] == np.bitwise_xor.reduce(x)
