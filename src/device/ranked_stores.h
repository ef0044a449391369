/* Stores through a take whose indices may repeat, so that the last item for each index stays.
 *
 * Each destination has a spin lock and the highest rank, or item number, that has been announced
 * for it. An item announces its rank with an atomic maximum, and stores under the lock unless a
 * higher rank has been announced by then. The lock keeps two records' bytes from mixing. A thread
 * spins only while its item is the latest, so waits are few and short. Generated code does this:
 *
 *     for (sw_turn turn = sw_announce(take, index, item); turn.is_wanted;)
 *         if (sw_begin_turn(&turn)) {
 *             if (turn.is_wanted) store();
 *             sw_end_turn(&turn);
 *         }
 *
 * `take` points to the take's parameters, which start as an sw_ranked_take. */
#pragma once
#include "device/atomics.h"
#include "device/slots.h"

typedef struct {
    sw_slot_table table;
    int64_t claims; /* The address of a zeroed sw_claim for each slot. */
} sw_ranked_take;

/* A destination's entry in the table. */
typedef struct {
    sw_slot key;    /* In a hash table, twice the index plus 2. The lowest bit is the lock. */
    sw_slot latest; /* The highest rank so far. Ranks start at 1. */
} sw_claim;

/* One item's attempt to store. */
typedef struct {
    sw_claim *claim;
    sw_slot key, rank;
    bool is_wanted; /* It has yet to store, and no later item is known. */
} sw_turn;

/* A GPU's atomics are relaxed, so the lock needs fences. The CPU's acquire and release. */
SW_FUNCTION void sw_order_stores(void) {
#ifdef __cplusplus
    __threadfence();
#endif
}

/* Finds or inserts the entry for `index`, and announces the item there. */
SW_FUNCTION sw_turn sw_announce(const int64_t *take, int64_t index, int64_t item) {
    const sw_ranked_take *ranked = (const sw_ranked_take *)take;
    const sw_slot_table *table = &ranked->table;
    sw_claim *claims = (sw_claim *)sw_memory(ranked->claims);
    const sw_slot key = sw_is_direct(table) ? 0 : 2 * (sw_slot)index + 2;
    const sw_slot rank = (sw_slot)item + 1;
    int64_t at = sw_first_slot(table, index);
    while (key) {
        const sw_slot held = sw_compare_swap_slot(&claims[at].key, 0, key);
        if (!held || (held & ~1ULL) == key) break;
        at = sw_next_slot(table, at);
    }
    return sw_make(sw_turn, claims + at, key, rank, sw_max_into_slot(&claims[at].latest, rank));
}

/* Tries once for the lock, and returns whether it got it. Either way, `is_wanted` then says whether
 * the item is still the latest. */
SW_FUNCTION bool sw_begin_turn(sw_turn *turn) {
    const bool is_locked =
        sw_compare_swap_slot(&turn->claim->key, turn->key, turn->key | 1) == turn->key;
    sw_order_stores();
#ifdef __cplusplus
    turn->is_wanted = *(volatile sw_slot *)&turn->claim->latest == turn->rank;
#else
    turn->is_wanted = __atomic_load_n(&turn->claim->latest, __ATOMIC_RELAXED) == turn->rank;
#endif
    return is_locked;
}

/* Releases the lock. */
SW_FUNCTION void sw_end_turn(sw_turn *turn) {
    sw_order_stores();
#ifdef __cplusplus
    atomicExch(&turn->claim->key, turn->key);
#else
    __atomic_store_n(&turn->claim->key, turn->key, __ATOMIC_RELEASE);
#endif
    turn->is_wanted = false;
}
