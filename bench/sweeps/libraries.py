"""The peers of the sweep over arrays: PyTorch on a GPU, and NumPy on the CPU.

A method named after an algorithm lists the ways that the library has to do it. The sweep checks
swath by the first, and times them all. An `axis` of None means the items taken flat.
"""

import math

import numpy as np

# PyTorch gives each line one thread in a scan across memory, and one block in a selection. On lines
# longer than these, that can take seconds and is never its quickest way.
LONGEST_SERIAL_SCAN = 2**15
LONGEST_SERIAL_SELECTION = 2**22
# NumPy searches many lines by a Python loop, or up to this length by comparing all pairs.
LONGEST_PAIRWISE_SEARCH = 32


def neighbours(length, q, method):
    """The two ranks that a quantile lies between, and the weight of the second."""
    place = q * (length - 1)
    low = math.floor(place)
    return (low, low, 0) if method == "lower" else (low, min(low + 1, length - 1), place - low)


class Torch:
    dtypes = ("uint8", "int16", "int32", "int64", "float16", "bfloat16", "float32", "float64")

    def __init__(self, device):
        import torch

        self.module, self.device = torch, device

    def random(self, seed, shape, dtype, below):
        """Normal floats, or integers from 0 that are less than `below`."""
        torch = self.module
        options = {"generator": torch.Generator(self.device).manual_seed(seed)}
        options |= {"device": self.device, "dtype": getattr(torch, dtype)}
        return torch.randint(below, shape, **options) if below else torch.randn(shape, **options)

    def widened(self, x):
        return x.double()

    def take(self, x, indices, axis):
        return x.flatten()[indices] if axis is None else x.gather(axis, indices)

    def reduce(self, x, axis, name):
        return [lambda: {"add": x.sum, "maximum": x.amax}[name](() if axis is None else axis)]

    def scan(self, x, axis):
        if axis is None:
            return [lambda: x.flatten().cumsum(0)]
        if axis == x.ndim - 1:
            return [lambda: x.cumsum(axis)]
        ways = [lambda: x.movedim(axis, -1).contiguous().cumsum(-1).movedim(-1, axis)]
        return ways + [lambda: x.cumsum(axis)] * (x.shape[axis] <= LONGEST_SERIAL_SCAN)

    def sort(self, x, axis):
        return [lambda: (x.flatten().sort() if axis is None else x.sort(axis)).values]

    def argsort(self, x, axis, descending=False):
        options = {"stable": True, "descending": descending, "dim": axis or 0}
        return [lambda: (x.flatten() if axis is None else x).argsort(**options)]

    def top_k(self, x, axis, k):
        return [lambda: x.flatten().topk(k) if axis is None else x.topk(k, axis)]

    def quantile(self, x, axis, q, method):
        """`torch.quantile` sorts too, but takes only wide floats and short lines."""
        length = x.numel() if axis is None else x.shape[axis]
        low, high, weight = neighbours(length, q, method)

        def between(item_of_rank):
            if not weight:
                return item_of_rank(low)
            first = item_of_rank(low)
            return first + weight * (item_of_rank(high) - first)

        def by_sorting():
            ordered = self.sort(x, axis)[0]()
            return between(lambda rank: ordered.select(axis or 0, rank))

        def by_selection():
            lines = x.flatten() if axis is None else x
            return between(lambda rank: lines.kthvalue(rank + 1, axis or 0).values)

        ways = [by_sorting] + [by_selection] * (length <= LONGEST_SERIAL_SELECTION)
        if (q, method) == (0.5, "lower") and axis is None:
            ways.append(x.median)
        elif (q, method) == (0.5, "lower") and length <= LONGEST_SERIAL_SELECTION:
            ways.append(lambda: x.median(axis).values)
        return ways

    def histogram(self, x, bins, span):
        """`histc` counts in the items' type, which for narrow ones it refuses or overflows."""
        return [lambda: (x.float() if x.itemsize <= 2 else x).histc(bins, *span)]

    def searchsorted(self, ordered, x):
        return [lambda: self.module.searchsorted(ordered, x.contiguous())]


class NumPy:
    dtypes = ("uint8", "int16", "int32", "int64", "float16", "float32", "float64")
    module = np

    def random(self, seed, shape, dtype, below):
        """Normal floats, or integers from 0 that are less than `below`."""
        rng = np.random.default_rng(seed)
        if below:
            return rng.integers(below, size=shape, dtype=dtype)
        return rng.standard_normal(shape).astype(dtype, copy=False)

    def widened(self, x):
        return np.asarray(x, np.float64)

    def take(self, x, indices, axis):
        return np.take_along_axis(x, indices, axis)

    def reduce(self, x, axis, name):
        return [lambda: getattr(np, name).reduce(x, axis)]

    def scan(self, x, axis):
        return [lambda: x.cumsum(axis)]

    def sort(self, x, axis):
        return [lambda kind=kind: np.sort(x, axis, kind) for kind in self._sorts_for(x)]

    @staticmethod
    def _sorts_for(x):
        """The stable sort of narrow integers is a radix sort, which may be the quicker."""
        return [None, "stable"] if x.dtype.kind != "f" and x.itemsize <= 2 else [None]

    def argsort(self, x, axis, descending=False):
        keys = (-x if x.dtype.kind == "f" else ~x) if descending else x
        return [lambda: keys.argsort(axis, "stable")]

    def top_k(self, x, axis, k):
        def by_partition():
            lines = np.moveaxis(x.ravel() if axis is None else x, axis or 0, -1)
            indices = lines.argpartition(-k)[..., -k:]
            items = np.take_along_axis(lines, indices, -1)
            order = items.argsort()[..., ::-1]
            return np.take_along_axis(items, order, -1), np.take_along_axis(indices, order, -1)

        return [by_partition]

    def quantile(self, x, axis, q, method):
        return [lambda: np.quantile(x, q, axis, method=method)]

    def histogram(self, x, bins, span):
        return [lambda: np.histogram(x, bins, span)[0]]

    def searchsorted(self, ordered, x):
        def line_by_line():
            places = np.empty(x.shape, np.int64)
            for line in np.ndindex(x.shape[:-1]):
                places[line] = ordered[line].searchsorted(x[line])
            return places

        if ordered.ndim == 1:
            return [lambda: ordered.searchsorted(x)]
        if ordered.shape[-1] <= LONGEST_PAIRWISE_SEARCH:
            return [lambda: (ordered[..., None, :] < x[..., None]).sum(-1)]
        return [line_by_line]
