/* What the segmented algorithms share. device/segments.h has the terms. */
#pragma once
#include "engine/call.h"
#include "engine/composite.h"

/* Segments whose description has been checked. Their values are for kernels to check. */
typedef struct {
    const sw_iter *starts;
    const sw_iter *ends; /* NULL if `starts` holds the boundaries. */
    int64_t count, items;
} sw_segment_list;

/* `x` may be NULL if there are no items to stay within. */
sw_status sw_list_segments(const sw_segments *segments, const sw_iter *x, sw_segment_list *list);

/* Steps that check the segments, and give the boundaries that they would have one after another. */
sw_status sw_pack_segments(sw_composite *composite, const sw_segment_list *list, sw_iter *packed);
/* Steps that make `boundaries`, from 0, for segments of these lengths. */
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

/* sw_segmented_reduce() under another name. With `finds_index`, items are (key, index) records, of
 * which each segment gets the index counted from its start, or -1. */
sw_status sw_reduce_segments(const char *name, sw_queue queue, const sw_iter *x,
                             const sw_segments *segments, const sw_iter *out, const sw_op *op,
                             const sw_fold *fold, bool finds_index);
