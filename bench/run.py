"""Checks swath's results, times it beside its peers, and merges the rows into results/."""

import argparse
import csv
import importlib
import importlib.util
import shutil
import subprocess
import sys
import traceback
from fnmatch import fnmatchcase
from pathlib import Path

from harness.card import find_card
from harness.results import Results, merge_into, print_table
from harness.rows import Row, on_cpu

BENCH = Path(__file__).resolve().parent
CUB_PROGRAM = BENCH.parent / "build/bench/cub_rows"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", help="such as scan.u8, scan or '*.pixel'")
    parser.add_argument("--results", type=Path, default=BENCH / "results", metavar="DIR")
    parser.add_argument("--no-build", action="store_true", help="use the CUB program as it is")
    return parser.parse_args()


def matches(row_id: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(row_id, p) or fnmatchcase(row_id, f"{p}.*") for p in patterns)


def list_cub_rows(build: bool) -> list[str]:
    if build and shutil.which("nvcc"):
        subprocess.run(["make", "-s", "-C", BENCH], check=True)
    if not CUB_PROGRAM.exists():
        print("Skipping the CUB rows: their program is not built, which takes nvcc.")
        return []
    return subprocess.check_output([CUB_PROGRAM], text=True).split()


def list_python_rows() -> list[Row]:
    sys.path.insert(1, str(BENCH.parent / "python"))
    files = sorted(BENCH.glob("groups/*.py"))
    return [row for file in files for row in importlib.import_module(f"groups.{file.stem}").ROWS]


def has_its_packages(row: Row) -> bool:
    missing = [name for name in row.needs if not importlib.util.find_spec(name)]
    if missing:
        print(f"Skipping {row.id}: it needs {' and '.join(missing)}.")
    return not missing


def measure_cub_rows(ids: list[str]) -> Results:
    """The program explains a row that fails, and goes on."""
    if not ids:
        return {}
    run = subprocess.run([CUB_PROGRAM, *ids], stdout=subprocess.PIPE, text=True, check=False)
    lines = csv.reader(run.stdout.splitlines())
    return {row_id: [float(ms) for ms in times] for row_id, *times in lines}


def measure_python_rows(rows: list[Row], cub_results: Results) -> Results:
    results = {}
    for row in rows:
        try:
            peer_ms = cub_results[row.cub_peer][1:] if row.cub_peer else []
            results[row.id] = row.measure() + peer_ms
        except Exception:
            print(f"{row.id}: {traceback.format_exc(limit=-3)}", file=sys.stderr)
    return results


def main() -> None:
    arguments = parse_arguments()
    patterns = arguments.patterns or ["*"]
    card = find_card()
    if not card:
        print("No GPU: only the cpu rows can run.")
    cub_ids = list_cub_rows(build=not arguments.no_build) if card else []
    rows = [row for row in list_python_rows() if card or on_cpu(row.id)]
    rows = [row for row in rows if not row.cub_peer or row.cub_peer in cub_ids]
    known = cub_ids + [row.id for row in rows]
    for pattern in patterns:
        if not any(matches(row_id, [pattern]) for row_id in known):
            sys.exit(f"No row matches '{pattern}'. These can run: {' '.join(known)}")

    rows = [row for row in rows if matches(row.id, patterns) and has_its_packages(row)]
    peers = {row.cub_peer for row in rows}
    cub_ids = [row_id for row_id in cub_ids if matches(row_id, patterns) or row_id in peers]
    results = measure_cub_rows(cub_ids)
    results |= measure_python_rows(rows, results)

    merge_into(arguments.results / "cpu.csv", {k: v for k, v in results.items() if on_cpu(k)})
    merge_into(
        arguments.results / f"{card}.csv", {k: v for k, v in results.items() if not on_cpu(k)}
    )
    print_table(results)
    if failed := [row_id for row_id in cub_ids + [row.id for row in rows] if row_id not in results]:
        sys.exit(f"Failed: {' '.join(failed)}")


if __name__ == "__main__":
    main()
