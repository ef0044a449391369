"""Compiles the kernels in block/, with nvcc for a GPU or else for the emulator, and runs them."""

import ctypes
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest

import swath as sw

SOURCES = Path(__file__).parent / "block"
INCLUDES = [f"-I{SOURCES}", f"-I{Path(__file__).parents[1] / 'include'}"]
SHARED_BYTES = 48 << 10


def nvcc_path():
    return shutil.which("nvcc") or pytest.skip("needs the CUDA toolkit's nvcc")


def nvcc(*arguments):
    command = [nvcc_path(), "-std=c++17", "--expt-relaxed-constexpr", *INCLUDES, *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def compile_for_gpu(path, options):
    with tempfile.NamedTemporaryFile(suffix=".cubin") as cubin:
        done = nvcc("-arch=native", "-cubin", "-o", cubin.name, *options, path)
        assert done.returncode == 0, done.stderr
        return Path(cubin.name).read_bytes()


def compile_for_emulator(path, options):
    if "-DWITH_CUDA_STD" in options:
        include = Path(nvcc_path()).resolve().parents[1] / "include"
        options = [*options, f"-I{include}", f"-I{include / 'cccl'}"]
    nvrtc, program, size = (
        ctypes.CDLL(os.environ["SWATH_NVRTC"]),
        ctypes.c_void_p(),
        ctypes.c_size_t(),
    )
    flags = [flag.encode() for flag in ["-std=c++17", *INCLUDES, *options]]
    nvrtc.nvrtcCreateProgram(
        ctypes.byref(program), path.read_bytes(), path.name.encode(), 0, None, None
    )
    failed = nvrtc.nvrtcCompileProgram(program, len(flags), (ctypes.c_char_p * len(flags))(*flags))
    part = "ProgramLog" if failed else "CUBIN"
    getattr(nvrtc, f"nvrtcGet{part}Size")(program, ctypes.byref(size))
    result = ctypes.create_string_buffer(size.value)
    getattr(nvrtc, f"nvrtcGet{part}")(program, result)
    nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    assert not failed, result.value.decode()
    return result.raw


class Kernels:
    def __init__(self, name, options, is_emulated):
        compiler = compile_for_emulator if is_emulated else compile_for_gpu
        image = compiler(SOURCES / name, options)
        self.driver = ctypes.CDLL(os.environ.get("SWATH_CUDA_DRIVER", "libcuda.so.1"))
        self.context, self.module = ctypes.c_void_p(), ctypes.c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(self.context), 0)
        self.call_in_context("cuModuleLoadData", ctypes.byref(self.module), image)

    def call(self, name, *arguments):
        if error := getattr(self.driver, name)(*arguments):
            text = ctypes.c_char_p()
            self.driver.cuGetErrorString(error, ctypes.byref(text))
            pytest.fail(f"{name}: {text.value.decode()}")

    def call_in_context(self, name, *arguments):
        self.call("cuCtxPushCurrent_v2", self.context)
        try:
            self.call(name, *arguments)
        finally:
            self.call("cuCtxPopCurrent_v2", ctypes.byref(ctypes.c_void_p()))

    def run(self, name, threads, items, valid, out):
        """Runs a block for each count in `valid`, and returns what `out` has become."""
        arrays = [sw.asarray(a, device="cuda") for a in (items, np.array(valid, np.int32), out)]
        launch = (ctypes.c_void_p * 3)(*(a.__cuda_array_interface__["data"][0] for a in arrays))
        kernel, parameters = ctypes.c_void_p(), (ctypes.c_void_p * 1)(ctypes.addressof(launch))
        shape = len(valid), 1, 1, threads, 1, 1, SHARED_BYTES
        self.call_in_context(
            "cuModuleGetFunction", ctypes.byref(kernel), self.module, name.encode()
        )
        self.call_in_context("cuCtxSynchronize")
        self.call_in_context("cuLaunchKernel", kernel, *shape, None, parameters, None)
        self.call_in_context("cuCtxSynchronize")
        return arrays[2].get()
