"""Threads, forks and several devices."""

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


def test_a_bad_index_is_reported_to_its_own_thread(gpu):
    op = sw.c_op("double f(long i, Table table) { return sw_at(table, i); }", gpu.put(np.ones(3)))
    with ThreadPoolExecutor(1) as other:
        other.submit(sw.transform, op, gpu.put([7]), out=gpu.put([0.0])).result()
        sw.synchronize()
        with pytest.raises(sw.BoundsError):
            other.submit(sw.synchronize).result()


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
    assert "a thread that has ended" in run_python(script)[0]
