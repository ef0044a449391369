"""Times every feature on awkward shapes, and lists the slowest beside a copy of the same bytes.

It looks for slow corners; the tests check the results. `copies` is a call's time over that copy's.
Features that start with `c.` go through the C API, in sweep.c; `make build` builds that.
"""

import argparse
import csv
import itertools
import subprocess
import sys
import time
from fnmatch import fnmatchcase
from functools import cached_property, partial
from pathlib import Path

import numpy as np

sys.path.insert(1, str(Path(__file__).resolve().parents[1] / "python"))

import swath as sw
import swath.compute as compute

IN_C = Path(__file__).resolve().parents[1] / "build" / "sweep"
COUNTS = (10, 10**4, 10**7, 10**9)
LEAST_SECONDS = 0.005
SEGMENT_LENGTH = 100


def noise(i):
    return np.int32(np.uint64(i) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(49))


def numbers(dtype, count, device):
    return sw.transform(noise, sw.arange(count), out=sw.empty(count, dtype, device=device))


def records(size, count, device):
    x = sw.zeros(count, [("key", "i4"), ("rest", "u1", size - 4)], device=device)
    sw.transform(noise, sw.arange(count), out=x["key"])
    return x


def nest(count, device):
    x = numbers("i4", count, device)
    for _ in range(4):
        x = sw.reverse(
            sw.map(lambda pair: np.int32(pair[0] ^ pair[1] & 1), sw.zip(x, sw.arange(count)))
        )
    return x


# The bytes that an item takes in memory, and how to make so many items on a device.
SHAPES = {
    "int32": (4, partial(numbers, "i4")),
    "float16": (2, partial(numbers, "f2")),
    "misaligned": (4, lambda count, device: numbers("i4", count + 1, device)[1:]),
    "field": (12, lambda count, device: records(12, count, device)["key"]),
    "nest": (4, nest),
    **{f"record{size}": (size, partial(records, size)) for size in (5, 24, 100, 1000)},
}


class Case:
    """The items of one shape, with operators for them and the other arguments of the features."""

    def __init__(self, shape, count, device):
        self.count, self.device = count, device
        self.x = SHAPES[shape][1](count, device)
        self.is_record = shape.startswith("record")
        self.is_contiguous = shape not in ("field", "nest")
        self.key = key = (lambda item: item.key) if self.is_record else (lambda item: item)
        self.order = {"key": "key"} if self.is_record else {}
        self.larger = lambda a, b: b if key(b) > key(a) else a
        self.less = lambda a, b: key(a) < key(b)
        self.is_low = lambda item: key(item) < 2**14
        self.out = sw.asarray(sw.transform(lambda item: item, self.x))

    def _from_index(self, function, count):
        return sw.asarray(sw.map(function, sw.arange(count)), device=self.device)

    @cached_property
    def runs(self):
        return self._from_index(lambda i: np.int32(i >> 2), self.count)

    @cached_property
    def offsets(self):
        count = self.count
        return self._from_index(
            lambda i: min(i * SEGMENT_LENGTH, count), -(-count // SEGMENT_LENGTH) + 1
        )

    @cached_property
    def ordered(self):
        return sw.sort(self.x, **self.order)

    @cached_property
    def total(self):
        return sw.empty(1, np.int64, device=self.device)

    def through_compute(self, function, **arguments):
        return self.is_contiguous and partial(function, num_items=self.count, **arguments)


# Each gives the call to time, or False if the feature is not for the shape.
FEATURES = {
    "reduce": lambda c: partial(sw.reduce, c.x, c.larger),
    "scan": lambda c: partial(sw.scan, c.x, c.larger, out=c.out),
    "transform": lambda c: partial(sw.transform, lambda item: item, c.x, out=c.out),
    "argmax": lambda c: partial(sw.argmax, c.x, **c.order),
    "select": lambda c: partial(sw.select, c.x, c.is_low, out=c.out),
    "partition": lambda c: partial(sw.partition, c.x, c.is_low),
    "unique_by_key": lambda c: partial(sw.unique_by_key, c.runs, c.x),
    "reduce_by_key": lambda c: partial(sw.reduce_by_key, c.runs, c.x, c.larger),
    "scan_by_key": lambda c: partial(sw.scan_by_key, c.runs, c.x, c.larger, out=c.out),
    "segmented_reduce": lambda c: partial(sw.segmented_reduce, c.x, c.offsets, c.larger),
    "segmented_scan": lambda c: partial(sw.segmented_scan, c.x, c.offsets, c.larger, out=c.out),
    "segmented_select": lambda c: partial(sw.segmented_select, c.x, c.offsets, c.is_low),
    "histogram": lambda c: partial(sw.histogram, sw.map(c.key, c.x), 100, (0, 2**15)),
    "searchsorted": lambda c: partial(sw.searchsorted, c.ordered, c.x, **c.order),
    "sort": lambda c: partial(sw.sort, c.x, out=c.out, **c.order),
    "merge_sort": lambda c: partial(sw.sort, c.x, out=c.out, less=c.less),
    "argsort": lambda c: partial(sw.argsort, c.x, **c.order),
    "segmented_sort": lambda c: partial(sw.segmented_sort, c.x, c.offsets, out=c.out, **c.order),
    "merge": lambda c: partial(sw.merge, c.ordered[::2], c.ordered[1::2], out=c.out, **c.order),
    "top_k": lambda c: partial(sw.top_k, c.x, 10, **c.order),
    "unique": lambda c: partial(sw.unique, c.x),
    "group_by": lambda c: partial(sw.group_by, sw.map(c.key, c.x), c.x, c.larger),
    "compute.reduce": lambda c: c.through_compute(
        compute.reduce_into, d_in=c.x, d_out=c.out, op=c.larger, h_init=np.zeros(1, c.out.dtype)
    ),
    "compute.scan": lambda c: c.through_compute(
        compute.inclusive_scan, d_in=c.x, d_out=c.out, op=c.larger
    ),
    "compute.select": lambda c: c.through_compute(
        compute.select, d_in=c.x, d_out=c.out, d_num_selected_out=c.total, cond=c.is_low
    ),
    "compute.merge_sort": lambda c: c.through_compute(
        compute.merge_sort, d_in_keys=c.x, d_out_keys=c.out, op=c.less
    ),
}

C_FEATURES = [f"c.{name}" for name in FEATURES if "." not in name]


def seconds(call):
    """The mean time of calls queued back to back, after one that warms up."""
    call()
    for repeats in (4**power for power in itertools.count()):
        sw.synchronize()
        start = time.perf_counter()
        for _ in range(repeats):
            call()
        sw.synchronize()
        if (taken := time.perf_counter() - start) > LEAST_SECONDS:
            return taken / repeats


def copy_seconds(size, device):
    source, target = (sw.zeros(size, np.uint8, device=device) for _ in range(2))
    return seconds(partial(target.__setitem__, ..., source))


def times_in_c(features, shape, count, device):
    sw.synchronize()  # The pool then gives freed memory back.
    names = [feature.removeprefix("c.") for feature in features]
    command = [IN_C, device, shape, str(count), *names]
    printed = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout if names else b""
    return zip(features, map(float, printed.split()), strict=True)


def times_in_python(features, shape, count, device):
    case = Case(shape, count, device)
    for feature in features:
        if call := FEATURES[feature](case):
            yield feature, seconds(call)


def times(features, *case):
    yield from times_in_c([each for each in features if each in C_FEATURES], *case)
    yield from times_in_python([each for each in features if each in FEATURES], *case)


def measure(chosen, device, counts, most_bytes):
    for shape, count in itertools.product(chosen, counts):
        if chosen[shape] and (size := SHAPES[shape][0] * count) <= most_bytes:
            copy = copy_seconds(size, device)
            for feature, taken in times(chosen[shape], shape, count, device):
                yield feature, shape, count, f"{1000 * taken:.4f}", f"{taken / copy:.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", help="cpu or cuda")
    parser.add_argument("patterns", nargs="*", default=["*"], help="such as 'sort*/record24'")
    parser.add_argument(
        "--most-bytes",
        type=float,
        default=1.1e9,
        help="of an input; a case takes up to 14 times that",
    )
    parser.add_argument("--counts", type=int, nargs="+", default=COUNTS)
    arguments = parser.parse_args()
    chosen = {
        shape: [
            feature
            for feature in (*FEATURES, *C_FEATURES)
            if any(fnmatchcase(f"{feature}/{shape}", pattern) for pattern in arguments.patterns)
        ]
        for shape in SHAPES
    }
    rows = []
    try:
        rows.extend(measure(chosen, arguments.device, arguments.counts, arguments.most_bytes))
    finally:
        header = ("feature", "shape", "items", "ms", "copies")
        csv.writer(sys.stdout, lineterminator="\n").writerows(
            [header, *sorted(rows, key=lambda row: -float(row[-1]))]
        )


if __name__ == "__main__":
    main()
