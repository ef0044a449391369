/* The shapes of sequences. The constructors of sw_iter are here too. */
#pragma once
#include "model/type.h"

enum { SW_MAX_DIMS = 32, SW_MAX_NESTING = 200 };

typedef struct {
    int ndim;
    int64_t count;
    int64_t length[SW_MAX_DIMS];
} sw_shape;

/* Checks the description of a sequence, and broadcasts its parts. */
sw_status sw_shape_of(const sw_iter *iter, sw_shape *shape);
/* Widens `shape` so that both it and `other` broadcast to it. */
sw_status sw_broadcast(sw_shape *shape, const sw_shape *other);

typedef struct {
    char text[120];
} sw_shape_text;
sw_shape_text sw_describe_shape(const sw_shape *shape);
