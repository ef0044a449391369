#include "model/advance.h"

sw_iter sw_iter_advance(sw_iter x, int64_t count) {
    /* A bad count stays bad, for the call to report. */
    if (x.skipped < 0) return x;
    if (count < 0)
        x.skipped = count;
    else if (__builtin_add_overflow(x.skipped, count, &x.skipped))
        x.skipped = INT64_MAX;
    return x;
}

static void trim_leaf(sw_iter *leaf, int64_t front, int64_t back) {
    bool is_array = leaf->kind == SW_ITER_ARRAY;
    int64_t stride = leaf->strides ? leaf->strides[0] : is_array ? leaf->type->size : leaf->step;
    uint64_t distance = (uint64_t)front * (uint64_t)stride;
    if (is_array)
        leaf->data = (void *)((uintptr_t)leaf->data + distance);
    else
        leaf->start = (int64_t)((uint64_t)leaf->start + distance);
    leaf->count = (leaf->shape ? leaf->shape[0] : leaf->count) - front - back;
    leaf->shape = NULL;
}

/* Parts that have been trimmed, so that a sequence which occurs twice still does afterwards. */
typedef struct trimmed {
    const sw_iter *original;
    int count;
    int64_t front, back;
    struct trimmed *next;
    sw_iter parts[];
} trimmed;

/* Takes items off both ends of a sequence of one dimension, besides those that it skips. */
static sw_status trim(sw_arena *arena, sw_iter *iter, int64_t front, int64_t back, trimmed **done) {
    front += iter->skipped;
    iter->skipped = 0;
    if (!sw_has_parts(iter)) {
        trim_leaf(iter, front, back);
        return SW_OK;
    }
    bool flips = iter->kind == SW_ITER_REVERSE;
    const trimmed wanted = {iter->parts, iter->part_count, flips ? back : front,
                            flips ? front : back, *done};
    for (const trimmed *each = *done; each; each = each->next)
        if (each->original == wanted.original && each->count == wanted.count &&
            each->front == wanted.front && each->back == wanted.back) {
            iter->parts = each->parts;
            return SW_OK;
        }
    trimmed *made = sw_arena_take(arena, sizeof *made + (size_t)wanted.count * sizeof(sw_iter));
    if (!made) return sw_fail_for_memory();
    *made = wanted;
    *done = made;
    sw_shape whole;
    SW_TRY(sw_shape_of(iter, &whole));
    for (int i = 0; i < iter->part_count; i++) {
        sw_shape part;
        made->parts[i] = iter->parts[i];
        SW_TRY(sw_shape_of(&made->parts[i], &part));
        bool is_broadcast = part.ndim == 0 || part.count != whole.count;
        if (!is_broadcast) SW_TRY(trim(arena, &made->parts[i], wanted.front, wanted.back, done));
    }
    iter->parts = made->parts;
    return SW_OK;
}

sw_status sw_move_leaves(sw_arena *arena, const sw_iter **iter) {
    sw_shape shape;
    SW_TRY(sw_shape_of(*iter, &shape));
    if (shape.is_open) return SW_OK;
    sw_iter *copy = sw_arena_take(arena, sizeof *copy);
    if (!copy) return sw_fail_for_memory();
    *copy = **iter;
    *iter = copy;
    return trim(arena, copy, 0, 0, &(trimmed *){NULL});
}
