"""JAX arrays, in and out."""

import numpy as np
import pytest

import swath as sw
from samples import assert_same

ITEMS = np.array([3, 1, 4, 1, 5, 9, 2, 6], "i4")


@pytest.fixture
def jax():
    return pytest.importorskip("jax")


@pytest.fixture
def jnp(jax):
    return jax.numpy


@pytest.fixture(params=["cpu", "gpu"])
def device(request, jax):
    if request.param == "gpu":
        request.getfixturevalue("real_gpu")
    with jax.default_device(chosen := jax.devices(request.param)[-1]):
        yield chosen


def assert_jax(actual, expected, device):
    assert actual.devices() == {device}
    assert_same(actual, expected)


def test_results_are_jax_arrays(jax, jnp, device):
    x = jnp.asarray(ITEMS)
    assert_jax(sw.scan(x, sw.maximum) + 1, np.maximum.accumulate(ITEMS) + 1, device)
    assert_jax(
        sw.transform(sw.add, x.reshape(2, 4), x[:4]), ITEMS.reshape(2, 4) + ITEMS[:4], device
    )
    for most in (0, 4):
        assert_jax(sw.select(x, lambda v, most=most: v < most), ITEMS[most > ITEMS], device)
    for column in sw.scan(sw.zip(x, x), sw.maximum):
        assert_jax(column, np.maximum.accumulate(ITEMS), device)
    largest = sw.reduce(x, sw.maximum)
    assert largest == 9 and isinstance(largest, np.int32 if device.platform == "cpu" else jax.Array)
    assert_jax(sw.transform(lambda i: x[i % 8], x, dtype="i4"), ITEMS[ITEMS % 8], device)


def test_bfloat16_and_bool(jnp, device):
    sums = sw.scan(jnp.ones(1000, jnp.bfloat16), sw.add)
    assert_jax(sums, np.arange(1, 1001).astype(jnp.bfloat16), device)
    assert_jax(sw.transform(lambda v: v > 3, jnp.asarray(ITEMS)), ITEMS > 3, device)


def test_what_jax_cannot_hold_is_not_narrowed(jax, jnp, device):
    x = jnp.full(8, 2**30, "i4")
    sums, pairs = sw.scan(x, sw.add), sw.transform(lambda v: (v, v), x)
    assert type(sums) is type(pairs) is sw.Array
    assert_same(sums.get(), np.arange(1, 9) * 2**30)
    with jax.enable_x64(True):
        assert_jax(sw.scan(x, sw.add), np.arange(1, 9) * 2**30, device)


def test_every_part_of_a_result_is_a_jax_array(jax, jnp, device):
    x, offsets = jnp.asarray(ITEMS), jnp.asarray([0, 3, 8])
    with jax.enable_x64(True):
        kept, bounds = sw.segmented_select(x, offsets, lambda v: v > 3)
        assert_jax(kept, ITEMS[ITEMS > 3], device)
        assert_jax(bounds, np.array([0, 1, 4]), device)
        out = sw.empty(8, "i4", device=sw.asarray(x).device)
        counts = sw.partition(x, lambda v: v > 3, out=(out, sw.discard()))
        assert_jax(counts, np.array([4, 4]), device)
        if device.platform == "cpu":
            found = sw.unique(x, return_inverse=True)
            for ours, theirs in zip(found, np.unique(ITEMS, return_inverse=True), strict=True):
                assert_jax(ours, theirs, device)


def test_work_is_ordered_with_that_of_jax(jax, jnp, device):
    """Each side reads what the other is slow to write, and drops it at once."""
    count = 2**16 if device.platform == "cpu" else 2**24

    @jax.jit
    def slowly_add_one(x):
        return x + jax.lax.fori_loop(0, 50, lambda _, y: jnp.roll(y, 1) * 3 % 7, x * 0) + 1

    x = jnp.zeros(count, "i4")
    for _ in range(8):
        x = sw.scan(slowly_add_one(x), sw.maximum)
    assert_jax(x, np.full(count, 8, "i4"), device)


def test_jax_waits_for_a_named_stream(jnp, real_gpu, driver):
    stream = driver.stream()
    for value in (1, 2):
        x = jnp.full(1000, value, "i4").block_until_ready()
        stream.stall()
        result = sw.scan(x, sw.maximum, stream=stream)
        del x
        assert_same(result + 1, np.full(1000, value + 1, "i4"))


def test_arrays_that_cannot_serve_are_refused(jax, jnp, device):
    x = jnp.asarray(ITEMS)
    with pytest.raises(ValueError, match="read-only"):
        sw.scan(x, sw.maximum, out=x)
    with pytest.raises(ValueError, match="read-only"):
        sw.asarray(x)[0] = 1
    with pytest.raises(TypeError, match="only trace"):
        jax.jit(lambda traced: sw.scan(traced, sw.maximum))(x)
    for odd in (x.astype(jnp.int4), x.astype(jnp.float8_e4m3fn), jax.random.key(0)):
        with pytest.raises(TypeError, match="swath cannot"):
            sw.scan(odd, sw.maximum)
    assert_same(x, ITEMS)
    gone = x + 1
    gone.delete()
    with pytest.raises(ValueError, match="deleted"):
        sw.scan(gone, sw.maximum)


def test_a_result_is_committed_only_if_its_input_is(jax, jnp, device):
    x, expected = jnp.asarray(ITEMS), np.maximum.accumulate(ITEMS)
    result = sw.scan(x, sw.maximum)
    assert not result.committed and sw.scan(jax.device_put(x, device), sw.maximum).committed
    mesh = jax.sharding.Mesh(jax.devices(device.platform), "i")
    everywhere = jax.device_put(ITEMS, jax.NamedSharding(mesh, jax.P()))
    assert_same(everywhere + result, ITEMS + expected)
    assert_same(jax.jit(lambda y: y + sw.scan(x, sw.maximum))(x), ITEMS + expected)


def test_calls_work_under_a_mesh(jax, jnp, device):
    from swath._interop.jax import _borrow

    x, devices = jnp.asarray(ITEMS), jax.devices(device.platform)
    with jax.set_mesh(jax.make_mesh((len(devices),), ("i",), devices=devices)):
        assert_same(sw.scan(x, sw.maximum) + 1, np.maximum.accumulate(ITEMS) + 1)
        # Only results on a GPU borrow, but a machine is likelier to have two CPU devices.
        assert _borrow(device, (8,), ITEMS.dtype).owner.owner[0].devices() == {device}
    assert jax.jit(lambda: _borrow(device, (8,), ITEMS.dtype).size)() == 8


def test_a_sharded_array_is_refused(jax):
    mesh = jax.sharding.Mesh(jax.devices("cpu"), "i")
    x = jax.device_put(ITEMS, jax.NamedSharding(mesh, jax.P("i")))
    with pytest.raises(ValueError, match="is sharded"):
        sw.reduce(x, sw.add)
    assert [sw.reduce(shard.data, sw.add) for shard in x.addressable_shards] == [9, 22]
