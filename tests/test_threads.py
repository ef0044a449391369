"""Threads, forks and several devices."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import swath as sw
from processes import run_python


def test_eight_threads_from_a_cold_cache(backend, tmp_path):
    script = """
        from concurrent.futures import ThreadPoolExecutor
        kind = os.environ["DEVICE"]
        devices = [f"cuda:{i}" for i in range(sw.gpu_count())] if kind == "cuda" else [kind]
        plus = lambda a, b: a + b

        def total(t):
            x = sw.asarray(np.arange(100_000) + t, device=devices[t % len(devices)])
            return {int(sw.reduce(x, plus)) - 100_000 * t for _ in range(20)}

        with ThreadPoolExecutor(8) as pool:
            print(set().union(*pool.map(total, range(8))))
    """
    assert run_python(script, DEVICE=backend.device, SWATH_CACHE_DIR=tmp_path) == ["{4999950000}"]


def test_c18_threads_keep_their_current_device(gpu, driver):
    def work(t):
        x = sw.asarray(np.arange(1000) + t, device=f"cuda:{t % sw.gpu_count()}")
        with driver.on(t // 2 % sw.gpu_count()):
            context = driver.call("cuCtxGetCurrent", ...)
            total = sw.reduce(x, sw.add)
            return (
                int(total),
                total.device == x.device,
                driver.call("cuCtxGetCurrent", ...) == context,
            )

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(8))) == [(499500 + 1000 * t, True, True) for t in range(8)]


def test_threads_share_a_stream(gpu, small_tiles):
    """Each scan takes several launches, between which those of other threads fall."""

    def is_right(t):
        items = np.arange(150_000) * t
        x = gpu.put(items)
        return all((sw.scan(x, sw.add).get() == items.cumsum()).all() for _ in range(3))

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(is_right, range(4)))


def test_threads_on_one_stream_have_scratch_of_their_own(gpu):
    """Each sort passes its items from one launch to the next through scratch."""

    def is_right(t):
        items = np.random.default_rng(t).permutation(9000) + t
        x = gpu.put(items)
        return all((sw.sort(x).get() == np.arange(9000) + t).all() for _ in range(6))

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(is_right, range(4)))


def test_other_threads_run_during_a_call():
    """The operator gives its answer only if another thread acts meanwhile."""
    signals = np.zeros(2, "i8")
    waiting = sw.c_op(
        """long wait(long address) {
            volatile long *signals = (volatile long *)address;
            signals[0] = 1;
            for (long i = 0; i < 20000000000 && !signals[1]; i++) {}
            return signals[1];
        }"""
    )
    with ThreadPoolExecutor(1) as other:
        answer = other.submit(sw.transform, waiting, np.array([signals.ctypes.data]))
        while not signals[0] and not answer.done():
            time.sleep(0.001)
        signals[1] = 42
        assert answer.result().tolist() == [42]


def queue_a_bad_index(gpu, **options):
    op = sw.c_op("double f(long i, Table table) { return sw_at(table, i); }", gpu.put(np.ones(3)))
    sw.transform(op, gpu.put([7]), out=gpu.put([0.0]), **options)


def test_any_thread_hears_of_a_bad_index_once(gpu):
    with ThreadPoolExecutor(1) as other:
        other.submit(queue_a_bad_index, gpu).result()
        with pytest.raises(sw.BoundsError, match="another thread"):
            sw.synchronize()
        sw.synchronize()
        assert other.submit(sw.reduce, gpu.put([1, 2]), sw.add).result().item() == 3


def test_a_thread_that_waits_for_its_faulty_call_hears_of_it_too(gpu):
    with ThreadPoolExecutor(1) as other:
        other.submit(queue_a_bad_index, gpu).result()
        with pytest.raises(sw.BoundsError):
            sw.synchronize()
        with pytest.raises(sw.BoundsError, match="this thread"):
            other.submit(sw.synchronize).result()


def test_a_bad_index_is_raised_by_its_own_stream_and_no_other(gpu, driver):
    faulty, sound = driver.stream(), driver.stream()
    with ThreadPoolExecutor(1) as other:
        other.submit(queue_a_bad_index, gpu, stream=faulty).result()
        driver.call("cuCtxSynchronize")
        sw.synchronize(sound)
        assert sw.reduce(sw.take(gpu.put([1, 2]), gpu.put([1])), sw.add).item() == 2
        with pytest.raises(sw.BoundsError, match="another thread"):
            sw.synchronize(faulty)


@pytest.mark.usefixtures("gpu")
def test_a_fault_in_the_last_call_is_reported_at_exit(tmp_path):
    script = f"""if True:
        import swath as sw
        put = lambda x: sw.asarray(x, device="cuda")
        unclosed = open({str(tmp_path / "log")!r}, "w")
        unclosed.write("kept")
        sw.segmented_reduce(put([1, 2]), put([0, 7]), sw.add, out=put([0]))
    """
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert ended.returncode == 1 and "offsets were out of range" in ended.stderr
    assert (tmp_path / "log").read_text() == "kept"


def test_the_pool_survives_a_fork():
    script = """
        import warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        x = np.ones(1 << 20, "i8")
        print(sw.reduce(x, sw.add), flush=True)
        if os.fork() == 0:
            print(sw.reduce(x, sw.add), sw.scan(x, sw.add)[-1], flush=True)
            print(len(os.listdir("/proc/self/task")), flush=True)
            os._exit(0)
        os.wait()
    """
    assert run_python(script, SWATH_THREADS=3) == ["1048576", "1048576 1048576", "3"]


def test_a_bad_index_outlives_its_thread(gpu):
    script = """
        import threading, time
        put = lambda x: sw.asarray(x, device="cuda")
        op = sw.c_op("double f(long i, Table t) { return sw_at(t, i); }", put([1.0]))
        thread = threading.Thread(target=lambda: sw.transform(op, put([7]), out=put([0.0])))
        thread.start()
        thread.join()
        while os.path.exists(f"/proc/self/task/{thread.native_id}"):
            time.sleep(0.01)
        try:
            sw.synchronize()
        except sw.BoundsError as error:
            print(error)
    """
    assert "another thread" in run_python(script)[0]
