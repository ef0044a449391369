// What a block of partition_ranges works on, and what it keeps in shared memory.
//
// Each tile of a range has a row in scratch, with a number for each digit. Counting leaves there
// how many items with that digit the tile's chunk has so far. In a chunk's last row, that is then
// replaced by where those items end, counted from the start of the range. Where short ranges can be
// too many for that, they use rows that belong to the block.
#pragma once
#include "families/radix_sort/digits.cuh"
#include "swath/block/radix_rank.cuh"
#include "swath/block/reduce.cuh"

namespace partition {

constexpr int THREADS = SW_SPLIT_THREADS, ITEMS = TILE / THREADS;
using Copier = swath::BulkCopier<THREADS>;

struct Task {
    sw_range *listed; // Null once there are no more tasks.
    sw_range range;
    int number; // Of the range's chunk or tile.
    unsigned level, digits;
    scale_t scale;
    bool is_splitting;
    bool is_loading; // Its first load began during the task before.

    SW_DEVICE int64_t start_of(int tile) const {
        return range.start + int64_t(tile) * range.tile_items;
    }
    SW_DEVICE int count_of(int tile) const {
        return int(
            smaller<int64_t>(range.count - int64_t(tile) * range.tile_items, range.tile_items));
    }
    SW_DEVICE int last_tile_of(int chunk) const {
        return smaller((chunk + 1) * range.chunk_tiles, range.tiles) - 1;
    }
    SW_DEVICE position_t *row_of(const int64_t *params, int tile) const {
        return scratch_at<position_t>(SW_PLAN.counts) + int64_t(range.first_tile + tile) * DIGITS;
    }
    SW_DEVICE unsigned range_number(const int64_t *params) const {
        return unsigned(listed - scratch_at<sw_range>(SW_PLAN.ranges[level]));
    }
    SW_DEVICE sw_chunk &chunk(const int64_t *params, int which) const {
        return scratch_at<sw_chunk>(SW_PLAN.chunks[level])[range.first_chunk + which];
    }
};

// The block's place in the queue, for one thread at a time.
struct Ticket {
    Phase phase;
    unsigned number, unreported;
    bool is_ahead; // It is for the task after the block's present one.

    // While the phase has tasks enough for all blocks, this hides the wait for the next.
    SW_DEVICE void look_ahead(const int64_t *params, Task &next, bool may_take) {
        next.listed = nullptr;
        if ((is_ahead = may_take && number + gridDim.x < phase.end_task)) take(params, next);
    }

    // Follows once the block has done its task, if looking ahead has not found the next. The pieces
    // that were listed before the first ticket are finished by then.
    SW_DEVICE void find_next(const int64_t *params, Task &next) {
        if (!is_ahead) take(params, next);
        if (next.listed || phase.is_last) return;
        if (RELEASES_ITSELF && number == 0)
            state_of(params).pieces = 0, release_counting(params, 0, 0);
        if (unreported) end_tasks(params, phase, unreported);
        unreported = 0;
        phase = await_phase(params, number);
        describe(params, next);
    }

  private:
    SW_DEVICE void take(const int64_t *params, Task &next) {
        number = swath::atomic_add(&state_of(params).tickets, 1);
        describe(params, next);
    }

    SW_DEVICE void describe(const int64_t *params, Task &task) {
        if (number >= phase.end_task) return;
        const unsigned own = number - phase.first_task;
        const unsigned listed = phase.is_splitting
                                    ? scratch_at<unsigned>(SW_PLAN.splits)[own]
                                    : scratch_at<sw_chunk>(SW_PLAN.chunks[phase.level])[own].range;
        task.listed = scratch_at<sw_range>(SW_PLAN.ranges[phase.level]) + listed;
        const sw_range range = task.range = *task.listed;
        task.number = int(own - (phase.is_splitting ? range.first_split : range.first_chunk));
        if (uses_own_rows(params, range))
            task.range.first_tile = int(SW_PLAN.own_rows + blockIdx.x * SW_SHORT_TILES);
        task.level = phase.level, task.is_splitting = phase.is_splitting;
        task.digits = digits_for(range);
        task.scale = scale_over(word_t(range.low), word_t(range.high), task.digits, false);
        task.is_loading = false;
        unreported++;
    }
};

// The counts of four digits, which one thread sums down a slice of a range's chunks.
struct alignas(16) Counts {
    position_t of[4];
};
constexpr int COUNT_COLUMNS = DIGITS / 4, COUNT_SLICES = THREADS / COUNT_COLUMNS;

struct PlanStorage {
    Counts slices[COUNT_SLICES][COUNT_COLUMNS];
    position_t begins[DIGITS + 1]; // Of each digit's items.
    swath::WarpTotals<position_t, THREADS> totals;
    unsigned first_split;
    uint16_t jumps[DIGITS + 1];
    bool is_reached[DIGITS + 1];
};

struct Storage {
    Copier::Shared copier;
    Ticket ticket;
    Task task, next;
    Sampled sampled;
    BlockBounds<THREADS> bounds;
    SumsBefore<THREADS> sums;
    unsigned counters[DIGITS];
    position_t shifts[DIGITS]; // From an item's rank in the tile to its place.
    swath::RadixRankStorage<SW_DIGIT_BITS, THREADS> rank;
    union {
        TileStorage<TILE> tile;
        TileStorage<TILE / 2> halves[2];
    };
    union {
        unsigned ranked[TILE]; // An item's digit, and its place in `tile` above that.
        PlanStorage plan;
    };

    SW_DEVICE Digits digits() const {
        const bool is_sampled = task.range.is_sampled;
        return {sampled.splitters, *(is_sampled ? &sampled.scale : &task.scale),
                is_sampled && sampled.searches};
    }
    // While the block's first load is in flight.
    SW_DEVICE void look_ahead(const int64_t *params) {
        if (own_thread() != THREADS - 1) return;
        const bool may_stay = is_short(task.range) && !task.range.is_flat;
        if (may_stay && task.is_splitting && task.number + 1 < task.range.tiles)
            go_on_to_tile(task.number + 1);
        else
            ticket.look_ahead(params, next, !may_stay || task.is_splitting);
    }
    // Makes splitting that tile of a short range the next task. One thread calls it.
    SW_DEVICE void go_on_to_tile(int tile) {
        next = task;
        next.number = tile, next.is_splitting = true;
    }
};

} // namespace partition
