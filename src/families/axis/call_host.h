/* What the family's entry point (host.c) shares with the composers and planners of its tile kernel
 * (tiles.c) and task kernels (tasks.c). */
#pragma once
#include "families/axis/params.h"
#include "host/folding.h"

typedef struct {
    SW_MEMBERS(SW_AXIS_OPTIONS)
} sw_axis_options;

/* Each sets the recipe and emits what its kernels call. The first returns false, with nothing done,
 * if the tile kernel cannot serve the call. */
bool sw_compose_axis_tiles(const sw_axis_options *options, sw_folding *folding, sw_emitter *e,
                           sw_recipe *recipe);
void sw_compose_axis_tasks(const sw_axis_options *options, sw_folding *folding, sw_emitter *e,
                           sw_recipe *recipe);

/* Whether a call's columns are many and so short that the task kernels are quicker. */
bool sw_has_short_columns(const sw_queue *queue, sw_columns shape);
