#include "families/sequential/host.h"
#include "base/numbers.h"
#include "composites/steps.h"
#include "host/tasks.h"

#include "families/sequential/params.h"

enum {
    GPU_THREADS = 32, /* Of a block. Lines are often few, and small blocks spread them. */
    GPU_BATCH_BYTES = 64,
    GPU_BATCH_ITEMS = 16,
    GPU_MOST_TASKS = 1 << 20,
    CPU_STATE_BYTES = 1024,    /* Of the columns that a task takes in step. */
    CPU_FEWEST_TASKS = 64,     /* Tasks are narrower where that makes so many. */
    CPU_CACHE_LINE_BYTES = 64, /* But adjacent columns are not split more finely than this. */
    CPU_ROWS_IN_STEP = 4, /* Enough to overlap their steps; more would only evict each other. */
    CPU_MOST_TASKS = 4096,
    CPU_TASK_ITEMS = 2048, /* That are worth a task. */
};

typedef struct {
    const char *name, *x_name;
    int lines_are;
    bool is_scan;
    const sw_iter *x, *out;
    const sw_op *op;
    sw_fold fold;
    sw_segment_list list; /* For runs, their starts and the most that there can be. */
    sw_head_flags heads;
    sw_sequential_words words;
} request;

typedef struct {
    sw_call call;
    const request *asked;
    sw_fold_request request;
    sw_folding folding;
    sw_bound_segments segments;
    sw_head_options heads;
} sequential_call;

static int64_t line_count(const request *asked) {
    const sw_columns *shape = &asked->words.columns;
    return asked->lines_are == SW_LINES_ARE_COLUMNS ? shape->outer * shape->inner
                                                    : asked->list.count;
}

/* In the recipe, `strip` is the most columns of a task, and `threads` is 0 on the CPU. */
static int64_t columns_of_a_task(const sw_recipe *recipe, const request *asked) {
    int64_t width = line_count(asked) / CPU_FEWEST_TASKS;
    if (asked->words.columns.inner == 1)
        return sw_max(1, sw_min(sw_min(width, CPU_ROWS_IN_STEP), recipe->strip));
    int64_t cache_line = sw_max(1, CPU_CACHE_LINE_BYTES / sw_max(recipe->accumulator_bytes, 1));
    return sw_min(sw_round_up(sw_max(width, 1), cache_line), recipe->strip);
}

static void plan_lines(sw_plan *plan) {
    const request *asked = ((const sequential_call *)plan->call)->asked;
    sw_step step = {.count = line_count(asked)};
    if (asked->is_scan && plan->count == 0) return;
    if (asked->lines_are == SW_LINES_ARE_COLUMNS) {
        step.share = (uint32_t)columns_of_a_task(plan->recipe, asked);
        step.groups = sw_ceil_div(step.count, step.share);
    } else {
        int64_t worthwhile = plan->count / CPU_TASK_ITEMS + step.count / CPU_TASK_ITEMS + 1;
        step.groups =
            sw_min(step.count,
                   plan->recipe->threads ? GPU_MOST_TASKS : sw_min(worthwhile, CPU_MOST_TASKS));
    }
    sw_plan_launch(plan, 0, sw_ceil_div(step.groups, GPU_THREADS), &step);
}

static sw_status compose(sw_call *base, sw_emitter *e, sw_recipe *recipe) {
    static const sw_kernels family = {"families/sequential/tasks.h", {"fold_lines"}, plan_lines};
    sequential_call *call = (sequential_call *)base;
    const request *asked = call->asked;
    sw_folding *folding = &call->folding;
    SW_TRY(sw_type_folding(e->arena, folding));
    if (asked->lines_are != SW_LINES_ARE_COLUMNS) SW_TRY(sw_emit_segments(e, &call->segments));
    recipe->kernels = folding->x->is_unused ? &sw_no_kernels : &family;
    if (folding->x->is_unused) return SW_OK;
    e->checks_indices |= asked->lines_are == SW_LINES_ARE_SEGMENTS;

    int64_t item_bytes = sw_max(sw_item_type(folding)->size, 1);
    recipe->accumulator_bytes = folding->accumulator->size;
    recipe->threads = e->for_gpu ? GPU_THREADS : 0;
    recipe->strip =
        e->for_gpu ? 1 : sw_max(1, CPU_STATE_BYTES / sw_max(recipe->accumulator_bytes, 4));
    sw_emit_define(e, "SW_WIDTH", recipe->strip);
    sw_emit_define(e, "SW_BATCH",
                   e->for_gpu ? sw_min(GPU_BATCH_BYTES / item_bytes, GPU_BATCH_ITEMS) : 1);
    sw_emit_define(e, "SW_LINES_ARE", asked->lines_are);
    sw_emit_define(e, "SW_IS_SCAN", asked->is_scan);
    sw_emit_define(e, "SW_ZEROES_GAPS", asked->fold.zero_gaps);
    sw_emit_head_flags(e, &call->heads);
    sw_emit_folding(e, folding, recipe);
    sw_emit_items(e, folding, false);
    sw_emit_results(e, folding, false);
    return SW_OK;
}

static sw_status bind_and_run(sequential_call *call, request *asked) {
    sw_binder *binder = &call->call.binder;
    sw_folding *folding = &call->folding;
    const sw_segment_list *list = &asked->list;
    bool has_runs = asked->lines_are == SW_LINES_ARE_RUNS;
    int64_t lines = line_count(asked);
    if (!asked->is_scan && (asked->fold.exclusive || asked->fold.reverse))
        return sw_fail(SW_ERROR_VALUE, "'exclusive' and 'reverse' are options of a scan");
    if (has_runs && asked->fold.reverse)
        return sw_fail(SW_ERROR_VALUE, "'reverse' is not an option here");
    sw_shape shape;
    SW_TRY(sw_argument_shape("out", asked->out, &shape));
    asked->words.room = shape.is_open ? INT64_MAX : shape.count;
    asked->words.is_reversed = asked->fold.reverse;
    asked->words.segments = sw_args_of_segments(list);
    asked->words.heads = asked->heads.args;
    sw_bind_head_flags(binder, &asked->heads, &call->heads);
    sw_buffer_append(&binder->params, &asked->words, sizeof asked->words);
    int structure[] = {asked->lines_are, asked->is_scan, asked->fold.zero_gaps};
    sw_buffer_append(&binder->key, structure, sizeof structure);

    unsigned use = SW_IN_ORDER | (asked->is_scan ? SW_IN_PLACE : 0);
    call->request = (sw_fold_request){.fold = asked->fold, .lines = has_runs ? 0 : lines};
    if (!has_runs && !lines && call->request.fold.init.kind &&
        sw_shape_of(&call->request.fold.init, &shape) == SW_OK && !shape.count)
        call->request.fold.init.kind = SW_ITER_NONE;
    SW_TRY(sw_bind_whole(binder, asked->x_name, asked->x, use, &shape, &folding->x));
    call->call.count = shape.count;
    int64_t results = asked->is_scan ? shape.count : has_runs ? asked->words.room : lines;
    SW_TRY(sw_bind_exactly(binder, "out", asked->out, SW_WRITTEN | use, results, &folding->out));
    if (asked->lines_are != SW_LINES_ARE_COLUMNS)
        SW_TRY(sw_bind_segments(binder, list, &call->segments));
    bool needs_init = asked->lines_are == SW_LINES_ARE_SEGMENTS
                          ? sw_is_arithmetic(asked->op->kind)
                          : !has_runs && !asked->is_scan && lines && !shape.count;
    call->request.op = asked->op;
    call->request.needs_init = needs_init ? "a fold of no items" : NULL;
    SW_TRY(sw_bind_folding(binder, &call->request, folding));
    return sw_call_run_old(&call->call, compose);
}

static sw_status run(sw_queue queue, request asked, const sw_fold *fold) {
    sequential_call call;
    call.asked = &asked;
    if (fold) asked.fold = *fold;
    sw_call_begin(&call.call, asked.name, queue);
    return sw_call_end(&call.call, bind_and_run(&call, &asked));
}

sw_status sw_fold_lines_sequentially(const char *name, bool is_scan, sw_queue queue,
                                     const sw_iter *x, const sw_columns *shape, const sw_iter *out,
                                     const sw_op *op, const sw_fold *fold) {
    request asked = {name, "x", SW_LINES_ARE_COLUMNS, is_scan, x, out, op, .heads = {0}};
    sw_shape flat;
    if (shape)
        asked.words.columns = *shape;
    else if (sw_shape_of(x, &flat) == SW_OK) /* Binding says what is wrong otherwise. */
        asked.words.columns = (sw_columns){.outer = 1, .length = flat.count, .inner = 1};
    return run(queue, asked, fold);
}

sw_status sw_reduce_segments_sequentially(const char *name, sw_queue queue, const sw_iter *x,
                                          const sw_segment_list *list, const sw_iter *out,
                                          const sw_op *op, const sw_fold *fold) {
    return run(queue, (request){name, "x", SW_LINES_ARE_SEGMENTS, false, x, out, op, .list = *list},
               fold);
}

/* A compaction lists where the runs start, and stores the keys of a reduce. */
static sw_status fold_runs(sw_composite *composite, const void *arguments) {
    const sw_compaction *compaction = arguments;
    bool is_scan = compaction->mode == SW_SCANS_RUNS;
    unsigned use = SW_IN_ORDER | (is_scan ? SW_IN_PLACE : 0);
    const sw_argument together[] = {{compaction->values_name, compaction->values, use},
                                    {compaction->out_name, compaction->out, SW_WRITTEN | use},
                                    {compaction->parts_name, compaction->parts, SW_WRITTEN},
                                    {"count", compaction->counts, SW_WRITTEN}};
    SW_TRY(sw_check_together(together, SW_COUNT_OF(together), NULL));
    sw_shape shape;
    SW_TRY(sw_argument_shape(compaction->values_name, compaction->values, &shape));
    sw_iter places = sw_in_shape(
        sw_counting(sw_index_type(&composite->queue, shape.count), 0, 1, shape.count), &shape);
    sw_iter starts = sw_temporary(composite, places.type, shape.count);
    sw_iter count = sw_temporary(composite, SW_INT64, 1);
    sw_compaction listing = *compaction;
    listing.mode = SW_KEEPS, listing.op = NULL, listing.fold = NULL;
    listing.values = &places, listing.out = &starts, listing.counts = &count;
    SW_STEP(composite, sw_compact(composite->queue, &listing));

    request asked = {compaction->name, compaction->values_name,   SW_LINES_ARE_RUNS,
                     is_scan,          compaction->values,        compaction->out,
                     compaction->op,   .heads = compaction->heads};
    asked.list = (sw_segment_list){.starts = &starts, .count = shape.count, .items = shape.count};
    asked.words.run_count = (intptr_t)count.data;
    SW_STEP(composite, run(composite->queue, asked, compaction->fold));
    if (!compaction->counts) return SW_OK;
    SW_TRY(sw_check_holds("count", compaction->counts, shape.count));
    SW_TRY(sw_check_length("count", compaction->counts, 1));
    count.ndim = 0;
    SW_STEP(composite, sw_copy(composite->queue, count, *compaction->counts));
    return SW_OK;
}

sw_status sw_fold_runs_sequentially(sw_queue queue, const sw_compaction *compaction) {
    return sw_run_composite(compaction->name, queue, fold_runs, compaction);
}
