"""Reading results, and outputs that show a write past their ends."""

import numpy as np
import pytest

import swath as sw
from samples import assert_same

_GUARD = 16
_UNWRITTEN = 99


def host(result):
    """A result in NumPy, whichever kind of array it came as."""
    if isinstance(result, tuple):
        return tuple(map(host, result))
    return result.get() if isinstance(result, sw.Array) else np.asarray(result)


def assert_results(results, *expected):
    assert isinstance(results, tuple)
    for result, wanted in zip(host(results), expected, strict=True):
        assert_same(result, wanted)


def skip_emulator(backend):
    """For variations that are not worth a slow compile each."""
    if backend.is_emulated:
        pytest.skip("runs on the CPU and on a real GPU")


class Guarded:
    """An output, `array`, in the middle of a buffer that is watched as a whole."""

    def __init__(self, backend, length, dtype, step=1):
        size = 2 * _GUARD + length * abs(step)
        self._mirror = np.full(size * np.dtype(dtype).itemsize, _UNWRITTEN, np.uint8).view(dtype)
        self.expected = self._mirror[_GUARD : size - _GUARD][::step]
        self._buffer, self.array = backend.put_views(self._mirror, self.expected)

    def check(self):
        assert_same(host(self._buffer), self._mirror)

    def assert_filled_from(self, items):
        """It holds as many of the items as fit, and nothing else was written."""
        self.expected[: len(items)] = items[: len(self.expected)]
        self.check()
