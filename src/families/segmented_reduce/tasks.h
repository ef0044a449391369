/* The merge-path segmented reduce of merge_path.h, with one task for each slice. */
#include "merge_path.h"

#include "device/fold/chains.h"
#ifdef SW_HAS_LINES
#include "device/fold/strided.h"
#endif

/* The merge-path search, by bisection. */
SW_FUNCTION path_point_t find_slice_start(const sw_step *step, const int64_t *params,
                                          int64_t task) {
    const int64_t length = path_length(params), diagonal = diagonal_of(step, params, length, task);
    int64_t low = 0, high = SW_SEGMENTS;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (has_ended(params, middle, diagonal))
            low = middle + 1;
        else
            high = middle;
    }
    return point_on_diagonal(params, length, diagonal, low);
}

#if SW_CHECKS_FOLD
/* Folds a segment's places from `place` to `end`, one by one. If the segment began earlier, notes
 * them in the slice for check_slices. */
SW_FUNCTION void fold_places(const int64_t *params, int64_t segment, int64_t place, int64_t end,
                             acc_t *total, slice_t *slice) {
    if (place >= end) return;
    const item_range items = stretch_of(params, segment, place, end - place);
    *total = x_at(params, items.first);
    if (items.earlier == 0)
        *total = start_segment(params, segment, *total);
    else
        slice->continued = items;
    fold_range(params, items.first + 1, items.first + items.count, total);
}
#else
/* Folds a segment's places from `place` to `end`, a chunk at a time so that floats stay accurate.
 */
SW_FUNCTION void fold_places(const int64_t *params, int64_t segment, int64_t place, int64_t end,
                             acc_t *total, slice_t *slice) {
    const int64_t shift = shift_of(params, segment);
    SW_SERIAL
    for (int64_t first = place; first < end; first += SW_CHUNK) {
        const int64_t last = end - first > SW_CHUNK ? first + SW_CHUNK : end;
#ifdef SW_HAS_LINES
        const acc_t chunk = fold_strided(params, first + shift, last + shift, 0);
#else
        acc_t chunk = x_at(params, first + shift);
        fold_range(params, first + 1 + shift, last + shift, &chunk);
#endif
        *total = first == place ? chunk : combine(params, *total, chunk);
    }
}
#endif

/* Walks the slice, one segment at a time. */
SW_TASK(fold_slices) {
    const path_point_t from = find_slice_start(step, params, task),
                       to = find_slice_start(step, params, task + 1);
    slice_t *slice = slices_of(params) + task;
    slice->unfinished = -1;
#if SW_CHECKS_FOLD
    slice->continued.count = 0;
    slice->has_before = false;
#endif
    slice->has_end = to.segment > from.segment;
    int64_t place = from.place, start = offsets_at(params, from.segment);
    if (to.segment < from.segment || to.place < place) report_bad_segment(params);
    SW_SERIAL
    for (int64_t segment = from.segment, end; segment < to.segment; segment++, start = end) {
        end = offsets_at(params, segment + 1);
        if (!is_valid_segment(params, start, end) || start > place || end < place ||
            end > to.place) {
            report_bad_segment(params);
        } else if (start == end) {
            finish_empty(params, segment);
        } else {
            acc_t total;
            fold_places(params, segment, place, end, &total, slice);
            if (start == place) {
                finish_segment(params, segment, total);
            } else {
                slice->unfinished = segment;
                if ((slice->has_closing = end > place)) slice->closing = total;
            }
            place = end;
        }
    }
    slice->has_carry_out = place < to.place;
    fold_places(params, to.segment, place, to.place, &slice->carry_out, slice);
}

/* Joins the pieces of the segment that ends in this slice, from left to right. */
SW_TASK(fix_up_slices) {
    slice_t *const slices = slices_of(params), *const last = slices + task;
    if (last->unfinished < 0) return;
    slice_t *slice = task ? last - 1 : last;
    while (slice > slices && !slice->has_end) slice--;
    bool present = false;
    acc_t total;
    SW_SERIAL
    for (; slice <= last; slice++) {
        if (!(slice < last ? slice->has_carry_out : slice->has_closing)) continue;
        const acc_t *piece = slice < last ? &slice->carry_out : &slice->closing;
#if SW_CHECKS_FOLD
        if (present) slice->before = total, slice->has_before = true;
#endif
        total = present ? combine(params, total, *piece) : *piece;
        present = true;
    }
    if (present) finish_segment(params, last->unfinished, total);
}

#if SW_CHECKS_FOLD
/* Folds each continued piece again, from the prefix that the fix-up found for it, and compares that
 * with what the fix-up's grouping gave. */
SW_TASK(check_slices) {
    const slice_t *slice = slices_of(params) + task;
    const item_range items = slice->continued;
    if (!items.count || !slice->has_before) return;
    const acc_t joined =
        combine(params, slice->before, slice->has_end ? slice->closing : slice->carry_out);
    acc_t running = slice->before;
    fold_range(params, items.first, items.first + items.count, &running);
    CHECK_RANGE(params, running, joined, slice->before, items);
}
#endif
