// The second half of the block sort: an odd-even transposition sort in registers, of entries that
// are already near their ranks.
//
// Each lane holds a strip of consecutive entries. A pass moves an entry by one slot at most. So a
// warp whose first and last lane hold a halo, the adjoining strip of each neighbouring warp, gets
// its own entries right without talking to those warps, for as many passes as a strip is long.
#pragma once
#include "families/radix_sort/heads.cuh"

namespace block_sort {

constexpr int STRIP = SW_STRIP;
static_assert(SMALL_BUCKET_ITEMS == WARPS * (WARP_SIZE - 2) * STRIP, "two lanes hold the halo");
static_assert(STRIP % 4 == 2, "an odd number of pairs puts neighbouring lanes in other banks");

template <class Entry> struct NearlySorted {
    struct alignas(2 * sizeof(Entry)) Pair {
        Entry first, second;
    };
    union {
        Entry at[SLOTS];
        Pair pairs[SMALL_BUCKET_ITEMS / 2];
    };
};

SW_DEVICE void order_pair(uint32_t &a, uint32_t &b, bool may_swap) {
    const uint32_t low = smaller(a, b), high = larger(a, b);
    if (may_swap) a = low, b = high;
}

// The minimum and the maximum of 64-bit entries would each take a comparison, so this selects on
// one.
SW_DEVICE void order_pair(uint64_t &a, uint64_t &b, bool may_swap) {
    const bool swaps = swath::opaque(may_swap && b < a);
    const uint64_t low = swath::detail::choose(swaps, b, a);
    b = swath::detail::choose(swaps, a, b), a = low;
}

// Makes as many passes as the halo allows, or fewer if they suffice, and returns whether the warp's
// entries are in order. Bit k of `heads` keeps strip[k] from swapping with the entry before it.
template <class Entry> SW_DEVICE bool swap_within_warp(Entry (&strip)[STRIP], unsigned heads) {
    const bool joins_next = lane_index() + 1 < WARP_SIZE && !(heads >> STRIP & 1);
    const bool joins_previous = lane_index() > 0 && !(heads & 1);
    bool is_unsorted = true;
#pragma unroll 1
    for (int passes = 2; passes < STRIP && is_unsorted; passes += 2) {
#pragma unroll
        for (int k = 1; k < STRIP; k += 2) order_pair(strip[k - 1], strip[k], !(heads >> k & 1));
        Entry next = swath::shuffle_down(strip[0], 1),
              previous = swath::shuffle_up(strip[STRIP - 1], 1);
        order_pair(strip[STRIP - 1], next, joins_next);
        order_pair(previous, strip[0], joins_previous);
#pragma unroll
        for (int k = 2; k < STRIP; k += 2) order_pair(strip[k - 1], strip[k], !(heads >> k & 1));
        is_unsorted = false;
#pragma unroll
        for (int k = 1; k < STRIP; k += 2)
            is_unsorted |= strip[k] < strip[k - 1] && !(heads >> k & 1);
        is_unsorted = __any_sync(swath::ALL_LANES, is_unsorted);
    }
    return !is_unsorted;
}

// Sorts the entries within their segments, and returns false if that takes more than `rounds`
// exchanges of halos. Every thread calls it, once all can see the entries, and it ends with a
// barrier.
template <class Entry>
SW_DEVICE bool sort_by_swaps(NearlySorted<Entry> &entries, int count, const Heads &heads,
                             int rounds) {
    const int first = (thread_index() - 2 * warp_index() - 1) * STRIP;
    const bool has_entries = 0 <= first && first < count;
    const bool owns = has_entries && lane_index() > 0 && lane_index() + 1 < WARP_SIZE;
    const unsigned own_heads = !SW_HEADS ? 0 : has_entries ? heads.from(first) : ~0U;
    bool is_sorted = false;
#pragma unroll 1
    while (!is_sorted && rounds-- > 0) {
        Entry strip[STRIP];
#pragma unroll
        for (int k = 0; k < STRIP; k += 2) {
            const auto pair = entries.pairs[(has_entries ? first / 2 : 0) + k / 2];
            strip[k] = pair.first, strip[k + 1] = pair.second;
        }
        if (!SW_HEADS && (first < 0 || first + STRIP > count)) {
#pragma unroll
            for (int k = 0; k < STRIP; k++)
                strip[k] = first < 0 ? 0 : first + k < count ? strip[k] : ~Entry(0);
        }
        const bool is_idle = warp_index() * (WARP_SIZE - 2) * STRIP >= count;
        is_sorted = __syncthreads_or(!is_idle && !swap_within_warp(strip, own_heads)) == 0;
#pragma unroll
        for (int k = 0; k < STRIP; k += 2)
            if (owns) entries.pairs[first / 2 + k / 2] = {strip[k], strip[k + 1]};
        __syncthreads();
    }
    return is_sorted;
}

} // namespace block_sort
