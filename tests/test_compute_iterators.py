"""The iterators of swath.compute."""

import numpy as np
import pytest

import swath as sw
import swath.compute as sc
from computing import Pair, add_pairs, arrays, numbers, run
from swath.compute import OpKind, types
from swath.compute.iterators import IteratorBase

X = numbers(10)


def copy(d_in, d_out, count):
    sc.unary_transform(d_in=d_in, d_out=d_out, op=OpKind.IDENTITY, num_items=count)
    return d_out


def items(iterator, count):
    return copy(iterator, np.zeros(count, iterator.value_type.dtype), count).tolist()


def double(x):
    return 2 * x


def test_a_nest_of_every_input(arrays, run):
    x = arrays.put(X)
    shuffle = sc.ShuffleIterator(num_items=10, seed=7)
    nest = sc.ZipIterator(
        sc.CountingIterator(start=np.int8(126)),
        sc.CountingIterator(np.float32(0.5)),
        sc.ConstantIterator(value=np.float32(2.5)),
        sc.CacheModifiedInputIterator(array=x, modifier="stream"),
        sc.ReverseIterator(underlying=x),
        sc.PermutationIterator(values=x, indices=shuffle),
        sc.TransformIterator(underlying=x, transform_op=double),
    )
    out = arrays.put(np.zeros(8, nest.value_type.dtype))
    run("unary_transform", d_in=nest + 2, d_out=out, op=OpKind.IDENTITY, num_items=8)
    counts = np.arange(10)
    columns = (counts + 126).astype(np.int8), counts + 0.5, [2.5] * 10, X, X[::-1]
    columns += X[items(shuffle, 10)], 2 * X
    assert arrays.list(out) == list(zip(*columns, strict=True))[2:]
    assert out.dtype.names == tuple(f"field_{i}" for i in range(7))


def test_a_nest_of_every_output(arrays, run):
    def root(x: np.float32):
        return x**0.5

    plain, backwards, scattered, roots = (arrays.full(4) for _ in range(4))
    nest = sc.ZipIterator(
        [
            plain,
            sc.ReverseIterator(backwards),
            sc.PermutationIterator(scattered, arrays.put([9, 0, 3, 1])),
            sc.TransformOutputIterator(roots, root),
            sc.DiscardIterator(),
        ]
    )
    x = arrays.put([5, 10, 17], np.int32)
    run("unary_transform", d_in=x, d_out=1 + nest, op=lambda v: (v / 2, v, v, v, v), num_items=3)
    assert [*map(arrays.list, (plain, backwards, scattered, roots))] == [
        [99, 2, 5, 8],
        [17, 10, 5, 99],
        [5, 17, 99, 10],
        [99, 2, 3, 4],
    ]


def test_zips_feed_and_take_structs_by_position(arrays, run):
    first, second = arrays.full(3, np.int16), arrays.full(3, np.float32)
    run(
        "inclusive_scan",
        d_in=sc.ZipIterator(arrays.put([1.5, 2.5, 3.5]), sc.CountingIterator(10)),
        d_out=sc.ZipIterator(first, second),
        op=add_pairs,
        init_value=Pair(0, 100),
        num_items=3,
    )
    assert (arrays.list(first), arrays.list(second)) == ([1, 3, 6], [110, 121, 133])


@pytest.mark.parametrize("apart", [1, 2])
def test_segments_of_an_endless_sequence(arrays, run, apart):
    offsets = sc.TransformIterator(sc.CountingIterator(2**40), double) + 1
    out = arrays.full(3)
    run(
        "segmented_reduce",
        d_in=sc.CountingIterator(np.int32(0)),
        d_out=out,
        num_segments=3,
        start_offsets_in=offsets,
        end_offsets_in=offsets + apart,
        op=OpKind.PLUS,
        h_init=np.zeros((), np.int32),
    )
    assert arrays.list(out) == [sum(range(start, start + 2 * apart)) for start in (2, 4, 6)]


def test_counts_have_64_bits(real_gpu):
    out = real_gpu.put([0])
    ones, zero = sc.ConstantIterator(np.int8(1)), np.array(0)
    sc.reduce_into(d_in=ones, d_out=out, num_items=2**32 + 5, op=OpKind.PLUS, h_init=zero)
    assert out.get()[0] == 2**32 + 5


def test_types_and_directions():
    def annotated(x: "np.int16") -> np.uint8:
        return x

    table = [
        (sc.CountingIterator(3), types.int64, True, False),
        (sc.ConstantIterator(3), types.int64, True, False),
        (sc.ConstantIterator(Pair(1, 2)), types.from_numpy_dtype(Pair.dtype), True, False),
        (sc.CacheModifiedInputIterator(X), types.int32, True, False),
        (sc.DiscardIterator(), types.uint8, True, True),
        (sc.DiscardIterator(X), types.int32, True, True),
        (
            sc.DiscardIterator(reference_iterator=sc.CountingIterator(1.0)),
            types.float64,
            True,
            True,
        ),
        (sc.ReverseIterator(X), types.int32, True, True),
        (sc.PermutationIterator(X, X), types.int32, True, True),
        (sc.PermutationIterator(sc.CountingIterator(0), X), types.int64, True, False),
        (sc.ShuffleIterator(3), types.int64, True, False),
        (sc.TransformIterator(X, double), types.int64, True, False),
        (sc.TransformIterator(X, annotated), types.uint8, True, False),
        (sc.TransformIterator(X, annotated, value_type=types.float32), types.float32, True, False),
        (sc.TransformIterator(X, annotated, is_input=False), types.int16, False, True),
        (sc.TransformOutputIterator(X, annotated), types.int16, False, True),
        (sc.TransformOutputIterator(X, double, output_value_type=types.int8), types.int8, 0, 1),
        (sc.ZipIterator(X), types.struct({"field_0": types.int32}), True, True),
    ]
    for iterator, *expected in table:
        assert isinstance(iterator, IteratorBase) and not hasattr(iterator, "__len__")
        found = iterator.value_type, iterator.is_input_iterator, iterator.is_output_iterator
        assert list(found) == expected


def test_quoted_annotations_under_the_future_import():
    source = """from __future__ import annotations
@sc.gpu_struct
class Halves:
    low: "np.int8"
    high: "float32"
def split(x) -> "Halves":
    return x / 2, x / 2
def narrowed(x) -> "np.int8":
    return x + 256
"""
    names = {"sc": sc, "np": np}
    exec(source, names)
    assert items(sc.TransformIterator(sc.CountingIterator(3), names["split"]), 1) == [(1, 1.5)]
    assert items(sc.TransformIterator(sc.CountingIterator(3), names["narrowed"]), 1) == [3]


def test_annotations_cast_the_values():
    kind = np.dtype(np.uint8)

    def negated(x) -> kind:
        return -x

    def paired(x) -> "Pair":
        return x + 0.5, x

    def halved(x: np.int8) -> np.int8:  # An output's result has the type of what lies under it.
        return x / 2

    assert items(sc.TransformIterator(sc.CountingIterator(1), negated), 2) == [255, 254]
    assert items(sc.TransformIterator(sc.CountingIterator(1), paired), 2) == [(1, 1), (2, 2)]
    out = np.zeros(1)
    reduced = sc.TransformOutputIterator(out, halved)
    sc.reduce_into(d_in=X, d_out=reduced, num_items=0, op=OpKind.PLUS, h_init=np.array(259))
    assert out[0] == 1.5


def test_advancing_makes_a_copy():
    counter = sc.TransformIterator(sc.CountingIterator(1), double)
    moved = counter + 2, 3 + counter, counter.advance(4), counter + np.int8(5) + -1, counter
    assert [items(each, 1) for each in moved] == [[6], [8], [10], [10], [2]]
    with pytest.raises(TypeError):
        counter + 1.5


def test_a_reversed_iterator_walks_back_from_where_it_stands():
    assert items(sc.ReverseIterator(sc.CountingIterator(1)) + 1, 3) == [0, -1, -2]
    assert items(sc.ReverseIterator(sc.CacheModifiedInputIterator(X, "global") + 2), 3) == [
        *X[2::-1]
    ]
    assert items(sc.ReverseIterator(sc.ReverseIterator(X) + 2), 3) == [*X[-3:]]


def test_a_shuffle_is_a_permutation_that_its_seed_fixes():
    first, again, other = (items(sc.ShuffleIterator(50, seed), 50) for seed in (1, 1, 2))
    assert sorted(first) == list(range(50)) and first == again != other


def test_a_negative_index_is_out_of_range():
    picked = sc.PermutationIterator(X.copy(), np.int32([2, -1]))
    with pytest.raises(sw.BoundsError):
        items(picked, 2)
    with pytest.raises(sw.BoundsError):
        copy(X, picked, 2)


def test_the_last_item_for_an_index_stays():
    out = np.zeros(2, np.int32)
    copy(X, sc.PermutationIterator(out, np.int32([1, 0, 1, 0])), 4)
    assert out.tolist() == X[[3, 2]].tolist()


def test_two_scatters_may_share_an_array():
    out = np.zeros(4, np.int32)
    halves = [sc.PermutationIterator(out, np.int32(places)) for places in ([0, 2], [3, 1])]
    copy(sc.ZipIterator(X, X[2:]), sc.ZipIterator(halves), 2)
    assert out.tolist() == X[[0, 3, 1, 2]].tolist()
    with pytest.raises(ValueError, match="share memory"):
        copy(sc.ZipIterator(X, X), sc.ZipIterator(halves[0], out), 2)


def test_permutations_nest():
    squares = sc.TransformIterator(sc.CountingIterator(0), lambda i: i * i)
    picked = sc.PermutationIterator(squares + 1, sc.ReverseIterator(np.uint8([0, 200, 3])))
    assert items(picked, 3) == [16, 201**2, 1]
    with pytest.raises(sw.BoundsError):
        items(sc.PermutationIterator(X, np.uint8([10])), 1)


def test_a_transform_iterator_reads_its_captures_at_each_call():
    shift = 1
    shifted = sc.TransformIterator(sc.CountingIterator(0), lambda i: i + shift)
    assert items(shifted, 2) == [1, 2]
    shift = 5
    assert items(shifted, 2) == [5, 6]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda: copy(X, sc.CountingIterator(0), 1), "CountingIterator cannot be written"),
        (lambda: copy(X, sc.ZipIterator(X, sc.ConstantIterator(0)), 1), "cannot be written"),
        (lambda: copy(X, sc.TransformIterator(X, double), 1), "cannot be written"),
        (lambda: items(sc.TransformOutputIterator(X, double, types.int8), 1), "cannot be read"),
        (lambda: sc.TransformOutputIterator(X, double), "Annotate"),
        (lambda: sc.CacheModifiedInputIterator(X, "cached"), "'volatile'"),
        (lambda: sc.CacheModifiedInputIterator(np.zeros(1, "i4,i4,i4")), "got 12"),
        (lambda: sc.ShuffleIterator(0), "num_items must be > 0"),
        (lambda: sc.ZipIterator(), "at least one"),
        (lambda: items(sc.ShuffleIterator(5) + 1, 5), "past the end"),
        (lambda: items(sc.ReverseIterator(X) + 1, 10), "has 9 items, but the call asks for 10"),
        (lambda: items(sc.ZipIterator(X, X[:4]), 5), "has 4 items"),
        (lambda: items(sc.ZipIterator(X) + -1, 1), "has 0 items"),
        (lambda: items(sc.ReverseIterator(X[::2]), 1), "Non-contiguous"),
    ],
)
def test_misuse_is_a_value_error(fault, message):
    with pytest.raises(ValueError, match=message):
        fault()
