/* What the kernels of select, partition and the keyed algorithms share.
 *
 * Each key goes one of SW_WAYS ways, or none. classify() says which; or under SW_BY_RUNS, the first
 * key of each run goes way 0. The keys of way k are stored in `part<k>`. SW_SINK says what becomes
 * of the values, `x`, which go to `out`. */
#pragma once
#include "common/launch.h"
#include "common/marks.h"

#define SW_FOLDS (SW_SINK == SW_REDUCES_RUNS || SW_SINK == SW_SCANS_RUNS)
/* With several ways, the last takes what the others leave, and needs no count. */
#define SW_COUNTS (SW_WAYS > 1 ? SW_WAYS - 1 : 1)
#define SW_HAS_GAPS (SW_MARKS >= SW_MARKS_BOUNDARIES)
/* How many items each part can take, and then `out`. */
#define SW_ROOM(way) w[SW_ROOM_WORD + (way)]
#define SW_ROOM_OF_OUT SW_ROOM(3)

/* What a stretch of one launch's items amounts to. */
typedef struct {
    uint32_t count[SW_COUNTS];
#if SW_FOLDS
    acc_t value; /* The fold of the values since the last run began, or of all if none did. */
#endif
} tally_t;

static_assert(sizeof(tally_t) == SW_TALLY_BYTES, "the planner sized scratch for another tally");

SW_FUNCTION tally_t merge(const int64_t *w, SW_IN(tally_t) a, SW_IN(tally_t) b) {
    tally_t both = b;
    for (int way = 0; way < SW_COUNTS; way++) both.count[way] += a.count[way];
#if SW_FOLDS
    if (b.count[0] == 0) both.value = combine(w, a.value, b.value);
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
#define run_init(w, i) init_of(w, SW_ROW_OF(i))
#define is_inside(w, i) (inside_from(w, i) & 1)

#if SW_CHECKS_FOLD
SW_FUNCTION bool is_head(const int64_t *w, int64_t i) {
#if SW_BY_RUNS
    return i == 0 || !same_run(w, keys_at(w, i - 1), keys_at(w, i));
#else
    return heads_from(w, i) & 1;
#endif
}

/* How many items from `i` on, in `direction`, are no heads; at most `most`. */
SW_FUNCTION int64_t count_to_head(const int64_t *w, int64_t i, int direction, int64_t most) {
    int64_t count = 0;
    while (count < most && !is_head(w, i + direction * count)) count++;
    return count;
}
#define SW_LANE_REACH(w, stretch) count_to_head(w, (stretch).first, -1, 256)
#define SW_STARTS_LANE(w, i) is_head(w, i)
#endif

SW_FUNCTION acc_t start_run(const int64_t *w, int64_t i, SW_IN(acc_t) item) {
    return SW_HAS_INIT ? combine(w, run_init(w, i), item) : item;
}
#endif

/* Ends a launch, given the tally of its items. A run's fold is stored when the next run begins, so
 * the last one is left to this. */
SW_FUNCTION void end_launch(const sw_step *step, const int64_t *w, SW_IN(progress_t) earlier,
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
        counts_put(w, way, place_in_way(earlier, total, way, end));
#if SW_SINK == SW_REDUCES_RUNS
    const int64_t runs = place_in_way(earlier, total, 0, end);
    if (runs > 0 && runs <= SW_ROOM_OF_OUT) out_put(w, runs - 1, total.value);
#endif
}
