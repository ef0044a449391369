#include "host/flat_fold.h"
#include "families/sequential/host.h"
#include "host/tasks.h"

static sw_status bind_and_run(sw_call *call, const sw_family *family, bool is_scan,
                              const sw_iter *x, const sw_iter *out, sw_fold_request *request) {
    const sw_fold *fold = &request->fold;
    if (!is_scan) SW_TRY(sw_check_reduce_options(fold));
    sw_shape shape;
    sw_folding folding;
    unsigned use = SW_IN_ORDER | SW_IN_PLACE | (fold->reverse ? SW_FLIPPED : 0);
    SW_TRY(sw_bind_whole(&call->binder, "x", x, use, &shape, &folding.x));
    SW_TRY(sw_bind_exactly(&call->binder, "out", out, SW_WRITTEN | (is_scan ? use : SW_AT_END),
                           is_scan ? shape.count : 1, &folding.out));
    if (!is_scan && shape.count == 0) request->needs_init = "a fold of no items";
    SW_TRY(sw_bind_folding(&call->binder, request, &folding));
    call->count = shape.count;
    return sw_call_run(call, family, NULL, &folding, NULL);
}

sw_status sw_run_flat_fold(const char *name, const sw_family *family, bool is_scan, sw_queue queue,
                           const sw_iter *x, const sw_iter *out, const sw_op *op,
                           const sw_fold *fold) {
    if (sw_is_sequential(op))
        return sw_fold_lines_sequentially(name, is_scan, queue, x, NULL, out, op, fold);
    sw_fold_request request = {.op = op};
    if (fold) request.fold = *fold;
    sw_call call;
    sw_call_begin(&call, name, queue);
    return sw_call_end(&call, bind_and_run(&call, family, is_scan, x, out, &request));
}

/* A compaction reads its window twice, and so keeps it within a cache. A flat fold's may be much
 * longer, which wakes the CPU's threads less often. */
int64_t sw_shape_flat_fold_tasks(sw_emitter *e, const sw_folding *folding, sw_recipe *recipe) {
    enum { CPU_WINDOW_GROWTH = 64 };
    int64_t chunks_in_step = sw_shape_fold_tasks(e, folding, folding->running->size, recipe);
    if (!e->for_gpu && !e->small_tiles) recipe->launch_groups *= CPU_WINDOW_GROWTH;
    return chunks_in_step;
}
