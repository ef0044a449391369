#include "families/axis/host.h"
#include "base/numbers.h"
#include "host/folding.h"
#include "host/tasks.h"

enum { FOLD_ITEMS, FOLD_PARTIALS, SCAN_ITEMS, SCAN_PARTIALS };

enum {
    CHUNK_ROWS = 256,          /* No more floats than this are folded one after another. */
    CHECKED_PASS_CHUNKS = 16,  /* But a checked fold joins so many chunks, if that saves a pass. */
    CPU_ROW_BYTES = 2048,      /* Of one row of a task's columns. */
    CPU_BUSY_TASKS = 8,        /* With so many tasks across, a scan does not cut its columns. */
    GPU_THREADS = 128,         /* Of a block. */
    GPU_BUSY_THREADS = 192,    /* The tasks that keep one multiprocessor busy. */
    GPU_BATCH_BYTES = 128,     /* That a thread loads at once, */
    GPU_BATCH_ITEMS = 32,      /* in at most so many loads. */
    GPU_ITEM_BATCH_BYTES = 32, /* That a thread of a reduce loads at once from the items, */
    GPU_FEWEST_LOADS = 4,      /* in at least so many loads. */
    GPU_FAN_IN = 64,           /* The rows of a chunk of partial results. */
    GPU_WAVES = 32,            /* Chunks shrink until there are this many times the busy tasks. */
    /* In matrices of at most SHORT_ROWS rows, a thread takes SHORT_WIDTH columns, or it would have
     * too little to load. */
    SHORT_ROWS = 8,
    SHORT_WIDTH = 4,
    SHORT_BATCH_ROWS = 4,
};

typedef struct {
    sw_call call;
    sw_fold_request request;
    sw_folding folding;
    sw_columns shape;
    bool is_scan, is_short, is_empty; /* The last is of a reduce's lines. */
} columns_call;

/* In the recipe, `strip` is the columns of a task, `group_items` the most rows of a chunk, `spread`
 * the most rows of a one-pass scan, and `resident_groups` the tasks that keep the device busy. */

static sw_columns shape_of(const sw_plan *plan) {
    return ((const columns_call *)plan->call)->shape;
}

/* The tasks that take one chunk of every column. */
static int64_t tasks_across(const sw_plan *plan) {
    sw_columns shape = shape_of(plan);
    return shape.outer * sw_ceil_div(shape.inner, plan->recipe->strip);
}

/* The rows of a chunk of items: the most, unless that would leave too few tasks. */
static int64_t rows_of_item_chunks(const sw_plan *plan) {
    const sw_recipe *recipe = plan->recipe;
    int64_t rows = shape_of(plan).length * tasks_across(plan) / recipe->resident_groups / GPU_WAVES;
    return sw_min(recipe->group_items, sw_round_up(sw_max(rows, 1), recipe->fan_in));
}

/* A step over a level of `length` rows. If that is several chunks, `to` is the level above. */
static sw_step cut_level(sw_plan *plan, bool of_items, int64_t length, int64_t rows, void *level) {
    sw_columns shape = shape_of(plan);
    int64_t ways = of_items ? (int64_t)1 << shape.interleaving : 1, band = ways * rows;
    int64_t chunks = sw_max(1, length / band * ways + sw_min(ways, length % band));
    int64_t partials = chunks > 1 ? shape.outer * chunks * shape.inner : 0;
    return (sw_step){.first = chunks,
                     .count = length,
                     .share = (uint32_t)rows,
                     .groups = chunks * tasks_across(plan),
                     .from = level,
                     .to = sw_plan_scratch(plan, partials * plan->recipe->accumulator_bytes)};
}

static void launch(sw_plan *plan, int kernel, const sw_step *step) {
    sw_plan_launch(plan, kernel, sw_ceil_div(step->groups, GPU_THREADS), step);
}

static void plan_reduce(sw_plan *plan) {
    sw_step step = cut_level(plan, true, shape_of(plan).length, rows_of_item_chunks(plan), NULL);
    launch(plan, FOLD_ITEMS, &step);
    while (step.first > 1) {
        step = cut_level(plan, false, step.first, plan->recipe->fan_in, step.to);
        launch(plan, FOLD_PARTIALS, &step);
    }
}

/* Scans a level: if it has several chunks, first folds those and scans the level above. */
static void scan_level(sw_plan *plan, bool of_items, sw_step step) {
    void *level = step.from, *above = step.to;
    if (step.first > 1) {
        launch(plan, of_items ? FOLD_ITEMS : FOLD_PARTIALS, &step);
        scan_level(plan, false, cut_level(plan, false, step.first, plan->recipe->fan_in, above));
    }
    step.from = above;
    step.to = level;
    step.only_checks = of_items && step.first > 1 && sw_checks_before_storing(plan);
    if (step.only_checks) launch(plan, SCAN_ITEMS, &step);
    step.only_checks = false;
    launch(plan, of_items ? SCAN_ITEMS : SCAN_PARTIALS, &step);
}

static void plan_scan(sw_plan *plan) {
    const sw_recipe *recipe = plan->recipe;
    int64_t length = shape_of(plan).length;
    if (plan->count == 0) return;
    bool one_pass = tasks_across(plan) >= recipe->resident_groups && length <= recipe->spread;
    int64_t rows = one_pass ? length : rows_of_item_chunks(plan);
    scan_level(plan, true, cut_level(plan, true, length, rows, NULL));
}

static const sw_kernels reduce_family = {
    "families/axis/reduce_tasks.h", {"fold_column_items", "fold_column_partials"}, plan_reduce};
static const sw_kernels scan_family = {
    "families/axis/scan_tasks.h",
    {"fold_column_items", "fold_column_partials", "scan_column_items", "scan_column_partials"},
    plan_scan};

static void shape_tasks(const columns_call *call, sw_emitter *e, sw_recipe *recipe) {
    const sw_folding *folding = &call->folding;
    int64_t size = sw_max(folding->accumulator->size, 1), batch = 1;
    recipe->accumulator_bytes = folding->running->size;
    recipe->strip = sw_max(1, CPU_ROW_BYTES / size);
    recipe->group_items = recipe->fan_in = CHUNK_ROWS;
    recipe->resident_groups = CPU_BUSY_TASKS;
    if (e->for_gpu) {
        while (batch < GPU_BATCH_ITEMS && 2 * batch * size <= GPU_BATCH_BYTES) batch *= 2;
        recipe->strip = call->is_short ? sw_min(batch, SHORT_WIDTH) : 1;
        if (call->is_short) batch = sw_min(batch / recipe->strip, SHORT_BATCH_ROWS);
        recipe->threads = GPU_THREADS;
        recipe->fan_in = GPU_FAN_IN;
        recipe->resident_groups = (int64_t)GPU_BUSY_THREADS * call->call.limits->multiprocessors;
    }
    if (call->call.small_tiles) {
        recipe->strip = sw_min(recipe->strip, 5), recipe->resident_groups = 40;
        recipe->group_items = 8, recipe->fan_in = 3, batch = sw_min(batch, 4);
    }
    int64_t block_rows = sw_gathers_apart(folding) ? recipe->group_items : 0;
    recipe->spread = block_rows ? block_rows * block_rows : INT32_MAX / 2;
    if (sw_examines_items(folding)) recipe->spread = CHECKED_PASS_CHUNKS * recipe->group_items;
    sw_emit_define(e, "SW_WIDTH", recipe->strip);
    sw_emit_define(e, "SW_BATCH", batch);
    /* A reduce has threads enough at the level of its items, and more fit if each holds fewer. */
    int64_t item_batch = sw_min(batch, sw_max(GPU_FEWEST_LOADS, GPU_ITEM_BATCH_BYTES / size));
    sw_emit_define(e, "SW_ITEM_BATCH", call->is_scan || folding->is_checked ? batch : item_batch);
    sw_emit_define(e, "SW_BLOCK_ROWS", block_rows);
}

static sw_status compose(sw_call *base, sw_emitter *e, sw_recipe *recipe) {
    columns_call *call = (columns_call *)base;
    sw_folding *folding = &call->folding;
    SW_TRY(sw_type_folding(e->arena, folding));
    folding->is_checked &= !call->is_empty;
    if (call->is_scan || folding->is_checked) SW_TRY(sw_check_repeatable(folding->x));
    if (folding->x->is_unused) {
        recipe->kernels = &sw_no_kernels;
        return SW_OK;
    }
    /* A scan that keeps only its last results checks a reduce exactly. */
    recipe->kernels = call->is_scan || folding->is_checked ? &scan_family : &reduce_family;
    sw_widen_sums(folding, call->is_scan);
    shape_tasks(call, e, recipe);
    sw_emit_define(e, "SW_IS_SCAN", call->is_scan);
    sw_emit_folding(e, folding, recipe);
    sw_emit_items(e, folding, false);
    sw_emit_results(e, folding, false);
    return SW_OK;
}

/* The `interleaving` of sw_columns. Where a row is narrower than a GPU block and the operator
 * commutes, neighbouring chunks take alternate rows, so that the block's loads are still adjacent.
 */
static int64_t interleaving_for(const columns_call *call, sw_columns shape, const sw_op *op) {
    if (call->is_scan || call->call.queue.device == SW_CPU || op->kind == SW_OP_SOURCE) return 0;
    int64_t shift = 0;
    while (shape.inner < GPU_THREADS >> shift && shape.length >> shift >= 2 * (int64_t)CHUNK_ROWS)
        shift++;
    return shift;
}

static sw_status bind_and_run(columns_call *call, const sw_iter *x, sw_columns shape,
                              const sw_iter *out, const sw_op *op) {
    sw_binder *binder = &call->call.binder;
    sw_folding *folding = &call->folding;
    unsigned use = SW_IN_ORDER | (call->is_scan ? SW_IN_PLACE : 0);
    int64_t count = call->call.count = call->request.lines * shape.length;
    shape.interleaving = interleaving_for(call, shape, op);
    call->shape = shape;
    sw_buffer_append(&binder->params, &shape, sizeof shape);
    call->is_empty = !call->is_scan && shape.length == 0 && op->kind == SW_OP_SOURCE;
    sw_buffer_word(&binder->key, call->is_empty << 2 | call->is_scan << 1 | call->is_short);
    SW_TRY(sw_bind_exactly(binder, "x", x, use, count, &folding->x));
    SW_TRY(sw_bind_exactly(binder, "out", out, SW_WRITTEN | use,
                           call->is_scan ? count : call->request.lines, &folding->out));
    bool needs_init = !call->is_scan && shape.length == 0 && call->request.lines;
    call->request.op = op;
    call->request.needs_init = needs_init ? "a fold of no items" : NULL;
    SW_TRY(sw_bind_folding(binder, &call->request, folding));
    return sw_call_run_old(&call->call, compose);
}

sw_status sw_fold_columns(const char *name, bool is_scan, sw_queue queue, const sw_iter *x,
                          sw_columns shape, const sw_iter *out, const sw_op *op,
                          const sw_fold *fold) {
    columns_call call;
    call.is_scan = is_scan;
    call.is_short = queue.device != SW_CPU && shape.length <= SHORT_ROWS &&
                    shape.inner >= (int64_t)SHORT_WIDTH * GPU_THREADS;
    call.request = (sw_fold_request){.fold = *fold, .lines = shape.outer * shape.inner};
    sw_call_begin(&call.call, name, queue);
    return sw_call_end(&call.call, bind_and_run(&call, x, shape, out, op));
}
