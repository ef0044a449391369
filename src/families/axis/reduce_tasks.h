/* A tree reduction down columns, with a launch for each level and no communication between tasks.
 *
 * A launch folds each chunk of a level, which is the items or `partials_in`, into the level above,
 * `partials_out`. The top level has one chunk and no `partials_out`: its results are combined with
 * the init and go to `out`.
 */
#pragma once
#include "families/axis/walk.h"

#include "device/fold/extremes.h"

/* EACH_RESULT runs the statement after `j` for each column, in which PUT stores the column's
 * result. A strided `out` is entered once for each stretch that has one stride, since finding every
 * place by division takes longer than folding a short column. */
#ifdef SW_HAS_LINES
#if SW_STORES_VECTORS
#define ACROSS_RESULTS SW_ITEMS_ARE_INDEPENDENT
#else
#define ACROSS_RESULTS
#endif
#define EACH_RESULT(t, params, j, ...)                                                             \
    line_params stretch = new_line(params);                                                        \
    const int64_t even = args_of(params)->even_results;                                            \
    for (int start = 0, end; start < (t)->columns; start = end) {                                  \
        end = (int)at_most(start + even - ((t)->line + start) % even, (t)->columns);               \
        enter_line(params, stretch.params, (t)->line + start);                                     \
        ACROSS_RESULTS for (int j = start; j < end; j++) __VA_ARGS__                               \
    }
#define PUT(t, params, j, value) out_put(stretch.params, (j)-start, value)
#else
#define EACH_RESULT(t, params, j, ...) EACH_COLUMN(t, j) __VA_ARGS__
#define PUT(t, params, j, value) out_put(params, COLUMN(t, (t)->line, j), value)
#endif

SW_FUNCTION void fold_chunk(const sw_step *step, const int64_t *params, int64_t task,
                            bool of_items) {
    const walk chunk = walk_of(step, params, task, of_items, step->partials_in), *t = &chunk;
    acc_t total[SW_WIDTH];
#ifdef SW_KEY_REPLACES
    EXTREMES(SW_WIDTH) best;
    EACH_ROW(t, params, of_items, row, {
        if (row == 0) {
            EACH_COLUMN(t, j) TAKE_EXTREME(best, j, ITEM(t, params, of_items, row, j), true);
        } else {
            EACH_COLUMN(t, j) TAKE_EXTREME(best, j, ITEM(t, params, of_items, row, j), false);
        }
    })
    EACH_COLUMN(t, j) total[j] = EXTREME(best, j);
#else
    EACH_ROW(t, params, of_items, row, {
        if (row == 0) {
            EACH_COLUMN(t, j) total[j] = ITEM(t, params, of_items, row, j);
        } else {
            EACH_COLUMN(t, j)
            total[j] = combine(params, total[j], ITEM(t, params, of_items, row, j));
        }
    })
#endif
    if (SW_IS_SCAN || SW_CHECKS_FOLD || step->partials_out) {
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): such a chunk has rows. */
        EACH_COLUMN(t, j) { ((acc_t *)step->partials_out)[COLUMN(t, t->above, j)] = total[j]; }
    } else if (SW_HAS_INIT && t->rows == 0) {
        EACH_RESULT(t, params, j, { PUT(t, params, j, init_of(params, COLUMN(t, t->line, j))); })
    } else {
        EACH_RESULT(t, params, j, {
            const int64_t line = COLUMN(t, t->line, j);
            PUT(t, params, j,
                SW_HAS_INIT ? combine(params, init_of(params, line), total[j]) : total[j]);
        })
    }
}

SW_TASK(fold_column_items) { fold_chunk(step, params, task, true); }
SW_TASK(fold_column_partials) { fold_chunk(step, params, task, false); }
