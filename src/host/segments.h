/* Checks and binds the segments of any segmented algorithm. device/segments.h has the terms. */
#pragma once
#include "engine/call.h"
#include "engine/composite.h"

/* Segments whose offsets have the right types and shapes. Only kernels can check their values. */
typedef struct {
    const sw_iter *starts;
    const sw_iter *ends; /* NULL if `starts` holds the boundaries. */
    int64_t count;       /* Of segments. */
    int64_t items;       /* That the segments must stay within. */
} sw_segment_list;

/* Checks the caller's segments of `x`, and describes them in `list`. `x` may be NULL for no limit.
 */
sw_status sw_list_segments(const sw_segments *segments, const sw_iter *x, sw_segment_list *list);

/* Steps of a composite that check the offsets' values, and give in `packed` the boundaries that the
 * segments would have if they lay end to end from 0. */
sw_status sw_pack_segments(sw_composite *composite, const sw_segment_list *list, sw_iter *packed);
/* Steps of a composite that turn `count` lengths into count + 1 boundaries, from 0. */
sw_status sw_sum_lengths(sw_composite *composite, sw_iter lengths, int64_t count,
                         sw_iter *boundaries);

/* The offsets and starts of one call. */
typedef struct {
    sw_node *offsets, *starts;
    int word;
} sw_bound_segments;

/* `starts` may be NULL for the offsets themselves. The words are the two numbers. */
sw_status sw_bind_segments(sw_binder *binder, const sw_iter *offsets, const sw_iter *starts,
                           int64_t count, int64_t items, sw_bound_segments *bound);
sw_status sw_emit_segments(sw_emitter *e, const sw_bound_segments *bound, bool gathers);
