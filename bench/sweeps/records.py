"""Each algorithm on awkward items, such as records and nested sequences, beside a copy of them.

No peer takes these items, so the tests check the results.
"""

from functools import cached_property, partial

import numpy as np

import swath as sw
import swath.compute as compute
from sweeps.case import Case, log_uniform, pick

FEWEST_ITEMS = 10**5
MOST_BYTES = 2**30  # Of the items. A call takes up to 14 times that.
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
KINDS = {
    "int32": (4, partial(numbers, "i4")),
    "float16": (2, partial(numbers, "f2")),
    "misaligned": (4, lambda count, device: numbers("i4", count + 1, device)[1:]),
    "field": (12, lambda count, device: records(12, count, device)["key"]),
    "nest": (4, nest),
    **{f"record{size}": (size, partial(records, size)) for size in (5, 24, 100, 1000)},
}


class Items:
    """The items of one kind, with operators for them and the other arguments of the algorithms."""

    def __init__(self, kind, count, device):
        self.count, self.device = count, device
        self.x = KINDS[kind][1](count, device)
        self.is_record = kind.startswith("record")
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
        return partial(function, num_items=self.count, **arguments)


ALGORITHMS = {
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


def draw(rng, algorithm, device, most_items):
    """swath.compute takes only arrays of adjacent items."""
    is_plain = algorithm.startswith("compute.")
    kind = pick(rng, [name for name in KINDS if not (is_plain and name in ("field", "nest"))])
    size = KINDS[kind][0]
    most_items = min(most_items, MOST_BYTES // size)
    count = log_uniform(rng, min(FEWEST_ITEMS, most_items), most_items)
    source, target = (sw.zeros(size * count, np.uint8, device=device) for _ in range(2))
    copy = partial(target.__setitem__, ..., source)
    return Case(f"{count} {kind}", ALGORITHMS[algorithm](Items(kind, count, device)), [copy], None)
