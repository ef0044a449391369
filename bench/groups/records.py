"""Structured arrays on the GPU: beside CuPy's, and packed ones beside aligned ones."""

from functools import partial

import numpy as np

import swath as sw
from groups.core_python import GIB, random_rows
from harness.records import Pixel
from harness.rows import Row, device_ms, expect, time_in_turn

NARROW = np.dtype("i4,f4,f8", align=True)
WIDE = np.dtype("i8,f8,f4", align=True)
PACKED = np.dtype("u1,i4,f8")
ALIGNED = np.dtype("u1,i4,f8", align=True)
SWAPPED = PACKED.newbyteorder()


def columns_for(dtype):
    """A CuPy column for each field of 1 GiB of records."""
    import cupy

    cupy.random.seed(0)
    count = GIB // dtype.itemsize
    return [(250 * cupy.random.random(count)).astype(dtype[name]) for name in dtype.names]


def built(dtype, columns):
    records = sw.empty(len(columns[0]), dtype)
    records[...] = sw.zip(*columns)
    return records


def built_by_cupy(columns):
    import cupy

    records = cupy.empty(len(columns[0]), NARROW)
    for name, column in zip(NARROW.names, columns, strict=True):
        records[name] = column
    return records


def has_columns(records, columns):
    """Compares on the host, where NumPy reads every layout."""
    records = records.get()
    pairs = zip(records.dtype.names, columns, strict=True)
    return all(np.array_equal(records[name], column.get()) for name, column in pairs)


def cast():
    columns = columns_for(NARROW)
    theirs = built_by_cupy(columns)
    ours = sw.asarray(theirs)
    expect(has_columns(ours.astype(WIDE), [*columns[:2], columns[2].astype("f4")]))
    return time_in_turn(device_ms, lambda: ours.astype(WIDE), lambda: theirs.astype(WIDE))


def equal():
    a = built_by_cupy(columns_for(NARROW))
    b = a.copy()
    x, y = sw.asarray(a), sw.asarray(b)
    y[5]["f2"] = -1
    expect(np.flatnonzero(~(x == y).get()).tolist() == [5])
    y[5] = x[5]
    return time_in_turn(device_ms, lambda: x == y, lambda: a == b)


def field():
    columns = columns_for(NARROW)
    theirs = built_by_cupy(columns)
    ours = sw.asarray(theirs)
    expect(np.array_equal(ours["f1"].copy().get(), columns[1].get()))
    return time_in_turn(device_ms, lambda: ours["f1"].copy(), lambda: theirs["f1"].copy())


def build():
    columns = columns_for(NARROW)
    expect(has_columns(built(NARROW, columns), columns))
    return time_in_turn(device_ms, lambda: built(NARROW, columns), lambda: built_by_cupy(columns))


def mask():
    channels = random_rows(np.int32, 3)
    theirs, kept = channels.reshape(-1).view(Pixel.dtype), channels[:, 1] & 1 == 1
    ours = sw.asarray(theirs)
    expect(has_columns(ours[kept], list(channels[kept].T)))
    return time_in_turn(device_ms, lambda: ours[kept], lambda: theirs[kept])


def cast_packed():
    import cupy

    columns = columns_for(PACKED)
    packed, swapped = built(PACKED, columns), sw.zeros(len(columns[0]), SWAPPED)
    source, target = (cupy.zeros(packed.nbytes, np.uint8) for _ in range(2))
    source[...] = cupy.asarray(packed.view(np.uint8))

    def swath():
        swapped[...] = packed

    def copy():
        target.data.copy_from_device_async(source.data, source.nbytes)

    swath()
    expect(has_columns(swapped, columns))
    return time_in_turn(device_ms, swath, copy)


def heavier(a, b):
    return b if b.f2 > a.f2 else a


def is_odd(record):
    return record.f1 & 1


def reducing(records, columns):
    heaviest = int(columns[2].argmax())
    expect(sw.reduce(records, heavier).item() == tuple(c[heaviest].item() for c in columns))
    return lambda: sw.reduce(records, heavier)


def scanning(records, columns):
    out = sw.scan(records, sw.maximum)
    found = out.get()
    for name, column in zip(found.dtype.names, columns, strict=True):
        expect(np.array_equal(found[name], np.maximum.accumulate(column.get())))
    return lambda: sw.scan(records, sw.maximum, out=out)


def selecting(records, columns):
    out = sw.select(records, is_odd)
    expect(has_columns(out, [column[columns[1] & 1 == 1] for column in columns]))
    return lambda: sw.select(records, is_odd, out=out)


def packed_beside_aligned(prepare):
    """Both have 1 GiB, so the ratio is the packed records' fraction of the bytes a second."""
    works = []
    for dtype in (PACKED, ALIGNED):
        columns = columns_for(dtype)
        works.append(prepare(built(dtype, columns), columns))
    return time_in_turn(device_ms, *works)


MEASURES = {
    "cast": cast,
    "equal": equal,
    "field": field,
    "build": build,
    "mask": mask,
    "cast.packed": cast_packed,
    "packed.reduce": partial(packed_beside_aligned, reducing),
    "packed.scan": partial(packed_beside_aligned, scanning),
    "packed.select": partial(packed_beside_aligned, selecting),
}
ROWS = [Row(f"records.{name}", measure, needs=("cupy",)) for name, measure in MEASURES.items()]
