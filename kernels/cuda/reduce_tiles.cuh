// Each block folds a stretch of tiles, and the last one ends with the fold of them all.
#include "cuda/fold_tiles.cuh"

// Returns whether this block ends with the fold of all blocks, in thread 0's `total`. In a tree whose
// nodes are as wide as a block, each last child gathers its elders, so most launches need one level.
SW_DEVICE bool gather_blocks(FoldShared &shared, const sw_step &step, Combine op, Partial &total) {
    const Board<acc_t> board(step);
    unsigned first_slot = 0, node = blockIdx.x;
#pragma unroll 1
    for (unsigned nodes = gridDim.x; nodes > 1; nodes = (nodes - 1) / SW_FAN_IN + 1) {
        const unsigned elders = node % SW_FAN_IN;
        if (elders != SW_FAN_IN - 1 && !is_last_block()) {
            if (threadIdx.x == 0) board.publish(first_slot + node, total.value);
            return false;
        }
        if (elders) {
            swath::Slot<acc_t> elder;
            if (threadIdx.x < elders)
                board.await(first_slot + node - elders + threadIdx.x, elder.value);
            __syncthreads();
            elder.value = swath::block_reduce(shared.warps, elder.value, op, int(elders));
            if (threadIdx.x == 0) total.prepend(elder.value, op);
        }
        first_slot += nodes;
        node /= SW_FAN_IN;
    }
    return true;
}

SW_KERNEL(reduce_tiles, THREADS) {
    auto &shared = shared_as<FoldShared>();
    const Combine op{launch.words};
    const unsigned share = launch.step.share, longer = launch.step.longer_shares;
    unsigned index = blockIdx.x * share + (blockIdx.x < longer ? blockIdx.x : longer);
    const unsigned end = index + share + (blockIdx.x < longer);

    Copier copier(shared.copier);
    Partial total = launch_seed(launch);
#pragma unroll 1
    for (; index < end; index++) {
        const Tile tile(launch.step, int(index));
        load_tile(x_tile::Arrays(), copier, launch.words, tile);
        Partial mine;
        fold_runs(launch.words, tile, mine);
        if (index + 1 < end) copier.release_shared();
        mine.value = swath::block_reduce(shared.warps, mine.value, op, tile.busy_threads());
        if (threadIdx.x == 0) total.append(mine.value, op);
    }

    if (!gather_blocks(shared, launch.step, op, total) || threadIdx.x != 0) return;
    if (launch.step.to)
        *static_cast<acc_t *>(launch.step.to) = total.value;
    else
        out_put(launch.words, 0, total.value);
}
