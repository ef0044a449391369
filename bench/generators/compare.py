"""Compares the ways to advance a generator, and prints the results as CSV.

It needs a GPU and CuPy. README.md has the command.
"""

import itertools
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cupy
from resources import registers_and_spills
from states import HEAVY, LIGHT, MODULUS
from ways import WAYS

import swath as sw
from harness.rows import device_ms, expect, time_in_turn, wall_ms

LAUNCH, LAUNCHES, SEGMENT = 2**30, 4, 1024


def reduce(items, out):
    sw.reduce(items, sw.add, out=out[:1])


def segmented_reduce(items, out):
    offsets = sw.arange(0, len(items) + 1, SEGMENT)
    sw.segmented_reduce(items, offsets, sw.add, out=out[: len(offsets) - 1])


def cold_build(state, algorithm, way, out, dumps):
    """The time of a first call that has a later launch, and the GPU programs that it builds."""
    sw.clear_cache()
    for dump in dumps.iterdir():
        dump.unlink()
    build_ms = wall_ms(lambda: algorithm(way(state, LAUNCH, SEGMENT), out))
    return build_ms, [dump.read_bytes() for dump in dumps.glob("*.cu")]


def kernel_ms(state, algorithm, way, outs):
    bases = range(0, LAUNCHES * LAUNCH, LAUNCH)
    launches = [way(state, base, LAUNCH) for base in bases]
    outs.fill(0)
    (milliseconds,) = time_in_turn(
        device_ms, lambda: list(map(algorithm, launches, outs)), rounds=3
    )
    for base, sums in zip(bases, outs.get(), strict=True):
        expect(int(sums.sum()) % MODULUS == state.sum_of(base, base + LAUNCH))
        if algorithm is segmented_reduce:
            expect(int(sums[7]) == state.sum_of(base + 7 * SEGMENT, base + 8 * SEGMENT))
    return milliseconds


def main(dumps):
    os.environ.update(SWATH_DUMP_DIR=str(dumps), SWATH_CACHE_DIR=str(dumps.parent / "cache"))
    os.environ["CUDA_CACHE_DISABLE"] = "1"
    dumps.mkdir()
    sw.set_option("cache_bytes", 0)
    outs = cupy.zeros((LAUNCHES, LAUNCH // SEGMENT), cupy.uint64)
    reduce(sw.arange(9), outs[0])  # Loads NVRTC.
    rows = []
    for state, algorithm, way in itertools.product(
        (LIGHT, HEAVY), (reduce, segmented_reduce), WAYS
    ):
        build_ms, programs = cold_build(state, algorithm, WAYS[way], outs[0], dumps)
        times = f"{kernel_ms(state, algorithm, WAYS[way], outs):.2f},{build_ms:.0f}"
        rows.append((f"{state.name},{algorithm.__name__},{way}", programs, times))

    architecture = cupy.cuda.Device().compute_capability
    with ThreadPoolExecutor() as pool:
        used = list(pool.map(lambda row: registers_and_spills(row[1], architecture), rows))
    print("state,algorithm,way,registers,spill_bytes,kernel_ms,build_ms")
    for (name, _, times), (registers, spills) in zip(rows, used, strict=True):
        print(f"{name},{registers},{spills},{times}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder) / "dumps")
