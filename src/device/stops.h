/* Cooperative cancellation, which lets Ctrl-C stop a CPU call inside a long-running operator. The
 * operator counts its work as it goes, and about every 2^20 statements polls the thread pool, which
 * leaves the kernel by longjmp if the call is to stop. On a GPU all of this compiles to nothing.
 * Only programs with an operator in C source include this file. */
#pragma once
#include "device/prelude.h"

#ifdef __cplusplus
#define sw_spend(work) (void)0
#define sw_count_turn(left, turns, work)
#else
#define SW_HAS_POLLS 1

/* The thread pool's polling function. The back end sets it when it loads the program. */
__attribute__((visibility("default"))) void (*sw_poll)(void);

static _Thread_local int64_t sw_work_since_poll;

/* Adds `work`, roughly the number of statements executed since the last call, to this thread's
 * count, and polls when that is large enough. */
static __attribute__((noinline, unused)) void sw_spend(int64_t work) {
    if ((sw_work_since_poll += work) < 1 << 20) return;
    sw_work_since_poll = 0;
    sw_poll();
}

/* Goes in a loop's body, whose iterations cost `work` each. It counts the variable `left` down, and
 * calls sw_spend() only once in `turns` iterations, which keeps the loop cheap. */
#define sw_count_turn(left, turns, work)                                                           \
    if (__builtin_expect(--(left) < 0, 0)) (left) = (turns), sw_spend((turns) * (work))
#endif
