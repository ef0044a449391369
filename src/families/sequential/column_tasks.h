/* Serial folds down columns. A GPU thread takes one column, next to its neighbour's, so loads
 * coalesce. A CPU task folds several in step, so that their steps overlap, and vectorise if the
 * columns are adjacent. The step's count is the columns of all matrices. */
#include "line.h"

/* The index of the item at which a column's fold starts. */
SW_FUNCTION int64_t first_item(const sw_args *args, int64_t line) {
    const sw_columns shape = args->shape;
    const int64_t top = args->is_reversed ? (shape.length - 1) * shape.inner : 0;
    return line / shape.inner * shape.inner * shape.length + line % shape.inner + top;
}

SW_TASK(fold_lines) {
    const sw_args *args = args_of(params);
    const sw_columns shape = args->shape;
    const int64_t line = task * args->task_columns;
    const int64_t stride = args->is_reversed ? -shape.inner : shape.inner;
    const int width = (int)at_most(step->count - line, args->task_columns);
    if (SW_WIDTH == 1 || width == 1) {
        fold_line(params, line, first_item(args, line), shape.length, stride);
        return;
    }
#if SW_WIDTH > 1
    acc_t states[SW_WIDTH];
    int64_t firsts[SW_WIDTH];
    for (int j = 0; j < width; j++) {
        firsts[j] = first_item(args, line + j);
        states[j] = START(params, line + j, firsts[j]);
        if (SW_IS_SCAN && !SW_HAS_INIT) out_put(params, firsts[j], states[j]);
    }
    /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): 1 < width <= SW_WIDTH. */
    const bool are_adjacent = firsts[width - 1] - firsts[0] == width - 1;
    for (int64_t row = !SW_HAS_INIT; row < shape.length; row++) {
        const int64_t shift = row * stride, i = firsts[0] + shift;
        if (are_adjacent) {
            SW_ITEMS_ARE_INDEPENDENT
            for (int j = 0; j < width; j++)
                take_item(params, &states[j], i + j, x_at(params, i + j));
        } else {
            for (int j = 0; j < width; j++)
                take_item(params, &states[j], firsts[j] + shift, x_at(params, firsts[j] + shift));
        }
    }
    for (int j = 0; !SW_IS_SCAN && j < width; j++) out_put(params, line + j, states[j]);
#endif
}
