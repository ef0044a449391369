"""Merges files of results into results/, and brings the manual's figures up to date with those.

That redraws the chart, rewrites the README's headline, and fills in each table of
docs/performance.md that has a column "Row". Figures in sentences are left as they are.
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path

from harness.chart import draw
from harness.results import (
    BENCH,
    Results,
    headline_of,
    merge_into,
    ratio_text,
    ratios_of,
    read_results,
)

ROOT = BENCH.parent
HEADLINE_TEXT = re.compile(r"a geometric mean of \S+ and a median of \S+ over \d+ rows")
TABLE = re.compile(r"^(?:\|.*\|\n)+", re.MULTILINE)


def time_text(ms: float) -> str:
    if ms < 0.1:
        return f"{1000 * ms:.1f} µs"
    return f"{ms:.{3 if ms < 10 else 1 if ms < 100 else 0}f} ms"


def filled_table(table: str, results: Results) -> str:
    """Sets the columns "Ratio" and "swath", and the peer's, which follows swath's."""
    header, rule, *lines = table.splitlines()
    names = header[2:-2].split(" | ")
    if "Row" not in names:
        return table
    filled = [header, rule]
    for line in lines:
        cells = line[2:-2].split(" | ")
        swath_ms, peer_ms = results[cells[names.index("Row")].strip("`")]
        cells[names.index("Ratio")] = ratio_text(peer_ms / swath_ms)
        if "swath" in names:
            place = names.index("swath")
            cells[place : place + 2] = time_text(swath_ms), time_text(peer_ms)
        filled.append(f"| {' | '.join(cells)} |")
    return "\n".join([*filled, ""])


def current_texts() -> Iterator[tuple[Path, str]]:
    """Each file that shows figures, with the text that the recorded results give it."""
    gpu, cpu = (read_results(BENCH / f"results/{device}.csv") for device in ("h100", "cpu"))
    readme, page = ROOT / "README.md", ROOT / "docs/performance.md"
    yield ROOT / "docs/speed.svg", draw(ratios_of(gpu))
    before, after = HEADLINE_TEXT.split(readme.read_text())
    yield readme, before + headline_of(ratios_of(gpu)) + after
    yield page, TABLE.sub(lambda table: filled_table(table[0], gpu | cpu), page.read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="from run.py --results, as h100.csv")
    for file in parser.parse_args().files:
        merge_into(BENCH / "results" / file.name, read_results(file))
    for path, text in current_texts():
        path.write_text(text)
    print(headline_of(ratios_of(read_results(BENCH / "results/h100.csv"))))


if __name__ == "__main__":
    main()
