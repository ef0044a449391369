// A k-ary search with a warp for each needle: the lanes probe 32 evenly spaced items, and a ballot
// picks one of the 33 intervals. It is for so few needles that only the latency of memory counts,
// and takes a fifth of a binary search's dependent loads.
#include "families/search/tasks.h"
#include "swath/block/votes.cuh"

SW_KERNEL(search_by_warps, SW_THREADS) {
    const int64_t *params = launch.params;
    const int64_t i = (int64_t(blockIdx.x) * SW_THREADS + threadIdx.x) / swath::WARP_SIZE;
    if (i >= launch.step.count) return;
    const order_key_t needle = needle_key(params, i);
    int64_t first = 0, end = SORTED_COUNT;
    while (first < end) {
        const int64_t stride = (end - first) / (swath::WARP_SIZE + 1) + 1;
        const int64_t mine = first + stride * (swath::lane_index() + 1) - 1;
        const bool is_before = mine < end && goes_before(params, sorted_key(params, mine), needle);
        first += stride * swath::count_bits(swath::warp_ballot(is_before));
        end = first + stride - 1 < end ? first + stride - 1 : end;
    }
    __syncwarp(); // In place, every lane must have read the needle before it is overwritten.
    if (swath::lane_index() == 0) out_put(params, i, first);
}
