/* Items are moved as unsigned integers and ranked by the args, so a few programs serve all types.
 */
#include "families/direct_index/host.h"
#include "backends/cpu/pool.h"
#include "base/numbers.h"
#include "host/repeats.h"
#include "host/tasks.h"
#include "model/axis_order.h"
#include "model/typing.h"

#include "families/direct_index/params.h"

enum { FILL_TABLE, WRITE_RUNS, MERGE_TABLES };

enum { CPU_TASK_ITEMS = 1 << 16 }; /* The fewest that are worth a table. */

typedef struct {
    SW_MEMBERS(SW_DIRECT_INDEX_OPTIONS)
} direct_options;

typedef struct {
    sw_node *x, *position, *out, *counts, *count;
} direct_operands;

static void plan_tasks(sw_plan *plan) {
    const direct_options *options = plan->options;
    sw_direct_index_args *args = plan->args;
    int64_t chunk = plan->recipe->group_items;
    int64_t worthwhile = plan->count / (plan->small_tiles ? chunk : CPU_TASK_ITEMS);
    args->table_count = worthwhile > 1 ? sw_min(worthwhile, sw_pool_threads()) : 1;
    args->tables = sw_plan_scratch(plan, args->table_count * (int64_t)sizeof *args->tables);
    sw_plan_launch(plan, FILL_TABLE, 0,
                   &(sw_step){.count = plan->count, .groups = args->table_count});
    sw_plan_launch(plan, MERGE_TABLES, 0, &(sw_step){.groups = 1});
    if (options->sorts)
        sw_plan_tasks(plan, WRITE_RUNS, chunk, (sw_step){.count = plan->count * args->repeats});
}

static sw_step step_over(const sw_recipe *recipe, int64_t count) {
    int64_t tiles = sw_ceil_div(count, recipe->group_items);
    return (sw_step){.count = count, .groups = sw_max(1, sw_min(tiles, recipe->resident_groups))};
}

static void plan_blocks(sw_plan *plan) {
    const direct_options *options = plan->options;
    sw_direct_index_args *args = plan->args;
    sw_step fill = step_over(plan->recipe, plan->count);
    const sw_step write = step_over(plan->recipe, options->sorts ? plan->count * args->repeats : 0);
    bool is_alone = fill.groups == 1 && write.groups == 1;
    if (!is_alone) args->tables = sw_plan_scratch(plan, sizeof *args->tables);
    if (fill.groups > 1) sw_plan_look_back_state(plan, SW_CLEARED_FLAG_BYTES, &fill);
    sw_plan_launch(plan, FILL_TABLE, fill.groups, &fill);
    if (options->sorts && !is_alone) sw_plan_launch(plan, WRITE_RUNS, write.groups, &write);
}

static const sw_kernels tasks = {
    "families/direct_index/tasks.h", {"fill_table", "write_runs", "merge_tables"}, plan_tasks};
static const sw_kernels blocks = {
    "families/direct_index/gpu.cuh", {"fill_table", "write_runs"}, plan_blocks};

static sw_status compose(const void *chosen, void *bound, sw_emitter *e, sw_recipe *recipe) {
    const direct_options *options = chosen;
    const direct_operands *operands = bound;
    const sw_type *item = operands->x->type;
    SW_TRY(sw_type_output(e->arena, operands->out, item));
    SW_TRY(sw_type_output(e->arena, operands->counts, SW_INT64));
    SW_TRY(sw_type_output(e->arena, operands->count, SW_INT64));
    recipe->kernels = e->for_gpu ? &blocks : &tasks;
    if (e->for_gpu) {
        recipe->threads = SW_DIRECT_THREADS;
        recipe->shared_bytes = SW_DIRECT_SHARED_BYTES;
        recipe->group_items = (int64_t)SW_DIRECT_THREADS * SW_DIRECT_THREAD_ITEMS;
        recipe->resident_groups = e->limits->multiprocessors;
    } else {
        sw_shape_tasks(e, 0, recipe);
    }
    sw_emit_type(e, "item_t", item);
    const char *load = sw_loader(e, item, operands->x->alignment);
    SW_EMIT(e, "SW_FUNCTION item_t x_decode(const uint8_t *bytes) { return %s(bytes); }\n", load);
    sw_emit_address(e, "x", operands->x);
    if (options->has_ties) sw_emit_input(e, "position", operands->position, SW_INT64, false);
    sw_emit_output(e, "out", operands->out, item, false);
    sw_emit_output(e, "counts", operands->counts, SW_INT64, false);
    sw_emit_output(e, "count", operands->count, SW_INT64, false);
    return SW_OK;
}

typedef struct {
    sw_iter x, out, count, counts;
    bool sorts, descending;
} request;

/* Binds the items that are not repeats, in the order of their memory, and for floats their
 * positions in the same order. `inputs` holds those two sequences for the caller. */
static sw_status bind_items(sw_call *call, sw_iter inputs[2], sw_shape *shape, bool has_ties,
                            direct_operands *operands) {
    inputs[1] = sw_counting(SW_INT64, 0, 1, shape->count);
    inputs[1].ndim = shape->ndim, inputs[1].shape = shape->length;
    sw_iter both = sw_zip(inputs, 2, NULL);
    sw_to_memory_order(&call->binder.arena, has_ties ? &both : inputs, shape);
    SW_TRY(sw_bind(&call->binder, "x", both.parts, shape, SW_IN_ORDER, &operands->x));
    if (!has_ties) return SW_OK;
    return sw_bind(&call->binder, "x", both.parts + 1, shape, 0, &operands->position);
}

static void choose_ranks(const sw_type *type, bool descending, sw_direct_index_args *args) {
    uint32_t all = (1U << 8 * type->size) - 1;
    bool is_signed = type->category == SW_INTEGER && !type->is_unsigned;
    args->flipped_bits = (is_signed ? all / 2 + 1 : 0) ^ (descending ? all : 0);
    args->greatest = type->kind == SW_KIND_BOOL       ? 1
                     : type->kind == SW_KIND_FLOAT16  ? 0x7c00
                     : type->kind == SW_KIND_BFLOAT16 ? 0x7f80
                                                      : all;
}

static sw_status bind_and_run(sw_call *call, request *asked) {
    static const sw_family family = {compose, sizeof(sw_direct_index_args),
                                     SW_NAMES(SW_DIRECT_INDEX_OPTIONS), sizeof(direct_options)};
    sw_binder *binder = &call->binder;
    const sw_type *type = asked->x.type;
    const direct_options options = {
        .item_bits = 8 * type->size, .has_ties = type->has_floats, .sorts = asked->sorts};
    direct_operands operands = {0};
    sw_direct_index_args args = {0};
    sw_iter inputs[2] = {asked->x};
    sw_shape shape;
    inputs->type = type->size == 1 ? SW_UINT8 : SW_UINT16;
    if (asked->out.kind == SW_ITER_ARRAY) asked->out.type = inputs->type;
    SW_TRY(sw_argument_shape("x", inputs, &shape));
    int64_t total = shape.count;
    args.repeats = sw_drop_repeats(inputs, &shape);
    call->count = shape.count;
    SW_TRY(bind_items(call, inputs, &shape, options.has_ties, &operands));
    args.line_items = operands.x->lengths[0], args.line_stride = operands.x->strides[0];
    choose_ranks(type, asked->descending, &args);
    const unsigned at_end = SW_WRITTEN | SW_AT_END;
    if (asked->sorts)
        SW_TRY(sw_bind_exactly(binder, "out", &asked->out, at_end, total, &operands.out));
    else
        SW_TRY(sw_bind_with_capacity(binder, "out", &asked->out, at_end, &operands.out,
                                     &args.out_capacity));
    SW_TRY(sw_bind_with_capacity(binder, "counts", &asked->counts, at_end, &operands.counts,
                                 &args.counts_capacity));
    SW_TRY(sw_bind_exactly(binder, "count", &asked->count, at_end, 1, &operands.count));
    SW_TRY(sw_check_holds("counts", &asked->counts, total));
    SW_TRY(sw_check_holds("count", &asked->count, total));
    return sw_call_run(call, &family, &options, &operands, &args);
}

static sw_status run(const char *name, sw_queue queue, request asked) {
    sw_call call;
    sw_call_begin(&call, name, queue);
    return sw_call_end(&call, bind_and_run(&call, &asked));
}

/* Whether `x` is an array of real numbers of at most `bytes`, which `out` takes bit for bit. */
static bool is_narrow(const sw_iter *x, const sw_iter *out, int64_t bytes) {
    const sw_type *type = x->type;
    return x->kind == SW_ITER_ARRAY && !x->skipped && type && type->category <= SW_REAL &&
           type->size <= bytes && !type->swapped &&
           (out->kind == SW_ITER_DISCARD || (out->kind == SW_ITER_ARRAY && out->type == type));
}

bool sw_can_index_distinct(const sw_iter *x, const sw_iter *out, const sw_unique_extras *extras) {
    return !extras->indices.kind && !extras->inverse.kind &&
           is_narrow(x, out, extras->counts.kind ? 1 : 2);
}

sw_status sw_unique_by_direct_index(sw_queue queue, const sw_iter *x, const sw_iter *out,
                                    const sw_iter *count, const sw_iter *counts) {
    return run("unique", queue,
               (request){.x = *x,
                         .out = *out,
                         .count = *count,
                         .counts = counts->kind ? *counts : sw_discard()});
}

/* A sort keeps the bytes of bools, which may differ where they tie. */
bool sw_can_index_sorted(const sw_iter *x, const sw_iter *out) {
    return is_narrow(x, out, 1) && x->type->category == SW_INTEGER;
}

sw_status sw_sort_by_direct_index(const char *name, sw_queue queue, const sw_iter *x,
                                  const sw_iter *out, bool descending) {
    return run(name, queue, (request){*x, *out, sw_discard(), sw_discard(), true, descending});
}
