/* Task kernels: their chunks, and their launches. */
#pragma once
#include "engine/call.h"

/* Writes what kernels/tasks/ needs. The shape depends on types and the kind of device alone.
 * `accumulator` may be NULL. */
void sw_shape_tasks(const sw_call *call, sw_emitter *e, const sw_type *accumulator,
                    bool commutative, sw_recipe *recipe);

/* Launches a task for each `length` of `count` things. */
void sw_plan_tasks(sw_plan *plan, int kernel, int64_t count, int64_t length, void *from, void *to);
