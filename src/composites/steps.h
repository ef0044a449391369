/* Checks and steps that the composites share. */
#pragma once
#include "engine/call.h"
#include "engine/composite.h"
#include "model/node.h"

typedef struct {
    const char *name;
    const sw_iter *iter; /* NULL or zeroed if it is not given. */
    unsigned use;        /* As for sw_bind(). */
} sw_argument;

static inline bool sw_is_given(const sw_iter *iter) { return iter && iter->kind; }

/* Finds the type and the number of an input's items, typing any lazy operators in it. */
sw_status sw_inspect_input(const char *argument, const sw_iter *input, const sw_type **type,
                           int64_t *count);
/* Refuses an output that is given but does not have `count` items. */
sw_status sw_check_length(const char *argument, const sw_iter *output, int64_t count);
/* Checks what no one step of a composite can: that its arguments do not overlap, and that the
 * inputs and the order, which several steps may use, update nothing. `order` may be NULL. */
sw_status sw_check_together(const sw_argument *arguments, int count, const sw_order *order);

/* The narrower unsigned type that can index so many items. */
const sw_type *sw_index_type(const sw_queue *queue, int64_t count);

/* The narrower signed type that can index so many items. */
static inline const sw_type *sw_signed_index_type(const sw_queue *queue, int64_t count) {
    return sw_reaches(queue, count, 1LL << 31) ? SW_INT64 : SW_INT32;
}

/* A temporary, in the shape of what it is copied from or to. */
static inline sw_iter sw_in_shape(sw_iter temporary, const sw_shape *shape) {
    if (!shape->is_open) temporary.ndim = shape->ndim, temporary.shape = shape->length;
    return temporary;
}

/* A take whose indices are in range by construction, so that nobody need wait to hear of a fault.
 * If it is an output, its indices must be a permutation. */
static inline sw_iter sw_unchecked_take(const sw_iter *x, const sw_iter *indices) {
    sw_iter take = sw_take(x, indices);
    take.flags |= SW_IN_RANGE | SW_DISTINCT | SW_REARRANGES;
    return take;
}

/* A step that sets out[i] = x[indices[i]], where `indices` is a temporary and all are in range. */
typedef sw_status sw_gatherer(sw_composite *composite, const sw_iter *x, sw_iter indices,
                              const sw_iter *out);
sw_gatherer sw_gather;
/* A gather that leaves out[i] alone where indices[i] is still as sw_clear_indices() left it. */
sw_gatherer sw_gather_where_set;
sw_status sw_clear_indices(sw_composite *composite, sw_iter indices);

/* sw_sort_by_key() as a step. `values` and the outputs may be NULL. */
sw_status sw_sort_step(sw_composite *composite, const sw_iter *keys, const sw_iter *values,
                       const sw_iter *keys_out, const sw_iter *values_out, const sw_order *order);
/* The order that makes each group one run. Complex NaNs are all one key, but have an order among
 * them. That would reorder their group's values, and in a record it would part keys that are equal,
 * so they are made to tie. */
sw_order sw_order_of_groups(const sw_type *key);
