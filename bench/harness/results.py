"""The files in results/, the headline that they give, and the table that a run prints."""

import csv
import statistics
from pathlib import Path

BENCH = Path(__file__).resolve().parents[1]
HEADLINE = (BENCH / "headline.txt").read_text().split()
CAP = 10  # On each ratio, so that a few huge wins cannot carry the mean.

Results = dict[str, list[float]]  # swath's and the peer's milliseconds, by row.


def parse_rows(lines: list[str]) -> Results:
    return {row_id: [float(ms) for ms in times] for row_id, *times in csv.reader(lines)}


def read_results(path: Path) -> Results:
    return parse_rows(path.read_text().splitlines()[1:])


def merge_into(path: Path, results: Results) -> None:
    """Replaces these rows, and keeps the file's others."""
    if not results:
        return
    rows = (read_results(path) if path.exists() else {}) | results
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["id", "swath_ms", "peer_ms"])
        writer.writerows([row, *(f"{ms:.5g}" for ms in rows[row])] for row in sorted(rows))


def ratios_of(results: Results) -> dict[str, float]:
    return {row_id: peer_ms / swath_ms for row_id, (swath_ms, peer_ms) in results.items()}


def ratio_text(ratio: float) -> str:
    return f"{ratio:.{2 if ratio < CAP else 0}f}"


def capped_mean(ratios: list[float]) -> float:
    return statistics.geometric_mean(min(ratio, CAP) for ratio in ratios)


def headline_of(ratios: dict[str, float]) -> str:
    chosen = [ratios[row_id] for row_id in HEADLINE]
    mean, median = capped_mean(chosen), statistics.median(chosen)
    return f"a geometric mean of {mean:.2f} and a median of {median:.2f} over {len(chosen)} rows"


def print_table(title: str, results: Results) -> None:
    if results:
        print(f"{title:28}{'swath ms':>10}{'peer ms':>10}{'ratio':>9}")
    for row_id, (swath_ms, peer_ms) in results.items():
        print(f"{row_id:28}{swath_ms:10.4f}{peer_ms:10.4f}{peer_ms / swath_ms:8.2f}x", flush=True)
