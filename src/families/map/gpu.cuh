#include "device/tile.cuh"

SW_KERNEL(map_tiles, THREADS) {
    Copier copier(shared_as<Copier::Shared>());
    const Tile tile(launch.step, int(blockIdx.x));
    load_tile(x_tile::Arrays(), copier, launch.params, tile, launch.step);
    map_strips<x_tile, out_tile>(launch.params, tile, [](const auto &item, bool) { return item; });
    store_tile(out_tile::Arrays(), copier, launch.params, tile);
}
