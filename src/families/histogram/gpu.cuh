// A histogram by privatised counters, as in CUB's DeviceHistogram: each block counts in shared
// memory, and adds its counts to 64-bit totals with global atomics. It differs in three ways. The
// bins are exactly NumPy's (bin_mapper.h); 16-bit counters or a cache of counters keep large
// histograms in shared memory (counters.cuh); and the range can be found on the device.
#include "families/histogram/counters.cuh"
#include "families/histogram/edge_table.cuh"
#include "families/histogram/sample_tiles.cuh"
#include "families/histogram/sum_tables.h"

#include "device/grid_totals.cuh"
#include "swath/block/reduce.cuh"

struct Larger {
    SW_DEVICE sw_maxima operator()(sw_maxima a, sw_maxima b) const { return larger_of(a, b); }
};

// Reduces the threads' maxima, and stores the block's. Every thread of the block calls it.
SW_DEVICE void store_partial(sw_partial_maxima &partials, sw_maxima mine) {
    using Shared = swath::WarpTotals<sw_maxima, SW_THREADS>;
    static_assert(sizeof(Shared) <= SW_SHARED_BYTES, "the planner left too little shared memory");
    mine = swath::block_reduce(*reinterpret_cast<Shared *>(shared_words()), mine, Larger());
    if (threadIdx.x == 0) partials.parts[blockIdx.x] = mine;
    if (threadIdx.x == 0 && blockIdx.x == 0) partials.count = gridDim.x;
}

// The maxima of the whole launch that stored them. Every lane of a warp calls it, and gets them.
SW_DEVICE sw_maxima merged(const sw_partial_maxima &partials) {
    sw_maxima all = partials.parts[0];
    if (partials.count == 1) return all;
    for (int part = swath::lane_index(); part < partials.count; part += swath::WARP_SIZE)
        all = larger_of(all, partials.parts[part]);
    return swath::shuffle_from(swath::warp_reduce(all, Larger()), 0);
}

// The min-max pass, which finds the range where none is given.
SW_KERNEL(find_min_max, SW_THREADS) {
#if SW_FINDS_RANGE
    rank_t least = ~rank_t(0), greatest = 0;
    const auto visit = [&](const auto &samples) {
#pragma unroll
        for (const sample_t sample : samples) {
            const rank_t rank = rank_of(sample);
            least = rank < least ? rank : least;
            greatest = rank > greatest ? rank : greatest;
        }
    };
    SampleTiles(launch).for_each(visit, [] {});
    store_partial(launch.args.workspace->min_max, min_max_of_ranks(least, greatest));
#endif
}

SW_KERNEL(prepare_bins, SW_THREADS) {
    const int64_t *params = launch.params;
    sw_histogram_workspace *workspace = launch.args.workspace;
    const range_t range =
        range_of(params, SW_FINDS_RANGE ? merged(workspace->min_max) : no_maxima());
    const int first = int(blockIdx.x * SW_THREADS + threadIdx.x);
    sw_maxima errors = no_maxima();
    if (first <= BIN_COUNT) {
        const domain_t domain = domain_of(params, range);
        for (int k = first; k <= BIN_COUNT; k += int(gridDim.x) * SW_THREADS)
            errors = larger_of(errors, prepare_edge(params, range, domain, k));
    }
    if (first == 0) workspace->finished_blocks = 0;
    store_partial(workspace->errors, errors);
}

// With few bins, the last block of the last launch also stores the counts, which saves the launch
// of sum_tables. Programs for more bins leave that code out, since its mere presence slows their
// additions to the totals.
SW_RESIDENT_KERNEL(count_samples, SW_THREADS, SW_BLOCKS_PER_MULTIPROCESSOR) {
    const int64_t *params = launch.params;
    sw_histogram_workspace *workspace = launch.args.workspace;
    SampleTiles tiles(launch);
    Counters counters(BIN_COUNT);
    const Totals totals{launch.args.totals};
    const bin_mapper_t mapper = bin_mapper_of(params, workspace, merged(workspace->errors));
    __syncthreads();
    tiles.for_each([&](const auto &samples) { counters.add(mapper, samples, totals); },
                   [] {
                       if constexpr (Counters::NEEDS_BARRIERS) __syncthreads();
                   });
    __syncthreads();
    counters.flush(mapper, totals);
    if (SW_COUNTER_BITS != 32 || !launch.args.stores_counts ||
        !is_last_to_finish(&workspace->finished_blocks))
        return;
#pragma unroll 4
    for (int bin = int(threadIdx.x); bin < BIN_COUNT; bin += SW_THREADS)
        counts_put(params, bin, int64_t(totals.totals[bin]) * launch.args.repeats);
}

// The whole histogram of a short input with few bins, whose time goes to launches and latency. The
// totals are the caller's counts themselves, so no block waits for another's additions.
SW_RESIDENT_KERNEL(count_short_input, SW_THREADS, SW_BLOCKS_PER_MULTIPROCESSOR) {
#if SW_COUNTER_BITS == 32
    const int64_t *params = launch.params;
    const int count = int(launch.step.count), bins = BIN_COUNT;
    const int stride = int(gridDim.x) * SW_THREADS;
    int first = int(blockIdx.x * SW_THREADS + threadIdx.x);
    sample_t next[SW_SHORT_THREAD_SAMPLES] = {};
    const auto load = [&](int start) {
#pragma unroll
        for (int k = 0; k < SW_SHORT_THREAD_SAMPLES; k++)
            if (start + k * stride < count) next[k] = x_at(params, start + k * stride);
    };
    load(first);

    struct Shared {
        compared_t edges[SW_MOST_SHORT_BINS + 1];
        unsigned counts[SW_MOST_SHORT_BINS];
    } &shared = *reinterpret_cast<Shared *>(shared_words());
    static_assert(sizeof(Shared) <= SW_SHARED_BYTES, "the planner left too little shared memory");
    const range_t range =
        range_of(params, SW_FINDS_RANGE ? merged(launch.args.workspace->min_max) : no_maxima());
#pragma unroll 1
    for (int k = int(threadIdx.x); k <= bins; k += SW_THREADS) {
        const edge_t edge = edge_of(params, range, k);
        shared.edges[k] = compared_t(edge);
        if (k < bins) shared.counts[k] = 0;
        if (blockIdx.x != 0) continue;
        publish_edge(params, range, k, edge);
        if (k < bins) launch.args.totals[k] = 0;
    }
    __syncthreads();
    announce_cleared(launch.step);

    const EdgeTable table(shared.edges, bins, range);
    const swath::BlockHistogram<SW_THREADS> counters(shared.counts, bins);
#pragma unroll 1
    for (; first < count; first += SW_SHORT_THREAD_SAMPLES * stride) {
        sample_t samples[SW_SHORT_THREAD_SAMPLES];
        memcpy(samples, next, sizeof samples);
        load(first + SW_SHORT_THREAD_SAMPLES * stride);
#pragma unroll
        for (int k = 0; k < SW_SHORT_THREAD_SAMPLES; k++)
            if (first + k * stride < count) counters.add(table.bin_of(samples[k]));
    }
    await_cleared(launch.step);
    counters.flush([&](int bin, unsigned found) {
        swath::atomic_add(launch.args.totals + bin, uint64_t(found) * launch.args.repeats);
    });
#endif
}
