/* What the kernels of select, partition and the keyed algorithms share.
 *
 * Each key goes one of SW_WAYS ways, or none. classify() says which; or under SW_BY_RUNS, the first
 * key of each run goes way 0. The keys of way k are stored in `part<k>`. SW_SINK says what becomes
 * of the values, `x`, which go to `out`. */
#pragma once
#include "common/launch.h"
#include "common/sinks.h"

#define SW_FOLDS (SW_SINK == SW_REDUCES_RUNS || SW_SINK == SW_SCANS_RUNS)
/* With several ways, the last takes what the others leave, and needs no count. */
#define SW_COUNTS (SW_WAYS > 1 ? SW_WAYS - 1 : 1)
/* How many items each part can take, and then `out`. */
#define SW_ROOM(way) w[SW_ROOM_WORD + (way)]
#define SW_ROOM_OF_OUT SW_ROOM(3)

/* What a stretch of items amounts to. */
typedef struct {
    int64_t count[SW_COUNTS];
#if SW_FOLDS
    acc_t value; /* The fold of the values since the last run began, or of all if none did. */
#endif
} tally_t;

SW_FUNCTION tally_t merge(const int64_t *w, SW_IN(tally_t) a, SW_IN(tally_t) b) {
    tally_t both = b;
    for (int way = 0; way < SW_COUNTS; way++) both.count[way] += a.count[way];
#if SW_FOLDS
    if (b.count[0] == 0) both.value = combine(w, a.value, b.value);
#endif
    return both;
}

/* How many of the first `items`, of which `tally` is, went `way`. */
SW_FUNCTION int64_t count_of(SW_IN(tally_t) tally, int way, int64_t items) {
    if (way < SW_COUNTS) return tally.count[way];
    for (int other = 0; other < SW_COUNTS; other++) items -= tally.count[other];
    return items;
}

#if SW_FOLDS
SW_FUNCTION acc_t start_run(const int64_t *w, SW_IN(acc_t) item) {
    return SW_HAS_INIT ? combine(w, init_at(w, 0), item) : item;
}
#endif

/* Ends a launch, given the tally of all items so far. A run's fold is stored when the next run
 * begins, so the last one is left to this. */
SW_FUNCTION void end_launch(const sw_step *step, const int64_t *w, SW_IN(tally_t) total) {
    if (step->to) {
        *(tally_t *)step->to = total;
        return;
    }
    for (int way = 0; way < SW_WAYS; way++)
        counts_put(w, way, count_of(total, way, step->first + step->count));
#if SW_SINK == SW_REDUCES_RUNS
    if (total.count[0] > 0 && total.count[0] <= SW_ROOM_OF_OUT)
        out_put(w, total.count[0] - 1, total.value);
#endif
}
