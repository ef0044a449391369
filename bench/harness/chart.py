"""The README's chart: a bar for each row's ratio."""

import math

from harness.results import CAP, HEADLINE, headline_of, ratio_text

# The families of rows whose peer is always CUB. Some segmented scans are beside a device copy.
BESIDE_CUB = {row.split(".")[0] for row in HEADLINE} - {"segmented_scan"}
BESIDE_CUB |= {"merge", "segmented_argmax"}

COLUMN, LINE, TOP, AXIS, DOUBLING = 465, 16, 54, 300, 38  # In pixels.
NAMES_END = 195


def text(x: float, y: int, content: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y}"{style}>{content}</text>'


def bar(row: str, ratio: float, left: int, y: int) -> str:
    axis, length = left + AXIS, DOUBLING * math.log2(min(ratio, CAP))
    colour = "#c0392b" if round(ratio, 2) < 1 else "#2874a6"
    return (
        text(left + NAMES_END, y, row, ' text-anchor="end"')
        + f'<rect x="{axis + min(length, 0):.1f}" y="{y - 10}" width="{max(abs(length), 1):.1f}"'
        + f' height="12" fill="{colour}"/>'
        + text(axis + max(length, 0) + 5, y, ratio_text(ratio))
    )


def draw(ratios: dict[str, float]) -> str:
    """The headline rows, and after them every other row that loses to CUB."""
    others = [row for row in ratios if row.split(".")[0] in BESIDE_CUB and row not in HEADLINE]
    rows = [*HEADLINE, "", *(row for row in others if round(ratios[row], 2) < 1)]
    lines = math.ceil(len(rows) / 2)
    title = f"CUB's time over swath's on an H100: {headline_of(ratios)}"
    method = f"A ratio counts as at most {CAP}."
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
            left + NAMES_END, y, "Outside the mean", ' text-anchor="end" font-weight="bold"'
        )
        parts.append(bar(row, ratios[row], left, y) if row else heading)
    return "\n".join([*parts, "</svg>\n"])
