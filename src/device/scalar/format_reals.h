/* Formats floats and complex numbers as NumPy's str() does, with the fewest digits that parse back
 * to the same value. The algorithm is Dragon4, on bignums: slower than Ryu, but with no tables. */
#pragma once
#include "device/scalar/long_numbers.h"
#include "device/scalar/string_writer.h"

typedef struct {
    int precision;      /* The significand's bits. */
    int least_exponent; /* The smallest subnormal is this power of two. */
    double most_plain;  /* From here up, numbers are written with an exponent. */
} sw_real_format;

SW_FUNCTION sw_real_format sw_real_format_of(int bytes) {
    if (bytes == 2) return sw_make(sw_real_format, 11, -24, 1e3);
    if (bytes == 4) return sw_make(sw_real_format, 24, -149, 1e6);
    return sw_make(sw_real_format, 53, -1074, 1e16);
}

/* A decimal number, as `count` significant digits and the power of ten of the first. */
typedef struct {
    uint64_t digits;
    int count, exponent;
} sw_decimal;

/* The shortest digits of mantissa * 2^exponent, by Steele and White's free-format algorithm. The
 * value still to be written is rest / unit. Values up to margin / unit below it, and `above` times
 * as far above it, round to the same float. The ends of that interval count if the mantissa is
 * even. */
SW_FUNCTION sw_decimal sw_shortest_digits(uint64_t mantissa, int exponent, int above) {
    enum { EXTRA_BITS = 72, MOST_LIMBS = (1074 + EXTRA_BITS) / 32 + 1 };
    const int n = ((exponent < 0 ? -exponent : exponent) + EXTRA_BITS) / 32 + 1;
    const int is_even = !(mantissa & 1);
    uint32_t rest[MOST_LIMBS], margin[MOST_LIMBS], unit[MOST_LIMBS];
    sw_long_set(rest, n, mantissa * 2 * above);
    sw_long_set(margin, n, 1);
    sw_long_set(unit, n, 2 * above);
    /* 78913 / 2^18 is log10(2), so `found` starts at the first digit's exponent or one more. */
    const int binades = sw_long_bits(rest, n) - above + exponent;
    sw_decimal found = {0, 0, binades * 78913 >> 18};
    sw_long_scale(rest, n, 2, exponent);
    sw_long_scale(margin, n, 2, exponent);
    sw_long_scale(unit, n, 2, -exponent);
    sw_long_scale(rest, n, 10, -found.exponent);
    sw_long_scale(margin, n, 10, -found.exponent);
    sw_long_scale(unit, n, 10, found.exponent);
    for (;; sw_long_multiply(rest, n, 10, 0), sw_long_multiply(margin, n, 10, 0)) {
        found.digits *= 10;
        while (sw_long_try_subtract(rest, unit, n)) found.digits++;
        if (!found.digits) {
            found.exponent--;
            continue;
        }
        found.count++;
        const bool may_stop = sw_long_compare_sum(rest, 0, rest, margin, n) < is_even;
        const bool may_round_up = sw_long_compare_sum(rest, above, margin, unit, n) > -is_even;
        if (!may_stop && !may_round_up) continue;
        const int past_half = sw_long_compare_sum(rest, 1, rest, unit, n) + (int)(found.digits & 1);
        found.digits += may_stop == may_round_up ? past_half > 0 : may_round_up;
        break;
    }
    if (found.digits == sw_power_of_ten(found.count)) found.count++, found.exponent++;
    for (; found.digits % 10 == 0; found.digits /= 10) found.count--;
    return found;
}

/* The shortest digits of `x`, which is positive, finite and exactly representable in `format`. At a
 * power of two, the gap to the next float is twice as wide above as below. */
SW_FUNCTION sw_decimal sw_decimal_of(double x, sw_real_format format) {
    const uint64_t bits = sw_double_bits(x), one = 1UL << 52;
    const int biased = (int)(bits >> 52), exponent = (biased ? biased : 1) - 1075;
    const int to_least = format.least_exponent - exponent, unused = 53 - format.precision;
    const int shift = to_least > unused ? to_least : unused;
    const uint64_t mantissa = bits % one + (biased ? one : 0);
    const bool starts_binade = mantissa == one && to_least < unused;
    return sw_shortest_digits(mantissa >> shift, exponent + shift, starts_binade ? 2 : 1);
}

/* Writes a float of `bytes` bytes. `whole_ending`, such as ".0", is appended if the text has
 * neither a point nor an exponent. */
SW_ROUTINE void sw_write_real(sw_string_writer *writer, double x, int bytes, bool shows_plus,
                              const char *whole_ending) {
    const sw_real_format format = sw_real_format_of(bytes);
    const bool is_negative = x == x && sw_double_bits(x) >> 63;
    if (is_negative || shows_plus) sw_write(writer, is_negative ? '-' : '+');
    if (x * 0 != 0) {
        sw_write_text(writer, x == x ? "inf" : "nan");
        return;
    }
    const double size = is_negative ? -x : x;
    const sw_decimal d = size == 0 ? sw_make(sw_decimal, 0, 1, 0) : sw_decimal_of(size, format);
    const bool is_plain = size == 0 || (size >= 1e-4 && size < format.most_plain);
    const int decimals = d.count - 1 - (is_plain ? d.exponent : 0);
    if (decimals > 0) {
        const uint64_t scale = sw_power_of_ten(decimals < d.count ? decimals : d.count);
        sw_write_digits(writer, d.digits / scale, 1);
        sw_write(writer, '.');
        sw_write_digits(writer, d.digits % scale, decimals);
    } else {
        sw_write_digits(writer, d.digits * sw_power_of_ten(-decimals), 1);
        if (is_plain) sw_write_text(writer, whole_ending);
    }
    if (is_plain) return;
    sw_write_text(writer, d.exponent < 0 ? "e-" : "e+");
    sw_write_digits(writer, d.exponent < 0 ? -d.exponent : d.exponent, 2);
}

/* Formats a float of `bytes` bytes into a zeroed string, cutting what does not fit. */
SW_FUNCTION void sw_format_real(void *chars, int width, int count, double x, int bytes) {
    sw_string_writer writer = {chars, width, count, 0};
    sw_write_real(&writer, x, bytes, false, ".0");
}

/* Formats a complex number, whose parts have `bytes` bytes each, into a zeroed string, cutting what
 * does not fit. */
SW_FUNCTION void sw_format_complex(void *chars, int width, int count, double real, double imaginary,
                                   int bytes) {
    sw_string_writer writer = {chars, width, count, 0};
    const bool has_real = sw_double_bits(real) != 0;
    if (has_real) {
        sw_write(&writer, '(');
        sw_write_real(&writer, real, bytes, false, "");
    }
    sw_write_real(&writer, imaginary, bytes, has_real, "");
    sw_write_text(&writer, has_real ? "j)" : "j");
}
