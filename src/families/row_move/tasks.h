/* A copy of rows that divides its work by units, so that it is even whatever the rows' width. A row
 * whose index is out of range reads as zeros, or is not stored.
 *
 * Serves only: x_is_dense 1, 0; out_is_dense 1, 0. */
#include "params.h"

#include "device/rows.h"
#include "device/task.h"

SW_FUNCTION int64_t rows_to_move(const sw_step *step, const int64_t *params) {
    const int64_t *count = args_of(params)->count;
    return count ? at_most(*count, step->count) : step->count;
}

#ifdef __cplusplus
template <class Unit> SW_FUNCTION Unit load_unit(const int64_t *params, int64_t row, int64_t at) {
#if SW_X_IS_DENSE
    return *reinterpret_cast<const Unit *>(in_row(&SW_ROW_ARGS.x, row, at * sizeof(Unit)));
#else
    return x_at(params, row * SW_ROW_ARGS.width + at);
#endif
}

template <class Unit>
SW_FUNCTION void store_unit(const int64_t *params, int64_t row, int64_t at, const Unit &unit) {
#if SW_X_IS_DENSE
    *reinterpret_cast<Unit *>(in_row(&SW_ROW_ARGS.out, row, at * sizeof(Unit))) = unit;
#else
    out_put(params, row * SW_ROW_ARGS.width + at, unit);
#endif
}

/* A warp takes SW_BATCH consecutive units for each lane at a time, with neighbouring lanes on
 * neighbouring units. A thread finds all their rows, and then loads them all, before it stores. */
template <class Unit>
SW_FUNCTION void move_units(const sw_step *step, const int64_t *params, int64_t task) {
    const sw_args *args = args_of(params);
    const int64_t rows = rows_to_move(step, params), lane = task & 31;
    SW_SERIAL
    for (int64_t first = (task - lane) * SW_BATCH + lane; first < rows * args->row_units;
         first += step->groups * SW_BATCH) {
        int64_t row = first / args->row_units, at = first - row * args->row_units;
        int64_t from[SW_BATCH], to[SW_BATCH], places[SW_BATCH];
#pragma unroll
        for (int k = 0; k < SW_BATCH; k++) {
            from[k] = row < rows ? x_row(params, row) : -1;
            to[k] = row < rows ? out_row(params, row) : -1;
            places[k] = at;
            row += args->warp_rows, at += args->warp_units;
            if (at >= args->row_units) row++, at -= args->row_units;
        }
        Unit units[SW_BATCH];
#pragma unroll
        for (int k = 0; k < SW_BATCH; k++)
            units[k] = from[k] >= 0 ? load_unit<Unit>(params, from[k], places[k]) : sw_zero(Unit);
#pragma unroll
        for (int k = 0; k < SW_BATCH; k++)
            if (to[k] >= 0) store_unit(params, to[k], places[k], units[k]);
    }
}

SW_TASK(move_rows) {
#if SW_X_IS_DENSE
    switch (args_of(params)->unit_bytes) {
    case 16: return move_units<sw_unit16>(step, params, task);
    case 8: return move_units<sw_unit8>(step, params, task);
    case 4: return move_units<sw_unit4>(step, params, task);
    case 2: return move_units<sw_unit2>(step, params, task);
    default: return move_units<sw_unit1>(step, params, task);
    }
#else
    move_units<element_t>(step, params, task);
#endif
}
#else
/* Moves the units from `at` up to `end` of one row. */
SW_FUNCTION void move_part(const int64_t *params, int64_t from, int64_t to, int64_t at,
                           int64_t end) {
#if SW_X_IS_DENSE
    uint8_t *target = in_row(&SW_ROW_ARGS.out, to, at);
    if (is_x_row(from))
        sw_move_bytes(target, in_row(&SW_ROW_ARGS.x, from, at), (size_t)(end - at));
    else
        sw_set_bytes(target, 0, (size_t)(end - at));
#else
    const int64_t width = SW_ROW_ARGS.width;
    if (is_x_row(from)) {
        SW_ITEMS_ARE_INDEPENDENT
        for (int64_t j = at; j < end; j++)
            out_put(params, to * width + j, x_at(params, from * width + j));
    } else {
        for (int64_t j = at; j < end; j++) out_put(params, to * width + j, sw_zero(element_t));
    }
#endif
}

SW_TASK(move_rows) {
    const sw_args *args = args_of(params);
    const int64_t units = args->row_units, first = task * args->task_units;
    int64_t left = at_most(rows_to_move(step, params) * units - first, args->task_units);
    for (int64_t row = first / units, at = first % units; left > 0; row++, at = 0) {
        const int64_t end = at_most(units, at + left);
        const int64_t from = x_row(params, row), to = out_row(params, row);
        if (is_out_row(to)) move_part(params, from, to, at, end);
        left -= end - at;
    }
}
#endif
