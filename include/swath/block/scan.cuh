// A block-wide scan of one value a thread, like CUB's BLOCK_SCAN_WARP_SCANS: each warp scans by
// shuffles, and each thread adds the totals of earlier warps. A thread computes its prefix or the
// total only if it asks for it.
#pragma once
#include "reduce.cuh"

namespace swath {

// A scan of one value from each of the first `valid` threads, at least one. Every thread constructs
// it, which is a block barrier. After that any thread may call before() and total(), in any order.
template <class T, int THREADS, class Op> class BlockScan {
  public:
    SW_DEVICE BlockScan(WarpTotals<T, THREADS> &shared, T value, Op op, int valid = THREADS)
        : shared(shared), op(op), valid(valid) {
        const int lanes = valid_lanes<THREADS>(valid);
        value = warp_scan(value, op, lanes);
        if (lane_index() == lanes - 1) shared.of_warp[warp_index()].value = value;
        earlier_lanes.value = shuffle_up(value, 1);
        earlier_lanes.present = lane_index() > 0;
        __syncthreads();
    }

    // The fold of all the values.
    SW_DEVICE T total() const { return shared.fold(valid, op); }

    // The exclusive prefix: the fold of earlier threads' values. It is absent in thread 0, and in
    // threads that hold no value.
    SW_DEVICE Partial<T> before() const {
        Partial<T> prefix = earlier_lanes;
        if (static_cast<int>(threadIdx.x) >= valid)
            prefix.present = false;
        else if (warp_index() > 0)
            prefix.prepend(shared.fold(warp_index() * WARP_SIZE, op), op);
        return prefix;
    }

  private:
    const WarpTotals<T, THREADS> &shared;
    Op op;
    int valid;
    Partial<T> earlier_lanes;
};

} // namespace swath
