/* How a task goes through strided sequences: a line at a time, where a line is the items along the
 * innermost axis that is left after merging. It enters each line, and then reads and writes with
 * the line's own parameters, and indices from 0. See emit/lines.c. */
#pragma once
#include "device/task.h"

/* Generated for each call. */
SW_FUNCTION int64_t line_length(const int64_t *params);
/* Changes `line` so that its index 0 is the sequences' item `i`. */
SW_FUNCTION void enter_line(const int64_t *params, int64_t *line, int64_t i);

typedef struct {
    int64_t params[SW_LAUNCH_VALUES];
} line_params;

SW_FUNCTION line_params new_line(const int64_t *params) {
    line_params line;
    sw_move_bytes(&line, params, sizeof line);
    return line;
}

/* How many items a line has from the sequences' item `i` on. */
SW_FUNCTION int64_t rest_of_line(const int64_t *params, int64_t i) {
    return line_length(params) - i % line_length(params);
}
