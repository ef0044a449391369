"""Every block and warp primitive, with each kind of array-like, beside plain Python."""

from functools import reduce
from itertools import accumulate, pairwise
from operator import itemgetter

import numpy as np
import pytest

from block_kernels import Kernels

UNTOUCHED, OUTSIDE, BINS = (0xEE, 0), (9, 5), 19
BITS = {"unsigned char": 8, "unsigned short": 16, "unsigned": 32, "Wide": 32}

# A kind is its row's input and the output of the row before, each time with another shape.
KINDS = {
    # threads, items a thread, bits in a radix digit, and the item's two fields
    "CArray": (64, 2, 8, "unsigned", "unsigned"),
    "Wrapper": (96, 3, 4, "unsigned char", "unsigned char"),
    "Map": (32, 5, 1, "unsigned", "Wide"),
    "Zip": (128, 4, 9, "unsigned short", "unsigned short"),
    "Reverse": (160, 1, 6, "unsigned", "unsigned"),
    "Slice": (64, 6, 5, "unsigned", "unsigned"),
    "StdArray": (64, 3, 7, "unsigned", "Wide"),
    "CudaArray": (256, 2, 8, "unsigned", "unsigned"),
    "Span": (64, 8, 8, "unsigned char", "unsigned char"),
    "Mdspan": (1024, 1, 3, "unsigned", "unsigned short"),
    "SizedSpan": (32, 2, 11, "unsigned", "unsigned"),
}
first = itemgetter(0)


def compose(a, b):
    return a[0] * b[0] % 2**32, (a[1] * b[0] + b[1]) % 2**32


def subtract(a, b):
    return a[0] - b[0], a[1] - b[1]


def as_items(numbers):
    return [(int(number), int(number) >> 8) for number in numbers]


def in_chunks(items, length):
    return [items[at : at + length] for at in range(0, len(items), length)]


def by_chunks(items, length, function):
    return [result for chunk in in_chunks(items, length) for result in function(chunk)]


def moves(x):
    for layout in "blocked", "striped", "warp-striped":
        yield f"load {layout}", x
        yield f"store {layout}", x
    yield "exchange to striped", x
    yield "exchange to blocked", x
    yield "scatter", x[::-1]
    yield "shuffle", [x[(at - 37) % len(x)] for at in range(len(x))]
    yield "warp exchange", x


def block_folds(x, threads):
    seeded = list(accumulate(x, compose, initial=OUTSIDE))
    yield "reduce", [reduce(compose, x)] if x else []
    yield "inclusive scan", list(accumulate(x, compose))
    yield "its carry", [reduce(compose, x)] * threads if x else []
    yield "inclusive scan from a carry", seeded[1:]
    yield "its next carry", seeded[-1:] * threads
    yield "exclusive scan", seeded[:-1]
    yield "its total", seeded[-1:] * threads


def warp_folds(x, warp_tile):
    totals = [reduce(compose, chunk) for chunk in in_chunks(x, warp_tile)]
    yield "warp reduce", [item for total in totals for item in [total] + [UNTOUCHED] * 31]
    yield "warp inclusive scan", by_chunks(x, warp_tile, lambda p: accumulate(p, compose))
    yield "its carry", [total for total in totals for _ in range(32)]
    yield (
        "warp exclusive scan",
        by_chunks(x, warp_tile, lambda p: accumulate(p[:-1], compose, initial=OUTSIDE)),
    )


def neighbours(x):
    yield "left difference", x[:1] + [subtract(b, a) for a, b in pairwise(x)]
    yield "right difference", [subtract(a, b) for a, b in pairwise([*x, OUTSIDE])]
    yield "heads", as_items(a[0] < b[0] for a, b in pairwise([OUTSIDE, *x]))
    yield "tails", as_items(a[0] < b[0] for a, b in pairwise([*x, (2**32, 0)]))


def merge_sorts(x, keys, items):
    def stable(chunk):
        return sorted(chunk, key=first)

    yield "thread sort", by_chunks(x, items, stable)
    pairs = by_chunks(list(zip(keys, x, strict=True)), items, stable)
    yield "thread sort's keys", as_items(key for key, _ in pairs)
    yield "thread sort's values", [item for _, item in pairs]
    yield "warp sort", by_chunks(x, 32 * items, stable)
    yield "warp sort's keys", by_chunks(x, 32 * items, stable)
    placed = [(item[0], place) for place, item in enumerate(x)]
    yield (
        "warp sort's values",
        as_items(place for _, place in by_chunks(placed, 32 * items, stable)),
    )
    yield "merge sort", stable(x)
    yield "merge sort's keys", as_items(sorted(keys))
    yield "merge sort's values", [item for _, item in stable(zip(keys, x, strict=True))]


def radix_sorts(x, keys, digit_bits, asked):
    digits = np.array([item[0] >> 3 for item in x], np.int64) % 2**digit_bits
    yield "rank", as_items(digits.argsort(kind="stable").argsort())
    yield "digits", [((digits < digit).sum(), (digits == digit).sum()) for digit in asked]
    yield "radix sort by 13 bits", sorted(x, key=lambda item: item[0] % 2**13)
    pairs = sorted(zip(keys, x, strict=True), key=first, reverse=True)
    yield "radix sort's keys", as_items(key for key, _ in pairs)
    yield "radix sort's values", [item for _, item in pairs]


def counts_and_runs(x, keys, threads, tile):
    bins = [key // 8 % (BINS + 4) - 2 for key in keys]
    yield "histogram", as_items(bins.count(thread % BINS) for thread in range(threads))
    runs = [(item, k) for item, key in zip(x, keys, strict=True) for k in range(key // 8 % 4)]
    yield "decoded size", as_items([len(runs)] * threads)
    yield "first window", [item for item, _ in runs[:tile]]
    yield "later window", [item for item, _ in runs[tile - 5 :][:tile]]
    yield "its places", as_items(k for _, k in runs[tile - 5 :][:tile])


def expected_rows(source, masks, block, threads, items, digit_bits):
    x, keys = [tuple(item) for item in (source & masks).tolist()], source[:, 0].tolist()
    asked = (np.arange(threads) * 37 + block) % 2**digit_bits
    return [
        *moves(x),
        *block_folds(x, threads),
        *block_folds(x, threads),
        *warp_folds(x, 32 * items),
        *neighbours(x),
        *merge_sorts(x, keys, items),
        *radix_sorts(x, keys, digit_bits, asked),
        *counts_and_runs(x, keys, threads, threads * items),
    ]


@pytest.mark.parametrize("kind", KINDS)
def test_every_primitive(gpu, kind, monkeypatch):
    threads, items, digit_bits, *fields = KINDS[kind]
    output = list(KINDS)[(list(KINDS).index(kind) + 1) % len(KINDS)]
    tile, rng = threads * items, np.random.default_rng(threads + items)
    masks = np.array([2 ** BITS[field] - 1 for field in fields])
    valid = [tile, tile, tile, tile - 1, 0, 1, min(33 * items + 1, tile), *rng.integers(1, tile, 2)]
    source = rng.integers(0, 2**32, (len(valid), tile, 2), np.uint32)
    source[1::2, :, 0] &= 0x80000418  # Many ties.
    source[2, :, 0] = 2**32 - 1
    source[..., 0] = source[..., 0] // 8 * 8 + 1
    expected = [
        expected_rows(source[block, :count], masks, block, threads, items, digit_bits)
        for block, count in enumerate(valid)
    ]

    macros = {
        "THREADS_IN_BLOCK": threads,
        "ITEMS_IN_THREAD": items,
        "BITS_IN_DIGIT": digit_bits,
        "ROWS": len(expected[0]),
        "INPUT_KIND": kind,
        "OUTPUT_KIND": output,
        "FIRST_FIELD": fields[0],
        "SECOND_FIELD": fields[1],
    }
    options = [f"-D{name}={value}" for name, value in macros.items()]
    options += ["-DWITH_STD"] * ("StdArray" in (kind, output))
    options += ["-DWITH_CUDA_STD"] * bool(
        {"CudaArray", "Span", "Mdspan", "SizedSpan"} & {kind, output}
    )
    if kind != "CArray":  # NVRTC takes seconds for each architecture, and has no std::array.
        monkeypatch.setenv("SWATH_EMULATOR_ARCHS", "")
    blank = np.zeros((len(valid), 1 + len(expected[0]) * tile * 2), np.uint32)
    blank[:, 1::2] = UNTOUCHED[0]
    kernels = Kernels("primitives.cu", options, gpu.is_emulated)
    out = kernels.run("every_primitive", threads, source, valid, blank)

    assert not out[:, 0].any(), "an operator saw something that is not an item"
    wrong = [
        (name, f"block {block} with {valid[block]} valid")
        for block, rows in enumerate(expected)
        for (name, row), got in zip(rows, out[block, 1:].reshape(-1, tile, 2), strict=True)
        if not np.array_equal(got, np.array(row + [UNTOUCHED] * (tile - len(row))) & masks)
    ]
    assert not wrong
