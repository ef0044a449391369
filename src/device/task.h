/* Task kernels work through chunks of SW_CHUNK items, one after another, and never communicate.
 * They are the CPU's kernels, and a GPU's for records that are too large for tiles. */
#pragma once
#include "device/launch.h"
#include "device/task_params.h"

#define SW_MAYBE_UNUSED __attribute__((unused))

/* Followed by the body of one task. */
#define SW_TASK_BODY(name)                                                                         \
    SW_FUNCTION void name##_task(const sw_step *step, const int64_t *params, int64_t task)

#ifdef __cplusplus
#define SW_TASK(name)                                                                              \
    SW_TASK_BODY(name);                                                                            \
    SW_KERNEL(name, SW_THREADS) {                                                                  \
        int64_t task = int64_t(blockIdx.x) * SW_THREADS + threadIdx.x;                             \
        if (task < launch.step.groups) name##_task(&launch.step, launch.params, task);             \
    }                                                                                              \
    SW_TASK_BODY(name)
#define SW_ITEMS_ARE_INDEPENDENT _Pragma("unroll 1")
#define SW_ITEMS_ADD_TO(...) _Pragma("unroll 1")
#define SW_SERIAL _Pragma("unroll 1")
#else
#ifdef SW_HAS_POLLS
#define SW_POLL() sw_poll()
#else
#define SW_POLL()
#endif
/* The local copy shows the compiler that stores cannot change the arguments. */
#define SW_TASK(name)                                                                              \
    SW_TASK_BODY(name);                                                                            \
    __attribute__((visibility("default"), flatten)) void name(const sw_launch *shared,             \
                                                              int64_t first, int64_t end) {        \
        const sw_launch launch = *shared;                                                          \
        for (int64_t task = first; task < end; task++) {                                           \
            SW_POLL();                                                                             \
            name##_task(&launch.step, launch.params, task);                                        \
        }                                                                                          \
    }                                                                                              \
    SW_TASK_BODY(name)
#ifdef SW_HAS_UPDATES
#define SW_PRAGMA(...)
#else
#define SW_PRAGMA(...) _Pragma(#__VA_ARGS__)
#endif
#define SW_ITEMS_ARE_INDEPENDENT SW_PRAGMA(omp simd)
#define SW_ITEMS_ADD_TO(...) SW_PRAGMA(omp simd reduction(+ : __VA_ARGS__))
#define SW_SERIAL
/* For a function that a task's body does not take in. */
#define SW_APART static __attribute__((noinline))
#endif

SW_FUNCTION int64_t at_most(int64_t number, int64_t most) { return number < most ? number : most; }

SW_FUNCTION int64_t chunk_end(const sw_step *step, int64_t task, int64_t length) {
    return step->count - task * length < length ? step->count : (task + 1) * length;
}
