/* The CPU back end's threads. They start at first need, and again in the child of a fork. */
#pragma once
#include <swath/swath.h>

typedef void sw_task_kernel(const void *argument, int64_t first, int64_t end);

int sw_pool_threads(void);
/* Runs tasks 0 to count - 1 and returns when all have ended. The caller takes part, and works
 * alone if another thread has the pool. The kernel gets `frame_bytes` of stack, whatever the caller
 * has. After a failure, some tasks are undone. */
sw_status sw_pool_run(sw_task_kernel *kernel, size_t frame_bytes, const void *argument,
                      int64_t count, bool (*should_stop)(void));
/* For a running kernel. It does not return if the call is to stop. */
void sw_pool_poll(void);
