/* Segmented reduce with merge-path load balancing, as in Merrill and Garland's merge-based SpMV.
 *
 * Merge the items' places with the segments' ends: that path has one step for each item and one for
 * each segment. Every block or task takes an equal slice of it (a merge-path partition), so its
 * work does not depend on the segments' lengths. It stores the segments that lie wholly in its
 * slice, and leaves the pieces at its two edges in scratch. A fix-up kernel joins those pieces,
 * which is faster than having blocks wait for earlier ones.
 *
 * Unlike the SpMV, the fix-up joins pieces in order and without atomics, so the operator need not
 * commute or have an identity, and floats repeat. The offsets are checked along the way. */
#pragma once
#include "params.h"

#include "device/fold/check.h"
#include "device/segments.h"

/* A point on the path. Its diagonal is the number of steps that lead to it. */
typedef struct {
    int64_t segment; /* How many segments have ended. */
    int64_t place;   /* Of the next item. */
} path_point_t;

/* What a slice leaves for the fix-up. */
typedef struct {
    int64_t unfinished; /* The segment that began before the slice and ends in it, or -1. */
    acc_t closing;      /* The fold of that segment's items in this slice. */
    acc_t carry_out;    /* The fold of the items after the slice's last segment end. */
    bool has_closing, has_carry_out; /* Whether each of those has any items. */
    bool has_end;                    /* Some segment ends in the slice. */
#if SW_CHECKS_FOLD
    bool has_before;
    item_range continued; /* The slice's items of a segment that began before it. */
    acc_t before;         /* For tasks: the fold of that segment up to those items. */
#endif
} slice_t;

static_assert(sizeof(slice_t) <= SW_SLICE_BYTES, "the planner sized scratch for a smaller slice");

SW_FUNCTION slice_t *slices_of(const int64_t *params) { return (slice_t *)args_of(params)->slices; }

SW_FUNCTION int64_t path_length(const int64_t *params) {
    const int64_t items = boundary(params, SW_SEGMENTS) - boundary(params, 0);
    return SW_SEGMENTS + (items > 0 ? items : 0);
}

/* The diagonal where the slice of a block or task starts, on a path of `length` steps. */
SW_FUNCTION int64_t diagonal_of(const sw_step *step, const int64_t *params, int64_t length,
                                int64_t group) {
    const int64_t chosen = args_of(params)->slice_steps;
    const int64_t even = chosen ? 0 : length / step->groups + 1;
    const int64_t diagonal = group * (chosen                     ? chosen
                                      : even > SW_SHORTEST_SLICE ? even
                                                                 : SW_SHORTEST_SLICE);
    return diagonal < length ? diagonal : length;
}

/* The predicate of the merge-path search: whether `segment` ends within `diagonal` steps. */
SW_FUNCTION bool has_ended(const int64_t *params, int64_t segment, int64_t diagonal) {
    return segment + 1 + boundary(params, segment + 1) - boundary(params, 0) <= diagonal;
}

/* The point on a diagonal, given how many segments a search with has_ended() found to have ended.
 * Even if the offsets are out of order, the first slice starts with the first segment and the last
 * ends with the last, so that every segment is checked. */
SW_FUNCTION path_point_t point_on_diagonal(const int64_t *params, int64_t length, int64_t diagonal,
                                           int64_t ended) {
    path_point_t point;
    point.segment = diagonal == length ? SW_SEGMENTS : ended < diagonal ? ended : diagonal;
    point.place = boundary(params, 0) + diagonal - point.segment;
    if (!SW_GATHERS && point.place > SW_ITEMS) point.place = SW_ITEMS;
    return point;
}

SW_FUNCTION void report_bad_segment(const int64_t *params) {
    if (!SW_ARE_ROWS) sw_report(params, SW_BAD_SEGMENT);
}

#if SW_CHECKS_FOLD
/* A checked fold starts each segment from its init, as the left-to-right loop does. Other folds put
 * the init before the finished total, and so need not know which segment an item starts. */
#define start_segment(params, segment, item)                                                       \
    (SW_HAS_INIT ? combine(params, init_of(params, segment), item) : item)

/* `count` items of a segment from `place` on, as device/fold/check.h takes them. */
SW_FUNCTION item_range stretch_of(const int64_t *params, int64_t segment, int64_t place,
                                  int64_t count) {
    return sw_make(item_range, place + shift_of(params, segment), count, 1,
                   place - boundary(params, segment));
}
#endif

/* Stores a segment's result. An argmin's index becomes relative to the segment's start. */
SW_FUNCTION void finish_segment(const int64_t *params, int64_t segment, SW_IN(acc_t) total) {
#if SW_FINDS_INDEX
    out_put(params, segment, lower_index(total, starts_at(params, segment)));
#else
    out_put(params, segment,
            SW_HAS_INIT && !SW_CHECKS_FOLD ? combine(params, init_of(params, segment), total)
                                           : total);
#endif
}

/* Stores an empty segment's result, which is its init, or -1 as an index. Without either, an empty
 * segment is a fault. */
SW_FUNCTION void finish_empty(const int64_t *params, int64_t segment) {
#if SW_FINDS_INDEX
    out_put(params, segment, lower_index(sw_zero(acc_t), 1));
#else
    if (SW_HAS_INIT)
        out_put(params, segment, init_of(params, segment));
    else if (!SW_ARE_ROWS)
        ((volatile uint8_t *)params[0])[SW_EMPTY_SEGMENT_BYTE] = 1;
#endif
}
