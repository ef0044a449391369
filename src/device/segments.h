/* Segments by their boundaries, offsets_at(params, 0) to offsets_at(params, SW_SEGMENTS).
 *
 * Under SW_GATHERS those are the running sum of the lengths of ranges that have been checked, and a
 * place between them stands for an item counted from the range's own start. */
#pragma once
#include "device/launch.h"

#define SW_SEGMENTS params[SW_SEGMENT_WORD]
#define SW_ITEMS params[SW_SEGMENT_WORD + 1]

/* Whatever the offsets hold, this is a place from which it is safe to search. */
SW_FUNCTION int64_t boundary(const int64_t *params, int64_t segment) {
    const int64_t at = offsets_at(params, segment);
    return SW_GATHERS ? at : at < 0 ? 0 : at > SW_ITEMS ? SW_ITEMS : at;
}

SW_FUNCTION bool is_sound(const int64_t *params, int64_t start, int64_t end) {
    return SW_GATHERS || (0 <= start && start <= end && end <= SW_ITEMS);
}

/* The segment that holds `place`, from `segment` on. The time taken follows the logarithm of how
 * far on it is. */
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

/* Follows places that only rise. Starts zeroed, or with a segment that is not past the first one's.
 */
typedef struct {
    int64_t segment, end;
    int64_t shift; /* From a place to its item. */
} cursor_t;

SW_FUNCTION void move_cursor(const int64_t *params, cursor_t *cursor, int64_t place) {
    if (place < cursor->end) return;
    cursor->segment = segment_holding(params, place, cursor->segment);
    cursor->end = boundary(params, cursor->segment + 1);
    cursor->shift = starts_at(params, cursor->segment) - boundary(params, cursor->segment);
}
