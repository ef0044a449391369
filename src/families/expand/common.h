/* What the expansion's two kernels share. */
#pragma once
#include "params.h"

#include "device/segments.h"

/* Stores the result for a place of `segment`, whose shift_of() is `shift`: the segment's number, or
 * under SW_COPIES the item that the place stands for. */
SW_FUNCTION void put_place(const int64_t *params, int64_t place, int64_t segment, int64_t shift) {
#if SW_COPIES
    out_put(params, place, x_at(params, place + shift));
#else
    out_put(params, place, segment);
#endif
}
