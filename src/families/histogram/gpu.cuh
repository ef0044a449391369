// A histogram on a GPU.
#include "families/histogram/counters.cuh"
#include "families/histogram/sample_rounds.cuh"
#include "families/histogram/sum_tables.h"
#include "swath/block/reduce.cuh"

struct Larger {
    SW_DEVICE sw_maxima operator()(sw_maxima a, sw_maxima b) const { return larger_of(a, b); }
};

SW_DEVICE sw_desk *desk_of(const sw_launch &launch) {
    return static_cast<sw_desk *>(launch.step.from);
}

// Every thread of the block calls these two.
SW_DEVICE void report_to(sw_survey &survey, sw_maxima mine) {
    using Shared = swath::WarpTotals<sw_maxima, SW_THREADS>;
    static_assert(sizeof(Shared) <= SW_SHARED_BYTES, "the planner left too little room");
    mine = swath::block_reduce(*reinterpret_cast<Shared *>(shared_words()), mine, Larger());
    if (threadIdx.x == 0) survey.parts[blockIdx.x] = mine;
    if (threadIdx.x == 0 && blockIdx.x == 0) survey.count = gridDim.x;
}

SW_DEVICE sw_maxima merged(const sw_survey &survey) {
    sw_maxima all = survey.parts[0];
    if (survey.count == 1) return all;
    for (int part = swath::lane_index(); part < survey.count; part += swath::WARP_SIZE)
        all = larger_of(all, survey.parts[part]);
    return swath::shuffle_from(swath::warp_reduce(all, Larger()), 0);
}

SW_KERNEL(find_extent, SW_THREADS) {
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
    SampleRounds(launch).run(visit, [] {});
    report_to(desk_of(launch)->extent, extent_of_ranks(least, greatest));
#endif
}

SW_KERNEL(prepare_bins, SW_THREADS) {
    const int64_t *params = launch.params;
    sw_desk *desk = desk_of(launch);
    const range_t range = range_of(params, SW_FINDS_RANGE ? merged(desk->extent) : no_maxima());
    const int first = int(blockIdx.x * SW_THREADS + threadIdx.x);
    sw_maxima margins = no_maxima();
    if (first <= BIN_COUNT) {
        const frame_t frame = frame_of(params, range);
        for (int k = first; k <= BIN_COUNT; k += int(gridDim.x) * SW_THREADS)
            margins = larger_of(margins, prepare_edge(&launch.step, params, range, frame, k));
    }
    if (first == 0) desk->finished_blocks = 0;
    report_to(desk->margins, margins);
}

// Every thread calls it, after its last addition to the totals.
SW_DEVICE bool is_last_to_finish(sw_desk *desk) {
    __threadfence();
    __syncthreads();
    const bool is_last =
        threadIdx.x == 0 && swath::atomic_add(&desk->finished_blocks, 1) == gridDim.x - 1;
    if (is_last) __threadfence();
    return __syncthreads_or(is_last);
}

// A step with a tag also stores the counts, which are too few for a launch of their own. Programs
// for more bins leave that out, since its mere presence slows their additions to the totals.
SW_RESIDENT_KERNEL(count_samples, SW_THREADS, SW_BLOCKS) {
    const int64_t *params = launch.params;
    sw_desk *desk = desk_of(launch);
    SampleRounds rounds(launch);
    SW_TALLY tally(BIN_COUNT);
    const Totals totals{static_cast<uint64_t *>(launch.step.to)};
    const ruler_t ruler = ruler_of(params, desk, merged(desk->margins));
    __syncthreads();
    rounds.run([&](const auto &samples) { tally.add(ruler, samples, totals); },
               [] {
                   if constexpr (SW_TALLY::NEEDS_BARRIERS) __syncthreads();
               });
    __syncthreads();
    tally.flush(ruler, totals);
    if (!SW_HAS_FEW_BINS || !launch.step.epoch || !is_last_to_finish(desk)) return;
#pragma unroll 4
    for (int bin = int(threadIdx.x); bin < BIN_COUNT; bin += SW_THREADS)
        counts_put(params, bin, int64_t(totals.totals[bin]));
}
