/* Folds along an axis. A single line takes the ordinary fold, lines of adjacent items the folds of
 * rows, and other lines the folds of columns. A sequential operator has its own kernels for all. */
#include "base/error.h"
#include "composites/rows.h"
#include "families/axis/host.h"
#include "families/sequential/host.h"
#include "model/line_init.h"

sw_status sw_split_at(const sw_iter *x, int axis, sw_columns *columns) {
    sw_shape shape;
    SW_TRY(sw_argument_shape("x", x, &shape));
    if (axis < -shape.ndim || axis >= shape.ndim)
        return sw_fail(SW_ERROR_VALUE, "axis %d is out of bounds for 'x', whose shape is %s", axis,
                       sw_describe_shape(&shape).text);
    if (axis < 0) axis += shape.ndim;
    *columns = (sw_columns){.outer = 1, .length = shape.length[axis], .inner = 1};
    int64_t lines = 1;
    for (int d = 0; d < shape.ndim; d++) {
        if (d == axis) continue;
        int64_t *side = d < axis ? &columns->outer : &columns->inner;
        if (__builtin_mul_overflow(lines, shape.length[d], &lines) ||
            __builtin_mul_overflow(*side, shape.length[d], side))
            return sw_fail(SW_ERROR_VALUE, "argument 'x' has 2^63 lines or more");
    }
    return SW_OK;
}

static sw_status fold_axis(bool is_scan, sw_queue queue, const sw_iter *x, int axis,
                           const sw_iter *out, const sw_op *op, const sw_fold *options) {
    const char *name = is_scan ? "scan" : "reduce";
    sw_fold fold = options ? *options : (sw_fold){0};
    sw_columns shape = {0};
    sw_line_init init;
    sw_status status = is_scan ? SW_OK : sw_check_reduce_options(&fold);
    if (status == SW_OK) status = sw_split_at(x, axis, &shape);
    if (status == SW_OK) status = sw_broadcast_init(x, axis, &fold.init, &init);
    if (status != SW_OK) return sw_fail(status, "%s: %s", name, sw_last_error());
    int64_t lines = shape.outer * shape.inner;
    if (lines == 1) return (is_scan ? sw_scan : sw_reduce)(queue, *x, *out, *op, &fold);
    if (lines == 0) sw_drop_empty_init(&fold);
    if (sw_is_sequential(op))
        return sw_fold_lines_sequentially(name, is_scan, queue, x, &shape, out, op, &fold);
    if (lines && shape.length && shape.inner == 1)
        return (is_scan ? sw_scan_rows : sw_reduce_rows)(name, queue, x, lines, shape.length, out,
                                                         op, &fold);
    return sw_fold_columns(name, is_scan, queue, x, shape, out, op, &fold);
}

sw_status sw_reduce_axis(sw_queue queue, sw_iter x, int axis, sw_iter out, sw_op op,
                         const sw_fold *fold) {
    return fold_axis(false, queue, &x, axis, &out, &op, fold);
}

sw_status sw_scan_axis(sw_queue queue, sw_iter x, int axis, sw_iter out, sw_op op,
                       const sw_fold *fold) {
    return fold_axis(true, queue, &x, axis, &out, &op, fold);
}
