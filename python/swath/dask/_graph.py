"""Building a Dask graph from plain functions."""

import operator
import uuid
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import cloudpickle
import dask.array as da
import numpy as np
from dask import delayed
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import Task, TaskRef

from swath._core import ASSOCIATIVE, SEQUENTIAL
from swath._operators.bindings import Bound
from swath._operators.kinds import Grouped, builtin_for, c_op, ungrouped
from swath._types.dtypes import DType

from ._chunks import as_declared, exported, meta_like
from ._inputs import is_deferred

# The most tasks that one task reads or feeds, in a tree or in a stage of a shuffle.
FAN = 32


class _Pickled:
    """A pickled function as graph data. If a task loaded it, Dask might run that task last."""

    def __init__(self, data: bytes) -> None:
        self._data = data

    def __reduce__(self) -> tuple[Any, ...]:
        return _Pickled, (self._data,)

    @cached_property
    def _function(self) -> Any:
        return cloudpickle.loads(self._data)

    def __call__(self, *arguments: Any, **settings: Any) -> Any:
        return self._function(*arguments, **settings)


def pinned(op: Any, bound: Bound | None) -> Any:
    """Freezes an operator for workers. `bound` is what the call's binding made of it.

    A Python function goes as its translation, with the values that it reads now. A pickle would
    name a module's function, whose globals a worker reads later and in its own process.
    """
    if bound is None:
        return op
    compiled, captures = bound if isinstance(bound, tuple) else (bound, ())
    if compiled.updates:
        raise ValueError(
            "an operator cannot update an array under Dask: workers would change copies"
        )
    if not callable(ungrouped(op)) or builtin_for(ungrouped(op)):
        return op
    _, source, types, _, grouping = compiled.arguments
    in_c = c_op(source, *captures, types=dict(types))
    return Grouped(in_c, grouping == SEQUENTIAL) if grouping in (ASSOCIATIVE, SEQUENTIAL) else in_c


def frozen(function: Callable[..., Any], **settings: Any) -> Any:
    """A delayed `function` with its `settings`, as they and what they capture are now.

    Operators among them must be `pinned`. Dask arrays among them are computed with the graph.
    """
    deferred = {name: settings.pop(name) for name in list(settings) if is_deferred(settings[name])}
    pickled = _Pickled(cloudpickle.dumps(partial(function, **settings)))
    ready = delayed(pickled, name=f"function-{uuid.uuid4().hex}", traverse=False)
    return delayed(partial)(ready, **deferred) if deferred else ready


def apply(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(*arguments)


def _nothing(*_: Any) -> None:
    pass


def _first(value: Any, _: Any) -> Any:
    return value


class Graph:
    """The tasks of one call. Its results have chunks of its first input's library."""

    def __init__(self, algorithm: str, *inputs: Any) -> None:
        self._algorithm, self._token = algorithm, uuid.uuid4().hex
        self._collections = list(inputs)
        self._tasks: dict[Any, Task] = {}
        self.chunks = [
            [Task(None, as_declared, TaskRef(key), x.dtype) for key in x.__dask_keys__()]
            for x in inputs
        ]

    def _name(self, step: str) -> str:
        return f"{self._algorithm}-{step.strip('_')}-{self._token}"

    def _add(self, step: str, function: Callable[..., Any], *arguments: Any) -> TaskRef:
        key = (self._name(step), len(self._tasks))
        self._tasks[key] = Task(key, function, *arguments)
        return TaskRef(key)

    def add(self, function: Callable[..., Any], *arguments: Any) -> TaskRef:
        """A task, which gets the results of the tasks among its arguments."""
        return self._add(function.__name__, function, *arguments)

    def split(self, whole: TaskRef, count: int) -> list[Task]:
        """The first `count` items of `whole`, as arguments for other tasks.

        Each waits for all. Otherwise Dask takes them far apart in time, and a worker that is short
        of memory reads the whole from its disk for each.
        """
        parts = [self._add("split", operator.getitem, whole, index) for index in range(count)]
        all_taken = self._add("taken", _nothing, *parts)
        return [Task(None, _first, part, all_taken) for part in parts]

    def step(self, function: Callable[..., Any], **settings: Any) -> Callable[..., TaskRef]:
        """Like `add` for one function, whose `settings` are frozen and go to each worker once."""
        self._collections.append(ready := frozen(function, **settings))
        return partial(self._add, function.__name__, apply, TaskRef(ready.key))

    def array(
        self, parts: Sequence[TaskRef], dtype: DType, lengths: Sequence[float] | None = None
    ) -> Any:
        """A Dask array of these chunks, whose lengths may be unknown."""
        keys = [(index,) for index in range(len(parts))]
        return self._array(parts, keys, dtype, (tuple(lengths or [np.nan] * len(parts)),))

    def scalar(self, part: TaskRef, dtype: DType) -> Any:
        return self._array([part], [()], dtype, ())

    def _array(self, parts: Sequence[TaskRef], places: Any, dtype: DType, chunks: Any) -> Any:
        name, steps = f"{self._algorithm}-{uuid.uuid4().hex}", self._name("steps")
        meta = meta_like(self._collections[0]._meta, dtype, len(chunks))
        keys = [(name, *place) for place in places]
        layer = {k: Task(k, exported, part, meta) for k, part in zip(keys, parts, strict=True)}
        below = HighLevelGraph.from_collections(steps, self._tasks, self._collections)
        graph = HighLevelGraph({**below.layers, name: layer}, {**below.dependencies, name: {steps}})
        return da.Array(graph, name, chunks, meta=meta)


def tree(combine: Callable[..., TaskRef], parts: Sequence[TaskRef]) -> TaskRef:
    """One task that has combined all the parts, neighbours with neighbours."""
    while len(parts) > 1:
        parts = [combine(*parts[start : start + FAN]) for start in range(0, len(parts), FAN)]
    return parts[0]
