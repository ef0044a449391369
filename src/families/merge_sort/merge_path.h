/* Merge-path partitioning, for SW_WAYS runs: where each tile of a pass's output starts in each of
 * the sorted runs that it draws on. Of equal items, those of an earlier run go first.
 *
 * Unlike CUB, it checks the partitions. A comparator that is no strict weak order can make them
 * inconsistent, and a merge that trusted them would lose or repeat items. */
#pragma once
#include "families/merge_sort/params.h"

#include "device/sort/items.h"
#include "device/task.h"
#if SW_HEADS
#include "device/head_flags.h"
#endif

/* A block sort has hundreds of comparisons, which take minutes to compile if each has its own
 * inlined copies of large records. */
#if SW_COMPARES_OUT_OF_LINE
#define SW_COMPARISON SW_ROUTINE
#else
#define SW_COMPARISON SW_FUNCTION
#endif

/* Whether `a` goes strictly before `b`. */
SW_COMPARISON bool goes_before(const int64_t *params, SW_IN(item_t) a, SW_IN(item_t) b) {
    return item_less(params, compared_item(params, a.key), compared_item(params, b.key));
}

/* Where run number `run` starts, of those that the tile draws on. Run SW_WAYS starts where the last
 * ends. */
SW_FUNCTION int64_t run_start(const int64_t *params, int64_t count, int64_t tile, int run) {
    const int64_t first = tile * SW_TILE / args_of(params)->span * args_of(params)->span;
    const int64_t length =
        count - first < args_of(params)->span ? count - first : args_of(params)->span;
    return first + (run < SW_WAYS && run * args_of(params)->run < length
                        ? run * args_of(params)->run
                        : length);
}

/* Where the tile starts in each run. */
SW_FUNCTION int64_t *partitions_of(const int64_t *params, int64_t tile) {
    return (int64_t *)sw_memory((int64_t)args_of(params)->partitions) + tile * SW_WAYS;
}

/* Where the tile ends in one run: at the next tile's start, or at the end of the run. */
SW_FUNCTION int64_t tile_end(const int64_t *params, int64_t count, int64_t tile, int run) {
    const bool is_last = (tile + 1) * SW_TILE >= run_start(params, count, tile, SW_WAYS);
    return is_last ? run_start(params, count, tile, run + 1) : partitions_of(params, tile + 1)[run];
}

/* The entry of the tile that has item `place`. */
SW_FUNCTION sw_run_heads *heads_of(const int64_t *params, int64_t place) {
    return (sw_run_heads *)sw_memory((int64_t)args_of(params)->run_heads) + place / SW_TILE;
}

typedef struct {
    int64_t start, end;
} interval_t;

/* The items that may move as the tile's runs merge. With segments, those are only the items of the
 * one segment that lies in both runs. */
SW_FUNCTION interval_t moving_items(const int64_t *params, int64_t count, int64_t tile) {
    interval_t moving = {run_start(params, count, tile, 0),
                         run_start(params, count, tile, SW_WAYS)};
    if (!SW_HEADS) return moving;
    const int64_t middle = run_start(params, count, tile, 1);
    moving.start = heads_of(params, middle - 1)->last;
    if (middle < moving.end) moving.end = heads_of(params, middle)->first;
    return moving;
}

/* Records the first and the last head of the merged run. It changes no entry that moving_items()
 * reads in this pass. */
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

/* The flag that says that the tile's partitions are inconsistent. With segments each span has its
 * own, so that a segment with no true order leaves the others sorted. */
SW_FUNCTION uint32_t *inconsistent_flag(const int64_t *params, int64_t tile) {
    return (uint32_t *)sw_memory((int64_t)args_of(params)->inconsistent) +
           (SW_HEADS ? tile * SW_TILE / args_of(params)->span : 0);
}

/* Selects the items before the tile, of which `left` are still to be found. It looks left / SW_WAYS
 * items ahead in each run. The least item there has no more than `left` at or before it, so its run
 * may advance that far. */
SW_TASK(find_partitions) {
    int64_t partitions[SW_WAYS], ends[SW_WAYS];
    for (int run = 0; run < SW_WAYS; run++) {
        partitions[run] = run_start(params, step->count, task, run);
        ends[run] = run_start(params, step->count, task, run + 1);
    }
    const interval_t moving = moving_items(params, step->count, task);
    const int64_t place = task * SW_TILE;
    int64_t left = place - moving.start;
    if (SW_HEADS) {
        const bool is_past = place >= moving.end;
        partitions[0] = is_past ? ends[0] : left < 0 ? place : moving.start;
        if (is_past) partitions[1] = place, left = 0;
        ends[1] = moving.end;
    }
    for (int64_t stride; left > 0; left -= stride) {
        stride = (left + SW_WAYS - 1) / SW_WAYS;
        item_t ahead[SW_WAYS];
        for (int run = 0; run < SW_WAYS; run++)
            ahead[run] =
                item_at(params, (int)args_of(params)->from,
                        stride <= ends[run] - partitions[run] ? partitions[run] + stride - 1 : 0);
        int chosen = -1;
        item_t least = ahead[0];
        for (int run = 0; run < SW_WAYS; run++)
            if (stride <= ends[run] - partitions[run] &&
                (chosen < 0 || goes_before(params, ahead[run], least)))
                chosen = run, least = ahead[run];
        for (int run = 0; run < SW_WAYS; run++) partitions[run] += run == chosen ? stride : 0;
    }
    for (int run = 0; run < SW_WAYS; run++) partitions_of(params, task)[run] = partitions[run];
    if (SW_HEADS ? place % args_of(params)->span : task) return;
    *inconsistent_flag(params, task) = 0;
    if (SW_HEADS) join_heads(params, step->count, task);
}

/* Sets the flag if the tile would end before it starts in some run. All tiles with that flag then
 * keep their own items. */
SW_TASK(check_partitions) {
    for (int run = 0; run < SW_WAYS; run++)
        if (tile_end(params, step->count, task, run) < partitions_of(params, task)[run])
            *inconsistent_flag(params, task) = 1;
}
