#include "host/repeats.h"

int64_t sw_drop_repeats(sw_iter *x, sw_shape *shape) {
    int64_t repeats = 1;
    if (x->kind != SW_ITER_ARRAY || !x->strides || x->skipped || shape->count < 2) return 1;
    for (int d = 0; d < shape->ndim; d++)
        if (x->strides[d] == 0) repeats *= shape->length[d], shape->length[d] = 1;
    if (repeats > 1) x->shape = shape->length, shape->count /= repeats;
    return repeats;
}
