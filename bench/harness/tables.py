"""The files in results/ as the manual's Markdown tables."""

import csv
import itertools
from collections.abc import Callable, Iterable
from functools import partial

from harness.results import BENCH, ratio_text

SWEEP_SHAPES = {
    "int32": "`int32`",
    "float16": "`float16`",
    "misaligned": "Misaligned",
    "field": "A field",
    "nest": "Nested",
    "record5": "5 B",
    "record24": "24 B",
    "record100": "100 B",
    "record1000": "1000 B",
}


def markdown(header: Iterable[str], lines: Iterable[Iterable[str]]) -> str:
    first, *rest = (f"| {' | '.join(cells)} |\n" for cells in (header, *lines))
    return "".join([first, "|---" * (first.count("|") - 1) + "|\n", *rest])


def time_text(ms: float) -> str:
    if ms < 0.1:
        return f"{1000 * ms:.1f} µs"
    return f"{ms:.{3 if ms < 10 else 1 if ms < 100 else 0}f} ms"


def row_figures(times: list[float] | None) -> list[str]:
    """swath's time, the peer's, and their ratio, which is bold where swath is slower."""
    if not times:
        return ["not timed", "", ""]
    swath_ms, peer_ms = times
    ratio = ratio_text(peer_ms / swath_ms)
    return [time_text(swath_ms), time_text(peer_ms), f"**{ratio}**" if float(ratio) < 1 else ratio]


def read(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader((BENCH / f"results/{name}.csv").read_text().splitlines()))


def sweep(device: str) -> str:
    """For each Python feature, its time on 10 items and its multiples of a copy on 10⁷."""
    cases = {(r["feature"], r["shape"], int(r["items"])): r for r in read(f"sweep-{device}")}
    features = sorted({feature for feature, _, _ in cases if "." not in feature})
    shapes = [shape for shape in SWEEP_SHAPES if (features[0], shape, 10**7) in cases]

    def line(feature: str) -> list[str]:
        small = [float(cases[face + feature, "int32", 10]["ms"]) for face in ("c.", "")]
        copies = [cases[feature, shape, 10**7]["copies"] for shape in shapes]
        return [f"`{feature}`", *map(time_text, small), *copies]

    header = ["Algorithm", "Small, C", "Small, Python", *map(SWEEP_SHAPES.get, shapes)]
    return markdown(header, map(line, features))


def soak() -> str:
    """For each recorded device, the range of its memory over each half of each phase."""

    def span(samples: list[dict[str, str]], column: str) -> str:
        mib = sorted({round(float(sample[column])) for sample in samples if sample[column]})
        return " to ".join(map(str, mib[:1] + mib[1:][-1:]))

    lines = []
    for path in sorted(BENCH.glob("results/soak-*.csv")):
        for phase, group in itertools.groupby(read(path.stem), lambda sample: sample["phase"]):
            samples = list(group)
            middle = len(samples) // 2
            for half in samples[:middle], samples[middle:]:
                stretch = f"{int(half[0]['count']):,} to {int(half[-1]['count']):,} {phase}"
                device = path.stem.removeprefix("soak-").upper()
                lines.append([device, stretch, span(half, "host_mib"), span(half, "gpu_mib")])
    return markdown(["Device", "After", "Host, MiB", "GPU, MiB"], lines)


def generators() -> str:
    header = ["State", "Algorithm", "Way", "Registers", "Spills, B", "Kernels, ms", "Build, ms"]
    return markdown(header, (line.values() for line in read("generators-h100")))


WHOLE_TABLES: dict[str, Callable[[], str]] = {
    "sweep-h100": partial(sweep, "h100"),
    "sweep-cpu": partial(sweep, "cpu"),
    "soak": soak,
    "generators": generators,
}
