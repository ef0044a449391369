"""Runs of consecutive numbers whose Collatz sequences are equally long.

Neither the numbers nor their step counts are ever stored. One pass counts the runs, and a second
fills arrays of exactly that size.
"""

import numpy as np

import swath as sw


def steps(n):
    count = 0
    while n > 1:
        n = np.uint32(3 * n + 1) if n & 1 else n >> 1
        count += 1
    return np.uint32(count)


starts = sw.arange(3, 3 + 2**20, dtype=np.uint32)
lengths = sw.map(steps, starts)

runs = int(sw.unique_by_key(lengths, starts, out=(sw.discard(), sw.discard())))
run_steps, run_starts = sw.empty(runs, np.uint32), sw.empty(runs, np.uint32)
sw.unique_by_key(lengths, starts, out=(run_steps, run_starts))

first = zip(run_steps.get()[:12], run_starts.get()[:12], strict=True)
print(f"{runs} runs")
print("(steps,start):", *(f"({count},{start})" for count, start in first))
