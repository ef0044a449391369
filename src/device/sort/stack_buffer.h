/* A buffer of SW_ROOM_ITEMS on a CPU task's stack. It stays in the cache, and leaves the spare
 * buffer to the marks of segments. */
#pragma once
#include "device/sort/items.h"

#define SW_ROOM_FOR(c, number) c##_bytes c[SW_ROOM_ITEMS];

typedef struct {
    SW_EACH_COLUMN(SW_ROOM_FOR)
} room_t;

SW_FUNCTION buffer_t buffer_in(room_t *room) {
#define SW_ROOM_OF(c, number) room->c,
    return (buffer_t){SW_EACH_COLUMN(SW_ROOM_OF)};
}
