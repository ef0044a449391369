"""Streams, graphs and memory straight from the CUDA driver, or from the emulator in its place."""

import contextlib
import ctypes
import os
import time

import numpy as np

import swath as sw

NOT_READY = 600
THREAD_LOCAL = 1
STACK_LIMIT, USUAL_STACK_BYTES = 0, 1024
STALL_MICROSECONDS = 700_000


class Driver:
    """While it is entered, the first GPU is current. Leaving destroys its streams and graphs."""

    def __init__(self):
        self.library = ctypes.CDLL(os.environ.get("SWATH_CUDA_DRIVER", "libcuda.so.1"))

    def __enter__(self):
        self.stack = contextlib.ExitStack()
        self.stack.enter_context(self.on(0))
        return self

    def __exit__(self, *error):
        with self.stack:
            sw.synchronize()

    def status(self, name, *arguments):
        converted = [ctypes.c_void_p(a) if isinstance(a, int) else a for a in arguments]
        return getattr(self.library, name)(*converted)

    def call(self, name, *arguments):
        """`...` stands for the handle that the function gives, which is returned."""
        given = ctypes.c_void_p()
        status = self.status(name, *[ctypes.byref(given) if a is ... else a for a in arguments])
        assert status == 0, f"{name} gave CUDA error {status}"
        return given.value

    @contextlib.contextmanager
    def on(self, device):
        self.call("cuCtxPushCurrent_v2", self.call("cuDevicePrimaryCtxRetain", ..., device))
        try:
            yield
        finally:
            self.call("cuCtxPopCurrent_v2", ...)

    def shrink_stacks(self):
        """Spilled registers can take a gigabyte, which the driver would keep from other workers."""
        with self.on(0):
            if (self.call("cuCtxGetLimit", ..., STACK_LIMIT) or 0) > USUAL_STACK_BYTES:
                self.call("cuCtxSetLimit", STACK_LIMIT, USUAL_STACK_BYTES)

    def stream(self, *, blocking=False):
        handle = self.call("cuStreamCreate", ..., int(not blocking))
        self.stack.callback(self.call, "cuStreamDestroy_v2", handle)
        return Stream(self, handle)

    def shared(self, kind, values):
        """A NumPy array in "pinned" or "managed" memory, which is never freed."""
        function, flags = {"pinned": ("cuMemHostAlloc", 3), "managed": ("cuMemAllocManaged", 1)}[
            kind
        ]
        address = self.call(function, ..., values.nbytes, flags)
        array = np.frombuffer((ctypes.c_char * values.nbytes).from_address(address), values.dtype)
        array[...] = values
        return array


class Stream:
    def __init__(self, driver, handle):
        self.driver, self.handle = driver, handle

    def __cuda_stream__(self):
        return 0, self.handle

    def stall(self):
        """Holds up what is queued next, as a slow kernel would."""
        sleep = ctypes.CDLL(None).usleep
        self.driver.call("cuLaunchHostFunc", self.handle, sleep, STALL_MICROSECONDS)

    def is_busy(self):
        return self.driver.status("cuStreamQuery", self.handle) == NOT_READY

    @contextlib.contextmanager
    def capture(self):
        """Unsafe calls in this thread fail meanwhile. The graph can be launched afterwards."""
        graph = Graph(self)
        self.driver.call("cuStreamBeginCapture_v2", self.handle, THREAD_LOCAL)
        try:
            yield graph
        finally:
            captured = self.driver.call("cuStreamEndCapture", self.handle, ...)
            graph.handle = self.driver.call("cuGraphInstantiateWithFlags", ..., captured, 0)
            self.driver.call("cuGraphDestroy", captured)
            self.driver.stack.callback(graph.destroy)


class Graph:
    def __init__(self, stream):
        self.stream, self.handle = stream, None

    def replay(self):
        """After all other work, and to its end."""
        sw.synchronize()
        self.stream.driver.call("cuGraphLaunch", self.handle, self.stream.handle)
        sw.synchronize(self.stream)

    def destroy(self):
        if self.handle:
            self.stream.driver.call("cuGraphExecDestroy", self.handle)
        self.handle = None


class Exported:
    """Any memory as an array of another library, which has only the CUDA Array Interface."""

    def __init__(self, array, stream=None):
        self.array = array
        on_host = isinstance(array, np.ndarray)
        facts = array.__array_interface__ if on_host else array.__cuda_array_interface__
        self.__cuda_array_interface__ = {**facts, "stream": stream and stream.handle}


def is_soon_dropped(reference):
    """The driver tells of a graph's end on a thread of its own."""
    deadline = time.monotonic() + 10
    while reference() is not None and time.monotonic() < deadline:
        sw.synchronize()
    return reference() is None
