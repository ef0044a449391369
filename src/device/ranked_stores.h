/* Stores through a take whose indices may repeat. An item announces its rank at its place, and
 * stores under the place's lock unless a later item has been announced. So the last item stays, and
 * no record is torn. A thread waits only while it has the latest item, so waits are few and short.
 *
 * `take` points to the words of slots.h, and then the table's address. */
#pragma once
#include "device/atomics.h"
#include "device/slots.h"

typedef struct {
    sw_slot key;    /* In a hash table, twice the index plus 2. The lowest bit is the lock. */
    sw_slot latest; /* The highest rank so far. */
} sw_claim;

typedef struct {
    sw_claim *claim;
    sw_slot key, rank;
    bool is_wanted;
} sw_turn;

SW_FUNCTION void sw_order_stores(void) {
#ifdef __cplusplus
    __threadfence();
#endif
}

SW_FUNCTION sw_turn sw_announce(const int64_t *take, int64_t index, int64_t item) {
    sw_claim *claims = (sw_claim *)sw_memory(take[2]);
    const sw_slot key = sw_is_direct(take) ? 0 : 2 * (sw_slot)index + 2;
    const sw_slot rank = (sw_slot)item + 1;
    int64_t at = sw_first_slot(take, index);
    while (key) {
        const sw_slot held = sw_exchange_slot(&claims[at].key, 0, key);
        if (!held || (held & ~1ULL) == key) break;
        at = sw_next_slot(take, at);
    }
    return sw_make(sw_turn, claims + at, key, rank, sw_raise_slot(&claims[at].latest, rank));
}

/* Tries for the lock once. Either way, `is_wanted` then says whether the item is still the last. */
SW_FUNCTION bool sw_begin_turn(sw_turn *turn) {
    const bool is_locked =
        sw_exchange_slot(&turn->claim->key, turn->key, turn->key | 1) == turn->key;
    sw_order_stores();
#ifdef __cplusplus
    turn->is_wanted = *(volatile sw_slot *)&turn->claim->latest == turn->rank;
#else
    turn->is_wanted = __atomic_load_n(&turn->claim->latest, __ATOMIC_RELAXED) == turn->rank;
#endif
    return is_locked;
}

SW_FUNCTION void sw_end_turn(sw_turn *turn) {
    sw_order_stores();
#ifdef __cplusplus
    atomicExch(&turn->claim->key, turn->key);
#else
    __atomic_store_n(&turn->claim->key, turn->key, __ATOMIC_RELEASE);
#endif
    turn->is_wanted = false;
}
