/* The contract between host/segments.c and device/segments.h, which has the terms. A family that
 * reads offsets has an sw_segment_args named `segments` in its args. */
#pragma once
#include "device/contract.h"

#define SW_SEGMENT_OPTIONS(X)                                                                      \
    X(has_starts, 0, 1) /* The starts are a sequence of their own; else they are the offsets. */   \
    X(gathers, 0, 1, 0) /* The offsets are packed: checked, and running end to end from 0. */

typedef struct {
    int64_t count; /* Of segments. */
    int64_t items; /* That the segments must stay within. */
} sw_segment_args;

#ifndef SW_HOST
/* Generated for each call. The offsets are boundaries, one more than there are segments; but with
 * SW_HAS_STARTS and without SW_GATHERS, they are the segments' ends. */
SW_FUNCTION int64_t offsets_at(const int64_t *params, int64_t i);
SW_FUNCTION int64_t starts_at(const int64_t *params, int64_t i);
#endif
