/* An elementwise map of strided sequences on the CPU. Each task takes a block of the matrix of
 * items, and its rows a line at a time, in loops that the compiler vectorises. Where the arrays'
 * orders differ, a block has many short rows, and so the cache still holds what the row before
 * fetched of a transposed array. */
#include "params.h"

#include "device/lines.h"

SW_TASK(map_lines) {
    const sw_args *args = args_of(params);
    const int64_t top = task / args->blocks_across * args->block_height;
    const int64_t left = task % args->blocks_across * args->block_width;
    const int64_t bottom = at_most(top + args->block_height, args->row_count);
    const int64_t width = at_most(args->block_width, args->row_length - left);
    const int64_t first_rest = rest_of_line(params, left);
    line_params line = new_line(params);
    for (int64_t row = top; row < bottom; row++)
        for (int64_t done = 0, count = first_rest; done < width; count = line_length(params)) {
            count = at_most(count, width - done);
            enter_line(params, line.params, row * args->row_length + left + done);
            SW_ITEMS_ARE_INDEPENDENT
            for (int64_t i = 0; i < count; i++) out_put(line.params, i, x_at(line.params, i));
            done += count;
        }
}
