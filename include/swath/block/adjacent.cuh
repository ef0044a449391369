// Combines each of a tile's blocked items with its neighbour on one side, like CUB's
// BlockAdjacentDifference and BlockDiscontinuity. Neighbours come by shuffle, so shared memory
// holds one item for each warp, and not for each thread.
//
// Every thread of the block calls each function, which is a block barrier. Only the first `valid`
// items are read and written. `outside` is the neighbour beyond them, if there is one. An input may
// also be the output.
#pragma once
#include "layout.cuh"
#include "partial.cuh"

namespace swath {

enum Side { LEFT, RIGHT };

// Shared storage for each warp's edge item. It may be reused after the next block barrier.
template <class T, int THREADS> struct AdjacentStorage { Items<T, THREADS / WARP_SIZE> edges; };

namespace detail {

// Sets `out` to paired(item, neighbour), or to alone(item) where there is no neighbour.
template <Side SIDE, class T, int THREADS, class In, class Out, class Paired, class Alone>
SW_DEVICE void map_adjacent(AdjacentStorage<T, THREADS> &shared, In &in, Out &out, int valid,
                            const Partial<T> &outside, Paired paired, Alone alone) {
    constexpr int ITEMS = extent_of<In, Out>, WAY = SIDE == LEFT ? -1 : 1;
    using Own = Places<BLOCKED, THREADS, ITEMS>;
    const int count = Own::count(valid), warp = thread_rank<THREADS>() / WARP_SIZE;
    Items<T, ITEMS> items;
    read_items(in, items, count);

    const T &offered = items[SIDE == LEFT ? ITEMS - 1 : 0];
    T beyond = SIDE == LEFT ? shuffle_up(offered, 1) : shuffle_down(offered, 1);
    if (lane_index() == (SIDE == LEFT ? WARP_SIZE - 1 : 0)) shared.edges[warp] = offered;
    sync_group<THREADS>();
    if (lane_index() == (SIDE == LEFT ? 0 : WARP_SIZE - 1) &&
        unsigned(warp + WAY) < THREADS / WARP_SIZE)
        beyond = shared.edges[warp + WAY];

    const int last = SIDE == LEFT ? 0 : (valid < Own::TILE ? valid : Own::TILE) - 1;
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        if (k >= count) break;
        if (Own::of(k) != last)
            out[k] = paired(items[k], unsigned(k + WAY) < ITEMS ? items[k + WAY] : beyond);
        else if (outside.present)
            out[k] = paired(items[k], outside.value);
        else
            out[k] = alone(items[k]);
    }
}

} // namespace detail

// Sets `out` to subtract(item, neighbour) for each item. An item with no neighbour is copied.
template <Side SIDE = LEFT, class T, int THREADS, class ArrayLikeIn, class ArrayLikeOut,
          class Subtract>
SW_DEVICE void block_adjacent_difference(AdjacentStorage<T, THREADS> &shared, ArrayLikeIn &&in,
                                         ArrayLikeOut &&out, Subtract subtract,
                                         int valid = WHOLE_TILE, Partial<T> outside = {}) {
    detail::map_adjacent<SIDE>(shared, in, out, valid, outside, subtract,
                               [](const T &item) { return item; });
}

// Sets head flags, or with RIGHT tail flags: an item is flagged if differ(earlier, later) holds
// between it and its neighbour, or if it has no neighbour.
template <Side SIDE = LEFT, class T, int THREADS, class ArrayLikeIn, class ArrayLikeOut,
          class Differ>
SW_DEVICE void block_discontinuity(AdjacentStorage<T, THREADS> &shared, ArrayLikeIn &&in,
                                   ArrayLikeOut &&flags, Differ differ, int valid = WHOLE_TILE,
                                   Partial<T> outside = {}) {
    detail::map_adjacent<SIDE>(
        shared, in, flags, valid, outside,
        [&](const T &item, const T &other) -> bool {
            return SIDE == LEFT ? differ(other, item) : differ(item, other);
        },
        [](const T &) { return true; });
}

} // namespace swath
