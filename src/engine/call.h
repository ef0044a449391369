/* One call of a family: bind its arguments, find or build its program, and run its plan.
 *
 * The family's entry point begins a call, and binds its sequences and operators with the call's
 * binder. It then passes three things to sw_call_run(), all declared in its own folder:
 * - options, which choose the code. They join the key, and become macros in the kernels;
 * - operands, the bound sequences and operators, whose structure is in the key already;
 * - args, the lengths and other values that kernels and planners read at run time. */
#pragma once
#include "engine/plan.h"

typedef struct {
    const char *name;
    sw_queue queue;
    sw_binder binder;
    int64_t count;    /* Of the items to work through. The entry point sets it. */
    bool small_tiles; /* The option of that name, as the call began. */
    /* Most calls need no more than this, and so allocate nothing. */
    int64_t inline_key[256], inline_params[128], inline_arena[512];
} sw_call;

void sw_call_begin(sw_call *call, const char *name, sw_queue queue);
/* `options` is NULL if the family has none, and `args` if they start as zeros. */
sw_status sw_call_run(sw_call *call, const sw_family *family, const void *options, void *operands,
                      const void *args);
/* Frees the call, and puts its name before any message. Returns `status`. */
sw_status sw_call_end(sw_call *call, sw_status status);

/* Whether `length` is at least `threshold`. Every choice of a program by a length is made through
 * this, so that an ahead-of-time build learns which lengths it must try. `length` should be one of
 * the caller's, and not a quotient of one. `threshold` must come from a small set, since the build
 * tries every pair of them. */
bool sw_reaches(const sw_queue *queue, int64_t length, int64_t threshold);
