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
    SW_MEMBERS(SW_MERGE_OPTIONS)
} merge_options;

typedef struct {
    SW_MEMBERS(SW_MERGE_CONSTANTS)
} merge_constants;

typedef struct {
    sw_bound_job job;
    sw_node *compared; /* Or NULL. */
} merge_operands;

bool sw_merge_can_move(const sw_type *first, const sw_type *second, bool on_gpu) {
    if (!first->size || (second && !second->size)) return false;
    int64_t bytes = first->size + (second ? second->size : 0);
    int64_t units = sw_units_in(first) + (second ? sw_units_in(second) : 0);
    return on_gpu ? bytes <= MOST_GPU_BYTES && units <= MOST_GPU_UNITS : bytes <= MOST_CPU_BYTES;
}

/* Whether a merge can read both its inputs like buffers. */
static bool are_both_plain(const sw_bound_job *job) {
    return job->options.plain_inputs && job->options.second_is_plain;
}

/* ---- Planners ---- */

static void launch_tiles(sw_plan *plan, int kernel, int64_t tiles) {
    bool is_a_thread_each = kernel == FIND_PARTITIONS || kernel == CHECK_PARTITIONS;
    int64_t blocks =
        is_a_thread_each ? sw_ceil_div(tiles, sw_max(1, plan->recipe->threads)) : tiles;
    sw_plan_launch(plan, kernel, blocks, &(sw_step){.count = plan->count, .groups = tiles});
}

/* Takes scratch for the partitions, and returns the number of tiles. */
static int64_t plan_partitions(sw_plan *plan) {
    const merge_constants *constants = plan->constants;
    sw_merge_args *args = plan->args;
    int64_t tiles = sw_ceil_div(plan->count, constants->tile);
    args->partitions = sw_plan_scratch(plan, tiles * constants->ways * (int64_t)sizeof(int64_t));
    args->inconsistent = sw_plan_scratch(plan, tiles * (int64_t)sizeof(uint32_t));
    return tiles;
}

static void plan_pass(sw_plan *plan, int64_t tiles) {
    for (int kernel = FIND_PARTITIONS; kernel <= MERGE_TILES; kernel++)
        launch_tiles(plan, kernel, tiles);
}

static void plan_merge(sw_plan *plan) {
    const sw_bound_job *job = &((const merge_operands *)plan->operands)->job;
    sw_merge_args *args = plan->args;
    args->run = args->buffers.first_count;
    args->span = plan->count;
    args->from = SW_INPUT, args->to = SW_OUTPUTS;
    /* The second input is then read as the alternate buffer, where it follows the first. */
    if (are_both_plain(job))
        args->buffers.address[SW_ALTERNATE_BUFFER][SW_KEY_COLUMN] =
            job->second->origin - args->run * job->second->type->size;
    plan_pass(plan, plan_partitions(plan));
}

static int destination(int64_t later_passes) {
    if (later_passes == 0) return SW_OUTPUTS;
    return later_passes % 2 ? SW_ALTERNATE_BUFFER : SW_OUTPUT_BUFFER;
}

/* The last pass must read the alternate buffer, since the outputs that it writes may be the output
 * buffer. While the alternate buffer holds the head flags, the tiles must be sorted into the output
 * buffer, which can take an extra pass that only copies. */
static void plan_sort(sw_plan *plan) {
    const sw_bound_job *job = &((const merge_operands *)plan->operands)->job;
    const merge_constants *constants = plan->constants;
    sw_merge_args *args = plan->args;
    int64_t passes = 0;
    for (int64_t runs = sw_ceil_div(plan->count, constants->tile); runs > 1; passes++)
        runs = sw_ceil_div(runs, constants->ways);
    if (sw_alternate_holds_heads(job)) passes += passes % 2;
    /* A CPU sorts even a single tile in the output buffer. */
    bool needs_output_buffer = passes > 1 || (passes == 0 && !plan->recipe->threads);
    sw_plan_buffers(plan, job, &args->buffers, passes > 0, needs_output_buffer);
    int64_t tiles = plan_partitions(plan);
    if (job->heads.heads)
        args->run_heads = sw_plan_scratch(plan, tiles * (int64_t)sizeof(sw_run_heads));
    args->span = constants->tile;
    args->to = destination(passes);
    launch_tiles(plan, SORT_TILES, tiles);
    while (passes--) {
        args->run = args->span;
        args->span *= constants->ways;
        args->from = args->to;
        args->to = destination(passes);
        plan_pass(plan, tiles);
    }
}

/* By whether they sort, and whether they are a GPU's. */
static const sw_kernels kernels[2][2] = {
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

/* ---- The composer ---- */

static void shape_blocks(const sw_emitter *e, const sw_bound_job *job, merge_constants *constants,
                         sw_recipe *recipe) {
    bool is_large = sw_has_much_shared_memory(e->limits);
    /* Within a tile, an item carries the number of its segment. */
    int64_t bytes = sw_item_bytes(job) + (job->heads.heads ? 2 : 0);
    int64_t registers = sw_ceil_div(bytes, 4);
    /* A sort's tiles are as long as may be, since that saves passes. */
    int64_t threads = e->small_tiles ? 64 : constants->sorts && is_large ? 512 : 256;
    int64_t most_items = e->small_tiles ? 3 : MOST_THREAD_ITEMS;
    /* An odd number keeps neighbouring threads' items in different banks. */
    constants->thread_items = (sw_min(most_items, ITEM_REGISTERS / registers) - 1) | 1;
    constants->tile = (threads - 1) * constants->thread_items;
    constants->packed_bytes = bytes <= 2 ? bytes : 4 * registers;
    constants->shared_bytes = threads * constants->thread_items * constants->packed_bytes + 512;
    /* Merging arrays of narrow items leaves registers for a further block, which gains 7%. */
    bool is_lean = are_both_plain(job) && registers == 1 && is_large;
    constants->resident_blocks =
        sw_blocks_that_fit(e->limits, threads, constants->shared_bytes) + is_lean;
    recipe->threads = (int)threads;
    recipe->shared_bytes = (int)constants->shared_bytes;
}

static void emit_compared_item(sw_emitter *e, const merge_operands *merge) {
    const char *item =
        merge->compared ? sw_item(e, merge->compared) : sw_decoded_key(e, &merge->job).text;
    SW_EMIT(
        e,
        "SW_FUNCTION order_item_t compared_item(const int64_t *params, SW_IN(key_bytes) key) {\n"
        "%s    return %s;\n}\n",
        merge->compared ? "    const int64_t i = (int64_t)key.part[0];\n" : "", item);
}

static sw_status compose(const void *options, void *operands, sw_emitter *e, sw_recipe *recipe) {
    merge_operands *merge = operands;
    sw_bound_job *job = &merge->job;
    const sw_type *item = job->columns[SW_KEY_COLUMN].type;
    if (((const merge_options *)options)->keys_are_indices) {
        SW_TRY(sw_type_input(e->arena, merge->compared, NULL));
        SW_TRY(sw_check_repeatable(merge->compared));
        item = merge->compared->type;
    }
    SW_TRY(sw_type_order(e->arena, &job->order, item));
    SW_TRY(sw_emit_columns(e, job));
    sw_emit_order(e, &job->order);
    emit_compared_item(e, merge);

    bool sorts = !job->options.has_second_input;
    merge_constants constants = {
        .sorts = sorts,
        /* With four runs several segments could move at once, and one with no true order would
         * spoil them all. */
        .ways = sorts && e->for_gpu && !job->heads.heads ? 4 : 2,
        .tile = e->small_tiles ? 50 : CPU_TILE_BYTES / sw_item_bytes(job),
        .runs_are_buffers = sorts || are_both_plain(job),
        .compares_out_of_line =
            e->for_gpu && item->native->size > MOST_SPELLED_WORDS * item->native->alignment,
    };
    if (e->for_gpu) shape_blocks(e, job, &constants, recipe);
    recipe->kernels = &kernels[sorts][e->for_gpu];
    SW_KEEP_CONSTANTS(e, recipe, SW_MERGE_CONSTANTS, &constants);
    return SW_OK;
}

sw_status sw_run_merge(sw_queue queue, const sw_sort_job *job) {
    static const sw_family family = {compose, sizeof(sw_merge_args), SW_NAMES(SW_MERGE_OPTIONS),
                                     sizeof(merge_options)};
    const merge_options options = {.keys_are_indices = job->compared != NULL};
    merge_operands operands = {.compared = NULL};
    sw_merge_args args = {.heads = job->heads.args};
    sw_call call;
    sw_shape shape;
    sw_status status = sw_bind_job(&call, queue, job, &operands.job, &args.buffers);
    if (status == SW_OK && job->compared)
        status = sw_bind_whole(&call.binder, job->columns[SW_KEY_COLUMN].in_name, job->compared, 0,
                               &shape, &operands.compared);
    if (status == SW_OK) status = sw_call_run(&call, &family, &options, &operands, &args);
    return sw_call_end(&call, status);
}
