/* The merge sort on the CPU. A task is a tile. */
#define SW_ROOM_ITEMS SW_TILE
#include "device/sort/stack_buffer.h"
#include "families/merge_sort/merge_path.h"

enum { FIRST_RUN = 4 };

/* The place's buffer. One with no keys stands for a merge's inputs, or for the outputs. */
SW_FUNCTION buffer_t side_at(const int64_t *params, int place) {
    return place == SW_INPUT || place == SW_PLACES ? (buffer_t){0} : buffer_at(params, place, 0);
}

SW_FUNCTION item_t load_item(const int64_t *params, buffer_t from, int64_t i) {
    return SW_SORTS ? item_in(from, i) : item_at(params, SW_INPUT, i);
}

SW_FUNCTION void store_item(const int64_t *params, buffer_t to, int64_t i, item_t item) {
    if (SW_SORTS && to.key)
        set_item(to, i, item);
    else
        write_item(params, i, item);
}

/* Both return the place after the last that they store. */
SW_FUNCTION int64_t copy_run(const int64_t *params, buffer_t from, stretch_t run, buffer_t to,
                             int64_t next) {
    while (run.start < run.end)
        store_item(params, to, next++, load_item(params, from, run.start++));
    return next;
}

SW_APART int64_t merge_two(const int64_t *params, buffer_t from, stretch_t left, stretch_t right,
                           buffer_t to, int64_t next) {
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
/* Sorts the input's `count` items from `first` on, to and fro between the room and their place. */
SW_FUNCTION void sort_stretch(const int64_t *params, room_t *room, int64_t first, int64_t count) {
    const int place = SW_PLAN.to == SW_PLACES ? SW_HOME : (int)SW_PLAN.to;
    bool starts_in_room = false;
    for (int64_t run = FIRST_RUN; run < count; run *= 2) starts_in_room = !starts_in_room;
    buffer_t from = starts_in_room ? buffer_in(room) : buffer_at(params, place, first);
    buffer_t other = starts_in_room ? buffer_at(params, place, first) : buffer_in(room);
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
            merge_two(params, from, (stretch_t){left, middle},
                      (stretch_t){middle, at_most(middle + run, count)}, other, left);
        }
        const buffer_t merged = other;
        other = from, from = merged;
    }
    if (SW_PLAN.to == SW_PLACES && !is_delivered(place))
        copy_run(params, from, (stretch_t){0, count}, side_at(params, SW_PLACES), first);
}

SW_TASK(sort_tiles) {
    const int64_t first = task * SW_TILE, end = chunk_end(step, task, SW_TILE);
    room_t room;
    int64_t start = first;
#if SW_HEADS
    int64_t first_head = end;
    for (int64_t base = first; base < end; base += 64)
        for (uint64_t heads = heads_from(params, base) & bits_below(end - base); heads;
             heads &= heads - 1) {
            const int64_t head = base + __builtin_ctzll(heads);
            sort_stretch(params, &room, start, head - start);
            start = head, first_head = at_most(head, first_head);
        }
    *heads_of(params, first) = (sw_run_heads){first_head, start};
#endif
    sort_stretch(params, &room, start, end - start);
}
#endif

SW_TASK(merge_tiles) {
    const buffer_t from = side_at(params, (int)SW_PLAN.from), to = side_at(params, (int)SW_PLAN.to);
    const stretch_t tile = {task * SW_TILE, chunk_end(step, task, SW_TILE)};
    if (*torn_flag(params, task)) {
        copy_run(params, from, tile, to, tile.start);
        return;
    }
    /* Of the tile's items, those that do not move are its first and its last. */
    const stretch_t moving = moving_items(params, step->count, task);
    const int64_t *cuts = cuts_of(params, task), left_end = tile_end(params, step->count, task, 0);
    const int64_t right_end = at_most(tile_end(params, step->count, task, 1), moving.end);
    const int64_t start = copy_run(
        params, from, (stretch_t){tile.start, at_most(tile.end, moving.start)}, to, tile.start);
    const int64_t end = merge_two(params, from, (stretch_t){cuts[0] + start - tile.start, left_end},
                                  (stretch_t){cuts[1], right_end}, to, start);
    copy_run(params, from, (stretch_t){end, tile.end}, to, end);
}
