"""Compares a compiled function with the same function on Python's and NumPy's numbers."""

import itertools
import math
import types
import warnings

import numpy as np

import swath as sw

INTEGERS = ["bool", *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))]
FLOATS = ["float16", "float32", "float64"]
NAMES = INTEGERS + FLOATS


def awkward(name):
    if name in FLOATS:
        sizes = [0.0, 0.1, 0.5, 1, 2.5, 3, 127.5, 256, 65504, 2.0**24, 2.0**63, 2.0**64, np.inf]
        return [np.nan, *sizes, *(-size for size in sizes)]
    low, high = (0, 1) if name == "bool" else (np.iinfo(name).min, np.iinfo(name).max)
    values = [low, low + 1, -64, -7, -2, -1, 0, 1, 2, 3, 7, 63, 64, 100, 2**24 + 1, high // 2 + 1]
    return [value for value in (*values, high) if low <= value <= high]


def records(count):
    """Two fields of each type, such as `int8_a` and `int8_b`."""
    rng = np.random.default_rng(0)
    data = np.zeros(count, [(f"{name}_{side}", name) for name in NAMES for side in "ab"])
    with np.errstate(over="ignore"):
        for name, side in itertools.product(NAMES, "ab"):
            data[f"{name}_{side}"] = rng.choice(np.array(awkward(name), name), count)
    return data


def on_python(record):
    return types.SimpleNamespace(**dict(zip(record.dtype.names, record.item(), strict=True)))


def on_numpy(record):
    return types.SimpleNamespace(**{name: record[name] for name in record.dtype.names})


def outcome(function, argument):
    """As one of Python's numbers, or None if the function raises."""
    try:
        value = function(argument)
    except (ArithmeticError, TypeError, ValueError):
        return None
    return value.item() if isinstance(value, np.generic) else value


def equal(a, b):
    """Floats must agree in the sign of zero too."""
    return repr(a) == repr(b) if type(a) is type(b) is float else a == b


def compiled(source, data, backend=None, **names):
    names |= {"np": np, "math": math}
    exec(source, names)
    if backend:
        return backend.get(sw.transform(names["op"], backend.put(data)))
    return sw.transform(names["op"], data)


def check_expressions(expressions, data, backend=None):
    """Each value is one of the oracles'. An integer may instead be Python's, wrapped at 64 bits.

    It counts as wrapped only above int64's range or below it: -2 must never become 2^64 - 2.
    """
    actual = compiled(f"def op(x):\n    return ({', '.join(expressions)},)", data, backend)
    functions = [eval(f"lambda x: {each}", {"np": np, "math": math}) for each in expressions]
    judged = set()
    with warnings.catch_warnings(action="ignore"):
        for record, results in zip(data, actual.tolist(), strict=True):
            arguments = on_python(record), on_numpy(record)
            for text, function, result in zip(expressions, functions, results, strict=True):
                python, numpy = (outcome(function, argument) for argument in arguments)
                if python is None and numpy is None:
                    continue
                judged.add(text)
                wraps = type(python) is type(result) is int and not -(2**63) <= python < 2**63
                assert (
                    equal(result, python)
                    or equal(result, numpy)
                    or (wraps and (python - result) % 2**64 == 0)
                ), f"{text} is {result}, not {python} or {numpy}, for {arguments[0]}"
    assert judged == set(expressions)
    return actual
