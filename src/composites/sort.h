/* The sort of consecutive rows, to which sort_axis.c brings the lines along any axis. */
#pragma once
#include <swath/swath.h>

#include "device/sort/params.h"

typedef struct {
    const char *name;
    /* The keys and the values, taken flat. Values that are not given are zeroed, and so is the
     * keys' output of an argsort. */
    sw_iter in[SW_COLUMNS], out[SW_COLUMNS];
    const sw_order *order;
    int64_t count, length; /* Of all the items, and of one row. */
    bool gives_indices;    /* The values' output gets the index in its row that each key had. */
} sw_row_sort;

sw_status sw_sort_rows(sw_queue queue, const sw_row_sort *rows);
