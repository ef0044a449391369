/* The memory of one array, as the kernels that save and restore it see it. The host and the kernels
 * share this file. */
#pragma once

/* An array's dimensions, and one for the units of an item. */
enum { SW_REGION_DIMS = 33 };

typedef struct {
    int64_t origin;
    int64_t unit; /* The bytes that are moved at a time: 1, 2, 4, 8 or 16. */
    int64_t ndim;
    int64_t lengths[SW_REGION_DIMS], strides[SW_REGION_DIMS]; /* Innermost first. */
    int64_t copy;                                             /* Where the units are saved. */
    /* On a GPU, the error word of the call's kernels, and the one that the host reads. */
    int64_t call_word, thread_word;
} sw_region;
