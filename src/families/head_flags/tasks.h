/* Offsets to head flags: a scatter of one bit for each segment into a zeroed bitmap. Each task
 * takes a chunk of segments, so the work does not depend on their lengths. Empty segments set no
 * bit.
 *
 * Ranges also set a bit in a second bitmap where each ends. Boundaries have gaps only at the two
 * ends, so they store the first and the last boundary instead. */
#include "params.h"

#include "device/atomics.h"
#include "device/segments.h"
#include "device/task.h"

#define STARTS sw_memory((int64_t)args_of(params)->heads.starts)
#define ENDS sw_memory((int64_t)args_of(params)->heads.inside)

/* Bits that wait to be set in one word of a bitmap. Neighbouring segments often fall in one word,
 * and then take one atomic operation. */
typedef struct {
    int64_t word;
    uint32_t bits;
} pending_t;

/* Adds the bits, which sets them unless one was set before. That happens only for bad offsets:
 * ranges that overlap, which are reported here, or boundaries out of order, which the caller
 * reports. */
SW_FUNCTION void flush(const int64_t *params, uint8_t *bitmap, const pending_t *pending) {
    if (!pending->bits) return;
    const uint32_t before = sw_add_uint32_t(bitmap + 4 * pending->word, pending->bits);
    if (before & pending->bits && SW_HAS_STARTS) sw_report(params, SW_BAD_SEGMENT);
}

SW_FUNCTION void set_bit(const int64_t *params, uint8_t *bitmap, pending_t *pending,
                         int64_t place) {
    const uint32_t bit = 1U << (place & 31);
    if (place >> 5 != pending->word || pending->bits & bit) {
        flush(params, bitmap, pending);
        pending->word = place >> 5;
        pending->bits = 0;
    }
    pending->bits |= bit;
}

SW_TASK(flag_segments) {
    enum { BATCH = 8 }; /* Offsets that are in flight together. */
    const bool is_flipped = args_of(params)->is_flipped;
    pending_t starts = {0, 0}, ends = {0, 0};
    const int64_t last = chunk_end(step, task, SW_CHUNK);
    for (int64_t first = task * SW_CHUNK; first < last; first += BATCH) {
        int64_t from[BATCH], to[BATCH];
        for (int k = 0; k < BATCH; k++) {
            to[k] = first + k < last ? end_offset(params, first + k) : 0;
            from[k] = first + k >= last     ? 0
                      : k && !SW_HAS_STARTS ? to[k - 1]
                                            : starts_at(params, first + k);
        }
        for (int k = 0; k < BATCH; k++) {
            if (!is_valid_segment(params, from[k], to[k])) {
                sw_report(params, SW_BAD_SEGMENT);
            } else if (from[k] < to[k]) {
                set_bit(params, STARTS, &starts, is_flipped ? SW_ITEMS - to[k] : from[k]);
                if (SW_HAS_STARTS)
                    set_bit(params, ENDS, &ends, is_flipped ? SW_ITEMS - from[k] : to[k]);
            }
        }
    }
    flush(params, STARTS, &starts);
    if (SW_HAS_STARTS) flush(params, ENDS, &ends);
    if (SW_HAS_STARTS || task > 0) return;
    int64_t *extent = (int64_t *)sw_memory((int64_t)args_of(params)->heads.extent);
    const int64_t start = boundary(params, 0), end = boundary(params, SW_SEGMENTS);
    extent[0] = is_flipped ? SW_ITEMS - end : start;
    extent[1] = is_flipped ? SW_ITEMS - start : end;
}
