/* The merge sort's binder, composer and planners. The merge of two inputs is the same as a sort's
 * last pass. */
#include "base/numbers.h"
#include "host/folding.h"
#include "host/sort_job.h"
#include "model/typing.h"

#include "families/merge_sort/params.h"

enum { FIND_PARTITIONS, CHECK_PARTITIONS, MERGE_TILES, SORT_TILES };
enum {
    MOST_CPU_BYTES = 128,
    MOST_GPU_BYTES = 64,
    MOST_GPU_UNITS = 16,
    ITEM_REGISTERS = 36, /* Of a GPU thread's 64. */
    MOST_THREAD_ITEMS = 23,
    MOST_SPELLED_WORDS = 512, /* A GPU copies a longer record in a loop. */
    /* A task keeps a tile on its stack, which may be a caller's small one. */
    CPU_TILE_BYTES = 1 << 15,
};

typedef struct {
    sw_sort_call sort;
    sw_node *compared;
} merge_call;

bool sw_merge_can_move(const sw_type *first, const sw_type *second, bool on_gpu) {
    if (!first->size || (second && !second->size)) return false;
    int64_t bytes = first->size + (second ? second->size : 0);
    int64_t units = sw_units_in(first) + (second ? sw_units_in(second) : 0);
    return on_gpu ? bytes <= MOST_GPU_BYTES && units <= MOST_GPU_UNITS : bytes <= MOST_CPU_BYTES;
}

static void launch_tiles(sw_plan *plan, int kernel, int64_t tiles) {
    bool is_a_thread_each = kernel == FIND_PARTITIONS || kernel == CHECK_PARTITIONS;
    int64_t blocks =
        is_a_thread_each ? sw_ceil_div(tiles, sw_max(1, plan->recipe->threads)) : tiles;
    sw_plan_launch(plan, kernel, blocks, &(sw_step){.count = plan->count, .groups = tiles});
}

static void plan_partitions(sw_plan *plan, sw_merge_plan *merge, int64_t tiles) {
    merge->partitions = (intptr_t)sw_plan_scratch(plan, tiles * plan->recipe->fan_in * 8);
    merge->inconsistent = (intptr_t)sw_plan_scratch(plan, tiles * 4);
}

static void plan_pass(sw_plan *plan, int64_t tiles) {
    for (int kernel = FIND_PARTITIONS; kernel <= MERGE_TILES; kernel++)
        launch_tiles(plan, kernel, tiles);
}

static void plan_merge(sw_plan *plan) {
    int64_t tiles = sw_ceil_div(plan->count, plan->recipe->group_items);
    sw_merge_plan *merge = sw_plan_buffers(plan, false, false);
    plan_partitions(plan, merge, tiles);
    const sw_sort_call *call = (const sw_sort_call *)plan->call;
    const sw_bound_column *keys = &call->columns[SW_KEY_COLUMN];
    merge->run = call->job->first_count;
    if (keys->are_both_plain)
        merge->buffers.address[SW_ALTERNATE_BUFFER][SW_KEY_COLUMN] =
            keys->second->origin - merge->run * keys->second->type->size;
    merge->span = plan->count;
    merge->from = SW_INPUT, merge->to = SW_OUTPUTS;
    plan_pass(plan, tiles);
}

/* The last pass must read the alternate buffer, since the outputs that it writes may be the output
 * buffer. While the alternate buffer holds the head flags, the tiles must be sorted into the output
 * buffer, which can take an extra pass that only copies. */
static void plan_sort(sw_plan *plan) {
    const sw_sort_job *job = ((const sw_sort_call *)plan->call)->job;
    int64_t tile = plan->recipe->group_items, tiles = sw_ceil_div(plan->count, tile), passes = 0;
    for (int64_t runs = tiles; runs > 1; runs = sw_ceil_div(runs, plan->recipe->fan_in)) passes++;
    if (sw_alternate_holds_heads(job)) passes += passes % 2;
    bool sorts_in_output_buffer = !plan->recipe->threads && passes == 0;
    sw_merge_plan *merge = sw_plan_buffers(plan, passes > 0, passes > 1 || sorts_in_output_buffer);
    plan_partitions(plan, merge, tiles);
    if (job->heads.kind)
        merge->heads = (intptr_t)sw_plan_scratch(plan, tiles * (int64_t)sizeof(sw_run_heads));
    merge->span = tile;
    merge->to = passes == 0 ? SW_OUTPUTS : passes % 2 ? SW_ALTERNATE_BUFFER : SW_OUTPUT_BUFFER;
    launch_tiles(plan, SORT_TILES, tiles);
    while (passes--) {
        merge->run = merge->span;
        merge->span *= plan->recipe->fan_in;
        merge->from = merge->to;
        merge->to = passes == 0 ? SW_OUTPUTS : passes % 2 ? SW_ALTERNATE_BUFFER : SW_OUTPUT_BUFFER;
        plan_pass(plan, tiles);
    }
}

/* By whether they sort, and whether they are a GPU's. */
static const sw_kernels families[2][2] = {
    {{"families/merge_sort/tasks.h",
      {"find_partitions", "check_partitions", "merge_tiles"},
      plan_merge},
     {"families/merge_sort/gpu.cuh",
      {"find_partitions", "check_partitions", "merge_tiles"},
      plan_merge}},
    {{"families/merge_sort/tasks.h",
      {"find_partitions", "check_partitions", "merge_tiles", "sort_tiles"},
      plan_sort},
     {"families/merge_sort/gpu.cuh",
      {"find_partitions", "check_partitions", "merge_tiles", "sort_tiles"},
      plan_sort}},
};

static void shape_blocks(const sw_sort_call *call, sw_emitter *e, sw_recipe *recipe) {
    const sw_limits *limits = call->call.limits;
    /* Within a tile, an item carries the number of its segment. */
    int64_t bytes = sw_item_bytes(call->job) + (call->job->heads.kind ? 2 : 0);
    int64_t registers = sw_ceil_div(bytes, 4);
    int64_t packed_bytes = bytes <= 2 ? bytes : 4 * registers;
    /* A sort's tiles are as long as may be, since that saves passes. */
    bool small = call->call.small_tiles, sorts = !call->columns[SW_KEY_COLUMN].second;
    int64_t threads = small ? 64 : sorts && sw_has_much_shared_memory(limits) ? 512 : 256;
    int64_t items = (sw_min(small ? 3 : MOST_THREAD_ITEMS, ITEM_REGISTERS / registers) - 1) | 1;
    int64_t shared_bytes = threads * items * packed_bytes + 512;
    recipe->threads = (int)threads;
    recipe->shared_bytes = (int)shared_bytes;
    recipe->group_items = (threads - 1) * items;
    sw_emit_define(e, "SW_PACKED_BYTES", packed_bytes);
    sw_emit_define(e, "SW_THREAD_ITEMS", items);
    sw_emit_define(e, "SW_SHARED_BYTES", shared_bytes);
    /* Merging arrays of narrow items leaves registers for a further block, which gains 7%. */
    bool is_lean = call->columns[SW_KEY_COLUMN].are_both_plain && registers == 1 &&
                   sw_has_much_shared_memory(limits);
    sw_emit_define(e, "SW_BLOCKS", sw_blocks_that_fit(limits, threads, shared_bytes) + is_lean);
}

static sw_status compose(sw_call *base, sw_emitter *e, sw_recipe *recipe) {
    merge_call *merge = (merge_call *)base;
    sw_sort_call *call = &merge->sort;
    const sw_sort_job *job = call->job;
    bool sorts = !job->columns[SW_KEY_COLUMN].second;
    if (merge->compared) {
        SW_TRY(sw_type_input(e->arena, merge->compared, NULL));
        SW_TRY(sw_check_repeatable(merge->compared));
    }
    const sw_type *item =
        merge->compared ? merge->compared->type : job->columns[SW_KEY_COLUMN].type;
    SW_TRY(sw_type_order(e->arena, &call->order, item));
    SW_EMIT(e, "#define SW_FIRST_COUNT params[%d]\n", sw_next_param(&base->binder) - 2);
    SW_TRY(sw_emit_columns(call, e));
    sw_emit_order(e, &call->order);
    const char *compared =
        merge->compared ? sw_item(e, merge->compared) : sw_decoded_key(e, job).text;
    SW_EMIT(
        e,
        "SW_FUNCTION order_item_t compared_item(const int64_t *params, SW_IN(key_bytes) key) {\n"
        "%s    return %s;\n}\n",
        merge->compared ? "    const int64_t i = (int64_t)key.part[0];\n" : "", compared);

    recipe->kernels = &families[sorts][e->for_gpu];
    /* With four runs several segments could move at once, and one with no true order would spoil
     * them all. */
    recipe->fan_in = sorts && e->for_gpu && !job->heads.kind ? 4 : 2;
    recipe->group_items = base->small_tiles ? 50 : CPU_TILE_BYTES / sw_item_bytes(job);
    if (e->for_gpu) shape_blocks(call, e, recipe);
    sw_emit_define(e, "SW_COMPARES_OUT_OF_LINE",
                   e->for_gpu && item->native->size > MOST_SPELLED_WORDS * item->native->alignment);
    sw_emit_define(e, "SW_SORTS", sorts);
    sw_emit_define(e, "SW_RUNS_ARE_BUFFERS", sorts || call->columns[SW_KEY_COLUMN].are_both_plain);
    sw_emit_define(e, "SW_WAYS", recipe->fan_in);
    sw_emit_define(e, "SW_TILE", recipe->group_items);
    return SW_OK;
}

sw_status sw_run_merge(sw_queue queue, const sw_sort_job *job) {
    merge_call call = {.compared = NULL};
    sw_binder *binder = &call.sort.call.binder;
    sw_shape shape;
    sw_status status = sw_bind_job(&call.sort, queue, job, sizeof(sw_merge_plan));
    sw_buffer_word(&binder->key, job->compared != NULL);
    if (status == SW_OK && job->compared)
        status = sw_bind_whole(binder, job->columns[SW_KEY_COLUMN].in_name, job->compared, 0,
                               &shape, &call.compared);
    sw_buffer_word(&binder->params, (uint64_t)job->first_count);
    return sw_call_end(&call.sort.call,
                       status == SW_OK ? sw_call_run_old(&call.sort.call, compose) : status);
}
