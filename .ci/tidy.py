"""Runs clang-tidy on all C, C++ and CUDA code. Usage: tidy.py BUILD_FOLDER [FOLDER]

With FOLDER, only the sources in that one are checked. Kernel files are compiled alone, with the
example values that their contracts give; see src/device/contract.h.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
INCLUDES = [f"-I{ROOT / 'include'}", f"-I{ROOT / 'src'}"]
EMULATED = ["-xc++", "-std=c++17", "-include", str(ROOT / "tests/emulator/device.cuh")]
OPTIONS = {".c": ["-xc", "-std=c17", *INCLUDES], ".cu": [*EMULATED, "-Wno-narrowing", *INCLUDES]}
NEEDS_TOOLKIT = "tests/block/registers.cu"
# The analyzer follows paths from each function until a budget of nodes is spent, which is nearly
# all of clang-tidy's time. It tries code that it has not reached first. Its default is 225,000.
ANALYZER = ["-Xclang", "-analyzer-config", "-Xclang"]
EXTRA = [*ANALYZER, "max-nodes=30000"]
UNSUITED_TO_KERNELS = [
    "-clang-analyzer-deadcode.DeadStores",  # Other macros may have the value read.
    "-clang-analyzer-core.CallAndMessage",  # Idle threads pass unset values to collectives.
]
NO_ANALYZER = (
    "-clang-analyzer-*"  # It cannot know the preconditions of functions that nothing calls.
)

Job = list[str | Path]


def files(*patterns: str) -> list[Path]:
    return sorted(path for pattern in patterns for path in ROOT.glob(pattern))


def built_jobs(build: Path) -> Iterator[Job]:
    entries = json.loads((build / "compile_commands.json").read_text())
    for path in sorted({Path(entry["file"]) for entry in entries}):
        if not path.is_relative_to(build):
            yield [path, "-p", build]


def toolkit_jobs(folder: Path) -> Iterator[Job]:
    """Needs nvcc and fetches CUB's headers, unless `folder` has no source that uses them."""
    paths = files("bench/**/*.cu", "examples/**/*.cu", NEEDS_TOOLKIT)
    if not any(path.is_relative_to(folder) for path in paths):
        return
    nvcc = shutil.which("nvcc") or sys.exit("Checking bench/ needs the CUDA toolkit's nvcc.")
    toolkit = Path(nvcc).resolve().parents[1]
    cuda = ["-xcuda", "--cuda-host-only", "--cuda-gpu-arch=sm_90", f"--cuda-path={toolkit}"]
    cccl = subprocess.check_output(["make", "-s", "-C", ROOT / "bench", "headers"], text=True)
    includes = [f"-I{ROOT / 'bench'}", *INCLUDES, "-isystem", cccl.strip()]
    # Paths would else end deep inside CUB. The sources' own templates are analysed one by one.
    cuda += [*ANALYZER, "c++-template-inlining=false"]
    for path in paths:
        yield [path, "--", *cuda, "-std=c++17", *includes]


def included_by(path: Path, found: list[Path]) -> list[Path]:
    """Adds the file to `found`, and then those under src/ that it includes."""
    found.append(path)
    for name in re.findall(r'^#include "(.+)"', path.read_text(), flags=re.MULTILINE):
        other = (ROOT / "src" if "/" in name else path.parent) / name
        if other.exists() and other not in found:
            included_by(other, found)
    return found


def example_macros(paths: list[Path]) -> Iterator[list[str]]:
    """Gives a set of -D options for each place in the longest row of examples. The first file that
    has a row for a name decides."""
    rows: dict[str, list[str]] = {}
    for path in paths:
        for row in re.findall(r"\bX\(([a-z_0-9]+,[^)]+)\)", path.read_text().replace("\\\n", "")):
            name, *values = (part.strip() for part in row.split(","))
            rows.setdefault(name, values)
    rows.pop("name", None)  # From the description of a list.
    for place in range(max(map(len, rows.values()), default=1)):
        yield [f"-DSW_{name.upper()}={row[min(place, len(row) - 1)]}" for name, row in rows.items()]


def kernel_jobs() -> Iterator[Job]:
    """A job for each file that a host names as its kernels' source, and for each other kernel file
    that none of those includes. A .h file is both C and CUDA C++."""
    hosts = "".join(path.read_text() for path in files("src/**/*.c"))
    named = re.findall(r'(?<!#include )"((?:families|engine)/[\w/]+\.(?:h|cuh))"', hosts)
    roots = sorted({ROOT / "src" / name for name in named})
    reached = {path for root in roots for path in included_by(root, [])}
    embedded = files("src/device/**/*.*h", "src/families/*/*h", "include/swath/block.cuh")
    others = [path for path in embedded if path not in reached and not path.name.endswith("host.h")]
    for path in roots + others:
        suffixes = [".c", ".cu"] if path.suffix == ".h" else [".cu"]
        for macros in example_macros(included_by(path, [])):
            for suffix in suffixes:
                # The analyzer takes most of the time, so it follows a file in one language only.
                is_analyzed = path in roots and suffix == suffixes[0]
                checks = "--checks=" + ",".join(
                    UNSUITED_TO_KERNELS if is_analyzed else [NO_ANALYZER]
                )
                yield [path, checks, "--", *OPTIONS[suffix], "-Werror=undef", *macros]


def passes(job: Job) -> bool:
    ours = f"^{re.escape(str(ROOT))}/(bench|examples|include|python|src|tests)/"
    settings = [f"--config-file={ROOT / '.clang-tidy'}", f"--header-filter={ours}"]
    command = ["clang-tidy", "--quiet", *(f"--extra-arg={a}" for a in EXTRA), *settings, *job]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        macros = [part for part in job if str(part).startswith("-D")]
        print(job[0], *macros, f"\n{result.stdout or result.stderr}", flush=True)
    return result.returncode == 0


def main(build: Path, folder: Path = ROOT) -> None:
    emulated = [path for path in files("tests/**/*.cu") if path != ROOT / NEEDS_TOOLKIT]
    test_kernels: list[Job] = [[path, "--", *OPTIONS[".cu"]] for path in emulated]
    jobs = [*toolkit_jobs(folder), *kernel_jobs(), *built_jobs(build), *test_kernels]
    jobs = [job for job in jobs if Path(job[0]).is_relative_to(folder)]
    if not jobs:
        sys.exit(f"There are no sources to check in {folder}.")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = list(pool.map(passes, jobs)).count(False)
    print(f"clang-tidy: {failures} of {len(jobs)} sources have findings")
    sys.exit(failures != 0)


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
