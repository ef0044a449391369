"""How long NVRTC takes over a kernel that includes the whole block library, and over its CUB twin.

The twin includes only the CUB header that it needs.
"""

import ctypes
import shutil
from functools import partial
from pathlib import Path

from harness.rows import Row, time_in_turn, wall_ms

INCLUDE = Path(__file__).resolve().parents[2] / "include"
KERNEL = """
#include <%s>
struct Before { __device__ bool operator()(int a, int b) const { return a < b; } };
extern "C" __global__ __launch_bounds__(128) void kernel(int *tile) {
    int items[8];
    for (int k = 0; k < 8; k++) items[k] = tile[threadIdx.x * 8 + k];
    %s;
    for (int k = 0; k < 8; k++) tile[threadIdx.x * 8 + k] = items[k];
}
"""
# swath's storage and call, then CUB's class and call.
TWINS = {
    "reduce": (
        "WarpTotals<int, 128>",
        "items[0] = swath::block_reduce_items(shared, items, swath::Plus())",
        "BlockReduce<int, 128>",
        "items[0] = Block(shared).Sum(items)",
    ),
    "scan": (
        "ThreadTotals<int, 128>",
        "swath::block_inclusive_scan(shared, items, items, swath::Plus())",
        "BlockScan<int, 128>",
        "Block(shared).InclusiveSum(items, items)",
    ),
    "radix_sort": (
        "RadixSortStorage<int, 128, 8>",
        "swath::block_radix_sort(shared, items, items)",
        "BlockRadixSort<int, 128, 8>",
        "Block(shared).Sort(items)",
    ),
    "merge_sort": (
        "MergeSortStorage<int, 128, 8>",
        "swath::block_merge_sort(shared, items, items, Before())",
        "BlockMergeSort<int, 128, 8>",
        "Block(shared).StableSort(items, Before())",
    ),
}


def compile_source(nvrtc, options, source):
    program, given = ctypes.c_void_p(), [option.encode() for option in options]
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.encode(), b"kernel.cu", 0, None, None)
    error = nvrtc.nvrtcCompileProgram(program, len(given), (ctypes.c_char_p * len(given))(*given))
    nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    if error:
        raise RuntimeError(f"NVRTC failed with error {error} on {source}")


def compile_twins(name):
    toolkit = Path(shutil.which("nvcc")).resolve().parents[1]
    nvrtc = ctypes.CDLL(str(toolkit / "lib64/libnvrtc.so"))
    folders = INCLUDE, toolkit / "include", toolkit / "include/cccl"
    options = ["-arch=sm_90", "-std=c++17", "--no-cache", *(f"-I{path}" for path in folders)]
    storage, call, block, cub_call = TWINS[name]
    sources = (
        KERNEL % ("swath/block.cuh", f"__shared__ swath::{storage} shared; {call}"),
        KERNEL
        % (
            f"cub/block/block_{name}.cuh",
            f"using Block = cub::{block}; __shared__ Block::TempStorage shared; {cub_call}",
        ),
    )
    return time_in_turn(
        wall_ms, *(partial(compile_source, nvrtc, options, s) for s in sources), rounds=3
    )


ROWS = [Row(f"block.compile.{name}", partial(compile_twins, name)) for name in TWINS]
