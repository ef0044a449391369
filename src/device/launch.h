/* The one argument of every kernel, and the macros that declare a kernel. The family's params.h
 * comes first, and defines sw_args. */
#pragma once
#include "device/step.h"

/* The engine defines these for every program. */
#define SW_LAUNCH_CONSTANTS(X)                                                                     \
    X(param_count, 8)                                                                              \
    X(threads, 128) /* Of a block; 0 on the CPU. */

#ifndef SW_HOST
/* The 8-byte values that follow the step: the parameters, and then the family's args. */
enum { SW_LAUNCH_VALUES = SW_PARAM_COUNT + (sizeof(sw_args) + 7) / 8 };

typedef struct {
    sw_step step;
    union {
        /* The address of the error word, and then the addresses, strides and values of the call's
         * sequences and operators. Only generated functions know their order. */
        int64_t params[SW_LAUNCH_VALUES];
        struct {
            int64_t before_args[SW_PARAM_COUNT];
            sw_args args;
        };
    };
} sw_launch;

/* The family's args, for a function that was passed only the launch's parameters. */
SW_FUNCTION const sw_args *args_of(const int64_t *params) {
    return (const sw_args *)(params + SW_PARAM_COUNT);
}

/* A resident kernel keeps to the registers that let a multiprocessor hold `blocks` of it. The
 * emulator has its own SW_KERNEL. */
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
#endif
