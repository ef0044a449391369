// The steps of a selection by a team: a radix select, a filter, and the sort of the few entries
// that are left, the *finalists*.
#pragma once
#include "families/order_statistics/teams.cuh"

// ---- Radix select ----

SW_DEVICE int bit_length(uint64_t number) { return 64 - __clzll((long long)number); }
SW_DEVICE int bit_length(unsigned __int128 number) {
    return number >> 64 ? 64 + bit_length(uint64_t(number >> 64)) : bit_length(uint64_t(number));
}

// Counts the source's entries within `range` in equal bins from the least to the greatest of them.
// The ends of the team's state that were `range` then become the bins that hold their ranks.
template <class Team, class Source>
SW_DEVICE void split_range(Team team, Source source, Range range, const count_t (&ranks)[2]) {
    count_t *bins = bins_of(team), *own_bins = bins + Team::BINS_EACH * team.thread();
#pragma unroll
    for (int b = 0; b < Team::BINS_EACH; b++) bins[b * team.size() + team.thread()] = 0;
    entry_t least = range.high, greatest = range.low;
#pragma unroll 2
    for (count_t i = team.thread(); i < source.count; i += team.size()) {
        const entry_t entry = source.at(i);
        if (range.low <= entry && entry <= range.high)
            least = lesser(least, entry), greatest = greater(greatest, entry);
    }
    team.bound(least, greatest);
    const entry_t span = greatest - least;
    const int shift =
        greater(0, bit_length(span) - swath::highest_bit(unsigned(Team::BINS_EACH * team.size())));
#pragma unroll 2
    for (count_t i = team.thread(); i < source.count; i += team.size()) {
        const entry_t offset = source.at(i) - least;
        if (offset <= span) atomicAdd(bins + unsigned(offset >> shift), count_t(1));
    }
    team.sync();
    count_t sum = 0;
#pragma unroll
    for (int b = 0; b < Team::BINS_EACH; b++) sum += own_bins[b];
    const count_t before = range.below + team.sum_before(sum);
#pragma unroll
    for (int end = FINDS_BEST; end < 2; end++) {
        if (ranks[end] - before >= sum) continue;
        Range bin = {0, 0, before, own_bins[0]};
        int b = 0;
        while (ranks[end] - bin.below >= bin.count)
            bin.below += bin.count, bin.count = own_bins[++b];
        bin.low = least + (entry_t(unsigned(Team::BINS_EACH * team.thread() + b)) << shift);
        bin.high = bin.low + lesser(greatest - bin.low, (entry_t(1) << shift) - 1);
        state_of(team).ends[end] = bin;
    }
    team.sync();
}

// A range that has the source's entries of the ranks from `first` to `last`, and at most `slack`
// more at either end. Each step takes at least 8 bits off the width of one end, and in practice one
// or two suffice. The source must be complete when the team next synchronises.
template <class Team, class Source>
SW_DEVICE Range narrow(Team team, Source source, count_t first, count_t last, count_t slack) {
    Range *ends = state_of(team).ends;
    team.sync();
    if (team.thread() < 2) ends[team.thread()] = {0, LAST_ENTRY, 0, source.count};
    team.sync();
#pragma unroll 1
    for (int step = 0;; step++) {
        const Range low = ends[0], high = ends[1];
        const count_t end = high.below + high.count;
        const bool is_low_loose = !FINDS_BEST && first - low.below > slack && low.low < low.high;
        const bool is_high_loose = end - 1 - last > slack && high.low < high.high;
        // The steps run out only if another kernel changes the items meanwhile.
        if ((!is_low_loose && !is_high_loose) || step > 2 * SW_ENTRY_BYTES)
            return {low.low, high.high, low.below, end - low.below};
        split_range(team, source, is_low_loose ? low : high, {first, last});
    }
}

// ---- Filtering ----

// What one thread has seen of a source.
struct Tally {
    count_t below = 0;
    word_t greatest = 0;
};

// Filters one tile of a warp. The lanes' candidates go side by side to where reserve(count) says,
// which is NULL if there is no space.
template <int STRIP, bool IS_WHOLE, class Source, class Reserve>
SW_DEVICE void filter_tile(Source source, count_t start, entry_t low, entry_t high, Tally &tally,
                           Reserve reserve) {
    const count_t own = start + lane_index();
    const auto exists = [&](int j) { return IS_WHOLE || own + j * WARP_SIZE < source.count; };
    entry_t entries[STRIP];
#pragma unroll
    for (int j = 0; j < STRIP; j++)
        entries[j] = IS_WHOLE ? source.at(own, j * WARP_SIZE)
                              : source.at(lesser(own + j * WARP_SIZE, source.count - 1));
    unsigned kept = 0;
#pragma unroll
    for (int j = 0; j < STRIP; j++) {
        const bool is_below = !FINDS_BEST && entries[j] < low;
        if (is_below && exists(j)) tally.below++;
        if (!is_below && entries[j] <= high && exists(j)) kept |= 1U << j;
        if (SW_SPREADS_NAN) tally.greatest = greater(tally.greatest, word_of(entries[j]));
    }
    if (!Warp::any(kept)) return;
    const unsigned count = swath::count_bits(kept);
    const unsigned through = swath::warp_scan(count, swath::Plus());
    entry_t *out = reserve(swath::shuffle_from(through, WARP_SIZE - 1));
    if (!out) return;
    // The index is hidden from the optimiser, which would else keep each entry's in a register.
    const count_t again = start + swath::opaque(lane_index());
    unsigned at = through - count;
#pragma unroll
    for (int j = 0; j < STRIP; j++) {
        if (kept >> j & 1) out[at] = source.restored(entries[j], again + j * WARP_SIZE);
        at += kept >> j & 1;
    }
}

// Filters the share of the source that falls to one of `warps`, which take its tiles in turn. The
// rest after the whole tiles goes in short ones, so that a short source too is spread.
template <int STRIP, class Source, class Reserve>
SW_DEVICE Tally filter_share(Source source, unsigned warp, unsigned warps, entry_t low,
                             entry_t high, Reserve reserve) {
    constexpr count_t TILE = STRIP * WARP_SIZE, SHORT_STRIP = 2,
                      SHORT_TILE = SHORT_STRIP * WARP_SIZE;
    const count_t whole = source.count / TILE * TILE;
    Tally tally;
#pragma unroll 1
    for (count_t start = warp * TILE; start < whole; start += warps * TILE)
        filter_tile<STRIP, true>(source, start, low, high, tally, reserve);
#pragma unroll 1
    for (count_t start = whole + (warps - 1 - warp) * SHORT_TILE; start < source.count;
         start += warps * SHORT_TILE)
        filter_tile<SHORT_STRIP, false>(source, start, low, high, tally, reserve);
    return tally;
}

// Adds to a counter for a whole warp, and gives each lane what it was.
SW_DEVICE count_t add_for_warp(count_t *counter, count_t count) {
    return swath::shuffle_from(lane_index() == 0 ? atomicAdd(counter, count) : 0, 0);
}

// Copies the source's entries from `low` to `high` to `out`, in any order, if they fit. It adds
// what it finds to the totals of `bracket`.
template <int STRIP, class Source>
SW_DEVICE void collect(Warp team, Source source, bracket_t &bracket, entry_t *out,
                       unsigned capacity) {
    count_t count = 0;
    const Tally tally =
        filter_share<STRIP>(source, 0, 1, bracket.low, bracket.high, [&](unsigned n) {
            count += n;
            return count <= capacity ? out + (count - n) : nullptr;
        });
    bracket.count = count;
    if (!FINDS_BEST) bracket.below += warp_sum(tally.below);
    team.sync();
}

template <int STRIP, class Source>
SW_DEVICE void collect(Block team, Source source, bracket_t &bracket, entry_t *out,
                       unsigned capacity) {
    TeamState &state = state_of(team);
    team.sync();
    if (team.thread() == 0) state.below = state.count = 0;
    team.sync();
    const Tally tally = filter_share<STRIP>(source, team.warp(), team.size() / WARP_SIZE,
                                            bracket.low, bracket.high, [&](unsigned n) {
                                                const count_t at = add_for_warp(&state.count, n);
                                                return at + n <= capacity ? out + at : nullptr;
                                            });
    if (!FINDS_BEST) {
        const count_t below = warp_sum(tally.below);
        if (lane_index() == 0) atomicAdd(&state.below, below);
    }
    bracket.has_nan |= team.any(spreads_nan(tally.greatest));
    bracket.count = state.count, bracket.below += state.below;
}

// ---- Finalists ----

// A bitonic sort, in the form whose every comparison puts the lesser entry first. The entries that
// would pad the count to a power of two thus never move, and need not exist.
template <class Team> SW_DEVICE void sort_entries(Team team, entry_t *entries, unsigned count) {
#pragma unroll 1
    for (unsigned run = 1; run < count; run *= 2)
#pragma unroll 1
        for (unsigned gap = run; gap > 0; gap /= 2) {
#pragma unroll 1
            for (unsigned pair = team.thread();; pair += team.size()) {
                const unsigned left = 2 * pair - (pair & (gap - 1));
                const unsigned right = left ^ (gap == run ? 2 * gap - 1 : gap);
                if (left >= count) break;
                if (right >= count) continue;
                const entry_t a = entries[left], b = entries[right];
                if (b < a) entries[left] = b, entries[right] = a;
            }
            // A warp's pairs are among 64 entries of its own while the gaps are short.
            if (gap > WARP_SIZE || (gap == 1 && run >= WARP_SIZE))
                team.sync();
            else
                __syncwarp();
        }
    team.sync();
}

// Ranks the finalists, which enclose the job's ranks, and stores its results. A few are ranked by
// counting the lesser ones, and more by a sort.
template <class Team>
SW_DEVICE void store_results(Team team, const int64_t *params, const job_t &job, entry_t *finalists,
                             const bracket_t &bracket) {
    const unsigned count = unsigned(bracket.count);
    const bool counts = count <= unsigned(lesser(2 * team.size(), 4 * WARP_SIZE));
    if (!counts) sort_entries(team, finalists, count);
    count_t *indices = state_of(team).indices;
#pragma unroll 1
    for (unsigned i = team.thread(); i < count; i += team.size()) {
        const entry_t own = finalists[i];
        count_t rank = bracket.below + (counts ? 0 : i);
#pragma unroll 4
        for (unsigned other = 0; other < (counts ? count : 0); other++)
            rank += finalists[other] < own;
        if (FINDS_BEST && rank <= job.last_rank) store_best(params, &job, rank, own);
        if (!FINDS_BEST && rank == job.first_rank) indices[0] = index_of(own);
        if (!FINDS_BEST && rank == job.last_rank) indices[1] = index_of(own);
    }
    team.sync();
    if (!FINDS_BEST && team.thread() == 0)
        store_quantile(params, &job, indices[0], indices[1], bracket.has_nan);
}

// Narrows the candidates in shared memory down to finalists. `bracket` describes the first on entry
// and the second on return.
template <class Team>
SW_DEVICE void choose_finalists(Team team, const int64_t *params, const job_t &job,
                                const entry_t *candidates, entry_t *finalists, bracket_t &bracket) {
    const StoredSource source = {candidates, bracket.count};
    const Range range = narrow(team, source, job.first_rank - bracket.below,
                               job.last_rank - bracket.below, SW_SLACK);
    bracket.low = range.low, bracket.high = range.high;
    collect<4>(team, source, bracket, finalists, unsigned(ARGS.finalists));
}
