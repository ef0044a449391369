/* What the radix sort and the merge sort share on the host: binding a job's columns, writing the
 * functions that read and write them, and finding their buffers. */
#include "host/sort_job.h"
#include "base/numbers.h"
#include "host/folding.h"
#include "model/typing.h"

#include <inttypes.h>

static const char *const stems[SW_COLUMNS] = {"key", "value"};

int64_t sw_unit_of(const sw_type *type) { return sw_low_bit(type->size | 16); }
int64_t sw_units_in(const sw_type *type) { return type->size / sw_unit_of(type); }

int64_t sw_item_bytes(const sw_bound_job *bound) {
    int64_t bytes = 0;
    for (int c = 0; c < SW_COLUMNS; c++)
        bytes += bound->columns[c].type ? bound->columns[c].type->size : 0;
    return bytes;
}

int64_t sw_buffer_bytes(const sw_type *type, int64_t count) {
    /* The cap is more than any device has, and keeps a sum of a few buffers from overflowing. */
    return sw_min(count, 1LL << 52) * type->size;
}

int64_t sw_blocks_that_fit(const sw_limits *limits, int64_t threads, int64_t shared_bytes) {
    int64_t reserved = limits->shared_per_multiprocessor - limits->shared_per_block;
    return sw_min(1024 / threads, limits->shared_per_multiprocessor / (shared_bytes + reserved));
}

/* ---- Binding ---- */

/* Whether the node is an array of just this type, so that its bytes need no conversion. */
static bool holds(const sw_node *node, const sw_type *type) {
    return node && node->kind == SW_ITER_ARRAY && node->type == type;
}

/* Whether it is also contiguous, and aligned to the type's unit. */
static bool is_plain(const sw_node *node, const sw_type *type) {
    return holds(node, type) && node->order == SW_FORWARD && node->origin % sw_unit_of(type) == 0;
}

static sw_status bind_column(sw_binder *binder, const sw_sort_job *job, int c, sw_bound_job *bound,
                             sw_buffers *buffers) {
    const sw_column *given = &job->columns[c];
    sw_bound_column *column = &bound->columns[c];
    column->type = sw_bind_type(binder, given->type);
    if (!column->type) return SW_OK;
    unsigned use = job->second ? 0 : SW_IN_PLACE;
    SW_TRY(sw_bind_exactly(binder, given->in_name, given->in, use,
                           job->second ? job->first_count : job->count, &column->in));
    buffers->address[SW_INPUT][c] = column->in->origin;
    if (is_plain(column->in, column->type)) bound->options.plain_inputs |= 1 << c;
    if (job->second) {
        sw_shape shape;
        SW_TRY(sw_bind_whole(binder, "b", job->second, 0, &shape, &bound->second));
        bound->options.second_is_plain = is_plain(bound->second, column->type);
    }
    if (!given->out) return SW_OK;
    SW_TRY(sw_bind_exactly(binder, given->out_name, given->out, use | SW_WRITTEN, job->count,
                           &column->out));
    bound->options.given_outputs |= 1 << c;
    if (is_plain(column->out, column->type) && sw_stores_whole(column->out)) {
        bound->options.plain_outputs |= 1 << c;
        buffers->address[SW_OUTPUT_BUFFER][c] = column->out->origin;
    }
    return SW_OK;
}

sw_status sw_bind_job(sw_call *call, sw_queue queue, const sw_sort_job *job, sw_bound_job *bound,
                      sw_buffers *buffers) {
    sw_binder *binder = &call->binder;
    sw_call_begin(call, job->name, queue);
    call->count = job->count;
    *bound = (sw_bound_job){.options = {.has_values = job->columns[SW_VALUE_COLUMN].type != NULL,
                                        .has_second_input = job->second != NULL}};
    *buffers = (sw_buffers){.first_count = job->first_count};
    for (int c = 0; c < SW_COLUMNS; c++) SW_TRY(bind_column(binder, job, c, bound, buffers));
    SW_BIND_OPTIONS(binder, SW_SORT_OPTIONS, &bound->options);
    sw_bind_head_flags(binder, &job->heads, &bound->heads);
    if (sw_alternate_holds_heads(bound))
        buffers->address[SW_ALTERNATE_BUFFER][SW_KEY_COLUMN] = (intptr_t)job->heads.args.starts;
    return sw_bind_order(binder, &job->order, &bound->order);
}

sw_status sw_check_order_repeatable(const sw_bound_order *order) {
    if ((order->key && order->key->updates) || (order->less && order->less->updates))
        return sw_fail(SW_ERROR_TYPE, "an order's operators run many times for each item, so they "
                                      "may not update an array");
    return SW_OK;
}

/* ---- Composing ---- */

static bool has_bit(int64_t mask, int column) { return mask >> column & 1; }

/* Statements that set `bytes` from item `i`. */
static const char *read_bytes(sw_emitter *e, const sw_node *in, const sw_type *type, bool plain) {
    if (holds(in, type))
        return SW_TEXT(e, "SW_LOAD_UNITS(sw_unit%" PRId64 ", bytes, %s);",
                       plain ? sw_unit_of(type) : in->alignment, sw_address(e, in));
    const char *value = sw_converted(e, sw_item(e, in), in->type, type);
    return SW_TEXT(e, "%s((uint8_t *)&bytes, %s);", sw_storer(e, type, 1, true), value);
}

/* Statements that store `bytes` as item `i`. Records with gaps are stored field by field, so that
 * the output keeps what it has in the gaps. */
static const char *write_bytes(sw_emitter *e, const char *stem, const sw_node *out,
                               const sw_type *type, bool plain) {
    if (!out || sw_is_void(out)) return "";
    if (plain && !type->has_gaps)
        return SW_TEXT(e, "((%s_bytes *)sw_memory(params[%d]))[i] = bytes;", stem, out->param);
    if (holds(out, type) && !type->has_gaps)
        return SW_TEXT(e, "SW_STORE_UNITS(sw_unit%" PRId64 ", %s, bytes);", out->alignment,
                       sw_address(e, out));
    sw_emit_output(e, stem, out, type, false);
    return SW_TEXT(e, "%s_put(params, i, %s((const uint8_t *)&bytes));", stem,
                   sw_loader(e, type, 1));
}

/* Emits the function `name`_read(), for an input of column `c`. */
static sw_status emit_reader(sw_emitter *e, const sw_bound_job *bound, int c, const char *name,
                             sw_node *in, bool plain) {
    SW_TRY(sw_type_input(e->arena, in, NULL));
    SW_TRY(sw_check_repeatable(in));
    const char *read = read_bytes(e, in, bound->columns[c].type, plain);
    SW_EMIT(e,
            "SW_FUNCTION %s_bytes %s_read(const int64_t *params, int64_t i) {\n"
            "    %s_bytes bytes;\n    %s\n    return bytes;\n}\n",
            stems[c], name, stems[c], read);
    return SW_OK;
}

static sw_status emit_column(sw_emitter *e, const sw_bound_job *bound, int c) {
    const sw_bound_column *column = &bound->columns[c];
    const sw_type *type = column->type;
    const char *stem = stems[c];
    SW_EMIT(e, "typedef struct {\n    sw_unit%" PRId64 " part[%" PRId64 "];\n} %s_bytes;\n",
            sw_unit_of(type), sw_units_in(type), stem);
    SW_TRY(emit_reader(e, bound, c, stem, column->in, has_bit(bound->options.plain_inputs, c)));
    if (bound->second)
        SW_TRY(
            emit_reader(e, bound, c, "second", bound->second, bound->options.second_is_plain != 0));
    if (column->out) SW_TRY(sw_type_output(e->arena, column->out, type));
    const char *write =
        write_bytes(e, stem, column->out, type, has_bit(bound->options.plain_outputs, c));
    SW_EMIT(e,
            "SW_FUNCTION void %s_write(const int64_t *params, int64_t i, SW_IN(%s_bytes) bytes) {\n"
            "    %s\n}\n",
            stem, stem, write);
    return SW_OK;
}

sw_status sw_emit_columns(sw_emitter *e, const sw_bound_job *bound) {
    SW_TRY(sw_check_order_repeatable(&bound->order));
    struct {
        SW_MEMBERS(SW_SORT_CONSTANTS)
    } constants = {.buffers_are_outputs = true};
    sw_emit_file(e, "device/sort/units.h");
    for (int c = 0; c < SW_COLUMNS; c++) {
        const sw_bound_column *column = &bound->columns[c];
        if (!column->type) continue;
        SW_TRY(emit_column(e, bound, c));
        if (column->out && !sw_is_void(column->out))
            constants.buffers_are_outputs &=
                has_bit(bound->options.plain_outputs, c) && !column->type->has_gaps;
    }
    SW_EMIT_CONSTANTS(e, SW_SORT_CONSTANTS, &constants);
    sw_emit_head_flags(e, &bound->heads);
    return SW_OK;
}

sw_expression sw_decoded_key(sw_emitter *e, const sw_bound_job *bound) {
    const sw_type *type = bound->columns[SW_KEY_COLUMN].type;
    return (sw_expression){SW_TEXT(e, "%s((const uint8_t *)&key)", sw_loader(e, type, 1)), type};
}

const char *sw_word_of_key(sw_emitter *e, const sw_bound_job *bound) {
    const sw_bound_order *order = &bound->order;
    bool descending = order->options.descending != 0;
    sw_expression key = sw_decoded_key(e, bound);
    if (key.type->category == SW_REAL && key.type->has_halves && !key.type->swapped && !order->key)
        return sw_word_of_half(e, "key.part[0]", key.type, descending);
    const char *value = order->key ? sw_applied(e, order->key, &key) : key.text;
    return SW_TEXT(e, "%s(%s)",
                   sw_words_function(e, order->key_type, descending, order->directions), value);
}

/* ---- Planning ---- */

void sw_plan_buffers(sw_plan *plan, const sw_bound_job *bound, sw_buffers *buffers,
                     bool needs_alternate, bool needs_output_buffer) {
    for (int c = 0; c < SW_COLUMNS; c++) {
        if (!bound->columns[c].type) continue;
        int64_t bytes = sw_buffer_bytes(bound->columns[c].type, plan->count);
        if (needs_alternate && !(c == SW_KEY_COLUMN && sw_alternate_holds_heads(bound)))
            buffers->address[SW_ALTERNATE_BUFFER][c] = (intptr_t)sw_plan_scratch(plan, bytes);
        if (needs_output_buffer && !has_bit(bound->options.plain_outputs, c))
            buffers->address[SW_OUTPUT_BUFFER][c] = (intptr_t)sw_plan_scratch(plan, bytes);
    }
}
