// Floyd and Rivest's selection in long lines. A block samples its line, filters it into shared
// memory, and goes on by the steps of steps.cuh. If the bracket misses, a radix select over the
// line replaces it. Jobs that are too few or too long for that first go through rounds.
//
// It is compiled only with X(lines, 2, 1).
#pragma once
#include "families/order_statistics/steps.cuh"

constexpr int LINE_STRIP = SW_WARP_TILE_BYTES / WARP_SIZE / SW_ENTRY_BYTES;

// Sets the bounds of `bracket` from a sample of the source, for which `sample` has space. The
// source lacks the entries that are below the bracket already.
template <class Source>
SW_DEVICE void bound_by_sample(Block team, const int64_t *params, const job_t &job, int64_t number,
                               Source source, entry_t *sample, bracket_t &bracket) {
    constexpr int BATCH = 4; // The loads that a thread has in flight.
    const int bits = sw_sample_bits(int64_t(source.count), ARGS.sample_bits), size = 1 << bits;
    const uint64_t seed = next_seed(ARGS.seed, number);
#pragma unroll 1
    for (int own = team.thread(); own < size; own += BATCH * team.size()) {
        entry_t entries[BATCH];
#pragma unroll
        for (int j = 0; j < BATCH; j++)
            entries[j] = source.at(
                sampled_index(seed, lesser(own + j * team.size(), size - 1), source.count, bits));
#pragma unroll
        for (int j = 0; j < BATCH; j++)
            if (own + j * team.size() < size) sample[own + j * team.size()] = entries[j];
    }
    const sample_ranks_t ranks = ranks_in_sample(job.first_rank - bracket.below,
                                                 job.last_rank - bracket.below, source.count, size);
    const Range range = narrow(team, StoredSource{sample, count_t(size)}, greater(ranks.first, 0),
                               lesser(ranks.last, size - 1), ranks.slack);
    bracket.low = ranks.first < 0 ? 0 : range.low;
    bracket.high = ranks.last < size ? range.high : LAST_ENTRY;
}

// Either the job's line or its candidates from the last round.
struct AnySource {
    LineSource line;
    const entry_t *stored = nullptr;
    count_t count;

    // Sets `bracket` to the widest, with the totals of the earlier rounds.
    SW_DEVICE AnySource(const int64_t *params, const job_t &job, int64_t number, bracket_t &bracket)
        : line{params, job, job.length}, count(job.length) {
        bracket = widest_bracket();
        const int64_t slot = slot_with_candidates(params, &job, number);
        if (slot < 0) return;
        const bracket_t *earlier = bracket_in_slot(&ARGS.from, slot);
        stored = entries_in_slot(&ARGS.from, slot), count = earlier->count;
        bracket.below = earlier->below, bracket.has_nan = earlier->has_nan;
    }
    SW_DEVICE entry_t at(count_t i) const { return stored ? stored[i] : line.at(i); }
};

// ---- Rounds ----

// A block for each slot.
SW_KERNEL(choose_brackets, 1024) {
    const int64_t *params = launch.params;
    const Block team = {swath::dynamic_shared()};
    const int64_t number = job_of_slot(params, blockIdx.x);
    bracket_t bracket = widest_bracket();
    if (number >= 0) {
        const job_t job = job_at(params, number);
        const AnySource source(params, job, number, bracket);
        if (int64_t(source.count) > ARGS.to.capacity)
            bound_by_sample(team, params, job, number, source, entries_of(team), bracket);
    }
    bracket.job = number;
    if (threadIdx.x == 0) *bracket_in_slot(&ARGS.to, blockIdx.x) = bracket;
}

// Neighbouring blocks serve neighbouring slots, whose lines may share sectors of memory. Each warp
// gathers candidates in shared memory, and appends up to a tile of them at once.
SW_RESIDENT_KERNEL(filter_parts, 256, 4) {
    const int64_t *params = launch.params;
    const unsigned slots = unsigned(ARGS.slots), slot = blockIdx.x % slots;
    bracket_t *shared = bracket_in_slot(&ARGS.to, slot);
    const int64_t number = shared->job;
    if (number < 0) return;
    const entry_t low = shared->low, high = shared->high;
    const job_t job = job_at(params, number);
    bracket_t earlier;
    const AnySource source(params, job, number, earlier);

    constexpr unsigned TILE = LINE_STRIP * WARP_SIZE;
    entry_t *held = reinterpret_cast<entry_t *>(swath::dynamic_shared()) + own_warp() * TILE;
    unsigned count = 0;
    const auto append = [&] {
        __syncwarp();
        const count_t at = add_for_warp(&shared->count, count);
        entry_t *out = entries_in_slot(&ARGS.to, slot) + at;
        if (int64_t(at) + count <= ARGS.to.capacity)
#pragma unroll 1
            for (unsigned i = lane_index(); i < count; i += WARP_SIZE) out[i] = held[i];
        count = 0;
        __syncwarp();
    };
    const auto reserve = [&](unsigned n) {
        if (count + n > TILE) append();
        count += n;
        return held + (count - n);
    };
    const unsigned block_warps = blockDim.x / WARP_SIZE, warps = gridDim.x / slots * block_warps;
    const unsigned warp = blockIdx.x / slots * block_warps + own_warp();
    const Tally tally =
        source.stored ? filter_share<LINE_STRIP / 2>(StoredSource{source.stored, source.count},
                                                     warp, warps, low, high, reserve)
                      : filter_share<LINE_STRIP>(source.line, warp, warps, low, high, reserve);
    if (count) append();
    const count_t below = FINDS_BEST ? 0 : warp_sum(tally.below);
    if (below && lane_index() == 0) atomicAdd(&shared->below, below);
    if (spreads_nan(tally.greatest)) shared->has_nan = 1;
}

// ---- A block for each job ----

SW_DEVICE void select_by_block(Block team, const int64_t *params, int64_t number) {
    const job_t job = job_at(params, number);
    entry_t *finalists = entries_of(team), *candidates = finalists + ARGS.finalists;
    const unsigned capacity = unsigned(ARGS.capacity);
    bracket_t bracket;
    AnySource source(params, job, number, bracket);
    if (source.count > capacity)
        bound_by_sample(team, params, job, number, source, candidates, bracket);
#pragma unroll 1
    for (bool is_exact = false;; is_exact = true) {
        if (source.stored)
            collect<LINE_STRIP / 2>(team, StoredSource{source.stored, source.count}, bracket,
                                    candidates, capacity);
        else
            collect<LINE_STRIP>(team, source.line, bracket, candidates, capacity);
        if (encloses(&bracket, &job, capacity)) break;
        if (is_exact) return; // Another kernel has changed the items.
        const Range range = narrow(team, source.line, job.first_rank, job.last_rank, SW_SLACK);
        bracket = {range.low, range.high};
        source.stored = nullptr;
    }
    choose_finalists(team, params, job, candidates, finalists, bracket);
    store_results(team, params, job, finalists, bracket);
}

SW_KERNEL(select_in_long_lines, 1024) {
    const int64_t *params = launch.params;
    const Block team = {swath::dynamic_shared()};
    if (SW_LINES != SW_SEGMENTS_OF_ITEMS) {
#pragma unroll 1
        for (int64_t number = blockIdx.x; number < ARGS.jobs; number += gridDim.x)
            select_by_block(team, params, number);
        return;
    }
    // Most segments may be short, so the threads look at one each before the block visits any.
    const auto is_long = [&](int64_t number) {
        return number < ARGS.jobs && job_at(params, number).length > SW_WARP_LENGTH;
    };
    const int64_t blocks = gridDim.x, batch = blocks * team.size();
#pragma unroll 1
    for (int64_t start = blockIdx.x; start < ARGS.jobs; start += batch) {
        if (!team.any(is_long(start + team.thread() * blocks))) continue;
#pragma unroll 1
        for (int64_t first = start; first < lesser(start + batch, ARGS.jobs);
             first += WARP_SIZE * blocks)
#pragma unroll 1
            for (unsigned left = swath::warp_ballot(is_long(first + lane_index() * blocks)); left;
                 left &= left - 1)
                select_by_block(team, params, first + (__ffs(int(left)) - 1) * blocks);
    }
}
