#include "families/row_move/host.h"
#include "base/numbers.h"
#include "families/row_move/params.h"
#include "host/folding.h"
#include "model/typing.h"

enum {
    GPU_THREADS = 256, /* Of a block. */
    GPU_BATCH = 4,
    /* The most blocks for each multiprocessor. Where only the device knows how many rows there are,
     * more would mostly start only to end. */
    GPU_MOST_BLOCKS = 64,
    CPU_TASK_BYTES = 1 << 16,
    CPU_TASK_ELEMENTS = 8192,
};

typedef struct {
    SW_MEMBERS(SW_ROW_MOVE_CONSTANTS)
} move_constants;

static void plan_tasks(sw_plan *plan) {
    const sw_recipe *recipe = plan->recipe;
    sw_row_move_args *args = plan->args;
    if (plan->count == 0 || args->row_units == 0) return;
    int64_t groups = sw_ceil_div(plan->count * args->row_units, recipe->group_items);
    args->task_units = recipe->group_items;
    args->warp_rows = SW_WARP / args->row_units, args->warp_units = SW_WARP % args->row_units;
    if (recipe->threads) groups = sw_min(groups, args->count ? recipe->launch_groups : INT32_MAX);
    const sw_step step = {.count = plan->count, .groups = groups * sw_max(recipe->threads, 1)};
    sw_plan_launch(plan, 0, groups, &step);
}

static const sw_kernels tasks = {"families/row_move/tasks.h", {"move_rows"}, plan_tasks};

static sw_status compose(const void *options, void *operands, sw_emitter *e, sw_recipe *recipe) {
    const sw_bound_rows *rows = operands;
    sw_node *x = rows->x, *out = rows->out;
    bool is_dense = rows->options.x_is_dense;
    (void)options;
    SW_TRY(sw_type_input(e->arena, x, sw_stored_type(e->arena, out)));
    SW_TRY(sw_type_output(e->arena, out, x->type));
    sw_mark_unused(x, out);
    recipe->kernels = x->is_unused ? &sw_no_kernels : &tasks;
    if (x->is_unused) return SW_OK;
    SW_TRY(sw_check_repeatable(x));

    const move_constants constants = {.batch = is_dense || x->type->size <= 16 ? GPU_BATCH : 1};
    SW_KEEP_CONSTANTS(e, recipe, SW_ROW_MOVE_CONSTANTS, &constants);
    recipe->group_items = e->small_tiles ? 75 : is_dense ? CPU_TASK_BYTES : CPU_TASK_ELEMENTS;
    if (e->for_gpu) {
        recipe->threads = e->small_tiles ? SW_WARP : GPU_THREADS;
        recipe->group_items = recipe->threads * constants.batch;
        recipe->launch_groups = e->small_tiles ? 3 : GPU_MOST_BLOCKS * e->limits->multiprocessors;
    }
    sw_emit_type(e, "element_t", is_dense ? SW_UINT8 : x->type);
    if (!is_dense) {
        x->is_stored = out->kind == SW_ITER_ARRAY && out->type == x->type;
        sw_emit_input(e, "x", x, x->type, false);
        sw_emit_output(e, "out", out, x->type, false);
    }
    return sw_emit_row_numbers(e, rows);
}

static sw_status bind_and_run(sw_call *call, const sw_row_pair *rows) {
    static const sw_family family = {.compose = compose, .args_bytes = sizeof(sw_row_move_args)};
    const sw_iter *x = rows->x.elements, *out = rows->out.elements;
    sw_bound_rows bound;
    sw_row_move_args args = {.count = rows->count, .row_units = rows->x.width};
    sw_locate_rows(rows, &bound, &args.rows);
    bool moves_bytes = bound.options.x_is_dense && bound.options.out_is_dense &&
                       x->type == out->type &&
                       (!out->type->has_gaps || out->flags & SW_OWNS_PADDING);
    bound.options.x_is_dense = bound.options.out_is_dense = moves_bytes;
    SW_TRY(sw_bind_rows(&call->binder, rows, false, &bound));
    call->count = sw_min(rows->x.count, rows->out.count);
    if (moves_bytes && call->count) {
        int64_t bytes, all_bytes;
        if (__builtin_mul_overflow(rows->x.width, x->type->size, &bytes) ||
            __builtin_mul_overflow(bytes, call->count, &all_bytes))
            return sw_fail(SW_ERROR_VALUE, "the rows have 2^63 bytes or more");
        int64_t bits = bytes | sw_address_bits(args.rows.x) | sw_address_bits(args.rows.out);
        args.unit_bytes = call->queue.device == SW_CPU ? 1 : sw_low_bit(bits | 16);
        args.row_units = bytes / args.unit_bytes;
    }
    return sw_call_run(call, &family, NULL, &bound, &args);
}

typedef struct {
    const char *name;
    sw_row_pair rows;
} request;

static sw_status run(sw_queue queue, const void *arguments) {
    const request *asked = arguments;
    sw_call call;
    sw_call_begin(&call, asked->name, queue);
    return sw_call_end(&call, bind_and_run(&call, &asked->rows));
}

sw_status sw_move_rows(const char *name, sw_queue queue, const sw_row_pair *rows) {
    request asked = {name, *rows};
    return sw_run_on_rows(name, queue, &asked.rows, run, &asked);
}
