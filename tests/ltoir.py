"""Makes LTO-IR with the NVRTC that swath uses, and names the real toolkit for subprocesses."""

import ctypes
import functools
import os
import re

from swath import _core
from swath._config import locate_library


def real_toolkit():
    """Variables under which a process has NVIDIA's own NVRTC and nvJitLink, and no driver."""
    nvrtc = os.environ.get("SWATH_EMULATOR_NVRTC", "")
    return {"SWATH_CUDA_DRIVER": "no-such-driver.so", "SWATH_NVRTC": nvrtc, "SWATH_NVJITLINK": ""}


@functools.cache
def _nvrtc():
    """The report loads swath's NVRTC, if there is a GPU, and the loader then gives that again."""
    version = re.search(r"NVRTC: (\d+)", _core.config())
    name = os.environ.get("SWATH_NVRTC") or f"libnvrtc.so.{version[1] if version else 13}"
    try:
        return ctypes.CDLL(name)
    except OSError:
        return ctypes.CDLL(os.fsdecode(locate_library("nvrtc")))


@functools.cache
def to_ltoir(source, architecture=75):
    nvrtc, program, size = _nvrtc(), ctypes.c_void_p(), ctypes.c_size_t()
    options = (ctypes.c_char_p * 3)(b"-dlto", b"-default-device", b"-arch=sm_%d" % architecture)
    assert not nvrtc.nvrtcCreateProgram(
        ctypes.byref(program), source.encode(), b"op", 0, None, None
    )
    assert not nvrtc.nvrtcCompileProgram(program, len(options), options), source
    assert not nvrtc.nvrtcGetLTOIRSize(program, ctypes.byref(size))
    ltoir = ctypes.create_string_buffer(size.value)
    assert not nvrtc.nvrtcGetLTOIR(program, ltoir)
    nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    return ltoir.raw
