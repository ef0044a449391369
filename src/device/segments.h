/* Segments given by offsets, as in a CSR matrix: segment k has the places from boundary k up to
 * boundary k + 1. The offsets are the caller's and may hold anything, so kernels check them.
 *
 * Usually a place is the index of an item. Under SW_GATHERS the segments are ranges that may lie
 * anywhere, in any order. The offsets are then the running sum of their lengths, which has been
 * checked, and a place stands for the item as far from starts_at(segment) as the place is from the
 * segment's boundary. */
#pragma once
#include "device/launch.h"
#include "device/segments_params.h"

#define SW_SEGMENT_ARGS (args_of(params)->segments)
#define SW_SEGMENTS (SW_SEGMENT_ARGS.count)
#define SW_ITEMS (SW_SEGMENT_ARGS.items)

/* Where a segment starts, clamped to the items so that a bad offset leads to no bad access. */
SW_FUNCTION int64_t boundary(const int64_t *params, int64_t segment) {
    const int64_t at = offsets_at(params, segment);
    return SW_GATHERS ? at : at < 0 ? 0 : at > SW_ITEMS ? SW_ITEMS : at;
}

/* The offset where a segment ends, as it was given. starts_at() gives where it starts. */
SW_FUNCTION int64_t end_offset(const int64_t *params, int64_t segment) {
    return offsets_at(params, segment + (SW_GATHERS || !SW_HAS_STARTS));
}

/* Whether two offsets, as they were read, are in order and within the items. */
SW_FUNCTION bool is_valid_segment(const int64_t *params, int64_t start, int64_t end) {
    return SW_GATHERS || (0 <= start && start <= end && end <= SW_ITEMS);
}

/* The segment that holds `place`, which is `segment` or a later one. This is a galloping search, so
 * its time follows the logarithm of the distance. */
SW_FUNCTION int64_t segment_holding(const int64_t *params, int64_t place, int64_t segment) {
    int64_t stride = 1;
    for (; segment + stride < SW_SEGMENTS && boundary(params, segment + stride) <= place;
         stride *= 2)
        segment += stride;
    while (stride /= 2)
        if (segment + stride < SW_SEGMENTS && boundary(params, segment + stride) <= place)
            segment += stride;
    return segment;
}

/* What to add to a place in `segment` to get the index of its item. */
SW_FUNCTION int64_t shift_of(const int64_t *params, int64_t segment) {
    return SW_GATHERS ? starts_at(params, segment) - boundary(params, segment) : 0;
}

/* Tracks the segment of a place that only moves forward. It starts zeroed, but for `segment`, which
 * may be any that is not past the first place's. */
typedef struct {
    int64_t segment, end; /* The current segment, and the place where it ends. */
    int64_t shift;        /* Its shift_of(). */
} cursor_t;

SW_FUNCTION void move_cursor(const int64_t *params, cursor_t *cursor, int64_t place) {
    if (place < cursor->end) return;
    cursor->segment = segment_holding(params, place, cursor->segment);
    cursor->end = boundary(params, cursor->segment + 1);
    cursor->shift = shift_of(params, cursor->segment);
}
