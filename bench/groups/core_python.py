"""The large workloads of core.cu again, with Python operators on CuPy arrays.

Results are checked with CuPy, on plain arrays that have a row for each record.
"""

from functools import partial

import numpy as np

import swath as sw
from harness import records
from harness.records import Affine, Matrix2, Matrix4, Pixel, Rgb8
from harness.rows import Row, device_ms, expect, time_in_turn

GIB = 2**30


def random_rows(number, *shape):
    """As many rows of `shape` as fill 1 GiB: normal floats, or integers of random bits."""
    import cupy

    cupy.random.seed(0)
    if number is np.float32:
        flat = cupy.random.standard_normal(GIB // 4, dtype=number)
    else:
        flat = cupy.random.randint(0, 2**16, GIB // 2, dtype=np.int32)
        flat = flat.astype(np.uint16).view(number)
    width = int(np.prod(shape))
    return flat[: len(flat) // width * width].reshape(-1, *shape)


def poisoned_like(rows, number=None):
    import cupy

    return cupy.full_like(rows, 0x5A, dtype=number)


def as_items(rows, record):
    return rows.reshape(-1).view(record.dtype) if record else rows


def run_and_time(call, is_right):
    call()
    expect(is_right())
    return time_in_turn(device_ms, call)


def reduce_integers():
    x = random_rows(np.int32)
    out = poisoned_like(x[:1]).reshape(())
    return run_and_time(
        lambda: sw.reduce(x, records.add, 0, dtype=np.int32, out=out),
        lambda: out == x.sum(dtype=np.int32),
    )


def reduce_colours(record, number):
    x = random_rows(number, 3)
    out = poisoned_like(x[0])
    items, result = as_items(x, record), as_items(out, record).reshape(())
    black = record(0, 0, 0)
    return run_and_time(
        lambda: sw.reduce(items, records.greener, black, out=result),
        lambda: (out == records.greenest_row(x)).all(),
    )


def scan_floats():
    x = random_rows(np.float32)
    out = poisoned_like(x)
    return run_and_time(
        lambda: sw.scan(x, records.add, out=out),
        lambda: abs(out - x.cumsum(dtype=np.float64)).max() < 2,
    )


def scan_exactly(op, op_on_rows, record, number, *shape):
    x = random_rows(number, *shape)
    out = poisoned_like(x)
    items, results = as_items(x, record), as_items(out, record)

    def call():
        sw.scan(items, op, dtype=items.dtype, out=results)

    def is_right():
        return (out[0] == x[0]).all() and (out[1:] == op_on_rows(out[:-1], x[1:])).all()

    if op_on_rows is multiply_rows:
        # Random products modulo a power of two soon reach zero, where a wrong carry would not
        # show. So invertible matrices are checked too.
        timed = x.copy()
        x <<= 1
        for i in range(shape[0]):
            x[:, i, i] |= 1
        call()
        expect(is_right())
        x[...] = timed
    return run_and_time(call, is_right)


def greener_rows(x, y):
    keep = x[:, 1:2] > y[:, 1:2]
    return x * keep + y * ~keep


def compose_rows(f, g):
    result = f * g[:, :1]
    result[:, 1] += g[:, 1]
    return result


def multiply_rows(x, y):
    return sum(x[:, :, k, None] * y[:, None, k, :] for k in range(x.shape[1]))


def transform_luma():
    x = random_rows(np.int32, 3)
    out = poisoned_like(x[:, 0], np.float32)
    pixels = as_items(x, Pixel)
    return run_and_time(
        lambda: sw.transform(records.luma, pixels, out=out),
        lambda: abs(out - (0.299 * x[:, 0] + 0.587 * x[:, 1] + 0.114 * x[:, 2])).max() < 1024,
    )


def transform_swap():
    x = random_rows(np.uint8, 3)
    out = poisoned_like(x)
    pixels, results = as_items(x, Rgb8), as_items(out, Rgb8)
    return run_and_time(
        lambda: sw.transform(records.swap, pixels, out=results), lambda: (out == x[:, ::-1]).all()
    )


def argmax_floats():
    x = random_rows(np.float32)
    expect(sw.argmax(x) == x.argmax())
    return time_in_turn(device_ms, lambda: sw.argmax(x), x.argmax, rounds=5)


def beside_cub(cub_id, measure, *arguments):
    return Row(f"python.{cub_id}", partial(measure, *arguments), ("cupy",), cub_peer=cub_id)


ROWS = [
    beside_cub("reduce.i32", reduce_integers),
    beside_cub("reduce.pixel", reduce_colours, Pixel, np.int32),
    beside_cub("reduce.rgb8", reduce_colours, Rgb8, np.uint8),
    beside_cub("scan.u8", scan_exactly, records.add, records.add, None, np.uint8),
    beside_cub("scan.i32", scan_exactly, records.add, records.add, None, np.int32),
    beside_cub("scan.f32", scan_floats),
    beside_cub("scan.pixel", scan_exactly, records.greener, greener_rows, Pixel, np.int32, 3),
    beside_cub("scan.affine", scan_exactly, records.compose, compose_rows, Affine, np.uint64, 2),
    beside_cub(
        "scan.mat2", scan_exactly, records.multiply2, multiply_rows, Matrix2, np.uint64, 2, 2
    ),
    beside_cub(
        "scan.mat4", scan_exactly, records.multiply4, multiply_rows, Matrix4, np.uint32, 4, 4
    ),
    beside_cub("transform.luma", transform_luma),
    beside_cub("transform.rgb8", transform_swap),
    Row("python.argmax.f32", argmax_floats, needs=("cupy",)),
]
