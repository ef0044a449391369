/* Binds sequences and operators: builds their nodes, and appends to the key and the parameters.
 * Every call does this, so it allocates only from the arena and generates no text. */
#include "model/node.h"
#include "base/numbers.h"
#include "device/slots_params.h"
#include "model/advance.h"
#include "model/ltoir.h"
#include "model/row_list.h"

#include <inttypes.h>

static void key_text(sw_binder *binder, const char *text) {
    sw_buffer_append(&binder->key, text, strlen(text) + 1);
}

/* Sets a terminal's lengths and strides over `shape`, with broadcasting and flipping applied. It
 * drops dimensions of length 1, and merges those that are contiguous, as NumPy's iterator does. The
 * arithmetic is unsigned, because a counter's values may wrap. */
static void merge_dimensions(const sw_iter *iter, const sw_shape *shape, int64_t unit,
                             sw_node *node) {
    uint64_t dense = (uint64_t)unit;
    int count = 0;
    for (int back = 1; back <= shape->ndim && shape->count; back++) {
        uint64_t length = (uint64_t)shape->length[shape->ndim - back], stride = 0;
        int own = iter->ndim - back;
        if (length == 1) continue;
        if (own >= 0 && (iter->shape ? iter->shape[own] : iter->count) != 1) {
            stride = iter->strides ? (uint64_t)iter->strides[own] : dense;
            dense *= length;
        }
        if (node->use & SW_FLIPPED) {
            node->origin = (int64_t)((uint64_t)node->origin + stride * (length - 1));
            stride = -stride;
        }
        if (count &&
            stride == (uint64_t)node->strides[count - 1] * (uint64_t)node->lengths[count - 1]) {
            node->lengths[count - 1] *= (int64_t)length;
        } else {
            node->lengths[count] = (int64_t)length;
            node->strides[count++] = (int64_t)stride;
        }
    }
    if (count == 0) {
        node->lengths[0] = shape->count;
        node->strides[count++] = node->use & SW_FLIPPED ? (int64_t) - (uint64_t)unit : unit;
    }
    node->ndim = count;
}

static sw_status bind_positions(sw_binder *binder, const sw_shape *shape, int64_t origin,
                                int64_t unit, sw_node *node) {
    size_t capacity = (size_t)shape->ndim + 1;
    if (!(node->lengths = sw_arena_take(&binder->arena, 2 * capacity * sizeof(int64_t))))
        return sw_fail_for_memory();
    node->strides = node->lengths + capacity;
    node->origin = origin;
    node->param = sw_next_param(binder);
    merge_dimensions(node->iter, shape, unit, node);

    int64_t head[] = {node->origin, node->strides[node->ndim - 1]};
    sw_buffer_append(&binder->params, head, sizeof head);
    for (int d = 0; d < node->ndim - 1; d++) {
        /* Granlund and Montgomery's multiplier, which divides a 63-bit index by `length`. */
        uint64_t length = (uint64_t)node->lengths[d];
        int bits = 64 - __builtin_clzll(length - 1);
        uint64_t magic = (uint64_t)(((unsigned __int128)1 << (63 + bits)) / length) + 1;
        uint64_t inner[] = {length, magic, (uint64_t)bits - 1, (uint64_t)node->strides[d]};
        sw_buffer_append(&binder->params, inner, sizeof inner);
    }
    return SW_OK;
}

/* Finds a terminal's lowest and highest positions. False if they, or the distance between them, do
 * not fit an int64. */
static bool find_extent(const sw_node *terminal, int64_t *lowest, int64_t *highest) {
    __int128 low = terminal->origin, high = terminal->origin;
    for (int d = 0; d < terminal->ndim && terminal->lengths[0]; d++) {
        __int128 span = (__int128)terminal->strides[d] * (terminal->lengths[d] - 1);
        *(span < 0 ? &low : &high) += span;
        if (high - low > INT64_MAX || low < INT64_MIN || high > INT64_MAX) return false;
    }
    *lowest = (int64_t)low;
    *highest = (int64_t)high;
    return true;
}

static sw_status bind_shuffle(sw_binder *binder, const sw_shape *shape, sw_node *node) {
    const sw_iter *iter = node->iter;
    int64_t lowest, highest;
    node->type = SW_INT64;
    sw_buffer_word(&binder->params, (uint64_t)iter->limit);
    sw_buffer_word(&binder->params, iter->seed);
    SW_TRY(bind_positions(binder, shape, iter->start, iter->step, node));
    if (shape->count == 0 ||
        (find_extent(node, &lowest, &highest) && lowest >= 0 && highest < iter->limit))
        return SW_OK;
    return sw_fail(SW_ERROR_VALUE, "argument '%s' goes past the end of a shuffle", node->argument);
}

static sw_status bind_array(sw_binder *binder, const sw_shape *shape, sw_node *node) {
    int64_t size = node->type->size, lowest, highest;
    if (node->use & (SW_WRITTEN | SW_MODIFIED) && node->iter->flags & SW_READ_ONLY)
        return sw_fail(SW_ERROR_VALUE, "argument '%s' is read-only. Pass a writable array.",
                       node->argument);
    SW_TRY(bind_positions(binder, shape, (intptr_t)node->iter->data, size, node));
    if (!find_extent(node, &lowest, &highest) || highest - lowest > INT64_MAX / 4)
        return sw_fail(SW_ERROR_VALUE, "argument '%s' spans 2^61 bytes or more", node->argument);
    node->order = node->ndim > 1 || sw_abs(node->strides[0]) != size ? SW_SCATTERED
                  : node->strides[0] > 0                             ? SW_FORWARD
                                                                     : SW_BACKWARD;
    node->inner_stride = node->strides[0] == size ? SW_ADJACENT
                         : node->strides[0]       ? SW_SPACED
                                                  : SW_STILL;
    /* An array is either naturally aligned or not at all. With only those two classes, a slice of
     * an aligned array never needs another program. Large records, and strings that are not copied
     * in bulk, are the exception: they get their actual alignment, up to 16. */
    int64_t bits = node->origin | size;
    for (int d = 0; d < node->ndim; d++) bits |= node->strides[d];
    int64_t natural = sw_max(node->type->alignment, sw_usable_alignment(node->type));
    natural = sw_low_bit(natural | size | 16);
    bool in_bulk = node->order == SW_FORWARD && node->use & SW_IN_ORDER;
    node->alignment = bits % natural ? 1 : natural;
    if (size > SW_REGISTER_BYTES || (node->type->has_strings && !in_bulk))
        node->alignment = sw_low_bit(bits | 16);
    node->next_array = binder->arrays;
    binder->arrays = node;
    return SW_OK;
}

/* Binds one sequence, recursively. `seen` lists the lazy nodes bound so far that are read at the
 * same index, and so may be shared. */
static sw_status bind_node(sw_binder *binder, const char *argument, const sw_iter *iter,
                           const sw_shape *shape, unsigned use, sw_node **seen, sw_node **bound);

static sw_status bind_parts(sw_binder *binder, const sw_shape *shape, unsigned use, sw_node **seen,
                            sw_node *node) {
    const sw_iter *iter = node->iter;
    node->part_count = iter->part_count;
    if (!(node->parts = sw_arena_take(&binder->arena, (size_t)iter->part_count * sizeof(void *))))
        return sw_fail_for_memory();
    sw_buffer_word(&binder->key, (uint64_t)iter->part_count << 1 | (iter->names != NULL));
    for (int i = 0; i < iter->part_count; i++) {
        if (iter->names && !iter->names[i])
            return sw_fail(SW_ERROR_VALUE, "argument '%s': a name is NULL", node->argument);
        if (iter->names) key_text(binder, iter->names[i]);
        SW_TRY(
            bind_node(binder, node->argument, &iter->parts[i], shape, use, seen, &node->parts[i]));
    }
    return SW_OK;
}

static sw_status bind_take(sw_binder *binder, const sw_shape *shape, sw_node **seen,
                           sw_node *node) {
    unsigned flags = node->iter->flags, use = node->use;
    unsigned ranks = use & SW_WRITTEN && !(flags & SW_REARRANGES) ? SW_RANKED : 0;
    sw_shape whole;
    SW_TRY(sw_bind_whole(binder, node->argument, node->iter->source,
                         ranks | (use & (SW_WRITTEN | SW_AT_END)), &whole, &node->source));
    int64_t limit = whole.is_open ? INT64_MAX : whole.count;
    node->param = sw_next_param(binder);
    if (!(use & SW_WRITTEN)) {
        sw_buffer_word(&binder->params, (uint64_t)limit);
        return bind_parts(binder, shape, use, seen, node);
    }
    const sw_slot_table table = sw_slot_table_for(shape->count, limit);
    sw_buffer_append(&binder->params, &table, sizeof table);
    bool goes_backwards = !(use & SW_FLIPPED) != !(use & SW_REVERSED);
    sw_buffer_append(&binder->params, (int64_t[]){0, goes_backwards ? INT64_MAX : 0}, 16);
    sw_buffer_word(&binder->key, flags & (SW_DISTINCT | SW_REARRANGES));
    if (!(flags & SW_DISTINCT) && !whole.is_open) {
        node->slots = sw_slot_count(table);
        node->next_scatter = binder->scatters;
        binder->scatters = node;
    }
    return bind_parts(binder, shape, use & SW_FLIPPED, &(sw_node *){NULL}, node);
}

static sw_status bind_value(sw_binder *binder, sw_node *node) {
    size_t size = (size_t)node->type->size;
    node->param = sw_next_param(binder);
    sw_buffer_append(&binder->params, node->iter->data, size);
    sw_buffer_append(&binder->params, (char[8]){0}, -size % 8);
    return SW_OK;
}

static sw_status bind_generator(sw_binder *binder, const sw_shape *shape, sw_node *node) {
    const sw_iter *iter = node->iter;
    const sw_generator *generator = iter->generator;
    bool written = node->use & SW_WRITTEN;
    const sw_op *access = written ? generator->write : generator->read;
    if (!access)
        return sw_fail(SW_ERROR_TYPE, "argument '%s' has a generator with no '%s'", node->argument,
                       written ? "write" : "read");
    SW_TRY(sw_bind(binder, node->argument, &generator->state, shape, 0, &node->state));
    SW_TRY(sw_bind_op(binder, generator->advance, &node->advance));
    SW_TRY(sw_bind_op(binder, access, &node->op));
    return bind_positions(binder, shape, iter->start, iter->step, node);
}

static sw_status check_direction(const sw_node *node) {
    sw_iter_kind kind = node->kind;
    bool written = node->use & SW_WRITTEN;
    if (kind != SW_ITER_ARRAY && node->use & SW_MODIFIED)
        return sw_fail(SW_ERROR_TYPE, "an updated capture needs an array, and not a lazy sequence");
    if (kind == SW_ITER_ARRAY || kind == SW_ITER_ZIP || kind == SW_ITER_TAKE ||
        kind == SW_ITER_GENERATE ||
        written == (kind == SW_ITER_MAP_OUTPUT || kind == SW_ITER_DISCARD))
        return SW_OK;
    return sw_fail(SW_ERROR_TYPE, "argument '%s' has a sequence that cannot be %s", node->argument,
                   written ? "written" : "read");
}

static sw_status bind_kind(sw_binder *binder, const sw_shape *shape, sw_node **seen,
                           sw_node *node) {
    const sw_iter *iter = node->iter;
    SW_TRY(check_direction(node));
    /* Items of size 0 are all alike, so such an array needs no memory access. */
    if (node->kind == SW_ITER_ARRAY && node->type->size == 0) {
        if (node->use & SW_MODIFIED)
            return sw_fail(SW_ERROR_TYPE, "an updated capture's items must have some bytes");
        node->kind = node->use & SW_WRITTEN ? SW_ITER_DISCARD : SW_ITER_VALUE;
    }
    switch (node->kind) {
    case SW_ITER_ARRAY: return bind_array(binder, shape, node);
    case SW_ITER_VALUE: return bind_value(binder, node);
    case SW_ITER_COUNTING: return bind_positions(binder, shape, iter->start, iter->step, node);
    case SW_ITER_SHUFFLED: return bind_shuffle(binder, shape, node);
    case SW_ITER_GENERATE: return bind_generator(binder, shape, node);
    case SW_ITER_DISCARD: return SW_OK;
    case SW_ITER_TAKE: return bind_take(binder, shape, seen, node);
    case SW_ITER_ZIP: return bind_parts(binder, shape, node->use, seen, node);
    default:
        SW_TRY(sw_bind_op(binder, iter->op, &node->op));
        return bind_parts(binder, shape, node->use, seen, node);
    }
}

/* Finds an earlier node for the same lazy sequence. A sequence holds its parts by value, so copies
 * are recognised by what they point to, and not by their own addresses. */
static sw_node *find_same(sw_node *seen, const sw_iter *iter, unsigned use) {
    for (sw_node *node = seen; node; node = node->next_in_input) {
        const sw_iter *other = node->iter;
        if (other->parts == iter->parts && other->part_count == iter->part_count &&
            other->kind == iter->kind && other->op == iter->op && other->source == iter->source &&
            other->names == iter->names && other->flags == iter->flags && node->use == use)
            return node;
    }
    return NULL;
}

static sw_status bind_node(sw_binder *binder, const char *argument, const sw_iter *iter,
                           const sw_shape *shape, unsigned use, sw_node **seen, sw_node **bound) {
    if (iter->kind == SW_ITER_ROWS) return sw_refuse_rows(argument);
    if (iter->skipped) SW_TRY(sw_resolve_skipped(&binder->arena, &iter));
    if (iter->kind == SW_ITER_REVERSE)
        return bind_node(binder, argument, iter->parts, shape, use ^ (SW_FLIPPED | SW_REVERSED),
                         seen, bound);
    sw_node *node = *bound = sw_arena_take(&binder->arena, sizeof(sw_node));
    if (!node) return sw_fail_for_memory();
    node->iter = iter;
    node->argument = argument;
    node->use = use;
    bool may_be_shared = sw_has_parts(iter) && !(use & SW_WRITTEN);
    if (may_be_shared && (node->same_as = find_same(*seen, iter, use))) {
        node->same_as->is_shared = true;
        sw_buffer_word(&binder->key, node->same_as->key_place << 8 | SW_ITER_NONE);
        return SW_OK;
    }
    if (++binder->depth > SW_MAX_NESTING)
        return sw_fail(SW_ERROR_VALUE, "sequences may nest at most %d deep", SW_MAX_NESTING);
    node->key_place = binder->key.size;
    node->kind = iter->kind;
    node->type = iter->type;
    sw_buffer_word(&binder->key, (uintptr_t)iter->type << 8 | iter->kind);
    SW_TRY(bind_kind(binder, shape, seen, node));
    binder->depth--;
    if (may_be_shared) node->next_in_input = *seen, *seen = node;
    bool is_array = node->kind == SW_ITER_ARRAY;
    uint8_t structure[8] = {(uint8_t)node->ndim,
                            (uint8_t)node->order,
                            (uint8_t)node->alignment,
                            is_array && use & SW_WRITTEN && sw_stores_whole(node),
                            iter->flags & (is_array ? SW_STREAMING : SW_IN_RANGE),
                            use & SW_MODIFIED,
                            sw_is_one_value(iter),
                            (uint8_t)node->inner_stride};
    sw_buffer_append(&binder->key, structure, sizeof structure);
    return SW_OK;
}

sw_status sw_bind(sw_binder *binder, const char *argument, const sw_iter *iter,
                  const sw_shape *shape, unsigned use, sw_node **bound) {
    return bind_node(binder, argument, iter, shape, use, &(sw_node *){NULL}, bound);
}

sw_status sw_bind_whole(sw_binder *binder, const char *argument, const sw_iter *iter, unsigned use,
                        sw_shape *shape, sw_node **node) {
    SW_TRY(sw_argument_shape(argument, iter, shape));
    return sw_bind(binder, argument, iter, shape, use, node);
}

sw_status sw_bind_exactly(sw_binder *binder, const char *argument, const sw_iter *iter,
                          unsigned use, int64_t count, sw_node **node) {
    sw_shape shape;
    SW_TRY(sw_bind_whole(binder, argument, iter, use, &shape, node));
    return sw_check_count(argument, &shape, count);
}

sw_status sw_bind_with_capacity(sw_binder *binder, const char *argument, const sw_iter *output,
                                unsigned use, sw_node **node, int64_t *capacity) {
    sw_shape shape;
    SW_TRY(sw_bind_whole(binder, argument, output, use, &shape, node));
    *capacity = shape.is_open ? INT64_MAX : shape.count;
    return SW_OK;
}

static sw_status bind_captures(sw_binder *binder, sw_bound_op *bound) {
    size_t count = (size_t)bound->op->capture_count;
    int64_t *lengths = sw_arena_take(&binder->arena, count * sizeof *lengths);
    bound->captures = sw_arena_take(&binder->arena, count * sizeof(void *));
    if (!lengths || !bound->captures) return sw_fail_for_memory();
    for (size_t i = 0; i < count; i++) {
        const sw_iter *capture = &bound->op->captures[i];
        unsigned use = capture->flags & SW_UPDATED ? SW_MODIFIED : 0;
        sw_shape shape;
        SW_TRY(sw_bind_whole(binder, "captures", capture, use, &shape, &bound->captures[i]));
        lengths[i] = shape.count;
        bound->updates |= use != 0;
    }
    bound->count_param = sw_next_param(binder);
    sw_buffer_append(&binder->params, lengths, count * sizeof *lengths);
    return SW_OK;
}

sw_status sw_bind_op(sw_binder *binder, const sw_op *op, sw_bound_op **result) {
    SW_TRY(sw_check_op(op));
    sw_bound_op *bound = *result = sw_arena_take(&binder->arena, sizeof(sw_bound_op));
    if (!bound) return sw_fail_for_memory();
    bound->op = op;
    int counts[] = {op->kind, op->capture_count, op->type_count, 0};
    sw_buffer_append(&binder->key, counts, sizeof counts);
    if (op->kind != SW_OP_SOURCE) {
        if (sw_gives_words(op->kind)) key_text(binder, op->source ? op->source : "");
        return SW_OK;
    }

    key_text(binder, op->ltoir ? "" : op->source);
    if (op->ltoir) sw_key_ltoir(op->ltoir, &binder->key);
    for (int i = 0; i < op->type_count; i++) {
        sw_buffer_word(&binder->key, (uintptr_t)op->types[i].type);
        key_text(binder, op->types[i].name);
    }
    return op->capture_count ? bind_captures(binder, bound) : SW_OK;
}

void sw_bind_options(sw_binder *binder, const char *names, const void *values, size_t bytes) {
    sw_buffer_append(&binder->key, values, bytes);
    sw_bound_options *bound = sw_arena_take(&binder->arena, sizeof *bound);
    if (!bound) return;
    *bound = (sw_bound_options){names, values, binder->options};
    binder->options = bound;
}

const sw_type *sw_bind_type(sw_binder *binder, const sw_type *type) {
    sw_buffer_word(&binder->key, (uintptr_t)type);
    return type;
}

const char *sw_bind_text(sw_binder *binder, const char *text) {
    sw_buffer_word(&binder->key, text != NULL);
    if (text) key_text(binder, text);
    return text;
}
