/* Binds the arguments of a compaction. */
#include "families/compact/host.h"
#include "base/numbers.h"
#include "composites/row_items.h"
#include "families/compact/call_host.h"
#include "families/sequential/host.h"
#include "host/reordering.h"

static const sw_iter *or_discard(const sw_iter *output) {
    static const sw_iter discard = {.kind = SW_ITER_DISCARD};
    return output ? output : &discard;
}

/* Binds the outputs of keys and values. `use` is how the values are read. Results past a capacity
 * are counted, and not stored. */
static sw_status bind_outputs(sw_call *call, const sw_compaction *compaction, unsigned use,
                              sw_compact_operands *operands, sw_compact_args *args) {
    sw_binder *binder = &call->binder;
    for (int p = 0; p < SW_MOST_PARTITIONS; p++) {
        const sw_iter *part =
            compaction->parts && p < compaction->partitions ? &compaction->parts[p] : NULL;
        SW_TRY(sw_bind_with_capacity(binder, compaction->parts_name, or_discard(part), SW_WRITTEN,
                                     &operands->parts[p], &args->part_capacity[p]));
    }
    if (sw_mode_writes_all(compaction->mode))
        return sw_bind_exactly(binder, compaction->out_name, compaction->out, SW_WRITTEN | use,
                               call->count, &operands->values.out);
    return sw_bind_with_capacity(binder, compaction->out_name, or_discard(compaction->out),
                                 SW_WRITTEN, &operands->values.out, &args->out_capacity);
}

/* Binds the partitions' sizes, and checks that every output of counts can hold the largest. */
static sw_status bind_counts(sw_call *call, const sw_compaction *compaction,
                             sw_compact_options *options, sw_compact_operands *operands) {
    const sw_iter *counts = or_discard(compaction->counts);
    SW_TRY(sw_check_holds("count", counts, call->count));
    if (compaction->stores_counts)
        SW_TRY(sw_check_holds(compaction->out_name, compaction->out, call->count));
    sw_shape shape;
    SW_TRY(sw_bind_whole(&call->binder, "count", counts, SW_WRITTEN, &shape, &operands->counts));
    bool omits_last = compaction->partitions > 1 && shape.count == compaction->partitions - 1;
    options->stored_counts = compaction->partitions - omits_last;
    return sw_check_count("count", &shape, options->stored_counts);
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
    return sw_fail(SW_ERROR_VALUE, "argument '%s' has the shape %s, but '%s' has %s%s",
                   compaction->keys_name, sw_describe_shape(keys).text, compaction->values_name,
                   sw_describe_shape(&values).text, sw_advice_on_rows(keys, &values));
}

/* Binds the keys and values, and sets the call's count. Either may be absent, and is then a
 * constant that kernels never load. */
static sw_status bind_inputs(sw_call *call, const sw_compaction *compaction, unsigned use,
                             sw_iter *absent, sw_compact_operands *operands) {
    static const int64_t zero = 0;
    const sw_iter *keys = compaction->keys, *values = compaction->values;
    sw_shape shape;
    SW_TRY(keys ? sw_argument_shape(compaction->keys_name, keys, &shape)
                : sw_argument_shape(compaction->values_name, values, &shape));
    if (keys && values) SW_TRY(check_alike(compaction, &shape));
    call->count = shape.count;
    *absent = sw_repeat(&zero, SW_INT64, shape.count);
    SW_TRY(sw_bind_whole(&call->binder, compaction->keys_name, keys ? keys : absent,
                         SW_IN_ORDER | (keys ? use & SW_FLIPPED : 0), &shape, &operands->keys));
    return sw_bind_exactly(&call->binder, compaction->values_name, values ? values : absent, use,
                           shape.count, &operands->values.x);
}

/* A scan is reversed by reading the whole input backwards. Only rows can have an init each. */
static sw_status bind_fold(sw_binder *binder, const sw_compaction *compaction,
                           sw_fold_request *request, sw_folding *values) {
    if (request->fold.reverse && compaction->mode != SW_SCANS_RUNS)
        return sw_fail(SW_ERROR_VALUE, "'reverse' is not an option here");
    if (request->fold.exclusive && compaction->mode != SW_SCANS_RUNS)
        return sw_fail(SW_ERROR_VALUE, "'exclusive' is not an option here");
    request->lines = compaction->heads.rows;
    request->flips_lines = request->fold.reverse;
    return sw_bind_folding(binder, request, values);
}

static sw_status bind_and_run(sw_call *call, const sw_compaction *compaction) {
    static const sw_family family = {sw_compose_compaction, sizeof(sw_compact_args),
                                     SW_NAMES(SW_COMPACT_OPTIONS), sizeof(sw_compact_options)};
    sw_binder *binder = &call->binder;
    sw_fold_request request = {.op = compaction->op};
    if (compaction->fold) request.fold = *compaction->fold;
    sw_compact_options options = {.rule = compaction->rule,
                                  .tests = compaction->rule == SW_BY_PREDICATES
                                               ? sw_max(compaction->partitions - 1, 1)
                                               : compaction->tests != NULL,
                                  .asked_mode = compaction->mode,
                                  .partitions = compaction->partitions,
                                  .zeroes_gaps = request.fold.zero_gaps,
                                  .marks_kept = compaction->kept_bits != NULL,
                                  .flips_keys = request.fold.reverse && compaction->tests};
    sw_compact_operands operands = {0};
    sw_compact_args args = {.heads = compaction->heads.args,
                            .kept_bits = compaction->kept_bits,
                            .extent = compaction->extent};
    sw_iter absent;
    unsigned use = SW_IN_ORDER | SW_IN_PLACE | (request.fold.reverse ? SW_FLIPPED : 0);
    SW_TRY(bind_inputs(call, compaction, use, &absent, &operands));
    SW_TRY(bind_outputs(call, compaction, use, &operands, &args));
    SW_TRY(bind_counts(call, compaction, &options, &operands));
    for (int i = 0; i < options.tests && i < SW_MOST_PARTITIONS - 1; i++)
        SW_TRY(sw_bind_op(binder, compaction->tests ? &compaction->tests[i] : NULL,
                          &operands.tests[i]));
    sw_bind_head_flags(binder, &compaction->heads, &operands.heads);
    if (sw_mode_folds(compaction->mode))
        SW_TRY(bind_fold(binder, compaction, &request, &operands.values));
    return sw_call_run(call, &family, &options, &operands, &args);
}

static sw_status run(sw_queue queue, const sw_iter *keys, const sw_iter *values,
                     const void *arguments) {
    sw_compaction compaction = *(const sw_compaction *)arguments;
    compaction.keys = keys, compaction.values = values;
    sw_call call;
    sw_call_begin(&call, compaction.name, queue);
    return sw_call_end(&call, bind_and_run(&call, &compaction));
}

sw_status sw_compact(sw_queue queue, const sw_compaction *compaction) {
    if (sw_compacts_rows(&queue, compaction)) return sw_compact_rows(queue, compaction);
    if (compaction->op && sw_is_sequential(compaction->op))
        return sw_fold_runs_sequentially(queue, compaction);
    return sw_run_in_c_order(compaction->name, queue, compaction->keys, compaction->values, run,
                             compaction);
}
