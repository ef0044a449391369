"""Counts an operator's work, so that Ctrl-C can stop it on the CPU; see src/device/stops.h.

The unit of work is a statement. Kernels poll between tasks anyway, so a little work is left out.
"""

from .datatypes import INT32
from .metering import LITTLE_WORK, TIGHT_COPIES, TURNS_A_COUNT
from .program import Program
from .values import Number

_MOST_PAID_AHEAD = 1 << 27
_TIGHT_TURN = 48  # Counting would slow an iteration of so little work, so its loop is unrolled.


def meter_loop(
    program: Program, entry: list[str], head: list[str], length: Number | None, turn: int
) -> int:
    """Adds to the gaps before a loop and after its label. Returns the work left uncounted.

    `turn` is the work of one turn. A loop of modest length pays ahead, and gets nothing inside.
    """
    most_turns = _MOST_PAID_AHEAD // turn
    if length is not None and length.sources and length.high > most_turns:
        is_modest = length.known <= most_turns
        program.reader.require(f"{length.path} <= {most_turns}", is_modest)
        if is_modest:
            work, little = f"{length.code} * {turn}L", LITTLE_WORK // 4
            entry.append(f"if ({work} > {little}) sw_spend({work});")
            return little
    if length is not None and length.high <= most_turns:
        work_ahead = length.high * turn
    else:
        left = program.declare(INT32)
        copies = TIGHT_COPIES if turn <= _TIGHT_TURN else 1
        entry.append(f"{left} = {TURNS_A_COUNT // copies};")
        head.insert(1, f"sw_count_turn({left}, {TURNS_A_COUNT // copies}, {turn * copies}L);")
        work_ahead = TURNS_A_COUNT * turn
    if work_ahead <= LITTLE_WORK:
        return work_ahead
    entry.append(f"sw_spend({work_ahead});")
    return 0
