// The lists of ranges and pieces, and the queue through which blocks work off the ranges.
//
// A level has two phases: counting its chunks, then splitting its tiles. Their tasks are numbered
// on and on. A block takes a ticket and waits until its task is released, and whoever ends a
// phase's last task releases the next phase. Only running blocks hold tickets, so they need not all
// run at once.
//
// A short range takes one ticket: the block that counts it goes on to split it.
//
// Where the lists would be large beside the items, they are for one batch of windows at a time, and
// ranges that start after it are deferred.
#pragma once
#include "families/radix_sort/tile.cuh"
#include "swath/block/atomics.cuh"

constexpr int PIECE_ITEMS = SW_PIECE_ITEMS, WINDOW = SW_WINDOW, TILE = SW_TILE;
static_assert(sizeof(sw_sort_state) % sizeof(swath::WordPair) == 0, "each phase must be aligned");
static_assert(WINDOW <= 1 << 14, "a deferred range's offset must fit its bits");

// Whether the partition releases its first phase itself, since many threads list its ranges.
constexpr bool RELEASES_ITSELF = SW_HEADS || SW_DEFERS;

SW_DEVICE sw_sort_state &state_of(const int64_t *params) {
    return *scratch_at<sw_sort_state>(SW_PLAN.state);
}

SW_DEVICE void add_piece(const int64_t *params, int64_t start, int64_t count, int word, int place) {
    scratch_at<sw_piece>(SW_PLAN.pieces)[swath::atomic_add(&state_of(params).pieces, 1)] = {
        start, int(count), int16_t(word), int8_t(place), false};
}

SW_DEVICE sw_range range_of(int64_t start, int64_t count, word_t low, word_t high, int word,
                            int place) {
    return {start, count, low, high, ~uint64_t(0), 0, int16_t(word), uint8_t(place)};
}

SW_DEVICE bool is_short(const sw_range &range) { return range.tiles <= SW_SHORT_TILES; }

SW_DEVICE bool uses_own_rows(const int64_t *params, const sw_range &range) {
    return is_short(range) && SW_PLAN.own_rows;
}

// Its bounds are lost, and counting finds them again.
SW_DEVICE void defer(const int64_t *params, const sw_range &range) {
    scratch_at<sw_deferred>(SW_PLAN.deferred)[range.start / WINDOW] = {
        uint64_t(range.count), uint64_t(range.start % WINDOW), range.place, range.is_flat};
}

// `level` is 0 or 1. The range has more than PIECE_ITEMS.
SW_DEVICE void add_range(const int64_t *params, unsigned level, sw_range range) {
    if (range.low == range.high) {
        range.is_stale = range.word + 1 < word_count(params);
        range.is_flat = !range.is_stale;
        range.word += range.is_stale;
        range.low = 0, range.high = SW_TOP_WORD;
        if (range.is_flat && is_delivered(range.place)) return;
    }
    if (SW_DEFERS && range.start >= SW_PLAN.batch_end) return defer(params, range);
    sw_level &listed = state_of(params).levels[level];
    const unsigned most_chunks = unsigned(SW_PLAN.most_chunks);
    const unsigned tiles =
        unsigned(range.is_sampled ? SW_PLAN.first_tiles : (range.count + TILE - 1) / TILE);
    range.tile_items = int((position_t(range.count - 1) / tiles | 31) + 1);
    range.tiles = int(position_t(range.count - 1) / range.tile_items + 1);
    range.chunk_tiles = larger(int(SW_PLAN.chunk_size), int((range.tiles - 1) / most_chunks + 1));
    if (is_short(range)) range.chunk_tiles = range.tiles;
    if (!uses_own_rows(params, range))
        range.first_tile = int(swath::atomic_add(&listed.tiles, range.tiles));
    range.chunks = int((range.tiles - 1U) / range.chunk_tiles + 1);
    range.first_chunk = int(swath::atomic_add(&listed.chunks, range.chunks));
    const unsigned number = swath::atomic_add(&listed.ranges, 1);
    scratch_at<sw_range>(SW_PLAN.ranges[level])[number] = range;
    sw_chunk *chunks = scratch_at<sw_chunk>(SW_PLAN.chunks[level]) + range.first_chunk;
#pragma unroll 1
    for (int k = 0; k < range.chunks; k++) chunks[k] = {number, 0};
}

// Lists the range that was deferred in the window, if there is one.
SW_DEVICE void resume(const int64_t *params, int64_t window) {
    const sw_deferred slot = scratch_at<sw_deferred>(SW_PLAN.deferred)[window];
    if (slot.count == 0) return;
    const int64_t start = window * WINDOW + int64_t(slot.offset);
    add_range(
        params, 0,
        range_of(start, int64_t(slot.count), 0, slot.is_flat ? 0 : SW_TOP_WORD, 0, slot.place));
}

struct Phase {
    unsigned first_task, end_task, level;
    bool is_splitting, is_last;
};

SW_DEVICE swath::WordPair *phase_words(const int64_t *params) {
    return reinterpret_cast<swath::WordPair *>(state_of(params).phase);
}

// Both words carry `end_task`, so a reader can tell that they belong together. A last phase with no
// tasks shares that with the phase before, but then a mixture of the two gives out no task either.
SW_DEVICE void release(const int64_t *params, const Phase &phase) {
    const uint64_t mark = uint64_t(phase.end_task) << 32;
    __threadfence();
    swath::store_relaxed(phase_words(params),
                         {mark | phase.first_task,
                          mark | phase.level << 2 | phase.is_last << 1 | phase.is_splitting});
}

// The phase that has the ticket's task; or the last, if none has.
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

SW_DEVICE void release_counting(const int64_t *params, unsigned level, unsigned first_task) {
    const unsigned chunks = state_of(params).levels[level].chunks;
    state_of(params).levels[level ^ 1] = {};
    release(params, {first_task, first_task + chunks, level, false, chunks == 0});
}

// One thread calls it, after a barrier, for the tasks of the phase that its block has done.
SW_DEVICE void end_tasks(const int64_t *params, const Phase &phase, unsigned tasks) {
    __threadfence();
    if (swath::atomic_add(&state_of(params).done, tasks) + tasks != phase.end_task) return;
    __threadfence();
    const sw_level *levels = state_of(params).levels;
    const unsigned splits = levels[phase.level].splits, first = phase.end_task;
    const bool is_last = levels[phase.level ^ 1].chunks == 0;
    if (phase.is_splitting || splits == 0)
        release_counting(params, phase.level ^ 1, first);
    else
        release(params, {first, first + splits, phase.level, true, is_last});
}

// Afterwards each batch's ranges may be listed at level 0, and then its counting released. The
// caller sets the first pieces itself.
SW_DEVICE void open_queues(const int64_t *params, unsigned first_pieces) {
#pragma unroll 1
    for (int batch = 0; batch < (SW_DEFERS ? SW_PLAN.batches : 1); batch++) {
        sw_sort_state &state = (&state_of(params))[batch];
        state.tickets = state.done = 0;
        state.pieces = first_pieces;
        state.levels[0] = {};
        state.phase[0] = state.phase[1] = 0;
    }
}
