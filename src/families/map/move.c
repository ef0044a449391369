#include "base/numbers.h"
/* Copies of large records as bytes. Their fields play no part, so the program is small. */
#include "families/map/host.h"
#include "host/tasks.h"

#include <inttypes.h>

enum { SECTOR_BYTES = 32 };

const sw_iter *sw_array_behind(const sw_iter *iter) {
    if (iter->kind == SW_ITER_TAKE) iter = iter->source;
    return iter && iter->kind == SW_ITER_ARRAY && iter->type ? iter : NULL;
}

bool sw_only_moves(const sw_iter *x, const sw_iter *out) {
    const sw_iter *from = sw_array_behind(x), *to = sw_array_behind(out);
    if (out->kind == SW_ITER_TAKE && !(out->flags & SW_DISTINCT)) return false;
    return from && to && from->type == to->type && to->type->fields && to->type->size &&
           (!to->type->has_gaps || to->flags & SW_OWNS_PADDING);
}

bool sw_is_worth_moving(const sw_iter *x, const sw_iter *out) {
    int64_t size = sw_array_behind(x)->type->size;
    return size > SW_REGISTER_BYTES || (size >= SECTOR_BYTES && (x->source || out->source));
}

int64_t sw_move_unit(const sw_map_operands *map) {
    const sw_node *x = map->x, *out = map->out;
    const sw_node *arrays[] = {x->source ? x->source : x, out->source ? out->source : out};
    int64_t bits = arrays[0]->type->size | 16;
    for (int i = 0; i < 2; i++) {
        bits |= arrays[i]->origin;
        for (int d = 0; d < arrays[i]->ndim; d++) bits |= arrays[i]->strides[d];
    }
    return sw_low_bit(bits);
}

/* How many bytes a checked array has, if they are all adjacent and in order; else 0. */
static int64_t dense_bytes(const sw_iter *array) {
    int64_t bytes = array->type->size;
    if (array->kind != SW_ITER_ARRAY || array->skipped) return 0;
    for (int d = array->ndim - 1; d >= 0; d--) {
        int64_t length = array->shape ? array->shape[d] : array->count;
        if ((array->strides && length > 1 && array->strides[d] != bytes) ||
            __builtin_mul_overflow(bytes, length, &bytes))
            return 0;
    }
    return bytes;
}

bool sw_as_bytes(const sw_iter *x, const sw_iter *out, sw_iter bytes[2]) {
    if (x->kind != SW_ITER_ARRAY || out->kind != SW_ITER_ARRAY) return false;
    int64_t count = dense_bytes(x);
    if (!count || count != dense_bytes(out)) return false;
    bytes[0] = sw_array(x->data, SW_UINT8, count);
    bytes[1] = sw_array(out->data, SW_UINT8, count);
    bytes[0].flags = x->flags, bytes[1].flags = out->flags;
    return true;
}

typedef struct {
    SW_MEMBERS(SW_MOVE_CONSTANTS)
} move_constants;

static void plan(sw_plan *plan) {
    const move_constants *constants = plan->constants;
    sw_step step = {.count = plan->count * constants->item_threads};
    if (plan->count) sw_plan_tasks(plan, 0, plan->recipe->group_items, step);
}

static const sw_kernels kernels = {"families/map/move_tasks.h", {"move_items"}, plan};

/* Enough GPU threads share an item to cover a sector together, and to have four units each. */
void sw_compose_move(const sw_map_operands *map, int64_t unit, sw_emitter *e, sw_recipe *recipe) {
    int64_t size = (map->x->source ? map->x->source : map->x)->type->size;
    int64_t threads = e->for_gpu ? sw_min(SECTOR_BYTES / unit, 8) : 1;
    while (e->for_gpu && 4 * threads * unit < size && threads < 256) threads *= 2;
    const move_constants constants = {.item_bytes = size, .item_threads = threads};
    sw_shape_tasks(e, 0, recipe);
    recipe->kernels = &kernels;
    SW_KEEP_CONSTANTS(e, recipe, SW_MOVE_CONSTANTS, &constants);
    SW_EMIT(e, "typedef sw_unit%" PRId64 " move_unit;\n", unit);
    sw_emit_address(e, "x", map->x);
    sw_emit_address(e, "out", map->out);
}
