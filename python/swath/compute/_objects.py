"""Generates an algorithm's function, its factory and its objects' class from its `Spec`."""

import inspect
import json
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar
from weakref import WeakValueDictionary

from swath import _config, _core

from ._arguments import LoweredCall, stream_handle
from ._dry_run import DryRun, likely_count, structure_of
from ._factory_docs import factory_doc
from ._signature import Signature

_COUNTS = ("num_items", "num_segments", "num_values")
_HINTS = ("max_segment_size", "begin_bit", "end_bit")


@dataclass(frozen=True)
class Spec:
    """One algorithm. `lower` takes a call and the public parameters, and gives `Call.run`'s.

    The public function adds `stream`, and gets the docstring of `lower`.
    """

    lower: Callable[..., LoweredCall]
    has_storage: bool = True
    # Enums that an object gets from its factory, and not at each call.
    options: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)
    renamed: Sequence[str] = ()  # Parameters that have the prefix h_ for a factory and an object.
    factory_has_defaults: bool = True
    check_keywords: Callable[[dict[str, Any]], None] | None = None  # If it takes **kwargs.


class Algorithm:
    """The object that a factory returns. Calls keep no state in it, so any thread may call it."""

    name: ClassVar[str]  # The function's.
    spec: ClassVar[Spec]

    def __init__(self, options: dict[str, int], source: Signature | _core.Blob) -> None:
        self.options = options
        self.blob = source if isinstance(source, _core.Blob) else None
        self._source = source

    def serialize(self) -> bytes:
        """Its GPU kernels, for inputs of every length."""
        if isinstance(self._source, _core.Blob):
            return self._source.data
        return self._source.build(None, json.dumps([self.name, self.options]))

    def __call__(self, **arguments: Any) -> Any:
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<swath.compute object for {self.name}>"


CLASSES: dict[str, type[Algorithm]] = {}
_made: WeakValueDictionary[Hashable, Algorithm] = WeakValueDictionary()


def build(name: str, arguments: dict[str, Any], compute_capability: Any) -> Algorithm:
    """Checks and compiles for a factory. `arguments` are those of `Spec.lower`, less the counts."""
    kind = CLASSES[name]
    options = {key: enum(arguments[key]).value for key, enum in kind.spec.options.items()}
    signature = Signature(kind.spec.lower, arguments)
    if compute_capability is not None or signature.has_proxies:
        blob = _core.Blob(signature.build(compute_capability, json.dumps([name, options])))
        return _made.setdefault(blob.data, from_blob(blob))
    count = likely_count(arguments)
    parameters = inspect.signature(kind.spec.lower).parameters
    counts = {key: count for key in _COUNTS if key in parameters}
    dry_run = DryRun(count)
    lowered = kind.spec.lower(dry_run, **arguments, **counts)
    dry_run.call.run_in(None, *lowered)
    return _made.setdefault((name, structure_of(lowered)), kind(options, signature))


def from_blob(blob: _core.Blob) -> Algorithm:
    try:
        name, options = json.loads(blob.label)
        return CLASSES[name](options, blob)
    except (KeyError, TypeError, ValueError):
        raise ValueError("the blob is from the C API, and not of a swath.compute object") from None


def clear_all_caches() -> None:
    """Forgets the factories' objects, and empties swath's caches as `swath.clear_cache` does.

    Examples
    --------
    >>> _ = sw.reduce([3, 1, 4], sw.add)
    >>> cc.clear_all_caches()
    >>> sw.cache_info().disk_entries
    0
    """
    _made.clear()
    _config.clear_cache()


# The public functions are generated, so that Python itself checks their keywords, which is quick.
_SOURCE = """
def {name}(*, {function_parameters}):
    {check_keywords}
    call = begin(stream if stream is None else stream_handle(stream))
    call.run(*lower(call, {function_arguments}))

def make_{name}(*, {factory_parameters}):
    {check_keywords}
    return build({name!r}, dict({factory_arguments}), compute_capability)

def __call__(self, *, {object_parameters}):
    call = begin(stream if stream is None else stream_handle(stream))
    lowered = lower(call, {object_arguments})
    if self.blob is None:
        return call.{run}({storage}*lowered)
    return self.blob.run(call.{run}, {storage}*lowered)
"""


def _source(name: str, spec: Spec) -> str:
    _, *parameters = inspect.signature(spec.lower).parameters.values()
    names = [each.name for each in parameters]
    optional = [each.name for each in parameters if each.default is None]
    spelt = {key: f"h_{key}" if key in spec.renamed else key for key in names}
    for_factory = [key for key in names if key not in _COUNTS + _HINTS]
    for_object = [key for key in names if key not in spec.options]
    stored = {key: f"self.options[{key!r}]" for key in spec.options}
    keywords = ["**kwargs"] if spec.check_keywords else []

    def declared(
        keys: list[str], defaults: Sequence[str], spelling: Mapping[str, str]
    ) -> list[str]:
        return [spelling.get(key, key) + "=None" * (key in defaults) for key in keys]

    def passed(keys: list[str], spelling: Mapping[str, str]) -> str:
        return ", ".join(f"{key}={spelling.get(key, key)}" for key in keys)

    factory = declared(for_factory, optional if spec.factory_has_defaults else (), spelt)
    storage = ["temp_storage"] if spec.has_storage else []
    return _SOURCE.format(
        name=name,
        check_keywords="check_keywords(kwargs)" if keywords else "",
        function_parameters=", ".join([*declared(names, optional, {}), "stream=None", *keywords]),
        function_arguments=passed(names, {}),
        factory_parameters=", ".join([*factory, "compute_capability=None", *keywords]),
        factory_arguments=passed(for_factory, spelt),
        object_parameters=", ".join(
            [*storage, *declared(for_object, _HINTS, spelt), "stream=None"]
        ),
        object_arguments=passed(names, spelt | stored),
        run="run_in" if spec.has_storage else "run",
        storage="temp_storage, " if spec.has_storage else "",
    )


def publish(spec: Spec) -> tuple[Callable[..., None], Callable[..., Algorithm]]:
    """The algorithm's function and its factory."""
    name = spec.lower.__name__
    scope: dict[str, Any] = {
        "__name__": "swath.compute.algorithms",
        "begin": _core.begin_flat,
        "build": build,
        "check_keywords": spec.check_keywords,
        "lower": spec.lower,
        "stream_handle": stream_handle,
    }
    exec(compile(_source(name, spec), f"<swath.compute.{name}>", "exec"), scope)
    members = {"name": name, "spec": spec, "__call__": scope["__call__"]}
    CLASSES[name] = type(name.title().replace("_", ""), (Algorithm,), members)
    function, factory = scope[name], scope[f"make_{name}"]
    function.__doc__ = spec.lower.__doc__
    factory.__doc__ = factory_doc(name, factory, scope["__call__"])
    return function, factory
