/* The serial fold, from left to right, for an operator that need not be associative. The only
 * parallelism is across lines, which are columns, segments or runs. Neighbouring GPU threads take
 * neighbouring lines. A CPU task takes several lines, and if they are columns, folds them in step
 * so that their steps overlap or vectorise. */
#define WORDS ((const sw_sequential_words *)(params + SW_COLUMNS_WORD))
#define SW_HEAD_ARGS (WORDS->heads)
#define SW_SEGMENT_ARGS (WORDS->segments)
#include "device/fold/columns.h"
#include "families/sequential/params.h"

#include "device/head_flags.h"
#include "device/task.h"
#if SW_LINES_ARE != SW_LINES_ARE_COLUMNS
#include "device/segments.h"
#endif

/* The first state of a line whose first item is `i`. */
#if SW_HAS_INIT
#define START(params, line, i) init_of(params, line)
#else
#define START(params, line, i) x_at(params, i)
#endif

/* Takes item `i` into the state, and for a scan stores its result. */
SW_FUNCTION void take_item(const int64_t *params, acc_t *state, int64_t i, SW_IN(item_t) item) {
    if (SW_IS_SCAN && SW_EXCLUSIVE) out_put(params, i, *state);
    *state = combine(params, *state, item);
    if (SW_IS_SCAN && !SW_EXCLUSIVE) out_put(params, i, *state);
}

/* Folds `count` items, `stride` apart, of which there is at least one unless there is an init. A
 * GPU thread double-buffers its items, since the steps depend on each other and could not hide a
 * load. */
SW_FUNCTION void fold_line(const int64_t *params, int64_t line, int64_t i, int64_t count,
                           int64_t stride) {
    acc_t state = START(params, line, i);
    if (!SW_HAS_INIT) {
        if (SW_IS_SCAN) out_put(params, i, state);
        i += stride, count--;
    }
#if SW_BATCH > 1
    if (count >= SW_BATCH) {
        item_t items[SW_BATCH], next[SW_BATCH];
#pragma unroll
        for (int k = 0; k < SW_BATCH; k++) next[k] = x_at(params, i + k * stride);
#pragma unroll 1
        for (; count >= SW_BATCH; count -= SW_BATCH, i += SW_BATCH * stride) {
#pragma unroll
            for (int k = 0; k < SW_BATCH; k++) {
                items[k] = next[k];
                if (count >= 2 * SW_BATCH) next[k] = x_at(params, i + (SW_BATCH + k) * stride);
            }
#pragma unroll
            for (int k = 0; k < SW_BATCH; k++) take_item(params, &state, i + k * stride, items[k]);
        }
    }
#endif
    SW_SERIAL
    for (; count > 0; count--, i += stride) take_item(params, &state, i, x_at(params, i));
    if (!SW_IS_SCAN && line < WORDS->room) out_put(params, line, state);
}

#if SW_LINES_ARE == SW_LINES_ARE_COLUMNS
/* A task takes the step's `share` of lines, which is at most SW_WIDTH. */
SW_TASK(fold_lines) {
    const sw_columns shape = WORDS->columns;
    const int64_t line = task * step->share,
                  stride = WORDS->is_reversed ? -shape.inner : shape.inner;
    const int width = (int)at_most(step->count - line, step->share);
    const int64_t top = WORDS->is_reversed ? (shape.length - 1) * shape.inner : 0;
#define FIRST_ITEM(line)                                                                           \
    ((line) / shape.inner * shape.inner * shape.length + (line) % shape.inner + top)
    if (SW_WIDTH == 1 || width == 1) {
        fold_line(params, line, FIRST_ITEM(line), shape.length, stride);
        return;
    }
#if SW_WIDTH > 1
    acc_t states[SW_WIDTH];
    int64_t firsts[SW_WIDTH];
    for (int j = 0; j < width; j++) {
        firsts[j] = FIRST_ITEM(line + j);
        states[j] = START(params, line + j, firsts[j]);
        if (SW_IS_SCAN && !SW_HAS_INIT) out_put(params, firsts[j], states[j]);
    }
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
#else
#if SW_LINES_ARE == SW_LINES_ARE_SEGMENTS
#define LINE_COUNT SW_SEGMENTS

SW_FUNCTION void fold_line_number(const int64_t *params, int64_t line) {
    const int64_t start = starts_at(params, line), end = end_offset(params, line);
    if (!is_valid_segment(params, start, end))
        sw_report(params, SW_BAD_SEGMENT);
    else if (start == end && !SW_HAS_INIT)
        ((volatile uint8_t *)params[0])[SW_EMPTY_SEGMENT_BYTE] = 1;
    else
        fold_line(params, line, start, end - start, 1);
}
#else
#define LINE_COUNT (*(const int64_t *)sw_memory(WORDS->run_count))

/* The runs of a segmented scan include one for each item that is in no segment. */
SW_FUNCTION void fold_line_number(const int64_t *params, int64_t line) {
    const int64_t start = offsets_at(params, line);
    const int64_t end = line + 1 < LINE_COUNT ? offsets_at(params, line + 1) : SW_ITEMS;
    if (inside_from(params, start) & 1)
        fold_line(params, line, start, end - start, 1);
    else if (SW_ZEROES_GAPS)
        out_put(params, start, sw_zero(acc_t));
}
#endif

/* The tasks divide the lines among themselves, since the host does not know how many runs there
 * are.
 */
SW_TASK(fold_lines) {
    const int64_t lines = LINE_COUNT;
#ifdef __cplusplus
    SW_SERIAL
    for (int64_t line = task; line < lines; line += step->groups) fold_line_number(params, line);
#else
    const int64_t share = lines / step->groups, longer = lines % step->groups;
    /* The lines that are left over go to tasks far apart, since a thread takes tasks in batches. */
    const int64_t first = task * share + task * longer / step->groups;
    const int64_t end = (task + 1) * share + (task + 1) * longer / step->groups;
    for (int64_t line = first; line < end; line++) fold_line_number(params, line);
#endif
}
#endif
