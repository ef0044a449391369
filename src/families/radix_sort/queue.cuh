// The work queue of the persistent kernel partition_buckets, which stands in for a barrier across
// the grid.
//
// A level has two phases: counting its chunks, and then scattering its tiles. The tasks of all
// phases are numbered in one sequence. A block draws a ticket, which is such a number, and waits
// until that task's phase is released. Whoever ends a phase's last task releases the next phase.
// Only running blocks hold tickets, so the blocks need not all be resident at once.
//
// A fused bucket takes just one ticket: the block that counts it goes on to scatter it.
#pragma once
#include "families/radix_sort/buckets.cuh"

static_assert(sizeof(sw_sort_state) % sizeof(swath::WordPair) == 0, "each phase must be aligned");

// Whether partition_buckets releases its first phase itself. Many threads of begin_sort then list
// the first buckets, and none knows when all are listed.
constexpr bool RELEASES_ITSELF = SW_HEADS || SW_DEFERS;

struct Phase {
    unsigned first_task, end_task; // Its tickets.
    unsigned level;                // 0 or 1: which lists it works off.
    bool is_scattering;            // Or else it counts.
    bool is_last;
};

SW_DEVICE swath::WordPair *phase_words(const int64_t *params) {
    return reinterpret_cast<swath::WordPair *>(state_of(params).phase);
}

// Publishes the phase, in two words that need not arrive together. Both carry `end_task`, so a
// reader can tell whether they match. An empty last phase has the same `end_task` as the phase
// before, but a mixture of those two gives out no task either.
SW_DEVICE void release(const int64_t *params, const Phase &phase) {
    const uint64_t stamp = uint64_t(phase.end_task) << 32;
    __threadfence();
    swath::store_relaxed(phase_words(params),
                         {stamp | phase.first_task,
                          stamp | phase.level << 2 | phase.is_last << 1 | phase.is_scattering});
}

// Spins until the phase with the ticket's task is released, or the last phase, and returns it.
SW_DEVICE Phase await_phase(const int64_t *params, unsigned ticket) {
    for (int turn = 0;; swath::let_others_run(turn++ / 64)) {
        const swath::WordPair words = swath::load_relaxed(phase_words(params));
        const unsigned end_task = unsigned(words.first >> 32), flags = unsigned(words.second);
        if ((end_task <= ticket && !(flags & 2)) || words.second >> 32 != end_task) continue;
        __threadfence();
        swath::acquire_for_bulk_copies();
        return {unsigned(words.first), end_task, flags >> 2, bool(flags & 1), bool(flags & 2)};
    }
}

// Releases the counting phase of `level`, and empties the other level's lists for the sub-buckets.
// With no chunks to count, the partition is over.
SW_DEVICE void release_counting(const int64_t *params, unsigned level, unsigned first_task) {
    const unsigned chunks = state_of(params).levels[level].chunks;
    state_of(params).levels[level ^ 1] = {};
    release(params, {first_task, first_task + chunks, level, false, chunks == 0});
}

// Reports that the block has done `tasks` tasks of the phase, and if they were its last, releases
// the next phase. One thread calls it, after a barrier.
SW_DEVICE void end_tasks(const int64_t *params, const Phase &phase, unsigned tasks) {
    __threadfence();
    if (swath::atomic_add(&state_of(params).done, tasks) + tasks != phase.end_task) return;
    __threadfence();
    const sw_level *levels = state_of(params).levels;
    const unsigned scatters = levels[phase.level].scatters, first = phase.end_task;
    const bool is_last = levels[phase.level ^ 1].chunks == 0;
    if (phase.is_scattering || scatters == 0)
        release_counting(params, phase.level ^ 1, first);
    else
        release(params, {first, first + scatters, phase.level, true, is_last});
}

// Resets the state of every batch. Afterwards a batch's buckets may be listed at level 0, and then
// its counting released. The first `reserved` small buckets are the caller's to set.
SW_DEVICE void reset_queues(const int64_t *params, unsigned reserved) {
#pragma unroll 1
    for (int batch = 0; batch < (SW_DEFERS ? args_of(params)->batches : 1); batch++) {
        sw_sort_state &state = (&state_of(params))[batch];
        state.tickets = state.done = 0;
        state.small_buckets = reserved;
        state.levels[0] = {};
        state.phase[0] = state.phase[1] = 0;
    }
}
