"""The script that writes the extension's tables from swath.h."""

import runpy
from pathlib import Path

import pytest

from swath import _core

ROOT = Path(__file__).parents[1]
HEADER = (ROOT / "include/swath/swath.h").read_text()
Tables = runpy.run_path(str(ROOT / "python/native/read_header.py"))["Tables"]


def tables_with(parameters):
    return Tables(f"{HEADER}\nSW_API sw_status sw_novel(sw_queue queue, {parameters});").source()


def test_a_new_algorithm_needs_only_its_prototype():
    source = tables_with("sw_iter x, sw_output out,\n const sw_order *order")
    assert "return sw_novel(queue, a->x, a->out, a->order);" in source
    assert '{"out", offsetof(novel_arguments, out), AS_OUTPUT, NULL}' in source
    assert "sw_upload" not in source


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ("sw_iter x, sw_iter keys_out", "must be an sw_output"),
        ("sw_output out, void *context", r"no conversion to 'void \*'"),
    ],
)
def test_a_prototype_that_python_cannot_call_stops_the_build(parameters, message):
    with pytest.raises(SystemExit, match=message):
        tables_with(parameters)


def test_a_call_that_does_not_fit_its_prototype_is_refused():
    call = _core.begin(None, "cpu")
    with pytest.raises(ValueError, match="name of an algorithm"):
        call.run("novel")
    with pytest.raises(TypeError, match="expected 4 arguments, got 1"):
        call.run("reduce", None)
    with pytest.raises(TypeError, match="no member 'inclusive'"):
        call.run("scan", None, None, None, {"inclusive": True})
