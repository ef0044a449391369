"""Machines unlike this one, played by stubs and by the emulator's switches."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import swath as sw
from cubins import run_with_toolkit
from processes import ONE_SUM, run_python

TESTS = str(Path(__file__).parent)


def shared_library(path, source, *options):
    path.parent.mkdir(parents=True, exist_ok=True)
    command = ["cc", "-shared", "-fPIC", "-xc", "-", "-xnone", "-o", path, *options]
    subprocess.run(command, input=source.encode(), check=True)
    return path


@pytest.fixture
def emulator(gpu):
    if not gpu.is_emulated:
        pytest.skip("needs the emulator's switches")
    return os.environ["SWATH_CUDA_DRIVER"]


# ---- The CPU ----

OTHER_ROOT = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sched.h>
FILE *fopen(const char *path, const char *mode) {
    char other[4096];
    snprintf(other, sizeof other, "%s%s", strstr(path, "cgroup") ? getenv("ROOT") : "", path);
    return ((FILE *(*)(const char *, const char *))dlsym(RTLD_NEXT, "fopen"))(other, mode);
}
int sched_getaffinity(pid_t process, size_t bytes, cpu_set_t *set) {
    CPU_ZERO_S(bytes, set);
    for (int cpu = 0; cpu < 64; cpu++) CPU_SET_S(cpu, bytes, set);
    return 0;
}
"""
VERSION_1 = "5:cpuset:/other\n4:cpu,cpuacct:/docker/a\n0::/\n"
PERIOD = {"cpu/cpu.cfs_period_us": "100000\n"}
QUOTAS = {
    "a container": ("0::/\n", {"cpu.max": "250000 100000\n"}, 3),
    "less than one CPU": ("0::/\n", {"cpu.max": "1000 100000\n"}, 1),
    "no limit": ("0::/\n", {"cpu.max": "max 100000\n"}, 64),
    "more than there are": ("0::/\n", {"cpu.max": "9000000 100000\n"}, 64),
    "a group above": ("0::/a/b\n", {"a/b/cpu.max": "8 1\n", "a/cpu.max": "4 1\n"}, 4),
    "version 1": (VERSION_1, {"cpu/cpu.cfs_quota_us": "500000\n", **PERIOD}, 5),
    "version 1 with no limit": (VERSION_1, {"cpu/cpu.cfs_quota_us": "-1\n", **PERIOD}, 64),
    "nothing mounted": ("0::/a\n", {}, 64),
}


@pytest.fixture(scope="module")
def other_root(tmp_path_factory):
    return shared_library(tmp_path_factory.mktemp("stub") / "root.so", OTHER_ROOT)


@pytest.mark.parametrize("name", QUOTAS)
def test_threads_keep_to_the_cpu_quota(other_root, tmp_path, name):
    groups, limits, threads = QUOTAS[name]
    files = {"proc/self/cgroup": groups} | {f"sys/fs/cgroup/{k}": v for k, v in limits.items()}
    for path, text in files.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    script = """
        before = len(os.listdir("/proc/self/task"))
        sw.reduce(sw.arange(1 << 24), sw.add, device="cpu")
        print(1 + len(os.listdir("/proc/self/task")) - before)
    """
    settings = {"LD_PRELOAD": other_root, "ROOT": tmp_path, "OPENBLAS_NUM_THREADS": 1}
    assert run_python(script, SWATH_THREADS=0, **settings) == [str(threads)]


@pytest.mark.parametrize("refused", ["-march=native", "-march=native|-mcpu=native"])
def test_a_compiler_that_cannot_target_this_machine(tmp_path, refused):
    compiler = tmp_path / "cc"
    compiler.write_text(f"""#!/bin/sh
        for word; do case $word in {refused}) echo "unknown option $word" >&2; exit 1;; esac; done
        exec cc "$@"
    """)
    compiler.chmod(0o700)
    assert run_python(ONE_SUM, SWATH_CC=compiler, SWATH_CACHE_BYTES=0) == ["10 1"]


def test_an_interpreter_that_keeps_its_gil_off_is_refused():
    script = "import sys; sys._is_gil_enabled = lambda: False; import swath"
    environment = {**os.environ, "PYTHONPATH": str(Path(sw.__file__).parents[1])}
    ended = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
    assert b"ImportError: swath needs the GIL" in ended.stderr


# ---- GPUs ----


def test_no_kernel_calls_into_the_driver():
    """The driver reserves gigabytes of stack for such a call. These have the copy engine's two
    kinds of load; the emulator also looks in each cubin that it has NVRTC make."""
    script = """
from cubins import Placeholder as P, build
for architecture, call in (
    (120, lambda: sw.scan(P("i4"), sw.add, out=P("i4"))),
    (121, lambda: sw.reduce(sw.streaming(P("i8")), sw.add, out=P("i8", 1))),
):
    cubins = [program.cubin for program in build(call, architecture)]
    print(bool(cubins), any(b"__cuda_syscall" in cubin for cubin in cubins))
"""
    assert run_with_toolkit(script) == ["True False"] * 2


@pytest.mark.usefixtures("emulator")
def test_a_gpu_without_memory_pools():
    script = f"""
        import ctypes, sys; sys.path.insert(0, {TESTS!r})
        from drivers import Driver

        def free_bytes():
            return driver.call("cuMemGetInfo_v2", ..., ctypes.byref(ctypes.c_size_t()))

        x = sw.asarray(np.arange(100_000), device="cuda")
        with Driver() as driver:
            stream = driver.stream()
            out = sw.empty(1, "i8", device="cuda")
            print(sw.reduce(x, sw.add, out=out, stream=stream).get())
            before = free_bytes()

            # An array is dropped while the work that reads it is still waiting.
            ones = sw.asarray(np.ones(100_000, "i8"), device="cuda")
            stream.stall()
            total = sw.reduce(ones, sw.add, stream=stream)
            del ones
            print(total.get())
            del total

            with stream.capture() as graph:
                sw.reduce(x, sw.add, out=out, stream=stream)
            for _ in range(2):
                out[...] = 0
                graph.replay()
                print(out.get(), free_bytes() < before)
            graph.destroy()
            sw.empty(1, "i8", device="cuda")
            print(free_bytes() == before)
            try:
                sw.empty(1 << 40, "u1", device="cuda")
            except MemoryError as error:
                print(error)
    """
    assert run_python(script, SWATH_EMULATOR_POOLS=0) == [
        "[4999950000]",
        "100000",
        *["[4999950000] True"] * 2,
        "True",
        f"out of memory on GPU 0 for {1 << 40} bytes",
    ]


# It says which it is and what it is asked for, and leaves the rest to the emulator.
STUB_NVRTC = """
#include <stdio.h>
#include <string.h>
static const int known[] = {KNOWN};
int nvrtcVersion(int *major, int *minor) { *major = MAJOR, *minor = MINOR; return 0; }
int nvrtcGetNumSupportedArchs(int *count) { *count = sizeof known / sizeof *known; return 0; }
int nvrtcGetSupportedArchs(int *all) { memcpy(all, known, sizeof known); return 0; }
int nvrtcCompileProgram(void *program, int count, const char **options) {
    printf("%d.%d %s\\n", MAJOR, MINOR, options[0]);
    return 6;
}
"""
KNOWN = {
    "12.0": "75,90",
    "12.4": "75,90",
    "12.8": "75,90,100,120",
    "12.9": "75,90,100,103,120,121",
    "13.0": "75,90,100,103,110,120,121",
}
# The driver, the GPU, the NVRTC on the library path, those that pip installed, and the choice.
CHOICES = [
    (12080, 90, "12.4", ["12.8"], "12.4 -arch=sm_90"),
    (12080, 90, "12.0", ["12.8"], "12.8 -arch=sm_90"),
    (12080, 120, "12.4", ["12.8"], "12.8 -arch=sm_120"),
    (12080, 90, "12.0", ["13.0", "12.8"], "12.8 -arch=sm_90"),
    (12090, 103, "12.8", ["12.9"], "12.9 -arch=sm_103"),
    (12090, 103, "12.8", ["13.0"], "12.8 -arch=sm_100"),
    (12080, 120, "12.0", ["13.0", "12.4"], None),
]


@pytest.mark.parametrize(("driver", "architecture", "system", "wheels", "choice"), CHOICES)
def test_the_first_nvrtc_that_suits_is_chosen(
    emulator, tmp_path, driver, architecture, system, wheels, choice
):
    folders = [tmp_path / "system", *(tmp_path / f"nvidia/{version}/lib" for version in wheels)]
    for folder, version in zip(folders, [system, *wheels], strict=True):
        major, minor = version.split(".")
        facts = f"-DMAJOR={major}", f"-DMINOR={minor}", f"-DKNOWN={KNOWN[version]}"
        path = folder / f"libnvrtc.so.{major}"
        shared_library(path, STUB_NVRTC, *facts, "-Wl,--no-as-needed", emulator)
    script = f"""
        import sys
        x = sw.asarray(np.arange(5), device="cuda")
        # The real wheels are hidden.
        sys.path = [{str(tmp_path)!r}, *(p for p in sys.path if not os.path.isdir(p + "/nvidia"))]
        sys.modules["cuda"] = None
        try:
            sw.reduce(x, sw.add)
        except sw.CompileError as error:
            print(*(line for line in [str(error)] if "failed for" not in line), end="")
    """
    (found,) = run_python(
        script,
        SWATH_NVRTC="",
        SWATH_CACHE_BYTES=0,
        LD_LIBRARY_PATH=tmp_path / "system",
        SWATH_EMULATOR_DRIVER=driver,
        SWATH_EMULATOR_GPU=architecture,
    )
    if choice:
        assert found == choice
    else:
        reasons = "12.0 is older than 12.1", "13.0 is too new", "12.4 does not know sm_120"
        assert all(reason in found for reason in reasons) and "swath[cu12]" in found


def test_only_long_code_is_compiled_in_parallel(emulator, tmp_path):
    """That option changes the machine code, so a comment must not bring it on."""
    stub = """
    #include <stdio.h>
    #include <string.h>
    int nvrtcCompileProgram(void *program, int count, const char **options) {
        puts(strstr(options[count - 1], "--split-compile") ? "parallel" : "serial");
        return 6;
    }
    """
    nvrtc = shared_library(tmp_path / "libnvrtc.so", stub, "-Wl,--no-as-needed", emulator)
    script = """
        import contextlib
        x = sw.asarray(np.arange(5), device="cuda")
        code = "x++;" * 50_000
        for body in (f"/* {code} */", code):
            with contextlib.suppress(sw.CompileError):
                sw.transform(sw.c_op(f"long op(long x) {{ {body} return x; }}"), x)
    """
    assert run_python(script, SWATH_NVRTC=nvrtc, SWATH_CACHE_BYTES=0) == ["serial", "parallel"]
