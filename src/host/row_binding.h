/* The host's side of device/rows.h: binds the rows that a call reads and writes. */
#pragma once
#include "device/rows_params.h"
#include "engine/call.h"
#include "engine/composite.h"
#include "model/row_list.h"

/* The rows of a call, as its caller describes them. */
typedef struct {
    sw_row_list x, out;
    /* NULL, or the address of a number on the device: `out` gets no more rows than that. */
    const int64_t *count;
    const int64_t *last; /* As in sw_row_args. sw_run_on_rows() sets it. */
} sw_row_pair;

/* Calls `run`, for which `rows` is part of `request`. If `rows->out` may name a row twice, earlier
 * steps find which of the rows for each place is the last. */
typedef sw_status sw_row_runner(sw_queue queue, const void *request);
sw_status sw_run_on_rows(const char *name, sw_queue queue, sw_row_pair *rows, sw_row_runner *run,
                         const void *request);

/* The operands of a call's rows. They must outlive the call. */
typedef struct {
    sw_node *x, *out;                 /* The elements. */
    sw_node *x_numbers, *out_numbers; /* NULL unless those rows are indexed. */
    struct {
        SW_MEMBERS(SW_ROW_OPTIONS)
    } options;
} sw_bound_rows;

/* Sets `args`, and the options in `bound`. The family may then clear `x_is_dense` or
 * `out_is_dense`, if its kernels cannot use those addresses. */
void sw_locate_rows(const sw_row_pair *rows, sw_bound_rows *bound, sw_row_args *args);
/* Binds located rows. With `in_place`, row i is read before row i is written, and never after. */
sw_status sw_bind_rows(sw_binder *binder, const sw_row_pair *rows, bool in_place,
                       sw_bound_rows *bound);
/* For a composer: types the rows' numbers, and emits what device/rows_params.h declares. */
sw_status sw_emit_row_numbers(sw_emitter *e, const sw_bound_rows *bound);

/* The bitwise or of the addresses of all the rows, whose lowest bit is their alignment. */
static inline int64_t sw_address_bits(sw_dense_rows rows) { return rows.address | rows.stride; }
