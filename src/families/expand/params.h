/* Expand: one result for each place of packed segments. */
#pragma once
#include "device/segments_params.h"

#define SW_EXPAND_OPTIONS(X)                                                                       \
    X(copies, 0,                                                                                   \
      1) /* A place gets the item of `x` that it stands for; else its segment's number. */

/* For gpu.cuh. */
#define SW_EXPAND_CONSTANTS(X)                                                                     \
    X(thread_places, 40) /* The most that a thread has: an odd number of eights. */

enum { SW_EXPAND_FIXED_BYTES = 128 }; /* Of a block's shared memory, beside 2 for each place. */

typedef struct {
    sw_segment_args segments; /* Its `items` is the capacity of `out`. */
} sw_expand_args;

#ifndef SW_HOST
typedef sw_expand_args sw_args;

/* Generated for each call. */
SW_GENERATED_TYPE(item_t, int64_t);
SW_FUNCTION item_t x_at(const int64_t *params, int64_t i);
SW_FUNCTION void out_put(const int64_t *params, int64_t i, SW_IN(item_t) value);
SW_FUNCTION void count_put(const int64_t *params, int64_t i, SW_IN(int64_t) value);
#endif
