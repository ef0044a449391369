#include "host/flat_fold.h"
#include "families/sequential/host.h"
#include "host/reordering.h"
#include "host/repeats.h"
#include "host/tasks.h"
#include "model/axis_order.h"

typedef struct {
    const char *name;
    const sw_family *family;
    bool is_scan, takes_any_order;
    const sw_iter *out;
    const sw_op *op;
    const sw_fold *fold; /* Or NULL. */
} flat_fold;

static sw_status bind_and_run(sw_call *call, const sw_iter *x, const flat_fold *asked) {
    sw_fold_request request = {.op = asked->op};
    if (asked->fold) request.fold = *asked->fold;
    const sw_fold *fold = &request.fold;
    bool is_scan = asked->is_scan;
    if (!is_scan) SW_TRY(sw_check_reduce_options(fold));
    sw_shape shape;
    sw_folding folding;
    unsigned use = SW_IN_ORDER | SW_IN_PLACE | (fold->reverse ? SW_FLIPPED : 0);
    sw_iter items = *x;
    SW_TRY(sw_argument_shape("x", x, &shape));
    if (!is_scan && sw_is_idempotent(asked->op->kind)) sw_drop_repeats(&items, &shape);
    if (asked->takes_any_order) sw_to_memory_order(&call->binder.arena, &items, &shape);
    SW_TRY(sw_bind(&call->binder, "x", &items, &shape, use, &folding.x));
    SW_TRY(sw_bind_exactly(&call->binder, "out", asked->out,
                           SW_WRITTEN | (is_scan ? use : SW_AT_END), is_scan ? shape.count : 1,
                           &folding.out));
    if (!is_scan && shape.count == 0) request.needs_init = "a fold of no items";
    SW_TRY(sw_bind_folding(&call->binder, &request, &folding));
    call->count = shape.count;
    return sw_call_run(call, asked->family, NULL, &folding, NULL);
}

static sw_status run(sw_queue queue, const sw_iter *x, const sw_iter *none, const void *arguments) {
    const flat_fold *asked = arguments;
    (void)none;
    sw_call call;
    sw_call_begin(&call, asked->name, queue);
    return sw_call_end(&call, bind_and_run(&call, x, asked));
}

sw_status sw_run_flat_fold(const char *name, const sw_family *family, bool is_scan, sw_queue queue,
                           const sw_iter *x, const sw_iter *out, const sw_op *op,
                           const sw_fold *fold) {
    if (sw_is_sequential(op))
        return sw_fold_lines_sequentially(name, is_scan, queue, x, NULL, out, op, fold);
    const flat_fold asked = {name, family, is_scan, !is_scan && sw_commutes(op->kind),
                             out,  op,     fold};
    /* The internal operators of argmin and argmax get their items in memory order too. */
    return !is_scan && op->kind != SW_OP_SOURCE
               ? run(queue, x, NULL, &asked)
               : sw_run_in_c_order(name, queue, x, NULL, run, &asked);
}

/* A compaction reads its window twice, and so keeps it within a cache. A flat fold's may be much
 * longer, which wakes the CPU's threads less often. */
int64_t sw_shape_flat_fold_tasks(sw_emitter *e, const sw_folding *folding, sw_recipe *recipe) {
    enum { CPU_WINDOW_GROWTH = 64 };
    int64_t chunks_in_step = sw_shape_fold_tasks(e, folding, folding->running->size, recipe);
    if (!e->for_gpu && !e->small_tiles) recipe->launch_groups *= CPU_WINDOW_GROWTH;
    return chunks_in_step;
}
