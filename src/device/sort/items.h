/* The items of a sort: a key and perhaps more, each the bytes that it has in its input.
 *
 * For each column c of SW_EACH_COLUMN there are the type c_bytes, c_read(params, i),
 * c_write(params, i, bytes) and c_IS_PLAIN, which says that its input can be read like a buffer. */
#pragma once
#include "device/launch.h"
#include "device/sort/params.h"

#define SW_MEMBER(c, number) c##_bytes c;
#define SW_POINTER(c, number) c##_bytes *c;

typedef struct {
    SW_EACH_COLUMN(SW_MEMBER)
} item_t;

typedef struct {
    SW_EACH_COLUMN(SW_POINTER)
} buffer_t;

#define SW_IS_PLAIN(c, number) &&c##_IS_PLAIN
#define SW_INPUT_IS_BUFFER (1 SW_EACH_COLUMN(SW_IS_PLAIN))

/* Its item 0 is the place's item `first`. */
SW_FUNCTION buffer_t buffer_at(const int64_t *params, int place, int64_t first) {
    const sw_places *places = (const sw_places *)(params + SW_PLAN_WORD);
    buffer_t buffer;
#define SW_FIND(c, number)                                                                         \
    buffer.c = (c##_bytes *)sw_memory(places->address[place][number]) + first;
    SW_EACH_COLUMN(SW_FIND)
    return buffer;
}

SW_FUNCTION item_t item_in(buffer_t buffer, int64_t i) {
    item_t item;
#define SW_GET(c, number) item.c = buffer.c[i];
    SW_EACH_COLUMN(SW_GET)
    return item;
}

SW_FUNCTION void set_item(buffer_t buffer, int64_t i, SW_IN(item_t) item) {
#define SW_SET(c, number) buffer.c[i] = item.c;
    SW_EACH_COLUMN(SW_SET)
}

SW_FUNCTION item_t read_item(const int64_t *params, int64_t i) {
    item_t item;
#define SW_READ(c, number) item.c = c##_read(params, i);
    SW_EACH_COLUMN(SW_READ)
    return item;
}

SW_FUNCTION void write_item(const int64_t *params, int64_t i, SW_IN(item_t) item) {
#define SW_WRITE(c, number) c##_write(params, i, item.c);
    SW_EACH_COLUMN(SW_WRITE)
}

SW_FUNCTION bool is_buffer(int place) { return SW_INPUT_IS_BUFFER || place != SW_INPUT; }

SW_FUNCTION item_t item_at(const int64_t *params, int place, int64_t i) {
    return is_buffer(place) ? item_in(buffer_at(params, place, 0), i) : read_item(params, i);
}

/* Whether items that are in order there need no writing. */
SW_FUNCTION bool is_delivered(int place) { return SW_HOMES_ARE_OUTPUTS && place == SW_HOME; }

/* Where the items of a place go next. The input is never written before it has all been read. */
SW_FUNCTION int place_after(int place) { return place == SW_SPARE ? SW_HOME : SW_SPARE; }
