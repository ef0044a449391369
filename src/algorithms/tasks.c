#include "algorithms/tasks.h"
#include "base/numbers.h"

enum { GPU_THREADS = 64, CPU_CHUNK_BYTES = 1 << 17, CPU_LANE_BYTES = 128 };

static int64_t largest_item(const sw_call *call, const sw_type *accumulator) {
    int64_t largest = accumulator ? accumulator->native->size : 1;
    for (const sw_node *array = call->binder.arrays; array; array = array->next_array)
        if (array->use & SW_IN_ORDER) largest = sw_max(largest, array->type->size);
    return largest;
}

static int64_t cpu_lanes(const sw_type *accumulator, bool commutative) {
    int64_t size = accumulator->native->size;
    return commutative ? CPU_LANE_BYTES / size : size <= 16 ? 4 : 1;
}

void sw_shape_tasks(const sw_call *call, sw_emitter *e, const sw_type *accumulator,
                    bool commutative, sw_recipe *recipe) {
    int64_t chunk = sw_max(128, sw_min(8192, CPU_CHUNK_BYTES / largest_item(call, accumulator)));
    recipe->fan_in = 256;
    if (e->for_gpu) {
        recipe->threads = GPU_THREADS;
        recipe->fan_in = 8;
        chunk = accumulator ? 16 : 1;
    }
    if (call->small_tiles) chunk = sw_min(chunk, 75), recipe->fan_in = 3;
    recipe->group_items = chunk;
    sw_emit_define(e, "SW_THREADS", recipe->threads);
    sw_emit_define(e, "SW_CHUNK", chunk);
    if (!accumulator) return;
    commutative &= sw_is_number(accumulator);
    recipe->accumulator_bytes = accumulator->native->size;
    sw_emit_define(e, "SW_FAN_IN", recipe->fan_in);
    sw_emit_define(e, "SW_ROUNDS", accumulator->has_floats && !e->for_gpu);
    sw_emit_define(e, "SW_COMMUTATIVE", commutative);
    sw_emit_define(e, "SW_LANES", e->for_gpu ? 1 : cpu_lanes(accumulator, commutative));
}

void sw_plan_tasks(sw_plan *plan, int kernel, int64_t count, int64_t length, void *from, void *to) {
    sw_step step = {.count = count, .from = from, .to = to};
    step.groups = sw_max(1, sw_ceil_div(count, length));
    sw_plan_launch(plan, kernel, sw_ceil_div(step.groups, GPU_THREADS), &step);
}
