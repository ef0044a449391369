"""Prints as CSV the memory in use over many calls and distinct operators. It should level off."""

import argparse
import itertools
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import swath as sw

REPORTS = 10


def report(phase: str, count: int, device: str) -> None:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    host_mib, gpu_mib = f"{pages * os.sysconf('SC_PAGESIZE') / 2**20:.1f}", ""
    if device != "cpu":
        import cupy

        sw.synchronize()
        free, total = cupy.cuda.runtime.memGetInfo()
        gpu_mib = f"{(total - free) / 2**20:.1f}"
    print(phase, count, host_mib, gpu_mib, sw.cache_info().loaded, sep=",", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", help="cpu or cuda")
    parser.add_argument("--calls", type=int, default=100_000)
    parser.add_argument("--operators", type=int, default=3000)
    arguments = parser.parse_args()
    sw.set_option("cache_bytes", 0)
    x = sw.asarray(np.arange(1000), device=arguments.device)
    print("phase,count,host_mib,gpu_mib,programs")

    calls = itertools.cycle(
        [
            lambda: sw.reduce(x, lambda a, b: max(a, b)),
            lambda: sw.scan(sw.zip(x, x), sw.add),
            lambda: sw.select(x, lambda item: item % 3 == 0),
            lambda: sw.sort(x[::-1]),
            lambda: sw.histogram(x, 7),
        ]
    )
    step = arguments.calls // REPORTS
    for done in range(step, arguments.calls + 1, step):
        for call in itertools.islice(calls, step):
            call()
        report("calls", done, arguments.device)

    def use_new_operator(number: int) -> None:
        sw.transform(eval(f"lambda item: item + {number}"), x)

    step = arguments.operators // REPORTS
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for done in range(step, arguments.operators + 1, step):
            list(pool.map(use_new_operator, range(done - step, done)))
            report("operators", done, arguments.device)


if __name__ == "__main__":
    main()
