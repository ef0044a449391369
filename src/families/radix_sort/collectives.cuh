// Sums and bounds over a warp or a block. Unlike the block library's, those over a block have no
// barrier of their own: they come in two halves, around one that the caller needs anyway.
#pragma once
#include "device/sort/blocks.cuh"
#include "families/radix_sort/words.h"
#include "swath/block/reduce.cuh"
#include "swath/block/scan.cuh"

SW_DEVICE unsigned warp_sum(unsigned own) { return swath::warp_reduce_all(own, swath::Plus()); }

SW_DEVICE uint32_t warp_greatest(uint32_t own) {
    return swath::warp_reduce_all(own, swath::Maximum());
}

SW_DEVICE uint64_t warp_greatest(uint64_t own) {
    const uint32_t high = warp_greatest(uint32_t(own >> 32));
    return uint64_t(high) << 32 | warp_greatest(own >> 32 == high ? uint32_t(own) : 0U);
}

// An exclusive sum over the block. Whole warps call give() with their numbers, and after a barrier
// pass its result to get().
template <int THREADS> struct ExclusiveSum {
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

// The least and the greatest of some words.
struct Bounds {
    word_t least = ~word_t(0), greatest = 0;

    SW_DEVICE void take(word_t word) {
        least = smaller(least, word), greatest = larger(greatest, word);
    }
    SW_DEVICE Bounds of_warp() const {
        return {word_t(~warp_greatest(word_t(~least))), warp_greatest(greatest)};
    }
};

// The bounds of a block's words. Every thread calls give(), and after a barrier whole warps may
// call get().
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
