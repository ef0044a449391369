/* The planners. They bound the candidates that each pass may leave, and so choose samples, blocks
 * and rounds without reading anything from the device. */
#include "base/numbers.h"
#include "families/order_statistics/margins.h"
#include "families/order_statistics/plan_host.h"
#include "host/tasks.h"

enum {
    MOST_SEGMENT_SLOTS = 32,
    SAMPLE_COST = 4, /* Of a sampled entry, in candidates. */

    /* On the CPU. */
    MOST_CPU_SAMPLE_BITS = 16,
    MOST_TASKS = 64,
    TASK_ITEMS = 1 << 15,
    CPU_UNSAMPLED_LENGTH = 512,
    CPU_SPLIT_LENGTH = 1 << 17,

    /* On a GPU. */
    MOST_GPU_SAMPLE_BITS = 12,
    MOST_SEGMENT_SAMPLE_BITS = 14, /* For a block, whose segment may be long but have no slot. */
    MOST_THREADS = 1024,           /* Of a block, and by their registers of a multiprocessor. */
    FILTER_THREADS = 256,
    SHORT_THREADS = 256,
    /* A multiprocessor's warps rank so many lines while a thread inserts one item. */
    WARP_LINES_AN_ITEM = 3,
    UNSAMPLED_THREAD_ITEMS = 6,
    MOST_THREAD_ITEMS = 512, /* Larger blocks for longer lines leave a shorter tail. */
    WAVES = 4,               /* Of blocks, over segments of uneven lengths. */
    /* A block gets through so many items in a microsecond, and a round takes so many of those to
     * start. All multiprocessors together are held to a share of their speed by memory. */
    BLOCK_ITEMS = 6000,
    ROUND_MICROSECONDS = 10,
};

static const float UNBOUNDED = 1e30F; /* As the size of a sample. */

enum { CHOOSE_BRACKETS, FILTER_PARTS, FINISH_JOBS, SHORT_SEGMENTS };

static const sw_order_statistics_constants *constants_of(const sw_plan *plan) {
    return plan->constants;
}

static const sw_order_statistics_options *options_of(const sw_plan *plan) { return plan->options; }

static bool has_segments(const sw_plan *plan) {
    return options_of(plan)->lines == SW_SEGMENTS_OF_ITEMS;
}

/* The ranks of a job. */
static int64_t ranks_of(const sw_plan *plan) {
    const sw_order_statistics_args *args = plan->args;
    return options_of(plan)->stores == SW_STORES_BEST ? sw_min(args->k, args->length) : 2;
}

/* ---- Samples ---- */

/* What a pass reads for each job: `count` entries, or at most so many. */
typedef struct {
    int64_t count;
    bool is_exact;
} source;

/* The candidates that a bracket from a sample exceeds as seldom as it misses. The gaps
 * between sampled entries are exponential at worst, and so their sum has a gamma distribution. */
static int64_t most_candidates(const sw_plan *plan, source from, int most_bits) {
    const int sigmas = (int)constants_of(plan)->sigmas;
    const bool finds_best = options_of(plan)->stores == SW_STORES_BEST;
    const int64_t size = (int64_t)1 << sw_sample_bits(from.count, most_bits);
    /* A smaller source may get a smaller sample, whose gaps are longer. */
    const float gap =
        (float)sw_max(sw_ceil_div(from.count, size), from.is_exact ? 0 : 2 << SW_SAMPLE_GAP_BITS);
    const float expected = finds_best ? (float)ranks_of(plan) / gap : (float)size / 2;
    const float margin = sw_margin(expected, finds_best ? UNBOUNDED : (float)size, sigmas);
    const float reach = margin + 1 + (float)sw_margin_slack(margin);
    const float gaps = finds_best ? expected + reach : 2 * reach;
    const float most = gap * (gaps + sw_margin(gaps, UNBOUNDED, sigmas) + 2);
    return sw_min(from.count, sw_max(size, sw_max((int64_t)most, ranks_of(plan) + 2 * SW_SLACK)));
}

typedef struct {
    int bits;
    int64_t candidates;
} sampling;

/* The cheapest sample whose candidates are at most `capacity`, or else the largest that fits. */
static sampling choose_sample(const sw_plan *plan, source from, int most_bits, int64_t capacity) {
    sampling best = {sw_sample_bits(from.count, plan->small_tiles ? 6 : most_bits), 0};
    while (best.bits > 0 && (int64_t)1 << best.bits > capacity) best.bits--;
    best.candidates = most_candidates(plan, from, best.bits);
    while (best.bits > 0) {
        const sampling half = {best.bits - 1, most_candidates(plan, from, best.bits - 1)};
        if (half.candidates > capacity || half.candidates == from.count ||
            half.candidates - best.candidates > SAMPLE_COST << half.bits)
            break;
        best = half;
    }
    return best;
}

/* ---- Rounds ---- */

/* Gives slots to the jobs of at least `shortest` items. Of many segments, only the longest get one,
 * and only if they lie in order between boundaries. */
static void choose_slots(sw_plan *plan, int64_t shortest) {
    sw_order_statistics_args *args = plan->args;
    const int64_t most = plan->small_tiles ? 4 : MOST_SEGMENT_SLOTS;
    args->slots = args->jobs, args->split_length = has_segments(plan) ? shortest : 0;
    if (!has_segments(plan) || args->jobs <= most) return;
    args->slots_follow_items = true;
    args->split_length = sw_max(shortest, sw_ceil_div(args->length, most));
    args->slots = args->has_ranges ? 0 : sw_ceil_div(args->length, args->split_length);
}

/* Takes scratch for a round, which reads what the last one wrote. */
static void begin_round(sw_plan *plan, sampling sample) {
    sw_order_statistics_args *args = plan->args;
    args->sample_bits = sample.bits;
    args->to.capacity = sample.candidates;
    args->to.brackets = sw_plan_scratch(plan, args->slots * SW_BRACKET_BYTES);
    args->to.entries =
        sw_plan_scratch(plan, args->slots * sample.candidates * constants_of(plan)->entry_bytes);
}

static void end_round(sw_plan *plan) {
    sw_order_statistics_args *args = plan->args;
    args->from = args->to;
    args->seed = args->seed * 0x9e3779b97f4a7c15U + 1;
}

/* ---- The CPU ---- */

static void plan_on_cpu(sw_plan *plan) {
    sw_order_statistics_args *args = plan->args;
    const source line = {args->length, !has_segments(plan)};
    const sampling sample = choose_sample(plan, line, MOST_CPU_SAMPLE_BITS, INT64_MAX);
    const int64_t task_items = plan->small_tiles ? 300 : TASK_ITEMS;
    const int64_t shortest = plan->small_tiles ? 1000 : CPU_SPLIT_LENGTH;
    choose_slots(plan, shortest);
    if (args->length >= shortest && args->slots > 0 && args->slots <= MOST_TASKS / 2) {
        const int64_t parts = sw_min(args->length / task_items, 4 * MOST_TASKS);
        begin_round(plan, sample);
        sw_plan_launch(plan, CHOOSE_BRACKETS, 0, &(sw_step){.groups = args->slots});
        sw_plan_launch(plan, FILTER_PARTS, 0,
                       &(sw_step){.count = parts, .groups = args->slots * parts});
        end_round(plan);
    }
    args->sample_bits = sample.bits;
    args->finalists = plan->small_tiles ? 40 : CPU_UNSAMPLED_LENGTH;
    /* The filter wants space for a whole strip beyond the candidates. */
    args->capacity = sw_max(sample.candidates, sw_min(args->length, args->finalists)) + 64;
    const int64_t items =
        has_segments(plan) ? args->length + args->jobs : args->jobs * args->length;
    const int64_t each = sw_ceil_div(args->jobs, sw_min(items / task_items + 1, MOST_TASKS));
    const int64_t tasks = sw_ceil_div(args->jobs, each);
    args->workspace =
        sw_plan_scratch(plan, tasks * args->capacity * constants_of(plan)->entry_bytes);
    sw_plan_launch(plan, FINISH_JOBS, 0, &(sw_step){.count = each, .groups = tasks});
}

/* ---- Short lines on a GPU ---- */

static int64_t count_bytes(const sw_plan *plan) {
    return options_of(plan)->has_wide_indices ? 8 : 4;
}

/* An even number, so that the candidates after them are aligned to 16 bytes. */
static int64_t finalists_of(const sw_plan *plan, int64_t length) {
    return sw_round_up(sw_min(ranks_of(plan) + 2 * SW_SLACK, length), 2);
}

static void launch_short(sw_plan *plan, int kernel) {
    sw_order_statistics_args *args = plan->args;
    const sw_order_statistics_constants *constants = constants_of(plan);
    const int64_t length = sw_min(args->length, constants->warp_length);
    const int64_t usual_length = has_segments(plan) ? args->length / args->jobs : args->length;
    /* A thread is slow to sort its line, so it pays only where the warps would each have many. */
    const int64_t few_jobs =
        plan->small_tiles ? 0 : WARP_LINES_AN_ITEM * usual_length * constants->multiprocessors;
    args->warp_jobs = usual_length <= SW_THREAD_LENGTH && args->jobs > few_jobs ? SW_WARP : 1;
    args->finalists = finalists_of(plan, length);
    const int64_t threads_bytes =
        SW_WARP * sw_min(length, SW_THREAD_LENGTH) * constants->entry_bytes;
    const int64_t warp_bytes = SW_WARP_STATE_BYTES + SW_WARP_BINS * count_bytes(plan) +
                               (args->finalists + sw_round_up(length, 2)) * constants->entry_bytes;
    const int64_t bytes = args->warp_jobs == 1 ? warp_bytes : sw_max(warp_bytes, threads_bytes);
    /* Blocks are small where that spreads few jobs, or wastes less of the shared memory. */
    const int64_t warps = sw_ceil_div(args->jobs, args->warp_jobs);
    const int64_t block_warps =
        sw_max(1, sw_min(sw_min(SHORT_THREADS / SW_WARP, warps / constants->multiprocessors),
                         constants->multiprocessor_shared_bytes / 6 / bytes));
    const int64_t blocks = sw_min(sw_ceil_div(warps, block_warps), constants->multiprocessors * 64);
    sw_plan_launch_as(plan, kernel, blocks, (int)block_warps * SW_WARP, (int)(block_warps * bytes),
                      &(sw_step){.count = bytes, .groups = blocks});
}

static void plan_short_lines(sw_plan *plan) { launch_short(plan, 0); }

/* ---- Long lines on a GPU ---- */

typedef struct {
    int threads;
    sampling sample;
    int64_t capacity; /* Less than the sample's candidates, if those do not fit. */
} block_shape;

static int64_t block_bytes(const sw_plan *plan, int threads, int64_t entries) {
    return SW_BLOCK_STATE_BYTES + threads * SW_THREAD_BINS * count_bytes(plan) +
           entries * constants_of(plan)->entry_bytes;
}

/* The threads of the largest block, whose bins leave most of its shared memory to entries. */
static int most_threads(const sw_plan *plan) {
    if (plan->small_tiles) return 2 * SW_WARP;
    return constants_of(plan)->block_shared_bytes < 96 * 1024 ? MOST_THREADS / 2 : MOST_THREADS;
}

/* The smallest block that holds the candidates, unless there are too few jobs to fill the GPU with
 * such blocks. Loads in flight need space in the L1 cache, which has what shared memory leaves. */
static block_shape shape_block(const sw_plan *plan, source from) {
    const sw_order_statistics_args *args = plan->args;
    const sw_order_statistics_constants *constants = constants_of(plan);
    const int64_t finalists = finalists_of(plan, args->length), most = most_threads(plan);
    block_shape shape = {.threads = (int)sw_min(most, 128)};
    while (shape.threads < most && from.count > 8 * shape.threads &&
           (args->jobs * shape.threads < constants->multiprocessors * MOST_THREADS ||
            (from.is_exact && from.count > (int64_t)MOST_THREAD_ITEMS * shape.threads)))
        shape.threads *= 2;
    for (;; shape.threads *= 2) {
        const int64_t share =
            constants->multiprocessor_shared_bytes * 70 / 100 * shape.threads / MOST_THREADS;
        const int64_t bytes = shape.threads == most ? constants->block_shared_bytes : share;
        int64_t space =
            (bytes - block_bytes(plan, shape.threads, finalists)) / constants->entry_bytes;
        if (plan->small_tiles) space = sw_min(space, sw_max(finalists, 300));
        shape.sample = (sampling){0, from.count};
        if (from.count > sw_min(space, UNSAMPLED_THREAD_ITEMS * shape.threads))
            shape.sample = choose_sample(
                plan, from, has_segments(plan) ? MOST_SEGMENT_SAMPLE_BITS : MOST_GPU_SAMPLE_BITS,
                space);
        shape.capacity = sw_min(shape.sample.candidates, space);
        if (shape.sample.candidates <= space || shape.threads == most) return shape;
    }
}

/* Whether a round is quicker than leaving each of so many jobs to one block. */
static bool splitting_pays(const sw_plan *plan, int64_t jobs, int64_t count) {
    const int64_t multiprocessors = constants_of(plan)->multiprocessors;
    const double alone = (double)sw_ceil_div(jobs, multiprocessors) * (double)count;
    const double spread = 1.25 * (double)jobs * (double)count / (double)multiprocessors;
    return alone > spread + (double)(BLOCK_ITEMS * ROUND_MICROSECONDS);
}

static void launch_round(sw_plan *plan, source from, sampling sample) {
    sw_order_statistics_args *args = plan->args;
    const sw_order_statistics_constants *constants = constants_of(plan);
    begin_round(plan, sample);
    const int64_t size = (int64_t)1 << sample.bits;
    const int threads = (int)sw_min(most_threads(plan), sw_max(128, size / 4));
    sw_plan_launch_as(plan, CHOOSE_BRACKETS, args->slots, threads,
                      (int)block_bytes(plan, threads, size), &(sw_step){.groups = args->slots});

    const int warps = plan->small_tiles ? 2 : FILTER_THREADS / SW_WARP;
    const int64_t block_items = warps * SW_WARP_TILE_BYTES / constants->entry_bytes;
    const int64_t resident = constants->multiprocessors * MOST_THREADS / FILTER_THREADS;
    /* Few segments are long, so each gets enough blocks to fill the GPU. */
    const int64_t most_parts = has_segments(plan) ? resident : sw_max(1, resident / args->slots);
    const int64_t blocks = args->slots * sw_min(most_parts, sw_ceil_div(from.count, block_items));
    sw_plan_launch_as(plan, FILTER_PARTS, blocks, warps * SW_WARP, warps * SW_WARP_TILE_BYTES,
                      &(sw_step){.groups = blocks});
    end_round(plan);
}

static void plan_long_lines(sw_plan *plan) {
    sw_order_statistics_args *args = plan->args;
    source from = {args->length, !has_segments(plan)};
    choose_slots(plan, plan->small_tiles ? 1000 : 2 * BLOCK_ITEMS * ROUND_MICROSECONDS);
    block_shape shape = shape_block(plan, from);
    while (args->slots > 0 && from.count > args->split_length &&
           (shape.capacity < shape.sample.candidates ||
            splitting_pays(plan, has_segments(plan) ? 1 : args->jobs, from.count))) {
        const sampling sample = choose_sample(plan, from, MOST_GPU_SAMPLE_BITS, INT64_MAX);
        if (sample.candidates > from.count / 2) break;
        launch_round(plan, from, sample);
        from = (source){sample.candidates, false};
        shape = shape_block(plan, (source){sw_max(from.count, args->split_length), false});
    }
    args->sample_bits = shape.sample.bits;
    args->capacity = shape.capacity;
    args->finalists = finalists_of(plan, args->length);
    const int64_t resident = constants_of(plan)->multiprocessors * MOST_THREADS / shape.threads;
    const int64_t blocks = sw_min(args->jobs, (has_segments(plan) ? WAVES : 1024) * resident);
    sw_plan_launch_as(plan, FINISH_JOBS, blocks, shape.threads,
                      (int)block_bytes(plan, shape.threads, args->finalists + args->capacity),
                      &(sw_step){.groups = blocks});
}

static void plan_segments(sw_plan *plan) {
    const sw_order_statistics_args *args = plan->args;
    launch_short(plan, SHORT_SEGMENTS);
    if (args->length > constants_of(plan)->warp_length) plan_long_lines(plan);
}

/* ---- Sorted lines ---- */

static void plan_sorted_lines(sw_plan *plan) {
    enum { MOST_LAUNCH_JOBS = 1 << 30 };
    const sw_order_statistics_args *args = plan->args;
    for (int64_t first = 0; first < args->jobs; first += MOST_LAUNCH_JOBS) {
        const sw_step step = {.first = first,
                              .count = sw_min(args->jobs - first, MOST_LAUNCH_JOBS)};
        sw_plan_tasks(plan, 0, plan->recipe->group_items, step);
    }
}

/* ---- Any lines ---- */

/* Plans the call's jobs, with as many quantiles at a time as the args hold. */
static void plan_jobs(sw_plan *plan) {
    static void (*const on_gpu[])(sw_plan *) = {plan_short_lines, plan_long_lines, plan_segments};
    sw_order_statistics_args *args = plan->args;
    const int64_t lines = options_of(plan)->lines, fractions = args->fraction_count;
    void (*planner)(sw_plan *) = lines == SW_SORTED_LINES   ? plan_sorted_lines
                                 : sw_on_gpu(plan->session) ? on_gpu[lines]
                                                            : plan_on_cpu;
    if (args->lines == 0 || args->length == 0) return;
    args->jobs = args->lines;
    if (!args->all_fractions) {
        if (args->k > 0) planner(plan);
        return;
    }
    for (; args->first_fraction < fractions; args->first_fraction += SW_MOST_FRACTIONS) {
        args->fraction_count = sw_min(fractions - args->first_fraction, SW_MOST_FRACTIONS);
        memcpy(args->fractions, args->all_fractions + args->first_fraction,
               (size_t)args->fraction_count * sizeof(double));
        args->jobs = args->lines * args->fraction_count;
        args->from = (sw_round){0};
        planner(plan);
    }
}

const sw_kernels *sw_order_statistics_kernels(int64_t lines, bool for_gpu) {
    static const sw_kernels tasks = {"families/order_statistics/tasks.h",
                                     {"choose_brackets", "filter_parts", "finish_jobs"},
                                     plan_jobs};
    static const sw_kernels by_lines[] = {
        {"families/order_statistics/short_gpu.cuh", {"select_in_short_lines"}, plan_jobs},
        {"families/order_statistics/long_gpu.cuh",
         {"choose_brackets", "filter_parts", "select_in_long_lines"},
         plan_jobs},
        {"families/order_statistics/segments_gpu.cuh",
         {"choose_brackets", "filter_parts", "select_in_long_lines", "select_in_short_lines"},
         plan_jobs},
        {"families/order_statistics/sorted_tasks.h", {"pick_quantiles"}, plan_jobs}};
    return for_gpu || lines == SW_SORTED_LINES ? &by_lines[lines] : &tasks;
}
