#include "model/node.h"
#include "base/numbers.h"

static void key_text(sw_binder *binder, const char *text) {
    sw_buffer_append(&binder->key, text, strlen(text) + 1);
}

/* The leaf's strides over `shape`, less those of length 1, and merged where they run on. */
static sw_status merge_dimensions(const sw_iter *iter, const sw_shape *shape, int64_t unit,
                                  sw_node *node) {
    int64_t dense = unit, reach = 0;
    int count = 0;
    for (int back = 1; back <= shape->ndim && shape->count; back++) {
        int64_t length = shape->length[shape->ndim - back], stride = 0, span;
        int own = iter->ndim - back;
        if (length == 1) continue;
        bool overflow = false;
        if (own >= 0 && (iter->shape ? iter->shape[own] : iter->count) != 1) {
            stride = iter->strides ? iter->strides[own] : dense;
            overflow = !iter->strides && __builtin_mul_overflow(dense, length, &dense);
        }
        if (overflow || stride == INT64_MIN || __builtin_mul_overflow(stride, length, &span) ||
            span == INT64_MIN || __builtin_add_overflow(reach, sw_abs(span), &reach))
            return sw_fail(SW_ERROR_VALUE, "argument '%s' spans 2^63 or more", node->argument);
        if (node->use & SW_FLIPPED) {
            node->origin = (int64_t)((uint64_t)node->origin + (uint64_t)(span - stride));
            stride = -stride;
        }
        if (count && stride == node->strides[count - 1] * node->lengths[count - 1]) {
            node->lengths[count - 1] *= length;
        } else {
            node->lengths[count] = length;
            node->strides[count++] = stride;
        }
    }
    if (count == 0) {
        node->lengths[0] = shape->count;
        node->strides[count++] = node->use & SW_FLIPPED ? -unit : unit;
    }
    node->ndim = count;
    return SW_OK;
}

/* `lengths` and `strides` end up innermost first. */
static sw_status bind_positions(sw_binder *binder, const sw_shape *shape, int64_t origin,
                                int64_t unit, sw_node *node) {
    size_t room = (size_t)shape->ndim + 1;
    if (!(node->lengths = sw_arena_take(&binder->arena, 2 * room * sizeof(int64_t))))
        return sw_fail_for_memory();
    node->strides = node->lengths + room;
    node->origin = origin;
    SW_TRY(merge_dimensions(node->iter, shape, unit, node));

    int64_t head[] = {node->origin, shape->count, node->strides[node->ndim - 1]};
    sw_buffer_append(&binder->words, head, sizeof head);
    for (int d = 0; d < node->ndim - 1; d++) {
        /* Granlund and Montgomery's multiplier for dividends of 63 bits. */
        uint64_t length = (uint64_t)node->lengths[d];
        int bits = 64 - __builtin_clzll(length - 1);
        uint64_t magic = (uint64_t)(((unsigned __int128)1 << (63 + bits)) / length) + 1;
        uint64_t inner[] = {length, magic, (uint64_t)bits - 1, (uint64_t)node->strides[d]};
        sw_buffer_append(&binder->words, inner, sizeof inner);
    }
    return SW_OK;
}

static sw_status bind_array(sw_binder *binder, const sw_shape *shape, sw_node *node) {
    int64_t size = node->type->size;
    if (node->use & SW_WRITTEN && node->iter->flags & SW_READ_ONLY)
        return sw_fail(SW_ERROR_VALUE, "argument '%s' is read-only. Pass a writable array.",
                       node->argument);
    SW_TRY(bind_positions(binder, shape, (intptr_t)node->iter->data, size, node));
    node->order = node->ndim > 1 || sw_abs(node->strides[0]) != size ? SW_SCATTERED
                  : node->strides[0] > 0                             ? SW_FORWARD
                                                                     : SW_BACKWARD;
    /* Only two classes, so that a slice of an aligned array never needs another program. */
    int64_t natural = sw_min(node->type->alignment, sw_low_bit(size)), bits = node->origin;
    for (int d = 0; d < node->ndim; d++) bits |= node->strides[d];
    node->alignment = bits % natural ? 1 : natural;
    node->next_array = binder->arrays;
    binder->arrays = node;
    return SW_OK;
}

static sw_status bind_parts(sw_binder *binder, const sw_shape *shape, sw_node *node) {
    const sw_iter *iter = node->iter;
    if (!(node->parts = sw_arena_take(&binder->arena, (size_t)iter->part_count * sizeof(void *))))
        return sw_fail_for_memory();
    sw_buffer_word(&binder->key, (uint64_t)iter->part_count);
    if (iter->kind != SW_ITER_ZIP) SW_TRY(sw_bind_op(binder, iter->op, &node->op));
    for (int i = 0; i < iter->part_count; i++)
        SW_TRY(sw_bind(binder, node->argument, &iter->parts[i], shape, node->use, &node->parts[i]));
    return SW_OK;
}

static sw_status bind_value(sw_binder *binder, sw_node *node) {
    size_t size = (size_t)node->type->size;
    sw_buffer_append(&binder->words, node->iter->data, size);
    sw_buffer_append(&binder->words, (char[8]){0}, -size % 8);
    return SW_OK;
}

static sw_status bind_kind(sw_binder *binder, const sw_shape *shape, sw_node *node) {
    sw_iter_kind kind = node->iter->kind;
    bool written = node->use & SW_WRITTEN;
    if (kind != SW_ITER_ARRAY && kind != SW_ITER_ZIP && written != (kind == SW_ITER_MAP_OUTPUT))
        return sw_fail(SW_ERROR_TYPE, "argument '%s' has a sequence that cannot be %s",
                       node->argument, written ? "written" : "read");
    switch (kind) {
    case SW_ITER_ARRAY: return bind_array(binder, shape, node);
    case SW_ITER_VALUE: return bind_value(binder, node);
    case SW_ITER_COUNTING: return bind_positions(binder, shape, 0, 1, node);
    default: return bind_parts(binder, shape, node);
    }
}

sw_status sw_bind(sw_binder *binder, const char *argument, const sw_iter *iter,
                  const sw_shape *shape, unsigned use, sw_node **bound) {
    sw_node *node = *bound = sw_arena_take(&binder->arena, sizeof(sw_node));
    if (!node) return sw_fail_for_memory();
    node->iter = iter;
    node->argument = argument;
    node->use = use;
    node->type = iter->type;
    node->word = (int)((binder->words.size - binder->words_start) / 8);
    sw_buffer_word(&binder->key, (uintptr_t)iter->type << 8 | iter->kind);
    SW_TRY(bind_kind(binder, shape, node));
    uint8_t structure[8] = {(uint8_t)node->ndim, (uint8_t)node->order, (uint8_t)node->alignment,
                            use & SW_WRITTEN && node->type && sw_stores_whole(node)};
    sw_buffer_append(&binder->key, structure, sizeof structure);
    return SW_OK;
}

sw_status sw_bind_op(sw_binder *binder, const sw_op *op, sw_bound_op **result) {
    SW_TRY(sw_check_op(op));
    sw_bound_op *bound = *result = sw_arena_take(&binder->arena, sizeof(sw_bound_op));
    if (!bound) return sw_fail_for_memory();
    bound->op = op;
    int counts[] = {op->kind, op->capture_count, op->type_count, 0};
    sw_buffer_append(&binder->key, counts, sizeof counts);
    if (op->kind != SW_OP_SOURCE) return SW_OK;

    key_text(binder, op->source);
    for (int i = 0; i < op->type_count; i++) {
        sw_buffer_word(&binder->key, (uintptr_t)op->types[i].type);
        key_text(binder, op->types[i].name);
    }
    bound->captures = sw_arena_take(&binder->arena, (size_t)op->capture_count * sizeof(void *));
    if (!bound->captures) return sw_fail_for_memory();
    for (int i = 0; i < op->capture_count; i++) {
        sw_shape shape;
        sw_status status = sw_shape_of(&op->captures[i], &shape);
        if (status != SW_OK) return sw_fail(status, "capture %d: %s", i, sw_last_error());
        SW_TRY(sw_bind(binder, "op's capture", &op->captures[i], &shape, 0, &bound->captures[i]));
    }
    return SW_OK;
}
