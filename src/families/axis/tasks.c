/* The composer and planners of the task kernels; see walk.h. */
#include "host/tasks.h"
#include "base/numbers.h"
#include "families/axis/call_host.h"

enum { FOLD_ITEMS, FOLD_PARTIALS, SCAN_ITEMS, SCAN_PARTIALS };

enum {
    CHUNK_ROWS = 256,          /* No more floats than this are folded one after another. */
    CHECKED_PASS_CHUNKS = 16,  /* But a checked fold joins so many chunks, if that saves a pass. */
    CPU_ROW_BYTES = 2048,      /* Of one row of a task's columns. */
    CPU_BUSY_TASKS = 8,        /* With so many tasks across, a scan does not cut its columns. */
    CPU_NARROW_ROWS = 1024,    /* A scan cuts narrow columns that are longer than this. */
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
    MANY_COLUMNS =
        1 << 19, /* So many are short with twice the rows, as latency no longer counts. */
    SHORT_WIDTH = 4,
    SHORT_BATCH_ROWS = 4,
};

typedef struct {
    SW_MEMBERS(SW_AXIS_CONSTANTS)
} axis_constants;

/* One level of the tree, cut into chunks. */
typedef struct {
    bool of_items;
    int64_t rows, chunk_rows, chunks; /* Of a column. */
    void *partials;                   /* The level itself, unless it is the items. */
    void *above;                      /* Scratch for its chunks' results, unless it has only one. */
} level;

/* The tasks that take one chunk of every column. */
static int64_t tasks_across(const sw_plan *plan) {
    const sw_axis_args *args = plan->args;
    return args->shape.outer * args->tasks_across;
}

/* The greatest divisor of `count` that also divides the innermost length of each strided part. */
static int64_t evenly_spaced(const sw_node *node, int64_t count) {
    for (int i = 0; i < node->part_count; i++) count = evenly_spaced(node->parts[i], count);
    for (int64_t other = node->ndim > 1 ? node->lengths[0] : 0, rest; other;
         count = other, other = rest)
        rest = count % other;
    return count;
}

/* Divides each matrix's columns among tasks. */
static void cut_across(sw_plan *plan) {
    const sw_axis_options *options = plan->options;
    const axis_constants *constants = plan->constants;
    const sw_folding *folding = plan->operands;
    sw_axis_args *args = plan->args;
    int64_t even = sw_max(args->shape.inner, 1);
    if (constants->goes_by_lines) {
        even = evenly_spaced(folding->x, even);
        args->even_results = evenly_spaced(folding->out, even);
        if (options->is_scan) even = args->even_results;
    }
    args->even_columns = even;
    args->tasks_across = args->shape.inner / even * sw_ceil_div(even, constants->width);
}

/* The rows of a chunk of items: the most, unless that would leave too few tasks. */
static int64_t rows_of_item_chunks(const sw_plan *plan) {
    const sw_axis_args *args = plan->args;
    const axis_constants *constants = plan->constants;
    int64_t rows = args->shape.length * tasks_across(plan) / constants->busy_tasks / GPU_WAVES;
    return sw_min(constants->most_chunk_rows, sw_round_up(sw_max(rows, 1), plan->recipe->fan_in));
}

/* Sets the level's `chunks` and `above`. */
static level cut(sw_plan *plan, level whole) {
    const sw_axis_args *args = plan->args;
    whole.chunks = sw_max(1, sw_ceil_div(whole.rows, whole.chunk_rows));
    int64_t results = whole.chunks > 1 ? args->shape.outer * whole.chunks * args->shape.inner : 0;
    whole.above = sw_plan_scratch(plan, results * plan->recipe->accumulator_bytes);
    return whole;
}

static level level_of_items(sw_plan *plan, int64_t chunk_rows) {
    const sw_axis_args *args = plan->args;
    return cut(plan,
               (level){.of_items = true, .rows = args->shape.length, .chunk_rows = chunk_rows});
}

static level level_above(sw_plan *plan, level below) {
    return cut(
        plan,
        (level){.rows = below.chunks, .chunk_rows = plan->recipe->fan_in, .partials = below.above});
}

/* Launches a task for each chunk of the level. */
static void launch(sw_plan *plan, int kernel, level at, sw_step step) {
    sw_axis_args *args = plan->args;
    args->chunks = at.chunks;
    args->chunk_rows = (uint32_t)at.chunk_rows;
    step.count = at.rows;
    step.groups = at.chunks * tasks_across(plan);
    sw_plan_launch(plan, kernel, sw_ceil_div(step.groups, GPU_THREADS), &step);
}

static void fold_level(sw_plan *plan, level at) {
    launch(plan, at.of_items ? FOLD_ITEMS : FOLD_PARTIALS, at,
           (sw_step){.partials_in = at.partials, .partials_out = at.above});
}

static void plan_reduce(sw_plan *plan) {
    cut_across(plan);
    level at = level_of_items(plan, rows_of_item_chunks(plan));
    fold_level(plan, at);
    while (at.chunks > 1) {
        at = level_above(plan, at);
        fold_level(plan, at);
    }
}

/* Scans a level: if it has several chunks, first folds those and scans the level above. */
static void scan_level(sw_plan *plan, level at) {
    if (at.chunks > 1) {
        fold_level(plan, at);
        scan_level(plan, level_above(plan, at));
    }
    if (at.of_items && at.chunks > 1 && sw_checks_before_storing(plan))
        launch(plan, SCAN_ITEMS, at, (sw_step){.partials_in = at.above, .only_checks = true});
    launch(plan, at.of_items ? SCAN_ITEMS : SCAN_PARTIALS, at,
           (sw_step){.partials_in = at.above, .partials_out = at.partials});
}

static void plan_scan(sw_plan *plan) {
    const sw_axis_args *args = plan->args;
    const axis_constants *constants = plan->constants;
    int64_t rows = args->shape.length;
    if (plan->count == 0) return;
    cut_across(plan);
    bool one_pass = tasks_across(plan) >= constants->busy_tasks && rows <= constants->one_pass_rows;
    scan_level(plan, level_of_items(plan, one_pass ? rows : rows_of_item_chunks(plan)));
}

static const sw_kernels reduce_tasks = {
    "families/axis/reduce_tasks.h", {"fold_column_items", "fold_column_partials"}, plan_reduce};
static const sw_kernels scan_tasks = {
    "families/axis/scan_tasks.h",
    {"fold_column_items", "fold_column_partials", "scan_column_items", "scan_column_partials"},
    plan_scan};

static void shape_tasks(const sw_axis_options *options, const sw_folding *folding, sw_emitter *e,
                        sw_recipe *recipe) {
    int64_t size = sw_max(folding->accumulator->size, 1);
    axis_constants c = {.width = sw_max(1, CPU_ROW_BYTES / size),
                        .batch = 1,
                        .most_chunk_rows = CHUNK_ROWS,
                        .busy_tasks = CPU_BUSY_TASKS};
    recipe->accumulator_bytes = folding->running->size;
    recipe->fan_in = CHUNK_ROWS;
    c.goes_by_lines = !e->for_gpu && !options->is_narrow && !folding->is_checked &&
                      sw_gains_by_lines(folding->x, folding->out);
    if (c.goes_by_lines) sw_emit_lines(e, folding->x, folding->out);
    c.stores_vectors =
        !sw_gains_by_lines(folding->out, NULL) || folding->out->inner_stride == SW_ADJACENT;
    if (options->is_narrow) c.width = 1;
    if (e->for_gpu) {
        while (c.batch < GPU_BATCH_ITEMS && 2 * c.batch * size <= GPU_BATCH_BYTES) c.batch *= 2;
        c.width = options->is_short ? sw_min(c.batch, SHORT_WIDTH) : 1;
        if (options->is_short) c.batch = sw_min(c.batch / c.width, SHORT_BATCH_ROWS);
        c.busy_tasks = (int64_t)GPU_BUSY_THREADS * e->limits->multiprocessors;
        recipe->threads = GPU_THREADS;
        recipe->fan_in = GPU_FAN_IN;
    }
    if (e->small_tiles) {
        c.width = sw_min(c.width, 5), c.batch = sw_min(c.batch, 4);
        c.most_chunk_rows = 8, c.busy_tasks = 40, recipe->fan_in = 3;
    }
    /* A reduce has threads enough at the level of its items, and more fit if each holds fewer. */
    c.item_batch = options->is_scan || folding->is_checked
                       ? c.batch
                       : sw_min(c.batch, sw_max(GPU_FEWEST_LOADS, GPU_ITEM_BATCH_BYTES / size));
    c.block_rows = sw_gathers_apart(folding) ? c.most_chunk_rows : 0;
    c.one_pass_rows = sw_examines_items(folding) ? CHECKED_PASS_CHUNKS * c.most_chunk_rows
                      : c.block_rows             ? c.block_rows * c.block_rows
                                                 : INT32_MAX / 2;
    /* Tasks that each took one whole narrow column would all go through the same memory. */
    if (options->is_narrow && !e->for_gpu)
        c.one_pass_rows = sw_min(c.one_pass_rows, CPU_NARROW_ROWS);
    SW_KEEP_CONSTANTS(e, recipe, SW_AXIS_CONSTANTS, &c);
}

void sw_compose_axis_tasks(const sw_axis_options *options, sw_folding *folding, sw_emitter *e,
                           sw_recipe *recipe) {
    /* A scan that keeps only its last results checks a reduce exactly. */
    recipe->kernels = options->is_scan || folding->is_checked ? &scan_tasks : &reduce_tasks;
    sw_widen_sums(folding, options->is_scan);
    shape_tasks(options, folding, e, recipe);
    sw_emit_folding(e, folding, recipe);
    sw_emit_items(e, folding, false);
    sw_emit_results(e, folding, false);
}

bool sw_has_short_columns(const sw_queue *queue, sw_columns shape) {
    if (queue->device == SW_CPU || !sw_reaches(queue, shape.inner, SW_WARP)) return false;
    bool are_many = sw_reaches(queue, shape.outer * shape.inner, MANY_COLUMNS);
    return !sw_reaches(queue, shape.length, (are_many ? 2 * SHORT_ROWS : SHORT_ROWS) + 1);
}
