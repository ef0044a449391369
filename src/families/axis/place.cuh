// What all parts of the tile kernel share: the operator, and where a thread works.
#pragma once
#include "params.h"

#include "device/fold/tiles.cuh"

#if SW_IS_SCAN
SW_TILED(out_tile, acc_t);
#endif

// The unroll factor of a loop over items. Large accumulators would compile slowly.
constexpr int UNROLLED_ITEMS = sizeof(acc_t) <= 16 ? 4 : 1;

SW_DEVICE int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

// Neighbouring threads take neighbouring columns, and so do neighbouring blocks.
struct Place {
    int64_t first_matrix; // Of the block.
    unsigned down;        // The block's number among those that share its columns.
    int64_t column;
    int chunk, matrix; // Within the block's box of threads.
    bool is_inside;    // Of both that box and the matrix.

    SW_DEVICE explicit Place(const sw_args &args) {
        const sw_axis_tiling &tiling = args.tiling;
        const unsigned width = SW_IS_ONE_COLUMN ? 1 : tiling.width;
        const unsigned across = SW_IS_NARROW ? 1 : tiling.across;
        const unsigned band = blockIdx.x / across, stack = band / tiling.down;
        const unsigned level = threadIdx.x / width;
        first_matrix = int64_t{stack} * tiling.tile_matrices;
        down = band - stack * tiling.down;
        column = int64_t{blockIdx.x - band * across} * width + (threadIdx.x - level * width);
        matrix = int(level / tiling.chunks);
        chunk = int(level - matrix * tiling.chunks);
        is_inside = matrix < int(tiling.depth) && column < args.shape.inner;
    }
};
