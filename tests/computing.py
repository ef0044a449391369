"""What the tests of swath.compute share: arrays of each library, and both ways to run."""

import numpy as np
import pytest

import swath.compute as sc
from conftest import Backend

COUNTS = ("num_items", "num_segments", "num_values")
HINTS = ("max_segment_size", "begin_bit", "end_bit")
ONE_PHASE = ("unary_transform", "binary_transform", "lower_bound", "upper_bound")
LEVELS = ("num_output_levels", "lower_level", "upper_level")


@sc.gpu_struct
class Pixel:
    r: np.int32
    g: np.int32
    b: np.int32


@sc.gpu_struct
class Pair:
    first: np.int8
    second: np.int64


def add_pairs(p, q):
    return Pair(p.first + q.first, p.second + q.second)


def numbers(count=1000, seed=0, dtype=np.int32):
    return np.random.default_rng(seed).integers(0, 100, count).astype(dtype)


class Arrays:
    """Makes arrays of one library. What that cannot hold becomes swath's own array."""

    def __init__(self, backend, library=None):
        self.backend, self.library = backend, library

    def put(self, values, dtype=None):
        host = np.asarray(values, dtype)
        if self.library is None or host.dtype.names:
            return self.backend.put(host)
        if self.library.__name__ == "cupy":
            return self.library.asarray(host)
        return self.library.from_numpy(host.copy("K")).cuda()

    def full(self, count, dtype=np.int32, value=99):
        return self.put(np.full(count, value, dtype))

    def get(self, array):
        if isinstance(array, np.ndarray):
            return array
        return array.cpu().numpy() if hasattr(array, "cpu") else array.get()

    def list(self, array):
        return self.get(array).tolist()

    def by_object(self, name, **arguments):
        """Does what the function `name` does, through its factory and the two phases."""
        if name == "histogram_even":
            arguments["num_output_levels"] = np.int32(arguments["num_output_levels"])
            arguments |= {f"h_{key}": np.array([arguments.pop(key)]) for key in LEVELS}
        defaults = {
            "inclusive_scan": ["init_value"],
            "merge_sort": ["d_in_values", "d_out_values"],
            "radix_sort": ["d_in_values", "d_out_values"],
            "segmented_sort": ["d_out_keys", "d_in_values", "d_out_values"],
            "lower_bound": ["comp"],
            "upper_bound": ["comp"],
        }
        arguments = dict.fromkeys(defaults.get(name, ())) | arguments
        typed = {k: v for k, v in arguments.items() if k not in (*COUNTS, *HINTS, "stream")}
        algorithm = getattr(sc, f"make_{name}")(**typed)
        arguments.pop("order", None)
        if name in ONE_PHASE:
            assert algorithm(**arguments) is None
            return
        size = algorithm(temp_storage=None, **arguments)
        assert algorithm(temp_storage=self.full(size, np.uint8), **arguments) == size >= 1

    def by_function(self, name, **arguments):
        assert getattr(sc, name)(**arguments) is None


@pytest.fixture(params=["cpu", "gpu", "cupy", "torch"])
def arrays(request):
    if request.param == "cpu":
        return Arrays(Backend("cpu", True))
    if request.param == "gpu":
        return Arrays(request.getfixturevalue("gpu"))
    return Arrays(request.getfixturevalue("real_gpu"), pytest.importorskip(request.param))


@pytest.fixture(params=["function", "object"])
def run(request, arrays):
    return getattr(arrays, f"by_{request.param}")
