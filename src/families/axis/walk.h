/* How the folds of columns divide their work. A task walks down a chunk of rows, in up to SW_WIDTH
 * columns at once. On a GPU neighbouring threads take neighbouring columns, so loads coalesce; on
 * the CPU a task's columns are adjacent, so its inner loop vectorises.
 *
 * The items are the lowest level of a tree. Each chunk's partial results make one row of the level
 * above, which has the same columns and is walked in the same way. */
#pragma once
#include "families/axis/params.h"

#include "device/task.h"

/* One task's chunk. Its indices are those of its first column; COLUMN() gives the others'. */
typedef struct {
    const acc_t *partials; /* The level, unless it is the items. */
    int64_t chunk;         /* Its number, counted down the column. */
    int64_t line;          /* The column's number among those of all matrices. */
    int64_t above;         /* The index of its partial result in the level above. */
    int64_t first;         /* The index of its first row in this level. */
    int64_t row_step, column_step;
    int rows, columns;
} walk;

/* The chunk of a task, in the items or else in the level `partials`. */
SW_FUNCTION walk walk_of(const sw_step *step, const int64_t *params, int64_t task, bool of_items,
                         const void *partials) {
    const sw_args *args = args_of(params);
    const sw_columns shape = args->shape;
    const int64_t tasks_across = args->tasks_across, chunks = args->chunks;
    const int64_t row_above = task / tasks_across, across = task - row_above * tasks_across;
    const int64_t matrix = row_above / chunks;
    walk t;
#ifdef __cplusplus
    const int64_t column = across;
    t.column_step = tasks_across;
    t.columns = 1;
    for (int j = 1; j < SW_WIDTH; j++) t.columns += column + j * tasks_across < shape.inner;
#else
    const int64_t even = args->even_columns, even_tasks = (even + SW_WIDTH - 1) / SW_WIDTH;
    const int64_t stretch = even == shape.inner ? 0 : across / even_tasks;
    const int64_t skipped = (across - stretch * even_tasks) * SW_WIDTH,
                  column = stretch * even + skipped;
    t.column_step = 1;
    t.columns = SW_WIDTH == 1 ? 1 : at_most(even - skipped, SW_WIDTH);
#endif
    t.partials = (const acc_t *)partials;
    t.chunk = row_above - matrix * chunks;
    t.line = matrix * shape.inner + column;
    t.above = row_above * shape.inner + column;
    const int64_t row = t.chunk * args->chunk_rows;
    const bool backward = of_items && args->is_reversed;
    t.rows = (int)at_most(step->count - row, args->chunk_rows);
    t.first = (matrix * step->count + (backward ? step->count - 1 - row : row)) * shape.inner;
    t.first += column;
    t.row_step = backward ? -shape.inner : shape.inner;
    return t;
}

/* The index, in any level or among the lines, of column `j`, given that of the first column. */
#define COLUMN(t, first, j) ((first) + (j) * (t)->column_step)
#define INDEX(t, row, j) COLUMN(t, (t)->first + (row) * (t)->row_step, j)

/* EACH_ROW runs the statement after `row` for each row, in which ITEM gives the row's items, and a
 * scan's results go to ROW_INDEX of ROW_PARAMS. A GPU thread first loads a batch of rows, so that
 * many loads are in flight. It widens an item only when it uses it, or each load would be waited
 * for in turn. A whole batch of widened items has no branch between its rows, so that their slow
 * conversions overlap. */
#ifdef __cplusplus
/* NOLINTNEXTLINE(bugprone-branch-clone): the two are equal in some programs. */
#define BATCH(of_items) ((of_items) ? SW_ITEM_BATCH : SW_BATCH)
#define UNROLLED _Pragma("unroll")
#define EACH_COLUMN(t, j) UNROLLED for (int j = 0; j < SW_WIDTH; j++) if (!j || j < (t)->columns)
#define EACH_LOADED_ROW(of_items, row, ...)                                                        \
    UNROLLED for (int k = 0; k < BATCH(of_items); k++) {                                           \
        const int row = batch * BATCH(of_items) + k;                                               \
        __VA_ARGS__                                                                                \
    }
#define EACH_ROW(t, params, of_items, row, ...)                                                    \
    SW_SERIAL for (int batch = 0; batch * BATCH(of_items) < (t)->rows; batch++) {                  \
        const int left = (t)->rows - batch * BATCH(of_items);                                      \
        narrow_t items[SW_BATCH][SW_WIDTH];                                                        \
        acc_t partials[SW_BATCH][SW_WIDTH];                                                        \
        int64_t i = INDEX(t, batch * BATCH(of_items), 0);                                          \
        UNROLLED for (int k = 0; k < BATCH(of_items); k++, i += (t)->row_step) {                   \
            EACH_COLUMN(t, j) {                                                                    \
                if (k < left && (of_items)) items[k][j] = narrow_x_at(params, COLUMN(t, i, j));    \
                if (k < left && !(of_items)) partials[k][j] = (t)->partials[COLUMN(t, i, j)];      \
            }                                                                                      \
        }                                                                                          \
        if ((of_items) && sizeof(narrow_t) < sizeof(acc_t) && left >= SW_ITEM_BATCH) {             \
            EACH_LOADED_ROW(of_items, row, __VA_ARGS__)                                            \
        } else {                                                                                   \
            EACH_LOADED_ROW(of_items, row, if (k < left) __VA_ARGS__)                              \
        }                                                                                          \
    }
#define ITEM(t, params, of_items, row, j) ((of_items) ? widened(items[k][j]) : partials[k][j])
#define EACH_COLUMN_IN_TURN EACH_COLUMN
#define ROW_PARAMS params
#define ROW_INDEX INDEX
#else
#define EACH_COLUMN_IN_TURN(t, j) for (int j = 0; j < (t)->columns; j++)
#define EACH_COLUMN(t, j) SW_ITEMS_ARE_INDEPENDENT EACH_COLUMN_IN_TURN(t, j)
#ifdef SW_HAS_LINES
#include "device/lines.h"
#define EACH_ROW(t, params, of_items, row, ...)                                                    \
    line_params entered = new_line(params);                                                        \
    for (int row = 0; row < (t)->rows; row++) {                                                    \
        if (of_items) enter_line(params, entered.params, INDEX(t, row, 0));                        \
        __VA_ARGS__                                                                                \
    }
#define ROW_PARAMS entered.params
#define ROW_INDEX(t, row, j) (of_items ? (j) : INDEX(t, row, j))
#else
#define EACH_ROW(t, params, of_items, row, ...)                                                    \
    for (int row = 0; row < (t)->rows; row++) __VA_ARGS__
#define ROW_PARAMS params
#define ROW_INDEX INDEX
#endif
#define ITEM(t, params, of_items, row, j)                                                          \
    ((of_items) ? x_at(ROW_PARAMS, ROW_INDEX(t, row, j)) : (t)->partials[INDEX(t, row, j)])
#endif
