/* Scans each chunk of a level: the items into `out`, or the partial results `to` in place. A chunk
 * starts from its predecessor's entry in the level above, `from`, which has been scanned already
 * and leaves out the init. */
#include "tasks/column_fold.h"

/* Small floats would be lost, one by one, in a large running total. So each stretch of SW_STRETCH
 * rows, unless that is 0, gathers apart from all that came before it. */
typedef struct {
    acc_t running[SW_WIDTH], before[SW_WIDTH], gathered[SW_WIDTH];
} totals;

enum { STARTS, APPENDS, OPENS_STRETCH, GATHERS };

SW_FUNCTION void scan_item(const sw_step *step, const int64_t *w, bool of_items, int how,
                           totals *so_far, int j, int64_t i, SW_IN(acc_t) item) {
    if (of_items && SW_EXCLUSIVE && how != STARTS) out_put(w, i, so_far->running[j]);
    if (how == STARTS) {
        so_far->running[j] = item;
    } else if (how == APPENDS) {
        so_far->running[j] = combine(w, so_far->running[j], item);
    } else {
        if (how == OPENS_STRETCH) so_far->before[j] = so_far->running[j];
        so_far->gathered[j] = how == GATHERS ? combine(w, so_far->gathered[j], item) : item;
        so_far->running[j] = combine(w, so_far->before[j], so_far->gathered[j]);
    }
    if (!of_items)
        ((acc_t *)step->to)[i] = so_far->running[j];
    else if (!SW_EXCLUSIVE)
        out_put(w, i, so_far->running[j]);
}

/* The choice of `how` stays outside the loop over columns, which then vectorises. */
#define SCAN_ROW(how)                                                                              \
    EACH_COLUMN(t, j)                                                                              \
    scan_item(step, w, of_items, how, &so_far, j, INDEX(t, row, j), ITEM(t, w, of_items, row, j))

SW_FUNCTION void scan_chunk(const sw_step *step, const int64_t *w, int64_t task, bool of_items) {
    const walk chunk = walk_of(step, w, task, of_items, step->to), *t = &chunk;
    const bool has_init = of_items && SW_HAS_INIT, has_start = has_init || t->chunk;
    totals so_far;
    if (t->chunk) {
        const acc_t *previous = (const acc_t *)step->from + t->above - shape_of(w).inner;
        EACH_COLUMN(t, j) {
            const acc_t start = previous[COLUMN(t, 0, j)];
            so_far.running[j] =
                has_init ? combine(w, init_of(w, COLUMN(t, t->lane, j)), start) : start;
        }
    } else if (has_init) {
        EACH_COLUMN(t, j) so_far.running[j] = init_of(w, COLUMN(t, t->lane, j));
    }
    EACH_ROW(t, w, of_items, row, {
        if (!has_start && row == 0) {
            SCAN_ROW(STARTS);
        } else if (!SW_STRETCH || (!has_start && row < SW_STRETCH)) {
            SCAN_ROW(APPENDS);
        } else if ((row & (SW_STRETCH - 1)) == 0) {
            SCAN_ROW(OPENS_STRETCH);
        } else {
            SCAN_ROW(GATHERS);
        }
    })
}

SW_TASK(scan_column_items) { scan_chunk(step, w, task, true); }
SW_TASK(scan_column_partials) { scan_chunk(step, w, task, false); }
