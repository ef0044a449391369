/* What all the family's kernels share: entries, the jobs and their results, samples, and the slots
 * of rounds. params.h has the terms. */
#pragma once
#include "families/order_statistics/params.h"

#include "device/launch.h"
#include "families/order_statistics/margins.h"
#if SW_LINES == SW_SEGMENTS_OF_ITEMS
#include "device/segments.h"
#endif

#define ARGS (*args_of(params))
#define FINDS_BEST (SW_STORES == SW_STORES_BEST)

#if SW_ENTRY_BYTES == 8
typedef uint64_t entry_t;
#else
typedef unsigned __int128 entry_t;
#endif
#if SW_HAS_WIDE_INDICES
typedef unsigned long long count_t;
#else
typedef unsigned count_t;
#endif

#define WORD_SHIFT (4 * SW_ENTRY_BYTES)
#define LAST_ENTRY (~(entry_t)0)

SW_FUNCTION entry_t entry_of(word_t word, count_t index) {
    return (entry_t)word << WORD_SHIFT | index;
}
SW_FUNCTION word_t word_of(entry_t entry) { return (word_t)(entry >> WORD_SHIFT); }
SW_FUNCTION count_t index_of(entry_t entry) { return (count_t)entry; }

/* ---- Jobs ---- */

typedef struct {
    int64_t start, out; /* The indices of the line's first item, and of the job's first result. */
    int64_t origin;     /* For word_at(). */
    count_t length;     /* 0 if there is nothing to do. */
    count_t first_rank, last_rank;
    double weight; /* Of the last rank's item, in a value between two. */
} job_t;

SW_FUNCTION int64_t quotient(int64_t number, int64_t divisor) {
    return divisor == 1 ? number : (int64_t)((uint64_t)number / (uint64_t)divisor);
}

/* Sets the ranks and the weight of a quantile, as NumPy computes them. */
SW_FUNCTION void place_quantile(const int64_t *params, job_t *job, double fraction) {
    const int64_t last = (int64_t)job->length * ARGS.repeats - 1, rounding = ARGS.rounding;
    const double place = (double)last * fraction;
    int64_t rank = (int64_t)place;
    const double rest = place - (double)rank;
    if (rounding == SW_ROUNDS_UP) rank += rest > 0;
    if (rounding == SW_ROUNDS_TO_NEAREST) rank += rest > 0.5 || (rest == 0.5 && rank & 1);
    if (rank > last) rank = last;
    job->first_rank = job->last_rank = (count_t)quotient(rank, ARGS.repeats);
    if (SW_STORES == SW_STORES_BETWEEN && rank < last)
        job->last_rank = (count_t)quotient(rank + 1, ARGS.repeats);
    job->weight = rounding == SW_ROUNDS_TO_MIDDLE && rest > 0 ? 0.5 : rest;
}

SW_FUNCTION job_t job_at(const int64_t *params, int64_t number) {
    job_t job = sw_zero(job_t);
#if SW_LINES == SW_SEGMENTS_OF_ITEMS
    const int64_t end = end_offset(params, number);
    job.start = starts_at(params, number);
    if (is_valid_segment(params, job.start, end)) job.length = (count_t)(end - job.start);
    job.out = ARGS.boundaries[number];
    job.last_rank = (job.length < (count_t)ARGS.k ? job.length : (count_t)ARGS.k) - 1;
#else
    /* The quantiles of one line are neighbours, so that they share it in the cache. */
    const int64_t line = FINDS_BEST ? number : quotient(number, ARGS.fraction_count);
    job.start = line * ARGS.length;
    job.length = (count_t)ARGS.length;
    if (FINDS_BEST) {
        job.out = quotient(line, ARGS.out_stride) * (ARGS.k - 1) * ARGS.out_stride + line;
        job.last_rank = (count_t)ARGS.k - 1;
    } else {
        const int64_t which = number - line * ARGS.fraction_count;
        job.out = (ARGS.first_fraction + which) * ARGS.lines + line;
        place_quantile(params, &job, ARGS.fractions[which]);
    }
#endif
    job.origin = origin_at(params, job.start);
    return job;
}

/* An item's word, flipped so that the best is the least. */
SW_FUNCTION word_t word_in_line(const int64_t *params, const job_t *job, int64_t index) {
    return word_at(params, job->origin, index, ARGS.stride) ^ (word_t)(FINDS_BEST ? ARGS.flip : 0);
}

SW_FUNCTION entry_t entry_in_line(const int64_t *params, const job_t *job, count_t index) {
    return entry_of(word_in_line(params, job, (int64_t)index), index);
}

/* Whether the line's quantile is NaN, given its greatest word. */
SW_FUNCTION bool spreads_nan(word_t greatest) {
#if SW_SPREADS_NAN
    return greatest == nan_word();
#else
    return false;
#endif
}

/* ---- Results ---- */

SW_FUNCTION void store_best(const int64_t *params, const job_t *job, count_t rank, entry_t entry) {
    const int64_t at = job->out + (int64_t)rank * ARGS.out_stride, index = (int64_t)index_of(entry);
    const bool all_fit = SW_LINES != SW_SEGMENTS_OF_ITEMS;
    if (all_fit || at < ARGS.index_count) indices_put(params, at, index);
#if FINDS_BEST
    if (all_fit || at < ARGS.out_count) values_put(params, at, x_at(params, job->start + index));
#endif
}

/* Stores the quantile, given the indices of the items of its first and its last rank. */
SW_FUNCTION void store_quantile(const int64_t *params, const job_t *job, count_t first,
                                count_t last, bool is_nan) {
    item_t item = x_at(params, job->start + (int64_t)first);
#if SW_SPREADS_NAN
    if (is_nan) item = nan_item();
#endif
#if SW_STORES == SW_STORES_BETWEEN
    const item_t next = is_nan ? item : x_at(params, job->start + (int64_t)last);
    between_put(params, job->out, item, next, job->weight);
#else
    values_put(params, job->out, item);
#endif
}

/* ---- Samples ---- */

/* The index of entry `i` of a stratified sample: a random one from the i-th of 2^bits equal parts
 * of `count` entries. The hash is two rounds of multiplying and folding. */
SW_FUNCTION count_t sampled_index(uint64_t seed, unsigned i, count_t count, int bits) {
    uint32_t random = ((uint32_t)seed + i) * 0x9e3779b1U;
    random = (random ^ random >> 15 ^ (uint32_t)(seed >> 32)) * 0x85ebca6bU;
    random ^= random >> 13;
    const uint64_t place = (uint64_t)i << 32 | (uint32_t)(random * 0xc2b2ae35U);
    return (count_t)((unsigned __int128)place * count >> (32 + bits));
}

/* A seed for one sample of one job. */
SW_FUNCTION uint64_t next_seed(uint64_t seed, int64_t job) {
    seed = (seed + (uint64_t)job) * 0x9e3779b97f4a7c15U;
    return seed ^ seed >> 29;
}

/* The ranks, in a sample, of the entries that bound a bracket. One that lies outside the sample
 * leaves that end of the bracket open. */
typedef struct {
    int first, last, slack;
} sample_ranks_t;

SW_FUNCTION sample_ranks_t ranks_in_sample(count_t first, count_t last, count_t count, int size) {
    const float scale = (float)size / (float)count;
    const float low = (float)first * scale, high = (float)(last + 1) * scale;
    const float margin = sw_margin(high, (float)size, SW_SIGMAS);
    const float lowest = low - sw_margin(low, (float)size, SW_SIGMAS);
    return sw_make(sample_ranks_t, FINDS_BEST ? -1 : (int)lowest - 1, (int)(high + margin),
                   sw_margin_slack(margin));
}

/* ---- Rounds ---- */

/* A bracket, and what a pass over the line has found. */
typedef struct {
    entry_t low, high;
    int64_t job;          /* In a slot, the job that it serves, or -1. */
    count_t below, count; /* The entries below the bracket, and within it. */
    unsigned has_nan;
} bracket_t;

static_assert(sizeof(bracket_t) <= SW_BRACKET_BYTES, "the planner must allow more");

SW_FUNCTION bracket_t widest_bracket(void) { return sw_make(bracket_t, 0, LAST_ENTRY); }

/* Whether the candidates include the job's ranks, and have all been kept. */
SW_FUNCTION bool encloses(const bracket_t *bracket, const job_t *job, int64_t capacity) {
    return bracket->below <= job->first_rank && job->last_rank - bracket->below < bracket->count &&
           (int64_t)bracket->count <= capacity;
}

SW_FUNCTION bracket_t *bracket_in_slot(const sw_round *round, int64_t slot) {
    return (bracket_t *)sw_memory((int64_t)round->brackets + slot * SW_BRACKET_BYTES);
}

SW_FUNCTION entry_t *entries_in_slot(const sw_round *round, int64_t slot) {
    return (entry_t *)sw_memory((int64_t)round->entries) + slot * round->capacity;
}

/* The slot that would serve the job, or -1 if it is too short for rounds. */
SW_FUNCTION int64_t slot_of(const int64_t *params, const job_t *job, int64_t number) {
    if ((int64_t)job->length < ARGS.split_length) return -1;
    if (SW_LINES != SW_SEGMENTS_OF_ITEMS || !ARGS.slots_follow_items) return number;
    return quotient(job->start + ARGS.split_length - 1, ARGS.split_length);
}

/* The job that a slot serves, or -1. */
SW_FUNCTION int64_t job_of_slot(const int64_t *params, int64_t slot) {
    int64_t number = slot;
#if SW_LINES == SW_SEGMENTS_OF_ITEMS
    if (ARGS.slots_follow_items) number = segment_holding(params, slot * ARGS.split_length, 0);
#endif
    const job_t job = job_at(params, number);
    return slot_of(params, &job, number) == slot ? number : -1;
}

/* The slot of the last round that has the job's candidates. It is -1 if there has been no round for
 * the job, or if a bracket has missed. */
SW_FUNCTION int64_t slot_with_candidates(const int64_t *params, const job_t *job, int64_t number) {
    const int64_t slot = ARGS.from.brackets ? slot_of(params, job, number) : -1;
    if (slot < 0) return -1;
    const bracket_t *bracket = bracket_in_slot(&ARGS.from, slot);
    return bracket->job == number && encloses(bracket, job, ARGS.from.capacity) ? slot : -1;
}
