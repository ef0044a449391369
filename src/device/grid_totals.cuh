// Totals in global memory, to which all blocks of a launch add by atomics. The first block clears
// them while the others count, so they need no launch of their own. It tells the others by one word
// of the look-back state, which carries the launch's epoch. The planner gives that state, of
// SW_CLEARED_FLAG_BYTES, to a launch of more than one block.
#pragma once
#include "device/launch.h"
#include "swath/block/atomics.cuh"

// Every thread calls it, once a barrier has followed the first block's clearing.
SW_DEVICE void announce_cleared(const sw_step &step) {
    if (blockIdx.x != 0 || threadIdx.x != 0 || gridDim.x == 1) return;
    const uint64_t stamp = uint64_t(step.epoch) << 32;
    __threadfence();
    swath::store_relaxed(static_cast<swath::WordPair *>(step.look_back_state), {stamp, stamp});
}

// Every thread calls it before its first addition to the totals. It is a block barrier.
SW_DEVICE void await_cleared(const sw_step &step) {
    if (blockIdx.x != 0 && threadIdx.x == 0) {
        const auto *flag = static_cast<const swath::WordPair *>(step.look_back_state);
        while (swath::load_relaxed(flag).first >> 32 != step.epoch) swath::let_others_run(0);
        __threadfence();
    }
    __syncthreads();
}

// Whether this block is the last to finish, and so sees the final totals. Every thread calls it,
// after its last addition to them. `finished_blocks` was cleared with them.
template <class Count> SW_DEVICE bool is_last_to_finish(Count *finished_blocks) {
    __threadfence();
    __syncthreads();
    const bool is_last = threadIdx.x == 0 && swath::atomic_add(finished_blocks, 1) == gridDim.x - 1;
    if (is_last) __threadfence();
    return __syncthreads_or(is_last);
}
