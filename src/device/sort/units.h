/* Moves an item's bytes as they are, in units: integers or vectors of 1 to 16 bytes, whose size
 * divides the item's size and its address. A GPU needs to be told the unit, as memcpy() would go
 * byte by byte. */
#pragma once
#include "device/prelude.h"

#ifdef __cplusplus
template <class Unit, class Bytes> SW_FUNCTION void sw_load_as(Bytes &bytes, const uint8_t *from) {
    Unit units[sizeof bytes / sizeof(Unit)];
    for (unsigned k = 0; k < sizeof bytes / sizeof(Unit); k++)
        units[k] = reinterpret_cast<const Unit *>(from)[k];
    memcpy(&bytes, units, sizeof bytes);
}

template <class Unit, class Bytes> SW_FUNCTION void sw_store_as(uint8_t *to, const Bytes &bytes) {
    Unit units[sizeof bytes / sizeof(Unit)];
    memcpy(units, &bytes, sizeof bytes);
    for (unsigned k = 0; k < sizeof bytes / sizeof(Unit); k++)
        reinterpret_cast<Unit *>(to)[k] = units[k];
}

#define SW_LOAD_UNITS(Unit, bytes, from) sw_load_as<Unit>(bytes, from)
#define SW_STORE_UNITS(Unit, to, bytes) sw_store_as<Unit>(to, bytes)
#else
#define SW_LOAD_UNITS(Unit, bytes, from) sw_move_bytes(&(bytes), from, sizeof(bytes))
#define SW_STORE_UNITS(Unit, to, bytes) sw_move_bytes(to, &(bytes), sizeof(bytes))
#endif
