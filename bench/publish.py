"""Merges files of results into results/, and writes the manual's figures from those.

Figures stand only in the chart, the README's headline and two kinds of table. One kind has the
columns "Row", "swath", the peer's and "Ratio": its author names the rows, and this fills in the
rest. The other follows a comment `<!-- table: NAME -->`, and is written whole by harness/tables.py.
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path

from harness.chart import draw
from harness.results import BENCH, Results, headline_of, merge_into, ratios_of, read_results
from harness.tables import WHOLE_TABLES, markdown, row_figures

ROOT = BENCH.parent
HEADLINE_TEXT = re.compile(r"a geometric mean of \S+ and a median of \S+ over \d+ rows")
ROW_TABLE = re.compile(r"^\| Work \| Row \| swath \|.*\n(?:\|.*\n)+", re.MULTILINE)
WHOLE_TABLE = re.compile(r"^(<!-- table: (\S+) -->\n)(?:\|.*\n)*", re.MULTILINE)


def with_row_figures(page: str, results: Results) -> str:
    """Fills in the tables of rows, which must show each result exactly once."""
    shown = []

    def fill(table: re.Match[str]) -> str:
        header, _, *lines = (line[2:-2].split(" | ") for line in table[0].splitlines())
        rows = [(work, row.strip("`")) for work, row, *_ in lines]
        shown.extend(row for _, row in rows)
        return markdown(
            header, ([work, f"`{row}`", *row_figures(results.get(row))] for work, row in rows)
        )

    filled = ROW_TABLE.sub(fill, page)
    if wrong := [row for row in results if shown.count(row) != 1]:
        raise SystemExit(
            f"docs/performance.md omits or repeats these results: {', '.join(wrong)}. "
            "Give each one line, such as '| What it times | `its.id` |', in a table of rows."
        )
    return filled


def with_whole_tables(page: str) -> str:
    return WHOLE_TABLE.sub(lambda table: table[1] + WHOLE_TABLES[table[2]](), page)


def current_texts() -> Iterator[tuple[Path, str]]:
    """Each file that shows figures, with the text that the recorded results give it."""
    gpu, cpu = (read_results(BENCH / f"results/{device}.csv") for device in ("h100", "cpu"))
    readme, page = ROOT / "README.md", ROOT / "docs/performance.md"
    generators = BENCH / "generators/README.md"
    yield ROOT / "docs/speed.svg", draw(ratios_of(gpu))
    before, after = HEADLINE_TEXT.split(readme.read_text())
    yield readme, before + headline_of(ratios_of(gpu)) + after
    yield page, with_whole_tables(with_row_figures(page.read_text(), gpu | cpu))
    yield generators, with_whole_tables(generators.read_text())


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
