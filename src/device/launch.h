/* The one argument of every kernel. */
#pragma once
#include "device/prelude.h"
#include "device/step.h"

typedef struct {
    sw_step step;
    int64_t params[SW_PARAM_COUNT];
} sw_launch;

/* A resident kernel keeps to the registers that let a multiprocessor hold `blocks` of it. */
#ifdef SW_KERNEL
#define SW_RESIDENT_KERNEL(name, threads, blocks) SW_KERNEL(name, threads)
#else
#define SW_RESIDENT_KERNEL(name, threads, blocks)                                                  \
    extern "C" __global__ __launch_bounds__(threads, blocks) void name(                            \
        const __grid_constant__ sw_launch launch)
#define SW_KERNEL(name, threads)                                                                   \
    extern "C" __global__ __launch_bounds__(threads) void name(                                    \
        const __grid_constant__ sw_launch launch)
#endif
