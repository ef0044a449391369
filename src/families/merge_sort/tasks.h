/* The merge sort on the CPU: a bottom-up merge sort of each tile in the cache, and then two-way
 * merge-path passes (merge_path.h). A task is one tile of the output. */
#include "families/merge_sort/params.h"

#define SW_STACK_ITEMS SW_TILE
#include "device/sort/stack_buffer.h"
#include "families/merge_sort/merge_path.h"

/* Runs of this length are made by insertion. */
enum { FIRST_RUN = 4 };

/* A pass's destination: a buffer, or one with null columns for the outputs. */
SW_FUNCTION buffer_t destination_at(const int64_t *params, int location) {
    return location == SW_OUTPUTS ? (buffer_t){0} : buffer_at(params, location, 0);
}

/* A merge reads its inputs, and not `from`. */
SW_FUNCTION item_t load_item(const int64_t *params, buffer_t from, int64_t i) {
    return SW_SORTS ? item_in(from, i) : item_at(params, SW_INPUT, i);
}

SW_FUNCTION void store_item(const int64_t *params, buffer_t to, int64_t i, item_t item) {
    if (SW_SORTS && to.key)
        set_item(to, i, item);
    else
        write_item(params, i, item);
}

/* Copies the run to `next` on, and returns the place after its last item. */
SW_FUNCTION int64_t copy_run(const int64_t *params, buffer_t from, interval_t run, buffer_t to,
                             int64_t next) {
    while (run.start < run.end)
        store_item(params, to, next++, load_item(params, from, run.start++));
    return next;
}

/* Merges two runs to `next` on, and returns the place after their last item. It picks each item
 * without a branch, which would be mispredicted half the time. */
SW_ROUTINE int64_t merge_two(const int64_t *params, buffer_t from, interval_t left,
                             interval_t right, buffer_t to, int64_t next) {
    while (left.start < left.end && right.start < right.end) {
        const bool from_right = goes_before(params, load_item(params, from, right.start),
                                            load_item(params, from, left.start));
        const int64_t taken = left.start + (-(int64_t)from_right & (right.start - left.start));
        store_item(params, to, next++, load_item(params, from, taken));
        left.start += !from_right, right.start += from_right;
    }
    return copy_run(params, from, left.start < left.end ? left : right, to, next);
}

#if SW_SORTS
/* Sorts the input's `count` items from `first` on, which fit in a tile. The passes go to and fro
 * between the stack and the items' destination, starting on the side that makes them end there. */
SW_FUNCTION void sort_interval(const int64_t *params, stack_buffer_t *stack, int64_t first,
                               int64_t count) {
    const int location =
        args_of(params)->to == SW_OUTPUTS ? SW_OUTPUT_BUFFER : (int)args_of(params)->to;
    bool starts_on_stack = false;
    for (int64_t run = FIRST_RUN; run < count; run *= 2) starts_on_stack = !starts_on_stack;
    buffer_t from = starts_on_stack ? buffer_in(stack) : buffer_at(params, location, first);
    buffer_t other = starts_on_stack ? buffer_at(params, location, first) : buffer_in(stack);
    for (int64_t i = 0; i < count; i++) {
        const item_t item = read_item(params, first + i);
        int64_t hole = i;
        for (; hole % FIRST_RUN && goes_before(params, item, item_in(from, hole - 1)); hole--)
            set_item(from, hole, item_in(from, hole - 1));
        set_item(from, hole, item);
    }
    for (int64_t run = FIRST_RUN; run < count; run *= 2) {
        for (int64_t left = 0; left < count; left += 2 * run) {
            const int64_t middle = at_most(left + run, count);
            merge_two(params, from, (interval_t){left, middle},
                      (interval_t){middle, at_most(middle + run, count)}, other, left);
        }
        const buffer_t merged = other;
        other = from, from = merged;
    }
    if (args_of(params)->to == SW_OUTPUTS && !is_in_outputs(location))
        copy_run(params, from, (interval_t){0, count}, destination_at(params, SW_OUTPUTS), first);
}

/* Makes the first runs, of one tile each, by sorting each segment's part of the tile. */
SW_TASK(sort_tiles) {
    const int64_t first = task * SW_TILE, end = chunk_end(step, task, SW_TILE);
    stack_buffer_t stack;
    int64_t start = first;
#if SW_HEADS
    int64_t first_head = end;
    for (int64_t base = first; base < end; base += 64)
        for (uint64_t heads = heads_from(params, base) & bits_below(end - base); heads;
             heads &= heads - 1) {
            const int64_t head = base + __builtin_ctzll(heads);
            sort_interval(params, &stack, start, head - start);
            start = head, first_head = at_most(head, first_head);
        }
    *heads_of(params, first) = (sw_run_heads){first_head, start};
#endif
    sort_interval(params, &stack, start, end - start);
}
#endif

SW_TASK(merge_tiles) {
    const buffer_t from = buffer_at(params, (int)args_of(params)->from, 0),
                   to = destination_at(params, (int)args_of(params)->to);
    const interval_t tile = {task * SW_TILE, chunk_end(step, task, SW_TILE)};
    if (*inconsistent_flag(params, task)) {
        copy_run(params, from, tile, to, tile.start);
        return;
    }
    /* Of the tile's items, those that do not move are its first and its last. */
    const interval_t moving = moving_items(params, step->count, task);
    const int64_t *partitions = partitions_of(params, task),
                  left_end = tile_end(params, step->count, task, 0);
    const int64_t right_end = at_most(tile_end(params, step->count, task, 1), moving.end);
    const int64_t start = copy_run(
        params, from, (interval_t){tile.start, at_most(tile.end, moving.start)}, to, tile.start);
    const int64_t end =
        merge_two(params, from, (interval_t){partitions[0] + start - tile.start, left_end},
                  (interval_t){partitions[1], right_end}, to, start);
    copy_run(params, from, (interval_t){end, tile.end}, to, end);
}
