"""Faults in a user's function, which learn their place in its source on their way out."""

from types import CodeType

from swath._errors import CompileError


class Fault(Exception):
    """Becomes an error of class `kind` when it leaves the translator."""

    def __init__(self, kind: type[Exception], problem: str, fix: str = "") -> None:
        super().__init__(problem)
        self.kind = kind
        self.problem = problem
        self.fix = fix
        self.places: list[str] = []

    def at(self, code: CodeType, line: int) -> "Fault":
        """Adds a place: first where the fault is, then each call that led there."""
        place = f"in {code.co_name}, line {line} of {code.co_filename}"
        if place not in self.places:
            self.places.append(place)
        return self

    def public(self) -> Exception:
        places = f" ({'; called '.join(self.places)})" if self.places else ""
        return self.kind(f"{self.problem}{places}. {self.fix}".rstrip())


def unsupported(construct: str, fix: str = "") -> Fault:
    return Fault(CompileError, f"{construct} is not supported in an operator", fix)


def mistyped(problem: str, fix: str = "") -> Fault:
    return Fault(TypeError, problem, fix)
