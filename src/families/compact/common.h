/* What the kernels of select, partition and the keyed algorithms share.
 *
 * Each key goes one of SW_PARTITIONS partitions, or none. classify() says which; or under
 * SW_BY_RUNS, the first key of each run goes way 0. The keys of way k are stored in `part<k>`.
 * SW_MODE says what becomes of the values, `x`, which go to `out`. */
#pragma once
#include "device/head_flags.h"
#include "device/launch.h"

#define SW_FOLDS (SW_MODE == SW_REDUCES_RUNS || SW_MODE == SW_SCANS_RUNS)
/* With several partitions, the last takes what the others leave, and needs no count. */
#define SW_COUNTS (SW_PARTITIONS > 1 ? SW_PARTITIONS - 1 : 1)
#define SW_HAS_GAPS (SW_HEADS >= SW_HEADS_OF_BOUNDARIES)
/* How many items each part can take, and then `out`. */
#define SW_ROOM(way) params[SW_ROOM_WORD + (way)]
#define SW_ROOM_OF_OUT SW_ROOM(3)

/* What a stretch of one launch's items amounts to. */
typedef struct {
    uint32_t count[SW_COUNTS];
#if SW_FOLDS
    acc_t value; /* The fold of the values since the last run began, or of all if none did. */
#endif
} tally_t;

static_assert(sizeof(tally_t) == SW_TALLY_BYTES, "the planner sized scratch for another tally");

SW_FUNCTION tally_t merge(const int64_t *params, SW_IN(tally_t) a, SW_IN(tally_t) b) {
    tally_t both = b;
    for (int way = 0; way < SW_COUNTS; way++) both.count[way] += a.count[way];
#if SW_FOLDS
    if (b.count[0] == 0) both.value = combine(params, a.value, b.value);
#endif
    return both;
}

/* What one launch leaves to the next. */
typedef struct {
    int64_t done[SW_COUNTS];
    tally_t open; /* The run that is not over, with counts of 0. */
} progress_t;

/* How many of `items`, of which `tally` is, went `way`. */
SW_FUNCTION int64_t count_of(SW_IN(tally_t) tally, int way, int64_t items) {
    if (way < SW_COUNTS) return tally.count[way];
    for (int other = 0; other < SW_COUNTS; other++) items -= tally.count[other];
    return items;
}

/* How many of the items before `index` went `way`. `tally` is of those in this launch. */
SW_FUNCTION int64_t place_in_way(SW_IN(progress_t) progress, SW_IN(tally_t) tally, int way,
                                 int64_t index) {
    if (way < SW_COUNTS) return progress.done[way] + tally.count[way];
    for (int other = 0; other < SW_COUNTS; other++) index -= progress.done[other];
    return count_of(tally, way, index);
}

#if SW_FOLDS
#define run_init(params, i) init_of(params, SW_ROW_OF(i))
#define is_inside(params, i) (inside_from(params, i) & 1)

#if SW_CHECKS_FOLD
SW_FUNCTION bool is_head(const int64_t *params, int64_t i) {
#if SW_BY_RUNS
    return i == 0 || !same_run(params, keys_at(params, i - 1), keys_at(params, i));
#else
    return heads_from(params, i) & 1;
#endif
}

/* How many items from `i` on, in `direction`, are no heads; at most `most`. */
SW_FUNCTION int64_t count_to_head(const int64_t *params, int64_t i, int direction, int64_t most) {
    int64_t count = 0;
    while (count < most && !is_head(params, i + direction * count)) count++;
    return count;
}
#define SW_LANE_REACH(params, stretch) count_to_head(params, (stretch).first, -1, 256)
#define SW_STARTS_LANE(params, i) is_head(params, i)
#endif

SW_FUNCTION acc_t start_run(const int64_t *params, int64_t i, SW_IN(acc_t) item) {
    return SW_HAS_INIT ? combine(params, run_init(params, i), item) : item;
}
#endif

/* Ends a launch, given the tally of its items. A run's fold is stored when the next run begins, so
 * the last one is left to this. */
SW_FUNCTION void end_launch(const sw_step *step, const int64_t *params, SW_IN(progress_t) earlier,
                            SW_IN(tally_t) total) {
    const int64_t end = step->first + step->count;
    if (step->to) {
        progress_t *next = (progress_t *)step->to;
        next->open = total;
        for (int way = 0; way < SW_COUNTS; way++) {
            next->done[way] = place_in_way(earlier, total, way, end);
            next->open.count[way] = 0;
        }
        return;
    }
    for (int way = 0; way < SW_STORED_COUNTS; way++)
        counts_put(params, way, place_in_way(earlier, total, way, end));
#if SW_MODE == SW_REDUCES_RUNS
    const int64_t runs = place_in_way(earlier, total, 0, end);
    if (runs > 0 && runs <= SW_ROOM_OF_OUT) out_put(params, runs - 1, total.value);
#endif
}
