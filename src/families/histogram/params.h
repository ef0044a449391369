/* Histogram: counts samples in bins, by privatised counters that are added to 64-bit totals. */
#pragma once
#include "device/contract.h"

#define SW_HISTOGRAM_OPTIONS(X)                                                                    \
    X(edges_are_given, 0, 0, 0, 1) /* Else they are spread evenly over a range. */                 \
    X(finds_range, 1, 0)           /* That range is the samples' minimum and maximum. */           \
    X(open_end, 0, 1)              /* The last bin leaves out its upper edge. */                   \
    X(checks_edges, 1, 0)          /* The host cannot tell whether the edges are valid. */         \
    X(counter_bits, 32, 16, 0, 32) /* The widest that fit a GPU block, one a bin; or 0. */

/* What follows from the types of the samples, the edges and the range. */
#define SW_BINS_CONSTANTS(X)                                                                       \
    X(sample_bytes, 4, 8)                                                                          \
    X(samples_are_floats, 1, 0)                                                                    \
    X(samples_are_signed, 1)                                                                       \
    X(edges_are_whole, 0, 0, 1) /* They are integers. */                                           \
    X(range_is_exact, 0, 1)     /* It and the samples are integers that edges may round. */

/* The privatised counters of counters.cuh. */
enum { SW_BIN_COUNTERS, SW_BYTE_COUNTERS, SW_CACHED_COUNTERS };

/* For gpu.cuh. */
#define SW_HISTOGRAM_BLOCK_CONSTANTS(X)                                                            \
    X(counters, 0, 0, 2, 1) /* One of the three above. */                                          \
    X(shared_bytes, 32768)  /* That they take. */                                                  \
    X(blocks_per_multiprocessor, 2)                                                                \
    X(thread_samples, 8) /* Of a tile. */                                                          \
    X(dense_bytes, 4, 0) /* Of a sample in memory, if they load as vectors; else 0. */

enum {
    SW_MOST_PARTIAL_MAXIMA = 512, /* And so the most blocks or tasks of a launch that has them. */
    SW_MOST_TABLES = 256,         /* Of totals, on the CPU. */
    SW_BIN_BITS = 30,             /* Of a bin's number and its fraction together. */
    SW_MOST_SHORT_BINS = 1024,    /* Of count_short_input. */
    SW_SHORT_THREAD_SAMPLES = 4,  /* That one of its threads loads at once. */
};

/* Three numbers, each of which is reduced to its maximum. */
typedef struct {
    int64_t most[3];
} sw_maxima;

/* Each block or task of a launch stores its maxima here, and those of the next launch merge them
 * all. That needs neither atomics nor cleared memory. */
typedef struct {
    int64_t count;
    sw_maxima parts[SW_MOST_PARTIAL_MAXIMA];
} sw_partial_maxima;

/* Histogram scratch. It is followed by each bin's start, as a sample_t. */
typedef struct {
    sw_partial_maxima min_max;     /* Of the samples, if the range is to be found. */
    sw_partial_maxima errors;      /* The bin mapper's error bounds. */
    int64_t domain[4];             /* Holds a domain_t, whose type only the kernels know. */
    bool is_taken[SW_MOST_TABLES]; /* On the CPU, whether a task is counting in each table. */
    uint32_t finished_blocks;      /* On a GPU, those that have added their counts to the totals. */
} sw_histogram_workspace;

typedef struct {
    sw_histogram_workspace *workspace;
    uint64_t *totals;     /* Scratch for `table_count` tables, each with a total for every bin. */
    int64_t table_count;  /* 1 on a GPU. */
    int64_t table_length; /* More than `bin_count`: the next entry takes samples in no bin. */
    int64_t repeats;      /* How many of the caller's samples each stands for. */
    int32_t bin_count;
    int32_t fraction_bits; /* Of a position; see domain.h. */
    bool stores_counts;    /* This launch of count_samples does the work of sum_tables too. */
    bool is_short;         /* count_short_input does all, and `totals` are the caller's counts. */
} sw_histogram_args;

#ifndef SW_HOST
typedef sw_histogram_args sw_args;

/* Generated for each call. */
#if SW_SAMPLES_ARE_FLOATS
SW_GENERATED_TYPE(sample_t, float);
SW_GENERATED_TYPE(rank_t, uint32_t); /* See ranks.h. */
#else
SW_GENERATED_TYPE(sample_t, int64_t);
SW_GENERATED_TYPE(rank_t, uint64_t);
#endif
#if SW_EDGES_ARE_WHOLE
SW_GENERATED_TYPE(edge_t, int64_t);
#else
SW_GENERATED_TYPE(edge_t, double);
#endif
SW_GENERATED_TYPE(guess_t, float);     /* In which samples are scaled to positions. */
SW_GENERATED_TYPE(compared_t, double); /* In which a sample and an edge are compared. */
SW_GENERATED_TYPE(bound_t, sample_t);  /* Of the range's two ends. */
SW_GENERATED_TYPE(real_t, double);     /* In which even edges are computed. */

/* A 16-bit float is held as a float, so these round to its precision. */
SW_FUNCTION real_t as_real(real_t x);
SW_FUNCTION edge_t as_edge(real_t x);

SW_FUNCTION sample_t x_at(const int64_t *params, int64_t i);
SW_FUNCTION void counts_put(const int64_t *params, int64_t i, SW_IN(int64_t) value);
SW_FUNCTION void edges_put(const int64_t *params, int64_t i, SW_IN(edge_t) value);

/* The edges, or the range as two sequences of one item, where they are given. */
SW_FUNCTION edge_t edges_at(const int64_t *params, int64_t i);
SW_FUNCTION bound_t low_at(const int64_t *params, int64_t i);
SW_FUNCTION bound_t high_at(const int64_t *params, int64_t i);

/* Where a sample lies, and the sample from its bytes. Only under SW_DENSE_BYTES. */
SW_FUNCTION uint8_t *x_address(const int64_t *params, int64_t i);
SW_FUNCTION sample_t x_decode(const uint8_t *bytes);
#endif
