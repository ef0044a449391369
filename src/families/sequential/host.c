#include "families/sequential/host.h"
#include "base/numbers.h"
#include "families/sequential/params.h"

enum {
    GPU_THREADS = 32,     /* Of a block. Lines are often few, and small blocks spread them. */
    GPU_BATCH_BYTES = 64, /* That a thread loads at once, */
    GPU_BATCH_ITEMS = 16, /* in at most so many loads. */
    GPU_TILE_BYTES = 128, /* Of each line in a warp's tile, */
    GPU_TILE_ITEMS = 4,   /* which has at least so many items. */
    GPU_LONG_ROW = 16,    /* Neighbouring threads share the cache lines of shorter rows. */
    GPU_MOST_TASKS = 1 << 20,
    CPU_STATE_BYTES = 1024,    /* Of the columns that a task takes in step. */
    CPU_FEWEST_TASKS = 64,     /* Tasks are narrower where that makes so many. */
    CPU_CACHE_LINE_BYTES = 64, /* But adjacent columns are not split more finely than this. */
    CPU_ROWS_IN_STEP = 4, /* Enough to overlap their steps; more would only evict each other. */
    CPU_MOST_TASKS = 4096,
    CPU_TASK_ITEMS = 2048, /* That are worth a task. */
};

typedef struct {
    SW_MEMBERS(SW_SEQUENTIAL_OPTIONS)
} sequential_options;

typedef struct {
    SW_MEMBERS(SW_SEQUENTIAL_CONSTANTS)
} sequential_constants;

typedef struct {
    sw_folding folding;
    sw_bound_segments segments; /* These two are not for columns. */
    sw_head_options heads;
} sequential_operands;

static void launch(sw_plan *plan, int64_t lines, int64_t tasks) {
    const sequential_options *options = plan->options;
    if (options->is_scan && plan->count == 0) return;
    sw_plan_launch(plan, 0, sw_ceil_div(tasks, GPU_THREADS),
                   &(sw_step){.count = lines, .groups = tasks});
}

static void plan_columns(sw_plan *plan) {
    const sequential_constants *constants = plan->constants;
    sw_sequential_args *args = plan->args;
    int64_t lines = args->shape.outer * args->shape.inner;
    int64_t width = sw_max(lines / CPU_FEWEST_TASKS, 1);
    width = args->shape.inner == 1 ? sw_min(width, CPU_ROWS_IN_STEP)
                                   : sw_round_up(width, constants->cache_line_columns);
    args->task_columns = (uint32_t)sw_min(width, constants->width);
    launch(plan, lines, sw_ceil_div(lines, args->task_columns));
}

static void plan_segments(sw_plan *plan) {
    const sw_sequential_args *args = plan->args;
    int64_t lines = args->segments.count;
    int64_t worthwhile = plan->count / CPU_TASK_ITEMS + lines / CPU_TASK_ITEMS + 1;
    bool on_gpu = plan->recipe->threads != 0;
    launch(plan, lines,
           sw_min(lines, on_gpu ? GPU_MOST_TASKS : sw_min(worthwhile, CPU_MOST_TASKS)));
}

static void plan_rows(sw_plan *plan) {
    const sw_sequential_args *args = plan->args;
    launch(plan, args->shape.outer, args->shape.outer);
}

static const sw_kernels row_tiles = {"families/sequential/rows.cuh", {"fold_lines"}, plan_rows};
static const sw_kernels column_tasks = {
    "families/sequential/column_tasks.h", {"fold_lines"}, plan_columns};
static const sw_kernels segment_tasks = {
    "families/sequential/segment_tasks.h", {"fold_lines"}, plan_segments};

static void shape_kernels(const sequential_options *options, const sw_folding *folding,
                          sw_emitter *e, sw_recipe *recipe) {
    int64_t item_bytes = sw_max(sw_item_type(folding)->size, 1);
    int64_t state_bytes = sw_max(folding->accumulator->size, 1);
    int64_t tile_items = SW_WARP;
    while (tile_items * sw_max(item_bytes, state_bytes) > GPU_TILE_BYTES) tile_items /= 2;
    if (options->are_long_rows && tile_items >= GPU_TILE_ITEMS) {
        recipe->kernels = &row_tiles;
        recipe->shared_bytes = (int)(SW_WARP * (tile_items + 1) * (item_bytes + state_bytes));
    }
    const sequential_constants constants = {
        .tile_items = tile_items,
        .width = e->for_gpu ? 1 : sw_max(1, CPU_STATE_BYTES / sw_max(state_bytes, 4)),
        .cache_line_columns = sw_max(1, CPU_CACHE_LINE_BYTES / state_bytes),
        .batch = e->for_gpu ? sw_min(GPU_BATCH_BYTES / item_bytes, GPU_BATCH_ITEMS) : 1};
    SW_KEEP_CONSTANTS(e, recipe, SW_SEQUENTIAL_CONSTANTS, &constants);
    recipe->threads = e->for_gpu ? GPU_THREADS : 0;
}

static sw_status compose(const void *chosen, void *bound, sw_emitter *e, sw_recipe *recipe) {
    const sequential_options *options = chosen;
    sequential_operands *operands = bound;
    sw_folding *folding = &operands->folding;
    bool has_columns = options->lines_are == SW_LINES_ARE_COLUMNS;
    SW_TRY(sw_type_folding(e->arena, folding));
    if (!has_columns) SW_TRY(sw_emit_segments(e, &operands->segments));
    if (folding->x->is_unused) {
        recipe->kernels = &sw_no_kernels;
        return SW_OK;
    }
    recipe->kernels = has_columns ? &column_tasks : &segment_tasks;
    e->reports_faults |= options->lines_are == SW_LINES_ARE_SEGMENTS;
    shape_kernels(options, folding, e, recipe);
    if (!has_columns) sw_emit_head_flags(e, &operands->heads);
    sw_emit_folding(e, folding, recipe);
    sw_emit_items(e, folding, false);
    sw_emit_results(e, folding, false);
    return SW_OK;
}

static const sw_family family = {compose, sizeof(sw_sequential_args),
                                 SW_NAMES(SW_SEQUENTIAL_OPTIONS), sizeof(sequential_options)};

/* A call as the entry points describe it. */
typedef struct {
    const char *name, *x_name;
    int lines_are;
    bool is_scan;
    const sw_iter *x, *out;
    sw_fold_request fold; /* Its `lines` is 0 for runs, whose number the host does not know. */
    sw_columns shape;
    sw_segment_list list; /* For runs, their starts and the most that there can be. */
    sw_head_flags heads;
    const int64_t *run_count;
} request;

static sw_status bind_and_run(sw_call *call, request *asked) {
    sw_binder *binder = &call->binder;
    const sw_fold *fold = &asked->fold.fold;
    bool has_runs = asked->lines_are == SW_LINES_ARE_RUNS;
    if (!asked->is_scan) SW_TRY(sw_check_reduce_options(fold));
    sw_shape shape;
    SW_TRY(sw_argument_shape("out", asked->out, &shape));
    const sw_sequential_args args = {.capacity = shape.is_open ? INT64_MAX : shape.count,
                                     .shape = asked->shape,
                                     .is_reversed = fold->reverse,
                                     .segments = sw_args_of_segments(&asked->list),
                                     .run_count = asked->run_count,
                                     .heads = asked->heads.args};
    const sequential_options options = {
        .lines_are = asked->lines_are,
        .is_scan = asked->is_scan,
        .are_long_rows = call->queue.device != SW_CPU && asked->shape.inner == 1 &&
                         asked->shape.outer > 1 &&
                         sw_reaches(&call->queue, asked->shape.outer, SW_WARP) &&
                         sw_reaches(&call->queue, asked->shape.length, GPU_LONG_ROW),
        .zeroes_gaps = fold->zero_gaps};
    sequential_operands operands;
    sw_folding *folding = &operands.folding;
    unsigned use = SW_IN_ORDER | (asked->is_scan ? SW_IN_PLACE : 0);
    if (has_runs && fold->reverse) use |= SW_FLIPPED;
    SW_TRY(sw_bind_whole(binder, asked->x_name, asked->x, use, &shape, &folding->x));
    call->count = shape.count;
    int64_t results = asked->is_scan ? shape.count : has_runs ? args.capacity : asked->fold.lines;
    SW_TRY(sw_bind_exactly(binder, "out", asked->out, SW_WRITTEN | use, results, &folding->out));
    if (asked->lines_are != SW_LINES_ARE_COLUMNS) {
        SW_TRY(sw_bind_segments(binder, &asked->list, &operands.segments));
        sw_bind_head_flags(binder, &asked->heads, &operands.heads);
    }
    /* Any segment may be empty. Without an identity or an init, that is the kernel's to report. */
    bool needs_init = asked->lines_are == SW_LINES_ARE_SEGMENTS
                          ? sw_is_arithmetic(asked->fold.op->kind)
                          : !asked->is_scan && asked->fold.lines && !shape.count;
    asked->fold.needs_init = needs_init ? "a fold of no items" : NULL;
    SW_TRY(sw_bind_folding(binder, &asked->fold, folding));
    return sw_call_run(call, &family, &options, &operands, &args);
}

static sw_status run(sw_queue queue, request *asked) {
    sw_call call;
    sw_call_begin(&call, asked->name, queue);
    return sw_call_end(&call, bind_and_run(&call, asked));
}

static sw_fold_request fold_of(const sw_op *op, const sw_fold *fold, int64_t lines) {
    sw_fold_request result = {.op = op, .lines = lines};
    if (fold) result.fold = *fold;
    return result;
}

sw_status sw_fold_lines_sequentially(const char *name, bool is_scan, sw_queue queue,
                                     const sw_iter *x, const sw_columns *shape, const sw_iter *out,
                                     const sw_op *op, const sw_fold *fold) {
    request asked = {name, "x", SW_LINES_ARE_COLUMNS, is_scan, .x = x, .out = out};
    sw_shape flat;
    if (shape)
        asked.shape = *shape;
    else if (sw_shape_of(x, &flat) == SW_OK) /* Binding says what is wrong otherwise. */
        asked.shape = (sw_columns){.outer = 1, .length = flat.count, .inner = 1};
    asked.fold = fold_of(op, fold, asked.shape.outer * asked.shape.inner);
    return run(queue, &asked);
}

sw_status sw_reduce_segments_sequentially(const char *name, sw_queue queue, const sw_iter *x,
                                          const sw_segment_list *list, const sw_iter *out,
                                          const sw_op *op, const sw_fold *fold) {
    request asked = {.name = name,
                     .x_name = "x",
                     .lines_are = SW_LINES_ARE_SEGMENTS,
                     .x = x,
                     .out = out,
                     .fold = fold_of(op, fold, list->count),
                     .list = *list};
    if (list->count == 0) sw_drop_empty_init(&asked.fold.fold);
    return run(queue, &asked);
}

sw_status sw_fold_listed_runs(sw_queue queue, const sw_compaction *compaction,
                              const sw_iter *starts, const int64_t *run_count) {
    request asked = {.name = compaction->name,
                     .x_name = compaction->values_name,
                     .lines_are = SW_LINES_ARE_RUNS,
                     .is_scan = compaction->mode == SW_SCANS_RUNS,
                     .x = compaction->values,
                     .out = compaction->out,
                     .fold = fold_of(compaction->op, compaction->fold, 0),
                     .list = {.starts = starts, .count = starts->count, .items = starts->count},
                     .heads = compaction->heads,
                     .run_count = run_count};
    return run(queue, &asked);
}
