/* A segmented reduce by tasks. `to` has a share for each. */
#include "device/fold/chains.h"
#include "families/segmented_reduce/merge_path.h"

SW_FUNCTION split_t find_split(const sw_step *step, const int64_t *params, int64_t task) {
    const int64_t length = path_length(params), distance = distance_of(step, length, task);
    int64_t low = 0, high = SW_SEGMENTS;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (has_ended(params, middle, distance))
            low = middle + 1;
        else
            high = middle;
    }
    return split_at(params, length, distance, low);
}

#if SW_CHECKS_FOLD
/* Folds a segment's places from `place` to `end`, one by one. */
SW_FUNCTION void fold_places(const int64_t *params, int64_t segment, int64_t place, int64_t end,
                             acc_t *total, share_t *share) {
    if (place >= end) return;
    const stretch_t items = stretch_of(params, segment, place, end - place);
    *total = x_at(params, items.first);
    if (items.earlier == 0)
        *total = start_segment(params, segment, *total);
    else
        share->continued = items;
    fold_stretch(params, items.first + 1, items.first + items.count, total);
}
#else
/* Folds a segment's places from `place` to `end`, a chunk at a time so that floats stay accurate.
 */
SW_FUNCTION void fold_places(const int64_t *params, int64_t segment, int64_t place, int64_t end,
                             acc_t *total, share_t *share) {
    const int64_t shift = shift_of(params, segment);
    SW_SERIAL
    for (int64_t first = place; first < end; first += SW_CHUNK) {
        acc_t chunk = x_at(params, first + shift);
        fold_stretch(params, first + 1 + shift,
                     (end - first > SW_CHUNK ? first + SW_CHUNK : end) + shift, &chunk);
        *total = first == place ? chunk : combine(params, *total, chunk);
    }
}
#endif

SW_TASK(fold_shares) {
    const split_t from = find_split(step, params, task), to = find_split(step, params, task + 1);
    share_t *share = (share_t *)step->to + task;
    share->unfinished = -1;
#if SW_CHECKS_FOLD
    share->continued.count = 0;
    share->has_before = false;
#endif
    share->has_end = to.segment > from.segment;
    int64_t place = from.place, start = offsets_at(params, from.segment);
    if (to.segment < from.segment || to.place < place) report_bad_segment(params);
    SW_SERIAL
    for (int64_t segment = from.segment, end; segment < to.segment; segment++, start = end) {
        end = offsets_at(params, segment + 1);
        if (!is_sound(params, start, end) || start > place || end < place || end > to.place) {
            report_bad_segment(params);
        } else if (start == end) {
            finish_empty(params, segment);
        } else {
            acc_t total;
            fold_places(params, segment, place, end, &total, share);
            if (start == place) {
                finish_segment(params, segment, total);
            } else {
                share->unfinished = segment;
                if ((share->has_head = end > place)) share->head = total;
            }
            place = end;
        }
    }
    share->has_tail = place < to.place;
    fold_places(params, to.segment, place, to.place, &share->tail, share);
}

/* Joins the pieces of the segment that ends in this share, from left to right. */
SW_TASK(finish_shares) {
    share_t *const shares = (share_t *)step->from, *const last = shares + task;
    if (last->unfinished < 0) return;
    share_t *share = task ? last - 1 : last;
    while (share > shares && !share->has_end) share--;
    bool present = false;
    acc_t total;
    SW_SERIAL
    for (; share <= last; share++) {
        if (!(share < last ? share->has_tail : share->has_head)) continue;
        const acc_t *piece = share < last ? &share->tail : &share->head;
#if SW_CHECKS_FOLD
        if (present) share->before = total, share->has_before = true;
#endif
        total = present ? combine(params, total, *piece) : *piece;
        present = true;
    }
    if (present) finish_segment(params, last->unfinished, total);
}

#if SW_CHECKS_FOLD
/* Folds each continued piece again, from its true prefix. */
SW_TASK(check_shares) {
    const share_t *share = (const share_t *)step->from + task;
    const stretch_t items = share->continued;
    if (!items.count || !share->has_before) return;
    const acc_t joined = combine(params, share->before, share->has_end ? share->head : share->tail);
    acc_t running = share->before;
    fold_stretch(params, items.first, items.first + items.count, &running);
    CHECK_STRETCH(params, running, joined, share->before, items);
}
#endif
