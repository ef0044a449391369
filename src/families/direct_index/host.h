/* unique and sort without a sort, for arrays of numbers of one or two bytes. */
#pragma once
#include <swath/swath.h>

/* Whether sw_unique_by_direct_index() takes these arguments, which need not have been checked. */
bool sw_can_index_distinct(const sw_iter *x, const sw_iter *out, const sw_unique_extras *extras);
/* sw_unique(), of whose extras only `counts` may be given. */
sw_status sw_unique_by_direct_index(sw_queue queue, const sw_iter *x, const sw_iter *out,
                                    const sw_iter *count, const sw_iter *counts);

/* Whether sw_sort_by_direct_index() takes these arguments, which need not have been checked. */
bool sw_can_index_sorted(const sw_iter *x, const sw_iter *out);
/* sw_sort() in the items' own order. `name` starts any message. */
sw_status sw_sort_by_direct_index(const char *name, sw_queue queue, const sw_iter *x,
                                  const sw_iter *out, bool descending);
