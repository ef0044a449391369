"""Crowded and full disks, killed processes, forks and Ctrl-C."""

import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from processes import ONE_SUM, run_python


def test_eight_processes_fill_one_cold_cache(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        outputs = pool.map(lambda _: run_python(ONE_SUM, SWATH_CACHE_DIR=tmp_path), range(8))
        assert {line for (line,) in outputs} <= {"10 0", "10 1"}
    assert len(list(tmp_path.iterdir())) == 1
    assert run_python(ONE_SUM, SWATH_CACHE_DIR=tmp_path) == ["10 0"]


def test_a_disk_with_too_little_space(tmp_path):
    """A bound on the size of files makes writes fall short, as a full disk does."""
    run_python(ONE_SUM, SWATH_CACHE_DIR=tmp_path)
    (entry,) = tmp_path.iterdir()
    almost_enough = entry.stat().st_size - 1
    entry.unlink()
    script = f"""
        import resource
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, resource.RLIM_INFINITY))
        try:
            {ONE_SUM}
        except sw.CompileError as error:
            print("cannot write" in str(error))
        resource.setrlimit(resource.RLIMIT_FSIZE, ({almost_enough}, resource.RLIM_INFINITY))
        {ONE_SUM}
    """
    output = run_python(script, SWATH_CACHE_DIR=tmp_path, TMPDIR=tmp_path)
    assert (output[0], output[1].split()[0]) == ("True", "10")
    assert not list(tmp_path.iterdir())


def test_a_process_is_killed_while_it_compiles(tmp_path):
    compiler, fuse = tmp_path / "cc", tmp_path / "fuse"
    compiler.write_text(
        '#!/bin/sh\ncase "$*" in *-shared*) rm "$FUSE" 2>/dev/null && exec kill -9 $PPID; esac\n'
        'exec cc "$@"\n'
    )
    compiler.chmod(0o700)
    fuse.touch()
    settings = {"SWATH_CACHE_DIR": tmp_path, "TMPDIR": tmp_path, "SWATH_CC": compiler, "FUSE": fuse}
    with pytest.raises(subprocess.CalledProcessError) as killed:
        run_python(ONE_SUM, **settings)
    assert killed.value.returncode == -signal.SIGKILL
    assert run_python(ONE_SUM, **settings) == ["10 1"]


def test_forks_while_other_threads_are_in_calls():
    script = """
        import threading, warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        x, done = np.ones(1 << 18, "i8"), threading.Event()
        sw.reduce(x, sw.add)

        def keep_busy():
            while not done.is_set():
                sw.reduce(x, sw.add)

        threading.Thread(target=keep_busy).start()
        endings = set()
        for _ in range(30):
            if os.fork() == 0:
                os._exit(int(sw.reduce(x, sw.add) != x.size))
            endings.add(os.wait()[1])
        done.set()
        print(endings)
    """
    assert run_python(script) == ["{0}"]


INTERRUPTS = """
    import signal
    signal.signal(signal.SIGALRM, signal.default_int_handler)

    def interrupted(call, again=0):
        signal.setitimer(signal.ITIMER_REAL, 0.01, again)
        try:
            call()
        except KeyboardInterrupt:
            signal.setitimer(signal.ITIMER_REAL, 0)
            return True
"""


@pytest.mark.parametrize("threads", [1, 3])
def test_ctrl_c_stops_a_call_that_would_take_minutes(threads):
    script = """
    table = np.ones(3)
    total = lambda n: sw.reduce(sw.map(lambda i: table[i], sw.arange(n)), sw.add, device="cpu")
    total(3)
    print(interrupted(lambda: total(2**39)), total(3))
    """
    assert run_python(INTERRUPTS + script, SWATH_THREADS=threads) == ["True 3.0"]


@pytest.mark.parametrize("threads", [1, 3])
def test_ctrl_c_stops_an_operator_that_would_never_end(threads):
    script = """
    import math

    def collatz(n):
        steps = 0
        while n != 1:
            n, steps = 3 * n + 1 if n & 1 else n // 2, steps + 1
        return steps

    def costly(x):
        for _ in range(2000):
            for _ in range(2000):
                x = math.sin(x) + 1
        return x

    def steps(x, **keywords):
        return sw.transform(collatz, x, **keywords)

    steps(np.arange(1, 5)), sw.transform(costly, np.zeros(1))
    last_is_zero = np.arange(1 << 20)[::-1] % (1 << 19)
    print(interrupted(lambda: steps(np.arange(5))), interrupted(lambda: steps(last_is_zero)))
    print(interrupted(lambda: sw.transform(costly, np.zeros(1 << 20))))

    # The first of two lets a call with an output go on.
    print(interrupted(lambda: steps(np.arange(5), out=np.zeros(5, int)), again=0.5))
    print(steps(np.arange(1, 5)))
    """
    lines = run_python(INTERRUPTS + script, SWATH_THREADS=threads)
    assert lines == ["True True", "True", "True", "[0 1 7 2]"]


def test_ctrl_c_lets_a_sort_in_place_finish():
    script = """
    slow = sw.c_op("long key(long x) { for (volatile int i = 0; i < 300; i++); return x; }")
    x = np.arange(1 << 19)[::-1].copy()
    sw.sort(x[:9], key=slow, out=x[:9]), sw.sort(x[:9], key=slow)
    print(interrupted(lambda: sw.sort(x, key=slow)), x[-1])
    print(interrupted(lambda: sw.sort(x, key=slow, out=x)), np.array_equal(x, np.arange(x.size)))
    """
    assert run_python(INTERRUPTS + script) == ["True 0", "True True"]
