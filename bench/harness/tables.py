"""The files in results/ as the manual's Markdown tables."""

import csv
import itertools
from collections.abc import Callable, Iterable
from functools import partial

from harness.results import BENCH, capped_mean, ratio_text

SWEEP_COLUMNS = ("seed", "number", "algorithm", "call", "swath_ms", "peer_ms")
TIE = 0.95  # A ratio of at least this is no loss.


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


def sweep_summary(calls: list[dict[str, str]]) -> str:
    """For each algorithm of a sweep, and for all, the mean of its ratios and its worst call."""

    def ratio(call: dict[str, str]) -> float:
        return float(call["peer_ms"]) / float(call["swath_ms"])

    def line(name: str, group: list[dict[str, str]]) -> list[str]:
        ratios, worst = list(map(ratio, group)), min(group, key=ratio)
        counts = len(group), sum(each < TIE for each in ratios)
        figures = capped_mean(ratios), ratio(worst)
        return [name, *map(str, counts), *(f"{each:.3g}" for each in figures), worst["call"]]

    algorithms = sorted({call["algorithm"] for call in calls})
    lines = [line(f"`{a}`", [call for call in calls if call["algorithm"] == a]) for a in algorithms]
    whole = [*line(f"All, from seed {calls[0]['seed']}", calls)[:-1], ""]
    header = ["Algorithm", "Calls", f"Under {TIE}", "Mean", "Worst", "The worst call"]
    return markdown(header, [*lines, whole])


def sweep(name: str) -> str:
    return sweep_summary(read(f"sweep-{name}"))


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
    **{f"sweep-{name}": partial(sweep, name) for name in ("h100", "cpu", "records-h100")},
    "soak": soak,
    "generators": generators,
}
