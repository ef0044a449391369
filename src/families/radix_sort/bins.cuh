// A bin for each item of a piece. Counting the items into them leaves each near its place.
#pragma once
#include "families/radix_sort/heads.cuh"

namespace finish {

// A spot is a bin with a fraction.
constexpr int FRACTION_BITS = 17;
static_assert(PLACES + WARP_SIZE < 1 << (31 - FRACTION_BITS), "every spot must fit");

// The items in a bin for which finer bins are tried, and beyond which swaps are too slow.
constexpr unsigned CROWDED = 16, HOPELESS = 64;

// Each thread sums an odd number of vectors of bins, to stay out of its neighbours' banks.
constexpr int BIN_VECTORS = (PIECE_ITEMS / 4 / THREADS + 1) | 1;

// Calls body(k, i) for this thread's place i in each row k.
template <class Body> SW_DEVICE void each_row(Body body) {
    const int thread = own_thread();
#pragma unroll
    for (int k = 0; k < ROWS; k++) body(k, k * THREADS + thread);
}

struct Bins {
    union {
        unsigned at[PLACES + WARP_SIZE + 1];
        swath::Vector vectors[(PIECE_ITEMS / 4 / BIN_VECTORS + 1) * BIN_VECTORS];
    };
    SumsBefore<THREADS> sums;
    unsigned fullest[WARPS];

    SW_DEVICE void clear() {
        const int thread = own_thread();
#pragma unroll
        for (int k = 0; k < BIN_VECTORS; k++)
            if (k * THREADS + thread < swath::extent_of<decltype(vectors)>)
                vectors[k * THREADS + thread] = {};
    }

    // Turns the counts of the bins through `count` into their starts, between two barriers. Returns
    // the highest count.
    SW_DEVICE unsigned sum(int count) {
        const int first = own_thread() * BIN_VECTORS;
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

    // Counts the spots into the bins, which are clear, and returns the most in one. If that is too
    // many, each bin is first divided into as many as it has items. Places past the end get bins of
    // their own, to no effect.
    SW_DEVICE unsigned count_spots(unsigned (&spots)[ROWS], int count, bool are_finest) {
#pragma unroll 1
        for (;; are_finest = true) {
            const unsigned unused = (PLACES + lane_index()) << FRACTION_BITS;
            each_row([&](int k, int i) {
                spots[k] = i < count ? spots[k] : unused;
                swath::atomic_add(&at[spots[k] >> FRACTION_BITS], 1);
            });
            const unsigned most = sum(count);
            if (are_finest || most <= CROWDED) return most;
            for (unsigned &spot : spots) {
                const unsigned *bin = &at[spot >> FRACTION_BITS];
                spot = (bin[0] << FRACTION_BITS) + spot % (1 << FRACTION_BITS) * (bin[1] - bin[0]);
            }
            __syncthreads();
            clear();
            __syncthreads();
        }
    }

    // Turns each spot into a place of its own in its bin.
    SW_DEVICE void place(unsigned (&spots)[ROWS]) {
#pragma unroll
        for (unsigned &spot : spots) spot = swath::atomic_add(&at[spot >> FRACTION_BITS], 1);
    }
};

} // namespace finish
