// Privatised counters: three ways in which a block counts in shared memory before it adds to the
// totals in global memory. Each is constructed, which clears it; then add() counts samples, and
// flush() adds the counts to the totals. The caller puts a barrier between those phases, and also
// after each tile if NEEDS_BARRIERS.
#pragma once
#include "families/histogram/bin_mapper.h"
#include "swath/block/histogram.cuh"

// Adds a count to a bin's total.
struct Totals {
    uint64_t *totals;
    SW_DEVICE void operator()(int bin, unsigned count) const {
        swath::atomic_add(totals + bin, count);
    }
};

SW_DEVICE unsigned *shared_words() { return reinterpret_cast<unsigned *>(swath::dynamic_shared()); }

// Maps a batch of samples to their bins, with one branch for all those that are near an edge.
template <int COUNT>
SW_DEVICE void find_bins(const bin_mapper_t &mapper, const sample_t (&samples)[COUNT],
                         uint32_t (&bins)[COUNT]) {
    if (mapper.bisects) return bisect_bins(&mapper, samples, COUNT, bins);
    bool any_near_edge = false;
#pragma unroll
    for (int k = 0; k < COUNT; k++) {
        bins[k] = guess_position(&mapper, samples[k]);
        any_near_edge |= is_near_edge(&mapper, bins[k]);
    }
    if (any_near_edge) {
        // A loop of its own puts all these loads in flight before the first is needed.
        sample_t starts[COUNT];
#pragma unroll
        for (int k = 0; k < COUNT; k++) starts[k] = start_to_check(&mapper, bins[k], samples[k]);
#pragma unroll
        for (int k = 0; k < COUNT; k++)
            bins[k] -= uint32_t(samples[k] < starts[k]) << mapper.fraction_bits;
    }
#pragma unroll
    for (uint32_t &bin : bins) bin >>= mapper.fraction_bits;
}

// A counter of 32 or 16 bits for each bin. One of 16 bits spills to the totals before it wraps.
template <int BITS> struct BinCounters {
    static constexpr bool NEEDS_BARRIERS = BITS < 32;
    swath::BlockHistogram<SW_THREADS, BITS> counters;

    SW_DEVICE explicit BinCounters(int bins) : counters(shared_words(), bins) { counters.clear(); }

    template <int COUNT>
    SW_DEVICE void add(const bin_mapper_t &mapper, const sample_t (&samples)[COUNT],
                       Totals totals) {
        uint32_t bins[COUNT];
        find_bins(mapper, samples, bins);
        // The hardware merges a warp's increments of one word, but not the shifted additions that
        // 16-bit counters make. So there a batch that is all in one bin makes a single addition.
        uint32_t differences = BITS == 32;
#pragma unroll
        for (const uint32_t bin : bins) differences |= bin ^ bins[0];
        if (differences)
            counters.add_items(bins, swath::WHOLE_TILE, totals);
        else
            counters.add(bins[0], COUNT, totals);
    }

    SW_DEVICE void flush(const bin_mapper_t &, Totals totals) { counters.flush(totals); }
};

// For 1-byte samples: counts each of the 256 values, and maps those to bins only in flush(). Each
// lane has its own copy of the counters, in its own bank, so a warp has no bank conflicts.
struct ByteCounters {
    static constexpr bool NEEDS_BARRIERS = false;
    static constexpr int VALUES = 256, LANES = swath::WARP_SIZE;
    static_assert(VALUES * LANES * 4 <= SW_SHARED_BYTES,
                  "the planner left too little shared memory");
    swath::BlockHistogram<SW_THREADS> counters;

    SW_DEVICE explicit ByteCounters(int) : counters(shared_words(), VALUES * LANES) {
        counters.clear();
    }

    template <int COUNT>
    SW_DEVICE void add(const bin_mapper_t &, const sample_t (&samples)[COUNT], Totals) {
#pragma unroll
        for (const sample_t sample : samples)
            counters.add(uint8_t(sample) * LANES + swath::lane_index());
    }

    SW_DEVICE void flush(const bin_mapper_t &mapper, Totals totals) {
        for (int value = int(threadIdx.x); value < VALUES; value += SW_THREADS) {
            unsigned count = 0;
            for (int k = 0; k < LANES; k++)
                count += counters.count(value * LANES + (k + value) % LANES);
            const sample_t samples[] = {sample_t(value)};
            uint32_t bins[1];
            find_bins(mapper, samples, bins);
            if (count) totals(int(bins[0]), count);
        }
    }
};

// For more bins than fit in shared memory: a direct-mapped cache of counters, with no eviction. A
// slot belongs to the first bin that hashes to it, and other bins add straight to the totals. A bin
// that is common enough for its global atomics to contend is likely to have come first.
struct CachedCounters {
    static constexpr bool NEEDS_BARRIERS = false;
    static constexpr unsigned SLOTS = SW_SHARED_BYTES / 8;
    static constexpr unsigned NOBODY = ~0U;
    swath::BlockHistogram<SW_THREADS> counters;
    unsigned *owners, bin_count;

    SW_DEVICE explicit CachedCounters(int bins)
        : counters(shared_words(), SLOTS), owners(shared_words() + SLOTS), bin_count(bins) {
        counters.clear();
        for (unsigned slot = threadIdx.x; slot < SLOTS; slot += SW_THREADS) owners[slot] = NOBODY;
    }

    template <int COUNT>
    SW_DEVICE void add(const bin_mapper_t &mapper, const sample_t (&samples)[COUNT],
                       Totals totals) {
        uint32_t bins[COUNT];
        find_bins(mapper, samples, bins);
#pragma unroll
        for (const uint32_t bin : bins) {
            if (bin == bin_count) continue;
            const unsigned slot = bin * 0x9e3779b1U / (~0U / SLOTS + 1);
            unsigned owner = *static_cast<volatile unsigned *>(owners + slot);
            if (SW_RARELY(owner == NOBODY))
                owner = swath::atomic_compare_swap(owners + slot, NOBODY, bin);
            if (owner == bin || owner == NOBODY)
                counters.add(slot);
            else
                totals(int(bin), 1);
        }
    }

    SW_DEVICE void flush(const bin_mapper_t &, Totals totals) {
        counters.flush([&](int slot, unsigned count) { totals(int(owners[slot]), count); });
    }
};

// The counters of this program.
template <int KIND> struct CountersOf { using type = BinCounters<SW_COUNTER_BITS>; };
template <> struct CountersOf<SW_BYTE_COUNTERS> { using type = ByteCounters; };
template <> struct CountersOf<SW_CACHED_COUNTERS> { using type = CachedCounters; };
using Counters = CountersOf<SW_COUNTERS>::type;
