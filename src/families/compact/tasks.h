/* Each chunk notes its keys' partitions, a byte each, and makes its tally. The tallies follow that
 * of the run left open by earlier launches, and are scanned. Then each chunk writes. */
#include "families/compact/common.h"
#define partial_t tally_t
#define combine_partials merge
#include "device/fold/check.h"
#include "device/fold/scan_partials.h"

/* Notes the partitions of `count` keys, and counts the first two. */
SW_FUNCTION void note_ways(const int64_t *params, int64_t first, int count, uint8_t *partitions,
                           tally_t *tally) {
    int firsts = 0, seconds = 0;
#if SW_HEADS
    uint64_t heads = 0;
    for (int k = 0; k < count; k++, heads >>= 1) {
        if (k % 64 == 0) heads = heads_from(params, first + k);
        const int way = !(heads & 1);
#else
    SW_ITEMS_ADD_TO(firsts, seconds)
    for (int k = 0; k < count; k++) {
#if SW_BY_RUNS
        const int way = first + k > 0 && same_run(params, keys_at(params, first + k - 1),
                                                  keys_at(params, first + k));
#else
        const int way = classify(params, keys_at(params, first + k));
#endif
#endif
        if (SW_MODE != SW_ONLY_COUNTS) partitions[k] = (uint8_t)way;
        firsts += way == 0;
        seconds += way == 1;
    }
    for (int way = 0; way < SW_COUNTS; way++) tally->count[way] = way ? seconds : firsts;
}

/* The board holds the tallies, then the partitions. */
#define TALLIES ((tally_t *)step->board)
#define WAYS_OF(task) ((uint8_t *)(TALLIES + step->groups + 1) + (task)*SW_CHUNK)
#define PROGRESS (step->from ? *(const progress_t *)step->from : sw_zero(progress_t))

SW_TASK(tally_items) {
    uint8_t *partitions = WAYS_OF(task);
    const int64_t first = step->first + task * SW_CHUNK;
    const int count = (int)(chunk_end(step, task, SW_CHUNK) - task * SW_CHUNK);
    tally_t *tally = &TALLIES[task + 1];
    note_ways(params, first, count, partitions, tally);
#if SW_FOLDS
    if (count > 0) {
        int k = count - 1;
        while (k > 0 && partitions[k] != 0) k--;
        acc_t value = x_at(params, first + k);
        if (partitions[k] == 0 && is_inside(params, first + k))
            value = start_run(params, first + k, value);
        SW_SERIAL
        while (++k < count) value = combine(params, value, x_at(params, first + k));
        tally->value = value;
    }
#endif
    if (task == 0) TALLIES[0] = PROGRESS.open;
}

/* Lists the items that go `way` first, without a branch, since partitions are often a matter of
 * chance.
 */
SW_FUNCTION void write_way(const int64_t *params, const uint8_t *partitions, int64_t first,
                           int count, int way, int64_t start) {
    uint16_t chosen[SW_CHUNK];
    int kept = 0;
    for (int k = 0; k < count; k++) {
        chosen[kept] = (uint16_t)k;
        kept += partitions[k] == way;
    }
    SW_SERIAL
    for (int k = 0; k < kept && start + k < SW_ROOM(way); k++) {
        if (way == 0) part0_put(params, start + k, keys_at(params, first + chosen[k]));
        if (way == 1) part1_put(params, start + k, keys_at(params, first + chosen[k]));
        if (way == 2) part2_put(params, start + k, keys_at(params, first + chosen[k]));
    }
#if SW_MODE == SW_KEEPS
    SW_SERIAL
    for (int k = 0; way == 0 && k < kept && start + k < SW_ROOM_OF_OUT; k++)
        out_put(params, start + k, x_at(params, first + chosen[k]));
#endif
}

#if SW_CHECKS_FOLD
/* A chunk with a head has its tally from the loop itself. One without must arrive at the next
 * chunk's prefix. `total` is where it arrived, or NULL if it has not been folded yet. */
SW_FUNCTION void check_chunk(const int64_t *params, int64_t first, int count, const tally_t *before,
                             const acc_t *total) {
    if (count == 0 || before[1].count[0] != before->count[0]) return;
    acc_t running = total ? *total : before->value;
    SW_SERIAL
    for (int k = 0; !total && k < count; k++)
        running = combine(params, running, x_at(params, first + k));
    CHECK_STRETCH(params, running, before[1].value, before->value,
                  sw_make(stretch_t, first, count, 1, first));
}
#endif

#if SW_FOLDS
SW_FUNCTION void write_folds(const int64_t *params, const uint8_t *partitions, int64_t first,
                             int count, const tally_t *before, int64_t earlier_runs) {
    acc_t running = before->value, gathered;
    int64_t runs = earlier_runs;
    SW_SERIAL
    for (int k = 0; k < count; k++) {
        const acc_t item = x_at(params, first + k);
        if (SW_HAS_GAPS && partitions[k] == 0 && !is_inside(params, first + k)) {
            if (SW_ZEROES_GAPS) out_put(params, first + k, sw_zero(acc_t));
            continue;
        }
        if (SW_EXCLUSIVE)
            out_put(params, first + k, partitions[k] == 0 ? run_init(params, first + k) : running);
        if (partitions[k] == 0) {
            if (SW_MODE == SW_REDUCES_RUNS && runs > 0 && runs <= SW_ROOM_OF_OUT)
                out_put(params, runs - 1, running);
            runs++;
            running = start_run(params, first + k, item);
        } else if (SW_GATHERS_APART && runs == earlier_runs) {
            gathered = k ? combine(params, gathered, item) : item;
            running = combine(params, before->value, gathered);
        } else {
            running = combine(params, running, item);
        }
        if (SW_MODE == SW_SCANS_RUNS && !SW_EXCLUSIVE) out_put(params, first + k, running);
    }
#if SW_CHECKS_FOLD
    check_chunk(params, first, count, before, &running);
#endif
}
#endif

SW_TASK(write_items) {
    SW_MAYBE_UNUSED const uint8_t *partitions = WAYS_OF(task);
    SW_MAYBE_UNUSED const int64_t first = step->first + task * SW_CHUNK;
    SW_MAYBE_UNUSED const int count = (int)(chunk_end(step, task, SW_CHUNK) - task * SW_CHUNK);
    const tally_t *before = &TALLIES[task];
    const progress_t earlier = PROGRESS;
#if SW_CHECKS_FOLD
    if (SW_CHECKS_FLOATS && step->only_checks) {
        check_chunk(params, first, count, before, 0);
        return;
    }
#endif
#if SW_MODE == SW_KEEPS || SW_MODE == SW_REDUCES_RUNS
    write_way(params, partitions, first, count, 0, place_in_way(earlier, *before, 0, first));
    if (SW_PARTITIONS > 1)
        write_way(params, partitions, first, count, 1, place_in_way(earlier, *before, 1, first));
    if (SW_PARTITIONS > 2)
        write_way(params, partitions, first, count, 2, place_in_way(earlier, *before, 2, first));
#endif
#if SW_FOLDS
    write_folds(params, partitions, first, count, before, place_in_way(earlier, *before, 0, first));
#elif SW_MODE == SW_NUMBERS_RUNS
    int64_t number = place_in_way(earlier, *before, 0, first) - 1;
    for (int k = 0; k < count; k++) out_put(params, first + k, number += partitions[k] == 0);
#endif
    if (task + 1 == step->groups) end_launch(step, params, earlier, before[1]);
}
