/* The radix sort on a GPU: the shapes of its blocks, and its launches. */
#include "base/numbers.h"
#include "model/words.h"
#include "sort/radix.h"

enum { BEGIN, PARTITION, FINISH };
enum {
    WARP = 32,
    MOST_SPLIT_ITEMS = 24, /* A thread's, each of which takes a register while it is ranked. */
    SAMPLES_A_DIGIT = 16,
    MOST_CHUNK_TILES = 8,
    SHORT_TILES = 2,             /* The most in a range that one block both counts and splits. */
    LEAST_TILE_BYTES = 16 << 10, /* Its counts take a sixteenth of that. */
    WIDE_ITEM_BYTES = 4,         /* Beside these, all lists together are small. */
    MOST_BATCHES = 64,
    /* A window has its first head, a piece, and one for its last segment. */
    WINDOW_BYTES = sizeof(int64_t) + 2 * sizeof(sw_piece),
    FREE_LIST_BYTES = 768 << 10, /* Too few to be worth a batch's launches. */
    SMALL_PARTS_BYTES = 1664,    /* Of a block's shared memory, beside its arrays. */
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

static bool may_defer(const sw_sort_job *job) { return sw_item_bytes(job) < WIDE_ITEM_BYTES; }

static int64_t windows_in(const sw_radix_plan *radix, int64_t count) {
    return sw_ceil_div(count, radix->window);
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
    /* A window leaves room in its piece for the end of its last segment. */
    radix->window = piece / 16 * 15;
}

/* For the plan's number of batches. The ranges of one all end within it, but for the last. */
static void plan_lists(sw_plan *plan, sw_radix_plan *radix) {
    const sw_recipe *recipe = plan->recipe;
    const sw_radix_shape *shape = &recipe->radix;
    bool has_segments = job_of(plan)->marks.kind, defers = radix->batches > 1;
    int64_t count = plan->count, tile = shape->tile, windows = windows_in(radix, count);
    int64_t batch = defers ? sw_ceil_div(windows, radix->batches) * radix->window : count;
    radix->batch_start = 0, radix->batch_end = sw_min(batch, count);
    /* Of one level. A range has more items than a piece, and equal keys stay together. */
    int64_t ranges = batch / shape->piece + defers;
    if (!has_segments) ranges = sw_min(ranges, shape->distinct_keys);
    int64_t tiles = sw_max(radix->first_tiles, count / tile + ranges);
    int64_t long_ranges = sw_min(ranges, batch / (SHORT_TILES * tile) + defers);
    int64_t long_tiles = sw_max(radix->first_tiles, count / tile + long_ranges);
    for (int level = 0; level < 2; level++) {
        radix->ranges[level] = scratch_for(plan, ranges, sizeof(sw_range));
        radix->chunks[level] = scratch_for(plan, tiles, sizeof(sw_chunk));
    }
    radix->splits = scratch_for(plan, long_tiles, sizeof(uint32_t));
    int64_t rows = sw_min(tiles, long_tiles + SHORT_TILES * partition_blocks(plan, radix));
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

/* A tenth of the items' bytes. One range may have all the
 * items, so no batch saves its counts, and where those are that large a hundredth more must do. */
static int64_t allowed_list_bytes(const sw_plan *plan) {
    int64_t hundredth = plan->count / 100 * sw_item_bytes(job_of(plan));
    int64_t counts = plan->count / plan->recipe->radix.tile * row_bytes(plan->recipe);
    return sw_max(10 * hundredth, counts + hundredth) + FREE_LIST_BYTES;
}

/* The fewest batches whose lists are allowed; or with small tiles, a few in any case. */
static void plan_batches(sw_plan *plan, sw_radix_plan *radix) {
    bool is_small = plan->call->small_tiles;
    int64_t most = !may_defer(job_of(plan)) ? 1 : is_small ? 3 : MOST_BATCHES;
    for (radix->batches = is_small ? most : 1; radix->batches < most; radix->batches++) {
        sw_plan trial = *plan;
        plan_lists(&trial, radix);
        if ((int64_t)(trial.scratch_bytes - plan->scratch_bytes) <= allowed_list_bytes(plan)) break;
    }
    plan_lists(plan, radix);
}

static void finish(sw_plan *plan, int64_t most_pieces, int64_t windows) {
    const sw_radix_shape *shape = &plan->recipe->radix;
    sw_plan_launch_as(plan, FINISH, sw_min(shape->finish_blocks, most_pieces),
                      shape->finish_threads, shape->finish_bytes,
                      &(sw_step){.count = plan->count, .groups = windows});
}

static void begin_whole(sw_plan *plan, sw_radix_plan *radix) {
    const sw_recipe *recipe = plan->recipe;
    radix->crowd = tolerable_crowd(plan->count, recipe->radix.piece, recipe->fan_in);
    radix->sample_count = recipe->fan_in * SAMPLES_A_DIGIT / (radix->crowd > 6 ? 4 : 1);
    radix->sample = scratch_for(plan, radix->sample_count, sizeof(uint64_t));
    launch(plan, BEGIN, sw_ceil_div(radix->sample_count * WARP / 2, recipe->threads) + 1, 0,
           windows_in(radix, plan->count));
}

/* The short segments are finished before any range is split. So their lists can lie where the
 * counts will, as their marks lie in the spare buffer. Long rows leave no short segment. */
static void begin_segments(sw_plan *plan, sw_radix_plan *radix) {
    int64_t windows = windows_in(radix, plan->count), later_pieces = radix->pieces;
    radix->first_heads = radix->counts;
    radix->pieces = radix->counts + windows * (int64_t)sizeof(int64_t);
    for (int turn = 0; turn < 2; turn++)
        launch(plan, BEGIN, sw_ceil_div(windows * WARP, plan->recipe->threads), turn, windows);
    if (sw_spare_holds_marks(job_of(plan))) finish(plan, 2 * windows, 1);
    radix->pieces = later_pieces;
}

static void sort_batches(sw_plan *plan, sw_radix_plan *radix) {
    for (int64_t batch = radix->batch_end;;) {
        sw_plan_launch_as(plan, PARTITION, partition_blocks(plan, radix), plan->recipe->threads,
                          plan->recipe->radix.split_bytes, &(sw_step){.groups = 1});
        finish(plan, 2 * plan->count / radix->piece_items, 1);
        int64_t next = sw_min(batch, plan->count - radix->batch_end),
                windows = windows_in(radix, next);
        if (next == 0) return;
        radix->batch_start = radix->batch_end;
        radix->batch_end += next;
        radix->state += sizeof(sw_sort_state);
        launch(plan, BEGIN, sw_ceil_div(windows, plan->recipe->threads), 0, windows);
    }
}

/* Items that fit one piece, and rows that do, need no lists. */
static void plan_blocks(sw_plan *plan) {
    const sw_marks *marks = &job_of(plan)->marks;
    int64_t piece = plan->recipe->radix.piece;
    int64_t longest = marks->kind == SW_MARKS_ROWS ? marks->words[0] : plan->count;
    sw_radix_plan *radix = sw_plan_radix(plan, longest > piece);
    if (longest > piece) {
        plan_tiles(plan, radix);
        plan_batches(plan, radix);
        (marks->kind ? begin_segments : begin_whole)(plan, radix);
        sort_batches(plan, radix);
    } else if (longest) {
        radix->window = piece / longest * longest;
        int64_t windows = sw_ceil_div(plan->count, radix->window);
        finish(plan, windows, windows);
    }
}

static const sw_family family = {
    "sort/radix_blocks.cuh", {"begin_sort", "partition_ranges", "finish_pieces"}, plan_blocks};

typedef struct {
    const sw_sort_call *call;
    int64_t item_bytes, word_bytes, digits;
    bool is_bare, is_small;
} sizes;

/* Defines SW_<stem>_THREADS, _BYTES and _BLOCKS, and returns how many blocks the GPU holds. */
static int64_t define_block(const sizes *of, sw_emitter *e, const char *stem, int64_t threads,
                            int64_t bytes) {
    const sw_limits *limits = of->call->call.limits;
    int64_t blocks = sw_blocks_that_fit(limits, threads, bytes);
    sw_emit_define(e, SW_TEXT(e, "SW_%s_THREADS", stem), threads);
    sw_emit_define(e, SW_TEXT(e, "SW_%s_BYTES", stem), bytes);
    sw_emit_define(e, SW_TEXT(e, "SW_%s_BLOCKS", stem), blocks);
    return of->is_small ? 5 : blocks * limits->multiprocessors;
}

/* Memory takes a split's writes the faster, the longer the runs of each digit. So one tile fills a
 * multiprocessor's shared memory, with a word beside each item. */
static void shape_split(const sizes *of, sw_emitter *e, sw_recipe *recipe) {
    const sw_limits *limits = of->call->call.limits;
    int64_t threads = of->is_small ? 2 * WARP : sw_has_much_shared_memory(limits) ? 1024 : 512;
    /* A counter, a splitter, a shift and each warp's count. */
    int64_t digit_bytes = 5 + of->word_bytes + recipe->accumulator_bytes + 2 * threads / WARP;
    int64_t fixed = SMALL_PARTS_BYTES + of->digits * digit_bytes;
    int64_t items = (limits->shared_per_block - fixed) / (of->item_bytes + 4) / threads;
    int64_t tile = threads * sw_min(items, of->is_small ? 3 : MOST_SPLIT_ITEMS);
    int64_t planning = 4 * recipe->accumulator_bytes * (threads + of->digits);
    int64_t bytes = fixed + of->item_bytes * tile + sw_max(4 * tile, planning);
    recipe->threads = (int)threads;
    recipe->radix.tile = tile;
    recipe->radix.split_bytes = (int)sw_max(bytes, of->word_bytes * SAMPLES_A_DIGIT * of->digits);
    recipe->radix.split_blocks = define_block(of, e, "SPLIT", threads, recipe->radix.split_bytes);
    sw_emit_define(e, "SW_TILE", tile);
}

/* Small blocks overlap best. But floats seldom spread evenly over their words, so a split leaves
 * them in uneven parts, and larger pieces save those a further level. */
static void shape_finish(const sizes *of, sw_emitter *e, sw_recipe *recipe) {
    bool is_uneven = of->is_bare && of->call->order.key_type->has_floats &&
                     sw_has_much_shared_memory(of->call->call.limits);
    int64_t threads = of->is_small ? 2 * WARP : is_uneven ? 512 : 256;
    int64_t run = of->is_small ? 6 : of->is_bare && of->word_bytes == 4 ? 18 : 10;
    int64_t piece = threads / WARP * (WARP - 2) * run, places = sw_round_up(piece, threads);
    int64_t entry_bytes = of->is_bare ? of->word_bytes : 4;
    int64_t heads = of->call->job->marks.kind ? places / 4 : 0;
    int64_t bins = 4 * places, last_resort = 2 * places + 512 * threads / WARP;
    int64_t bytes = SMALL_PARTS_BYTES + (of->item_bytes + entry_bytes) * places + heads +
                    sw_max(bins, last_resort);
    recipe->radix.piece = piece;
    recipe->radix.finish_threads = (int)threads;
    recipe->radix.finish_bytes = (int)bytes;
    recipe->radix.finish_blocks = define_block(of, e, "FINISH", threads, bytes);
    sw_emit_define(e, "SW_RUN", run);
    sw_emit_define(e, "SW_PIECE_ITEMS", piece);
}

void sw_shape_radix_blocks(const sw_sort_call *call, sw_emitter *e, bool is_bare,
                           sw_recipe *recipe) {
    int64_t key_bytes = sw_key_bytes(call->order.key_type);
    int digit_bits = call->call.small_tiles ? 5 : 8, fewest_bits = call->call.small_tiles ? 3 : 5;
    const sizes of = {.call = call,
                      .item_bytes = sw_item_bytes(call->job),
                      .word_bytes = sw_words_type(call->order.key_type)->size,
                      .digits = 1 << digit_bits,
                      .is_bare = is_bare,
                      .is_small = call->call.small_tiles};
    recipe->family = &family;
    recipe->fan_in = of.digits;
    recipe->accumulator_bytes = sw_is_long_sort(&call->call) ? 8 : 4;
    /* After the sampled one, a split takes all but one of a digit's bits off a word, and may leave
     * a small piece on both sides of each range. One by fewer digits leaves fewer for each bit that
     * it takes, since its digits are far fewer than its pieces; one more covers their rounding. */
    recipe->radix.strays = 2 * sw_ceil_div(8 * key_bytes, digit_bits - 1) + 1;
    int64_t telling_bytes = sw_min(key_bytes, call->job->columns[SW_KEY_COLUMN].type->size);
    recipe->radix.distinct_keys = 1LL << 8 * sw_min(telling_bytes, 7);
    shape_split(&of, e, recipe);
    shape_finish(&of, e, recipe);
    recipe->shared_bytes = (int)sw_max(recipe->radix.split_bytes, recipe->radix.finish_bytes);
    SW_EMIT(e, "typedef uint%d_t position_t;\n", 8 * (int)recipe->accumulator_bytes);
    sw_emit_define(e, "SW_DIGIT_BITS", digit_bits);
    sw_emit_define(e, "SW_FEWEST_DIGITS", 1 << fewest_bits);
    sw_emit_define(e, "SW_SHORT_TILES", SHORT_TILES);
    sw_emit_define(e, "SW_DEFERS", may_defer(call->job));
    sw_emit_define(e, "SW_MOST_SAMPLES", SAMPLES_A_DIGIT * of.digits);
    sw_emit_define(e, "SW_BATCH", of.is_small ? 2 : 4);
}
