// A scan and a reduce over all threads of a launch, in order: a block scan or block reduce, and
// then a pass between blocks through the look-back state. Every thread of every block takes part,
// once.
#pragma once
#include "device/look_back.cuh"
#include "device/tile.cuh"
#include "swath/block/scan.cuh"

template <class T, class Op> struct GridShared {
    Copier::Shared copier;
    swath::WarpTotals<T, THREADS> warps;
    typename LookBack<T, THREADS, Op>::Shared tree;
};

SW_DEVICE bool starts_launch() { return blockIdx.x == 0 && threadIdx.x == 0; }

// The scan, which every single-pass kernel uses. The block's first `valid` threads each hold the
// fold of their own items. seed() gives what precedes the launch, and counts as part of the first
// block. Constructing is a block barrier, and publishes the block's total. Work done between that
// and before_in_launch() hides the wait for other blocks.
template <class T, class Op> class GridScan {
  public:
    template <class Seed>
    SW_DEVICE GridScan(GridShared<T, Op> &shared, const sw_step &step, const T &mine, Op op,
                       int valid, Seed seed)
        : before(starts_launch() ? seed() : swath::Partial<T>()),
          block(shared.warps, before.present ? op(before.value, mine) : mine, op, valid),
          tree(shared.tree, step, op), valid(valid) {
        if (threadIdx.x == 0 && !is_last_block()) tree.publish(block.total());
        if (threadIdx.x != 0) before = block.before();
    }

    SW_DEVICE T block_total() const { return block.total(); }
    SW_DEVICE const swath::Partial<T> &before_in_block() const { return before; }

    // The fold of everything before this thread's items. Every thread calls it, once.
    SW_DEVICE swath::Partial<T> before_in_launch() {
        if (blockIdx.x > 0) {
            tree.look_back();
            if (int(threadIdx.x) < valid) tree.prepend_earlier(before);
        }
        return before;
    }

  private:
    swath::Partial<T> before;
    swath::BlockScan<T, THREADS, Op> block;
    LookBack<T, THREADS, Op> tree;
    int valid;
};

// The reduce. Thread 0 holds its block's fold in `total`. Returns true in the one thread that ends
// with the fold of all blocks there. The blocks form a tree whose nodes have as many children as a
// block has threads, and each last child gathers its earlier siblings. So most launches need one
// level, and most blocks wait for nothing. The launch ends with the last block, so that one polls
// without a pause.
template <class T, class Op>
SW_DEVICE bool fold_all(GridShared<T, Op> &shared, const sw_step &step, T &total, Op op) {
    const LookBackState<T> state(step);
    unsigned first_slot = 0, node = blockIdx.x;
#pragma unroll 1
    for (unsigned nodes = gridDim.x; nodes > 1; nodes = (nodes - 1) / SW_BLOCK_FAN_IN + 1) {
        const unsigned siblings = node % SW_BLOCK_FAN_IN;
        if (siblings != SW_BLOCK_FAN_IN - 1 && !is_last_block()) {
            if (threadIdx.x == 0) state.publish(first_slot + node, total);
            return false;
        }
        if (siblings) {
            swath::Slot<T> sibling;
            if (threadIdx.x < siblings)
                state.await(first_slot + node - siblings + threadIdx.x, sibling.value,
                            !is_last_block());
            __syncthreads();
            sibling.value = swath::block_reduce(shared.warps, sibling.value, op, int(siblings));
            if (threadIdx.x == 0) total = op(sibling.value, total);
        }
        first_slot += nodes;
        node /= SW_BLOCK_FAN_IN;
    }
    return threadIdx.x == 0;
}
