/* One call of an algorithm: bind its arguments, find or build its program, and run its plan.
 *
 * An algorithm binds its arguments to a call, and hands sw_call_run() a composer. That runs only
 * if no program has the call's key: it checks types, picks a kernel family and writes what the
 * family's source needs. So all that it reads must be in the key. */
#pragma once
#include "emit/emitter.h"
#include "engine/program.h"

#include "device/step.h"

typedef struct {
    const char *name;
    sw_queue queue;
    sw_binder binder;
    int64_t count; /* Of the items to work through. */
    bool small_tiles;
    const sw_limits *limits; /* For the composer. */
    /* Most calls need no more than this, and so allocate nothing. */
    int64_t inline_key[256], inline_params[64], inline_arena[512];
} sw_call;

typedef sw_status sw_composer(sw_call *call, sw_emitter *e, sw_recipe *recipe);

void sw_call_begin(sw_call *call, const char *name, sw_queue queue);
sw_status sw_call_run(sw_call *call, sw_composer *compose);
/* Frees the call, and puts its name before any message. Returns `status`. */
sw_status sw_call_end(sw_call *call, sw_status status);

/* A planner runs twice, and must ask for the same both times: first to size its scratch, when it
 * gets null pointers and its launches do nothing, then in earnest. */
struct sw_plan {
    const sw_recipe *recipe;
    const sw_call *call;
    int64_t count;

    /* The engine's. */
    sw_session *session;
    const sw_program *program;
    void *argument;
    bool in_earnest;
    sw_status status;
    char *scratch, *board;
    size_t scratch_bytes, state_bytes;
    uint32_t epochs;
    int64_t most_threads; /* Of a launch. */
    int most_block_threads;
    sw_scratch frames;
};

void *sw_plan_scratch(sw_plan *plan, int64_t bytes);
/* Sets the step's board, which has no word with the step's epoch. */
void sw_plan_look_back_state(sw_plan *plan, int64_t bytes, sw_step *step);
/* Launches `blocks` on a GPU, or the step's groups on the CPU. */
void sw_plan_launch(sw_plan *plan, int kernel, int64_t blocks, const sw_step *step);
/* The same with blocks of another shape than the recipe's, and no more shared memory. */
void sw_plan_launch_as(sw_plan *plan, int kernel, int64_t blocks, int threads, int shared_bytes,
                       const sw_step *step);
/* Scratch from wherever the session's queue says. */
sw_status sw_take_scratch(sw_session *session, size_t bytes, void **data);
sw_status sw_give_back_scratch(sw_session *session, void *data);
/* Sizes and runs the program's plan. */
sw_status sw_run_plan(sw_session *session, sw_program *program, const sw_call *call);
