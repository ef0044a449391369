"""Random dtypes, views and values: sw.Array gives NumPy's result, or its kind of exception."""

import itertools
import pickle

import numpy as np
import pytest
from hypothesis import note

import swath as sw
from dtypes import (
    DATES,
    NUMBERS,
    OPAQUE,
    SPANS,
    STRINGS,
    array_of,
    assert_same_values,
    bytes_of_fields,
    dtype_from,
    examples,
    has_kind,
    outcome,
    outline,
)
from swath import _core

CASTINGS = ["no", "equiv", "safe", "same_kind", "unsafe"]
SHAPES = [(), (1,), (7,), (300,), (300,), (3, 50), (0,)]


def held(backend, array):
    return sw.asarray(backend.put(array))


def assert_same_outcome(ours, numpys):
    (actual, warned), (expected, numpy_warned) = outcome(ours), outcome(numpys)
    if isinstance(expected, type) or isinstance(actual, type):
        assert actual is expected
    else:
        assert_same_values(actual.get(), np.asarray(expected))
        assert warned == numpy_warned or actual.size == 0


def allowed_levels(source, target):
    results = [outcome(lambda n=n: _core.check_cast(source, target, n))[0] for n in range(5)]
    return [result is not TypeError for result in results]


def test_casting_levels_of_leaves():
    leaves = [*NUMBERS, *DATES, *SPANS, *STRINGS, "S32", "U63", "S64", *OPAQUE]
    for a, b, order in itertools.product(leaves, leaves, "=>"):
        source, target = np.dtype(a), np.dtype(b).newbyteorder(order)
        if source.kind != "V" or target.kind in "SV":
            expected = [np.can_cast(source, target, level) for level in CASTINGS]
            assert allowed_levels(source, target) == expected, (source, target)


def test_casting_levels_of_records(backend):
    @examples(backend, cpu=1500, emulator=1, gpu=1)
    def _(random):
        shape = outline(random)
        source = dtype_from(random, shape)
        target = dtype_from(random, shape, 0.15) if random.random() < 0.8 else source
        if random.random() < 0.3:
            target = target.newbyteorder()
        expected = [np.can_cast(source, target, level) for level in CASTINGS]
        assert allowed_levels(source, target) == expected, (source, target)


def test_casts(backend):
    @examples(backend, cpu=40, emulator=8, gpu=40)
    def _(random):
        shape = outline(random)
        source, target = dtype_from(random, shape), dtype_from(random, shape, 0.1)
        casting = random.choice(["unsafe"] * 6 + CASTINGS)
        note(f"{source} to {target}, {casting}")
        x, _ = array_of(random, source, random.choice(SHAPES), not has_kind(target, "iuMm"))
        assert_same_outcome(
            lambda: held(backend, x).astype(target, casting=casting),
            lambda: x.astype(target, casting=casting),
        )


def test_comparisons(backend):
    @examples(backend, cpu=40, emulator=8, gpu=40)
    def _(random):
        shape = outline(random)
        first, second = dtype_from(random, shape), dtype_from(random, shape, 0.04)
        note(f"{first} with {second}")
        x, _ = array_of(random, first, random.choice(SHAPES))
        y, _ = array_of(random, second, random.choice([x.shape, x.shape, x.shape[-1:], (2,)]))
        if y.shape == x.shape and y.ndim:
            outcome(lambda: y.__setitem__(slice(None, None, 2), x[::2]))  # So that some are equal.
        if outcome(lambda: np.broadcast_shapes(x.shape, y.shape))[0] is ValueError:
            y = x[..., :2] if x.shape[-1] else np.zeros(2, first)
        compare = random.choice([lambda a, b: a == b, lambda a, b: a != b])
        assert_same_outcome(
            lambda: compare(held(backend, x), held(backend, y)), lambda: compare(x, y)
        )


def random_key(random, shape):
    """Mostly valid, with every kind of index."""
    rng = np.random.default_rng(random.getrandbits(32))
    together, keys, axis = random.choice([(4,), (4,), (2, 3), (0,), (9,)]), [], 0
    while axis < len(shape) and (not keys or random.random() < 0.7):
        length, slack = shape[axis], int(random.random() < 0.04)
        kind = random.choice(["slice", "int", "array", "array", "list", "mask", "mask", "other"])
        indices = rng.integers(-length, length + slack, together)
        covered = shape[axis : axis + random.choice([1, 2])] if kind == "mask" else (length,)
        keys.append(
            {
                "slice": slice(*(random.choice([None, 1, -1, 2]) for _ in range(3))),
                "int": int(rng.integers(-length, length + slack)),
                "array": indices.astype(random.choice(["i8", "i8", ">i2"])),
                "list": indices.tolist(),
                "mask": rng.random((covered[0] + slack, *covered[1:])) < 0.5,
                "other": random.choice([None, ..., True, np.False_, 1.5]),
            }[kind]
        )
        axis += len(covered) * (kind != "other")
    return keys[0] if len(keys) == 1 else tuple(keys)


def on_device(random, backend, key):
    if isinstance(key, tuple):
        return tuple(on_device(random, backend, part) for part in key)
    return backend.put(key) if isinstance(key, np.ndarray) and random.random() < 0.5 else key


def random_fields(random, dtype):
    if not dtype.names or random.random() < 0.5:
        return ...
    names = random.sample([*dtype.names], random.randint(1, len(dtype.names)))
    mistake = random.choice([[]] * 12 + [["missing"], names[:1]])
    return (mistake or names)[0] if random.random() < 0.4 else names + mistake


def test_indexing(backend):
    @examples(backend, cpu=25, emulator=5, gpu=25)
    def _(random):
        dtype = dtype_from(random, outline(random), 0.05)
        x, _ = array_of(random, dtype, random.choice([(40,), (5, 6), (3, 4, 5)]))
        array = held(backend, x)
        assert_same_values(pickle.loads(pickle.dumps(array)).get(), x)
        for _ in range(2):
            fields, key = random_fields(random, dtype), random_key(random, x.shape)
            note(f"{dtype} of {x.shape}, [{fields}][{key}]")
            assert_same_outcome(
                lambda f=fields, k=key: array[f][on_device(random, backend, k)],
                lambda f=fields, k=key: np.array(x[f][k], x[f].dtype),
            )


def random_value(random, shape, target, target_shape):
    """An array, record, tuple, list or number, for `target` items in `target_shape`."""
    kind = random.choice(["array"] * 5 + ["same", "same", "record", "tuple", "list", "number"])
    if kind == "number" and not has_kind(target, "SUV"):
        return random.choice([3, 300, -1, True])
    source = target if kind != "array" else dtype_from(random, shape, 0.05)
    # swath allows an extra axis everywhere; NumPy not in a list, nor after a lone mask.
    padded = (1, *target_shape) if target_shape[1:] and kind != "list" else target_shape
    lengths = random.choice([target_shape] * 5 + [target_shape[1:], padded, (), (11,)])
    special = not has_kind(target, "iuMm")
    values, _ = array_of(random, source, () if kind in ("record", "tuple") else lengths, special)
    if kind in ("tuple", "list") and not has_kind(target, "Mm"):
        return values.tolist()
    return values[()] if kind == "record" else values


def narrowed(shape, fields):
    """The outline of the view of these fields."""
    if fields is ...:
        return shape
    parts = {part.name: part for part in shape.parts}
    if isinstance(fields, str):
        return parts[fields]
    return type(shape)("", (), [parts[name] for name in fields])


def test_assignment(backend):
    @examples(backend, cpu=45, emulator=8, gpu=40)
    def _(random):
        shape = outline(random)
        dtype = dtype_from(random, shape)
        x, memory = array_of(random, dtype, random.choice([(200,), (5, 6), (3, 4, 5)]))
        fields = random_fields(random, dtype)
        key = random_key(random, x.shape) if random.random() < 0.7 else ...
        chosen = outcome(lambda: x[fields][key])[0]
        if isinstance(chosen, type):
            view = outcome(lambda: x[fields])[0]
            value = np.zeros((), dtype if isinstance(view, type) else view.dtype)
        else:
            value = random_value(random, narrowed(shape, fields), x[fields].dtype, np.shape(chosen))
        note(f"{dtype} of {x.shape}, [{fields}][{key}] = {value!r}")

        whole, ours = map(sw.asarray, backend.put_views(memory, x))
        given = on_device(random, backend, value) if isinstance(value, np.ndarray) else value
        before = memory.copy()
        refusal, _ = outcome(
            lambda: ours[fields].__setitem__(on_device(random, backend, key), given)
        )
        expected, _ = outcome(lambda: x[fields].__setitem__(key, value))
        after = whole.get()
        if refusal is not None or expected is not None:
            # Of two faults, either may be found first.
            is_miscast = isinstance(value, np.ndarray) and refusal is TypeError
            assert refusal is expected or (
                is_miscast and expected and not np.can_cast(value.dtype, x[fields].dtype, "unsafe")
            )
            assert (after == before).all()
            return
        start = x.ctypes.data - memory.ctypes.data
        # Only the assigned fields: by index arrays, NumPy may overwrite the others.
        assert_same_values(np.ndarray(x.shape, dtype, after, start, x.strides)[fields], x[fields])
        untouched = ~bytes_of_fields(x[fields], memory)
        assert (after[untouched] == before[untouched]).all()


@pytest.mark.parametrize("unit", ["Y", "5M", "W", "h", "ms"])
def test_the_calendar(backend, unit):
    days = np.concatenate([np.arange(-800_000, 800_000, 7), [-(2**63)]]).view("M8[D]")
    coarse = days.astype(f"M8[{unit}]")
    if backend.is_emulated and unit != "5M":
        pytest.skip("one unit is enough on the emulator")
    pairs = np.rec.fromarrays([days, coarse])
    swapped = np.dtype([("a", coarse.dtype), ("b", days.dtype)])
    assert_same_values(
        held(backend, pairs).astype(swapped).get(), np.asarray(pairs).astype(swapped)
    )
