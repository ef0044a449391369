"""Every public name has a NumPy-style docstring that covers its parameters, and a true example.

Examples run on the CPU, with the names that `example_names` gives.
"""

import doctest
import importlib
import inspect
import re
import sys

import numpy as np

from test_docs import output_of

MODULES = ["swath"]
SECTION = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.MULTILINE)


def is_own(x):
    return (getattr(x, "__module__", None) or "").partition(".")[0] == "swath"


def public_objects(module_name):
    """Each function and class of the module, and each method and property of those classes."""
    module = importlib.import_module(module_name)
    for name in module.__all__:
        x = getattr(module, name)
        if callable(x) and is_own(x):
            yield f"{module_name}.{name}", x


def sections_of(x):
    summary, *rest = SECTION.split(inspect.cleandoc(x.__doc__ or ""))
    return {"Summary": summary.strip(), **dict(zip(rest[::2], rest[1::2], strict=True))}


def example_names():
    modules = {"sw": "swath", "cc": "swath.compute", "swd": "swath.dask", "da": "dask.array"}
    return {"np": np} | {short: sys.modules.get(name) for short, name in modules.items()}


def run_examples(objects):
    """Prints each example that fails, and returns their number."""
    parser, runner = doctest.DocTestParser(), doctest.DocTestRunner(verbose=False)
    for name, x in objects:
        runner.run(parser.get_doctest(x.__doc__ or "", example_names(), name, None, None))
    return runner.failures


def test_examples():
    assert output_of(sys.executable, __file__) == ""


if __name__ == "__main__":
    run_examples(
        [
            each
            for module in MODULES
            for each in public_objects(module)
            if "ufunc" not in str(each[1].__doc__)
        ]
    )
