/* The segmented reduce, for the algorithms that are built on it. */
#pragma once
#include <swath/swath.h>

/* sw_segmented_reduce(), with messages that start with `name`. With `finds_index`, the items are
 * (key, index) records. Each segment's index is then counted from its start, or is -1 if the
 * segment is empty. */
sw_status sw_reduce_segments(const char *name, sw_queue queue, const sw_iter *x,
                             const sw_segments *segments, const sw_iter *out, const sw_op *op,
                             const sw_fold *fold, bool finds_index);
