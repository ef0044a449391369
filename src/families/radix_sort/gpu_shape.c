/* The radix sort on a GPU: the shapes of its blocks. */
#include "base/numbers.h"
#include "families/radix_sort/host.h"
#include "model/words.h"

enum {
    MOST_SPLIT_ITEMS = 24, /* A thread's, each of which takes a register while it is ranked. */
    MOST_BATCHES = 64,
    SMALL_PARTS_BYTES = 1664, /* Of a block's shared memory, beside its arrays. */
};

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
    int64_t threads = of->is_small ? 2 * SW_WARP : sw_has_much_shared_memory(limits) ? 1024 : 512;
    /* A counter, a splitter, a shift and each warp's count. */
    int64_t digit_bytes = 5 + of->word_bytes + recipe->accumulator_bytes + 2 * threads / SW_WARP;
    int64_t fixed = SMALL_PARTS_BYTES + of->digits * digit_bytes;
    int64_t items = (limits->shared_per_block - fixed) / (of->item_bytes + 4) / threads;
    int64_t tile = threads * sw_min(items, of->is_small ? 3 : MOST_SPLIT_ITEMS);
    int64_t planning = 4 * recipe->accumulator_bytes * (threads + of->digits);
    int64_t bytes = fixed + of->item_bytes * tile + sw_max(4 * tile, planning);
    recipe->threads = (int)threads;
    recipe->radix.tile = tile;
    recipe->radix.split_bytes =
        (int)sw_max(bytes, of->word_bytes * SW_RADIX_SAMPLES_A_DIGIT * of->digits);
    recipe->radix.split_blocks = define_block(of, e, "SPLIT", threads, recipe->radix.split_bytes);
    sw_emit_define(e, "SW_TILE", tile);
}

/* Small blocks overlap best. But floats seldom spread evenly over their words, so a split leaves
 * them in uneven parts, and larger pieces save those a further level. */
static void shape_finish(const sizes *of, sw_emitter *e, sw_recipe *recipe) {
    bool is_uneven = of->is_bare && of->call->order.key_type->has_floats &&
                     sw_has_much_shared_memory(of->call->call.limits);
    int64_t threads = of->is_small ? 2 * SW_WARP : is_uneven ? 512 : 256;
    int64_t run = of->is_small ? 6 : of->is_bare && of->word_bytes == 4 ? 18 : 10;
    int64_t piece = threads / SW_WARP * (SW_WARP - 2) * run, places = sw_round_up(piece, threads);
    int64_t entry_bytes = of->is_bare ? of->word_bytes : 4;
    int64_t heads = of->call->job->heads.kind ? places / 4 : 0;
    int64_t bins = 4 * places, last_resort = 2 * places + 512 * threads / SW_WARP;
    int64_t bytes = SMALL_PARTS_BYTES + (of->item_bytes + entry_bytes) * places + heads +
                    sw_max(bins, last_resort);
    recipe->radix.piece = piece;
    /* A window leaves room in its piece for the end of its last segment. */
    recipe->radix.window = piece / 16 * 15;
    recipe->radix.finish_threads = (int)threads;
    recipe->radix.finish_bytes = (int)bytes;
    recipe->radix.finish_blocks = define_block(of, e, "FINISH", threads, bytes);
    sw_emit_define(e, "SW_STRIP", run);
    sw_emit_define(e, "SW_PIECE_ITEMS", piece);
    sw_emit_define(e, "SW_WINDOW", recipe->radix.window);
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
    recipe->family = &sw_radix_blocks;
    recipe->fan_in = of.digits;
    recipe->accumulator_bytes = sw_is_long_sort(&call->call) ? 8 : 4;
    /* After the sampled one, a split takes all but one of a digit's bits off a word, and may leave
     * a small piece on both sides of each range. One by fewer digits leaves fewer for each bit that
     * it takes, since its digits are far fewer than its pieces; one more covers their rounding. */
    recipe->radix.strays = 2 * sw_ceil_div(8 * key_bytes, digit_bits - 1) + 1;
    int64_t telling_bytes = sw_min(key_bytes, call->job->columns[SW_KEY_COLUMN].type->size);
    recipe->radix.distinct_keys = 1LL << 8 * sw_min(telling_bytes, 7);
    /* Wider items dwarf any lists, and bare narrow keys make few ranges unless they are in
     * segments. */
    bool has_long_lists = of.item_bytes < 4 && (call->job->heads.kind || !is_bare);
    recipe->radix.most_batches = !has_long_lists ? 1 : of.is_small ? 3 : MOST_BATCHES;
    shape_split(&of, e, recipe);
    shape_finish(&of, e, recipe);
    recipe->shared_bytes = (int)sw_max(recipe->radix.split_bytes, recipe->radix.finish_bytes);
    SW_EMIT(e, "typedef uint%d_t position_t;\n", 8 * (int)recipe->accumulator_bytes);
    sw_emit_define(e, "SW_DIGIT_BITS", digit_bits);
    sw_emit_define(e, "SW_FEWEST_DIGITS", 1 << fewest_bits);
    sw_emit_define(e, "SW_SHORT_TILES", SW_RADIX_SHORT_TILES);
    sw_emit_define(e, "SW_DEFERS", recipe->radix.most_batches > 1);
    sw_emit_define(e, "SW_MOST_SAMPLES", SW_RADIX_SAMPLES_A_DIGIT * of.digits);
    sw_emit_define(e, "SW_BATCH", of.is_small ? 2 : 4);
}
