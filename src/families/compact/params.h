/* Stream compaction: select, partition, and the algorithms on runs. common.h has the algorithm.
 *
 * The examples are a partition, a reduce by key, a checked scan of ranges, a checked reduce by key,
 * run_ids and a count. For those, the shared contracts take X(heads, 0, 0, 3, 0),
 * X(has_fold, 0, 1, 1, 1, 0), X(checks_fold, 0, 0, 1, 1, 0) and X(checks_floats, 0, 0, 1, 0). */
#pragma once
#include "device/fold/params.h"
#include "device/head_flags_params.h"

enum { SW_MOST_PARTITIONS = 3 };

/* The rules: how an item's partition is decided. */
#define SW_BY_PREDICATES 0 /* By the first predicate that holds for its key. */
#define SW_BY_TRUTH 1      /* Partition 0 if its key, an item of a mask, is true. */
#define SW_BY_RUNS 2       /* Partition 0 if its key differs from the one before. */
#define SW_BY_HEAD_FLAGS 3 /* Partition 0 if its head flag is set. There are no keys. */

/* The output modes: what is written besides the keys of each partition and their counts. */
#define SW_ONLY_COUNTS 0  /* Nothing, and no key is stored either. */
#define SW_KEEPS 1        /* The values whose keys go to partition 0. */
#define SW_REDUCES_RUNS 2 /* The fold of each run's values. */
#define SW_SCANS_RUNS 3   /* For each value, the fold of its run so far. */
#define SW_NUMBERS_RUNS 4 /* For each key, the number of its run. */

#define SW_COMPACT_OPTIONS(X)                                                                      \
    X(rule, 0, 2, 3, 2, 2, 0) /* One of the rules above. */                                        \
    X(tests, 2, 0)            /* The caller's predicates; or 1 for an equality of runs' keys. */   \
    X(asked_mode, 1)          /* The algorithm's output mode. Kernels follow `mode`. */            \
    X(partitions, 3, 1)       /* 1 to SW_MOST_PARTITIONS. */                                       \
    X(stored_counts, 2, 1) /* The partitions whose sizes are stored: all, or all but the last. */  \
    X(zeroes_gaps, 0)      /* A scan stores zeros for the items that are in no segment. */         \
    X(flips_keys, 0)    /* The keys are read backwards, so the equality's operands swap places. */ \
    X(marks_kept, 1, 0) /* The args have `kept_bits`, and perhaps an `extent`. */

/* The last four are for the tile kernel. A stage is given by its offset in shared memory. */
#define SW_COMPACT_CONSTANTS(X)                                                                    \
    X(mode, 1, 2, 3, 2, 4, 0)         /* `asked_mode`, or a cheaper one if `out` discards all. */  \
    X(has_values, 1, 1, 1, 1, 1, 0)   /* Something is stored in `out`. */                          \
    X(aggregate_bytes, 8, 8, 8, 8, 4) /* sizeof(aggregate_t), as common.h asserts. */              \
    X(list_stage, 8192)               /* For the indices of the kept items. */                     \
    X(totals_stage, 16384)            /* For the runs' totals. */                                  \
    X(packs_kept, 0, 0, 0, 0, 0, 0,                                                                \
      1)                    /* Kept items go straight to their outputs' stages, with no list. */   \
    X(staged_rows, 0, 4, 0) /* Rows of 32 kept items that a warp stores at once, or 0. */

typedef struct {
    /* How many items each output can take. Those past that are counted, and not stored. */
    int64_t part_capacity[SW_MOST_PARTITIONS], out_capacity;
    sw_head_args heads;
    uint8_t *item_partitions; /* Scratch of the task kernels: a byte for each item of a window. */
    uint32_t *kept_bits;   /* Gets a bit for each item, which is set if it goes to partition 0. */
    const int64_t *extent; /* If given, only items from extent[0] up to extent[1] are kept. */
} sw_compact_args;

#ifndef SW_HOST
typedef sw_compact_args sw_args;

/* Generated for each call. If the mode folds, value_t is device/fold/params.h's acc_t. The tile
 * kernel has structs such as x_tile instead of some of these; see flags.cuh and scatter.cuh. */
SW_GENERATED_TYPE(compact_key_t, int32_t);
SW_GENERATED_TYPE(value_t, float);
SW_FUNCTION compact_key_t keys_at(const int64_t *params, int64_t i);
SW_FUNCTION value_t x_at(const int64_t *params, int64_t i);
SW_FUNCTION void part0_put(const int64_t *params, int64_t i, SW_IN(compact_key_t) value);
SW_FUNCTION void part1_put(const int64_t *params, int64_t i, SW_IN(compact_key_t) value);
SW_FUNCTION void part2_put(const int64_t *params, int64_t i, SW_IN(compact_key_t) value);
SW_FUNCTION void out_put(const int64_t *params, int64_t i, SW_IN(value_t) value);
SW_FUNCTION void counts_put(const int64_t *params, int64_t i, SW_IN(int64_t) value);

/* Under SW_BY_RUNS: whether two neighbouring keys are equal. */
SW_FUNCTION bool same_run(const int64_t *params, SW_IN(compact_key_t) a, SW_IN(compact_key_t) b);
/* Under the other rules: a key's partition. With one partition, 1 is for a key that is dropped. */
SW_FUNCTION int classify(const int64_t *params, SW_IN(compact_key_t) a);
#endif
