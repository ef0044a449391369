// Merges the runs that the block sort has sorted, for an input so short that scatter passes would
// spend their time waiting for each other. A pass merges up to SW_MERGE_WAYS runs by ranking: an
// item's place is the number of items that go before it in each of them, which binary searches
// find. That is more work than a merge path, but no thread waits for another.
#pragma once
#include "device/sort/blocks.cuh"
#include "families/radix_sort/words.h"

// A thread takes one item. Its searches go in step, so that their loads overlap.
SW_KERNEL(merge_runs, SW_MERGE_THREADS) {
    constexpr int OTHERS = SW_MERGE_WAYS - 1;
    const int64_t *params = launch.params;
    const sw_run_args &runs = launch.args.runs;
    const unsigned i = blockIdx.x * SW_MERGE_THREADS + threadIdx.x;
    if (i >= launch.step.count) return;
    // The runs that are merged with the item's own start at `first`, and have `count` items.
    const unsigned length = runs.length, in_line = i % runs.line_items,
                   in_group = in_line % (length * runs.ways);
    const unsigned first = i - in_group, own = in_group / length;
    const unsigned count = smaller(length * runs.ways, runs.line_items - (in_line - in_group));
    const buffer_t from = buffer_at(params, runs.location, first);
    const item_t item = item_in(from, in_group);

    unsigned places[OTHERS], ends[OTHERS], place = in_group - own * length;
#pragma unroll
    for (unsigned k = 0; k < OTHERS; k++) {
        places[k] = (k + (k >= own)) * length;
        ends[k] = smaller(places[k] + length, count);
        place -= places[k];
    }
#pragma unroll 1
    for (unsigned half = 1U << (width_of(length) - 1); half > 0; half /= 2) {
        item_t probed[OTHERS];
#pragma unroll
        for (unsigned k = 0; k < OTHERS && k + 1 < runs.ways; k++)
            probed[k] = places[k] + half <= ends[k] ? item_in(from, places[k] + half - 1) : item;
            // Of equal items, those of earlier runs go first.
#pragma unroll
        for (unsigned k = 0; k < OTHERS && k + 1 < runs.ways; k++) {
            const bool is_before = k < own ? !precedes(params, item, probed[k], 0)
                                           : precedes(params, probed[k], item, 0);
            if (is_before && places[k] + half <= ends[k]) places[k] += half;
        }
    }
    for (const unsigned each : places) place += each;
    if (runs.is_last_pass)
        write_item(params, first + place, item);
    else
        set_item(buffer_at(params, location_after(runs.location), first), place, item);
}
