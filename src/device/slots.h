/* Tables with a slot for each index in use, which many threads fill at once. Such a table is
 * addressed directly if it has a slot for every possible index. Otherwise it is a hash table with
 * Fibonacci hashing and linear probing, and at most half full. */
#pragma once
#include "device/slots_params.h"

/* Stores `value` if the slot holds `expected`, and returns what it held. */
SW_FUNCTION sw_slot sw_compare_swap_slot(sw_slot *slot, sw_slot expected, sw_slot value) {
#ifdef __cplusplus
    return atomicCAS(slot, expected, value);
#else
    __atomic_compare_exchange_n(slot, &expected, value, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
    return expected;
#endif
}

/* An atomic maximum. Returns whether the slot then held `value`. */
SW_FUNCTION bool sw_max_into_slot(sw_slot *slot, sw_slot value) {
#ifdef __cplusplus
    return atomicMax(slot, value) <= value;
#else
    sw_slot expected = 0, held;
    while ((held = sw_compare_swap_slot(slot, expected, value)) != expected && held < value)
        expected = held;
    return held <= value;
#endif
}

/* Direct addressing has no collisions, and keeps neighbouring indices together. */
SW_FUNCTION bool sw_is_direct(const sw_slot_table *table) {
    return table->limit <= 1L << table->bits;
}

/* Where the probe for an index starts. */
SW_FUNCTION int64_t sw_first_slot(const sw_slot_table *table, int64_t index) {
    if (sw_is_direct(table)) return index;
    return (int64_t)((uint64_t)index * 0x9e3779b97f4a7c15UL >> (64 - table->bits));
}

SW_FUNCTION int64_t sw_next_slot(const sw_slot_table *table, int64_t slot) {
    return (slot + 1) & ((1L << table->bits) - 1);
}
