// Selection in short lines, which are read once into shared memory. A thread sorts each of many
// very short ones by insertion, and a warp takes any other through the steps of steps.cuh.
//
// It is compiled only with X(lines, 2, 0).
#pragma once
#include "families/order_statistics/steps.cuh"

// `column` has the thread's entries, a warp's width apart, so that lanes never share a bank.
SW_DEVICE void select_by_thread(const int64_t *params, const job_t &job, entry_t *column) {
    const int length = int(job.length), last = int(job.last_rank);
    word_t greatest = 0;
    // A load cannot pass a store that might alias it, so a batch is loaded before any is stored.
    constexpr int BATCH = 4;
#pragma unroll 1
    for (int first = 0; first < length; first += BATCH) {
        entry_t entries[BATCH];
#pragma unroll
        for (int j = 0; j < BATCH; j++)
            entries[j] = entry_in_line(params, &job, lesser(first + j, length - 1));
#pragma unroll
        for (int j = 0; j < BATCH; j++) {
            if (first + j < length) column[(first + j) * WARP_SIZE] = entries[j];
            greatest = greater(greatest, word_of(entries[j]));
        }
    }
    // Only the entries up to the last rank are kept in order.
#pragma unroll 1
    for (int i = 1; i < length; i++) {
        const entry_t entry = column[i * WARP_SIZE];
        entry_t *at = column + lesser(i, last + 1) * WARP_SIZE;
#pragma unroll 1
        for (; at != column && entry < at[-WARP_SIZE]; at -= WARP_SIZE) *at = at[-WARP_SIZE];
        *at = entry;
    }
    if (FINDS_BEST)
#pragma unroll 2
        for (int rank = 0; rank <= last; rank++)
            store_best(params, &job, rank, column[rank * WARP_SIZE]);
    else
        store_quantile(params, &job, index_of(column[job.first_rank * WARP_SIZE]),
                       index_of(column[last * WARP_SIZE]), spreads_nan(greatest));
}

// A word that at least `count` items do not exceed. The lanes' minima are different items, so the
// count-th least of their values will do.
SW_DEVICE word_t bound_by_minima(word_t minimum, int count) {
    word_t own = ~minimum, best = 0;
#pragma unroll 4
    for (int i = 0; i < count; i++) {
        best = warp_greatest(own);
        own = own == best ? 0 : own;
    }
    return ~best;
}

// The least and the greatest of a lane's words.
struct Extremes {
    word_t least = ~word_t(0), greatest = 0;
};

// Copies a tile of the line to shared memory. Beyond the line's end, a lane rereads its last item.
template <int STRIP, bool IS_WHOLE>
SW_DEVICE void load_tile(LineSource line, count_t start, entry_t *out, Extremes &extremes) {
    const count_t own = start + lane_index();
    entry_t entries[STRIP];
#pragma unroll
    for (int j = 0; j < STRIP; j++)
        entries[j] = IS_WHOLE ? line.at(own, j * WARP_SIZE)
                              : line.at(lesser(own + j * WARP_SIZE, line.count - 1));
#pragma unroll
    for (int j = 0; j < STRIP; j++) {
        if (!IS_WHOLE && own + j * WARP_SIZE >= line.count) continue;
        (out + own)[j * WARP_SIZE] = entries[j];
        extremes.least = lesser(extremes.least, word_of(entries[j]));
        extremes.greatest = greater(extremes.greatest, word_of(entries[j]));
    }
}

SW_DEVICE void select_by_warp(Warp team, const int64_t *params, const job_t &job) {
    constexpr int STRIP = 8, MOST_BY_MINIMA = 24;
    entry_t *finalists = entries_of(team), *candidates = finalists + ARGS.finalists;
    const LineSource line = {params, job, job.length};
    Extremes extremes;
    count_t start = 0;
#pragma unroll 1
    for (; start + STRIP * WARP_SIZE <= job.length; start += STRIP * WARP_SIZE)
        load_tile<STRIP, true>(line, start, candidates, extremes);
#pragma unroll 1
    for (; start < job.length; start += STRIP / 2 * WARP_SIZE)
        load_tile<STRIP / 2, false>(line, start, candidates, extremes);
    team.sync();
    bracket_t bracket = widest_bracket();
    bracket.has_nan = SW_SPREADS_NAN && team.any(spreads_nan(extremes.greatest));
    bool has_finalists = false;
    if (FINDS_BEST && job.last_rank < MOST_BY_MINIMA && job.length > WARP_SIZE) {
        bracket.high =
            entry_of(bound_by_minima(extremes.least, int(job.last_rank) + 1), ~count_t(0));
        collect<STRIP>(team, StoredSource{candidates, job.length}, bracket, finalists,
                       unsigned(ARGS.finalists));
        has_finalists = bracket.count <= count_t(ARGS.finalists);
    }
    if (!has_finalists) {
        bracket.count = job.length;
        // Two entries a lane are ranked sooner than they are narrowed down.
        if (job.length <= 2 * WARP_SIZE)
            finalists = candidates;
        else
            choose_finalists(team, params, job, candidates, finalists, bracket);
    }
    store_results(team, params, job, finalists, bracket);
}

// Each warp has the step's count of bytes in shared memory. Of segments, it skips the long ones.
SW_RESIDENT_KERNEL(select_in_short_lines, 256, 5) {
    const int64_t *params = launch.params;
    const Warp team = {swath::dynamic_shared() + own_warp() * int(launch.step.count)};
    const int64_t warps = int64_t(gridDim.x) * (blockDim.x / WARP_SIZE), each = ARGS.warp_jobs;
    const int64_t warp = int64_t(blockIdx.x) * (blockDim.x / WARP_SIZE) + own_warp();
    // Lines of one length have a loop of their own, in which the compiler sees that lanes agree.
    constexpr bool ARE_UNEVEN = SW_LINES == SW_SEGMENTS_OF_ITEMS;
    if (!ARE_UNEVEN && each == 1) {
#pragma unroll 1
        for (int64_t number = warp; number < ARGS.jobs; number += warps) {
            select_by_warp(team, params, job_at(params, number));
            team.sync();
        }
        return;
    }
#pragma unroll 1
    for (int64_t first = warp * each; first < ARGS.jobs; first += warps * each) {
        unsigned left = 1; // A bit for each job that needs the whole warp.
        if (!ARE_UNEVEN || each > 1) {
            const int64_t number = first + lane_index();
            const job_t job = number < ARGS.jobs ? job_at(params, number) : job_t{};
            if (job.length > 0 && job.length <= SW_THREAD_LENGTH)
                select_by_thread(params, job,
                                 reinterpret_cast<entry_t *>(team.memory) + lane_index());
            left =
                swath::warp_ballot(job.length > SW_THREAD_LENGTH && job.length <= SW_WARP_LENGTH);
            team.sync();
        }
#pragma unroll 1
        for (; ARE_UNEVEN && left; left &= left - 1) {
            const job_t job = job_at(params, first + (__ffs(int(left)) - 1));
            if (job.length > 0 && job.length <= SW_WARP_LENGTH) select_by_warp(team, params, job);
            team.sync();
        }
    }
}
