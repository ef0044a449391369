/* Sets a bit where each segment that has items starts. For ranges it sets one in a second bitmap
 * where each ends; for boundaries it stores the first and the last. */
#include "device/atomics.h"
#include "device/segments.h"
#include "device/task.h"

#define STARTS sw_memory(params[SW_SEGMENT_WORD + 2])
#define ENDS sw_memory(params[SW_SEGMENT_WORD + 3])

/* Neighbouring segments often share a word of the bitmap, and then one atomic operation. */
typedef struct {
    int64_t word;
    uint32_t bits;
} pending_t;

SW_FUNCTION void flush(const int64_t *params, uint8_t *bitmap, const pending_t *pending) {
    if (!pending->bits) return;
    const uint32_t before = sw_add_uint32_t(bitmap + 4 * pending->word, pending->bits);
    if (before & pending->bits && SW_RANGES) sw_report(params, SW_BAD_SEGMENT);
}

SW_FUNCTION void mark(const int64_t *params, uint8_t *bitmap, pending_t *pending, int64_t place) {
    const uint32_t bit = 1U << (place & 31);
    if (place >> 5 != pending->word || pending->bits & bit) {
        flush(params, bitmap, pending);
        pending->word = place >> 5;
        pending->bits = 0;
    }
    pending->bits |= bit;
}

SW_TASK(mark_segments) {
    enum { BATCH = 8 }; /* Offsets that are in flight together. */
    pending_t starts = {0, 0}, ends = {0, 0};
    const int64_t last = chunk_end(step, task, SW_CHUNK);
    for (int64_t first = task * SW_CHUNK; first < last; first += BATCH) {
        int64_t from[BATCH], to[BATCH];
        for (int k = 0; k < BATCH; k++) {
            to[k] = first + k < last ? offsets_at(params, first + k + !SW_RANGES) : 0;
            from[k] = first + k >= last ? 0
                      : k && !SW_RANGES ? to[k - 1]
                                        : starts_at(params, first + k);
        }
        for (int k = 0; k < BATCH; k++) {
            if (!is_sound(params, from[k], to[k])) {
                sw_report(params, SW_BAD_SEGMENT);
            } else if (from[k] < to[k]) {
                mark(params, STARTS, &starts, from[k]);
                if (SW_RANGES) mark(params, ENDS, &ends, to[k]);
            }
        }
    }
    flush(params, STARTS, &starts);
    flush(params, ENDS, &ends);
    if (SW_RANGES || task > 0) return;
    ((int64_t *)ENDS)[0] = boundary(params, 0);
    ((int64_t *)ENDS)[1] = boundary(params, SW_SEGMENTS);
}
