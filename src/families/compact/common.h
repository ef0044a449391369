/* Stream compaction: a prefix sum of each item's flag gives the kept items their places in the
 * output. It is CUB's DeviceSelect and DevicePartition; and, since a fold of values can ride along
 * with the prefix sum, also ReduceByKey, ScanByKey and DeviceRunLengthEncode. One kernel serves
 * all.
 *
 * Each item goes to one of SW_PARTITIONS partitions, or with a single partition possibly to none.
 * classify() decides by the item's key. For runs, partition 0 takes each run's first item, its
 * head, which is found by same_run() or given by head flags. The keys of partition k are stored in
 * the output `part<k>`. The output mode, SW_MODE, says what `out` gets of the values, `x`.
 *
 * This file has what the tile kernel and the task kernels share. */
#pragma once
#include "params.h"

#include "device/head_flags.h"
#include "device/launch.h"

/* The last of several partitions takes what the others leave, and so needs no count. */
#define SW_COUNTS (SW_PARTITIONS > 1 ? SW_PARTITIONS - 1 : 1)

/* What the prefix sum carries: a summary of consecutive items of one launch. */
typedef struct {
    uint32_t count[SW_COUNTS]; /* Of the items that go to each partition. */
#if SW_HAS_FOLD
    acc_t value; /* The fold of the values from the last head on, or of all if there is no head. */
#endif
} aggregate_t;

static_assert(sizeof(aggregate_t) == SW_AGGREGATE_BYTES, "the host expects another aggregate_t");

/* The operator of a segmented scan: a head in `b` cuts off the value of `a`. */
SW_FUNCTION aggregate_t join_aggregates(const int64_t *params, SW_IN(aggregate_t) a,
                                        SW_IN(aggregate_t) b) {
    aggregate_t both = b;
    for (int p = 0; p < SW_COUNTS; p++) both.count[p] += a.count[p];
#if SW_HAS_FOLD
    if (b.count[0] == 0) both.value = combine(params, a.value, b.value);
#endif
    return both;
}

/* What one launch leaves to the next. Its 64-bit counts let aggregates count in 32 bits. */
typedef struct {
    int64_t count[SW_COUNTS]; /* Over all launches so far. */
    aggregate_t open_run;     /* The fold of the last run so far, with counts of 0. */
} carry_t;

/* How many of the `items` items that `aggregate` summarises go to `partition`. */
SW_FUNCTION int64_t count_of(SW_IN(aggregate_t) aggregate, int partition, int64_t items) {
    if (partition < SW_COUNTS) return aggregate.count[partition];
    for (int other = 0; other < SW_COUNTS; other++) items -= aggregate.count[other];
    return items;
}

/* How many items before `index` go to `partition`, which is where its next item is stored. `prefix`
 * summarises those of this launch, and `carry` those of earlier ones. */
SW_FUNCTION int64_t output_offset(SW_IN(carry_t) carry, SW_IN(aggregate_t) prefix, int partition,
                                  int64_t index) {
    if (partition < SW_COUNTS) return carry.count[partition] + prefix.count[partition];
    for (int other = 0; other < SW_COUNTS; other++) index -= carry.count[other];
    return count_of(prefix, partition, index);
}

#define SW_KEPT_BITS ((uint32_t *)sw_memory((int64_t)args_of(params)->kept_bits))

#if SW_HAS_FOLD
/* The init of the run whose head is item `i`. Only rows can each have their own, and init_of() does
 * not evaluate the row otherwise. */
#define run_init(params, i) init_of(params, SW_ROW_OF(i))

#if SW_CHECKS_FOLD
SW_FUNCTION bool is_head(const int64_t *params, int64_t i) {
#if SW_RULE == SW_BY_RUNS
    return i == 0 || !same_run(params, keys_at(params, i - 1), keys_at(params, i));
#else
    return heads_from(params, i) & 1;
#endif
}

/* How many items lie before the first head, going from `i` in `direction`; at most `most`. */
SW_FUNCTION int64_t count_to_head(const int64_t *params, int64_t i, int direction, int64_t most) {
    int64_t count = 0;
    while (count < most && !is_head(params, i + direction * count)) count++;
    return count;
}

/* These keep the search of device/fold/check.h within one run. */
#ifdef SW_LINE_REACH
#error "include common.h before device/fold/check.h"
#endif
#define SW_LINE_REACH(params, range) count_to_head(params, (range).first, -1, 256)
#define SW_STARTS_LINE(params, i) is_head(params, i)
#endif

/* The fold of a run up to and including its head, which is item `i`. */
SW_FUNCTION acc_t start_run(const int64_t *params, int64_t i, SW_IN(acc_t) item) {
    return SW_HAS_INIT ? combine(params, run_init(params, i), item) : item;
}
#endif

/* One thread calls this with the aggregate of the launch's items. It leaves the carry for the next
 * launch. After the last launch it stores the counts instead, and the last run's fold: each of the
 * others is stored at the next run's head. */
SW_FUNCTION void end_launch(const sw_step *step, const int64_t *params, SW_IN(carry_t) carry,
                            SW_IN(aggregate_t) total) {
    const int64_t end = step->first + step->count;
    if (step->carry_out) {
        carry_t *next = (carry_t *)step->carry_out;
        next->open_run = total;
        for (int p = 0; p < SW_COUNTS; p++) {
            next->count[p] = output_offset(carry, total, p, end);
            next->open_run.count[p] = 0;
        }
        return;
    }
    for (int p = 0; p < SW_STORED_COUNTS; p++)
        counts_put(params, p, output_offset(carry, total, p, end));
#if SW_MODE == SW_REDUCES_RUNS
    const int64_t runs = output_offset(carry, total, 0, end);
    if (runs > 0 && runs <= args_of(params)->out_capacity) out_put(params, runs - 1, total.value);
#endif
}
