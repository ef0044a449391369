"""Draws calls from a seed, checks each, and times it beside its peer.

The calls are printed as CSV, the worst first, and their summary goes to stderr. A wrong result or
an error is reported, is not recorded, and fails the run.
"""

import argparse
import csv
import multiprocessing
import sys
import traceback
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

sys.path.insert(1, str(Path(__file__).resolve().parents[1] / "python"))

import swath as sw
from harness.rows import finished_ms, time_in_turn
from harness.tables import SWEEP_COLUMNS, sweep_summary
from sweeps import arrays, records
from sweeps.case import pick

SWEEPS = {"arrays": arrays, "records": records}
# A case is repeated for about this long, within these numbers of rounds.
CASE_MS, FEWEST_ROUNDS, MOST_ROUNDS = 20, 3, 101
HOPELESS = 2  # A peer whose first warm call takes so many times the quickest's is not repeated.


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", help="cpu or cuda")
    parser.add_argument("seed", type=int)
    parser.add_argument("--sweep", choices=SWEEPS, default="arrays")
    parser.add_argument("--calls", type=int, default=300)
    parser.add_argument("--only", nargs="+", help="the numbers or algorithms of the calls to make")
    parser.add_argument("--most-items", type=lambda text: int(float(text)), default=10**8)
    parser.add_argument("--jobs", type=int, default=0, help="processes that first fill the cache")
    return parser.parse_args()


def draw(arguments, number):
    """The algorithm of a call, and what makes its case. Each call has a generator of its own."""
    sweep, rng = SWEEPS[arguments.sweep], np.random.default_rng([arguments.seed, number])
    algorithm = pick(rng, sweep.ALGORITHMS)
    return algorithm, partial(sweep.draw, rng, algorithm, arguments.device, arguments.most_items)


def is_chosen(arguments, number):
    return not arguments.only or {str(number), draw(arguments, number)[0]} & set(arguments.only)


def compile_call(arguments, number):
    draw(arguments, number)[1]().ours()


def waiter(arguments):
    if arguments.sweep == "arrays" and arguments.device != "cpu":
        import torch

        return torch.cuda.synchronize
    return sw.synchronize


def time_case(case, wait):
    """The median times of swath and of its quickest peer."""
    clock = partial(finished_ms, wait)
    for peer in case.peers:
        peer()
    first = [clock(peer) for peer in case.peers]
    peers = [
        peer for peer, ms in zip(case.peers, first, strict=True) if ms <= HOPELESS * min(first)
    ]
    rounds = int(CASE_MS / (clock(case.ours) + min(first) * len(peers)))
    ours, *theirs = time_in_turn(
        clock, case.ours, *peers, rounds=np.clip(rounds, FEWEST_ROUNDS, MOST_ROUNDS)
    )
    return ours, min(theirs)


def measure(arguments, number):
    """The call's line of the CSV, or None if it fails."""
    algorithm, make_case = draw(arguments, number)
    case = None
    try:
        case = make_case()
        result = case.ours()
        if case.check:
            case.check(result)
        times = (f"{ms:.4g}" for ms in time_case(case, waiter(arguments)))
    except Exception:
        what = f"Call {number}, {algorithm} of {case.call if case else 'a failed draw'}"
        print(f"{what}: {traceback.format_exc(limit=-3)}", file=sys.stderr)
        return None
    cells = arguments.seed, number, algorithm, case.call, *times
    return dict(zip(SWEEP_COLUMNS, cells, strict=True))


def main():
    arguments = parse_arguments()
    numbers = [number for number in range(arguments.calls) if is_chosen(arguments, number)]
    if arguments.jobs:  # A call that fails here does so again below, where it is reported.
        with ProcessPoolExecutor(arguments.jobs, multiprocessing.get_context("spawn")) as pool:
            for number in numbers:
                pool.submit(compile_call, arguments, number)
    lines = []
    try:
        lines.extend(filter(None, (measure(arguments, number) for number in numbers)))
    finally:
        lines.sort(key=lambda line: float(line["peer_ms"]) / float(line["swath_ms"]))
        writer = csv.DictWriter(sys.stdout, SWEEP_COLUMNS, lineterminator="\n")
        writer.writeheader()
        writer.writerows(lines)
    if lines:
        print(sweep_summary(lines), file=sys.stderr)
    if failures := len(numbers) - len(lines):
        sys.exit(f"{failures} of the calls failed.")


if __name__ == "__main__":
    main()
