/* What a kernel family gives the engine: a composer, which writes a program, and planners, which
 * launch its kernels. */
#pragma once
#include "backends/backend.h"
#include "device/contract.h"
#include "emit/emitter.h"

typedef struct sw_plan sw_plan;

/* Kernels that compile together, and the planner that launches them by their place in `names`. */
typedef struct {
    const char *source; /* The embedded file, by its path from src/. */
    const char *names[SW_MAX_KERNELS + 1];
    void (*plan)(sw_plan *plan);
} sw_kernels;

/* For a call all of whose results are discarded. */
extern const sw_kernels sw_no_kernels;

/* What a composer chose, and its planner must know. It starts zeroed, and is cached with the
 * program. Only `kernels`, and on a GPU `threads`, are always set. */
typedef struct {
    const sw_kernels *kernels;
    int threads, shared_bytes; /* Of a block. */
    int64_t group_items;       /* In a block's tile, or a task's chunk. */
    int64_t strip;             /* The items that a thread of a tile holds at once. */
    int64_t spread;            /* The blocks that a short input is spread over. */
    int64_t launch_groups;     /* The most blocks or tasks in one launch. */
    int64_t resident_groups;   /* How many of those the device runs at once. */
    int64_t fan_in;            /* Of the tree of partial results. */
    int64_t accumulator_bytes; /* Of a partial result. */
    int64_t carry_bytes;       /* Of what a launch leaves to the next. */
    int64_t look_back_bytes;   /* That each node of the look-back tree takes. */
    bool rereads_items;    /* A kernel may read inputs again after the task that they belong to. */
    int64_t constants[32]; /* The family's own struct; see SW_KEEP_CONSTANTS. */
} sw_recipe;

/* Checks the operands' types, fills in the recipe, and emits what its kernels call. It runs only if
 * no cached program has the call's key. So `operands` may hold nothing but what sw_bind() and its
 * like gave, and no length, address or value may be read from those. */
typedef sw_status sw_composer(const void *options, void *operands, sw_emitter *e,
                              sw_recipe *recipe);

typedef struct {
    sw_composer *compose;
    size_t args_bytes;
    const char *option_names; /* SW_NAMES() of its list of options, or NULL. */
    size_t options_bytes;     /* Of the struct of that list's SW_MEMBERS(). */
} sw_family;

/* For a composer: defines the macros of `LIST` from the struct `*values`, which planners then get
 * as `plan->constants`. */
#define SW_KEEP_CONSTANTS(e, recipe, LIST, values)                                                 \
    do {                                                                                           \
        _Static_assert(sizeof *(values) <= sizeof(recipe)->constants, "too many constants");       \
        memcpy((recipe)->constants, values, sizeof *(values));                                     \
        SW_EMIT_CONSTANTS(e, LIST, values);                                                        \
    } while (0)
