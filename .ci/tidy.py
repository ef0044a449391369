"""Runs clang-tidy on all C, C++ and CUDA code. Usage: tidy.py BUILD_FOLDER DUMP_FOLDER

Kernel files need generated definitions, so they are checked inside programs that swath
wrote to DUMP_FOLDER. One that appears in none is checked alone, and fails if it needs them.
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
OPTIONS = {".c": ["-std=c17", *INCLUDES], ".cu": [*EMULATED, "-Wno-narrowing", *INCLUDES]}
NEEDS_TOOLKIT = "tests/block/registers.cu"
# The analyzer follows paths from each function until a budget of nodes is spent, which is nearly
# all of clang-tidy's time. It tries code that it has not reached first. Its default is 225,000.
ANALYZER = ["-Xclang", "-analyzer-config", "-Xclang"]
EXTRA = ["-w", *ANALYZER, "max-nodes=30000"]

Job = list[str | Path]


def files(*patterns: str) -> list[Path]:
    return sorted(path for pattern in patterns for path in ROOT.glob(pattern))


def built_jobs(build: Path) -> Iterator[Job]:
    entries = json.loads((build / "compile_commands.json").read_text())
    for path in sorted({Path(entry["file"]) for entry in entries}):
        if not path.is_relative_to(build):
            yield ["-p", build, path]


def toolkit_jobs() -> Iterator[Job]:
    nvcc = shutil.which("nvcc") or sys.exit("Checking bench/ needs the CUDA toolkit's nvcc.")
    toolkit = Path(nvcc).resolve().parents[1]
    cuda = ["-xcuda", "--cuda-host-only", "--cuda-gpu-arch=sm_90", f"--cuda-path={toolkit}"]
    cccl = subprocess.check_output(["make", "-s", "-C", ROOT / "bench", "headers"], text=True)
    includes = [f"-I{ROOT / 'bench'}", *INCLUDES, "-isystem", cccl.strip()]
    # Paths would else end deep inside CUB. The sources' own templates are analysed one by one.
    cuda += [*ANALYZER, "c++-template-inlining=false"]
    for path in files("bench/**/*.cu", "examples/**/*.cu", NEEDS_TOOLKIT):
        yield [path, "--", *cuda, "-std=c++17", *includes]


def text_as_emitted(path: Path) -> str:
    """The part after its own includes, which swath copies into a program unchanged."""
    preamble = r'^(?:#include ".*(?:\n#endif)?|#pragma once)\n'
    return re.split(preamble, path.read_text(), flags=re.MULTILINE)[-1]


def compiles(program: Path) -> bool:
    """Some tests give operators that are meant not to."""
    command = ["cc", "-fsyntax-only", "-Werror=return-type", *OPTIONS[program.suffix], program]
    strict = ["-Werror=implicit-function-declaration", "-Werror=int-conversion"]
    return subprocess.run([*command, *strict], capture_output=True, check=False).returncode == 0


def kernel_jobs(dumps: Path) -> Iterator[Job]:
    found = files("src/device/**/*.*h", "src/families/*/*h", "include/swath/block/*")
    texts = {path: text_as_emitted(path) for path in found if not path.name.endswith("host.h")}
    checked: dict[str, set[Path]] = {suffix: set() for suffix in OPTIONS}
    for program in sorted(dumps.glob("*.c*"), key=lambda path: path.stat().st_size):
        source = program.read_text()
        inside = {path for path, text in texts.items() if text in source}
        if inside <= checked[program.suffix] or not compiles(program):
            continue
        checked[program.suffix] |= inside
        # Findings then name the real files, and the generated text is a header that is not ours.
        for path in inside:
            source = source.replace(texts[path], f'#include "{path}"\n')
        generated = dumps / "tidy" / f"{program.stem}.h"
        generated.parent.mkdir(exist_ok=True)
        generated.write_text(source)
        main = generated.with_suffix(program.suffix)
        main.write_text(f'#include "{generated.name}"\n')
        # A value that this program leaves unread may be read in one with other macros.
        yield [main, "--checks=-clang-analyzer-deadcode.DeadStores", "--", *OPTIONS[program.suffix]]
    for path in sorted(set(texts).difference(*checked.values())):
        yield [path, "--", *OPTIONS[".cu"]]


def passes(job: Job) -> bool:
    ours = f"^{re.escape(str(ROOT))}/(bench|examples|include|python|src|tests)/"
    settings = [f"--config-file={ROOT / '.clang-tidy'}", f"--header-filter={ours}"]
    command = ["clang-tidy", "--quiet", *(f"--extra-arg={a}" for a in EXTRA), *settings, *job]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main(build: Path, dumps: Path) -> None:
    emulated = [path for path in files("tests/**/*.cu") if path != ROOT / NEEDS_TOOLKIT]
    test_kernels: list[Job] = [[path, "--", *OPTIONS[".cu"]] for path in emulated]
    jobs = [*toolkit_jobs(), *kernel_jobs(dumps), *built_jobs(build), *test_kernels]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = list(pool.map(passes, jobs)).count(False)
    print(f"clang-tidy: {failures} of {len(jobs)} sources have findings")
    sys.exit(failures != 0)


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
