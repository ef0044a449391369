"""Errors in a user's function, which collect their source locations as they propagate."""

from types import CodeType

from swath._errors import CompileError


class Diagnostic(Exception):
    """An error found during translation. Users get it as an exception of class `kind`."""

    def __init__(self, kind: type[Exception], problem: str, fix: str = "") -> None:
        super().__init__(problem)
        self.kind = kind
        self.problem = problem
        self.fix = fix
        self.places: list[str] = []

    def at(self, code: CodeType, line: int) -> "Diagnostic":
        """Adds a source location: first that of the error, then each call site that led there."""
        place = f"in {code.co_name}, line {line} of {code.co_filename}"
        if place not in self.places:
            self.places.append(place)
        return self

    def public(self) -> Exception:
        places = f" ({'; called '.join(self.places)})" if self.places else ""
        return self.kind(f"{self.problem}{places}. {self.fix}".rstrip())


def unsupported(construct: str, fix: str = "") -> Diagnostic:
    return Diagnostic(CompileError, f"{construct} is not supported in an operator", fix)


def mistyped(problem: str, fix: str = "") -> Diagnostic:
    return Diagnostic(TypeError, problem, fix)
