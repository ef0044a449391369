#include "engine/overlap.h"
#include "base/numbers.h"

/* The addresses that an array covers, ignoring dimensions whose stride is a multiple of `period`,
 * which is 0 for none. */
typedef struct {
    int64_t start, size;
} extent;

static extent extent_of(const sw_node *array, int64_t period) {
    extent covered = {array->origin, array->type->size};
    for (int d = 0; d < array->ndim; d++) {
        if (period && array->strides[d] % period == 0) continue;
        int64_t span = (array->lengths[d] - 1) * array->strides[d];
        covered.start += sw_min(span, 0);
        covered.size += sw_abs(span);
    }
    return covered;
}

/* Columns of one matrix and fields of one record array fall in different parts of a period. */
static bool apart_in_period(const sw_node *a, const sw_node *b, int64_t period) {
    extent x = extent_of(a, period), y = extent_of(b, period);
    int64_t gap = ((y.start - x.start) % period + period) % period;
    return gap >= x.size && gap + y.size <= period;
}

bool sw_are_apart(const sw_node *a, const sw_node *b) {
    extent x = extent_of(a, 0), y = extent_of(b, 0);
    if (x.start + x.size <= y.start || y.start + y.size <= x.start) return true;
    for (int d = 0; d < a->ndim; d++)
        if (a->strides[d] && apart_in_period(a, b, sw_abs(a->strides[d]))) return true;
    return false;
}

/* Whether slots of `size` bytes at the array's positions are distinct: each stride must clear all
 * that the smaller strides cover. */
static bool slots_are_distinct(const sw_node *array, int64_t size) {
    for (int d = 0; d < array->ndim; d++) {
        int64_t stride = sw_abs(array->strides[d]), covered = size;
        for (int other = 0; other < array->ndim; other++)
            if (other != d && sw_abs(array->strides[other]) <= stride)
                covered += (array->lengths[other] - 1) * sw_abs(array->strides[other]);
        if (array->lengths[d] > 1 && stride < covered) return false;
    }
    return true;
}

static bool is_in_place(const sw_node *out, const sw_node *in) {
    size_t bytes = (size_t)out->ndim * sizeof(int64_t);
    if (!(out->use & in->use & SW_IN_PLACE) || out->ndim != in->ndim ||
        memcmp(out->lengths, in->lengths, bytes) != 0)
        return false;
    if (out->lengths[0] == 1) return true;
    int64_t end = sw_max(out->origin + out->type->size, in->origin + in->type->size);
    return memcmp(out->strides, in->strides, bytes) == 0 &&
           slots_are_distinct(out, end - sw_min(out->origin, in->origin));
}

static sw_status check_pair(const sw_node *out, const sw_node *other) {
    if (other == out || other->lengths[0] == 0 || out->use & other->use & SW_MODIFIED ||
        sw_are_apart(out, other))
        return SW_OK;
    if (out->use & other->use & SW_WRITTEN && out->iter->flags & other->iter->flags & SW_SHARED)
        return SW_OK;
    if (other->use & (SW_WRITTEN | SW_MODIFIED))
        return sw_fail(SW_ERROR_VALUE, "two outputs, in '%s' and '%s', share memory", out->argument,
                       other->argument);
    if (out->use & SW_AT_END || is_in_place(out, other)) return SW_OK;
    return sw_fail(SW_ERROR_OVERLAP, "argument '%s' overlaps '%s'. Copy '%s' first.", out->argument,
                   other->argument, other->argument);
}

sw_status sw_check_overlap(const sw_node *arrays) {
    for (const sw_node *out = arrays; out; out = out->next_array) {
        if (!(out->use & (SW_WRITTEN | SW_MODIFIED)) || out->lengths[0] == 0) continue;
        if (out->use & SW_WRITTEN && !slots_are_distinct(out, out->type->size))
            return sw_fail(SW_ERROR_VALUE,
                           "argument '%s' has items that share memory. Pass an array of its own.",
                           out->argument);
        for (const sw_node *other = arrays; other; other = other->next_array)
            SW_TRY(check_pair(out, other));
    }
    return SW_OK;
}
