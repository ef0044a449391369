/* The radix sort on a GPU: its lists in scratch, and its launches. */
#include "base/numbers.h"
#include "families/radix_sort/host.h"

enum { BEGIN, PARTITION, FINISH };
enum {
    MOST_CHUNK_TILES = 8,
    LEAST_TILE_BYTES = 16 << 10, /* Its counts take a sixteenth of that. */
    FREE_LIST_BYTES = 768 << 10, /* Too few to be worth a batch's launches. */
    /* A window has its first head, a piece, and one for its last segment. */
    WINDOW_BYTES = sizeof(int64_t) + 2 * sizeof(sw_piece),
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

/* How many times its share a digit of the first split may get before that costs a further level. */
static int64_t tolerable_crowd(int64_t count, int64_t piece, int64_t digits) {
    while (count > piece * digits) count = sw_ceil_div(count, digits);
    return sw_max(3, sw_min(piece * digits / count, digits / 8));
}

static int64_t partition_blocks(const sw_plan *plan, const sw_radix_plan *radix) {
    const sw_radix_shape *shape = &plan->recipe->radix;
    return sw_min(shape->split_blocks, sw_max(radix->first_tiles, plan->count / shape->piece));
}

static int64_t row_bytes(const sw_recipe *recipe) {
    return recipe->fan_in * recipe->accumulator_bytes;
}

static int64_t windows_in(const sw_plan *plan, int64_t count) {
    return sw_ceil_div(count, plan->recipe->radix.window);
}

static void plan_tiles(const sw_plan *plan, sw_radix_plan *radix) {
    const sw_radix_shape *shape = &plan->recipe->radix;
    int64_t count = plan->count, piece = shape->piece, tile = shape->tile;
    /* All blocks get as many tiles of the first range, unless those would be tiny. */
    int64_t least_tile = sw_min(tile, LEAST_TILE_BYTES / sw_item_bytes(job_of(plan)));
    radix->first_tiles = sw_min(sw_round_up(sw_ceil_div(count, tile), shape->split_blocks),
                                sw_ceil_div(count, least_tile));
    radix->chunk_size =
        sw_min(sw_ceil_div(radix->first_tiles, shape->split_blocks), MOST_CHUNK_TILES);
    radix->most_chunks = sw_max(shape->split_blocks, count / (INT32_MAX / 2) + 1);
    radix->piece_items = sw_min(piece, sw_max(piece / 4, count / shape->finish_blocks));
}

/* For the plan's number of batches. The ranges of one all end within it, but for the last. */
static void plan_lists(sw_plan *plan, sw_radix_plan *radix) {
    const sw_recipe *recipe = plan->recipe;
    const sw_radix_shape *shape = &recipe->radix;
    bool has_segments = job_of(plan)->heads.kind, defers = radix->batches > 1;
    int64_t count = plan->count, tile = shape->tile, windows = windows_in(plan, count);
    int64_t batch = defers ? sw_ceil_div(windows, radix->batches) * shape->window : count;
    radix->batch_start = 0, radix->batch_end = sw_min(batch, count);
    /* Of one level. A range has more items than a piece, and equal keys stay together. */
    int64_t ranges = batch / shape->piece + defers;
    if (!has_segments) ranges = sw_min(ranges, shape->distinct_keys);
    int64_t tiles = sw_max(radix->first_tiles, count / tile + ranges);
    int64_t long_ranges = sw_min(ranges, batch / (SW_RADIX_SHORT_TILES * tile) + defers);
    int64_t long_tiles = sw_max(radix->first_tiles, count / tile + long_ranges);
    for (int level = 0; level < 2; level++) {
        radix->ranges[level] = scratch_for(plan, ranges, sizeof(sw_range));
        radix->chunks[level] = scratch_for(plan, tiles, sizeof(sw_chunk));
    }
    radix->splits = scratch_for(plan, long_tiles, sizeof(uint32_t));
    int64_t rows = sw_min(tiles, long_tiles + SW_RADIX_SHORT_TILES * partition_blocks(plan, radix));
    radix->own_rows = rows < tiles ? long_tiles : 0;
    radix->counts = scratch_for(
        plan, sw_max(rows * row_bytes(recipe), has_segments * windows * WINDOW_BYTES), 1);
    /* Two neighbouring pieces exceed `piece_items` together, or a range begins or ends between. The
     * sampled split's ranges add one each, and so may each digit of the splits that end past the
     * batch. */
    int64_t pieces = 2 * (batch / radix->piece_items) + recipe->fan_in + 1 +
                     radix->key_words * shape->strays * (ranges + defers * recipe->fan_in);
    radix->pieces = scratch_for(plan, pieces, sizeof(sw_piece));
    radix->state = scratch_for(plan, radix->batches, sizeof(sw_sort_state));
    radix->deferred = scratch_for(plan, defers * windows, sizeof(sw_deferred));
}

/* A tenth of the items' bytes. But one range may have all the items, so no batch saves its counts,
 * and where those are nearly as large, they and a hundredth. */
static int64_t allowed_list_bytes(const sw_plan *plan) {
    int64_t hundredth = plan->count / 100 * sw_item_bytes(job_of(plan));
    int64_t counts = plan->count / plan->recipe->radix.tile * row_bytes(plan->recipe);
    return sw_max(10 * hundredth, counts + hundredth) + FREE_LIST_BYTES;
}

/* The fewest batches whose lists are allowed; or with small tiles, a few in any case. Several take
 * all that is allowed, so that scratch for one input also suffices for a shorter. */
static void plan_batches(sw_plan *plan, sw_radix_plan *radix) {
    int64_t most = plan->recipe->radix.most_batches, unused = 0;
    for (radix->batches = plan->call->small_tiles ? most : 1; radix->batches < most;
         radix->batches++) {
        sw_plan trial = *plan;
        plan_lists(&trial, radix);
        unused = allowed_list_bytes(plan) - (int64_t)(trial.scratch_bytes - plan->scratch_bytes);
        if (unused >= 0) break;
    }
    plan_lists(plan, radix);
    if (radix->batches > 1 && unused > 0) sw_plan_scratch(plan, unused);
}

static void finish(sw_plan *plan, int64_t most_pieces) {
    const sw_radix_shape *shape = &plan->recipe->radix;
    sw_plan_launch_as(plan, FINISH, sw_min(shape->finish_blocks, most_pieces),
                      shape->finish_threads, shape->finish_bytes,
                      &(sw_step){.count = plan->count, .groups = most_pieces});
}

static void begin_whole(sw_plan *plan, sw_radix_plan *radix) {
    const sw_recipe *recipe = plan->recipe;
    radix->crowd = tolerable_crowd(plan->count, recipe->radix.piece, recipe->fan_in);
    int64_t most_samples = recipe->fan_in * SW_RADIX_SAMPLES_A_DIGIT;
    radix->sample_count = most_samples / (radix->crowd > 6 ? 4 : 1);
    radix->sample = scratch_for(plan, most_samples, sizeof(uint64_t));
    launch(plan, BEGIN, sw_ceil_div(radix->sample_count * SW_WARP / 2, recipe->threads) + 1, 0,
           windows_in(plan, plan->count));
}

/* The short segments are finished before any range is split. So their lists can lie where the
 * counts will, as their marks lie in the spare buffer. Long rows leave no short segment. */
static void begin_segments(sw_plan *plan, sw_radix_plan *radix) {
    int64_t windows = windows_in(plan, plan->count), later_pieces = radix->pieces;
    radix->first_heads = radix->counts;
    radix->pieces = radix->counts + windows * (int64_t)sizeof(int64_t);
    for (int turn = 0; turn < 2; turn++)
        launch(plan, BEGIN, sw_ceil_div(windows * SW_WARP, plan->recipe->threads), turn, windows);
    if (sw_spare_holds_heads(job_of(plan))) finish(plan, 2 * windows);
    radix->pieces = later_pieces;
}

static void sort_batches(sw_plan *plan, sw_radix_plan *radix) {
    for (int64_t batch = radix->batch_end;;) {
        sw_plan_launch_as(plan, PARTITION, partition_blocks(plan, radix), plan->recipe->threads,
                          plan->recipe->radix.split_bytes, &(sw_step){.groups = 1});
        finish(plan, 2 * plan->count / radix->piece_items);
        int64_t next = sw_min(batch, plan->count - radix->batch_end);
        if (next == 0) return;
        int64_t windows = windows_in(plan, next);
        radix->batch_start = radix->batch_end;
        radix->batch_end += next;
        radix->state += sizeof(sw_sort_state);
        launch(plan, BEGIN, sw_ceil_div(windows, plan->recipe->threads), 0, windows);
    }
}

/* Items that fit one piece, and rows that do, need no lists. */
static void plan_blocks(sw_plan *plan) {
    const sw_head_flags *heads = &job_of(plan)->heads;
    int64_t piece = plan->recipe->radix.piece;
    int64_t longest = heads->kind == SW_HEADS_OF_ROWS ? heads->words[0] : plan->count;
    sw_radix_plan *radix = sw_plan_radix(plan, longest > piece);
    if (longest > piece) {
        plan_tiles(plan, radix);
        plan_batches(plan, radix);
        (heads->kind ? begin_segments : begin_whole)(plan, radix);
        sort_batches(plan, radix);
    } else if (longest) {
        radix->row_items = piece / longest * longest;
        finish(plan, sw_ceil_div(plan->count, radix->row_items));
    }
}

const sw_family sw_radix_blocks = {"families/radix_sort/gpu.cuh",
                                   {"begin_sort", "partition_ranges", "finish_pieces"},
                                   plan_blocks};
