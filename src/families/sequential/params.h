/* What gives a sequential fold its lines. The host and the kernels share this file. */
#pragma once
#include "device/head_flags_params.h"
#include "device/segments_params.h"

#define SW_LINES_ARE_COLUMNS 0  /* An sw_columns. */
#define SW_LINES_ARE_SEGMENTS 1 /* As in device/segments.h, with the ends as the offsets. */
#define SW_LINES_ARE_RUNS 2     /* Each starts at an offset, and ends where the next starts. */

#define SW_COLUMNS_WORD 1

/* The first words of its launches. */
typedef struct {
    sw_columns columns;
    int64_t is_reversed;
    sw_segment_args segments;
    sw_head_args heads; /* Those of a segmented scan, whose runs may lie in gaps. */
    int64_t run_count;  /* The address of that number. */
    int64_t room;       /* The results that `out` can take. */
} sw_sequential_words;
