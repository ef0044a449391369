// Makes the first buckets of a segmented sort. The items are cut into windows of equal length, a
// warp to each. The segments that start in one window make one small bucket, except that the last
// becomes a bucket of its own if they would not all fit.
#pragma once
#include "device/head_flags.h"
#include "families/radix_sort/buckets.cuh"
#include "swath/block/votes.cuh"

constexpr int64_t NO_HEAD = 0x7fffffffffffffff;

// The first or the LAST head from `start` up to `end`, or NO_HEAD. A whole warp calls it.
template <bool LAST>
SW_DEVICE int64_t find_head(const int64_t *params, int64_t start, int64_t end) {
    constexpr int WARP_FLAGS = 64 * WARP_SIZE;
    const int length = int(end - start);
#pragma unroll 1
    for (int first = LAST ? (length - 1) / WARP_FLAGS * WARP_FLAGS : 0;
         0 <= first && first < length; first += LAST ? -WARP_FLAGS : WARP_FLAGS) {
        const int own = first + 64 * lane_index();
        const uint64_t heads =
            own < length ? heads_from(params, start + own) & bits_below(length - own) : 0;
        const unsigned through = own + width_of(LAST ? heads : heads & -heads);
        if (const unsigned found = warp_greatest(!heads ? 0 : LAST ? through : ~through))
            return start + (LAST ? found : ~found) - 1;
    }
    return NO_HEAD;
}

// The first head in this window or a later one, or else the end of the items. A whole warp calls
// it.
SW_DEVICE int64_t head_from_window(const int64_t *params, int64_t window, const sw_step &step) {
    constexpr int UNROLL = 8;
    const int64_t *first_heads = in_scratch(args_of(params)->first_heads);
    if (warp_uniform(window < step.groups && first_heads[window] != NO_HEAD))
        return first_heads[window];
    for (; window < step.groups; window += UNROLL * WARP_SIZE) {
        int64_t head = NO_HEAD;
#pragma unroll
        for (int k = 0; k < UNROLL; k++)
            if (const int64_t at = window + k * WARP_SIZE + lane_index(); at < step.groups)
                head = smaller(head, first_heads[at]);
        if (swath::warp_ballot(head != NO_HEAD)) return int64_t(~warp_greatest(~uint64_t(head)));
    }
    return step.count;
}

// Runs in two launches, whose groups are the windows. The first finds each window's first head. The
// second, with `lists`, lists its buckets. Each window has an entry reserved in the list of small
// buckets, which stays empty if no segment starts there.
SW_DEVICE void visit_window(const int64_t *params, const sw_step &step, int64_t window,
                            bool lists) {
    int64_t &first_head = in_scratch(args_of(params)->first_heads)[window];
    sw_small_bucket &reserved = in_scratch(args_of(params)->small_buckets)[window];
    const int64_t limit = smaller((window + 1) * WINDOW, step.count);
    if (!lists) {
        const int64_t found = window ? find_head<false>(params, window * WINDOW, limit) : 0;
        if (lane_index() == 0) first_head = found, reserved = {};
        return;
    }
    const int64_t start = first_head;
    if (start == NO_HEAD) return;
    const int64_t end = head_from_window(params, window + 1, step);
    int64_t last = end - start <= SMALL_BUCKET_ITEMS ? end : find_head<true>(params, start, limit);
    if (last == NO_HEAD) last = start;
    if (lane_index() > 0) return;
    reserved = {start, int(last - start), 0, SW_INPUT, true};
    if (end - last > SMALL_BUCKET_ITEMS)
        add_bucket(params, 0, bucket_of(last, end - last, 0, SW_TOP_WORD, 0, SW_INPUT));
    else if (end > last)
        add_small_bucket(params, last, end - last, 0, SW_INPUT);
}
