/* The shape of a table of device/slots.h, which the host chooses. */
#pragma once
#include "device/contract.h"

typedef unsigned long long sw_slot;

typedef struct {
    int64_t limit; /* Indices are below this. */
    int64_t bits;  /* Of a slot's number. */
} sw_slot_table;

#ifdef SW_HOST
/* A table for `count` indices: with a slot for every possible index, or else at most half full. */
static inline sw_slot_table sw_slot_table_for(int64_t count, int64_t limit) {
    enum { MOST_BITS = 51 }; /* More than any memory, but the size in bytes cannot overflow. */
    int bits = 1;
    while (bits < MOST_BITS && 1LL << bits < limit && 1LL << (bits - 1) < count) bits++;
    return (sw_slot_table){limit, bits};
}

static inline int64_t sw_slot_count(sw_slot_table table) {
    return table.limit < 1LL << table.bits ? table.limit : 1LL << table.bits;
}
#endif
