#include "model/line_init.h"

/* The shape of `x` without the axes, or if `keeps_axes` with a length of 1 along them. */
static sw_shape shape_of_lines(const sw_shape *x, uint64_t axes, bool keeps_axes) {
    sw_shape lines = {.count = 1};
    for (int d = 0; d < x->ndim; d++)
        if (keeps_axes || !(axes >> d & 1))
            lines.count *= lines.length[lines.ndim++] = axes >> d & 1 ? 1 : x->length[d];
    return lines;
}

/* The strides, in items, that walk `given` as if it had the shape `lines`. False if none do. */
static bool find_strides(const sw_shape *given, const sw_shape *lines, int64_t *strides) {
    int64_t stride = 1;
    for (int back = 1; back <= lines->ndim; back++) {
        int64_t length = back <= given->ndim ? given->length[given->ndim - back] : 1;
        if (length != 1 && length != lines->length[lines->ndim - back]) return false;
        strides[lines->ndim - back] = length == 1 ? 0 : stride;
        stride *= length;
    }
    return given->ndim <= lines->ndim;
}

/* A take at a strided counter broadcasts any sequence, lazy or stored, with no operator. */
sw_status sw_broadcast_init(const sw_shape *x, uint64_t axes, sw_iter *init,
                            sw_line_init *storage) {
    if (!init->kind) return SW_OK;
    sw_shape given, *lines = &storage->lines;
    SW_TRY(sw_argument_shape("init", init, &given));
    if (given.count == 1) return SW_OK;
    *lines = shape_of_lines(x, axes, given.ndim == x->ndim);
    bool broadcasts = find_strides(&given, lines, storage->strides);
    if (given.count == lines->count && (broadcasts || given.ndim == 1)) return SW_OK;
    if (!broadcasts)
        return sw_fail(SW_ERROR_VALUE,
                       "argument 'init' has shape %s, which does not broadcast to %s, the shape of "
                       "'x' without the folded axes",
                       sw_describe_shape(&given).text, sw_describe_shape(lines).text);
    storage->given = *init;
    storage->places = sw_counting(SW_INT64, 0, 1, lines->count);
    storage->places.ndim = lines->ndim;
    storage->places.shape = lines->length;
    storage->places.strides = storage->strides;
    *init = sw_take(&storage->given, &storage->places);
    init->flags = SW_IN_RANGE;
    return SW_OK;
}
