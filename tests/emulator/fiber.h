/* Fibers: cooperative threads with their own stacks, one for each emulated GPU thread. */
#pragma once
#include "region.h"

typedef struct {
    void *saved; /* The stack pointer, while the fiber is not running. */
    Region stack;
} Fiber;

/* Makes the next switch to `fiber` call `entry`, which must not return. It reuses the stack of an
 * earlier start. False if memory runs out. */
bool fiber_start(Fiber *fiber, void (*entry)(void));
/* Suspends `from` and resumes `to`. It returns when something switches back to `from`, which need
 * not have been started. */
void fiber_switch(Fiber *from, const Fiber *to);
