"""Sends the parts of sorted runs to the output chunks whose key ranges they lie in.

A run is a tuple of columns, of which the first is the sorted one. Ranges come from a sample.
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
Parcel: TypeAlias = dict[tuple[int, int], Run]


class _Marks(NamedTuple):
    """Keys, each with the number of its run and its place there, which break ties."""

    keys: Any
    runs: Any
    places: Any


def _sample(run: Run, number: int, most: int, splits_ties: bool) -> tuple[_Marks, float]:
    """Evenly spaced keys, and how many each stands for. Shifts that differ cancel runs' errors."""
    keys = asarray(run[0])
    count = min(most, keys.size)
    weight = keys.size / max(count, 1)
    places = ((np.arange(count) + np.random.default_rng(number).random()) * weight).astype(np.int64)
    if not splits_ties:  # NaNs that sort apart may still be one group.
        places = places[(keys[places] == keys[places]).get()]
    return _Marks(stored(keys[places]), np.full(places.size, number), places), weight


def _splitters(parts: int, *samples: tuple[_Marks, float], **order: Any) -> _Marks:
    """The keys that start each output chunk but the first; or none, if there is no sample."""
    keys = asarray(joined(marks.keys for marks, _ in samples))
    runs, places = (np.concatenate([marks[i] for marks, _ in samples]) for i in (1, 2))
    ranked = asarray(argsort(keys, **order)).get()
    below = np.cumsum(np.array([weight for _, weight in samples])[runs[ranked]])
    shares = np.arange(1, parts) / parts * below[-1] if below.size else below
    chosen = ranked[np.searchsorted(below, shares, "right").clip(max=below.size - 1)]
    return _Marks(stored(keys[chosen]), runs[chosen], places[chosen])


def _cut(run: Run, number: int, splitters: _Marks, *, splits_ties: bool, **order: Any) -> Parcel:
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


def _deal(parcel: Parcel, unit: int, base: int) -> list[Parcel]:
    hands: list[Parcel] = [{} for _ in range(base)]
    for label, piece in parcel.items():
        hands[label[0] // unit % base][label] = piece
    return hands


def _pool(*parcels: Parcel) -> Parcel:
    return {label: piece for parcel in parcels for label, piece in parcel.items()}


def _no_items(run: Run) -> Run:
    return tuple(stored(asarray(column)[:0].copy()) for column in run)


def _unpack(parcel: Parcel, no_items: Run) -> Run:
    return tuple(map(joined, zip(no_items, *map(parcel.get, sorted(parcel)), strict=True)))


def _route(graph: Graph, parcels: Sequence[TaskRef], parts: int) -> list[TaskRef]:
    """Each stage settles one digit of the output's number, so tasks grow as n log n and not n²."""
    held, most = dict(enumerate(parcels)), max(len(parcels), parts)
    stages = next(n for n in itertools.count() if FAN**n >= most)
    base = next(n for n in itertools.count(1) if n**stages >= most)
    for unit in (base**stage for stage in range(stages)):
        arrivals = defaultdict(list)
        for place, parcel in held.items():
            hands = graph.add(_deal, parcel, unit, base)
            cleared = place - place // unit % base * unit
            count = min(base, len(range(place % unit, parts, unit)))
            for digit, hand in enumerate(graph.split(hands, count)):
                arrivals[cleared + digit * unit].append(hand)
        held = {place: graph.add(_pool, *hands) for place, hands in arrivals.items()}
    return [held[part] for part in range(parts)]


def shuffle(
    graph: Graph, runs: Sequence[TaskRef], parts: int, *, splits_ties: bool, **order: Any
) -> list[TaskRef]:
    """Columns for `parts` rising ranges of keys, of like lengths. Items keep their runs' order.

    With `splits_ties`, equal keys may go on into the next range, in that order too.
    """
    # A range's length is then off by about a tenth.
    most = math.ceil(8 * max(parts / math.sqrt(len(runs)), 1))
    samples = [graph.add(_sample, run, n, most, splits_ties) for n, run in enumerate(runs)]
    splitters = graph.step(_splitters, **order)(parts, *samples)
    cut = graph.step(_cut, splits_ties=splits_ties, **order)
    parcels = _route(graph, [cut(run, n, splitters) for n, run in enumerate(runs)], parts)
    no_items = graph.add(_no_items, runs[0])
    return [graph.add(_unpack, parcel, no_items) for parcel in parcels]
