/* The CPU back end's thread pool. Its threads start when first needed, and again in the child of a
 * fork. */
#pragma once
#include <swath/swath.h>

/* A compiled CPU kernel, which runs the tasks in [first, end). */
typedef void sw_task_kernel(const void *argument, int64_t first, int64_t end);

/* How many threads a launch may use: SW_OPTION_THREADS, or by default the CPUs that the affinity
 * mask and the cgroup quota allow. */
int sw_pool_threads(void);
/* Runs tasks 0 to count - 1, and returns when all have ended. The calling thread takes part, and
 * works alone if another thread is using the pool. The kernel gets `frame_bytes` of stack, however
 * little the caller has left. After a failure or a stop, some tasks have not run. */
sw_status sw_pool_run(sw_task_kernel *kernel, size_t frame_bytes, const void *argument,
                      int64_t count, bool (*should_stop)(void));
/* Called by a running kernel. If the call is to stop, it leaves the kernel by longjmp. */
void sw_pool_poll(void);
