/* Undo: a strided copy that saves an array's bytes before a call, and restores them after it. */
#pragma once
#include "device/contract.h"

/* An array's dimensions, and one for the units of an item. */
enum { SW_REGION_DIMS = 33 };

/* The memory of one array, as units in any order. */
typedef struct {
    int64_t origin; /* The lowest address. */
    int64_t unit;   /* The bytes that are moved at a time: 1, 2, 4, 8 or 16. */
    int64_t ndim;
    int64_t lengths[SW_REGION_DIMS], strides[SW_REGION_DIMS]; /* Innermost first. */
} sw_region;

typedef struct {
    sw_region region;
    int64_t copy; /* The address at which its units are saved, one after another. */
    /* On a GPU, the error word of the call's kernels, and the one that the host reads. */
    volatile uint32_t *call_word, *thread_word;
    bool restores;
} sw_undo_args;

#ifndef SW_HOST
typedef sw_undo_args sw_args;
#endif
