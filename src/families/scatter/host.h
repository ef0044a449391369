/* The first step of a scatter: finding which of the items for each index is the last. */
#pragma once
#include <swath/swath.h>

/* Stores in `last[i]` the greatest j for which `indices[j]` and `indices[i]` name the same one of
 * `limit` destinations. Negative indices count from the end. If any index is out of range, all of
 * `last` is -1. */
sw_status sw_find_last_occurrences(sw_queue queue, const sw_iter *indices, int64_t limit,
                                   const sw_iter *last);
