/* A task's fold of consecutive items. A plain loop would wait for each operation in turn, so where
 * it can, this keeps several accumulators, or tests many items at once against the best so far. */
#pragma once
#include "device/fold/params.h"
#include "device/task.h"

/* fold_quickly() appends to `total` as many of the items from `first` to `end` as suits it, and
 * returns how many. The emitter defines SW_REPLACES for the operators of argmin and argmax. */
#if defined(SW_REPLACES) && !defined(__cplusplus)
/* The operator keeps its left operand unless the right one replaces it. That is rare, and a whole
 * batch is tested for it with vectors. */
SW_FUNCTION int64_t fold_quickly(const int64_t *params, int64_t first, int64_t end, acc_t *total) {
    enum { BATCH = 64 };
    int64_t i = first;
    for (; i + BATCH <= end; i += BATCH) {
        const acc_t best = *total;
        int replacing = 0;
        SW_ITEMS_ADD_TO(replacing)
        for (int k = 0; k < BATCH; k++) replacing += SW_REPLACES(best, x_at(params, i + k));
        for (int k = 0; replacing && k < BATCH; k++)
            *total = combine(params, *total, x_at(params, i + k));
    }
    return i - first;
}
#elif SW_CHAINS > 1
/* Chains are independent accumulators. Those of a commutative operator interleave, which
 * vectorises; the others each take a range of the items. */
#if SW_COMMUTATIVE
#define CHAIN_ITEM(chain, turn) x_at(params, first + (turn)*SW_CHAINS + (chain))
#define EACH_CHAIN SW_ITEMS_ARE_INDEPENDENT
#else
#define CHAIN_ITEM(chain, turn) x_at(params, first + (chain)*turns + (turn))
#define EACH_CHAIN _Pragma("GCC unroll 8")
#endif

SW_FUNCTION int64_t fold_quickly(const int64_t *params, int64_t first, int64_t end, acc_t *total) {
    const int64_t turns = (end - first) / SW_CHAINS;
    if (turns < 2) return 0;
    acc_t chains[SW_CHAINS];
    EACH_CHAIN
    for (int chain = 0; chain < SW_CHAINS; chain++) chains[chain] = CHAIN_ITEM(chain, 0);
    for (int64_t turn = 1; turn < turns; turn++) {
        EACH_CHAIN
        for (int chain = 0; chain < SW_CHAINS; chain++)
            chains[chain] = combine(params, chains[chain], CHAIN_ITEM(chain, turn));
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
