"""Builds calls ahead of time, to look at the code that NVIDIA's compiler makes of them."""

import re
import struct
from pathlib import Path
from typing import NamedTuple

import numpy as np

import swath as sw
from ltoir import real_toolkit
from processes import run_python
from swath._interop.proxies import proxy_view

BLOB_HEADER_BYTES = 64
PROGRAM_HEADER = struct.Struct("4i2Q")


class Program(NamedTuple):
    cubin: bytes
    scratch_frame_bytes: int

    @property
    def stack_bytes(self):
        """The kernels' largest EIATTR_MIN_STACK_SIZE, which recursion may make -1."""
        sizes = re.findall(rb"\x04\x12\x08\x00..\x00\x00(....)", self.cubin, re.DOTALL)
        return max(int.from_bytes(size, "little", signed=True) for size in sizes)


class Placeholder:
    def __init__(self, dtype, count=100_000):
        self.dtype, self.count = np.dtype(dtype), count

    def __swath_view__(self):
        return proxy_view((self.count,), self.dtype, 0)


def build(call, architecture):
    """The programs of `call()`, whose arrays are placeholders."""
    return programs_of(sw._core.serialize((architecture,), "", lambda count, other: call()))


def programs_of(blob):
    programs, at = [], blob.index(0, BLOB_HEADER_BYTES) + 1  # After the label.
    while at < len(blob):
        *_, source_bytes, binary_bytes = PROGRAM_HEADER.unpack_from(blob, at)
        at += PROGRAM_HEADER.size + source_bytes + binary_bytes
        frame_bytes = int.from_bytes(blob[at - 8 : at], "little")
        programs.append(Program(blob[at - binary_bytes : at - 8], frame_bytes))
    return programs


def run_with_toolkit(script):
    """Runs a script that can import the tests' modules, in a process with the real NVRTC."""
    start = f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r})\n"
    return run_python(start + script, **real_toolkit())
