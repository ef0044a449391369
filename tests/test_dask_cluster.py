"""swath.dask on worker processes of this machine."""

import os
import re
import subprocess
import sys
from pathlib import Path

import dask
import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster

import swath as sw
import swath.dask as swd

MEMORY_LIMIT = 400 << 20
# Workers spill by the size of their data alone. Dask would pause one for good if its libraries
# took most of the limit, so the test checks what the data adds.
SPILLING = {"target": 0.3, "spill": False, "pause": False, "terminate": False}

SCRIPT = """
import sys, dask.array as da, numpy as np, swath as sw, swath.dask as swd
from distributed import Client

@sw.struct
class Span:
    first: np.int64
    last: np.int64

def join(a, b):
    return Span(a.first, b.last)

with Client(sys.argv[1]):
    x = da.from_array(np.arange(1, 101), chunks=((0, 60, 0, 1, 39),))
    print(swd.reduce(swd.transform(lambda n: Span(n, n), x), join, Span(-7, 0)).compute())
"""


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    settings = {"n_workers": 2, "threads_per_worker": 1, "memory_limit": MEMORY_LIMIT}
    folder = tmp_path_factory.mktemp("workers")
    with (
        # A worker waits this long for data from one that has just ended. The default is 30 s.
        dask.config.set({"distributed.comm.timeouts.connect": "4s"}),
        dask.config.set({f"distributed.worker.memory.{k}": v for k, v in SPILLING.items()}),
        LocalCluster(
            host="127.0.0.1", dashboard_address="127.0.0.1:0", local_directory=folder, **settings
        ) as c,
        Client(c, set_as_default=False) as client,
    ):
        yield client


def permutation(count, chunk):
    """`count` is a power of two."""
    return swd.transform(lambda i: i * 0x9E3779B1 % count, da.arange(count, chunks=chunk))


def ends_if_consecutive(x):
    """The first and last items if each is one more than the one before, and else (-1, -1)."""

    def join(a, b):
        return (a.f0, b.f1) if min(a.f0, b.f0) >= 0 and a.f1 + 1 == b.f0 else (-1, -1)

    return swd.reduce(swd.transform(lambda n: (n, n), x, dtype="i4,i4"), join)


def test_operators_and_structs_of_a_main_module(client):
    output = subprocess.check_output(
        [sys.executable, "-c", SCRIPT, client.scheduler.address],
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        text=True,
    )
    assert output == "(-7, 100)\n"


def test_data_larger_than_all_the_workers_memory(client):
    def peak_bytes():
        return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])

    def peaks_after_sorting(x):
        assert client.compute(ends_if_consecutive(swd.sort(x))).result().item() == (0, x.size - 1)
        return client.run(peak_bytes)

    x = permutation(2**27, 2**21)
    assert x.nbytes > 2 * MEMORY_LIMIT
    before, after = peaks_after_sorting(permutation(2**10, 2**6)), peaks_after_sorting(x)
    assert max(after[worker] - before[worker] for worker in after) < MEMORY_LIMIT


def test_a_worker_ends_in_the_middle(client, tmp_path):
    def end_once(chunk, marker=Path(tmp_path, "ended")):
        if chunk.size and chunk[0] > 2**15 and not marker.exists():
            marker.touch()
            os._exit(1)
        return chunk

    ordered = swd.sort(permutation(2**16, 2**12)).map_blocks(end_once, meta=np.empty(0, np.int64))
    highest = swd.scan(ordered, sw.maximum)
    assert client.compute(ends_if_consecutive(highest)).result().item() == (0, 2**16 - 1)
    assert (tmp_path / "ended").exists()
