// An elementwise map by tiles. Unlike a grid-stride loop, a block copies each array's tile to
// shared memory in bulk, and threads decode their items from there. So records of any size and
// alignment move in whole cache lines. The outputs' tiles reuse the inputs' shared memory.
#include "params.h"

#include "device/launch.h"
#include "device/tile.cuh"

SW_TILED(x_tile, item_t);
SW_TILED(out_tile, item_t);

SW_KERNEL(map_tiles, THREADS) {
    Copier copier(shared_as<Copier::Shared>());
    const Tile tile(launch.step, int(blockIdx.x));
    load_tile(x_tile::Arrays(), copier, launch.params, tile, launch.step);
    map_strips<x_tile, out_tile>(launch.params, tile, [](const auto &item, bool) { return item; });
    store_tile(out_tile::Arrays(), copier, launch.params, tile);
}
