"""What ptxas says of a program that swath has dumped."""

import ctypes
import re
from pathlib import Path


def _verbose_log(source: bytes, architecture: str) -> bytes:
    maps = Path("/proc/self/maps").read_text()
    nvrtc = ctypes.CDLL(re.findall(r"/\S*/libnvrtc\.so\S*", maps)[0])  # The one that swath uses.
    options = [f"-arch=sm_{architecture}", "-std=c++17", "-default-device", "--fmad=false"]
    options.append("--ptxas-options=-v")
    handle, size = ctypes.c_void_p(), ctypes.c_size_t()
    nvrtc.nvrtcCreateProgram(ctypes.byref(handle), source, b"swath", 0, None, None)
    given = (ctypes.c_char_p * len(options))(*map(str.encode, options))
    failed = nvrtc.nvrtcCompileProgram(handle, len(options), given)
    nvrtc.nvrtcGetProgramLogSize(handle, ctypes.byref(size))
    log = ctypes.create_string_buffer(size.value)
    nvrtc.nvrtcGetProgramLog(handle, log)
    nvrtc.nvrtcDestroyProgram(ctypes.byref(handle))
    if failed:
        raise RuntimeError(log.value.decode())
    return log.value


def registers_and_spills(programs: list[bytes], architecture: str) -> tuple[int, int]:
    """The most registers and the most bytes of spill stores among the programs' kernels."""
    log = b"".join(_verbose_log(source, architecture) for source in programs)
    registers = re.findall(rb"Used (\d+) registers", log)
    spills = re.findall(rb"(\d+) bytes spill stores", log)
    return max(map(int, registers)), max(map(int, spills))
