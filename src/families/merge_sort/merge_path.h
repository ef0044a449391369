/* Where each tile of a merge pass starts in the SW_WAYS runs that it draws on. Of equal items,
 * those of an earlier run go first. */
#pragma once
#include "device/sort/items.h"
#include "device/task.h"
#if SW_HEADS
#include "device/head_flags.h"
#endif

#define SW_PLAN (*(const sw_merge_plan *)(params + SW_PLAN_WORD))

/* A block's sort has hundreds of comparisons, which take minutes to compile if each has its own
 * copies of large records. */
#if SW_COMPARES_APART
#define SW_COMPARISON SW_ROUTINE
#else
#define SW_COMPARISON SW_FUNCTION
#endif

/* Whether `a` goes strictly before `b`. */
SW_COMPARISON bool goes_before(const int64_t *params, SW_IN(item_t) a, SW_IN(item_t) b) {
    return item_less(params, compared_item(params, a.key), compared_item(params, b.key));
}

/* Where a run starts, of those that a tile draws on. Run SW_WAYS starts where the last ends. */
SW_FUNCTION int64_t run_start(const int64_t *params, int64_t count, int64_t tile, int run) {
    const int64_t first = tile * SW_TILE / SW_PLAN.span * SW_PLAN.span;
    const int64_t length = count - first < SW_PLAN.span ? count - first : SW_PLAN.span;
    return first + (run < SW_WAYS && run * SW_PLAN.run < length ? run * SW_PLAN.run : length);
}

SW_FUNCTION int64_t *cuts_of(const int64_t *params, int64_t tile) {
    return (int64_t *)sw_memory(SW_PLAN.cuts) + tile * SW_WAYS;
}

SW_FUNCTION int64_t tile_end(const int64_t *params, int64_t count, int64_t tile, int run) {
    const bool is_last = (tile + 1) * SW_TILE >= run_start(params, count, tile, SW_WAYS);
    return is_last ? run_start(params, count, tile, run + 1) : cuts_of(params, tile + 1)[run];
}

SW_FUNCTION sw_run_heads *heads_of(const int64_t *params, int64_t place) {
    return (sw_run_heads *)sw_memory(SW_PLAN.heads) + place / SW_TILE;
}

typedef struct {
    int64_t start, end;
} stretch_t;

/* The items that may move as the tile's runs merge. Segments merge two runs at a time, and then
 * those are the items of the one segment that lies in both. */
SW_FUNCTION stretch_t moving_items(const int64_t *params, int64_t count, int64_t tile) {
    stretch_t moving = {run_start(params, count, tile, 0), run_start(params, count, tile, SW_WAYS)};
    if (!SW_HEADS) return moving;
    const int64_t middle = run_start(params, count, tile, 1);
    moving.start = heads_of(params, middle - 1)->last;
    if (middle < moving.end) moving.end = heads_of(params, middle)->first;
    return moving;
}

/* Gives the merged run its heads. It changes none that moving_items() reads in this pass. */
SW_FUNCTION void join_heads(const int64_t *params, int64_t count, int64_t tile) {
    const int64_t start = run_start(params, count, tile, 0),
                  middle = run_start(params, count, tile, 1);
    const int64_t end = run_start(params, count, tile, 2);
    if (middle == end) return;
    if (heads_of(params, start)->first == middle)
        heads_of(params, start)->first = heads_of(params, middle)->first;
    if (heads_of(params, middle)->first == end)
        heads_of(params, end - 1)->last = heads_of(params, middle - 1)->last;
}

/* With a flag for each span, a segment that has no true order leaves the others right. */
SW_FUNCTION uint32_t *torn_flag(const int64_t *params, int64_t tile) {
    return (uint32_t *)sw_memory(SW_PLAN.is_torn) + (SW_HEADS ? tile * SW_TILE / SW_PLAN.span : 0);
}

/* With `left` items still to pass, look a share of them ahead in each run. The least item there has
 * no more than `left` at or before it, so its run may move on by that share. */
SW_TASK(find_cuts) {
    int64_t cuts[SW_WAYS], ends[SW_WAYS];
    for (int run = 0; run < SW_WAYS; run++) {
        cuts[run] = run_start(params, step->count, task, run);
        ends[run] = run_start(params, step->count, task, run + 1);
    }
    const stretch_t moving = moving_items(params, step->count, task);
    const int64_t place = task * SW_TILE;
    int64_t left = place - moving.start;
    if (SW_HEADS) {
        const bool is_past = place >= moving.end;
        cuts[0] = is_past ? ends[0] : left < 0 ? place : moving.start;
        if (is_past) cuts[1] = place, left = 0;
        ends[1] = moving.end;
    }
    for (int64_t share; left > 0; left -= share) {
        share = (left + SW_WAYS - 1) / SW_WAYS;
        item_t ahead[SW_WAYS];
        for (int run = 0; run < SW_WAYS; run++)
            ahead[run] = item_at(params, (int)SW_PLAN.from,
                                 share <= ends[run] - cuts[run] ? cuts[run] + share - 1 : 0);
        int chosen = -1;
        item_t least = ahead[0];
        for (int run = 0; run < SW_WAYS; run++)
            if (share <= ends[run] - cuts[run] &&
                (chosen < 0 || goes_before(params, ahead[run], least)))
                chosen = run, least = ahead[run];
        for (int run = 0; run < SW_WAYS; run++) cuts[run] += run == chosen ? share : 0;
    }
    for (int run = 0; run < SW_WAYS; run++) cuts_of(params, task)[run] = cuts[run];
    if (SW_HEADS ? place % SW_PLAN.span : task) return;
    *torn_flag(params, task) = 0;
    if (SW_HEADS) join_heads(params, step->count, task);
}

/* With no true order, a cut may lie behind the one before it. The tiles of its flag then keep
 * their own items. */
SW_TASK(check_cuts) {
    for (int run = 0; run < SW_WAYS; run++)
        if (tile_end(params, step->count, task, run) < cuts_of(params, task)[run])
            *torn_flag(params, task) = 1;
}
