/* A histogram on the CPU. Each task takes an equal share, and counts into a table that is free. */
#include "families/histogram/sum_tables.h"

enum { BATCH = 256 };

SW_FUNCTION int64_t share_start(const sw_step *step, int64_t task) {
    const int64_t longer = step->count % step->groups;
    return step->count / step->groups * task + (task < longer ? task : longer);
}

SW_FUNCTION void report_to(sw_survey *survey, const sw_step *step, int64_t task, sw_maxima mine) {
    survey->parts[task] = mine;
    if (task == 0) survey->count = step->groups;
}

SW_FUNCTION sw_maxima merged(const sw_survey *survey) {
    sw_maxima all = no_maxima();
    for (int64_t part = 0; part < survey->count; part++) all = larger_of(all, survey->parts[part]);
    return all;
}

SW_TASK(find_extent) {
#if SW_FINDS_RANGE
    sw_desk *desk = step->from;
    rank_t least = ~(rank_t)0, greatest = 0;
    const int64_t first = share_start(step, task), end = share_start(step, task + 1);
    SW_PRAGMA(omp simd reduction(min : least) reduction(max : greatest))
    for (int64_t i = first; i < end; i++) {
        const rank_t rank = rank_of(x_at(params, i));
        least = rank < least ? rank : least;
        greatest = rank > greatest ? rank : greatest;
    }
    report_to(&desk->extent, step, task, extent_of_ranks(least, greatest));
#endif
}

SW_TASK(prepare_bins) {
    sw_desk *desk = step->from;
    const range_t range = range_of(params, SW_FINDS_RANGE ? merged(&desk->extent) : no_maxima());
    const frame_t frame = frame_of(params, range);
    const int end = (int)share_start(step, task + 1);
    sw_maxima margins = no_maxima();
    for (int k = (int)share_start(step, task); k < end; k++)
        margins = larger_of(margins, prepare_edge(step, params, range, frame, k));
    report_to(&desk->margins, step, task, margins);
    if (task == 0) sw_set_bytes(desk->is_taken, 0, sizeof desk->is_taken);
}

/* A byte has so few values that those are counted, and find their bins afterwards. Several
 * counters for each keep equal neighbours from waiting for each other. */
SW_FUNCTION void count_bytes(const int64_t *params, const ruler_t *ruler, int64_t i, int64_t end,
                             uint64_t *table) {
    enum { WAYS = 4, VALUES = 256 };
    uint64_t seen[VALUES][WAYS] = {0};
    for (; i + WAYS <= end; i += WAYS)
        for (int way = 0; way < WAYS; way++) seen[(uint8_t)x_at(params, i + way)][way]++;
    for (; i < end; i++) seen[(uint8_t)x_at(params, i)][0]++;
    sample_t samples[VALUES];
    uint32_t bins[VALUES];
    for (int value = 0; value < VALUES; value++) samples[value] = (sample_t)value;
    bisect_bins(ruler, samples, VALUES, bins);
    for (int value = 0; value < VALUES; value++)
        for (int way = 0; way < WAYS; way++) table[bins[value]] += seen[value][way];
}

SW_FUNCTION void count_batch(const int64_t *params, const ruler_t *ruler, int64_t first, int count,
                             uint64_t *table) {
    sample_t samples[BATCH];
    uint32_t places[BATCH], bins[BATCH];
    int doubts = 0;
    SW_ITEMS_ARE_INDEPENDENT
    for (int k = 0; k < count; k++) samples[k] = x_at(params, first + k);
    if (ruler->bisects) {
        bisect_bins(ruler, samples, count, bins);
    } else {
        SW_ITEMS_ADD_TO(doubts)
        for (int k = 0; k < count; k++) {
            places[k] = guess_place(ruler, samples[k]);
            bins[k] = places[k] >> ruler->fraction;
            doubts += is_doubtful(ruler, places[k]);
        }
        for (int k = 0; doubts && k < count; k++)
            bins[k] -= samples[k] < start_to_check(ruler, places[k], samples[k]);
    }
#pragma GCC unroll 4
    for (int k = 0; k < count; k++) table[bins[k]]++;
}

SW_TASK(count_samples) {
    sw_desk *desk = step->from;
    const ruler_t ruler = ruler_of(params, desk, merged(&desk->margins));
    int64_t mine = 0;
    while (__atomic_test_and_set(&desk->is_taken[mine], __ATOMIC_ACQUIRE))
        mine = (mine + 1) % TABLE_COUNT;
    uint64_t *table = (uint64_t *)step->to + mine * TABLE_LENGTH;
    const int64_t first = share_start(step, task), end = share_start(step, task + 1);
    if (sizeof(sample_t) == 1)
        count_bytes(params, &ruler, first, end, table);
    else
        for (int64_t i = first; i < end; i += BATCH)
            count_batch(params, &ruler, i, end - i < BATCH ? (int)(end - i) : BATCH, table);
    __atomic_clear(&desk->is_taken[mine], __ATOMIC_RELEASE);
}
