"""Runs each test that takes `backend` on the CPU and on a GPU, which is real if there is one."""

import gc
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.lib.array_utils import byte_bounds

import swath as sw
from drivers import Driver

BUILD = Path(__file__).parent.parent / "build"


def pytest_addoption(parser):
    parser.addoption("--gpu", choices=["cuda", "emulator"], help="default: cuda if there is a GPU")


def has_real_gpu():
    tool = shutil.which("nvidia-smi")
    return bool(tool) and b"GPU 0" in subprocess.run([tool, "-L"], capture_output=True).stdout


def pytest_configure(config):
    config.option.gpu = config.option.gpu or ("cuda" if has_real_gpu() else "emulator")
    os.environ.setdefault("SWATH_CACHE_DIR", str(BUILD / "kernel-cache"))
    sw.set_option("self_check", int(os.environ.setdefault("SWATH_SELF_CHECK", "1")))
    gc.set_threshold(100_000)  # Each full collection walks the objects of every imported library.
    # All the workers share one GPU, of which JAX and their pools would take most.
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    os.environ.setdefault("SWATH_POOL_BYTES", str(256 << 20))
    os.environ["JAX_NUM_CPU_DEVICES"] = "2"
    if config.option.gpu == "emulator":
        emulator = str(BUILD / "libswath_emulator.so")
        os.environ["SWATH_CUDA_DRIVER"] = os.environ["SWATH_NVRTC"] = emulator
        # The oldest and the newest. The C tests add sm_90.
        os.environ.setdefault("SWATH_EMULATOR_ARCHS", "sm_75 sm_120")
        if "SWATH_EMULATOR_COMPILED_SETS" not in os.environ:  # The workers inherit it.
            folder = tempfile.TemporaryDirectory()
            config.add_cleanup(folder.cleanup)
            os.environ["SWATH_EMULATOR_COMPILED_SETS"] = folder.name


def pytest_report_header(config):
    return f"gpu: {config.option.gpu}"


class Backend:
    def __init__(self, device, is_real):
        self.device = device
        self.is_gpu = device != "cpu"
        self.is_emulated = self.is_gpu and not is_real

    def put(self, array):
        """A copy of a NumPy array on this device, with its strides, padding and alignment."""
        array = np.asarray(array)
        if array.nbytes == 0:
            return sw.asarray(array, device=self.device) if self.is_gpu else array.copy()
        return self.put_views(array)[0]

    def put_views(self, *arrays):
        """Like `put`, for views of one buffer, which still share their memory afterwards."""
        low = min(byte_bounds(array)[0] for array in arrays)
        high = max(byte_bounds(array)[1] for array in arrays)
        span = {"version": 3, "data": (low, True), "shape": (high - low,), "typestr": "|u1"}
        padded = np.zeros(high - low + 32, np.uint8)
        start = (low - (0 if self.is_gpu else padded.ctypes.data)) % 16
        padded[start : start + high - low] = np.asarray(SimpleNamespace(__array_interface__=span))
        if not self.is_gpu:
            return [
                np.ndarray(a.shape, a.dtype, padded, start + a.ctypes.data - low, a.strides)
                for a in arrays
            ]
        memory = sw.asarray(padded[: start + high - low], device=self.device)
        base = memory.__cuda_array_interface__["data"][0] + start - low
        return [self._view(memory, base, array) for array in arrays]

    @staticmethod
    def _view(memory, base, array):
        interface = {
            "version": 3,
            "data": (base + array.ctypes.data, False),
            "shape": array.shape,
            "strides": array.strides,
            "typestr": f"|V{array.itemsize}",
        }
        holder = SimpleNamespace(__cuda_array_interface__=interface, dtype=array.dtype, base=memory)
        return sw.asarray(holder)

    def get(self, result):
        """A result as NumPy has it: an array, or a scalar for one value."""
        if isinstance(result, tuple):
            return tuple(map(self.get, result))
        if not self.is_gpu:
            assert isinstance(result, np.ndarray | np.generic)
            return result
        assert result.device.startswith("cuda")
        return result.get()[()]


@pytest.fixture
def gpu(request):
    assert sw.gpu_count() > 0, sw._core.config()
    is_real = request.config.option.gpu == "cuda"
    yield Backend("cuda", is_real)
    if is_real:
        Driver().shrink_stacks()


@pytest.fixture
def real_gpu(gpu):
    if gpu.is_emulated:
        pytest.skip("needs a real GPU")
    return gpu


@pytest.fixture
def driver(gpu):
    with Driver() as entered:
        yield entered


@pytest.fixture(params=["cpu", "gpu"])
def backend(request):
    return Backend("cpu", True) if request.param == "cpu" else request.getfixturevalue("gpu")


@pytest.fixture
def option():
    """Sets options of swath until the test ends."""
    defaults = {"cache_bytes": 256 << 20}
    changed = set()

    def change(name, value):
        changed.add(name)
        sw.set_option(name, value)

    yield change
    for name in changed:
        sw.set_option(name, int(os.environ.get(f"SWATH_{name.upper()}", defaults.get(name, 0))))


@pytest.fixture
def small_tiles(option):
    """Tiles of 64 to 1024 items, a 4-ary tree of them, and launches of 64 tiles."""
    option("small_tiles", 1)
