"""The sorts, unique and group_by from Python, with new results, beside CuPy and PyTorch."""

from functools import partial

import numpy as np

import swath as sw
from harness.rows import Row, device_ms, expect, time_in_turn

COUNT = 2**27
NEEDS = ("cupy", "torch")


def normal_tensor(*shape):
    import torch

    torch.manual_seed(0)
    return torch.randn(*shape, device="cuda")


def beside(swath, peer):
    return time_in_turn(device_ms, swath, peer, rounds=5)


def drawn_from(values):
    import torch

    torch.manual_seed(values)
    return torch.randint(values, (COUNT,), dtype=torch.int32, device="cuda")


def unique():
    import cupy

    x = cupy.asarray(drawn_from(2**24))
    expect(np.array_equal(sw.unique(x).get(), cupy.unique(x).get()))
    return beside(lambda: sw.unique(x), lambda: cupy.unique(x))


def group_by():
    import torch

    keys, values = drawn_from(10**6) * 2000, drawn_from(100).long()

    def peer():
        groups, numbers = torch.unique(keys, return_inverse=True)
        return groups, values.new_zeros(len(groups)).index_add_(0, numbers, values)

    expect(all(map(torch.equal, sw.group_by(keys, values, sw.add), peer())))
    return beside(lambda: sw.group_by(keys, values, sw.add), peer)


def beside_torch(name, shape, axis):
    import torch

    x = normal_tensor(*shape)
    swath = partial(getattr(sw, name), x, axis=axis)
    peer = partial(getattr(torch, name), x, dim=axis or 0, stable=True)
    expect(torch.equal(swath(), peer().values if name == "sort" else peer()))
    return beside(swath, peer)


def torch_row(row_id, name, shape, axis=None):
    return Row(f"python.{row_id}", partial(beside_torch, name, shape, axis), needs=NEEDS)


ROWS = [
    Row("unique", unique, needs=NEEDS),
    Row("python.group_by", group_by, needs=NEEDS),
    torch_row("argsort", "argsort", (COUNT,)),
    torch_row("argsort.3000", "argsort", (3000,)),
    torch_row("argsort.300000", "argsort", (300_000,)),
    torch_row("sort.rows.50", "sort", (2**20, 50), 1),
    torch_row("argsort.rows.1000", "argsort", (2**16, 1000), 1),
    torch_row("argsort.rows.50000", "argsort", (1000, 50_000), 1),
    torch_row("sort.columns", "sort", (8000, 8000), 0),
]
