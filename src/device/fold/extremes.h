/* Many running (key, index) records of argmin or argmax, for a CPU. Their keys and their indices
 * lie in separate arrays, so that loops over them vectorise. It needs the emitter's
 * SW_KEY_REPLACES. */
#pragma once
#include "device/fold/params.h"

#ifdef SW_KEY_REPLACES
/* The type of `count` such records. */
#define EXTREMES(count)                                                                            \
    struct {                                                                                       \
        __typeof__(((acc_t *)0)->f0) keys[count];                                                  \
        __typeof__(((acc_t *)0)->f1) indices[count];                                               \
    }
#define EXTREME(all, j) sw_make(acc_t, (all).keys[j], (all).indices[j])

/* Replaces record `j` by the variable `item` if `condition` holds, with no branch. */
#define SET_EXTREME_IF(condition, all, j, item)                                                    \
    do {                                                                                           \
        const acc_t kept = EXTREME(all, j);                                                        \
        const int replaces = (condition);                                                          \
        (all).keys[j] = replaces ? (item).f0 : kept.f0;                                            \
        (all).indices[j] = replaces ? (item).f1 : kept.f1;                                         \
    } while (0)

/* Folds the value of `expression`, which comes later in the sequence, into record `j`; or if
 * `is_first`, starts the record with it. */
#define TAKE_EXTREME(all, j, expression, is_first)                                                 \
    do {                                                                                           \
        const acc_t taken = (expression);                                                          \
        if (is_first)                                                                              \
            (all).keys[j] = taken.f0, (all).indices[j] = taken.f1;                                 \
        else                                                                                       \
            SET_EXTREME_IF(SW_KEY_REPLACES(kept.f0, taken.f0), all, j, taken);                     \
    } while (0)
#endif
