/* Arithmetic and unit conversion for datetimes and timedeltas, which operators see as int64_t
 * counts of ticks. NaT (not a time) is the lowest int64, and propagates as NaN does. */
#pragma once
#include "device/prelude.h"

#define SW_NAT (-0x7fffffffffffffffL - 1)

SW_FUNCTION int64_t sw_time_add(int64_t a, int64_t b) {
    return a == SW_NAT || b == SW_NAT ? SW_NAT : (int64_t)((uint64_t)a + (uint64_t)b);
}

SW_FUNCTION int64_t sw_time_subtract(int64_t a, int64_t b) {
    return sw_time_add(a, (int64_t)(0 - (uint64_t)b));
}

/* Division that rounds down, and not towards zero. */
SW_FUNCTION int64_t sw_floored(int64_t a, int64_t positive) {
    return a / positive - (a % positive < 0);
}

/* The days from 1970-01-01 to the start of a month, itself counted from January 1970. This is the
 * usual days-from-civil calculation. The Gregorian calendar repeats every 400 years, or 146097
 * days. With years that start in March, a leap day ends its year, and every five months have 153
 * days. 1970 starts 719468 days, or 23638 months, after March of the year 0. */
SW_FUNCTION int64_t sw_days_before_month(int64_t months) {
    const int64_t since = (int64_t)((uint64_t)months + 23638), cycles = sw_floored(since, 4800);
    const int rest = (int)(since - cycles * 4800), years = rest / 12;
    const int days = 365 * years + years / 4 - years / 100 + (153 * (rest % 12) + 2) / 5;
    return (int64_t)((uint64_t)cycles * 146097 + (uint64_t)(days - 719468));
}

/* The month that contains a day, both counted from the start of 1970. */
SW_FUNCTION int64_t sw_month_of_day(int64_t days) {
    const int64_t since = (int64_t)((uint64_t)days + 719468), cycles = sw_floored(since, 146097);
    const int rest = (int)((uint64_t)since - (uint64_t)cycles * 146097);
    const int centuries = (4 * rest + 3) / 146097, in_century = (4 * rest + 3) % 146097 / 4;
    const int years = (4 * in_century + 3) / 1461, in_year = (4 * in_century + 3) % 1461 / 4;
    return cycles * 4800 + (centuries * 1200 + years * 12 + (5 * in_year + 2) / 153 - 23638);
}

/* Unit conversion. The parameters are the fields of an sw_time_scale (swath.h): `months_in` and
 * `months_out` are the months in a tick of a date that converts by way of days, and otherwise 0. */

/* The ticks times `multiplier`, exactly. A date whose count of days might not fit 64 bits saturates
 * to 2^126, with its sign. */
SW_FUNCTION __int128 sw_wide_time(int64_t ticks, int64_t months_in, int64_t multiplier) {
    if (!months_in) return (__int128)ticks * multiplier;
    const int64_t most = ((int64_t)1 << 58) / months_in;
    if (ticks > most || ticks < -most) return (ticks < 0 ? -1 : 1) * ((__int128)1 << 126);
    return (__int128)sw_days_before_month(ticks * months_in) * multiplier;
}

/* Whether a time overflows the new unit: 1 if it is too late, -1 if too early, and 0 if it fits. */
SW_FUNCTION int sw_time_excess(int64_t ticks, int64_t months_in, int64_t multiplier,
                               int64_t divisor) {
    const int64_t last = ~SW_NAT;
    if (ticks == SW_NAT) return 0;
    if (!months_in && divisor == 1)
        return (ticks > last / multiplier) - (ticks < -(last / multiplier));
    const __int128 wide = sw_wide_time(ticks, months_in, multiplier);
    return (wide >= ((__int128)last + 1) * divisor) - (wide < -(__int128)last * divisor);
}

/* A time in ticks of the new unit, rounded down. It wraps where sw_time_excess() is not 0. */
SW_FUNCTION int64_t sw_convert_time(int64_t ticks, int64_t months_in, int64_t multiplier,
                                    int64_t divisor, int64_t months_out) {
    if (ticks == SW_NAT) return SW_NAT;
    const __int128 wide = sw_wide_time(ticks, months_in, multiplier);
    if (divisor == 1 || wide == (int64_t)wide)
        ticks = sw_floored((int64_t)wide, divisor);
    else
        ticks = (int64_t)(wide / divisor - (wide % divisor < 0));
    return months_out ? sw_floored(sw_month_of_day(ticks), months_out) : ticks;
}
