/* Direct indexing: the distinct items, or the sorted ones, of an array whose type has so few values
 * that a table can have an entry for each. One pass fills the table, and the results are read off
 * it in order.
 *
 * item    An item's bits, as an unsigned integer.
 * rank    Its place in the order of its type's values. Items that tie share one.
 * table   64-bit words: a count for each rank of 8 bits, or a bit for each rank of 16.
 * tie     The zeros of a float type, or its NaNs. The first in C order stands for the others.
 */
#pragma once
#include "device/contract.h"

#define SW_DIRECT_INDEX_OPTIONS(X)                                                                 \
    X(item_bits, 16, 8, 8)                                                                         \
    X(has_ties, 1, 0, 0) /* The items are floats. */                                               \
    X(sorts, 0, 0, 1)    /* It stores every item, and not the distinct ones. Only for 8 bits. */

enum {
    SW_BYTE_RANKS = 256,
    SW_BITMAP_WORDS = 1024,
    SW_TIES = 2,
    SW_DIRECT_THREADS = 1024, /* Of a block, which has one for each word of a table. */
    SW_DIRECT_THREAD_ITEMS = 16,
    SW_DIRECT_SHARED_BYTES = 36 << 10,
};

typedef struct {
    uint64_t words[SW_BITMAP_WORDS]; /* Counts take only the first SW_BYTE_RANKS. */
    uint64_t first_ties[SW_TIES];    /* The greatest tie_mark() of each, or 0. */
    uint64_t finished_blocks;        /* On a GPU, those that have added their own tables. */
} sw_rank_table;

typedef struct {
    /* Scratch. The CPU has a table for each task. A GPU has one, or none if one block does all. */
    sw_rank_table *tables;
    int64_t table_count;
    int64_t line_items, line_stride; /* Of the innermost axis. The stride is in bytes. */
    int64_t repeats;                 /* How many of the caller's items each stands for. */
    int64_t out_capacity, counts_capacity;
    uint32_t flipped_bits; /* Those in which an integer and its rank differ. */
    uint32_t greatest; /* A float's infinity. A greater integer counts as this, as a bool does. */
} sw_direct_index_args;

#ifndef SW_HOST
typedef sw_direct_index_args sw_args;

/* Generated for each call. */
SW_GENERATED_TYPE(item_t, uint16_t);
SW_FUNCTION uint8_t *x_address(const int64_t *params, int64_t i);
SW_FUNCTION item_t x_decode(const uint8_t *bytes);
/* An item's index in C order, where `i` counts in the order of memory. Only under SW_HAS_TIES. */
SW_FUNCTION int64_t position_at(const int64_t *params, int64_t i);
SW_FUNCTION void out_put(const int64_t *params, int64_t i, SW_IN(item_t) value);
SW_FUNCTION void counts_put(const int64_t *params, int64_t i, SW_IN(int64_t) value);
SW_FUNCTION void count_put(const int64_t *params, int64_t i, SW_IN(int64_t) value);
#endif
