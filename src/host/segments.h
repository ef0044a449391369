/* Checks and binds the segments of any segmented algorithm. device/segments.h has the terms. */
#pragma once
#include "device/segments_params.h"
#include "engine/call.h"
#include "engine/composite.h"

/* Segments whose offsets have the right types and shapes. Only kernels can check their values. */
typedef struct {
    const sw_iter *starts;
    const sw_iter *ends; /* NULL if `starts` holds the boundaries. */
    int64_t count;       /* Of segments. */
    int64_t items;       /* That the segments must stay within. */
    bool is_flipped;     /* Head flags number the items from the last. */
} sw_segment_list;

/* Checks the caller's segments of `x`, and describes them in `list`. `x` may be NULL for no limit.
 */
sw_status sw_list_segments(const sw_segments *segments, const sw_iter *x, sw_segment_list *list);

/* Checks the types of lazy offsets, before a composite passes them to an operator of its own, where
 * a wrong one would get a message that does not name the argument. */
sw_status sw_check_lazy_segments(const sw_segment_list *list);

/* The most that the segments' lengths can add up to, or INT64_MAX. Ranges may overlap, so each of
 * them can have all the items. */
int64_t sw_most_places(const sw_segment_list *list);

/* Steps of a composite that check the offsets' values, and give in `packed` the boundaries that the
 * segments would have if they lay end to end from 0. */
sw_status sw_pack_segments(sw_composite *composite, const sw_segment_list *list, sw_iter *packed);
/* sw_pack_segments() for no more than the first `most` items of each segment. */
sw_status sw_pack_segment_heads(sw_composite *composite, const sw_segment_list *list, int64_t most,
                                sw_iter *packed);
/* Steps of a composite that turn `count` lengths into count + 1 boundaries, from 0. */
sw_status sw_sum_lengths(sw_composite *composite, sw_iter lengths, int64_t count,
                         sw_iter *boundaries);

/* The operands of a call's segments. They must outlive the call. */
typedef struct {
    sw_node *offsets, *starts;
    struct {
        SW_MEMBERS(SW_SEGMENT_OPTIONS)
    } options;
} sw_bound_segments;

/* Binds the caller's offsets as they are, be they boundaries or ranges. */
sw_status sw_bind_segments(sw_binder *binder, const sw_segment_list *list,
                           sw_bound_segments *bound);
/* Binds boundaries from sw_pack_segments() or sw_sum_lengths(), for SW_GATHERS. `starts` has each
 * segment's first item, or is NULL if places are the items themselves. */
sw_status sw_bind_packed_segments(sw_binder *binder, const sw_iter *packed, const sw_iter *starts,
                                  sw_bound_segments *bound);

static inline sw_segment_args sw_args_of_segments(const sw_segment_list *list) {
    return (sw_segment_args){list->count, list->items};
}

/* For a composer: types the offsets, and emits what device/segments_params.h declares. */
sw_status sw_emit_segments(sw_emitter *e, const sw_bound_segments *bound);
