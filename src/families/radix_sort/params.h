/* Radix sort: a stable hybrid sort from the most significant digit. See gpu.cuh and tasks.h.
 *
 * word           A key, or 8 bytes of a multi-word key, as an unsigned integer in the same order.
 * keys only      An item is just a key that can be rebuilt from its word, so stability cannot show.
 * bucket         Consecutive items that are in their final place as a whole, but not yet in order.
 * scatter pass   Partitions a bucket by a digit of its words into sub-buckets, in the other buffer.
 * small bucket   A bucket that one block sorts in shared memory, or one CPU thread alone. On a GPU
 *                it may be several neighbouring sub-buckets or segments.
 * tile, chunk    A GPU block scatters a bucket a tile at a time, and counts it a chunk of tiles at
 *                a time. A CPU task does both for a chunk.
 * fused bucket   A bucket of so few tiles that one block both counts and scatters it.
 * level          The scatter passes over all buckets of one depth.
 * window         A fixed number of consecutive items. The segments that start in one go together.
 * batch          Consecutive windows. Where a GPU's lists would be large beside the items, its
 *                kernels run once for each batch, and defer the buckets that start in later ones.
 */
#pragma once
#include "device/sort/params.h"

/* ---- In scratch ---- */

/* A bucket that awaits a scatter pass. */
typedef struct {
    int64_t start, count;
    uint64_t low, high;       /* Its digits divide these words. Only a sampled one has others. */
    uint64_t least, greatest; /* The bounds of the words that counting has met so far. */
    int16_t word; /* The number of the word to sort by. Its keys agree in earlier ones. */
    uint8_t location;
    uint8_t is_sampled;        /* Its digits come from the sample. */
    uint8_t needs_next_word;   /* Its key column still holds an earlier word. */
    uint8_t has_lossy_keys;    /* Some cannot be rebuilt from their words: see is_rebuildable(). */
    uint8_t fills_from_counts; /* Each digit is one key, so the counts say what to write. */
    uint8_t all_equal;         /* Its keys are, so it need only be written to the outputs. */
    int32_t chunks;

    /* The rest is for a GPU. */
    int32_t counted_chunks;
    int32_t first_chunk; /* In its level's list of chunks. */
    int32_t first_row;   /* Of the counts, which have a row for each tile. */
    int32_t tiles, tile_items, chunk_tiles;
    int32_t first_scatter; /* In the list of scatter tasks. */
} sw_bucket;

typedef struct {
    int64_t start;
    int32_t count;
    int16_t word; /* The number of the word to sort by. */
    int8_t location;
    int8_t has_segments; /* Head flags divide it. */
} sw_small_bucket;

/* A counting task. */
typedef struct {
    uint32_t bucket : 31, has_lossy_keys : 1;
} sw_chunk;

/* A bucket that waits for a later batch, in the slot of the window where it starts, `offset` items
 * in. A `count` of 0 is no bucket. */
typedef struct {
    uint64_t count : 47, offset : 14, location : 2, all_equal : 1;
} sw_deferred;

/* The lengths of one level's lists. */
typedef struct {
    uint32_t buckets, chunks, rows, scatters;
} sw_level;

/* One batch's queue: see queue.cuh. */
typedef struct {
    uint64_t phase[16];     /* Blocks poll two words of this, so nothing shares its cache line. */
    uint32_t tickets, done; /* How many tasks have been drawn, and how many have ended. */
    uint32_t small_buckets; /* The length of their list. */
    sw_level levels[2];     /* The present level and the next, by their parity. */
} sw_sort_state;

typedef struct {
    sw_buffers buffers;
    int64_t count;
    int64_t later_words, key_words;
    int64_t first_bit, bit_mask;
    int64_t state, buckets[2], chunks[2], counts, scatters, small_buckets, sample, first_heads,
        deferred;
    int64_t chunk_size;
    int64_t first_tiles;
    int64_t block_rows;
    int64_t most_chunks;
    int64_t join_items;
    int64_t sample_count;
    int64_t max_skew;
    int64_t row_items;
    int64_t batches;
    int64_t batch_start, batch_end;
    sw_bucket bucket;
} sw_radix_plan;
