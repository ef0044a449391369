#include "host/repeats.h"

uint64_t sw_repeating_axes(const sw_iter *x) {
    if (x->kind != SW_ITER_ARRAY || !x->strides || x->skipped) return 0;
    uint64_t axes = 0;
    for (int d = 0; d < x->ndim; d++)
        axes |= (uint64_t)(!x->strides[d] && (x->shape ? x->shape[d] : x->count) > 1) << d;
    return axes;
}

int64_t sw_drop_repeats_along(sw_iter *x, sw_shape *shape, uint64_t axes) {
    int64_t repeats = 1;
    axes &= sw_repeating_axes(x);
    if (!axes || !shape->count) return 1;
    for (int d = 0; d < shape->ndim; d++)
        if (axes >> d & 1) repeats *= shape->length[d], shape->length[d] = 1;
    x->shape = shape->length, shape->count /= repeats;
    return repeats;
}
