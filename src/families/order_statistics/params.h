/* Order statistics: the items of some consecutive ranks in each line or segment, found without
 * sorting it. The method is Floyd and Rivest's: a sample gives two bounds that almost surely
 * enclose the ranks, and one pass keeps only the items between them.
 *
 * - An *entry* is one integer: an item's radix word, and below it the item's index in its line. No
 *   two entries of a line are equal, so ties need no case of their own, and keep their order.
 * - A *job* asks for the entries of a range of ranks in one line: the first k, or the one or two
 *   that a quantile needs.
 * - A *bracket* is a range of entries. Those of the line within it are the *candidates*.
 * - A *round* splits long jobs among many blocks or tasks, which leave candidates in scratch.
 *
 * The samples differ from call to call, so no input is slow but by chance. They decide only the
 * time: every bracket is checked, and a job whose bracket has missed starts again from its line. */
#pragma once
#include "device/segments_params.h"

/* What a job stores: its items and their indices; one item; or a value between two items. */
#define SW_STORES_BEST 0
#define SW_STORES_ITEM 1
#define SW_STORES_BETWEEN 2

/* What the kernels must handle. Lines that are sorted already need no search. */
#define SW_SHORT_LINES 0
#define SW_LONG_LINES 1
#define SW_SEGMENTS_OF_ITEMS 2
#define SW_SORTED_LINES 3

#define SW_ORDER_STATISTICS_OPTIONS(X)                                                             \
    X(stores, 0, 2, 1)                                                                             \
    X(lines, 2, 1, 0)                                                                              \
    X(has_stride, 0, 1)       /* `x` is a strided array, with one stride for all of a line. */     \
    X(has_wide_indices, 0, 1) /* Indices and counts within a line need 64 bits. */

#define SW_ORDER_STATISTICS_CONSTANTS(X)                                                           \
    X(entry_bytes, 8, 16)                                                                          \
    X(spreads_nan, 0, 1)     /* A NaN or NaT anywhere in a line is its quantile. */                \
    X(sigmas, 5)             /* How many standard deviations a bracket allows for. */              \
    X(warp_length, 1024)     /* The longest line that one warp takes. */                           \
    X(block_shared_bytes, 0) /* The device's limits, for the planner. */                           \
    X(multiprocessor_shared_bytes, 0)                                                              \
    X(multiprocessors, 0)

/* Where a quantile lies among the ranks: not rounded; rounded down, up or to the nearest; or
 * halfway between down and up. These are the values of sw_quantile_method. */
enum { SW_ROUNDS_NOT, SW_ROUNDS_DOWN, SW_ROUNDS_UP, SW_ROUNDS_TO_NEAREST, SW_ROUNDS_TO_MIDDLE };

enum {
    SW_MOST_FRACTIONS = 16,    /* The quantiles of one launch. */
    SW_BRACKET_BYTES = 64,     /* Of what a round records about each job. */
    SW_THREAD_LENGTH = 32,     /* The longest line that one GPU thread takes. */
    SW_SLACK = 16,             /* Entries beyond either end of the ranks that may be sorted too. */
    SW_WARP_BINS = 256,        /* Of a warp's histogram. */
    SW_THREAD_BINS = 4,        /* Of a block's histogram, for each thread. */
    SW_WARP_STATE_BYTES = 192, /* Of shared memory, beside bins and entries. */
    SW_BLOCK_STATE_BYTES = 1536,
    SW_WARP_TILE_BYTES = 4096, /* Of the entries that a warp holds in registers at once. */
    SW_SAMPLE_GAP_BITS = 4,    /* A sample has at most one in 2 to this power entries. */
};

/* What a round leaves in scratch, for each of its *slots*. A slot serves one job. */
typedef struct {
    void *brackets, *entries; /* NULL if there is no such round. */
    int64_t capacity;         /* The entries of a slot. */
} sw_round;

typedef struct {
    /* Lines are consecutive in `x`. Their best items go down the columns of matrices that have
     * `out_stride` columns. For segments, `length` is that of `x`. */
    int64_t lines, length, out_stride;
    int64_t stride; /* With SW_HAS_STRIDE, the bytes from one item of a line to the next. */
    int64_t k;
    int64_t flip; /* All ones if the largest keys are the best, and else 0. */

    sw_segment_args segments;
    int64_t has_ranges;             /* They are starts and ends, which may lie anywhere. */
    const int64_t *boundaries;      /* Between the segments' results. */
    int64_t out_count, index_count; /* Items and indices past so many are left out. */

    /* The planner's. */
    int64_t jobs;
    uint64_t seed;
    sw_round from, to;
    /* Rounds take the jobs of at least `split_length` items. Slot s serves job s; or with
     * `slots_follow_items`, the segment whose first multiple of `split_length` is the s-th. */
    int64_t slots, split_length, slots_follow_items;
    int64_t sample_bits; /* A sample has at most 2 to this power entries. */
    int64_t capacity;    /* The candidates that a warp, a block or a task can hold, */
    int64_t finalists;   /* and how many of them a warp or a block can sort. */
    int64_t warp_jobs;   /* That a warp takes at once: 1, or one for each lane. */
    void *workspace;     /* The CPU tasks' candidates. */

    int64_t rounding;
    int64_t repeats; /* How many equal items each one stands for. */
    /* The call's quantiles, in host memory. Each launch has some of them in `fractions`. */
    const double *all_fractions;
    int64_t first_fraction, fraction_count;
    double fractions[SW_MOST_FRACTIONS];
} sw_order_statistics_args;

#ifndef SW_HOST
typedef sw_order_statistics_args sw_args;

SW_GENERATED_TYPE(word_t, uint32_t);
SW_GENERATED_TYPE(item_t, float);

/* Generated for each call. word_at() gives the word of item `index` of a line, in the ascending
 * order of the keys. It takes what origin_at() gives for the line's first item: an index or an
 * address. */
SW_FUNCTION int64_t origin_at(const int64_t *params, int64_t i);
SW_FUNCTION word_t word_at(const int64_t *params, int64_t origin, int64_t index, int64_t stride);
SW_FUNCTION item_t x_at(const int64_t *params, int64_t i);
SW_FUNCTION void indices_put(const int64_t *params, int64_t i, SW_IN(int64_t) value);
#if SW_SPREADS_NAN
SW_FUNCTION item_t nan_item(void);
SW_FUNCTION word_t nan_word(void);
#endif
#if SW_STORES == SW_STORES_BETWEEN
/* Stores the value that lies `weight` of the way from `a` to `b`. */
SW_FUNCTION void between_put(const int64_t *params, int64_t i, item_t a, item_t b, double weight);
#else
SW_FUNCTION void values_put(const int64_t *params, int64_t i, SW_IN(item_t) value);
#endif
#endif
