#include "base/numbers.h"
/* Pairs off the leaves of two large record types, and emits tables of their offsets for a warp to
 * walk. Code for each leaf would take the compiler many seconds. */
#include "families/map/host.h"
#include "host/tasks.h"

#include <inttypes.h>

static bool is_array(const sw_iter *iter) {
    return iter->kind == SW_ITER_ARRAY && iter->type->size && !iter->type->has_overlaps;
}

bool sw_goes_by_leaves(const sw_iter *x, const sw_iter *out) {
    if (x->kind != SW_ITER_MAP || !x->op) return false;
    bool compares = sw_is_comparison(x->op->kind) && x->part_count == 2;
    if (!compares && !sw_is_cast(x->op->kind)) return false;
    const sw_iter *a = &x->parts[0], *b = compares ? &x->parts[1] : out;
    return is_array(a) && is_array(b) &&
           sw_max(a->type->native->size, b->type->native->size) > SW_REGISTER_BYTES;
}

typedef struct {
    const sw_type *a, *b;
    int64_t at_a, at_b;
    bool is_done;
} pair;

static pair part_of(pair whole, int64_t i) {
    const sw_type *a = whole.a, *b = whole.b;
    return (pair){sw_part(a, i), sw_part(b, i),
                  whole.at_a + (a->item ? i * a->item->size : (int64_t)a->fields[i].offset),
                  whole.at_b + (b->item ? i * b->item->size : (int64_t)b->fields[i].offset), false};
}

/* Two strings of one type and length pair off by their characters. */
static bool collect(sw_buffer *pairs, pair whole) {
    const sw_type *a = whole.a, *b = whole.b;
    if (sw_is_leaf(a) && sw_is_leaf(b) && (!sw_is_string(a) || a->native != b->native)) {
        sw_buffer_append(pairs, &whole, sizeof whole);
        return true;
    }
    bool matches = a->kind == b->kind && a->count == b->count;
    for (int64_t i = 0; matches && i < a->count; i++) matches = collect(pairs, part_of(whole, i));
    return matches;
}

/* A loop over the pairs that are like the first, which it marks as done. */
static const char *loop_over(sw_emitter *e, pair *first, const pair *end, const sw_node *arrays[2],
                             bool compares) {
    const char *table;
    int64_t rows = 0, bits[] = {arrays[0]->alignment, arrays[1]->alignment};
    sw_declare(e, "offsets", first, NULL, 0, &table);
    SW_EMIT(e, "static __device__ const uint32_t %s[] = {", table);
    for (pair *at = first; at < end; at++) {
        if (at->a != first->a || at->b != first->b) continue;
        /* Only a leaf of no bytes can start at 2^16. */
        SW_EMIT(e, "%s%" PRId64 "U,", rows++ % 8 ? " " : "\n",
                (at->at_a & 0xffff) | (at->at_b & 0xffff) << 16);
        bits[0] |= at->at_a, bits[1] |= at->at_b;
        at->is_done = true;
    }
    SW_EMIT(e, "};\n");

    const sw_type *a = first->a, *b = first->b;
    int64_t at_a = sw_low_bit(bits[0]), at_b = sw_low_bit(bits[1]);
    const char *item = SW_TEXT(e, "%s(a + (at & 0xffff))", sw_loader(e, a, at_a));
    const char *body = compares
                           ? SW_TEXT(e, "equal &= %s(%s, %s(b + (at >> 16)))",
                                     sw_comparison_function(e, a, b), item, sw_loader(e, b, at_b))
                           : SW_TEXT(e, "%s(b + (at >> 16), %s)", sw_storer(e, b, at_b, true),
                                     sw_cast(e, item, a, b));
    return SW_TEXT(e,
                   "#pragma unroll 4\n    for (int k = lane; k < %" PRId64 "; k += %d) {\n"
                   "        const uint32_t at = %s[k];\n        %s;\n    }\n",
                   rows, SW_WARP, table, body);
}

static void plan(sw_plan *plan) {
    if (plan->count) sw_plan_tasks(plan, 0, 1, (sw_step){.count = plan->count * SW_WARP});
}

static const sw_kernels kernels = {"families/map/leaves_gpu.cuh", {"leaf_warps"}, plan};

static void emit_visit(sw_emitter *e, const sw_buffer *pairs, const sw_node *arrays[2],
                       bool compares) {
    sw_buffer loops = {0};
    for (size_t i = 0, count = pairs->size / sizeof(pair); i < count; i++) {
        pair *first = (pair *)pairs->data + i;
        if (!first->is_done)
            sw_buffer_print(&loops, "%s",
                            loop_over(e, first, first + (count - i), arrays, compares));
    }
    SW_EMIT(e,
            "SW_FUNCTION bool visit_leaves(const int64_t *params, const uint8_t *__restrict__ a,\n"
            "                              uint8_t *__restrict__ b, int lane) {\n"
            "    bool equal = true;\n%s    return equal;\n}\n",
            loops.data ? loops.data : "");
    e->text.failed |= loops.failed || pairs->failed;
    sw_buffer_free(&loops);
}

bool sw_compose_leaves(const sw_map_operands *map, sw_emitter *e, sw_recipe *recipe) {
    const sw_node *x = map->x, *out = map->out;
    bool compares = x->part_count == 2;
    const sw_node *arrays[] = {x->parts[0], compares ? x->parts[1] : out};
    sw_buffer pairs = {0};
    bool matches = collect(&pairs, (pair){.a = arrays[0]->type, .b = arrays[1]->type});
    if (matches) {
        sw_shape_tasks(e, 0, recipe);
        recipe->kernels = &kernels;
        const struct {
            SW_MEMBERS(SW_LEAVES_CONSTANTS)
        } constants = {.compares = compares, .wants_equal = x->op->op->kind == SW_EQUAL};
        SW_EMIT_CONSTANTS(e, SW_LEAVES_CONSTANTS, &constants);
        emit_visit(e, &pairs, arrays, compares);
        sw_emit_address(e, "a", arrays[0]);
        sw_emit_address(e, "b", arrays[1]);
        if (compares) sw_emit_output(e, "out", out, SW_BOOL, false);
    }
    sw_buffer_free(&pairs);
    return matches;
}
