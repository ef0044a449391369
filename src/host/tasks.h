/* Task kernels: their chunks, and their launches. */
#pragma once
#include "host/folding.h"

/* Writes what device/task.h needs. The shape depends on types and the kind of device alone.
 * `folded_bytes` is the size of a partial result, or 0. */
void sw_shape_tasks(const sw_call *call, sw_emitter *e, int64_t folded_bytes, sw_recipe *recipe);
/* The same for a fold, with what device/fold/chains.h needs besides. */
void sw_shape_fold_tasks(const sw_call *call, sw_emitter *e, const sw_folding *folding,
                         int64_t folded_bytes, sw_recipe *recipe);

/* Launches a task for each `length` of the step's count, and at least one. */
void sw_plan_tasks(sw_plan *plan, int kernel, int64_t length, sw_step step);
/* Whether a fold's last pass must be checked by a launch of its own. That is so if its results
 * replace items that the check may read again. */
bool sw_checks_before_storing(const sw_plan *plan);

/* A family that folds lists these kernels first, as far as it has them. */
enum { SW_FOLD_PARTIALS, SW_SCAN_PARTIALS };
/* The scratch that scanning `count` partial results needs. */
void *sw_plan_tree(sw_plan *plan, int64_t count);
/* Scans the partial results in place. `tree` is from sw_plan_tree(), for no smaller a count. */
void sw_plan_scan_of_partials(sw_plan *plan, int64_t count, void *partials, void *tree);

/* For a call all of whose results are discarded. */
extern const sw_family sw_idle_family;
