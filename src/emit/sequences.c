/* Reads and writes of sequences: directly, or through a GPU tile in which the arrays are staged. */
#include "emit/emitter.h"

#include <inttypes.h>

/* Where item `i` of a leaf is: an address, or a counter's value. */
static const char *position(sw_emitter *e, const sw_node *leaf) {
    const char *name;
    int word = leaf->word;
    if (leaf->iter->kind == SW_ITER_ARRAY && leaf->order != SW_SCATTERED)
        return SW_TEXT(e, "(w[%d] + i * %" PRId64 ")", word, leaf->strides[0]);
    if (sw_declare(e, "position", leaf, NULL, 0, &name)) {
        SW_EMIT(e, "SW_FUNCTION int64_t %s(const int64_t *w, int64_t i) {\n", name);
        SW_EMIT(e, "    int64_t at = w[%d];\n", word + SW_ORIGIN_WORD);
        for (int d = 0; d < leaf->ndim - 1; d++)
            SW_EMIT(e, "    at += sw_peel_dimension(&i, w + %d);\n", word + SW_INNER_WORDS + 4 * d);
        SW_EMIT(e, "    return at + i * w[%d];\n}\n", word + SW_STRIDE_WORD);
    }
    return SW_TEXT(e, "%s(w, i)", name);
}

/* The struct that describes an array to kernels/cuda/tile.cuh. */
static const char *staged_array(sw_emitter *e, const sw_node *array) {
    static const char *const orders[] = {"FORWARD", "BACKWARD", "SCATTERED"};
    const char *name;
    if (!sw_declare(e, "array", array, NULL, 0, &name)) return name;
    const sw_type *type = array->type;
    bool whole = !(array->use & SW_WRITTEN) || sw_stores_whole(array);
    const char *address = position(e, array), *put_fields = "";
    if (!whole) {
        const char *store = sw_storer(e, type, array->alignment, false);
        put_fields = SW_TEXT(e,
                             "    SW_FUNCTION void put_fields(uint8_t *to, const uint8_t *from) "
                             "{ %s(to, %s(from)); }\n",
                             store, sw_loader(e, type, array->alignment));
    }
    SW_EMIT(e,
            "struct %s {\n"
            "    static constexpr int SIZE = %" PRId64 ", ALIGNMENT = %" PRId64 ", STAGE = %" PRId64
            ";\n"
            "    static constexpr Order ORDER = Order::%s;\n"
            "    static constexpr bool WHOLE = %s;\n"
            "    SW_FUNCTION uint8_t *address(const int64_t *w, int64_t i) "
            "{ return sw_memory(%s); }\n%s};\n",
            name, type->size, array->alignment, array->stage, orders[array->order],
            whole ? "true" : "false", address, put_fields);
    return name;
}

/* The arrays that a tile stages are collected in `staged`, which is NULL for direct access. */
static const char *bytes_of(sw_emitter *e, const sw_node *array, const char **staged) {
    if (!staged) return SW_TEXT(e, "sw_memory(%s)", position(e, array));
    const char *name = staged_array(e, array);
    *staged = SW_TEXT(e, "%s%s%s", *staged, **staged ? ", " : "", name);
    return SW_TEXT(e, "item_bytes<%s>(run, j)", name);
}

static const char *read_item(sw_emitter *e, const sw_node *node, const char **staged);

static const char *read_parts(sw_emitter *e, const sw_node *node, const char **staged) {
    int count = node->iter->part_count;
    sw_expression *parts = sw_arena_take(e->arena, (size_t)count * sizeof *parts);
    if (!parts) return "";
    for (int i = 0; i < count; i++)
        parts[i] = (sw_expression){read_item(e, node->parts[i], staged), node->parts[i]->type};
    if (node->iter->kind == SW_ITER_MAP) return sw_applied(e, node->op, parts);
    const char *record = SW_TEXT(e, "sw_make(%s", sw_c_type(e, node->type));
    for (int i = 0; i < count; i++) record = SW_TEXT(e, "%s, %s", record, parts[i].text);
    return SW_TEXT(e, "%s)", record);
}

static const char *read_item(sw_emitter *e, const sw_node *node, const char **staged) {
    switch (node->iter->kind) {
    case SW_ITER_ARRAY: {
        const char *load = sw_loader(e, node->type, staged ? 1 : node->alignment);
        return SW_TEXT(e, "%s(%s)", load, bytes_of(e, node, staged));
    }
    case SW_ITER_VALUE:
        return SW_TEXT(e, "%s((const uint8_t *)(w + %d))", sw_loader(e, node->type, 8), node->word);
    case SW_ITER_COUNTING: return sw_converted(e, position(e, node), SW_INT64, node->type);
    default: return read_parts(e, node, staged);
    }
}

const char *sw_item(sw_emitter *e, const sw_node *node) { return read_item(e, node, NULL); }

/* Statements that store `value`, which they evaluate once. */
static const char *write_item(sw_emitter *e, const sw_node *node, sw_expression value,
                              const char **staged) {
    if (node->iter->kind == SW_ITER_MAP_OUTPUT) {
        sw_expression mapped = {sw_applied(e, node->op, &value), node->op->typed.result};
        return write_item(e, node->parts[0], mapped, staged);
    }
    const char *store = sw_storer(e, node->type, staged ? 1 : node->alignment, sw_stores_whole(node));
    const char *bytes = bytes_of(e, node, staged);
    return SW_TEXT(e, "%s(%s, %s);", store, bytes,
                   sw_converted(e, value.text, value.type, node->type));
}

static void open_tile(sw_emitter *e, const char *name, const char *staged) {
    SW_EMIT(e, "struct %s_tile {\nusing Arrays = ArrayList<%s>;\ntemplate <class Run>\n", name,
            staged);
}

void sw_emit_input(sw_emitter *e, const char *name, const sw_node *node, const sw_type *as,
                   bool tiled) {
    const char *staged = "", *type = sw_c_type(e, as);
    const char *item = sw_converted(e, read_item(e, node, tiled ? &staged : NULL), node->type, as);
    if (tiled) {
        open_tile(e, name, staged);
        SW_EMIT(e, "SW_FUNCTION %s at(const int64_t *w, int64_t i, Run &run, int j)", type);
    } else {
        SW_EMIT(e, "SW_FUNCTION %s %s_at(const int64_t *w, int64_t i)", type, name);
    }
    SW_EMIT(e, " {\n    return %s;\n}\n%s", item, tiled ? "};\n" : "");
}

void sw_emit_output(sw_emitter *e, const char *name, const sw_node *node, const sw_type *from,
                    bool tiled) {
    const char *staged = "", *type = sw_c_type(e, from);
    const char *body = write_item(e, node, (sw_expression){"value", from}, tiled ? &staged : NULL);
    if (tiled) {
        open_tile(e, name, staged);
        SW_EMIT(e, "SW_FUNCTION void put(const int64_t *w, int64_t i, Run &run, int j, ");
    } else {
        SW_EMIT(e, "SW_FUNCTION void %s_put(const int64_t *w, int64_t i, ", name);
    }
    SW_EMIT(e, "SW_IN(%s) value) {\n    %s\n}\n%s", type, body, tiled ? "};\n" : "");
}
