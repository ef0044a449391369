// A block-wide reduce of one value a thread, like CUB's BLOCK_REDUCE_WARP_REDUCTIONS: each warp
// reduces by shuffles, and one thread folds the warps' totals. Operands keep the order of their
// threads.
#pragma once
#include "partial.cuh"
#include "warp.cuh"

namespace swath {

// How many of a block's first `valid` threads are in this warp.
template <int THREADS> SW_DEVICE int valid_lanes(int valid) {
    const int lanes = valid - warp_index() * WARP_SIZE;
    return valid < THREADS && lanes < WARP_SIZE ? lanes : WARP_SIZE;
}

// Shared storage for a total from each warp. It may be reused after the next block barrier.
template <class T, int THREADS> struct WarpTotals {
    static_assert(THREADS % WARP_SIZE == 0, "swath: a block must be a whole number of warps");
    Slot<T> of_warp[THREADS / WARP_SIZE];

    // The fold of the totals of the warps that hold the first `threads` threads, at least one.
    template <class Op> SW_DEVICE T fold(int threads, Op op) const {
        T total = of_warp[0].value;
#pragma unroll UNROLLING < T>
        for (int warp = 1; warp < THREADS / WARP_SIZE; warp++) {
            const T next = of_warp[warp].value;
            if (warp * WARP_SIZE < threads) total = op(total, next);
        }
        return total;
    }
};

// Reduces one value from each of the first `valid` threads, at least one. Every thread calls it,
// and it is a block barrier. The result is in thread 0.
template <class T, int THREADS, class Op>
SW_DEVICE T block_reduce(WarpTotals<T, THREADS> &shared, T value, Op op, int valid = THREADS) {
    value = warp_reduce(value, op, valid_lanes<THREADS>(valid));
    if (lane_index() == 0) shared.of_warp[warp_index()].value = value;
    __syncthreads();
    if (threadIdx.x == 0) value = shared.fold(valid, op);
    return value;
}

} // namespace swath
