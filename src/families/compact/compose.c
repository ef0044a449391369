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
static sw_status type_keys(sw_arena *arena, const sw_compact_options *options,
                           const sw_compact_operands *operands) {
    SW_TRY(sw_type_input(arena, operands->keys, NULL));
    const sw_type *key = operands->keys->type;
    bool by_runs = options->rule == SW_BY_RUNS;
    if (options->rule == SW_BY_TRUTH) SW_TRY(check_truth(key, "the items of a mask"));
    for (int i = 0; i < options->tests; i++) {
        sw_bound_op *test = operands->tests[i];
        SW_TRY(sw_type_bound_op(arena, test, (const sw_type *[]){key, key}, by_runs ? 2 : 1, NULL));
        SW_TRY(by_runs ? sw_check_relation("equal", &test->typed)
                       : check_truth(test->typed.result, "the predicate's result"));
    }
    for (int p = 0; p < SW_MOST_PARTITIONS; p++)
        SW_TRY(sw_type_output(arena, operands->parts[p], key));
    return sw_type_output(arena, operands->counts, SW_INT64);
}

/* Types the values and `out`. Values that are not folded keep their type, as the accumulator. */
static sw_status type_values(sw_arena *arena, int64_t asked_mode, sw_folding *values) {
    if (sw_mode_folds(asked_mode)) return sw_type_folding(arena, values);
    SW_TRY(sw_type_input(arena, values->x, NULL));
    values->running = values->accumulator = values->x->type;
    SW_TRY(sw_type_output(arena, values->out, values->accumulator));
    sw_mark_unused(values->x, values->out);
    return SW_OK;
}

static bool stores_keys(const sw_compact_operands *operands) {
    for (int p = 0; p < SW_MOST_PARTITIONS; p++)
        if (!sw_is_void(operands->parts[p])) return true;
    return false;
}

static const char *truth_of(sw_emitter *e, const sw_bound_op *test, const sw_expression *operands) {
    return sw_converted(e, sw_applied(e, test, operands), test->typed.result, SW_BOOL);
}

/* Writes same_run() or classify(). */
static void emit_rule(sw_emitter *e, const sw_compact_options *options,
                      const sw_compact_operands *operands) {
    const sw_type *key = operands->keys->type;
    const sw_expression keys[] = {{options->flips_keys ? "b" : "a", key},
                                  {options->flips_keys ? "a" : "b", key}};
    if (options->rule == SW_BY_RUNS) {
        const char *equal = options->tests ? truth_of(e, operands->tests[0], keys)
                                           : SW_TEXT(e, "%s(a, b)", sw_equality_function(e, key));
        SW_EMIT(e,
                "SW_FUNCTION bool same_run(const int64_t *params, SW_IN(compact_key_t) a, "
                "SW_IN(compact_key_t) b) {\n    return %s;\n}\n",
                equal);
        return;
    }
    const char *partition = options->rule == SW_BY_TRUTH
                                ? SW_TEXT(e, "!%s", sw_converted(e, "a", key, SW_BOOL))
                                : SW_TEXT(e, "%d", (int)options->tests);
    for (int i = SW_MOST_PARTITIONS - 2; i >= 0; i--)
        if (operands->tests[i])
            partition =
                SW_TEXT(e, "%s ? %d : %s", truth_of(e, operands->tests[i], keys), i, partition);
    SW_EMIT(e,
            "SW_FUNCTION int classify(const int64_t *params, SW_IN(compact_key_t) a) {\n"
            "    return %s;\n}\n",
            partition);
}

/* Writes the input `keys`, and the outputs of keys and counts. */
static void emit_keys(sw_emitter *e, const sw_compact_operands *operands,
                      const sw_compact_constants *constants, bool tiled) {
    static const char *const part_names[] = {"part0", "part1", "part2"};
    const sw_type *key = operands->keys->type;
    sw_emit_type(e, "compact_key_t", key);
    sw_emit_input(e, "keys", operands->keys, key, false);
    if (tiled) sw_emit_input(e, "keys", operands->keys, key, true);
    for (int p = 0; p < SW_MOST_PARTITIONS; p++)
        sw_emit_output(e, part_names[p], operands->parts[p], key,
                       constants->staged_rows || constants->packs_kept);
    sw_emit_output(e, "counts", operands->counts, SW_INT64, false);
}

/* Writes the input `x` and the output `out`, and the operator if the mode folds. */
static void emit_values(sw_emitter *e, const sw_folding *values,
                        const sw_compact_constants *constants, bool tiled, sw_recipe *recipe) {
    bool stages_out = constants->staged_rows || constants->packs_kept ||
                      (tiled && sw_mode_writes_all(constants->mode));
    bool folds = sw_mode_folds(constants->mode);
    sw_emit_type(e, "value_t", folds ? values->running : values->accumulator);
    if (folds) {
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

/* The size of an aggregate_t with so many counts, and with the running fold if the mode folds. */
static int64_t aggregate_bytes_of(int64_t counts, int64_t mode, const sw_type *running) {
    if (!sw_mode_folds(mode)) return 4 * counts;
    int64_t alignment = sw_max(4, running->alignment);
    return sw_round_up(alignment + running->size, alignment);
}

sw_status sw_compose_compaction(const void *chosen, void *bound, sw_emitter *e, sw_recipe *recipe) {
    const sw_compact_options *options = chosen;
    sw_compact_operands *operands = bound;
    sw_folding *values = &operands->values;
    SW_TRY(type_keys(e->arena, options, operands));
    SW_TRY(type_values(e->arena, options->asked_mode, values));
    bool has_values = !values->x->is_unused;
    int64_t mode = has_values              ? options->asked_mode
                   : stores_keys(operands) ? SW_KEEPS
                                           : SW_ONLY_COUNTS;
    bool folds = sw_mode_folds(mode), scans = mode == SW_SCANS_RUNS;
    /* Keys are read again to compare neighbours and to be stored, and values to be folded. */
    if (options->rule == SW_BY_RUNS || stores_keys(operands))
        SW_TRY(sw_check_repeatable(operands->keys));
    if (folds) SW_TRY(sw_check_repeatable(values->x));
    if (scans || (folds && !e->for_gpu)) sw_widen_sums(values, scans);

    int64_t counts = sw_max(options->partitions - 1, 1);
    int64_t aggregate_bytes = aggregate_bytes_of(counts, mode, values->running);
    sw_compact_constants constants = {
        .mode = mode, .has_values = has_values, .aggregate_bytes = aggregate_bytes};
    bool tiled = sw_shape_compaction_tiles(options, operands, e, &constants, recipe);
    if (!tiled && folds)
        sw_shape_fold_tasks(e, values, aggregate_bytes, recipe);
    else if (!tiled)
        sw_shape_tasks(e, aggregate_bytes, recipe);
    recipe->carry_bytes = 8 * counts + sw_round_up(aggregate_bytes, 8); /* sizeof(carry_t). */
    recipe->kernels = tiled ? &sw_compaction_tiles : &sw_compaction_tasks;

    SW_EMIT_CONSTANTS(e, SW_COMPACT_CONSTANTS, &constants);
    sw_emit_head_flags(e, &operands->heads);
    emit_keys(e, operands, &constants, tiled);
    emit_rule(e, options, operands);
    emit_values(e, values, &constants, tiled, recipe);
    return SW_OK;
}
