"""The built-in sum and product of floats: their range, their accuracy, and sums that never fall."""

import ctypes
import ctypes.util
import platform

import numpy as np
import pytest

import swath as sw
from folding import FOLDS, KERNELS, run
from outputs import skip_emulator
from samples import assert_same, rng

SCANS = [name for name in FOLDS if "scan" in name]


@pytest.mark.usefixtures("small_tiles")
@pytest.mark.parametrize("name", KERNELS)
def test_no_grouping_of_a_product_leaves_the_range(backend, name):
    if name not in ("reduce", "scan_by_key", "segmented_reduce"):
        skip_emulator(backend)
    swings = np.tile(np.float32([2**-100, 2**100, 2**100, 2**-100, 1e3, 1e-3]), 200)
    lines = np.stack([swings, np.arange(1200, dtype="f4")])
    expected = np.cumprod(lines, 1)
    result = run(backend, name, lines, sw.multiply)
    np.testing.assert_allclose(result, expected if "scan" in name else expected[:, -1:], rtol=1e-4)


def test_products_at_full_size(backend):
    skip_emulator(backend)
    swings = backend.put(np.tile(np.float32([1e3, 1e-3]), 400))
    assert backend.get(sw.reduce(swings, sw.multiply)) == pytest.approx(1, rel=1e-4)
    zeros = sw.scan(backend.put(np.arange(100, dtype="f4")), sw.multiply)
    assert_same(backend.get(zeros), np.zeros(100, "f4"))


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16"])
def test_products_at_the_ends_of_the_range_are_numpys(dtype):
    limits = np.finfo(dtype)
    edges = [0.0, -0.0, 1, -3, limits.max, limits.tiny, limits.smallest_subnormal, limits.eps]
    edges = np.array(edges + ([np.inf, np.nan] if dtype[0] == "f" else [2j]), dtype)
    pairs = np.stack(np.meshgrid(edges, edges), -1).reshape(-1, 2)
    with np.errstate(all="ignore"):
        expected = np.cumprod(pairs, 1)
    result = sw.scan(pairs, sw.multiply, axis=1)
    assert_same(result, expected)
    assert dtype[0] == "c" or (np.signbit(result) == np.signbit(expected))[result == 0].all()
    powers = np.full(6000, 2, dtype)
    powers[1::2] = 0.5
    assert sw.reduce(powers, sw.multiply) == 1


@pytest.mark.parametrize("name", SCANS)
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_running_sum_of_items_that_are_not_negative_never_falls(backend, name, dtype):
    if (name, dtype) not in [("scan", "f4"), ("scan_by_key", "f8")]:
        skip_emulator(backend)
    length = 30_000 if backend.is_emulated else 1_000_000
    lines = (rng().random((2, length)) * (rng(1).random(length) < 0.01)).astype(dtype)
    lines[0] = np.where(np.arange(length) < 5000, 0.1, 0)
    sums = run(backend, name, lines, sw.add)
    assert (np.diff(sums) >= 0).all()
    exact = np.cumsum(lines, 1, np.longdouble)
    np.testing.assert_allclose(sums, exact, rtol=4 * np.finfo(dtype).eps)


def test_gpus_with_slow_doubles_carry_pairs_of_floats(gpu, option):
    option("portable", 1)
    items = (rng().random(100_000) * (rng(1).random(100_000) < 0.1)).astype("f4")
    sums = gpu.get(sw.scan(gpu.put(items), sw.add))
    assert (np.diff(sums) >= 0).all()
    np.testing.assert_allclose(sums, np.cumsum(items, dtype="f8"), rtol=1e-7)
    odd = np.float32([-0.0, 1, np.inf, 1, -np.inf, 1])
    assert gpu.get(sw.scan(gpu.put(odd), sw.add))[:4].tobytes() == odd[:4].cumsum().tobytes()


@pytest.mark.parametrize("dtype", ["f4", "f8", "c16"])
def test_sums_keep_infinities_and_the_sign_of_zero(dtype):
    items = np.array([-0.0, -0.0, 1, np.inf, 1, -np.inf, 1], dtype)
    with np.errstate(all="ignore"):
        assert_same(sums := sw.scan(items, sw.add), items.cumsum())
    assert np.signbit(sums[:2].real).all()


@pytest.mark.parametrize("name", FOLDS)
def test_a_million_tenths(backend, name):
    skip_emulator(backend)
    totals = run(backend, name, np.full((2, 10**6), 0.1, np.float32), sw.add)[:, -1]
    assert totals.dtype == np.float32
    np.testing.assert_allclose(totals, 100_000, rtol=1e-6)


def test_each_field_of_a_record_is_carried_wide():
    items = np.zeros(20000, [("n", "i4"), ("x", "f4"), ("v", "f8", 2)])
    items["n"], items["x"][:5000], items["v"][:5000] = 1, 0.1, 0.1
    sums = sw.scan(items, sw.add)
    assert sums["n"][-1] == 20000
    assert (np.diff(sums["x"]) >= 0).all() and (np.diff(sums["v"], axis=0) >= 0).all()


@pytest.mark.skipif(platform.machine() != "x86_64", reason="sets the bits of x86's MXCSR")
def test_a_thread_that_flushes_subnormals_gets_the_same_sums():
    """torch.set_flush_denormal(True) sets these two bits."""
    libm = ctypes.CDLL(ctypes.util.find_library("m"))
    before, flushing = (ctypes.c_uint32 * 8)(), (ctypes.c_uint32 * 8)()
    halves, tiny = np.full(100, 3e-5, np.float16), np.full(200_000, 2.0**-140, np.float32)
    expected = [sw.reduce(items, sw.add).tobytes() for items in (halves, tiny)]
    libm.fegetenv(before)
    libm.fegetenv(flushing)
    flushing[7] |= 0x8040
    libm.fesetenv(flushing)
    try:
        totals = [sw.reduce(items, sw.add).tobytes() for items in (halves, tiny)]
        still_flushes = tiny[0] * np.float32(2) == 0
    finally:
        libm.fesetenv(before)
    assert still_flushes
    assert totals == expected
    assert np.frombuffer(totals[0], np.float16)[0] == pytest.approx(0.003, rel=2e-3)
