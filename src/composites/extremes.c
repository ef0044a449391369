/* argmin and argmax: a reduce over lazy (key, index) records, whose output keeps only the index. */
#include "composites/steps.h"
#include "families/reduce/host.h"
#include "families/segmented_reduce/host.h"

/* Stores the index of the first extreme of `x`, or of each segment unless `segments` is NULL.
 * `kind` is SW_FIRST_MINIMUM or SW_FIRST_MAXIMUM, and `key` may be NULL. */
static sw_status find_first(const char *name, sw_op_kind kind, sw_queue queue, const sw_iter *x,
                            const sw_segments *segments, const sw_iter *out, const sw_op *key) {
    sw_shape shape;
    sw_status status = sw_argument_shape("x", x, &shape);
    if (status == SW_OK && !segments && shape.count == 0)
        status = sw_fail(SW_ERROR_VALUE, "argument 'x' is empty");
    if (status == SW_OK) status = sw_check_holds("out", out, shape.count - 1);
    if (status == SW_OK && segments && out->type && out->type->is_unsigned)
        status =
            sw_fail(SW_ERROR_TYPE, "argument 'out' must be signed, since an empty segment gets -1");
    if (status != SW_OK) return sw_fail(status, "%s: %s", name, sw_last_error());

    const sw_type *counter = sw_signed_index_type(&queue, shape.count);
    sw_iter columns[] = {key ? sw_map(key, x, 1) : *x, sw_counting(counter, 0, 1, shape.count)};
    columns[1].ndim = shape.ndim;
    columns[1].shape = shape.length;
    sw_iter pairs = sw_zip(columns, 2, NULL);
    sw_op op = sw_builtin(kind), index_of = sw_c_op("int64_t index_of(Pair p) { return p.f1; }");
    sw_iter index = sw_map_output(&index_of, out);
    if (segments) return sw_reduce_segments(name, queue, &pairs, segments, &index, &op, NULL, true);
    return sw_reduce_as(name, queue, &pairs, &index, &op, NULL);
}

sw_status sw_argmin(sw_queue queue, sw_iter x, sw_iter out, const sw_op *key) {
    return find_first("argmin", SW_FIRST_MINIMUM, queue, &x, NULL, &out, key);
}

sw_status sw_argmax(sw_queue queue, sw_iter x, sw_iter out, const sw_op *key) {
    return find_first("argmax", SW_FIRST_MAXIMUM, queue, &x, NULL, &out, key);
}

sw_status sw_segmented_argmin(sw_queue queue, sw_iter x, sw_segments segments, sw_iter out,
                              const sw_op *key) {
    return find_first("segmented_argmin", SW_FIRST_MINIMUM, queue, &x, &segments, &out, key);
}

sw_status sw_segmented_argmax(sw_queue queue, sw_iter x, sw_segments segments, sw_iter out,
                              const sw_op *key) {
    return find_first("segmented_argmax", SW_FIRST_MAXIMUM, queue, &x, &segments, &out, key);
}
