// Radix ranking: the place of each item after a stable sort of the tile by one digit. It is the
// match-based algorithm of CUB's BlockRadixRankMatch. Lanes with equal digits find each other by
// ballots and update their warp's counter, and a scan then turns the counts into offsets. Here
// counters have 16 bits, and are scanned two to a word.
#pragma once
#include "layout.cuh"
#include "reduce.cuh"
#include "votes.cuh"

namespace swath {

// Shared storage for block_radix_rank(), after which any thread may call start() and count(). It
// may be reused after the next block barrier.
template <int BITS, int THREADS> struct RadixRankStorage {
    static_assert(BITS >= 1 && BITS <= 12, "swath: a radix digit has 1 to 12 bits");
    static constexpr int DIGITS = 1 << BITS, WARPS = THREADS / WARP_SIZE;

    // Each warp's count of each digit, which the scan replaces by the rank of that warp's first
    // item with the digit.
    union alignas(16) Counters {
        unsigned short of_digit[DIGITS];
        unsigned pairs[DIGITS / 2];
        Vector vectors[(DIGITS + 7) / 8];
    } of_warp[WARPS];
    WarpTotals<unsigned, THREADS> totals;
    int valid;

    // The rank of the tile's first item with `digit`.
    SW_DEVICE int start(int digit) const { return of_warp[0].of_digit[digit]; }
    // How many of the tile's items have `digit`.
    SW_DEVICE int count(int digit) const {
        return (digit + 1 < DIGITS ? start(digit + 1) : valid) - start(digit);
    }
};

namespace detail {

// An exclusive scan of the counters, ordered by digit and then by warp.
template <int BITS, int THREADS>
SW_DEVICE void scan_counters(RadixRankStorage<BITS, THREADS> &shared) {
    constexpr int PAIRS = (1 << BITS) / 2, WARPS = THREADS / WARP_SIZE;
    constexpr int SHARE = (PAIRS + THREADS - 1) / THREADS;
    const int first = thread_rank<THREADS>() * SHARE;
    unsigned sums[SHARE] = {}, total = 0;
#pragma unroll
    for (int k = 0; k < SHARE; k++) {
        if (first + k >= PAIRS) break;
#pragma unroll
        for (int warp = 0; warp < WARPS; warp++) sums[k] += shared.of_warp[warp].pairs[first + k];
        total += (sums[k] & 0xffff) + (sums[k] >> 16);
    }
    const unsigned through = warp_scan(total, Plus());
    if (lane_index() == WARP_SIZE - 1)
        shared.totals.of_warp[thread_rank<THREADS>() / WARP_SIZE].value = through;
    sync_group<THREADS>();
    if (first >= PAIRS) return;
    unsigned start = through - total;
    if (thread_rank<THREADS>() >= WARP_SIZE)
        start += shared.totals.fold(warp_index() * WARP_SIZE, Plus());
#pragma unroll
    for (int k = 0; k < SHARE; k++) {
        if (first + k >= PAIRS) break;
        unsigned starts = start * 0x10001 + (sums[k] << 16);
#pragma unroll
        for (int warp = 0; warp < WARPS; warp++) {
            const unsigned counts = shared.of_warp[warp].pairs[first + k];
            shared.of_warp[warp].pairs[first + k] = starts;
            starts += counts;
        }
        start = starts >> 16;
    }
}

} // namespace detail

// Ranks a warp-striped tile as block_radix_rank() does, but calls emit(k, rank, digit) for each
// item, and so needs no array of ranks. The items of a warp whose lanes all pass false for
// `takes_part` are left out.
template <int BITS, int THREADS, class ArrayLike, class DigitOf, class Emit>
SW_DEVICE void block_radix_rank_each(RadixRankStorage<BITS, THREADS> &shared, ArrayLike &&items,
                                     DigitOf digit_of, Emit emit, int valid = WHOLE_TILE,
                                     bool takes_part = true) {
    constexpr int ITEMS = extent_of<ArrayLike>, LAST_DIGIT = (1 << BITS) - 1;
    using Own = Places<WARP_STRIPED, THREADS, ITEMS>;
    static_assert(Own::TILE < 1 << 16, "swath: a ranked tile must have fewer than 65536 items");
    // Without opaque(), values derived from the thread's index would be hoisted out of any loop
    // around this call, and hold registers throughout it.
    const unsigned thread = opaque(thread_rank<THREADS>()), lane = thread % WARP_SIZE;
    auto &counters = shared.of_warp[thread / WARP_SIZE];
    const int count = Own::count(valid);
#pragma unroll
    for (int first = 0; first < extent_of<decltype(counters.vectors)>; first += WARP_SIZE)
        if (first + lane_index() < extent_of<decltype(counters.vectors)>)
            counters.vectors[first + lane_index()] = {};
    if (thread_rank<THREADS>() == 0) shared.valid = valid < Own::TILE ? valid : Own::TILE;

    // Each item's digit in the low 16 bits, and above that its rank among the warp's items with
    // that digit. Places past the valid ones get the last digit, so they rank after all others.
    unsigned found[ITEMS] = {};
#pragma unroll
    for (int k = 0; k < ITEMS && takes_part; k++) {
        unsigned digit = LAST_DIGIT;
        if (k < count) digit &= unsigned(digit_of(static_cast<ItemOf<ArrayLike>>(items[k])));
        const unsigned peers = match_bits<BITS>(digit, lane);
        __syncwarp();
        const unsigned rank = counters.of_digit[digit] + count_bits(peers & lanes_below(lane));
        __syncwarp();
        if (!(peers & lanes_above(lane))) counters.of_digit[digit] = rank + 1;
        // opaque() keeps the two halves in one register.
        found[k] = opaque(int(rank << 16 | digit));
    }
    sync_group<THREADS>();
    detail::scan_counters(shared);
    sync_group<THREADS>();
#pragma unroll
    for (int k = 0; k < ITEMS && takes_part; k++)
        if (const unsigned digit = found[k] & 0xffff; k < count)
            emit(k, int(counters.of_digit[digit] + (found[k] >> 16)), digit);
}

// Sets `ranks` to each item's place after a stable sort by the low BITS bits of digit_of(item),
// which is called once for each. `items` and `ranks` are warp-striped, and only the tile's first
// `valid` are read and written. Every thread of the block calls it.
template <int BITS, int THREADS, class ArrayLikeIn, class ArrayLikeOut, class DigitOf>
SW_DEVICE void block_radix_rank(RadixRankStorage<BITS, THREADS> &shared, ArrayLikeIn &&items,
                                ArrayLikeOut &&ranks, DigitOf digit_of, int valid = WHOLE_TILE) {
    static_assert(extent_of<ArrayLikeIn, ArrayLikeOut> > 0);
    block_radix_rank_each(
        shared, items, digit_of, [&](int k, int rank, unsigned) { ranks[k] = rank; }, valid);
}

} // namespace swath
