// Makes pieces and ranges of segments. A piece has the segments that start in one window of the
// items, but for the last if that would not fit. A warp takes a window.
#pragma once
#include "device/head_flags.h"
#include "families/radix_sort/queue.cuh"
#include "swath/block/votes.cuh"

constexpr int64_t NO_HEAD = 0x7fffffffffffffff;

// The first or the last head from `start` up to `end`.
template <bool LAST>
SW_DEVICE int64_t find_head(const int64_t *params, int64_t start, int64_t end) {
    constexpr int STRETCH = 64 * WARP_SIZE;
    const int length = int(end - start);
#pragma unroll 1
    for (int first = LAST ? (length - 1) / STRETCH * STRETCH : 0; 0 <= first && first < length;
         first += LAST ? -STRETCH : STRETCH) {
        const int own = first + 64 * lane_index();
        const uint64_t heads =
            own < length ? heads_from(params, start + own) & bits_below(length - own) : 0;
        const unsigned through = own + width_of(LAST ? heads : heads & -heads);
        if (const unsigned found = warp_greatest(!heads ? 0 : LAST ? through : ~through))
            return start + (LAST ? found : ~found) - 1;
    }
    return NO_HEAD;
}

// The first head in a window from this one on, or the end of the items.
SW_DEVICE int64_t head_from_window(const int64_t *params, int64_t window, const sw_step &step) {
    constexpr int BATCH = 8;
    const int64_t *first_heads = scratch_at<int64_t>(SW_PLAN.first_heads);
    if (alike(window < step.groups && first_heads[window] != NO_HEAD)) return first_heads[window];
    for (; window < step.groups; window += BATCH * WARP_SIZE) {
        int64_t head = NO_HEAD;
#pragma unroll
        for (int k = 0; k < BATCH; k++)
            if (const int64_t at = window + k * WARP_SIZE + lane_index(); at < step.groups)
                head = smaller(head, first_heads[at]);
        if (swath::warp_ballot(head != NO_HEAD)) return int64_t(~warp_greatest(~uint64_t(head)));
    }
    return step.count;
}

// The step's groups are the windows. All their first heads are found in one launch, and the pieces
// listed in the next. Each window has a place in that list, where an empty piece may stay.
SW_DEVICE void visit_window(const int64_t *params, const sw_step &step, int64_t window,
                            bool lists) {
    int64_t &first_head = scratch_at<int64_t>(SW_PLAN.first_heads)[window];
    sw_piece &piece = scratch_at<sw_piece>(SW_PLAN.pieces)[window];
    const int64_t limit = smaller((window + 1) * WINDOW, step.count);
    if (!lists) {
        const int64_t found = window ? find_head<false>(params, window * WINDOW, limit) : 0;
        if (lane_index() == 0) first_head = found, piece = {};
        return;
    }
    const int64_t start = first_head;
    if (start == NO_HEAD) return;
    const int64_t end = head_from_window(params, window + 1, step);
    int64_t last = end - start <= PIECE_ITEMS ? end : find_head<true>(params, start, limit);
    if (last == NO_HEAD) last = start;
    if (lane_index() > 0) return;
    piece = {start, int(last - start), 0, SW_INPUT, true};
    if (end - last > PIECE_ITEMS)
        add_range(params, 0, range_of(last, end - last, 0, SW_TOP_WORD, 0, SW_INPUT));
    else if (end > last)
        add_piece(params, last, end - last, 0, SW_INPUT);
}
