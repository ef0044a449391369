"""Counts an operator's work, so that Ctrl-C can stop it on the CPU; see kernels/common/stops.h.

The unit of work is a statement. Kernels poll between tasks anyway, so a little work is left out.
"""

import re
from typing import TYPE_CHECKING

from .datatypes import INT32
from .values import Number

if TYPE_CHECKING:
    from .program import Program

_LITTLE_WORK = 8192  # What an item may do without counting it.
_MOST_PAID_AHEAD = 1 << 27
_TURNS_A_COUNT = 256
_TIGHT_TURN, _TIGHT_COPIES = 48, 4  # A turn of so little work would be slowed by counting it.


def meter_loop(
    program: "Program", entry: list[str], head: list[str], length: Number | None, turn: int
) -> int:
    """Adds to the gaps before a loop and after its label. Returns the work left uncounted.

    `turn` is the work of one turn. A loop of modest length pays ahead, and gets nothing inside.
    """
    most_turns = _MOST_PAID_AHEAD // turn
    if length is not None and length.sources and length.high > most_turns:
        is_modest = length.known <= most_turns
        program.reader.require(f"{length.path} <= {most_turns}", is_modest)
        if is_modest:
            work, little = f"{length.code} * {turn}L", _LITTLE_WORK // 4
            entry.append(f"if ({work} > {little}) sw_spend({work});")
            return little
    if length is not None and length.high <= most_turns:
        work_ahead = length.high * turn
    else:
        left = program.declare(INT32)
        copies = _TIGHT_COPIES if turn <= _TIGHT_TURN else 1
        entry.append(f"{left} = {_TURNS_A_COUNT // copies};")
        head.insert(1, f"sw_count_turn({left}, {_TURNS_A_COUNT // copies}, {turn * copies}L);")
        work_ahead = _TURNS_A_COUNT * turn
    if work_ahead <= _LITTLE_WORK:
        return work_ahead
    entry.append(f"sw_spend({work_ahead});")
    return 0


def metered(lines: list[str], work: int) -> list[str]:
    """The function's statements, which do `work` that no loop has counted, ready to compile."""
    tight = re.compile(rf"sw_count_turn\(\w+, {_TURNS_A_COUNT // _TIGHT_COPIES},")
    for count in reversed([i for i, line in enumerate(lines) if tight.match(line)]):
        lines = _unrolled(lines, count)
    return [f"sw_spend({work});", *lines] if work > _LITTLE_WORK else lines


def _unrolled(lines: list[str], count: int) -> list[str]:
    """On the CPU, puts copies of a loop's body between its count, at that line, and the body."""
    head, start = lines[count - 1].removesuffix(":;"), count + 1
    end = max(start, *(i + 1 for i, line in enumerate(lines) if line == f"goto {head};"))
    while sum(line.endswith("{") - (line == "}") for line in lines[start:end]):
        end += 1
    body = lines[start:end]
    labels = [head, *(line.removesuffix(":;") for line in body if line.endswith(":;"))]
    own = re.compile(rf"\b({'|'.join(labels)})(?=:?;$)")
    copies = []
    for copy in range(1, _TIGHT_COPIES):
        copies += [own.sub(rf"\1_{head}_{copy}", line) for line in body]
        copies += [f"goto {head}_end;", f"{head}_{head}_{copy}:;"]
    unrolled = ["#ifdef SW_HAS_POLLS", *copies, "#endif", *body, f"{head}_end:;"]
    return lines[:start] + unrolled + lines[end:]
