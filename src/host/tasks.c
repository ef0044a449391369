#include "host/tasks.h"
#include "base/numbers.h"

enum { GPU_THREADS = 64, CPU_CHUNK_BYTES = 1 << 17, CPU_CHUNK_ITEMS = 8192, CPU_LANE_BYTES = 128 };
/* A checked fold adds a chunk's floats one by one to the total before it, so its chunks are short.
 */
enum { CPU_CHECKED_FLOATS = 512 };
enum { CPU_LANES = 4 }; /* Independent chains of steps, which a core overlaps. */

static void shape_tasks(const sw_call *call, sw_emitter *e, int64_t folded_bytes,
                        int64_t most_items, sw_recipe *recipe) {
    int64_t largest = sw_max(folded_bytes, 1);
    for (const sw_node *array = call->binder.arrays; array; array = array->next_array)
        if (array->use & SW_IN_ORDER) largest = sw_max(largest, array->type->size);
    int64_t chunk = sw_max(128, sw_min(most_items, CPU_CHUNK_BYTES / largest));
    recipe->fan_in = 256;
    recipe->launch_groups = 512 * (CPU_CHUNK_ITEMS / most_items);
    if (e->for_gpu) {
        recipe->threads = GPU_THREADS;
        recipe->fan_in = 8;
        recipe->launch_groups = 1 << 16;
        /* A long chunk saves partial results, which matters little if items are much larger. */
        bool has_larger_items = largest > SW_REGISTER_BYTES && folded_bytes <= SW_REGISTER_BYTES;
        chunk = !folded_bytes ? 1 : has_larger_items ? 2 : 16;
    }
    if (call->small_tiles)
        chunk = sw_min(chunk, 75), recipe->fan_in = 3, recipe->launch_groups = 16;
    recipe->group_items = chunk;
    recipe->accumulator_bytes = folded_bytes;
    sw_emit_define(e, "SW_THREADS", recipe->threads);
    sw_emit_define(e, "SW_CHUNK", chunk);
    sw_emit_define(e, "SW_FAN_IN", recipe->fan_in);
}

void sw_shape_tasks(const sw_call *call, sw_emitter *e, int64_t folded_bytes, sw_recipe *recipe) {
    shape_tasks(call, e, folded_bytes, CPU_CHUNK_ITEMS, recipe);
}

void sw_shape_fold_tasks(const sw_call *call, sw_emitter *e, const sw_folding *folding,
                         int64_t folded_bytes, sw_recipe *recipe) {
    shape_tasks(call, e, folded_bytes,
                sw_examines_items(folding) ? CPU_CHECKED_FLOATS : CPU_CHUNK_ITEMS, recipe);
    int64_t size = folding->running->size;
    bool commutative = folding->op->op->kind != SW_OP_SOURCE && sw_is_number(folding->running);
    recipe->strip = folding->is_checked && !e->for_gpu && size <= 16 ? CPU_LANES : 1;
    sw_emit_define(e, "SW_CHUNKS_IN_STEP", recipe->strip);
    sw_emit_define(e, "SW_COMMUTATIVE", commutative);
    sw_emit_define(e, "SW_LANES",
                   e->for_gpu || size > 16 || folding->is_checked ? 1
                   : commutative                                  ? CPU_LANE_BYTES / size
                                                                  : CPU_LANES);
}

void sw_plan_tasks(sw_plan *plan, int kernel, int64_t length, sw_step step) {
    step.groups = sw_max(1, sw_ceil_div(step.count, length));
    sw_plan_launch(plan, kernel, sw_ceil_div(step.groups, GPU_THREADS), &step);
}

bool sw_checks_before_storing(const sw_plan *plan) {
    if (!plan->recipe->examines_items) return false;
    for (const sw_node *out = plan->call->binder.arrays; out; out = out->next_array)
        for (const sw_node *in = plan->call->binder.arrays; in; in = in->next_array)
            if (out->use & SW_WRITTEN && !(in->use & SW_WRITTEN) && in->origin == out->origin)
                return true;
    return false;
}

void *sw_plan_tree(sw_plan *plan, int64_t count) {
    return sw_plan_scratch(plan,
                           count / (plan->recipe->fan_in - 1) * plan->recipe->accumulator_bytes);
}

/* Each group but the last folds into the level above, whose scan gives the next group its start. */
void sw_plan_scan_of_partials(sw_plan *plan, int64_t count, void *partials, void *tree) {
    int64_t fan_in = plan->recipe->fan_in, folded = (count - 1) / fan_in;
    if (count < 2 || !plan->in_earnest) return;
    if (folded) {
        sw_plan_tasks(plan, SW_FOLD_PARTIALS, fan_in,
                      (sw_step){.count = folded * fan_in, .from = partials, .to = tree});
        sw_plan_scan_of_partials(plan, folded, tree,
                                 (char *)tree + folded * plan->recipe->accumulator_bytes);
    }
    sw_plan_tasks(plan, SW_SCAN_PARTIALS, fan_in,
                  (sw_step){.count = count, .from = tree, .to = partials});
}

static void plan_nothing(sw_plan *plan) { (void)plan; }

const sw_family sw_idle_family = {"device/launch.h", {NULL}, plan_nothing};
