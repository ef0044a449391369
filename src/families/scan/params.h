/* Scan: the running fold of a flat sequence. Its options are those of every fold. */
#pragma once
#include "device/fold/params.h"

/* For tasks.h. */
#define SW_SCAN_CONSTANTS(X)                                                                       \
    X(stores_all, 1, 0) /* Else only the last result is stored, which makes a checked reduce. */   \
    X(fold_task_items, 64) /* Of a task of fold_items or check_items: a chunk or a few. */

#ifndef SW_HOST
typedef sw_no_args sw_args;

/* Generated for each call, beside device/fold/params.h's. The tile kernel has the structs x_tile
 * and out_tile instead, and x_at() only if it checks the fold. */
SW_FUNCTION acc_t x_at(const int64_t *params, int64_t i);
SW_FUNCTION void out_put(const int64_t *params, int64_t i, SW_IN(acc_t) value);
#endif
