/* A fold that is the left-to-right loop itself, with one thread for each lane. Neighbouring GPU
 * threads take neighbouring lanes, and a CPU task takes several, in step if they are columns. */
#include "common/columns.h"
#include "common/marks.h"
#include "common/sequential.h"
#include "tasks/task.h"
#if SW_LANES_ARE != SW_LANES_ARE_COLUMNS
#include "common/segments.h"
#endif

#define WORDS ((const sw_sequential_words *)(w + SW_COLUMNS_WORD))

#if SW_HAS_INIT
#define START(w, lane, i) init_of(w, lane)
#else
#define START(w, lane, i) x_at(w, i)
#endif

SW_FUNCTION void take_item(const int64_t *w, acc_t *state, int64_t i, SW_IN(item_t) item) {
    if (SW_IS_SCAN && SW_EXCLUSIVE) out_put(w, i, *state);
    *state = combine(w, *state, item);
    if (SW_IS_SCAN && !SW_EXCLUSIVE) out_put(w, i, *state);
}

/* Folds `count` items, `stride` apart, of which there is at least one unless there is an init. Each
 * step waits for the last, so a GPU thread loads the next batch while it takes this one. */
SW_FUNCTION void fold_lane(const int64_t *w, int64_t lane, int64_t i, int64_t count,
                           int64_t stride) {
    acc_t state = START(w, lane, i);
    if (!SW_HAS_INIT) {
        if (SW_IS_SCAN) out_put(w, i, state);
        i += stride, count--;
    }
#if SW_BATCH > 1
    if (count >= SW_BATCH) {
        item_t items[SW_BATCH], next[SW_BATCH];
#pragma unroll
        for (int k = 0; k < SW_BATCH; k++) next[k] = x_at(w, i + k * stride);
#pragma unroll 1
        for (; count >= SW_BATCH; count -= SW_BATCH, i += SW_BATCH * stride) {
#pragma unroll
            for (int k = 0; k < SW_BATCH; k++) {
                items[k] = next[k];
                if (count >= 2 * SW_BATCH) next[k] = x_at(w, i + (SW_BATCH + k) * stride);
            }
#pragma unroll
            for (int k = 0; k < SW_BATCH; k++) take_item(w, &state, i + k * stride, items[k]);
        }
    }
#endif
    SW_SERIAL
    for (; count > 0; count--, i += stride) take_item(w, &state, i, x_at(w, i));
    if (!SW_IS_SCAN && lane < WORDS->room) out_put(w, lane, state);
}

#if SW_LANES_ARE == SW_LANES_ARE_COLUMNS
/* A task takes the step's `share` of lanes, which is at most SW_WIDTH. */
SW_TASK(fold_lanes) {
    const sw_columns shape = WORDS->columns;
    const int64_t lane = task * step->share,
                  stride = shape.is_reversed ? -shape.inner : shape.inner;
    const int width = (int)at_most(step->count - lane, step->share);
    const int64_t top = shape.is_reversed ? (shape.length - 1) * shape.inner : 0;
#define FIRST_ITEM(lane)                                                                           \
    ((lane) / shape.inner * shape.inner * shape.length + (lane) % shape.inner + top)
    if (SW_WIDTH == 1 || width == 1) {
        fold_lane(w, lane, FIRST_ITEM(lane), shape.length, stride);
        return;
    }
#if SW_WIDTH > 1
    acc_t states[SW_WIDTH];
    int64_t firsts[SW_WIDTH];
    for (int j = 0; j < width; j++) {
        firsts[j] = FIRST_ITEM(lane + j);
        states[j] = START(w, lane + j, firsts[j]);
        if (SW_IS_SCAN && !SW_HAS_INIT) out_put(w, firsts[j], states[j]);
    }
    const bool are_adjacent = firsts[width - 1] - firsts[0] == width - 1;
    for (int64_t row = !SW_HAS_INIT; row < shape.length; row++) {
        const int64_t shift = row * stride, i = firsts[0] + shift;
        if (are_adjacent) {
            SW_ITEMS_ARE_INDEPENDENT
            for (int j = 0; j < width; j++) take_item(w, &states[j], i + j, x_at(w, i + j));
        } else {
            for (int j = 0; j < width; j++)
                take_item(w, &states[j], firsts[j] + shift, x_at(w, firsts[j] + shift));
        }
    }
    for (int j = 0; !SW_IS_SCAN && j < width; j++) out_put(w, lane + j, states[j]);
#endif
}
#else
#if SW_LANES_ARE == SW_LANES_ARE_SEGMENTS
#define LANE_COUNT SW_SEGMENTS

SW_FUNCTION void fold_numbered(const int64_t *w, int64_t lane) {
    const int64_t start = starts_at(w, lane), end = offsets_at(w, lane + !SW_RANGES);
    if (!is_sound(w, start, end))
        sw_report(w, SW_BAD_SEGMENT);
    else if (start == end && !SW_HAS_INIT)
        ((volatile uint8_t *)w[0])[SW_EMPTY_SEGMENT_BYTE] = 1;
    else
        fold_lane(w, lane, start, end - start, 1);
}
#else
#define LANE_COUNT (*(const int64_t *)sw_memory(WORDS->run_count))

/* An item in a gap is a run of its own. */
SW_FUNCTION void fold_numbered(const int64_t *w, int64_t lane) {
    const int64_t start = offsets_at(w, lane);
    const int64_t end = lane + 1 < LANE_COUNT ? offsets_at(w, lane + 1) : SW_ITEMS;
    if (inside_from(w, start) & 1)
        fold_lane(w, lane, start, end - start, 1);
    else if (SW_ZEROES_GAPS)
        out_put(w, start, sw_zero(acc_t));
}
#endif

/* The host does not know how many runs there are, so the tasks divide the lanes among them. */
SW_TASK(fold_lanes) {
    const int64_t lanes = LANE_COUNT;
#ifdef __cplusplus
    SW_SERIAL
    for (int64_t lane = task; lane < lanes; lane += step->groups) fold_numbered(w, lane);
#else
    const int64_t share = lanes / step->groups, longer = lanes % step->groups;
    /* The lanes that are left over go to tasks far apart, since a thread takes tasks in batches. */
    const int64_t first = task * share + task * longer / step->groups;
    const int64_t end = (task + 1) * share + (task + 1) * longer / step->groups;
    for (int64_t lane = first; lane < end; lane++) fold_numbered(w, lane);
#endif
}
#endif
