/* Lets a CPU call stop in the middle of an item. An operator counts its work as it goes, and now
 * and then polls the thread pool, which does not return if the call is to stop. Included only where
 * an operator is given as source. */
#pragma once
#include "device/prelude.h"

#ifdef __cplusplus
#define sw_spend(work) (void)0
#define sw_count_turn(left, turns, work)
#else
#define SW_HAS_POLLS 1

/* The back end sets this when it loads the program. */
__attribute__((visibility("default"))) void (*sw_poll)(void);

static _Thread_local int64_t sw_work_since_poll;

/* `work` is about the number of statements run since the last such call. */
static __attribute__((noinline, unused)) void sw_spend(int64_t work) {
    if ((sw_work_since_poll += work) < 1 << 20) return;
    sw_work_since_poll = 0;
    sw_poll();
}

/* Counts `left` down at each turn of a loop, and spends the work of `turns` of them at a time. */
#define sw_count_turn(left, turns, work)                                                           \
    if (__builtin_expect(--(left) < 0, 0)) (left) = (turns), sw_spend((turns) * (work))
#endif
