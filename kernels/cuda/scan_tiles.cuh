// One pass: a block holds its tile in shared memory while it learns the fold of all before it.
#include "cuda/fold_tiles.cuh"

SW_KERNEL(scan_tiles, THREADS) {
    auto &shared = shared_as<FoldShared>();
    const int64_t *w = launch.words;
    const Combine op{w};
    const Tile tile(launch.step, int(blockIdx.x));
    Copier copier(shared.copier);
    load_tile(x_tile::Arrays(), copier, w, tile, launch.step);

    Partial running;
    fold_runs(w, tile, running);
    running = LaunchScan(shared, launch.step, running.value, op, tile.busy_threads(), [&] {
                  return launch_seed(launch);
              }).before_in_launch();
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
