/* Stream compaction as reduce-then-scan, over chunks; common.h has the terms.
 *
 * classify_chunks notes each item's partition in a byte of scratch, so that predicates run once,
 * and summarises each chunk. The chunks' aggregates are scanned, after that of the run which
 * earlier windows left open. write_chunks then stores each chunk's results from its prefix. */
#include "common.h"
#define partial_t aggregate_t
#define combine_partials join_aggregates
#include "device/fold/check.h"
#include "device/fold/scan_partials.h"

/* Notes the partitions of `count` items from `first` on, and sets the aggregate's counts. */
SW_FUNCTION void classify_items(const int64_t *params, int64_t first, int count,
                                uint8_t *partitions, aggregate_t *aggregate) {
    int firsts = 0, seconds = 0;
#if SW_HEADS
    uint64_t heads = 0;
    for (int k = 0; k < count; k++, heads >>= 1) {
        if (k % 64 == 0) heads = heads_from(params, first + k);
        const int p = !(heads & 1);
#else
    SW_MAYBE_UNUSED int64_t eligible[2] = {0, count};
    for (int side = 0; SW_MARKS_KEPT && args_of(params)->extent && side < 2; side++)
        eligible[side] = args_of(params)->extent[side] - first;
    SW_ITEMS_ADD_TO(firsts, seconds)
    for (int k = 0; k < count; k++) {
#if SW_RULE == SW_BY_RUNS
        const int p = first + k > 0 &&
                      same_run(params, keys_at(params, first + k - 1), keys_at(params, first + k));
#else
        int p = classify(params, keys_at(params, first + k));
        if (SW_MARKS_KEPT && (k < eligible[0] || k >= eligible[1])) p = 1;
#endif
#endif
        if (SW_MODE != SW_ONLY_COUNTS || SW_MARKS_KEPT) partitions[k] = (uint8_t)p;
        firsts += p == 0;
        seconds += p == 1;
    }
    for (int p = 0; p < SW_COUNTS; p++) aggregate->count[p] = p ? seconds : firsts;
}

#define PARTITIONS_OF(task) (args_of(params)->item_partitions + (task)*SW_CHUNK)
#define CARRY (step->carry_in ? *(const carry_t *)step->carry_in : sw_zero(carry_t))

/* Task 0 also leaves the open run's aggregate, which comes before the chunks' own. */
SW_TASK(classify_chunks) {
    aggregate_t *aggregates = (aggregate_t *)step->partials_out;
    uint8_t *partitions = PARTITIONS_OF(task);
    const int64_t first = step->first + task * SW_CHUNK;
    const int count = (int)(chunk_end(step, task, SW_CHUNK) - task * SW_CHUNK);
    aggregate_t *aggregate = &aggregates[task + 1];
    classify_items(params, first, count, partitions, aggregate);
#if SW_HAS_FOLD
    /* Only the values from the chunk's last head on reach its aggregate. */
    if (count > 0) {
        int k = count - 1;
        while (k > 0 && partitions[k] != 0) k--;
        acc_t value = x_at(params, first + k);
        if (partitions[k] == 0 && is_inside(params, first + k))
            value = start_run(params, first + k, value);
        SW_SERIAL
        while (++k < count) value = combine(params, value, x_at(params, first + k));
        aggregate->value = value;
    }
#endif
    if (task == 0) aggregates[0] = CARRY.open_run;
}

/* Stores a chunk's items of partition `p`, from offset `start` on. They are first listed without a
 * branch, since a branch on each item's partition would often be mispredicted. */
SW_FUNCTION void write_partition(const int64_t *params, const uint8_t *partitions, int64_t first,
                                 int count, int p, int64_t start) {
    uint16_t chosen[SW_CHUNK];
    int kept = 0;
    for (int k = 0; k < count; k++) {
        chosen[kept] = (uint16_t)k;
        kept += partitions[k] == p;
    }
    /* NOLINTBEGIN(clang-analyzer-core.UndefinedBinaryOperatorResult): the first `kept` are set. */
    SW_SERIAL
    for (int k = 0; k < kept && start + k < args_of(params)->part_capacity[p]; k++) {
        if (p == 0) part0_put(params, start + k, keys_at(params, first + chosen[k]));
        if (p == 1) part1_put(params, start + k, keys_at(params, first + chosen[k]));
        if (p == 2) part2_put(params, start + k, keys_at(params, first + chosen[k]));
    }
#if SW_MODE == SW_KEEPS
    SW_SERIAL
    for (int k = 0; p == 0 && k < kept && start + k < args_of(params)->out_capacity; k++)
        out_put(params, start + k, x_at(params, first + chosen[k]));
#endif
    /* NOLINTEND(clang-analyzer-core.UndefinedBinaryOperatorResult) */
}

#if SW_CHECKS_FOLD
/* Checks that folding a chunk from its prefix, before[0], arrives at the next chunk's, before[1].
 * `total` is that fold, or NULL to compute it here. A chunk with a head needs no check, since its
 * aggregate came from the left-to-right loop itself. */
SW_FUNCTION void check_chunk(const int64_t *params, int64_t first, int count,
                             const aggregate_t *before, const acc_t *total) {
    if (count == 0 || before[1].count[0] != before->count[0]) return;
    acc_t running = total ? *total : before->value;
    SW_SERIAL
    for (int k = 0; !total && k < count; k++)
        running = combine(params, running, x_at(params, first + k));
    CHECK_RANGE(params, running, before[1].value, before->value,
                sw_make(item_range, first, count, 1, first));
}
#endif

#if SW_HAS_FOLD
/* Folds a chunk's values from its prefix. A scan stores every step, and a reduce stores a run's
 * total at the next head. */
SW_FUNCTION void write_folds(const int64_t *params, const uint8_t *partitions, int64_t first,
                             int count, const aggregate_t *before, int64_t earlier_runs) {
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
            if (SW_MODE == SW_REDUCES_RUNS && runs > 0 && runs <= args_of(params)->out_capacity)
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

/* Stores the words of `kept_bits` that start in a chunk. The first chunk of a window also completes
 * the word that the window before left open. */
SW_FUNCTION void mark_kept(const sw_step *step, const int64_t *params, int64_t first, int count) {
    const uint8_t *partitions = args_of(params)->item_partitions;
    int64_t i = first == step->first ? first : (first + 31) / 32 * 32;
    while (i < first + count) {
        const int64_t word = i / 32, end = at_most(32 * word + 32, step->first + step->count);
        uint32_t bits = i % 32 ? SW_KEPT_BITS[word] : 0;
        for (; i < end; i++) bits |= (uint32_t)(partitions[i - step->first] == 0) << (i & 31);
        SW_KEPT_BITS[word] = bits;
    }
}

SW_TASK(write_chunks) {
    SW_MAYBE_UNUSED const uint8_t *partitions = PARTITIONS_OF(task);
    SW_MAYBE_UNUSED const int64_t first = step->first + task * SW_CHUNK;
    SW_MAYBE_UNUSED const int count = (int)(chunk_end(step, task, SW_CHUNK) - task * SW_CHUNK);
    const aggregate_t *before = (const aggregate_t *)step->partials_in + task;
    const carry_t carry = CARRY;
#if SW_CHECKS_FOLD
    if (SW_CHECKS_FLOATS && step->only_checks) {
        check_chunk(params, first, count, before, 0);
        return;
    }
#endif
    if (SW_MARKS_KEPT) mark_kept(step, params, first, count);
#if SW_MODE == SW_KEEPS || SW_MODE == SW_REDUCES_RUNS
    write_partition(params, partitions, first, count, 0, output_offset(carry, *before, 0, first));
    if (SW_PARTITIONS > 1)
        write_partition(params, partitions, first, count, 1,
                        output_offset(carry, *before, 1, first));
    if (SW_PARTITIONS > 2)
        write_partition(params, partitions, first, count, 2,
                        output_offset(carry, *before, 2, first));
#endif
#if SW_HAS_FOLD
    write_folds(params, partitions, first, count, before, output_offset(carry, *before, 0, first));
#elif SW_MODE == SW_NUMBERS_RUNS
    int64_t number = output_offset(carry, *before, 0, first) - 1;
    for (int k = 0; k < count; k++) out_put(params, first + k, number += partitions[k] == 0);
#endif
    if (task + 1 == step->groups) end_launch(step, params, carry, before[1]);
}
