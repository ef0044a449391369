/* Casts of datetimes and timedeltas to and from NumPy's text, which for a datetime is ISO 8601. A
 * time is a count of ticks, and a tick is `multiple` of a `unit` from units.h. */
#pragma once
#include "device/scalar/string_reader.h"
#include "device/scalar/string_writer.h"
#include "device/scalar/times.h"
#include "device/scalar/units.h"

/* How many digits follow the seconds' point in this unit. */
SW_FUNCTION int sw_decimals_of(int unit) { return unit > SW_SECOND ? 3 * (unit - SW_SECOND) : 0; }

/* The seconds in a unit of hours or finer. Units below a second give 1. */
SW_FUNCTION int sw_seconds_in(int unit) {
    return unit == SW_HOUR ? 3600 : unit == SW_MINUTE ? 60 : 1;
}

SW_FUNCTION int64_t sw_wrapped_product(int64_t a, int64_t b) {
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

SW_FUNCTION int64_t sw_floored_rest(int64_t a, int64_t positive) {
    return a % positive + (a % positive < 0 ? positive : 0);
}

/* Writes a number with leading zeros up to `least` characters, counting its sign. */
SW_FUNCTION void sw_write_signed(sw_string_writer *writer, int64_t number, int least) {
    if (number < 0) sw_write(writer, '-');
    sw_write_digits(writer, number < 0 ? 0 - (uint64_t)number : number, least - (number < 0));
}

SW_FUNCTION void sw_write_part(sw_string_writer *writer, uint32_t separator, int64_t number,
                               int digits) {
    sw_write(writer, separator);
    sw_write_digits(writer, number, digits);
}

SW_FUNCTION void sw_write_datetime(sw_string_writer *writer, int64_t units, int unit) {
    const int64_t per_second = (int64_t)sw_power_of_ten(sw_decimals_of(unit));
    const int64_t per_day = unit < SW_HOUR ? 1 : 86400 / sw_seconds_in(unit);
    const int64_t whole = sw_floored(units, per_second);
    const int64_t days = sw_wrapped_product(sw_floored(whole, per_day), unit == SW_WEEK ? 7 : 1);
    const int64_t second = sw_floored_rest(whole, per_day) * sw_seconds_in(unit);
    const int64_t months = unit <= SW_MONTH ? units : sw_month_of_day(days);
    sw_write_signed(writer, sw_time_add(unit == SW_YEAR ? units : sw_floored(months, 12), 1970), 4);
    if (unit >= SW_MONTH) sw_write_part(writer, '-', sw_floored_rest(months, 12) + 1, 2);
    if (unit >= SW_WEEK) sw_write_part(writer, '-', days - sw_days_before_month(months) + 1, 2);
    if (unit >= SW_HOUR) sw_write_part(writer, 'T', second / 3600, 2);
    if (unit >= SW_MINUTE) sw_write_part(writer, ':', second / 60 % 60, 2);
    if (unit >= SW_SECOND) sw_write_part(writer, ':', second % 60, 2);
    if (unit > SW_SECOND)
        sw_write_part(writer, '.', sw_floored_rest(units, per_second), sw_decimals_of(unit));
}

/* Formats a datetime into a zeroed string. Reports SW_DATE_TOO_LONG if it does not fit. */
SW_ROUTINE void sw_format_datetime(sw_bounds bounds, void *chars, int width, int count,
                                   int64_t ticks, int unit, int64_t multiple) {
    sw_string_writer writer = {chars, width, count, 0};
    if (ticks == SW_NAT || unit == SW_NO_UNIT)
        sw_write_text(&writer, "NaT");
    else
        sw_write_datetime(&writer, sw_wrapped_product(ticks, multiple), unit);
    if (writer.length > count) *bounds = SW_DATE_TOO_LONG;
}

/* Formats a timedelta, such as "5 seconds", into a zeroed string, cutting what does not fit. */
SW_ROUTINE void sw_format_timedelta(void *chars, int width, int count, int64_t ticks,
                                    const char *unit, int64_t multiple) {
    sw_string_writer writer = {chars, width, count, 0};
    if (ticks != SW_NAT) {
        sw_write_signed(&writer, sw_wrapped_product(ticks, multiple), 1);
        sw_write(&writer, ' ');
    }
    sw_write_text(&writer, ticks == SW_NAT ? "NaT" : unit);
}

SW_FUNCTION bool sw_is_nat_text(sw_reader reader) {
    return reader.end == 0 || (reader.end == 3 && sw_accept_letters(&reader, "nat"));
}

/* Reads a two-digit field, which must be from `least` to `most`. */
SW_ROUTINE int sw_read_part(sw_reader *reader, int least, int most) {
    int number = -1;
    if (sw_sees_digit(reader, 0) && sw_sees_digit(reader, 1)) {
        number = 10 * (int)sw_read_digit(reader);
        number += (int)sw_read_digit(reader);
    }
    reader->is_bad |= number < least || number > most;
    return number;
}

/* A time of day in UTC. After a zone's offset, `second` may fall in the day before or after. */
typedef struct {
    int64_t second, attosecond;
} sw_clock;

/* Reads hh[:mm[:ss[.fraction]]] and an optional time zone. */
SW_FUNCTION sw_clock sw_read_clock(sw_reader *reader) {
    sw_clock clock = {3600 * sw_read_part(reader, 0, 23), 0};
    int step = 60;
    for (; step && sw_accept(reader, ':'); step /= 60)
        clock.second += step * sw_read_part(reader, 0, 59);
    if (!step && sw_accept(reader, '.'))
        for (int i = 0; i < 18; i++)
            clock.attosecond =
                10 * clock.attosecond + (sw_sees_digit(reader, 0) ? sw_read_digit(reader) : 0);
    if (!sw_accept(reader, 'Z') && (sw_peek(reader, 0) == '+' || sw_peek(reader, 0) == '-')) {
        const int sign = sw_read_sign(reader) ? -1 : 1;
        clock.second -= sign * 3600 * sw_read_part(reader, 0, 23);
        if (sw_accept(reader, ':') || sw_sees_digit(reader, 0))
            clock.second -= sign * 60 * sw_read_part(reader, 0, 59);
    }
    sw_skip_spaces(reader);
    return clock;
}

/* Returns whole * factor + part, and marks the reader bad on overflow. The same sum in doubles is
 * accurate enough to show whether the integers wrapped. */
SW_FUNCTION int64_t sw_checked_multiply_add(sw_reader *reader, int64_t whole, int64_t factor,
                                            int64_t part) {
    const int64_t sum = (int64_t)((uint64_t)sw_wrapped_product(whole, factor) + (uint64_t)part);
    const double error = (double)whole * (double)factor + (double)part - (double)sum;
    reader->is_bad |= error > 0x1p62 || error < -0x1p62 || sum == SW_NAT;
    return sum;
}

/* The count of `unit` from 1970 to this day and time, rounded down. */
SW_FUNCTION int64_t sw_in_units(sw_reader *reader, int64_t days, sw_clock clock, int unit) {
    days += sw_floored(clock.second, 86400);
    if (unit <= SW_MONTH) return sw_floored(sw_month_of_day(days), unit == SW_YEAR ? 12 : 1);
    if (unit <= SW_DAY) return sw_floored(days, unit == SW_WEEK ? 7 : 1);
    const int step = sw_seconds_in(unit), decimals = sw_decimals_of(unit);
    const int64_t whole = sw_checked_multiply_add(reader, days, 86400 / step,
                                                  sw_floored_rest(clock.second, 86400) / step);
    return sw_checked_multiply_add(reader, whole, (int64_t)sw_power_of_ten(decimals),
                                   clock.attosecond / (int64_t)sw_power_of_ten(18 - decimals));
}

/* Parses a datetime into ticks, rounding down, or reports SW_NOT_A_DATE. A year may have up to 16
 * digits, so that its count of days fits 64 bits. */
SW_ROUTINE int64_t sw_parse_datetime(sw_bounds bounds, const void *chars, int width, int count,
                                     int unit, int64_t multiple) {
    sw_reader reader = sw_reader_of(chars, width, count);
    if (sw_is_nat_text(reader)) return SW_NAT;
    sw_skip_spaces(&reader);
    const bool is_negative = sw_read_sign(&reader);
    reader.is_bad = !sw_sees_digit(&reader, 0);
    int64_t year = 0;
    for (int i = 0; i < 16 && sw_sees_digit(&reader, 0); i++)
        year = 10 * year + sw_read_digit(&reader);
    int64_t months = 12 * ((is_negative ? -year : year) - 1970);
    const bool has_month = sw_accept(&reader, '-');
    if (has_month) months += sw_read_part(&reader, 1, 12) - 1;
    int64_t days = sw_days_before_month(months);
    sw_clock clock = {0, 0};
    if (has_month && sw_accept(&reader, '-')) {
        days += sw_read_part(&reader, 1, (int)(sw_days_before_month(months + 1) - days)) - 1;
        if (sw_accept(&reader, 'T') || sw_accept(&reader, ' ')) clock = sw_read_clock(&reader);
    }
    const int64_t units = sw_in_units(&reader, days, clock, unit);
    if (reader.is_bad || reader.at < reader.end) *bounds = SW_NOT_A_DATE;
    return sw_floored(units, multiple);
}

SW_ROUTINE int64_t sw_parse_timedelta(sw_bounds bounds, const void *chars, int width, int count) {
    if (sw_is_nat_text(sw_reader_of(chars, width, count))) return SW_NAT;
    return (int64_t)sw_parse_integer(bounds, chars, width, count, 1UL << 63, (1UL << 63) - 1);
}
