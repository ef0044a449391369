/* A buffer of SW_STACK_ITEMS on a CPU task's stack. It stays in the cache, and can be used while
 * the alternate buffer still holds the head flags. */
#pragma once
#include "device/sort/items.h"

#define SW_STACK_ARRAY(c, number) c##_bytes c[SW_STACK_ITEMS];

typedef struct {
    SW_EACH_COLUMN(SW_STACK_ARRAY)
} stack_buffer_t;

SW_FUNCTION buffer_t buffer_in(stack_buffer_t *stack) {
#define SW_STACK_COLUMN(c, number) stack->c,
    return (buffer_t){SW_EACH_COLUMN(SW_STACK_COLUMN)};
}
