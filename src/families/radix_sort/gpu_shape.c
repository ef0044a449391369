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

static int64_t word_bytes(const sw_bound_job *job) {
    return sw_words_type(job->order.key_type)->size;
}

/* How many blocks the whole device runs at once. Small tiles get few, so that each has to loop. */
static int64_t grid_of(const sw_emitter *e, int64_t resident_blocks) {
    return e->small_tiles ? 5 : resident_blocks * e->limits->multiprocessors;
}

/* The block of partition_buckets, whose shared memory is partition::Storage. A scatter pass is the
 * faster, the more consecutive bytes a tile writes for each digit. So one tile fills a
 * multiprocessor's shared memory, with 4 bytes of `ranked` beside each item. */
static void shape_scatter(const sw_emitter *e, const sw_bound_job *job, sw_radix_constants *shape) {
    const sw_limits *limits = e->limits;
    int64_t item_bytes = sw_item_bytes(job), digits = 1 << shape->digit_bits;
    int64_t threads = e->small_tiles ? 2 * SW_WARP : sw_has_much_shared_memory(limits) ? 1024 : 512;
    /* Each digit has a counter, a splitter, a shift and a count for each warp. */
    int64_t digit_bytes = 5 + word_bytes(job) + shape->position_bytes + 2 * threads / SW_WARP;
    int64_t fixed = SMALL_PARTS_BYTES + digits * digit_bytes;
    int64_t items = (limits->shared_per_block - fixed) / (item_bytes + 4) / threads;
    shape->tile = threads * sw_min(items, e->small_tiles ? 3 : MOST_SCATTER_ITEMS);
    int64_t planning = 4 * shape->position_bytes * (threads + digits);
    int64_t bytes = fixed + item_bytes * shape->tile + sw_max(4 * shape->tile, planning);
    shape->scatter_threads = threads;
    /* begin_sort has the same blocks, and keeps the sample there. */
    shape->scatter_bytes = sw_max(bytes, word_bytes(job) * SW_SAMPLES_A_DIGIT * digits);
    shape->scatter_blocks = sw_blocks_that_fit(limits, threads, shape->scatter_bytes);
    shape->scatter_grid = grid_of(e, shape->scatter_blocks);
}

/* The block of sort_small_buckets, whose shared memory is block_sort::Storage. Small blocks overlap
 * best. But floats seldom spread evenly over their words, so a scatter pass leaves uneven
 * sub-buckets, and a larger block saves those a further level. */
static void shape_block_sort(const sw_emitter *e, const sw_bound_job *job,
                             sw_radix_constants *shape) {
    bool is_uneven =
        shape->keys_only && job->order.key_type->has_floats && sw_has_much_shared_memory(e->limits);
    int64_t threads = e->small_tiles ? 2 * SW_WARP : is_uneven ? 512 : 256;
    shape->strip = e->small_tiles ? 6 : shape->keys_only && word_bytes(job) == 4 ? 18 : 10;
    shape->small_bucket_items = threads / SW_WARP * (SW_WARP - 2) * shape->strip;
    /* A window is shorter than a small bucket, to leave space for the end of its last segment. */
    shape->window = shape->small_bucket_items / 16 * 15;
    int64_t slots = sw_round_up(shape->small_bucket_items, threads);
    int64_t entry_bytes = shape->keys_only ? word_bytes(job) : 4;
    int64_t heads = job->heads.heads ? slots / 4 : 0;
    int64_t bins = 4 * slots, fallback = 2 * slots + 512 * threads / SW_WARP;
    shape->block_sort_threads = threads;
    shape->block_sort_bytes = SMALL_PARTS_BYTES + (sw_item_bytes(job) + entry_bytes) * slots +
                              heads + sw_max(bins, fallback);
    shape->block_sort_blocks = sw_blocks_that_fit(e->limits, threads, shape->block_sort_bytes);
    shape->block_sort_grid = grid_of(e, shape->block_sort_blocks);
}

/* What plan_lists() needs to know of the keys. */
static void bound_lists(const sw_emitter *e, const sw_bound_job *job, sw_radix_constants *shape) {
    int64_t key_bytes = sw_key_bytes(job->order.key_type);
    /* After the sampled pass, each pass takes all but one of a digit's bits off a word, and may
     * leave a nearly empty small bucket on both sides of each sub-bucket. A pass with fewer digits
     * leaves fewer for each bit that it takes, since its digits are far fewer than its small
     * buckets; one more covers their rounding. */
    shape->fragments = 2 * sw_ceil_div(8 * key_bytes, shape->digit_bits - 1) + 1;
    int64_t distinct_bytes = sw_min(key_bytes, job->columns[SW_KEY_COLUMN].type->size);
    shape->distinct_keys = 1LL << 8 * sw_min(distinct_bytes, 7);
    /* Only narrow items need batches, as wider ones dwarf any lists. Even narrow keys alone make
     * few buckets, unless they are in segments. */
    bool has_long_lists = sw_item_bytes(job) < 4 && (job->heads.heads || !shape->keys_only);
    shape->most_batches = !has_long_lists ? 1 : e->small_tiles ? 3 : MOST_BATCHES;
}

void sw_shape_radix_blocks(const sw_emitter *e, const sw_bound_job *job,
                           const sw_radix_options *options, sw_radix_constants *shape,
                           sw_recipe *recipe) {
    shape->digit_bits = e->small_tiles ? 5 : 8;
    shape->fewest_digits = e->small_tiles ? 8 : 32;
    shape->unroll = e->small_tiles ? 2 : 4;
    shape->position_bytes = options->long_positions ? 8 : 4;
    shape_scatter(e, job, shape);
    shape_block_sort(e, job, shape);
    bound_lists(e, job, shape);
    recipe->kernels = &sw_radix_blocks;
    recipe->threads = (int)shape->scatter_threads;
    recipe->shared_bytes = (int)sw_max(shape->scatter_bytes, shape->block_sort_bytes);
}
