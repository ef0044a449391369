"""Pickles written by an earlier release load with their values, and new ones use the same names.

Commit 4fea160 wrote `pickles/` under NumPy 2.1.1, but for `groupings`, which it lacks. To add a
case, run this file with the release on PYTHONPATH: it writes what is missing, and replaces nothing.
"""

import operator
import pickle
import pickletools
from pathlib import Path

import numpy as np
import pytest

import swath as sw
import swath.compute as cc
from swath.compute.op import DeviceCode, RawOp, make_op_adapter

FOLDER = Path(__file__).parent / "pickles"
BUILTINS = [
    *("add", "multiply", "minimum", "maximum"),
    *("bitwise_and", "bitwise_or", "bitwise_xor", "logical_and", "logical_or"),
]


@sw.struct
class Point:
    x: np.int64
    y: np.int64


def square(n):
    return n * n


def append_digit(number, digit):
    return 10 * number + digit


RECORD = np.dtype([("id", "u1"), (("title", "at"), ">f8", (2,)), ("name", [("text", "U3")])])
ARRAYS = {
    "numbers": np.arange(6, dtype=np.int32).reshape(2, 3),
    "strided": np.arange(8.0)[::-3],
    "no_dimensions": np.array(2.5 + 1j),
    "empty": np.zeros((0, 3), bool),
    "big_endian": np.array([1, 258], ">i2"),
    "text": np.array([b"JFK", b"A"]),
    "times": np.array(["2013-01-01T05:15", "NaT"], "M8[m]"),
    "records": np.array([(7, (1.5, -2), ("né",)), (9, (0, 4), ("abc",))], RECORD),
    "aligned": np.array([(1, 2, 3)], sw.make_aligned_dtype("f4,f4,f4", alignment=16)),
    "bfloat16": np.array([0x3FC0, 0xC000], np.uint16).view(sw.bfloat16),
}

SHUFFLED = [4, 0, 3, 2, 1]  # What that release gives for shuffled(5, seed=3).
# Each sequence, and its items.
SEQUENCES = {
    "arange": (lambda: sw.arange(2, 11, 3), [2, 5, 8]),
    "arange_of_floats": (lambda: sw.arange(0.5, 2, 0.5), [0.5, 1.0, 1.5]),
    "reversed_slice": (lambda: sw.reverse(sw.arange(10)[1::4]), [9, 5, 1]),
    "shuffled": (lambda: sw.shuffled(5, seed=3), SHUFFLED),
    "map": (lambda: sw.map(square, sw.arange(4)), [0, 1, 4, 9]),
    "slice_of_map": (lambda: sw.map(square, sw.arange(9))[2:5], [4, 9, 16]),
    "zip": (lambda: sw.zip(sw.arange(2), b=sw.arange(5, 7)), [(0, 5), (1, 6)]),
    "take": (lambda: sw.take(sw.arange(10, 20), sw.arange(1, 8, 3)), [11, 14, 17]),
}


def counting_op():
    tally = np.array([10, 20])
    source = "long note(long n, Tally t) { return sw_atomic_add(t, n, 1); }"
    return sw.c_op(source, tally, updates=[tally]), tally


def c_op_with_captures():
    source = """Pair f(long i, long k, Table table, Steps steps, Point p) {
        return sw_make(Pair, k * sw_at(table, i), sw_at(steps, i) + p.y);
    }"""
    captures = 2, sw.asarray(np.array([3, 4])), sw.arange(5, 7), Point(0, 100)
    return sw.c_op(source, *captures, types={"Pair": Point})


OTHERS = {
    "gpu_array": lambda: sw.asarray(ARRAYS["records"], device="cuda"),
    "builtins": lambda: [getattr(sw, name) for name in BUILTINS],
    "c_op": c_op_with_captures,
    "c_op_that_updates": counting_op,
    "groupings": lambda: (sw.sequential(append_digit), sw.associative(operator.sub)),
    "outputs": lambda: (sw.discard(), sw.map_output(square, sw.discard())),
    "struct": lambda: Point(1, 2),
    # cloudpickle names the first two in an operator or a record class that it writes by value.
    "names": lambda: (sw.atomic_add, sw.Struct, sw.CacheInfo),
    "errors": lambda: [kind("why") for kind in (sw.BoundsError, sw.CompileError, sw.DeviceError)],
    "compute_operators": lambda: (
        make_op_adapter(cc.OpKind.PLUS),
        RawOp(ltoir=DeviceCode(b"code"), name="f", state=b"state"),
        DeviceCode(b"code"),
    ),
    "compute_iterators": lambda: (
        cc.ZipIterator(
            cc.TransformIterator(cc.ReverseIterator(np.array([1, 2, 3])), square) + 1,
            cc.PermutationIterator(np.arange(10, 15), cc.ShuffleIterator(5, 3)),
            cc.CacheModifiedInputIterator(np.array([7, 8])),
            cc.DiscardIterator(np.array([0])),
        ),
        cc.TransformOutputIterator(out := np.array([0]), square, np.int64),
        out,
    ),
}
MAKERS = {
    **{f"array_{name}": lambda x=x: sw.asarray(x) for name, x in ARRAYS.items()},
    **{f"sequence_{name}": make for name, (make, _) in SEQUENCES.items()},
    **OTHERS,
}


def stored(name):
    return (FOLDER / f"{name}.pickle").read_bytes()


def load(name):
    return pickle.loads(stored(name))


def assert_holds(array, expected):
    assert type(array) is sw.Array and array.shape == expected.shape
    assert array.dtype == sw.asarray(expected).dtype
    assert (array.dtype.metadata or None) == expected.dtype.metadata
    if expected.dtype.names and expected.dtype != sw.bfloat16:
        assert (array.get() == expected).all()
    else:
        assert array.get().tobytes() == expected.tobytes()


@pytest.mark.parametrize("name", ARRAYS)
def test_arrays(name):
    array = load(f"array_{name}")
    assert array.device == "cpu"
    assert_holds(array, ARRAYS[name])


def test_an_array_returns_to_its_gpu(gpu):
    array = load("gpu_array")
    assert array.device == "cuda:0"
    assert_holds(array, ARRAYS["records"])


@pytest.mark.parametrize("name", SEQUENCES)
def test_sequences(name):
    sequence, items = load(f"sequence_{name}"), SEQUENCES[name][1]
    assert sw.asarray(sequence, device="cpu").tolist() == items
    assert sw.asarray(sequence[1:], device="cpu").tolist() == items[1:]


def test_outputs():
    discard, mapped = load("outputs")
    assert sw.select([3, 1, 4], lambda n: n > 2, out=discard) == 2
    assert sw.select([3, 1, 4], lambda n: n > 2, out=mapped) == 2
    assert mapped.op is square


def test_operators():
    assert load("builtins") == [getattr(sw, name) for name in BUILTINS]
    assert sw.transform(load("c_op"), [1, 0]).tolist() == [(8, 106), (6, 105)]
    op, tally = load("c_op_that_updates")
    assert sw.transform(op, [1]).tolist() == [20] and tally.tolist() == [10, 21]
    in_order, promised = load("groupings")
    assert sw.reduce([1, 2, 3], in_order) == 123
    assert repr(promised) == repr(sw.associative(operator.sub))


def test_structs_names_and_errors():
    assert type(point := load("struct")) is Point and point == (1, 2)
    assert load("names") == (sw.atomic_add, sw.Struct, sw.CacheInfo)
    errors = [(type(error), error.args) for error in load("errors")]
    assert errors == [(e, ("why",)) for e in (sw.BoundsError, sw.CompileError, sw.DeviceError)]


def test_operators_and_iterators_of_compute():
    plus, raw, code = load("compute_operators")
    assert (raw.name, raw.state, raw._modules) == ("f", b"state", (b"code",))
    assert code == DeviceCode(b"code")
    zipped, squaring, total = load("compute_iterators")
    items = np.empty(2, "i8,i8,i8,i8")
    cc.unary_transform(d_in=zipped, d_out=items, op=cc.OpKind.IDENTITY, num_items=2)
    assert items.tolist() == [(4, 10 + SHUFFLED[0], 7, 0), (1, 10 + SHUFFLED[1], 8, 0)]
    cc.reduce_into(d_in=np.array([3, 4]), d_out=squaring, num_items=2, op=plus)
    assert total.tolist() == [49]


def modules_named(data):
    texts = (value for _, value, _ in pickletools.genops(data) if isinstance(value, str))
    return {text for text in texts if text.startswith("swath")}


@pytest.mark.parametrize("name", sorted(MAKERS.keys() - {"gpu_array"}))
def test_new_pickles_name_the_same_modules(name):
    """So moving a class to another file does not change the format."""
    assert modules_named(pickle.dumps(MAKERS[name]())) == modules_named(stored(name))


if __name__ == "__main__":
    from test_pickles import MAKERS  # So that pickles name this module, and not __main__.

    for name, make in MAKERS.items():
        if not (path := FOLDER / f"{name}.pickle").exists():
            path.write_bytes(pickle.dumps(make(), protocol=4))
