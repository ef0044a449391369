#include "host/tasks.h"
#include "base/numbers.h"
#include "device/task_params.h"

enum {
    GPU_THREADS = 64, /* Of a block. */
    CPU_CHUNK_BYTES = 1 << 17,
    CPU_CHUNK_ITEMS = 8192,
    /* The items of a checked fold's chunk. It adds floats one by one to the total before the chunk,
     * and a long chunk would lose them. */
    CPU_CHECKED_FLOATS = 512,
    CPU_CHAINS = 4,            /* Independent chains of operations, which a core overlaps. */
    CPU_VECTOR_BYTES = 128,    /* Of the accumulators of a commutative fold, on every CPU. */
    CPU_PREFETCH_BYTES = 4096, /* How far ahead of its reading such a fold prefetches. */
};

static void shape_tasks(sw_emitter *e, int64_t folded_bytes, int64_t most_items,
                        sw_recipe *recipe) {
    int64_t largest = sw_max(folded_bytes, 1);
    for (const sw_node *array = e->arrays; array; array = array->next_array)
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
    if (e->small_tiles) chunk = sw_min(chunk, 75), recipe->fan_in = 3, recipe->launch_groups = 16;
    recipe->group_items = chunk;
    recipe->accumulator_bytes = recipe->carry_bytes = folded_bytes;
    const struct {
        SW_MEMBERS(SW_TASK_CONSTANTS)
    } constants = {.chunk = chunk, .fan_in = recipe->fan_in};
    SW_EMIT_CONSTANTS(e, SW_TASK_CONSTANTS, &constants);
}

void sw_shape_tasks(sw_emitter *e, int64_t folded_bytes, sw_recipe *recipe) {
    shape_tasks(e, folded_bytes, CPU_CHUNK_ITEMS, recipe);
}

/* The statements that prefetch each contiguous array of a sequence, some way after its item `i`. */
static const char *prefetches(sw_emitter *e, const sw_node *node) {
    if (node->kind == SW_ITER_ARRAY && node->use & SW_IN_ORDER && node->order != SW_SCATTERED)
        return SW_TEXT(e, "    __builtin_prefetch(sw_memory(%s + %d));\n", sw_position(e, node),
                       node->order == SW_FORWARD ? CPU_PREFETCH_BYTES : -CPU_PREFETCH_BYTES);
    const char *text = "";
    for (int i = 0; i < node->part_count; i++)
        text = SW_TEXT(e, "%s%s", text, prefetches(e, node->parts[i]));
    return text;
}

int64_t sw_shape_fold_tasks(sw_emitter *e, const sw_folding *folding, int64_t folded_bytes,
                            sw_recipe *recipe) {
    shape_tasks(e, folded_bytes, sw_examines_items(folding) ? CPU_CHECKED_FLOATS : CPU_CHUNK_ITEMS,
                recipe);
    int64_t size = folding->running->size;
    bool commutative = folding->op->op->kind != SW_OP_SOURCE && sw_is_number(folding->running);
    bool overlaps_steps = !e->for_gpu && size <= 16;
    struct {
        SW_MEMBERS(SW_FOLD_TASK_CONSTANTS)
    } constants = {.chains = 1, .commutative = commutative, .chunks_in_step = 1};
    if (overlaps_steps && folding->is_checked)
        constants.chunks_in_step = CPU_CHAINS;
    else if (overlaps_steps)
        constants.chains = commutative ? CPU_VECTOR_BYTES / size : CPU_CHAINS;
    SW_EMIT_CONSTANTS(e, SW_FOLD_TASK_CONSTANTS, &constants);
    if (constants.chains > 1 && commutative)
        SW_EMIT(e, "SW_FUNCTION void prefetch_after(const int64_t *params, int64_t i) {\n%s}\n",
                prefetches(e, folding->x));
    return constants.chunks_in_step;
}

void sw_plan_tasks(sw_plan *plan, int kernel, int64_t length, sw_step step) {
    step.groups = sw_max(1, sw_ceil_div(step.count, length));
    sw_plan_launch(plan, kernel, sw_ceil_div(step.groups, GPU_THREADS), &step);
}

void sw_plan_windows(sw_plan *plan, sw_window_planner *plan_window) {
    enum { MOST_LEVELS = 8 }; /* Of the tree. Each may round its number of results up. */
    const sw_recipe *recipe = plan->recipe;
    int64_t length = sw_min(plan->count, recipe->launch_groups * recipe->group_items);
    int64_t chunks = length > recipe->group_items ? sw_ceil_div(length, recipe->group_items) : 0;
    int64_t results = chunks ? SW_TREE_NODES(chunks, recipe->fan_in) + MOST_LEVELS : 0;
    void *partials = sw_plan_scratch(plan, results * recipe->accumulator_bytes);
    int64_t carry_bytes = length < plan->count ? recipe->carry_bytes : 0;
    void *carries[] = {sw_plan_scratch(plan, carry_bytes), sw_plan_scratch(plan, carry_bytes)};
    sw_step window = {0};
    for (int turn = 0;; turn ^= 1) {
        window.count = sw_min(length, plan->count - window.first);
        window.carry_in = window.carry_out;
        window.carry_out = window.first + window.count < plan->count ? carries[turn] : NULL;
        plan_window(plan, window, partials);
        if (!window.carry_out || plan->status != SW_OK) return; /* Sizing stops here too. */
        window.first += length;
    }
}

bool sw_checks_before_storing(const sw_plan *plan) {
    if (!plan->recipe->rereads_items) return false;
    for (const sw_node *out = plan->arrays; out; out = out->next_array)
        for (const sw_node *in = plan->arrays; in; in = in->next_array)
            if (out->use & SW_WRITTEN && !(in->use & SW_WRITTEN) && in->origin == out->origin)
                return true;
    return false;
}

/* Each group but the last folds into the level above, whose scan gives the next group its start. */
void sw_plan_scan_of_partials(sw_plan *plan, int64_t count, void *partials, void *tree) {
    int64_t fan_in = plan->recipe->fan_in, folded = (count - 1) / fan_in;
    if (count < 2 || plan->is_sizing) return;
    if (folded) {
        sw_plan_tasks(
            plan, SW_FOLD_PARTIALS, fan_in,
            (sw_step){.count = folded * fan_in, .partials_in = partials, .partials_out = tree});
        sw_plan_scan_of_partials(plan, folded, tree,
                                 (char *)tree + folded * plan->recipe->accumulator_bytes);
    }
    sw_plan_tasks(plan, SW_SCAN_PARTIALS, fan_in,
                  (sw_step){.count = count, .partials_in = tree, .partials_out = partials});
}
