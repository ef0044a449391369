/* A CPU task's fold of consecutive items of a strided sequence, a line at a time. */
#pragma once
#include "device/fold/chains.h"
#include "device/lines.h"

/* Lines that are too short for chains are instead combined with each other, item by item, which
 * vectorises. Appends whole lines from item `i` on to `total`, and returns their items' number. */
SW_FUNCTION int64_t fold_short_lines(const int64_t *params, int64_t *line, int64_t i, int64_t end,
                                     acc_t *total) {
    enum { LONGEST = SW_COMMUTATIVE ? 8 * SW_CHAINS : 1 };
    const int64_t length = line_length(params), first = i;
    if (length > LONGEST || length < 8 || end - i < 2 * length) return 0;
    acc_t columns[LONGEST];
    enter_line(params, line, i);
    for (int64_t j = 0; j < length; j++) columns[j] = x_at(line, j);
    for (i += length; i + length <= end; i += length) {
        enter_line(params, line, i);
        SW_ITEMS_ARE_INDEPENDENT
        for (int64_t j = 0; j < length; j++) columns[j] = combine(line, columns[j], x_at(line, j));
    }
    for (int64_t j = 0; j < length; j++) *total = combine(params, *total, columns[j]);
    return i - first;
}

/* The fold of the items from `i` to `end`, after `*seed` unless that is NULL. */
SW_FUNCTION acc_t fold_strided(const int64_t *params, int64_t i, int64_t end, const acc_t *seed) {
    line_params line = new_line(params);
    if (!seed) enter_line(params, line.params, i++);
    acc_t total = seed ? *seed : x_at(line.params, 0);
    for (int64_t count = rest_of_line(params, i); i < end; count = line_length(params)) {
        count = at_most(count, end - i);
        enter_line(params, line.params, i);
        fold_range(line.params, 0, count, &total);
        i += count;
        i += fold_short_lines(params, line.params, i, end, &total);
    }
    return total;
}
