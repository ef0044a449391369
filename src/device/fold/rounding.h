/* The rules by which device/fold/check.h tells rounding from error, for one number at a time.
 * The emitter applies each pair of macros to every number of an accumulator: the _REAL one to its
 * floats, and the _EXACT one to the rest. `single` says that a float is rounded as float32 is.
 * A nudge is a small perturbation of an operand, which shows how far rounding can move a result.
 * The longer rules are routines, since a copy for each number of a record is slow to compile. */
#pragma once
#include "device/prelude.h"

#define SW_MAGNITUDE(x) ((x) < 0 ? -(x) : (x))
#define SW_LARGER(x, y) (SW_MAGNITUDE(y) > SW_MAGNITUDE(x) ? SW_MAGNITUDE(y) : SW_MAGNITUDE(x))
#define SW_IS_FINITE(x) ((x) - (x) == 0)
#define SW_SAME_REAL(x, y) ((x) == (y) || ((x) != (x) && (y) != (y)))
#define SW_ULP(single) ((single) ? 0x1p-23 : 0x1p-52)
#define SW_LEAST_NORMAL(single) ((single) ? 0x1p-126 : 0x1p-1022)
/* The relative size of a nudge: well above a few roundings, and well below a mistake. */
#define SW_NUDGE(single) ((single) ? 0x1p-18 : 0x1p-36)

/* Whether two totals differ by more than `steps` roundings at the size of either, or of `before`.
 * The test runs for every thread, so it stays in the number's own type. */
enum { SW_DIFFERS = 1, SW_DIFFERS_PLAINLY = 2 };
#define SW_DEFINE_DIFFERENCE(T)                                                                    \
    SW_FUNCTION int sw_difference_##T(T got, T expected, T before, float steps, bool single) {     \
        const T size = SW_MAGNITUDE(got) + SW_MAGNITUDE(expected) + SW_MAGNITUDE(before);          \
        const T slack = (size + (T)SW_LEAST_NORMAL(single)) * ((T)SW_ULP(single) * steps);         \
        const T gap = got - expected;                                                              \
        if (SW_SAME_REAL(got, expected) || (SW_MAGNITUDE(gap) <= slack && SW_IS_FINITE(slack)))    \
            return 0;                                                                              \
        /* Overflow and underflow leave 0, 1, infinity and NaN, which prove nothing. */            \
        const bool is_plain =                                                                      \
            (SW_IS_FINITE(got) && got != 0 && SW_MAGNITUDE(got) != 1) ||                           \
            (SW_IS_FINITE(expected) && expected != 0 && SW_MAGNITUDE(expected) != 1);              \
        return is_plain ? SW_DIFFERS | SW_DIFFERS_PLAINLY : SW_DIFFERS;                            \
    }
SW_DEFINE_DIFFERENCE(float)
SW_DEFINE_DIFFERENCE(double)
#define SW_DIFFERENCE_EXACT(got, expected, before)                                                 \
    ((got) != (expected) ? SW_DIFFERS | SW_DIFFERS_PLAINLY : 0)
#define SW_DIFFERENCE_REAL(T, single, got, expected, before)                                       \
    sw_difference_##T(got, expected, before, steps, single)

/* How a result relates to its two operands. */
enum { SW_IS_COMPUTED = 1, SW_LEFT_THE_RANGE = 2, SW_HAD_HUGE_OPERAND = 4 };
SW_FUNCTION int sw_origin(double result, double a, double b, bool single) {
    const double huge = single ? 0x1p40 : 0x1p340; /* A product of three such still fits. */
    return (SW_SAME_REAL(result, a) || SW_SAME_REAL(result, b) ? 0 : SW_IS_COMPUTED) |
           (!SW_IS_FINITE(result) && !SW_SAME_REAL(result, a) && !SW_SAME_REAL(result, b)
                ? SW_LEFT_THE_RANGE
                : 0) |
           (SW_MAGNITUDE(a) > huge || SW_MAGNITUDE(b) > huge ? SW_HAD_HUGE_OPERAND : 0);
}
#define SW_ORIGIN_EXACT(result, a, b) 0
#define SW_ORIGIN_REAL(T, single, result, a, b) sw_origin(result, a, b, single)

/* Whether `x` is a multiple of a quarter of the last place of `size`, and not zero. That is what
 * is left when numbers of that size cancel. */
SW_FUNCTION bool sw_has_cancelled(double x, double size, bool single) {
    const uint64_t exponent = sw_double_bits(size * SW_ULP(single) / 4) >> 52 << 52;
    double unit;
    sw_move_bytes(&unit, &exponent, 8);
    const double units = x / unit;
    return units != 0 && SW_MAGNITUDE(units) < 0x1p62 && units == (double)(int64_t)units;
}

SW_FUNCTION double sw_largest(double a, double b, double c) {
    const double larger = SW_LARGER(a, b);
    return SW_LARGER(larger, c);
}

/* An operator may round at the size of a constant inside it, as log(1 + x) does. Whether `gap` is a
 * few roundings of 1, and small beside operands of this `size`. */
SW_FUNCTION bool sw_is_rounding_of_one(double gap, double size, bool single) {
    return SW_MAGNITUDE(gap) <= 8 * SW_ULP(single) && 16 * SW_MAGNITUDE(gap) <= size;
}

/* Whether the two groupings of a, b and c are as good as equal. They may differ by a few roundings
 * of the largest operand, if that has cancelled, or of 1, if the operands are not much smaller or
 * the operator may add a logarithm to one of them. */
SW_ROUTINE bool sw_is_close(double left, double right, double a, double b, double c, bool single) {
    const double gap = SW_MAGNITUDE(left - right);
    if (!SW_IS_FINITE(gap)) return SW_SAME_REAL(left, right);
    const double size = sw_largest(a, b, c);
    return gap <= SW_NUDGE(single) * SW_MAGNITUDE(left) ||
           ((16 * size >= 1 || SW_MAY_TAKE_LOGS) && sw_is_rounding_of_one(gap, size, single)) ||
           (gap <= 8 * SW_ULP(single) * size &&
            (sw_has_cancelled(left, size, single) || sw_has_cancelled(right, size, single)));
}
/* `open` starts as `left`. A number of it is settled by making it that of `right`. */
#define SW_SETTLE(is_settled, open, right) ((is_settled) ? ((open) = (right), 0) : 1)
#define SW_SETTLE_CLOSE_EXACT(open, right, a, b, c) ((open) != (right))
#define SW_SETTLE_CLOSE_REAL(T, single, open, right, a, b, c)                                      \
    SW_SETTLE(sw_is_close(open, right, a, b, c, single), open, right)

/* Moves a float by a pseudo-random part, from a half to the whole, of `size` nudges either way. If
 * it is what is left of `a` or `b` after they cancelled, it has only their precision. A zero, or a
 * result that its operands' nudges left as it was, may be a constant of the operator at the edge of
 * one of its tests. That moves to one side only, so that it cannot pass for a near tie. */
SW_ROUTINE double sw_nudged(double x, double a, double b, bool is_constant, int size,
                            uint32_t *random, bool single) {
    *random = *random * 1664525U + 1013904223U;
    const double fraction = (double)(int32_t)*random * 0x1p-32;
    double by = size * (fraction + (fraction < 0 ? -0.5 : 0.5));
    if (is_constant || x == 0) by = sw_double_bits(x) >> 63 ? -SW_MAGNITUDE(by) : SW_MAGNITUDE(by);
    const double larger = SW_LARGER(a, b);
    const double lost = sw_has_cancelled(x, larger, single) ? larger * SW_ULP(single) : 0;
    if (!SW_IS_FINITE(x)) return x;
    return x + by * (SW_MAGNITUDE(x) * SW_NUDGE(single) + lost + SW_LEAST_NORMAL(single));
}
/* A small whole operand has not been rounded, and may lie at the edge of a step, as of floor(). A
 * 1 may be where a result has saturated. */
SW_FUNCTION bool sw_is_exact(double x, bool single) {
    return SW_MAGNITUDE(x) > 1 && SW_MAGNITUDE(x) * SW_ULP(single) < 0x1p-11 &&
           x == (double)(int64_t)x;
}
#define SW_NUDGE_EXACT(x, a, b, plain) 0
#define SW_NUDGE_REAL(T, single, x, a, b, plain)                                                   \
    (!is_result && sw_is_exact(x, single)                                                          \
         ? 0                                                                                       \
         : ((x) = (T)sw_nudged(x, a, b, is_result && (x) == (plain), size, random, single), 0))

/* Whether nudged operands gave about `target`, to judge by what twice the nudges gave. */
SW_FUNCTION bool sw_is_near(double target, double once, double twice, bool single) {
    const double reach = 4 * SW_MAGNITUDE(twice - once) + SW_NUDGE(single) * SW_MAGNITUDE(target);
    return SW_SAME_REAL(once, target) ||
           (SW_IS_FINITE(target) && SW_IS_FINITE(once) && SW_MAGNITUDE(once - target) <= reach);
}

/* One grouping gave `plain`, and with nudges one way `up` and `up2`, and the opposite way `down`
 * and `down2`. Rounding explains the `other` grouping's float if one way reaches that while the
 * opposite way stays near `plain`. If both ways leave it, they fell off a sentinel, which says
 * nothing of rounding. Coarse nudges instead show how far the results scatter about a line, which
 * is the error of a formula that cancels within itself. A formula that rounds small operands a, b
 * and c at the size of 1 shows it by moving in steps of that size, or not at all. */
SW_ROUTINE bool sw_is_rounding(double plain, double other, double up, double up2, double down,
                               double down2, double a, double b, double c, bool is_coarse,
                               bool single) {
    const bool moves_in_steps =
        (up2 == plain && down2 == plain) ||
        (!is_coarse && SW_MAGNITUDE(plain - other) <= 8 * SW_MAGNITUDE(up2 - down2));
    if (moves_in_steps && sw_is_rounding_of_one(plain - other, sw_largest(a, b, c), single))
        return true;
    const bool up_stays = sw_is_near(plain, up, up2, single);
    const bool down_stays = sw_is_near(plain, down, down2, single);
    if (!is_coarse)
        return (down_stays && sw_is_near(other, up, up2, single)) ||
               (up_stays && sw_is_near(other, down, down2, single));
    const double scatter = (up2 - up) - (down - down2);
    return up_stays && down_stays && SW_MAGNITUDE(plain - other) <= 4 * SW_MAGNITUDE(scatter);
}
/* An integer that a fine nudge changes comes from a near tie between floats. */
#define SW_SETTLE_NUDGED_EXACT(open, right, plain, other, up, up2, down, ...)                      \
    SW_SETTLE((open) == (right) || (!is_coarse && ((up) != (plain) || (down) != (plain))), open,   \
              right)
#define SW_SETTLE_NUDGED_REAL(T, single, open, right, ...)                                         \
    SW_SETTLE(SW_SAME_REAL(open, right) || sw_is_rounding(__VA_ARGS__, is_coarse, single), open,   \
              right)
