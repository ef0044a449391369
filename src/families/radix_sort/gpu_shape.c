/* The radix sort on a GPU: the shapes of its two kinds of block, from the sizes of the items and
 * the limits of the device. */
#include "base/numbers.h"
#include "families/radix_sort/host.h"
#include "model/words.h"

enum {
    MOST_SCATTER_ITEMS = 24, /* A thread's. Each takes a register while it is ranked. */
    MOST_BATCHES = 64,
    SMALL_PARTS_BYTES = 1664, /* Of a block's shared memory, beside its arrays. */
};

typedef struct {
    const sw_sort_call *call;
    int64_t item_bytes, word_bytes, digits;
    bool is_keys_only, is_small;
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

/* The block of partition_buckets, whose shared memory is partition::Storage. A scatter pass is the
 * faster, the more consecutive bytes a tile writes for each digit. So one tile fills a
 * multiprocessor's shared memory, with 4 bytes of `ranked` beside each item. */
static void shape_scatter(const sizes *of, sw_emitter *e, sw_recipe *recipe) {
    const sw_limits *limits = of->call->call.limits;
    int64_t threads = of->is_small ? 2 * SW_WARP : sw_has_much_shared_memory(limits) ? 1024 : 512;
    /* Each digit has a counter, a splitter, a shift and a count for each warp. */
    int64_t digit_bytes = 5 + of->word_bytes + recipe->accumulator_bytes + 2 * threads / SW_WARP;
    int64_t fixed = SMALL_PARTS_BYTES + of->digits * digit_bytes;
    int64_t items = (limits->shared_per_block - fixed) / (of->item_bytes + 4) / threads;
    int64_t tile = threads * sw_min(items, of->is_small ? 3 : MOST_SCATTER_ITEMS);
    int64_t planning = 4 * recipe->accumulator_bytes * (threads + of->digits);
    int64_t bytes = fixed + of->item_bytes * tile + sw_max(4 * tile, planning);
    recipe->threads = (int)threads;
    recipe->radix.tile = tile;
    recipe->radix.scatter_bytes =
        (int)sw_max(bytes, of->word_bytes * SW_RADIX_SAMPLES_A_DIGIT * of->digits);
    recipe->radix.scatter_blocks =
        define_block(of, e, "SCATTER", threads, recipe->radix.scatter_bytes);
    sw_emit_define(e, "SW_TILE", tile);
}

/* The block of sort_small_buckets, whose shared memory is block_sort::Storage. Small blocks overlap
 * best. But floats seldom spread evenly over their words, so a scatter pass leaves uneven
 * sub-buckets, and a larger block saves those a further level. */
static void shape_block_sort(const sizes *of, sw_emitter *e, sw_recipe *recipe) {
    bool is_uneven = of->is_keys_only && of->call->order.key_type->has_floats &&
                     sw_has_much_shared_memory(of->call->call.limits);
    int64_t threads = of->is_small ? 2 * SW_WARP : is_uneven ? 512 : 256;
    int64_t strip = of->is_small ? 6 : of->is_keys_only && of->word_bytes == 4 ? 18 : 10;
    int64_t small_items = threads / SW_WARP * (SW_WARP - 2) * strip,
            slots = sw_round_up(small_items, threads);
    int64_t entry_bytes = of->is_keys_only ? of->word_bytes : 4;
    int64_t heads = of->call->job->heads.kind ? slots / 4 : 0;
    int64_t bins = 4 * slots, fallback = 2 * slots + 512 * threads / SW_WARP;
    int64_t bytes =
        SMALL_PARTS_BYTES + (of->item_bytes + entry_bytes) * slots + heads + sw_max(bins, fallback);
    recipe->radix.small_items = small_items;
    /* A window is shorter than a small bucket, to leave space for the end of its last segment. */
    recipe->radix.window = small_items / 16 * 15;
    recipe->radix.block_sort_threads = (int)threads;
    recipe->radix.block_sort_bytes = (int)bytes;
    recipe->radix.block_sort_blocks = define_block(of, e, "BLOCK_SORT", threads, bytes);
    sw_emit_define(e, "SW_STRIP", strip);
    sw_emit_define(e, "SW_SMALL_BUCKET_ITEMS", small_items);
    sw_emit_define(e, "SW_WINDOW", recipe->radix.window);
}

void sw_shape_radix_blocks(const sw_sort_call *call, sw_emitter *e, bool is_keys_only,
                           sw_recipe *recipe) {
    int64_t key_bytes = sw_key_bytes(call->order.key_type);
    int digit_bits = call->call.small_tiles ? 5 : 8, fewest_bits = call->call.small_tiles ? 3 : 5;
    const sizes of = {.call = call,
                      .item_bytes = sw_item_bytes(call->job),
                      .word_bytes = sw_words_type(call->order.key_type)->size,
                      .digits = 1 << digit_bits,
                      .is_keys_only = is_keys_only,
                      .is_small = call->call.small_tiles};
    recipe->kernels = &sw_radix_blocks;
    recipe->fan_in = of.digits;
    recipe->accumulator_bytes = sw_is_long_sort(&call->call) ? 8 : 4;
    /* After the sampled pass, each pass takes all but one of a digit's bits off a word, and may
     * leave a nearly empty small bucket on both sides of each sub-bucket. A pass with fewer digits
     * leaves fewer for each bit that it takes, since its digits are far fewer than its small
     * buckets; one more covers their rounding. */
    recipe->radix.fragments = 2 * sw_ceil_div(8 * key_bytes, digit_bits - 1) + 1;
    int64_t distinct_bytes = sw_min(key_bytes, call->job->columns[SW_KEY_COLUMN].type->size);
    recipe->radix.distinct_keys = 1LL << 8 * sw_min(distinct_bytes, 7);
    /* Only narrow items need batches, as wider ones dwarf any lists. Even narrow keys alone make
     * few buckets, unless they are in segments. */
    bool has_long_lists = of.item_bytes < 4 && (call->job->heads.kind || !is_keys_only);
    recipe->radix.most_batches = !has_long_lists ? 1 : of.is_small ? 3 : MOST_BATCHES;
    shape_scatter(&of, e, recipe);
    shape_block_sort(&of, e, recipe);
    recipe->shared_bytes = (int)sw_max(recipe->radix.scatter_bytes, recipe->radix.block_sort_bytes);
    SW_EMIT(e, "typedef uint%d_t position_t;\n", 8 * (int)recipe->accumulator_bytes);
    sw_emit_define(e, "SW_DIGIT_BITS", digit_bits);
    sw_emit_define(e, "SW_FEWEST_DIGITS", 1 << fewest_bits);
    sw_emit_define(e, "SW_FUSED_TILES", SW_RADIX_FUSED_TILES);
    sw_emit_define(e, "SW_DEFERS", recipe->radix.most_batches > 1);
    sw_emit_define(e, "SW_MOST_SAMPLES", SW_RADIX_SAMPLES_A_DIGIT * of.digits);
    sw_emit_define(e, "SW_UNROLL", of.is_small ? 2 : 4);
}
