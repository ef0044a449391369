/* Copies, gathers and scatters of rows. */
#pragma once
#include "host/row_binding.h"

/* Stores each row of `rows->x` in that of `rows->out`, for as many as both have and `rows->count`
 * allows. Messages start with `name`. */
sw_status sw_move_rows(const char *name, sw_queue queue, const sw_row_pair *rows);
