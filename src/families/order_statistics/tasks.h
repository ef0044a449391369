/* Floyd and Rivest's selection on the CPU. A task takes whole jobs. If they are few and long, one
 * round first spreads the filtering over all threads. A job whose bracket misses draws another
 * sample. */
#pragma once
#include "families/order_statistics/partial_sort.h"

#include "device/task.h"

enum {
    STRIP = 64,          /* The items that a vector loop tests at once, for a mask of one word. */
    BATCH = 512,         /* The candidates that a task of a round appends at once. */
    COLUMNS = 32,        /* Of bracket_by_minima(). */
    MINIMA_LENGTH = 8192 /* The longest line for which that beats a sample. */
};

/* Adds up to a strip of items to the bracket's totals, and stores the candidates among them at
 * `out`. Returns their number.
 *
 * A vector loop compares only words, and flags each item in a byte. Ties with a bound go by their
 * indices, which settles them all at once in a strip that lies to one side of the bound's. The
 * items that may be candidates are then compared exactly. */
SW_FUNCTION int filter_strip(const int64_t *params, const job_t *job, count_t start, int count,
                             bracket_t *bracket, entry_t *out) {
    enum { MAY_BE_WITHIN, IS_BELOW, IS_NAN }; /* The bits of a flag. */
    const uint64_t each_byte = 0x0101010101010101U;
    word_t low = word_of(bracket->low), high = word_of(bracket->high);
    low += low != ~(word_t)0 && start + STRIP <= index_of(bracket->low);
    high -= high != 0 && start > index_of(bracket->high);
    word_t words[STRIP];
    uint8_t flags[STRIP] = {0};
    SW_ITEMS_ARE_INDEPENDENT
    for (int i = 0; i < count; i++) {
        const word_t word = words[i] = word_in_line(params, job, (int64_t)start + i);
        const word_t is_below = !FINDS_BEST && word < low, is_nan = spreads_nan(word);
        flags[i] = (uint8_t)(((word_t)(word <= high) & ~is_below) + (is_below << IS_BELOW) +
                             (is_nan << IS_NAN));
    }
    uint64_t mask = 0, below = 0, any = 0;
    for (int i = 0; i < STRIP; i += 8) {
        uint64_t eight;
        sw_move_bytes(&eight, flags + i, 8);
        mask |= (eight & each_byte) * 0x0102040810204080U >> 56 << i; /* Packs a bit of each. */
        below += eight >> IS_BELOW & each_byte, any |= eight;
    }
    if (!FINDS_BEST) bracket->below += (count_t)(below * each_byte >> 56);
    if (SW_SPREADS_NAN) bracket->has_nan |= (any >> IS_NAN & each_byte) != 0;
    int kept = 0;
    for (; mask; mask &= mask - 1) {
        const int i = __builtin_ctzll(mask);
        const entry_t entry = out[kept] = entry_of(words[i], start + (count_t)i);
        const bool is_below = !FINDS_BEST && entry < bracket->low;
        bracket->below += is_below;
        kept += !is_below & (entry <= bracket->high);
    }
    return kept;
}

/* Filters the items from `*start` up to `end` while `out`, which holds `capacity` entries, has
 * space for a strip. Advances `*start`, and returns the number of candidates. */
SW_ROUTINE int64_t filter(const int64_t *params, const job_t *given, count_t *start, count_t end,
                          bracket_t *totals, entry_t *out, int64_t capacity) {
    const job_t job = *given;
    bracket_t bracket = *totals;
    int64_t kept = 0;
    count_t at = *start;
    for (; end - at >= STRIP && kept + STRIP <= capacity; at += STRIP)
        kept += filter_strip(params, &job, at, STRIP, &bracket, out + kept);
    if (at < end && kept + (int64_t)(end - at) <= capacity)
        kept += filter_strip(params, &job, at, (int)(end - at), &bracket, out + kept), at = end;
    *start = at, *totals = bracket;
    return kept;
}

/* A bracket from a sample, for which `sample` has space. */
SW_ROUTINE bracket_t bracket_by_sample(const int64_t *params, const job_t *job, uint64_t seed,
                                       entry_t *sample) {
    const int bits = sw_sample_bits((int64_t)job->length, ARGS.sample_bits), size = 1 << bits;
    for (int i = 0; i < size; i++)
        sample[i] = entry_in_line(params, job, sampled_index(seed, (unsigned)i, job->length, bits));
    const sample_ranks_t ranks =
        ranks_in_sample(job->first_rank, job->last_rank, job->length, size);
    bracket_t bracket = widest_bracket();
    int rest = size;
    if (ranks.last < size) {
        sort_ranks(sample, size, ranks.last, ranks.last, seed);
        bracket.high = sample[ranks.last], rest = ranks.last + 1;
    }
    if (ranks.first >= 0) {
        sort_ranks(sample, rest, ranks.first, ranks.first, seed);
        bracket.low = sample[ranks.first];
    }
    return bracket;
}

/* A bracket for a few best items. With the line laid out in COLUMNS, the k least of the columns'
 * minima are k different items, so the k-th of them bounds the best k. */
SW_FUNCTION bracket_t bracket_by_minima(const int64_t *params, const job_t *job) {
    word_t minima[COLUMNS], bound = 0;
    for (int i = 0; i < COLUMNS; i++) minima[i] = ~(word_t)0;
    for (int64_t start = 0; start + COLUMNS <= (int64_t)job->length; start += COLUMNS) {
        SW_ITEMS_ARE_INDEPENDENT
        for (int i = 0; i < COLUMNS; i++) {
            const word_t word = word_in_line(params, job, start + i);
            minima[i] = word < minima[i] ? word : minima[i];
        }
    }
    word_t ranks[COLUMNS] = {0};
    for (int other = 0; other < COLUMNS; other++)
        for (int i = 0; i < COLUMNS; i++) ranks[i] += minima[other] < minima[i];
    for (int i = 0; i < COLUMNS; i++) {
        const word_t word = ranks[i] <= job->last_rank ? minima[i] : 0;
        bound = word > bound ? word : bound;
    }
    return sw_make(bracket_t, 0, entry_of(bound, ~(count_t)0));
}

/* Fills `entries` with candidates that enclose the job's ranks. */
SW_FUNCTION bracket_t find_candidates(const int64_t *params, const job_t *job, uint64_t seed,
                                      entry_t *entries) {
    const bool fits = (int64_t)job->length <= ARGS.capacity;
    const bool has_minima = FINDS_BEST && fits && job->last_rank < COLUMNS * 3 / 4 &&
                            job->length >= 2 * COLUMNS && job->length <= MINIMA_LENGTH;
    bracket_t bracket = widest_bracket();
    if (fits && !has_minima && (int64_t)job->length <= ARGS.finalists) {
        for (count_t i = 0; i < job->length; i++) {
            entries[i] = entry_in_line(params, job, i);
            bracket.has_nan |= spreads_nan(word_of(entries[i]));
        }
        bracket.count = job->length;
        return bracket;
    }
    for (bool is_first = true;; is_first = false, seed = next_seed(seed, 1)) {
        bracket = has_minima && is_first ? bracket_by_minima(params, job)
                                         : bracket_by_sample(params, job, seed, entries);
        count_t at = 0;
        bracket.count =
            (count_t)filter(params, job, &at, job->length, &bracket, entries, ARGS.capacity);
        if (at == job->length && encloses(&bracket, job, ARGS.capacity)) return bracket;
    }
}

SW_TASK(choose_brackets) {
    const int64_t number = job_of_slot(params, task);
    bracket_t bracket = widest_bracket();
    if (number >= 0) {
        const job_t job = job_at(params, number);
        bracket = bracket_by_sample(params, &job, next_seed(ARGS.seed, number),
                                    entries_in_slot(&ARGS.to, task));
    }
    bracket.job = number;
    *bracket_in_slot(&ARGS.to, task) = bracket;
}

/* Each slot has the step's count of tasks. */
SW_TASK(filter_parts) {
    const int64_t slot = task / step->count, part = task % step->count;
    bracket_t *shared = bracket_in_slot(&ARGS.to, slot);
    if (shared->job < 0) return;
    const job_t job = job_at(params, shared->job);
    const int64_t length = (int64_t)job.length, part_length = length / step->count + 1;
    count_t at = (count_t)at_most(part * part_length, length);
    const count_t end = (count_t)at_most((part + 1) * part_length, length);
    bracket_t own = sw_make(bracket_t, shared->low, shared->high);
    while (at < end) {
        entry_t batch[BATCH];
        const int64_t kept = filter(params, &job, &at, end, &own, batch, BATCH);
        const int64_t first = (int64_t)__atomic_fetch_add(&shared->count, kept, __ATOMIC_RELAXED);
        if (first + kept <= ARGS.to.capacity)
            sw_move_bytes(entries_in_slot(&ARGS.to, slot) + first, batch, kept * sizeof *batch);
    }
    __atomic_fetch_add(&shared->below, own.below, __ATOMIC_RELAXED);
    __atomic_fetch_or(&shared->has_nan, own.has_nan, __ATOMIC_RELAXED);
}

SW_FUNCTION void finish_job(const int64_t *params, int64_t number, entry_t *entries) {
    const job_t job = job_at(params, number);
    if (job.length == 0) return;
    const uint64_t seed = next_seed(ARGS.seed, number);
    const int64_t slot = slot_with_candidates(params, &job, number);
    if (slot >= 0) entries = entries_in_slot(&ARGS.from, slot);
    const bracket_t bracket = slot >= 0 ? *bracket_in_slot(&ARGS.from, slot)
                                        : find_candidates(params, &job, seed, entries);
    const count_t first = job.first_rank - bracket.below, last = job.last_rank - bracket.below;
    sort_ranks(entries, (int64_t)bracket.count, (int64_t)first, (int64_t)last, seed);
    if (FINDS_BEST)
        for (count_t rank = 0; rank <= last; rank++) store_best(params, &job, rank, entries[rank]);
    else
        store_quantile(params, &job, index_of(entries[first]), index_of(entries[last]),
                       bracket.has_nan);
}

/* Each task has the step's count of jobs, and its own part of the workspace. */
SW_TASK(finish_jobs) {
    for (int64_t i = task * step->count; i < at_most((task + 1) * step->count, ARGS.jobs); i++) {
        finish_job(params, i, (entry_t *)ARGS.workspace + task * ARGS.capacity);
    }
}
