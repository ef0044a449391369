/* The one argument of every kernel. */
#pragma once
#include "common/prelude.h"
#include "common/step.h"

typedef struct {
    sw_step step;
    int64_t words[SW_WORDS];
} sw_launch;

#ifndef SW_KERNEL
#define SW_KERNEL(name, threads)                                                                   \
    extern "C" __global__ __launch_bounds__(threads) void name(                                    \
        const __grid_constant__ sw_launch launch)
#endif
