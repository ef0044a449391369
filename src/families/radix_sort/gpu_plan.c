/* The radix sort on a GPU: its planner, which sizes the lists in scratch and launches the
 * kernels. */
#include "base/numbers.h"
#include "families/radix_sort/host.h"

enum { BEGIN, PARTITION, BLOCK_SORT };
enum {
    MOST_CHUNK_TILES = 8,
    LEAST_TILE_BYTES = 16 << 10, /* So that its row of counts is a sixteenth of it. */
    FREE_LIST_BYTES = 768 << 10, /* Lists this small are not worth a batch's launches. */
    /* A window has its first head, its small bucket, and another for its last segment. */
    WINDOW_BYTES = sizeof(int64_t) + 2 * sizeof(sw_small_bucket),
};

static const sw_sort_job *job_of(const sw_plan *plan) {
    return ((const sw_sort_call *)plan->call)->job;
}

static void launch(sw_plan *plan, int kernel, int64_t blocks, int64_t turn, int64_t groups) {
    sw_plan_launch(plan, kernel, blocks,
                   &(sw_step){.first = turn, .count = plan->count, .groups = groups});
}

static int64_t scratch_for(sw_plan *plan, int64_t count, size_t size) {
    return (intptr_t)sw_plan_scratch(plan, count * (int64_t)size);
}

/* How many times the mean a digit of the first pass may get, before that costs a further level. */
static int64_t tolerable_skew(int64_t count, int64_t small_items, int64_t digits) {
    while (count > small_items * digits) count = sw_ceil_div(count, digits);
    return sw_max(3, sw_min(small_items * digits / count, digits / 8));
}

static int64_t partition_blocks(const sw_plan *plan, const sw_radix_plan *radix) {
    const sw_radix_shape *shape = &plan->recipe->radix;
    return sw_min(shape->scatter_blocks,
                  sw_max(radix->first_tiles, plan->count / shape->small_items));
}

static int64_t row_bytes(const sw_recipe *recipe) {
    return recipe->fan_in * recipe->accumulator_bytes;
}

static int64_t windows_in(const sw_plan *plan, int64_t count) {
    return sw_ceil_div(count, plan->recipe->radix.window);
}

/* Chooses the lengths of the first bucket's tiles, of chunks and of joined small buckets, so that a
 * short input still gives every block some work. */
static void plan_tiles(const sw_plan *plan, sw_radix_plan *radix) {
    const sw_radix_shape *shape = &plan->recipe->radix;
    int64_t count = plan->count, small_items = shape->small_items, tile = shape->tile;
    /* All blocks get equally many tiles of the first bucket, unless those would be tiny. */
    int64_t least_tile = sw_min(tile, LEAST_TILE_BYTES / sw_item_bytes(job_of(plan)));
    radix->first_tiles = sw_min(sw_round_up(sw_ceil_div(count, tile), shape->scatter_blocks),
                                sw_ceil_div(count, least_tile));
    radix->chunk_size =
        sw_min(sw_ceil_div(radix->first_tiles, shape->scatter_blocks), MOST_CHUNK_TILES);
    /* A chunk's counters have 32 bits. */
    radix->most_chunks = sw_max(shape->scatter_blocks, count / (INT32_MAX / 2) + 1);
    radix->join_items =
        sw_min(small_items, sw_max(small_items / 4, count / shape->block_sort_blocks));
}

/* Takes scratch for the lists, large enough for the worst keys, given the number of batches. The
 * buckets that start in a batch all end within it, but for the last. */
static void plan_lists(sw_plan *plan, sw_radix_plan *radix) {
    const sw_recipe *recipe = plan->recipe;
    const sw_radix_shape *shape = &recipe->radix;
    bool has_segments = job_of(plan)->heads.kind, defers = radix->batches > 1;
    int64_t count = plan->count, tile = shape->tile, windows = windows_in(plan, count);
    int64_t batch = defers ? sw_ceil_div(windows, radix->batches) * shape->window : count;
    radix->batch_start = 0, radix->batch_end = sw_min(batch, count);
    /* The most buckets of one level. Each is longer than a small bucket, and equal keys stay
     * together. */
    int64_t buckets = batch / shape->small_items + defers;
    if (!has_segments) buckets = sw_min(buckets, shape->distinct_keys);
    int64_t tiles = sw_max(radix->first_tiles, count / tile + buckets);
    int64_t unfused_buckets = sw_min(buckets, batch / (SW_RADIX_FUSED_TILES * tile) + defers);
    int64_t unfused_tiles = sw_max(radix->first_tiles, count / tile + unfused_buckets);
    for (int level = 0; level < 2; level++) {
        radix->buckets[level] = scratch_for(plan, buckets, sizeof(sw_bucket));
        radix->chunks[level] = scratch_for(plan, tiles, sizeof(sw_chunk));
    }
    radix->scatters = scratch_for(plan, unfused_tiles, sizeof(uint32_t));
    int64_t rows =
        sw_min(tiles, unfused_tiles + SW_RADIX_FUSED_TILES * partition_blocks(plan, radix));
    radix->block_rows = rows < tiles ? unfused_tiles : 0;
    radix->counts = scratch_for(
        plan, sw_max(rows * row_bytes(recipe), has_segments * windows * WINDOW_BYTES), 1);
    /* The most small buckets. Two neighbours exceed `join_items` together, unless a bucket begins
     * or ends between them. The sub-buckets of the sampled pass add one each, and so may each digit
     * of the passes over a bucket that ends past the batch. */
    int64_t small_buckets =
        2 * (batch / radix->join_items) + recipe->fan_in + 1 +
        radix->key_words * shape->fragments * (buckets + defers * recipe->fan_in);
    radix->small_buckets = scratch_for(plan, small_buckets, sizeof(sw_small_bucket));
    radix->state = scratch_for(plan, radix->batches, sizeof(sw_sort_state));
    radix->deferred = scratch_for(plan, defers * windows, sizeof(sw_deferred));
}

/* The lists may take a tenth of the items' bytes. But one bucket may have all the items, so batches
 * do not shrink the rows of counts. Where those alone are nearly a tenth, the lists may take them
 * and a hundredth. */
static int64_t allowed_list_bytes(const sw_plan *plan) {
    int64_t hundredth = plan->count / 100 * sw_item_bytes(job_of(plan));
    int64_t counts = plan->count / plan->recipe->radix.tile * row_bytes(plan->recipe);
    return sw_max(10 * hundredth, counts + hundredth) + FREE_LIST_BYTES;
}

/* Picks the fewest batches whose lists are within the allowance; or with small tiles, a few in any
 * case. Several batches take the whole allowance, so that scratch for one input also suffices for
 * any shorter one. */
static void plan_batches(sw_plan *plan, sw_radix_plan *radix) {
    int64_t most = plan->recipe->radix.most_batches, unused = 0;
    for (radix->batches = plan->small_tiles ? most : 1; radix->batches < most; radix->batches++) {
        sw_plan trial = *plan;
        plan_lists(&trial, radix);
        unused = allowed_list_bytes(plan) - (int64_t)(trial.scratch_bytes - plan->scratch_bytes);
        if (unused >= 0) break;
    }
    plan_lists(plan, radix);
    if (radix->batches > 1 && unused > 0) sw_plan_scratch(plan, unused);
}

static void launch_block_sort(sw_plan *plan, int64_t most_buckets) {
    const sw_radix_shape *shape = &plan->recipe->radix;
    sw_plan_launch_as(plan, BLOCK_SORT, sw_min(shape->block_sort_blocks, most_buckets),
                      shape->block_sort_threads, shape->block_sort_bytes,
                      &(sw_step){.count = plan->count, .groups = most_buckets});
}

/* Launches begin_sort without segments: a warp for every two samples, and one more block. The
 * sample is smaller where more skew can be borne. */
static void begin_whole(sw_plan *plan, sw_radix_plan *radix) {
    const sw_recipe *recipe = plan->recipe;
    radix->max_skew = tolerable_skew(plan->count, recipe->radix.small_items, recipe->fan_in);
    int64_t most_samples = recipe->fan_in * SW_RADIX_SAMPLES_A_DIGIT;
    radix->sample_count = most_samples / (radix->max_skew > 6 ? 4 : 1);
    radix->sample = scratch_for(plan, most_samples, sizeof(uint64_t));
    launch(plan, BEGIN, sw_ceil_div(radix->sample_count * SW_WARP / 2, recipe->threads) + 1, 0,
           windows_in(plan, plan->count));
}

/* Launches begin_sort for segments, and block-sorts the short ones before any scatter pass. So
 * their head flags can lie in the alternate buffer, and their lists where the counts will. Rows
 * that come here are all too long for the block sort. */
static void begin_segments(sw_plan *plan, sw_radix_plan *radix) {
    int64_t windows = windows_in(plan, plan->count), later_list = radix->small_buckets;
    radix->first_heads = radix->counts;
    radix->small_buckets = radix->counts + windows * (int64_t)sizeof(int64_t);
    for (int turn = 0; turn < 2; turn++)
        launch(plan, BEGIN, sw_ceil_div(windows * SW_WARP, plan->recipe->threads), turn, windows);
    if (sw_alternate_holds_heads(job_of(plan))) launch_block_sort(plan, 2 * windows);
    radix->small_buckets = later_list;
}

static void sort_batches(sw_plan *plan, sw_radix_plan *radix) {
    for (int64_t batch = radix->batch_end;;) {
        sw_plan_launch_as(plan, PARTITION, partition_blocks(plan, radix), plan->recipe->threads,
                          plan->recipe->radix.scatter_bytes, &(sw_step){.groups = 1});
        launch_block_sort(plan, 2 * plan->count / radix->join_items);
        int64_t next = sw_min(batch, plan->count - radix->batch_end);
        if (next == 0) return;
        int64_t windows = windows_in(plan, next);
        radix->batch_start = radix->batch_end;
        radix->batch_end += next;
        radix->state += sizeof(sw_sort_state);
        launch(plan, BEGIN, sw_ceil_div(windows, plan->recipe->threads), 0, windows);
    }
}

/* An input that is one small bucket needs only the block sort, and so do rows that each fit in
 * one. */
static void plan_blocks(sw_plan *plan) {
    const sw_head_flags *heads = &job_of(plan)->heads;
    int64_t small_items = plan->recipe->radix.small_items;
    int64_t longest = heads->kind == SW_HEADS_OF_ROWS ? heads->args.row_length : plan->count;
    sw_radix_plan *radix = sw_plan_radix(plan, longest > small_items);
    if (longest > small_items) {
        plan_tiles(plan, radix);
        plan_batches(plan, radix);
        (heads->kind ? begin_segments : begin_whole)(plan, radix);
        sort_batches(plan, radix);
    } else if (longest) {
        radix->row_items = small_items / longest * longest;
        launch_block_sort(plan, sw_ceil_div(plan->count, radix->row_items));
    }
}

const sw_kernels sw_radix_blocks = {"families/radix_sort/gpu.cuh",
                                    {"begin_sort", "partition_buckets", "sort_small_buckets"},
                                    plan_blocks};
