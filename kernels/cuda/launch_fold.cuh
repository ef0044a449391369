// Folds over all threads of a launch, in order. Every thread of every block takes part, once.
#pragma once
#include "cuda/block_tree.cuh"
#include "cuda/tile.cuh"
#include "swath/block/scan.cuh"

template <class T, class Op> struct LaunchShared {
    Copier::Shared copier;
    swath::WarpTotals<T, THREADS> warps;
    typename BlockTree<T, THREADS, Op>::Shared tree;
};

SW_DEVICE bool starts_launch() { return blockIdx.x == 0 && threadIdx.x == 0; }

// The single pass of every scan-like kernel. The block's first `valid` threads each hold the fold of
// their own items, and get that of everything before them. seed() gives what precedes the launch.
template <class T, class Op, class Seed>
SW_DEVICE swath::Partial<T> fold_before(LaunchShared<T, Op> &shared, const sw_step &step, T mine,
                                        Op op, int valid, Seed seed) {
    if (starts_launch())
        if (const swath::Partial<T> first = seed(); first.present) mine = op(first.value, mine);
    const swath::BlockScan block(shared.warps, mine, op, valid);
    BlockTree<T, THREADS, Op> tree(shared.tree, step, op);
    if (threadIdx.x == 0 && !is_last_block()) tree.publish(block.total());
    swath::Partial<T> before = starts_launch() ? seed() : block.before();
    if (blockIdx.x > 0) {
        tree.look_back();
        if (int(threadIdx.x) < valid) tree.prepend_earlier(before);
    }
    return before;
}

// Thread 0 holds its block's fold in `total`. True in the one thread that ends with the fold of all
// blocks there. In a tree whose nodes are as wide as a block, each last child gathers its elders, so
// most launches need one level and most blocks wait for nothing.
template <class T, class Op>
SW_DEVICE bool fold_all(LaunchShared<T, Op> &shared, const sw_step &step, T &total, Op op) {
    const Board<T> board(step);
    unsigned first_slot = 0, node = blockIdx.x;
#pragma unroll 1
    for (unsigned nodes = gridDim.x; nodes > 1; nodes = (nodes - 1) / SW_FAN_IN + 1) {
        const unsigned elders = node % SW_FAN_IN;
        if (elders != SW_FAN_IN - 1 && !is_last_block()) {
            if (threadIdx.x == 0) board.publish(first_slot + node, total);
            return false;
        }
        if (elders) {
            swath::Slot<T> elder;
            if (threadIdx.x < elders)
                board.await(first_slot + node - elders + threadIdx.x, elder.value);
            __syncthreads();
            elder.value = swath::block_reduce(shared.warps, elder.value, op, int(elders));
            if (threadIdx.x == 0) total = op(elder.value, total);
        }
        first_slot += nodes;
        node /= SW_FAN_IN;
    }
    return threadIdx.x == 0;
}
