#include "algorithms/fold.h"
#include "algorithms/tasks.h"
#include "base/numbers.h"

enum { FOLD_ITEMS, FOLD_PARTIALS };

/* Several waves of blocks even out the multiprocessors' shares of the bandwidth. */
static void plan_tiles(sw_plan *plan) { sw_plan_tiles(plan, 16 * plan->recipe->resident_groups); }

static void plan_tasks(sw_plan *plan) {
    int64_t count = plan->count, length = plan->recipe->group_items;
    void *from = NULL;
    for (int kernel = FOLD_ITEMS;; kernel = FOLD_PARTIALS) {
        int64_t results = sw_ceil_div(count, length);
        void *to = sw_plan_scratch(plan, results > 1 ? results * plan->recipe->accumulator_bytes : 0);
        sw_plan_tasks(plan, kernel, count, length, from, to);
        if (results <= 1) return;
        count = results;
        length = plan->recipe->fan_in;
        from = to;
    }
}

static const sw_family tiles = {"cuda/reduce_tiles.cuh", {"reduce_tiles"}, plan_tiles};
static const sw_family tasks = {"tasks/reduce_tasks.h", {"fold_items", "fold_partials"}, plan_tasks};
static const sw_fold_kind kind = {&tiles, &tasks, {.blocks_per_multiprocessor = 4, .fewest_items = 5}, false};

static sw_status compose(sw_call *call, sw_emitter *e, sw_recipe *recipe) {
    return sw_compose_fold((sw_fold_call *)call, &kind, e, recipe);
}

sw_status sw_reduce_as(const char *name, sw_queue queue, const sw_iter *x, const sw_iter *out,
                       const sw_op *op, const sw_fold *options) {
    sw_fold_call fold;
    sw_call_begin(&fold.call, name, queue);
    sw_status status = sw_bind_fold(&fold, &kind, x, out, op, options);
    return sw_call_end(&fold.call, status == SW_OK ? sw_call_run(&fold.call, compose) : status);
}

sw_status sw_reduce(sw_queue queue, sw_iter x, sw_iter out, sw_op op, const sw_fold *fold) {
    return sw_reduce_as("reduce", queue, &x, &out, &op, fold);
}
