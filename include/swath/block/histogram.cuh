// A block's privatised histogram, counted with shared-memory atomics like CUB's BLOCK_HISTO_ATOMIC.
// Unlike that, the number of bins is chosen at run time, and counters may have 16 bits.
#pragma once
#include "atomics.cuh"
#include "layout.cuh"

namespace swath {

// `bins` counters of COUNTER_BITS bits, in words_for(bins) words of the caller's shared memory. It
// has no barriers of its own. The block calls clear(), synchronises, adds any number of tiles,
// synchronises again, and calls count() or flush().
//
// Counters of 32 bits wrap. Those of 16 bits take half the memory, and spill before they overflow:
// the thread that takes one to 2^15 subtracts that much and calls spill(bin, 32768). For that to
// happen in time, the block may add at most MOST_BETWEEN_BARRIERS in all between two barriers.
template <int THREADS, int COUNTER_BITS = 32> class BlockHistogram {
    static_assert(COUNTER_BITS == 16 || COUNTER_BITS == 32, "swath: counters have 16 or 32 bits");
    static constexpr bool PACKED = COUNTER_BITS == 16;

    struct NoSpill {
        template <class Bin> SW_DEVICE void operator()(Bin, unsigned) const {
            static_assert(sizeof(Bin) == 0, "swath: 16-bit counters need a spill function");
        }
    };

  public:
    static constexpr unsigned MOST_BETWEEN_BARRIERS = PACKED ? 1U << 15 : ~0U;

    static __host__ __device__ constexpr int words_for(int bins) {
        return PACKED ? (bins + 1) / 2 : bins;
    }

    SW_DEVICE BlockHistogram(unsigned *shared, int bins) : words(shared), bins(bins) {}

    // Zeroes the counters. Every thread calls it.
    SW_DEVICE void clear() const {
        for (int at = thread_rank<THREADS>(); at < words_for(bins); at += THREADS) words[at] = 0;
    }

    // Adds `amount` to a bin, unless that is outside [0, bins). Any thread may call it.
    template <class Integer, class Spill = NoSpill>
    SW_DEVICE void add(Integer bin, unsigned amount = 1, [[maybe_unused]] Spill spill = {}) const {
        static_assert(Integer(1) / 2 == 0, "swath: a bin is an integer");
        if (static_cast<Unit<sizeof(Integer) <= 4 ? 4 : 8>>(bin) >= unsigned(bins)) return;
        if constexpr (PACKED) {
            constexpr unsigned HALF = MOST_BETWEEN_BARRIERS;
            unsigned *word = words + unsigned(bin) / 2;
            const unsigned shift = unsigned(bin) % 2 * 16;
            const unsigned old = atomic_add(word, amount << shift) >> shift & 0xffff;
            if (!SW_RARELY(HALF - 1 - old < amount)) return;
            atomic_add(word, 0 - (HALF << shift));
            spill(int(bin), HALF);
        } else {
            atomic_add(words + bin, amount);
        }
    }

    // Adds 1 to the bin that each of the tile's first `valid` items names. To count samples, pass a
    // map() from sample to bin.
    template <Layout LAYOUT = BLOCKED, class ArrayLike, class Spill = NoSpill>
    SW_DEVICE void add_items(ArrayLike &&item_bins, int valid = WHOLE_TILE,
                             Spill spill = {}) const {
        const int count = Places<LAYOUT, THREADS, extent_of<ArrayLike>>::count(valid);
#pragma unroll
        for (int k = 0; k < extent_of<ArrayLike>; k++)
            if (k < count) add(static_cast<ItemOf<ArrayLike>>(item_bins[k]), 1, spill);
    }

    // A bin's count, less what has been spilled.
    SW_DEVICE unsigned count(int bin) const {
        return PACKED ? words[unsigned(bin) / 2] >> unsigned(bin) % 2 * 16 & 0xffff : words[bin];
    }

    // Calls sink(bin, count) once for each count that is not 0. Every thread calls it, and takes a
    // share of the bins.
    template <class Sink> SW_DEVICE void flush(Sink sink) const {
        for (int bin = thread_rank<THREADS>(); bin < bins; bin += THREADS)
            if (count(bin)) sink(bin, count(bin));
    }

  private:
    unsigned *words;
    int bins;
};

// Sets counts[0, bins), in shared memory, to the histogram of one tile. Every thread of the block
// calls it, and can then read any count.
template <Layout LAYOUT, int THREADS, class ArrayLike>
SW_DEVICE void block_histogram(unsigned *counts, int bins, ArrayLike &&item_bins,
                               int valid = WHOLE_TILE) {
    const BlockHistogram<THREADS> histogram(counts, bins);
    histogram.clear();
    sync_group<THREADS>();
    histogram.template add_items<LAYOUT>(item_bins, valid);
    sync_group<THREADS>();
}

} // namespace swath
