// Interval expand and interval gather by a load-balancing search, as in moderngpu.
//
// Merge the places with the segments' ends: that path has one step for each of both, and every
// block takes an equal slice of it, whatever the segments' lengths. The block marks the place where
// each of its segments starts, and a scan with max spreads the marks over the places that follow.
#include "common.h"

#include "swath/block/scan.cuh"
#include "swath/block/votes.cuh"

using swath::WARP_SIZE;

constexpr int THREADS = SW_THREADS, SLICE = THREADS * SW_THREAD_PLACES;
static_assert(SLICE < 1 << 16, "a mark counts the segments of a slice");

// Eight marks. A thread scans an odd number of these, which puts its neighbours in other banks.
struct alignas(16) Marks {
    uint16_t at[8];
};
constexpr int THREAD_VECTORS = SW_THREAD_PLACES / 8;

struct ExpandShared {
    int64_t ended[2]; // The segments that end before the slice, and before the next.
    swath::WarpTotals<unsigned, THREADS> warps;
    Marks marks[THREADS * THREAD_VECTORS];
};
static_assert(sizeof(ExpandShared) <= 2 * SLICE + SW_EXPAND_FIXED_BYTES,
              "the composer allowed less");

// How many segments end within `diagonal` steps, by a k-ary search. A whole warp calls it.
SW_DEVICE int64_t segments_ended(const int64_t *params, int64_t diagonal) {
    int64_t low = 0, high = SW_SEGMENTS < diagonal ? SW_SEGMENTS : diagonal;
    while (low < high) {
        const int64_t stride = (high - low) / WARP_SIZE + 1;
        const int64_t ended = low + stride * (swath::lane_index() + 1);
        low += stride * swath::count_bits(swath::warp_ballot(
                            ended <= high && boundary(params, ended) <= diagonal - ended));
        high = low + stride - 1 < high ? low + stride - 1 : high;
    }
    return low;
}

// Replaces each mark by the greatest up to it. It ends with a barrier.
SW_DEVICE void spread_marks(ExpandShared &shared) {
    const auto greater = [](unsigned a, unsigned b) { return a > b ? a : b; };
    Marks *own = shared.marks + threadIdx.x * THREAD_VECTORS;
    unsigned running = 0;
#pragma unroll
    for (int v = 0; v < THREAD_VECTORS; v++) {
        const Marks marks = own[v];
        for (const unsigned mark : marks.at) running = greater(running, mark);
    }
    const swath::BlockScan<unsigned, THREADS, decltype(greater)> scan(shared.warps, running,
                                                                      greater);
    const swath::Partial<unsigned> before = scan.before();
    running = before.present ? before.value : 0;
#pragma unroll
    for (int v = 0; v < THREAD_VECTORS; v++) {
        Marks marks = own[v];
        for (uint16_t &mark : marks.at) mark = uint16_t(running = greater(running, mark));
        own[v] = marks;
    }
    __syncthreads();
}

SW_KERNEL(expand_slices, THREADS) {
    const int64_t *params = launch.params;
    auto &shared = *reinterpret_cast<ExpandShared *>(swath::dynamic_shared());
    const int thread = int(threadIdx.x);
    const int64_t diagonal = int64_t(blockIdx.x) * SLICE, total = boundary(params, SW_SEGMENTS);
    if (diagonal == 0 && thread == 0) count_put(params, 0, total);
    if (swath::warp_index() < 2) {
        const int64_t ended = segments_ended(params, diagonal + swath::warp_index() * SLICE);
        if (swath::lane_index() == 0) shared.ended[swath::warp_index()] = ended;
    }
#pragma unroll
    for (int v = 0; v < THREAD_VECTORS; v++) shared.marks[v * THREADS + thread] = {};
    __syncthreads();

    const int64_t segment = shared.ended[0], first = diagonal - segment;
    const int ends = int(shared.ended[1] - segment);
    const int64_t left = (total < SW_ITEMS ? total : SW_ITEMS) - first;
    if (left <= 0) return;
    const int count = left < SLICE - ends ? int(left) : SLICE - ends;
    // Of the segments that start at one place, only the last has any items.
    auto *marks = reinterpret_cast<uint16_t *>(shared.marks);
    for (int k = thread + 1; k <= ends; k += THREADS) {
        const int64_t at = boundary(params, segment + k) - first;
        if (at < count && (k == ends || boundary(params, segment + k + 1) - first > at))
            marks[at] = uint16_t(k);
    }
    __syncthreads();
    if (ends > 0) spread_marks(shared);

    // Each warp's 32 places start at a multiple of 32, and so fill whole cache lines.
    const auto put = [&](int at) {
        const int64_t own = segment + marks[at];
        put_place(params, first + at, own, SW_COPIES ? shift_of(params, own) : 0);
    };
    const int at = thread - int(first % WARP_SIZE);
    if (at >= 0 && at < count) put(at);
#pragma unroll 4
    for (int later = at + THREADS; later < count; later += THREADS) put(later);
}
