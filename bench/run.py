"""Checks swath's results, times it beside its peers, and merges the rows into results/."""

import argparse
import importlib
import importlib.util
import os
import shutil
import subprocess
import sys
import traceback
from fnmatch import fnmatchcase
from pathlib import Path

from harness.card import find_card
from harness.results import HEADLINE, Results, merge_into, parse_rows, print_table
from harness.rows import Row, on_cpu

BENCH = Path(__file__).resolve().parent
CUB_PROGRAMS = [BENCH.parent / f"build/bench/{cub}/cub_rows" for cub in ("recent", "toolkit")]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", help="such as scan.u8, scan, '*.pixel' or headline")
    parser.add_argument("--results", type=Path, default=BENCH / "results", metavar="DIR")
    parser.add_argument("--no-build", action="store_true", help="use the CUB programs as they are")
    return parser.parse_args()


def ids_matching(pattern: str, known: list[str]) -> list[str]:
    if pattern in known:
        return [pattern]
    globs = HEADLINE if pattern == "headline" else [pattern, f"{pattern}.*"]
    found = [row_id for row_id in known if any(fnmatchcase(row_id, glob) for glob in globs)]
    return found or sys.exit(f"No row matches '{pattern}'. These can run: {' '.join(known)}")


def list_cub_rows(build: bool) -> dict[Path, list[str]]:
    """Each program's rows. The toolkit's CUB lacks the algorithms of a few."""
    if build and shutil.which("nvcc"):
        command = ["make", "-s", f"-j{os.cpu_count()}", "-C", BENCH, f"PYTHON={sys.executable}"]
        subprocess.run(command, check=True)
    if not all(program.exists() for program in CUB_PROGRAMS):
        print("Skipping the CUB rows: their programs are not built, which takes nvcc.")
        return {}
    return {path: subprocess.check_output([path], text=True).split() for path in CUB_PROGRAMS}


def list_python_rows() -> list[Row]:
    sys.path.insert(1, str(BENCH.parent / "python"))
    files = sorted(BENCH.glob("groups/*.py"))
    return [row for file in files for row in importlib.import_module(f"groups.{file.stem}").ROWS]


def has_its_packages(row: Row) -> bool:
    missing = [name for name in row.needs if not importlib.util.find_spec(name)]
    if missing:
        print(f"Skipping {row.id}: it needs {' and '.join(missing)}.")
    return not missing


def run_program(program: Path, ids: list[str]) -> Results:
    """The program explains a row that fails, and goes on."""
    if not ids:
        return {}
    run = subprocess.run([program, *ids], stdout=subprocess.PIPE, text=True, check=False)
    return parse_rows(run.stdout.splitlines())


def measure_cub_rows(programs: dict[Path, list[str]], wanted: set[str]) -> Results:
    """A row keeps the two times of the program whose CUB was quicker, and fails if either fails."""
    quickest: Results = {}
    failed = set()
    for program, its_ids in programs.items():
        ids = [row_id for row_id in its_ids if row_id in wanted]
        results = run_program(program, ids)
        print_table(f"Beside the {program.parent.name} CUB", results)
        failed |= set(ids) - set(results)
        for row_id, times in results.items():
            quickest[row_id] = min(times, quickest.get(row_id, times), key=lambda pair: pair[1])
    return {row_id: times for row_id, times in quickest.items() if row_id not in failed}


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
    programs = list_cub_rows(build=not arguments.no_build) if card else {}
    cub_ids = sorted(set().union(*programs.values()))
    rows = [row for row in list_python_rows() if card or on_cpu(row.id)]
    rows = [row for row in rows if not row.cub_peer or row.cub_peer in cub_ids]
    known = cub_ids + [row.id for row in rows]
    chosen = {row_id for pattern in patterns for row_id in ids_matching(pattern, known)}

    rows = [row for row in rows if row.id in chosen and has_its_packages(row)]
    wanted = set(cub_ids) & (chosen | {row.cub_peer for row in rows})
    results = measure_cub_rows(programs, wanted)
    python_results = measure_python_rows(rows, results)
    print_table("From Python", python_results)
    results |= python_results

    merge_into(arguments.results / "cpu.csv", {k: v for k, v in results.items() if on_cpu(k)})
    merge_into(
        arguments.results / f"{card}.csv", {k: v for k, v in results.items() if not on_cpu(k)}
    )
    if failed := (wanted | {row.id for row in rows}) - set(results):
        sys.exit(f"Failed: {' '.join(sorted(failed))}")


if __name__ == "__main__":
    main()
