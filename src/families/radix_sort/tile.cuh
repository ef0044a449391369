// Loads a tile of items into shared memory: by bulk copies from a buffer, or item by item from an
// input that is strided or lazy.
#pragma once
#include "device/sort/blocks.cuh"
#include "families/radix_sort/scale.h"
#include "swath/block/bulk_copier.cuh"

// For each i below `count`, calls begin(i), and then each step(i, what begin gave). A thread takes
// SW_UNROLL items through one step before any goes on to the next, so that their latencies overlap.
// THREADS threads call it, from thread FIRST on.
template <int THREADS, int FIRST = 0, class Begin, class... Step>
SW_DEVICE void for_each_item(int count, Begin begin, Step... steps) {
    constexpr int UNROLL = SW_UNROLL;
    int i = thread_index() - FIRST;
#pragma unroll 1
    for (; i + (UNROLL - 1) * THREADS < count; i += UNROLL * THREADS) {
        decltype(begin(i)) begun[UNROLL];
#pragma unroll
        for (int k = 0; k < UNROLL; k++) begun[k] = begin(i + k * THREADS);
        const auto take = [&](auto step) {
#pragma unroll
            for (int k = 0; k < UNROLL; k++) step(i + k * THREADS, begun[k]);
        };
        (take(steps), ...);
    }
#pragma unroll 1
    for (; i < count; i += THREADS) {
        auto begun = begin(i);
        (steps(i, begun), ...);
    }
}

// Shared memory for COUNT items. Bulk copies move aligned 16-byte vectors, so a column starts as
// far into its first vector as it does in its buffer, and has one vector to spare.
template <int COUNT> struct TileStorage {
#define SW_VECTORS_FOR(c, number) swath::Vector c[(COUNT * sizeof(c##_bytes) + 15) / 16 + 1];
    SW_EACH_COLUMN(SW_VECTORS_FOR)
};

// The aligned vectors that cover `count` items of a column. If the items are near the end of their
// array, the last vector might reach past it, so its bytes are copied one by one.
struct Vectors {
    int64_t start;
    unsigned bytes; // In whole vectors.
    unsigned skew;  // Bytes from `start` to the first item.
    unsigned tail;  // Bytes after the whole vectors.

    template <class T> SW_DEVICE Vectors(const T *items, int count, bool is_near_end) {
        skew = unsigned(int64_t(items) & 15);
        start = int64_t(items) - skew;
        const unsigned end = skew + count * unsigned(sizeof(T));
        tail = is_near_end ? end & 15 : 0;
        bytes = (end - tail + 15) & ~15U;
    }

    template <class Copier> SW_DEVICE void load(Copier &copier, void *shared) const {
        if (bytes) copier.load(shared, sw_memory(start), bytes);
        if (const unsigned own = thread_index(); SW_RARELY(own < tail)) {
            static_cast<uint8_t *>(shared)[bytes + own] = sw_memory(start)[bytes + own];
            copier.release_shared();
        }
    }
};

// Starts loading `count` items from `first` on, or only their keys, and returns where they will be
// after copier.finish_loads(). Each thread must have called release_shared() since it last wrote
// there, and then passed a barrier. With `has_begun`, the bulk copies are in flight already and are
// not issued again.
template <int THREADS, int COUNT>
SW_DEVICE buffer_t begin_load(const int64_t *params, swath::BulkCopier<THREADS> &copier,
                              TileStorage<COUNT> &shared, int location, int64_t first, int count,
                              bool skips_values = false, bool has_begun = false) {
    const buffer_t from = buffer_at(params, location, first);
    buffer_t tile;
#define SW_LOAD(c, number)                                                                         \
    tile.c = reinterpret_cast<c##_bytes *>(shared.c);                                              \
    if (const Vectors vectors(from.c, count, first + count > args_of(params)->count - 16);         \
        skips_values && (number) != SW_KEY_COLUMN) {                                               \
    } else if (SW_IS_PLAIN(number) || location != SW_INPUT) {                                      \
        if (!has_begun) vectors.load(copier, shared.c);                                            \
        tile.c = reinterpret_cast<c##_bytes *>(reinterpret_cast<char *>(shared.c) + vectors.skew); \
    } else {                                                                                       \
        for_each_item<THREADS>(                                                                    \
            count, [&](int i) { return c##_read(params, first + i); },                             \
            [&](int i, const c##_bytes &bytes) { tile.c[i] = bytes; });                            \
    }
    SW_EACH_COLUMN(SW_LOAD)
    return tile;
}

// Asks for the bucket's items to be fetched into the L2 cache.
template <int THREADS>
SW_DEVICE void prefetch(const int64_t *params, swath::BulkCopier<THREADS> &copier,
                        const sw_small_bucket &bucket) {
    const buffer_t from = buffer_at(params, bucket.location, bucket.start);
#define SW_PREFETCH(c, number)                                                                     \
    if (const Vectors vectors(from.c, bucket.count, true);                                         \
        vectors.bytes && (SW_IS_PLAIN(number) || bucket.location != SW_INPUT))                     \
        copier.prefetch(sw_memory(vectors.start), vectors.bytes);
    SW_EACH_COLUMN(SW_PREFETCH)
}
