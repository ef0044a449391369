"""Transposed, permuted and broadcast arrays and the rows of matrices, beside PyTorch and CuPy.

Both sides make a new result, and a row keeps its quickest peer.
"""

from functools import partial

import swath as sw
from harness.rows import Row, expect, finished_ms, time_in_turn

COUNT = 2**27
ROWS = []


def normal(*shape):
    import torch

    return torch.randn(shape, device="cuda")


def measure(make, ours, peers, error):
    """The first peer checks the result. Where floats round, it does so in float64."""
    import torch

    torch.manual_seed(0)
    inputs = make()
    widened = [x.double() if error and x.is_floating_point() else x for x in inputs]
    result, expected = ours(*inputs), peers[0](*widened)
    expect(result.shape == expected.shape and (result - expected).abs().max() <= error)
    del widened, result, expected
    works = [partial(call, *inputs) for call in (ours, *peers)]
    times = time_in_turn(partial(finished_ms, torch.cuda.synchronize), *works, rounds=7)
    return [times[0], min(times[1:])]


def row(row_id, make, ours, *peers, error=0):
    ROWS.append(Row(row_id, partial(measure, make, ours, peers, error), ("cupy", "torch")))


def in_cupy(name, *arguments):
    def call(x):
        import cupy

        return getattr(cupy, name)(cupy.asarray(x), *arguments)

    return call


def in_torch(name, **options):
    def call(*arguments):
        import torch

        return getattr(torch, name)(*arguments, **options)

    return call


def transposed():
    return [normal(12000, 11000).T]


def integers():
    return [normal(COUNT).int().random_(2**30)]


def rows_with_offsets(width):
    """Segments of 16 rows on average, between random places."""
    count = COUNT // width
    offsets = normal(count // 16 + 2).long().random_(count)
    offsets[0], offsets[1] = 0, count
    return [normal(count, width), offsets.sort().values]


def sum_row(name, make, axis, error):
    ours = partial(sw.reduce, op=sw.add, axis=axis)
    row(f"layout.sum.{name}", make, ours, lambda x: x.sum(axis), error=error)


sum_row("transposed", transposed, None, 0.05)
sum_row("permuted", lambda: [normal(32, 128, 128, 256).permute(0, 3, 1, 2)], 1, 1e-4)
sum_row("axes", lambda: [normal(32, 256, 128, 128)], (0, 2, 3), 0.005)
sum_row("small", lambda: [normal(700, 600)], 1, 1e-4)

scan_down = partial(sw.scan, op=sw.add, axis=0)
row("layout.scan.transposed", transposed, scan_down, lambda x: x.cumsum(0), error=1e-3)
row(
    "layout.scan.two_columns",
    lambda: [normal(COUNT // 2, 2)],
    scan_down,
    lambda x: x.T.contiguous().cumsum(1).T,
    in_cupy("cumsum", 0),
    error=0.05,
)

row("layout.map.transposed", transposed, partial(sw.transform, lambda a: a * 3), lambda x: x * 3)
row(
    "layout.map.mixed",
    lambda: [*transposed(), normal(11000, 12000)],
    partial(sw.transform, sw.add),
    lambda x, y: x + y,
)
row(
    "layout.map.outer",
    lambda: [normal(12000, 1), normal(11000)],
    partial(sw.transform, sw.multiply),
    lambda x, y: x * y,
)
row(
    "layout.map.divide",
    integers,
    partial(sw.transform, lambda a: a // 60, dtype="i4"),
    lambda x: x // 60,
)

row(
    "layout.argmax.rows",
    lambda: [normal(512, 128_000)],
    lambda x: sw.argmax(x, axis=1),
    lambda x: x.argmax(1),
)
row(
    "layout.search.rows",
    lambda: [normal(8192, 4096).sort().values, normal(8192, 4096)],
    sw.searchsorted,
    in_torch("searchsorted"),
)
row(
    "layout.median",
    lambda: [normal(COUNT)],
    lambda x: sw.quantile(x, 0.5, method="lower"),
    lambda x: x.median(),
    in_cupy("median"),
)
row(
    "layout.median.rows",
    lambda: [normal(4096, 32768)],
    lambda x: sw.quantile(x, 0.5, axis=1, method="lower"),
    lambda x: x.median(1).values,
)

for width in 16, 128, 1024:
    row(
        f"rows.segment_sum.{width}",
        partial(rows_with_offsets, width),
        lambda x, offsets: sw.segmented_reduce(sw.rows(x), offsets, sw.add),
        lambda x, offsets: in_torch("segment_reduce", offsets=offsets, unsafe=True)(x, "sum"),
        error=1e-4,
    )
    row(
        f"rows.select.{width}",
        lambda width=width: [normal(COUNT // width, width), normal(COUNT // width) > 0],
        lambda x, mask: sw.select(sw.rows(x), mask),
        lambda x, mask: x[mask],
    )
