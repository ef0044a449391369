/* Copies that change no item, and so can move bytes whatever the fields are. */
#pragma once
#include "engine/call.h"

/* The array that `iter` is, or takes from; or NULL. */
const sw_iter *sw_array_behind(const sw_iter *iter);
/* Whether whole records of one type go from one such array to another. */
bool sw_only_moves(const sw_iter *x, const sw_iter *out);
/* Whether such records are too large for registers, or are taken and fill a sector of memory. */
bool sw_is_worth_moving(const sw_iter *x, const sw_iter *out);
/* The widest unit that moves them, which a program's key must have. */
int64_t sw_move_unit(const sw_node *x, const sw_node *out);
/* If both are dense and alike, describes them as bytes. */
bool sw_as_bytes(const sw_iter *x, const sw_iter *out, sw_iter bytes[2]);
/* Writes the program for two typed nodes of which sw_only_moves() holds. */
void sw_compose_move(sw_call *call, sw_emitter *e, const sw_node *x, const sw_node *out,
                     sw_recipe *recipe);
