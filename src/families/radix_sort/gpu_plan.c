/* The radix sort on a GPU: its planner, which sizes the lists in scratch and launches the
 * kernels. */
#include "base/numbers.h"
#include "families/radix_sort/host.h"

enum { BEGIN, PARTITION, BLOCK_SORT, MERGE };
enum {
    MOST_CHUNK_TILES = 8,
    LEAST_TILE_BYTES = 16 << 10, /* So that its row of counts is a sixteenth of it. */
    FREE_LIST_BYTES = 768 << 10, /* Lists this small are not worth a batch's launches. */
    /* Over all passes and items. More take longer than scatter passes. */
    MOST_MERGE_SEARCHES = 4 << 20,
    /* A window has its first head, its small bucket, and another for its last segment. */
    WINDOW_BYTES = sizeof(int64_t) + 2 * sizeof(sw_small_bucket),
};

static const sw_bound_job *job_of(const sw_plan *plan) { return plan->operands; }
static const sw_radix_constants *shape_of(const sw_plan *plan) { return plan->constants; }
static int64_t digits_of(const sw_plan *plan) { return 1 << shape_of(plan)->digit_bits; }

/* The step's groups are `windows`. */
static void launch_begin(sw_plan *plan, int64_t blocks, int64_t windows) {
    sw_plan_launch(plan, BEGIN, blocks, &(sw_step){.count = plan->count, .groups = windows});
}

static void *scratch_for(sw_plan *plan, int64_t count, size_t size) {
    return sw_plan_scratch(plan, count * (int64_t)size);
}

/* How many times the mean a digit of the first pass may get, before that costs a further level. */
static int64_t tolerable_skew(int64_t count, int64_t small_items, int64_t digits) {
    while (count > small_items * digits) count = sw_ceil_div(count, digits);
    return sw_max(3, sw_min(small_items * digits / count, digits / 8));
}

static int64_t partition_blocks(const sw_plan *plan, const sw_radix_args *args) {
    const sw_radix_constants *shape = shape_of(plan);
    return sw_min(shape->scatter_grid,
                  sw_max(args->first_tiles, plan->count / shape->small_bucket_items));
}

static int64_t row_bytes(const sw_plan *plan) {
    return digits_of(plan) * shape_of(plan)->position_bytes;
}

static int64_t windows_in(const sw_plan *plan, int64_t count) {
    return sw_ceil_div(count, shape_of(plan)->window);
}

/* Chooses the lengths of the first bucket's tiles, of chunks and of joined small buckets, so that a
 * short input still gives every block some work. */
static void plan_tiles(const sw_plan *plan, sw_radix_args *args) {
    const sw_radix_constants *shape = shape_of(plan);
    int64_t count = plan->count, small_items = shape->small_bucket_items, tile = shape->tile;
    /* All blocks get equally many tiles of the first bucket, unless those would be tiny. */
    int64_t least_tile = sw_min(tile, LEAST_TILE_BYTES / sw_item_bytes(job_of(plan)));
    args->first_tiles = sw_min(sw_round_up(sw_ceil_div(count, tile), shape->scatter_grid),
                               sw_ceil_div(count, least_tile));
    args->chunk_tiles =
        sw_min(sw_ceil_div(args->first_tiles, shape->scatter_grid), MOST_CHUNK_TILES);
    /* A chunk's counters have 32 bits. */
    args->most_chunks = sw_max(shape->scatter_grid, count / (INT32_MAX / 2) + 1);
    args->join_items = sw_min(small_items, sw_max(small_items / 4, count / shape->block_sort_grid));
}

/* Takes scratch for the lists, large enough for the worst keys, given the number of batches. The
 * buckets that start in a batch all end within it, but for the last. */
static void plan_lists(sw_plan *plan, sw_radix_args *args) {
    const sw_radix_constants *shape = shape_of(plan);
    bool has_segments = job_of(plan)->heads.heads, defers = args->batches > 1;
    int64_t count = plan->count, tile = shape->tile, windows = windows_in(plan, count);
    int64_t batch = defers ? sw_ceil_div(windows, args->batches) * shape->window : count;
    args->batch_start = 0, args->batch_end = sw_min(batch, count);
    /* The most buckets of one level. Each is longer than a small bucket, and equal keys stay
     * together. */
    int64_t buckets = batch / shape->small_bucket_items + defers;
    if (!has_segments) buckets = sw_min(buckets, shape->distinct_keys);
    int64_t tiles = sw_max(args->first_tiles, count / tile + buckets);
    int64_t unfused_buckets = sw_min(buckets, batch / (SW_FUSED_TILES * tile) + defers);
    int64_t unfused_tiles = sw_max(args->first_tiles, count / tile + unfused_buckets);
    for (int level = 0; level < 2; level++) {
        args->buckets[level] = scratch_for(plan, buckets, sizeof(sw_bucket));
        args->chunks[level] = scratch_for(plan, tiles, sizeof(sw_chunk));
    }
    args->scatters = scratch_for(plan, unfused_tiles, sizeof(uint32_t));
    int64_t rows = sw_min(tiles, unfused_tiles + SW_FUSED_TILES * partition_blocks(plan, args));
    args->block_rows = rows < tiles ? unfused_tiles : 0;
    args->counts =
        scratch_for(plan, sw_max(rows * row_bytes(plan), has_segments * windows * WINDOW_BYTES), 1);
    /* The most small buckets. Two neighbours exceed `join_items` together, unless a bucket begins
     * or ends between them. The sub-buckets of the sampled pass add one each, and so may each digit
     * of the passes over a bucket that ends past the batch. */
    int64_t small_buckets =
        2 * (batch / args->join_items) + digits_of(plan) + 1 +
        args->key_words * shape->fragments * (buckets + defers * digits_of(plan));
    args->small_buckets = scratch_for(plan, small_buckets, sizeof(sw_small_bucket));
    args->state = scratch_for(plan, args->batches, sizeof(sw_sort_state));
    args->deferred = scratch_for(plan, defers * windows, sizeof(sw_deferred));
}

/* The lists may take a tenth of the items' bytes. But one bucket may have all the items, so batches
 * do not shrink the rows of counts. Where those alone are nearly a tenth, the lists may take them
 * and a hundredth. */
static int64_t allowed_list_bytes(const sw_plan *plan) {
    int64_t hundredth = plan->count / 100 * sw_item_bytes(job_of(plan));
    int64_t counts = plan->count / shape_of(plan)->tile * row_bytes(plan);
    return sw_max(10 * hundredth, counts + hundredth) + FREE_LIST_BYTES;
}

/* Picks the fewest batches whose lists are within the allowance; or with small tiles, a few in any
 * case. Several batches take the whole allowance, so that scratch for one input also suffices for
 * any shorter one. */
static void plan_batches(sw_plan *plan, sw_radix_args *args) {
    int64_t most = shape_of(plan)->most_batches, unused = 0;
    for (args->batches = plan->small_tiles ? most : 1; args->batches < most; args->batches++) {
        sw_plan trial = *plan;
        plan_lists(&trial, args);
        unused = allowed_list_bytes(plan) - (int64_t)(trial.scratch_bytes - plan->scratch_bytes);
        if (unused >= 0) break;
    }
    plan_lists(plan, args);
    if (args->batches > 1 && unused > 0) sw_plan_scratch(plan, unused);
}

static void launch_block_sort(sw_plan *plan, int64_t most_buckets) {
    const sw_radix_constants *shape = shape_of(plan);
    sw_plan_launch_as(plan, BLOCK_SORT, sw_min(shape->block_sort_grid, most_buckets),
                      (int)shape->block_sort_threads, (int)shape->block_sort_bytes,
                      &(sw_step){.count = plan->count, .groups = most_buckets});
}

/* Launches begin_sort without segments: a warp for every two samples, and one more block. The
 * sample is smaller where more skew can be borne. */
static void begin_whole(sw_plan *plan, sw_radix_args *args) {
    args->max_skew =
        tolerable_skew(plan->count, shape_of(plan)->small_bucket_items, digits_of(plan));
    int64_t most_samples = digits_of(plan) * SW_SAMPLES_A_DIGIT;
    args->sample_count = most_samples / (args->max_skew > 6 ? 4 : 1);
    args->sample = scratch_for(plan, most_samples, sizeof(uint64_t));
    launch_begin(plan, sw_ceil_div(args->sample_count * SW_WARP / 2, plan->recipe->threads) + 1,
                 windows_in(plan, plan->count));
}

/* Launches begin_sort for segments, and block-sorts the short ones before any scatter pass. So
 * their head flags can lie in the alternate buffer, and their lists where the counts will. Rows
 * that come here are all too long for the block sort. */
static void begin_segments(sw_plan *plan, sw_radix_args *args) {
    int64_t windows = windows_in(plan, plan->count);
    int64_t blocks = sw_ceil_div(windows * SW_WARP, plan->recipe->threads);
    sw_small_bucket *later_list = args->small_buckets;
    args->first_heads = args->counts;
    if (!plan->is_sizing) args->small_buckets = (sw_small_bucket *)(args->first_heads + windows);
    launch_begin(plan, blocks, windows);
    args->is_second_launch = true;
    launch_begin(plan, blocks, windows);
    if (sw_alternate_holds_heads(job_of(plan))) launch_block_sort(plan, 2 * windows);
    args->small_buckets = later_list;
}

static void sort_batches(sw_plan *plan, sw_radix_args *args) {
    for (int64_t batch = args->batch_end;;) {
        sw_plan_launch_as(plan, PARTITION, partition_blocks(plan, args), plan->recipe->threads,
                          (int)shape_of(plan)->scatter_bytes, &(sw_step){.groups = 1});
        launch_block_sort(plan, 2 * plan->count / args->join_items);
        int64_t next = sw_min(batch, plan->count - args->batch_end);
        if (next == 0) return;
        int64_t windows = windows_in(plan, next);
        args->batch_start = args->batch_end;
        args->batch_end += next;
        if (!plan->is_sizing) args->state++;
        launch_begin(plan, sw_ceil_div(windows, plan->recipe->threads), windows);
    }
}

/* The fewest ways with which so many passes merge `runs` into one. */
static int64_t ways_for(int64_t runs, int passes) {
    for (int64_t ways = 1;; ways++) {
        int64_t merged = 1;
        for (int pass = 0; pass < passes; pass++) merged *= ways;
        if (merged >= runs) return ways;
    }
}

/* The passes that merge so many runs of each line, or 0 if scatter passes are quicker. Small
 * tiles never merge, so that tests reach the scatter passes with few items. */
static int merge_passes(const sw_plan *plan, int64_t runs) {
    int passes = 0;
    for (int64_t left = runs; left > 1; left = sw_ceil_div(left, SW_MERGE_WAYS)) passes++;
    if (plan->count > MOST_MERGE_SEARCHES || plan->small_tiles) return 0;
    /* More runs never count as fewer searches, so that scratch never shrinks as an input grows. */
    int64_t searches =
        sw_max(passes * (ways_for(runs, passes) - 1), (passes - 1L) * (SW_MERGE_WAYS - 1));
    return plan->count * searches <= MOST_MERGE_SEARCHES ? passes : 0;
}

/* Block-sorts each line as runs, and merges those. The last pass reads the alternate buffer, since
 * the other may be the output. */
static void sort_by_merging(sw_plan *plan, sw_radix_args *args, int64_t line_items, int64_t runs,
                            int passes) {
    sw_plan_buffers(plan, job_of(plan), &args->buffers, true, passes > 1);
    int64_t length = sw_ceil_div(line_items, runs);
    runs = sw_ceil_div(line_items, length);
    args->runs = (sw_run_args){(uint32_t)length, (uint32_t)line_items, (uint32_t)runs,
                               .location = passes % 2 ? SW_ALTERNATE_BUFFER : SW_OUTPUT_BUFFER};
    launch_block_sort(plan, plan->count / line_items * runs);
    int64_t blocks = sw_ceil_div(plan->count, SW_MERGE_THREADS);
    for (; passes > 0; passes--) {
        args->runs.ways = (uint32_t)ways_for(runs, passes);
        args->runs.location = passes % 2 ? SW_ALTERNATE_BUFFER : SW_OUTPUT_BUFFER;
        args->runs.is_last_pass = passes == 1;
        sw_plan_launch_as(plan, MERGE, blocks, SW_MERGE_THREADS, 0,
                          &(sw_step){.count = plan->count, .groups = blocks});
        args->runs.length *= args->runs.ways;
        runs = sw_ceil_div(runs, args->runs.ways);
    }
}

/* An input that is one small bucket needs only the block sort, and so do rows that each fit in
 * one. */
static void plan_blocks(sw_plan *plan) {
    const sw_bound_job *job = job_of(plan);
    sw_radix_args *args = plan->args;
    int64_t small_items = shape_of(plan)->small_bucket_items;
    int64_t longest = job->heads.heads == SW_HEADS_OF_ROWS ? args->heads.row_length : plan->count;
    int64_t runs = sw_ceil_div(longest, small_items);
    int passes = runs > 1 && !sw_alternate_holds_heads(job) ? merge_passes(plan, runs) : 0;
    if (passes) {
        sort_by_merging(plan, args, longest, runs, passes);
    } else if (runs > 1) {
        sw_plan_buffers(plan, job, &args->buffers, true, true);
        plan_tiles(plan, args);
        plan_batches(plan, args);
        (job->heads.heads ? begin_segments : begin_whole)(plan, args);
        sort_batches(plan, args);
    } else if (longest) {
        args->row_items = small_items / longest * longest;
        launch_block_sort(plan, sw_ceil_div(plan->count, args->row_items));
    }
}

const sw_kernels sw_radix_blocks = {
    "families/radix_sort/gpu.cuh",
    {"begin_sort", "partition_buckets", "sort_small_buckets", "merge_runs"},
    plan_blocks};
