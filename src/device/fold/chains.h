/* A task's fold of consecutive items. A plain loop would wait for each operation in turn, so where
 * it can, this keeps several accumulators, or tests many items at once against the best so far. */
#pragma once
#include "device/fold/extremes.h"
#include "device/task.h"

/* fold_quickly() appends to `total` as many of the items from `first` to `end` as suits it, and
 * returns how many. The emitter defines SW_REPLACES for the operators of argmin and argmax. */
#if defined(SW_REPLACES) && !defined(__cplusplus)
#ifdef SW_KEY_REPLACES
enum { BATCH = 256, EXTREME_CHAINS = 16 };

/* Appends a batch by interleaved chains, whose ties go to the lower index. The last turn overlaps
 * the one before it, which does no harm to an extreme. */
SW_FUNCTION void fold_batch(const int64_t *params, int64_t first, int count, acc_t *total) {
    EXTREMES(EXTREME_CHAINS) best;
    SW_ITEMS_ARE_INDEPENDENT
    for (int c = 0; c < EXTREME_CHAINS; c++) TAKE_EXTREME(best, c, x_at(params, first + c), true);
    for (int done = EXTREME_CHAINS; done < count; done += EXTREME_CHAINS) {
        const int64_t i = first + at_most(done, count - EXTREME_CHAINS);
        SW_ITEMS_ARE_INDEPENDENT
        for (int c = 0; c < EXTREME_CHAINS; c++) TAKE_EXTREME(best, c, x_at(params, i + c), false);
    }
    _Pragma("GCC unroll 4") for (int half = EXTREME_CHAINS / 2; half; half /= 2) {
        SW_ITEMS_ARE_INDEPENDENT
        for (int c = 0; c < half; c++) {
            const acc_t other = EXTREME(best, c + half);
            SET_EXTREME_IF(SW_KEY_REPLACES(kept.f0, other.f0) |
                               (!SW_KEY_REPLACES(other.f0, kept.f0) & (other.f1 < kept.f1)),
                           best, c, other);
        }
    }
    *total = combine(params, *total, EXTREME(best, 0));
}
#else
enum { BATCH = 64, EXTREME_CHAINS = 1 };

SW_FUNCTION void fold_batch(const int64_t *params, int64_t first, int count, acc_t *total) {
    for (int k = 0; k < count; k++) *total = combine(params, *total, x_at(params, first + k));
}
#endif

/* The operator keeps its left operand unless the right one replaces it. After the first few batches
 * that is rare, and a whole batch is tested for it with vectors. */
SW_FUNCTION int64_t fold_quickly(const int64_t *params, int64_t first, int64_t end, acc_t *total) {
    int64_t i = first;
    for (int count; end - i >= EXTREME_CHAINS; i += count) {
        const acc_t best = *total;
        count = (int)at_most(end - i, BATCH);
        int replacing = count < BATCH || (EXTREME_CHAINS > 1 && end - first < 8 * BATCH);
        if (!replacing) {
            SW_ITEMS_ADD_TO(replacing)
            for (int k = 0; k < BATCH; k++) replacing += SW_REPLACES(best, x_at(params, i + k));
        }
        if (replacing) fold_batch(params, i, count, total);
    }
    return i - first;
}
#elif SW_CHAINS > 1 && SW_COMMUTATIVE
/* Generated for each call. It prefetches the items that lie a page after item `i`, since a core's
 * own prefetcher keeps too few loads in flight for a loop as quick as this. */
SW_FUNCTION void prefetch_after(const int64_t *params, int64_t i);

/* Chains are independent accumulators. Those of a commutative operator interleave, and are then
 * folded in halves, both of which vectorise. `count` is a constant power of two. */
SW_FUNCTION int64_t fold_interleaved(const int64_t *params, int64_t first, int64_t end, int count,
                                     acc_t *total) {
    acc_t chains[SW_CHAINS];
    int64_t i = first + count;
    SW_ITEMS_ARE_INDEPENDENT
    for (int c = 0; c < count; c++) chains[c] = x_at(params, first + c);
    for (; i + count <= end; i += count) {
        prefetch_after(params, i);
        SW_ITEMS_ARE_INDEPENDENT
        for (int c = 0; c < count; c++) chains[c] = combine(params, chains[c], x_at(params, i + c));
    }
    _Pragma("GCC unroll 8") for (int half = count / 2; half; half /= 2) {
        SW_ITEMS_ARE_INDEPENDENT
        for (int c = 0; c < half; c++) chains[c] = combine(params, chains[c], chains[c + half]);
        if (i + half > end) continue;
        SW_ITEMS_ARE_INDEPENDENT
        for (int c = 0; c < half; c++) chains[c] = combine(params, chains[c], x_at(params, i + c));
        i += half;
    }
    *total = combine(params, *total, chains[0]);
    return end - first;
}

SW_FUNCTION int64_t fold_quickly(const int64_t *params, int64_t first, int64_t end, acc_t *total) {
    enum { FEW_CHAINS = SW_CHAINS < 8 ? SW_CHAINS : 8 };
    return end - first >= SW_CHAINS    ? fold_interleaved(params, first, end, SW_CHAINS, total)
           : end - first >= FEW_CHAINS ? fold_interleaved(params, first, end, FEW_CHAINS, total)
                                       : 0;
}
#elif SW_CHAINS > 1
/* The chains of any other operator each take a range of the items. */
#define EACH_CHAIN _Pragma("GCC unroll 8") for (int chain = 0; chain < SW_CHAINS; chain++)

SW_FUNCTION int64_t fold_quickly(const int64_t *params, int64_t first, int64_t end, acc_t *total) {
    const int64_t turns = (end - first) / SW_CHAINS;
    if (turns < 2) return 0;
    acc_t chains[SW_CHAINS];
    EACH_CHAIN chains[chain] = x_at(params, first + chain * turns);
    for (int64_t turn = 1; turn < turns; turn++) {
        EACH_CHAIN
        chains[chain] = combine(params, chains[chain], x_at(params, first + chain * turns + turn));
    }
    for (int chain = 0; chain < SW_CHAINS; chain++) *total = combine(params, *total, chains[chain]);
    return turns * SW_CHAINS;
}
#else
#define fold_quickly(params, first, end, total) 0
#endif

/* Appends the items from `i` to `end` to `total`. */
SW_FUNCTION void fold_range(const int64_t *params, int64_t i, int64_t end, acc_t *total) {
    SW_SERIAL
    for (i += fold_quickly(params, i, end, total); i < end; i++)
        *total = combine(params, *total, x_at(params, i));
}
