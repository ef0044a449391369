"""An assignment, or a call in place, leaves its target whole if a kernel finds a fault."""

import numpy as np
import pytest

import swath as sw

TABLE = np.array([10, 20, 30])


def look_up(i):
    return TABLE[i]


def fails(call, error=sw.BoundsError):
    with pytest.raises(error):
        call()
        sw.synchronize()


def test_an_assignment_from_its_own_target(backend):
    x = sw.asarray(backend.put([5, 6, 7]))
    with pytest.raises(sw.BoundsError):
        x[...] = sw.take(x, backend.put([2, 1, 3]))
    assert x.tolist() == [5, 6, 7]
    x[...] = sw.take(x, backend.put([2, 1, 0]))
    assert x.tolist() == [7, 6, 5]


def test_assignments_to_parts_and_to_lazy_targets():
    x, y, bad = np.array([5, 6, 7]), np.array([8, 9, 1]), sw.take(TABLE, [0, 1, 3])
    cases = [
        (sw.asarray(x), [2, 0, 0], bad),
        (sw.asarray(x), x > 0, bad),
        (sw.asarray(x), ..., np.array([b"1", b"2", b"three"])),
        (sw.zip(x, y), ..., sw.zip(TABLE, bad)),
        (sw.take(x, [0, 1, 3]), ..., TABLE),
    ]
    for target, key, values in cases:
        with pytest.raises(ValueError):
            target[key] = values
        assert (x.tolist(), y.tolist()) == ([5, 6, 7], [8, 9, 1])


LAYOUTS = {
    "dense": lambda memory: memory.view("i8")[1:-2],
    "backwards": lambda memory: memory.view("i8")[::-1],
    "packed": lambda memory: memory[: 9 * 3000].view("u1,i8")["f1"],
    "block": lambda memory: memory.view("i8").reshape(40, -1)[::-3, 1:50],
    "one": lambda memory: memory.view("i8")[7:8],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_transform_in_place(backend, layout):
    memory = np.full(8 * 40_000, 0xEE, np.uint8)
    items = LAYOUTS[layout](memory)
    items[...] = np.arange(items.size).reshape(items.shape) % 3
    items.flat[items.size // 2] = 3
    whole, x = backend.put_views(memory, items)
    fails(lambda: sw.transform(look_up, x, out=x))
    assert np.array_equal(backend.get(whole), memory)


def test_a_segmented_scan_in_place(backend):
    x = backend.put([1, 2, 3])
    fails(lambda: sw.segmented_scan(x, backend.put([0, 2, 4]), sw.add, out=x))
    assert backend.get(x).tolist() == [1, 2, 3]
    sw.segmented_scan(x, backend.put([0, 2, 3]), sw.add, out=x)
    assert backend.get(x).tolist() == [1, 3, 3]


IN_PLACE = {
    "overlap": lambda x: sw.transform(look_up, x[::-1], out=x),
    "scan": lambda x: sw.scan(sw.map(look_up, x), sw.add, out=x),
    "columns": lambda x: sw.scan(
        sw.map(look_up, x.reshape(2, 2)), sw.add, axis=0, out=x.reshape(2, 2)
    ),
    "reduce": lambda x: sw.reduce(sw.map(look_up, x), sw.add, out=x[0, ...]),
    "select": lambda x: sw.select(x, lambda i: TABLE[i] > 10, out=x),
    "sort": lambda x: sw.sort(x, key=look_up, out=x),
    "search": lambda x: sw.searchsorted(TABLE, sw.map(look_up, x), out=x),
    "unique": lambda x: sw.unique(sw.map(look_up, x), out=x),
}


@pytest.mark.parametrize("case", IN_PLACE)
def test_other_algorithms(case):
    x = np.array([2, 0, 3, 1])
    fails(lambda: IN_PLACE[case](x))
    assert x.tolist() == [2, 0, 3, 1]


def test_a_graph_undoes_only_the_launch_that_fails(gpu, driver):
    x, table, stream = gpu.put([0, 1, 0]), gpu.put([1, 2]), driver.stream()
    with stream.capture() as graph:
        sw.transform(lambda i: table[i], x, out=x, stream=stream)
    graph.replay()
    assert x.tolist() == [1, 2, 1]
    fails(graph.replay)
    assert x.tolist() == [1, 2, 1]
    x[1] = 0
    graph.replay()
    assert x.tolist() == [2, 1, 2]


def test_two_items_swap(backend):
    a = sw.asarray(backend.put([0, 1, 2]))
    a[0], a[1] = a[1], a[0]
    assert a.tolist() == [1, 0, 2]
    with pytest.raises(ValueError, match="read-only"):
        a[0][...] = 9
    a[0, ...][...] = 9
    assert a.tolist() == [9, 0, 2]


def test_a_record_is_a_view_and_its_fields_swap():
    records = np.array([(1, 2), (3, 4)], "i4,>i4")
    row = sw.asarray(records)[1]
    row["f0"], row["f1"] = row["f1"], row["f0"]
    assert records.tolist() == [(1, 2), (4, 3)]


@pytest.mark.parametrize(
    "wrap",
    [
        sw.reverse,
        sw.streaming,
        lambda out: sw.take(out, [1, 0]),
        lambda out: sw.map_output(abs, out)[:],
        lambda out: sw.map_output(lambda n: (n, n), sw.zip(np.zeros(2, int), out)),
    ],
)
def test_a_list_is_no_part_of_an_output(wrap):
    with pytest.raises(TypeError, match=r"'out'.*list"):
        sw.transform(abs, np.array([1, 2]), out=wrap([0, 0]))


def test_a_c_operator_cannot_update_a_list():
    counts = [0, 0]
    with pytest.raises(TypeError, match="'updates' takes arrays"):
        sw.c_op("long f(long i, T t) { return sw_atomic_add(t, i, 1); }", counts, updates=[counts])
