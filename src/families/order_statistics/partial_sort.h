/* A partial quicksort of entries on the CPU. It partitions without branches, as Lomuto's scheme
 * allows, and goes only into the parts that have wanted ranks. Its pivots are random. */
#pragma once
#include "families/order_statistics/jobs.h"

enum { FEW_ENTRIES = SW_ENTRY_BYTES == 8 ? 16 : 12 };

/* Keeps a wide entry out of a vector register, whose load would stall on the stores of its halves.
 */
SW_FUNCTION entry_t in_registers(entry_t entry) {
    __asm__("" : "+r"(entry));
    return entry;
}

/* Sorts at most FEW_ENTRIES by counting those below each, which takes no branch on their values.
 * A sample may have an entry twice, so those before it count if they are equal too. */
SW_FUNCTION void sort_few(entry_t *entries, int count) {
    entry_t sorted[FEW_ENTRIES];
    int ranks[FEW_ENTRIES] = {0};
    for (int i = 0; i < count; i++) {
        const entry_t own = entries[i];
        int rank = 0;
        for (int other = 0; other < i; other++) {
            const int is_before = entries[other] <= own;
            rank += is_before, ranks[other] += 1 - is_before;
        }
        ranks[i] = rank;
    }
    for (int i = 0; i < count; i++) sorted[ranks[i]] = entries[i];
    for (int i = 0; i < count; i++) entries[i] = in_registers(sorted[i]);
}

/* Moves the median of three random entries to its sorted place, which it returns, with the lesser
 * entries before it. */
SW_FUNCTION int64_t partition(entry_t *entries, int64_t count, uint64_t seed) {
    int64_t at[3];
    for (int i = 0; i < 3; i++)
        at[i] = (int64_t)((unsigned __int128)(seed << 20 * i) * (uint64_t)count >> 64);
    const entry_t a = entries[at[0]], b = entries[at[1]], c = entries[at[2]];
    const int64_t middle = at[((a < b) != (c < a)) * (1 + ((a < b) != (b < c)))];
    const entry_t pivot = entries[middle];
    entries[middle] = entries[count - 1];
    int64_t below = 0;
    for (int64_t i = 0; i < count - 1; i++) {
        const entry_t entry = entries[i];
        entries[i] = in_registers(entries[below]), entries[below] = entry;
        below += entry < pivot;
    }
    entries[count - 1] = entries[below], entries[below] = pivot;
    return below;
}

/* Puts the entries of the ranks from `first` to `last` at those places. */
SW_ROUTINE void sort_ranks(entry_t *entries, int64_t count, int64_t first, int64_t last,
                           uint64_t seed) {
    while (count > FEW_ENTRIES) {
        seed = next_seed(seed, count);
        const int64_t pivot = partition(entries, count, seed), after = pivot + 1;
        if (last <= pivot) {
            if (first >= pivot) return;
            count = pivot;
            continue;
        }
        if (first < pivot) sort_ranks(entries, pivot, first, pivot - 1, seed);
        entries += after, count -= after, first -= after, last -= after;
    }
    sort_few(entries, (int)count);
}
