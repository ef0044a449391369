"""Records from 1 byte to 4 KiB, and lengths that cross every edge. Each record has a byte `tag`."""

import numpy as np

from samples import edge_lengths

RECORDS = {
    "1 byte": np.dtype([("tag", "u1")]),
    "3 bytes": np.dtype([("r", "u1"), ("tag", "u1"), ("b", "u1")]),
    "padded": np.dtype([("tag", "u1"), ("wide", "i8"), ("short", "i2")], align=True),
    "packed": np.dtype([("tag", "u1"), ("inner", [("v", ">i8", (2,))])]),
    "64 bytes": np.dtype([("tag", "u1"), ("v", "u4", (15,))], align=True),
    "4 KiB": np.dtype([("tag", "u1"), ("v", "u4", (1023,))], align=True),
}
EMULATED_RECORDS = ("3 bytes", "4 KiB")

# For the `small_tiles` fixture.
LENGTHS = sorted({0, *edge_lengths(128, 17000), *edge_lengths(192, 13000)})


def many(backend, dtype):
    """Enough items for many full-size tiles, and for several threads."""
    return (1 << (18 if backend.is_emulated else 22)) // np.dtype(dtype).itemsize + 3
