// Each block folds a stretch of tiles, and the last one ends with the fold of them all.
#include "cuda/fold_tiles.cuh"

SW_KERNEL(reduce_tiles, THREADS) {
    auto &shared = shared_as<FoldShared>();
    const Combine op{launch.words};
    const unsigned share = launch.step.share, longer = launch.step.longer_shares;
    unsigned index = blockIdx.x * share + (blockIdx.x < longer ? blockIdx.x : longer);
    const unsigned end = index + share + (blockIdx.x < longer);

    Copier copier(shared.copier);
    Partial total = starts_launch() ? launch_seed(launch) : Partial();
#pragma unroll 1
    for (; index < end; index++) {
        const Tile tile(launch.step, int(index));
        load_tile(x_tile::Arrays(), copier, launch.words, tile, launch.step);
        Partial mine;
        fold_runs(launch.words, tile, mine);
        if (index + 1 < end) copier.release_shared();
        mine.value = swath::block_reduce(shared.warps, mine.value, op, tile.busy_threads());
        if (threadIdx.x == 0) total.append(mine.value, op);
    }

    if (!fold_all(shared, launch.step, total.value, op)) return;
    if (launch.step.to)
        *static_cast<acc_t *>(launch.step.to) = total.value;
    else
        out_put(launch.words, 0, total.value);
}
