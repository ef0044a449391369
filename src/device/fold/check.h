/* Checks a fold whose operator is not known to be associative, on the call's own items.
 *
 * A kernel folds a range of items one by one from the prefix that it was given, and compares the
 * outcome with what the parallel grouping gave for the same place. If every such pair is equal, the
 * result is the left-to-right loop's. Without floats, a difference is a fault.
 *
 * Floats may differ by any amount through cancellation far away. So a difference only starts a
 * search nearby for three operands whose two groupings differ by more than rounding can explain. */
#pragma once
#include "device/fold/params.h"
#include "device/launch.h"

#if SW_CHECKS_FOLD
#include "device/fold/rounding.h"

/* `count` items of one line, `stride` apart, that follow `earlier` others. */
typedef struct {
    int64_t first, count, stride, earlier;
} item_range;

SW_FUNCTION void report_not_associative(const int64_t *params) {
    ((volatile uint8_t *)params[0])[SW_NOT_ASSOCIATIVE_BYTE] = 1;
}

#if SW_CHECKS_FLOATS
SW_FUNCTION bool is_idempotent(const int64_t *params, SW_IN(acc_t) value) {
    const acc_t twice = combine(params, value, value);
    return !(origin_of(&twice, &value, &value) & SW_IS_COMPUTED);
}
#else
#define is_idempotent(params, value) true
#endif

/* Compares two totals. They may differ by the rounding of about `steps` items, at their own size
 * and that of `scale`, unless the operator seems only to choose, to judge by `got` and `sample`.
 * The last three arguments are evaluated only if needed. */
#define CHECK_TOTAL(params, got, expected, scale, steps, sample, before, range)                    \
    do {                                                                                           \
        if (__builtin_expect(                                                                      \
                difference_of(&(got), &(expected), &(got), 0) &&                                   \
                    (difference_of(&(got), &(expected), &(scale), 16.0F + (float)(steps) / 4) ||   \
                     (is_idempotent(params, got) && is_idempotent(params, sample))),               \
                0))                                                                                \
            EXAMINE(params, got, expected, before, range);                                         \
    } while (0)

/* CHECK_TOTAL() for a task, whose loop from `before` through `items` gave `got`. */
#define CHECK_RANGE(params, got, expected, before, items)                                          \
    do {                                                                                           \
        const item_range range = items;                                                            \
        CHECK_TOTAL(params, got, expected, before, range.count, x_at(params, range.first), before, \
                    range);                                                                        \
    } while (0)

#if !SW_CHECKS_FLOATS
#define EXAMINE(params, got, expected, before, range) report_not_associative(params)
#else
/* Copies go to the search, so that the originals can stay in registers. */
#define EXAMINE(params, got, expected, before, range)                                              \
    do {                                                                                           \
        const acc_t totals[] = {got, expected, before};                                            \
        examine(params, &totals[0], &totals[1], &totals[2], range);                                \
    } while (0)

/* How many of the earlier items are surely in the range's line, and whether it starts at one. */
#ifndef SW_LINE_REACH
#define SW_LINE_REACH(params, range) ((range).earlier)
#define SW_STARTS_LINE(params, i) false
#endif
#ifdef __cplusplus
#define SW_COLD static __device__ __noinline__
#define SW_ROLLED _Pragma("unroll 1")
#else
#define SW_COLD static __attribute__((noinline, cold))
#define SW_ROLLED
#endif

/* The search has the operator in this one place, which keeps it quick to compile and keeps its
 * values out of the kernel's registers. */
SW_COLD void join(const int64_t *params, acc_t *to, const acc_t *a, const acc_t *b) {
    *to = combine(params, *a, *b);
}

SW_COLD int differ(const acc_t *a, const acc_t *b, float steps) {
    return difference_of(a, b, a, steps);
}

/* Applies the operator, and returns what origin_of() says of the result. */
SW_COLD int apply(const int64_t *params, acc_t *to, const acc_t *a, const acc_t *b) {
    acc_t result;
    join(params, &result, a, b);
    const int origin = origin_of(&result, a, b);
    *to = result;
    return origin;
}

/* Perturbs the floats of `value`, which is an operand, or a result that would be `*plain` if its
 * operands had not been moved. */
SW_COLD void nudge(acc_t *value, const acc_t *a, const acc_t *b, const acc_t *plain, int size,
                   uint32_t *random) {
    if (size) nudge_floats(value, a, b, plain ? plain : a, plain != 0, size, random);
}

/* Folds three operands, the first two first or on `side` 1 the last two. The inner result takes in
 * the last operand `repeats` more times. It and the operands are moved by `size` nudges. False if a
 * step overflowed. */
SW_COLD bool group(const int64_t *params, acc_t *to, const acc_t *const *operands, int repeats,
                   int side, int size, uint32_t random) {
    enum { OVERFLOWED = SW_LEFT_THE_RANGE | SW_HAD_HUGE_OPERAND };
    acc_t moved[3];
    SW_ROLLED
    for (int k = 0; k < 3; k++) {
        moved[k] = *operands[k];
        nudge(&moved[k], operands[k], operands[k], 0, size, &random);
    }
    int inner = apply(params, &moved[1], &moved[side], &moved[side + 1]);
    SW_ROLLED
    for (int k = 0; k < repeats; k++) inner |= apply(params, &moved[1], &moved[1], &moved[2]);
    if (size) join(params, to, operands[side], operands[side + 1]);
    nudge(&moved[1], operands[side], operands[side + 1], to, size, &random);
    const int outer = apply(params, to, &moved[1 - side], &moved[2 - side]);
    return (inner & OVERFLOWED) != OVERFLOWED && (outer & OVERFLOWED) != OVERFLOWED;
}

/* Whether the two sides of group() differ by more than overflow or rounding explains. Rounding's
 * reach is measured, by perturbing (nudging) the operands in several directions and their
 * opposites. */
SW_COLD bool groupings_differ(const int64_t *params, const acc_t *a, const acc_t *b, const acc_t *c,
                              int repeats) {
    enum { TRIALS = 32, COARSE = 128 };
    const acc_t *const operands[] = {a, b, c};
    acc_t groupings[2], nudged[4];
    *(sw_bounds)params[0] = 0;
    SW_ROLLED
    for (int side = 0; side < 2; side++)
        if (!group(params, &groupings[side], operands, repeats, side, 0, 0)) return false;
    acc_t open = groupings[0];
    if (*(sw_bounds)params[0] || !settle_close(&open, &groupings[1], a, b, c)) return false;
    SW_ROLLED
    for (int trial = 0; trial < TRIALS; trial++) {
        const int side = trial & 1, size = trial < TRIALS / 2 ? 1 : COARSE;
        SW_ROLLED
        for (int k = 0; k < 4; k++)
            group(params, &nudged[k], operands, repeats, side, size * (k < 2 ? k + 1 : 1 - k),
                  0x9e3779b9U * (uint32_t)(trial / 2 + 1));
        if (!settle_nudged(&open, &groupings[1], &groupings[side], &groupings[1 - side], &nudged[0],
                           &nudged[1], &nudged[2], &nudged[3], a, b, c, size == COARSE))
            return false;
    }
    return true;
}

/* Whether op(op(a, b), c) and op(a, op(b, c)) differ by more than rounding. Most triples agree at
 * once, and a GPU's other threads may be waiting for this one, so that is tested first. */
SW_COLD bool is_counterexample(const int64_t *params, const acc_t *a, const acc_t *b,
                               const acc_t *c) {
    acc_t left, right;
    join(params, &left, a, b);
    join(params, &left, &left, c);
    join(params, &right, b, c);
    join(params, &right, a, &right);
    return differ(&left, &right, 8) && groupings_differ(params, a, b, c, 0);
}

SW_COLD void load_item(const int64_t *params, acc_t *to, item_range range, int64_t k) {
    *to = x_at(params, range.first + k * range.stride);
}

/* An operator that only chooses among floats does not round, so any difference is a fault. */
SW_FUNCTION bool chooses_differently(const int64_t *params, const acc_t *got, const acc_t *expected,
                                     item_range range) {
    if (!(differ(got, expected, 0) & SW_DIFFERS_PLAINLY)) return false;
    acc_t result, item;
    int origins = apply(params, &result, got, got) | apply(params, &result, expected, expected);
    SW_ROLLED
    for (int64_t k = 0; k < range.count && !(origins & SW_IS_COMPUTED); k++) {
        load_item(params, &item, range, k);
        origins |= apply(params, &result, &item, &item) | apply(params, &result, &item, got);
    }
    return !(origins & SW_IS_COMPUTED);
}

/* Tries triples of the range's items and totals, and of items before it. Operands stay in the
 * order of their places, since an operator may count on sorted keys. */
SW_FUNCTION bool has_counterexample(const int64_t *params, const acc_t *before, item_range range) {
    enum { FIRST_ITEM, OWN_TOTAL, RUNNING_TOTAL, VALUES };
    acc_t values[VALUES], item, origin;
    acc_t *total = &values[OWN_TOTAL], *running = &values[RUNNING_TOTAL];
    load_item(params, &values[FIRST_ITEM], range, 0);
    *total = values[FIRST_ITEM];
    join(params, running, before, total);

    /* The steps that turn the range's own total into the loop from `before`. */
    SW_ROLLED
    for (int64_t k = 1; k < range.count; k++) {
        load_item(params, &item, range, k);
        if (is_counterexample(params, before, total, &item)) return true;
        join(params, total, total, &item);
        join(params, running, running, &item);
    }

    /* A step that is off by little more than a rounding, as a slow decay is, shows in several. */
    if (groupings_differ(params, before, &values[FIRST_ITEM], &values[FIRST_ITEM], 7)) return true;

    /* Totals as right operands, as they are higher in the tree. */
    SW_ROLLED
    for (int k = 0; k < (VALUES + 1) * VALUES * VALUES; k++) {
        const int a = k / VALUES / VALUES - 1, b = k / VALUES % VALUES, c = k % VALUES;
        const bool is_in_order = (b != FIRST_ITEM || a <= b) && (c != FIRST_ITEM || b == c);
        if (is_in_order &&
            is_counterexample(params, a < 0 ? before : &values[a], &values[b], &values[c]))
            return true;
    }

    /* What other threads had: items further and further back, and totals of as many items. */
    const int64_t reach = SW_LINE_REACH(params, range);
    if (reach > 0) load_item(params, &origin, range, -reach);
    *running = *total;
    SW_ROLLED
    for (int64_t distance = 1; distance <= range.earlier; distance *= 2) {
        if (distance <= reach) {
            load_item(params, &item, range, -distance);
            if (is_counterexample(params, &origin, &item, total)) return true;
        }
        if (distance < range.count) continue;
        if (is_counterexample(params, running, running, running)) return true;
        join(params, running, running, running);
    }
    return false;
}

/* An item that the loop skips, such as a sentinel, spoils each total that starts with it. Across
 * items that change nothing, such as zeros, that shows only at the next one that does. So the
 * earlier items that leave `before` as it is are tried ahead of that next one. */
SW_FUNCTION bool skips_wrongly(const int64_t *params, const acc_t *before, item_range range) {
    enum { MOST_ITEMS = 1 << 16, MOST_CHANGES = 128 };
    acc_t item, last, next, result;
    next = *before;
    int changes = 0;
    SW_ROLLED
    for (int64_t k = range.count - 1; k >= -range.earlier && k > -MOST_ITEMS; k--) {
        load_item(params, &item, range, k);
        if (k == range.count - 1 || differ(&item, &last, 0)) {
            if (k < 0 && ++changes > MOST_CHANGES) break;
            last = item;
            join(params, &result, before, &item);
            if (differ(&result, before, 0))
                next = item;
            else if (k < 0 && is_counterexample(params, before, &item, &next))
                return true;
        }
        if (SW_STARTS_LINE(params, range.first + k)) break;
    }
    return false;
}

/* Searches for a counterexample after two totals have differed, and reports any. The operator gets
 * an error word of its own here, since these operands are not the loop's. */
SW_COLD void examine(const int64_t *params, const acc_t *got, const acc_t *expected,
                     const acc_t *before, item_range range) {
    volatile uint32_t fault = 0;
    int64_t own[SW_LAUNCH_VALUES];
    SW_ROLLED
    for (int k = 1; k < SW_LAUNCH_VALUES; k++) own[k] = params[k];
    own[0] = (int64_t)&fault;
    if (range.count > 0 &&
        (chooses_differently(own, got, expected, range) || has_counterexample(own, before, range) ||
         skips_wrongly(own, before, range)))
        report_not_associative(params);
}
#endif
#endif
