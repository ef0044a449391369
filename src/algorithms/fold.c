#include "algorithms/fold.h"
#include "algorithms/folding.h"
#include "algorithms/tasks.h"
#include "model/typing.h"

typedef struct {
    sw_call call;
    const sw_fold_kind *kind;
    sw_folding folding;
} fold_call;

static sw_status compose(sw_call *call, sw_emitter *e, sw_recipe *recipe) {
    const sw_fold_kind *kind = ((fold_call *)call)->kind;
    sw_folding *folding = &((fold_call *)call)->folding;
    SW_TRY(sw_type_folding(e->arena, folding));
    if (folding->x->is_unused) {
        recipe->family = &sw_idle_family;
        return SW_OK;
    }
    if (kind->is_scan) SW_TRY(sw_check_repeatable(folding->x));
    const sw_type *accumulator = folding->accumulator;
    const sw_tiled sequences[] = {{.node = folding->x}, {.node = folding->out, .replaces = 1}};
    bool tiled = sw_shape_tiles(call, e, &kind->style, sequences, kind->is_scan ? 2 : 1,
                                accumulator->size, recipe);
    if (!tiled) {
        sw_shape_tasks(call, e, accumulator->size, recipe);
        sw_shape_lanes(e, accumulator, folding->op->op->kind != SW_OP_SOURCE);
    }
    recipe->family = tiled ? kind->tiles : kind->tasks;
    sw_emit_folding(e, folding);
    sw_emit_input(e, "x", folding->x, accumulator, tiled);
    if (tiled && !kind->is_scan) {
        bool is_small = accumulator->size <= 16; /* Larger ones are slow to compile twice. */
        sw_emit_define(e, "SW_REDUCES_UNSTAGED", is_small);
        if (is_small) sw_emit_input(e, "x", folding->x, accumulator, false);
    }
    sw_emit_output(e, "out", folding->out, accumulator, tiled && kind->is_scan);
    return SW_OK;
}

static sw_status bind_and_run(fold_call *fold, const sw_iter *x, const sw_iter *out,
                              const sw_op *op) {
    sw_binder *binder = &fold->call.binder;
    sw_folding *folding = &fold->folding;
    const sw_fold *options = &folding->options;
    bool is_scan = fold->kind->is_scan;
    if (!is_scan && (options->exclusive || options->reverse))
        return sw_fail(SW_ERROR_VALUE, "'exclusive' and 'reverse' are options of a scan");
    sw_shape shape;
    unsigned use = SW_IN_ORDER | SW_IN_PLACE | (options->reverse ? SW_FLIPPED : 0);
    sw_buffer_word(&binder->key, (uintptr_t)fold->kind);
    SW_TRY(sw_bind_whole(binder, "x", x, use, &shape, &folding->x));
    SW_TRY(sw_bind_exactly(binder, "out", out, SW_WRITTEN | (is_scan ? use : SW_AT_END),
                           is_scan ? shape.count : 1, &folding->out));
    SW_TRY(sw_bind_folding(binder, folding, op,
                           !is_scan && shape.count == 0 ? "a fold of no items" : NULL));
    fold->call.count = shape.count;
    return sw_call_run(&fold->call, compose);
}

sw_status sw_run_fold(const char *name, const sw_fold_kind *kind, sw_queue queue, const sw_iter *x,
                      const sw_iter *out, const sw_op *op, const sw_fold *options) {
    fold_call fold;
    fold.kind = kind;
    fold.folding.options = options ? *options : (sw_fold){0};
    fold.folding.lanes = 0;
    fold.folding.flips_lanes = false;
    sw_call_begin(&fold.call, name, queue);
    return sw_call_end(&fold.call, bind_and_run(&fold, x, out, op));
}
