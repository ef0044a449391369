/* Records skipped items in a sequence, and later pushes them down to its terminals. */
#include "model/advance.h"

sw_iter sw_iter_advance(sw_iter x, int64_t count) {
    /* A negative count is kept, so that the call that gets the sequence reports it. */
    if (x.skipped < 0) return x;
    if (count < 0)
        x.skipped = count;
    else if (__builtin_add_overflow(x.skipped, count, &x.skipped))
        x.skipped = INT64_MAX;
    return x;
}

/* Removes items from both ends of a one-dimensional terminal: a sequence with no parts. */
static void trim_terminal(sw_iter *terminal, int64_t front, int64_t back) {
    bool is_array = terminal->kind == SW_ITER_ARRAY;
    int64_t stride = terminal->strides ? terminal->strides[0]
                     : is_array        ? terminal->type->size
                                       : terminal->step;
    uint64_t distance = (uint64_t)front * (uint64_t)stride;
    if (is_array)
        terminal->data = (void *)((uintptr_t)terminal->data + distance);
    else
        terminal->start = (int64_t)((uint64_t)terminal->start + distance);
    terminal->count = (terminal->shape ? terminal->shape[0] : terminal->count) - front - back;
    terminal->shape = NULL;
}

/* A memo of the part lists trimmed so far. A subsequence that occurs twice gets one trimmed copy,
 * so the binder still recognises it as shared. */
typedef struct trimmed {
    const sw_iter *original;
    int count;
    int64_t front, back;
    struct trimmed *next;
    sw_iter parts[];
} trimmed;

/* Removes `front` and `back` items from the ends of a one-dimensional sequence, in addition to
 * those that it skips. Broadcast parts stay as they are. */
static sw_status trim(sw_arena *arena, sw_iter *iter, int64_t front, int64_t back, trimmed **done) {
    front += iter->skipped;
    iter->skipped = 0;
    if (!sw_has_parts(iter)) {
        trim_terminal(iter, front, back);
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

sw_status sw_resolve_skipped(sw_arena *arena, const sw_iter **iter) {
    sw_shape shape;
    SW_TRY(sw_shape_of(*iter, &shape));
    if (shape.is_open) return SW_OK;
    sw_iter *copy = sw_arena_take(arena, sizeof *copy);
    if (!copy) return sw_fail_for_memory();
    *copy = **iter;
    *iter = copy;
    return trim(arena, copy, 0, 0, &(trimmed *){NULL});
}
