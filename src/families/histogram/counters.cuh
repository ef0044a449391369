// The ways in which a block counts in shared memory before it adds to the totals. Each clears its
// counters when it is made; barriers lie between that, add() and flush().
#pragma once
#include "families/histogram/bin_mapper.h"
#include "swath/block/histogram.cuh"

struct Totals {
    uint64_t *totals;
    SW_DEVICE void operator()(int bin, unsigned count) const {
        swath::atomic_add(totals + bin, count);
    }
};

SW_DEVICE unsigned *shared_words() { return reinterpret_cast<unsigned *>(swath::dynamic_shared()); }

template <int COUNT>
SW_DEVICE void find_bins(const ruler_t &ruler, const sample_t (&samples)[COUNT],
                         uint32_t (&bins)[COUNT]) {
    if (ruler.bisects) return bisect_bins(&ruler, samples, COUNT, bins);
    bool has_doubts = false;
#pragma unroll
    for (int k = 0; k < COUNT; k++) {
        bins[k] = guess_place(&ruler, samples[k]);
        has_doubts |= is_doubtful(&ruler, bins[k]);
    }
    if (has_doubts) {
        // All these reads are under way before the first is needed.
        sample_t starts[COUNT];
#pragma unroll
        for (int k = 0; k < COUNT; k++) starts[k] = start_to_check(&ruler, bins[k], samples[k]);
#pragma unroll
        for (int k = 0; k < COUNT; k++)
            bins[k] -= uint32_t(samples[k] < starts[k]) << ruler.fraction;
    }
#pragma unroll
    for (uint32_t &bin : bins) bin >>= ruler.fraction;
}

// A counter for each bin.
template <int BITS> struct BinTally {
    static constexpr bool NEEDS_BARRIERS = BITS < 32;
    swath::BlockHistogram<SW_THREADS, BITS> counters;

    SW_DEVICE explicit BinTally(int bins) : counters(shared_words(), bins) { counters.clear(); }

    template <int COUNT>
    SW_DEVICE void add(const ruler_t &ruler, const sample_t (&samples)[COUNT], Totals totals) {
        uint32_t bins[COUNT];
        find_bins(ruler, samples, bins);
        // The hardware merges a warp's increments of one word, but not other additions.
        uint32_t differences = BITS == 32;
#pragma unroll
        for (const uint32_t bin : bins) differences |= bin ^ bins[0];
        if (differences)
            counters.add_items(bins, swath::WHOLE_TILE, totals);
        else
            counters.add(bins[0], COUNT, totals);
    }

    SW_DEVICE void flush(const ruler_t &, Totals totals) { counters.flush(totals); }
};

// A byte has so few values that those are counted, and find their bins afterwards. Each lane has
// counters of its own, so that no two meet in a bank.
struct ValueTally {
    static constexpr bool NEEDS_BARRIERS = false;
    static constexpr int VALUES = 256, LANES = swath::WARP_SIZE;
    static_assert(VALUES * LANES * 4 <= SW_SHARED_BYTES, "the planner left too little room");
    swath::BlockHistogram<SW_THREADS> counters;

    SW_DEVICE explicit ValueTally(int) : counters(shared_words(), VALUES * LANES) {
        counters.clear();
    }

    template <int COUNT>
    SW_DEVICE void add(const ruler_t &, const sample_t (&samples)[COUNT], Totals) {
#pragma unroll
        for (const sample_t sample : samples)
            counters.add(uint8_t(sample) * LANES + swath::lane_index());
    }

    SW_DEVICE void flush(const ruler_t &ruler, Totals totals) {
        for (int value = int(threadIdx.x); value < VALUES; value += SW_THREADS) {
            unsigned count = 0;
            for (int k = 0; k < LANES; k++)
                count += counters.count(value * LANES + (k + value) % LANES);
            const sample_t samples[] = {sample_t(value)};
            uint32_t bins[1];
            find_bins(ruler, samples, bins);
            if (count) totals(int(bins[0]), count);
        }
    }
};

// For more bins than fit. Each counter belongs to the first bin that asks for it, and the other
// bins go straight to the totals. So a bin that is popular enough to jam there has a counter.
struct CachedTally {
    static constexpr bool NEEDS_BARRIERS = false;
    static constexpr unsigned SLOTS = SW_SHARED_BYTES / 8;
    static constexpr unsigned NOBODY = ~0U;
    swath::BlockHistogram<SW_THREADS> counters;
    unsigned *owners, bin_count;

    SW_DEVICE explicit CachedTally(int bins)
        : counters(shared_words(), SLOTS), owners(shared_words() + SLOTS), bin_count(bins) {
        counters.clear();
        for (unsigned slot = threadIdx.x; slot < SLOTS; slot += SW_THREADS) owners[slot] = NOBODY;
    }

    template <int COUNT>
    SW_DEVICE void add(const ruler_t &ruler, const sample_t (&samples)[COUNT], Totals totals) {
        uint32_t bins[COUNT];
        find_bins(ruler, samples, bins);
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

    SW_DEVICE void flush(const ruler_t &, Totals totals) {
        counters.flush([&](int slot, unsigned count) { totals(int(owners[slot]), count); });
    }
};
