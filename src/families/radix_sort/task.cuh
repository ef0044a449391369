// What a block of partition_buckets works on, and what it keeps in shared memory.
//
// Each tile of a bucket has a row of counts in scratch, with a number for each digit. Counting
// leaves there how many items with that digit the tile's chunk has so far. In a chunk's last row,
// place_digits() then replaces that by where those items end, counted from the start of the bucket.
// Where fused buckets can be too many to have rows of their own, they use rows that belong to the
// block.
#pragma once
#include "families/radix_sort/digits.cuh"
#include "swath/block/radix_rank.cuh"
#include "swath/block/reduce.cuh"

namespace partition {

constexpr int THREADS = SW_SCATTER_THREADS, ITEMS = TILE / THREADS;
using Copier = swath::BulkCopier<THREADS>;

// One chunk to count, or one tile to scatter.
struct Task {
    sw_bucket *listed; // The bucket's entry in scratch. Null once there are no more tasks.
    sw_bucket bucket;  // A copy of it.
    int number;        // Of the chunk or tile, within the bucket.
    unsigned level, digits;
    scale_t scale;
    bool is_scattering;
    bool is_loading; // Its first load began during the previous task.

    SW_DEVICE int64_t start_of(int tile) const {
        return bucket.start + int64_t(tile) * bucket.tile_items;
    }
    SW_DEVICE int count_of(int tile) const {
        return int(
            smaller<int64_t>(bucket.count - int64_t(tile) * bucket.tile_items, bucket.tile_items));
    }
    SW_DEVICE int last_tile_of(int chunk) const {
        return smaller((chunk + 1) * bucket.chunk_tiles, bucket.tiles) - 1;
    }
    SW_DEVICE position_t *row_of(const int64_t *params, int tile) const {
        return in_scratch(static_cast<position_t *>(args_of(params)->counts)) +
               int64_t(bucket.first_row + tile) * DIGITS;
    }
    SW_DEVICE unsigned bucket_number(const int64_t *params) const {
        return unsigned(listed - in_scratch(args_of(params)->buckets[level]));
    }
    SW_DEVICE sw_chunk &chunk(const int64_t *params, int which) const {
        return in_scratch(args_of(params)->chunks[level])[bucket.first_chunk + which];
    }
};

// The block's place in the queue. One thread at a time uses it.
struct Ticket {
    Phase phase;
    unsigned number;
    unsigned unreported; // Tasks taken that end_tasks() has not been told of.
    bool is_ahead;       // It is for the task after the block's present one.

    // Draws the next ticket early, to hide the latency of fetching its task. It does so only while
    // the phase has tasks enough for all blocks.
    SW_DEVICE void look_ahead(const int64_t *params, Task &next, bool may_take) {
        next.listed = nullptr;
        if ((is_ahead = may_take && number + gridDim.x < phase.end_task)) take(params, next);
    }

    // Waits for the next task, after the block has done its present one, unless look_ahead() has
    // found it. The holder of ticket 0 may have to release the first phase. It also empties the
    // list of small buckets, as those of begin_sort have been sorted by then.
    SW_DEVICE void find_next(const int64_t *params, Task &next) {
        if (!is_ahead) take(params, next);
        if (next.listed || phase.is_last) return;
        if (RELEASES_ITSELF && number == 0)
            state_of(params).small_buckets = 0, release_counting(params, 0, 0);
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

    // Fills in the ticket's task, if that is in the phase that the block knows of.
    SW_DEVICE void describe(const int64_t *params, Task &task) {
        if (number >= phase.end_task) return;
        const unsigned own = number - phase.first_task;
        const unsigned listed = phase.is_scattering
                                    ? in_scratch(args_of(params)->scatters)[own]
                                    : in_scratch(args_of(params)->chunks[phase.level])[own].bucket;
        task.listed = in_scratch(args_of(params)->buckets[phase.level]) + listed;
        const sw_bucket bucket = task.bucket = *task.listed;
        task.number = int(own - (phase.is_scattering ? bucket.first_scatter : bucket.first_chunk));
        if (uses_block_rows(params, bucket))
            task.bucket.first_row = int(args_of(params)->block_rows + blockIdx.x * SW_FUSED_TILES);
        task.level = phase.level, task.is_scattering = phase.is_scattering;
        task.digits = digits_for(bucket);
        task.scale = scale_over(word_t(bucket.low), word_t(bucket.high), task.digits, false);
        task.is_loading = false;
        unreported++;
    }
};

// The counts of four digits, which one thread sums down a slice of a bucket's chunks.
struct alignas(16) Counts {
    position_t of[4];
};
constexpr int COUNT_COLUMNS = DIGITS / 4, COUNT_SLICES = THREADS / COUNT_COLUMNS;

// For sub_buckets.cuh.
struct PlanStorage {
    Counts slices[COUNT_SLICES][COUNT_COLUMNS];
    position_t begins[DIGITS + 1]; // Where each digit's items start in the bucket.
    swath::WarpTotals<position_t, THREADS> totals;
    unsigned first_scatter;     // The bucket's first entry in the list of scatter tasks.
    uint16_t jumps[DIGITS + 1]; // For the pointer jumping in list_sub_buckets().
    bool is_reached[DIGITS + 1];
};

// shape_scatter() in gpu_shape.c must allow for its size.
struct Storage {
    Copier::Shared copier;
    Ticket ticket;
    Task task, next;
    Sampled sampled;
    BlockBounds<THREADS> bounds;
    ExclusiveSum<THREADS> sums;
    unsigned counters[DIGITS];
    position_t shifts[DIGITS]; // From an item's rank in the tile to its place in the bucket.
    swath::RadixRankStorage<SW_DIGIT_BITS, THREADS> rank;
    union {
        TileStorage<TILE> tile;
        TileStorage<TILE / 2> halves[2];
    };
    union {
        unsigned ranked[TILE]; // By rank: an item's digit, and from bit 16 on its index in `tile`.
        PlanStorage plan;
    };

    SW_DEVICE Digits digits() const {
        const bool is_sampled = task.bucket.is_sampled;
        return {sampled.splitters, *(is_sampled ? &sampled.scale : &task.scale),
                is_sampled && sampled.uses_splitters};
    }
    // Has the last thread find the next task, while the present one's first load is in flight.
    SW_DEVICE void look_ahead(const int64_t *params) {
        if (thread_index() != THREADS - 1) return;
        const bool may_stay = is_fused(task.bucket) && !task.bucket.all_equal;
        if (may_stay && task.is_scattering && task.number + 1 < task.bucket.tiles)
            go_on_to_tile(task.number + 1);
        else
            ticket.look_ahead(params, next, !may_stay || task.is_scattering);
    }
    // Makes scattering this tile of a fused bucket the next task. One thread calls it.
    SW_DEVICE void go_on_to_tile(int tile) {
        next = task;
        next.number = tile, next.is_scattering = true;
    }
};

} // namespace partition
