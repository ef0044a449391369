// The arrangements in which a group of threads holds a tile of THREADS * ITEMS items, and direct
// loads and stores in them, like CUB's LoadDirectBlocked and its kin. A *place* is an item's index
// in the tile. A *group* of 32 threads is any one warp of a block, and any other is a whole
// one-dimensional block.
#pragma once
#include "array_like.cuh"
#include "warp.cuh"

namespace swath {

enum Layout {
    BLOCKED,      // A thread holds consecutive items.
    STRIPED,      // Neighbouring threads hold neighbouring items.
    WARP_STRIPED, // A warp holds consecutive items, and within it they are striped.
};

// The thread's index within its group.
template <int THREADS> SW_DEVICE int thread_rank() {
    static_assert(THREADS > 0 && THREADS % WARP_SIZE == 0,
                  "swath: a block must be a whole number of warps");
    return THREADS == WARP_SIZE ? lane_index() : static_cast<int>(threadIdx.x);
}

// A barrier for the group.
template <int THREADS> SW_DEVICE void sync_group() {
    if constexpr (THREADS == WARP_SIZE)
        __syncwarp();
    else
        __syncthreads();
}

// Maps a thread's items to their places in the tile.
template <Layout LAYOUT, int THREADS, int ITEMS> struct Places {
    static constexpr int TILE = THREADS * ITEMS;
    static constexpr int STEP = LAYOUT == BLOCKED ? 1 : LAYOUT == STRIPED ? THREADS : WARP_SIZE;

    // The place of this thread's item k.
    static SW_DEVICE int of(int k) {
        const unsigned rank = thread_rank<THREADS>(), lane = rank % WARP_SIZE;
        return k * STEP + int(LAYOUT == BLOCKED   ? rank * ITEMS
                              : LAYOUT == STRIPED ? rank
                                                  : (rank - lane) * ITEMS + lane);
    }

    // How many of this thread's items are among the tile's first `valid`.
    static SW_DEVICE int count(int valid) {
        if (valid >= TILE) return ITEMS;
        const int reach = valid > of(0) ? int(unsigned(valid - of(0) + STEP - 1) / STEP) : 0;
        return reach < ITEMS ? reach : ITEMS;
    }
};

// A count of valid items that means the whole tile, whatever its size.
constexpr int WHOLE_TILE = 0x7fffffff;

namespace detail {

// A thread's blocked items, aligned so that they move as 16-byte vectors.
template <class T, int ITEMS> struct alignas(16) alignas(T) Vectors { Items<T, ITEMS> items; };

template <class Indexable> inline constexpr bool is_pointer = false;
template <class T> inline constexpr bool is_pointer<T *> = true;
template <class T> inline constexpr bool is_pointer<volatile T *> = false;

template <Layout LAYOUT, int ITEMS, class Indexable>
constexpr bool may_be_vectors = LAYOUT == BLOCKED &&is_pointer<typename Bare<Indexable>::type> &&
                                sizeof(ItemOf<Indexable>) * ITEMS % 16 == 0;

SW_DEVICE bool is_aligned(const void *at) { return reinterpret_cast<size_t>(at) % 16 == 0; }

} // namespace detail

// Loads the thread's items of the tile at `from`, which is a pointer or anything else that can be
// indexed. Only the first `valid` places are read, and the other items keep their values. Blocked
// items at an aligned pointer move as vectors. It uses no shared memory and no barrier.
template <Layout LAYOUT, int THREADS, class Indexable, class ArrayLike>
SW_DEVICE void block_load(Indexable &&from, ArrayLike &&items, int valid = WHOLE_TILE) {
    using T = ItemOf<Indexable>;
    constexpr int ITEMS = extent_of<ArrayLike>;
    using Own = Places<LAYOUT, THREADS, ITEMS>;
    const int count = Own::count(valid);
    if constexpr (detail::may_be_vectors<LAYOUT, ITEMS, Indexable>) {
        if (count == ITEMS && detail::is_aligned(from)) {
            const auto own =
                *reinterpret_cast<const detail::Vectors<T, ITEMS> *>(from + Own::of(0));
            return detail::write_items(own.items, items, ITEMS);
        }
    }
#pragma unroll
    for (int k = 0; k < ITEMS; k++)
        if (k < count) items[k] = static_cast<T>(from[Own::of(k)]);
}

// Stores the thread's items into the tile at `to`, which is a pointer or anything else that can be
// indexed. Only the first `valid` places are written.
template <Layout LAYOUT, int THREADS, class ArrayLike, class Indexable>
SW_DEVICE void block_store(ArrayLike &&items, Indexable &&to, int valid = WHOLE_TILE) {
    using T = ItemOf<Indexable>;
    constexpr int ITEMS = extent_of<ArrayLike>;
    using Own = Places<LAYOUT, THREADS, ITEMS>;
    const int count = Own::count(valid);
    detail::Vectors<T, ITEMS> own;
    detail::read_items(items, own.items, count);
    if constexpr (detail::may_be_vectors<LAYOUT, ITEMS, Indexable>) {
        if (count == ITEMS && detail::is_aligned(to)) {
            *reinterpret_cast<detail::Vectors<T, ITEMS> *>(to + Own::of(0)) = own;
            return;
        }
    }
#pragma unroll
    for (int k = 0; k < ITEMS; k++)
        if (k < count) to[Own::of(k)] = own.items[k];
}

} // namespace swath
