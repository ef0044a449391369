/* Threads with a chosen stack size, for kernels that need more stack than the caller has left. */
#pragma once
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <time.h>

/* Starts a thread that calls function(argument), and returns whether it could. The thread blocks
 * all signals, so that only the application's own threads handle them. */
bool sw_start_thread(pthread_t *thread, size_t stack_bytes, void *(*function)(void *),
                     void *argument);

/* Calls function(argument) with at least `bytes` of stack: on this thread if that much is left, and
 * otherwise on a temporary thread. While it waits for that thread, it calls poll(argument) every
 * 100 ms, unless `poll` is NULL. Returns false, without making the call, if the thread cannot
 * start. */
bool sw_call_with_stack(size_t bytes, void *(*function)(void *), void (*poll)(void *),
                        void *argument);

/* The time 100 ms from now, when a waiting thread should wake to check for an interrupt. */
struct timespec sw_next_poll_time(void);
