/* A histogram takes up to four kernels. The min-max pass finds the range, if none is given. The
 * next prepares the bin mapper and zeroes the tables of 64-bit totals, the third counts the samples
 * into those, and the last sums the tables into `counts`. */
#include "backends/cpu/pool.h"
#include "base/numbers.h"
#include "families/histogram/bins_host.h"
#include "host/tasks.h"
#include "model/typing.h"

#include "families/histogram/params.h"

enum { FIND_MIN_MAX, PREPARE_BINS, COUNT_SAMPLES, SUM_TABLES };

/* Which of counters.cuh suits the number of bins. */
typedef enum { IN_32_BITS, IN_16_BITS, IN_CACHE } counter_kind;

enum {
    CPU_TASK_SAMPLES = 1 << 14, /* The fewest that are worth a task. */
    CPU_TASK_EDGES = 1 << 10,   /* The fewest that are worth a task. */
    CPU_TASKS_A_TABLE = 4,      /* More than one, to even out the threads' work. */
    TABLE_ALIGNMENT = 16,       /* In totals. It keeps tables on separate cache lines. */

    MOST_BINS_IN_32_BITS = 1 << 13,
    MOST_BINS_IN_16_BITS = 1 << 16,
    MOST_LAUNCH_SAMPLES = 1 << 30, /* So that a block's 32-bit counters cannot wrap. */
};

typedef struct {
    sw_call call;
    sw_node *x, *counts, *edges_out;
    sw_bound_bins bins;
    int bins_word;
    int64_t tables;
    counter_kind counters;
} histogram_call;

/* A table has an extra entry, for the samples that are in no bin. */
static int64_t table_length(const histogram_call *histogram) {
    return sw_round_up(histogram->bins.count + 1, TABLE_ALIGNMENT);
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
    step.from = sw_plan_scratch(plan, (int64_t)sizeof(sw_histogram_workspace) + starts_bytes);
    return step;
}

static void plan_tasks(sw_plan *plan) {
    const histogram_call *histogram = (const histogram_call *)plan->call;
    int64_t bins = histogram->bins.count, count = plan->count;
    int64_t slices = count / (plan->small_tiles ? plan->recipe->group_items : CPU_TASK_SAMPLES);
    sw_step step = plan_scratch(plan);
    if (sw_finds_range(&histogram->bins))
        launch(plan, FIND_MIN_MAX, step, count, clamp(slices / 4, SW_MOST_PARTIAL_MAXIMA));
    launch(plan, PREPARE_BINS, step, bins + 1,
           clamp(bins / CPU_TASK_EDGES, SW_MOST_PARTIAL_MAXIMA));
    launch(plan, COUNT_SAMPLES, step, count, clamp(slices, CPU_TASKS_A_TABLE * histogram->tables));
    step.count = bins;
    sw_plan_tasks(plan, SUM_TABLES, plan->recipe->group_items, step);
}

static void plan_blocks(sw_plan *plan) {
    const histogram_call *histogram = (const histogram_call *)plan->call;
    const sw_recipe *recipe = plan->recipe;
    int64_t bins = histogram->bins.count, count = plan->count, tile = recipe->group_items;
    int64_t most_samples = recipe->launch_groups * tile;
    int64_t edge_blocks = sw_ceil_div(bins + 1, recipe->threads);
    sw_step step = plan_scratch(plan);
    if (sw_finds_range(&histogram->bins))
        launch(plan, FIND_MIN_MAX, step, count,
               clamp(count / tile, sw_min(recipe->resident_groups, SW_MOST_PARTIAL_MAXIMA)));
    launch(plan, PREPARE_BINS, step, bins + 1,
           clamp(edge_blocks, sw_min(recipe->resident_groups, SW_MOST_PARTIAL_MAXIMA)));
    for (; count - step.first > most_samples; step.first += most_samples)
        launch(plan, COUNT_SAMPLES, step, most_samples, recipe->resident_groups);
    count -= step.first;
    step.epoch = histogram->counters == IN_32_BITS;
    launch(plan, COUNT_SAMPLES, step, count,
           clamp(sw_ceil_div(count, tile), recipe->resident_groups));
    step.count = step.groups = bins;
    if (!step.epoch) sw_plan_launch(plan, SUM_TABLES, edge_blocks, &step);
}

#define KERNELS                                                                                    \
    { "find_min_max", "prepare_bins", "count_samples", "sum_tables" }
static const sw_kernels tasks = {"families/histogram/tasks.h", KERNELS, plan_tasks};
static const sw_kernels blocks = {"families/histogram/gpu.cuh", KERNELS, plan_blocks};

/* Whether the samples are adjacent and aligned, so that threads can load them as vectors. */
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

/* The 16-bit counters leave a multiprocessor shared memory for only one block, which therefore has
 * as many threads as it can. Otherwise two blocks share one. */
static void shape_blocks(const histogram_call *histogram, sw_emitter *e, sw_recipe *recipe) {
    const sw_call *call = &histogram->call;
    const sw_node *x = histogram->x;
    int64_t size = x->type->size;
    bool in_16_bits = size > 1 && histogram->counters == IN_16_BITS &&
                      call->limits->shared_per_block >= 2 * MOST_BINS_IN_16_BITS;
    int threads = in_16_bits ? 1024 : 768, blocks_each = in_16_bits ? 1 : 2;
    int64_t thread_bytes = in_16_bits ? 64 : 32;
    /* Samples that are not loaded as vectors take a register each. */
    int64_t thread_samples = thread_bytes / sw_max(size, !is_dense(x) || in_16_bits ? 4 : 1);
    recipe->threads = call->small_tiles ? 64 : threads;
    recipe->shared_bytes = in_16_bits ? 2 * MOST_BINS_IN_16_BITS : 4 * MOST_BINS_IN_32_BITS;
    recipe->group_items = recipe->threads * thread_samples;
    recipe->launch_groups = call->small_tiles ? 16 : MOST_LAUNCH_SAMPLES / recipe->group_items;
    recipe->resident_groups = (int64_t)call->limits->multiprocessors * blocks_each;
    sw_emit_define(e, "SW_BLOCKS", blocks_each);
    sw_emit_define(e, "SW_THREAD_SAMPLES", thread_samples);
    sw_emit_define(e, "SW_SHARED_BYTES", recipe->shared_bytes);
    sw_emit_define(e, "SW_CHUNK", 1);
    sw_emit_define(e, "SW_HAS_FEW_BINS", histogram->counters == IN_32_BITS);
    SW_EMIT(e, "#define SW_COUNTERS %s\n",
            size == 1                           ? "ByteCounters"
            : in_16_bits                        ? "BinCounters<16>"
            : histogram->counters == IN_32_BITS ? "BinCounters<32>"
                                                : "CachedCounters");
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
    recipe->kernels = e->for_gpu ? &blocks : &tasks;
    if (e->for_gpu)
        shape_blocks(histogram, e, recipe);
    else
        sw_shape_tasks(e, 0, recipe);
    recipe->accumulator_bytes = sample->native->size;
    sw_emit_define(e, "SW_BINS_WORD", histogram->bins_word);
    sw_emit_bins(e, bins, sample);
    sw_emit_input(e, "x", histogram->x, sample, false);
    sw_emit_output(e, "counts", histogram->counts, SW_INT64, false);
    sw_emit_output(e, "edges", histogram->edges_out, bins->edge_type, false);
    return SW_OK;
}

/* A GPU has one table of totals. The CPU has one for each thread, as long as zeroing and summing
 * them takes less work than counting the samples does. */
static void choose_counters(histogram_call *histogram) {
    const sw_call *call = &histogram->call;
    int64_t bins = histogram->bins.count;
    histogram->tables = 1;
    histogram->counters = IN_32_BITS;
    if (call->queue.device != SW_CPU) {
        histogram->counters = bins <= MOST_BINS_IN_32_BITS   ? IN_32_BITS
                              : bins <= MOST_BINS_IN_16_BITS ? IN_16_BITS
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
    sw_buffer_word(&binder->key, histogram->counters);
    histogram->bins_word = sw_next_param(binder);
    int bits_of_a_bin = 63 - __builtin_clzll(2 * (uint64_t)count - 1);
    int64_t words[] = {[SW_BIN_COUNT] = count,
                       [SW_FRACTION_BITS] = SW_BIN_BITS - bits_of_a_bin,
                       [SW_TABLE_COUNT] = histogram->tables,
                       [SW_TABLE_LENGTH] = table_length(histogram)};
    sw_buffer_append(&binder->params, words, sizeof words);
    return sw_call_run_old(&histogram->call, compose);
}

sw_status sw_histogram(sw_queue queue, sw_iter x, const sw_bins *bins, sw_iter counts,
                       sw_iter edges_out) {
    histogram_call histogram;
    if (!edges_out.kind) edges_out = sw_discard();
    sw_call_begin(&histogram.call, "histogram", queue);
    return sw_call_end(&histogram.call, bind_and_run(&histogram, &x, bins, &counts, &edges_out));
}
