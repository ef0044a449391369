/* The contract between host/folding.c and the kernels of every family that folds. */
#pragma once
#include "device/contract.h"

#define SW_FOLD_OPTIONS(X)                                                                         \
    X(has_init, 1, 0)                                                                              \
    X(init_is_identity, 0) /* The caller gave none, and it is the built-in operator's 0 or 1. */   \
    X(has_init_a_line, 0)  /* Each line or segment has an init of its own. */                      \
    X(exclusive, 1, 0)     /* A scan stores the fold of the items before each. */                  \
    X(grouping, 0)         /* The operator's sw_grouping. */

#define SW_FOLD_CONSTANTS(X)                                                                       \
    X(has_fold, 1) /* 0 in a program that folds nothing, which then has none of what is below. */  \
    X(checks_fold, 0, 1)      /* The operator is not known to be associative; see check.h. */      \
    X(checks_floats, 0, 1, 0) /* That check must tell rounding from error. */                      \
    X(may_take_logs, 1)       /* The operator's source names a logarithm; see rounding.h. */       \
    X(gathers_apart, 1, 0)    /* A CPU's scan sums a chunk's floats apart from their prefix. */

/* For task kernels; see chains.h and tasks.h. */
#define SW_FOLD_TASK_CONSTANTS(X)                                                                  \
    X(chains, 4, 1)      /* The independent accumulators over which a task spreads its items. */   \
    X(commutative, 1, 0) /* Those may interleave their items. */                                   \
    X(chunks_in_step, 1, 4) /* The chunks that one task of a checked fold goes through together.   \
                             */

#ifndef SW_HOST
#if SW_HAS_FOLD
/* Generated for each call. A kernel carries an acc_t. That is wider than the narrow_t of the items
 * and results for some built-in sums and products of floats; see wide.h. The right operand is an
 * item_t, which differs from acc_t only in a sequential fold. */
SW_GENERATED_TYPE(acc_t, float);
SW_GENERATED_TYPE(narrow_t, float);
SW_GENERATED_TYPE(item_t, float);
SW_FUNCTION acc_t combine(const int64_t *params, SW_IN(acc_t) a, SW_IN(item_t) b);
/* Zeros unless SW_HAS_INIT. `line` counts only if SW_HAS_INIT_A_LINE. */
SW_FUNCTION acc_t init_of(const int64_t *params, int64_t line);
#endif

#if SW_CHECKS_FOLD
/* These apply the rules of rounding.h to every number of an acc_t, and give their results' union.
 * A fold without floats has only the first. */
SW_FUNCTION int difference_of(const acc_t *got, const acc_t *expected, const acc_t *before,
                              float steps);
SW_FUNCTION int origin_of(const acc_t *result, const acc_t *a, const acc_t *b);
SW_FUNCTION int settle_close(acc_t *open, const acc_t *right, const acc_t *a, const acc_t *b,
                             const acc_t *c);
SW_FUNCTION int nudge_floats(acc_t *x, const acc_t *a, const acc_t *b, const acc_t *plain,
                             bool is_result, int size, uint32_t *random);
SW_FUNCTION int settle_nudged(acc_t *open, const acc_t *right, const acc_t *plain,
                              const acc_t *other, const acc_t *up, const acc_t *up2,
                              const acc_t *down, const acc_t *down2, const acc_t *a, const acc_t *b,
                              const acc_t *c, bool is_coarse);
#endif
#endif
