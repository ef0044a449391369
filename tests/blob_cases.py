"""A call of each algorithm of swath.compute, to build with placeholders and run at any length.

A case takes `put`, which makes an array or a placeholder from a NumPy array, and a length. It gives
the call's arguments, and what the arrays with some of their names should then start with.
"""

import numpy as np

import swath.compute as sc
from swath.compute import OpKind, SortOrder

COUNTS = ("num_items", "num_segments", "num_values")
ONE_PHASE = ("unary_transform", "binary_transform", "lower_bound", "upper_bound")


def numbers(n, seed=0):
    return np.random.default_rng(seed).integers(0, 1000, n).astype(np.int32)


def output(put, n, dtype=np.int32):
    return put(np.zeros(n, dtype))


def segments(put, n):
    offsets = np.append(np.arange(0, n, 7), n).astype(np.int32)
    starts, ends = offsets[:-1], offsets[1:]
    boundaries = put(offsets)
    sides = (boundaries[:-1], boundaries[1:]) if n % 2 else (put(starts), put(ends))
    given = dict(zip(("start_offsets_in", "end_offsets_in"), sides, strict=True))
    return {**given, "num_segments": len(starts)}, list(map(slice, starts, ends))


def reduce_into(put, n):
    x, modulus = numbers(n), np.int32(1009 + n % 5)
    given = {"d_in": put(x), "d_out": output(put, 1), "num_items": n, "h_init": np.int32([n % 9])}
    return {**given, "op": lambda a, b: (a + b) % modulus}, {"d_out": [(x.sum() + n % 9) % modulus]}


def segmented_reduce(put, n):
    x, (offsets, parts) = numbers(n), segments(put, n)
    given = {
        "d_in": put(x),
        "d_out": output(put, len(parts)),
        "op": OpKind.PLUS,
        "h_init": np.int32([3]),
    }
    return given | offsets, {"d_out": [x[part].sum() + 3 for part in parts]}


def exclusive_scan(put, n):
    x = numbers(n)
    given = {
        "d_in": sc.ReverseIterator(put(x)),
        "d_out": output(put, n),
        "op": OpKind.PLUS,
        "num_items": n,
    }
    return {**given, "init_value": put(np.int32([5]))}, {"d_out": 5 + x[::-1].cumsum() - x[::-1]}


def inclusive_scan(put, n):
    x = numbers(n)
    items = sc.TransformIterator(
        sc.ZipIterator(put(x), sc.CountingIterator(0)), lambda p: p[0] + p[1]
    )
    given = {"d_in": items, "d_out": output(put, n, np.int64), "op": OpKind.MAXIMUM, "num_items": n}
    return {**given, "init_value": None}, {"d_out": np.maximum.accumulate(x + np.arange(n))}


def unary_transform(put, n):
    x, on_host = numbers(n), numbers(1000, n)
    on_device = put(on_host)
    given = {"d_in": put(x), "d_out": output(put, n), "num_items": n}
    return {**given, "op": lambda i: on_device[on_host[i]]}, {"d_out": on_host[on_host[x]]}


def binary_transform(put, n):
    """Its output is an input, one item further on."""
    x, y = numbers(n + 1), numbers(n, 1)
    both = put(x)
    shifted = both if isinstance(both, sc.ProxyArray) else both[1:]
    given = {"d_in1": both, "d_in2": put(y), "d_out": shifted, "op": OpKind.MINUS, "num_items": n}
    return given, {"d_out": x[:n] - y}


def select(put, n):
    x = numbers(n)
    kept = x[x % 3 == 0]
    outs = {"d_out": output(put, len(kept)), "d_num_selected_out": output(put, 1)}
    given = {"d_in": put(x), "cond": lambda a: a % 3 == 0, "num_items": n}
    return given | outs, {"d_out": kept, "d_num_selected_out": [len(kept)]}


def three_way_partition(put, n):
    x = numbers(n)
    parts = {
        "d_first_part_out": x[x < 100],
        "d_second_part_out": x[x > 700],
        "d_unselected_out": x[(x >= 100) & (x <= 700)],
    }
    tests = {"select_first_part_op": lambda a: a < 100, "select_second_part_op": lambda a: a > 700}
    given = {"d_in": put(x), "d_num_selected_out": output(put, 2), "num_items": n}
    return given | tests | {name: output(put, n) for name in parts}, parts


def unique_by_key(put, n):
    keys, items = numbers(n) // 400, numbers(n, 1)
    heads = np.diff(keys, prepend=-1) != 0
    outs = {
        "d_out_keys": output(put, n),
        "d_out_items": output(put, n),
        "d_out_num_selected": output(put, 1),
    }
    given = {
        "d_in_keys": put(keys),
        "d_in_items": put(items),
        "op": OpKind.EQUAL_TO,
        "num_items": n,
    }
    return given | outs, {"d_out_keys": keys[heads], "d_out_items": items[heads]}


def merge_sort(put, n):
    """In place, with values that are too large to move in every pass."""
    x, values = numbers(n), numbers(20 * n, 1).view([("v", np.int32, 20)])
    keys, carried, order = put(x), put(values), np.argsort(x % 10, stable=True)
    given = {"d_in_keys": keys, "d_out_keys": keys, "d_in_values": carried, "d_out_values": carried}
    given |= {"op": lambda a, b: a % 10 < b % 10, "num_items": n}
    return given, {"d_out_keys": x[order], "d_out_values": values[order]}


def radix_sort(put, n):
    x, end_bit = numbers(n), 4 if n % 2 else None
    given = {
        "d_in_keys": put(x),
        "d_out_keys": output(put, n),
        "d_in_values": None,
        "d_out_values": None,
    }
    given |= {"order": SortOrder.DESCENDING, "num_items": n, "end_bit": end_bit}
    return given, {"d_out_keys": x[np.argsort(-(x % 16 if end_bit else x), stable=True)]}


def segmented_sort(put, n):
    x, (offsets, parts) = numbers(n), segments(put, n)
    given = {
        "d_in_keys": put(x),
        "d_out_keys": output(put, n),
        "d_in_values": None,
        "d_out_values": None,
    }
    given |= {"order": SortOrder.ASCENDING, "num_items": n}
    return given | offsets, {"d_out_keys": [key for part in parts for key in sorted(x[part])]}


def histogram_even(put, n):
    x, bins = numbers(n) * np.float32(64), 1 << min(n.bit_length(), 17)
    levels = {"h_lower_level": np.float32([0]), "h_upper_level": np.float32([1 << 17])}
    given = {"d_samples": put(x), "d_histogram": output(put, bins), "num_samples": n}
    given["h_num_output_levels"] = np.int32([bins + 1])
    return given | levels, {"d_histogram": np.histogram(x, bins, (0, 1 << 17))[0]}


def _bound(put, n, side):
    data, values = np.sort(numbers(n // 3)), numbers(n, 1)
    given = {
        "d_data": put(data),
        "d_values": put(values),
        "d_out": output(put, n, np.uintp),
        "comp": None,
    }
    given |= {"num_items": len(data), "num_values": n}
    return given, {"d_out": np.searchsorted(data, values, side)}


def lower_bound(put, n):
    return _bound(put, n, "left")


def upper_bound(put, n):
    return _bound(put, n, "right")


NAMES = [name.removeprefix("make_") for name in sc.__all__ if name.startswith("make_")]


def make(name, compute_capability):
    arguments, _ = globals()[name](lambda array: sc.ProxyArray(array.dtype), 4)
    for key in (*COUNTS, "end_bit"):
        arguments.pop(key, None)
    for key in arguments:
        if key.startswith("h_"):
            arguments[key] = sc.ProxyValue(arguments[key].dtype)
    return getattr(sc, f"make_{name}")(**arguments, compute_capability=compute_capability)


def check(name, algorithm, put, n):
    arguments, expected = globals()[name](put, n)
    arguments.pop("order", None)
    if name not in ONE_PHASE:
        size = algorithm(temp_storage=None, **arguments)
        arguments["temp_storage"] = output(put, size, np.uint8)
    algorithm(**arguments)
    for key, values in expected.items():
        assert np.array_equal(arguments[key].get()[: len(values)], values), (name, n, key)
