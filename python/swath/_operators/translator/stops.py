"""Meters an operator's work, so that Ctrl-C can stop it on the CPU; see src/device/stops.h.

The unit of work is a statement. Kernels poll between tasks anyway, so a little goes unmetered.
"""

from .datatypes import INT32
from .metering import ITERATIONS_PER_COUNT, TIGHT_COPIES, UNMETERED_WORK
from .program import Program
from .values import Number

_MAX_PREPAID_WORK = 1 << 27
_TIGHT_LOOP_WORK = 48  # A loop with so short a body is unrolled, or counting would slow it.


def meter_loop(
    program: Program, entry: list[str], head: list[str], length: Number | None, iteration_work: int
) -> int:
    """Emits a loop's metering into the holes before it and at its head.

    A loop of modest length is charged in advance, and any other counts its iterations. Returns the
    work that is left for the enclosing code to charge.
    """
    max_iterations = _MAX_PREPAID_WORK // iteration_work
    if length is not None and length.sources and length.high > max_iterations:
        is_modest = length.known <= max_iterations
        program.reader.guard(f"{length.path} <= {max_iterations}", is_modest)
        if is_modest:
            work, little = f"{length.code} * {iteration_work}L", UNMETERED_WORK // 4
            entry.append(f"if ({work} > {little}) sw_spend({work});")
            return little
    if length is not None and length.high <= max_iterations:
        work_ahead = length.high * iteration_work
    else:
        left = program.declare(INT32)
        copies = TIGHT_COPIES if iteration_work <= _TIGHT_LOOP_WORK else 1
        entry.append(f"{left} = {ITERATIONS_PER_COUNT // copies};")
        head.insert(
            1,
            f"sw_count_turn({left}, {ITERATIONS_PER_COUNT // copies}, {iteration_work * copies}L);",
        )
        work_ahead = ITERATIONS_PER_COUNT * iteration_work
    if work_ahead <= UNMETERED_WORK:
        return work_ahead
    entry.append(f"sw_spend({work_ahead});")
    return 0
