/* Sets a bit where each segment that has items starts. For ranges it sets one in a second bitmap
 * where each ends; for boundaries it stores the first and the last. */
#include "common/atomics.h"
#include "common/segments.h"
#include "tasks/task.h"

#define STARTS sw_memory(w[SW_SEGMENT_WORD + 2])
#define ENDS sw_memory(w[SW_SEGMENT_WORD + 3])

/* Neighbouring segments often share a word of the bitmap, and then one atomic operation. */
typedef struct {
    int64_t word;
    uint32_t bits;
} pending_t;

SW_FUNCTION void flush(const int64_t *w, uint8_t *bitmap, const pending_t *pending) {
    if (!pending->bits) return;
    const uint32_t before = sw_add_uint32_t(bitmap + 4 * pending->word, pending->bits);
    if (SW_RANGES && before & pending->bits) sw_report(w, SW_BAD_SEGMENT);
}

SW_FUNCTION void mark(const int64_t *w, uint8_t *bitmap, pending_t *pending, int64_t place) {
    const uint32_t bit = 1U << place % 32;
    if (place / 32 != pending->word || pending->bits & bit) {
        flush(w, bitmap, pending);
        pending->word = place / 32;
        pending->bits = 0;
    }
    pending->bits |= bit;
}

SW_TASK(mark_segments) {
    pending_t starts = {0, 0}, ends = {0, 0};
    const int64_t last = chunk_end(step, task, SW_CHUNK);
    for (int64_t segment = task * SW_CHUNK; segment < last; segment++) {
        const int64_t start = starts_at(w, segment), end = offsets_at(w, segment + !SW_RANGES);
        if (!is_sound(w, start, end)) {
            sw_report(w, SW_BAD_SEGMENT);
        } else if (start < end) {
            mark(w, STARTS, &starts, start);
            if (SW_RANGES) mark(w, ENDS, &ends, end);
        }
    }
    flush(w, STARTS, &starts);
    flush(w, ENDS, &ends);
    if (SW_RANGES || task > 0) return;
    ((int64_t *)ENDS)[0] = boundary(w, 0);
    ((int64_t *)ENDS)[1] = boundary(w, SW_SEGMENTS);
}
