/* The contract between host/tasks.c, which shapes tasks, and device/task.h. */
#pragma once
#include "device/contract.h"

#define SW_TASK_CONSTANTS(X)                                                                       \
    X(chunk, 64) /* The items of a task. */                                                        \
    X(fan_in, 8) /* The partial results that a task folds into one of the next level. */
