/* The items of some ranks in each line or segment, for top_k and quantile. */
#pragma once
#include "families/order_statistics/params.h"
#include "host/segments.h"

typedef struct {
    const sw_iter *x;
    const sw_op *key;      /* Or NULL. */
    int64_t lines, length; /* The lines are consecutive in `x`. */
    const sw_iter *out;    /* Gets items, or quantiles. It may be zeroed. */

    /* For the best `k` of each line. They go down the columns of matrices that have `out_stride`
     * columns, one for each line. */
    int64_t k, out_stride;
    bool largest;
    const sw_iter *indices_out; /* It may be zeroed. */
    /* For the best of each segment instead, with the boundaries between their results in a
     * temporary. The outputs then take as many as fit. */
    const sw_segment_list *segments;
    const sw_iter *boundaries;

    /* For quantiles, if not NULL: all lines' first goes first in `out`, then their second. */
    const double *fractions;
    int64_t fraction_count;
    int64_t repeats; /* How many equal items each one stands for. */
    sw_quantile_method method;
    const sw_type *between_type; /* That of values between two items, or NULL for items. */
    bool is_sorted;              /* Each line is in the order of its keys. */
} sw_order_statistics;

/* Whether the family can find `k` ranks of lines of this length, by such keys. */
bool sw_finds_ranks(const sw_type *key, int64_t k, int64_t length);

/* Messages start with `name`. */
sw_status sw_find_order_statistics(const char *name, sw_queue queue,
                                   const sw_order_statistics *asked);
