"""Walks over lazy sequences in which one part may occur many times."""

import functools
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

Method = TypeVar("Method", bound=Callable[..., Any])


class _Walk(threading.local):
    results: dict[Any, tuple[Any, Any]] | None = None


_walk = _Walk()


def once_a_walk(method: Method) -> Method:
    """Makes a recursive method give its first result again, until the outermost call returns.

    Otherwise a sequence that uses each level twice would take time that doubles with each level.
    """

    @functools.wraps(method)
    def remembering(part: Any, *arguments: Any) -> Any:
        if (results := _walk.results) is None:
            try:
                _walk.results = {}
                return method(part, *arguments)
            finally:
                _walk.results = None
        key = (method, id(part), *arguments)
        if key not in results:
            results[key] = method(part, *arguments), part  # Alive, the part keeps its id.
        return results[key][0]

    return cast(Method, remembering)
