#include "families/compact/host.h"
#include "base/numbers.h"
#include "families/sequential/host.h"
#include "host/folding.h"
#include "host/tasks.h"
#include "host/tiles.h"
#include "model/relation.h"
#include "model/typing.h"

typedef struct {
    sw_call call;
    const sw_compaction *compaction;
    sw_node *keys, *parts[SW_MOST_PARTITIONS], *counts;
    sw_folding values;                          /* Just `x` and `out`, unless the values fold. */
    sw_bound_op *tests[SW_MOST_PARTITIONS - 1]; /* NULL where there is none. */
    int room_word, stored_counts;
} compact_call;

static bool folds(int mode) { return mode == SW_REDUCES_RUNS || mode == SW_SCANS_RUNS; }
static bool writes_all(int mode) { return mode == SW_SCANS_RUNS || mode == SW_NUMBERS_RUNS; }

static void plan_tiles(sw_plan *plan) { sw_plan_tiles(plan, INT64_MAX); }

enum { TALLY_ITEMS = SW_SCAN_PARTIALS + 1, WRITE_ITEMS };

/* A window of chunks at a time, which bounds the scratch and lets a cache serve the second read. */
static void plan_tasks(sw_plan *plan) {
    const sw_recipe *recipe = plan->recipe;
    int64_t window = sw_min(plan->count, recipe->launch_groups * recipe->group_items);
    int64_t most = sw_ceil_div(window, recipe->group_items) + 2;
    void *tree = sw_plan_tree(plan, most);
    void *carries[] = {sw_plan_scratch(plan, recipe->carry_bytes),
                       sw_plan_scratch(plan, recipe->carry_bytes)};
    sw_step step = {.board = sw_plan_scratch(plan, most * recipe->accumulator_bytes + window)};
    for (int turn = 0; !step.first || step.first < plan->count; turn ^= 1) {
        step.count = sw_min(window, plan->count - step.first);
        step.from = step.to;
        step.to = step.first + step.count < plan->count ? carries[turn] : NULL;
        sw_plan_tasks(plan, TALLY_ITEMS, recipe->group_items, step);
        sw_plan_scan_of_partials(plan, sw_ceil_div(step.count, recipe->group_items) + 1, step.board,
                                 tree);
        step.only_checks = sw_checks_before_storing(plan);
        if (step.only_checks) sw_plan_tasks(plan, WRITE_ITEMS, recipe->group_items, step);
        step.only_checks = false;
        sw_plan_tasks(plan, WRITE_ITEMS, recipe->group_items, step);
        step.first += sw_max(window, 1);
    }
}

static const sw_family tiles = {"families/compact/gpu.cuh", {"compact_tiles"}, plan_tiles};
static const sw_family tasks = {"families/compact/tasks.h",
                                {"fold_partials", "scan_partials", "tally_items", "write_items"},
                                plan_tasks};

static sw_status check_truth(const sw_type *type, const char *what) {
    if (sw_is_number(type)) return SW_OK;
    return sw_fail(SW_ERROR_TYPE, "%s must be true or false, or a number; got %s", what,
                   SW_NAME_OF(type));
}

static sw_status type_keys(sw_arena *arena, compact_call *call) {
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
    for (int way = 0; way < SW_MOST_PARTITIONS; way++)
        SW_TRY(sw_type_output(arena, call->parts[way], key));
    return sw_type_output(arena, call->counts, SW_INT64);
}

/* Also finds the mode that is left when all that is discarded has been taken away. */
static sw_status type_values(sw_arena *arena, compact_call *call, int *mode) {
    sw_folding *values = &call->values;
    *mode = call->compaction->mode;
    if (folds(*mode)) {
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
    for (int way = 0; way < SW_MOST_PARTITIONS; way++)
        if (!sw_is_void(call->parts[way])) *mode = SW_KEEPS;
    return SW_OK;
}

static const char *truth_of(sw_emitter *e, const sw_bound_op *test, const sw_expression *operands) {
    return sw_converted(e, sw_applied(e, test, operands), test->typed.result, SW_BOOL);
}

static void emit_rule(sw_emitter *e, const compact_call *call) {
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

/* How many bytes an item takes in the output's arrays; and whether one instruction stores each. */
static int64_t stored_bytes(const sw_node *output, bool *is_plain) {
    if (output->kind == SW_ITER_ARRAY) {
        *is_plain &= output->type->size == output->type->alignment && output->type->size >= 4;
        return output->type->size;
    }
    if (sw_is_written_late(output)) return output->type->size;
    int64_t bytes = 0;
    for (int i = 0; i < output->part_count; i++) bytes += stored_bytes(output->parts[i], is_plain);
    return bytes;
}

/* Rows of 32 items that a warp gathers before it stores them, 1.5 KiB of them; or 0. */
static int bounced_rows(const compact_call *call) {
    bool is_plain = true;
    int64_t bytes = 1;
    for (int way = 0; way < SW_MOST_PARTITIONS; way++)
        bytes = sw_max(bytes, stored_bytes(call->parts[way], &is_plain));
    bytes = sw_max(bytes, stored_bytes(call->values.out, &is_plain));
    return is_plain ? 0 : (int)sw_max(1, 48 / bytes);
}

static bool has_operator(const sw_node *output) {
    for (int i = 0; output->kind == SW_ITER_ZIP && i < output->part_count; i++)
        if (has_operator(output->parts[i])) return true;
    return output->kind == SW_ITER_MAP_OUTPUT;
}

static bool shape_tiles(compact_call *call, sw_emitter *e, int mode, int64_t tally_bytes, int *rows,
                        sw_recipe *recipe) {
    /* A tile stages zeros in the gaps even where it stores nothing, and no operator may see them.
     */
    if (call->compaction->heads.kind > SW_HEADS_OF_ROWS && !call->values.options.zero_gaps &&
        has_operator(call->values.out))
        return false;
    enum { KEYS, VALUES, TOTALS, LIST, PART0, PART1, PART2, OUT, SEQUENCES };
    bool lists = mode == SW_KEEPS || mode == SW_REDUCES_RUNS;
    sw_node list = sw_spare_stage(SW_UINT16), totals = sw_spare_stage(call->values.running);
    sw_tiled sequences[SEQUENCES] = {{.node = call->keys}, {.node = call->values.x}};
    if (lists) sequences[LIST].node = &list;
    if (mode == SW_REDUCES_RUNS) sequences[TOTALS] = (sw_tiled){&totals, 1 << VALUES, 0};
    if (writes_all(mode)) sequences[OUT] = (sw_tiled){call->values.out, 1 << VALUES, 0};
    *rows = lists ? bounced_rows(call) : 0;
    for (int i = PART0; *rows && i <= OUT; i++) {
        sw_node *output = i == OUT ? call->values.out : call->parts[i - PART0];
        sequences[i] = (sw_tiled){output, (1U << i) - (1U << PART0), *rows};
    }
    /* Large tiles wait less often. Listing every item, as a partition does, wants more threads. So
     * do segments of small items, whose threads would each have a long chain of them to fold. */
    bool lists_all = call->compaction->partitions > 1;
    bool has_long_chains = mode == SW_SCANS_RUNS &&
                           call->compaction->heads.kind > SW_HEADS_OF_ROWS &&
                           call->values.x->type->native->size <= 4;
    const sw_tile_style style = {.blocks_per_multiprocessor = lists && !lists_all ? 2 : 3,
                                 .most_threads = lists_all         ? 512
                                                 : has_long_chains ? 384
                                                                   : 256,
                                 .fewest_items = 3,
                                 .most_items = 64,
                                 .looks_back = mode != SW_ONLY_COUNTS,
                                 .checks_fold = folds(mode) && call->values.is_checked};
    if (call->keys->type->native->size > SW_REGISTER_BYTES ||
        !sw_shape_tiles(&call->call, e, &style, sequences, SEQUENCES, tally_bytes, recipe))
        return false;
    sw_emit_define(e, "SW_LIST_STAGE", list.stage);
    if (folds(mode)) sw_emit_define(e, "SW_TOTALS_STAGE", totals.stage);
    sw_emit_define(e, "SW_BOUNCED_ROWS", *rows);
    return true;
}

static int64_t tally_bytes_of(const compact_call *call, int mode) {
    if (!folds(mode)) return 4 * sw_max(call->compaction->partitions - 1, 1);
    int64_t alignment = sw_max(4, call->values.running->alignment);
    return sw_round_up(alignment + call->values.running->size, alignment);
}

static void emit_values(sw_emitter *e, const compact_call *call, int mode, bool tiled,
                        bool stages_out, sw_recipe *recipe) {
    const sw_folding *values = &call->values;
    if (folds(mode)) {
        sw_emit_folding(e, values, recipe);
        sw_emit_items(e, values, tiled);
        if (tiled && sw_examines_items(values)) sw_emit_items(e, values, false);
        sw_emit_results(e, values, false);
        if (stages_out) sw_emit_results(e, values, true);
        return;
    }
    sw_emit_define(e, "SW_CHECKS_FOLD", 0);
    sw_emit_input(e, "x", values->x, values->accumulator, tiled);
    sw_emit_output(e, "out", values->out, values->accumulator, false);
    if (stages_out) sw_emit_output(e, "out", values->out, values->accumulator, true);
}

static sw_status compose(sw_call *base, sw_emitter *e, sw_recipe *recipe) {
    static const char *const part_names[] = {"part0", "part1", "part2"};
    compact_call *call = (compact_call *)base;
    sw_folding *values = &call->values;
    int mode, partitions = call->compaction->partitions;
    SW_TRY(type_keys(e->arena, call));
    SW_TRY(type_values(e->arena, call, &mode));
    if (call->compaction->rule == SW_BY_RUNS || !sw_is_void(call->parts[0]) ||
        !sw_is_void(call->parts[1]) || !sw_is_void(call->parts[2]))
        SW_TRY(sw_check_repeatable(call->keys));
    if (folds(mode)) SW_TRY(sw_check_repeatable(values->x));

    if (mode == SW_SCANS_RUNS || (folds(mode) && !e->for_gpu))
        sw_widen_sums(values, mode == SW_SCANS_RUNS);
    int64_t tally_bytes = tally_bytes_of(call, mode);
    int rows = 0;
    bool tiled = shape_tiles(call, e, mode, tally_bytes, &rows, recipe);
    if (!tiled && folds(mode))
        sw_shape_fold_tasks(base, e, values, tally_bytes, recipe);
    else if (!tiled)
        sw_shape_tasks(base, e, tally_bytes, recipe);
    recipe->carry_bytes = 8 * sw_max(partitions - 1, 1) + sw_round_up(tally_bytes, 8);
    recipe->family = tiled ? &tiles : &tasks;

    sw_emit_define(e, "SW_TALLY_BYTES", tally_bytes);
    sw_emit_define(e, "SW_HAS_VALUES", !values->x->is_unused);
    sw_emit_define(e, "SW_PARTITIONS", partitions);
    sw_emit_define(e, "SW_STORED_COUNTS", call->stored_counts);
    sw_emit_define(e, "SW_MODE", mode);
    sw_emit_define(e, "SW_BY_RUNS", call->compaction->rule == SW_BY_RUNS);
    sw_emit_define(e, "SW_ROOM_WORD", call->room_word);
    sw_emit_head_flags(e, call->compaction->heads.kind, call->room_word + SW_MOST_PARTITIONS + 1);
    sw_emit_define(e, "SW_ZEROES_GAPS", folds(mode) && values->options.zero_gaps);
    emit_rule(e, call);
    sw_emit_input(e, "keys", call->keys, call->keys->type, false);
    if (tiled) sw_emit_input(e, "keys", call->keys, call->keys->type, true);
    for (int way = 0; way < SW_MOST_PARTITIONS; way++)
        sw_emit_output(e, part_names[way], call->parts[way], call->keys->type, tiled && rows);
    emit_values(e, call, mode, tiled, tiled && (rows || writes_all(mode)), recipe);
    sw_emit_output(e, "counts", call->counts, SW_INT64, false);
    return SW_OK;
}

static const sw_iter *or_discard(const sw_iter *output) {
    static const sw_iter discard = {.kind = SW_ITER_DISCARD};
    return output ? output : &discard;
}

static sw_status bind_room(sw_binder *binder, const char *argument, const sw_iter *output,
                           sw_node **node, int64_t *room) {
    sw_shape shape;
    SW_TRY(sw_bind_whole(binder, argument, or_discard(output), SW_WRITTEN, &shape, node));
    *room = shape.is_open ? INT64_MAX : shape.count;
    return SW_OK;
}

static sw_status bind_outputs(compact_call *call, unsigned use) {
    const sw_compaction *compaction = call->compaction;
    sw_binder *binder = &call->call.binder;
    int64_t rooms[SW_MOST_PARTITIONS + 1] = {0};
    for (int way = 0; way < SW_MOST_PARTITIONS; way++) {
        const sw_iter *part =
            compaction->parts && way < compaction->partitions ? &compaction->parts[way] : NULL;
        SW_TRY(bind_room(binder, compaction->parts_name, part, &call->parts[way], &rooms[way]));
    }
    if (writes_all(compaction->mode))
        SW_TRY(sw_bind_exactly(binder, compaction->out_name, compaction->out, SW_WRITTEN | use,
                               call->call.count, &call->values.out));
    else
        SW_TRY(bind_room(binder, compaction->out_name, compaction->out, &call->values.out,
                         &rooms[SW_MOST_PARTITIONS]));
    SW_TRY(sw_check_holds("count", or_discard(compaction->counts), call->call.count));
    if (compaction->stores_counts)
        SW_TRY(sw_check_holds(compaction->out_name, compaction->out, call->call.count));
    call->room_word = sw_next_param(binder);
    sw_buffer_append(&binder->params, rooms, sizeof rooms);
    sw_buffer_append(&binder->params, compaction->heads.words, sizeof compaction->heads.words);
    sw_shape shape;
    SW_TRY(sw_bind_whole(binder, "count", or_discard(compaction->counts), SW_WRITTEN, &shape,
                         &call->counts));
    call->stored_counts = compaction->partitions -
                          (compaction->partitions > 1 && shape.count == compaction->partitions - 1);
    sw_buffer_word(&binder->key, (uint64_t)call->stored_counts);
    return sw_check_count("count", &shape, call->stored_counts);
}

/* Both are taken flat, but two different shapes are more likely a mistake than meant. */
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

static sw_status bind_and_run(compact_call *call) {
    static const int64_t nothing = 0;
    const sw_compaction *compaction = call->compaction;
    sw_binder *binder = &call->call.binder;
    sw_folding *values = &call->values;
    int test_count = compaction->rule == SW_BY_PREDICATES
                         ? (int)sw_max(compaction->partitions - 1, 1)
                         : !!compaction->tests;
    values->options = compaction->fold ? *compaction->fold : (sw_fold){0};
    int structure[] = {compaction->rule, compaction->mode,       compaction->partitions,
                       test_count,       compaction->heads.kind, values->options.zero_gaps};
    sw_buffer_append(&binder->key, structure, sizeof structure);

    sw_shape shape;
    SW_TRY(compaction->keys
               ? sw_argument_shape(compaction->keys_name, compaction->keys, &shape)
               : sw_argument_shape(compaction->values_name, compaction->values, &shape));
    if (compaction->keys && compaction->values) SW_TRY(check_alike(compaction, &shape));
    call->call.count = shape.count;
    sw_iter absent = sw_repeat(&nothing, SW_INT64, shape.count);
    unsigned use = SW_IN_ORDER | SW_IN_PLACE | (values->options.reverse ? SW_FLIPPED : 0);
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
    if (folds(compaction->mode)) {
        bool has_rows = compaction->heads.kind == SW_HEADS_OF_ROWS,
             reverse = values->options.reverse;
        values->lines = has_rows ? compaction->heads.words[1] : 0;
        values->flips_lines = reverse;
        if ((reverse && !has_rows) ||
            (values->options.exclusive && compaction->mode != SW_SCANS_RUNS))
            return sw_fail(SW_ERROR_VALUE, "'%s' is not an option here",
                           reverse ? "reverse" : "exclusive");
        SW_TRY(sw_bind_folding(binder, values, compaction->op, NULL));
    }
    return sw_call_run(&call->call, compose);
}

sw_status sw_compact(sw_queue queue, const sw_compaction *compaction) {
    if (compaction->op && sw_is_sequential(compaction->op))
        return sw_fold_runs_sequentially(queue, compaction);
    compact_call call;
    call.compaction = compaction;
    sw_call_begin(&call.call, compaction->name, queue);
    return sw_call_end(&call.call, bind_and_run(&call));
}
