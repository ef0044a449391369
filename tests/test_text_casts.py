"""Casts of floats, complex numbers and times to text and back, and of anything to opaque bytes."""

import warnings
from decimal import Context, Decimal

import numpy as np
import pytest

import swath as sw
from dtypes import assert_same_values
from samples import rng

UNITS = ["Y", "3M", "W", "D", "6h", "m", "s", "10ms", "ns", "as"]
NAT = -(2**63)
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def table(*columns):
    """Short columns repeat."""
    result = np.zeros(max(map(len, columns)), [("", column.dtype) for column in columns])
    for name, column in zip(result.dtype.names, columns, strict=True):
        result[name] = np.resize(column, len(result))
    return result


def cast(backend, x, formats):
    return sw.asarray(backend.put(x)).astype([("", each) for each in formats]).get()


def assert_casts_as_numpy(backend, x, formats):
    actual = cast(backend, x, formats)
    with warnings.catch_warnings(action="ignore"):  # Of time zones.
        expected = x.astype(actual.dtype)
    assert_same_values(actual, expected)
    return actual


def floats(dtype, count):
    """Random bits, and the powers of two and ten with their neighbours."""
    info = np.finfo(dtype)
    twos = 2.0 ** np.arange(info.minexp - info.nmant, info.maxexp)
    landmarks = np.array([*twos, *(float(f"1e{k}") for k in range(-323, 309)), 0, np.nan], dtype)
    beside = [np.nextafter(landmarks, dtype(end)) for end in (0, np.inf)]
    random = np.frombuffer(rng().bytes(count * info.bits // 8), dtype)
    return np.concatenate(
        [landmarks, -landmarks, *beside, random, rng().integers(9999, size=999) / 100], dtype=dtype
    )


@pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.3.0", reason="spelling changed then")
def test_floats_to_text_and_back(backend):
    count = 2000 if backend.is_emulated else 50_000
    halves = np.arange(0, 2**16, 7 if backend.is_emulated else 1, np.uint16).view("f2")
    singles, doubles = floats(np.float32, count), floats(np.float64, count)
    odd = [0.0, -0.0, 1, -1e6, 1e16, 1e-5, np.nan, -np.inf]
    pairs = np.array([complex(a, b) for a in odd for b in odd])
    x = table(halves, singles.astype(">f4"), doubles, pairs.astype("c8"), pairs, doubles)
    texts = assert_casts_as_numpy(backend, x, ["S12", "U16", "S24", "S30", "S30", "S5"])
    whole = list(x.dtype.names[:-1])
    back = cast(backend, texts[whole], [x.dtype[name] for name in whole])
    assert_same_values(back, x[whole].astype(back.dtype))


def test_text_rounds_to_the_nearest_float(backend):
    exact = Context(prec=2000)
    texts = [
        " -1_0.0_1E+0_1\n",
        "1.",
        ".5",
        "-Infinity",
        "+NaN",
        "1e400",
        "1e-400",
        "-0e99999999999",
    ]
    texts += ["0." + "0" * 800 + "1e801", "9" * 900 + "e-1220", "2.4703282292062327e-324"]
    for x in np.abs(floats(np.float64, 300)[::29]):
        if np.isfinite(above := np.nextafter(x, np.inf)):
            halfway = exact.divide(exact.add(Decimal(x), Decimal(above)), 2)
            nudge = Decimal(f"1e{halfway.adjusted() - 850}")
            texts += [str(exact.fma(nudge, side, halfway)) for side in (-1, 0, 1)]
    complexes = ["j", "-J", "1-j", " ( 1e1+.5j ) ", "nanj", "(2)", "-inf-infj"]
    x = table(np.array(texts, "S"), np.array(complexes))
    actual = assert_casts_as_numpy(backend, x, ["f8", "c16"])
    assert np.signbit(actual["f0"][7])
    for bad in ("", " ", ".", "-", "1e", "e1", "1_", "1__0", "1_.0", "0x1", "1 1", "infi", "1\0 "):
        for row in ((bad, "1"), ("1", bad)):
            with pytest.raises(ValueError, match="not a number"):
                cast(backend, np.array([row], x.dtype), ["f8", "c16"])
    for row in (("j", "1"), ("1j", "1"), *(("1", z) for z in ("1+2", "1 +2j", "(1", "1)", "j+1"))):
        with pytest.raises(ValueError, match="not a number"):
            cast(backend, np.array([row], x.dtype), ["f8", "c16"])


def test_times_to_text_and_back(backend):
    ticks = rng().integers(-(10**7), 10**7, 500) * rng(1).choice([0, 1, 1, 1000], 500)
    ticks[:3] = NAT, -1, -1971
    dates = [ticks.view(f"M8[{unit}]") for unit in UNITS]
    spans = [(ticks // 10**7).view(f"m8[{unit}]") for unit in ("Y", "6h", "us")]
    spans[0][0] = "NaT"
    x = table(*dates, *spans)
    texts = assert_casts_as_numpy(backend, x, ["S40"] * len(dates) + ["U20", "S5", "S20"])
    back = cast(backend, texts[list(x.dtype.names[: len(dates)])], [d.dtype for d in dates])
    assert_same_values(back, table(*dates))


def test_dates_are_read_as_numpy_reads_them(backend):
    texts = ["", "nAt", " 2020", "+1999-12", "2000-02-29", "1969-12-31 23", "1970-01-01T03:04Z "]
    texts += ["2021-01-01T00:30+01:30", "2020-12-31T23-0130", "2020-01-02T03:04:05.-01"]
    texts += ["1969-12-31T23:59:59.999999999999999999", "1677-09-21T00:12:43.145224193"]
    formats = ["M8[Y]", "M8[W]", "M8[6h]", "M8[ns]", "m8[s]"]
    x = table(*[np.array(texts, "S")] * 4, np.array(["", "NaT", " 5", "-7"]))
    assert_casts_as_numpy(backend, x, formats)
    malformed = ["-", " NaT", "2020 ", "2020-1-1", "2020-13", "1900-02-29", "2020-01-02Z", "today"]
    malformed += ["2020-01-02T24", "2020-01-02T03.5", "2020-01-02T03:04:60", "2020-01-02T03+1"]
    for bad in (*malformed, "2262-04-12", "1" * 20):
        x["f3"][0] = bad
        with pytest.raises(ValueError, match="not an ISO date"):
            cast(backend, x, formats)


def test_a_date_must_fit_its_string(backend):
    with pytest.raises(ValueError, match="too short"):
        cast(backend, table(np.array(["2020-01-02"], "M8[D]")), ["S9"])


def test_anything_to_opaque_bytes(backend):
    x = table(*(np.arange(1, 9).astype(each) for each in (">i2", "f2", "c8", "M8[D]", ">U1", "?")))
    assert_casts_as_numpy(backend, x, ["V3", "V2", "V7", "V8", "V5", "V2"])
