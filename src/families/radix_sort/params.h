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
 * run            Consecutive items of one line that are in order. A GPU sorts a short input as runs
 *                of one small bucket each, and then merges those.
 * level          The scatter passes over all buckets of one depth.
 * window         A fixed number of consecutive items. The segments that start in one go together.
 * batch          Consecutive windows. Where a GPU's lists would be large beside the items, its
 *                kernels run once for each batch, and defer the buckets that start in later ones.
 */
#pragma once
#include "device/sort/params.h"

/* Beside the options of device/sort/params.h, the order and the head flags. */
#define SW_RADIX_OPTIONS(X)                                                                        \
    X(multi_word, 1, 0)     /* Keys have several words; see words.h. */                            \
    X(bit_range, 1, 0)      /* Only some bits of a word count. */                                  \
    X(nans_go_by_sign, 0)   /* Floats go by their bits, as in CUB, and not in NumPy's order. */    \
    X(leaves_gaps, 0, 1, 0) /* Items in no segment are not written. */                             \
    X(long_positions, 1, 0) /* On a GPU, places within a bucket need 64 bits. */

#define SW_RADIX_CONSTANTS(X)                                                                      \
    X(keys_only, 0, 1, 0) /* As defined above. */                                                  \
    X(key_bits, 32)       /* Of a word, the low bits that a key can set. */                        \
    X(digit_bits, 8)      /* A scatter pass has at most 2^digit_bits digits. */                    \
    X(window, 2250)       /* The items of a window. */

#define SW_RADIX_CPU_CONSTANTS(X) X(chunk_items, 32768) /* The fewest in a chunk. */

/* gpu_shape.c chooses these. Those that no kernel names are for the planner. */
#define SW_RADIX_GPU_CONSTANTS(X)                                                                  \
    X(position_bytes, 8, 4) /* Of a position_t. */                                                 \
    X(unroll, 4)            /* The items that a thread has in flight in for_each_item(). */        \
    X(fewest_digits, 32)    /* Of a scatter pass. */                                               \
    /* A block of begin_sort or partition_buckets: its tile, threads and shared memory, and how    \
     * many a multiprocessor and the whole device run at once. */                                  \
    X(tile, 2048)                                                                                  \
    X(scatter_threads, 512)                                                                        \
    X(scatter_bytes, 65536)                                                                        \
    X(scatter_blocks, 1)                                                                           \
    X(scatter_grid, 132)                                                                           \
    /* The same for a block of sort_small_buckets. */                                              \
    X(small_bucket_items, 2400)                                                                    \
    X(block_sort_threads, 256)                                                                     \
    X(block_sort_bytes, 65536)                                                                     \
    X(block_sort_blocks, 3)                                                                        \
    X(block_sort_grid, 396)                                                                        \
    X(strip, 10) /* The entries that a lane holds in swaps.cuh. */                                 \
    /* Bounds for sizing the lists. */                                                             \
    X(most_batches, 64, 1)  /* Above 1, the kernels can defer buckets. */                          \
    X(distinct_keys, 65536) /* That the key's type allows. */                                      \
    X(fragments, 11) /* The nearly empty small buckets that one word's passes leave per bucket. */

enum {
    SW_SAMPLES_A_DIGIT = 16, /* The most keys sampled for each digit. */
    SW_FUSED_TILES = 2,      /* The most tiles in a fused bucket. */
};

enum { SW_MERGE_WAYS = 8, SW_MERGE_THREADS = 256 }; /* Of merge.cuh. */

/* ---- In scratch ---- */

/* A bucket that awaits a scatter pass. */
typedef struct {
    int64_t start, count;
    uint64_t low, high;       /* Its words lie within these, unless it is sampled. */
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

/* ---- The kernels' arguments ---- */

/* The runs that the block sort writes, or a merge pass reads. A line is a row, or all the items. */
typedef struct {
    uint32_t length; /* Of each but a line's last. 0 if the sort makes no runs. */
    uint32_t line_items, line_runs;
    uint32_t ways; /* The runs that the pass merges into one. */
    int32_t location, is_last_pass;
} sw_run_args;

typedef struct {
    sw_buffers buffers;
    sw_head_args heads;
    int64_t count;               /* Of all items. */
    int64_t key_words;           /* Of a key. */
    const uint64_t *later_words; /* All words but the first, of one key after another. */
    int64_t first_bit;           /* With a bit range: how far a word is shifted down. */
    uint64_t bit_mask;           /* The bits that count after that. */
    /* Segments take two launches of the first kernel; see visit_window() and sort_windows. */
    int64_t is_second_launch;
    void *counts; /* In scratch: rows with a position_t for each digit, or on the CPU an int64_t. */

    /* For the CPU. */
    sw_bucket *window_buckets; /* In scratch: one for each window. */
    int64_t serial_items;      /* The most in a small bucket. */
    sw_bucket bucket;          /* The one that all threads are partitioning. */

    /* For a GPU, in scratch. The lists of two levels take turns. */
    sw_sort_state *state; /* The present batch's. Those of later ones follow it. */
    sw_bucket *buckets[2];
    sw_chunk *chunks[2];
    uint32_t *scatters;             /* For each scatter task of a level, its bucket's number. */
    sw_small_bucket *small_buckets; /* NULL if there are no lists; see `row_items`. */
    void *sample;                   /* Sorted word_t. */
    int64_t *first_heads;           /* Where the first segment starts in each window. */
    sw_deferred *deferred;          /* A slot for each window. */

    /* For a GPU, the planner's choices. */
    int64_t first_tiles;  /* Of the sampled bucket, which has all the items. */
    int64_t chunk_tiles;  /* The fewest tiles in a chunk. */
    int64_t most_chunks;  /* Of one bucket. */
    int64_t block_rows;   /* The first row of counts that blocks keep for fused buckets, or 0. */
    int64_t join_items;   /* Neighbouring sub-buckets are joined into a small bucket up to this. */
    int64_t sample_count; /* A power of two. */
    int64_t max_skew;     /* Even digits will do if none gets this many times the mean. */
    int64_t row_items;    /* Without lists: the items of each small bucket, which has whole rows. */
    sw_run_args runs;
    int64_t batches;
    int64_t batch_start, batch_end; /* The buckets that start here are partitioned now. */
} sw_radix_args;

#ifndef SW_HOST
typedef sw_radix_args sw_args;

/* Generated for each call. A word_t is uint32_t or uint64_t. */
SW_GENERATED_TYPE(word_t, uint32_t);
SW_FUNCTION word_t key_word(const int64_t *params, SW_IN(key_bytes) key);
#if SW_KEYS_ONLY
SW_FUNCTION key_bytes key_of_word(word_t word);
#endif
#endif
