"""Arrays of other libraries: their results, and their streams."""

import array
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

import swath as sw
from samples import Pixel, assert_same, greener, random_bytes

SPIN = 'extern "C" __global__ void spin(long long n) { for (n += clock64(); clock64() < n;) {} }'


@pytest.fixture
def cupy(real_gpu):
    return pytest.importorskip("cupy")


class OnlyDLPack:
    def __init__(self, array):
        self.__dlpack_device__ = array.__dlpack_device__
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


def test_lists_buffers_and_dlpack():
    assert sw.reduce([1, 2, 3], sw.add) == sw.reduce(array.array("i", [1, 2, 3]), sw.add) == 6
    values = np.arange(12.0).reshape(3, 4)[::-1, 1::2]
    assert_same(np.asarray(sw.scan(OnlyDLPack(values), sw.add)), values.cumsum())
    values.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        sw.scan(values, sw.add, out=OnlyDLPack(values))


def test_records_cross_the_cuda_array_interface(gpu):
    dtype = np.dtype([("a", "u1"), ("p", [("v", "i4", (2,))]), ("b", "u1")], align=True)
    records = gpu.put(np.ones(5, dtype))
    foreign = SimpleNamespace(__cuda_array_interface__=records.__cuda_array_interface__)
    assert_same(gpu.get(sw.scan(foreign, sw.maximum)), np.ones(5, dtype))


def test_bfloat16_crosses_the_cuda_array_interface(gpu):
    """As PyTorch spells it."""
    bits = gpu.put(np.array([0x3F80, 0x4000, 0xC040], "u2"))  # 1, 2 and -3.
    halves = SimpleNamespace(
        __cuda_array_interface__={**bits.__cuda_array_interface__, "typestr": "<V2"}
    )
    assert sw.scan(halves, sw.add, dtype="f4").get().tolist() == [1, 3, 0]


def test_a_copy_made_for_dlpack_is_no_output():
    values = np.arange(3)

    class Copying(OnlyDLPack):
        def __dlpack__(self, **options):
            return self.array.__dlpack__(copy=True, **options)

    assert sw.reduce(Copying(values), sw.add) == 3
    with pytest.raises(ValueError, match="read-only"):
        sw.scan(values, sw.add, out=Copying(values))


def test_cupy_in_and_out(cupy):
    rgb = np.abs(random_bytes(3000, "i4")).reshape(1000, 3)
    greenest = sw.reduce(cupy.asarray(rgb).view(Pixel.dtype), greener, Pixel(0, 0, 0))
    assert isinstance(greenest, cupy.ndarray) and greenest.shape == ()
    assert greenest.get().item() == tuple(rgb[rgb[:, 1].argmax()])
    assert_same(sw.scan(cupy.asarray(rgb)[::-2].T, sw.add).get(), rgb[::-2].T.cumsum())
    assert_same(cupy.asarray(sw.asarray(rgb, device="cuda")).get(), rgb)


def stall(cupy):
    cupy.RawKernel(SPIN, "spin")((1,), (1,), (np.int64(10**9),))


def sum_of_running_maximum(x, **options):
    return sw.reduce(sw.scan(x, sw.maximum, **options), sw.add, **options)


def test_cupy_calls_queue_on_the_current_stream(cupy):
    with cupy.cuda.Stream(non_blocking=True) as stream:
        sum_of_running_maximum(cupy.full(2**24, 1, "i4")).get()
        stall(cupy)
        total = sum_of_running_maximum(cupy.full(2**24, 3, "i4"))
        assert not stream.done
    with cupy.cuda.Stream(non_blocking=True):
        cupy.full(2**24, 7, "i4")
    stream.synchronize()
    assert total.get() == 50331648


def test_torch_calls_queue_on_the_current_stream(cupy):
    torch = pytest.importorskip("torch")
    with torch.cuda.stream(stream := torch.cuda.Stream()):
        sum_of_running_maximum(torch.full((2**24,), 1, device="cuda")).item()
        torch.cuda._sleep(10**9)
        total = sum_of_running_maximum(torch.full((2**24,), 3, device="cuda"))
        assert not stream.query()
        pair = sw.transform(lambda v: (v, v), total)
    assert pair.get().item() == (50331648, 50331648)


def test_a_named_stream_follows_the_arrays_own_and_keeps_them_alive(cupy):
    named = cupy.cuda.Stream(non_blocking=True)
    with cupy.cuda.Stream(non_blocking=True):
        sum_of_running_maximum(cupy.full(2**24, 1, "i4"), stream=named)
        sw.synchronize()
        stall(cupy)
        threes = cupy.full(2**24, 3, "i4")
        with named:
            stall(cupy)
            stall(cupy)
        total = sum_of_running_maximum(threes, stream=named)
        del threes
        reused = [cupy.full(2**24, 7, "i4") for _ in range(3)]
        assert not named.done
    sw.synchronize(named)
    assert (total.get(), len(reused)) == (50331648, 3)


def test_a_cupy_graph_keeps_the_results_that_were_dropped(cupy):
    x, out = cupy.ones(10**6, "i4"), cupy.zeros(10**6, "i8")
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        sw.scan(sw.scan(x, sw.add), sw.add, out=out)
        graph = stream.end_capture()
        bystander = cupy.full(10**6, 7, "i8")
        for value in (1, 2, 3):
            x.fill(value)
            graph.launch(stream)
            assert_same(out.get(), np.full(10**6, value).cumsum().cumsum())
        assert (bystander.get() == 7).all()


def test_a_torch_graph_replays_with_new_data(real_gpu):
    torch = pytest.importorskip("torch")
    x = torch.zeros(10**6, dtype=torch.int32, device="cuda")
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        sums = sw.scan(sw.sort(x + 1), sw.add)
        pair = sw.transform(lambda v: (v, v), sums[-1])
    for most in (3, 2**30, 10**4):
        x.random_(most)
        graph.replay()
        assert torch.equal(sums, (x + 1).sort().values.cumsum(0))
        assert pair.item() == (sums[-1].item(),) * 2


def test_a_named_stream_keeps_a_captured_tensor_alive(real_gpu):
    torch = pytest.importorskip("torch")
    side, indices = torch.cuda.Stream(), torch.arange(2**20, device="cuda")

    def queue(value):
        table = torch.full((2**20,), value, device="cuda")
        with torch.cuda.stream(side):
            torch.cuda._sleep(10**9)
        return sw.transform(lambda i: table[i], indices, out=out, stream=side)

    out = torch.empty_like(indices)
    queue(1)
    sw.synchronize()
    queue(3)
    reused = [torch.full((2**20,), 7, device="cuda") for _ in range(3)]
    sw.synchronize(side)
    assert out.unique().tolist() == [3] and reused[0][0] == 7


def test_managed_and_pinned_arrays_of_libraries(cupy):
    torch = pytest.importorskip("torch")
    with cupy.cuda.using_allocator(cupy.cuda.malloc_managed):
        managed = cupy.arange(1000)
    assert_same(sw.scan(managed, sw.add).get(), np.arange(1000).cumsum())
    assert_same(sw.scan(OnlyDLPack(managed), sw.add).get(), np.arange(1000).cumsum())
    pinned = torch.arange(1000).pin_memory()
    assert torch.equal(sw.scan(pinned, sw.add), pinned.cumsum(0))
    assert_same(sw.asarray(pinned, device="cuda").get(), np.arange(1000))


def test_threads_keep_to_their_own_current_streams(cupy):
    def totals(t):
        with cupy.cuda.Stream(non_blocking=True):
            sums = [sw.reduce(cupy.arange(10**5) + t, sw.add) for _ in range(20)]
            return {int(total) - 10**5 * t for total in sums}

    with ThreadPoolExecutor(8) as pool:
        assert set().union(*pool.map(totals, range(8))) == {4999950000}


def test_sorts_queue_behind_a_slow_kernel_without_waiting(cupy):
    sleep = cupy.RawKernel(
        'extern "C" __global__ void sleep() { for (int i = 1000; i--;) __nanosleep(1000000); }',
        "sleep",
    )
    records = sw.zeros(10**5, "i4,(9,)i4", device="cuda")
    rows = cupy.zeros((300, 300), "i4")

    def queue_work():
        filled = cupy.empty(2**24, "i4")
        filled.fill(3)
        sw.sort(records, key="f0", stream=stream)
        sw.argsort(rows, axis=0)
        sw.top_k(filled, 10)
        return sw.reduce(sw.sort(filled), sw.add)

    with cupy.cuda.Stream(non_blocking=True) as stream:
        queue_work()
        stream.synchronize()
        sleep((1,), (1,), ())
        slept = stream.record()
        total = queue_work()
        assert not slept.done
    with cupy.cuda.Stream(non_blocking=True):
        cupy.empty(2**24, "i4").fill(5)
    stream.synchronize()
    assert total.get() == 50331648
