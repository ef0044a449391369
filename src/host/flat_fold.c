#include "host/flat_fold.h"
#include "base/numbers.h"
#include "families/sequential/host.h"
#include "host/folding.h"
#include "host/tasks.h"
#include "model/typing.h"

/* A fold's window need not fit a cache, so it is longer than a compaction's and wakes threads less
 * often. Each level of its tree may round its number of results up. */
enum { CPU_WINDOW_GROWTH = 64, MOST_LEVELS = 8 };

/* A checked reduce scans its threads' totals in every tile, so fewer threads take more items each.
 */
enum { CHECKED_REDUCE_THREADS = 128 };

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
    if (kind->is_scan || folding->is_checked) SW_TRY(sw_check_repeatable(folding->x));
    if (kind->is_scan || !e->for_gpu) sw_widen_sums(folding, kind->is_scan);
    int64_t size = folding->running->size;
    const sw_tiled sequences[] = {{.node = folding->x}, {.node = folding->out, .replaces = 1}};
    sw_tile_style style = kind->style;
    style.checks_fold = folding->is_checked;
    if (folding->is_checked && !kind->is_scan) style.most_threads = CHECKED_REDUCE_THREADS;
    bool tiled = sw_shape_tiles(call, e, &style, sequences, kind->is_scan ? 2 : 1, size, recipe);
    if (tiled) {
        recipe->family = folding->is_checked ? kind->checked_tiles : kind->tiles;
    } else {
        sw_shape_fold_tasks(call, e, folding, size, recipe);
        if (!e->for_gpu && !call->small_tiles) recipe->launch_groups *= CPU_WINDOW_GROWTH;
        recipe->family = folding->is_checked ? kind->checked_tasks : kind->tasks;
    }
    /* Larger accumulators are slow to compile twice. */
    bool reduces_unstaged = tiled && !kind->is_scan && !folding->is_checked && size <= 16;
    sw_emit_define(e, "SW_IS_SCAN", kind->is_scan);
    sw_emit_define(e, "SW_REDUCES_UNSTAGED", reduces_unstaged);
    sw_emit_folding(e, folding, recipe);
    if (tiled) sw_emit_items(e, folding, true);
    if (!tiled || reduces_unstaged || folding->is_checked) sw_emit_items(e, folding, false);
    sw_emit_results(e, folding, tiled && kind->is_scan);
    return SW_OK;
}

void sw_plan_windows(sw_plan *plan, sw_window_planner *plan_window) {
    const sw_recipe *recipe = plan->recipe;
    int64_t length = sw_min(plan->count, recipe->launch_groups * recipe->group_items);
    int64_t chunks = length > recipe->group_items ? sw_ceil_div(length, recipe->group_items) : 0;
    int64_t results = chunks ? SW_TREE_NODES(chunks, recipe->fan_in) + MOST_LEVELS : 0;
    void *partials = sw_plan_scratch(plan, results * recipe->accumulator_bytes);
    int64_t carry_bytes = length < plan->count ? recipe->accumulator_bytes : 0;
    void *carries[] = {sw_plan_scratch(plan, carry_bytes), sw_plan_scratch(plan, carry_bytes)};
    sw_step window = {0};
    for (int turn = 0;; turn ^= 1) {
        window.count = sw_min(length, plan->count - window.first);
        window.board = window.to;
        window.to = window.first + window.count < plan->count ? carries[turn] : NULL;
        plan_window(plan, window, partials);
        if (!window.to || plan->status != SW_OK) return; /* Sizing stops here too. */
        window.first += length;
    }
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
    if (sw_is_sequential(op))
        return sw_fold_lines_sequentially(name, kind->is_scan, queue, x, NULL, out, op, options);
    fold_call fold;
    fold.kind = kind;
    fold.folding.options = options ? *options : (sw_fold){0};
    fold.folding.lines = 0;
    fold.folding.flips_lines = false;
    sw_call_begin(&fold.call, name, queue);
    return sw_call_end(&fold.call, bind_and_run(&fold, x, out, op));
}
