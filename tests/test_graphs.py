"""Calls that are captured in a CUDA graph, and replayed with other data."""

import weakref
from pathlib import Path

import numpy as np
import pytest

import swath as sw
from drivers import Exported, is_soon_dropped
from processes import run_python
from samples import assert_same, rng

SEGMENTS = 20
ITEMS = np.arange(1000)


def odd(value):
    return value & 1


def before(a, b):
    return a < b


class Data:
    """Arrays that stay where they are while their items change."""

    def __init__(self, count):
        self.count = count
        self.x, self.keys, self.ordered, *self.outs = (
            sw.zeros(count, "i4", device="cuda") for _ in range(5)
        )
        self.wide, self.offsets, self.bounds = (
            sw.zeros(length, "i8", device="cuda") for length in (count, SEGMENTS + 1, SEGMENTS + 1)
        )
        self.bytes = sw.zeros(count, "u1", device="cuda")
        self.rows = self.x.reshape(SEGMENTS, -1)
        self.outputs = *self.outs, self.wide, self.bounds

    def change(self, seed):
        random = rng(seed)
        self.x[...] = random.integers(0, (2**30, 50, 10**4)[seed % 3], self.count, "i4")
        self.keys[...] = (random.random(self.count) < 0.1).cumsum(dtype="i4")
        self.ordered[...] = np.sort(random.integers(0, 10**4, self.count, "i4"))
        self.offsets[...] = np.sort(random.integers(0, self.count, SEGMENTS + 1))
        self.bytes[...] = random.integers(0, 256, self.count, "u1")
        self.clear()

    def clear(self):
        for output in self.outputs:
            output[...] = np.zeros(output.shape, output.dtype)


# Each gives an algorithm's arguments, and its keywords.
CASES = {
    "reduce": lambda d: ((d.x, sw.add), {}),
    "reduce rows": lambda d: ((d.rows, sw.add), {"axis": 1}),
    "reduce columns": lambda d: ((d.rows, sw.add), {"axis": 0}),
    "scan": lambda d: ((d.x, sw.add), {}),
    "scan rows": lambda d: ((d.rows, sw.add), {"axis": 1}),
    "scan columns": lambda d: ((d.rows, sw.add), {"axis": 0}),
    "transform": lambda d: ((sw.add, d.x, d.keys), {}),
    "argmin": lambda d: ((d.x,), {}),
    "argmin rows": lambda d: ((d.rows,), {"axis": 1}),
    "argmax": lambda d: ((d.x,), {}),
    "count": lambda d: ((d.x, odd), {}),
    "select": lambda d: ((d.x, odd), {"out": d.outs[0]}),
    "partition": lambda d: ((d.x, odd), {"out": d.outs}),
    "unique_by_key": lambda d: ((d.keys, d.x), {"out": d.outs}),
    "run_lengths": lambda d: ((d.keys,), {"out": (d.outs[0], d.wide)}),
    "run_ids": lambda d: ((d.keys,), {}),
    "reduce_by_key": lambda d: ((d.keys, d.x, sw.add), {"out": (d.outs[0], d.wide)}),
    "scan_by_key": lambda d: ((d.keys, d.x, sw.add), {}),
    "segmented_reduce": lambda d: ((d.x, d.offsets, sw.add), {}),
    "segmented_scan": lambda d: ((d.x, d.offsets, sw.add), {}),
    "segmented_argmin": lambda d: ((d.x, d.offsets), {}),
    "segmented_argmax": lambda d: ((d.x, d.offsets), {}),
    "segmented_select": lambda d: ((d.x, d.offsets, odd), {"out": (d.outs[0], d.bounds)}),
    "segment_ids": lambda d: ((d.offsets,), {"out": d.wide}),
    "searchsorted": lambda d: ((d.ordered, d.x), {}),
    "searchsorted rows": lambda d: ((d.ordered.reshape(SEGMENTS, -1), d.rows), {}),
    "histogram": lambda d: ((d.x, 50), {}),
    "merge": lambda d: ((d.ordered, d.keys), {}),
    "sort": lambda d: ((d.x,), {}),
    "sort bytes": lambda d: ((d.bytes,), {}),
    "sort by comparing": lambda d: ((d.x,), {"less": before}),
    "sort rows": lambda d: ((d.rows,), {"axis": 1}),
    "argsort": lambda d: ((d.x,), {}),
    "sort_by_key": lambda d: ((d.x, d.keys), {}),
    "segmented_sort": lambda d: ((d.x, d.offsets), {}),
    "segmented_argsort": lambda d: ((d.x, d.offsets), {}),
    "top_k": lambda d: ((d.x, 10), {}),
    "segmented_top_k": lambda d: ((d.x, d.offsets, 10), {"out": (d.outs[0], d.wide, d.bounds)}),
    "quantile": lambda d: ((d.x, [0.1, 0.5]), {}),
    "unique": lambda d: ((d.x,), {"out": d.outs[0]}),
    "segmented_reduce of sw.rows": lambda d: ((sw.rows(d.x.reshape(-1, 1)), d.offsets, sw.add), {}),
    "select of sw.rows": lambda d: (
        (sw.rows(d.rows), d.offsets[1:]),
        {"out": d.outs[0].reshape(SEGMENTS, -1)},
    ),
    "group_by": lambda d: ((d.x, d.keys, sw.add), {"out": (d.outs[0], d.wide)}),
}


def test_every_algorithm_has_a_case():
    functions = {name: getattr(sw, name) for name in sw.__all__}
    algorithms = {
        n for n, f in functions.items() if "out" in (getattr(f, "__kwdefaults__", 0) or ())
    }
    assert algorithms == {name.split()[0] for name in CASES}, "each algorithm needs a row in CASES"


@pytest.mark.parametrize("case", CASES)
def test_a_replay_gives_what_a_call_does(gpu, driver, case):
    data, stream = Data(20_000 if gpu.is_emulated else 10**6), driver.stream()
    algorithm, (arguments, keywords) = getattr(sw, case.split()[0]), CASES[case](data)

    def fetched(results):
        results = results if isinstance(results, tuple) else (results,)
        return [array.get().tobytes() for array in (*results, *data.outputs)]

    with stream.capture() as graph:
        results = algorithm(*arguments, **keywords, stream=stream)
    seen = []
    for seed in range(3):
        data.change(seed)
        graph.replay()
        seen.append(fetched(results))
        data.clear()
        assert seen[-1] == fetched(algorithm(*arguments, **keywords))
    assert seen[0] != seen[1] != seen[2]


@pytest.mark.parametrize("blocking", [False, True])
def test_a_graph_keeps_its_arrays_until_it_is_gone(gpu, driver, blocking):
    stream, x, out = driver.stream(blocking=blocking), Exported(gpu.put(ITEMS)), gpu.put(ITEMS)
    reference, unrelated = weakref.ref(x), gpu.put(ITEMS)
    with stream.capture() as graph:
        sw.scan(sw.scan(x, sw.add, stream=stream), sw.add, out=out, stream=stream)
        sw.scan(out[::-1], sw.add, out=out, stream=stream)  # By way of a copy.
        del x, unrelated
    for _ in range(3):
        out[...] = 0
        graph.replay()
        assert_same(out.get(), ITEMS.cumsum().cumsum()[::-1].cumsum())
    assert reference() is not None
    graph.destroy()
    assert is_soon_dropped(reference)


def test_what_a_graph_cannot_hold_is_refused_and_the_capture_goes_on(gpu, driver):
    stream, x, table = driver.stream(), gpu.put(ITEMS.astype("i4")), np.arange(1000)
    on_stream = Exported(x, stream)
    with stream.capture() as graph:
        with pytest.raises(ValueError, match="length depends on the data"):
            sw.select(x, odd, stream=stream)
        with pytest.raises(ValueError, match="from the host"):
            sw.transform(lambda i: table[i], x, stream=stream)
        with pytest.raises(ValueError, match="to the host"):
            sw.asarray(on_stream).get()
        with pytest.raises(ValueError, match="Pass the captured one"):
            sw.transform(sw.add, x, on_stream, out=x)
        total = sw.reduce(on_stream, sw.add)
    graph.replay()
    assert total.get() == ITEMS.sum()


def test_a_replay_reports_a_bad_index(gpu, driver):
    stream, table, indices = driver.stream(), gpu.put(ITEMS), gpu.put(ITEMS)
    with stream.capture() as graph:
        taken = sw.transform(lambda i: table[i], indices, stream=stream)
    indices[0] = len(ITEMS)
    with pytest.raises(sw.BoundsError):
        graph.replay()
    indices[0] = 5
    graph.replay()
    assert taken[0].item() == 5


def test_a_graph_outlives_the_cache(gpu, tmp_path):
    script = """
        import sys
        sys.path.insert(0, os.environ["TESTS"])
        from drivers import Driver
        x = sw.asarray(np.arange(1000), device="cuda")
        with Driver() as driver:
            stream = driver.stream()
            with stream.capture() as graph:
                total = sw.reduce(x, sw.add, stream=stream)
            sw.clear_cache()
            graph.replay()
            print(total.item())
    """
    assert run_python(script, TESTS=Path(__file__).parent, SWATH_CACHE_DIR=tmp_path) == ["499500"]
