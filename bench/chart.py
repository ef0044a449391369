"""Draws docs/speed.svg from results/h100.csv, and prints the headline mean."""

import csv
import math
import statistics
from pathlib import Path

BENCH = Path(__file__).resolve().parent
CHART = BENCH.parent / "docs/speed.svg"

HEADLINE = (BENCH / "headline.txt").read_text().split()
BESIDE_CUB = {row.split(".")[0] for row in HEADLINE} | {"merge", "segmented_argmax"}
CAP = 10  # So that a few huge wins cannot carry the mean.

COLUMN, LINE, TOP, AXIS, DOUBLING = 440, 16, 54, 235, 46  # In pixels.


def read_ratios() -> dict[str, float]:
    with (BENCH / "results/h100.csv").open() as file:
        return {r["id"]: float(r["peer_ms"]) / float(r["swath_ms"]) for r in csv.DictReader(file)}


def capped_mean(ratios: dict[str, float]) -> float:
    return statistics.geometric_mean(min(ratios[row], CAP) for row in HEADLINE)


def text(x: float, y: int, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y}"{style}>{words}</text>'


def bar(row: str, ratio: float, left: int, y: int) -> str:
    axis, length = left + AXIS, DOUBLING * math.log2(min(ratio, CAP))
    colour = "#c0392b" if round(ratio, 2) < 1 else "#2874a6"
    return (
        text(axis - 24, y, row, ' text-anchor="end"')
        + f'<rect x="{axis + min(length, 0):.1f}" y="{y - 10}" width="{max(abs(length), 1):.1f}"'
        + f' height="12" fill="{colour}"/>'
        + text(axis + max(length, 0) + 5, y, f"{ratio:.{2 if ratio < CAP else 0}f}")
    )


def draw(ratios: dict[str, float]) -> str:
    """The headline rows, and after them every other row that loses to CUB."""
    others = [row for row in ratios if row.split(".")[0] in BESIDE_CUB and row not in HEADLINE]
    rows = [*HEADLINE, "", *(row for row in others if round(ratios[row], 2) < 1)]
    lines = math.ceil(len(rows) / 2)
    title = f"CUB's time over swath's on an H100: {capped_mean(ratios):.2f} on average"
    method = f"The geometric mean of the first {len(HEADLINE)} rows, each capped at {CAP}."
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {2 * COLUMN} {TOP + LINE * lines}"'
        ' font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(12, 18, title, ' font-size="15" font-weight="bold"'),
        text(12, 35, f"{method} The scale is logarithmic. Red rows are slower than CUB."),
    ]
    for place, row in enumerate(rows):
        left, y = place // lines * COLUMN, TOP + 6 + place % lines * LINE
        heading = text(
            left + AXIS - 24, y, "Outside the mean", ' text-anchor="end" font-weight="bold"'
        )
        parts.append(bar(row, ratios[row], left, y) if row else heading)
    return "\n".join([*parts, "</svg>\n"])


if __name__ == "__main__":
    measured = read_ratios()
    CHART.write_text(draw(measured))
    print(f"{capped_mean(measured):.2f}")
