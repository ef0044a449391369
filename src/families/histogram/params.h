/* What a histogram's host code and kernels share. */
#pragma once

enum {
    SW_MOST_PARTIAL_MAXIMA = 512, /* And so the most blocks or tasks of a launch that has them. */
    SW_MOST_TABLES = 256,         /* Of totals, on the CPU. */
    SW_BIN_BITS = 30,             /* Of a bin's number and its fraction together. */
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

/* The parameters from SW_BINS_WORD on. */
enum { SW_BIN_COUNT, SW_FRACTION_BITS, SW_TABLE_COUNT, SW_TABLE_LENGTH };
