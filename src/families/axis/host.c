/* The entry point of the folds of columns, which binds a call and chooses its kernels. */
#include "families/axis/host.h"
#include "families/axis/call_host.h"

enum { CPU_FEWEST_COLUMNS = 4 /* That are worth a loop across them. */ };

static sw_status compose(const void *chosen, void *operands, sw_emitter *e, sw_recipe *recipe) {
    const sw_axis_options *options = chosen;
    sw_folding *folding = operands;
    SW_TRY(sw_type_folding(e->arena, folding));
    if (options->is_empty) folding->is_checked = false;
    if (options->is_scan || folding->is_checked) SW_TRY(sw_check_repeatable(folding->x));
    if (folding->x->is_unused)
        recipe->kernels = &sw_no_kernels;
    else if (!sw_compose_axis_tiles(options, folding, e, recipe))
        sw_compose_axis_tasks(options, folding, e, recipe);
    return SW_OK;
}

static const sw_family family = {compose, sizeof(sw_axis_args), SW_NAMES(SW_AXIS_OPTIONS),
                                 sizeof(sw_axis_options)};

/* Whether the columns lie within one of the array's merged dimensions. */
static bool has_row_stride(const sw_node *array, sw_columns shape) {
    int64_t below = 1;
    for (int d = 0; d < array->ndim; below *= array->lengths[d++])
        if (shape.inner % below == 0 &&
            below * array->lengths[d] % (shape.inner * shape.length) == 0)
            return true;
    return false;
}

static bool have_row_strides(const sw_call *call, bool is_scan, sw_columns shape) {
    for (const sw_node *array = call->binder.arrays; array && call->count;
         array = array->next_array)
        if (array->use & SW_IN_ORDER && (is_scan || !(array->use & SW_WRITTEN)) &&
            !has_row_stride(array, shape))
            return false;
    return true;
}

static sw_status bind_and_run(sw_call *call, bool is_scan, const sw_iter *x, sw_columns shape,
                              const sw_iter *out, const sw_op *op, const sw_fold *fold) {
    sw_binder *binder = &call->binder;
    const sw_queue *queue = &call->queue;
    int64_t lines = shape.outer * shape.inner;
    bool on_gpu = queue->device != SW_CPU;
    bool reduces_nothing = !is_scan && shape.length == 0;
    unsigned use = SW_IN_ORDER | (is_scan ? SW_IN_PLACE : 0);
    sw_fold_request request = {.op = op,
                               .fold = *fold,
                               .lines = lines,
                               .needs_init =
                                   reduces_nothing && lines ? "a fold of no items" : NULL};
    sw_folding folding;
    sw_shape whole;
    call->count = lines * shape.length;
    SW_TRY(sw_bind_whole(binder, "x", x, use, &whole, &folding.x));
    SW_TRY(sw_bind_exactly(binder, "out", out, SW_WRITTEN | use, is_scan ? call->count : lines,
                           &folding.out));
    SW_TRY(sw_bind_folding(binder, &request, &folding));
    bool is_narrow = !sw_reaches(queue, shape.inner, on_gpu ? SW_WARP : CPU_FEWEST_COLUMNS);
    const sw_axis_options options = {
        .is_scan = is_scan,
        .is_short = sw_has_short_columns(queue, shape),
        .is_empty = reduces_nothing && (on_gpu || op->kind == SW_OP_SOURCE),
        .is_narrow = is_narrow,
        .is_one_column = on_gpu && !sw_reaches(queue, shape.inner, 2),
        .has_row_strides = !on_gpu || is_narrow || have_row_strides(call, is_scan, shape)};
    const sw_axis_args args = {.shape = shape, .is_reversed = fold->reverse};
    return sw_call_run(call, &family, &options, &folding, &args);
}

sw_status sw_fold_columns(const char *name, bool is_scan, sw_queue queue, const sw_iter *x,
                          sw_columns shape, const sw_iter *out, const sw_op *op,
                          const sw_fold *fold) {
    sw_call call;
    sw_call_begin(&call, name, queue);
    return sw_call_end(&call, bind_and_run(&call, is_scan, x, shape, out, op, fold));
}

bool sw_axis_takes_rows(const sw_queue *queue, const sw_iter *x, const sw_op *op) {
    bool is_checked = op->kind == SW_OP_SOURCE && op->grouping < SW_ASSOCIATIVE;
    bool is_large = x->kind == SW_ITER_ARRAY && x->type->size > SW_REGISTER_BYTES / 2;
    return queue->device != SW_CPU && !is_checked && !is_large;
}
