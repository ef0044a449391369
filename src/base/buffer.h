/* Growing bytes, and memory that is freed all at once. Both remember a failed allocation, so a
 * writer checks `failed` once, at its end. */
#pragma once
#include "base/error.h"

#include <string.h>

/* Starts zeroed, or on the caller's storage. `data` is followed by a zero byte once written. */
typedef struct {
    char *data;
    size_t size, capacity;
    bool on_heap, failed;
} sw_buffer;

/* Adds `size` unwritten bytes and returns them, or NULL. */
char *sw_buffer_extend(sw_buffer *buffer, size_t size);
void sw_buffer_print(sw_buffer *buffer, const char *format, ...) SW_PRINTF(2);
/* Appends what is left to read from a file descriptor. */
bool sw_buffer_read(sw_buffer *buffer, int descriptor);
void sw_buffer_free(sw_buffer *buffer);

static inline void sw_buffer_append(sw_buffer *buffer, const void *bytes, size_t size) {
    char *end;
    if (size < buffer->capacity - buffer->size) {
        end = buffer->data + buffer->size;
        buffer->size += size;
        end[size] = 0;
    } else {
        end = sw_buffer_extend(buffer, size);
    }
    if (end && size) memcpy(end, bytes, size);
}

static inline void sw_buffer_word(sw_buffer *buffer, uint64_t word) {
    sw_buffer_append(buffer, &word, sizeof word);
}

/* Starts zeroed, or with `next` and `left` set to the caller's storage, aligned to 8 bytes. */
typedef struct {
    char *next;
    size_t left;
    void *blocks;
    bool failed;
} sw_arena;

/* Zeroed memory, or NULL. */
void *sw_arena_take(sw_arena *arena, size_t size);
/* The formatted text, or "" on failure. */
const char *sw_arena_print(sw_arena *arena, const char *format, ...) SW_PRINTF(2);
void sw_arena_free(sw_arena *arena);

/* For look-up and for finding accidental damage; not proof against an adversary. */
uint64_t sw_hash(const void *bytes, size_t size, uint64_t seed);
