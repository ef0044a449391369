/* Stacks to switch between without a system call. */
#pragma once
#include "region.h"

typedef struct {
    void *saved; /* The stack pointer, while the fiber is not running. */
    Region stack;
} Fiber;

/* Makes the next switch to `fiber` call `entry`, which must not return. Keeps the stack of an
 * earlier start. False if the system has no memory. */
bool fiber_start(Fiber *fiber, void (*entry)(void));
/* Returns when something switches to `from`, which need not have been started. */
void fiber_switch(Fiber *from, const Fiber *to);
