// Runs within a thread's items, given by a mask with a bit for each item that starts one.
#pragma once
#include "device/tile.cuh"
#include "swath/block/partial.cuh"
#include "swath/block/votes.cuh"

using swath::count_bits;
using swath::highest_bit;

using Mask = swath::Unit<SW_THREAD_ITEMS <= 32 ? 4 : 8>;

#ifdef SW_TOTALS_STAGE
// A stage of accumulators, which serves as an input or an output.
struct Totals {
    static constexpr int SIZE = sizeof(acc_t), STAGE = SW_TOTALS_STAGE;
    static constexpr Order ORDER = Order::FORWARD;
    static constexpr bool WHOLE = true;
    using Arrays = ArrayList<Totals>;

    template <class Strip> SW_FUNCTION acc_t at(const int64_t *, int64_t, Strip &run, int j) {
        acc_t value;
        memcpy(&value, item_bytes<Totals>(run, j), SIZE);
        return value;
    }
    template <class Strip>
    SW_FUNCTION void put(const int64_t *, Strip &run, int j, const acc_t &value) {
        memcpy(item_bytes<Totals>(run, j), &value, SIZE);
    }
    SW_FUNCTION acc_t &of(int index) {
        return *reinterpret_cast<acc_t *>(Stage<Totals>::item(index));
    }
};

// Folds the thread's items, from start(j, item) at each head j, and returns the last run's fold.
// With KEEPS_TOTALS, a head's place among the Totals gets the fold of the thread's items before it.
// Those follow `*prefix`, if that is given.
template <class Input, bool KEEPS_TOTALS, class Start>
SW_DEVICE acc_t fold_own_runs(const int64_t *params, const Tile &tile, Mask heads, Start start,
                              const acc_t *prefix = nullptr) {
    swath::Slot<acc_t> running;
    if (prefix) running.value = *prefix;
    int j = 0;
    const auto step = [&](const acc_t &item, bool starts_run) {
        const swath::Slot<acc_t> before = running;
        if (heads & 1)
            running.value = start(j, item);
        else if (starts_run && j == 0 && !prefix)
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

// The run that ends at a thread's first head may have begun before the thread's items.
SW_DEVICE void complete_first_total(const int64_t *params, const Tile &tile, Mask heads,
                                    const acc_t &before) {
    const int head = highest_bit(Mask(heads & -heads));
    acc_t &total = Totals::of(int(threadIdx.x) * tile.thread_items + head);
    total = head ? combine(params, before, total) : before;
}
#endif
