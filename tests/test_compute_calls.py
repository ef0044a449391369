"""What all of swath.compute shares: signatures, arrays, objects, storage, streams and threads."""

import importlib
import inspect
from types import SimpleNamespace

import numpy as np
import pytest

import swath as sw
import swath.compute as sc
from computing import COUNTS, HINTS, ONE_PHASE, arrays, numbers
from processes import run_python
from swath.compute import OpKind, SortOrder

X = numbers()
ZERO = np.zeros(1, np.int32)
SUM = {"op": OpKind.PLUS, "h_init": ZERO}

# An = marks a default of None.
SIGNATURES = {
    "reduce_into": "d_in d_out num_items op h_init=",
    "segmented_reduce": "d_in d_out num_segments start_offsets_in end_offsets_in op h_init "
    "max_segment_size=",
    "exclusive_scan": "d_in d_out op init_value num_items",
    "inclusive_scan": "d_in d_out op init_value= num_items",
    "unary_transform": "d_in d_out op num_items",
    "binary_transform": "d_in1 d_in2 d_out op num_items",
    "select": "d_in d_out d_num_selected_out cond num_items",
    "three_way_partition": "d_in d_first_part_out d_second_part_out d_unselected_out "
    "d_num_selected_out select_first_part_op select_second_part_op num_items",
    "unique_by_key": "d_in_keys d_in_items d_out_keys d_out_items d_out_num_selected op num_items",
    "merge_sort": "d_in_keys d_in_values= d_out_keys d_out_values= num_items op",
    "radix_sort": "d_in_keys d_out_keys d_in_values= d_out_values= num_items order begin_bit= "
    "end_bit=",
    "segmented_sort": "d_in_keys d_out_keys= d_in_values= d_out_values= num_items num_segments "
    "start_offsets_in end_offsets_in order",
    "histogram_even": "d_samples d_histogram num_output_levels lower_level upper_level num_samples",
    "lower_bound": "d_data num_items d_values num_values d_out comp=",
    "upper_bound": "d_data num_items d_values num_values d_out comp=",
}


def spelt(function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    assert all(p.kind in (p.KEYWORD_ONLY, p.VAR_KEYWORD) for p in parameters)
    return [p.name + "=" * (p.default is None) for p in parameters]


@pytest.mark.parametrize("name", SIGNATURES)
def test_signatures(name):
    params = SIGNATURES[name].split()
    rest = ["kwargs"] if name == "reduce_into" else []
    assert spelt(getattr(sc, name)) == [*params, "stream=", *rest]

    params = [f"h_{param}" if "level" in param else param for param in params]
    factory = [param for param in params if param.rstrip("=") not in COUNTS + HINTS]
    factory = [param.rstrip("=") for param in factory] if name == "radix_sort" else factory
    assert spelt(getattr(sc, f"make_{name}")) == [*factory, "compute_capability=", *rest]

    call = [
        param if param[:-1] in HINTS else param.rstrip("=") for param in params if param != "order"
    ]
    storage = [] if name in ONE_PHASE else ["temp_storage"]
    assert spelt(sc._objects.CLASSES[name].__call__) == [*storage, *call, "stream="]


def test_modules():
    inputs = "CacheModifiedInput Constant Counting Shuffle"
    others = "Discard Permutation Reverse Transform TransformOutput Zip"
    public = {
        "algorithms": [
            *SIGNATURES,
            *(f"make_{n}" for n in SIGNATURES),
            "DoubleBuffer",
            "SortOrder",
        ],
        "iterators": [f"{name}Iterator" for name in f"{inputs} {others}".split()],
        "op": ["OpKind"],
        "struct": ["gpu_struct"],
        "determinism": ["Determinism"],
    }
    for module, names in public.items():
        for name in names:
            assert (
                getattr(importlib.import_module(f"swath.compute.{module}"), name) is vars(sc)[name]
            )
    assert not {"IteratorBase", "RawOp", "DeviceCode"} & set(vars(sc))
    assert {"DeviceArrayLike", "StreamLike", "GpuStruct", "IteratorT", "Operator"} <= {
        *vars(sc.typing)
    }
    assert [(order.name, order.value) for order in SortOrder] == [
        ("ASCENDING", 0),
        ("DESCENDING", 1),
    ]


# ---- Arguments ----


def total(arrays, x, count, **more):
    out = arrays.put(np.zeros((), np.int32))
    sc.reduce_into(d_in=x, d_out=out, num_items=count, **SUM | more)
    return arrays.list(out)


def test_arrays_are_taken_flat_in_memory_order(arrays):
    assert total(arrays, arrays.put(X.reshape(10, 10, 10)), np.int64(15)) == X[:15].sum()
    assert total(arrays, arrays.put(X.reshape(10, 100).T), 15) == X[:15].sum()
    assert total(arrays, arrays.put(X[0]), 1) == X[0]
    assert total(arrays, arrays.put(X[:0]), 0) == 0


def test_arrays_and_counts_are_checked(arrays):
    x = arrays.put(X)
    with pytest.raises(ValueError, match=r"Non-contiguous arrays are not supported\."):
        total(arrays, x[::2], 1)
    for count in (1001, -1):
        with pytest.raises(
            ValueError, match=f"'d_in' has 1000 items, but the call asks for {count}"
        ):
            total(arrays, x, count)
    with pytest.raises(ValueError, match="'d_out' has 999 items"):
        sc.inclusive_scan(d_in=x, d_out=x[1:], op=OpKind.PLUS, num_items=1000)
    for count in (None, 1.0):
        with pytest.raises(TypeError, match="integer"):
            total(arrays, x, count)
    with pytest.raises(TypeError, match="expected an array, got list"):
        total(arrays, [1, 2], 2)
    for scalar in (0, np.int32(0)):
        with pytest.raises(TypeError, match="'h_init': expected a NumPy array"):
            total(arrays, x, 1, h_init=scalar)
    with pytest.raises(ValueError, match="one value"):
        total(arrays, x, 1, h_init=X)


def test_any_object_with_the_interface_is_an_array(gpu):
    x, out = gpu.put(X.view(np.float32)), gpu.put(ZERO)
    wrapped = SimpleNamespace(__cuda_array_interface__=x.__cuda_array_interface__, dtype="int32")
    sc.reduce_into(d_in=wrapped, d_out=out, num_items=1000, **SUM)
    assert out.get()[0] == X.sum()
    with pytest.raises(ValueError, match="'d_out' is on cpu"):
        sc.reduce_into(d_in=wrapped, d_out=ZERO.copy(), num_items=1000, **SUM)


def test_a_wrappers_own_dtype_may_have_another_size(gpu):
    def wrapped(items, dtype=X.dtype):
        array = gpu.put(items)
        interface = array.__cuda_array_interface__
        return SimpleNamespace(__cuda_array_interface__=interface, dtype=dtype, array=array)

    out = gpu.put(ZERO)
    for items in X.view(np.uint8), X.view(np.int16).reshape(-1, 2), X.view(np.int64):
        sc.reduce_into(d_in=wrapped(items), d_out=out, num_items=1000, **SUM)
        assert out.get()[0] == X.sum()
    for unknown in SimpleNamespace, (np.int64, 3):
        assert sw.asarray(wrapped(np.zeros((2, 3), np.int64), unknown)).dtype == np.int64
    with pytest.raises(TypeError, match="do not fit the last axis"):
        sc.reduce_into(d_in=wrapped(np.zeros((4, 3), np.uint8)), d_out=out, num_items=3, **SUM)


# ---- Objects ----


def test_equal_types_and_operators_give_the_same_object(arrays):
    def reducer(d_in, op=OpKind.PLUS):
        return sc.make_reduce_into(d_in=d_in, d_out=arrays.put(ZERO), op=op, h_init=ZERO)

    assert reducer(arrays.put(X)) is reducer(arrays.put(X[:0]))
    assert reducer(sc.CountingIterator(1)) is reducer(sc.CountingIterator(2) + 3)


def test_other_types_and_operators_give_another_object():
    def made(d_in, op=OpKind.NEGATE):
        return sc.make_unary_transform(d_in=d_in, d_out=X, op=op)

    def adder(k):
        return lambda x: x + k

    def one(x):
        return x + 1

    assert made(X, one) is made(X, lambda y: y + 1) is not made(X, adder(1))
    assert made(X, adder(1)) is made(X, adder(1)) is not made(X, adder(2))
    inputs = X, X.view(np.uint32), sc.ReverseIterator(X), sc.TransformIterator(X, one)
    assert len({made(x) for x in inputs}) == len(inputs)
    sort = {"d_in_keys": X, "d_out_keys": X, "d_in_values": None, "d_out_values": None}
    assert len({sc.make_radix_sort(**sort, order=order) for order in SortOrder}) == 2


def test_a_factory_compiles_and_touches_nothing(arrays):
    dummy = arrays.full(1)
    reducer = sc.make_reduce_into(d_in=dummy, d_out=dummy, op=OpKind.BIT_OR, h_init=ZERO)
    compiles = sw.cache_info().compiles
    given = {"d_in": arrays.put(X), "d_out": dummy, "op": OpKind.BIT_OR, "h_init": ZERO}
    size = reducer(temp_storage=None, num_items=1000, **given)
    assert arrays.list(dummy) == [99]
    reducer(temp_storage=arrays.full(size, np.uint8), num_items=1000, **given)
    assert (arrays.list(dummy), sw.cache_info().compiles) == ([127], compiles)


def test_an_object_reads_everything_anew():
    settings, table, factor = SimpleNamespace(shift=1), np.array([10]), 2

    def op(x):
        return x * factor + settings.shift + table[0]

    def result(d_in, op):
        out = np.zeros(1)
        transform(d_in=d_in, d_out=out, op=op, num_items=1)
        return out[0]

    counter = sc.CountingIterator(1)
    transform = sc.make_unary_transform(d_in=counter, d_out=np.zeros(1), op=op)
    assert result(counter, op) == 13
    settings.shift, table[0], factor = 100, 1000, 3
    assert result(counter + 1, op) == 1106
    assert result(np.float32([0.5]), lambda x: -x) == -0.5


@pytest.mark.parametrize("flaw", [None, "short", "misaligned", "no array"])
def test_storage_is_used_only_if_it_can_serve(arrays, flaw):
    bins = 2**17
    counts = arrays.full(bins)
    given = {"d_samples": arrays.put(X), "d_histogram": counts, "num_samples": 1000}
    given |= {"h_lower_level": ZERO, "h_upper_level": ZERO + bins}
    given |= {"h_num_output_levels": ZERO + bins + 1}
    histogram = sc.make_histogram_even(**given)
    size = histogram(temp_storage=None, **given)
    memory = arrays.full(size + 16, np.uint8)
    storages = {None: memory[:size], "short": memory[: size - 1], "misaligned": memory[1:]}
    storage = storages.get(flaw, SimpleNamespace(nbytes=size))
    assert histogram(temp_storage=storage, **given) == size
    assert np.array_equal(arrays.get(counts), np.bincount(X, minlength=bins))
    touched = np.flatnonzero(arrays.get(memory) != 99)
    assert len(touched) == 0 if flaw else 0 < touched[-1] < size
    with pytest.raises(TypeError, match="temp_storage"):
        histogram(temp_storage=size, **given)


def test_clear_all_caches(tmp_path):
    script = """
        import swath.compute as sc
        x = np.ones(3)
        make = lambda: sc.make_unary_transform(d_in=x, d_out=x, op=sc.OpKind.NEGATE)
        first = make()
        sc.clear_all_caches()
        print(make() is first, sw.cache_info().compiles)
    """
    assert run_python(script, SWATH_CACHE_DIR=tmp_path) == ["False 2"]


# ---- Streams and threads ----


def named(*answer):
    return SimpleNamespace(__cuda_stream__=lambda: answer)


@pytest.mark.parametrize(
    ("stream", "message"),
    [
        (0, "does not implement the '__cuda_stream__' protocol"),
        (named(0), "could not obtain __cuda_stream__ protocol version and handle"),
        (named(0, None), "invalid stream handle"),
        (named(1, 0), "version"),
    ],
)
def test_a_bad_stream(stream, message):
    with pytest.raises(TypeError, match=message):
        sc.reduce_into(d_in=X, d_out=ZERO.copy(), num_items=1, stream=stream, **SUM)


def test_a_stream_is_for_gpus(gpu):
    out = gpu.put(ZERO)
    sc.reduce_into(d_in=gpu.put(X), d_out=out, num_items=1000, stream=named(0, 1), **SUM)
    assert out.get()[0] == X.sum()
    with pytest.raises(ValueError, match="is on cpu"):
        sc.reduce_into(d_in=X, d_out=ZERO.copy(), num_items=1, stream=named(0, 1), **SUM)


SPIN = """extern "C" __global__ void spin(long long ticks) {
    for (long long start = clock64(); clock64() - start < ticks;) {}
}"""


@pytest.fixture
def cupy(real_gpu):
    return pytest.importorskip("cupy")


def stall(cupy):
    cupy.RawKernel(SPIN, "spin")((1,), (1,), (np.int64(10**9),))


def test_calls_queue_on_their_stream_without_waiting(cupy):
    def sum_of_sorted(value):
        x, out = cupy.full(2**24, value, "i4"), cupy.zeros(1, "i4")
        given = {"d_in_keys": x, "d_out_keys": cupy.empty_like(x)}
        given |= {"d_in_values": None, "d_out_values": None}
        sorter = sc.make_radix_sort(**given, order=SortOrder.ASCENDING)
        given |= {"num_items": 2**24, "stream": named(0, stream.ptr)}
        sorter(temp_storage=cupy.empty(sorter(temp_storage=None, **given), "u1"), **given)
        ordered = given["d_out_keys"]
        sc.reduce_into(d_in=ordered, d_out=out, num_items=2**24, stream=given["stream"], **SUM)
        return out

    with cupy.cuda.Stream(non_blocking=True) as stream:
        sum_of_sorted(1).get()
        stall(cupy)
        out = sum_of_sorted(3)
        assert not stream.done
    with cupy.cuda.Stream(non_blocking=True):
        cupy.full(2**24, 7, "i4")
    stream.synchronize()
    assert out.get()[0] == 50331648


def test_without_a_stream_a_call_is_on_the_default_one_and_in_order_with_the_current(cupy):
    def summed(value):
        out = cupy.zeros(1, "i4")
        sc.reduce_into(d_in=cupy.full(2**24, value, "i4"), d_out=out, num_items=2**24, **SUM)
        return out

    with cupy.cuda.Stream(non_blocking=True):
        summed(1).get()
        stall(cupy)
        out = summed(3)
        assert not cupy.cuda.Stream.null.done
        assert out.get()[0] == 50331648


def test_a_graph_replays_an_object_in_its_storage(cupy):
    x, out = cupy.ones(2**24, "i4"), cupy.zeros(1, "i4")
    given = {"d_in": x, "d_out": out, **SUM}
    reducer = sc.make_reduce_into(**given)
    storage = cupy.empty(reducer(temp_storage=None, num_items=len(x), **given), "u1")
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        reducer(temp_storage=storage, num_items=len(x), stream=named(0, stream.ptr), **given)
        graph = stream.end_capture()
        for value in (2, 3):
            x.fill(value)
            graph.launch(stream)
            assert out.get()[0] == value * len(x)


def test_eight_threads_from_a_cold_cache(backend, tmp_path):
    script = """
        import swath.compute as sc
        from concurrent.futures import ThreadPoolExecutor
        kind = os.environ["DEVICE"]
        devices = [f"cuda:{i}" for i in range(sw.gpu_count())] if kind == "cuda" else [kind]
        plus = lambda a, b: a + b

        def total(t):
            device = devices[t % len(devices)]
            x, out = sw.asarray(np.arange(1000) + t, device=device), sw.empty(1, int, device=device)
            given = {"d_in": x, "d_out": out, "op": plus, "h_init": np.array(0)}
            reducer = sc.make_reduce_into(**given)
            size = reducer(temp_storage=None, num_items=1000, **given)
            reducer(temp_storage=sw.empty(size, "u1", device=device), num_items=1000, **given)
            return int(out.get()[0]) - 1000 * t

        with ThreadPoolExecutor(8) as pool:
            print(set(pool.map(total, range(8))))
    """
    assert run_python(script, DEVICE=backend.device, SWATH_CACHE_DIR=tmp_path) == ["{499500}"]
