/* Binds the arguments of a compaction. */
#include "families/sequential/host.h"
#include "base/numbers.h"
#include "families/compact/call_host.h"

static const sw_iter *or_discard(const sw_iter *output) {
    static const sw_iter discard = {.kind = SW_ITER_DISCARD};
    return output ? output : &discard;
}

/* Binds an output of any length. Results past its capacity are counted, and not stored. */
static sw_status bind_with_capacity(sw_binder *binder, const char *argument, const sw_iter *output,
                                    sw_node **node, int64_t *capacity) {
    sw_shape shape;
    SW_TRY(sw_bind_whole(binder, argument, or_discard(output), SW_WRITTEN, &shape, node));
    *capacity = shape.is_open ? INT64_MAX : shape.count;
    return SW_OK;
}

static sw_status bind_outputs(sw_compact_call *call, unsigned use) {
    const sw_compaction *compaction = call->compaction;
    sw_binder *binder = &call->call.binder;
    int64_t capacities[SW_MOST_PARTITIONS + 1] = {0};
    for (int p = 0; p < SW_MOST_PARTITIONS; p++) {
        const sw_iter *part =
            compaction->parts && p < compaction->partitions ? &compaction->parts[p] : NULL;
        SW_TRY(bind_with_capacity(binder, compaction->parts_name, part, &call->parts[p],
                                  &capacities[p]));
    }
    if (sw_mode_writes_all(compaction->mode))
        SW_TRY(sw_bind_exactly(binder, compaction->out_name, compaction->out, SW_WRITTEN | use,
                               call->call.count, &call->values.out));
    else
        SW_TRY(bind_with_capacity(binder, compaction->out_name, compaction->out, &call->values.out,
                                  &capacities[SW_MOST_PARTITIONS]));
    SW_TRY(sw_check_holds("count", or_discard(compaction->counts), call->call.count));
    if (compaction->stores_counts)
        SW_TRY(sw_check_holds(compaction->out_name, compaction->out, call->call.count));
    call->capacity_param = sw_next_param(binder);
    sw_buffer_append(&binder->params, capacities, sizeof capacities);
    sw_buffer_append(&binder->params, &compaction->heads.args, sizeof compaction->heads.args);
    sw_bind_head_flags(binder, &compaction->heads, &call->heads);
    sw_shape shape;
    SW_TRY(sw_bind_whole(binder, "count", or_discard(compaction->counts), SW_WRITTEN, &shape,
                         &call->counts));
    call->stored_counts = compaction->partitions -
                          (compaction->partitions > 1 && shape.count == compaction->partitions - 1);
    sw_buffer_word(&binder->key, (uint64_t)call->stored_counts);
    return sw_check_count("count", &shape, call->stored_counts);
}

/* Refuses keys and values of different lengths. Both are read flat, but if each has several axes
 * their shapes must match too, since a difference is more likely a mistake than meant. */
static sw_status check_alike(const sw_compaction *compaction, const sw_shape *keys) {
    sw_shape values;
    SW_TRY(sw_argument_shape(compaction->values_name, compaction->values, &values));
    bool differ =
        keys->ndim != values.ndim ||
        memcmp(keys->length, values.length, (size_t)keys->ndim * sizeof *keys->length) != 0;
    if (keys->count == values.count && (keys->ndim < 2 || values.ndim < 2 || !differ)) return SW_OK;
    return sw_fail(SW_ERROR_VALUE, "argument '%s' has the shape %s, but '%s' has %s",
                   compaction->keys_name, sw_describe_shape(keys).text, compaction->values_name,
                   sw_describe_shape(&values).text);
}

static sw_status bind_and_run(sw_compact_call *call) {
    static const int64_t nothing = 0;
    const sw_compaction *compaction = call->compaction;
    sw_binder *binder = &call->call.binder;
    sw_folding *values = &call->values;
    int test_count = compaction->rule == SW_BY_PREDICATES
                         ? (int)sw_max(compaction->partitions - 1, 1)
                         : !!compaction->tests;
    call->request = (sw_fold_request){.op = compaction->op};
    if (compaction->fold) call->request.fold = *compaction->fold;
    int structure[] = {compaction->rule, compaction->mode,       compaction->partitions,
                       test_count,       compaction->heads.kind, call->request.fold.zero_gaps};
    sw_buffer_append(&binder->key, structure, sizeof structure);

    sw_shape shape;
    SW_TRY(compaction->keys
               ? sw_argument_shape(compaction->keys_name, compaction->keys, &shape)
               : sw_argument_shape(compaction->values_name, compaction->values, &shape));
    if (compaction->keys && compaction->values) SW_TRY(check_alike(compaction, &shape));
    call->call.count = shape.count;
    sw_iter absent = sw_repeat(&nothing, SW_INT64, shape.count);
    unsigned use = SW_IN_ORDER | SW_IN_PLACE | (call->request.fold.reverse ? SW_FLIPPED : 0);
    SW_TRY(sw_bind_whole(binder, compaction->keys_name,
                         compaction->keys ? compaction->keys : &absent, SW_IN_ORDER, &shape,
                         &call->keys));
    SW_TRY(sw_bind_exactly(binder, compaction->values_name,
                           compaction->values ? compaction->values : &absent, use, shape.count,
                           &values->x));
    SW_TRY(bind_outputs(call, use));
    call->tests[0] = call->tests[1] = NULL;
    for (int i = 0; i < test_count && i < SW_MOST_PARTITIONS - 1; i++)
        SW_TRY(
            sw_bind_op(binder, compaction->tests ? &compaction->tests[i] : NULL, &call->tests[i]));
    if (sw_mode_folds(compaction->mode)) {
        bool has_rows = compaction->heads.kind == SW_HEADS_OF_ROWS,
             reverse = call->request.fold.reverse;
        call->request.lines = has_rows ? compaction->heads.rows : 0;
        call->request.flips_lines = reverse;
        if ((reverse && !has_rows) ||
            (call->request.fold.exclusive && compaction->mode != SW_SCANS_RUNS))
            return sw_fail(SW_ERROR_VALUE, "'%s' is not an option here",
                           reverse ? "reverse" : "exclusive");
        SW_TRY(sw_bind_folding(binder, &call->request, values));
    }
    return sw_call_run_old(&call->call, sw_compose_compaction);
}

sw_status sw_compact(sw_queue queue, const sw_compaction *compaction) {
    if (compaction->op && sw_is_sequential(compaction->op))
        return sw_fold_runs_sequentially(queue, compaction);
    sw_compact_call call;
    call.compaction = compaction;
    sw_call_begin(&call.call, compaction->name, queue);
    return sw_call_end(&call.call, bind_and_run(&call));
}
