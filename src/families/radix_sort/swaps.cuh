// Sorts entries that are already near their places, by odd-even swaps in registers.
//
// Each lane holds a run of entries. A pass moves an entry by one place at most, so a warp that also
// holds a run of each neighbour gets its own right without talking to them, for as many passes as a
// run is long.
#pragma once
#include "families/radix_sort/heads.cuh"

namespace finish {

constexpr int RUN = SW_STRIP;
static_assert(PIECE_ITEMS == WARPS * (WARP_SIZE - 2) * RUN, "two lanes hold the neighbours' runs");
static_assert(RUN % 4 == 2, "an odd number of pairs puts neighbouring lanes in other banks");

template <class Entry> struct NearlySorted {
    struct alignas(2 * sizeof(Entry)) Pair {
        Entry first, second;
    };
    union {
        Entry at[PLACES];
        Pair pairs[PIECE_ITEMS / 2];
    };
};

SW_DEVICE void order_pair(uint32_t &a, uint32_t &b, bool may_swap) {
    const uint32_t low = smaller(a, b), high = larger(a, b);
    if (may_swap) a = low, b = high;
}

// The least and the greatest of wide entries would each take a comparison.
SW_DEVICE void order_pair(uint64_t &a, uint64_t &b, bool may_swap) {
    const bool swaps = swath::opaque(may_swap && b < a);
    const uint64_t low = swath::detail::choose(swaps, b, a);
    b = swath::detail::choose(swaps, a, b), a = low;
}

// Bit k of `walls` keeps run[k] from swapping with the entry before it. Returns whether the warp's
// entries are in order.
template <class Entry> SW_DEVICE bool swap_within_warp(Entry (&run)[RUN], unsigned walls) {
    const bool joins_next = lane_index() + 1 < WARP_SIZE && !(walls >> RUN & 1);
    const bool joins_previous = lane_index() > 0 && !(walls & 1);
    bool is_unsorted = true;
#pragma unroll 1
    for (int passes = 2; passes < RUN && is_unsorted; passes += 2) {
#pragma unroll
        for (int k = 1; k < RUN; k += 2) order_pair(run[k - 1], run[k], !(walls >> k & 1));
        Entry next = swath::shuffle_down(run[0], 1), previous = swath::shuffle_up(run[RUN - 1], 1);
        order_pair(run[RUN - 1], next, joins_next);
        order_pair(previous, run[0], joins_previous);
#pragma unroll
        for (int k = 2; k < RUN; k += 2) order_pair(run[k - 1], run[k], !(walls >> k & 1));
        is_unsorted = false;
#pragma unroll
        for (int k = 1; k < RUN; k += 2) is_unsorted |= run[k] < run[k - 1] && !(walls >> k & 1);
        is_unsorted = __any_sync(swath::ALL_LANES, is_unsorted);
    }
    return !is_unsorted;
}

// Every thread calls it, once all can see the entries, and it ends with a barrier. Returns whether
// they are in order after at most `rounds`. No entry leaves its segment.
template <class Entry>
SW_DEVICE bool sort_by_swaps(NearlySorted<Entry> &entries, int count, const Heads &heads,
                             int rounds) {
    const int first = (own_thread() - 2 * warp_index() - 1) * RUN;
    const bool has_entries = 0 <= first && first < count;
    const bool owns = has_entries && lane_index() > 0 && lane_index() + 1 < WARP_SIZE;
    const unsigned walls = !SW_HEADS ? 0 : has_entries ? heads.from(first) : ~0U;
    bool is_sorted = false;
#pragma unroll 1
    while (!is_sorted && rounds-- > 0) {
        Entry run[RUN];
#pragma unroll
        for (int k = 0; k < RUN; k += 2) {
            const auto pair = entries.pairs[(has_entries ? first / 2 : 0) + k / 2];
            run[k] = pair.first, run[k + 1] = pair.second;
        }
        if (!SW_HEADS && (first < 0 || first + RUN > count)) {
#pragma unroll
            for (int k = 0; k < RUN; k++)
                run[k] = first < 0 ? 0 : first + k < count ? run[k] : ~Entry(0);
        }
        const bool is_idle = warp_index() * (WARP_SIZE - 2) * RUN >= count;
        is_sorted = __syncthreads_or(!is_idle && !swap_within_warp(run, walls)) == 0;
#pragma unroll
        for (int k = 0; k < RUN; k += 2)
            if (owns) entries.pairs[first / 2 + k / 2] = {run[k], run[k + 1]};
        __syncthreads();
    }
    return is_sorted;
}

} // namespace finish
