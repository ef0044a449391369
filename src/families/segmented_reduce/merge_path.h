/* Splits a segmented reduce evenly. The work is one path: each segment's items, then a step that
 * ends it. Every group takes an equal share of the path, and finishes the segments that lie within
 * it. One that began earlier is left to a second kernel, with the pieces that the groups folded. */
#pragma once
#include "device/fold/check.h"
#include "device/segments.h"

typedef struct {
    int64_t segment, place; /* How many have ended, and the next item. */
} split_t;

typedef struct {
    int64_t unfinished; /* The segment that began before the share and ends in it, or -1. */
    acc_t head, tail;   /* The folds of that one's items, and of those after the last end. */
    bool has_head, has_tail, has_end;
#if SW_CHECKS_FOLD
    bool has_before;
    stretch_t continued; /* Its items of a segment that began before it. */
    acc_t before;        /* For tasks: the fold of that segment up to those. */
#endif
} share_t;

static_assert(sizeof(share_t) <= SW_SHARE_BYTES, "the planner sized scratch for a smaller share");

SW_FUNCTION int64_t path_length(const int64_t *params) {
    const int64_t items = boundary(params, SW_SEGMENTS) - boundary(params, 0);
    return SW_SEGMENTS + (items > 0 ? items : 0);
}

/* Where the share of `group` starts. The step's `first` is the length of a share, if the host
 * chose. */
SW_FUNCTION int64_t distance_of(const sw_step *step, int64_t length, int64_t group) {
    const int64_t even = step->first ? 0 : length / step->groups + 1;
    const int64_t distance = group * (step->first             ? step->first
                                      : even > SW_LEAST_SHARE ? even
                                                              : SW_LEAST_SHARE);
    return distance < length ? distance : length;
}

SW_FUNCTION bool has_ended(const int64_t *params, int64_t segment, int64_t distance) {
    return segment + 1 + boundary(params, segment + 1) - boundary(params, 0) <= distance;
}

/* `ended` is what a search with has_ended() found. Even for offsets that are out of order, the
 * first share starts with the first segment and the last ends with the last, so that each is
 * checked. */
SW_FUNCTION split_t split_at(const int64_t *params, int64_t length, int64_t distance,
                             int64_t ended) {
    split_t split;
    split.segment = distance == length ? SW_SEGMENTS : ended < distance ? ended : distance;
    split.place = boundary(params, 0) + distance - split.segment;
    if (!SW_GATHERS && split.place > SW_ITEMS) split.place = SW_ITEMS;
    return split;
}

SW_FUNCTION void report_bad_segment(const int64_t *params) {
    if (SW_CHECKS_SEGMENTS) sw_report(params, SW_BAD_SEGMENT);
}

/* From a segment's place to its item. */
SW_FUNCTION int64_t shift_of(const int64_t *params, int64_t segment) {
    return SW_GATHERS ? starts_at(params, segment) - boundary(params, segment) : 0;
}

#if SW_CHECKS_FOLD
/* A checked fold begins each segment with its init, as the loop does. The others put it before the
 * finished total, and so need not know which segment an item starts. */
#define start_segment(params, segment, item)                                                       \
    (SW_HAS_INIT ? combine(params, init_of(params, segment), item) : item)

SW_FUNCTION stretch_t stretch_of(const int64_t *params, int64_t segment, int64_t place,
                                 int64_t count) {
    return sw_make(stretch_t, place + shift_of(params, segment), count, 1,
                   place - boundary(params, segment));
}
#endif

SW_FUNCTION void finish_segment(const int64_t *params, int64_t segment, SW_IN(acc_t) total) {
#if SW_FINDS_INDEX
    acc_t found = total;
    found.f1 -= starts_at(params, segment);
    out_put(params, segment, found);
#else
    out_put(params, segment,
            SW_HAS_INIT && !SW_CHECKS_FOLD ? combine(params, init_of(params, segment), total)
                                           : total);
#endif
}

SW_FUNCTION void finish_empty(const int64_t *params, int64_t segment) {
#if SW_FINDS_INDEX
    acc_t none = sw_zero(acc_t);
    none.f1 = -1;
    out_put(params, segment, none);
#else
    if (SW_HAS_INIT)
        out_put(params, segment, init_of(params, segment));
    else if (SW_CHECKS_SEGMENTS)
        ((volatile uint8_t *)params[0])[SW_EMPTY_SEGMENT_BYTE] = 1;
#endif
}
