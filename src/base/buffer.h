/* A growable byte buffer and an arena (bump) allocator. Both remember a failed allocation, so code
 * that fills one checks `failed` once, at its end. */
#pragma once
#include "base/error.h"

#include <string.h>

/* A growable array of bytes. It starts zeroed, or with `data` and `capacity` set to the caller's
 * storage, and moves to the heap when it outgrows that. After any write, a zero byte follows the
 * contents, so text in it is a C string. */
typedef struct {
    char *data;
    size_t size, capacity;
    bool on_heap, failed;
} sw_buffer;

/* Adds `size` uninitialised bytes at the end, and returns their address. NULL if memory runs
 * out. */
char *sw_buffer_extend(sw_buffer *buffer, size_t size);
/* Appends text formatted as by printf(). */
void sw_buffer_print(sw_buffer *buffer, const char *format, ...) SW_PRINTF(2);
/* Appends all that is left to read from a file descriptor. False if a read or an allocation
 * fails. */
bool sw_buffer_read(sw_buffer *buffer, int descriptor);
/* Frees the buffer's heap memory, and leaves it empty. */
void sw_buffer_free(sw_buffer *buffer);

/* Appends `size` bytes. It is inline because warm calls build their keys with it. */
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

/* Appends the 8 bytes of `word`. */
static inline void sw_buffer_word(sw_buffer *buffer, uint64_t word) {
    sw_buffer_append(buffer, &word, sizeof word);
}

/* An allocator whose allocations are all freed at once. It starts zeroed, or with `next` and `left`
 * set to the caller's storage, which must be aligned to 8 bytes. */
typedef struct {
    char *next;
    size_t left;
    void *blocks; /* A linked list of the blocks from malloc(). */
    bool failed;
} sw_arena;

/* Allocates `size` zeroed bytes, aligned to 8. NULL if memory runs out. */
void *sw_arena_take(sw_arena *arena, size_t size);
/* Allocates text formatted as by printf(). Gives "" if memory runs out. */
const char *sw_arena_print(sw_arena *arena, const char *format, ...) SW_PRINTF(2);
/* Frees everything that was allocated from the arena. */
void sw_arena_free(sw_arena *arena);
