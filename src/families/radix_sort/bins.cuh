// The first half of the block sort: an interpolation sort, with as many bins as items. An item's
// rank is estimated from where its word lies between the bucket's bounds, and a counting sort by
// that estimate leaves each item near its true rank.
#pragma once
#include "families/radix_sort/heads.cuh"

namespace block_sort {

// An estimate is a fixed-point number, whose whole part is a bin.
constexpr int FRACTION_BITS = 17;
static_assert(SLOTS + WARP_SIZE < 1 << (31 - FRACTION_BITS), "every estimate must fit");

// Above so many items in one bin, finer bins are tried; and above the second, swaps are too slow.
constexpr unsigned REFINE_ABOVE = 16, GIVE_UP_ABOVE = 64;

// Each thread sums an odd number of vectors of bins, to stay out of its neighbours' banks.
constexpr int BIN_VECTORS = (SMALL_BUCKET_ITEMS / 4 / THREADS + 1) | 1;

// Calls body(k, i) for this thread's item k, which is the block's item i, in striped order.
template <class Body> SW_DEVICE void for_each_own(Body body) {
    const int thread = thread_index();
#pragma unroll
    for (int k = 0; k < ITEMS; k++) body(k, k * THREADS + thread);
}

// A counter for each bin, and one more for each lane's slots past the end of the bucket.
struct Bins {
    union {
        unsigned at[SLOTS + WARP_SIZE + 1];
        swath::Vector vectors[(SMALL_BUCKET_ITEMS / 4 / BIN_VECTORS + 1) * BIN_VECTORS];
    };
    ExclusiveSum<THREADS> sums;
    unsigned fullest[WARPS];

    SW_DEVICE void clear() {
        const int thread = thread_index();
#pragma unroll
        for (int k = 0; k < BIN_VECTORS; k++)
            if (k * THREADS + thread < swath::extent_of<decltype(vectors)>)
                vectors[k * THREADS + thread] = {};
    }

    // Turns the counts of bins 0 through `count` into their exclusive prefix sums, and returns the
    // highest count. It begins and ends with a barrier.
    SW_DEVICE unsigned sum(int count) {
        const int first = thread_index() * BIN_VECTORS;
        unsigned total = 0, most = 0;
        __syncthreads();
        if (4 * first <= count) {
#pragma unroll
            for (int k = 0; k < BIN_VECTORS; k++) {
                const swath::Vector counts = vectors[first + k];
                for (const unsigned each : counts.word) total += each, most = larger(most, each);
            }
        }
        most = warp_greatest(most);
        if (lane_index() == 0) fullest[warp_index()] = most;
        const unsigned given = sums.give(total);
        __syncthreads();
        unsigned start = sums.get(given);
        most = warp_greatest(fullest[lane_index() % WARPS]);
        if (4 * first <= count) {
#pragma unroll
            for (int k = 0; k < BIN_VECTORS; k++) {
                swath::Vector counts = vectors[first + k];
                for (unsigned &each : counts.word) start += each, each = start - each;
                vectors[first + k] = counts;
            }
        }
        __syncthreads();
        return most;
    }

    // Counts the estimates into the bins, which must be clear, and returns the most in one bin. If
    // that is too many, it refines the estimates once and counts again: each bin is divided into as
    // many bins as it has items, which equalises the histogram.
    SW_DEVICE unsigned count_estimates(unsigned (&estimates)[ITEMS], int count, bool are_finest) {
#pragma unroll 1
        for (;; are_finest = true) {
            const unsigned unused = (SLOTS + lane_index()) << FRACTION_BITS;
            for_each_own([&](int k, int i) {
                estimates[k] = i < count ? estimates[k] : unused;
                swath::atomic_add(&at[estimates[k] >> FRACTION_BITS], 1);
            });
            const unsigned most = sum(count);
            if (are_finest || most <= REFINE_ABOVE) return most;
            for (unsigned &estimate : estimates) {
                const unsigned *bin = &at[estimate >> FRACTION_BITS];
                estimate =
                    (bin[0] << FRACTION_BITS) + estimate % (1 << FRACTION_BITS) * (bin[1] - bin[0]);
            }
            __syncthreads();
            clear();
            __syncthreads();
        }
    }

    // Replaces each estimate by a slot of its own within its bin, in no fixed order.
    SW_DEVICE void place(unsigned (&estimates)[ITEMS]) {
#pragma unroll
        for (unsigned &estimate : estimates)
            estimate = swath::atomic_add(&at[estimate >> FRACTION_BITS], 1);
    }
};

} // namespace block_sort
