#include "host/row_binding.h"
#include "families/scatter/host.h"
#include "host/folding.h"
#include "model/typing.h"

typedef struct {
    sw_row_pair *rows;
    sw_row_runner *run;
    const void *request;
    const sw_iter *numbers; /* Of `out`. */
} repeating_call;

/* Rows that are never written get the number 0, so that they win over none that is. */
static sw_status find_last_and_run(sw_composite *composite, const void *arguments) {
    const repeating_call *asked = arguments;
    sw_row_pair *rows = asked->rows;
    sw_shape shape;
    SW_TRY(sw_shape_of(asked->numbers, &shape));
    const sw_op if_written = sw_c_op("int64_t written(int64_t number, int64_t i, int64_t count) {\n"
                                     "    return i < count ? number : 0;\n"
                                     "}");
    sw_iter parts[] = {*asked->numbers, sw_counting(SW_INT64, 0, 1, shape.count),
                       sw_strided(rows->count, SW_INT64, 0, NULL, NULL)};
    parts[1].ndim = shape.ndim, parts[1].shape = shape.length;
    parts[2].flags = SW_ON_QUEUE;
    const sw_iter numbers = rows->count ? sw_map(&if_written, parts, 3) : parts[0];
    const sw_iter last = sw_temporary(composite, SW_INT64, shape.count);
    SW_STEP(composite,
            sw_find_last_occurrences(composite->queue, &numbers, rows->out.stored + 1, &last));
    rows->last = last.data;
    return sw_end_step(composite, asked->run(composite->queue, asked->request));
}

sw_status sw_run_on_rows(const char *name, sw_queue queue, sw_row_pair *rows, sw_row_runner *run,
                         const void *request) {
    if (rows->out.is_distinct) return run(queue, request);
    sw_arena arena = {0};
    repeating_call asked = {rows, run, request, NULL};
    sw_status status = sw_row_numbers(&arena, &rows->out, &asked.numbers);
    if (status == SW_OK) status = sw_run_composite(name, queue, find_last_and_run, &asked);
    sw_arena_free(&arena);
    return status;
}

static bool locate(const sw_row_list *rows, sw_dense_rows *dense) {
    dense->address = (intptr_t)rows->elements->data;
    return sw_has_dense_rows(rows, &dense->stride);
}

void sw_locate_rows(const sw_row_pair *rows, sw_bound_rows *bound, sw_row_args *args) {
    *args = (sw_row_args){.width = rows->x.width, .last = rows->last};
    *bound = (sw_bound_rows){.options = {.x_is_indexed = rows->x.is_indexed,
                                         .out_is_indexed = rows->out.is_indexed,
                                         .x_is_dense = locate(&rows->x, &args->x),
                                         .out_is_dense = locate(&rows->out, &args->out)}};
}

static sw_status bind_side(sw_binder *binder, const sw_row_list *rows, unsigned use,
                           sw_node **elements, sw_node **numbers) {
    SW_TRY(sw_bind(binder, rows->argument, rows->elements, &rows->shape, use, elements));
    if (!rows->is_indexed) return SW_OK;
    const sw_iter *iter;
    sw_shape shape;
    SW_TRY(sw_row_numbers(&binder->arena, rows, &iter));
    return sw_bind_whole(binder, rows->argument, iter, 0, &shape, numbers);
}

sw_status sw_bind_rows(sw_binder *binder, const sw_row_pair *rows, bool in_place,
                       sw_bound_rows *bound) {
    unsigned use = in_place && !rows->x.is_indexed && !rows->out.is_indexed ? SW_IN_PLACE : 0;
    SW_BIND_OPTIONS(binder, SW_ROW_OPTIONS, &bound->options);
    SW_TRY(bind_side(binder, &rows->x, use, &bound->x, &bound->x_numbers));
    return bind_side(binder, &rows->out, use | SW_WRITTEN, &bound->out, &bound->out_numbers);
}

/* Every thread across a row computes its number. */
static sw_status emit_numbers(sw_emitter *e, const char *name, sw_node *numbers) {
    if (!numbers) return SW_OK;
    SW_TRY(sw_type_input(e->arena, numbers, NULL));
    SW_TRY(sw_check_repeatable(numbers));
    sw_emit_input(e, name, numbers, SW_INT64, false);
    return SW_OK;
}

sw_status sw_emit_row_numbers(sw_emitter *e, const sw_bound_rows *bound) {
    SW_TRY(emit_numbers(e, "x_number", bound->x_numbers));
    return emit_numbers(e, "out_number", bound->out_numbers);
}
