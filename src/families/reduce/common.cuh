// What the two tile kernels of the reduce share.
#pragma once
#include "params.h"

#include "device/fold/tiles.cuh"

// This block's consecutive tiles.
struct TileRange {
    unsigned first, end;

    SW_DEVICE explicit TileRange(const sw_step &step) {
        const unsigned longer = step.longer_blocks;
        first = blockIdx.x * step.block_tiles + (blockIdx.x < longer ? blockIdx.x : longer);
        end = first + step.block_tiles + (blockIdx.x < longer);
    }
};

// Leaves the launch's total to the next launch, or stores it if there is none.
SW_DEVICE void finish_reduce(const sw_launch &launch, const acc_t &total) {
    if (launch.step.carry_out)
        *static_cast<acc_t *>(launch.step.carry_out) = total;
    else
        out_put(launch.params, 0, total);
}
