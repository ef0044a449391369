#include "algorithms/sift.h"
#include "algorithms/folding.h"
#include "algorithms/sequential.h"
#include "algorithms/tasks.h"
#include "algorithms/tiles.h"
#include "base/numbers.h"
#include "model/relation.h"
#include "model/typing.h"

typedef struct {
    sw_call call;
    const sw_sift *sift;
    sw_node *keys, *parts[SW_MOST_WAYS], *counts;
    sw_folding values;                    /* Just `x` and `out`, unless the values fold. */
    sw_bound_op *tests[SW_MOST_WAYS - 1]; /* NULL where there is none. */
    int room_word, stored_counts;
} sift_call;

static bool folds(int sink) { return sink == SW_REDUCES_RUNS || sink == SW_SCANS_RUNS; }
static bool writes_all(int sink) { return sink == SW_SCANS_RUNS || sink == SW_NUMBERS_RUNS; }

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

static const sw_family tiles = {"cuda/sift_tiles.cuh", {"sift_tiles"}, plan_tiles};
static const sw_family tasks = {"tasks/sift_tasks.h",
                                {"fold_partials", "scan_partials", "tally_items", "write_items"},
                                plan_tasks};

static sw_status check_truth(const sw_type *type, const char *what) {
    if (sw_is_number(type)) return SW_OK;
    return sw_fail(SW_ERROR_TYPE, "%s must be true or false, or a number; got %s", what,
                   SW_NAME_OF(type));
}

static sw_status type_keys(sw_arena *arena, sift_call *call) {
    SW_TRY(sw_type_input(arena, call->keys, NULL));
    const sw_type *key = call->keys->type;
    if (call->sift->rule == SW_BY_TRUTH) SW_TRY(check_truth(key, "the items of a mask"));
    for (int i = 0; i < SW_MOST_WAYS - 1 && call->tests[i]; i++) {
        int operands = call->sift->rule == SW_BY_RUNS ? 2 : 1;
        SW_TRY(
            sw_type_bound_op(arena, call->tests[i], (const sw_type *[]){key, key}, operands, NULL));
        SW_TRY(operands == 2 ? sw_check_relation("equal", &call->tests[i]->typed)
                             : check_truth(call->tests[i]->typed.result, "the predicate's result"));
    }
    for (int way = 0; way < SW_MOST_WAYS; way++)
        SW_TRY(sw_type_output(arena, call->parts[way], key));
    return sw_type_output(arena, call->counts, SW_INT64);
}

/* Also finds the sink that is left when all that is discarded has been taken away. */
static sw_status type_values(sw_arena *arena, sift_call *call, int *sink) {
    sw_folding *values = &call->values;
    *sink = call->sift->sink;
    if (folds(*sink)) {
        SW_TRY(sw_type_folding(arena, values));
    } else {
        SW_TRY(sw_type_input(arena, values->x, NULL));
        values->running = values->accumulator = values->x->type;
        values->is_checked = false;
        SW_TRY(sw_type_output(arena, values->out, values->accumulator));
        sw_mark_unused(values->x, values->out);
    }
    if (!values->x->is_unused) return SW_OK;
    *sink = SW_ONLY_COUNTS;
    for (int way = 0; way < SW_MOST_WAYS; way++)
        if (!sw_is_void(call->parts[way])) *sink = SW_KEEPS;
    return SW_OK;
}

static const char *truth_of(sw_emitter *e, const sw_bound_op *test, const sw_expression *operands) {
    return sw_converted(e, sw_applied(e, test, operands), test->typed.result, SW_BOOL);
}

static void emit_rule(sw_emitter *e, const sift_call *call) {
    const sw_type *key = call->keys->type;
    const sw_expression keys[] = {{"a", key}, {"b", key}};
    const char *body = call->tests[1] ? "2" : "1";
    if (call->sift->rule == SW_BY_RUNS)
        body = call->tests[0] ? truth_of(e, call->tests[0], keys)
                              : SW_TEXT(e, "%s(a, b)", sw_equality_function(e, key));
    if (call->sift->rule == SW_BY_TRUTH)
        body = SW_TEXT(e, "!%s", sw_converted(e, "a", key, SW_BOOL));
    for (int i = SW_MOST_WAYS - 2; call->sift->rule == SW_BY_PREDICATES && i >= 0; i--)
        if (call->tests[i])
            body = SW_TEXT(e, "%s ? %d : %s", truth_of(e, call->tests[i], keys), i, body);
    const char *type = sw_c_type(e, key);
    SW_EMIT(e, "typedef %s sift_key_t;\nSW_FUNCTION %s {\n    return %s;\n}\n", type,
            call->sift->rule == SW_BY_RUNS
                ? "bool same_run(const int64_t *w, SW_IN(sift_key_t) a, SW_IN(sift_key_t) b)"
                : "int classify(const int64_t *w, SW_IN(sift_key_t) a)",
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
static int bounced_rows(const sift_call *call) {
    bool is_plain = true;
    int64_t bytes = 1;
    for (int way = 0; way < SW_MOST_WAYS; way++)
        bytes = sw_max(bytes, stored_bytes(call->parts[way], &is_plain));
    bytes = sw_max(bytes, stored_bytes(call->values.out, &is_plain));
    return is_plain ? 0 : (int)sw_max(1, 48 / bytes);
}

static bool has_operator(const sw_node *output) {
    for (int i = 0; output->kind == SW_ITER_ZIP && i < output->part_count; i++)
        if (has_operator(output->parts[i])) return true;
    return output->kind == SW_ITER_MAP_OUTPUT;
}

static bool shape_tiles(sift_call *call, sw_emitter *e, int sink, int64_t tally_bytes, int *rows,
                        sw_recipe *recipe) {
    /* A tile stages zeros in the gaps even where it stores nothing, and no operator may see them.
     */
    if (call->sift->marks.kind > SW_MARKS_ROWS && !call->values.options.zero_gaps &&
        has_operator(call->values.out))
        return false;
    enum { KEYS, VALUES, TOTALS, LIST, PART0, PART1, PART2, OUT, SEQUENCES };
    bool lists = sink == SW_KEEPS || sink == SW_REDUCES_RUNS;
    sw_node list = sw_spare_stage(SW_UINT16), totals = sw_spare_stage(call->values.running);
    sw_tiled sequences[SEQUENCES] = {{.node = call->keys}, {.node = call->values.x}};
    if (lists) sequences[LIST].node = &list;
    if (sink == SW_REDUCES_RUNS) sequences[TOTALS] = (sw_tiled){&totals, 1 << VALUES, 0};
    if (writes_all(sink)) sequences[OUT] = (sw_tiled){call->values.out, 1 << VALUES, 0};
    *rows = lists ? bounced_rows(call) : 0;
    for (int i = PART0; *rows && i <= OUT; i++) {
        sw_node *output = i == OUT ? call->values.out : call->parts[i - PART0];
        sequences[i] = (sw_tiled){output, (1U << i) - (1U << PART0), *rows};
    }
    /* Large tiles wait less often. Listing every item, as a partition does, wants more threads. So
     * do segments of small items, whose threads would each have a long chain of them to fold. */
    bool lists_all = call->sift->ways > 1;
    bool has_long_chains = sink == SW_SCANS_RUNS && call->sift->marks.kind > SW_MARKS_ROWS &&
                           call->values.x->type->native->size <= 4;
    const sw_tile_style style = {.blocks_per_multiprocessor = lists && !lists_all ? 2 : 3,
                                 .most_threads = lists_all         ? 512
                                                 : has_long_chains ? 384
                                                                   : 256,
                                 .fewest_items = 3,
                                 .most_items = 64,
                                 .looks_back = sink != SW_ONLY_COUNTS,
                                 .checks_fold = folds(sink) && call->values.is_checked};
    if (call->keys->type->native->size > SW_REGISTER_BYTES ||
        !sw_shape_tiles(&call->call, e, &style, sequences, SEQUENCES, tally_bytes, recipe))
        return false;
    sw_emit_define(e, "SW_LIST_STAGE", list.stage);
    if (folds(sink)) sw_emit_define(e, "SW_TOTALS_STAGE", totals.stage);
    sw_emit_define(e, "SW_BOUNCED_ROWS", *rows);
    return true;
}

static int64_t tally_bytes_of(const sift_call *call, int sink) {
    if (!folds(sink)) return 4 * sw_max(call->sift->ways - 1, 1);
    int64_t alignment = sw_max(4, call->values.running->alignment);
    return sw_round_up(alignment + call->values.running->size, alignment);
}

static void emit_values(sw_emitter *e, const sift_call *call, int sink, bool tiled, bool stages_out,
                        sw_recipe *recipe) {
    const sw_folding *values = &call->values;
    if (folds(sink)) {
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
    sift_call *call = (sift_call *)base;
    sw_folding *values = &call->values;
    int sink, ways = call->sift->ways;
    SW_TRY(type_keys(e->arena, call));
    SW_TRY(type_values(e->arena, call, &sink));
    if (call->sift->rule == SW_BY_RUNS || !sw_is_void(call->parts[0]) ||
        !sw_is_void(call->parts[1]) || !sw_is_void(call->parts[2]))
        SW_TRY(sw_check_repeatable(call->keys));
    if (folds(sink)) SW_TRY(sw_check_repeatable(values->x));

    if (sink == SW_SCANS_RUNS || (folds(sink) && !e->for_gpu))
        sw_widen_sums(values, sink == SW_SCANS_RUNS);
    int64_t tally_bytes = tally_bytes_of(call, sink);
    int rows = 0;
    bool tiled = shape_tiles(call, e, sink, tally_bytes, &rows, recipe);
    if (!tiled && folds(sink))
        sw_shape_fold_tasks(base, e, values, tally_bytes, recipe);
    else if (!tiled)
        sw_shape_tasks(base, e, tally_bytes, recipe);
    recipe->carry_bytes = 8 * sw_max(ways - 1, 1) + sw_round_up(tally_bytes, 8);
    recipe->family = tiled ? &tiles : &tasks;

    sw_emit_define(e, "SW_TALLY_BYTES", tally_bytes);
    sw_emit_define(e, "SW_HAS_VALUES", !values->x->is_unused);
    sw_emit_define(e, "SW_WAYS", ways);
    sw_emit_define(e, "SW_STORED_COUNTS", call->stored_counts);
    sw_emit_define(e, "SW_SINK", sink);
    sw_emit_define(e, "SW_BY_RUNS", call->sift->rule == SW_BY_RUNS);
    sw_emit_define(e, "SW_ROOM_WORD", call->room_word);
    sw_emit_marks(e, call->sift->marks.kind, call->room_word + SW_MOST_WAYS + 1);
    sw_emit_define(e, "SW_ZEROES_GAPS", folds(sink) && values->options.zero_gaps);
    emit_rule(e, call);
    sw_emit_input(e, "keys", call->keys, call->keys->type, false);
    if (tiled) sw_emit_input(e, "keys", call->keys, call->keys->type, true);
    for (int way = 0; way < SW_MOST_WAYS; way++)
        sw_emit_output(e, part_names[way], call->parts[way], call->keys->type, tiled && rows);
    emit_values(e, call, sink, tiled, tiled && (rows || writes_all(sink)), recipe);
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

static sw_status bind_outputs(sift_call *call, unsigned use) {
    const sw_sift *sift = call->sift;
    sw_binder *binder = &call->call.binder;
    int64_t rooms[SW_MOST_WAYS + 1] = {0};
    for (int way = 0; way < SW_MOST_WAYS; way++) {
        const sw_iter *part = sift->parts && way < sift->ways ? &sift->parts[way] : NULL;
        SW_TRY(bind_room(binder, sift->parts_name, part, &call->parts[way], &rooms[way]));
    }
    if (writes_all(sift->sink))
        SW_TRY(sw_bind_exactly(binder, sift->out_name, sift->out, SW_WRITTEN | use,
                               call->call.count, &call->values.out));
    else
        SW_TRY(
            bind_room(binder, sift->out_name, sift->out, &call->values.out, &rooms[SW_MOST_WAYS]));
    SW_TRY(sw_check_holds("count", or_discard(sift->counts), call->call.count));
    if (sift->stores_counts) SW_TRY(sw_check_holds(sift->out_name, sift->out, call->call.count));
    call->room_word = sw_next_word(binder);
    sw_buffer_append(&binder->words, rooms, sizeof rooms);
    sw_buffer_append(&binder->words, sift->marks.words, sizeof sift->marks.words);
    sw_shape shape;
    SW_TRY(sw_bind_whole(binder, "count", or_discard(sift->counts), SW_WRITTEN, &shape,
                         &call->counts));
    call->stored_counts = sift->ways - (sift->ways > 1 && shape.count == sift->ways - 1);
    sw_buffer_word(&binder->key, (uint64_t)call->stored_counts);
    return sw_check_count("count", &shape, call->stored_counts);
}

/* Both are taken flat, but two different shapes are more likely a mistake than meant. */
static sw_status check_alike(const sw_sift *sift, const sw_shape *keys) {
    sw_shape values;
    SW_TRY(sw_argument_shape(sift->values_name, sift->values, &values));
    bool differ =
        keys->ndim != values.ndim ||
        memcmp(keys->length, values.length, (size_t)keys->ndim * sizeof *keys->length) != 0;
    if (keys->count == values.count && (keys->ndim < 2 || values.ndim < 2 || !differ)) return SW_OK;
    return sw_fail(SW_ERROR_VALUE, "argument '%s' has the shape %s, but '%s' has %s",
                   sift->keys_name, sw_describe_shape(keys).text, sift->values_name,
                   sw_describe_shape(&values).text);
}

static sw_status bind_and_run(sift_call *call) {
    static const int64_t nothing = 0;
    const sw_sift *sift = call->sift;
    sw_binder *binder = &call->call.binder;
    sw_folding *values = &call->values;
    int test_count =
        sift->rule == SW_BY_PREDICATES ? (int)sw_max(sift->ways - 1, 1) : !!sift->tests;
    values->options = sift->fold ? *sift->fold : (sw_fold){0};
    int structure[] = {sift->rule, sift->sink,       sift->ways,
                       test_count, sift->marks.kind, values->options.zero_gaps};
    sw_buffer_append(&binder->key, structure, sizeof structure);

    sw_shape shape;
    SW_TRY(sift->keys ? sw_argument_shape(sift->keys_name, sift->keys, &shape)
                      : sw_argument_shape(sift->values_name, sift->values, &shape));
    if (sift->keys && sift->values) SW_TRY(check_alike(sift, &shape));
    call->call.count = shape.count;
    sw_iter absent = sw_repeat(&nothing, SW_INT64, shape.count);
    unsigned use = SW_IN_ORDER | SW_IN_PLACE | (values->options.reverse ? SW_FLIPPED : 0);
    SW_TRY(sw_bind_whole(binder, sift->keys_name, sift->keys ? sift->keys : &absent, SW_IN_ORDER,
                         &shape, &call->keys));
    SW_TRY(sw_bind_exactly(binder, sift->values_name, sift->values ? sift->values : &absent, use,
                           shape.count, &values->x));
    SW_TRY(bind_outputs(call, use));
    call->tests[0] = call->tests[1] = NULL;
    for (int i = 0; i < test_count && i < SW_MOST_WAYS - 1; i++)
        SW_TRY(sw_bind_op(binder, sift->tests ? &sift->tests[i] : NULL, &call->tests[i]));
    if (folds(sift->sink)) {
        bool has_rows = sift->marks.kind == SW_MARKS_ROWS, reverse = values->options.reverse;
        values->lanes = has_rows ? sift->marks.words[1] : 0;
        values->flips_lanes = reverse;
        if ((reverse && !has_rows) || (values->options.exclusive && sift->sink != SW_SCANS_RUNS))
            return sw_fail(SW_ERROR_VALUE, "'%s' is not an option here",
                           reverse ? "reverse" : "exclusive");
        SW_TRY(sw_bind_folding(binder, values, sift->op, NULL));
    }
    return sw_call_run(&call->call, compose);
}

sw_status sw_run_sift(sw_queue queue, const sw_sift *sift) {
    if (sift->op && sw_is_sequential(sift->op)) return sw_fold_runs_sequentially(queue, sift);
    sift_call call;
    call.sift = sift;
    sw_call_begin(&call.call, sift->name, queue);
    return sw_call_end(&call.call, bind_and_run(&call));
}
