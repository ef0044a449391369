"""Draws the shape of an array and how it lies in memory."""

from dataclasses import dataclass

from sweeps.case import log_uniform, pick

FEWEST_ITEMS = 10**3
# Each slice of an axis, with the length that the axis needs for `length` items to be left.
SLICES = {
    "1:-1": (slice(1, -1), lambda length: length + 2),
    "::2": (slice(None, None, 2), lambda length: 2 * length),
}


def draw_shape(rng, most_items):
    """1 to 4 axes, which share the logarithm of the number of items at random."""
    items = log_uniform(rng, FEWEST_ITEMS, most_items)
    shares = rng.dirichlet([1] * rng.integers(1, 5))
    shape = [max(2, round(items**share)) for share in shares]
    longest = shape.index(max(shape))
    for axis, length in enumerate(shape):  # The longest axis makes up for the rounding.
        items /= 1 if axis == longest else length
    shape[longest] = max(2, int(items))
    return tuple(shape)


@dataclass(frozen=True)
class Layout:
    """A view of a new array. `order` lists its axes from the outermost in memory."""

    shape: tuple[int, ...]
    order: tuple[int, ...]
    sliced: tuple[int, str] | None
    broadcast: int | None

    @classmethod
    def draw(cls, rng, shape):
        """Any order of axes; a slice half of the time, and a broadcast a quarter."""
        axes = range(len(shape))
        order = tuple(map(int, rng.permutation(axes)))
        broadcast = pick(rng, axes) if len(shape) > 1 and rng.random() < 1 / 4 else None
        others = [axis for axis in axes if axis != broadcast]
        sliced = (pick(rng, others), pick(rng, SLICES)) if rng.random() < 1 / 2 else None
        return cls(shape, order, sliced, broadcast)

    def view(self, library, make):
        """`make` gives an array in C order, of the shape that it is passed."""
        lengths, index = list(self.shape), [slice(None)] * len(self.shape)
        if self.broadcast is not None:
            lengths[self.broadcast] = 1
        if self.sliced:
            axis, name = self.sliced
            index[axis], needed = SLICES[name]
            lengths[axis] = needed(lengths[axis])
        stored = make(tuple(lengths[axis] for axis in self.order))
        turned = library.module.moveaxis(stored, tuple(range(len(lengths))), self.order)
        return library.module.broadcast_to(turned[tuple(index)], self.shape)

    def __str__(self):
        parts = [f"order {''.join(map(str, self.order))}"] if len(self.shape) > 1 else []
        if self.sliced:
            parts.append(f"axis {self.sliced[0]} [{self.sliced[1]}]")
        if self.broadcast is not None:
            parts.append(f"axis {self.broadcast} broadcast")
        return f"({'; '.join(parts) or 'plain'})"
