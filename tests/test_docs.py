"""Runs the manual's examples on the CPU, and checks the results that they show.

The `python` blocks of a page share a namespace; `python gpu` blocks are left out. After an
expression, `# => value` gives its value and `# raises Error` its exception. A `c` block that has
a main() is compiled and run, and must print the `text` block that follows it.
"""

import ast
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import swath as sw

ROOT = Path(__file__).parents[1]
PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]
NO_GPU = {"SWATH_CUDA_DRIVER": "no-such-driver.so"}
FENCE = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
CLAIM = re.compile(r"# (=>|raises) (.+)")


def blocks_of(page):
    """Each block's language, its text, and the number of lines before that text."""
    text = (ROOT / page).read_text()
    return [(m[1], m[2], text.count("\n", 0, m.start(2))) for m in FENCE.finditer(text)]


def plain(value):
    if isinstance(value, tuple):
        return tuple(map(plain, value))
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def run_python(source, page, names):
    claims = dict(enumerate(map(CLAIM.search, source.splitlines()), 1))
    for statement in ast.parse(source, page).body:
        claim = claims.pop(statement.end_lineno, None)
        if not claim:
            exec(compile(ast.Module([statement], []), page, "exec"), names)
            continue
        code = compile(ast.Expression(statement.value), page, "eval")
        expected = eval(claim[2], names)
        if claim[1] == "raises":
            with pytest.raises(expected):
                eval(code, names)
        else:
            found = plain(eval(code, names))
            assert found == expected, f"{page}:{statement.lineno} gives {found!r}"
    assert not any(claims.values()), f"{page} shows a result that is not a whole statement's"


def assumed_names(page):
    """What a page's examples use without making it."""
    if page != "docs/python-operators.md":
        return {}
    pixels = np.array([(1, 2, 3), (4, 5, 6)], [(channel, "u1") for channel in "rgb"])
    return {"np": np, "sw": sw, "pixels": pixels, "signal": np.arange(4.0)}


def items_of(result):
    return tuple(map(items_of, result)) if type(result) is tuple else np.asarray(result).tolist()


def compare_with_numpy(text, names):
    """In each row of the table of names, swath's call must give what NumPy's expression does."""
    _, _, *rows = (line.split("|")[1:] for line in text.splitlines() if line.startswith("|"))
    for ours, _, _, numpys, *_ in rows:
        found, expected = (items_of(eval(cell.strip(" `"), names)) for cell in (ours, numpys))
        assert found == expected, f"{ours} gives {found!r}"


def run_page(page):
    names = {"__name__": "manual", **assumed_names(page)}
    for language, text, lines_before in blocks_of(page):
        if language == "python":
            run_python("\n" * lines_before + text, page, names)
    if page == "docs/names.md":
        compare_with_numpy((ROOT / page).read_text(), names)


def output_of(*command):
    """Runs it where no GPU is found, so that calls without arrays use the CPU too."""
    environment = {**os.environ, **NO_GPU, "PYTHONPATH": str(Path(sw.__file__).parents[1])}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize("page", [p for p in PAGES if any(b[0] == "python" for b in blocks_of(p))])
def test_python_blocks(page):
    output_of(sys.executable, __file__, page)


@pytest.mark.parametrize(
    "source", ["1 + 1  # => 3", "1 + 1  # raises TypeError", "if True:\n    # => 1\n    pass"]
)
def test_a_false_claim_fails(source):
    with pytest.raises((AssertionError, pytest.fail.Exception)):
        run_python(source, "page", {})


def test_a_false_row_of_names_fails():
    with pytest.raises(AssertionError):
        compare_with_numpy("|\n|\n| `[1, 2]` | | | `[2, 1]` |", {})


def c_programs():
    for page in PAGES:
        blocks = blocks_of(page)
        for index, (language, text, line) in enumerate(blocks):
            if language == "c" and "int main(" in text:
                yield pytest.param(text, blocks[index + 1][:2], id=f"{page}:{line}")


@pytest.mark.parametrize(("source", "shown"), list(c_programs()))
def test_c_programs(source, shown, tmp_path):
    path, program, build = tmp_path / "program.c", tmp_path / "program", ROOT / "build"
    path.write_text(source)
    options = ["-std=c17", "-Wall", "-Wextra", "-Werror", f"-I{ROOT / 'include'}"]
    output_of("cc", *options, path, "-o", program, f"-L{build}", "-lswath", f"-Wl,-rpath,{build}")
    assert ("text", output_of(program)) == shown


def anchors_of(path):
    headings = re.findall(r"^#+ (.+)", FENCE.sub("", path.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, "bench/README.md", "bench/generators/README.md"])
def test_links_resolve(page):
    path = ROOT / page
    for link in re.findall(r"\]\((?!https:)(\S+?)\)", FENCE.sub("", path.read_text())):
        name, _, anchor = link.partition("#")
        target = path.parent / name if name else path
        assert target.exists(), link
        assert not anchor or anchor in anchors_of(target), link


@pytest.fixture
def publish(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "bench")
    return runpy.run_path(ROOT / "bench/publish.py")


def test_the_figures_are_the_recorded_results(publish):
    for path, text in publish["current_texts"]():
        assert path.read_text() == text, "run bench/publish.py"


def test_a_result_that_no_table_shows_is_refused(publish):
    page = "| Work | Row | swath | CUB | Ratio |\n|---|\n| Sum | `shown` |\n"
    results = {"shown": [2.0, 1.0]}
    assert "| 2.000 ms | 1.000 ms | **0.50** |" in publish["with_row_figures"](page, results)
    with pytest.raises(SystemExit, match="hidden"):
        publish["with_row_figures"](page, results | {"hidden": [1.0, 1.0]})


@pytest.mark.parametrize("page", ["README.md", "docs/performance.md", "bench/generators/README.md"])
def test_sentences_hold_no_typed_figures(page):
    sentences = re.sub(r"^\|.*", "", (ROOT / page).read_text(), flags=re.MULTILINE)
    assert not re.findall(r"\d ?(?:%|(?:[mµn]?s|times|MiB)\b)", sentences)


if __name__ == "__main__":
    run_page(sys.argv[1])
