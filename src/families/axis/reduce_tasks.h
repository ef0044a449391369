/* A tree reduction down columns, with a launch for each level and no communication between tasks.
 *
 * A launch folds each chunk of a level, which is the items or `partials_in`, into the level above,
 * `partials_out`. The top level has one chunk and no `partials_out`: its results are combined with
 * the init and go to `out`.
 */
#pragma once
#include "families/axis/walk.h"

#include "device/fold/extremes.h"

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
        EACH_COLUMN(t, j)
        out_put(params, COLUMN(t, t->line, j), init_of(params, COLUMN(t, t->line, j)));
    } else {
        EACH_COLUMN(t, j) {
            const int64_t line = COLUMN(t, t->line, j);
            out_put(params, line,
                    SW_HAS_INIT ? combine(params, init_of(params, line), total[j]) : total[j]);
        }
    }
}

SW_TASK(fold_column_items) { fold_chunk(step, params, task, true); }
SW_TASK(fold_column_partials) { fold_chunk(step, params, task, false); }
