/* A segmented reduce by tasks. `to` has a share for each. */
#include "common/shares.h"
#include "tasks/lanes.h"

SW_FUNCTION split_t find_split(const sw_step *step, const int64_t *w, int64_t task) {
    const int64_t length = path_length(w), distance = distance_of(step, length, task);
    int64_t low = 0, high = SW_SEGMENTS;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (has_ended(w, middle, distance))
            low = middle + 1;
        else
            high = middle;
    }
    return split_at(w, length, distance, low);
}

/* Folds a segment's places from `place` to `end`, a chunk at a time so that floats stay accurate.
 */
SW_FUNCTION void fold_places(const int64_t *w, int64_t segment, int64_t place, int64_t end,
                             acc_t *total) {
    const int64_t shift = SW_GATHERS ? starts_at(w, segment) - boundary(w, segment) : 0;
    SW_SERIAL
    for (int64_t first = place; first < end; first += SW_CHUNK) {
        acc_t chunk = x_at(w, first + shift);
        fold_stretch(w, first + 1 + shift,
                     (end - first > SW_CHUNK ? first + SW_CHUNK : end) + shift, &chunk);
        *total = first == place ? chunk : combine(w, *total, chunk);
    }
}

SW_TASK(fold_shares) {
    const split_t from = find_split(step, w, task), to = find_split(step, w, task + 1);
    share_t *share = (share_t *)step->to + task;
    share->unfinished = -1;
    share->has_end = to.segment > from.segment;
    int64_t place = from.place, start = offsets_at(w, from.segment);
    if (to.segment < from.segment || to.place < place) report_bad_segment(w);
    SW_SERIAL
    for (int64_t segment = from.segment, end; segment < to.segment; segment++, start = end) {
        end = offsets_at(w, segment + 1);
        if (!is_sound(w, start, end) || start > place || end < place || end > to.place) {
            report_bad_segment(w);
        } else if (start == end) {
            finish_empty(w, segment);
        } else {
            acc_t total;
            fold_places(w, segment, place, end, &total);
            if (start == place) {
                finish_segment(w, segment, total);
            } else {
                share->unfinished = segment;
                if ((share->has_head = end > place)) share->head = total;
            }
            place = end;
        }
    }
    share->has_tail = place < to.place;
    fold_places(w, to.segment, place, to.place, &share->tail);
}

SW_TASK(finish_shares) {
    const share_t *shares = (const share_t *)step->from;
    if (shares[task].unfinished < 0) return;
    bool present = shares[task].has_head;
    acc_t total;
    if (present) total = shares[task].head;
    SW_SERIAL
    for (int64_t earlier = task - 1; earlier >= 0; earlier--) {
        const share_t *share = &shares[earlier];
        if (share->has_tail) total = present ? combine(w, share->tail, total) : share->tail;
        present |= share->has_tail;
        if (share->has_end) break;
    }
    if (present) finish_segment(w, shares[task].unfinished, total);
}
