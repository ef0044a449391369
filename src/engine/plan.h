/* A plan is the scratch and the launches of one call. A family's planner makes it through the
 * functions here. */
#pragma once
#include "device/step.h"
#include "engine/program.h"

/* A planner runs twice, and must ask for the same both times. The first pass only sizes scratch: it
 * gets null pointers, and its launches do nothing. */
struct sw_plan {
    const sw_recipe *recipe;
    const void *constants, *options, *operands; /* The family's own structs. */
    /* The family's args. Each pass starts from the entry point's, and each launch takes them as
     * they then are. */
    void *args;
    int64_t count;         /* The call's. */
    const sw_node *arrays; /* All that the call has bound. */
    bool small_tiles;
    bool is_sizing;   /* This is the first pass. */
    sw_status status; /* After a failure, launches do nothing. */

    /* The rest is the engine's. */
    sw_session *session;
    const sw_program *program;
    char *argument; /* The kernels' sw_launch. */
    const void *first_args;
    size_t args_bytes;
    const sw_node *scatters;
    char *scratch, *look_back_state;
    size_t scratch_bytes, look_back_bytes;
    uint32_t epochs;
    int64_t most_threads; /* Of a launch. */
    int most_block_threads;
    sw_scratch frames;
};

/* Memory for the length of the call, aligned to 16 bytes and not cleared. NULL for no bytes. */
void *sw_plan_scratch(sw_plan *plan, int64_t bytes);
/* Gives the step a look-back state of `bytes`, and an epoch that no word in it has. */
void sw_plan_look_back_state(sw_plan *plan, int64_t bytes, sw_step *step);
/* Launches `blocks` on a GPU, or the step's groups on the CPU. A step of no groups does nothing. */
void sw_plan_launch(sw_plan *plan, int kernel, int64_t blocks, const sw_step *step);
/* sw_plan_launch() with blocks of another shape than the recipe's, and no more shared memory. */
void sw_plan_launch_as(sw_plan *plan, int kernel, int64_t blocks, int threads, int shared_bytes,
                       const sw_step *step);

/* ---- For the engine ---- */

/* Sizes and runs a plan, whose fields up to `scatters` describe the call. */
sw_status sw_run_plan(sw_plan *plan, sw_program *program);
/* Takes scratch from wherever the session's queue says, and gives it back. */
sw_status sw_take_scratch(sw_session *session, size_t bytes, void **data);
sw_status sw_give_back_scratch(sw_session *session, void *data);
