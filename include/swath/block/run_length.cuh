// Run-length decoding, like CUB's BlockRunLengthDecode: a scan of the lengths gives each run's
// start, and a thread binary-searches those for its first item. The output is read a window at a
// time, and lengths may be zero.
#pragma once
#include "folds.cuh"

namespace swath {

// Shared storage for RUNS runs a thread. Offset must hold the sum of all lengths. It may be reused
// after the block barrier that follows the last decode().
template <class T, int THREADS, int RUNS, class Offset = int> struct RunLengthStorage {
    Items<T, THREADS * RUNS> values;
    Offset starts[THREADS * RUNS + 1];
    WarpTotals<Offset, THREADS> totals;
};

template <class T, int THREADS, int RUNS, class Offset> class BlockRunLengthDecode {
  public:
    // Loads the first `valid` runs, whose values and lengths are blocked. A length may be 0, but
    // not negative. Every thread constructs it, which is a block barrier.
    template <class ArrayLikeValues, class ArrayLikeLengths>
    SW_DEVICE BlockRunLengthDecode(RunLengthStorage<T, THREADS, RUNS, Offset> &shared,
                                   ArrayLikeValues &&values, ArrayLikeLengths &&lengths,
                                   int valid = WHOLE_TILE)
        : shared(shared), runs(valid < 0                ? 0
                               : valid < THREADS * RUNS ? valid
                                                        : THREADS * RUNS) {
        constexpr int COUNT = extent_of<Items<T, RUNS>, ArrayLikeValues, ArrayLikeLengths>;
        const int count = Places<BLOCKED, THREADS, COUNT>::count(valid);
        Items<T, COUNT> own;
        Items<Offset, COUNT> starts;
        detail::read_items(values, own, count);
        detail::read_items(lengths, starts, count);
        total = block_exclusive_scan(shared.totals, starts, starts, Plus(), 0, valid);
        block_store<BLOCKED, THREADS>(own, shared.values, valid);
        block_store<BLOCKED, THREADS>(starts, shared.starts, valid);
        if (threadIdx.x == 0) shared.starts[runs] = total;
        __syncthreads();
    }

    // The sum of the lengths.
    SW_DEVICE Offset size() const { return total; }

    // Writes the thread's blocked items of the output window that starts at `first`, and each one's
    // index within its run. Items past size() are not written. Any thread may call it, any number
    // of times.
    template <class ArrayLikeOut, class ArrayLikePlaces>
    SW_DEVICE void decode(Offset first, ArrayLikeOut &&out,
                          ArrayLikePlaces &&places_in_runs) const {
        constexpr int ITEMS = extent_of<ArrayLikeOut, ArrayLikePlaces>;
        const Offset own = Places<BLOCKED, THREADS, ITEMS>::of(0);
        if (first >= total || own >= total - first) return;
        Offset at = first + own;
        int run = run_at(at, 0);
#pragma unroll
        for (int k = 0; k < ITEMS; k++, at++) {
            if (at >= total) break;
            if (k > 0 && at >= shared.starts[run + 1]) {
                run++;
                if (SW_RARELY(at >= shared.starts[run + 1])) run = run_at(at, run);
            }
            out[k] = shared.values[run];
            places_in_runs[k] = at - shared.starts[run];
        }
    }

    template <class ArrayLike> SW_DEVICE void decode(Offset first, ArrayLike &&out) const {
        decode(first, out, Items<Offset, extent_of<ArrayLike>>());
    }

  private:
    const RunLengthStorage<T, THREADS, RUNS, Offset> &shared;
    int runs;
    Offset total;

    // The last run, from `low` on, that starts at or before `at`.
    SW_DEVICE int run_at(Offset at, int low) const {
#pragma unroll 1
        for (int high = runs; high - low > 1;) {
            const int probe = (low + high) / 2;
            if (shared.starts[probe] <= at)
                low = probe;
            else
                high = probe;
        }
        return low;
    }
};

} // namespace swath
