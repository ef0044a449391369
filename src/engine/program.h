/* Compiled programs, and the cache of them in memory. */
#pragma once
#include "backends/backend.h"

#include <stdatomic.h>

typedef struct sw_plan sw_plan;

/* Kernels that compile together, and the planner that launches them. */
typedef struct {
    const char *source;
    const char *kernels[SW_MAX_KERNELS + 1];
    void (*plan)(sw_plan *plan);
} sw_family;

/* The radix sort's two kinds of block, on a GPU. */
typedef struct {
    int64_t tile, small_items;                 /* The items that each takes at a time. */
    int64_t scatter_blocks, block_sort_blocks; /* How many the device runs at once. */
    int scatter_bytes, block_sort_bytes, block_sort_threads;
    int64_t fragments; /* The most small pieces that one word's splits leave around a last range. */
    int64_t distinct_keys; /* That there can be. */
    int64_t window;        /* A piece has the segments that start in this many items. */
    int64_t most_batches;
} sw_radix_shape;

/* What was chosen when a program was written, and its planner must know. */
typedef struct {
    const sw_family *family;
    int threads, shared_bytes; /* Of a block. */
    int64_t group_items;       /* In a tile or a task's chunk. */
    int64_t strip;             /* The items that a thread of a tile takes at a time. */
    int64_t spread;            /* The blocks that a short input is spread over. */
    int64_t launch_groups;     /* The most tiles in one launch. */
    int64_t resident_groups;   /* How many blocks the device runs at once. */
    int64_t fan_in;            /* Of the tree over tiles or tasks. */
    int64_t accumulator_bytes; /* Of a partial result. */
    int64_t carry_bytes;       /* Of what a launch leaves to the next. */
    bool checks_fold;          /* As device/fold/check.h describes. */
    bool examines_items;       /* That check may read the items again. */
    bool is_unawaited; /* Its only fault is one that sw_check_indices() does not wait for. */
    sw_radix_shape radix;
} sw_recipe;

typedef struct sw_program {
    sw_recipe recipe;
    sw_module module;
    int device;
    bool checks_indices;
    atomic_bool pinned; /* A CUDA graph may launch it at any time. */

    atomic_int users;
    uint64_t hash, last_use;
    struct sw_program *next_in_bucket;
    size_t key_size;
    char key[];
} sw_program;

/* These two give a program that stays loaded until sw_release_program(). */
sw_program *sw_find_program(const sw_buffer *key);
sw_status sw_build_program(sw_session *session, const sw_buffer *key, const sw_recipe *recipe,
                           const sw_source *source, bool checks_indices, sw_program **result);
void sw_release_program(sw_program *program);

/* Appends all of the source: its text, and the modules that are linked to it. */
void sw_append_source(sw_buffer *to, const sw_source *source);
/* From the disk cache or the compiler. The session need not have been entered. */
sw_status sw_make_binary(sw_session *session, const sw_source *source, sw_buffer *binary);
