/* Calls that need more stack than the calling thread may have. */
#pragma once
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <time.h>

/* Starts a thread that blocks all signals, which stay the application's. */
bool sw_start_thread(pthread_t *thread, size_t stack_bytes, void *(*run)(void *), void *argument);

/* Calls run(argument) with `bytes` of stack: here if that much is left, and else on a thread that
 * lasts for the call. False if there is no memory for one, and then it was not called. While
 * this thread waits for that one, it now and then calls watch(argument), unless that is NULL. */
bool sw_call_with_stack(size_t bytes, void *(*run)(void *), void (*watch)(void *), void *argument);

/* When a waiting thread should next wake to see whether it must stop. */
struct timespec sw_next_watch(void);
