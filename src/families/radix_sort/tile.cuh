// A tile of items in shared memory, and the bounds of a block's words.
#pragma once
#include "device/sort/blocks.cuh"
#include "families/radix_sort/words.h"
#include "swath/block/bulk_copier.cuh"

// For each place i below `count`, calls begin(i), and then each step(i, what that gave). A batch of
// places takes one step before any takes the next, so that their waits overlap. THREADS threads
// call it, from thread FIRST on.
template <int THREADS, int FIRST = 0, class Begin, class... Step>
SW_DEVICE void in_batches(int count, Begin begin, Step... steps) {
    constexpr int BATCH = SW_BATCH;
    int i = own_thread() - FIRST;
#pragma unroll 1
    for (; i + (BATCH - 1) * THREADS < count; i += BATCH * THREADS) {
        decltype(begin(i)) begun[BATCH];
#pragma unroll
        for (int k = 0; k < BATCH; k++) begun[k] = begin(i + k * THREADS);
        const auto take = [&](auto step) {
#pragma unroll
            for (int k = 0; k < BATCH; k++) step(i + k * THREADS, begun[k]);
        };
        (take(steps), ...);
    }
#pragma unroll 1
    for (; i < count; i += THREADS) {
        auto begun = begin(i);
        (steps(i, begun), ...);
    }
}

// A column lies as far past a vector's start as it does in its buffer.
template <int COUNT> struct TileStorage {
#define SW_ROOM(c, number) swath::Vector c[(COUNT * sizeof(c##_bytes) + 15) / 16 + 1];
    SW_EACH_COLUMN(SW_ROOM)
};

// The whole vectors that hold some items. Near the end of an array, the last may reach past it, and
// its `tail` of bytes is then left out.
struct Vectors {
    int64_t start;
    unsigned bytes, skew, tail;

    template <class T> SW_DEVICE Vectors(const T *items, int count, bool is_near_end) {
        skew = unsigned(int64_t(items) & 15);
        start = int64_t(items) - skew;
        const unsigned end = skew + count * unsigned(sizeof(T));
        tail = is_near_end ? end & 15 : 0;
        bytes = (end - tail + 15) & ~15U;
    }

    template <class Copier> SW_DEVICE void load(Copier &copier, void *shared) const {
        if (bytes) copier.load(shared, sw_memory(start), bytes);
        if (const unsigned own = own_thread(); SW_RARELY(own < tail)) {
            static_cast<uint8_t *>(shared)[bytes + own] = sw_memory(start)[bytes + own];
            copier.release_shared();
        }
    }
};

// Starts loading the place's items, or only their keys. They are there after finish_loads(). Each
// thread must have called release_shared() since it last wrote there, and then met the others. If a
// load of a buffer has begun already, this only says where its items go.
template <int THREADS, int COUNT>
SW_DEVICE buffer_t begin_load(const int64_t *params, swath::BulkCopier<THREADS> &copier,
                              TileStorage<COUNT> &shared, int place, int64_t first, int count,
                              bool keys_alone = false, bool has_begun = false) {
    const buffer_t from = buffer_at(params, place, first);
    buffer_t tile;
#define SW_LOAD(c, number)                                                                         \
    tile.c = reinterpret_cast<c##_bytes *>(shared.c);                                              \
    if (const Vectors vectors(from.c, count, first + count > SW_PLAN.count - 16);                  \
        keys_alone && (number) != SW_KEY_COLUMN) {                                                 \
    } else if (c##_IS_PLAIN || place != SW_INPUT) {                                                \
        if (!has_begun) vectors.load(copier, shared.c);                                            \
        tile.c = reinterpret_cast<c##_bytes *>(reinterpret_cast<char *>(shared.c) + vectors.skew); \
    } else {                                                                                       \
        in_batches<THREADS>(                                                                       \
            count, [&](int i) { return c##_read(params, first + i); },                             \
            [&](int i, const c##_bytes &bytes) { tile.c[i] = bytes; });                            \
    }
    SW_EACH_COLUMN(SW_LOAD)
    return tile;
}

template <int THREADS>
SW_DEVICE void prefetch(const int64_t *params, swath::BulkCopier<THREADS> &copier,
                        const sw_piece &piece) {
    const buffer_t from = buffer_at(params, piece.place, piece.start);
#define SW_PREFETCH(c, number)                                                                     \
    if (const Vectors vectors(from.c, piece.count, true);                                          \
        vectors.bytes && (c##_IS_PLAIN || piece.place != SW_INPUT))                                \
        copier.prefetch(sw_memory(vectors.start), vectors.bytes);
    SW_EACH_COLUMN(SW_PREFETCH)
}

SW_DEVICE unsigned warp_sum(unsigned own) { return swath::warp_reduce_all(own, swath::Plus()); }

SW_DEVICE uint32_t warp_greatest(uint32_t own) {
    return swath::warp_reduce_all(own, swath::Maximum());
}

SW_DEVICE uint64_t warp_greatest(uint64_t own) {
    const uint32_t high = warp_greatest(uint32_t(own >> 32));
    return uint64_t(high) << 32 | warp_greatest(own >> 32 == high ? uint32_t(own) : 0U);
}

// The sum of earlier threads' numbers, around a barrier that the caller needs anyway.
template <int THREADS> struct SumsBefore {
    unsigned of_warp[THREADS / WARP_SIZE];

    SW_DEVICE unsigned give(unsigned own) {
        const unsigned through = swath::warp_scan(own, swath::Plus());
        if (lane_index() == WARP_SIZE - 1) of_warp[warp_index()] = through;
        return through - own;
    }
    SW_DEVICE unsigned get(unsigned given) const {
        return given + warp_sum(lane_index() < warp_index() ? of_warp[lane_index()] : 0);
    }
};

struct Bounds {
    word_t least = ~word_t(0), greatest = 0;

    SW_DEVICE void take(word_t word) {
        least = smaller(least, word), greatest = larger(greatest, word);
    }
    SW_DEVICE Bounds of_warp() const {
        return {word_t(~warp_greatest(word_t(~least))), warp_greatest(greatest)};
    }
};

// Every thread calls give(), and after a barrier whole warps may call get().
template <int THREADS> struct BlockBounds {
    static constexpr int WARPS = THREADS / WARP_SIZE;
    word_t least[WARPS], greatest[WARPS];

    SW_DEVICE void give(Bounds own) {
        own = own.of_warp();
        if (lane_index() == 0)
            least[warp_index()] = own.least, greatest[warp_index()] = own.greatest;
    }
    SW_DEVICE Bounds get() const {
        return Bounds{least[lane_index() % WARPS], greatest[lane_index() % WARPS]}.of_warp();
    }
};

// Whether no other item has this one's word, so that its order among equals cannot show.
SW_DEVICE bool is_told_by([[maybe_unused]] word_t word, [[maybe_unused]] const item_t &item) {
#if SW_BARE
    return key_of_word(word).part[0] == item.key.part[0];
#else
    return false;
#endif
}
