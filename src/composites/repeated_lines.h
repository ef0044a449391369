/* Algorithms along some axes of an array that is broadcast along others. Its lines then repeat, so
 * each distinct one is computed once, into a temporary that is broadcast into the output. */
#pragma once
#include "model/shape.h"

enum { SW_MOST_LINE_OUTPUTS = 2 };

/* An algorithm whose results for a line depend on nothing but the line's items, and which has no
 * other effect. Its arguments have been checked. */
typedef struct {
    const char *name;
    const sw_iter *x;
    uint64_t axes;                             /* Bit d is set if the lines run along axis d. */
    const sw_iter *outs[SW_MOST_LINE_OUTPUTS]; /* NULL or zeroed if not given. */
    /* An output is `sets` arrays in the shape of `x`, but with a length of `each` along `axes`. */
    int64_t sets, each;
    int64_t item_cost; /* The time that an item takes, where that of a fold is 1. */
    sw_status (*run)(sw_queue queue, const sw_iter *x, const sw_iter *outs, const void *arguments);
    const void *arguments;
} sw_line_algorithm;

/* Runs the algorithm on the distinct lines, and sets `*status`. False, with nothing done, if that
 * would not pay, or if there is no memory for it. */
bool sw_run_on_distinct_lines(sw_queue queue, const sw_line_algorithm *algorithm,
                              sw_status *status);
