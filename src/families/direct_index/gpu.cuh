// A counting sort with no scatter. Each block fills a table in shared memory, and adds it to the
// launch's. The last to finish compacts that into the distinct items; for a sort, a second launch
// writes each rank's run. A block that is alone does it all in shared memory.
#include "families/direct_index/ranks.h"

#include "device/grid_totals.cuh"
#include "swath/block/scan.cuh"

using swath::lane_index, swath::warp_index, swath::WARP_SIZE;

constexpr int THREADS = SW_DIRECT_THREADS, WARPS = THREADS / WARP_SIZE;
constexpr int ITEMS = SW_DIRECT_THREAD_ITEMS;
static_assert(THREADS >= TABLE_WORDS, "each word needs a thread");

// For counts, each lane has its own copy of the counters, in its own bank.
constexpr int COUNTERS = SW_ITEM_BITS == 8 ? SW_BYTE_RANKS * WARP_SIZE : 2 * SW_BITMAP_WORDS;

struct Shared {
    union {
        unsigned counters[COUNTERS];
        struct {
            sw_rank_table table;
            unsigned places[SW_BITMAP_WORDS]; // Of each word's first distinct item.
        } merged;
        uint64_t ends[SW_BYTE_RANKS]; // Of each rank's run of sorted items.
    };
    uint64_t first_ties[SW_TIES];
    swath::WarpTotals<uint64_t, THREADS> run_lengths;
    swath::WarpTotals<unsigned, THREADS> distinct;
};
static_assert(sizeof(Shared) <= SW_DIRECT_SHARED_BYTES,
              "the planner left too little shared memory");

SW_DEVICE Shared &shared_state() { return *reinterpret_cast<Shared *>(swath::dynamic_shared()); }

// A lane's striped share of a warp's consecutive items. Past the end it has the last item again.
struct Batch {
    item_t items[ITEMS];

    SW_DEVICE void load(const int64_t *params, int64_t first, int64_t count) {
        const sw_args &args = *args_of(params);
        if (first >= count) return;
        const int64_t left_in_line = args.line_items - first % args.line_items;
        const int last =
            int(count - first < ITEMS * WARP_SIZE ? count - first : ITEMS * WARP_SIZE) - 1;
        // Within one line, addresses need no division.
        if (left_in_line >= ITEMS * WARP_SIZE) {
            const uint8_t *from = x_address(params, first) + lane_index() * args.line_stride;
#pragma unroll
            for (int k = 0; k < ITEMS; k++)
                items[k] = x_decode(from + k * WARP_SIZE * args.line_stride);
            return;
        }
#pragma unroll
        for (int k = 0; k < ITEMS; k++) {
            const int offset = k * WARP_SIZE + lane_index();
            items[k] = x_decode(x_address(params, first + (offset < last ? offset : last)));
        }
    }
};

// Notes the batch's ranks in the block's counters, and its ties in the thread's marks.
SW_DEVICE void note_batch(const int64_t *params, const Batch &batch, int64_t first, int64_t count,
                          uint64_t (&marks)[SW_TIES]) {
    unsigned *counters = shared_state().counters;
    const int valid = int(count - first < ITEMS * WARP_SIZE ? count - first : ITEMS * WARP_SIZE);
    unsigned ties = 0;
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        const unsigned rank = rank_of(args_of(params), batch.items[k]), bit = 1U << rank % 32;
        const bool is_valid = k * WARP_SIZE + lane_index() < valid;
        if (SW_ITEM_BITS == 8) {
            if (is_valid) swath::atomic_add(counters + rank * WARP_SIZE + lane_index(), 1);
        } else if (!(*static_cast<volatile unsigned *>(counters + rank / 32) & bit)) {
            // Most bits are soon set, and a load costs less than an atomic that many lanes share.
            swath::atomic_or(counters + rank / 32, bit);
        }
        ties |= unsigned(is_valid && is_tie(rank)) << k;
    }
    // Ties are loaded again, so that this loop need not be unrolled to index the registers.
#pragma unroll 1
    for (; ties; ties &= ties - 1) {
        const int64_t i = first + (__ffs(int(ties)) - 1) * WARP_SIZE + lane_index();
        const item_t item = x_decode(x_address(params, i));
        note_tie(marks, rank_of(args_of(params), item), tie_mark(params, i, item));
    }
}

// This thread's word of the block's table.
SW_DEVICE uint64_t own_word(const unsigned *counters) {
    const unsigned word = threadIdx.x;
    if (word >= TABLE_WORDS) return 0;
    if (SW_ITEM_BITS == 16) return uint64_t(counters[2 * word + 1]) << 32 | counters[2 * word];
    uint64_t count = 0;
#pragma unroll 8
    for (unsigned k = 0; k < WARP_SIZE; k++)
        count += counters[word * WARP_SIZE + (k + word) % WARP_SIZE];
    return count;
}

// Stores the distinct items of the table of which each thread has a word. Every thread calls it.
SW_DEVICE void store_distinct(const int64_t *params, uint64_t word) {
    Shared &shared = shared_state();
    auto &[table, places] = shared.merged;
    const unsigned found = SW_ITEM_BITS == 8 ? word != 0 : __popcll(word);
    const swath::Partial<unsigned> before =
        swath::BlockScan<unsigned, THREADS, swath::Plus>(shared.distinct, found, swath::Plus())
            .before();
    const unsigned place = before.present ? before.value : 0;
    if (threadIdx.x == THREADS - 1) count_put(params, 0, int64_t{place + found});
    if (threadIdx.x < TABLE_WORDS) table.words[threadIdx.x] = word;
    if (SW_ITEM_BITS == 8) {
        if (found) put_distinct(params, &table, threadIdx.x, place);
        return;
    }
    if (threadIdx.x < TABLE_WORDS) places[threadIdx.x] = place;
    if (threadIdx.x < SW_TIES) table.first_ties[threadIdx.x] = shared.first_ties[threadIdx.x];
    __syncthreads();
    // A warp takes a word at a time, so that its stores are adjacent. Neighbouring words go to
    // different warps, since a few of them often hold all the bits.
    unsigned left = __ballot_sync(~0U, table.words[lane_index() * WARPS + warp_index()] != 0);
#pragma unroll 1
    for (; left; left &= left - 1) {
        const unsigned at = (__ffs(int(left)) - 1) * WARPS + warp_index();
        const uint64_t bits = table.words[at];
#pragma unroll
        for (unsigned half = 0; half < 64; half += WARP_SIZE)
            if (const unsigned bit = half + lane_index(); bits >> bit & 1)
                put_distinct(params, &table, at * 64 + bit,
                             places[at] + __popcll(bits & ((uint64_t{1} << bit) - 1)));
    }
}

// Stores the block's share of `count` sorted items, from the table of which each thread has a word.
// Every thread calls it.
SW_DEVICE void store_runs(const int64_t *params, uint64_t word, int64_t count) {
    Shared &shared = shared_state();
    uint64_t *ends = shared.ends;
    const uint64_t length = word * args_of(params)->repeats;
    const swath::Partial<uint64_t> before =
        swath::BlockScan<uint64_t, THREADS, swath::Plus>(shared.run_lengths, length, swath::Plus(),
                                                         SW_BYTE_RANKS)
            .before();
    if (threadIdx.x < SW_BYTE_RANKS)
        ends[threadIdx.x] = (before.present ? before.value : 0) + length;
    __syncthreads();
    const int64_t share = (count / THREADS / gridDim.x + 1) * THREADS, first = blockIdx.x * share;
    const int64_t end = count - first < share ? count : first + share;
#pragma unroll 1
    for (int64_t i = first + threadIdx.x; i < end;) {
        const unsigned rank = rank_at(ends, i);
        const item_t item = item_of(args_of(params), rank);
        const int64_t run_end = int64_t(ends[rank]) < end ? int64_t(ends[rank]) : end;
#pragma unroll 4
        for (; i < run_end; i += THREADS) out_put(params, i, item);
    }
}

SW_KERNEL(fill_table, THREADS) {
    const int64_t *params = launch.params;
    const int64_t count = launch.step.count, stride = int64_t{gridDim.x} * THREADS * ITEMS;
    sw_rank_table *all = launch.args.tables;
    Shared &shared = shared_state();
    // Consecutive batches go to different blocks, so that all have as many.
    int64_t first = int64_t{warp_index() * gridDim.x + blockIdx.x} * WARP_SIZE * ITEMS;
    Batch next = {};
    next.load(params, first, count);

    for (int k = int(threadIdx.x); k < COUNTERS; k += THREADS) shared.counters[k] = 0;
    if (threadIdx.x < SW_TIES) shared.first_ties[threadIdx.x] = 0;
    if (all && blockIdx.x == 0) {
        if (threadIdx.x < TABLE_WORDS) all->words[threadIdx.x] = 0;
        if (threadIdx.x < SW_TIES) all->first_ties[threadIdx.x] = 0;
        if (threadIdx.x == 0) all->finished_blocks = 0;
    }
    __syncthreads();
    announce_cleared(launch.step);

    uint64_t marks[SW_TIES] = {};
#pragma unroll 1
    for (; first < count; first += stride) {
        const Batch batch = next;
        next.load(params, first + stride, count);
        note_batch(params, batch, first, count, marks);
    }
#pragma unroll
    for (int tie = 0; SW_HAS_TIES && tie < SW_TIES; tie++) {
        const uint64_t mark =
            swath::warp_reduce(marks[tie], [](uint64_t a, uint64_t b) { return a > b ? a : b; });
        if (lane_index() == 0 && mark) swath::atomic_max(shared.first_ties + tie, mark);
    }
    await_cleared(launch.step);
    uint64_t word = own_word(shared.counters);

    if (all) {
        if (word && SW_ITEM_BITS == 8) swath::atomic_add(all->words + threadIdx.x, word);
        if (word && SW_ITEM_BITS == 16) swath::atomic_or(all->words + threadIdx.x, word);
        if (SW_HAS_TIES && threadIdx.x < SW_TIES)
            swath::atomic_max(all->first_ties + threadIdx.x, shared.first_ties[threadIdx.x]);
        if (SW_SORTS || !is_last_to_finish(&all->finished_blocks)) return;
        const volatile sw_rank_table *joined = all;
        if (threadIdx.x < TABLE_WORDS) word = joined->words[threadIdx.x];
        if (SW_HAS_TIES && threadIdx.x < SW_TIES)
            shared.first_ties[threadIdx.x] = joined->first_ties[threadIdx.x];
    }
    // Each of these starts with a barrier, after which it reuses the counters' memory.
    if (SW_SORTS)
        store_runs(params, word, count * launch.args.repeats);
    else
        store_distinct(params, word);
}

SW_KERNEL(write_runs, THREADS) {
#if SW_SORTS
    store_runs(launch.params,
               threadIdx.x < TABLE_WORDS ? launch.args.tables->words[threadIdx.x] : 0,
               launch.step.count);
#endif
}
