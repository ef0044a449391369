/* Reduce: folds a flat sequence to one value, in order. Its options are those of every fold. */
#pragma once
#include "device/fold/params.h"

#define SW_REDUCE_CONSTANTS(X)                                                                     \
    X(reduces_unstaged, 1, 0) /* The tile kernel has a path without shared memory, for few items.  \
                               */

#ifndef SW_HOST
typedef sw_no_args sw_args;

/* Generated for each call, beside device/fold/params.h's. The tile kernels have x_tile too. */
SW_FUNCTION acc_t x_at(const int64_t *params, int64_t i);
SW_FUNCTION void out_put(const int64_t *params, int64_t i, SW_IN(acc_t) value);
#endif
