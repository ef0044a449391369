"""Folds along an axis of 1 GiB of float32, beside PyTorch. Both sides fill a ready output."""

from functools import partial

import swath as sw
from harness.rows import Row, device_ms, expect, time_in_turn

SHAPES = {"tall": (2**24, 16), "wide": (16, 2**24), "square": (2**14, 2**14)}


def normal(shape):
    import torch

    torch.manual_seed(0)
    return torch.randn(shape, device="cuda")


def beside_torch(fold, peer, shape, axis):
    """PyTorch takes seconds to scan a few long lines, so scans get few rounds."""
    x = normal(shape)
    exact = peer(x.double().movedim(axis, -1).contiguous(), -1)
    if fold is sw.scan:
        exact = exact.movedim(-1, axis)
    out = x.new_full(exact.shape, float("nan"))
    works = partial(fold, x, sw.add, axis=axis, out=out), partial(peer, x, axis, out=out)
    works[0]()
    expect((out - exact).abs().max() < 2e-5 * shape[axis] ** 0.5)
    return time_in_turn(device_ms, *works, rounds=3 if fold is sw.scan else 15)


def sums(shape, axis):
    import torch

    return beside_torch(sw.reduce, torch.sum, shape, axis)


def running_sums(shape, axis):
    import torch

    return beside_torch(sw.scan, torch.cumsum, shape, axis)


def then(f, g):
    return f.a * g.a, f.b * g.a + g.b


def recurrence():
    """h[t] = a[t] * h[t - 1] + b[t] over (batch, time, channel), beside a loop over time."""
    import torch

    b = normal((32, 2048, 2048))
    a, h, looped = torch.rand_like(b), torch.full_like(b, float("nan")), b.clone()

    def scan():
        sw.scan(sw.zip(a=a, b=b), then, axis=1, out=sw.zip(sw.discard(), h))

    def loop():
        for t in range(1, b.shape[1]):
            torch.addcmul(b[:, t], a[:, t], looped[:, t - 1], out=looped[:, t])

    scan()
    loop()
    expect((h - looped).abs().max() < 1e-4)
    return time_in_turn(device_ms, scan, loop, rounds=5)


NEEDS = ("cupy", "torch")
ROWS = [
    *(
        Row(f"axis.{fold}.{name}.{side}", partial(measure, shape, axis), NEEDS)
        for fold, measure in (("reduce", sums), ("scan", running_sums))
        for name, shape in SHAPES.items()
        for side, axis in (("first", 0), ("last", -1))
    ),
    Row("axis.recurrence", recurrence, NEEDS),
]
