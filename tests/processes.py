"""Runs a script in a fresh interpreter."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import swath

ONE_SUM = "print(sw.reduce(np.arange(5), sw.add), sw.cache_info().compiles)"


def run_python(script, **variables):
    """Returns its lines of output. It starts with os, np and sw imported, and may not warn."""
    environment = {
        **os.environ,
        "PYTHONPATH": str(Path(swath.__file__).parent.parent),
        **{name: str(value) for name, value in variables.items()},
    }
    text = "import os, numpy as np, swath as sw\n" + textwrap.dedent(script)
    ended = subprocess.run(
        [sys.executable, "-c", text], env=environment, capture_output=True, text=True, timeout=300
    )
    assert not ended.stderr, ended.stderr
    ended.check_returncode()
    return ended.stdout.splitlines()
