/* Growth of buffers and arenas, and formatted text in both. */
#include "base/buffer.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

char *sw_buffer_extend(sw_buffer *buffer, size_t size) {
    size_t needed = buffer->size + size + 1;
    if (needed > buffer->capacity) {
        char *larger = realloc(buffer->on_heap ? buffer->data : NULL, 2 * needed);
        if (!larger) {
            buffer->failed = true;
            return NULL;
        }
        if (!buffer->on_heap && buffer->size) memcpy(larger, buffer->data, buffer->size);
        buffer->data = larger;
        buffer->capacity = 2 * needed;
        buffer->on_heap = true;
    }
    buffer->size += size;
    buffer->data[buffer->size] = 0;
    return buffer->data + buffer->size - size;
}

static size_t printed_size(const char *format, va_list arguments) {
    va_list copy;
    va_copy(copy, arguments);
    int size = vsnprintf(NULL, 0, format, copy);
    va_end(copy);
    return (size_t)size;
}

void sw_buffer_print(sw_buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = printed_size(format, arguments);
    char *end = sw_buffer_extend(buffer, size);
    if (end) vsnprintf(end, size + 1, format, arguments);
    va_end(arguments);
}

bool sw_buffer_read(sw_buffer *buffer, int descriptor) {
    char chunk[16384];
    for (;;) {
        ssize_t got = read(descriptor, chunk, sizeof chunk);
        if (got < 0 && errno == EINTR) continue;
        if (got < 0) return false;
        sw_buffer_append(buffer, chunk, (size_t)got);
        if (got == 0) return !buffer->failed;
    }
}

void sw_buffer_free(sw_buffer *buffer) {
    if (buffer->on_heap) free(buffer->data);
    *buffer = (sw_buffer){0};
}

void *sw_arena_take(sw_arena *arena, size_t size) {
    enum { BLOCK = 16384 };
    size = (size + 7) / 8 * 8;
    if (size > arena->left || !arena->next) {
        void **block = malloc(sizeof(void *) + size + BLOCK);
        if (!block) {
            arena->failed = true;
            return NULL;
        }
        *block = arena->blocks;
        arena->blocks = block;
        arena->next = (char *)(block + 1);
        arena->left = size + BLOCK;
    }
    arena->next += size;
    arena->left -= size;
    return memset(arena->next - size, 0, size);
}

const char *sw_arena_print(sw_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = printed_size(format, arguments) + 1;
    char *text = sw_arena_take(arena, size);
    if (text) vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text ? text : "";
}

void sw_arena_free(sw_arena *arena) {
    while (arena->blocks) {
        void **block = arena->blocks;
        arena->blocks = *block;
        free(block);
    }
}
