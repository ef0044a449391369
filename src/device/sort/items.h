/* The items of a sort, and how kernels read and write them in the input, the buffers and the
 * outputs. The family's params.h comes first, and its args have a member `buffers`. */
#pragma once
#include "device/launch.h"
#include "device/sort/params.h"

/* Expands DO(name, number) for each column. */
#if SW_HAS_VALUES
#define SW_EACH_COLUMN(DO) DO(key, SW_KEY_COLUMN) DO(value, SW_VALUE_COLUMN)
#else
#define SW_EACH_COLUMN(DO) DO(key, SW_KEY_COLUMN)
#endif

#define SW_MEMBER(c, number) c##_bytes c;
#define SW_POINTER(c, number) c##_bytes *c;

/* One item, as the bytes of each column. */
typedef struct {
    SW_EACH_COLUMN(SW_MEMBER)
} item_t;

/* An array for each column. */
typedef struct {
    SW_EACH_COLUMN(SW_POINTER)
} buffer_t;

/* Whether one column of the input, or all of it, can be read like a buffer. */
#define SW_IS_PLAIN(number) (!SW_HAS_SECOND_INPUT && (SW_PLAIN_INPUTS >> (number)&1))
#define SW_INPUT_IS_BUFFER                                                                         \
    (SW_IS_PLAIN(SW_KEY_COLUMN) && (!SW_HAS_VALUES || SW_IS_PLAIN(SW_VALUE_COLUMN)))

/* The buffer at `location`, from its item `first` on. is_buffer(location) must hold for it to be
 * read. */
SW_FUNCTION buffer_t buffer_at(const int64_t *params, int location, int64_t first) {
    const sw_buffers *buffers = &args_of(params)->buffers;
    buffer_t buffer;
#define SW_FIND(c, number)                                                                         \
    buffer.c = (c##_bytes *)sw_memory(buffers->address[location][number]) + first;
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

/* Item `i` of the input, whatever its layout. A merge's two inputs count as one. */
SW_FUNCTION item_t read_item(const int64_t *params, int64_t i) {
    item_t item;
#if SW_HAS_SECOND_INPUT
    const int64_t first_count = args_of(params)->buffers.first_count;
    if (i < first_count)
        item.key = key_read(params, i);
    else
        item.key = second_read(params, i - first_count);
#else
#define SW_READ(c, number) item.c = c##_read(params, i);
    SW_EACH_COLUMN(SW_READ)
#endif
    return item;
}

/* Stores item `i` of the outputs, whatever their layout. */
SW_FUNCTION void write_item(const int64_t *params, int64_t i, SW_IN(item_t) item) {
#define SW_WRITE(c, number) c##_write(params, i, item.c);
    SW_EACH_COLUMN(SW_WRITE)
}

SW_FUNCTION bool is_buffer(int location) { return SW_INPUT_IS_BUFFER || location != SW_INPUT; }

SW_FUNCTION item_t item_at(const int64_t *params, int location, int64_t i) {
    return is_buffer(location) ? item_in(buffer_at(params, location, 0), i) : read_item(params, i);
}

/* Whether items that are in order at `location` are in the outputs already. */
SW_FUNCTION bool is_in_outputs(int location) {
    return SW_BUFFERS_ARE_OUTPUTS && location == SW_OUTPUT_BUFFER;
}

/* Where a pass writes the items that it reads at `location`. The first pass writes the alternate
 * buffer, so an input that is also the output is not overwritten before it has all been read. */
SW_FUNCTION int location_after(int location) {
    return location == SW_ALTERNATE_BUFFER ? SW_OUTPUT_BUFFER : SW_ALTERNATE_BUFFER;
}
