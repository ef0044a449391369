"""The shuffle of a sample sort: sends each part of the sorted runs to the chunk for its key range.

A run is a tuple of columns, of which the first is the sorted one. Splitters come from a sample.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from dask.task_spec import TaskRef

from swath._algorithms.search import searchsorted
from swath._algorithms.sorting import argsort
from swath._array.array import asarray

from ._chunks import joined, stored
from ._graph import FAN, Graph

Run: TypeAlias = tuple[Any, ...]
# Parts of runs, by their output chunk and the number of their run.
Shards: TypeAlias = dict[tuple[int, int], Run]


class _Samples(NamedTuple):
    """Keys, each with the number of its run and its place there, which break ties."""

    keys: Any
    runs: Any
    places: Any


def _sample(run: Run, number: int, limit: int, splits_ties: bool) -> tuple[_Samples, float]:
    """Takes evenly spaced keys, and their weight. A random offset per run cancels their errors."""
    keys = asarray(run[0])
    count = min(limit, keys.size)
    weight = keys.size / max(count, 1)
    places = ((np.arange(count) + np.random.default_rng(number).random()) * weight).astype(np.int64)
    if not splits_ties:  # NaNs that sort apart may still be one group.
        places = places[(keys[places] == keys[places]).get()]
    return _Samples(stored(keys[places]), np.full(places.size, number), places), weight


def _splitters(parts: int, *samples: tuple[_Samples, float], **order: Any) -> _Samples:
    """The keys that start each output chunk but the first; or none, if there is no sample."""
    keys = asarray(joined(sample.keys for sample, _ in samples))
    runs, places = (np.concatenate([sample[i] for sample, _ in samples]) for i in (1, 2))
    ranked = asarray(argsort(keys, **order)).get()
    below = np.cumsum(np.array([weight for _, weight in samples])[runs[ranked]])
    quantiles = np.arange(1, parts) / parts * below[-1] if below.size else below
    chosen = ranked[np.searchsorted(below, quantiles, "right").clip(max=below.size - 1)]
    return _Samples(stored(keys[chosen]), runs[chosen], places[chosen])


def _cut(run: Run, number: int, splitters: _Samples, *, splits_ties: bool, **order: Any) -> Shards:
    def search(side: str) -> Any:
        return asarray(searchsorted(run[0], splitters.keys, side, **order)).get()

    cuts = search("left")
    if splits_ties:
        sides = [number < splitters.runs, number == splitters.runs]
        cuts = np.select(sides, [search("right"), splitters.places], cuts)
    # Cuts never go back, so that even an inconsistent comparator loses no item.
    bounds = itertools.pairwise([0, *np.maximum.accumulate(cuts), run[0].size])
    return {
        (part, number): tuple(stored(asarray(column)[start:end].copy()) for column in run)
        for part, (start, end) in enumerate(bounds)
        if start < end
    }


def _partition_by_digit(shards: Shards, unit: int, base: int) -> list[Shards]:
    buckets: list[Shards] = [{} for _ in range(base)]
    for label, shard in shards.items():
        buckets[label[0] // unit % base][label] = shard
    return buckets


def _gather(*groups: Shards) -> Shards:
    return {label: shard for shards in groups for label, shard in shards.items()}


def _no_items(run: Run) -> Run:
    return tuple(stored(asarray(column)[:0].copy()) for column in run)


def _concatenate_shards(shards: Shards, no_items: Run) -> Run:
    return tuple(map(joined, zip(no_items, *map(shards.get, sorted(shards)), strict=True)))


def _route(graph: Graph, groups: Sequence[TaskRef], parts: int) -> list[TaskRef]:
    """A butterfly exchange: each stage routes by one digit of the output chunk's number.

    So the number of tasks grows as n log n, and not as n².
    """
    held, limit = dict(enumerate(groups)), max(len(groups), parts)
    stages = next(n for n in itertools.count() if FAN**n >= limit)
    base = next(n for n in itertools.count(1) if n**stages >= limit)
    for unit in (base**stage for stage in range(stages)):
        arrivals = defaultdict(list)
        for place, shards in held.items():
            buckets = graph.add(_partition_by_digit, shards, unit, base)
            cleared = place - place // unit % base * unit
            count = min(base, len(range(place % unit, parts, unit)))
            for digit, bucket in enumerate(graph.split(buckets, count)):
                arrivals[cleared + digit * unit].append(bucket)
        held = {place: graph.add(_gather, *buckets) for place, buckets in arrivals.items()}
    return [held[part] for part in range(parts)]


def shuffle(
    graph: Graph, runs: Sequence[TaskRef], parts: int, *, splits_ties: bool, **order: Any
) -> list[TaskRef]:
    """Columns for `parts` rising ranges of keys, of like lengths. Items keep their runs' order.

    With `splits_ties`, equal keys may go on into the next range, in that order too.
    """
    # A range's length is then off by about a tenth.
    limit = math.ceil(8 * max(parts / math.sqrt(len(runs)), 1))
    samples = [graph.add(_sample, run, n, limit, splits_ties) for n, run in enumerate(runs)]
    splitters = graph.step(_splitters, **order)(parts, *samples)
    cut = graph.step(_cut, splits_ties=splits_ties, **order)
    groups = _route(graph, [cut(run, n, splitters) for n, run in enumerate(runs)], parts)
    no_items = graph.add(_no_items, runs[0])
    return [graph.add(_concatenate_shards, shards, no_items) for shards in groups]
