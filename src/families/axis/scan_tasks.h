/* A reduce-then-scan down columns. reduce_tasks.h is the upsweep, and this file the downsweep.
 * Where the columns alone keep the device busy, a column is one chunk and there is no upsweep.
 *
 * A launch scans each chunk of a level: the items into `out`, or `partials_out` in place.
 * A chunk starts from its predecessor's entry in the level above, `partials_in`, which has been
 * scanned already and leaves out the init. Unless SW_IS_SCAN, this is a checked reduce, which
 * stores only each column's last result. */
#include "families/axis/reduce_tasks.h"

#include "device/fold/check.h"

/* The state of a task's columns. Small floats would be lost, one by one, in a large running total.
 * So unless SW_BLOCK_ROWS is 0 this is a blocked summation: each block of so many rows is folded by
 * itself, and each result is the total before the block combined with the block so far. */
typedef struct {
    acc_t running[SW_WIDTH], before[SW_WIDTH], block[SW_WIDTH];
} totals;

/* How an item joins its column's total. */
enum {
    STARTS,        /* It is the first, and there is no init. */
    APPENDS,       /* It is combined with the running total. */
    OPENS_BLOCK,   /* It is the first of a block. */
    ADDS_TO_BLOCK, /* It is a later one. */
};

/* Takes the item at index `i` into column `j`, and stores its result. */
SW_FUNCTION void scan_item(const sw_step *step, const int64_t *params, bool of_items, int how,
                           totals *so_far, int j, int64_t i, SW_IN(acc_t) item) {
    const bool stores = SW_IS_SCAN && !(SW_CHECKS_FLOATS && step->only_checks);
    if (of_items && SW_EXCLUSIVE && stores && how != STARTS) out_put(params, i, so_far->running[j]);
    if (how == STARTS) {
        so_far->running[j] = item;
    } else if (how == APPENDS) {
        so_far->running[j] = combine(params, so_far->running[j], item);
    } else {
        if (how == OPENS_BLOCK) so_far->before[j] = so_far->running[j];
        so_far->block[j] = how == ADDS_TO_BLOCK ? combine(params, so_far->block[j], item) : item;
        so_far->running[j] = combine(params, so_far->before[j], so_far->block[j]);
    }
    if (!of_items)
        ((acc_t *)step->partials_out)[i] = so_far->running[j];
    else if (!SW_EXCLUSIVE && stores)
        out_put(params, i, so_far->running[j]);
}

/* The choice of `how` stays outside the loop over columns, which then vectorises. */
#define SCAN_ROW(how)                                                                              \
    EACH_COLUMN(t, j)                                                                              \
    scan_item(step, ROW_PARAMS, of_items, how, &so_far, j, ROW_INDEX(t, row, j),                   \
              ITEM(t, params, of_items, row, j))

/* The prefix of column `j` before this chunk (`later` is 0) or the next (1). That chunk is not the
 * column's first. */
SW_FUNCTION acc_t prefix_of(const sw_step *step, const int64_t *params, const walk *t,
                            bool has_init, int later, int j) {
    const int64_t entry = t->above + (later - 1) * args_of(params)->shape.inner;
    const acc_t start = ((const acc_t *)step->partials_in)[COLUMN(t, entry, j)];
    return has_init ? combine(params, init_of(params, COLUMN(t, t->line, j)), start) : start;
}

#if SW_CHECKS_FOLD
/* Checks that `total`, which is column `j` folded item by item to the end of the chunk, agrees with
 * the prefix that the tree gave the next chunk. */
SW_FUNCTION void check_column(const sw_step *step, const int64_t *params, const walk *t, int j,
                              SW_IN(acc_t) total) {
    if (!SW_HAS_INIT && !t->chunk) return; /* Its entry is this same loop's result. */
    const acc_t next = prefix_of(step, params, t, SW_HAS_INIT, 1, j);
    const acc_t before = t->chunk ? prefix_of(step, params, t, SW_HAS_INIT, 0, j)
                                  : init_of(params, COLUMN(t, t->line, j));
    CHECK_RANGE(params, total, next, before,
                sw_make(item_range, INDEX(t, 0, j), t->rows, t->row_step,
                        t->chunk * args_of(params)->chunk_rows));
}
#endif

SW_FUNCTION void scan_chunk(const sw_step *step, const int64_t *params, int64_t task,
                            bool of_items) {
    const walk chunk = walk_of(step, params, task, of_items, step->partials_out), *t = &chunk;
    const bool has_init = of_items && SW_HAS_INIT, has_start = has_init || t->chunk;
    totals so_far;
    if (t->chunk) {
        EACH_COLUMN(t, j) so_far.running[j] = prefix_of(step, params, t, has_init, 0, j);
    } else if (has_init) {
        EACH_COLUMN(t, j) so_far.running[j] = init_of(params, COLUMN(t, t->line, j));
    }
    EACH_ROW(t, params, of_items, row, {
        if (!has_start && row == 0) {
            SCAN_ROW(STARTS);
        } else if (!SW_BLOCK_ROWS || (!has_start && row < SW_BLOCK_ROWS)) {
            SCAN_ROW(APPENDS);
        } else if ((row & (SW_BLOCK_ROWS - 1)) == 0) {
            SCAN_ROW(OPENS_BLOCK);
        } else {
            SCAN_ROW(ADDS_TO_BLOCK);
        }
    })
#if SW_CHECKS_FOLD
    if (of_items && t->chunk + 1 < args_of(params)->chunks) {
        EACH_COLUMN_IN_TURN(t, j) check_column(step, params, t, j, so_far.running[j]);
    } else if (of_items && !SW_IS_SCAN) {
        EACH_COLUMN(t, j) out_put(params, COLUMN(t, t->line, j), so_far.running[j]);
    }
#endif
}

SW_TASK(scan_column_items) { scan_chunk(step, params, task, true); }
SW_TASK(scan_column_partials) { scan_chunk(step, params, task, false); }
