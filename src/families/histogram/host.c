/* A histogram takes up to four kernels. The min-max pass finds the range, if none is given. The
 * next prepares the bin mapper and zeroes the tables of 64-bit totals, the third counts the samples
 * into those, and the last sums the tables into `counts`. On a GPU, one kernel does the work of the
 * last three for a short input. */
#include "backends/cpu/pool.h"
#include "base/numbers.h"
#include "engine/overlap.h"
#include "families/histogram/bins_host.h"
#include "host/repeats.h"
#include "host/tasks.h"
#include "model/axis_order.h"
#include "model/typing.h"

enum { FIND_MIN_MAX, PREPARE_BINS, COUNT_SAMPLES, SUM_TABLES, COUNT_SHORT_INPUT };

enum {
    CPU_TASK_SAMPLES = 1 << 14, /* The fewest that are worth a task. */
    CPU_TASK_EDGES = 1 << 10,   /* The fewest that are worth a task. */
    CPU_TASKS_A_TABLE = 4,      /* More than one, to even out the threads' work. */
    TABLE_ALIGNMENT = 16,       /* In totals. It keeps tables on separate cache lines. */

    MOST_BINS_IN_32_BITS = 1 << 13,
    MOST_BINS_IN_16_BITS = 1 << 16,
    MOST_LAUNCH_SAMPLES = 1 << 30, /* So that a block's 32-bit counters cannot wrap. */
    MOST_SHORT_SAMPLES = 1 << 22,  /* For more, the bin mapper repays its calibration. */
    MOST_SHORT_SAMPLES_IN_SMALL_TILES = 1 << 11,
};

typedef struct {
    sw_node *x, *counts, *edges_out;
    sw_bound_bins bins;
} histogram_operands;

static int64_t clamp(int64_t groups, int64_t most) { return sw_max(1, sw_min(groups, most)); }

static void launch(sw_plan *plan, int kernel, int64_t first, int64_t count, int64_t groups) {
    sw_plan_launch(plan, kernel, groups,
                   &(sw_step){.first = first, .count = count, .groups = groups});
}

static void plan_scratch(sw_plan *plan) {
    const sw_bins_constants *constants = plan->constants;
    sw_histogram_args *args = plan->args;
    int64_t totals = args->table_count * args->table_length;
    int64_t starts_bytes = args->bin_count * constants->sample_bytes;
    if (!args->is_short)
        args->totals = sw_plan_scratch(plan, totals * (int64_t)sizeof *args->totals);
    args->workspace = sw_plan_scratch(plan, (int64_t)sizeof *args->workspace + starts_bytes);
}

static void plan_tasks(sw_plan *plan) {
    const sw_histogram_options *options = plan->options;
    const sw_histogram_args *args = plan->args;
    int64_t bins = args->bin_count, count = plan->count;
    int64_t slices = count / (plan->small_tiles ? plan->recipe->group_items : CPU_TASK_SAMPLES);
    plan_scratch(plan);
    if (options->finds_range)
        launch(plan, FIND_MIN_MAX, 0, count, clamp(slices / 4, SW_MOST_PARTIAL_MAXIMA));
    launch(plan, PREPARE_BINS, 0, bins + 1, clamp(bins / CPU_TASK_EDGES, SW_MOST_PARTIAL_MAXIMA));
    launch(plan, COUNT_SAMPLES, 0, count, clamp(slices, CPU_TASKS_A_TABLE * args->table_count));
    sw_plan_tasks(plan, SUM_TABLES, plan->recipe->group_items, (sw_step){.count = bins});
}

/* The blocks that give each thread one batch of a short input. */
static int64_t short_blocks(const sw_plan *plan) {
    return sw_ceil_div(plan->count, (int64_t)plan->recipe->threads * SW_SHORT_THREAD_SAMPLES);
}

static void plan_short_input(sw_plan *plan) {
    sw_step step = {.count = plan->count,
                    .groups = clamp(short_blocks(plan), plan->recipe->resident_groups)};
    if (step.groups > 1) sw_plan_look_back_state(plan, SW_CLEARED_FLAG_BYTES, &step);
    sw_plan_launch(plan, COUNT_SHORT_INPUT, step.groups, &step);
}

static void plan_blocks(sw_plan *plan) {
    const sw_histogram_options *options = plan->options;
    const sw_recipe *recipe = plan->recipe;
    sw_histogram_args *args = plan->args;
    int64_t bins = args->bin_count, count = plan->count, tile = recipe->group_items;
    int64_t most_samples = recipe->launch_groups * tile, first = 0;
    int64_t edge_blocks = sw_ceil_div(bins + 1, recipe->threads);
    int64_t most_partials = sw_min(recipe->resident_groups, SW_MOST_PARTIAL_MAXIMA);
    if (options->finds_range || !args->is_short) plan_scratch(plan);
    if (options->finds_range)
        launch(plan, FIND_MIN_MAX, 0, count, clamp(short_blocks(plan), most_partials));
    if (args->is_short) {
        plan_short_input(plan);
        return;
    }
    launch(plan, PREPARE_BINS, 0, bins + 1, clamp(edge_blocks, most_partials));
    for (; count > most_samples; first += most_samples, count -= most_samples)
        launch(plan, COUNT_SAMPLES, first, most_samples, recipe->resident_groups);
    args->stores_counts = options->counter_bits == 32;
    launch(plan, COUNT_SAMPLES, first, count,
           clamp(sw_ceil_div(count, tile), recipe->resident_groups));
    if (!args->stores_counts)
        sw_plan_launch(plan, SUM_TABLES, edge_blocks, &(sw_step){.count = bins, .groups = bins});
}

#define KERNELS "find_min_max", "prepare_bins", "count_samples", "sum_tables"
static const sw_kernels tasks = {"families/histogram/tasks.h", {KERNELS}, plan_tasks};
static const sw_kernels blocks = {
    "families/histogram/gpu.cuh", {KERNELS, "count_short_input"}, plan_blocks};

/* Whether the items are adjacent and aligned, so that threads can load them as vectors. */
static bool is_dense(const sw_node *x) {
    return x->kind == SW_ITER_ARRAY && x->order == SW_FORWARD && x->alignment == x->type->size;
}

static void emit_dense(sw_emitter *e, const sw_node *x) {
    const char *load = sw_loader(e, x->type, 1);
    SW_EMIT(e, "SW_FUNCTION sample_t x_decode(const uint8_t *bytes) { return %s(bytes); }\n", load);
    sw_emit_address(e, "x", x);
}

/* The 16-bit counters leave a multiprocessor shared memory for only one block, which therefore has
 * as many threads as it can. Otherwise two blocks share one. */
static void shape_blocks(const sw_node *x, int64_t counter_bits, sw_emitter *e, sw_recipe *recipe) {
    int64_t size = x->type->size;
    bool in_16_bits =
        size > 1 && counter_bits == 16 && e->limits->shared_per_block >= 2 * MOST_BINS_IN_16_BITS;
    int64_t thread_bytes = in_16_bits ? 64 : 32;
    const struct {
        SW_MEMBERS(SW_HISTOGRAM_BLOCK_CONSTANTS)
    } constants = {.counters = size == 1                          ? SW_BYTE_COUNTERS
                               : in_16_bits || counter_bits == 32 ? SW_BIN_COUNTERS
                                                                  : SW_CACHED_COUNTERS,
                   .shared_bytes = in_16_bits ? 2 * MOST_BINS_IN_16_BITS : 4 * MOST_BINS_IN_32_BITS,
                   .blocks_per_multiprocessor = in_16_bits ? 1 : 2,
                   /* Samples that are not loaded as vectors take a register each. */
                   .thread_samples =
                       thread_bytes / sw_max(size, !is_dense(x) || in_16_bits ? 4 : 1),
                   .dense_bytes = is_dense(x) ? size : 0};
    SW_EMIT_CONSTANTS(e, SW_HISTOGRAM_BLOCK_CONSTANTS, &constants);
    recipe->threads = e->small_tiles ? 64 : in_16_bits ? 1024 : 768;
    recipe->shared_bytes = (int)constants.shared_bytes;
    recipe->group_items = recipe->threads * constants.thread_samples;
    recipe->launch_groups = e->small_tiles ? 16 : MOST_LAUNCH_SAMPLES / recipe->group_items;
    recipe->resident_groups = e->limits->multiprocessors * constants.blocks_per_multiprocessor;
    if (is_dense(x)) emit_dense(e, x);
}

static sw_status compose(const void *chosen, void *bound, sw_emitter *e, sw_recipe *recipe) {
    const sw_histogram_options *options = chosen;
    histogram_operands *operands = bound;
    sw_bound_bins *bins = &operands->bins;
    sw_node *x = operands->x;
    SW_TRY(sw_type_input(e->arena, x, NULL));
    const sw_type *sample = x->type->kind == SW_KIND_BOOL ? SW_UINT8 : x->type;
    SW_TRY(sw_type_bins(e->arena, bins, sample));
    SW_TRY(sw_type_output(e->arena, operands->counts, SW_INT64));
    SW_TRY(sw_type_output(e->arena, operands->edges_out, bins->edge_type));
    recipe->kernels = e->for_gpu ? &blocks : &tasks;
    if (options->checks_edges) e->reports_faults = true;
    sw_emit_bins(e, bins, sample, recipe);
    sw_shape_tasks(e, 0, recipe); /* On a GPU too, for sum_tables. */
    if (e->for_gpu) shape_blocks(x, options->counter_bits, e, recipe);
    sw_emit_input(e, "x", x, sample, false);
    sw_emit_output(e, "counts", operands->counts, SW_INT64, false);
    sw_emit_output(e, "edges", operands->edges_out, bins->edge_type, false);
    return SW_OK;
}

static const sw_family family = {compose, sizeof(sw_histogram_args), SW_NAMES(SW_HISTOGRAM_OPTIONS),
                                 sizeof(sw_histogram_options)};

/* The thresholds count edges, so that a build reaches them whether its lengths are of bins or of
 * edges. */
static int counter_bits_for(const sw_queue *queue, int64_t bins) {
    if (queue->device == SW_CPU) return 0;
    if (!sw_reaches(queue, bins + 1, MOST_BINS_IN_32_BITS + 2)) return 32;
    return sw_reaches(queue, bins + 1, MOST_BINS_IN_16_BITS + 2) ? 0 : 16;
}

/* A GPU has one table of totals. The CPU has one for each thread, as long as zeroing and summing
 * them takes less work than counting the samples does. */
static int64_t table_count_for(const sw_call *call, int64_t bins) {
    int64_t worthwhile = call->count / sw_max(2 * bins, call->small_tiles ? 1 : CPU_TASK_SAMPLES);
    if (call->queue.device != SW_CPU || worthwhile <= 1) return 1;
    return sw_min(worthwhile, sw_min(sw_pool_threads(), SW_MOST_TABLES));
}

/* Whether count_short_input suits the call. It adds to the counts by atomics while it still reads.
 * The size of a caller's scratch must not depend on addresses, so such a call keeps to the other
 * kernels. */
static bool is_short(const sw_call *call, const sw_node *counts, int64_t bins) {
    int64_t most = call->small_tiles ? MOST_SHORT_SAMPLES_IN_SMALL_TILES : MOST_SHORT_SAMPLES;
    if (call->queue.device == SW_CPU || call->queue.scratch || call->count > most ||
        bins > SW_MOST_SHORT_BINS || !is_dense(counts) || counts->type != SW_INT64)
        return false;
    for (const sw_node *other = call->binder.arrays; other; other = other->next_array)
        if (other != counts && other->lengths[0] && !sw_are_apart(counts, other)) return false;
    return true;
}

static sw_status bind_and_run(sw_call *call, const sw_iter *x, const sw_bins *bins,
                              const sw_iter *counts, const sw_iter *edges_out) {
    sw_binder *binder = &call->binder;
    histogram_operands operands;
    sw_histogram_options options;
    sw_shape shape;
    int64_t bin_count;
    sw_iter samples = *x;
    SW_TRY(sw_argument_shape("x", x, &shape));
    int64_t repeats = sw_drop_repeats(&samples, &shape);
    sw_to_memory_order(&binder->arena, &samples, &shape);
    SW_TRY(sw_bind(binder, "x", &samples, &shape, SW_IN_ORDER, &operands.x));
    SW_TRY(sw_bind_bins(binder, bins, operands.x->type, &operands.bins, &options, &bin_count));
    SW_TRY(sw_bind_exactly(binder, "counts", counts, SW_WRITTEN | SW_AT_END, bin_count,
                           &operands.counts));
    SW_TRY(sw_bind_exactly(binder, "edges_out", edges_out, SW_WRITTEN, bin_count + 1,
                           &operands.edges_out));
    SW_TRY(sw_check_holds("counts", counts, shape.count * repeats));
    call->count = shape.count;
    /* A blob serves every range, so its kernels cannot rely on the host's check of this one. */
    if (call->queue.blob || call->queue.builder) options.checks_edges = true;
    options.counter_bits = counter_bits_for(&call->queue, bin_count);
    int bits_of_a_bin = sw_floor_log2(2 * bin_count - 1);
    sw_histogram_args args = {.table_count = table_count_for(call, bin_count),
                              .table_length = sw_round_up(bin_count + 1, TABLE_ALIGNMENT),
                              .repeats = repeats,
                              .bin_count = (int32_t)bin_count,
                              .fraction_bits = SW_BIN_BITS - bits_of_a_bin,
                              .is_short = is_short(call, operands.counts, bin_count)};
    if (args.is_short) args.totals = (uint64_t *)operands.counts->origin;
    return sw_call_run(call, &family, &options, &operands, &args);
}

sw_status sw_histogram(sw_queue queue, sw_iter x, const sw_bins *bins, sw_iter counts,
                       sw_iter edges_out) {
    sw_call call;
    if (!edges_out.kind) edges_out = sw_discard();
    sw_call_begin(&call, "histogram", queue);
    return sw_call_end(&call, bind_and_run(&call, &x, bins, &counts, &edges_out));
}
