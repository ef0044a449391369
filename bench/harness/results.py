"""The files in results/, and the table that a run prints."""

import csv
from pathlib import Path

Results = dict[str, list[float]]


def merge_into(path: Path, results: Results) -> None:
    """Replaces these rows, and keeps the file's others."""
    if not results:
        return
    lines = path.read_text().splitlines()[1:] if path.exists() else []
    rows = {row_id: times for row_id, *times in csv.reader(lines)}
    rows |= {row_id: [f"{ms:.5g}" for ms in times] for row_id, times in results.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["id", "swath_ms", "peer_ms"])
        writer.writerows([row_id, *times] for row_id, times in sorted(rows.items()))


def print_table(results: Results) -> None:
    print(f"{'id':28}{'swath ms':>10}{'peer ms':>10}{'ratio':>9}")
    for row_id, (swath_ms, peer_ms) in results.items():
        print(f"{row_id:28}{swath_ms:10.4f}{peer_ms:10.4f}{peer_ms / swath_ms:8.2f}x")
