#include "model/fault_messages.h"
#include "base/error.h"
#include "device/faults.h"

sw_status sw_fail_for_fault(uint32_t fault, const char *where) {
    static const char *const of_values[] = {
        [SW_NOT_ASCII] = "a string that was cast was not ASCII",
        [SW_NOT_AN_INTEGER] = "a string that was cast was not an integer that its new type holds",
        [SW_NOT_A_NUMBER] = "a string that was cast was not a number",
        [SW_NOT_A_DATE] = "a string that was cast was not an ISO date that its new type holds",
        [SW_DATE_TOO_LONG] = "a datetime was cast to a string that was too short for it",
        [SW_NEGATIVE_EXPONENT] =
            ("an operator raised an integer to a negative power, which needs a "
             "float as its base, as in 10.0 ** n"),
        [SW_INTEGER_OVERFLOW] =
            ("an operator mixed uint64 with signed integers, and its result did "
             "not fit int64, so it needs a cast such as np.uint64() or float()"),
        [SW_TIME_OVERFLOW] = ("a time did not fit the unit that it was converted to, so it needs a "
                              "coarser one"),
        [SW_BAD_RANGE] = "a histogram's range was backwards or not finite, as with NaN samples",
        [SW_BAD_EDGES] = "a histogram's edges decreased or had a NaN",
        [SW_NARROW_BINS] = "a histogram had too many bins for its range, so two edges were equal",
    };
    if (fault == 1U << 8 * SW_NOT_ASSOCIATIVE_BYTE)
        return sw_fail(
            SW_ERROR_VALUE,
            "the operator of a fold was not associative on its items%s, so the results of that "
            "call are not the left-to-right loop's. If the operator also transforms or skips "
            "items, as a + sqrt(x) does, map them first; for NaN, use sw.maximum, sw.minimum or "
            "np.fmax. sw.sequential(op) runs any step from left to right, and sw.associative(op) "
            "turns this check off (sw_sequential and sw_associative in C).",
            where);
    fault &= 0xff;
    if (fault >= SW_NOT_ASCII) return sw_fail(SW_ERROR_VALUE, "%s%s", of_values[fault], where);
    if (!fault)
        return sw_fail(
            SW_ERROR_VALUE,
            "a segment was empty%s. That needs 'init', unless the operator is add or multiply.",
            where);
    return sw_fail(
        SW_ERROR_BOUNDS,
        "%s%s. No other memory was touched, but the results of that call are not valid.",
        fault == SW_BAD_SEGMENT
            ? "a segment's offsets were out of range or backwards, or a scan's or sort's overlapped"
            : "an index was out of range",
        where);
}
