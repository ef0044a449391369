/* Checks the types of a compaction, and writes the functions that its kernels call. */
#include "base/numbers.h"
#include "families/compact/call_host.h"
#include "host/tasks.h"
#include "model/relation.h"
#include "model/typing.h"

static sw_status check_truth(const sw_type *type, const char *what) {
    if (sw_is_number(type)) return SW_OK;
    return sw_fail(SW_ERROR_TYPE, "%s must be true or false, or a number; got %s", what,
                   SW_NAME_OF(type));
}

/* Types the keys, the tests on them, and the outputs of keys and counts. */
static sw_status type_keys(sw_arena *arena, sw_compact_call *call) {
    SW_TRY(sw_type_input(arena, call->keys, NULL));
    const sw_type *key = call->keys->type;
    if (call->compaction->rule == SW_BY_TRUTH) SW_TRY(check_truth(key, "the items of a mask"));
    for (int i = 0; i < SW_MOST_PARTITIONS - 1 && call->tests[i]; i++) {
        int operands = call->compaction->rule == SW_BY_RUNS ? 2 : 1;
        SW_TRY(
            sw_type_bound_op(arena, call->tests[i], (const sw_type *[]){key, key}, operands, NULL));
        SW_TRY(operands == 2 ? sw_check_relation("equal", &call->tests[i]->typed)
                             : check_truth(call->tests[i]->typed.result, "the predicate's result"));
    }
    for (int p = 0; p < SW_MOST_PARTITIONS; p++) SW_TRY(sw_type_output(arena, call->parts[p], key));
    return sw_type_output(arena, call->counts, SW_INT64);
}

/* Types the values and `out`. Sets `mode` to the call's, or to a cheaper one if `out` discards
 * everything. */
static sw_status type_values(sw_arena *arena, sw_compact_call *call, int *mode) {
    sw_folding *values = &call->values;
    *mode = call->compaction->mode;
    if (sw_mode_folds(*mode)) {
        SW_TRY(sw_type_folding(arena, values));
    } else {
        SW_TRY(sw_type_input(arena, values->x, NULL));
        values->running = values->accumulator = values->x->type;
        values->is_checked = false;
        SW_TRY(sw_type_output(arena, values->out, values->accumulator));
        sw_mark_unused(values->x, values->out);
    }
    if (!values->x->is_unused) return SW_OK;
    *mode = SW_ONLY_COUNTS;
    for (int p = 0; p < SW_MOST_PARTITIONS; p++)
        if (!sw_is_void(call->parts[p])) *mode = SW_KEEPS;
    return SW_OK;
}

static const char *truth_of(sw_emitter *e, const sw_bound_op *test, const sw_expression *operands) {
    return sw_converted(e, sw_applied(e, test, operands), test->typed.result, SW_BOOL);
}

/* Writes compact_key_t, and same_run() or classify(). */
static void emit_rule(sw_emitter *e, const sw_compact_call *call) {
    const sw_type *key = call->keys->type;
    const sw_expression keys[] = {{"a", key}, {"b", key}};
    const char *body = call->tests[1] ? "2" : "1";
    if (call->compaction->rule == SW_BY_RUNS)
        body = call->tests[0] ? truth_of(e, call->tests[0], keys)
                              : SW_TEXT(e, "%s(a, b)", sw_equality_function(e, key));
    if (call->compaction->rule == SW_BY_TRUTH)
        body = SW_TEXT(e, "!%s", sw_converted(e, "a", key, SW_BOOL));
    for (int i = SW_MOST_PARTITIONS - 2; call->compaction->rule == SW_BY_PREDICATES && i >= 0; i--)
        if (call->tests[i])
            body = SW_TEXT(e, "%s ? %d : %s", truth_of(e, call->tests[i], keys), i, body);
    const char *type = sw_c_type(e, key);
    SW_EMIT(
        e, "typedef %s compact_key_t;\nSW_FUNCTION %s {\n    return %s;\n}\n", type,
        call->compaction->rule == SW_BY_RUNS
            ? "bool same_run(const int64_t *params, SW_IN(compact_key_t) a, SW_IN(compact_key_t) b)"
            : "int classify(const int64_t *params, SW_IN(compact_key_t) a)",
        body);
}

/* sizeof(aggregate_t), as common.h asserts. */
static int64_t aggregate_bytes_of(const sw_compact_call *call, int mode) {
    if (!sw_mode_folds(mode)) return 4 * sw_max(call->compaction->partitions - 1, 1);
    int64_t alignment = sw_max(4, call->values.running->alignment);
    return sw_round_up(alignment + call->values.running->size, alignment);
}

/* Writes the input `x` and the output `out`, and the operator if the mode folds. */
static void emit_values(sw_emitter *e, const sw_compact_call *call, int mode, bool tiled,
                        bool stages_out, sw_recipe *recipe) {
    const sw_folding *values = &call->values;
    if (sw_mode_folds(mode)) {
        sw_emit_folding(e, values, recipe);
        sw_emit_items(e, values, tiled);
        if (tiled && sw_examines_items(values)) sw_emit_items(e, values, false);
        sw_emit_results(e, values, false);
        if (stages_out) sw_emit_results(e, values, true);
        return;
    }
    sw_emit_no_folding(e);
    sw_emit_input(e, "x", values->x, values->accumulator, tiled);
    sw_emit_output(e, "out", values->out, values->accumulator, false);
    if (stages_out) sw_emit_output(e, "out", values->out, values->accumulator, true);
}

sw_status sw_compose_compaction(sw_call *base, sw_emitter *e, sw_recipe *recipe) {
    static const char *const part_names[] = {"part0", "part1", "part2"};
    sw_compact_call *call = (sw_compact_call *)base;
    sw_folding *values = &call->values;
    int mode, partitions = call->compaction->partitions;
    SW_TRY(type_keys(e->arena, call));
    SW_TRY(type_values(e->arena, call, &mode));
    /* Keys are read again to compare neighbours and to be stored, and values to be folded. */
    if (call->compaction->rule == SW_BY_RUNS || !sw_is_void(call->parts[0]) ||
        !sw_is_void(call->parts[1]) || !sw_is_void(call->parts[2]))
        SW_TRY(sw_check_repeatable(call->keys));
    if (sw_mode_folds(mode)) SW_TRY(sw_check_repeatable(values->x));

    if (mode == SW_SCANS_RUNS || (sw_mode_folds(mode) && !e->for_gpu))
        sw_widen_sums(values, mode == SW_SCANS_RUNS);
    int64_t aggregate_bytes = aggregate_bytes_of(call, mode);
    int rows = 0;
    bool tiled = sw_shape_compaction_tiles(call, e, mode, aggregate_bytes, &rows, recipe);
    if (!tiled && sw_mode_folds(mode))
        sw_shape_fold_tasks(e, values, aggregate_bytes, recipe);
    else if (!tiled)
        sw_shape_tasks(e, aggregate_bytes, recipe);
    recipe->carry_bytes = 8 * sw_max(partitions - 1, 1) + sw_round_up(aggregate_bytes, 8);
    recipe->kernels = tiled ? &sw_compaction_tiles : &sw_compaction_tasks;

    sw_emit_define(e, "SW_AGGREGATE_BYTES", aggregate_bytes);
    sw_emit_define(e, "SW_HAS_VALUES", !values->x->is_unused);
    sw_emit_define(e, "SW_PARTITIONS", partitions);
    sw_emit_define(e, "SW_STORED_COUNTS", call->stored_counts);
    sw_emit_define(e, "SW_MODE", mode);
    sw_emit_define(e, "SW_BY_RUNS", call->compaction->rule == SW_BY_RUNS);
    sw_emit_define(e, "SW_CAPACITY_PARAM", call->capacity_param);
    SW_EMIT(e, "#define SW_HEAD_ARGS (*(const sw_head_args *)(params + %d))\n",
            call->capacity_param + SW_MOST_PARTITIONS + 1);
    sw_emit_head_flags(e, &call->heads);
    sw_emit_define(e, "SW_ZEROES_GAPS", sw_mode_folds(mode) && call->request.fold.zero_gaps);
    emit_rule(e, call);
    sw_emit_input(e, "keys", call->keys, call->keys->type, false);
    if (tiled) sw_emit_input(e, "keys", call->keys, call->keys->type, true);
    for (int p = 0; p < SW_MOST_PARTITIONS; p++)
        sw_emit_output(e, part_names[p], call->parts[p], call->keys->type, tiled && rows);
    emit_values(e, call, mode, tiled, tiled && (rows || sw_mode_writes_all(mode)), recipe);
    sw_emit_output(e, "counts", call->counts, SW_INT64, false);
    return SW_OK;
}
