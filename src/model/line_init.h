/* The init of a fold along an axis, broadcast to an item for each line. */
#pragma once
#include "model/shape.h"

/* What a broadcast init points to. */
typedef struct {
    sw_iter given, places;
    sw_shape lines;
    int64_t strides[SW_MAX_DIMS];
} sw_line_init;

/* Leaves `init` with one item, or with one for each line of the shape `x`, in C order. The lines
 * run along the axes whose bits are set. `storage` must outlive the call. */
sw_status sw_broadcast_init(const sw_shape *x, uint64_t axes, sw_iter *init, sw_line_init *storage);
