/* transform, copy and assign. All are one copy, from a sequence that may map an operator. */
#include "families/map/host.h"
#include "composites/row_items.h"
#include "host/tasks.h"
#include "host/tiles.h"
#include "model/typing.h"

static void plan_tasks(sw_plan *plan) {
    if (plan->count)
        sw_plan_tasks(plan, 0, plan->recipe->group_items, (sw_step){.count = plan->count});
}

static const sw_kernels tiles = {"families/map/gpu.cuh", {"map_tiles"}, sw_plan_each_tile};
static const sw_kernels tasks = {"families/map/tasks.h", {"map_items"}, plan_tasks};
static const sw_tile_style style = {
    .blocks_per_multiprocessor = 12, .most_threads = 256, .fewest_items = 1};

static sw_status compose(const void *chosen, void *bound, sw_emitter *e, sw_recipe *recipe) {
    const sw_map_options *options = chosen;
    const sw_map_operands *map = bound;
    sw_node *x = map->x, *out = map->out;
    SW_TRY(sw_type_input(e->arena, x, sw_stored_type(e->arena, out)));
    SW_TRY(sw_type_output(e->arena, out, x->type));
    if (!options->is_transform || !x->op->updates) sw_mark_unused(x, out);
    if (x->is_unused) {
        recipe->kernels = &sw_no_kernels;
        return SW_OK;
    }
    x->is_stored = out->kind == SW_ITER_ARRAY && out->type == x->type;
    sw_emit_type(e, "item_t", x->type);
    if (options->move_bytes) {
        sw_compose_move(map, options->move_bytes, e, recipe);
        return SW_OK;
    }
    if (options->by_leaves && sw_compose_leaves(map, e, recipe)) return SW_OK;
    if (sw_compose_strided(options, map, e, recipe)) return SW_OK;
    const sw_tiled sequences[] = {{.node = x}, {.node = out, .replaces = 1}};
    bool tiled = sw_shape_tiles(e, &style, sequences, 2, 0, recipe);
    if (!tiled) sw_shape_tasks(e, 0, recipe);
    recipe->kernels = tiled ? &tiles : &tasks;
    sw_emit_input(e, "x", x, x->type, tiled);
    sw_emit_output(e, "out", out, x->type, tiled);
    return SW_OK;
}

static const sw_family family = {compose, sizeof(sw_map_args), SW_NAMES(SW_MAP_OPTIONS),
                                 sizeof(sw_map_options)};

static sw_status bind_and_run(sw_call *call, bool is_transform, const sw_iter *x,
                              const sw_iter *out) {
    sw_shape given, wanted;
    SW_TRY(sw_argument_shape("x", x, &given));
    SW_TRY(sw_argument_shape("out", out, &wanted));
    if (wanted.is_open) wanted = given;
    bool fits = true;
    for (int back = 1; back <= given.ndim; back++) {
        int64_t length = given.length[given.ndim - back];
        fits &= length == 1 || (back <= wanted.ndim && length == wanted.length[wanted.ndim - back]);
    }
    if (!fits)
        return sw_fail(SW_ERROR_VALUE, "argument 'out' has the shape %s, but the input's is %s",
                       sw_describe_shape(&wanted).text, sw_describe_shape(&given).text);
    sw_iter views[2], bytes[2];
    sw_map_args matrix = {0};
    bool transposes = false;
    if (wanted.ndim > 1 && wanted.count > 1) {
        views[0] = *x, views[1] = *out;
        x = &views[0], out = &views[1];
        transposes = sw_arrange_axes(call, &views[0], &views[1], &wanted, &matrix);
    }
    bool moves = sw_only_moves(x, out);
    if (moves && given.count == wanted.count && sw_as_bytes(x, out, bytes)) {
        x = &bytes[0], out = &bytes[1];
        SW_TRY(sw_shape_of(out, &wanted));
    }
    moves = moves && sw_is_worth_moving(x, out);
    sw_map_options options = {.is_transform = is_transform,
                              .transposes = transposes,
                              .by_leaves =
                                  call->queue.device != SW_CPU && sw_goes_by_leaves(x, out)};
    /* Where threads share an item, one may write a part before another has read it. */
    bool shares_items = options.by_leaves || (moves && x->data != out->data);
    unsigned use = SW_IN_ORDER | (shares_items ? 0 : SW_IN_PLACE);
    sw_map_operands map;
    SW_TRY(sw_bind(&call->binder, "x", x, &wanted, use, &map.x));
    SW_TRY(sw_bind(&call->binder, "out", out, &wanted, use | SW_WRITTEN, &map.out));
    if (moves) options.move_bytes = sw_move_unit(&map);
    call->count = wanted.count;
    if (call->queue.device != SW_CPU)
        options.vector_items = sw_vector_items(call, &map, transposes);
    if (options.vector_items) options.transposes = false;
    return sw_call_run(call, &family, &options, &map, &matrix);
}

static sw_status run(const char *name, bool is_transform, sw_queue queue, const sw_iter *x,
                     const sw_iter *out) {
    sw_call call;
    sw_call_begin(&call, name, queue);
    return sw_call_end(&call, bind_and_run(&call, is_transform, x, out));
}

sw_status sw_copy(sw_queue queue, sw_iter x, sw_iter out) {
    if (sw_are_rows(&x) || sw_are_rows(&out)) return sw_copy_rows("copy", queue, &x, &out, NULL);
    return run("copy", false, queue, &x, &out);
}

sw_status sw_transform(sw_queue queue, const sw_iter *xs, int count, sw_iter out, sw_op op) {
    sw_iter mapped = sw_map(&op, xs, count);
    if (sw_are_rows(&out)) return sw_copy_rows("transform", queue, &mapped, &out, NULL);
    return run("transform", true, queue, &mapped, &out);
}

sw_status sw_cast_into(sw_queue queue, sw_iter x, sw_iter out, sw_casting casting) {
    if ((unsigned)casting > SW_CAST_UNSAFE)
        return sw_fail(SW_ERROR_VALUE, "assign: argument 'casting': expected an sw_casting");
    const sw_iter *from = sw_array_behind(&x), *to = sw_array_behind(&out);
    if (from && to && from->type == to->type) return run("assign", false, queue, &x, &out);
    sw_op cast = sw_builtin(SW_CAST_UNDER(casting));
    if (sw_are_rows(&x) || sw_are_rows(&out)) return sw_copy_rows("assign", queue, &x, &out, &cast);
    sw_iter mapped = sw_map(&cast, &x, 1);
    return run("assign", false, queue, &mapped, &out);
}

sw_status sw_assign(sw_queue queue, sw_iter x, sw_iter out, sw_casting casting) {
    queue.keeps_outputs = true;
    return sw_cast_into(queue, x, out, casting);
}
