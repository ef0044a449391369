"""Every public name has a NumPy-style docstring that covers its parameters, and a true example.

Examples run in a process that finds no GPU, with the names that `run_examples` gives them.
"""

import doctest
import enum
import importlib
import importlib.util
import inspect
import re
import sys

import numpy as np
import pytest

from test_docs import output_of

SHORT_NAMES = {"sw": "swath", "cc": "swath.compute"}
MODULES = ["swath", "swath.compute"]
MODULES += [f"swath.compute.{name}" for name in ("iterators", "op", "types", "typing")]
if importlib.util.find_spec("dask"):
    SHORT_NAMES |= {"swd": "swath.dask", "da": "dask.array"}
    MODULES.append("swath.dask")
SECTION = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.MULTILINE)


def public_objects():
    """Each exported function and class, and each method and property of those classes, by name."""
    found = {}
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            x = getattr(module, name)
            if not callable(x) or not x.__module__.startswith("swath"):
                continue  # A constant or a type alias.
            found.setdefault(x, f"{module.__name__}.{name}")
            for base in x.__mro__ if inspect.isclass(x) else ():
                for key, member in vars(base).items():
                    is_code = inspect.isfunction(member) or isinstance(member, property)
                    if is_code and base.__module__.startswith("swath") and not key.startswith("_"):
                        found.setdefault(member, f"{module.__name__}.{name}.{key}")
    return {name: x for x, name in found.items()}


PUBLIC = public_objects()


def parameters_of(x):
    if inspect.isclass(x):
        is_marker = issubclass(x, BaseException | enum.Enum) or getattr(x, "_is_protocol", False)
        if is_marker or (x.__init__ is object.__init__ and x.__new__ is object.__new__):
            return []
    signature = inspect.signature(x if inspect.isclass(x) or inspect.isfunction(x) else x.__call__)
    return [name for name in signature.parameters if name != "self"]


def faults_of(x):
    summary, *rest = SECTION.split(inspect.cleandoc(x.__doc__ or ""))
    sections = dict(zip(rest[::2], rest[1::2], strict=True))
    if not summary.strip():
        yield "no summary"
    if isinstance(x, property):
        return
    entries = re.findall(r"^(\S.*?)(?: : .*)?\n +\S", sections.get("Parameters", ""), re.MULTILINE)
    documented = [name.lstrip("*") for entry in entries for name in entry.split(", ")]
    if documented != (parameters := parameters_of(x)):
        yield f"documents {documented}, but takes {parameters}"
    returns = inspect.isfunction(x) and x.__annotations__.get("return") not in (None, "None")
    if returns and "Returns" not in sections:
        yield "no Returns"
    examples = doctest.DocTestParser().get_examples(sections.get("Examples", ""))
    if not any(not example.options.get(doctest.SKIP) for example in examples):
        yield "no example that runs"


def run_examples(objects):
    """Prints each example that fails."""
    modules = {short: importlib.import_module(name) for short, name in SHORT_NAMES.items()}
    parser = doctest.DocTestParser()
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    for name, x in objects.items():
        runner.run(parser.get_doctest(x.__doc__ or "", {"np": np, **modules}, name, None, None))


def test_every_public_name_is_documented():
    assert {"swath.reduce", "swath.add", "swath.Array.get", "swath.compute.make_select"} < {*PUBLIC}
    assert [f"{name}: {fault}" for name, x in PUBLIC.items() for fault in faults_of(x)] == []


@pytest.mark.parametrize("group", ["swath", "swath.compute", "swath.dask", "clear"])
def test_examples(group, monkeypatch, tmp_path):
    if group == "swath.dask":
        pytest.importorskip("dask")
    if group == "clear":  # These must not empty the cache that the other tests share.
        monkeypatch.setenv("SWATH_CACHE_DIR", str(tmp_path))
    if failures := output_of(sys.executable, __file__, group):
        pytest.fail(failures, pytrace=False)


def test_a_poor_docstring_fails(capsys):
    def bare(x) -> int: ...

    def false():
        """
        >>> 1 + 1
        3
        """

    assert list(faults_of(bare)) == [
        "no summary",
        "documents [], but takes ['x']",
        "no Returns",
        "no example that runs",
    ]
    run_examples({"false": false})
    assert "Expected:\n    3" in capsys.readouterr().out


def group_of(name):
    packages = (each for each in ("swath.compute", "swath.dask") if name.startswith(f"{each}."))
    return "clear" if ".clear_" in name else next(packages, "swath")


if __name__ == "__main__":
    chosen = {name: x for name, x in PUBLIC.items() if group_of(name) == sys.argv[1]}
    assert chosen
    run_examples(chosen)
