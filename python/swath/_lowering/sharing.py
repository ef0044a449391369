"""Memoisation for traversals of lazy sequences, which are DAGs: one part may occur many times."""

import functools
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

Method = TypeVar("Method", bound=Callable[..., Any])


class _Traversal(threading.local):
    results: dict[Any, tuple[Any, Any]] | None = None


_traversal = _Traversal()


def memoized_per_traversal(method: Method) -> Method:
    """Memoises a recursive method by object identity, until its outermost call returns.

    Otherwise a sequence that uses each level twice would take time that doubles with each level.
    """

    @functools.wraps(method)
    def memoized(part: Any, *arguments: Any) -> Any:
        if (results := _traversal.results) is None:
            try:
                _traversal.results = {}
                return method(part, *arguments)
            finally:
                _traversal.results = None
        key = (method, id(part), *arguments)
        if key not in results:
            results[key] = method(part, *arguments), part  # Holding the part keeps its id unique.
        return results[key][0]

    return cast(Method, memoized)
