/* Tables with a slot for each index in use, which many threads fill at once.
 *
 * `table` points to two words: how many indices there can be, and the bits of a slot's number. */
#pragma once
#include "device/prelude.h"

typedef unsigned long long sw_slot;

/* Stores `value` if the slot holds `expected`, and returns what it held. */
SW_FUNCTION sw_slot sw_exchange_slot(sw_slot *slot, sw_slot expected, sw_slot value) {
#ifdef __cplusplus
    return atomicCAS(slot, expected, value);
#else
    __atomic_compare_exchange_n(slot, &expected, value, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
    return expected;
#endif
}

/* Stores `value` if the slot holds less, and returns whether the slot held no more. */
SW_FUNCTION bool sw_raise_slot(sw_slot *slot, sw_slot value) {
#ifdef __cplusplus
    return atomicMax(slot, value) <= value;
#else
    sw_slot expected = 0, held;
    while ((held = sw_exchange_slot(slot, expected, value)) != expected && held < value)
        expected = held;
    return held <= value;
#endif
}

/* A table with room for every index needs no hash, and keeps neighbours together. */
SW_FUNCTION bool sw_is_direct(const int64_t *table) { return table[0] <= 1L << table[1]; }

SW_FUNCTION int64_t sw_first_slot(const int64_t *table, int64_t index) {
    if (sw_is_direct(table)) return index;
    return (int64_t)((uint64_t)index * 0x9e3779b97f4a7c15UL >> (64 - table[1]));
}

SW_FUNCTION int64_t sw_next_slot(const int64_t *table, int64_t slot) {
    return (slot + 1) & ((1L << table[1]) - 1);
}
