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

int64_t sw_item_bytes(const sw_sort_job *job) {
    int64_t bytes = 0;
    for (int c = 0; c < SW_COLUMNS; c++)
        bytes += job->columns[c].type ? job->columns[c].type->size : 0;
    return bytes;
}

int64_t sw_column_bytes(const sw_sort_job *job, int column) {
    /* The cap is more than any device has, and keeps a sum of a few buffers from overflowing. */
    return sw_min(job->count, 1LL << 52) * job->columns[column].type->size;
}

int64_t sw_blocks_that_fit(const sw_limits *limits, int64_t threads, int64_t shared_bytes) {
    int64_t reserved = limits->shared_per_multiprocessor - limits->shared_per_block;
    return sw_min(1024 / threads, limits->shared_per_multiprocessor / (shared_bytes + reserved));
}

/* Whether the node is an array of just this type, so that its bytes need no conversion. */
static bool holds(const sw_node *node, const sw_type *type) {
    return node && node->kind == SW_ITER_ARRAY && node->type == type;
}

/* Whether it is also contiguous, and aligned to the type's unit. */
static bool is_like_buffer(const sw_node *node, const sw_type *type) {
    return holds(node, type) && node->order == SW_FORWARD && node->origin % sw_unit_of(type) == 0;
}

static sw_status bind_column(sw_binder *binder, const sw_sort_job *job, const sw_column *column,
                             sw_bound_column *bound) {
    *bound = (sw_bound_column){0};
    sw_buffer_word(&binder->key,
                   (uintptr_t)column->type << 2 | (column->second ? 2U : 0) | !column->out);
    if (!column->type) return SW_OK;
    sw_shape shape;
    unsigned use = column->second ? 0 : SW_IN_PLACE;
    SW_TRY(sw_bind_exactly(binder, column->in_name, column->in, use,
                           column->second ? job->first_count : job->count, &bound->in));
    if (column->second)
        SW_TRY(sw_bind_whole(binder, "b", column->second, 0, &shape, &bound->second));
    if (column->out)
        SW_TRY(sw_bind_exactly(binder, column->out_name, column->out, use | SW_WRITTEN, job->count,
                               &bound->out));
    bool in_is_plain = is_like_buffer(bound->in, column->type);
    bool second_is_plain = is_like_buffer(bound->second, column->type);
    bound->is_plain = in_is_plain && !bound->second;
    bound->are_both_plain = in_is_plain && second_is_plain;
    bound->is_output_buffer =
        is_like_buffer(bound->out, column->type) && sw_stores_whole(bound->out);
    sw_buffer_word(&binder->key, (uint64_t)(bound->is_plain + 2 * bound->is_output_buffer +
                                            4 * in_is_plain + 8 * second_is_plain));
    return SW_OK;
}

sw_status sw_bind_job(sw_sort_call *call, sw_queue queue, const sw_sort_job *job,
                      size_t plan_bytes) {
    sw_binder *binder = &call->call.binder;
    sw_call_begin(&call->call, job->name, queue);
    call->call.count = job->count;
    call->job = job;
    call->plan_word = sw_next_param(binder);
    char *plan = sw_buffer_extend(&binder->params, plan_bytes);
    if (plan) memset(plan, 0, plan_bytes);
    for (int c = 0; c < SW_COLUMNS; c++)
        SW_TRY(bind_column(binder, job, &job->columns[c], &call->columns[c]));
    sw_bind_head_flags(binder, &job->heads, &call->heads);
    call->heads_word = sw_next_param(binder);
    sw_buffer_append(&binder->params, &job->heads.args, sizeof job->heads.args);
    return sw_bind_order(binder, &job->order, &call->order);
}

sw_status sw_check_order_repeatable(const sw_bound_order *order) {
    if ((order->key && order->key->updates) || (order->less && order->less->updates))
        return sw_fail(SW_ERROR_TYPE, "an order's operators run many times for each item, so they "
                                      "may not update an array");
    return SW_OK;
}

static int64_t unit_at(const sw_node *array, const sw_type *type) {
    return is_like_buffer(array, type) ? sw_unit_of(type) : array->alignment;
}

/* Statements that set `bytes` from item `i`. */
static const char *read_bytes(sw_emitter *e, const sw_node *in, const sw_type *type) {
    if (holds(in, type))
        return SW_TEXT(e, "SW_LOAD_UNITS(sw_unit%" PRId64 ", bytes, %s);", unit_at(in, type),
                       sw_address(e, in));
    const char *value = sw_converted(e, sw_item(e, in), in->type, type);
    return SW_TEXT(e, "%s((uint8_t *)&bytes, %s);", sw_storer(e, type, 1, true), value);
}

/* Statements that store `bytes` as item `i`. Records with gaps are stored field by field, so that
 * the output keeps what it has in the gaps. */
static const char *write_bytes(sw_emitter *e, const char *stem, const sw_node *out,
                               const sw_type *type) {
    if (!out || sw_is_void(out)) return "";
    if (is_like_buffer(out, type) && !type->has_gaps)
        return SW_TEXT(e, "((%s_bytes *)sw_memory(params[%d]))[i] = bytes;", stem, out->param);
    if (holds(out, type) && !type->has_gaps)
        return SW_TEXT(e, "SW_STORE_UNITS(sw_unit%" PRId64 ", %s, bytes);", unit_at(out, type),
                       sw_address(e, out));
    sw_emit_output(e, stem, out, type, false);
    return SW_TEXT(e, "%s_put(params, i, %s((const uint8_t *)&bytes));", stem,
                   sw_loader(e, type, 1));
}

static sw_status type_column(sw_arena *arena, const sw_type *type, const sw_bound_column *column) {
    sw_node *inputs[] = {column->in, column->second};
    for (int i = 0; i < 2 && inputs[i]; i++) {
        SW_TRY(sw_type_input(arena, inputs[i], NULL));
        SW_TRY(sw_check_repeatable(inputs[i]));
    }
    return column->out ? sw_type_output(arena, column->out, type) : SW_OK;
}

static void emit_column(sw_emitter *e, const sw_sort_call *call, int number) {
    const sw_bound_column *column = &call->columns[number];
    const sw_type *type = call->job->columns[number].type;
    const char *stem = stems[number], *read = read_bytes(e, column->in, type);
    if (column->second)
        read = SW_TEXT(e, "if (i < SW_FIRST_COUNT) { %s } else { i -= SW_FIRST_COUNT; %s }", read,
                       read_bytes(e, column->second, type));
    const char *write = write_bytes(e, stem, column->out, type);
    SW_EMIT(e, "typedef struct {\n    sw_unit%" PRId64 " part[%" PRId64 "];\n} %s_bytes;\n",
            sw_unit_of(type), sw_units_in(type), stem);
    SW_EMIT(e,
            "SW_FUNCTION %s_bytes %s_read(const int64_t *params, int64_t i) {\n"
            "    %s_bytes bytes;\n    %s\n    return bytes;\n}\n",
            stem, stem, stem, read);
    SW_EMIT(e,
            "SW_FUNCTION void %s_write(const int64_t *params, int64_t i, SW_IN(%s_bytes) bytes) {\n"
            "    %s\n}\n",
            stem, stem, write);
    sw_emit_define(e, SW_TEXT(e, "%s_IS_PLAIN", stem), column->is_plain);
}

sw_status sw_emit_columns(sw_sort_call *call, sw_emitter *e) {
    SW_TRY(sw_check_order_repeatable(&call->order));
    const char *list = "";
    bool buffers_are_outputs = true;
    sw_emit_file(e, "device/sort/units.h");
    for (int c = 0; c < SW_COLUMNS; c++) {
        const sw_type *type = call->job->columns[c].type;
        const sw_bound_column *column = &call->columns[c];
        if (!type) continue;
        SW_TRY(type_column(e->arena, type, column));
        emit_column(e, call, c);
        list = SW_TEXT(e, "%s X(%s, %d)", list, stems[c], c);
        buffers_are_outputs &= !column->out || sw_is_void(column->out) ||
                               (column->is_output_buffer && !type->has_gaps);
    }
    SW_EMIT(e, "#define SW_EACH_COLUMN(X)%s\n", list);
    sw_emit_define(e, "SW_BUFFERS_ARE_OUTPUTS", buffers_are_outputs);
    sw_emit_define(e, "SW_PLAN_WORD", call->plan_word);
    SW_EMIT(e, "#define SW_HEAD_ARGS (*(const sw_head_args *)(params + %d))\n", call->heads_word);
    sw_emit_head_flags(e, &call->heads);
    return SW_OK;
}

sw_expression sw_decoded_key(sw_emitter *e, const sw_sort_job *job) {
    const sw_type *type = job->columns[SW_KEY_COLUMN].type;
    return (sw_expression){SW_TEXT(e, "%s((const uint8_t *)&key)", sw_loader(e, type, 1)), type};
}

void *sw_plan_buffers(sw_plan *plan, bool needs_alternate, bool needs_output_buffer) {
    const sw_sort_call *call = (const sw_sort_call *)plan->call;
    sw_buffers *buffers =
        (sw_buffers *)((int64_t *)((sw_step *)plan->argument + 1) + call->plan_word);
    for (int c = 0; c < SW_COLUMNS; c++) {
        const sw_bound_column *column = &call->columns[c];
        if (!column->in) continue;
        int64_t bytes = sw_column_bytes(call->job, c);
        buffers->address[SW_INPUT][c] = column->in->origin;
        buffers->address[SW_ALTERNATE_BUFFER][c] =
            c == SW_KEY_COLUMN && sw_alternate_holds_heads(call->job)
                ? (intptr_t)call->job->heads.args.starts
                : (intptr_t)sw_plan_scratch(plan, needs_alternate * bytes);
        buffers->address[SW_OUTPUT_BUFFER][c] =
            column->is_output_buffer ? column->out->origin
                                     : (intptr_t)sw_plan_scratch(plan, needs_output_buffer * bytes);
    }
    return buffers;
}
