// A radix sort from the least significant digit, in which each pass is a counting sort by reduce
// then scan, as in CUB's upsweep and downsweep. It takes one pass for each byte of the key. Keys so
// narrow have many ties, on which a sort from the most significant digit spends further passes.
#include "params.h"

#include "device/sort/blocks.cuh"
#include "swath/block/atomics.cuh"
#include "swath/block/radix_rank.cuh"
#include "swath/block/scan.cuh"

constexpr int THREADS = SW_SORT_THREADS, ITEMS = SW_THREAD_ITEMS, TILE = THREADS * ITEMS;
static_assert(THREADS >= SW_DIGITS, "each digit needs a thread");

struct Storage {
    swath::RadixRankStorage<8, THREADS> rank;
    swath::WarpTotals<unsigned, THREADS> warps;
    unsigned of_digit[SW_DIGITS];
#define SW_TILE_COLUMN(c, number) c##_bytes c[TILE];
    SW_EACH_COLUMN(SW_TILE_COLUMN)
};

// The block's items.
struct Chunk {
    unsigned line, number; // The number counts within the line.
    int64_t line_start, first;
    unsigned count;

    SW_DEVICE explicit Chunk(const sw_args &args)
        : line(blockIdx.x / args.line_chunks), number(blockIdx.x % args.line_chunks),
          line_start(int64_t(line) * args.line_items) {
        const unsigned skipped = number * args.chunk_items;
        first = line_start + skipped;
        count = smaller(args.chunk_items, args.line_items - skipped);
    }
};

SW_DEVICE unsigned digit_of(const int64_t *params, const key_bytes &key) {
    return key_word(params, key) >> args_of(params)->shift & (SW_DIGITS - 1);
}

// The index in a tile of this thread's item `k`, in warp-striped order.
SW_DEVICE int own_index(int k) { return (warp_index() * ITEMS + k) * WARP_SIZE + lane_index(); }

// Loads a tile of `count` items, at least one. The slots past those get the last item.
SW_DEVICE void load_items(const int64_t *params, int64_t first, int count, item_t (&items)[ITEMS]) {
    if (const int location = args_of(params)->location; is_buffer(location)) {
        const buffer_t from = buffer_at(params, location, first);
#pragma unroll
        for (int k = 0; k < ITEMS; k++) items[k] = item_in(from, smaller(own_index(k), count - 1));
    } else {
#pragma unroll
        for (int k = 0; k < ITEMS; k++)
            items[k] = read_item(params, first + smaller(own_index(k), count - 1));
    }
}

SW_DEVICE int tile_count(const Chunk &chunk, unsigned done) {
    return int(smaller<unsigned>(TILE, chunk.count - done));
}

// Counts the chunk's digits in shared memory. Every thread calls it, and it ends with a barrier.
SW_DEVICE void count_chunk(const int64_t *params, const Chunk &chunk,
                           unsigned (&counts)[SW_DIGITS]) {
    if (threadIdx.x < SW_DIGITS) counts[threadIdx.x] = 0;
    __syncthreads();
#pragma unroll 1
    for (unsigned done = 0; done < chunk.count; done += TILE) {
        const int count = tile_count(chunk, done);
        item_t items[ITEMS];
        load_items(params, chunk.first + done, count, items);
#pragma unroll
        for (int k = 0; k < ITEMS; k++)
            if (own_index(k) < count) swath::atomic_add(&counts[digit_of(params, items[k].key)], 1);
    }
    __syncthreads();
}

SW_KERNEL(count_digits, THREADS) {
    auto &counts = shared_memory<unsigned[SW_DIGITS], SW_SHARED_BYTES>();
    count_chunk(launch.params, Chunk(launch.args), counts);
    if (threadIdx.x < SW_DIGITS)
        in_scratch(launch.args.counts)[int64_t(blockIdx.x) * SW_DIGITS + threadIdx.x] =
            counts[threadIdx.x];
}

// An exclusive sum down each digit's counts. A lane has one digit, and a warp some of the chunks.
SW_KERNEL(sum_counts, SW_SUMMING_WARPS *WARP_SIZE) {
    constexpr int LINE_BLOCKS = SW_DIGITS / WARP_SIZE;
    auto &sums = shared_memory<unsigned[SW_SUMMING_WARPS][WARP_SIZE], SW_SHARED_BYTES>();
    const int64_t line = blockIdx.x / LINE_BLOCKS;
    const int digit = int(blockIdx.x % LINE_BLOCKS) * WARP_SIZE + lane_index();
    const int chunks = int(launch.args.line_chunks), share = (chunks - 1) / SW_SUMMING_WARPS + 1;
    const int first = warp_index() * share, end = smaller(first + share, chunks);
    uint32_t *counts = in_scratch(launch.args.counts) + line * chunks * SW_DIGITS + digit;
    unsigned sum = 0;
#pragma unroll 8
    for (int chunk = first; chunk < end; chunk++) sum += counts[chunk * SW_DIGITS];
    sums[warp_index()][lane_index()] = sum;
    __syncthreads();
    sum = 0;
    for (int warp = 0; warp < warp_index(); warp++) sum += sums[warp][lane_index()];
#pragma unroll 8
    for (int chunk = first; chunk < end; chunk++) {
        const unsigned count = counts[chunk * SW_DIGITS];
        counts[chunk * SW_DIGITS] = sum;
        sum += count;
    }
    if (warp_index() == SW_SUMMING_WARPS - 1)
        in_scratch(launch.args.totals)[line * SW_DIGITS + digit] = sum;
}

// For the thread of each digit: the place in the line of the chunk's first item with that digit.
// A block that has a whole line counts it here. Every thread calls it, and it is a barrier.
SW_DEVICE unsigned first_place(const int64_t *params, const Chunk &chunk, Storage &shared) {
    const sw_args &args = *args_of(params);
    const uint32_t *counts =
        in_scratch(args.counts) + int64_t(blockIdx.x - chunk.number) * SW_DIGITS + threadIdx.x;
    unsigned earlier = 0, total = 0;
    if (args.line_chunks == 1) {
        count_chunk(params, chunk, shared.of_digit);
        if (threadIdx.x < SW_DIGITS) total = shared.of_digit[threadIdx.x];
    } else if (threadIdx.x < SW_DIGITS && args.line_chunks > SW_FEW_CHUNKS) {
        earlier = counts[chunk.number * SW_DIGITS];
        total = in_scratch(args.totals)[int64_t(chunk.line) * SW_DIGITS + threadIdx.x];
    } else if (threadIdx.x < SW_DIGITS) {
#pragma unroll
        for (unsigned other = 0; other < SW_FEW_CHUNKS; other++) {
            if (other == chunk.number) earlier = total;
            total += other < args.line_chunks ? counts[other * SW_DIGITS] : 0;
        }
    }
    const swath::Partial<unsigned> before =
        swath::BlockScan<unsigned, THREADS, swath::Plus>(shared.warps, total, swath::Plus())
            .before();
    return earlier + (before.present ? before.value : 0);
}

// Sorts each tile by its digits in shared memory, so that neighbouring threads store neighbours.
SW_RESIDENT_KERNEL(scatter_digits, THREADS, SW_RESIDENT_BLOCKS) {
    const int64_t *params = launch.params;
    auto &shared = shared_memory<Storage, SW_SHARED_BYTES>();
#define SW_STAGED_COLUMN(c, number) shared.c,
    const buffer_t tile = {SW_EACH_COLUMN(SW_STAGED_COLUMN)};
    const Chunk chunk(launch.args);
    unsigned next_place = first_place(params, chunk, shared);
    item_t items[ITEMS];
    load_items(params, chunk.first, tile_count(chunk, 0), items);
#pragma unroll 1
    for (unsigned done = 0; done < chunk.count; done += TILE) {
        const int count = tile_count(chunk, done), thread = thread_index();
        swath::block_radix_rank_each(
            shared.rank, items, [&](const item_t &item) { return digit_of(params, item.key); },
            [&](int k, int rank, unsigned) { set_item(tile, rank, items[k]); }, count,
            warp_index() * ITEMS * WARP_SIZE < count);
        if (thread < SW_DIGITS) {
            shared.of_digit[thread] = next_place - shared.rank.start(thread);
            next_place += shared.rank.count(thread);
        }
        __syncthreads();
        if (chunk.count - done > TILE)
            load_items(params, chunk.first + done + TILE, tile_count(chunk, done + TILE), items);
        const auto store = [&](auto put) {
#pragma unroll 2
            for (int i = thread; i < count; i += THREADS) {
                const item_t item = item_in(tile, i);
                put(shared.of_digit[digit_of(params, item.key)] + i, item);
            }
        };
        const buffer_t alternate = buffer_at(params, SW_ALTERNATE_BUFFER, chunk.line_start);
        if (launch.args.is_last_pass)
            store([&](unsigned at, const item_t &item) {
                write_item(params, chunk.line_start + at, item);
            });
        else
            store([&](unsigned at, const item_t &item) { set_item(alternate, at, item); });
    }
}
