// One pass: a block holds its tile in shared memory while it learns the fold of all before it.
#include "cuda/fold_tiles.cuh"

SW_KERNEL(scan_tiles, THREADS) {
    auto &shared = shared_as<FoldShared>();
    const int64_t *w = launch.words;
    const Combine op{w};
    const Tile tile(launch.step, int(blockIdx.x));
    const Tile ahead(launch.step, int(blockIdx.x) + SW_AHEAD);
    Copier copier(shared.copier);
    load_tile(x_tile::Arrays(), copier, w, tile, SW_AHEAD ? &ahead : nullptr);

    Partial running = launch_seed(launch);
    fold_runs(w, tile, running);
    const swath::BlockScan block(shared.warps, running.value, op, tile.busy_threads());
    Tree tree(shared.tree, launch.step, op);
    if (threadIdx.x == 0 && !is_last_block()) tree.publish(block.total());
    running = threadIdx.x == 0 ? launch_seed(launch) : block.before();
    if (blockIdx.x > 0) {
        tree.look_back();
        if (int(threadIdx.x) < tile.busy_threads()) tree.prepend_earlier(running);
    }

    map_runs<x_tile, out_tile>(w, tile, [&](const acc_t &item, bool starts_run) {
        const Partial before = running;
        running.present |= SW_HAS_INIT || !starts_run;
        running.append(item, op);
        return SW_EXCLUSIVE ? before.value : running.value;
    });
    if (launch.step.to && is_last_block() && int(threadIdx.x) + 1 == tile.busy_threads())
        *static_cast<acc_t *>(launch.step.to) = running.value;
    store_tile(out_tile::Arrays(), copier, w, tile);
}
