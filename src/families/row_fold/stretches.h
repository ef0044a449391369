/* A task's fold of consecutive rows of one segment, down its strip. */
#pragma once
#include "strips.h"

#include "device/segments.h"

/* A segment, in the terms of device/segments.h. */
typedef struct {
    int64_t number, start, end; /* Its places, which are within the rows or the packed offsets. */
} segment_t;

/* What a task has folded so far. */
typedef struct {
    acc_t totals[SW_STRIP];
    bool is_started; /* False while it has folded nothing, and there is no init. */
} running_t;

SW_FUNCTION int64_t row_step(const int64_t *params) {
    return SW_IS_SCAN && args_of(params)->is_reversed ? -1 : 1;
}

/* The row of `x` at a place in the segment. A reversed scan mirrors each segment's places. */
SW_FUNCTION int64_t row_at(const int64_t *params, const segment_t *segment, int64_t place) {
    if (row_step(params) < 0) place = segment->end - 1 - (place - segment->start);
    return place + shift_of(params, segment->number);
}

SW_FUNCTION void clear_totals(const strip_t *strip, acc_t *totals) {
    EACH_TOTAL(strip, j) totals[j] = sw_zero(acc_t);
}

/* Begins a fold, with the segment's init if the rows to come are its first. */
SW_FUNCTION void begin_fold(const int64_t *params, const strip_t *strip, const segment_t *segment,
                            bool is_first, running_t *running) {
    clear_totals(strip, running->totals);
    running->is_started = SW_HAS_INIT && is_first;
    if (!running->is_started) return;
    const int64_t line = segment->number * args_of(params)->init_stride;
    EACH_COLUMN(strip, j) running->totals[j] = init_of(params, line + COLUMN(strip, j));
}

/* Appends `value`, an expression in the column `j`. Only a sequential fold with an init has items
 * that are no acc_t, and it is always started. */
#if SW_HAS_INIT && !SW_CUTS_SEGMENTS
#define APPEND(params, strip, running, j, value)                                                   \
    EACH_TOTAL(strip, j)(running)->totals[j] = combine(params, (running)->totals[j], value)
#else
#define APPEND(params, strip, running, j, value)                                                   \
    do {                                                                                           \
        if ((running)->is_started) {                                                               \
            EACH_TOTAL(strip, j)                                                                   \
            (running)->totals[j] = combine(params, (running)->totals[j], value);                   \
        } else {                                                                                   \
            EACH_TOTAL(strip, j)(running)->totals[j] = value;                                      \
        }                                                                                          \
        (running)->is_started = true;                                                              \
    } while (0)
#endif

/* Up to SW_BATCH rows that are being loaded. One that is not present is past the stretch's end, or
 * had a bad index. Without indices a count says which, and costs fewer instructions than flags. */
typedef struct {
    loaded_t rows[SW_BATCH];
#if SW_X_IS_INDEXED
    bool present[SW_BATCH];
#else
    int count;
#endif
} batch_t;

SW_FUNCTION bool is_present(const batch_t *batch, int k) {
#if SW_X_IS_INDEXED
    return batch->present[k];
#else
    return k == 0 || k < batch->count;
#endif
}

/* Hides that a loop's variable advances evenly. NVRTC would else keep the address of each row of a
 * batch in registers of its own, which halves the threads that a multiprocessor holds. */
#if defined(__CUDA_ARCH__) && !defined(SW_PORTABLE)
#define HIDE_INDUCTION(variable) asm volatile("" : "+l"(variable))
#else
#define HIDE_INDUCTION(variable)
#endif

#define EACH_IN_BATCH(k) UNROLLED for (int k = 0; k < SW_BATCH; k++)

SW_FUNCTION void load_batch(const int64_t *params, const strip_t *strip, int64_t first, int count,
                            bool is_aligned, batch_t *batch) {
#if SW_X_IS_INDEXED
    int64_t rows[SW_BATCH];
    EACH_IN_BATCH(k) rows[k] = k < count ? x_row(params, first + k * row_step(params)) : -1;
    EACH_IN_BATCH(k) {
        batch->present[k] = rows[k] >= 0;
        if (!batch->present[k]) continue;
        load_strip(params, strip, locate_strip(params, strip, rows[k]), is_aligned,
                   &batch->rows[k]);
    }
#else
    int64_t location = locate_strip(params, strip, first);
    batch->count = count;
    EACH_IN_BATCH(k) {
        HIDE_INDUCTION(location);
        if (is_present(batch, k)) load_strip(params, strip, location, is_aligned, &batch->rows[k]);
        location += row_step(params) * X_PITCH;
    }
#endif
}

/* Has the L2 cache fetch up to a batch of rows, if a warp has several teams. That warp stays for
 * its longest segment, so most of its threads have nothing in flight, and the rest need more. */
SW_FUNCTION void prefetch_batch(const int64_t *params, const strip_t *strip, int64_t first,
                                int64_t count) {
#if defined(__cplusplus) && SW_X_IS_DENSE && !SW_X_IS_INDEXED
    enum { HALF_A_WARP = 16 };
    if (count <= 0 || args_of(params)->team_size > HALF_A_WARP) return;
    int64_t location = locate_strip(params, strip, first);
    SW_SERIAL
    for (int left = (int)at_most(count, SW_BATCH); left > 0; left--) {
        swath::prefetch_sector(sw_memory(location));
        location += row_step(params) * X_PITCH;
    }
#endif
}

#if SW_SUMS_BATCHES
/* Widening is slow on a GPU, and so few numbers add up accurately without. */
SW_FUNCTION void fold_batch(const int64_t *params, const strip_t *strip, const batch_t *batch,
                            int64_t, bool, running_t *running) {
    operand_t sums[SW_STRIP];
    if (!is_present(batch, 0)) return;
    EACH_TOTAL(strip, j) sums[j] = operand_of(params, batch->rows[0], j);
    EACH_IN_BATCH(k) {
        if (k == 0 || !is_present(batch, k)) continue;
        EACH_TOTAL(strip, j)
        sums[j] = add_operands(sums[j], operand_of(params, batch->rows[k], j));
    }
    APPEND(params, strip, running, j, widened(sums[j]));
}
#else
SW_FUNCTION void fold_batch(const int64_t *params, const strip_t *strip, const batch_t *batch,
                            int64_t first, bool stores, running_t *running) {
    EACH_IN_BATCH(k) {
        if (!is_present(batch, k)) continue;
        const int64_t row = first + k * row_step(params);
#if SW_EXCLUSIVE
        acc_t before[SW_STRIP];
        EACH_TOTAL(strip, j) before[j] = running->totals[j];
#endif
        APPEND(params, strip, running, j, widened(operand_of(params, batch->rows[k], j)));
#if SW_EXCLUSIVE
        if (stores) store_strip(params, strip, row, before);
#else
        if (SW_IS_SCAN && stores) store_strip(params, strip, row, running->totals);
#endif
    }
}
#endif

/* Appends the segment's rows from `place` up to `end`. A scan that `stores` does so for each. */
SW_FUNCTION void fold_stretch(const int64_t *params, const strip_t *strip, const segment_t *segment,
                              int64_t place, int64_t end, bool stores, running_t *running) {
    int64_t row = row_at(params, segment, place);
    SW_SERIAL
    for (int64_t left = end - place; left > 0; left -= SW_BATCH) {
        batch_t batch;
        const int count = (int)at_most(left, SW_BATCH);
        if (IS_ALIGNED(params))
            load_batch(params, strip, row, count, true, &batch);
        else
            load_batch(params, strip, row, count, false, &batch);
        prefetch_batch(params, strip, row + SW_BATCH * row_step(params), left - SW_BATCH);
        fold_batch(params, strip, &batch, row, stores, running);
        row += SW_BATCH * row_step(params);
    }
}
