/* What the map family's host files share. host.c binds the call and picks a program. */
#pragma once
#include "engine/call.h"
#include "families/map/params.h"

typedef struct {
    SW_MEMBERS(SW_MAP_OPTIONS)
} sw_map_options;

typedef struct {
    sw_node *x, *out;
} sw_map_operands;

/* ---- strided.c: arrays that are permuted, sliced or broadcast ---- */

/* Replaces the sequences and the output's shape, which has several axes, by their views in the
 * order that suits memory. Returns the option `transposes`, for which it also begins `matrix`. */
bool sw_arrange_axes(sw_call *call, sw_iter *x, sw_iter *out, sw_shape *shape, sw_map_args *matrix);
/* The option `vector_items`, for a GPU. */
int64_t sw_vector_items(const sw_call *call, const sw_map_operands *map, bool transposes);
/* False, with nothing done, if the kernels of flat arrays serve as well. */
bool sw_compose_strided(const sw_map_options *options, const sw_map_operands *map, sw_emitter *e,
                        sw_recipe *recipe);

/* ---- move.c: copies that change no item, and so can move bytes whatever the fields are ---- */

/* The array that `iter` is, or that it takes from; else NULL. */
const sw_iter *sw_array_behind(const sw_iter *iter);
/* Whether copying `x` to `out` leaves each record's bytes as they are. */
bool sw_only_moves(const sw_iter *x, const sw_iter *out);
/* If both arrays are dense and of one size, describes them as bytes, and returns true. */
bool sw_as_bytes(const sw_iter *x, const sw_iter *out, sw_iter bytes[2]);
/* Whether moving these records as bytes is quicker than staging them in tiles. */
bool sw_is_worth_moving(const sw_iter *x, const sw_iter *out);
/* The widest unit, of at most 16 bytes, that divides the size and address of every item. */
int64_t sw_move_unit(const sw_map_operands *map);
void sw_compose_move(const sw_map_operands *map, int64_t unit, sw_emitter *e, sw_recipe *recipe);

/* ---- leaves.c: casts and comparisons of records too large for a GPU thread's registers ---- */

/* Whether `x` casts one array of such records into `out`, or compares two. */
bool sw_goes_by_leaves(const sw_iter *x, const sw_iter *out);
/* False, with nothing done, if the two types' leaves do not pair off. */
bool sw_compose_leaves(const sw_map_operands *map, sw_emitter *e, sw_recipe *recipe);
