/* What a histogram's kernels leave for each other. The host and the kernels share this file. */
#pragma once

enum { SW_MOST_SURVEYORS = 512, SW_MOST_TABLES = 256, SW_BIN_BITS = 30 };

typedef struct {
    int64_t most[3];
} sw_maxima;

/* Each block or task of a launch leaves its maxima here, for the next launch to merge. */
typedef struct {
    int64_t count;
    sw_maxima parts[SW_MOST_SURVEYORS];
} sw_survey;

/* In scratch, it is followed by the first sample of each bin. */
typedef struct {
    sw_survey extent, margins;
    int64_t frame[4];
    bool is_taken[SW_MOST_TABLES]; /* By a task on the CPU. */
    uint32_t finished_blocks;
} sw_desk;

/* The words from SW_BINS_WORD on. Counts go to tables of 64-bit totals, which are summed last. */
enum { SW_BIN_COUNT, SW_FRACTION_BITS, SW_TABLE_COUNT, SW_TABLE_LENGTH };
