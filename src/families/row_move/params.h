/* Row move: a copy, gather or scatter of rows whose width is known only at run time. */
#pragma once
#include "device/rows_params.h"

/* The rows are moved in *units*. If both sides are dense, they have one type, and a unit is the
 * widest load that their addresses allow. Otherwise neither is, and a unit is an element. */
#define SW_ROW_MOVE_CONSTANTS(X) X(batch, 4) /* The units that a GPU thread loads at once. */

typedef struct {
    sw_row_args rows;
    const int64_t *count; /* NULL, or a bound on the rows beside the step's count. */
    int64_t unit_bytes;   /* Of dense rows. On the CPU it is 1. */
    int64_t row_units;
    int64_t task_units;            /* On the CPU. */
    int64_t warp_rows, warp_units; /* The quotient and remainder of a warp's size by `row_units`. */
} sw_row_move_args;

#ifndef SW_HOST
typedef sw_row_move_args sw_args;

/* Generated for each call, unless the rows are dense. The index counts elements. */
SW_GENERATED_TYPE(element_t, float);
SW_FUNCTION element_t x_at(const int64_t *params, int64_t i);
SW_FUNCTION void out_put(const int64_t *params, int64_t i, SW_IN(element_t) value);
#endif
