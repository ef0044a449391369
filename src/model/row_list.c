#include "model/row_list.h"

#include <inttypes.h>

static sw_shape shape_of_row(const sw_row_list *rows) {
    sw_shape row = {.ndim = rows->row_ndim, .count = rows->width};
    memcpy(row.length, rows->shape.length + rows->shape.ndim - row.ndim,
           (size_t)row.ndim * sizeof *row.length);
    return row;
}

/* Sets `width` and `stored`. A shape's nonzero lengths have a product that fits. */
static void split_shape(sw_row_list *rows) {
    rows->width = rows->stored = 1;
    for (int d = 0; d < rows->shape.ndim; d++)
        *(d < rows->shape.ndim - rows->row_ndim ? &rows->stored : &rows->width) *=
            rows->shape.length[d];
}

sw_status sw_list_rows(const char *argument, const sw_iter *iter, sw_row_list *rows) {
    sw_shape shape;
    SW_TRY(sw_argument_shape(argument, iter, &shape));
    *rows = (sw_row_list){.argument = argument,
                          .sequence = iter,
                          .count = shape.count,
                          .is_indexed = iter->kind != SW_ITER_ROWS || iter->skipped,
                          .is_distinct = true};
    while (iter->kind != SW_ITER_ROWS) {
        bool takes = iter->kind == SW_ITER_TAKE;
        rows->is_distinct &= !takes || iter->flags & SW_DISTINCT;
        iter = takes ? iter->source : iter->parts;
        if (takes) SW_TRY(sw_argument_shape(argument, iter, &shape));
    }
    rows->elements = iter->parts;
    SW_TRY(sw_argument_shape(argument, rows->elements, &rows->shape));
    rows->row_ndim = rows->shape.ndim - 1;
    split_shape(rows);
    if (__builtin_mul_overflow(rows->count, rows->width, &shape.count))
        return sw_fail(SW_ERROR_VALUE, "argument '%s' has 2^63 elements or more", argument);
    return SW_OK;
}

static sw_status check_row_shapes(const sw_row_list *rows, const sw_row_list *like) {
    const sw_shape got = shape_of_row(rows), expected = shape_of_row(like);
    if (got.ndim == expected.ndim &&
        memcmp(got.length, expected.length, (size_t)got.ndim * sizeof *got.length) == 0)
        return SW_OK;
    return sw_fail(SW_ERROR_VALUE,
                   "argument '%s': expected rows of the shape %s, as in '%s', got the shape %s",
                   rows->argument, sw_describe_shape(&expected).text, like->argument,
                   sw_describe_shape(&rows->shape).text);
}

sw_status sw_list_row_output(const char *argument, const sw_iter *iter, const sw_row_list *like,
                             sw_row_list *rows) {
    if (sw_are_rows(iter)) {
        SW_TRY(sw_list_rows(argument, iter, rows));
        return check_row_shapes(rows, like);
    }
    *rows = (sw_row_list){
        .argument = argument, .sequence = iter, .elements = iter, .is_distinct = true};
    SW_TRY(sw_argument_shape(argument, iter, &rows->shape));
    if (rows->shape.is_open) {
        rows->width = like->width;
        rows->count = rows->stored = INT64_MAX;
        return SW_OK;
    }
    rows->row_ndim = like->row_ndim < rows->shape.ndim ? like->row_ndim : rows->shape.ndim;
    split_shape(rows);
    rows->count = rows->stored;
    return check_row_shapes(rows, like);
}

sw_status sw_list_row_source(const char *argument, const sw_iter *iter, const sw_row_list *like,
                             sw_row_list *rows) {
    if (sw_are_rows(iter)) {
        SW_TRY(sw_list_rows(argument, iter, rows));
        SW_TRY(check_row_shapes(rows, like));
        return sw_check_row_count(rows, like->count);
    }
    *rows = (sw_row_list){.argument = argument,
                          .sequence = iter,
                          .elements = iter,
                          .row_ndim = like->row_ndim,
                          .width = like->width,
                          .stored = like->count,
                          .count = like->count};
    sw_shape leading, given;
    SW_TRY(sw_shape_of(like->sequence, &leading));
    SW_TRY(sw_shape_with_rows(&leading, like, &rows->shape));
    SW_TRY(sw_argument_shape(argument, iter, &given));
    bool fits = given.ndim <= rows->shape.ndim;
    for (int back = 1; fits && back <= given.ndim; back++) {
        int64_t length = given.length[given.ndim - back];
        fits = length == 1 || length == rows->shape.length[rows->shape.ndim - back];
    }
    if (fits) return SW_OK;
    return sw_fail(SW_ERROR_VALUE, "argument '%s' has rows in the shape %s, but the input's is %s",
                   like->argument, sw_describe_shape(&rows->shape).text,
                   sw_describe_shape(&given).text);
}

sw_status sw_check_row_count(const sw_row_list *rows, int64_t count) {
    if (rows->shape.is_open || rows->count == count) return SW_OK;
    return sw_fail(SW_ERROR_VALUE, "argument '%s': expected %" PRId64 " row%s, got %" PRId64,
                   rows->argument, count, count == 1 ? "" : "s", rows->count);
}

sw_status sw_shape_with_rows(const sw_shape *leading, const sw_row_list *rows, sw_shape *shape) {
    const sw_shape row = shape_of_row(rows);
    *shape = *leading;
    shape->ndim += row.ndim;
    if (shape->ndim > SW_MAX_DIMS || __builtin_mul_overflow(shape->count, row.count, &shape->count))
        return sw_fail(SW_ERROR_VALUE, "%s rows of the shape %s have too many axes or elements",
                       sw_describe_shape(leading).text, sw_describe_shape(&row).text);
    memcpy(shape->length + leading->ndim, row.length, (size_t)row.ndim * sizeof *row.length);
    return SW_OK;
}

sw_status sw_replace_rows(sw_arena *arena, const sw_row_list *rows, sw_iter stand_in,
                          const sw_iter **result) {
    for (const sw_iter *iter = rows->sequence;; iter = *result) {
        sw_iter *copy = sw_arena_take(arena, sizeof *copy);
        if (!copy) return sw_fail_for_memory();
        *result = copy;
        if (!rows->is_indexed || iter->kind == SW_ITER_ROWS) {
            *copy = sw_iter_advance(stand_in, rows->is_indexed ? iter->skipped : 0);
            return SW_OK;
        }
        *copy = *iter;
        result = iter->kind == SW_ITER_TAKE ? &copy->source : &copy->parts;
    }
}

sw_status sw_row_numbers(sw_arena *arena, const sw_row_list *rows, const sw_iter **numbers) {
    return sw_replace_rows(arena, rows, sw_counting(SW_INT64, 1, 1, rows->stored), numbers);
}

bool sw_has_dense_rows(const sw_row_list *rows, int64_t *stride) {
    const sw_iter *array = rows->elements;
    if (array->kind != SW_ITER_ARRAY || array->skipped || !array->type->size ||
        array->ndim != rows->shape.ndim)
        return false;
    /* Each axis must step over all of the next one, but for the innermost that counts rows. */
    int64_t expected = array->type->size;
    bool has_stride = false;
    *stride = 0;
    for (int d = array->ndim - 1; d >= 0; d--) {
        int64_t length = array->shape ? array->shape[d] : array->count;
        if (length != rows->shape.length[d]) return false;
        if (length == 1) continue;
        int64_t step = array->strides ? array->strides[d] : expected;
        if (!has_stride && d < array->ndim - rows->row_ndim)
            *stride = expected = step, has_stride = true;
        if ((step != expected && rows->shape.count) ||
            __builtin_mul_overflow(expected, length, &expected))
            return false;
    }
    return true;
}

sw_status sw_refuse_rows(const char *argument) {
    return sw_fail(SW_ERROR_TYPE,
                   "argument '%s' has rows, from sw.rows() or sw_rows(), which are not taken here. "
                   "Pass the array itself, with an axis if there is one, or a number for each row. "
                   "A map or zip goes inside sw.rows().",
                   argument);
}
