// Each block folds a stretch of tiles, and the last one ends with the fold of them all.
#include "cuda/fold_tiles.cuh"

SW_KERNEL(reduce_tiles, THREADS) {
    auto &shared = shared_as<FoldShared>();
    const Combine op{launch.words};
    const unsigned tiles = (unsigned(launch.step.count) + TILE - 1) / TILE;
    const unsigned share = tiles / gridDim.x, longer = tiles % gridDim.x;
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
        Copier::fence_for_copy_engine();
        mine.value = swath::block_reduce(shared.warps, mine.value, op, tile.busy_threads());
        if (threadIdx.x == 0) total.append(mine.value, op);
    }

    Tree tree(shared.tree, launch.step, op);
    if (threadIdx.x == 0) tree.publish(total.value);
    if (gridDim.x > 1) tree.look_back(Tree::is_last_block());
    if (threadIdx.x != 0 || !Tree::is_last_block()) return;
    tree.prepend_earlier(total);
    if (launch.step.to)
        *static_cast<acc_t *>(launch.step.to) = total.value;
    else
        out_put(launch.words, 0, total.value);
}
