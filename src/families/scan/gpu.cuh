// A single-pass scan with decoupled look-back, as CUB's DeviceScan is. A block keeps its tile in
// shared memory, not registers, while it waits for its prefix, and its threads go through their
// items twice: to fold them, and then to scan them from the prefix.
#include "params.h"

#include "device/fold/tiles.cuh"

SW_TILED(out_tile, acc_t);

FOLD_KERNEL(scan_tiles) {
    auto &shared = shared_as<FoldShared>();
    const int64_t *params = launch.params;
    const Combine op{params};
    const Tile tile(launch.step, int(blockIdx.x));
    Copier copier(shared.copier);
    load_tile(x_tile::Arrays(), copier, params, tile, launch.step);

    Partial mine;
    fold_strips(params, tile, mine);
    GridScan scan(shared, launch.step, mine.value, op, tile.busy_threads(),
                  [&] { return launch_seed(launch); });
#if SW_CHECKS_FOLD
    const BlockSeams<acc_t> blocks(launch);
    const auto start_of = [&](int block) { return thread_range(Tile(launch.step, block), 0, 0); };
    blocks.fetch_earlier(shared.seams);
#endif
    Partial running = scan.before_in_launch();
#if SW_CHECKS_FOLD
    const bool has_prefix = running.present;
    blocks.leave_prefix(running.value);
    const Seams seams(shared.seams, running.value, mine.value, tile.busy_threads(),
                      [&] { return has_prefix ? op(running.value, mine.value) : mine.value; });
#endif
    map_strips<x_tile, out_tile>(params, tile, [&](const acc_t &item, bool starts_strip) {
        const Partial before = running;
        running.present |= SW_HAS_INIT || !starts_strip;
        running.append(item, op);
        return SW_EXCLUSIVE ? before.value : running.value;
    });
    if (launch.step.carry_out && is_last_block() && int(threadIdx.x) + 1 == tile.busy_threads())
        *static_cast<acc_t *>(launch.step.carry_out) = running.value;
    const auto store = [&] { store_tile(out_tile::Arrays(), copier, params, tile); };
#if SW_CHECKS_FOLD
    if (seams.is_last_thread()) blocks.leave_total(running.value);
    store_and_check(store, [&] {
        seams.check(params, running.value, has_prefix,
                    [&] { return thread_range(tile, int(threadIdx.x), 0); });
        blocks.check_lagging(shared.seams, start_of);
    });
#else
    store();
#endif
}
