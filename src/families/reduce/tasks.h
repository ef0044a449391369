/* A tree reduce by tasks, with a launch for each level: fold_items, and then fold_partials until
 * one result is left. The tree's shape depends only on the length, so floats repeat. */
#include "params.h"

#include "device/fold/tasks.h"

SW_FUNCTION void finish(const sw_step *step, const int64_t *params, int64_t task,
                        const acc_t *total) {
    if (step->partials_out)
        ((acc_t *)step->partials_out)[task] = *total;
    else
        out_put(params, 0, *total);
}
