/* A transform is a copy from a mapped sequence. */
#include "families/map/leaves_host.h"
#include "families/map/move_host.h"
#include "host/tasks.h"
#include "host/tiles.h"
#include "model/typing.h"

typedef struct {
    sw_call call;
    sw_node *x, *out;
    bool is_transform, moves, goes_by_leaves;
} copy_call;

static void plan_tasks(sw_plan *plan) {
    if (plan->count)
        sw_plan_tasks(plan, 0, plan->recipe->group_items, (sw_step){.count = plan->count});
}

static const sw_family tiles = {"families/map/gpu.cuh", {"map_tiles"}, sw_plan_each_tile};
static const sw_family tasks = {"families/map/tasks.h", {"map_items"}, plan_tasks};
static const sw_tile_style style = {
    .blocks_per_multiprocessor = 12, .most_threads = 256, .fewest_items = 1};

static sw_status compose(sw_call *call, sw_emitter *e, sw_recipe *recipe) {
    copy_call *copy = (copy_call *)call;
    SW_TRY(sw_type_input(e->arena, copy->x, sw_stored_type(e->arena, copy->out)));
    SW_TRY(sw_type_output(e->arena, copy->out, copy->x->type));
    if (!copy->is_transform || !copy->x->op->updates) sw_mark_unused(copy->x, copy->out);
    if (copy->x->is_unused) {
        recipe->family = &sw_idle_family;
        return SW_OK;
    }
    copy->x->is_stored = copy->out->kind == SW_ITER_ARRAY && copy->out->type == copy->x->type;
    if (copy->moves) {
        sw_compose_move(call, e, copy->x, copy->out, recipe);
        return SW_OK;
    }
    if (copy->goes_by_leaves && sw_compose_leaves(call, e, copy->x, copy->out, recipe))
        return SW_OK;
    const sw_tiled sequences[] = {{.node = copy->x}, {.node = copy->out, .replaces = 1}};
    bool tiled = sw_shape_tiles(call, e, &style, sequences, 2, 0, recipe);
    if (!tiled) sw_shape_tasks(call, e, 0, recipe);
    recipe->family = tiled ? &tiles : &tasks;
    sw_emit_input(e, "x", copy->x, copy->x->type, tiled);
    sw_emit_output(e, "out", copy->out, copy->x->type, tiled);
    return SW_OK;
}

static sw_status bind_and_run(copy_call *copy, const sw_iter *x, const sw_iter *out) {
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
    sw_iter bytes[2];
    copy->moves = sw_only_moves(x, out);
    if (copy->moves && given.count == wanted.count && sw_as_bytes(x, out, bytes)) {
        x = &bytes[0], out = &bytes[1];
        SW_TRY(sw_shape_of(out, &wanted));
    }
    copy->moves = copy->moves && sw_is_worth_moving(x, out);
    copy->goes_by_leaves = copy->call.queue.device != SW_CPU && sw_goes_by_leaves(x, out);
    /* Where threads share an item, one may write a part before another has read it. */
    bool shares_items = copy->goes_by_leaves || (copy->moves && x->data != out->data);
    unsigned use = SW_IN_ORDER | (shares_items ? 0 : SW_IN_PLACE);
    sw_binder *binder = &copy->call.binder;
    copy->call.count = wanted.count;
    sw_buffer_word(&binder->key, 4 * copy->goes_by_leaves + 2 * copy->moves + copy->is_transform);
    SW_TRY(sw_bind(binder, "x", x, &wanted, use, &copy->x));
    SW_TRY(sw_bind(binder, "out", out, &wanted, use | SW_WRITTEN, &copy->out));
    if (copy->moves) sw_buffer_word(&binder->key, (uint64_t)sw_move_unit(copy->x, copy->out));
    return sw_call_run(&copy->call, compose);
}

static sw_status run(const char *name, bool is_transform, sw_queue queue, const sw_iter *x,
                     const sw_iter *out) {
    copy_call copy;
    copy.is_transform = is_transform;
    sw_call_begin(&copy.call, name, queue);
    return sw_call_end(&copy.call, bind_and_run(&copy, x, out));
}

sw_status sw_copy(sw_queue queue, sw_iter x, sw_iter out) {
    return run("copy", false, queue, &x, &out);
}

sw_status sw_transform(sw_queue queue, const sw_iter *xs, int count, sw_iter out, sw_op op) {
    sw_iter mapped = sw_map(&op, xs, count);
    return run("transform", true, queue, &mapped, &out);
}

sw_status sw_cast_into(sw_queue queue, sw_iter x, sw_iter out, sw_casting casting) {
    if ((unsigned)casting > SW_CAST_UNSAFE)
        return sw_fail(SW_ERROR_VALUE, "assign: argument 'casting': expected an sw_casting");
    const sw_iter *from = sw_array_behind(&x), *to = sw_array_behind(&out);
    if (from && to && from->type == to->type) return run("assign", false, queue, &x, &out);
    sw_op cast = sw_builtin(SW_CAST_UNDER(casting));
    sw_iter mapped = sw_map(&cast, &x, 1);
    return run("assign", false, queue, &mapped, &out);
}

sw_status sw_assign(sw_queue queue, sw_iter x, sw_iter out, sw_casting casting) {
    queue.keeps_outputs = true;
    return sw_cast_into(queue, x, out, casting);
}
