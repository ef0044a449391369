/* Validates a sequence's description, and finds its shape by NumPy's broadcasting rules. */
#include "model/shape.h"
#include "base/buffer.h"
#include "base/numbers.h"

#include <inttypes.h>
#include <stdio.h>

sw_shape_text sw_describe_shape(const sw_shape *shape) {
    sw_shape_text result = {"("};
    size_t end = 1;
    for (int d = 0; d < shape->ndim && end < sizeof result.text - 24; d++)
        end += (size_t)sprintf(result.text + end, "%s%" PRId64, d ? ", " : "", shape->length[d]);
    memcpy(result.text + end, ")", 2);
    return result;
}

static sw_status count_items(sw_shape *shape) {
    int64_t nonzero = 1;
    bool empty = false;
    for (int d = 0; d < shape->ndim; d++) {
        empty |= shape->length[d] == 0;
        if (shape->length[d] < 0 ||
            __builtin_mul_overflow(nonzero, sw_max(shape->length[d], 1), &nonzero))
            return sw_fail(SW_ERROR_VALUE, "the shape %s is negative or has 2^63 items or more",
                           sw_describe_shape(shape).text);
    }
    shape->count = empty ? 0 : nonzero;
    return SW_OK;
}

sw_status sw_broadcast(sw_shape *shape, const sw_shape *other) {
    if (!shape || !other || (unsigned)shape->ndim > SW_MAX_DIMS ||
        (unsigned)other->ndim > SW_MAX_DIMS)
        return sw_fail(SW_ERROR_VALUE, "expected two shapes of at most %d dimensions", SW_MAX_DIMS);
    int ndim = (int)sw_max(shape->ndim, other->ndim);
    int64_t lengths[SW_MAX_DIMS] = {0};
    for (int back = 1; back <= ndim; back++) {
        int64_t a = back <= shape->ndim ? shape->length[shape->ndim - back] : 1;
        int64_t b = back <= other->ndim ? other->length[other->ndim - back] : 1;
        if (a != b && a != 1 && b != 1)
            return sw_fail(SW_ERROR_VALUE, "the shapes %s and %s do not broadcast together",
                           sw_describe_shape(shape).text, sw_describe_shape(other).text);
        lengths[ndim - back] = a == 1 ? b : a;
    }
    shape->ndim = ndim;
    shape->is_open &= other->is_open;
    memcpy(shape->length, lengths, (size_t)ndim * sizeof *lengths);
    return count_items(shape);
}

static sw_status check_item_type(const sw_iter *iter) {
    if (!iter->type) return sw_fail(SW_ERROR_TYPE, "the type is NULL (%s)", sw_last_error());
    if (iter->type->item)
        return sw_fail(SW_ERROR_TYPE, "expected numbers or records, got %s. Make it a field.",
                       SW_NAME_OF(iter->type));
    if (iter->kind != SW_ITER_ARRAY && iter->kind != SW_ITER_VALUE &&
        (iter->type->category != SW_INTEGER || iter->type->swapped))
        return sw_fail(SW_ERROR_TYPE,
                       "a counter's type must be an integer, got %s. Map it to that.",
                       SW_NAME_OF(iter->type));
    return SW_OK;
}

static sw_status check_generator(const sw_generator *generator) {
    if (!generator || !generator->advance)
        return sw_fail(SW_ERROR_VALUE, "expected a generator that has an 'advance'");
    if (generator->state.kind != SW_ITER_VALUE || generator->state.ndim)
        return sw_fail(SW_ERROR_VALUE, "a generator's state must be one value, from sw_value()");
    sw_shape shape;
    sw_status status = sw_shape_of(&generator->state, &shape);
    return status == SW_OK ? SW_OK : sw_fail(status, "a generator's state: %s", sw_last_error());
}

static sw_status shape_of_terminal(const sw_iter *iter, sw_shape *shape) {
    SW_TRY(iter->kind == SW_ITER_GENERATE ? check_generator(iter->generator)
                                          : check_item_type(iter));
    if (iter->ndim < 0 || iter->ndim > SW_MAX_DIMS || (iter->ndim > 1 && !iter->shape))
        return sw_fail(SW_ERROR_VALUE, "expected a shape of at most %d dimensions, got %d",
                       SW_MAX_DIMS, iter->ndim);
    shape->ndim = iter->ndim;
    shape->is_open = false;
    for (int d = 0; d < iter->ndim; d++)
        shape->length[d] = iter->shape ? iter->shape[d] : iter->count;
    SW_TRY(count_items(shape));
    bool reads_memory = iter->kind == SW_ITER_VALUE ||
                        (iter->kind == SW_ITER_ARRAY && shape->count && iter->type->size);
    return reads_memory && !iter->data ? sw_fail(SW_ERROR_VALUE, "the data pointer is NULL")
                                       : SW_OK;
}

/* A memo entry: the shape that a list of parts broadcasts to. Without the memo, nested sequences
 * that share parts would take exponential time. */
typedef struct {
    const sw_iter *parts;
    int part_count;
    sw_shape shape;
} known_shape;

static sw_status shape_at_depth(const sw_iter *iter, sw_shape *shape, int depth, sw_buffer *known);

static sw_status shape_of_parts(const sw_iter *iter, sw_shape *shape, int depth, sw_buffer *known) {
    for (size_t i = 0; i < known->size / sizeof(known_shape); i++) {
        const known_shape *entry = (const known_shape *)known->data + i;
        if (entry->parts != iter->parts || entry->part_count != iter->part_count) continue;
        *shape = entry->shape;
        return SW_OK;
    }
    SW_TRY(shape_at_depth(&iter->parts[0], shape, depth + 1, known));
    for (int i = 1; i < iter->part_count; i++) {
        sw_shape part = {0};
        SW_TRY(shape_at_depth(&iter->parts[i], &part, depth + 1, known));
        SW_TRY(sw_broadcast(shape, &part));
    }
    known_shape *added = depth ? (known_shape *)sw_buffer_extend(known, sizeof *added) : NULL;
    if (added) *added = (known_shape){iter->parts, iter->part_count, *shape};
    return known->failed ? sw_fail_for_memory() : SW_OK;
}

static sw_status keep_first_axis(sw_shape *shape) {
    if (shape->ndim == 0) return sw_fail(SW_ERROR_VALUE, "rows need an array with an axis");
    shape->ndim = 1, shape->count = shape->length[0];
    return SW_OK;
}

static sw_status shape_before_advance(const sw_iter *iter, sw_shape *shape, int depth,
                                      sw_buffer *known) {
    switch (iter->kind) {
    case SW_ITER_ARRAY:
    case SW_ITER_VALUE:
    case SW_ITER_COUNTING:
    case SW_ITER_GENERATE:
    case SW_ITER_SHUFFLED: return shape_of_terminal(iter, shape);
    case SW_ITER_DISCARD: *shape = (sw_shape){.is_open = true, .count = 1}; return SW_OK;
    case SW_ITER_TAKE:
    case SW_ITER_REVERSE:
    case SW_ITER_MAP:
    case SW_ITER_ZIP:
    case SW_ITER_ROWS:
    case SW_ITER_MAP_OUTPUT: break;
    default: return sw_fail(SW_ERROR_VALUE, "expected a sequence, such as sw_array() makes");
    }
    if (!iter->parts || iter->part_count < 1 || (iter->kind == SW_ITER_TAKE && !iter->source))
        return sw_fail(SW_ERROR_VALUE, "expected at least one input");
    if (depth == SW_MAX_NESTING)
        return sw_fail(SW_ERROR_VALUE, "sequences may nest at most %d deep", SW_MAX_NESTING);
    SW_TRY(shape_of_parts(iter, shape, depth, known));
    return iter->kind == SW_ITER_ROWS ? keep_first_axis(shape) : SW_OK;
}

static sw_status shape_at_depth(const sw_iter *iter, sw_shape *shape, int depth, sw_buffer *known) {
    SW_TRY(shape_before_advance(iter, shape, depth, known));
    int64_t skipped = iter->skipped;
    if (skipped < 0)
        return sw_fail(SW_ERROR_VALUE, "cannot advance by a negative count, %" PRId64, skipped);
    if (skipped == 0 || shape->is_open) return SW_OK;
    if (shape->ndim != 1)
        return sw_fail(SW_ERROR_VALUE,
                       "only a sequence of one dimension advances, got the shape %s",
                       sw_describe_shape(shape).text);
    if (skipped > shape->count)
        return sw_fail(SW_ERROR_VALUE,
                       "advancing by %" PRId64 " goes past the end of %" PRId64 " items", skipped,
                       shape->count);
    shape->length[0] = shape->count -= skipped;
    return SW_OK;
}

sw_status sw_shape_of(const sw_iter *iter, sw_shape *shape) {
    if (!iter || !shape) return sw_fail(SW_ERROR_VALUE, "the sequence or its shape is NULL");
    known_shape storage[8];
    sw_buffer known = {.data = (char *)storage, .capacity = sizeof storage};
    sw_status status = shape_at_depth(iter, shape, 0, &known);
    sw_buffer_free(&known);
    return status;
}

sw_status sw_argument_shape(const char *argument, const sw_iter *iter, sw_shape *shape) {
    sw_status status = sw_shape_of(iter, shape);
    return status == SW_OK ? SW_OK
                           : sw_fail(status, "argument '%s': %s", argument, sw_last_error());
}

/* The largest n such that the number type holds every integer in [0, 2^n) exactly. */
static int64_t exact_bits(const sw_type *number) {
    if (number->category == SW_INTEGER) return 8 * number->size - !number->is_unsigned;
    if (number->has_halves) return number->kind == SW_KIND_FLOAT16 ? 11 : 8;
    return number->alignment == 4 ? 24 : 53;
}

sw_status sw_check_count(const char *argument, const sw_shape *shape, int64_t count) {
    if (shape->is_open || shape->count == count) return SW_OK;
    return sw_fail(SW_ERROR_VALUE, "argument '%s': expected %" PRId64 " item%s, got %" PRId64,
                   argument, count, count == 1 ? "" : "s", shape->count);
}

sw_status sw_check_one_axis(const char *argument, const sw_shape *shape, const char *remedy) {
    if (shape->ndim < 2 || shape->count == shape->length[0]) return SW_OK;
    return sw_fail(
        SW_ERROR_VALUE,
        "argument '%s': expected one axis, got the shape %s. To take it flat, reshape it "
        "to (-1,); %s.",
        argument, sw_describe_shape(shape).text, remedy);
}

sw_status sw_check_axis(const char *argument, const sw_shape *shape, int *axis) {
    if (*axis < -shape->ndim || *axis >= shape->ndim)
        return sw_fail(SW_ERROR_VALUE, "axis %d is out of bounds for '%s', whose shape is %s",
                       *axis, argument, sw_describe_shape(shape).text);
    if (*axis < 0) *axis += shape->ndim;
    return SW_OK;
}

sw_status sw_check_axes(const sw_shape *shape, int64_t axes) {
    if (!((uint64_t)axes >> shape->ndim)) return SW_OK;
    return sw_fail(SW_ERROR_VALUE,
                   "argument 'axes' is 0x%" PRIx64 ", but 'x' has the shape %s. Set bit d for "
                   "axis d.",
                   (uint64_t)axes, sw_describe_shape(shape).text);
}

const char *sw_advice_on_rows(const sw_shape *a, const sw_shape *b) {
    const sw_shape *matrix = a->ndim > b->ndim ? a : b, *flat = matrix == a ? b : a;
    return flat->ndim == 1 && matrix->ndim > 1 && matrix->length[0] == flat->count
               ? ". For an array's rows as items, pass sw.rows(x) or sw_rows()."
               : "";
}

sw_status sw_check_value_count(const sw_iter *keys, const sw_iter *values) {
    sw_shape of_keys, of_values;
    SW_TRY(sw_argument_shape("keys", keys, &of_keys));
    SW_TRY(sw_argument_shape("values", values, &of_values));
    if (of_keys.count == of_values.count) return SW_OK;
    return sw_fail(SW_ERROR_VALUE, "there are %" PRId64 " keys, but %" PRId64 " values%s",
                   of_keys.count, of_values.count, sw_advice_on_rows(&of_keys, &of_values));
}

sw_status sw_check_holds(const char *argument, const sw_iter *output, int64_t most) {
    while (output && (output->kind == SW_ITER_REVERSE || output->kind == SW_ITER_TAKE))
        output = output->kind == SW_ITER_TAKE ? output->source : output->parts;
    const sw_type *type = output && output->kind == SW_ITER_ARRAY ? output->type : NULL;
    if (!type || type->category > SW_COMPLEX || most >> sw_min(exact_bits(type), 63) <= 0)
        return SW_OK;
    return sw_fail(SW_ERROR_TYPE, "argument '%s' is %s, but may have to hold %" PRId64, argument,
                   SW_NAME_OF(type), most);
}
