"""The last step of metering: charges the work outside loops, and unrolls tight metered loops."""

import re

TIGHT_COPIES = 4  # Copies of a tight loop's body for each time that it is counted.
UNMETERED_WORK = 8192  # The statements that an item may run without counting them.
ITERATIONS_PER_COUNT = 256


def metered(lines: list[str], work: int) -> list[str]:
    """The function's statements, which do `work` that no loop has counted, ready to compile."""
    tight = re.compile(rf"sw_count_turn\(\w+, {ITERATIONS_PER_COUNT // TIGHT_COPIES},")
    for count in reversed([i for i, line in enumerate(lines) if tight.match(line)]):
        lines = _unrolled(lines, count)
    return [f"sw_spend({work});", *lines] if work > UNMETERED_WORK else lines


def _unrolled(lines: list[str], count: int) -> list[str]:
    """Unrolls a tight loop for the CPU, so that its counter, on line `count`, runs less often."""
    head, start = lines[count - 1].removesuffix(":;"), count + 1
    end = max(start, *(i + 1 for i, line in enumerate(lines) if line == f"goto {head};"))
    while sum(line.endswith("{") - (line == "}") for line in lines[start:end]):
        end += 1
    body = lines[start:end]
    labels = [head, *(line.removesuffix(":;") for line in body if line.endswith(":;"))]
    own = re.compile(rf"\b({'|'.join(labels)})(?=:?;$)")
    copies = []
    for copy in range(1, TIGHT_COPIES):
        copies += [own.sub(rf"\1_{head}_{copy}", line) for line in body]
        copies += [f"goto {head}_end;", f"{head}_{head}_{copy}:;"]
    unrolled = ["#ifdef SW_HAS_POLLS", *copies, "#endif", *body, f"{head}_end:;"]
    return lines[:start] + unrolled + lines[end:]
