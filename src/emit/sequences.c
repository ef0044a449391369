/* Emits the code that reads and writes item `i` of a sequence, with all its lazy parts fused. An
 * array is accessed either directly or through a GPU tile's copy in shared memory, its *stage*.
 *
 * The parameter `staged` is NULL for direct access. Otherwise it points to a comma-separated list
 * of the structs that describe the stages, which grows as they are met. */
#include "base/numbers.h"
#include "emit/emitter.h"
#include "model/typing.h"

#include <inttypes.h>

const char *sw_position(sw_emitter *e, const sw_node *terminal) {
    const char *name;
    int param = terminal->param;
    if (terminal->kind == SW_ITER_ARRAY && terminal->order != SW_SCATTERED)
        return SW_TEXT(e, "(params[%d] + i * %" PRId64 ")", param, terminal->strides[0]);
    if (terminal->goes_by_lines && !e->for_gpu) {
        const char *stride = terminal->inner_stride == SW_STILL ? "0"
                             : terminal->inner_stride == SW_ADJACENT
                                 ? SW_TEXT(e, "%" PRId64, terminal->type->size)
                                 : SW_TEXT(e, "params[%d]", param + SW_STRIDE_PARAM);
        return SW_TEXT(e, "(params[%d] + i * %s)", param, stride);
    }
    if (sw_declare(e, "position", terminal, NULL, 0, &name)) {
        SW_EMIT(e, "SW_FUNCTION int64_t %s(const int64_t *params, int64_t i) {\n", name);
        SW_EMIT(e, "    uint64_t at = params[%d];\n", param + SW_ORIGIN_PARAM);
        for (int d = 0; d < terminal->ndim - 1; d++)
            SW_EMIT(e, "    at += sw_peel_dimension(&i, params + %d);\n",
                    param + SW_INNER_PARAMS + 4 * d);
        SW_EMIT(e, "    return (int64_t)(at + (uint64_t)i * params[%d]);\n}\n",
                param + SW_STRIDE_PARAM);
    }
    return SW_TEXT(e, "%s(params, i)", name);
}

const char *sw_address(sw_emitter *e, const sw_node *array) {
    return SW_TEXT(e, "sw_memory(%s)", sw_position(e, array));
}

/* The state of emitting one read of an input. A part that the input uses more than once is computed
 * into a variable, so the text grows only with the number of distinct parts. */
typedef struct {
    const char **staged;
    const char *variables; /* The declarations of those variables so far. */
    int number;            /* Tells this read's variables from those of other reads. */
} reading;

static const char *read_part(sw_emitter *e, const sw_node *node, reading *read);
static const char *read_item(sw_emitter *e, const sw_node *node, const char **staged);
static const char *write_item(sw_emitter *e, const sw_node *node, sw_expression value,
                              const char **staged);

/* Declares the struct that describes one stage to device/strips.cuh, and returns its name. It has
 * address() if whole items can be copied, and otherwise put(), which stores one item. */
static const char *stage_struct(sw_emitter *e, const sw_node *node) {
    static const char *const orders[] = {"FORWARD", "BACKWARD", "SCATTERED"};
    const char *name, *member;
    if (!sw_declare(e, "stage", node, NULL, 0, &name)) return name;
    const sw_type *type = node->type;
    bool whole =
        node->kind == SW_ITER_ARRAY && (!(node->use & SW_WRITTEN) || sw_stores_whole(node));
    if (whole) {
        member = SW_TEXT(e, "uint8_t *address(const int64_t *params, int64_t i) { return %s; }",
                         sw_address(e, node));
    } else {
        int64_t alignment = sw_min(type->alignment, sw_low_bit(type->size));
        sw_expression value = {SW_TEXT(e, "%s(from)", sw_loader(e, type, alignment)), type};
        member =
            SW_TEXT(e, "void put(const int64_t *params, int64_t i, const uint8_t *from) { %s }",
                    write_item(e, node, value, NULL));
    }
    SW_EMIT(e,
            "struct %s {\n"
            "    static constexpr int SIZE = %" PRId64 ", ALIGNMENT = %" PRId64 ", STAGE = %" PRId64
            ";\n"
            "    static constexpr int PARAM = %d, DIMENSIONS = %d;\n"
            "    static constexpr Order ORDER = Order::%s;\n"
            "    static constexpr bool WHOLE = %d, STREAMING = %d, IS_STILL = %d;\n"
            "    SW_FUNCTION %s\n};\n",
            name, type->size, node->alignment, node->stage, node->param, (int)sw_max(node->ndim, 1),
            orders[node->order], whole, (node->iter->flags & SW_STREAMING) != 0,
            node->goes_by_lines && node->inner_stride == SW_STILL, member);
    return name;
}

/* An expression for the address of an array's item, in memory or in its stage. */
static const char *bytes_of(sw_emitter *e, const sw_node *node, const char **staged) {
    if (!staged) return sw_address(e, node);
    const char *name = stage_struct(e, node);
    *staged = SW_TEXT(e, "%s%s%s", *staged, **staged ? ", " : "", name);
    return SW_TEXT(e, "item_bytes<%s>(strip, j)", name);
}

/* The item of a map or a generator, rounded as if it had been stored in an array of its type.
 * Fusing thus gives the same result as separate calls. */
static const char *computed_item(sw_emitter *e, const sw_node *node,
                                 const sw_expression *operands) {
    const char *item = sw_applied(e, node->op, operands);
    return node->is_stored ? item : sw_as_stored(e, item, node->type);
}

static const char *read_parts(sw_emitter *e, const sw_node *node, reading *read) {
    int count = node->part_count;
    sw_expression *parts = sw_arena_take(e->arena, (size_t)count * sizeof *parts);
    if (!parts) return "";
    for (int i = 0; i < count; i++)
        parts[i] = (sw_expression){read_part(e, node->parts[i], read), node->parts[i]->type};
    if (node->kind == SW_ITER_MAP) return computed_item(e, node, parts);
    const char *record = SW_TEXT(e, "sw_make(%s", sw_c_type(e, node->type));
    for (int i = 0; i < count; i++) record = SW_TEXT(e, "%s, %s", record, parts[i].text);
    return SW_TEXT(e, "%s)", record);
}

/* An expression that checks `i` against params[count_param], and reports a bad index. A negative
 * `count_param` means that there is no check. */
static const char *is_within(sw_emitter *e, int count_param) {
    if (count_param < 0) return "true";
    e->reports_faults = true;
    return SW_TEXT(e, "sw_within((sw_bounds)params[0], i, params[%d])", count_param);
}

static int limit_param(const sw_node *take) {
    return take->iter->flags & SW_IN_RANGE ? -1 : take->param;
}

/* An expression for the position in a take's source that its index `index` names. */
static const char *taken_index(sw_emitter *e, const sw_node *take, const char *index) {
    if (take->parts[0]->type->is_unsigned || limit_param(take) < 0)
        return SW_TEXT(e, "(int64_t)%s", index);
    return SW_TEXT(e, "sw_from_end(%s, params[%d])", index, take->param);
}

void sw_emit_address(sw_emitter *e, const char *name, const sw_node *node) {
    const char *check = "";
    if (node->source)
        check = SW_TEXT(e, "    i = %s;\n    if (!%s) return 0;\n",
                        taken_index(e, node, sw_item(e, node->parts[0])),
                        is_within(e, limit_param(node)));
    const char *address = sw_address(e, node->source ? node->source : node);
    SW_EMIT(e,
            "SW_FUNCTION uint8_t *%s_address(const int64_t *params, int64_t i) {\n%s    return "
            "%s;\n}\n",
            name, check, address);
}

/* An expression for a generator's state at item `i`. */
static sw_expression advanced_state(sw_emitter *e, const sw_node *generator) {
    const sw_type *type = generator->state->type;
    const sw_expression operands[] = {{sw_item(e, generator->state), type},
                                      {sw_position(e, generator), SW_INT64}};
    const char *advanced = sw_applied(e, generator->advance, operands);
    return (sw_expression){sw_converted(e, advanced, generator->advance->typed.result, type), type};
}

const char *sw_checked_reader(sw_emitter *e, const sw_node *node, int count_param) {
    const char *name;
    if (!sw_declare(e, "read", node, NULL, 0, &name)) return name;
    const char *item = sw_item(e, node), *type = sw_c_type(e, node->type);
    SW_EMIT(e,
            "SW_FUNCTION %s %s(const int64_t *params, int64_t i) {\n"
            "    if (%s) return %s;\n"
            "    return sw_zero(%s);\n}\n",
            type, name, is_within(e, count_param), item, type);
    return name;
}

static const char *read_by_kind(sw_emitter *e, const sw_node *node, reading *read) {
    const char **staged = read->staged;
    switch (node->kind) {
    case SW_ITER_ARRAY: {
        const char *load = sw_loader(e, node->type, staged ? 1 : node->alignment);
        return SW_TEXT(e, "%s(%s)", load, bytes_of(e, node, staged));
    }
    case SW_ITER_VALUE:
        return SW_TEXT(e, "%s((const uint8_t *)(params + %d))", sw_loader(e, node->type, 8),
                       node->param);
    case SW_ITER_COUNTING: return sw_converted(e, sw_position(e, node), SW_INT64, node->type);
    case SW_ITER_SHUFFLED:
        sw_emit_file(e, "device/shuffle.h");
        return SW_TEXT(e, "sw_permuted(%s, params[%d], params[%d])", sw_position(e, node),
                       node->param - 2, node->param - 1);
    case SW_ITER_TAKE: {
        const char *reader = sw_checked_reader(e, node->source, limit_param(node));
        const char *index = read_part(e, node->parts[0], read);
        return SW_TEXT(e, "%s(params, %s)", reader, taken_index(e, node, index));
    }
    case SW_ITER_GENERATE:
        return computed_item(e, node, (sw_expression[]){advanced_state(e, node)});
    default: return read_parts(e, node, read);
    }
}

static const char *read_part(sw_emitter *e, const sw_node *node, reading *read) {
    if (node->is_unused) return SW_TEXT(e, "sw_zero(%s)", sw_c_type(e, node->type));
    if (node->same_as) node = node->same_as;
    if (!node->is_shared) return read_by_kind(e, node, read);
    const char *name;
    if (sw_declare(e, "part", node, NULL, read->number, &name)) {
        const char *item = read_by_kind(e, node, read);
        read->variables = SW_TEXT(e, "%s    const %s %s = %s;\n", read->variables,
                                  sw_c_type(e, node->type), name, item);
    }
    return name;
}

static const char *read_item(sw_emitter *e, const sw_node *node, const char **staged) {
    reading read = {staged, "", e->declaration_count};
    const char *item = read_part(e, node, &read), *name;
    if (!*read.variables) return item;
    sw_declare(e, "item", node, NULL, read.number, &name);
    const char *type = sw_c_type(e, node->type);
    SW_EMIT(e, "%sSW_FUNCTION %s %s(const int64_t *params, int64_t i%s) {\n%s    return %s;\n}\n",
            staged ? "template <class Strip>\n" : "", type, name,
            staged ? ", Strip &strip, int j" : "", read.variables, item);
    return SW_TEXT(e, "%s(params, i%s)", name, staged ? ", strip, j" : "");
}

const char *sw_item(sw_emitter *e, const sw_node *node) { return read_item(e, node, NULL); }

static const char *write_zip(sw_emitter *e, const sw_node *zip, sw_expression value,
                             const char **staged) {
    const char *name, *type = sw_c_type(e, value.type);
    sw_declare(e, "zipped", zip, NULL, 0, &name);
    const char *block = SW_TEXT(e, "{ const %s %s = %s;", type, name, value.text);
    for (int i = 0; i < zip->part_count; i++) {
        if (sw_is_void(zip->parts[i])) continue;
        sw_expression field = {SW_TEXT(e, "%s.%s", name, sw_member(e, value.type, i)),
                               value.type->fields[i].type};
        block = SW_TEXT(e, "%s %s", block, write_item(e, zip->parts[i], field, staged));
    }
    return SW_TEXT(e, "%s }", block);
}

/* Wraps the statements `store` in the lock loop of device/ranked_stores.h, so that of several items
 * for one index the last one stays. */
static const char *under_lock(sw_emitter *e, const sw_node *take, const char *store) {
    sw_emit_file(e, "device/ranked_stores.h");
    return SW_TEXT(e,
                   "for (sw_turn turn = sw_announce(params + %d, i, item); turn.is_wanted;)\n"
                   "        if (sw_begin_turn(&turn)) {\n"
                   "            if (turn.is_wanted) { %s }\n"
                   "            sw_end_turn(&turn);\n"
                   "        }",
                   take->param, store);
}

/* A statement that scatters `value` through a take. In the generated function, `i` is the index
 * into the take's source, and `item` is the value's rank in the whole output. */
static const char *write_taken(sw_emitter *e, const sw_node *take, sw_expression value) {
    const char *name;
    if (sw_declare(e, "scatter", take, NULL, 0, &name)) {
        const char *type = sw_c_type(e, take->type);
        const char *body = write_item(e, take->source, (sw_expression){"value", take->type}, NULL);
        if (!(take->iter->flags & SW_DISTINCT)) body = under_lock(e, take, body);
        SW_EMIT(e,
                "SW_FUNCTION void %s(const int64_t *params, int64_t i, int64_t item, SW_IN(%s) "
                "value) {\n"
                "    if (%s) { %s }\n}\n",
                name, type, is_within(e, limit_param(take)), body);
    }
    const char *item =
        take->use & SW_RANKED ? "item" : SW_TEXT(e, "i ^ params[%d]", take->param + SW_ORDER_PARAM);
    return SW_TEXT(e, "%s(params, %s, %s, %s);", name,
                   taken_index(e, take, sw_item(e, take->parts[0])), item, value.text);
}

/* Statements that store `value` as item `i` of an output. They evaluate it once. */
static const char *write_item(sw_emitter *e, const sw_node *node, sw_expression value,
                              const char **staged) {
    if (sw_is_void(node)) return SW_TEXT(e, "(void)%s;", value.text);
    if (node->kind == SW_ITER_ZIP) return write_zip(e, node, value, staged);
    if (node->kind == SW_ITER_TAKE && !staged) return write_taken(e, node, value);
    if (node->kind == SW_ITER_GENERATE && !staged)
        return SW_TEXT(e, "(void)%s;",
                       sw_applied(e, node->op, (sw_expression[]){advanced_state(e, node), value}));
    if (node->kind == SW_ITER_MAP_OUTPUT) {
        sw_expression mapped = {sw_applied(e, node->op, &value), node->op->typed.result};
        return write_item(e, node->parts[0], mapped, staged);
    }
    const char *store =
        sw_storer(e, node->type, staged ? 1 : node->alignment, sw_stores_whole(node));
    const char *bytes = bytes_of(e, node, staged);
    return SW_TEXT(e, "%s(%s, %s);", store, bytes,
                   sw_converted(e, value.text, value.type, node->type));
}

static void open_tile(sw_emitter *e, const char *name, const char *staged) {
    SW_EMIT(e, "struct %s_tile {\nusing Arrays = ArrayList<%s>;\ntemplate <class Strip>\n", name,
            staged);
}

void sw_emit_input(sw_emitter *e, const char *name, const sw_node *node, const sw_type *as,
                   bool tiled) {
    const char *staged = "", *type = sw_c_type(e, as);
    const char *item = sw_converted(e, read_item(e, node, tiled ? &staged : NULL), node->type, as);
    if (tiled) {
        open_tile(e, name, staged);
        SW_EMIT(e, "SW_FUNCTION %s at(const int64_t *params, int64_t i, Strip &strip, int j)",
                type);
    } else {
        SW_EMIT(e, "SW_FUNCTION %s %s_at(const int64_t *params, int64_t i)", type, name);
    }
    SW_EMIT(e, " {\n    return %s;\n}\n%s", item, tiled ? "};\n" : "");
}

void sw_emit_output(sw_emitter *e, const char *name, const sw_node *node, const sw_type *from,
                    bool tiled) {
    const char *staged = "", *type = sw_c_type(e, from);
    const char *body = write_item(e, node, (sw_expression){"value", from}, tiled ? &staged : NULL);
    if (tiled) {
        open_tile(e, name, staged);
        SW_EMIT(e, "SW_FUNCTION void put(const int64_t *params, Strip &strip, int j, ");
    } else {
        SW_EMIT(e, "SW_FUNCTION void %s_put(const int64_t *params, int64_t i, ", name);
    }
    SW_EMIT(e, "SW_IN(%s) value) {\n    %s\n}\n%s", type, body, tiled ? "};\n" : "");
}
