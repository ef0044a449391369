/* Task kernels, the portable form of every family. A launch is a loop over independent tasks, most
 * of which work through a chunk of SW_CHUNK items. Tasks never wait for each other. The CPU's pool
 * gives each thread ranges of them, and a GPU runs one a thread. They compile as C and as CUDA C++.
 *
 * SW_TASK(name) is followed by the body of one task. It sees `task`, its number in the launch;
 * `step`, the planner's sw_step; and `params`, for generated functions and args_of(). Its items
 * go from `task * SW_CHUNK` to chunk_end(), counted from `step->first`. SW_RESIDENT_TASK(name,
 * blocks) is one whose GPU kernel is an SW_RESIDENT_KERNEL.
 *
 * Before a loop, SW_ITEMS_ARE_INDEPENDENT lets a CPU vectorise it, SW_ITEMS_ADD_TO(...) does so
 * though it adds to those variables, and SW_SERIAL keeps a GPU from unrolling it. */
#pragma once
#include "device/launch.h"
#include "device/task_params.h"

#define SW_MAYBE_UNUSED __attribute__((unused))

#define SW_TASK_BODY(name)                                                                         \
    SW_FUNCTION void name##_task(const sw_step *step, const int64_t *params, int64_t task)

#ifdef __cplusplus
#define SW_TASK(name) SW_TASK_IN(name, SW_KERNEL(name, SW_THREADS))
#define SW_RESIDENT_TASK(name, blocks)                                                             \
    SW_TASK_IN(name, SW_RESIDENT_KERNEL(name, SW_THREADS, blocks))
#define SW_TASK_IN(name, kernel)                                                                   \
    SW_TASK_BODY(name);                                                                            \
    kernel {                                                                                       \
        int64_t task = int64_t(blockIdx.x) * SW_THREADS + threadIdx.x;                             \
        if (task < launch.step.groups) name##_task(&launch.step, launch.params, task);             \
    }                                                                                              \
    SW_TASK_BODY(name)
#define SW_PRAGMA(...)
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
#define SW_RESIDENT_TASK(name, blocks) SW_TASK(name)
/* An operator that updates an array makes its items depend on each other. */
#ifdef SW_HAS_UPDATES
#define SW_PRAGMA(...)
#else
#define SW_PRAGMA(...) _Pragma(#__VA_ARGS__)
#endif
#define SW_ITEMS_ARE_INDEPENDENT SW_PRAGMA(omp simd)
#define SW_ITEMS_ADD_TO(...) SW_PRAGMA(omp simd reduction(+ : __VA_ARGS__))
#define SW_SERIAL
#endif

SW_FUNCTION int64_t at_most(int64_t number, int64_t most) { return number < most ? number : most; }

/* Where the task's chunk of `length` ends, counted from the launch's first item. */
SW_FUNCTION int64_t chunk_end(const sw_step *step, int64_t task, int64_t length) {
    return step->count - task * length < length ? step->count : (task + 1) * length;
}
