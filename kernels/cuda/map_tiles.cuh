#include "cuda/tile.cuh"

SW_KERNEL(map_tiles, THREADS) {
    Copier copier(shared_as<Copier::Shared>());
    const Tile tile(launch.step, int(blockIdx.x));
    load_tile(x_tile::Arrays(), copier, launch.words, tile, launch.step);
    map_runs<x_tile, out_tile>(launch.words, tile, [](const auto &item, bool) { return item; });
    store_tile(out_tile::Arrays(), copier, launch.words, tile);
}
