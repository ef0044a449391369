"""Generates the function that checks an operator's guards and reads its captures at a call."""

from collections.abc import Callable
from typing import Any

Captures = Callable[[Any], tuple[Any, ...] | None]

ROOT = "function"


class Reader:
    """Collects reads and guards, in the order in which they arose.

    A path is an expression in the generated function. Names that users chose enter it only through
    repr() or hold().
    """

    def __init__(self) -> None:
        self._lines: dict[str, None] = {}
        self._paths: dict[str, str] = {}
        self._held: dict[str, Any] = {}

    def read(self, expression: str) -> str:
        """A path for the value of `expression`, which is evaluated once a call."""
        if expression not in self._paths:
            self._paths[expression] = path = f"v{len(self._paths)}"
            self._lines[f"{path} = {expression}"] = None
        return self._paths[expression]

    def guard(self, condition: str, holds: bool = True) -> None:
        """Restricts the translation to calls in which `condition` comes out as `holds`."""
        self._lines[f"if {'not ' * holds}({condition}): return None"] = None

    def hold(self, target: object) -> str:
        """A path for `target`, which then lives as long as the translation."""
        path = f"c{id(target)}"
        self._held[path] = target
        return path

    def build(self, results: list[str]) -> Captures | None:
        """Compiles the function. It returns the `results`, or None if a guard fails."""
        if not self._lines:
            return None
        lines = [*self._lines, f"return ({''.join(f'{result}, ' for result in results)})"]
        body = "".join(f"  {line}\n" for line in lines)
        # A read that raises fails the guards, and the translation that follows reports the error.
        source = f"def captures({ROOT}):\n try:\n{body} except Exception:\n  return None\n"
        names = dict(self._held)
        exec(source, names)
        captures: Captures = names.pop("captures")
        return captures
