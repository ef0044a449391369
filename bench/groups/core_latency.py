"""What a small call costs the host, and how long a new process waits for its first result."""

import os
import statistics
import subprocess
import sys
import tempfile
from functools import partial

import numpy as np

import swath as sw
from harness.records import Pixel, greener, greenest_row
from harness.rows import Row, expect, time_in_turn, wall_ms

CALLS = 2000
PROCESSES = 3


def time_calls(synchronize, *calls):
    def mean_ms(call):
        def batch():
            for _ in range(CALLS):
                call()

        synchronize()
        return wall_ms(batch) / CALLS

    return time_in_turn(mean_ms, *calls, rounds=7)


def call_pixels():
    import cupy

    channels = np.random.default_rng(0).integers(0, 256, (1000, 3), np.int32)
    pixels = cupy.asarray(channels.ravel()).view(Pixel.dtype)
    numbers = cupy.asarray(channels[:, 1])
    black = Pixel(0, 0, 0)
    expect(sw.reduce(pixels, greener, black).get().tobytes() == greenest_row(channels).tobytes())
    return time_calls(
        cupy.cuda.Device().synchronize,
        lambda: sw.reduce(pixels, greener, black),
        lambda: cupy.sum(numbers),
    )


def small_tensor():
    """Whole floats: the sums are exact, and PyTorch needs no cast as it would for int32."""
    import torch

    return torch, torch.randint(100, (1000,), dtype=torch.float32, device="cuda")


def time_beside(torch, ours, theirs):
    expect(torch.equal(ours(), theirs()))
    return time_calls(torch.cuda.synchronize, ours, theirs)


def call_reduce():
    torch, x = small_tensor()
    return time_beside(torch, lambda: sw.reduce(x, sw.add), lambda: torch.sum(x))


def call_axis():
    torch, x = small_tensor()
    return time_beside(torch, lambda: sw.reduce(x, sw.add, axis=0), lambda: torch.sum(x, 0))


def call_transform():
    torch, x = small_tensor()
    return time_beside(torch, lambda: sw.transform(lambda a: a * 2, x), lambda: torch.mul(x, 2))


def call_scan():
    torch, x = small_tensor()
    return time_beside(torch, lambda: sw.scan(x, sw.add), lambda: torch.cumsum(x, 0))


def first_call_ms(algorithm, cache):
    # NVRTC has a disk cache of its own, which would flatter a cold start.
    caches = {"SWATH_CACHE_DIR": f"{cache}/swath", "CUDA_CACHE_PATH": f"{cache}/cuda"}
    environment = {**os.environ, **caches, "PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-m", "harness.first_call", algorithm]
    return float(subprocess.check_output(command, env=environment))


def first_cold(algorithm, recorded_ms):
    with tempfile.TemporaryDirectory() as folder:
        times = [first_call_ms(algorithm, f"{folder}/{i}") for i in range(PROCESSES)]
    return [statistics.median(times), recorded_ms]


def first_warm(algorithm, recorded_ms):
    with tempfile.TemporaryDirectory() as folder:
        times = [first_call_ms(algorithm, folder) for _ in range(1 + PROCESSES)]
    return [statistics.median(times[1:]), recorded_ms]


# The figures are cuda.compute 3.6's, recorded once on an H100 80GB HBM3.
ROWS = [
    Row("call.reduce", call_reduce, needs=("torch",)),
    Row("call.axis", call_axis, needs=("torch",)),
    Row("call.transform", call_transform, needs=("torch",)),
    Row("call.scan", call_scan, needs=("torch",)),
    Row("call.pixels", call_pixels, needs=("cupy",)),
    Row("first.reduce.cold", partial(first_cold, "reduce", 3440), needs=("cupy",)),
    Row("first.reduce.warm", partial(first_warm, "reduce", 3450), needs=("cupy",)),
    Row("first.scan.cold", partial(first_cold, "scan", 3580), needs=("cupy",)),
    Row("first.sort.cold", partial(first_cold, "sort", 6450), needs=("cupy",)),
]
