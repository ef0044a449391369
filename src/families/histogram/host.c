/* A histogram takes up to four kernels: find the range, prepare the bins, count, and store. */
#include "backends/cpu/pool.h"
#include "base/numbers.h"
#include "families/histogram/bins_host.h"
#include "host/tasks.h"
#include "model/typing.h"

#include "families/histogram/params.h"

enum { FIND_EXTENT, PREPARE_BINS, COUNT_SAMPLES, SUM_TABLES };

/* Where a block counts; see families/histogram/counters.cuh. */
typedef enum { IN_WORDS, IN_HALVES, IN_CACHE } tally;

enum {
    CPU_TASK_SAMPLES = 1 << 14,
    CPU_TASK_EDGES = 1 << 10,
    CPU_TASKS_A_TABLE = 4,
    CACHE_LINE_TOTALS = 16,

    MOST_BINS_IN_WORDS = 1 << 13,
    MOST_BINS_IN_HALVES = 1 << 16,
    MOST_LAUNCH_SAMPLES = 1 << 30,
};

typedef struct {
    sw_call call;
    sw_node *x, *counts, *edges_out;
    sw_bound_bins bins;
    int bins_word;
    int64_t tables;
    tally tally;
} histogram_call;

static int64_t table_length(const histogram_call *histogram) {
    return sw_round_up(histogram->bins.count + 1, CACHE_LINE_TOTALS);
}

static int64_t clamp(int64_t groups, int64_t most) { return sw_max(1, sw_min(groups, most)); }

static void launch(sw_plan *plan, int kernel, sw_step step, int64_t count, int64_t groups) {
    step.count = count;
    step.groups = groups;
    sw_plan_launch(plan, kernel, groups, &step);
}

static sw_step plan_scratch(sw_plan *plan) {
    const histogram_call *histogram = (const histogram_call *)plan->call;
    int64_t starts_bytes = histogram->bins.count * plan->recipe->accumulator_bytes;
    int64_t totals = histogram->tables * table_length(histogram);
    sw_step step = {.to = sw_plan_scratch(plan, totals * (int64_t)sizeof(uint64_t))};
    step.from = sw_plan_scratch(plan, (int64_t)sizeof(sw_desk) + starts_bytes);
    return step;
}

static void plan_tasks(sw_plan *plan) {
    const histogram_call *histogram = (const histogram_call *)plan->call;
    int64_t bins = histogram->bins.count, count = plan->count;
    int64_t shares =
        count / (plan->call->small_tiles ? plan->recipe->group_items : CPU_TASK_SAMPLES);
    sw_step step = plan_scratch(plan);
    if (sw_finds_range(&histogram->bins))
        launch(plan, FIND_EXTENT, step, count, clamp(shares / 4, SW_MOST_SURVEYORS));
    launch(plan, PREPARE_BINS, step, bins + 1, clamp(bins / CPU_TASK_EDGES, SW_MOST_SURVEYORS));
    launch(plan, COUNT_SAMPLES, step, count, clamp(shares, CPU_TASKS_A_TABLE * histogram->tables));
    step.count = bins;
    sw_plan_tasks(plan, SUM_TABLES, plan->recipe->group_items, step);
}

/* A block's counters have 32 bits, which limits a launch. */
static void plan_blocks(sw_plan *plan) {
    const histogram_call *histogram = (const histogram_call *)plan->call;
    const sw_recipe *recipe = plan->recipe;
    int64_t bins = histogram->bins.count, count = plan->count, round = recipe->group_items;
    int64_t most_samples = recipe->launch_groups * round;
    int64_t edge_blocks = sw_ceil_div(bins + 1, recipe->threads);
    sw_step step = plan_scratch(plan);
    if (sw_finds_range(&histogram->bins))
        launch(plan, FIND_EXTENT, step, count,
               clamp(count / round, sw_min(recipe->resident_groups, SW_MOST_SURVEYORS)));
    launch(plan, PREPARE_BINS, step, bins + 1,
           clamp(edge_blocks, sw_min(recipe->resident_groups, SW_MOST_SURVEYORS)));
    for (; count - step.first > most_samples; step.first += most_samples)
        launch(plan, COUNT_SAMPLES, step, most_samples, recipe->resident_groups);
    count -= step.first;
    step.epoch = histogram->tally == IN_WORDS;
    launch(plan, COUNT_SAMPLES, step, count,
           clamp(sw_ceil_div(count, round), recipe->resident_groups));
    step.count = step.groups = bins;
    if (!step.epoch) sw_plan_launch(plan, SUM_TABLES, edge_blocks, &step);
}

#define KERNELS                                                                                    \
    { "find_extent", "prepare_bins", "count_samples", "sum_tables" }
static const sw_family tasks = {"families/histogram/tasks.h", KERNELS, plan_tasks};
static const sw_family blocks = {"families/histogram/gpu.cuh", KERNELS, plan_blocks};

/* Whether threads can load it as vectors. */
static bool is_dense(const sw_node *x) {
    return x->kind == SW_ITER_ARRAY && x->order == SW_FORWARD && x->alignment == x->type->size;
}

static void emit_dense(sw_emitter *e, const sw_node *x) {
    const char *address = sw_address(e, x), *load = sw_loader(e, x->type, 1);
    sw_emit_define(e, "SW_DENSE_BYTES", x->type->size);
    SW_EMIT(e,
            "#define x_decode %s\n"
            "SW_FUNCTION uint8_t *x_address(const int64_t *params, int64_t i) { return %s; }\n",
            load, address);
}

/* Counters in halves leave room for only one block, which is then as large as can be. */
static void shape_blocks(const histogram_call *histogram, sw_emitter *e, sw_recipe *recipe) {
    const sw_call *call = &histogram->call;
    const sw_node *x = histogram->x;
    int64_t size = x->type->size;
    bool in_halves = size > 1 && histogram->tally == IN_HALVES &&
                     call->limits->shared_per_block >= 2 * MOST_BINS_IN_HALVES;
    int threads = in_halves ? 1024 : 768, blocks_each = in_halves ? 1 : 2;
    int64_t thread_bytes = in_halves ? 64 : 32;
    /* Samples that are not loaded as vectors take a register each. */
    int64_t thread_samples = thread_bytes / sw_max(size, !is_dense(x) || in_halves ? 4 : 1);
    recipe->threads = call->small_tiles ? 64 : threads;
    recipe->shared_bytes = in_halves ? 2 * MOST_BINS_IN_HALVES : 4 * MOST_BINS_IN_WORDS;
    recipe->group_items = recipe->threads * thread_samples;
    recipe->launch_groups = call->small_tiles ? 16 : MOST_LAUNCH_SAMPLES / recipe->group_items;
    recipe->resident_groups = (int64_t)call->limits->multiprocessors * blocks_each;
    sw_emit_define(e, "SW_THREADS", recipe->threads);
    sw_emit_define(e, "SW_BLOCKS", blocks_each);
    sw_emit_define(e, "SW_THREAD_SAMPLES", thread_samples);
    sw_emit_define(e, "SW_SHARED_BYTES", recipe->shared_bytes);
    sw_emit_define(e, "SW_CHUNK", 1);
    sw_emit_define(e, "SW_HAS_FEW_BINS", histogram->tally == IN_WORDS);
    SW_EMIT(e, "#define SW_TALLY %s\n",
            size == 1                      ? "ValueTally"
            : in_halves                    ? "BinTally<16>"
            : histogram->tally == IN_WORDS ? "BinTally<32>"
                                           : "CachedTally");
    if (is_dense(x)) emit_dense(e, x);
}

static sw_status compose(sw_call *call, sw_emitter *e, sw_recipe *recipe) {
    histogram_call *histogram = (histogram_call *)call;
    sw_bound_bins *bins = &histogram->bins;
    SW_TRY(sw_type_input(e->arena, histogram->x, NULL));
    const sw_type *sample =
        histogram->x->type->kind == SW_KIND_BOOL ? SW_UINT8 : histogram->x->type;
    SW_TRY(sw_type_bins(e->arena, bins, sample));
    SW_TRY(sw_type_output(e->arena, histogram->counts, SW_INT64));
    SW_TRY(sw_type_output(e->arena, histogram->edges_out, bins->edge_type));
    recipe->family = e->for_gpu ? &blocks : &tasks;
    if (e->for_gpu)
        shape_blocks(histogram, e, recipe);
    else
        sw_shape_tasks(call, e, 0, recipe);
    recipe->accumulator_bytes = sample->native->size;
    sw_emit_define(e, "SW_BINS_WORD", histogram->bins_word);
    sw_emit_bins(e, bins, sample);
    sw_emit_input(e, "x", histogram->x, sample, false);
    sw_emit_output(e, "counts", histogram->counts, SW_INT64, false);
    sw_emit_output(e, "edges", histogram->edges_out, bins->edge_type, false);
    return SW_OK;
}

/* The CPU has a table for each thread, as long as they take less work than the samples do. */
static void choose_counters(histogram_call *histogram) {
    const sw_call *call = &histogram->call;
    int64_t bins = histogram->bins.count;
    histogram->tables = 1;
    histogram->tally = IN_WORDS;
    if (call->queue.device != SW_CPU) {
        histogram->tally = bins <= MOST_BINS_IN_WORDS    ? IN_WORDS
                           : bins <= MOST_BINS_IN_HALVES ? IN_HALVES
                                                         : IN_CACHE;
        return;
    }
    int64_t worthwhile = call->count / sw_max(2 * bins, call->small_tiles ? 1 : CPU_TASK_SAMPLES);
    if (worthwhile > 1)
        histogram->tables = sw_min(worthwhile, sw_min(sw_pool_threads(), SW_MOST_TABLES));
}

static sw_status bind_and_run(histogram_call *histogram, const sw_iter *x, const sw_bins *bins,
                              const sw_iter *counts, const sw_iter *edges_out) {
    sw_binder *binder = &histogram->call.binder;
    sw_shape shape;
    SW_TRY(sw_bind_whole(binder, "x", x, SW_IN_ORDER, &shape, &histogram->x));
    SW_TRY(sw_bind_bins(binder, bins, histogram->x->type, &histogram->bins));
    /* A blob serves every range, so its kernels cannot rely on the host's check of this one. */
    histogram->bins.needs_check |= histogram->call.queue.blob || histogram->call.queue.builder;
    int64_t count = histogram->bins.count;
    SW_TRY(sw_bind_exactly(binder, "counts", counts, SW_WRITTEN | SW_AT_END, count,
                           &histogram->counts));
    SW_TRY(sw_bind_exactly(binder, "edges_out", edges_out, SW_WRITTEN, count + 1,
                           &histogram->edges_out));
    SW_TRY(sw_check_holds("counts", counts, shape.count));
    histogram->call.count = shape.count;
    choose_counters(histogram);
    sw_buffer_word(&binder->key, histogram->tally);
    histogram->bins_word = sw_next_param(binder);
    int bits_of_a_bin = 63 - __builtin_clzll(2 * (uint64_t)count - 1);
    int64_t words[] = {[SW_BIN_COUNT] = count,
                       [SW_FRACTION_BITS] = SW_BIN_BITS - bits_of_a_bin,
                       [SW_TABLE_COUNT] = histogram->tables,
                       [SW_TABLE_LENGTH] = table_length(histogram)};
    sw_buffer_append(&binder->params, words, sizeof words);
    return sw_call_run(&histogram->call, compose);
}

sw_status sw_histogram(sw_queue queue, sw_iter x, const sw_bins *bins, sw_iter counts,
                       sw_iter edges_out) {
    histogram_call histogram;
    if (!edges_out.kind) edges_out = sw_discard();
    sw_call_begin(&histogram.call, "histogram", queue);
    return sw_call_end(&histogram.call, bind_and_run(&histogram, &x, bins, &counts, &edges_out));
}
