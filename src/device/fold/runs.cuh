// The serial part of a segmented fold in a tile: each thread folds the runs within its own items,
// given a mask of their heads.
#pragma once
#include "device/fold/params.h"
#include "device/thread_mask.cuh"
#include "swath/block/partial.cuh"

#if SW_HAS_FOLD
// A stage at OFFSET in shared memory, with an accumulator for each item of the tile. It has the
// form of both an input and an output of device/tile.cuh.
template <int OFFSET> struct TotalsStage {
    static constexpr int SIZE = sizeof(acc_t), STAGE = OFFSET;
    static constexpr Order ORDER = Order::FORWARD;
    static constexpr bool WHOLE = true, IS_STILL = false;
    using Arrays = ArrayList<TotalsStage>;

    template <class Strip> SW_FUNCTION acc_t at(const int64_t *, int64_t, Strip &strip, int j) {
        acc_t value;
        memcpy(&value, item_bytes<TotalsStage>(strip, j), SIZE);
        return value;
    }
    template <class Strip>
    SW_FUNCTION void put(const int64_t *, Strip &strip, int j, const acc_t &value) {
        memcpy(item_bytes<TotalsStage>(strip, j), &value, SIZE);
    }
    SW_FUNCTION acc_t &of(int index) {
        return *reinterpret_cast<acc_t *>(Stage<TotalsStage>::item(index));
    }
};

// Folds the thread's items in order, and returns the fold of the last run. At each head j the fold
// starts again from start(j, item). Items before the first head continue `*prefix`, if it is given.
// With KEEPS_TOTALS, Totals gets at each head the fold of the run that ends there.
template <class Input, class Totals, bool KEEPS_TOTALS, class Start>
SW_DEVICE acc_t fold_own_runs(const int64_t *params, const Tile &tile, Mask heads, Start start,
                              const acc_t *prefix = nullptr) {
    swath::Slot<acc_t> running;
    if (prefix) running.value = *prefix;
    int j = 0;
    const auto step = [&](const acc_t &item, bool starts_strip) {
        const swath::Slot<acc_t> before = running;
        if (heads & 1)
            running.value = start(j, item);
        else if (starts_strip && j == 0 && !prefix)
            running.value = item;
        else
            running.value = combine(params, running.value, item);
        heads >>= 1;
        j++;
        return before.value;
    };
    if constexpr (KEEPS_TOTALS)
        map_strips<Input, Totals>(params, tile, step);
    else
        visit_strips<Input>(params, tile, step);
    return running.value;
}

// Puts the thread's prefix, `before`, in front of the total at its first head, since that run may
// have begun in an earlier thread. `heads` is not empty.
template <class Totals>
SW_DEVICE void complete_first_total(const int64_t *params, const Tile &tile, Mask heads,
                                    const acc_t &before) {
    const int head = highest_bit(Mask(heads & -heads));
    acc_t &total = Totals::of(int(threadIdx.x) * tile.thread_items + head);
    total = head ? combine(params, before, total) : before;
}
#endif
